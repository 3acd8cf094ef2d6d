//! The shell's `cat`, `mkdir` and `rm`.

use std::io;
use std::path::Path;

use super::Stop;
use crate::files::check_size;
use crate::{Call, Output};

/// Splits the arguments into one-letter flags, which must be among `known`, and the rest.
fn flags<'a>(call: &'a Call, known: &str) -> Result<(String, Vec<&'a str>), String> {
    let (mut flags, mut operands) = (String::new(), Vec::new());
    let mut args = call.args().iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg.strip_prefix('-').filter(|letters| !letters.is_empty()) {
            None => operands.push(arg),
            Some("-") => operands.extend(&mut args),
            Some("-show-nonprinting") if known.contains('v') => flags.push('v'),
            Some("-recursive") if known.contains('r') => flags.push('r'),
            Some(letters) if letters.chars().all(|letter| known.contains(letter)) => flags += letters,
            Some(_) => return Err(format!("the shell's '{}' does not support '{arg}'", call.program)),
        }
    }
    Ok((flags, operands))
}

pub(super) fn cat(call: &Call) -> Output {
    let (flags, paths) = match flags(call, "v") {
        Ok(parsed) => parsed,
        Err(message) => return Output::failure(message),
    };
    let mut stdout = Vec::new();
    for path in if paths.is_empty() { vec!["-"] } else { paths } {
        match call.read(path).and_then(|bytes| check_size(stdout.len() + bytes.len()).map(|()| bytes)) {
            Ok(bytes) if flags.is_empty() => stdout.extend_from_slice(&bytes),
            Ok(bytes) => bytes.iter().for_each(|&byte| push_visible(&mut stdout, byte)),
            Err(error) => return Output { stdout, ..Output::failure(format!("cat: {path}: {error}")) },
        }
    }
    Output::success(stdout)
}

fn push_visible(out: &mut Vec<u8>, byte: u8) {
    let low = byte & 0x7f;
    if byte != low {
        out.extend(b"M-");
    }
    if low.is_ascii_control() && !matches!(byte, b'\t' | b'\n') {
        out.extend([b'^', low ^ 0x40])
    } else {
        out.push(low)
    }
}

/// Acts on every operand, and reports those that fail.
fn for_each_path(call: &Call, known: &str, act: impl Fn(&str, &Path) -> io::Result<()>) -> Result<Output, Stop> {
    let (flags, paths) = flags(call, known).map_err(Stop::Error)?;
    if paths.is_empty() {
        return Err(Stop::Error(format!("'{}' needs a path", call.program)));
    }
    let failures = paths.into_iter().filter_map(|path| {
        // Joined to the current folder, an empty path would name that folder.
        let done = act(&flags, &if path.is_empty() { path.into() } else { call.cwd().join(path) });
        done.err().map(|error| format!("{}: {path}: {error}", call.program))
    });
    let failures: Vec<_> = failures.collect();
    Ok(if failures.is_empty() { Output::default() } else { Output::failure(failures.join("\n")) })
}

pub(super) fn mkdir(call: &Call) -> Result<Output, Stop> {
    // As in lit, a folder that exists is no error.
    for_each_path(call, "p", |flags, path| {
        if flags.is_empty() && !path.is_dir() { std::fs::create_dir(path) } else { std::fs::create_dir_all(path) }
    })
}

pub(super) fn rm(call: &Call) -> Result<Output, Stop> {
    for_each_path(call, "frR", |flags, path| match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound && flags.contains('f') => Ok(()),
        Ok(metadata) if metadata.is_dir() && flags.contains(['r', 'R']) => std::fs::remove_dir_all(path),
        _ => std::fs::remove_file(path),
    })
}
