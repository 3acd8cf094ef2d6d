//! `fuzz`, `update` and `diff` with outside tools: real machines, LLVM's programs and a browser.

mod page;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::{Suite, needing};

const FUNCTIONS: usize = 100;

/// llc's flags, and what it takes to run the code.
#[rustfmt::skip]
const TARGETS: [(&str, &[&str]); 14] = [
    ("-mtriple=aarch64", &["llvm-mc-22", "ld.lld-22", "qemu-aarch64"]),
    ("-mtriple=aarch64 -mattr=+fullfp16", &["llvm-mc-22", "ld.lld-22", "qemu-aarch64"]),
    ("-mtriple=amdgcn -mcpu=tahiti", &["llvm-mc-22"]),
    ("-mtriple=amdgcn -mcpu=fiji", &["llvm-mc-22"]),
    ("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", &["llvm-mc-22"]),
    ("-mtriple=hexagon", &["llvm-mc-22", "ld.lld-22", "qemu-hexagon"]),
    ("-mtriple=nvptx64 -mcpu=sm_35", &[]),
    ("-mtriple=nvptx64 -mcpu=sm_90", &[]),
    ("-mtriple=s390x", &["llvm-mc-22", "ld.lld-22", "qemu-s390x"]),
    ("-mtriple=s390x -mcpu=z15", &["llvm-mc-22", "ld.lld-22", "qemu-s390x"]),
    ("-mtriple=sparc", &["llvm-mc-22", "sparc64-linux-gnu-ld", "qemu-sparc"]),
    ("-mtriple=sparcv9", &["llvm-mc-22", "sparc64-linux-gnu-ld", "qemu-sparc64"]),
    ("-mtriple=x86_64", &["llvm-mc-22", "ld.lld-22"]),
    ("-mtriple=x86_64 -mcpu=x86-64-v3", &["llvm-mc-22", "ld.lld-22"]),
];

fn main() -> ExitCode {
    let mut trials = vec![needing(&["chromium"], Trial::test("page", page::works))];
    for (seed, (flags, tools)) in TARGETS.into_iter().enumerate() {
        let name = |kind| format!("{kind}::{}", flags.replace(' ', ""));
        trials.push(needing(tools, Trial::test(name("fuzz"), move || fuzz(seed, flags))));
        if !flags.contains("amdgcn") && !flags.contains("nvptx") {
            // The made-up functions are too unusual for the default level to take them in one walk.
            let in_one_walk = move || fuzz(seed + TARGETS.len(), &format!("{flags} -O1"));
            trials.push(needing(tools, Trial::test(name("fuzz_O1"), in_one_walk)));
        }
        trials.push(needing(&["llc-22", "FileCheck-22"], Trial::test(name("update"), move || update(flags))));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn fuzz(seed: usize, flags: &str) -> Result<(), Failed> {
    let suite = Suite::new(&[]);
    let done = suite.litdiff(&format!("fuzz --seed {seed} --count {FUNCTIONS} --max-failures 1 -- {flags}"));
    done.expect(0, &[&format!("{FUNCTIONS} agree, 0 mismatch, 0 skipped")]);
    Ok(())
}

/// LLVM's FileCheck takes the checks that are made from llc's code, and notices a change of that code.
fn update(flags: &str) -> Result<(), Failed> {
    let module = include_str!("functions.ll");
    let suite = Suite::new(&[("a.ll", &format!("; RUN: llc {flags} < %s | FileCheck %s\n{module}"))]);
    suite.litdiff("update --llc llc-22 a.ll").expect(0, &["1 updated"]);
    let check =
        |damage: &str| suite.run("sh", &["-c", &format!("llc-22 {flags} < a.ll | sed '{damage}' | FileCheck-22 a.ll")]);
    check("").expect(0, &[]);
    check("s/1234/1235/; s/4d2/4d3/").expect(1, &[]);
    suite.litdiff("update --llc llc-22 a.ll").expect(0, &["1 unchanged"]);
    Ok(())
}
