//! Each target compiles valid IR, or refuses it by name.
#![no_main]

use litdiff_llc::{Error, Flags};

const TARGETS: [&str; 8] = [
    "-mtriple=aarch64",
    "-mtriple=amdgcn -mcpu=gfx900",
    "-mtriple=hexagon",
    "-mtriple=nvptx64 -mcpu=sm_80",
    "-mtriple=s390x -mcpu=z15",
    "-mtriple=sparc",
    "-mtriple=x86_64",
    "-mtriple=x86_64 -mcpu=skylake-avx512",
];

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(module) = litdiff_ir::Module::read(text) else { return };
    for target in TARGETS {
        let args: Vec<_> = target.split(' ').chain(["-verify-machineinstrs"]).map(String::from).collect();
        let compiled = litdiff_llc::compile_module(&Flags::parse(&args).unwrap(), &module, &mut String::new());
        if let Err(error @ Error::Codegen { .. }) = compiled {
            assert!(error.unsupported().is_some(), "{target}: {error}");
        }
    }
});
