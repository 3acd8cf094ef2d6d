//! Roots, roundings and conversions that take several instructions.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Op, Value};

use crate::tables::node;

pub(super) fn fma<'b>(x: Value<'b>, y: Value<'b>, addend: Value<'b>) -> Value<'b> {
    x.builder().node(Op::Fma, x.ty(), &[x, y, addend], 0)
}

pub(super) fn times(x: Value<'_>, factor: f64) -> Value<'_> {
    x.binary(Op::FMul, x.builder().float(x.ty(), factor))
}

pub(super) fn ldexp<'b>(x: Value<'b>, exponent: Value<'b>) -> Value<'b> {
    x.builder().node(node::LDEXP, x.ty(), &[x, exponent], 0)
}

pub(super) fn lower<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let x = e.args[0];
    match e.op {
        Op::FSqrt if e.ty == Ty::F32 => single_root(x),
        Op::FSqrt => double_root(x),
        Op::SIntToFloat | Op::UIntToFloat => from_long(x, e.op, e.ty),
        Op::FloatToSInt | Op::FloatToUInt => to_long(x, e.op),
        // The instructions put -0 below +0, and prefer a number to a quiet NaN.
        Op::FMinimum | Op::FMaximum => {
            let chosen = x.binary(if e.op == Op::FMinimum { Op::FMinNum } else { Op::FMaxNum }, e.args[1]);
            x.compare(Cond::FOrd, e.args[1]).select(chosen, e.builder.float(e.ty, f64::NAN))
        }
        Op::FMinimumNum | Op::FMaximumNum => {
            let [x, y] = [x, e.args[1]].map(|operand| operand.unary(Op::FCanonicalize));
            x.binary(if e.op == Op::FMinimumNum { Op::FMinNum } else { Op::FMaxNum }, y)
        }
        Op::FTrunc => truncate(x),
        Op::FFloor | Op::FCeil => {
            let (whole, (beyond, step)) =
                (truncate(x), if e.op == Op::FCeil { (Cond::FOGt, 1) } else { (Cond::FOLt, -1) });
            x.compare(beyond, whole).select(whole.binary(Op::FAdd, step), whole)
        }
        // From this magnitude on, every double is whole.
        _ => {
            let (limit, magnitude) = (e.builder.power_of_two(e.ty, 52, false), x.unary(Op::FAbs));
            let rounded = magnitude.binary(Op::FAdd, limit).binary(Op::FSub, limit).binary(Op::FCopySign, x);
            magnitude.compare(Cond::FOLt, limit).select(rounded, x)
        }
    }
}

/// Clears the bits of a double that lie behind the point.
fn truncate(x: Value<'_>) -> Value<'_> {
    let bits = x.as_int();
    let exponent = (bits.halves().1.lshr(20) & 0x7ff) - 1023;
    let whole = bits & !bits.like((1 << 52) - 1).lshr(exponent.binary(Op::UMin, 52));
    exponent.compare(Cond::Lt, 0).select(bits & bits.sign_bit(), whole).bitcast(x.ty())
}

fn from_long(x: Value<'_>, op: Op, ty: Ty) -> Value<'_> {
    let (low, high) = x.halves();
    if x.known().leading_zeros() >= 32 {
        return low.convert(Op::UIntToFloat, ty);
    }
    if op == Op::SIntToFloat && x.known().sign_bits > 32 {
        return low.convert(op, ty);
    }
    if ty == Ty::F64 {
        return ldexp(high.convert(op, ty), high.like(32)).binary(Op::FAdd, low.convert(Op::UIntToFloat, ty));
    }
    if op == Op::SIntToFloat {
        let magnitude = x.unary(Op::Abs).convert(Op::UIntToFloat, ty);
        return (magnitude.as_int() | high & high.sign_bit()).bitcast(ty);
    }
    // The leading dword, whose last bit says whether any follow, rounds as the whole does.
    let shift = high.unary(Op::Ctlz);
    let (rest, leading) = x.shl(shift).halves();
    ldexp((leading | rest.binary(Op::UMin, 1)).convert(op, ty), shift.like(32) - shift)
}

fn to_long(x: Value<'_>, op: Op) -> Value<'_> {
    // A single has too few digits for the lower half of a negative number.
    if op == Op::FloatToSInt && x.ty() == Ty::F32 {
        let sign = x.as_int().sign_mask();
        return (to_long(x.unary(Op::FAbs), Op::FloatToUInt) ^ sign.join(sign)) - sign.join(sign);
    }
    let (whole, dword) = (x.unary(Op::FTrunc), 2f64.powi(32));
    let high = times(whole, 1.0 / dword).unary(Op::FFloor);
    let low = fma(high, x.builder().float(x.ty(), -dword), whole);
    low.convert(Op::FloatToUInt, Ty::I32).join(high.convert(op, Ty::I32))
}

/// Takes `root` of a number that is large enough for its residuals to be normal. Zeros and infinity stay as they are.
fn scaled_root<'b>(x: Value<'b>, least: i32, shift: i64, root: impl FnOnce(Value<'b>) -> Value<'b>) -> Value<'b> {
    let b = x.builder();
    let is_small = x.compare(Cond::FOLt, b.float(x.ty(), 2f64.powi(least)));
    let scale = |value, shift| ldexp(value, is_small.select(b.constant(Ty::I32, shift), b.constant(Ty::I32, 0)));
    let scaled = scale(x, 2 * shift);
    let is_own_root = scaled.compare(Cond::FOEq, scaled.binary(Op::FAdd, scaled)) & x.compare(Cond::FOGt, -1);
    is_own_root.select(scaled, scale(root(scaled), -shift))
}

/// The residuals of the estimate's two neighbours say which of the three is nearest.
fn single_root(x: Value<'_>) -> Value<'_> {
    scaled_root(x, -64, 48, |x| {
        let estimate = x.unary(node::APPROXIMATE_SQRT);
        let [below, above] = [-1, 1].map(|step| (estimate.as_int() + step).bitcast(Ty::F32));
        let [under, over] = [below, above].map(|neighbour| fma(neighbour.unary(Op::FNeg), estimate, x));
        over.compare(Cond::FOGt, 0).select(above, under.compare(Cond::FOLe, 0).select(below, estimate))
    })
}

/// One of Goldschmidt's steps on the root and on half its reciprocal, and then two of Newton's.
fn double_root(x: Value<'_>) -> Value<'_> {
    scaled_root(x, -767, 128, |x| {
        let inverse = x.unary(node::RSQ);
        let (root, half) = (x.binary(Op::FMul, inverse), times(inverse, 0.5));
        let error = fma(half.unary(Op::FNeg), root, x.builder().float(Ty::F64, 0.5));
        let half = fma(half, error, half);
        (0..2).fold(fma(root, error, root), |root, _| fma(fma(root.unary(Op::FNeg), root, x), half, root))
    })
}
