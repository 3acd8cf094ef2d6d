//! How numbers are spelled in the input: `%u`, `%d`, `%x`, `%#.8X`.

use num_bigint::{BigInt, Sign};

use crate::text::{Cursor, Fault, fault};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Format {
    notation: Notation,
    /// The least number of digits.
    precision: usize,
    /// Whether `0x` comes first.
    prefixed: bool,
}

/// Bounds the zeros that a substitution may be padded with.
const MAX_PRECISION: u64 = 1 << 16;

/// A format as written. Without a letter, the expression's variables decide.
#[derive(Clone, Copy, Default)]
pub(crate) struct Specifier {
    explicit: Option<Format>,
    precision: usize,
}

impl Specifier {
    pub(crate) fn parse(mut text: Cursor) -> Result<Self, Fault> {
        text.skip_blanks();
        if !text.eat("%") {
            return text.fault("a format starts with '%'");
        }
        let flag_at = text.at;
        let prefixed = text.eat("#");
        let mut precision = 0;
        if text.eat(".") {
            let start = text;
            let number = text.number().filter(|&number| number <= MAX_PRECISION);
            precision = number.map_or_else(|| start.fault("invalid precision in format specifier"), Ok)? as usize;
        }
        let letter = text;
        let notation = match text.bump() {
            _ if letter.rest().trim_ascii().is_empty() => None,
            Some(b'u') => Some(Notation::Unsigned),
            Some(b'd') => Some(Notation::Signed),
            Some(b'x') => Some(Notation::LowerHex),
            Some(b'X') => Some(Notation::UpperHex),
            _ => return letter.fault("invalid format specifier: expected u, d, x or X"),
        };
        if prefixed && !matches!(notation, Some(Notation::LowerHex | Notation::UpperHex)) {
            return fault(flag_at, "'#' applies only to hex formats");
        }
        text.skip_blanks();
        if !text.is_done() {
            return text.fault("unexpected text after the format specifier");
        }
        Ok(Self { explicit: notation.map(|notation| Format { notation, precision, prefixed }), precision })
    }

    pub(crate) fn resolve(self, implied: Result<Option<Format>, Fault>) -> Result<Format, Fault> {
        match self.explicit {
            Some(format) => Ok(format),
            None => Ok(implied?.unwrap_or(Format { precision: self.precision, ..Format::default() })),
        }
    }
}

impl Format {
    fn prefix(self) -> &'static str {
        if self.prefixed { "0x" } else { "" }
    }

    /// The regex for any number in this format.
    pub(crate) fn wildcard(self) -> String {
        let (start, letters) = match self.notation {
            Notation::Unsigned => ("", ""),
            Notation::Signed => ("-?", ""),
            Notation::LowerHex => (self.prefix(), "a-f"),
            Notation::UpperHex => (self.prefix(), "A-F"),
        };
        match self.precision {
            0 => format!("{start}[0-9{letters}]+"),
            digits => format!("{start}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    /// `None` if the value is negative and the format has no sign.
    pub(crate) fn spell(self, value: &BigInt) -> Option<String> {
        let negative = value.sign() == Sign::Minus;
        let digits = match self.notation {
            Notation::Signed => value.magnitude().to_string(),
            _ if negative => return None,
            Notation::Unsigned => value.to_string(),
            Notation::LowerHex => format!("{value:x}"),
            Notation::UpperHex => format!("{value:X}"),
        };
        let zeros = "0".repeat(self.precision.saturating_sub(digits.len()));
        Some([if negative { "-" } else { "" }, self.prefix(), &zeros, &digits].concat())
    }

    /// The value of text that matched this format.
    pub(crate) fn read(self, text: &[u8]) -> Option<BigInt> {
        let radix = if matches!(self.notation, Notation::LowerHex | Notation::UpperHex) { 16 } else { 10 };
        BigInt::parse_bytes(text.get(self.prefix().len()..)?, radix)
    }
}
