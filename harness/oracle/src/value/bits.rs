//! Integers of any width, with wrapping arithmetic.

use std::cmp::Ordering;
use std::fmt;

use litdiff_ir::Int;
use num_bigint::BigUint;

/// A bit string. Both operands of an operation have the same width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bits {
    width: u32,
    /// The value, if `wide` is absent.
    narrow: u128,
    /// Present exactly when the width exceeds 128.
    wide: Option<Box<BigUint>>,
}

macro_rules! binary_operations {
    ($($name:ident: $narrow:expr, $wide:expr;)*) => {$(
        #[inline]
        pub(crate) fn $name(&self, other: &Self) -> Self {
            match (&self.wide, &other.wide) {
                (Some(a), Some(b)) => Self::from_big(self.width, ($wide)(&**a, &**b)),
                _ => Self::new(self.width, ($narrow)(self.narrow, other.narrow)),
            }
        }
    )*};
}

impl Bits {
    /// `value`, truncated or zero-extended.
    #[inline]
    pub(crate) fn new(width: u32, value: u128) -> Self {
        match width {
            0..128 => Self { width, narrow: value & ((1 << width) - 1), wide: None },
            128 => Self { width, narrow: value, wide: None },
            _ => Self { width, narrow: 0, wide: Some(Box::new(value.into())) },
        }
    }

    pub(crate) fn from_big(width: u32, value: BigUint) -> Self {
        if width <= 128 {
            let low = value.iter_u64_digits().take(2).rev().fold(0, |high, word| high << 64 | u128::from(word));
            return Self::new(width, low);
        }
        let value = if value.bits() > width.into() { value & ((BigUint::from(1u8) << width) - 1u8) } else { value };
        Self { width, narrow: 0, wide: Some(Box::new(value)) }
    }

    /// From bytes, least significant first.
    pub(crate) fn from_bytes(width: u32, bytes: impl Iterator<Item = u8>) -> Self {
        if width <= 128 {
            return Self::new(width, bytes.zip(0..16).fold(0, |low, (byte, at)| low | u128::from(byte) << (8 * at)));
        }
        Self::from_big(width, BigUint::from_bytes_le(&bytes.collect::<Vec<_>>()))
    }

    pub(crate) fn from_int(int: &Int) -> Self {
        Self::from_bytes(int.bits(), int.words().iter().flat_map(|word| word.to_le_bytes()))
    }

    pub(crate) fn to_int(&self) -> Int {
        match &self.wide {
            Some(wide) => Int::from_words(self.width, wide.iter_u64_digits()),
            None => Int::from_words(self.width, [self.narrow as u64, (self.narrow >> 64) as u64]),
        }
    }

    pub(crate) fn signed(width: u32, value: i64) -> Self {
        Self::new(64, value as u128).resize_signed(width)
    }

    pub(crate) fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub(crate) fn ones(width: u32) -> Self {
        if width <= 128 {
            return Self::new(width, u128::MAX);
        }
        Self::from_big(width, (BigUint::from(1u8) << width) - 1u8)
    }

    /// The lowest `count` bits set.
    pub(crate) fn low_ones(width: u32, count: u32) -> Self {
        Self::ones(width).shl(count).not()
    }

    pub(crate) fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    pub(crate) fn width(&self) -> u32 {
        self.width
    }

    /// The low 128 bits.
    pub(crate) fn low(&self) -> u128 {
        self.wide.as_ref().map_or(self.narrow, |wide| Self::from_big(128, (**wide).clone()).narrow)
    }

    /// The unsigned value, or `u64::MAX` if it is larger.
    pub(crate) fn saturated(&self) -> u64 {
        if self.significant() > 64 { u64::MAX } else { self.low() as u64 }
    }

    pub(crate) fn big(&self) -> BigUint {
        self.wide.as_deref().cloned().unwrap_or_else(|| self.narrow.into())
    }

    /// The byte of this significance.
    pub(crate) fn byte(&self, index: usize) -> u8 {
        let word = match &self.wide {
            Some(wide) => wide.iter_u64_digits().nth(index / 8).unwrap_or(0),
            None => (self.narrow >> (index / 8 * 64)) as u64,
        };
        (word >> (index % 8 * 8)) as u8
    }

    pub(crate) fn bit(&self, index: u32) -> bool {
        self.byte(index as usize / 8) >> (index % 8) & 1 == 1
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.wide.as_ref().map_or(self.narrow == 0, |wide| wide.bits() == 0)
    }

    pub(crate) fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    /// The width without leading zeros.
    pub(crate) fn significant(&self) -> u32 {
        self.wide.as_ref().map_or(128 - self.narrow.leading_zeros(), |wide| wide.bits() as u32)
    }

    pub(crate) fn trailing_zeros(&self) -> u32 {
        match &self.wide {
            Some(wide) => wide.trailing_zeros().map_or(self.width, |count| count as u32),
            None => self.narrow.trailing_zeros().min(self.width),
        }
    }

    pub(crate) fn count_ones(&self) -> u32 {
        self.wide.as_ref().map_or(self.narrow.count_ones(), |wide| wide.count_ones() as u32)
    }

    binary_operations! {
        add: u128::wrapping_add, |a, b| a + b;
        mul: u128::wrapping_mul, |a, b| a * b;
        udiv: |a, b| a / b, |a, b| a / b;
        urem: |a, b| a % b, |a, b| a % b;
        and: |a, b| a & b, |a, b| a & b;
        or: |a, b| a | b, |a, b| a | b;
        xor: |a, b| a ^ b, |a, b| a ^ b;
    }

    pub(crate) fn not(&self) -> Self {
        self.xor(&Self::ones(self.width))
    }

    pub(crate) fn neg(&self) -> Self {
        self.not().add(&Self::new(self.width, 1))
    }

    pub(crate) fn neg_if(&self, negate: bool) -> Self {
        if negate { self.neg() } else { self.clone() }
    }

    pub(crate) fn abs(&self) -> Self {
        self.neg_if(self.is_negative())
    }

    pub(crate) fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    pub(crate) fn sdiv(&self, other: &Self) -> Self {
        self.abs().udiv(&other.abs()).neg_if(self.is_negative() != other.is_negative())
    }

    pub(crate) fn srem(&self, other: &Self) -> Self {
        self.abs().urem(&other.abs()).neg_if(self.is_negative())
    }

    pub(crate) fn shl(&self, amount: u32) -> Self {
        match &self.wide {
            Some(wide) => Self::from_big(self.width, &**wide << amount.min(self.width)),
            None => Self::new(self.width, self.narrow.unbounded_shl(amount)),
        }
    }

    pub(crate) fn lshr(&self, amount: u32) -> Self {
        match &self.wide {
            Some(wide) => Self::from_big(self.width, &**wide >> amount),
            None => Self::new(self.width, self.narrow.unbounded_shr(amount)),
        }
    }

    pub(crate) fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// Truncates or zero-extends.
    pub(crate) fn resize(&self, width: u32) -> Self {
        match &self.wide {
            Some(wide) => Self::from_big(width, (**wide).clone()),
            None => Self::new(width, self.narrow),
        }
    }

    /// Truncates or sign-extends.
    pub(crate) fn resize_signed(&self, width: u32) -> Self {
        if self.is_negative() { self.not().resize(width).not() } else { self.resize(width) }
    }

    pub(crate) fn resize_as(&self, width: u32, signed: bool) -> Self {
        if signed { self.resize_signed(width) } else { self.resize(width) }
    }

    /// Whether truncation to `width` keeps the value.
    pub(crate) fn fits(&self, width: u32, signed: bool) -> bool {
        self.resize(width).resize_as(self.width, signed) == *self
    }

    pub(crate) fn compare(&self, other: &Self, signed: bool) -> Ordering {
        let by_sign = if signed { other.is_negative().cmp(&self.is_negative()) } else { Ordering::Equal };
        by_sign.then_with(|| (self.narrow, &self.wide).cmp(&(other.narrow, &other.wide)))
    }

    pub(crate) fn swap_bytes(&self) -> Self {
        Self::from_bytes(self.width, (0..self.width.div_ceil(8) as usize).rev().map(|index| self.byte(index)))
    }

    pub(crate) fn reverse(&self) -> Self {
        let (padded, len) = (self.width.next_multiple_of(8), self.width.div_ceil(8) as usize);
        let bytes = (0..len).rev().map(|index| self.byte(index).reverse_bits());
        Self::from_bytes(padded, bytes).lshr(padded - self.width).resize(self.width)
    }
}

/// Hexadecimal.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.big())
    }
}
