//! `litdiff not`, `count` and `split-file`, for shells other than the runner's own.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use litdiff_runner::files::read_stdin;
use litdiff_runner::{Call, Tools};

use crate::output;

pub(crate) fn not(args: Vec<OsString>) -> ExitCode {
    let wants_crash = args.first().is_some_and(|arg| arg == "--crash");
    let (program, args) = match &args[usize::from(wants_crash)..] {
        [program, args @ ..] if program != "--help" => (program, args),
        _ => return output::error("usage: not [--crash] COMMAND [ARGUMENTS]", 1),
    };
    match Command::new(program).args(args).status().map(|status| status.code()) {
        Err(cause) => output::error(format!("cannot run '{}': {cause}", program.display()), 1),
        Ok(None) if wants_crash => ExitCode::SUCCESS,
        Ok(None) => output::error(format!("'{}' crashed", program.display()), 1),
        Ok(Some(code)) => ExitCode::from(u8::from(wants_crash || code == 0)),
    }
}

pub(crate) fn count(args: Vec<OsString>) -> ExitCode {
    let reads_stdin = matches!(&args[..], [count] if count != "--help");
    standard_tool("count", args, reads_stdin)
}

pub(crate) fn split_file(args: Vec<OsString>) -> ExitCode {
    let reads_stdin = args.iter().any(|arg| arg == "-");
    standard_tool("split-file", args, reads_stdin)
}

fn standard_tool(name: &str, args: Vec<OsString>, reads_stdin: bool) -> ExitCode {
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
