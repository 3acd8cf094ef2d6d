//! `litdiff reduce`: shrinks IR while a mismatch, a crash or a difference remains.

mod edits;
mod retype;
mod shrink;
mod symptom;
mod tidy;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use regex::RegexBuilder;
pub(crate) use shrink::{Reduced, shrink};
pub(crate) use symptom::{Subject, Symptom};

use crate::{Llc, files, ir, output, run_lines};

const AFTER_HELP: &str = "\
The output is written again after each step, so Ctrl-C leaves the smallest so far.

Exit status: 0 if it was reduced, 1 if there is nothing to reduce, 2 on an error.

Examples:
  litdiff reduce --llc llc-14 big.ll -o small.ll                        A mismatch or a crash, on any RUN line
  litdiff reduce --llc llc-22 --old llc-19 --match '^\\+.*sarl' big.ll -o small.ll -- -mtriple=x86_64";

/// Shrinks a test while its code stays wrong, its compiler crashes, or a difference remains
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler under test
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin")]
    llc: Llc,
    /// Keep a function whose code matches this, or with --old one whose diff does
    #[arg(long = "match", value_name = "REGEX")]
    pattern: Option<String>,
    /// Keep a function whose code differs from this compiler's
    #[arg(long, value_name = "builtin|PATH")]
    old: Option<Llc>,
    /// Where the reduced test goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The IR
    file: PathBuf,
    /// llc's flags; without `--`, those of the first RUN line that shows something
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let is_explicit = args.iter().any(|arg| arg == "--");
    let flags: Flags = output::parse("reduce", args);
    match reduce(&flags, is_explicit) {
        Ok(Some(summary)) => output::finish(summary.as_bytes(), b"", 0),
        Ok(None) if flags.pattern.is_some() || flags.old.is_some() => {
            output::finish(b"", b"nothing to reduce: no function's code matches or differs\n", 1)
        }
        Ok(None) => output::finish(b"", b"nothing to reduce: no crash, and no mismatch in what could be executed\n", 1),
        Err(message) => output::error(message, 2),
    }
}

fn reduce(flags: &Flags, is_explicit: bool) -> Result<Option<String>, String> {
    let (path, source) = (files::shown(&flags.file), files::read(&flags.file)?);
    if flags.output.canonicalize().is_ok_and(|output| flags.file.canonicalize().is_ok_and(|input| input == output)) {
        return Err(format!("the output would replace the input '{path}'"));
    }
    let module = ir::read(&path, &source)?;
    let pattern = RegexBuilder::new(flags.pattern.as_deref().unwrap_or("")).multi_line(true).build();
    let pattern = pattern.map_err(|cause| format!("--match: {cause}"))?;
    let mut rejected = None;
    for compilation in run_lines::of_file(&flags.file, &source, is_explicit.then_some(&flags.llc_flags))? {
        let subject = Subject { llc: &flags.llc, flags: flags.llc.for_current_ir(compilation.flags.clone()) };
        let old = flags.old.as_ref().map(|old| (old.clone(), old.for_current_ir(compilation.flags.clone())));
        let symptom = match subject.llc.compile(&subject.flags, module.to_string().as_bytes()) {
            Err(rejection) if rejection.is_crash => Symptom::crash(&rejection),
            Err(rejection) => {
                rejected = Some(format!("{} fails: {}", compilation.title(&path), rejection.headline()));
                continue;
            }
            Ok(_) if old.is_some() || flags.pattern.is_some() => Symptom::Match { pattern: pattern.clone(), old },
            Ok(_) => Symptom::Mismatch,
        };
        let mut first = None;
        let save = |best: &Reduced| {
            first.get_or_insert(best.instructions);
            output::note(format_args!("{} instructions, {} bytes", best.instructions, best.test.len()));
            files::write(&flags.output, best.test.as_bytes())
        };
        if let Some(best) = shrink(module.clone(), &subject, &symptom, save)? {
            let (from, out) = (first.unwrap_or_default(), files::shown(&flags.output));
            return Ok(Some(format!("reduced {symptom} from {from} instructions to {}: {out}\n", best.instructions)));
        }
    }
    rejected.map_or(Ok(None), Err)
}
