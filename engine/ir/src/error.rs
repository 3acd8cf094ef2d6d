//! Errors and their places in the text.

use std::fmt;

/// A place in the text. Both numbers start at 1; the default, 0, marks IR that was built rather than read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    /// Counted in bytes, as LLVM does.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Malformed IR. It displays as `LINE:COLUMN: error: MESSAGE`, ready for a file name and a colon in front.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: error: {message}")]
pub struct Error {
    pub position: Position,
    pub message: String,
}

impl Error {
    pub(crate) fn new(position: Position, message: impl Into<String>) -> Self {
        Self { position, message: message.into() }
    }

    /// The error with its file name, the offending line of `text` and a caret under the column.
    pub fn render(&self, file: &str, text: impl AsRef<[u8]>) -> String {
        let text = crate::parse::without_bom(text.as_ref());
        let line = (self.position.line as usize).checked_sub(1).and_then(|n| text.split(|&b| b == b'\n').nth(n));
        let Some(line) = line.filter(|line| line.len() <= 1000 && !line.contains(&0)) else {
            return format!("{file}:{self}");
        };
        let before = &line[..line.len().min(self.position.column.saturating_sub(1) as usize)];
        let indent: String = String::from_utf8_lossy(before).chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("{file}:{self}\n{}\n{indent}^", String::from_utf8_lossy(line).trim_end())
    }
}
