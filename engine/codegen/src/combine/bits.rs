//! Combines that follow from known and demanded bits.

use super::Combiner;
use crate::dag::{Cond, Effect, Expr, Extension, Memory, Op, Value};
use crate::ty::{low_bits, sign_extend};

#[inline]
pub(super) fn constant_if_known(value: Value<'_>, demanded: u64) -> Value<'_> {
    let is_candidate =
        value.ty().is_int() && value.bits() <= 64 && value.builder().dag()[value.id()].effect == Effect::Pure;
    let known = is_candidate.then(|| value.known()).filter(|known| demanded & !(known.zero | known.one) == 0);
    known.map_or(value, |known| value.like(known.one as i64))
}

/// Drops or weakens an operation whose work lies in bits that nobody looks at.
pub(super) fn with_demanded_bits<'b>(c: &Combiner, e: Expr<'_, 'b>, demanded: u64) -> Option<Value<'b>> {
    if !e.ty.is_int() || e.ty.bits() > 64 {
        return None;
    }
    let only_below = |bits: u32| demanded & !low_bits(bits) == 0;
    match (e.op, e.args) {
        (Op::ZExt | Op::SExt, &[value]) if only_below(value.bits()) => Some(value.resize(e.ty)),
        (Op::SExtInReg, &[value]) if only_below(e.imm as u32) => Some(value),
        (Op::AShr, &[value, amount]) => {
            let kept = u64::from(e.ty.bits()).checked_sub(amount.unsigned_constant()?)?;
            (only_below(kept as u32) && c.may_form(e.builder, Op::LShr, e.ty)).then(|| value.lshr(amount))
        }
        (Op::Load, &[address]) if e.memory().extension.is_some() && only_below(e.memory().ty.bits()) => {
            Some(address.load_extended(e.ty, Extension::Any, e.memory()))
        }
        _ => with_known_bits(c, e, demanded).or_else(|| with_shorter_constant(e, demanded)),
    }
}

/// Fills the idle upper bits of a long constant with its sign, so that it fits an instruction.
fn with_shorter_constant<'b>(e: Expr<'_, 'b>, demanded: u64) -> Option<Value<'b>> {
    let constant = e.args.get(1).filter(|_| matches!(e.op, Op::Add | Op::Mul) && !e.ty.is_vector())?.constant()?;
    let short = sign_extend(constant as u64, (64 - demanded.leading_zeros()).max(1));
    (short.unsigned_abs() < constant.unsigned_abs() && constant.unsigned_abs() > 0xfff)
        .then(|| e.args[0].binary(e.op, short))
}

/// Drops or weakens an operation whose work, in the `demanded` bits, is already done.
pub(super) fn with_known_bits<'b>(c: &Combiner, e: Expr<'_, 'b>, demanded: u64) -> Option<Value<'b>> {
    if !e.ty.is_int() || e.ty.bits() > 64 || e.args.first()?.bits() > 64 {
        return None;
    }
    let covers = |bits: u64| demanded & !bits == 0;
    let either = |keeps: &dyn Fn(Value<'b>, Value<'b>) -> bool| {
        [(e.args[0], e.args[1]), (e.args[1], e.args[0])].into_iter().find(|&(x, y)| keeps(x, y)).map(|(x, _)| x)
    };
    let value = e.args[0];
    let weaker = |op: Op| (value.known().is_non_negative() && c.may_form(e.builder, op, e.ty)).then_some(op);
    match e.op {
        Op::And => either(&|x, y| covers(x.known().zero | y.known().one)).or_else(|| {
            let mask = e.args[1].unsigned_constant().filter(|mask| mask.trailing_ones() == mask.count_ones())?;
            extend_in_load(value, Extension::Zero, mask.count_ones())
        }),
        Op::Or => either(&|x, y| covers(x.known().one | y.known().zero)),
        Op::Xor => either(&|_, y| covers(y.known().zero)),
        Op::Sub if value.constant() == Some(0) && demanded == 1 => Some(e.args[1]),
        Op::SMin | Op::SMax if e.args.iter().all(|arg| arg.known().is_non_negative()) => either(&|x, y| {
            if e.op == Op::SMin { x.known().max() <= y.known().one } else { x.known().one >= y.known().max() }
        }),
        Op::Ctlz | Op::Cttz if value.known().one != 0 && c.is_early() => {
            Some(value.convert(if e.op == Op::Ctlz { Op::CtlzZeroUndef } else { Op::CttzZeroUndef }, e.ty))
        }
        Op::Ctpop if value.known().max() == 1 && c.legal.is_none() => Some(value.zext(e.ty)),
        Op::UAddO
            if value.known().max().checked_add(e.args[1].known().max()).is_some_and(|sum| sum <= value.ty().mask()) =>
        {
            Some(e.builder.boolean(e.ty, false))
        }
        Op::SAddO | Op::SSubO if e.args.iter().all(|arg| arg.known().sign_bits > 1) => {
            Some(e.builder.boolean(e.ty, false))
        }
        Op::Add if demanded != e.ty.mask() => either(&|_, y| demanded & !low_bits(y.known().trailing_zeros()) == 0),
        Op::SExtInReg if value.known().is_extended(Extension::Sign, e.imm as u32) => Some(value),
        Op::SExtInReg => extend_in_load(value, Extension::Sign, e.imm as u32),
        Op::SExt => weaker(Op::ZExt).map(|op| value.convert(op, e.ty)),
        Op::AShr if value.known().sign_bits == value.bits() => Some(value),
        Op::AShr => weaker(Op::LShr).map(|op| value.shift(op, e.args[1])),
        Op::Abs => value.known().is_non_negative().then_some(value),
        Op::SDiv if e.args[1].known().is_non_negative() => weaker(Op::UDiv).map(|op| value.binary(op, e.args[1])),
        Op::SRem if e.args[1].known().is_non_negative() => weaker(Op::URem).map(|op| value.binary(op, e.args[1])),
        Op::UMin => either(&|x, y| x.known().max() <= y.known().one),
        Op::UMax => either(&|x, y| x.known().one >= y.known().max()),
        Op::SetCC if !c.is_building() => decide(e.cond(), value, e.args[1]).map(|truth| e.builder.boolean(e.ty, truth)),
        _ => None,
    }
}

/// Has a load that leaves garbage above `bits` do the extension instead. Its other users cannot mind.
fn extend_in_load(value: Value<'_>, extension: Extension, bits: u32) -> Option<Value<'_>> {
    let memory = (value.op() == Op::Load).then(|| Memory::decode(value.imm()))?;
    let refined = Memory { extension: Some(extension), ..memory };
    let b = value.builder();
    if memory.extension != Some(Extension::Any) || memory.ty.bits() != bits {
        return None;
    }
    b.refine_load(value.id(), refined);
    Some(value)
}

/// The outcome of a compare, if the operands' ranges settle it.
fn decide(cond: Cond, lhs: Value<'_>, rhs: Value<'_>) -> Option<bool> {
    let (x, y) = (lhs.known(), rhs.known());
    if cond.is_equality() {
        return (x.zero & y.one | x.one & y.zero != 0).then_some(cond == Cond::Ne);
    }
    if cond.is_signed() && !(x.is_non_negative() && y.is_non_negative()) {
        return None;
    }
    let at = |x: u64, y: u64| cond.unsigned().holds(x as i64, y as i64);
    (at(x.one, y.max()) == at(x.max(), y.one)).then(|| at(x.one, y.max()))
}
