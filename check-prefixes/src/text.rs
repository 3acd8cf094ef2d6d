//! Byte-level helpers: canonical whitespace, searching, lines, and a cursor for the small parsers.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memmem, memrchr};

pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(crate) fn is_prefix_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b'-'
}

pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    bytes.to_str_lossy()
}

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")
}

/// Turns CRLF into LF and, unless `strict`, each run of spaces and tabs into one space.
pub(crate) fn canonical(text: &[u8], strict: bool) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(text);
    if memchr(b'\r', &text).is_some() {
        let kept = (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n"));
        text = kept.map(|at| text[at]).collect();
    }
    if strict || !has_wide_blanks(&text) { text } else { Cow::Owned(collapse_blanks(&text)) }
}

/// [`canonical`] for text that has no line end.
pub(crate) fn canonical_line(line: &[u8], strict: bool) -> Cow<'_, [u8]> {
    if strict || !has_wide_blanks(line) { Cow::Borrowed(line) } else { Cow::Owned(collapse_blanks(line)) }
}

fn has_wide_blanks(text: &[u8]) -> bool {
    // A fold has no early exit, so it vectorizes.
    let pairs = text.iter().zip(text.iter().skip(1));
    memchr(b'\t', text).is_some() || pairs.fold(false, |found, (&a, &b)| found | (a == b' ') & (b == b' '))
}

fn collapse_blanks(text: &[u8]) -> Vec<u8> {
    // Each step but the copy vectorizes, and that goes by long runs.
    let mut out: Vec<_> = text.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte }).collect();
    let (pairs, mut length, mut at) = (memmem::Finder::new("  "), 0, 0);
    while at < out.len() {
        let end = pairs.find(&out[at..]).map_or(out.len(), |offset| at + offset + 1);
        out.copy_within(at..end, length);
        length += end - at;
        at = end + out[end..].iter().take_while(|&&byte| byte == b' ').count();
    }
    out.truncate(length);
    out
}

/// The first occurrence of `needle`. Most are a few bytes away, where setting up a search costs more than looking.
pub(crate) fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    const NEAR: usize = 48;
    let Some(&first) = needle.first() else { return Some(0) };
    let near = haystack.len().min(NEAR);
    (0..near)
        .find(|&at| haystack[at] == first && haystack[at..].starts_with(needle))
        .or_else(|| Some(near + memmem::find(&haystack[near..], needle)?))
}

pub(crate) fn count_newlines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

/// The line around `offset`, without its newline.
pub(crate) fn line_around(text: &[u8], offset: usize) -> Range<usize> {
    let start = memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
    start..memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at)
}

/// A syntax error at an offset in the text being parsed.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) at: usize,
    pub(crate) message: String,
}

pub(crate) fn fault<T>(at: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { at, message: message.into() })
}

/// Reads part of a text, keeping offsets relative to the whole.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    pub(crate) fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.at]
    }

    pub(crate) fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub(crate) fn bump(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    pub(crate) fn sees(&self, expected: &str) -> bool {
        self.rest().starts_with(expected.as_bytes())
    }

    pub(crate) fn eat(&mut self, expected: &str) -> bool {
        let found = self.sees(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    pub(crate) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.since(start)
    }

    pub(crate) fn skip_blanks(&mut self) {
        self.take_while(is_blank);
    }

    pub(crate) fn drop_trailing_blanks(&mut self) {
        let blanks = self.rest().iter().rev().take_while(|&&byte| is_blank(byte)).count();
        self.text = &self.text[..self.text.len() - blanks];
    }

    /// Reads a decimal number. Stays in place if there is none or it does not fit.
    pub(crate) fn number(&mut self) -> Option<u64> {
        let mut ahead = *self;
        let number = lossy(ahead.take_while(|byte| byte.is_ascii_digit())).parse().ok()?;
        *self = ahead;
        Some(number)
    }

    /// Takes the text before the next `separator`, and moves past the separator.
    pub(crate) fn split_off(&mut self, separator: u8) -> Option<Self> {
        let end = self.at + memchr(separator, self.rest())?;
        let before = Self::new(&self.text[..end], self.at);
        self.at = end + 1;
        Some(before)
    }

    pub(crate) fn fault<T>(&self, message: impl Into<String>) -> Result<T, Fault> {
        fault(self.at, message)
    }
}
