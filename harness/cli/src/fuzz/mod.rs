//! `litdiff fuzz`: random IR through `verify`.

mod flow;
mod operations;
mod search;
mod types;
mod writer;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use litdiff_ir::Module;
use search::{Finding, Fuzzer};
use writer::Profile;

use crate::flags::LlcFlags;
use crate::reduce::{Subject, Symptom};
use crate::{Llc, files, output};

const AFTER_HELP: &str = "\
Exit status: 0 if all that ran agrees, 1 on a mismatch or a crash, 2 on an error or if nothing was executed.

Examples:
  litdiff fuzz -- -mtriple=aarch64                               The engine
  litdiff fuzz --llc llc-14 --count 5000 -o found -- -mtriple=x86_64 -mattr=+avx2";

/// Executes a compiler's code for random IR, and reduces what it gets wrong
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler under test
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin")]
    llc: Llc,
    /// Decides the functions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many functions to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// How many inputs to try for each
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=128))]
    trials: u32,
    /// Stop after so many failing functions; each takes some seconds to reduce
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    max_failures: u32,
    /// Also write each finding into this folder, as a test
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Print the random module, and do nothing else
    #[arg(long)]
    print: bool,
    /// llc's flags; by default those for this machine
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let flags: Flags = output::parse("fuzz", args);
    match fuzz(&flags) {
        Ok((text, code)) => output::finish(text.as_bytes(), b"", code),
        Err(message) => output::error(message, 2),
    }
}

fn fuzz(flags: &Flags) -> Result<(String, u8), String> {
    let mut llc_flags = flags.llc.for_current_ir(LlcFlags::parse(&flags.llc_flags));
    let target = llc_flags.target(&Module::default());
    if !llc_flags.words.iter().any(|word| word.contains("mtriple") || word.contains("march")) {
        llc_flags.words.insert(0, format!("-mtriple={}", target.triple));
    }
    let (subject, profile) =
        (Subject { llc: &flags.llc, flags: llc_flags }, Profile::new(&target, flags.llc.llvm_version()));
    let fuzzer = Fuzzer { subject, profile, seed: flags.seed, trials: flags.trials as usize };
    if flags.print {
        return Ok((fuzzer.module(0..flags.count), 0));
    }
    if let Err(rejection) = flags.llc.compile(&fuzzer.subject.flags, b"") {
        return Err(format!("{} fails on an empty module: {}", flags.llc, rejection.headline()));
    }
    if let Some(folder) = &flags.output {
        std::fs::create_dir_all(folder).map_err(|cause| format!("cannot create '{}': {cause}", folder.display()))?;
    }
    let (tally, mut failures) = fuzzer.search(flags.count, flags.max_failures as usize)?;
    let crashes = failures.iter().filter(|(_, symptom)| matches!(symptom, Symptom::Crash(_))).count();
    failures.truncate(flags.max_failures as usize);

    let (mut text, findings) = (String::new(), fuzzer.findings(&failures)?);
    for Finding { numbers, symptom, reduced } in &findings {
        let names: Vec<_> = numbers.iter().map(|number| format!("@f{number}")).collect();
        text += &format!("Found {symptom} in {}:\n{}\n", names.join(", "), reduced.test);
        if let Some(folder) = &flags.output {
            files::write(&folder.join(format!("fuzz-{}-{}.ll", flags.seed, numbers[0])), reduced.test.as_bytes())?;
        }
    }
    text += &format!("{tally}\n{}", tally.reasons());
    if !failures.is_empty() {
        text += &format!("crashes: {crashes}; distinct findings: {}\n", findings.len());
    }
    Ok((text, if failures.is_empty() { 2 * u8::from(tally.executed_nothing()) } else { 1 }))
}
