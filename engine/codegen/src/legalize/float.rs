//! Floating-point arithmetic in wider formats, on the bits, or with compares.

use super::{expand, reinterpret, work_type};
use crate::Ty;
use crate::dag::{Cond, Expr, Op, Value, Values};

/// An operation on floats that live in integer registers.
pub(super) fn soften<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    if reinterpret::only_moves(e.op) { reinterpret::reinterpret(e, work_type(e).as_int()) } else { expand::expand(e) }
}

/// Computes in the format of `lane`. Rounding twice does no harm, because that has more than twice the digits.
pub(super) fn promote<'b>(e: Expr<'_, 'b>, lane: Ty) -> Value<'b> {
    match e.op {
        // These must keep every bit of a NaN.
        Op::FNeg | Op::FAbs | Op::FCopySign => expand::expand(e),
        op if reinterpret::only_moves(op) => expand::expand(e),
        Op::Fma => fused(e),
        Op::FExtend => e.args[0].to_format(lane).to_format(e.ty),
        Op::FNarrow => expand::expand(e),
        _ => {
            let args: Values =
                e.args.iter().map(|&arg| if arg.ty().is_float() { arg.to_format(lane) } else { arg }).collect();
            if e.ty.is_float() {
                e.redo(e.ty.with_lane(lane), &args).to_format(e.ty)
            } else if e.ty.is_vector() && e.op == Op::FSetCC {
                args[0].compare(e.cond(), args[1]).sext(e.ty)
            } else {
                e.redo(e.ty, &args)
            }
        }
    }
}

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (x, legality) = (e.args[0], e.builder.legality);
    let sign = || e.builder.constant(e.ty.as_int(), 0).sign_bit();
    Some(match e.op {
        FNeg => (x.as_int() ^ sign()).bitcast(e.ty),
        FAbs => (x.as_int() & !sign()).bitcast(e.ty),
        FCopySign => (x.as_int() & !sign() | e.args[1].as_int() & sign()).bitcast(e.ty),
        op if reinterpret::only_moves(op) => return None,
        _ if e.ty.bits() == 16 => promote(e, Ty::F32),
        FSub if legality.supports(FAdd, e.ty) => x.binary(FAdd, e.args[1].unary(FNeg)),
        FCanonicalize => x.binary(FMul, 1),
        FRound if legality.supports(FTrunc, e.ty) && e.ty.bits() <= 64 => {
            // Adding a half itself would round the greatest number below it up to one.
            let below_half = (u128::from(e.ty.exponent_bias() - 1) << e.ty.fraction_bits()) - 1;
            x.binary(FAdd, e.builder.float_bits(e.ty, below_half).binary(FCopySign, x)).unary(FTrunc)
        }
        FMinNum | FMaxNum | FMinimum | FMaximum | FMinimumNum | FMaximumNum => return min_max(e.op, x, e.args[1]),
        _ => return None,
    })
}

fn min_max<'b>(op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    let is_min = matches!(op, FMinNum | FMinimum | FMinimumNum);
    if matches!(op, FMinNum | FMaxNum) && !x.legality().supports_in_the_end(FAdd, x.ty()) {
        return None;
    }
    let is_nan = |value: Value<'b>| value.compare(Cond::FUno, value);
    // This gives `y` if either is a NaN, and if they are equal.
    let mut chosen = x.compare(if is_min { Cond::FOLt } else { Cond::FOGt }, y).select(x, y);
    if !matches!(op, FMinNum | FMaxNum) && y.float().is_none_or(|number| number == 0.0) {
        // Equal numbers have the same bits, but for the sign of a zero.
        let merged = x.as_int().binary(if is_min { Or } else { And }, y.as_int()).bitcast(x.ty());
        chosen = x.compare(Cond::FOEq, y).select(merged, chosen);
    }
    Some(is_nan(if matches!(op, FMinimum | FMaximum) { x } else { y }).select(x, chosen))
}

/// A fused multiply-add of short floats. A double holds their product exactly.
fn fused<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let [x, y, addend] = [0, 1, 2].map(|index| e.args[index].to_format(Ty::F64));
    let product = x.binary(Op::FMul, y);
    let sum = product.binary(Op::FAdd, addend);
    if e.ty.lane() == Ty::F16 {
        // The range of halves is so small that a rounded sum is never near a tie.
        return sum.to_format(e.ty);
    }
    // Knuth's exact error of a sum.
    let minus = |x: Value<'b>, y| x.binary(Op::FSub, y);
    let share = minus(sum, product);
    let error = minus(product, minus(sum, share)).binary(Op::FAdd, minus(addend, share));
    let is_too_small = (error.as_int() ^ sum.as_int()).compare(Cond::Ge, 0);
    to_odd(sum, error.compare(Cond::FONe, 0), is_too_small).to_format(e.ty)
}

/// Of the two floats around an inexact result, the one whose last digit is odd. Rounding that to fewer digits gives
/// what rounding the exact result would. `is_too_small` is about magnitudes.
pub(super) fn to_odd<'b>(nearest: Value<'b>, is_inexact: Value<'b>, is_too_small: Value<'b>) -> Value<'b> {
    let bits = nearest.as_int();
    is_inexact.select(is_too_small.select(bits, bits - 1) | 1, bits).bitcast(nearest.ty())
}
