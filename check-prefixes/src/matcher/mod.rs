//! Decides where each directive must match: label blocks, line constraints, DAG groups and NOT ranges.

mod search;

use std::ops::Range;

use crate::directive::Kind;
use crate::regex::{Haystack, Program, Searcher};
use crate::text::Fault;
use crate::variables::Values;
use crate::{CheckFile, Verbosity};

pub(crate) use search::Note;

/// What became of one search.
pub(crate) enum Outcome {
    Matched,
    /// A NOT found nothing.
    Absent,
    /// A DAG match that overlaps an earlier one.
    Discarded,
    NotFound,
    Excluded,
    /// A NEXT, SAME or EMPTY matched on another line than it should, counted from `previous_end`.
    WrongLine {
        previous_end: usize,
        lines: usize,
    },
    /// The pattern uses a value that does not exist.
    Invalid(Vec<Fault>),
}

impl Outcome {
    pub(crate) fn is_failure(&self) -> bool {
        !matches!(self, Self::Matched | Self::Absent | Self::Discarded)
    }
}

pub(crate) struct Event {
    pub(crate) check: usize,
    pub(crate) outcome: Outcome,
    /// The match if there was one, or else the range searched.
    pub(crate) range: Range<usize>,
    /// From the label that this check follows to the next one.
    pub(crate) block: Range<usize>,
    /// Which of a COUNT's matches this is, from 1.
    pub(crate) repetition: u32,
    pub(crate) notes: Vec<Note>,
    /// For [`Outcome::NotFound`], text like that which was sought.
    pub(crate) example: Vec<u8>,
}

/// Matches `file` against canonical input.
pub(crate) fn run(file: &CheckFile, input: &[u8]) -> Vec<Event> {
    let lower = file.options.ignore_case.then(|| input.to_ascii_lowercase());
    let mut matcher = Matcher {
        file,
        input: Haystack { original: input, folded: lower.as_deref().unwrap_or(input) },
        values: file.initial_values.clone(),
        program: Program::default(),
        searcher: Searcher::until(file.options.deadline),
        substituted: Vec::new(),
        searched_from: 0,
        block: 0..input.len(),
        repetition: 1,
        nots: Vec::new(),
        events: Vec::new(),
    };
    matcher.blocks();
    matcher.events
}

/// Methods that return `None` have recorded a failure.
struct Matcher<'a> {
    file: &'a CheckFile<'a>,
    input: Haystack<'a>,
    values: Values,
    program: Program,
    searcher: Searcher,
    /// For the last search: the block and the value of each substitution, and where it started.
    substituted: Vec<(Range<usize>, Vec<u8>)>,
    searched_from: usize,
    block: Range<usize>,
    repetition: u32,
    /// The NOTs that wait for the next positive match.
    nots: Vec<usize>,
    events: Vec<Event>,
}

impl Matcher<'_> {
    /// A block is the checks up to and including a label. It sees the input up to the end of that label's match.
    fn blocks(&mut self) {
        let (file, end) = (self.file, self.input.original.len());
        let (mut first, mut at, mut label_start) = (file.implicit_count, 0, 0);
        for checks in file.checks[first..].split_inclusive(|check| check.kind == Kind::Label) {
            let last = first + checks.len() - 1;
            self.block = label_start..end;
            if file.checks[last].kind == Kind::Label {
                let Some(label) = self.expect(last, at..end) else { return };
                self.record(last, Outcome::Matched, label.clone());
                (self.block.end, label_start) = (label.end, label.start);
            }
            // Variables from the command line last until the first label.
            if file.options.scoped_variables && first != file.implicit_count {
                self.values.clear_locals(&file.tables.symbols);
            }
            self.block_checks(first..last + 1, at);
            (first, at) = (last + 1, self.block.end);
        }
    }

    fn block_checks(&mut self, checks: Range<usize>, mut at: usize) -> Option<()> {
        self.nots.clear();
        self.nots.extend(0..self.file.implicit_count);
        let mut index = checks.start;
        while index < checks.end {
            let mut next = index + 1;
            match self.file.checks[index].kind {
                Kind::Not => self.nots.push(index),
                Kind::Dag => {
                    next += self.file.checks[next..].iter().take_while(|check| check.kind == Kind::Dag).count();
                    at = self.dag_group(index..next, at)?;
                }
                _ => {
                    at = self.positive(index, at)?;
                    self.nots.extend(0..self.file.implicit_count);
                }
            }
            index = next;
        }
        Some(())
    }

    /// Returns the end of the match.
    fn positive(&mut self, check: usize, from: usize) -> Option<usize> {
        let kind = self.file.checks[check].kind;
        let found = self.repeated(check, from);
        self.repetition = 1;
        let found = found?;
        if let Kind::Next | Kind::Empty | Kind::Same = kind {
            let lines = count_line_ends(&self.input.original[from..found.start]);
            if lines != usize::from(kind != Kind::Same) {
                if self.file.options.verbosity > Verbosity::Failures {
                    self.events.pop();
                }
                self.record(check, Outcome::WrongLine { previous_end: from, lines }, found);
                return None;
            }
        }
        self.exclude(from..found.start)?;
        Some(found.end)
    }

    /// Returns the range from the first match to the last.
    fn repeated(&mut self, check: usize, from: usize) -> Option<Range<usize>> {
        let count = if let Kind::Count(count) = self.file.checks[check].kind { count } else { 1 };
        let mut all = from..from;
        for repetition in 1..=count {
            self.repetition = repetition;
            let found = self.expect(check, all.end..self.block.end)?;
            all = if repetition == 1 { found.start } else { all.start }..found.end;
            self.record(check, Outcome::Matched, found);
        }
        Some(all)
    }

    /// Returns the end of the group's last match.
    fn dag_group(&mut self, checks: Range<usize>, from: usize) -> Option<usize> {
        // Sorted, and disjoint unless overlap is allowed.
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in checks {
            let (mut start, mut next) = (from, 0);
            loop {
                let found = self.expect(check, start..self.block.end)?;
                next += taken[next..].partition_point(|earlier| earlier.end <= found.start);
                match taken.get(next) {
                    Some(earlier) if earlier.start < found.end && !self.file.options.allow_dag_overlap => {
                        (start, next) = (earlier.end, next + 1);
                        self.record(check, Outcome::Discarded, found);
                    }
                    _ => {
                        taken.insert(next, found.clone());
                        self.record(check, Outcome::Matched, found);
                        break;
                    }
                }
            }
        }
        self.exclude(from..taken.iter().map(|found| found.start).min()?)?;
        taken.iter().map(|found| found.end).max()
    }

    /// Checks the waiting NOTs, reporting every one that fails.
    fn exclude(&mut self, range: Range<usize>) -> Option<()> {
        let mut passed = true;
        for index in 0..self.nots.len() {
            let check = self.nots[index];
            let (outcome, range) = match self.search(check, range.clone()) {
                Ok(None) => (Outcome::Absent, range.clone()),
                Ok(Some(found)) => (Outcome::Excluded, found),
                Err(faults) => (Outcome::Invalid(faults), range.clone()),
            };
            passed &= !outcome.is_failure();
            self.record(check, outcome, range);
        }
        self.nots.clear();
        passed.then_some(())
    }

    fn expect(&mut self, check: usize, range: Range<usize>) -> Option<Range<usize>> {
        match self.search(check, range.clone()) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => self.record(check, Outcome::NotFound, range),
            Err(faults) => self.record(check, Outcome::Invalid(faults), range),
        }
        None
    }

    fn record(&mut self, check: usize, outcome: Outcome, range: Range<usize>) {
        let needed = match outcome {
            Outcome::Matched if self.file.checks[check].kind != Kind::End => Verbosity::Matches,
            Outcome::Matched | Outcome::Absent | Outcome::Discarded => Verbosity::Everything,
            _ => Verbosity::Failures,
        };
        if self.file.options.verbosity >= needed {
            let matched = matches!(outcome, Outcome::Matched | Outcome::Excluded | Outcome::WrongLine { .. });
            let notes = self.notes(check, matched);
            let example = if matches!(outcome, Outcome::NotFound) { self.example(check) } else { Vec::new() };
            let (block, repetition) = (self.block.clone(), self.repetition);
            self.events.push(Event { check, outcome, range, block, repetition, notes, example });
        }
    }
}

/// A lone CR ends a line too, and a CR beside an LF belongs to it.
fn count_line_ends(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let Some(at) = text.iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
        let is_pair = matches!(text[at..], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]);
        text = &text[at + 1 + usize::from(is_pair)..];
        count += 1;
    }
    count
}
