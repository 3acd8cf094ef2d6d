//! LLVM's small test utilities: `FileCheck`, `count` and `split-file`.

use std::path::Path;

use check_prefixes::{Command, Exit};

use super::{Call, Output, Unsupported};
use crate::files;

pub(super) fn file_check(call: &Call) -> Result<Output, Unsupported> {
    let command = Command::parse(call.args(), call.var("FILECHECK_OPTS"));
    let exit = command.map_or_else(Exit::from, |mut command| {
        command.options.deadline = call.deadline();
        command.run(|path| call.read(path))
    });
    Ok(Output { stdout: exit.stdout.into(), stderr: exit.stderr.into(), exit_code: exit.code.into() })
}

pub(super) fn count(call: &Call) -> Result<Output, Unsupported> {
    let found = memchr::memchr_iter(b'\n', call.stdin()).count();
    Ok(match call.args().iter().map(|arg| arg.parse::<usize>()).collect::<Vec<_>>()[..] {
        [Ok(expected)] if expected == found => Output::default(),
        [Ok(expected)] => Output::failure(format!("Expected {expected} lines, got {found}.")),
        _ => Output { exit_code: 2, ..Output::failure("usage: count NUMBER_OF_LINES") },
    })
}

pub(super) fn split_file(call: &Call) -> Result<Output, Unsupported> {
    Ok(split(call).map_or_else(|error| Output::failure(format!("split-file: error: {error}")), |()| Output::default()))
}

struct Part<'a> {
    name: &'a str,
    /// How many lines of the input precede the part's text.
    lines_before: usize,
    text: Vec<u8>,
}

fn split(call: &Call) -> Result<(), String> {
    let (mut leading_lines, mut paths) = (false, Vec::new());
    for arg in call.args() {
        match arg.trim_start_matches('-') {
            _ if arg == "-" || !arg.starts_with('-') => paths.push(arg),
            "leading-lines" => leading_lines = true,
            "no-leading-lines" => leading_lines = false,
            _ => return Err(format!("unknown option '{arg}'")),
        }
    }
    let [input, folder] = paths[..] else { return Err("usage: split-file [--leading-lines] FILE FOLDER".to_owned()) };
    let source = call.read(input).map_err(|error| format!("{input}: {error}"))?;
    if files::is_utf16(&source) {
        return Err(format!("{input}: it is UTF-16; save it as UTF-8"));
    }
    let parts = parts(files::without_bom(&source)).map_err(|error| format!("{input}:{error}"))?;
    let folder = call.cwd().join(folder);
    let failed = |path: &Path, error| format!("{}: {error}", path.display());
    if folder.is_file() {
        std::fs::remove_file(&folder).map_err(|error| failed(&folder, error))?;
    }
    let newline = if source.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    for Part { name, lines_before, text } in parts {
        let path = folder.join(name.trim_start_matches('/'));
        let padding = newline.repeat(if leading_lines { lines_before } else { 0 });
        let write = || std::fs::write(&path, [padding.as_bytes(), &text].concat());
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| write())
            .map_err(|error| failed(&path, error))?;
    }
    Ok(())
}

/// A part starts at a line like `;--- name` or `//--- name`.
fn parts(source: &[u8]) -> Result<Vec<Part<'_>>, String> {
    let mut parts: Vec<Part> = Vec::new();
    for (number, line) in (1..).zip(source.split_inclusive(|&byte| byte == b'\n')) {
        let marker = line.strip_prefix(b"//").unwrap_or(&line[1..]);
        let Some(name) = marker.strip_prefix(b"--- ") else {
            if let Some(part) = parts.last_mut() {
                part.text.extend(line);
            }
            continue;
        };
        let name = str::from_utf8(name).map_err(|_| format!("{number}: the part's name is not UTF-8"))?;
        let name = name.trim_end_matches(['\r', '\n']);
        if name.is_empty() || name != name.trim() {
            return Err(format!("{number}: the part's name is empty or has spaces around it"));
        }
        if parts.iter().any(|part| part.name == name) {
            return Err(format!("{number}: a second part is called '{name}'"));
        }
        parts.push(Part { name, lines_before: number, text: Vec::new() });
    }
    if parts.is_empty() { Err(" no part separator was found".to_owned()) } else { Ok(parts) }
}
