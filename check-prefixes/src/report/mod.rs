//! The result of checking an input, and its messages.

mod dump;
mod nearest;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use memchr::memchr_iter;

use crate::diagnostic::Severity;
use crate::directive::Kind;
use crate::matcher::{self, Event, Outcome};
use crate::text::{canonical, is_utf16};
use crate::{CheckFile, Diagnostic, Location};

pub(crate) use dump::LEGEND;

/// When the annotated input follows the messages (`--dump-input`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dump {
    /// Never.
    Never,
    /// If a check failed.
    #[default]
    Fail,
    /// Always.
    Always,
}

/// Which lines of the input are dumped (`--dump-input-filter`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DumpFilter {
    /// Those where a failure's annotation starts.
    Error,
    /// Those where any annotation starts.
    Annotation,
    /// Those that any annotation covers.
    AnnotationFull,
    /// All.
    All,
}

/// How a [`Report`] is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// When to dump the input.
    pub dump: Dump,
    /// With neither this nor `context`, a failure shows the input from its label to the next.
    pub filter: Option<DumpFilter>,
    /// How many lines to show around those that the filter picks; 5 by default.
    pub context: Option<usize>,
    /// Whether to use terminal colours.
    pub color: bool,
}

/// The result of [`CheckFile::check`]. It displays as FileCheck's messages and annotated input.
pub struct Report<'a> {
    file: &'a CheckFile<'a>,
    name: &'a str,
    input: Cow<'a, [u8]>,
    events: Vec<Event>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(file: &'a CheckFile<'a>, name: &'a str, input: &'a [u8]) -> Self {
        let input = canonical(input, file.options.strict_whitespace);
        Self { file, name, events: matcher::run(file, &input), input }
    }

    /// Whether every directive held.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    /// One error for each failure, placed at its directive.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.failures().flat_map(|event| self.headlines(event)).collect()
    }

    /// The text that FileCheck would write to standard error. A quiet pass has none.
    pub fn render(&self, style: Style) -> String {
        let mut diagnostics = self.file.ignored.clone();
        if self.events.is_empty() && diagnostics.is_empty() && style.dump != Dump::Always {
            return String::new();
        }
        let lines = Lines::new(&self.input);
        let nearest: Vec<_> = self.events.iter().map(|event| nearest::find(&self.input, event)).collect();
        for (event, &nearest) in self.events.iter().zip(&nearest) {
            // With a dump, good matches appear only as annotations.
            if event.outcome.is_failure() || style.dump == Dump::Never {
                diagnostics.extend(self.headlines(event));
                diagnostics.extend(self.notes(event, nearest, &lines));
            }
        }
        let mut out: String = diagnostics.iter().map(|diagnostic| diagnostic.render(style.color) + "\n").collect();
        if !self.passed() && is_utf16(&self.input) {
            out += &format!("note: {} is UTF-16; directives match UTF-8 and other byte encodings\n", self.name);
        } else if style.dump == Dump::Always || style.dump == Dump::Fail && !self.passed() {
            out += &dump::render(self, &nearest, &lines, style);
        }
        out
    }

    fn failures(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| event.outcome.is_failure())
    }

    fn headlines(&self, event: &Event) -> Vec<Diagnostic> {
        let check = &self.file.checks[event.check];
        let location = self.file.locate(check.origin);
        let text = match &event.outcome {
            Outcome::Invalid(faults) => {
                let error = |at, message| Diagnostic::new(Severity::Error, location.clone().shifted(at), message);
                return faults.iter().map(|fault| error(fault.at, &fault.message)).collect();
            }
            Outcome::Matched | Outcome::Discarded => "expected string found in input",
            Outcome::Absent => "excluded string not found in input",
            Outcome::NotFound => "expected string not found in input",
            Outcome::Excluded => "excluded string found in input",
            Outcome::WrongLine { .. } if check.kind == Kind::Same => "is not on the same line as the previous match",
            Outcome::WrongLine { lines: 0, .. } => "is on the same line as previous match",
            Outcome::WrongLine { .. } => "is not on the line after the previous match",
        };
        let mut message = format!("{}: {text}", self.file.spell(check));
        if let Kind::Count(count @ 2..) = check.kind {
            message += &format!(" ({} out of {count})", event.repetition);
        }
        let severity = if event.outcome.is_failure() { Severity::Error } else { Severity::Remark };
        vec![Diagnostic::new(severity, location, message)]
    }

    fn notes(&self, event: &Event, nearest: Option<usize>, lines: &Lines) -> Vec<Diagnostic> {
        let note = |range: Range<usize>, text: &str| {
            let location = Location::on_line(self.name, &self.input, range.start, lines.of(range.start) + 1, true);
            Diagnostic::new(Severity::Note, location, text).spanning(range.len())
        };
        let start = event.range.start..event.range.start;
        let mut notes = match event.outcome {
            Outcome::Matched | Outcome::Excluded => vec![note(event.range.clone(), "found here")],
            Outcome::Discarded => vec![note(event.range.clone(), "discarded: it overlaps an earlier DAG match")],
            Outcome::Absent | Outcome::NotFound => vec![note(start.clone(), "scanning from here")],
            Outcome::Invalid(_) => Vec::new(),
            Outcome::WrongLine { previous_end: end, lines: skipped } => {
                let mut notes =
                    vec![note(event.range.clone(), "found here"), note(end..end, "previous match ended here")];
                let between = lines.starts.get(lines.of(end) + 1).filter(|_| skipped > 1);
                notes.extend(between.map(|&at| note(at..at, "this line comes between")));
                notes
            }
        };
        notes.extend(event.notes.iter().map(|fact| note(fact.range.clone().unwrap_or(start.clone()), &fact.text)));
        notes.extend(nearest.map(|at| note(at..at, "possible intended match here")));
        notes
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::default()))
    }
}

struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    fn new(text: &[u8]) -> Self {
        Self { starts: std::iter::once(0).chain(memchr_iter(b'\n', text).map(|at| at + 1)).collect() }
    }

    /// The line that holds `offset`, from 0.
    fn of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }
}
