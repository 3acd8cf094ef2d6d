//! `litdiff not`, `count` and `split-file`, for shells other than the runner's own.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use litdiff_runner::files::read_stdin;
use litdiff_runner::{Call, Tools};

use crate::{completions, files, output};

const NOT_HELP: &str = "\
Runs a command, and succeeds if that fails.

Usage: litdiff not [--crash] COMMAND [ARGUMENTS]

Options:
  --crash  Succeed only if a signal kills the command

Exit status: 0 if the command exits with an error, or with --crash if it is killed; otherwise 1.

Example:
  litdiff not grep spill out.s
";

const COUNT_HELP: &str = "\
Checks the number of lines of the standard input.

Usage: litdiff count NUMBER < INPUT

Exit status: 0 if there are just so many, 1 if not, 2 on an error.

Example:
  grep call out.s | litdiff count 2
";

const SPLIT_FILE_HELP: &str = "\
Writes each part of FILE to FOLDER/NAME. A part follows a line like ';--- NAME' or '//--- NAME'.

Usage: litdiff split-file [OPTIONS] FILE FOLDER

Options:
  --leading-lines     Start each part with empty lines, so that its line numbers are those of FILE
  --no-leading-lines  Do not (the default)

Exit status: 0, or 1 on an error.

Example:
  litdiff split-file test.ll parts
";

fn is_help(arg: &OsString) -> bool {
    arg == "--help" || arg == "-help" || arg == "-h"
}

pub(crate) fn not(args: Vec<OsString>) -> ExitCode {
    let wants_crash = args.first().is_some_and(|arg| arg == "--crash");
    let (program, args) = match &args[usize::from(wants_crash)..] {
        // Later flags are the command's own.
        [first, ..] if is_help(first) => return output::finish(NOT_HELP.as_bytes(), b"", 0),
        [program, args @ ..] => (program, args),
        [] => return output::error("usage: not [--crash] COMMAND [ARGUMENTS]", 1),
    };
    match Command::new(program).args(args).status().map(|status| status.code()) {
        Err(cause) => output::error(format!("cannot run '{}': {cause}", program.display()), 1),
        Ok(None) if wants_crash => ExitCode::SUCCESS,
        Ok(None) => output::error(format!("'{}' crashed", program.display()), 1),
        Ok(Some(code)) => ExitCode::from(u8::from(wants_crash || code == 0)),
    }
}

pub(crate) fn count(args: Vec<OsString>) -> ExitCode {
    let reads_stdin = args.len() == 1;
    standard_tool("count", COUNT_HELP, args, reads_stdin)
}

pub(crate) fn split_file_flags() -> clap::Command {
    completions::from_help(SPLIT_FILE_HELP)
}

pub(crate) fn split_file(args: Vec<OsString>) -> ExitCode {
    let reads_stdin = args.iter().any(files::is_stdin);
    standard_tool("split-file", SPLIT_FILE_HELP, args, reads_stdin)
}

fn standard_tool(name: &str, help: &str, args: Vec<OsString>, reads_stdin: bool) -> ExitCode {
    if args.iter().any(is_help) {
        return output::finish(help.as_bytes(), b"", 0);
    }
    let (args, stdin) = match (output::text_args(args), if reads_stdin { read_stdin() } else { Ok(Vec::new()) }) {
        (Ok(args), Ok(stdin)) => (args, stdin),
        (Err(code), _) => return code,
        (_, Err(cause)) => return output::error(format!("cannot read standard input: {cause}"), 2),
    };
    let tool = Tools::standard().get(name).expect("a standard tool");
    match tool.run(&Call::new(name, args, stdin)) {
        Ok(done) => output::finish(&done.stdout, &done.stderr, u8::try_from(done.exit_code).unwrap_or(1)),
        Err(unsupported) => output::error(unsupported, 1),
    }
}
