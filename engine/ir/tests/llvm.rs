//! Compares the printer and the default data layouts with LLVM 22.

use std::io::Write;
use std::process::{Command, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};
use litdiff_ir::{DataLayout, Module};

const OPT: &str = "opt-22";

/// The text as LLVM prints it, after verifying it.
fn canonical(text: &str) -> Result<String, Failed> {
    let mut child = Command::new(OPT).arg("-S").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().unwrap().write_all(text.as_bytes())?;
    let output = child.wait_with_output()?;
    assert!(output.status.success(), "{OPT} refuses:\n{text}");
    // The order of a block's predecessors in its comment depends on the order of use lists.
    let text = String::from_utf8(output.stdout)?;
    Ok(text.lines().flat_map(|line| [line.split("; preds").next().unwrap_or(line), "\n"]).collect())
}

fn printing_keeps_the_module() -> Result<(), Failed> {
    let text = include_str!("everything.ll");
    assert_eq!(canonical(&Module::read(text)?.to_string())?, canonical(text)?);
    Ok(())
}

fn default_layouts_agree() -> Result<(), Failed> {
    let triples = "amdgcn aarch64 aarch64_be arm64-apple-darwin aarch64-pc-windows-msvc x86_64 x86_64-apple-darwin \
        x86_64-pc-windows-msvc x86_64-pc-linux-gnux32 nvptx nvptx64 s390x s390x-ibm-zos sparc sparcel sparcv9 hexagon";
    for triple in triples.split(' ') {
        let module = Module::read(canonical(&format!("target triple = \"{triple}\""))?)?;
        assert_eq!(DataLayout::for_triple(triple), module.data_layout, "{triple}");
    }
    Ok(())
}

fn main() {
    let required = std::env::var_os("LITDIFF_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let missing = !required && Command::new(OPT).arg("--version").output().is_err();
    let reason = if missing { format!("needs {OPT}") } else { String::new() };
    let trials = [
        Trial::test("printing_keeps_the_module", printing_keeps_the_module),
        Trial::test("default_layouts_agree", default_layouts_agree),
    ];
    let trials = trials.map(|trial| trial.with_ignored_flag(missing).with_kind(&reason));
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}
