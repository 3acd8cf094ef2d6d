//! The functions of `math.h`.

use std::cmp::Ordering;

use litdiff_ir::FloatType;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::Function;
use super::Scalar::{self, Signed};
use super::formats::{closed, in_format, narrow, widen};
use crate::cpu::arch::Arch;

pub(super) fn find(name: &str, arch: &Arch) -> Option<Function> {
    let suffixes =
        [("", FloatType::Double), ("f", FloatType::Float), ("l", FloatType::Fp128), ("f128", FloatType::Fp128)];
    suffixes.into_iter().filter(|&(suffix, _)| suffix != "l" || !arch.passes_x87_values).find_map(|(suffix, format)| {
        let base = name.strip_suffix(suffix)?;
        exact(base, format, 8 * arch.word as u32).or_else(|| transcendental(base, format))
    })
}

/// The functions whose result IEEE 754 fixes. `long` has `word` bits.
fn exact(name: &str, format: FloatType, word: u32) -> Option<Function> {
    let float = Scalar::Float(format);
    let to_integral = |round| closed(format, 1, move |x| x[0].round_to_integral(round).value);
    let to_integer = |bits: u32, round| {
        Function::pure(Signed(bits), &[float], move |x| {
            widen(x[0], format).to_i128_r(bits as usize, round, &mut false).value as u128
        })
    };
    // A NaN loses to a number, and the zeros are ordered.
    let pick = |wanted: Ordering| {
        closed(format, 2, move |x| {
            let order = x[0].partial_cmp(&x[1]).map(|order| order.then(x[1].is_negative().cmp(&x[0].is_negative())));
            if x[1].is_nan() || order == Some(wanted) { x[0] } else { x[1] }
        })
    };
    match name {
        "floor" => to_integral(Round::TowardNegative),
        "ceil" => to_integral(Round::TowardPositive),
        "trunc" => to_integral(Round::TowardZero),
        "round" => to_integral(Round::NearestTiesToAway),
        "rint" | "nearbyint" | "roundeven" => to_integral(Round::NearestTiesToEven),
        "lrint" => to_integer(word, Round::NearestTiesToEven),
        "llrint" => to_integer(64, Round::NearestTiesToEven),
        "lround" => to_integer(word, Round::NearestTiesToAway),
        "llround" => to_integer(64, Round::NearestTiesToAway),
        "fmin" | "fminimum_num" => pick(Ordering::Less),
        "fmax" | "fmaximum_num" => pick(Ordering::Greater),
        "fminimum" => closed(format, 2, |x| x[0].minimum(x[1])),
        "fmaximum" => closed(format, 2, |x| x[0].maximum(x[1])),
        "fmod" => closed(format, 2, |x| x[0].c_fmod(x[1]).value),
        "fabs" => Function::pure(float, &[float], move |x| in_format!(format, F => F::from_bits(x[0]).abs().to_bits())),
        "copysign" => Function::pure(
            float,
            &[float; 2],
            move |x| in_format!(format, F => F::from_bits(x[0]).copy_sign(F::from_bits(x[1])).to_bits()),
        ),
        "fma" => Function::pure(
            float,
            &[float; 3],
            move |x| in_format!(format, F => F::from_bits(x[0]).mul_add(F::from_bits(x[1]), F::from_bits(x[2])).value.to_bits()),
        ),
        "ldexp" => Function::pure(
            float,
            &[float, Signed(32)],
            move |x| in_format!(format, F => F::from_bits(x[0]).scalbn(x[1] as i32).to_bits()),
        ),
        _ => None,
    }
}

/// The host's own, in double precision.
pub(super) fn transcendental(name: &str, format: FloatType) -> Option<Function> {
    let (arity, op): (usize, fn(f64, f64) -> f64) = match name {
        _ if format == FloatType::Fp128 => return None,
        "sqrt" => (1, |x, _| x.sqrt()),
        "cbrt" => (1, |x, _| x.cbrt()),
        "exp" => (1, |x, _| x.exp()),
        "exp2" => (1, |x, _| x.exp2()),
        "exp10" => (1, |x, _| 10f64.powf(x)),
        "log" => (1, |x, _| x.ln()),
        "log2" => (1, |x, _| x.log2()),
        "log10" => (1, |x, _| x.log10()),
        "sin" => (1, |x, _| x.sin()),
        "cos" => (1, |x, _| x.cos()),
        "tan" => (1, |x, _| x.tan()),
        "asin" => (1, |x, _| x.asin()),
        "acos" => (1, |x, _| x.acos()),
        "atan" => (1, |x, _| x.atan()),
        "sinh" => (1, |x, _| x.sinh()),
        "cosh" => (1, |x, _| x.cosh()),
        "tanh" => (1, |x, _| x.tanh()),
        "pow" => (2, f64::powf),
        "atan2" => (2, f64::atan2),
        _ => return None,
    };
    let host = |value: Quad| f64::from_bits(narrow(value, FloatType::Double) as u64);
    closed(format, arity, move |x| widen(op(host(x[0]), host(x[arity - 1])).to_bits().into(), FloatType::Double))
}
