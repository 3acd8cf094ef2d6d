//! Floating-point formats and the mode register.
//!
//! Every format is computed in `f64`, which holds its values exactly, signaling NaNs too. For the basic operations,
//! rounding first to `f64` and then to a narrower format gives the same result as rounding once.

const QUIET: u64 = 1 << 51;
const INFINITY: u64 = f64::INFINITY.to_bits();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gcn) enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub(super) fn fraction_bits(self) -> i32 {
        [10, 23, 52][self as usize]
    }

    pub(super) fn bias(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    fn sign_bit(self) -> u32 {
        [15, 31, 63][self as usize]
    }

    fn infinity(self) -> u64 {
        (2 * self.bias() as u64 + 1) << self.fraction_bits()
    }

    pub(super) fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.bias())
    }

    pub(in crate::gcn) fn widen(self, bits: u64) -> f64 {
        let sign = (bits >> self.sign_bit() & 1) << 63;
        let magnitude = bits & ((1 << self.sign_bit()) - 1);
        let aligned = magnitude << (52 - self.fraction_bits());
        if magnitude >= self.infinity() {
            return f64::from_bits(sign | INFINITY | aligned);
        }
        match self {
            Self::Half => f64::from_bits(sign | aligned) * power_of_two(1023 - self.bias()),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Rounds to nearest. A NaN keeps the top of its payload.
    pub(in crate::gcn) fn narrow(self, value: f64) -> u64 {
        let sign = value.to_bits() >> 63 << self.sign_bit();
        match self {
            _ if value.is_nan() => {
                sign | self.infinity() | (value.to_bits() & (2 * QUIET - 1)) >> (52 - self.fraction_bits())
            }
            Self::Half => half(value, f64::round_ties_even).min(self.infinity()) | sign,
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub(super) fn round(self, value: f64) -> f64 {
        self.widen(self.narrow(value))
    }

    pub(super) fn is_denormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.smallest_normal()
    }

    pub(super) fn flush(self, value: f64) -> f64 {
        if self.is_denormal(value) { 0f64.copysign(value) } else { value }
    }

    /// The exponent field of a finite number.
    pub(super) fn exponent(self, value: f64) -> i32 {
        (unbiased_exponent(value) + self.bias()).max(0)
    }
}

/// The bits of a half of this magnitude. They go beyond infinity's if it is too large.
fn half(value: f64, round: fn(f64) -> f64) -> u64 {
    let exponent = unbiased_exponent(value).clamp(-14, 16);
    (((exponent + 14) as u64) << 10) + round(value.abs() * power_of_two(10 - exponent)).min(2048.0) as u64
}

pub(super) fn half_toward_zero(value: f64) -> u64 {
    if !value.is_finite() {
        return Format::Half.narrow(quiet(value));
    }
    half(value, f64::trunc).min(Format::Half.infinity() - 1) | value.to_bits() >> 63 << 15
}

fn unbiased_exponent(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

/// For an exponent in the normal range.
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A number in `[0.5, 1)` and its exponent. Zeros, infinities and NaNs stay as they are.
pub(super) fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let boost = if value.is_normal() { 0 } else { 64 };
    let normal = value * power_of_two(boost);
    (f64::from_bits(normal.to_bits() & !INFINITY | 0.5f64.to_bits()), unbiased_exponent(normal) + 1 - boost)
}

pub(super) fn ldexp(value: f64, exponent: i32) -> f64 {
    let (fraction, own) = frexp(value);
    let total = own.saturating_add(exponent).clamp(-1100, 1100);
    // The first product is exact, so only the second rounds.
    fraction * power_of_two(total / 2) * power_of_two(total - total / 2)
}

pub(super) fn is_signaling(value: f64) -> bool {
    value.is_nan() && value.to_bits() & QUIET == 0
}

pub(super) fn quiet(value: f64) -> f64 {
    if value.is_nan() { f64::from_bits(value.to_bits() | QUIET) } else { value }
}

/// The MODE register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::gcn) struct Mode(pub(in crate::gcn) u32);

impl Mode {
    /// `float_mode` has two bits each for rounding in single and in the other formats, then for their denormals.
    pub(in crate::gcn) fn new(float_mode: u32, dx10_clamp: bool, ieee: bool) -> Self {
        Self(float_mode | u32::from(dx10_clamp) << 8 | u32::from(ieee) << 9)
    }

    pub(in crate::gcn) fn rounds_to_nearest(self) -> bool {
        self.0 & 0xf == 0
    }

    pub(super) fn clamps_nan_to_zero(self) -> bool {
        self.0 >> 8 & 1 != 0
    }

    pub(super) fn is_ieee(self) -> bool {
        self.0 >> 9 & 1 != 0
    }

    fn denormals(self, format: Format) -> u32 {
        self.0 >> if format == Format::Single { 4 } else { 6 }
    }

    pub(super) fn flushes_inputs(self, format: Format) -> bool {
        self.denormals(format) & 1 == 0
    }

    pub(super) fn flushes_results(self, format: Format) -> bool {
        self.denormals(format) & 2 == 0
    }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{Double, Half};
    use rustc_apfloat::{Float, FloatConvert, Round};

    use super::*;

    #[test]
    fn halves_round_as_the_standard_says() {
        let reference = |value: f64, round| {
            let half: Half = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
            half.to_bits() as u64
        };
        for bits in 0..=0xffff {
            let value = Format::Half.widen(bits);
            assert_eq!(Format::Half.narrow(value), bits);
            let midpoint = value.midpoint(Format::Half.widen(bits + 1));
            for near in [midpoint, midpoint.next_up(), midpoint.next_down(), value * 1.0003, value * 1e9] {
                if !near.is_nan() {
                    assert_eq!(Format::Half.narrow(near), reference(near, Round::NearestTiesToEven), "{near}");
                    assert_eq!(half_toward_zero(near), reference(near, Round::TowardZero), "{near}");
                }
            }
        }
    }
}
