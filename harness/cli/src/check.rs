//! `litdiff check`: FileCheck.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use check_prefixes::{Command, Exit};
use litdiff_runner::files;

use crate::{completions, output};

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let args = match output::text_args(args) {
        Ok(args) => args,
        Err(code) => return code,
    };
    let command = Command::parse(args, std::env::var("FILECHECK_OPTS").ok().as_deref());
    let exit = command.map_or_else(Exit::from, |mut command| {
        command.style.color = output::wants_color(&io::stderr());
        command.run(|path| if path == "-" { files::read_stdin() } else { files::read(path) })
    });
    output::finish(exit.stdout.as_bytes(), exit.stderr.as_bytes(), exit.code)
}

pub(crate) fn flags() -> clap::Command {
    let help = Command::parse(["--help"], None).map_or_else(Exit::from, |help| help.run(|_| Ok("")));
    completions::from_help(&help.stdout)
}
