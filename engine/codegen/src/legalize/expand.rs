//! Operations written with simpler ones in the same type, at any width, scalar or vector.

use super::compare::{self, as_truth};
use super::{bitcast, bits, convert, divide, float, memory, refuse, runtime, vector, work_type};
use crate::dag::{Cond, Expr, Extension, Op, Value};

/// By a formula, or else lane by lane, or else by a call.
pub(super) fn expand<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let has_lanes = work_type(e).is_vector();
    let written = match e.op {
        _ if e.args.is_empty() => None,
        Op::Bitcast => Some(bitcast::expand(e.args[0], e.ty)),
        Op::Load | Op::Store => Some(memory::expand(e)),
        _ if has_lanes && let Some(value) = vector::formula(e) => Some(value),
        Op::SetCC | Op::FSetCC => compare::formula(e),
        Op::Select | Op::VSelect => Some(select(e.args[0], e.args[1], e.args[2])),
        op if op.is_float_conversion() => convert::formula(e),
        _ if e.ty.is_float() => float::formula(e),
        op if op.is_division() => divide::expand(op, e.args[0], e.args[1]),
        op if op.is_predicate() => overflow(e).map(|truth| as_truth(truth, e.ty)),
        _ => formula(e).or_else(|| bits::formula(e)),
    };
    written
        .or_else(|| if has_lanes { Some(vector::by_lanes(e)) } else { runtime::call(e) })
        .unwrap_or_else(|| refuse(e))
}

fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (x, y, bits) = (e.args[0], e.args[e.args.len().min(2) - 1], e.ty.bits());
    let supports = |op| e.builder.legality.supports(op, x.ty());
    // On scalars a minimum is a compare and a select itself.
    let has_lanewise = |op| e.ty.is_vector() && supports(op);
    Some(match e.op {
        Add | Sub if bits == 1 => x ^ y,
        UMin if has_lanewise(USubSat) => x - x.binary(USubSat, y),
        UMax if has_lanewise(USubSat) => x + y.binary(USubSat, x),
        SMin if y.constant() == Some(0) => x & x.sign_mask(),
        SMax if y.constant() == Some(0) => x & !x.sign_mask(),
        SMin | SMax | UMin | UMax => x.compare(e.op.min_max_condition()?, y).select(x, y),
        Abs if supports(SMax) => x.binary(SMax, -x),
        Abs if has_lanewise(UMin) => x.binary(UMin, -x),
        Abs => (x ^ x.sign_mask()) - x.sign_mask(),
        AbdS if has_lanewise(SMax) && supports(SMin) => x.binary(SMax, y) - x.binary(SMin, y),
        AbdU if has_lanewise(UMax) && supports(UMin) => x.binary(UMax, y) - x.binary(UMin, y),
        AbdU if has_lanewise(USubSat) => x.binary(USubSat, y) | y.binary(USubSat, x),
        AbdS | AbdU => {
            let is_less = x.compare(if e.op == AbdS { Cond::Lt } else { Cond::ULt }, y);
            if e.ty.is_vector() {
                ((x - y) ^ is_less.sext(e.ty)) - is_less.sext(e.ty)
            } else {
                is_less.select(y - x, x - y)
            }
        }
        AvgFloorS => (x & y) + (x ^ y).ashr(u32::from(bits > 1)),
        AvgFloorU => (x & y) + (x ^ y).lshr(1),
        AvgCeilS => (x | y) - (x ^ y).ashr(u32::from(bits > 1)),
        AvgCeilU => (x | y) - (x ^ y).lshr(1),
        UAddSat if has_lanewise(UMin) => x.binary(UMin, !y) + y,
        UAddSat => x.overflows(UAddO, y).select(x.like(-1), x + y),
        USubSat if has_lanewise(UMax) => x.binary(UMax, y) - y,
        USubSat => x.compare(Cond::ULt, y).select(x.like(0), x - y),
        SAddSat | SSubSat => {
            // A result that overflowed has the wrong sign.
            let (wrapped, test) = if e.op == SAddSat { (x + y, SAddO) } else { (x - y, SSubO) };
            let limit = wrapped.sign_mask() ^ x.sign_bit();
            x.overflows(test, y).select(limit, wrapped)
        }
        AddCarry => x + y + e.args[2].zext(e.ty),
        SubBorrow => x - y - e.args[2].zext(e.ty),
        MulHighS | MulHighU => return multiply_high(e.op, x, y),
        SExtInReg if e.imm == 1 && !e.ty.is_vector() => -(x & 1),
        SExtInReg => x.shl(bits - e.imm as u32).ashr(bits - e.imm as u32),
        AShr if has_lanewise(LShr) => {
            let sign = x.sign_bit().lshr(y);
            (x.lshr(y) ^ sign) - sign
        }
        ZExt if !e.ty.is_vector() => x.resize(e.ty).extend_in_place(Extension::Zero, x.bits()),
        SExt if !e.ty.is_vector() => x.resize(e.ty).extend_in_place(Extension::Sign, x.bits()),
        Pair => x.zext(e.ty) | y.resize(e.ty).shl(x.bits()),
        High => x.lshr(bits).resize(e.ty),
        _ => return None,
    })
}

/// One bit for each lane.
fn overflow<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y) = (e.args[0], e.args[1]);
    let carry = || e.args[2].zext(x.ty());
    let below = |cond: Cond| x.compare(cond, y) | x.compare(Cond::Eq, y) & e.args[2].resize(crate::Ty::I1);
    Some(match e.op {
        Op::UAddO => (x + y).compare(Cond::ULt, x),
        Op::SAddO => ((x ^ (x + y)) & (y ^ (x + y))).compare(Cond::Lt, 0),
        Op::SSubO => ((x ^ y) & (x ^ (x - y))).compare(Cond::Lt, 0),
        Op::UMulO => x.binary(Op::MulHighU, y).compare(Cond::Ne, 0),
        Op::SMulO => x.binary(Op::MulHighS, y).compare(Cond::Ne, (x * y).sign_mask()),
        Op::CarryOut => x.overflows(Op::UAddO, y) | (x + y).overflows(Op::UAddO, carry()),
        Op::BorrowOut => below(Cond::ULt),
        Op::LessOut => below(Cond::Lt),
        _ => return None,
    })
}

fn select<'b>(condition: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
    let (b, ty) = (then.builder(), then.ty());
    let mask = match condition.ty().is_vector() {
        true => condition.sext(ty.as_int()),
        false if ty.is_vector() => {
            return b.splat(ty.as_int(), -condition.zext(ty.lane().as_int())).select(then, otherwise);
        }
        false if ty.is_float() => return condition.select(then.as_int(), otherwise.as_int()).bitcast(ty),
        false if ty.bits() == 1 => condition.resize(ty),
        false => -condition.zext(ty),
    };
    let (then, otherwise) = (then.as_int(), otherwise.as_int());
    let merged = match (then.constant(), otherwise.constant()) {
        (Some(-1), _) => mask | otherwise,
        (_, Some(-1)) => !mask | then,
        _ => mask & then | !mask & otherwise,
    };
    merged.bitcast(ty)
}

fn multiply_high<'b>(op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let (legality, bits) = (x.legality(), x.bits());
    let double = x.ty().with_bits(2 * bits);
    let has_double = match double.is_vector() {
        true => legality.is_vectorized(double) && legality.supports_in_the_end(Op::Mul, double),
        false => legality.is_legal(Op::Mul, double),
    };
    if has_double {
        let extension = if op == Op::MulHighS { Extension::Sign } else { Extension::Zero };
        return Some((x.extend(extension, double) * y.extend(extension, double)).lshr(bits).resize(x.ty()));
    }
    if double.is_vector() && !legality.supports(Op::MulHighU, x.ty()) {
        return None;
    }
    if op == Op::MulHighS {
        return Some(x.binary(Op::MulHighU, y) - (x.sign_mask() & y) - (y.sign_mask() & x));
    }
    // Long multiplication in digits of half the width; no partial sum overflows.
    let half = bits / 2;
    let low = |value: Value<'b>| value.extend_in_place(Extension::Zero, half);
    let high = |value: Value<'b>| value.lshr(half);
    let first = high(x) * low(y) + high(low(x) * low(y));
    let second = low(x) * high(y) + low(first);
    Some(high(x) * high(y) + high(first) + high(second))
}
