//! `litdiff llc`: the engine, as a program and as a tool of RUN lines.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use litdiff_ir::Module;
use litdiff_llc::{Coverage, Error, Flags};
use litdiff_runner::{Call, Output, Unsupported, files};

use crate::{completions, output};

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let args = match output::text_args(args) {
        Ok(args) => args,
        Err(code) => return code,
    };
    let reads_stdin = Flags::parse(&args).is_ok_and(|flags| crate::files::is_stdin(&flags.input) && !flags.help);
    let stdin = match if reads_stdin { files::read_stdin() } else { Ok(Vec::new()) } {
        Ok(stdin) => stdin,
        Err(cause) => return output::error(format!("cannot read standard input: {cause}"), 1),
    };
    // The end of the process frees the module at once.
    let (Output { stdout, stderr, exit_code }, _) = outcome(&Call::new("llc", args, stdin), None, std::mem::forget);
    output::finish_or(&stdout, &stderr, exit_code as u8, 1)
}

pub(crate) fn flags() -> clap::Command {
    completions::from_help(Flags::usage())
}

pub(crate) fn builtin(call: &Call) -> Result<Output, Unsupported> {
    recording(call, None)
}

/// The same, and tells `coverage` which patterns were selected.
pub(crate) fn recording(call: &Call, coverage: Option<&Coverage>) -> Result<Output, Unsupported> {
    match compile(call, coverage) {
        (_, Some(what)) => Err(Unsupported(what)),
        (output, None) => Ok(output),
    }
}

/// What the program would do, and what the engine lacks if that is why it fails.
pub(crate) fn compile(call: &Call, coverage: Option<&Coverage>) -> (Output, Option<String>) {
    outcome(call, coverage, drop)
}

fn outcome(call: &Call, coverage: Option<&Coverage>, dispose: fn(Module)) -> (Output, Option<String>) {
    let mut log = String::new();
    match try_compile(call, coverage, dispose, &mut log) {
        Ok(stdout) => (Output { stderr: log.into(), ..Output::success(stdout) }, None),
        Err(error) => (Output::failure(format!("{log}{error}")), error.unsupported()),
    }
}

fn try_compile(
    call: &Call,
    coverage: Option<&Coverage>,
    dispose: fn(Module),
    log: &mut String,
) -> Result<String, Error> {
    let mut flags = Flags::parse(call.args())?;
    flags.deadline = call.deadline();
    if flags.help {
        return Ok(Flags::usage().into());
    }
    let text =
        call.read(&flags.input).map_err(|cause| Error::Usage(format!("cannot read '{}': {cause}", flags.input)))?;
    let module = litdiff_llc::read(&flags, &text, log)?;
    drop(text);
    let assembly = match coverage {
        Some(coverage) => coverage.compile(&flags, &module, log)?,
        None => litdiff_llc::compile_module(&flags, &module, log)?,
    };
    dispose(module);
    let Some(path) = flags.output() else { return Ok(assembly) };
    files::replace(call.cwd().join(&path), |file| file.write_all(assembly.as_bytes()))
        .map_err(|cause| Error::Usage(format!("cannot write '{path}': {cause}")))?;
    Ok(String::new())
}
