//! Finds the directives of a check file: a prefix, an optional suffix and modifier, and a colon.

use memchr::{memchr2, memmem::Finder};

use crate::text::{Cursor, Fault, count_newlines, fault, is_prefix_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Count(u32),
    Next,
    Same,
    Not,
    Dag,
    Label,
    Empty,
    /// Stands for the end of the input, so that trailing NOTs and DAGs have something to precede.
    End,
}

pub(crate) const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
    ("EMPTY", Kind::Empty),
];

impl Kind {
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Count(2..) => "COUNT",
            _ => SUFFIXES.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name),
        }
    }

    /// The directive as messages name it: `CHECK-NEXT`.
    pub(crate) fn spelled(self, prefix: &str) -> String {
        match (self, self.suffix()) {
            (Self::End, _) => "implicit EOF".to_owned(),
            (_, "") => prefix.to_owned(),
            (_, suffix) => format!("{prefix}-{suffix}"),
        }
    }
}

pub(crate) struct Directive<'a> {
    /// An index into the check prefixes.
    pub(crate) prefix: usize,
    pub(crate) kind: Kind,
    pub(crate) literal: bool,
    pub(crate) line: usize,
    /// The offset of the prefix.
    pub(crate) start: usize,
    /// The rest of the line, from just after the colon.
    pub(crate) body: Cursor<'a>,
}

/// Yields the directives in order, leaving out comments.
pub(crate) struct Scanner<'a, 'p> {
    source: &'a [u8],
    /// Each prefix, check prefixes first, with its next occurrence.
    prefixes: Vec<(Finder<'p>, Option<usize>)>,
    check_prefixes: usize,
    at: usize,
    /// The number of the line that holds `counted`.
    line: usize,
    counted: usize,
}

impl<'a, 'p> Scanner<'a, 'p> {
    pub(crate) fn new(source: &'a [u8], checks: &[&'p str], comments: &[&'p str]) -> Self {
        let prefixes = checks.iter().chain(comments).map(|&prefix| {
            let finder = Finder::new(prefix);
            let first = finder.find(source);
            (finder, first)
        });
        Self { source, prefixes: prefixes.collect(), check_prefixes: checks.len(), at: 0, line: 1, counted: 0 }
    }

    /// The offset, length and index of the nearest prefix; the longest where several start together.
    fn nearest_prefix(&mut self) -> Option<(usize, usize, usize)> {
        let mut best: Option<(usize, usize, usize)> = None;
        for (index, (finder, next)) in self.prefixes.iter_mut().enumerate() {
            if next.is_some_and(|start| start < self.at) {
                *next = finder.find(&self.source[self.at..]).map(|offset| self.at + offset);
            }
            let (Some(start), length) = (*next, finder.needle().len()) else { continue };
            if best.is_none_or(|best| start < best.0 || start == best.0 && length > best.1) {
                best = Some((start, length, index));
            }
        }
        best
    }

    fn rest_of_line(&mut self, from: usize) -> Cursor<'a> {
        self.at = memchr2(b'\n', b'\r', &self.source[from..]).map_or(self.source.len(), |offset| from + offset);
        Cursor::new(&self.source[..self.at], from)
    }
}

impl<'a> Iterator for Scanner<'a, '_> {
    type Item = Result<Directive<'a>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, length, prefix) = self.nearest_prefix()?;
            let mut word = Cursor::new(self.source, start + length);
            let mut after = word;
            word.take_while(is_prefix_byte);
            self.at = word.at;
            if start > 0 && is_prefix_byte(self.source[start - 1]) {
                continue;
            }
            if prefix >= self.check_prefixes {
                if after.eat(":") {
                    self.rest_of_line(after.at);
                }
                continue;
            }
            let misspelled = after.sees("_");
            match suffix(&mut after) {
                Ok(None) => {}
                _ if misspelled => return Some(fault(start, "misspelled directive: '_' should be '-'")),
                Err(fault) => return Some(Err(fault)),
                Ok(Some((kind, literal))) => {
                    self.line += count_newlines(&self.source[self.counted..start]);
                    let body = self.rest_of_line(after.at);
                    self.counted = self.at;
                    return Some(Ok(Directive { prefix, kind, literal, line: self.line, start, body }));
                }
            }
        }
    }
}

/// Reads what follows a prefix, up to and including the colon. Gives the kind and whether it is `{LITERAL}`.
pub(crate) fn suffix(text: &mut Cursor) -> Result<Option<(Kind, bool)>, Fault> {
    let kind = if !(text.eat("-") || text.eat("_")) {
        Kind::Plain
    } else if text.eat("COUNT-") {
        count(text)?
    } else {
        let start = *text;
        let Some(&(_, kind)) = SUFFIXES.iter().find(|(name, _)| text.eat(name)) else { return Ok(None) };
        if text.sees("-") && combines_not(start) {
            return start.fault("-NOT cannot be combined with another suffix");
        }
        kind
    };
    Ok(modifiers(text).map(|literal| (kind, literal)))
}

fn count(text: &mut Cursor) -> Result<Kind, Fault> {
    let start = *text;
    let negative = text.eat("-");
    let message = "-COUNT needs a positive count, as in CHECK-COUNT-2:";
    let Some(number) = text.number().and_then(|number| i64::try_from(number).ok()) else { return start.fault(message) };
    match i32::try_from(number) {
        Ok(count @ 1..) if !negative && (text.sees(":") || text.sees("{")) => Ok(Kind::Count(count.unsigned_abs())),
        _ => text.fault(message),
    }
}

fn combines_not(text: Cursor) -> bool {
    let combined = |other| text.sees(&format!("{other}-NOT:")) || text.sees(&format!("NOT-{other}:"));
    ["DAG", "NEXT", "SAME", "EMPTY"].into_iter().any(combined)
}

fn modifiers(text: &mut Cursor) -> Option<bool> {
    if text.eat(":") {
        return Some(false);
    }
    let mut more = text.eat("{").then_some(true)?;
    while more {
        text.take_while(|byte| byte.is_ascii_whitespace());
        text.eat("LITERAL").then_some(())?;
        text.take_while(|byte| byte.is_ascii_whitespace());
        more = text.eat(",");
    }
    text.eat("}:").then_some(true)
}
