//! Reads and replaces files as all of litdiff's commands do.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most bytes that a file, or a stream that is kept in memory, may have.
pub const MAX_BYTES: usize = 256 << 20;

pub(crate) fn check_size(bytes: usize) -> io::Result<()> {
    let refusal = || format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20);
    if bytes > MAX_BYTES { Err(io::Error::new(io::ErrorKind::FileTooLarge, refusal())) } else { Ok(()) }
}

pub(crate) fn not_regular() -> io::Error {
    io::Error::other("not a regular file")
}

/// The file's contents, unless they exceed [`MAX_BYTES`].
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    check_size(size)?;
    read_limited(file, size)
}

/// All of this process's standard input, unless it exceeds [`MAX_BYTES`].
pub fn read_stdin() -> io::Result<Vec<u8>> {
    read_limited(io::stdin(), 1 << 20)
}

pub(crate) fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    String::from_utf8(read(path)?).map_err(|error| {
        let cause = if is_utf16(error.as_bytes()) { "it is UTF-16; save it as UTF-8" } else { "it is not in UTF-8" };
        io::Error::new(io::ErrorKind::InvalidData, cause)
    })
}

/// The text after its byte order mark, if it has one.
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

pub(crate) fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..])
}

fn read_limited(mut stream: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected);
    if (&mut stream).take(MAX_BYTES as u64).read_to_end(&mut bytes)? == MAX_BYTES {
        check_size(MAX_BYTES + stream.read(&mut [0])?)?;
    }
    Ok(bytes)
}

/// Gives the file what `write` writes. If that fails, the old contents stay. So do permissions and symbolic links.
///
/// ```
/// use std::io::{Error, Write};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("out.s");
/// litdiff_runner::files::replace(&path, |file| file.write_all(b"ret"))?;
/// litdiff_runner::files::replace(&path, |_| Err(Error::other("the disk is full"))).unwrap_err();
/// assert_eq!(litdiff_runner::files::read(&path)?, b"ret");
/// # Ok::<(), Error>(())
/// ```
pub fn replace(path: impl AsRef<Path>, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let old = path.metadata().ok();
    // `/dev/stdout` and its like may lead to a file that a shell holds open.
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name));
    if is_stream || old.as_ref().map_or_else(|| path.is_symlink(), |old| !old.is_file()) {
        return write(&mut File::create(path)?);
    }
    let target = if old.is_some() { path.canonicalize()? } else { path };
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    write(file.as_file_mut())?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}
