//! Correctly rounded arithmetic on the bits of each floating-point format.

use litdiff_ir::{BinaryOp, FloatType};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::Bits;

/// A format other than `ppc_fp128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format(FloatType);

/// Evaluates the body with `$soft` as the format's type.
macro_rules! with_format {
    ($format:expr, $soft:ident => $body:expr) => {
        with_format!($format, $soft, $body, Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad, PpcFp128 Quad)
    };
    ($format:expr, $soft:ident, $body:expr, $($variant:ident $ty:ty),*) => {
        match $format.0 {
            $(FloatType::$variant => {
                type $soft = $ty;
                $body
            })*
        }
    };
}

impl Format {
    pub(crate) const SINGLE: Self = Self(FloatType::Float);
    pub(crate) const DOUBLE: Self = Self(FloatType::Double);
    pub(crate) const HALF: Self = Self(FloatType::Half);

    pub(crate) fn new(ty: FloatType) -> Option<Self> {
        (ty != FloatType::PpcFp128).then_some(Self(ty))
    }

    pub(crate) fn width(self) -> u32 {
        self.0.bits()
    }

    /// The bits of the significand, with the leading one.
    pub(crate) fn precision(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32)
    }

    pub(crate) fn sign(self) -> u128 {
        1 << (self.width() - 1)
    }

    pub(crate) fn quiet_bit(self) -> u128 {
        1 << (self.precision() - 2)
    }

    /// The significand without the leading one.
    pub(crate) fn fraction(self) -> u128 {
        self.quiet_bit() * 2 - 1
    }

    pub(crate) fn infinity(self) -> u128 {
        (self.sign() - 1) & !self.fraction()
    }

    /// The leading one, which only the x87 format stores.
    fn integer_bit(self) -> u128 {
        if self.0 == FloatType::X86Fp80 { 1 << 63 } else { 0 }
    }

    fn exponent(self, bits: u128) -> u128 {
        bits & self.infinity() & !self.integer_bit()
    }

    /// The same bits, with x87's leading one made to fit the exponent.
    pub(crate) fn canonical(self, bits: u128) -> u128 {
        if self.exponent(bits) == 0 { bits & !self.integer_bit() } else { bits | self.integer_bit() }
    }

    pub(crate) fn smallest_normal(self) -> u128 {
        with_format!(self, F => F::smallest_normalized().to_bits())
    }

    pub(crate) fn magnitude(self, bits: u128) -> u128 {
        bits & !self.sign()
    }

    pub(crate) fn is_nan(self, bits: u128) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub(crate) fn is_signaling(self, bits: u128) -> bool {
        self.is_nan(bits) && bits & self.quiet_bit() == 0
    }

    pub(crate) fn is_infinite(self, bits: u128) -> bool {
        self.magnitude(bits) == self.infinity()
    }

    pub(crate) fn is_zero(self, bits: u128) -> bool {
        self.magnitude(bits) == 0
    }

    pub(crate) fn is_denormal(self, bits: u128) -> bool {
        self.exponent(bits) == 0 && !self.is_zero(bits)
    }

    /// The bit of `llvm.is.fpclass`'s mask for this value.
    pub(crate) fn class(self, bits: u128) -> u32 {
        let rank = match () {
            () if self.is_nan(bits) => return if self.is_signaling(bits) { 1 } else { 2 },
            () if self.is_zero(bits) => 0,
            () if self.is_denormal(bits) => 1,
            () if self.is_infinite(bits) => 3,
            () => 2,
        };
        if bits & self.sign() == 0 { 64 << rank } else { 32 >> rank }
    }

    /// Every format's numbers are exact in the widest.
    pub(crate) fn widen(self, bits: u128) -> Quad {
        with_format!(self, F => F::from_bits(bits).convert(&mut false).value)
    }

    pub(crate) fn narrow(self, value: Quad) -> u128 {
        with_format!(self, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
    }

    pub(crate) fn nearest(self, value: f64) -> u128 {
        self.narrow(Self::DOUBLE.widen(value.to_bits().into()))
    }

    pub(crate) fn to_f64(self, bits: u128) -> f64 {
        f64::from_bits(Self::DOUBLE.narrow(self.widen(bits)) as u64)
    }

    /// The result, and whether it is exact.
    pub(crate) fn binary(self, op: BinaryOp, a: u128, b: u128) -> (u128, bool) {
        with_format!(self, F => {
            let (a, b) = (F::from_bits(a), F::from_bits(b));
            rounded(match op {
                BinaryOp::FAdd => a + b,
                BinaryOp::FSub => a - b,
                BinaryOp::FMul => a * b,
                BinaryOp::FDiv => a / b,
                _ => a.c_fmod(b),
            })
        })
    }

    pub(crate) fn fma(self, [a, b, c]: [u128; 3]) -> u128 {
        with_format!(self, F => F::from_bits(a).mul_add(F::from_bits(b), F::from_bits(c)).value.to_bits())
    }

    pub(crate) fn scale(self, bits: u128, exponent: i32) -> u128 {
        with_format!(self, F => F::from_bits(bits).scalbn(exponent).to_bits())
    }

    pub(crate) fn sqrt(self, bits: u128) -> u128 {
        if self.is_zero(bits) || bits == self.infinity() {
            return bits;
        } else if bits > self.infinity() {
            return self.infinity() | self.quiet_bit();
        }
        // The root gets at least 119 bits, and the lowest also says whether anything is left over.
        let (significand, exponent) = decompose(self.widen(bits));
        let shift = 126 + (exponent & 1);
        let square = num_bigint::BigUint::from(significand) << shift;
        let root = square.sqrt();
        let sticky = u128::from(&root * &root != square);
        self.scaled_integer(Bits::from_big(128, root).low() | sticky, (exponent - shift) / 2)
    }

    fn scaled_integer(self, integer: u128, exponent: i32) -> u128 {
        // Rounding to odd first keeps the second rounding right, and a narrow format from overflowing in between.
        if self.0 == FloatType::Fp128 {
            return Quad::from_u128(integer).value.scalbn(exponent).to_bits();
        }
        let excess = (128 - integer.leading_zeros()).saturating_sub(113);
        let odd = integer >> excess | u128::from(integer.trailing_zeros() < excess);
        self.narrow(Quad::from_u128(odd).value.scalbn(exponent + excess as i32))
    }

    /// `sitofp` or `uitofp`.
    pub(crate) fn convert_integer(self, value: &Bits, signed: bool) -> u128 {
        let negative = signed && value.is_negative();
        let magnitude = value.neg_if(negative);
        let excess = magnitude.significant().saturating_sub(128);
        let top = magnitude.lshr(excess).low() | u128::from(magnitude.trailing_zeros() < excess);
        self.scaled_integer(top, excess as i32) | if negative { self.sign() } else { 0 }
    }

    /// Rounds a number to a signed integer of `width + 2` bits. One too large for that gives one too large for `width`.
    pub(crate) fn to_integer(self, bits: u128, round: Round, width: u32) -> Bits {
        let value = self.widen(bits).round_to_integral(round).value;
        let magnitude = if value.is_zero() {
            Bits::zero(width + 2)
        } else if value.ilogb() >= width as i32 {
            Bits::new(width + 2, 1).shl(width)
        } else {
            let (significand, exponent) = decompose(value);
            Bits::new(width + 2, significand >> (-exponent).max(0)).shl(exponent.max(0) as u32)
        };
        magnitude.neg_if(value.is_negative())
    }
}

fn rounded(result: StatusAnd<impl Float>) -> (u128, bool) {
    (result.value.to_bits(), !result.status.contains(Status::INEXACT))
}

/// The magnitude of a finite number other than zero, as 113 bits and a power of two.
fn decompose(value: Quad) -> (u128, i32) {
    let exponent = value.ilogb() - 112;
    (value.abs().scalbn(-exponent).to_u128(128).value, exponent)
}
