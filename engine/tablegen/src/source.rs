//! Source files, and places in them.

use std::fmt;
use std::path::PathBuf;

/// A place in a source file. Both numbers start at 1; columns count bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The text of the line.
    pub text: String,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A compact [`Location`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

struct File {
    name: String,
    text: std::sync::Arc<str>,
    line_starts: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<File>,
    /// Those that came from the disk.
    pub(crate) paths: Vec<PathBuf>,
}

impl Sources {
    /// Adds a file, without its byte order mark and carriage returns. A name that is known keeps its first text.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> u32 {
        let index = self.files.iter().position(|file| file.name == name).unwrap_or_else(|| {
            let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
            let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
            self.files.push(File { name: name.to_owned(), text: text.into(), line_starts });
            self.files.len() - 1
        });
        index as u32
    }

    pub(crate) fn text(&self, file: u32) -> std::sync::Arc<str> {
        self.files[file as usize].text.clone()
    }

    pub(crate) fn file_and_line(&self, span: Span) -> (&str, usize) {
        let file = &self.files[span.file as usize];
        (&file.name, file.line_starts.partition_point(|&start| start <= span.offset))
    }

    pub(crate) fn locate(&self, span: Span) -> Location {
        let (file, (_, line)) = (&self.files[span.file as usize], self.file_and_line(span));
        let start = file.line_starts[line - 1] as usize;
        let text = file.text[start..].lines().next().unwrap_or_default().to_owned();
        Location { file: file.name.clone(), line, column: span.offset as usize - start + 1, text }
    }
}
