//! Messages with a `file:line:column` place, and the errors of a malformed check file.

use std::fmt::{self, Write};

use crate::text::{Fault, canonical, count_newlines, line_around, lossy};

/// Why a check file cannot be used. FileCheck exits with 2 for each.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A prefix in the options is malformed or repeated.
    #[error("error: {role} prefix '{prefix}' {problem}")]
    Prefix {
        /// `check` or `comment`.
        role: &'static str,
        /// The prefix as given.
        prefix: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// These prefixes have no directive in the file.
    #[error("error: no check strings found with prefix{} '{}:'", if .0.len() > 1 { "es" } else { "" }, .0.join(":', '"))]
    UnusedPrefixes(Vec<String>),
    /// A `-D` definition lacks a part or has no value.
    #[error("error: in the definition '-D{definition}': {problem}")]
    Define {
        /// The definition as given.
        definition: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A directive or definition is malformed.
    #[error("{0}")]
    Syntax(Diagnostic),
    /// The named file starts with a UTF-16 byte order mark.
    #[error("error: {0} is UTF-16; save it as UTF-8")]
    Utf16(String),
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name as given.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The byte in `text`, from 1.
    pub column: usize,
    /// The line's text. As in FileCheck, runs of blanks are one space unless whitespace is strict.
    pub text: Vec<u8>,
}

impl Location {
    /// The place of `offset` in `source`, which is on line number `line`.
    pub(crate) fn on_line(file: &str, source: &[u8], offset: usize, line: usize, strict: bool) -> Self {
        let range = line_around(source, offset);
        let text = source[range.clone()].strip_suffix(b"\r").unwrap_or(&source[range.clone()]);
        let column = canonical(&source[range.start..offset], strict).len() + 1;
        Self { file: file.to_owned(), line, column, text: canonical(text, strict).into_owned() }
    }

    pub(crate) fn at(file: &str, source: &[u8], offset: usize, strict: bool) -> Self {
        Self::on_line(file, source, offset, count_newlines(&source[..offset]) + 1, strict)
    }

    pub(crate) fn shifted(mut self, columns: usize) -> Self {
        self.column += columns;
        self
    }

    /// The error for a fault in the text that starts here.
    pub(crate) fn blame(self, fault: Fault) -> Diagnostic {
        Diagnostic::new(Severity::Error, self.shifted(fault.at), fault.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Remark,
    Note,
}

/// A message about a place. It displays as a compiler's does, with the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where.
    pub location: Location,
    /// What.
    pub message: String,
    severity: Severity,
    width: usize,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self { location, message: message.into(), severity, width: 1 }
    }

    pub(crate) fn spanning(self, width: usize) -> Self {
        Self { width, ..self }
    }

    pub(crate) fn render(&self, color: bool) -> String {
        let Location { file, line, column, text } = &self.location;
        let (name, code) = match self.severity {
            Severity::Error => ("error: ", RED),
            Severity::Remark => ("remark: ", BLUE),
            Severity::Note => ("note: ", BOLD),
        };
        let (before, after) = text.split_at((column - 1).min(text.len()));
        let mut out = String::with_capacity(file.len() + self.message.len() + 2 * text.len() + 32);
        painted(&mut out, color, BOLD, |out| _ = write!(out, "{file}:{line}:{column}: "));
        painted(&mut out, color, code, |out| *out += name);
        painted(&mut out, color, BOLD, |out| *out += &self.message);
        out.extend(["\n", &lossy(text), "\n"]);
        out.extend(lossy(before).chars().map(|c| if c == '\t' { c } else { ' ' }));
        let tail = std::iter::repeat_n('~', self.width.min(after.len()).saturating_sub(1));
        painted(&mut out, color, GREEN, |out| out.extend(['^'].into_iter().chain(tail)));
        out
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

pub(crate) const BOLD: &str = "1";
pub(crate) const RED: &str = "0;1;31";
pub(crate) const GREEN: &str = "0;1;32";
pub(crate) const BLUE: &str = "0;1;34";
pub(crate) const MAGENTA: &str = "0;1;35";
pub(crate) const CYAN: &str = "0;1;36";

/// Lets `write` add to `out`, in a colour if any are wanted.
pub(crate) fn painted(out: &mut String, color: bool, code: &str, write: impl FnOnce(&mut String)) {
    if !color {
        return write(out);
    }
    out.extend(["\x1b[", code, "m"]);
    write(out);
    *out += "\x1b[0m";
}
