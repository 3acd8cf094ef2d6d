//! Soft floating point, and libm.
//!
//! Basic arithmetic is done in quadruple precision and rounded again. With over twice the digits of the narrower
//! formats, that gives the correctly rounded result.

use std::cmp::Ordering;

use litdiff_ir::FloatType;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::Scalar::{self, Signed, Unsigned};
use super::{Function, integer_mode, signed};
use crate::cpu::arch::Arch;

/// Evaluates `$body` with `$F` as the type of that format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatType::Half => {
                type $F = Half;
                $body
            }
            FloatType::BFloat => {
                type $F = BFloat;
                $body
            }
            FloatType::Float => {
                type $F = Single;
                $body
            }
            FloatType::Double => {
                type $F = Double;
                $body
            }
            _ => {
                type $F = Quad;
                $body
            }
        }
    };
}

fn widen(bits: u128, format: FloatType) -> Quad {
    in_format!(format, F => F::from_bits(bits).convert(&mut false).value)
}

fn narrow(value: Quad, format: FloatType) -> u128 {
    in_format!(format, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}

/// Takes the name of one of libgcc's floating-point modes off the end of `name`.
fn float_mode(name: &str) -> Option<(&str, FloatType)> {
    let modes = [
        ("hf", FloatType::Half),
        ("bf", FloatType::BFloat),
        ("sf", FloatType::Float),
        ("df", FloatType::Double),
        ("tf", FloatType::Fp128),
    ];
    modes.into_iter().find_map(|(mode, format)| Some((name.strip_suffix(mode)?, format)))
}

pub(super) fn find(name: &str, arch: &Arch) -> Option<Function> {
    let (half, single) = (FloatType::Half, FloatType::Float);
    match name {
        "__gnu_h2f_ieee" => {
            Function::pure(Scalar::Float(single), &[Unsigned(16)], move |x| narrow(widen(x[0], half), single))
        }
        "__gnu_f2h_ieee" => {
            Function::pure(Unsigned(16), &[Scalar::Float(single)], move |x| narrow(widen(x[0], single), half))
        }
        _ if let Some(operation) = name.strip_prefix("_Q_").or(name.strip_prefix("_Qp_")) => sparc_quad(operation),
        _ if let Some(name) = name.strip_prefix("__") => {
            soft_float(name.trim_end_matches(['2', '3'])).or_else(|| libm(name, arch))
        }
        _ => libm(name, arch),
    }
}

/// An operation on `arity` values of `format` that gives one.
fn closed(format: FloatType, arity: usize, op: impl Fn(&[Quad]) -> Quad + 'static) -> Option<Function> {
    let body = move |x: &[u128]| narrow(op(&x.iter().map(|&bits| widen(bits, format)).collect::<Vec<_>>()), format);
    Function::pure(Scalar::Float(format), &vec![Scalar::Float(format); arity], body)
}

fn soft_float(name: &str) -> Option<Function> {
    if let Some((rest, bits)) = integer_mode(name) {
        return match float_mode(rest)? {
            ("fix", format) => Function::pure(Signed(bits), &[Scalar::Float(format)], move |x| {
                widen(x[0], format).to_i128(bits as usize).value as u128
            }),
            ("fixuns", format) => Function::pure(Unsigned(bits), &[Scalar::Float(format)], move |x| {
                widen(x[0], format).to_u128(bits as usize).value
            }),
            _ => None,
        };
    }
    let (operation, format) = float_mode(name)?;
    let float = Scalar::Float(format);
    // The result has the sign of the comparison, or `unordered` for a NaN.
    let compare = |unordered: i128| {
        Function::pure(Signed(32), &[float; 2], move |x| {
            widen(x[0], format).partial_cmp(&widen(x[1], format)).map_or(unordered, |order| order as i128) as u128
        })
    };
    match (operation, integer_mode(operation), float_mode(operation)) {
        ("add", ..) => closed(format, 2, |x| (x[0] + x[1]).value),
        ("sub", ..) => closed(format, 2, |x| (x[0] - x[1]).value),
        ("mul", ..) => closed(format, 2, |x| (x[0] * x[1]).value),
        ("div", ..) => closed(format, 2, |x| (x[0] / x[1]).value),
        ("eq" | "ne" | "lt" | "le", ..) => compare(1),
        ("gt" | "ge", ..) => compare(-1),
        ("unord", ..) => {
            Function::pure(Signed(32), &[float; 2], move |x| x.iter().any(|&bits| widen(bits, format).is_nan()).into())
        }
        ("sqrt", ..) => transcendental("sqrt", format),
        (_, Some(("float", bits)), _) => Function::pure(
            float,
            &[Signed(bits)],
            move |x| in_format!(format, F => F::from_i128(signed(x[0], bits)).value.to_bits()),
        ),
        (_, Some(("floatun", bits)), _) => Function::pure(
            float,
            &[Unsigned(bits)],
            move |x| in_format!(format, F => F::from_u128(x[0]).value.to_bits()),
        ),
        (_, _, Some(("extend" | "trunc", from))) => {
            Function::pure(float, &[Scalar::Float(from)], move |x| narrow(widen(x[0], from), format))
        }
        _ => None,
    }
}

/// SPARC's own names for the operations on `fp128`.
fn sparc_quad(operation: &str) -> Option<Function> {
    let quads = [Scalar::Float(FloatType::Fp128); 2];
    let order = |x: &[u128]| Quad::from_bits(x[0]).partial_cmp(&Quad::from_bits(x[1]));
    let test =
        |holds: fn(Option<Ordering>) -> bool| Function::pure(Signed(32), &quads, move |x| holds(order(x)).into());
    let usual_name = match operation {
        "cmp" => {
            return Function::pure(Signed(32), &quads, move |x| {
                order(x).map_or(3, |order| [1, 0, 2][(order as i8 + 1) as usize])
            });
        }
        "feq" => return test(|order| order.is_some_and(Ordering::is_eq)),
        "fne" => return test(|order| order.is_none_or(Ordering::is_ne)),
        "flt" => return test(|order| order.is_some_and(Ordering::is_lt)),
        "fle" => return test(|order| order.is_some_and(Ordering::is_le)),
        "fgt" => return test(|order| order.is_some_and(Ordering::is_gt)),
        "fge" => return test(|order| order.is_some_and(Ordering::is_ge)),
        "stoq" => "extendsftf",
        "dtoq" => "extenddftf",
        "qtos" => "trunctfsf",
        "qtod" => "trunctfdf",
        "itoq" => "floatsitf",
        "utoq" | "uitoq" => "floatunsitf",
        "lltoq" | "xtoq" => "floatditf",
        "ulltoq" | "uxtoq" => "floatunditf",
        "qtoi" => "fixtfsi",
        "qtou" | "qtoui" => "fixunstfsi",
        "qtoll" | "qtox" => "fixtfdi",
        "qtoull" | "qtoux" => "fixunstfdi",
        _ => &format!("{operation}tf"),
    };
    soft_float(usual_name)
}

fn libm(name: &str, arch: &Arch) -> Option<Function> {
    let suffixes =
        [("", FloatType::Double), ("f", FloatType::Float), ("l", FloatType::Fp128), ("f128", FloatType::Fp128)];
    suffixes.into_iter().find_map(|(suffix, format)| {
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
fn transcendental(name: &str, format: FloatType) -> Option<Function> {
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
        "pow" => (2, f64::powf),
        "atan2" => (2, f64::atan2),
        _ => return None,
    };
    let host = |value: Quad| f64::from_bits(narrow(value, FloatType::Double) as u64);
    closed(format, arity, move |x| widen(op(host(x[0]), host(x[arity - 1])).to_bits().into(), FloatType::Double))
}
