//! The GCN simulator against the interpreter: right code must agree, and damaged code must not.

mod compiled;
mod written;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed};
use litdiff_ir::{DataLayout, Layouts, Module};
use litdiff_machines::{Compiled, Target, load};
use litdiff_oracle::{Options, Verdict};

/// The name and the verdict of each function.
fn verify(triple: &str, cpu: &str, ir: &str, assembly: &str) -> Result<Vec<(String, Verdict)>, Failed> {
    let module = Module::read(ir)?;
    let layouts = Layouts::new(DataLayout::for_triple(triple).ok_or("no data layout")?, &module.types);
    let target = Target { triple: triple.into(), cpu: cpu.into(), ..Target::default() };
    let program = load(Compiled { module: &module, layouts: &layouts, target: &target, assembly })?;
    let verdicts = litdiff_oracle::verify(&module, &layouts, &[], &*program, &Options::default());
    assert_eq!(verdicts.len(), ir.matches("define ").count());
    Ok(verdicts.into_iter().map(|(id, verdict)| (module.globals[id].name.clone(), verdict)).collect())
}

fn all_agree(verdicts: Vec<(String, Verdict)>) -> Result<(), Failed> {
    let others = verdicts.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Agree { .. }));
    let report: String = others.map(|(name, verdict)| format!("{name}: {verdict:?}\n")).collect();
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

fn main() -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), written::trials().chain(compiled::trials()).collect()).exit_code()
}
