//! The reader: one pass of recursive descent, with forward references patched at the end of their scope.

mod attributes;
mod body;
mod calls;
mod computations;
mod constants;
mod globals;
mod insts;
mod lexer;
mod metadata;
mod symbols;
mod types;
mod upgrade;

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;

use self::lexer::{Ident, Lexer, Token, unescape};
use crate::{Align, ConstId, Error, MAX_NESTING, Module, Position, TypeId};

/// Boxed, to keep the results of the many small parsing functions in registers.
type Result<T> = std::result::Result<T, Box<Error>>;

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text)
}

pub(crate) fn parse(text: &[u8]) -> std::result::Result<Module, Error> {
    let refusal = match text {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            "the file is in UTF-16; save it as UTF-8"
        }
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            "the file is LLVM bitcode; turn it into text with llvm-dis"
        }
        _ if text.len() > i32::MAX as usize => "the file is larger than 2 GiB",
        _ => return Parser::new(without_bom(text)).module().map_err(|error| *error),
    };
    Err(Error::new(Position { line: 1, column: 1 }, refusal))
}

/// What a global, local or type is called, without its sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Name<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl Name<'_> {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{}", crate::text::identifier(text)),
        }
    }
}

#[cold]
fn fail<T>(position: Position, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Error::new(position, message)))
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    depth: usize,
    /// The comma before an instruction's first attachment has been consumed.
    after_comma: bool,
    module: Module,
    type_names: types::TypeNames<'a>,
    symbols: symbols::Symbols<'a>,
    attributes: attributes::AttributeTables,
    metadata: metadata::MetadataTables<'a>,
    body: body::Body<'a>,
    /// The integers that have been read, which are quicker to find here than among all constants.
    numbers: FxHashMap<(TypeId, i64), ConstId>,
    /// The bytes that count towards [`MAX_EXPANSION`](crate::MAX_EXPANSION).
    expanded: u64,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8]) -> Self {
        let (lexer, token, expanded) = (Lexer::new(text), Token::End, 0);
        let (depth, after_comma, module, type_names, symbols, attributes, metadata, body, numbers) = Default::default();
        Self {
            lexer,
            token,
            depth,
            after_comma,
            module,
            type_names,
            symbols,
            attributes,
            metadata,
            body,
            numbers,
            expanded,
        }
    }

    fn module(mut self) -> Result<Module> {
        self.advance();
        while self.token != Token::End {
            self.top_level()?;
        }
        self.finish_types()?;
        self.finish_metadata()?;
        self.finish_attributes();
        self.finish_symbols()?;
        Ok(self.module)
    }

    #[inline(always)]
    fn position(&self) -> Position {
        self.lexer.position()
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.lexer.advance(&mut self.token);
    }

    fn peek(&self) -> Token<'a> {
        let mut next = Token::End;
        self.lexer.clone().advance(&mut next);
        next
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Result<T> {
        let spelling = self.lexer.spelling();
        let found = String::from_utf8_lossy(&spelling[..spelling.len().min(40)]);
        match self.token {
            Token::Invalid(reason) => fail(self.position(), reason),
            Token::End => fail(self.position(), format!("expected {what}, found the end of the file")),
            _ => fail(self.position(), format!("expected {what}, found '{found}'")),
        }
    }

    #[inline]
    fn at(&self, punct: u8) -> bool {
        matches!(self.token, Token::Punct(found) if found == punct)
    }

    #[inline]
    fn eat(&mut self, punct: u8) -> bool {
        let found = self.at(punct);
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { self.expected_text(char::from(punct)) }
    }

    #[cold]
    fn expected_text(&self, text: impl fmt::Display) -> Result<()> {
        self.expected(&format!("'{text}'"))
    }

    #[inline(always)]
    fn eat_word(&mut self, word: &str) -> bool {
        self.eat_keyword(|found| (found == word).then_some(())).is_some()
    }

    #[inline(always)]
    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected_text(word) }
    }

    #[inline(always)]
    fn eat_keyword<T>(&mut self, look_up: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let Token::Word(word) = self.token else { return None };
        let value = look_up(word)?;
        self.advance();
        Some(value)
    }

    fn keyword<T>(&mut self, what: &str, look_up: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.eat_keyword(look_up).map_or_else(|| self.expected(what), Ok)
    }

    /// Reads comma-separated items up to and including `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        if self.eat(close) { Ok(()) } else { self.expected(&format!("',' or '{}'", char::from(close))) }
    }

    fn collect<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.list(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Passes over `(...)` without reading it, and returns the text inside.
    fn skip_parenthesized(&mut self) -> Result<&'a [u8]> {
        if !self.at(b'(') {
            return self.expected("'('");
        }
        let Some(text) = self.lexer.skip_parenthesized() else { return fail(self.position(), "unclosed '('") };
        self.advance();
        Ok(text)
    }

    /// Guards a recursive rule against input that would overflow the stack.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return fail(self.position(), format!("nested more than {MAX_NESTING} levels deep"));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let number = match self.token {
            Token::Int(digits) => digits.parse::<u64>(),
            Token::Word(word) if word.starts_with("u0x") => u64::from_str_radix(&word[3..], 16),
            _ => return self.expected("a number"),
        };
        let Some(number) = number.ok().and_then(|number| T::try_from(number).ok()) else {
            return fail(self.position(), "the number is out of range");
        };
        self.advance();
        Ok(number)
    }

    /// The number after `align`. Old IR writes 0 for the default.
    fn alignment(&mut self) -> Result<Option<Align>> {
        let position = self.position();
        match self.number::<u64>()? {
            0 => Ok(None),
            bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(Align::new(bytes)),
            _ => fail(position, "an alignment must be a power of two, up to 2^32"),
        }
    }

    fn bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        let Token::String(raw) = self.token else { return self.expected("a string") };
        self.advance();
        Ok(unescape(raw))
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let position = self.position();
        utf8(self.bytes()?, position)
    }

    /// Consumes the current token, which holds `ident`.
    #[inline]
    fn name(&mut self, ident: Ident<'a>) -> Result<Name<'a>> {
        let name = match ident {
            Ident::Number(number) => Name::Number(number),
            Ident::Plain(text) => Name::Text(text.into()),
            Ident::Quoted(raw) => Name::Text(utf8(unescape(raw), self.position())?),
        };
        self.advance();
        Ok(name)
    }
}

fn utf8(bytes: Cow<'_, [u8]>, position: Position) -> Result<Cow<'_, str>> {
    let text = match bytes {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
    };
    text.map_or_else(|| fail(position, "names that are not UTF-8 are not supported"), Ok)
}
