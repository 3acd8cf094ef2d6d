//! Splits IR text into tokens, which borrow from it.

use std::borrow::Cow;

use crate::Position;
use crate::text::is_name_byte;

/// What follows a sigil, or precedes a label's colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ident<'a> {
    Number(u32),
    Plain(&'a str),
    /// Still escaped.
    Quoted(&'a [u8]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Punct(u8),
    Local(Ident<'a>),
    Global(Ident<'a>),
    Comdat(Ident<'a>),
    Label(Ident<'a>),
    IntType(u32),
    /// Decimal, with an optional sign.
    Int(&'a str),
    /// Decimal with a point, or `0x...`.
    Float(&'a str),
    /// Still escaped.
    String(&'a [u8]),
    /// `!name`, still escaped.
    MetaName(&'a str),
    MetaId(u32),
    AttrGroup(u32),
    /// `#dbg_value` and its like.
    DebugRecord,
    /// `^0`, an entry of a ThinLTO summary.
    SummaryId,
    End,
    /// No rule matches this, so the parser reports it when it looks for something else.
    Invalid(&'static str),
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = is_name_byte(byte as u8);
        byte += 1;
    }
    table
};

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    line: u32,
    line_start: usize,
    start: usize,
    /// Where the last token began, if it spans lines.
    long_token: Position,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, line: 1, line_start: 0, start: 0, long_token: Position::default() }
    }

    /// The last token as it was written.
    pub(super) fn spelling(&self) -> &'a [u8] {
        &self.text[self.start..self.at]
    }

    /// Moves on to the next token. The commonest are found here, without a call.
    #[inline(never)]
    pub(super) fn advance(&mut self, token: &mut Token<'a>) {
        let text = self.text;
        let (at, first) = match text[self.at..] {
            [b' ', first, ..] => (self.at + 1, first),
            [b'\n', b' ', b' ', first, ..] => {
                (self.line, self.line_start) = (self.line + 1, self.at + 1);
                (self.at + 3, first)
            }
            [first, ..] => (self.at, first),
            [] => (self.at, 0),
        };
        (self.start, self.at) = (at, at + 1);
        match first {
            b'a'..=b'z' => *token = self.word(),
            b',' | b'=' | b'(' | b')' | b'[' | b']' => *token = Token::Punct(first),
            b'%' if self.peek().is_ascii_digit() => match self.decimal() {
                Ok(number) => *token = Token::Local(Ident::Number(number)),
                Err(reason) => *token = Token::Invalid(reason),
            },
            b'0'..=b'9' => self.digits(token),
            b'!' => *token = self.metadata(),
            _ => self.any_token(token),
        }
    }

    /// Where the last token began.
    #[inline]
    pub(super) fn position(&self) -> Position {
        match self.start.checked_sub(self.line_start) {
            Some(before) => Position { line: self.line, column: before as u32 + 1 },
            None => self.long_token,
        }
    }

    /// Whether the last token, if it is a type, is all of that type: an operand or an attribute follows.
    #[inline]
    pub(super) fn ends_type(&self) -> bool {
        matches!(self.text[self.at..], [b',', ..] | [b' ', b'%' | b'@' | b'0'..=b'9' | b'-' | b'n' | b'[', ..])
    }

    /// Whether a name or a number comes next.
    #[inline]
    pub(super) fn precedes_operand(&self) -> bool {
        matches!(self.text[self.at..], [b' ', b'%' | b'@' | b'0'..=b'9', ..])
    }

    #[inline(never)]
    fn digits(&mut self, token: &mut Token<'a>) {
        *token = self.number();
    }

    #[inline(never)]
    fn any_token(&mut self, token: &mut Token<'a>) {
        self.at = self.start;
        self.skip_blanks();
        self.start = self.at;
        self.long_token = self.position();
        *token = self.token();
    }

    fn token(&mut self) -> Token<'a> {
        let Some(&first) = self.text.get(self.at) else { return Token::End };
        if first.is_ascii_alphabetic() || first == b'_' || first == b'.' {
            return self.word();
        }
        self.at += 1;
        match first {
            b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b':' => {
                Token::Punct(first)
            }
            b'%' => self.ident().map_or_else(Token::Invalid, Token::Local),
            b'@' => self.ident().map_or_else(Token::Invalid, Token::Global),
            b'0'..=b'9' | b'-' | b'+' => self.number(),
            b'!' => self.metadata(),
            b'"' => match self.string() {
                Ok(text) if self.eat(b':') => Token::Label(Ident::Quoted(text)),
                text => text.map_or_else(Token::Invalid, Token::String),
            },
            b'#' => match self.ident() {
                Ok(Ident::Number(group)) => Token::AttrGroup(group),
                Ok(Ident::Plain(name)) if name.starts_with("dbg_") => Token::DebugRecord,
                _ => Token::Invalid("expected an attribute group's number after '#'"),
            },
            b'$' => match self.ident() {
                Ok(_) if self.peek() == b':' => self.label(),
                name => name.map_or_else(Token::Invalid, Token::Comdat),
            },
            b'^' => self.ident().map_or_else(Token::Invalid, |_| Token::SummaryId),
            b'/' if self.peek() == b'*' => Token::Invalid("unterminated comment"),
            _ => Token::Invalid("this character cannot appear outside a string or comment"),
        }
    }

    /// After a `(`, skips through the matching `)` and returns what is between them.
    pub(super) fn skip_parenthesized(&mut self) -> Option<&'a [u8]> {
        let (start, mut depth) = (self.at, 1usize);
        self.long_token = self.position();
        while depth > 0 {
            let byte = *self.text.get(self.at)?;
            self.at += 1;
            match byte {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'"' => _ = self.string().ok()?,
                b';' => self.skip_line(),
                b'\n' => (self.line, self.line_start) = (self.line + 1, self.at),
                _ => {}
            }
        }
        Some(&self.text[start..self.at - 1])
    }

    pub(super) fn skip_line(&mut self) {
        self.at =
            memchr::memchr2(b'\n', b'\r', &self.text[self.at..]).map_or(self.text.len(), |offset| self.at + offset);
    }

    fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                // A block's comment stands far from its label.
                b' ' if self.text[self.at..].starts_with(b"        ") => self.at += 8,
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    (self.line, self.line_start) = (self.line + 1, self.at);
                }
                b';' => self.skip_line(),
                b'/' if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let body = self.text[self.at..].strip_prefix(b"/*");
        let Some(len) = body.and_then(|body| memchr::memmem::find(body, b"*/")) else { return false };
        self.jump_to(self.at + len + 4);
        true
    }

    fn jump_to(&mut self, end: usize) {
        for offset in memchr::memchr_iter(b'\n', &self.text[self.at..end]) {
            (self.line, self.line_start) = (self.line + 1, self.at + offset + 1);
        }
        self.at = end;
    }

    /// Takes the bytes that `accept`s, which must be ASCII, and returns the text from `start` through them.
    #[inline(always)]
    fn take(&mut self, start: usize, accept: impl Fn(u8) -> bool) -> &'a str {
        self.at += count_while(&self.text[self.at..], accept);
        let bytes = &self.text[start..self.at];
        debug_assert!(bytes.is_ascii());
        // SAFETY: the bytes just taken are ASCII, and callers pass a `start` after which they have matched only
        // ASCII. Validating every word again would cost a tenth of the reader's time.
        unsafe { str::from_utf8_unchecked(bytes) }
    }

    #[inline(always)]
    fn name(&mut self, start: usize) -> &'a str {
        self.take(start, |byte| NAME_BYTES[usize::from(byte)])
    }

    #[inline(always)]
    fn word(&mut self) -> Token<'a> {
        let word = self.name(self.start);
        if self.eat(b':') {
            return Token::Label(Ident::Plain(word));
        }
        match word.as_bytes() {
            b"i32" => Token::IntType(32),
            b"i64" => Token::IntType(64),
            [b'i', b'0'..=b'9', ..] => self.int_type(),
            _ => Token::Word(word),
        }
    }

    #[inline(always)]
    fn int_type(&mut self) -> Token<'a> {
        // LLVM ends the token at the last digit, so `i32-1` and `i1false` are two.
        self.at = self.start + 1;
        self.decimal().map_or(Token::Invalid("the integer type is too wide"), Token::IntType)
    }

    /// With the colon next, the label that began at the token's start.
    fn label(&mut self) -> Token<'a> {
        let text = &self.text[self.start..self.at];
        self.at += 1;
        let number = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
        Token::Label(number.map_or(Ident::Quoted(text), Ident::Number))
    }

    fn ident(&mut self) -> Result<Ident<'a>, &'static str> {
        match self.peek() {
            b'0'..=b'9' => self.decimal().map(Ident::Number),
            b'"' => {
                self.at += 1;
                self.string().map(Ident::Quoted)
            }
            byte if is_name_byte(byte) => Ok(Ident::Plain(self.name(self.at))),
            _ => Err("expected a name or number after the sigil"),
        }
    }

    #[inline(always)]
    fn decimal(&mut self) -> Result<u32, &'static str> {
        let (mut number, mut at) = (0u64, self.at);
        while let Some(digit @ b'0'..=b'9') = self.text.get(at) {
            number = (10 * number + u64::from(digit - b'0')).min(1 << 31);
            at += 1;
        }
        self.at = at;
        if number < 1 << 31 { Ok(number as u32) } else { Err("the number is too large") }
    }

    fn string(&mut self) -> Result<&'a [u8], &'static str> {
        let start = self.at;
        let len = memchr::memchr(b'"', &self.text[start..]).ok_or("unterminated string")?;
        self.jump_to(start + len + 1);
        Ok(&self.text[start..start + len])
    }

    fn metadata(&mut self) -> Token<'a> {
        match self.peek() {
            b'0'..=b'9' => self.decimal().map_or_else(Token::Invalid, Token::MetaId),
            byte if is_name_byte(byte) || byte == b'\\' => {
                Token::MetaName(self.take(self.at, |byte| NAME_BYTES[usize::from(byte)] || byte == b'\\'))
            }
            _ => Token::Punct(b'!'),
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Token<'a> {
        let digits = self.take(self.start, |byte| byte.is_ascii_digit());
        if matches!(self.peek(), b',' | b'\n' | b')') && digits.as_bytes()[0].is_ascii_digit() {
            return Token::Int(digits);
        }
        let digits_end = self.at;
        let word = self.name(self.start);
        if self.peek() == b':' {
            return self.label();
        }
        if word.starts_with("0x") {
            return Token::Float(word);
        }
        self.at = digits_end;
        if matches!(digits, "-" | "+") {
            return Token::Invalid("expected a digit after the sign");
        }
        if !self.eat(b'.') {
            return Token::Int(digits);
        }
        self.take(self.at, |byte| byte.is_ascii_digit());
        if (self.eat(b'e') || self.eat(b'E')) && !self.eat(b'-') {
            self.eat(b'+');
        }
        Token::Float(self.take(self.start, |byte| byte.is_ascii_digit()))
    }
}

/// Eight bytes at a time need one check of the bounds.
#[inline(always)]
fn count_while(text: &[u8], accept: impl Fn(u8) -> bool) -> usize {
    let mut rest = text;
    while let Some((block, after)) = rest.split_first_chunk::<8>() {
        if let Some(count) = block.iter().position(|&byte| !accept(byte)) {
            return text.len() - rest.len() + count;
        }
        rest = after;
    }
    text.len() - rest.len() + rest.iter().take_while(|&&byte| accept(byte)).count()
}

/// Replaces `\\` and `\XX`; any other backslash stands for itself. A line break inside a string is one byte, however
/// the file was saved.
pub(super) fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(b'\\', b'\r', raw).is_none() {
        return Cow::Borrowed(raw);
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let (mut bytes, mut rest) = (Vec::with_capacity(raw.len()), raw);
    while let [first, tail @ ..] = rest {
        let (byte, next) = match (*first, tail) {
            (b'\\', [b'\\', next @ ..]) => (b'\\', next),
            (b'\r', [b'\n', next @ ..]) => (b'\n', next),
            (b'\\', [high, low, next @ ..]) => {
                hex(*high).zip(hex(*low)).map_or((b'\\', tail), |(high, low)| (high << 4 | low, next))
            }
            (byte, _) => (byte, tail),
        };
        bytes.push(byte);
        rest = next;
    }
    Cow::Owned(bytes)
}
