//! The types of values in a DAG.

use std::fmt;

/// What the bits of a scalar or a lane mean.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Nothing that a register holds.
    Void,
    /// An integer, or a pointer.
    Int,
    /// An IEEE 754 binary number.
    Float,
    /// The upper half of a single-precision number.
    BFloat,
}

/// A scalar or vector type, packed into one word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(u32);

impl Ty {
    /// The largest size of a value, in bits. Legalization may round up and double it.
    pub(crate) const MAX_SIZE: u32 = 1 << 14;
    /// The most lanes in a vector.
    pub(crate) const MAX_LANES: u32 = 1 << 12;

    pub const VOID: Ty = Ty(0);
    pub const I1: Ty = Ty::int(1);
    pub const I8: Ty = Ty::int(8);
    pub const I16: Ty = Ty::int(16);
    pub const I32: Ty = Ty::int(32);
    pub const I64: Ty = Ty::int(64);
    pub const I128: Ty = Ty::int(128);
    pub const F16: Ty = Ty::float(16);
    pub const F32: Ty = Ty::float(32);
    pub const F64: Ty = Ty::float(64);
    pub const F128: Ty = Ty::float(128);
    pub(crate) const BF16: Ty = Ty::new(Kind::BFloat, 16, 0);
    /// The processor's condition flags.
    pub const FLAGS: Ty = Ty::new(Kind::Void, 1, 0);

    /// A scalar if `lanes` is 0.
    pub const fn new(kind: Kind, bits: u32, lanes: u32) -> Ty {
        debug_assert!(bits < 1 << 16 && lanes < 1 << 14);
        Ty((kind as u32) << 30 | lanes << 16 | bits)
    }

    pub const fn int(bits: u32) -> Ty {
        Ty::new(Kind::Int, bits, 0)
    }

    pub const fn float(bits: u32) -> Ty {
        Ty::new(Kind::Float, bits, 0)
    }

    pub(crate) const fn kind(self) -> Kind {
        match self.0 >> 30 {
            0 => Kind::Void,
            1 => Kind::Int,
            2 => Kind::Float,
            _ => Kind::BFloat,
        }
    }

    /// The width of a scalar, or of one lane.
    pub const fn bits(self) -> u32 {
        self.0 & 0xffff
    }

    /// 1 for a scalar.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> 16 & 0x3fff } else { 1 }
    }

    /// The width of the whole value.
    pub const fn size(self) -> u32 {
        self.bits() * self.lanes()
    }

    /// The bytes that a store writes.
    pub const fn bytes(self) -> u32 {
        self.size().div_ceil(8)
    }

    pub const fn is_vector(self) -> bool {
        self.0 & 0x3fff_0000 != 0
    }

    /// An integer, or a vector of them.
    pub const fn is_int(self) -> bool {
        matches!(self.kind(), Kind::Int)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float | Kind::BFloat)
    }

    /// The type of one lane; a scalar's own.
    pub const fn lane(self) -> Ty {
        self.vector(0)
    }

    /// So many lanes of this scalar, or of this vector's lane type.
    pub const fn vector(self, lanes: u32) -> Ty {
        Ty::new(self.kind(), self.bits(), lanes)
    }

    /// The same shape, with `lane` in each lane.
    pub const fn with_lane(self, lane: Ty) -> Ty {
        Ty(self.0 & 0x3fff_0000 | lane.lane().0)
    }

    /// The same shape, with integers of that width.
    pub const fn with_bits(self, bits: u32) -> Ty {
        self.with_lane(Ty::int(bits))
    }

    /// The same shape and width, with integers.
    pub const fn as_int(self) -> Ty {
        self.with_bits(self.bits())
    }

    /// Half the lanes of a vector, or half the bits of an integer.
    pub const fn half(self) -> Ty {
        if self.is_vector() { self.vector(self.lanes() / 2) } else { Ty::int(self.bits() / 2) }
    }

    /// Ones in each bit of a lane, as far as 64 bits go.
    pub const fn mask(self) -> u64 {
        low_bits(self.bits())
    }

    /// The bits of a float below its exponent.
    pub const fn fraction_bits(self) -> u32 {
        match (self.kind(), self.bits()) {
            (Kind::BFloat, _) => 7,
            (_, 16) => 10,
            (_, 32) => 23,
            (_, 64) => 52,
            _ => 112,
        }
    }

    pub(crate) const fn exponent_bits(self) -> u32 {
        self.bits() - 1 - self.fraction_bits()
    }

    /// The exponent field of 1.0, and the exponent of the greatest number.
    pub(crate) const fn exponent_bias(self) -> u32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    /// The bits of positive infinity.
    pub const fn infinity(self) -> u128 {
        (low_bits(self.exponent_bits()) as u128) << self.fraction_bits()
    }

    pub(crate) const fn encode(self) -> u32 {
        self.0
    }

    pub(crate) const fn decode(word: u32) -> Ty {
        Ty(word)
    }
}

/// Ones in the `count` lowest bits.
pub const fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The `bits` lowest bits of `value`, read as a signed number.
pub const fn sign_extend(value: u64, bits: u32) -> i64 {
    let spare = 64u32.saturating_sub(bits);
    (value << spare) as i64 >> spare
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes())?;
        }
        match self.kind() {
            Kind::Void => f.write_str(if *self == Ty::FLAGS { "flags" } else { "void" }),
            Kind::Int => write!(f, "i{}", self.bits()),
            Kind::Float => write!(f, "f{}", self.bits()),
            Kind::BFloat => f.write_str("bf16"),
        }
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
