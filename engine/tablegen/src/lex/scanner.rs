//! Splits one file into tokens.

use super::{Fixed, Token};
use crate::error::{Context, Result, fail, fail_at};
use crate::source::Span;
use crate::store::{Op, Symbols};

pub(super) fn is_word_start(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

pub(super) fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) struct Scanner<'a> {
    file: u32,
    len: usize,
    pub(super) rest: &'a str,
    /// Nothing but blanks and comments precede `rest` on its line.
    pub(super) at_line_start: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(file: u32, text: &'a str) -> Self {
        Self { file, len: text.len(), rest: text, at_line_start: true }
    }

    pub(super) fn span(&self) -> Span {
        Span { file: self.file, offset: (self.len - self.rest.len()) as u32 }
    }

    #[inline]
    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    /// `accept` must treat everything outside ASCII alike, because it is shown bytes.
    #[inline]
    pub(super) fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(|byte| !accept(byte.into())).unwrap_or(self.rest.len()))
    }

    pub(super) fn skip_line(&mut self) {
        self.take_while(|c| c != '\n' && c != '\r');
    }

    /// Skips blanks and comments up to a token or a line break.
    pub(super) fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.take_while(|c| c == ' ' || c == '\t');
            if self.rest.starts_with("//") {
                self.skip_line();
            } else if self.rest.starts_with("/*") {
                self.skip_block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    /// Skips blanks, comments and line breaks.
    pub(super) fn skip_space(&mut self) -> Result<()> {
        self.skip_blanks()?;
        while self.eat("\n") || self.eat("\r") {
            self.at_line_start = true;
            self.skip_blanks()?;
        }
        Ok(())
    }

    /// These comments nest.
    fn skip_block_comment(&mut self) -> Result<()> {
        let (start, mut depth) = (self.span(), 0usize);
        loop {
            if self.eat("/*") {
                depth += 1;
            } else if self.eat("*/") {
                depth -= 1;
            } else if self.rest.is_empty() {
                return fail_at(start, "unterminated comment");
            } else {
                self.take(1);
            }
            if depth == 0 {
                return Ok(());
            }
            self.take_while(|c| c != '/' && c != '*');
        }
    }

    pub(super) fn token(&mut self, symbols: &mut Symbols) -> Result<(Token, Span)> {
        let span = self.span();
        self.at_line_start = false;
        let token = match self.rest.as_bytes() {
            [] => Ok(Token::End),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => self.radix_number(16),
            [b'0', b'b', b'0' | b'1', ..] => self.radix_number(2),
            [b'0'..=b'9', ..] if self.starts_with_word() => Ok(self.word(symbols)),
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => self.decimal(),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok(self.word(symbols)),
            [b'"', ..] => self.string().map(|text| Token::String(symbols.intern(&text))),
            [b'[', b'{', ..] => match self.rest[2..].find("}]") {
                Some(len) => Ok(Token::Code(symbols.intern(&self.take(len + 4)[2..len + 2]))),
                None => fail("unterminated code block"),
            },
            [b'$', first, ..] if is_word_start(char::from(*first)) => {
                self.take(1);
                Ok(Token::VarName(symbols.intern(self.take_while(is_word_part))))
            }
            [b'!', ..] => {
                self.take(1);
                let name = self.take_while(|c| c.is_ascii_alphabetic());
                Op::from_name(name)
                    .map_or_else(|| fail(format!("unknown operator '!{name}'")), |op| Ok(Token::Operator(op)))
            }
            [b'.', b'.', ..] if self.eat("...") => Ok(Token::Fixed(Fixed::Ellipsis)),
            _ => {
                let text = self.take(self.rest.ceil_char_boundary(1));
                Fixed::from_text(text)
                    .map_or_else(|| fail(format!("unexpected character {text:?}")), |it| Ok(Token::Fixed(it)))
            }
        };
        Ok((token.at(span)?, span))
    }

    /// A name may start with digits, unless what follows them reads as the rest of `0x1` or `0b1`.
    fn starts_with_word(&self) -> bool {
        match self.rest.trim_start_matches(|c: char| c.is_ascii_digit()).as_bytes() {
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => false,
            [b'b', b'0' | b'1', ..] | [] => false,
            [first, ..] => is_word_start(char::from(*first)),
        }
    }

    fn word(&mut self, symbols: &mut Symbols) -> Token {
        let word = self.take_while(is_word_part);
        Fixed::from_text(word).map_or_else(|| Token::Ident(symbols.intern(word)), Token::Fixed)
    }

    fn radix_number(&mut self, radix: u32) -> Result<Token> {
        self.take(2);
        let digits = self.take_while(|c| c.is_digit(radix));
        let Ok(value) = u64::from_str_radix(digits, radix) else { return fail("the number does not fit in 64 bits") };
        Ok(if radix == 2 { Token::Binary(value as i64, digits.len() as u32) } else { Token::Int(value as i64) })
    }

    fn decimal(&mut self) -> Result<Token> {
        let text = self.take(self.rest.len() - self.rest[1..].trim_start_matches(|c: char| c.is_ascii_digit()).len());
        let value = text.parse::<i64>().or_else(|_| text.parse::<u64>().map(|value| value as i64));
        value.map(Token::Int).or_else(|_| fail("the number does not fit in 64 bits"))
    }

    fn string(&mut self) -> Result<String> {
        let (mut text, mut chars) = (String::new(), self.rest[1..].chars());
        loop {
            text.push(match chars.next() {
                None | Some('\n' | '\r') => return fail("unterminated string"),
                Some('"') => break,
                Some('\\') => match chars.next() {
                    Some(c @ ('\\' | '\'' | '"')) => c,
                    Some('t') => '\t',
                    Some('n') => '\n',
                    _ => return fail(r#"a string's only escapes are \\, \', \", \t and \n"#),
                },
                Some(c) => c,
            });
        }
        self.rest = chars.as_str();
        Ok(text)
    }
}
