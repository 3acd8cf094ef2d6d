//! POSIX extended regular expressions, as FileCheck reads them.
//!
//! Each distinct fragment is compiled once, to position-independent operations. A directive's program is the
//! concatenation of its fragments and its text, so building one costs a copy and no compilation.

mod bracket;
mod parse;
mod search;

use std::ops::Range;

pub(crate) use parse::{Fragment, MAX_BACKREFERENCE};
pub(crate) use search::{Haystack, Searcher};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        set.extend(bytes);
        set
    }

    fn extend(&mut self, bytes: impl IntoIterator<Item = u8>) {
        for byte in bytes {
            self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        }
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    /// Like `.`, a negated set never matches a newline.
    fn negated(mut self) -> Self {
        self.extend([b'\n']);
        Self(self.0.map(|word| !word))
    }

    /// The set to use on a haystack in lower case.
    fn folded(mut self) -> Self {
        let original = self;
        self.extend((b'a'..=b'z').filter(|byte| original.contains(byte.to_ascii_uppercase())));
        self
    }
}

#[derive(Clone, Copy, Debug)]
enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

/// Jumps are relative to the operation that holds them.
#[derive(Clone, Copy, Debug)]
enum Op {
    /// A range of the program's text. Never inside a repetition or an alternative.
    Text(usize, usize),
    Set(ByteSet),
    Star(ByteSet),
    Assert(Anchor),
    /// Goes on, or else jumps.
    Split(isize),
    Jump(isize),
    Open(usize),
    Close(usize),
    Backreference(usize),
    /// The next so many operations are one part, which takes as much as still lets the whole match be longest.
    Longest(usize),
}

/// One directive's pattern, ready to search with.
#[derive(Default)]
pub(crate) struct Program {
    ops: Vec<Op>,
    text: Vec<u8>,
    groups: usize,
    ignore_case: bool,
    /// Whether a match may contain a newline.
    multiline: bool,
    /// Bit `n` is set if group `n` is referred back to.
    referenced: u16,
}

impl Program {
    pub(crate) fn reset(&mut self, ignore_case: bool) {
        self.ops.clear();
        self.text.clear();
        (self.groups, self.ignore_case, self.multiline, self.referenced) = (0, ignore_case, false, 0);
    }

    pub(crate) fn push_text(&mut self, text: &[u8]) {
        let start = self.text.len();
        self.text.extend_from_slice(text);
        if self.ignore_case {
            self.text[start..].make_ascii_lowercase();
        }
        self.multiline |= text.contains(&b'\n');
        match self.ops.last_mut() {
            _ if text.is_empty() => {}
            Some(Op::Text(_, end)) => *end = self.text.len(),
            _ => self.ops.push(Op::Text(start, self.text.len())),
        }
    }

    /// Groups are numbered from 1 across the whole program, and so are a fragment's back-references.
    pub(crate) fn push_fragment(&mut self, fragment: &Fragment) {
        for &op in &fragment.ops {
            match op {
                Op::Open(group) => self.ops.push(Op::Open(self.groups + group)),
                Op::Close(group) => self.ops.push(Op::Close(self.groups + group)),
                Op::Backreference(group) => self.push_backreference(group),
                op => self.ops.push(op),
            }
        }
        self.groups += fragment.groups;
        self.multiline |= fragment.multiline;
    }

    pub(crate) fn open_group(&mut self) {
        self.groups += 1;
        self.ops.push(Op::Open(self.groups));
    }

    pub(crate) fn close_group(&mut self, group: usize) {
        self.ops.push(Op::Close(group));
    }

    pub(crate) fn push_backreference(&mut self, group: usize) {
        self.referenced |= 1 << group;
        self.ops.push(Op::Backreference(group));
    }

    /// The text that every match starts with, if any.
    fn leading_text(&self) -> Option<&[u8]> {
        match *self.ops.iter().find(|op| !matches!(op, Op::Open(_) | Op::Close(_) | Op::Assert(_)))? {
            Op::Text(start, end) => Some(&self.text[start..end]),
            _ => None,
        }
    }

    fn longest_text(&self) -> &[u8] {
        let texts = self.ops.iter().filter_map(|op| match *op {
            Op::Text(start, end) => Some(&self.text[start..end]),
            _ => None,
        });
        texts.max_by_key(|text| text.len()).unwrap_or_default()
    }

    /// The operations whose outcome depends on what a group captured.
    fn capture_dependent(&self) -> Range<usize> {
        let Some(last) = self.ops.iter().rposition(|op| matches!(op, Op::Backreference(_))) else { return 0..0 };
        let opens_referenced = |op: &Op| matches!(*op, Op::Open(group) if self.is_referenced(group));
        // A loop can lead back to a reference.
        let last_jump = self.ops.iter().rposition(|op| matches!(op, Op::Jump(..0))).unwrap_or(0);
        self.ops.iter().position(opens_referenced).unwrap_or(0)..last.max(last_jump) + 1
    }

    fn is_referenced(&self, group: usize) -> bool {
        group <= MAX_BACKREFERENCE && self.referenced >> group & 1 != 0
    }
}
