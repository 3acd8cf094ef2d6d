//! Errors, with the chain of instantiations that led to them.

use std::fmt;

use crate::source::{Location, Sources, Span};

/// A fault in a description. It displays as a compiler would report it, and so does its `Debug` form, which is what
/// a build script's `main` prints.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    /// `None` if the fault is in no file, as when the file cannot be read.
    pub location: Option<Box<Location>>,
    /// How the faulty record came to be, innermost step first.
    pub notes: Vec<Note>,
}

/// A remark about a place: a step that led to an error, or the output of a `dump` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub location: Location,
}

impl Error {
    /// An error that has no place in a file.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, notes: Vec::new() }
    }
}

fn report(f: &mut fmt::Formatter<'_>, location: &Location, severity: &str, message: &str) -> fmt::Result {
    write!(f, "{location}: {severity}: {message}")?;
    match location.text.get(..location.column.saturating_sub(1)) {
        Some(before) if location.text.len() <= 1000 => {
            let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
            write!(f, "\n{}\n{indent}^", location.text)
        }
        _ => Ok(()),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => report(f, location, "error", &self.message)?,
            None => write!(f, "error: {}", self.message)?,
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        report(f, &self.location, "note", &self.message)
    }
}

/// An error on its way up. Values do not know where they were written, so callers add the places.
#[derive(Debug)]
pub(crate) struct Failure {
    message: String,
    span: Option<Span>,
    trail: Vec<(Span, String)>,
}

pub(crate) type Result<T> = std::result::Result<T, Box<Failure>>;

#[cold]
pub(crate) fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(Box::new(Failure { message: message.into(), span: None, trail: Vec::new() }))
}

#[cold]
pub(crate) fn fail_at<T>(span: Span, message: impl Into<String>) -> Result<T> {
    fail(message).at(span)
}

pub(crate) trait Context: Sized {
    /// Gives the error a place, unless it has one.
    fn at(self, span: Span) -> Self;
    /// Adds a step to the chain of instantiations.
    fn during(self, span: Span, step: impl FnOnce() -> String) -> Self;
}

impl<T> Context for Result<T> {
    #[inline]
    fn at(mut self, span: Span) -> Self {
        if let Err(failure) = &mut self {
            failure.span.get_or_insert(span);
        }
        self
    }

    #[inline]
    fn during(mut self, span: Span, step: impl FnOnce() -> String) -> Self {
        const KEPT_STEPS: usize = 16;
        if let Err(failure) = &mut self {
            // Of a long chain, keep the innermost steps and the outermost one.
            failure.trail.truncate(KEPT_STEPS - 1);
            failure.trail.push((span, step()));
        }
        self.at(span)
    }
}

impl Failure {
    pub(crate) fn into_error(self, sources: &Sources) -> Error {
        let notes = self.trail.into_iter().map(|(span, message)| Note { message, location: sources.locate(span) });
        Error {
            message: self.message,
            location: self.span.map(|span| sources.locate(span).into()),
            notes: notes.collect(),
        }
    }
}
