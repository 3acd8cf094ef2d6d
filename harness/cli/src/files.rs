//! Reads and replaces the user's files.

use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use litdiff_ir::{Function, Global, Module};

/// The path for messages: from the current folder, if it lies within that.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|cause| format!("cannot read '{}': {cause}", shown(path)))
}

pub(crate) fn module(path: &str, source: &[u8]) -> Result<Module, String> {
    Module::read(source).map_err(|error| error.render(path, source).trim_end().to_owned())
}

/// Whatever happens, the file has either its old contents or the new. Its permissions and links to it stay.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let attempt = || -> io::Result<()> {
        let target = if path.exists() { path.canonicalize()? } else { std::path::absolute(path)? };
        if target.exists() && !target.is_file() {
            return std::fs::write(target, contents);
        }
        let mut builder = tempfile::Builder::new();
        builder.permissions(PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(target.parent().unwrap_or(&target))?;
        file.write_all(contents)?;
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_data()?;
        file.persist(target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| format!("cannot write '{}': {cause}", shown(path)))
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
