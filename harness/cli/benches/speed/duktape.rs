//! A large real program: the JavaScript engine Duktape, as `clang -O2` leaves it for this machine.

use std::path::Path;

use crate::cost::{Job, compare};
use crate::{Flags, LITDIFF, Result};

const SHELL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/shell.c");
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/busy.js");

pub(crate) fn compile(flags: &Flags, work: &Path) -> Result<()> {
    let clang = |args: &str| Job::new("clang", flags.llvm.join("clang"), args, work);
    clang("-O2 -S -emit-llvm -o duktape.ll -I").arg(&flags.duktape).arg(SHELL).run()?;
    let common = "-relocation-model=pic duktape.ll -o";
    let ours = || Job::new("litdiff llc", LITDIFF, &format!("llc {common} engine.s"), work);
    let theirs = |level| {
        Job::new(&format!("llc -{level}"), flags.llvm.join("llc"), &format!("-{level} {common} {level}.s"), work)
    };
    compare("Compiling Duktape", &[ours(), theirs("O2"), theirs("O0")])?;
    println!("\nThe engine's phases, summed over its threads\n{}", ours().arg("-time-passes").run()?.1);

    let mut builds = Vec::new();
    for (name, compiler) in [("O2", "llc -O2"), ("engine", "litdiff llc"), ("O0", "llc -O0")] {
        let assembly = std::fs::read_to_string(work.join(format!("{name}.s")))?;
        let is_instruction = |line: &&str| line.starts_with('\t') && line[1..].starts_with(char::is_alphabetic);
        let title = format!("{compiler}: {} instructions", assembly.lines().filter(is_instruction).count());
        clang(&format!("{name}.s -lm -o {name}")).run()?;
        builds.push(Job::new(&title, work.join(name), "", work).arg(SCRIPT));
    }
    if builds[0].run()?.1 != builds[1].run()?.1 {
        return Err("the engine's build of Duktape prints something else than llc's".into());
    }
    compare("Running a script on each build", &builds)
}
