//! Compiles the text of one regex.

use super::bracket::bracket;
use super::{Anchor, ByteSet, Op};
use crate::text::Cursor;

pub(crate) const MAX_BACKREFERENCE: usize = 9;
const MAX_REPEAT: u64 = 255;
const MAX_NESTING: usize = 200;
/// Counted repetition copies its operand, so nested counts multiply.
const MAX_OPS: usize = 200_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RegexError {
    #[error("empty (sub)expression")]
    Empty,
    #[error("parentheses not balanced")]
    Parentheses,
    #[error("brackets not balanced")]
    Brackets,
    #[error("braces not balanced")]
    Braces,
    #[error("nothing to repeat")]
    Repetition,
    #[error("a repetition count is malformed, out of order or over {MAX_REPEAT}")]
    Count,
    #[error("trailing backslash")]
    Backslash,
    #[error("a back-reference names no closed group")]
    Backreference,
    #[error("invalid character range")]
    Range,
    #[error("unknown character class or collating element")]
    Class,
    #[error("it nests deeper than {MAX_NESTING} levels or repeats to more than {MAX_OPS} steps")]
    TooLarge,
}

type Code = Result<Vec<Op>, RegexError>;

pub(crate) struct Fragment {
    pub(super) ops: Vec<Op>,
    pub(crate) groups: usize,
    pub(super) multiline: bool,
}

impl Fragment {
    pub(crate) fn parse(regex: &[u8], ignore_case: bool) -> Result<Self, RegexError> {
        let mut parser = Parser { text: Cursor::new(regex, 0), ignore_case, groups: 0, open: Vec::new() };
        let ops = parser.alternatives()?;
        let multiline = ops.iter().any(|op| matches!(op, Op::Set(set) | Op::Star(set) if set.contains(b'\n')));
        Ok(Self { ops, groups: parser.groups, multiline })
    }
}

struct Parser<'a> {
    text: Cursor<'a>,
    ignore_case: bool,
    groups: usize,
    open: Vec<usize>,
}

impl Parser<'_> {
    fn alternatives(&mut self) -> Code {
        let mut code = self.sequence()?;
        if !self.text.sees("|") {
            return Ok(code);
        }
        let (mut joined, mut exits) = (Vec::new(), Vec::new());
        while self.text.eat("|") {
            joined.push(Op::Split(code.len() as isize + 2));
            append(&mut joined, &code)?;
            exits.push(joined.len());
            joined.push(Op::Jump(0));
            code = self.sequence()?;
        }
        append(&mut joined, &code)?;
        for exit in exits {
            joined[exit] = Op::Jump((joined.len() - exit) as isize);
        }
        Ok(longest(joined))
    }

    fn sequence(&mut self) -> Code {
        let (start, mut code) = (self.text.at, Vec::new());
        while self.text.peek().is_some_and(|byte| byte != b'|' && (byte != b')' || self.open.is_empty())) {
            append(&mut code, &self.repeated_atom()?)?;
        }
        if self.text.at == start { Err(RegexError::Empty) } else { Ok(code) }
    }

    fn sees_repetition(&self) -> bool {
        matches!(self.text.rest(), [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repeated_atom(&mut self) -> Code {
        if self.sees_repetition() {
            return Err(RegexError::Repetition);
        }
        let is_caret = self.text.sees("^");
        let atom = self.atom()?;
        if is_caret || !self.sees_repetition() {
            return Ok(atom);
        }
        let (min, max) = match self.text.bump() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => self.bounds()?,
        };
        repeat(&atom, min, max)
    }

    fn bounds(&mut self) -> Result<(u64, Option<u64>), RegexError> {
        let min = self.text.number().ok_or(RegexError::Count)?;
        let max = if self.text.eat(",") { self.text.number() } else { Some(min) };
        if !self.text.eat("}") {
            return Err(if self.text.rest().contains(&b'}') { RegexError::Count } else { RegexError::Braces });
        }
        if (min..=MAX_REPEAT).contains(&max.unwrap_or(min)) { Ok((min, max)) } else { Err(RegexError::Count) }
    }

    fn atom(&mut self) -> Code {
        let op = match self.text.bump().ok_or(RegexError::Empty)? {
            b'(' => return self.group(),
            b')' => return Err(RegexError::Parentheses),
            b'^' => Op::Assert(Anchor::LineStart),
            b'$' => Op::Assert(Anchor::LineEnd),
            b'.' => Op::Set(ByteSet::default().negated()),
            b'[' if self.text.eat("[:<:]]") => Op::Assert(Anchor::WordStart),
            b'[' if self.text.eat("[:>:]]") => Op::Assert(Anchor::WordEnd),
            b'[' => Op::Set(bracket(&mut self.text, self.ignore_case)?),
            b'\\' => match self.text.bump().ok_or(RegexError::Backslash)? {
                digit @ b'1'..=b'9' => self.backreference(usize::from(digit - b'0'))?,
                byte => self.byte(byte),
            },
            byte => self.byte(byte),
        };
        Ok(vec![op])
    }

    fn byte(&self, byte: u8) -> Op {
        Op::Set(ByteSet::of([if self.ignore_case { byte.to_ascii_lowercase() } else { byte }]))
    }

    fn backreference(&self, group: usize) -> Result<Op, RegexError> {
        let closed = group <= self.groups && !self.open.contains(&group);
        if closed { Ok(Op::Backreference(group)) } else { Err(RegexError::Backreference) }
    }

    fn group(&mut self) -> Code {
        if self.open.len() == MAX_NESTING {
            return Err(RegexError::TooLarge);
        }
        self.groups += 1;
        let group = self.groups;
        self.open.push(group);
        let inner = if self.text.is_done() || self.text.sees(")") { Vec::new() } else { self.alternatives()? };
        self.open.pop();
        if !self.text.eat(")") {
            return Err(RegexError::Parentheses);
        }
        Ok([&[Op::Open(group)], &inner[..], &[Op::Close(group)]].concat())
    }
}

fn append(code: &mut Vec<Op>, more: &[Op]) -> Result<(), RegexError> {
    code.extend_from_slice(more);
    if code.len() > MAX_OPS { Err(RegexError::TooLarge) } else { Ok(()) }
}

fn longest(mut code: Vec<Op>) -> Vec<Op> {
    code.insert(0, Op::Longest(code.len()));
    code
}

fn repeat(atom: &[Op], min: u64, max: Option<u64>) -> Code {
    let (mut code, length) = (Vec::new(), atom.len() as isize);
    for _ in 0..min {
        append(&mut code, atom)?;
    }
    match (atom, max) {
        ([Op::Set(set)], None) => code.push(Op::Star(*set)),
        (_, None) => append(&mut code, &[&[Op::Split(length + 2)], atom, &[Op::Jump(-length - 1)]].concat())?,
        (_, Some(max)) => {
            for left in (1..=max - min).rev() {
                code.push(Op::Split(left as isize * (length + 1)));
                append(&mut code, atom)?;
            }
        }
    }
    // Repeating a single byte greedily is already longest first.
    Ok(if matches!(atom, [Op::Set(_)]) { code } else { longest(code) })
}
