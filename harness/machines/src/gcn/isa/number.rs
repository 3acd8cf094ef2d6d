//! The types that mnemonics end in, and comparisons.

use std::cmp::Ordering;

use super::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) kind: Kind,
    pub(super) bits: u32,
}

impl Type {
    pub(super) const U32: Self = Self::unsigned(32);
    pub(super) const U64: Self = Self::unsigned(64);
    pub(super) const F16: Self = Self { kind: Kind::Float, bits: 16 };
    pub(super) const F32: Self = Self { kind: Kind::Float, bits: 32 };
    pub(super) const F64: Self = Self { kind: Kind::Float, bits: 64 };

    pub(super) const fn unsigned(bits: u32) -> Self {
        Self { kind: Kind::Unsigned, bits }
    }

    pub(super) const fn signed(bits: u32) -> Self {
        Self { kind: Kind::Signed, bits }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (letter, bits) = text.split_at_checked(1)?;
        match (letter, bits.parse().ok()?) {
            ("b" | "u", bits @ (8 | 16 | 24 | 32 | 64 | 96 | 128)) => Some(Self::unsigned(bits)),
            ("i", bits @ (8 | 16 | 24 | 32 | 64)) => Some(Self::signed(bits)),
            ("f", bits @ (16 | 32 | 64)) => Some(Self { kind: Kind::Float, bits }),
            _ => None,
        }
    }

    /// Splits `mad_u32_u24` into its stem, the type of its result and that of its sources. One type serves for both.
    pub(super) fn split(name: &str) -> Option<(&str, Self, Self)> {
        fn last(name: &str) -> Option<(&str, Type)> {
            let (stem, suffix) = name.rsplit_once('_')?;
            Some((stem, Type::parse(suffix).filter(|ty| ty.bits <= 64)?))
        }
        let (stem, source) = last(name)?;
        let (stem, result) = last(stem).unwrap_or((stem, source));
        Some((stem, result, source))
    }

    pub(super) fn format(self) -> Option<Format> {
        match self {
            Self::F16 => Some(Format::Half),
            Self::F32 => Some(Format::Single),
            Self::F64 => Some(Format::Double),
            _ => None,
        }
    }

    pub(super) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The integer that the low bits stand for. Operations compute with these exactly, and wrap afterwards.
    pub(super) fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits;
        if self.kind == Kind::Signed { ((bits << unused) as i64 >> unused).into() } else { (bits & self.mask()).into() }
    }

    pub(super) fn saturate(self, value: i128) -> i128 {
        let top = i128::from(self.mask());
        if self.kind == Kind::Signed { value.clamp(!(top >> 1), top >> 1) } else { value.clamp(0, top) }
    }

    /// For an unsigned type this is the carry or borrow; for a signed one, the overflow.
    pub(super) fn overflows(self, value: i128) -> bool {
        self.saturate(value) != value
    }
}

/// The outcomes for which a comparison holds: less, equal, greater and unordered, from the lowest bit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition(u8);

impl Condition {
    pub(super) fn parse(name: &str) -> Option<Self> {
        const NAMES: [&str; 16] =
            ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
        let name = match name {
            "ne" => "lg",
            "t" => "tru",
            _ => name,
        };
        NAMES.iter().position(|&known| known == name).map(|index| Self(index as u8))
    }

    pub(super) fn holds(self, ordering: Option<Ordering>) -> bool {
        self.0 >> ordering.map_or(3, |ordering| ordering as i8 + 1) & 1 != 0
    }
}
