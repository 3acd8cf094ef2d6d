//! `litdiff check`: FileCheck.

use std::ffi::OsString;
use std::io::{self, Read};
use std::process::ExitCode;

use check_prefixes::{Command, Exit};

use crate::output;

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let args = match output::text_args(args) {
        Ok(args) => args,
        Err(code) => return code,
    };
    let command = Command::parse(args, std::env::var("FILECHECK_OPTS").ok().as_deref());
    let exit = command.map_or_else(Exit::from, |mut command| {
        command.style.color = output::wants_color(&io::stderr());
        command.run(|path| if path == "-" { read_stdin() } else { std::fs::read(path) })
    });
    output::finish(exit.stdout.as_bytes(), exit.stderr.as_bytes(), exit.code)
}

pub(crate) fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1 << 20);
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}
