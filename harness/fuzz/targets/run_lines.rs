//! RUN lines are expanded and parsed, but never run.
#![no_main]

use std::sync::LazyLock;

use litdiff_runner::{Runner, Test, Tools};

/// A file that is named is a test whatever its suffix. Only its path is used.
static TEST: LazyLock<Test> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    Runner::new(Tools::standard()).discover(&[path]).unwrap().remove(0)
});

libfuzzer_sys::fuzz_target!(|source: &[u8]| drop(TEST.invocations(source)));
