//! `litdiff verify`: executes a compiler's output, and compares it with what the IR means.

mod audit;
mod execute;
mod report;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

pub use audit::Verifier;
pub(crate) use execute::{Job, Verified};
use litdiff_oracle::Options;
use rayon::prelude::*;
pub use report::Tally;
pub(crate) use report::{mismatches, verdict_json};

use crate::{Llc, files, output, run_lines};

const AFTER_HELP: &str = "\
Exit status: 0 if all that ran agrees, 1 on a mismatch, 2 on an error or if nothing was executed.

Examples:
  litdiff verify tests-ll/AMDGPU/integers.ll                  Once for each RUN line, with the engine
  litdiff verify --llc llc-22 f.ll -- -mtriple=aarch64 -O3    With LLVM's llc and these flags";

/// Executes a compiler's assembly, and compares it with what the IR means
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler under test
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin")]
    llc: Llc,
    /// Print one line of JSON for each function
    #[arg(long)]
    json: bool,
    /// Verify only this function; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Decides the inputs
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// How many inputs to try for each function
    #[arg(long, value_name = "N", default_value_t = Options::default().trials as u32, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    trials: u32,
    /// The IR
    file: PathBuf,
    /// llc's flags; without `--`, those of each RUN line in turn
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let is_explicit = args.iter().any(|arg| arg == "--");
    let flags: Flags = output::parse("verify", args);
    let path = &*flags.file.to_string_lossy();
    let read = files::read(&flags.file).and_then(|source| {
        Ok((run_lines::of_file(&flags.file, &source, is_explicit.then_some(&flags.llc_flags))?, source))
    });
    let (compilations, source) = &match read {
        Ok(read) => read,
        Err(message) => return output::error(message, 2),
    };
    let mut options = Options::default();
    (options.seed, options.trials) = (flags.seed, flags.trials as usize);
    options.functions = flags.function.iter().map(|name| name.strip_prefix('@').unwrap_or(name).into()).collect();
    let jobs: Vec<_> = compilations
        .iter()
        .map(|own| {
            (own.line, Job { path, source, llc: &flags.llc, flags: &own.flags, options: &options, assembly: None })
        })
        .collect();
    verify_all(&jobs, flags.json)
}

fn verify_all(jobs: &[(Option<usize>, Job<'_>)], json: bool) -> ExitCode {
    let results: Vec<_> = jobs.par_iter().map(|(_, job)| job.run()).collect();
    let (mut tally, mut text, mut errors) = (Tally::default(), String::new(), Vec::new());
    for ((line, job), result) in jobs.iter().zip(results) {
        let verified = match result {
            Ok(verified) => verified,
            Err(message) => {
                errors.push(format!("{}\n", message.trim_end()));
                continue;
            }
        };
        let absent =
            job.options.functions.iter().filter(|&name| verified.functions.iter().all(|found| found.0 != *name));
        errors.extend(absent.map(|name| format!("error: {} defines no function @{name}\n", job.path)));
        tally.add(&verified);
        text += &match line {
            _ if json => report::json(job, &verified, *line),
            Some(line) => {
                format!("{}:{line}: llc {}\n{}", job.path, job.flags.words.join(" "), report::text(job, &verified))
            }
            None => report::text(job, &verified),
        };
    }
    errors.dedup();
    let code = if tally.mismatched > 0 { 1 } else { 2 * u8::from(!errors.is_empty() || tally.executed_nothing()) };
    let mut errors = errors.concat();
    *(if json { &mut errors } else { &mut text }) += &format!("{tally}\n");
    output::finish(text.as_bytes(), errors.as_bytes(), code)
}
