//! Reads and replaces the user's files.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;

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

/// Even after a power cut, the file has either its old contents or the new.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let written = files::replace(path, |file| {
        file.write_all(contents)?;
        if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
    });
    written.map_err(|cause| format!("cannot write '{}': {cause}", shown(path)))
}
