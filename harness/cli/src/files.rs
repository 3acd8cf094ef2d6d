//! Reads and replaces the user's files.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use litdiff_ir::{Function, Global, Module};
use litdiff_runner::{Test, files};

/// The path for messages: from the current folder, if it lies within that.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// Whether [`Call::read`](litdiff_runner::Call::read) takes this argument for the call's standard input.
pub(crate) fn is_stdin(arg: impl AsRef<OsStr>) -> bool {
    arg.as_ref() == "-" || arg.as_ref() == "/dev/stdin"
}

/// Any file, also a pipe such as `<(...)`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    files::read(path).map_err(|cause| unreadable(path, &cause))
}

/// A test's path for messages, and its contents.
pub(crate) fn read_test(test: &Test) -> Result<(String, Vec<u8>), String> {
    Ok((shown(test.path()), test.read().map_err(|cause| unreadable(test.path(), &cause))?))
}

fn unreadable(path: &Path, cause: &io::Error) -> String {
    format!("cannot read '{}': {cause}", shown(path))
}

pub(crate) fn module(path: &str, source: &[u8]) -> Result<Module, String> {
    Module::read(source).map_err(|error| error.render(path, source).trim_end().to_owned())
}

/// Even after a power cut, the file has either its old contents or the new.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let written = files::replace(path, |file| {
        file.write_all(contents)?;
        if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
    });
    written.map_err(|cause| format!("cannot write '{}': {cause}", shown(path)))
}

/// The indices of the lines from a definition's first to its closing brace.
pub(crate) fn lines_of(global: &Global, function: &Function, lines: &[&[u8]]) -> Range<usize> {
    let index = |line: u32| (line as usize).clamp(1, lines.len()) - 1;
    let last = function.insts.values().map(|inst| inst.position.line).max().unwrap_or(global.position.line);
    let closes = |&index: &usize| {
        lines[index].split(|&byte| byte == b';').next().is_some_and(|code| code.trim_ascii_end().ends_with(b"}"))
    };
    index(global.position.line)..(index(last)..lines.len()).find(closes).unwrap_or(index(last)) + 1
}
