//! Searches for one pattern: substitutes variables, finds the match, and assigns what it captures.

use std::ops::Range;

use memchr::memchr_iter;

use super::Matcher;
use crate::directive::Kind;
use crate::pattern::{Pattern, Piece};
use crate::text::{Fault, find, lossy};
use crate::variables::{Value, undefined};

/// A fact about a search, for its report.
pub(crate) struct Note {
    pub(crate) text: String,
    /// What a variable captured. Substitutions have no range.
    pub(crate) range: Option<Range<usize>>,
}

impl Matcher<'_> {
    pub(super) fn search(&mut self, check: usize, range: Range<usize>) -> Result<Option<Range<usize>>, Vec<Fault>> {
        let check = &self.file.checks[check];
        let (pattern, haystack) = (&check.pattern, self.input.slice(range.clone()));
        let text = haystack.folded;
        self.substituted.clear();
        self.searched_from = range.start;
        let plain = |needle: &[u8]| find(text, needle).map(|at| at..at + needle.len());
        let found = match check.kind {
            Kind::End => Some(text.len()..text.len()),
            Kind::Empty => empty_line(text).map(|at| at..at),
            _ if !pattern.pieces.is_empty() => {
                self.assemble(pattern)?;
                self.searcher.search(&self.program, haystack).inspect(|_| self.capture(pattern, haystack.original))
            }
            _ if self.file.options.ignore_case => plain(&pattern.text.to_ascii_lowercase()),
            _ => plain(&pattern.text),
        };
        if let Some(limit) = self.searcher.limit() {
            return Err(vec![Fault { at: 0, message: limit.to_owned() }]);
        }
        Ok(found.map(|found| range.start + found.start..range.start + found.end))
    }

    fn assemble(&mut self, pattern: &Pattern) -> Result<(), Vec<Fault>> {
        let tables = &self.file.tables;
        let mut faults = Vec::new();
        self.program.reset(self.file.options.ignore_case);
        for piece in &pattern.pieces {
            match piece {
                Piece::Text(range) => self.program.push_text(&pattern.text[range.clone()]),
                Piece::Regex(index) => self.program.push_fragment(&tables.fragments[*index]),
                Piece::Backreference(group) => self.program.push_backreference(*group),
                Piece::Open => self.program.open_group(),
                Piece::Close(group) => self.program.close_group(*group),
                Piece::Capture(..) => {}
                Piece::Use(variable, block) => match self.values.get(*variable) {
                    Some(Value::Text(value)) => self.substitute(block, value.clone()),
                    _ => faults.push(undefined(block.start, tables.symbols.name(*variable))),
                },
                Piece::Number(expression, format, block) => match expression.evaluate(&tables.symbols, &self.values) {
                    Ok(value) => match value.and_then(|value| format.spell(&value)) {
                        Some(text) => self.substitute(block, text.into_bytes()),
                        None => faults.push(Fault { at: block.start, message: NO_SPELLING.to_owned() }),
                    },
                    Err(undefined) => faults.extend(undefined),
                },
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn substitute(&mut self, block: &Range<usize>, value: Vec<u8>) {
        self.program.push_text(&value);
        self.substituted.push((block.clone(), value));
    }

    fn capture(&mut self, pattern: &Pattern, haystack: &[u8]) {
        for piece in &pattern.pieces {
            if let Piece::Capture(variable, group, format) = *piece
                && let Some(text) = self.searcher.group(group).map(|range| &haystack[range])
                && let Some(value) =
                    format.map_or_else(|| Some(Value::Text(text.to_vec())), |f| f.read(text).map(Value::Number))
            {
                self.values.set(variable, value);
            }
        }
    }

    /// What the last search substituted and, if it matched, captured.
    pub(super) fn notes(&self, check: usize, matched: bool) -> Vec<Note> {
        let pattern = &self.file.checks[check].pattern;
        let substituted = self.substituted.iter().map(|(block, value)| Note {
            text: format!("with \"{}\" equal to \"{}\"", lossy(&pattern.text[block.clone()]), value.escape_ascii()),
            range: None,
        });
        let captured = pattern.pieces.iter().filter(|_| matched).filter_map(|piece| {
            let Piece::Capture(variable, group, _) = *piece else { return None };
            let range = self.searcher.group(group)?;
            Some(Note {
                text: format!("captured var \"{}\"", self.file.tables.symbols.name(variable)),
                range: Some(self.searched_from + range.start..self.searched_from + range.end),
            })
        });
        substituted.chain(captured).collect()
    }

    /// The plain text and substituted values of the last search.
    pub(super) fn example(&self, check: usize) -> Vec<u8> {
        let pattern = &self.file.checks[check].pattern;
        if pattern.pieces.is_empty() {
            return pattern.text.to_vec();
        }
        let mut values = self.substituted.iter().map(|(_, value)| &value[..]);
        let texts = pattern.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(range) => Some(&pattern.text[range.clone()]),
            Piece::Use(..) | Piece::Number(..) => values.next(),
            _ => None,
        });
        texts.flatten().copied().collect()
    }
}

const NO_SPELLING: &str = "overflow: the expression divides by zero, or is negative and its format is not %d";

/// The start of the first empty line that follows a newline.
fn empty_line(text: &[u8]) -> Option<usize> {
    memchr_iter(b'\n', text).map(|at| at + 1).find(|&at| text.get(at).is_none_or(|&byte| byte == b'\n'))
}
