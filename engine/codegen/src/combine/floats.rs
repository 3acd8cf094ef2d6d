//! Identities of floats that hold for every number. They may change which NaN comes out, as arithmetic may.

use super::Combiner;
use crate::dag::{Cond, Expr, Extension, Op, Value};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (x, y) = (*e.args.first()?, e.args[e.args.len().min(2) - 1]);
    let negated = |value: Value<'b>| value.of(FNeg).map(|[inner]| inner);
    let is = |value: Value<'b>, number: f64| value.float().is_some_and(|own| own.to_bits() == number.to_bits());
    let digits = |float: crate::Ty| float.fraction_bits() + 1;
    Some(match (e.op, x.op()) {
        (FNeg, FNeg) => x.arg(0),
        (FAbs | FCopySign, FNeg | FAbs | FCopySign) => e.redo(e.ty, &[&[x.arg(0)], &e.args[1..]].concat()),
        // Legalization writes some operations with the ones that these would undo.
        _ if c.legal.is_some() => return None,
        (FNeg | FAbs, Bitcast)
            if x.arg(0).ty().is_int() && !x.arg(0).ty().is_vector() && x.ty().size() <= 64 && c.has_one_use(x) =>
        {
            let signs = e.builder.constant(e.ty.as_int(), 0).sign_bit().bitcast(x.arg(0).ty());
            (if e.op == FNeg { x.arg(0) ^ signs } else { x.arg(0) & !signs }).bitcast(e.ty)
        }
        (FAdd, _) if is(y, -0.0) => x,
        (FSub, _) if is(y, 0.0) => x,
        (FSub, _) if is(x, -0.0) => y.unary(FNeg),
        (FMul | FDiv, _) if is(y, 1.0) => x,
        (FMul | FDiv, _) if is(y, -1.0) => x.unary(FNeg),
        (FMul, _) if is(y, 2.0) => x.binary(FAdd, x),
        (FAdd, _) if let Some(y) = negated(y) => x.binary(FSub, y),
        (FAdd, FNeg) => y.binary(FSub, x.arg(0)),
        (FSub, _) if let Some(y) = negated(y) => x.binary(FAdd, y),
        (FMul | FDiv | Fma, FNeg) if y.is_constant() || y.op() == FNeg => {
            e.redo(e.ty, &[&[x.arg(0), y.unary(FNeg)], &e.args[2..]].concat())
        }
        (FDiv, _) if let Some(bits) = y.float_bits() => {
            let (field, bias) =
                (bits >> e.ty.fraction_bits() & crate::ty::low_bits(e.ty.exponent_bits()), e.ty.exponent_bias());
            // Only a power of two has an exact reciprocal.
            let is_exact = bits.trailing_zeros() >= e.ty.fraction_bits() && (1..2 * u64::from(bias)).contains(&field);
            is_exact.then(|| x.binary(FMul, y.like(1).binary(FDiv, y)))?
        }
        (Fma, _) if is(y, 1.0) => x.binary(FAdd, e.args[2]),
        (Fma, _) if is(y, -1.0) => e.args[2].binary(FSub, x),
        (FCopySign, _) if y.op() == FAbs || y.float().is_some_and(|sign| sign.is_sign_positive() && !sign.is_nan()) => {
            x.unary(FAbs)
        }
        (FCopySign, _) if y.float().is_some_and(|sign| sign.is_sign_negative() && !sign.is_nan()) => {
            x.unary(FAbs).unary(FNeg)
        }
        (FCopySign, _) if y.op() == FCopySign => x.binary(FCopySign, y.arg(1)),
        (FExtend, FExtend) => x.arg(0).to_format(e.ty),
        (FNarrow, FExtend) if x.arg(0).ty() == e.ty => x.arg(0),
        (
            FFloor | FCeil | FTrunc | FRound | FRoundEven | FRint | FNearbyInt,
            FFloor | FCeil | FTrunc | FRound | FRoundEven | FRint | FNearbyInt | SIntToFloat | UIntToFloat,
        ) => x,
        (FloatToSInt | FloatToUInt, FTrunc) => e.redo(e.ty, &[x.arg(0)]),
        (FloatToSInt | FloatToUInt, SIntToFloat | UIntToFloat)
            if x.arg(0).bits().min(e.ty.bits() + 1) <= digits(x.ty()) =>
        {
            x.arg(0).extend(if x.op() == SIntToFloat { Extension::Sign } else { Extension::Zero }, e.ty)
        }
        (SIntToFloat | UIntToFloat, ZExt) if !e.ty.is_vector() && x.bits() > 64 => x.arg(0).convert(UIntToFloat, e.ty),
        (SIntToFloat, SExt) if x.bits() > 32 => x.arg(0).convert(SIntToFloat, e.ty),
        (UIntToFloat, _) if x.known().is_non_negative() && !e.builder.legality.converts(UIntToFloat, e.ty, x.ty()) => {
            x.convert(SIntToFloat, e.ty)
        }
        (FSetCC, _) => return compare(e),
        _ => return None,
    })
}

fn compare<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y, cond) = (e.args[0], e.args[1], e.cond());
    let of_itself = [Some(std::cmp::Ordering::Equal), None].map(|order| cond.holds_for(order));
    Some(match y.float() {
        _ if x.is_constant() && !y.is_constant() => y.compare_as(e.ty, cond.swapped(), x),
        Some(number) if number.is_nan() => e.builder.boolean(e.ty, cond.holds_for(None)),
        Some(_) if matches!(cond, Cond::FOrd | Cond::FUno) => x.compare_as(e.ty, cond, x),
        _ if x == y && of_itself[0] == of_itself[1] => e.builder.boolean(e.ty, of_itself[0]),
        _ if x == y && !matches!(cond, Cond::FOrd | Cond::FUno) => {
            x.compare_as(e.ty, if of_itself[0] { Cond::FOrd } else { Cond::FUno }, x)
        }
        _ if x.op() == Op::FNeg && (y.op() == Op::FNeg || y.is_constant()) => {
            x.arg(0).compare_as(e.ty, cond.swapped(), y.unary(Op::FNeg))
        }
        _ => return None,
    })
}
