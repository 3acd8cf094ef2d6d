//! Operations on constants and on undefined values.

use super::{Effect, Expr, Op, Value, Values};
use crate::ty::{low_bits, sign_extend};

/// The result of an operation on constants alone.
pub(super) fn fold_constants<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let b = e.builder;
    if e.args.first()?.ty().is_float() {
        return super::float::fold(e).or_else(|| fold_lanes(e));
    }
    if !e.info().lanewise && !matches!(e.op, Op::High | Op::Pair | Op::Bitcast) {
        return None;
    }
    let mut constants = [0; 3];
    for (slot, arg) in constants.iter_mut().zip(e.args) {
        *slot = match arg.constant() {
            Some(constant) => constant,
            None => return fold_lanes(e),
        };
    }
    let bits = e.args.first()?.bits();
    let [x, y, _] = constants;
    let value = match e.op {
        Op::SetCC => return Some(b.boolean(e.ty, e.cond().holds(x, y))),
        Op::SIntToFloat => return super::float::from_integer(b, e.ty, x.into()),
        Op::UIntToFloat => return super::float::from_integer(b, e.ty, e.args[0].unsigned_constant()?.into()),
        Op::Bitcast if e.ty.is_float() && e.ty.bits() == bits && bits <= 64 => {
            return Some(b.float_bits(e.ty, (x as u64).into()));
        }
        op if op.is_predicate() && bits <= 64 => return Some(b.boolean(e.ty, overflows(op, bits, x, y)?)),
        // These are right for sign-extended constants of any width.
        Op::SExt | Op::Trunc | Op::AssertZExt | Op::AssertSExt | Op::Freeze => x,
        Op::AnyExt | Op::ZExt if x >= 0 => x,
        Op::AnyExt if bits > 1 => x,
        Op::AnyExt | Op::ZExt if bits < 64 => x & e.args[0].ty().mask() as i64,
        Op::SExtInReg => sign_extend(x as u64, e.imm as u32),
        Op::High => x >> e.ty.bits().min(63),
        Op::Pair if bits <= 32 => y << bits | x & e.args[0].ty().mask() as i64,
        Op::Pair if y == x >> 63 => x,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        _ if bits <= 64 => arithmetic(e, bits, constants)?,
        _ => return None,
    };
    Some(b.constant(e.ty, value))
}

fn overflows(op: Op, bits: u32, x: i64, y: i64) -> Option<bool> {
    let unsigned = |value: i64| u128::from(value as u64 & low_bits(bits));
    let exact = match op {
        Op::UAddO => return Some((unsigned(x) + unsigned(y)) >> bits != 0),
        Op::UMulO => return Some((unsigned(x) * unsigned(y)) >> bits != 0),
        Op::SAddO => i128::from(x) + i128::from(y),
        Op::SSubO => i128::from(x) - i128::from(y),
        Op::SMulO => i128::from(x) * i128::from(y),
        _ => return None,
    };
    Some(exact != sign_extend(exact as u64, bits).into())
}

fn arithmetic(e: Expr<'_, '_>, bits: u32, [x, y, _]: [i64; 3]) -> Option<i64> {
    let mask = e.args[0].ty().mask();
    let (ux, uy) = (x as u64 & mask, y as u64 & mask);
    let amount = || e.args[e.args.len() - 1].unsigned_constant();
    let shift = || amount().filter(|&amount| amount < bits.into());
    let joined = u128::from(ux) << bits | u128::from(uy);
    let doubled = u128::from(ux) << bits | u128::from(ux);
    let clamp = |exact: i128| exact.clamp(-1 << (bits - 1), (mask / 2).into()) as i64;
    let (signed_sum, sum) = (i128::from(x) + i128::from(y), u128::from(ux) + u128::from(uy));
    Some(match e.op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::MulHighS => ((i128::from(x) * i128::from(y)) >> bits) as i64,
        Op::MulHighU => ((u128::from(ux) * u128::from(uy)) >> bits) as i64,
        Op::SDiv => x.checked_div(y)?,
        Op::SRem => x.checked_rem(y)?,
        Op::UDiv => ux.checked_div(uy)? as i64,
        Op::URem => ux.checked_rem(uy)? as i64,
        Op::SMin => x.min(y),
        Op::SMax => x.max(y),
        Op::UMin => ux.min(uy) as i64,
        Op::UMax => ux.max(uy) as i64,
        Op::Abs => x.wrapping_abs(),
        Op::AbdS => x.abs_diff(y) as i64,
        Op::AbdU => ux.abs_diff(uy) as i64,
        Op::AvgFloorS | Op::AvgCeilS => ((signed_sum + i128::from(e.op == Op::AvgCeilS)) >> 1) as i64,
        Op::AvgFloorU | Op::AvgCeilU => ((sum + u128::from(e.op == Op::AvgCeilU)) >> 1) as i64,
        Op::SAddSat => clamp(signed_sum),
        Op::SSubSat => clamp(i128::from(x) - i128::from(y)),
        Op::UAddSat => sum.min(mask.into()) as i64,
        Op::USubSat => ux.saturating_sub(uy) as i64,
        Op::RotL => (doubled << (amount()? % u64::from(bits)) >> bits) as i64,
        Op::RotR => (doubled >> (amount()? % u64::from(bits))) as i64,
        Op::Shl => x << shift()?,
        Op::LShr => (ux >> shift()?) as i64,
        Op::AShr => x >> shift()?,
        Op::FShl => (joined << (amount()? % u64::from(bits)) >> bits) as i64,
        Op::FShr => (joined >> (amount()? % u64::from(bits))) as i64,
        Op::Ctlz | Op::CtlzZeroUndef => (ux.leading_zeros() - (64 - bits)).into(),
        Op::Cttz | Op::CttzZeroUndef => ux.trailing_zeros().min(bits).into(),
        Op::Ctpop => ux.count_ones().into(),
        Op::BSwap => x.swap_bytes() >> (64 - bits),
        Op::BitReverse => x.reverse_bits() >> (64 - bits),
        _ => return None,
    })
}

/// Folds constant vectors whose lanes differ.
fn fold_lanes<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let is_constant = |arg: &Value| arg.op() == Op::BuildVector && e.builder.dag()[arg.id()].effect == Effect::Floating;
    if !e.ty.is_vector() || !e.info().lanewise || !e.args.iter().all(is_constant) {
        return None;
    }
    Some(unroll(e))
}

/// A lanewise operation as one scalar operation for each lane.
pub(crate) fn unroll<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let ty = e.ty.lane();
    e.builder.vector(e.ty, |index| {
        let args: Values = e.args.iter().map(|arg| arg.lane(index)).collect();
        match e.op {
            op if op.is_predicate() => e.redo(crate::Ty::I1, &args).sext(ty),
            Op::VSelect => args[0].resize(crate::Ty::I1).select(args[1], args[2]),
            _ => e.redo(ty, &args),
        }
    })
}

/// Picks the value of an undefined operand that makes the operation disappear.
pub(super) fn fold_undef<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let b = e.builder;
    let undefined = e.args.iter().position(|arg| arg.is_undef())?;
    Some(match e.op {
        Op::Add | Op::Sub | Op::Xor | Op::AnyExt | Op::Trunc | Op::High | Op::Bitcast => b.undef(e.ty),
        Op::ExtractLane | Op::ExtractPart | Op::ExtractAt | Op::Splat | Op::FirstLane | Op::FNeg => b.undef(e.ty),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem if e.ty.bits() <= 64 => b.float(e.ty, f64::NAN),
        Op::Pair | Op::Concat | Op::BuildVector if e.args.iter().all(|arg| arg.is_undef()) => b.undef(e.ty),
        Op::Or => b.constant(e.ty, -1),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax => e.args[1 - undefined],
        Op::SetCC => b.boolean(e.ty, e.cond().holds(0, 0)),
        Op::Select | Op::VSelect => e.args[if undefined == 1 { 2 } else { 1 }],
        Op::InsertAt if e.args[2].is_undef() => b.undef(e.ty),
        Op::InsertLane | Op::InsertAt if e.args[1].is_undef() => e.args[0],
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => b.constant(e.ty, 0),
        // A rule may use its operand twice, and both uses must agree.
        _ if e.info().lanewise => {
            let mut args = Values::from_slice(e.args);
            args[undefined] = args[undefined].like(0);
            e.redo(e.ty, &args)
        }
        _ => return None,
    })
}
