//! Finds the leftmost, longest match by backtracking that never visits a state twice.
//!
//! A state is an operation and a position, so a search takes time in step with their product. Between a group and a
//! reference to it, the group's span is part of the state as well: the cost is then polynomial.

use std::ops::Range;
use std::time::Instant;

use memchr::memrchr;
use rustc_hash::FxHashSet;

use super::{Anchor, MAX_BACKREFERENCE, Op, Program};
use crate::text::{find, is_name_byte};

/// The text to search. Its two ends count as ends of lines.
#[derive(Clone, Copy)]
pub(crate) struct Haystack<'a> {
    pub(crate) original: &'a [u8],
    /// The same in lower case if case is ignored.
    pub(crate) folded: &'a [u8],
}

impl Haystack<'_> {
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self { original: &self.original[range.clone()], folded: &self.folded[range] }
    }
}

#[derive(Clone, Copy)]
struct Thread {
    pc: usize,
    at: usize,
    /// The newest of this thread's marks.
    marks: Option<usize>,
}

/// Where a group opened or closed. Threads share their older marks.
struct Mark {
    slot: usize,
    at: usize,
    previous: Option<usize>,
}

/// Longer programs would make the table of visited states too sparse.
const MAX_TABLE_WIDTH: usize = 1024;

/// What one search may hold, so that no pattern can exhaust memory.
const MAX_SEARCH_BYTES: usize = 256 << 20;
/// So many visits lie between two looks at the limits.
const VISITS_UNWATCHED: usize = 1 << 14;

type State = (usize, usize, [u32; 2 * MAX_BACKREFERENCE]);

/// Buffers that one search after another reuses.
#[derive(Default)]
pub(crate) struct Searcher {
    stack: Vec<Thread>,
    marks: Vec<Mark>,
    best: Option<Thread>,
    /// One bit per operation, for each position from `table_start`.
    table: Vec<u64>,
    table_start: usize,
    /// The visited states that the table cannot hold.
    overflow: FxHashSet<State>,
    furthest: usize,
    capture_dependent: Range<usize>,
    visits: usize,
    deadline: Option<Instant>,
    /// Why searching has ended. No result counts from then on.
    gave_up: Option<&'static str>,
}

impl Searcher {
    pub(crate) fn until(deadline: Option<Instant>) -> Self {
        Self { deadline, ..Self::default() }
    }

    /// The limit that has been reached, if any.
    pub(crate) fn limit(&mut self) -> Option<&'static str> {
        let bytes = size_of_val(&*self.stack) + size_of_val(&*self.marks) + size_of_val(&*self.table);
        if bytes + self.overflow.len() * size_of::<State>() > MAX_SEARCH_BYTES {
            self.gave_up = Some("the search for this pattern needs more than 256 MiB");
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.gave_up = Some("the time limit was reached");
        }
        self.gave_up
    }

    pub(crate) fn search(&mut self, program: &Program, haystack: Haystack) -> Option<Range<usize>> {
        self.capture_dependent = program.capture_dependent();
        self.best = None;
        self.forget(0);
        let text = haystack.folded;
        let (required, leads) = (program.longest_text(), program.leading_text());
        let mut from = 0;
        while from <= text.len() {
            // A match starts no later than the text that it must contain.
            let found = from + find(&text[from..], required)?;
            if !program.multiline {
                from += memrchr(b'\n', &text[from..found]).map_or(0, |newline| newline + 1);
            }
            for start in from..=found {
                if leads.is_some_and(|lead| text.get(start) != lead.first() || !text[start..].starts_with(lead)) {
                    continue;
                }
                if let Some(end) = self.match_at(program, haystack, start) {
                    return Some(start..end);
                }
                self.gave_up.is_none().then_some(())?;
            }
            from = found + 1;
        }
        None
    }

    /// What `group` captured in the last match.
    pub(crate) fn group(&self, group: usize) -> Option<Range<usize>> {
        self.span(self.best?, group)
    }

    fn forget(&mut self, start: usize) {
        self.table.clear();
        self.overflow.clear();
        (self.table_start, self.furthest) = (start, start);
    }

    /// States visited from earlier starts led to no match, so they stay visited.
    fn match_at(&mut self, program: &Program, haystack: Haystack, start: usize) -> Option<usize> {
        if start > self.furthest {
            self.forget(start);
        } else if program.referenced != 0 {
            self.overflow.clear();
        }
        self.marks.clear();
        let mut best: Option<Thread> = None;
        self.explore(program, haystack, Thread { pc: 0, at: start, marks: None }, None, &mut |thread| {
            if best.is_none_or(|best| thread.at > best.at) {
                best = Some(thread);
            }
        });
        self.best = best;
        best.map(|thread| thread.at)
    }

    /// Reports, best first, the threads that get from `first` to the end of a part or else of the program.
    fn explore(
        &mut self,
        program: &Program,
        haystack: Haystack,
        first: Thread,
        part_end: Option<usize>,
        arrived: &mut dyn FnMut(Thread),
    ) {
        let floor = self.stack.len();
        self.stack.push(first);
        while self.stack.len() > floor
            && let Some(thread) = self.stack.pop()
        {
            if let Some(thread) = self.advance(program, haystack, thread, part_end) {
                arrived(thread);
            }
        }
    }

    /// Runs one thread until it arrives or fails, leaving its alternatives on the stack.
    fn advance(
        &mut self,
        program: &Program,
        haystack: Haystack,
        mut thread: Thread,
        part_end: Option<usize>,
    ) -> Option<Thread> {
        let text = haystack.folded;
        while thread.pc != part_end.unwrap_or(program.ops.len()) {
            let (pc, at) = (thread.pc, thread.at);
            let mut next = Thread { pc: pc + 1, ..thread };
            match program.ops[pc] {
                Op::Text(start, end) => next.at += prefix_length(&text[at..], &program.text[start..end])?,
                Op::Set(ref set) => next.at += text.get(at).filter(|&&byte| set.contains(byte)).map(|_| 1)?,
                Op::Assert(anchor) => holds(anchor, text, at).then_some(())?,
                Op::Jump(distance) => next.pc = pc.wrapping_add_signed(distance),
                Op::Open(group) => next.marks = self.mark(thread, 2 * group),
                Op::Close(group) => next.marks = self.mark(thread, 2 * group + 1),
                Op::Backreference(group) => {
                    let captured = haystack.original.get(self.span(thread, group)?)?;
                    next.at += prefix_length(&haystack.original[at..], captured)?;
                }
                Op::Split(distance) => {
                    self.visit(program, thread).then_some(())?;
                    self.stack.push(Thread { pc: pc.wrapping_add_signed(distance), ..thread });
                }
                Op::Star(ref set) => {
                    while self.visit(program, thread) {
                        self.stack.push(Thread { at: thread.at, ..next });
                        text.get(thread.at).filter(|&&byte| set.contains(byte))?;
                        thread.at += 1;
                    }
                    return None;
                }
                // Variables are captured only around outermost parts, so the order within those does not matter.
                Op::Longest(_) if part_end.is_some() => {}
                Op::Longest(length) => {
                    let mut ends = Vec::new();
                    self.explore(program, haystack, next, Some(next.pc + length), &mut |end| ends.push(end));
                    ends.sort_by_key(|end| std::cmp::Reverse(end.at));
                    self.stack.extend(ends.into_iter().rev());
                    return None;
                }
            }
            thread = next;
        }
        Some(thread)
    }

    /// Whether this is the first visit to the thread's state.
    fn visit(&mut self, program: &Program, thread: Thread) -> bool {
        self.visits += 1;
        if self.gave_up.is_some() || self.visits.is_multiple_of(VISITS_UNWATCHED) && self.limit().is_some() {
            return false;
        }
        self.furthest = self.furthest.max(thread.at);
        let dependent = self.capture_dependent.contains(&thread.pc);
        if dependent || program.ops.len() > MAX_TABLE_WIDTH {
            let mut spans = [u32::MAX; 2 * MAX_BACKREFERENCE];
            for slot in (2..spans.len() + 2).filter(|slot| dependent && program.is_referenced(slot / 2)) {
                spans[slot - 2] = self.marked(thread, slot).map_or(u32::MAX, |at| at as u32);
            }
            return self.overflow.insert((thread.pc, thread.at, spans));
        }
        let index = (thread.at - self.table_start) * program.ops.len() + thread.pc;
        if self.table.len() <= index / 64 {
            self.table.resize(index / 64 + 8, 0);
        }
        let (word, bit) = (&mut self.table[index / 64], 1 << (index % 64));
        let first = *word & bit == 0;
        *word |= bit;
        first
    }

    fn mark(&mut self, thread: Thread, slot: usize) -> Option<usize> {
        self.marks.push(Mark { slot, at: thread.at, previous: thread.marks });
        Some(self.marks.len() - 1)
    }

    fn marked(&self, thread: Thread, slot: usize) -> Option<usize> {
        let mark = |index: Option<usize>| index.map(|index| &self.marks[index]);
        let mut newest_first = std::iter::successors(mark(thread.marks), |newer| mark(newer.previous));
        newest_first.find(|mark| mark.slot == slot).map(|mark| mark.at)
    }

    fn span(&self, thread: Thread, group: usize) -> Option<Range<usize>> {
        Some(self.marked(thread, 2 * group)?..self.marked(thread, 2 * group + 1)?)
    }
}

fn prefix_length(text: &[u8], prefix: &[u8]) -> Option<usize> {
    text.starts_with(prefix).then_some(prefix.len())
}

fn holds(anchor: Anchor, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last().copied().unwrap_or(b'\n'), text.get(at).copied().unwrap_or(b'\n'));
    match anchor {
        Anchor::LineStart => before == b'\n',
        Anchor::LineEnd => after == b'\n',
        Anchor::WordStart => !is_name_byte(before) && is_name_byte(after),
        Anchor::WordEnd => is_name_byte(before) && !is_name_byte(after),
    }
}
