//! The C library's functions that the vector unit can estimate, and the operations that `afn` lets it.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Op, Value};

use super::float::{fma, ldexp, times};
use crate::tables::node;

/// The exponent of the least normal single. The estimates take anything less for zero, and give that for it.
const LEAST_EXPONENT: i32 = -126;

pub(crate) fn call<'b>(name: &str, args: &[Value<'b>], has_denormals: bool) -> Option<Value<'b>> {
    let turns = |x: Value<'b>| times(x, 1.0 / TAU).unary(node::FRACT);
    Some(match (name, args) {
        ("ldexpf" | "ldexp", &[x, exponent]) => ldexp(x, exponent),
        ("sinf", &[x]) => turns(x).unary(node::SIN_TURNS),
        ("cosf", &[x]) => turns(x).unary(node::COS_TURNS),
        ("exp2f", &[x]) => exp2(x, has_denormals),
        ("expf", &[x]) => exp2_of_product(x, LOG2_E),
        ("exp10f", &[x]) => exp2_of_product(x, LOG2_10),
        ("log2f", &[x]) => log2(x, has_denormals),
        ("logf", &[x]) => times(log2(x, has_denormals), LN_2),
        ("log10f", &[x]) => times(log2(x, has_denormals), LOG10_2),
        ("powf", &[x, y]) => power(x, y, has_denormals),
        ("__powisf2", &[x, count]) => {
            let magnitude = power(x.unary(Op::FAbs), count.convert(Op::SIntToFloat, Ty::F32), has_denormals);
            (magnitude.as_int() | x.as_int() & count.shl(31)).bitcast(Ty::F32)
        }
        _ => return None,
    })
}

fn either<'b>(truth: Value<'b>, ty: Ty, number: i64) -> Value<'b> {
    truth.select(truth.builder().constant(ty, number), truth.builder().constant(ty, 0))
}

fn exp2(x: Value<'_>, has_denormals: bool) -> Value<'_> {
    if !has_denormals {
        return x.unary(node::EXP2);
    }
    let is_small = x.compare(Cond::FOLt, LEAST_EXPONENT);
    ldexp(x.binary(Op::FAdd, either(is_small, Ty::F32, 64)).unary(node::EXP2), either(is_small, Ty::I32, -64))
}

fn log2(x: Value<'_>, has_denormals: bool) -> Value<'_> {
    if !has_denormals {
        return x.unary(node::LOG2);
    }
    let is_small = x.compare(Cond::FOLt, x.builder().float(Ty::F32, 2f64.powi(LEAST_EXPONENT)));
    ldexp(x, either(is_small, Ty::I32, 32)).unary(node::LOG2).binary(Op::FSub, either(is_small, Ty::F32, 32))
}

/// The product is kept in two parts, as its rounding error would grow with its whole part.
fn exp2_of_product(x: Value<'_>, factor: f64) -> Value<'_> {
    let (b, leading) = (x.builder(), f64::from(factor as f32));
    let product = times(x, leading);
    let error = fma(x, b.float(Ty::F32, factor - leading), fma(x, b.float(Ty::F32, leading), product.unary(Op::FNeg)));
    let whole = product.unary(Op::FRint);
    let fraction = product.binary(Op::FSub, whole).binary(Op::FAdd, error);
    let result = ldexp(fraction.unary(node::EXP2), whole.convert(Op::FloatToSInt, Ty::I32));
    product.unary(Op::FAbs).compare(Cond::FOLt, 256).select(result, product.unary(node::EXP2))
}

fn power<'b>(x: Value<'b>, y: Value<'b>, has_denormals: bool) -> Value<'b> {
    let (base, infinity) = (x.unary(Op::FAbs), x.builder().float(Ty::F32, f64::INFINITY));
    let estimate = exp2(y.binary(Op::FMul, log2(base, has_denormals)), has_denormals);
    let is_one =
        y.compare(Cond::FOEq, 0) | x.compare(Cond::FOEq, 1) | base.compare(Cond::FOEq, 1) & y.compare(Cond::FOrd, y);
    let magnitude = is_one.select(x.like(1), estimate);
    let is_whole = |value: Value<'b>| value.compare(Cond::FOEq, value.unary(Op::FTrunc));
    let is_odd = is_whole(y) & !is_whole(times(y, 0.5));
    let is_complex = x.compare(Cond::FOLt, 0) & base.compare(Cond::FOLt, infinity) & !is_whole(y);
    is_complex
        .select(x.builder().float(Ty::F32, f64::NAN), is_odd.select(magnitude.binary(Op::FCopySign, x), magnitude))
}

pub(crate) fn approximate<'b>(op: Op, args: &[Value<'b>]) -> Option<Value<'b>> {
    let ty = args[0].ty();
    match (op, args) {
        _ if ty == Ty::F16 && !args[0].legality().has_type(ty) => {
            Some(approximate(op, &args.iter().map(|arg| arg.to_format(Ty::F32)).collect::<Vec<_>>())?.to_format(ty))
        }
        (Op::FSqrt, &[x]) if matches!(ty, Ty::F16 | Ty::F32) => Some(x.unary(node::APPROXIMATE_SQRT)),
        (Op::FDiv, [_, y]) if y.is_constant() => None,
        (Op::FDiv, &[x, y]) if matches!(ty, Ty::F16 | Ty::F32) => {
            let inverse =
                y.of(node::APPROXIMATE_SQRT).map_or_else(|| y.unary(node::RCP), |[square]| square.unary(node::RSQ));
            Some(if x.float() == Some(1.0) { inverse } else { x.binary(Op::FMul, inverse) })
        }
        // The estimate has only half of a double's digits.
        (Op::FDiv, &[x, y]) if ty == Ty::F64 => {
            let minus_y = y.unary(Op::FNeg);
            let inverse = (0..2).fold(y.unary(node::RCP), |rough, _| fma(fma(minus_y, rough, y.like(1)), rough, rough));
            let quotient = x.binary(Op::FMul, inverse);
            Some(fma(fma(minus_y, quotient, x), inverse, quotient))
        }
        _ => None,
    }
}
