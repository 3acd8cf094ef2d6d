//! Operations across all lanes.

use std::ops::Range;

use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value, widened};
use crate::legalize::promote::Promoted;

fn is_offered(op: Op, vector: Value<'_>, ty: Ty) -> bool {
    let (legality, ty) = (vector.legality(), vector.legality().final_type(ty));
    legality.offers(op, legality.final_type(ty.lane()), ty, 0)
}

/// Whether arithmetic takes all lanes at once, so that the idle ones cost nothing.
fn is_lanewise(vector: Value<'_>) -> bool {
    vector.ty().is_int() || vector.legality().supports_in_the_end(Op::FAdd, vector.ty())
}

pub(super) fn by_lanes(op: Op, vector: Value<'_>, lanes: Range<u32>) -> Value<'_> {
    match lanes.start + lanes.len() as u32 / 2 {
        middle if middle == lanes.start => vector.lane(middle),
        middle => by_lanes(op, vector, lanes.start..middle).binary(op, by_lanes(op, vector, middle..lanes.end)),
    }
}

/// Folds the last half of the first `count` lanes onto the first half, until one lane is left.
fn by_shuffles(op: Op, vector: Value<'_>, count: u32) -> Value<'_> {
    let halves = (0..count.ilog2()).rev().map(|power| 1 << power);
    halves
        .fold(vector, |sum, half| sum.binary(op, sum.shuffle(sum, |lane| (lane < half).then_some(lane + half))))
        .lane(0)
}

pub(super) fn widen<'b>(e: Expr<'_, 'b>, lanes: u32) -> Value<'b> {
    let (long, own, op) = (widened(e.args[0], lanes), e.args[0].ty().lanes(), e.op.reduced().unwrap_or(e.op));
    if own.is_power_of_two() && !is_offered(e.op, long, long.ty()) && is_lanewise(long) {
        return by_shuffles(op, long, own).resize(e.ty);
    }
    if !is_lanewise(long) || own == 3 && (e.ty.is_float() || !is_offered(e.op, long, long.ty())) {
        return by_lanes(op, e.args[0], 0..own).resize(e.ty);
    }
    let neutral = match op {
        Op::Add | Op::Xor => long.like(0),
        Op::Mul | Op::FMul => long.like(1),
        Op::FAdd => e.builder.float(long.ty(), -0.0),
        // The others do not mind seeing a lane twice.
        _ => return e.redo(e.ty, &[long.shuffle(long, |lane| Some(if lane < own { lane } else { lane % own }))]),
    };
    e.redo(e.ty, &[long.shuffle(neutral, |lane| Some(if lane < own { lane } else { lanes + lane }))])
}

pub(super) fn promote<'b>(e: Expr<'_, 'b>, wide: Ty) -> Value<'b> {
    let (x, legality) = (e.args[0], e.builder.legality);
    let is_truth = x.bits() == 1 && matches!(e.op, Op::ReduceAnd | Op::ReduceOr | Op::ReduceXor);
    if is_truth && legality.offers(Op::SignBits, Ty::I32, legality.final_type(wide), 0) {
        return of_bits(e);
    }
    let (op, extension) = match e.op {
        Op::ReduceAnd if is_truth && is_offered(Op::ReduceUMin, x, wide) => (Op::ReduceUMin, Extension::Sign),
        Op::ReduceOr if is_truth && is_offered(Op::ReduceUMax, x, wide) => (Op::ReduceUMax, Extension::Sign),
        Op::ReduceXor if is_truth && is_offered(Op::ReduceAdd, x, wide) => (Op::ReduceAdd, Extension::Any),
        Op::ReduceSMin | Op::ReduceSMax => (e.op, Extension::Sign),
        Op::ReduceUMin | Op::ReduceUMax => (e.op, Extension::Zero),
        _ => (e.op, Extension::Any),
    };
    Promoted::new(x, wide).extended(extension).convert(op, wide.lane()).resize(e.ty)
}

/// All, any or an odd number of a vector of `i1`.
fn of_bits<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let bits = e.args[0].bitcast(Ty::int(e.args[0].ty().lanes()));
    match e.op {
        Op::ReduceAnd => bits.compare(Cond::Eq, -1).resize(e.ty),
        Op::ReduceOr => bits.compare(Cond::Ne, 0).resize(e.ty),
        _ => bits.unary(Op::Ctpop).resize(e.ty),
    }
}

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, op, legality) = (e.args[0], e.op.reduced()?, e.builder.legality);
    if x.bits() == 1 {
        return op.is_logic().then(|| of_bits(e));
    }
    if x.ty().lanes() > 2 && legality.has_type(x.ty().half()) {
        return Some(super::split(e));
    }
    let is_worth_it = x.ty().lanes() > 2 || !legality.has_type(x.ty().half()) && legality.supports(op, x.ty());
    (is_worth_it && is_lanewise(x) && legality.supports(Op::Shuffle, x.ty()))
        .then(|| by_shuffles(op, x, x.ty().lanes()).resize(e.ty))
}

/// Each negative lane keeps the bit of its number, and the lanes are summed.
pub(super) fn sign_bits<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, x, ty) = (e.builder, e.args[0], e.args[0].ty());
    if ty.lanes() > ty.bits() {
        return b.legality.has_type(ty.half()).then(|| super::split(e));
    }
    let weights = b.vector(ty, |lane| b.constant(ty.lane(), 1 << lane));
    let mask = if x.known().sign_bits == ty.bits() { x } else { x.sign_mask() };
    Some((mask & weights).convert(Op::ReduceAdd, ty.lane()).zext(e.ty))
}
