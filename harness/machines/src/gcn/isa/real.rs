//! What the floating-point instructions compute.

use std::f64::consts::TAU;

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::float::{Format, Mode, frexp, is_signaling, ldexp, power_of_two, quiet};

/// One lane's sources. An integer source is converted, and an integer result is truncated and saturated.
#[derive(Clone, Copy)]
pub(super) struct Reals {
    pub(super) a: f64,
    pub(super) b: f64,
    pub(super) c: f64,
    /// The lane's bit of VCC.
    pub(super) flag: bool,
    pub(super) format: Format,
    pub(super) mode: Mode,
}

pub(super) type Real = fn(Reals) -> f64;

/// The number of sources and the meaning of an instruction, by its name without the types.
pub(super) fn lookup(stem: &str) -> Option<(usize, Real)> {
    Some(match stem {
        "add" => (2, |x| x.a + x.b),
        "sub" => (2, |x| x.a - x.b),
        "subrev" => (2, |x| x.b - x.a),
        "mul" => (2, |x| x.a * x.b),
        "mul_legacy" => (2, |x| if x.a == 0.0 || x.b == 0.0 { 0.0 } else { x.a * x.b }),
        "mad" | "mac" | "madak" | "madmk" => (3, mad),
        "fma" | "fmac" => (3, fma),

        "min" => (2, |x| min(x.mode, x.a, x.b)),
        "max" => (2, |x| max(x.mode, x.a, x.b)),
        "min3" => (3, |x| min(x.mode, min(x.mode, x.a, x.b), x.c)),
        "max3" => (3, |x| max(x.mode, max(x.mode, x.a, x.b), x.c)),
        "med3" => (3, median),
        "min_legacy" => (2, |x| if x.a < x.b { x.a } else { x.b }),
        "max_legacy" => (2, |x| if x.a >= x.b { x.a } else { x.b }),

        "cvt" => (1, |x| x.a),
        "cvt_flr" | "floor" => (1, |x| x.a.floor()),
        "cvt_rpi" => (1, |x| (x.a + 0.5).floor()),
        "ceil" => (1, |x| x.a.ceil()),
        "trunc" => (1, |x| x.a.trunc()),
        "rndne" => (1, |x| x.a.round_ties_even()),
        "fract" => (1, fract),
        "frexp_mant" => (1, |x| frexp(x.a).0),
        "frexp_exp" => (1, |x| frexp(x.a).1.into()),
        "ldexp" => (2, |x| ldexp(x.a, x.b as i32)),

        "rcp" | "rcp_iflag" => (1, |x| estimate(x, f64::recip)),
        "rsq" => (1, |x| estimate(x, |a| a.sqrt().recip())),
        "sqrt" => (1, |x| estimate(x, f64::sqrt)),
        "exp" => (1, |x| estimate(x, f64::exp2)),
        "log" => (1, |x| estimate(x, f64::log2)),
        "sin" => (1, |x| (x.a % 1.0 * TAU).sin()),
        "cos" => (1, |x| (x.a % 1.0 * TAU).cos()),

        "div_fmas" => (3, div_fmas),
        "div_fixup" => (3, div_fixup),
        _ => return None,
    })
}

/// Rounds twice, and never supports denormals.
fn mad(x: Reals) -> f64 {
    let flush = |value| x.format.flush(x.format.round(value));
    flush(flush(flush(x.a) * flush(x.b)) + flush(x.c))
}

fn fma(x: Reals) -> f64 {
    let sum = x.a.mul_add(x.b, x.c);
    if x.format == Format::Double || !sum.is_finite() {
        return sum;
    }
    // The product is exact. Rounding the sum to odd keeps the later rounding to the narrow format right.
    let product = x.a * x.b;
    let addend = sum - product;
    let error = (product - (sum - addend)) + (x.c - addend);
    match error {
        _ if error == 0.0 || sum.to_bits() & 1 == 1 => sum,
        ..0.0 => sum.next_down(),
        _ => sum.next_up(),
    }
}

pub(super) fn min(mode: Mode, a: f64, b: f64) -> f64 {
    pick(mode, a, b, a.total_cmp(&b).is_le())
}

pub(super) fn max(mode: Mode, a: f64, b: f64) -> f64 {
    pick(mode, a, b, a.total_cmp(&b).is_ge())
}

/// A quiet NaN loses against a number. In IEEE mode a signaling one wins.
fn pick(mode: Mode, a: f64, b: f64, prefers_first: bool) -> f64 {
    match [a, b].into_iter().find(|&value| is_signaling(value)) {
        Some(signaling) if mode.is_ieee() => quiet(signaling),
        _ if b.is_nan() || !a.is_nan() && prefers_first => a,
        _ => b,
    }
}

fn median(Reals { a, b, c, mode, .. }: Reals) -> f64 {
    if a.is_nan() || b.is_nan() || c.is_nan() {
        return min(mode, min(mode, a, b), c);
    }
    max(mode, min(mode, a, b), min(mode, max(mode, a, b), c))
}

fn fract(x: Reals) -> f64 {
    let (fraction, below_one) = (x.a - x.a.floor(), 1.0 - power_of_two(-1 - x.format.fraction_bits()));
    if fraction > below_one { below_one } else { fraction }
}

/// Hardware is within an ulp or so of this. In single precision it never supports denormals.
fn estimate(x: Reals, exact: fn(f64) -> f64) -> f64 {
    let flush = |value| if x.format == Format::Single { x.format.flush(x.format.round(value)) } else { value };
    flush(exact(flush(x.a)))
}

/// The power of two by which a division's operands are kept away from the ends of the range.
fn division_scale(format: Format) -> i32 {
    if format == Format::Double { 128 } else { 64 }
}

/// Scales `a`, which is either the denominator `b` or the numerator `c`. The flag says that only one of them changes.
pub(super) fn div_scale(Reals { a, b: denominator, c: numerator, format, .. }: Reals) -> (f64, bool) {
    let scale = division_scale(format);
    let only = |which: f64, scale| (if a == which { ldexp(a, scale) } else { a }, true);
    let is_tiny = |value: f64| value.abs() < format.smallest_normal();
    if numerator == 0.0 || denominator == 0.0 {
        (f64::NAN, false)
    } else if format.exponent(numerator) - format.exponent(denominator) >= (format.bias() + 1) / 4 * 3 {
        only(denominator, scale)
    } else if format.is_denormal(denominator) {
        (ldexp(a, scale), false)
    } else {
        match (is_tiny(denominator.recip()), is_tiny(numerator / denominator)) {
            (true, true) => only(denominator, -scale),
            (true, false) => (ldexp(a, -scale), false),
            (false, true) => only(numerator, scale),
            _ if format.exponent(numerator) <= format.fraction_bits() + 1 => (ldexp(a, scale), false),
            _ => (a, false),
        }
    }
}

/// The last step of a division, which undoes the scaling before it rounds.
fn div_fmas(x: Reals) -> f64 {
    if !x.flag {
        return fma(x);
    }
    let scale = division_scale(x.format) * if x.c.abs() >= 2.0 { 1 } else { -1 };
    if x.format != Format::Double {
        return ldexp(fma(x), scale);
    }
    let wide = |value: f64| -> Quad { Double::from_bits(value.to_bits().into()).convert(&mut false).value };
    // Rounded to odd, as in `fma`.
    let sum = wide(x.a).mul_add_r(wide(x.b), wide(x.c), Round::TowardZero);
    let odd = Quad::from_bits(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT)));
    let result: Double = odd.scalbn(scale).convert(&mut false).value;
    f64::from_bits(result.to_bits() as u64)
}

/// Gives the quotient its sign, and replaces it in the special cases.
fn div_fixup(Reals { a: quotient, b: denominator, c: numerator, format, .. }: Reals) -> f64 {
    if [numerator, denominator].iter().any(|&value| value == 0.0 || !value.is_finite()) {
        return numerator / denominator;
    }
    let underflows =
        format.exponent(numerator) - format.exponent(denominator) < -format.bias() - format.fraction_bits();
    let magnitude = match quotient {
        _ if underflows => 0.0,
        _ if quotient.is_nan() => f64::INFINITY,
        _ => quotient,
    };
    magnitude.copysign(numerator.signum() * denominator.signum())
}

/// The bit of `v_cmp_class`'s mask that stands for this value.
pub(super) fn class(format: Format, value: f64) -> u32 {
    let rank = match value.abs() {
        _ if value.is_nan() => return u32::from(!is_signaling(value)),
        0.0 => 0,
        f64::INFINITY => 3,
        _ if format.is_denormal(value) => 1,
        _ => 2,
    };
    if value.is_sign_negative() { 5 - rank } else { 6 + rank }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last step of 1 / (1 - u/2) gives a little more than 1 + u/2, which two roundings would make 1.
    #[test]
    fn a_scaled_division_rounds_once() {
        for format in [Format::Single, Format::Double] {
            let unit = power_of_two(-format.fraction_bits());
            let (a, b) = (unit * unit / 2.0 - unit / 2.0, 1.0 + unit);
            let x = Reals { a, b, c: b, flag: true, format, mode: Mode(0) };
            assert_eq!(format.round(div_fmas(x)), ldexp(b, -division_scale(format)));
        }
    }
}
