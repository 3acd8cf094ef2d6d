//! Bracket expressions. A backslash is an ordinary member, and so is a `]` or `-` that comes first.

use super::ByteSet;
use super::parse::RegexError;
use crate::text::{Cursor, find, is_blank};

/// Parses from just after the `[`.
pub(super) fn bracket(text: &mut Cursor, ignore_case: bool) -> Result<ByteSet, RegexError> {
    let negated = text.eat("^");
    let mut set = ByteSet::default();
    if text.sees("]") || text.sees("-") {
        set.extend(text.bump());
    }
    while !text.is_done() && !text.sees("]") && !text.sees("-]") {
        term(text, &mut set)?;
    }
    if text.eat("-") {
        set.extend([b'-']);
    }
    if !text.eat("]") {
        return Err(RegexError::Brackets);
    }
    let set = if ignore_case { set.folded() } else { set };
    Ok(if negated { set.negated() } else { set })
}

fn term(text: &mut Cursor, set: &mut ByteSet) -> Result<(), RegexError> {
    if text.eat("[:") {
        let is_member = class(delimited(text, b":]")?)?;
        set.extend((0..128).filter(is_member));
    } else if text.eat("[=") {
        set.extend([collating_element(delimited(text, b"=]")?)?]);
    } else if text.sees("-") {
        return Err(RegexError::Range);
    } else {
        let first = symbol(text)?;
        let last = if !text.sees("-]") && text.eat("-") { symbol(text)? } else { first };
        // FileCheck orders bytes as signed.
        let range = first.cast_signed()..=last.cast_signed();
        if range.is_empty() {
            return Err(RegexError::Range);
        }
        set.extend(range.map(i8::cast_unsigned));
    }
    Ok(())
}

fn symbol(text: &mut Cursor) -> Result<u8, RegexError> {
    if text.eat("[.") { collating_element(delimited(text, b".]")?) } else { text.bump().ok_or(RegexError::Brackets) }
}

fn delimited<'a>(text: &mut Cursor<'a>, closer: &[u8]) -> Result<&'a [u8], RegexError> {
    let rest = text.rest();
    let length = find(rest, closer).ok_or(RegexError::Brackets)?;
    text.at += length + closer.len();
    Ok(&rest[..length])
}

fn class(name: &[u8]) -> Result<fn(&u8) -> bool, RegexError> {
    Ok(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |&byte| is_blank(byte),
        b"cntrl" => |byte| byte.is_ascii_control() && *byte != 0,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| byte.is_ascii_graphic() || *byte == b' ',
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| byte.is_ascii_whitespace() || *byte == 0x0b,
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return Err(RegexError::Class),
    })
}

/// POSIX's names for the portable characters. Each run names consecutive bytes; `/` separates synonyms.
const CHARACTER_NAMES: [(u8, &str); 4] = [
    (
        0,
        "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab FF/form-feed \
         CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS/IS4 GS/IS3 RS/IS2 US/IS1 space \
         exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis \
         right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus zero one two \
         three four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign \
         question-mark commercial-at",
    ),
    (b'[', "left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent"),
    (b'_', "underscore/low-line grave-accent"),
    (b'{', "left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL"),
];

fn collating_element(name: &[u8]) -> Result<u8, RegexError> {
    if let [byte] = name {
        return Ok(*byte);
    }
    let mut named = CHARACTER_NAMES.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')));
    let found = named.find(|(_, synonyms)| synonyms.split('/').any(|synonym| synonym.as_bytes() == name));
    found.map(|(byte, _)| byte).ok_or(RegexError::Class)
}
