//! Rotations, funnel shifts, bit counts and reversals, written with shifts and masks.

use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value};

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (value, bits) = (e.args[0], e.ty.bits());
    let supports = |op| e.builder.legality.supports(op, value.ty());
    Some(match e.op {
        Op::RotL | Op::RotR => rotate(e.op, value, e.args[1]),
        Op::FShl | Op::FShr => funnel_shift(e.op, value, e.args[1], e.args[2]),
        Op::CtlzZeroUndef if supports(Op::Ctlz) => value.convert(Op::Ctlz, e.ty),
        Op::CttzZeroUndef if supports(Op::Cttz) => value.convert(Op::Cttz, e.ty),
        Op::Ctlz if supports(Op::CtlzZeroUndef) => count_or_width(value, Op::CtlzZeroUndef, e.ty),
        Op::Cttz if supports(Op::CttzZeroUndef) => count_or_width(value, Op::CttzZeroUndef, e.ty),
        Op::Ctlz | Op::CtlzZeroUndef => {
            let smeared = (0..value.bits().ilog2()).fold(value, |value, step| value | value.lshr(1u32 << step));
            (!smeared).convert(Op::Ctpop, e.ty)
        }
        Op::Cttz | Op::CttzZeroUndef => {
            let below_lowest = !value & (value - 1);
            if supports(Op::Ctlz) && !supports(Op::Ctpop) {
                e.builder.constant(e.ty, value.bits().into()) - below_lowest.convert(Op::Ctlz, e.ty)
            } else {
                below_lowest.convert(Op::Ctpop, e.ty)
            }
        }
        Op::Ctpop => population(value).zext(e.ty),
        Op::BSwap if e.ty.is_vector() && e.builder.legality.supports(Op::Shuffle, Ty::I8.vector(e.ty.bytes())) => {
            let bytes = value.bitcast(Ty::I8.vector(e.ty.bytes()));
            bytes.shuffle(bytes, |byte| Some(byte ^ (bits / 8 - 1))).bitcast(e.ty)
        }
        Op::BSwap => swap_groups(value, 8, bits),
        Op::BitReverse if bits > 8 && e.ty.is_vector() => {
            value.unary(Op::BSwap).bitcast(Ty::I8.vector(e.ty.bytes())).unary(Op::BitReverse).bitcast(e.ty)
        }
        Op::BitReverse if bits > 8 => swap_groups(value.unary(Op::BSwap), 1, 8),
        Op::BitReverse => swap_groups(value, 1, bits),
        _ => return None,
    })
}

/// The width is a power of two: other widths are promoted first.
fn rotate<'b>(op: Op, value: Value<'b>, amount: Value<'b>) -> Value<'b> {
    let (amount, bits) = (amount.zext(value.amount_type()), value.bits());
    let supports = |op| value.legality().supports(op, value.ty());
    let (opposite, funnel) = if op == Op::RotL { (Op::RotR, Op::FShl) } else { (Op::RotL, Op::FShr) };
    if supports(opposite) {
        return value.shift(opposite, if amount.is_constant() { -amount & (bits - 1) } else { -amount });
    }
    if supports(Op::FShl) || supports(Op::FShr) {
        return value.funnel(funnel, value, amount);
    }
    let (left, right) = if op == Op::RotL { (amount, -amount) } else { (-amount, amount) };
    value.shl(left & (bits - 1)) | value.lshr(right & (bits - 1))
}

/// The width is a power of two: other widths are promoted first.
fn funnel_shift<'b>(op: Op, high: Value<'b>, low: Value<'b>, amount: Value<'b>) -> Value<'b> {
    let bits = high.bits();
    let amount = amount.zext(high.amount_type());
    let supports = |op| high.builder().legality.supports(op, high.ty());
    let opposite = if op == Op::FShl { Op::FShr } else { Op::FShl };
    if high == low && (supports(Op::RotL) || supports(Op::RotR)) {
        return high.shift(if op == Op::FShl { Op::RotL } else { Op::RotR }, amount);
    }
    if let Some(constant) = amount.unsigned_constant() {
        let (own, rest) = (constant % u64::from(bits), u64::from(bits) - constant % u64::from(bits));
        return match op {
            _ if supports(opposite) => high.funnel(opposite, low, rest),
            Op::FShl => high.shl(own) | low.lshr(rest),
            _ => high.shl(rest) | low.lshr(own),
        };
    }
    if high == low && supports(opposite) {
        return high.funnel(opposite, low, -amount);
    }
    // The other operand moves in two steps, because one shift by the whole width is undefined.
    let (own, rest) = (amount & (bits - 1), !amount & (bits - 1));
    match op {
        Op::FShl if supports(Op::FShr) => high.lshr(1).funnel(Op::FShr, high.funnel(Op::FShr, low, 1), !amount),
        Op::FShl => high.shl(own) | low.lshr(1).lshr(rest),
        _ => high.shl(1).shl(rest) | low.lshr(own),
    }
}

fn count_or_width(value: Value<'_>, of_non_zero: Op, ty: Ty) -> Value<'_> {
    let count = value.convert(of_non_zero, ty);
    value.compare(Cond::Ne, 0).select(count, count.like(value.bits().into()))
}

/// Alternating runs of `run` ones and zeros, with ones lowest.
fn stripes(like: Value<'_>, run: u32) -> Value<'_> {
    let word = |index: u32| {
        (0..64).filter(|bit| ((64 * index + bit) / run).is_multiple_of(2)).fold(0, |word, bit| word | 1 << bit)
    };
    like.builder().wide_constant(like.ty(), &(0..like.bits().div_ceil(64)).map(word).collect::<Vec<u64>>())
}

/// Sums neighbouring fields, each step in fields twice as wide.
fn population(value: Value<'_>) -> Value<'_> {
    let bits = value.bits();
    let mut sum = value;
    for run in (0..bits.ilog2()).map(|step| 1u32 << step) {
        sum = match run {
            1 => sum - (sum.lshr(1) & stripes(sum, 1)),
            2 => (sum & stripes(sum, 2)) + (sum.lshr(2) & stripes(sum, 2)),
            4 => (sum + sum.lshr(4)) & stripes(sum, 4),
            8 if bits <= 64 && sum.builder().legality.is_legal(Op::Mul, sum.ty()) => {
                return (sum * 0x0101_0101_0101_0101_i64).lshr(bits - 8);
            }
            _ => sum + sum.lshr(run),
        };
    }
    sum.extend_in_place(Extension::Zero, 8)
}

/// Reverses the groups of `smallest` bits within each `field` bits.
fn swap_groups(value: Value<'_>, smallest: u32, field: u32) -> Value<'_> {
    (smallest.ilog2()..field.ilog2()).map(|step| 1u32 << step).fold(value, |value, run| {
        if 2 * run == value.bits() {
            return value.shift(Op::RotL, run);
        }
        let mask = stripes(value, run);
        (value & mask).shl(run) | value.lshr(run) & mask
    })
}
