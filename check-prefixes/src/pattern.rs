//! Splits a directive's text into plain text, `{{regexes}}` and `[[variable blocks]]`.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2_iter};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::directive::Kind;
use crate::expression::{Expression, NumericBlock};
use crate::format::Format;
use crate::regex::{Fragment, MAX_BACKREFERENCE};
use crate::text::{Cursor, Fault, fault, find, is_blank};
use crate::variables::{Name, Symbols, Variable};

/// Ranges are offsets into the pattern's text.
pub(crate) enum Piece {
    Text(Range<usize>),
    /// An index into the file's fragments.
    Regex(usize),
    /// The value that a string variable had before this directive.
    Use(Variable, Range<usize>),
    Number(Box<Expression>, Format, Range<usize>),
    /// What a group captured earlier in this directive.
    Backreference(usize),
    Open,
    Close(usize),
    /// Gives a variable what a group captured. Numeric ones have a format.
    Capture(Variable, usize, Option<Format>),
}

pub(crate) struct Pattern<'a> {
    pub(crate) text: Cow<'a, [u8]>,
    /// Empty if the whole text is plain.
    pub(crate) pieces: Vec<Piece>,
}

impl Pattern<'_> {
    /// Whether a label may not have this pattern, as labels are matched before the directives around them.
    pub(crate) fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Use(..) | Piece::Number(..) | Piece::Capture(.., None)))
    }
}

/// What all of a file's patterns share.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) symbols: Symbols,
    pub(crate) fragments: Vec<Fragment>,
    fragment_indices: FxHashMap<Box<[u8]>, usize>,
}

/// What a pattern's directive says about how to read it.
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) prefix: &'a str,
    pub(crate) kind: Kind,
    pub(crate) literal: bool,
    pub(crate) line: Option<usize>,
}

impl Tables {
    pub(crate) fn parse<'a>(&mut self, text: Cow<'a, [u8]>, context: &Context) -> Result<Pattern<'a>, Fault> {
        let Context { options, prefix, kind, .. } = *context;
        if text.is_empty() != (kind == Kind::Empty) {
            let found = if text.is_empty() { "empty" } else { "non-empty" };
            return fault(0, format!("found {found} check string with prefix '{}:'", kind.spelled(prefix)));
        }
        let full_line = options.match_full_lines && kind != Kind::Not;
        if text.is_empty() || context.literal || !full_line && next_block(&text, 0) == text.len() {
            return Ok(Pattern { text, pieces: Vec::new() });
        }
        let (before, after) = if options.strict_whitespace { ("^", "$") } else { ("^ *", " *$") };
        let mut parser = Parser { tables: self, context, text: &text, pieces: Vec::with_capacity(8), groups: 0 };
        if full_line {
            parser.regex(before.as_bytes(), 0)?;
        }
        parser.pieces()?;
        if full_line {
            parser.regex(after.as_bytes(), 0)?;
        }
        let pieces = parser.pieces;
        Ok(Pattern { text, pieces })
    }
}

/// The offset of the next `{{` or `[[`, or else the end.
fn next_block(text: &[u8], from: usize) -> usize {
    let mut openers = memchr2_iter(b'{', b'[', &text[from..]).map(|offset| from + offset);
    openers.find(|&at| text.get(at + 1) == Some(&text[at])).unwrap_or(text.len())
}

/// The offset of the `]]` that closes the block at `open`.
pub(crate) fn block_end(text: &[u8], open: usize) -> Result<usize, Fault> {
    let (mut at, mut depth) = (open + 2, 0);
    while at < text.len() {
        match text[at] {
            b']' if depth > 0 => depth -= 1,
            b']' if text.get(at + 1) == Some(&b']') => return Ok(at),
            b']' => return fault(at, UNBALANCED_BRACKET),
            b'[' => depth += 1,
            b'\\' => at += 1,
            _ => {}
        }
        at += 1;
    }
    fault(open, "'[[' has no matching ']]'")
}

/// The one syntax error for which FileCheck exits with 1.
pub(crate) const UNBALANCED_BRACKET: &str = "unbalanced ']' in a variable block";

struct Parser<'a> {
    tables: &'a mut Tables,
    context: &'a Context<'a>,
    text: &'a [u8],
    pieces: Vec<Piece>,
    groups: usize,
}

impl Parser<'_> {
    fn pieces(&mut self) -> Result<(), Fault> {
        let mut at = 0;
        while at < self.text.len() {
            at = match self.text[at..] {
                [b'{', b'{', ..] => self.regex_block(at)?,
                [b'[', b'[', ..] if self.text.get(at + 2) != Some(&b'[') => self.variable_block(at)?,
                _ => {
                    let end = next_block(self.text, at + 1);
                    self.pieces.push(Piece::Text(at..end));
                    end
                }
            };
        }
        Ok(())
    }

    fn regex_block(&mut self, open: usize) -> Result<usize, Fault> {
        let rest = &self.text[open + 2..];
        let Some(length) = find(rest, b"}}") else { return fault(open, "'{{' has no matching '}}'") };
        // FileCheck spends a group here, which shows in how back-references are numbered.
        let group = memchr(b'|', rest).map(|_| self.open_group());
        self.regex(&rest[..length], open + 2)?;
        self.pieces.extend(group.map(Piece::Close));
        Ok(open + length + 4)
    }

    fn regex(&mut self, regex: &[u8], at: usize) -> Result<(), Fault> {
        let Tables { fragments, fragment_indices, .. } = self.tables;
        let index = match fragment_indices.get(regex) {
            Some(&index) => index,
            None => {
                let parsed = Fragment::parse(regex, self.context.options.ignore_case);
                fragments.push(parsed.or_else(|error| fault(at, format!("invalid regex: {error}")))?);
                fragment_indices.insert(regex.into(), fragments.len() - 1);
                fragments.len() - 1
            }
        };
        self.groups += fragments[index].groups;
        self.pieces.push(Piece::Regex(index));
        Ok(())
    }

    fn open_group(&mut self) -> usize {
        self.pieces.push(Piece::Open);
        self.groups += 1;
        self.groups
    }

    fn variable_block(&mut self, open: usize) -> Result<usize, Fault> {
        let end = block_end(self.text, open)?;
        let mut text = Cursor::new(&self.text[..end], open + 2);
        if text.eat("#") {
            let block = NumericBlock::parse(text, &mut self.tables.symbols, self.context.line)?;
            self.number(block, text.at..end)?;
        } else {
            self.string_block(text, end)?;
        }
        Ok(end + 2)
    }

    fn string_block(&mut self, block: Cursor, end: usize) -> Result<(), Fault> {
        let colon = memchr(b':', block.rest());
        if let Some(offset) = block.rest()[..colon.unwrap_or(end - block.at)].iter().position(|&byte| is_blank(byte)) {
            return fault(block.at + offset, "unexpected whitespace");
        }
        let mut text = block;
        let name = Name::parse(&mut text)?;
        if colon.is_some() {
            if name.is_pseudo() || !text.eat(":") {
                return block.fault("invalid name in string variable definition");
            }
            let variable = self.tables.symbols.define_string(name)?;
            let group = self.open_group();
            if !text.is_done() {
                self.regex(text.rest(), text.at)?;
            }
            self.pieces.extend([Piece::Close(group), Piece::Capture(variable, group, None)]);
            Ok(())
        } else if name.is_pseudo() {
            let offset = NumericBlock::parse_line_offset(block, &mut self.tables.symbols, self.context.line)?;
            self.number(offset, block.at..end)
        } else if text.is_done() {
            self.string_use(name)
        } else {
            block.fault("invalid name in string variable use")
        }
    }

    fn string_use(&mut self, name: Name) -> Result<(), Fault> {
        let variable = self.tables.symbols.intern(name);
        let defined_here = self.pieces.iter().rev().find_map(|piece| match *piece {
            Piece::Capture(captured, group, None) if captured == variable => Some(group),
            _ => None,
        });
        self.pieces.push(match defined_here {
            None => Piece::Use(variable, name.at..name.at + name.text.len()),
            Some(group @ ..=MAX_BACKREFERENCE) => Piece::Backreference(group),
            Some(_) => return fault(name.at, "only the first 9 groups of a directive can be used again within it"),
        });
        Ok(())
    }

    fn number(&mut self, block: NumericBlock, range: Range<usize>) -> Result<(), Fault> {
        let definition = block.defines.map(|variable| (variable, self.open_group()));
        match block.expression {
            Some(expression) => self.pieces.push(Piece::Number(Box::new(expression), block.format, range)),
            None => self.regex(block.format.wildcard().as_bytes(), range.start)?,
        }
        if let Some((variable, group)) = definition {
            self.pieces.extend([Piece::Close(group), Piece::Capture(variable, group, Some(block.format))]);
        }
        Ok(())
    }
}
