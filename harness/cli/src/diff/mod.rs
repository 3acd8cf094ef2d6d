//! `litdiff diff`: what two compilers make of the same tests, function by function.

mod code;
mod compare;
mod html;
mod report;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

pub(crate) use code::{Class, Code};
use compare::{Comparison, Outcome};
use rayon::prelude::*;

use crate::{Llc, files, output, run_lines};

const AFTER_HELP: &str = "\
Exit status: 0 if the code is the same, 1 if it differs or only one side compiles a test, 2 on an error.

Examples:
  litdiff diff --old llc-19 --new llc-22 tests-ll/X86             Each RUN line of a folder
  litdiff diff --old llc-22 --new builtin --stat --html d.html tests-ll
  litdiff diff --old llc-19 --new llc-22 f.ll -- -mtriple=aarch64";

/// Compares the code of two compilers, and executes both sides of each change
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler to compare with
    #[arg(long, value_name = "builtin|PATH")]
    old: Llc,
    /// The changed one
    #[arg(long, value_name = "builtin|PATH")]
    new: Llc,
    /// Also show and count changes of comments, directives and label numbers
    #[arg(long)]
    noise: bool,
    /// Print one line for each changed function, without its code
    #[arg(long, conflicts_with = "json")]
    stat: bool,
    /// Print one line of JSON for each function and for each rejected test
    #[arg(long)]
    json: bool,
    /// Also write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Test files, and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// llc's flags; without `--`, those of each RUN line in turn
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let is_explicit = args.iter().any(|arg| arg == "--");
    let flags: Flags = output::parse("diff", args);
    let tests = match run_lines::discover(&flags.paths) {
        Ok(tests) => tests,
        Err(message) => return output::error(message, 2),
    };
    let (sides, given) = (compare::Sides::new(&flags.old, &flags.new), is_explicit.then_some(&flags.llc_flags[..]));
    let bar = output::progress(tests.len());
    let results: Vec<_> = tests.par_iter().map(|test| (sides.compare_test(test, given), bar.inc(1)).0).collect();
    bar.finish_and_clear();

    let (mut comparisons, mut errors, mut without_llc) = (Vec::<Comparison>::new(), String::new(), 0);
    for result in results {
        match result {
            Ok(found) if found.is_empty() => without_llc += 1,
            Ok(found) => comparisons.extend(found),
            Err(message) => errors += &output::as_error(&message),
        }
    }
    if comparisons.iter().all(|comparison| matches!(comparison.outcome, Outcome::Rejected([Some(_), Some(_)]))) {
        errors += "error: nothing was compared; a test needs a RUN line that gives it to llc, or flags after '--'\n";
    }
    let least = if flags.noise { Class::Noise } else { Class::Renamed };
    if let Some(path) = &flags.html
        && let Err(message) =
            html::page(&comparisons, &flags.old, &flags.new, least).and_then(|page| files::write(path, page.as_bytes()))
    {
        errors += &output::as_error(&message);
    }
    let code =
        if errors.is_empty() { comparisons.iter().any(|comparison| comparison.differs(least)).into() } else { 2 };
    let summary = report::summary(&comparisons, without_llc);
    if flags.json {
        return output::finish(report::json(&comparisons).as_bytes(), (errors + &summary).as_bytes(), code);
    }
    let text = report::text(&comparisons, least, !flags.stat) + &summary;
    output::finish(output::painted(text).as_bytes(), errors.as_bytes(), code)
}
