//! `litdiff update`: writes a test's CHECK lines from code that has been executed.

mod explain;
mod patterns;
mod plan;
mod prefixes;
mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub(crate) use explain::with_diffs;
use plan::{Failure, Plan, Updater};
use rayon::prelude::*;

use crate::{Llc, files, output, run_lines};

const AFTER_HELP: &str = "\
Exit status: 0 if all went well, 1 if a test was refused, 2 on an error.

Examples:
  litdiff update tests-ll/X86/new.ll            With the engine
  litdiff update --llc llc-22 --dry-run test/   Show what LLVM's llc would change";

/// Rewrites CHECK lines from a compiler's code, unless executing that shows it to be wrong
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin")]
    llc: Llc,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also replace free-form checks by generated ones
    #[arg(long)]
    replace: bool,
    /// Test files, and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

/// What an update has to say.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) text: String,
    pub(crate) errors: String,
    pub(crate) code: u8,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let flags: Flags = output::parse("update", args);
    let report =
        update_all(&Updater { llc: &flags.llc, replaces_free_form: flags.replace }, &flags.paths, flags.dry_run);
    output::finish(output::painted(report.text).as_bytes(), report.errors.as_bytes(), report.code)
}

/// As `litdiff update` without flags does.
pub(crate) fn update(llc: &Llc, paths: &[impl AsRef<Path>]) -> Report {
    update_all(&Updater { llc, replaces_free_form: false }, paths, false)
}

fn update_all(updater: &Updater<'_>, paths: &[impl AsRef<Path>], is_dry: bool) -> Report {
    let tests = match run_lines::discover(paths) {
        Ok(tests) => tests,
        Err(message) => return Report { errors: output::as_error(&message), code: 2, ..Report::default() },
    };
    let bar = output::progress(tests.len());
    let carry_out = |test: &litdiff_runner::Test| {
        let plan = updater.plan(test);
        bar.inc(1);
        if let (Ok(Plan::Write { old, new, .. }), false) = (&plan, is_dry)
            && old != new
        {
            files::write(test.path(), new)?;
        }
        plan
    };
    let results: Vec<_> = tests.par_iter().map(carry_out).collect();
    bar.finish_and_clear();

    let (mut report, [mut updated, mut unchanged, mut left, mut refused]) = (Report::default(), [0; 4]);
    for (test, result) in tests.iter().zip(results) {
        let (count, verb, details) = match result {
            Ok(Plan::Write { old, new, notes }) => {
                let notes: String = notes.iter().map(|note| format!("\n  {note}")).collect();
                let lines = |text: &[u8]| String::from_utf8_lossy(text).lines().map(String::from).collect::<Vec<_>>();
                match (old == new, is_dry) {
                    (true, _) => (&mut unchanged, "unchanged", notes),
                    (false, true) => (
                        &mut updated,
                        "would update",
                        format!("{notes}\n{}", output::hunks(&lines(&old), &lines(&new))),
                    ),
                    (false, false) => (&mut updated, "updated", notes),
                }
            }
            Ok(Plan::Leave(reason)) => (&mut left, "left alone", format!(": {reason}")),
            Err(Failure::Refused(reason)) => (&mut refused, "refused", format!(": {reason}")),
            Err(Failure::Error(message)) => {
                report.errors += &output::as_error(&message);
                continue;
            }
        };
        *count += 1;
        if verb != "unchanged" || !details.is_empty() {
            report.text += &format!("{verb}: {}{}\n", files::shown(test.path()), details.trim_end());
        }
    }
    let done = if is_dry { "to update" } else { "updated" };
    report.text += &format!("tests: {updated} {done}, {unchanged} unchanged, {left} left alone, {refused} refused\n");
    report.code = if report.errors.is_empty() { u8::from(refused > 0) } else { 2 };
    report
}
