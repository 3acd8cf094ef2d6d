//! Soft floating point, under libgcc's names and SPARC's.

use std::cmp::Ordering;

use litdiff_ir::FloatType;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::Scalar::{self, Signed, Unsigned};
use super::formats::{closed, in_format, narrow, widen};
use super::libm::transcendental;
use super::{Function, integer_mode, signed};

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

pub(super) fn find(name: &str) -> Option<Function> {
    let (half, single) = (FloatType::Half, FloatType::Float);
    match name {
        "__gnu_h2f_ieee" => {
            Function::pure(Scalar::Float(single), &[Unsigned(16)], move |x| narrow(widen(x[0], half), single))
        }
        "__gnu_f2h_ieee" => {
            Function::pure(Unsigned(16), &[Scalar::Float(single)], move |x| narrow(widen(x[0], single), half))
        }
        _ if let Some(operation) = name.strip_prefix("_Q_").or(name.strip_prefix("_Qp_")) => sparc_quad(operation),
        _ => soft_float(name.strip_prefix("__")?.trim_end_matches(['2', '3'])),
    }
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
