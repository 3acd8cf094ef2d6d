//! The target's own combines.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Memory, Op, Symbol, Value};

use super::half;
use crate::Subtarget;
use crate::processor::Generation;
use crate::space::{CONSTANT, GLOBAL, LOW_CONSTANT};
use crate::tables::node;

pub(crate) fn combine<'b>(target: &Subtarget<'_>, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let b = e.builder;
    match (e.op, e.ty, e.args) {
        // The engine's addresses in the frame are as wide as all others.
        (Op::Address, Ty::I64, _) if Symbol::decode(e.imm).is_on_stack() => Some(e.redo(Ty::I32, &[]).zext(e.ty)),
        (Op::Load, _, &[address]) if e.memory().address_space == LOW_CONSTANT => {
            let memory = Memory { address_space: CONSTANT, ..e.memory() };
            Some(b.node(e.op, e.ty, &[target.cast(address, LOW_CONSTANT, CONSTANT)?], memory.encode()))
        }
        (Op::Load, ty, &[address]) if !ty.lanes().is_power_of_two() => with_padding(address, e.memory()),
        (Op::Shl | Op::Mul | Op::Add, Ty::I64, &[x, y]) => {
            in_one_dword(e.op, x, y).or_else(|| (e.op == Op::Add).then(|| with_constant_last(x, y))?)
        }
        (Op::Select, Ty::F32, &[test, then, otherwise]) if target.processor.generation < Generation::Vi => {
            legacy_extremum(test, then, otherwise)
        }
        (Op::SMax | Op::UMax | Op::SMin | Op::UMin, _, &[x, y]) => {
            let has_median = e.ty == Ty::I32 || e.ty == Ty::I16 && target.processor.generation == Generation::Gfx9;
            has_median.then(|| median(e.op, x, y).or_else(|| median(e.op, y, x)))?
        }
        _ if target.processor.generation < Generation::Vi => half::combine(e),
        _ => None,
    }
}

/// One load of a longer vector, which its alignment keeps within the same page. Three dwords that are not constant have
/// an instruction of their own.
fn with_padding(address: Value<'_>, memory: Memory) -> Option<Value<'_>> {
    let (ty, longer) = (memory.ty, memory.ty.vector(memory.ty.lanes().next_power_of_two()));
    let gains = memory.address_space == CONSTANT || memory.address_space == GLOBAL && ty.bits() < 32;
    let is_safe = !memory.volatile && matches!(ty.bits(), 8 | 16 | 32) && memory.align >= longer.bytes().into();
    (gains && is_safe && longer.bytes() <= 16).then(|| {
        let loaded = address.load(Memory { ty: longer, ..memory });
        address.builder().vector(ty, |lane| loaded.lane(lane))
    })
}

/// Addresses are 64 bits wide, but the scaled indices in them rarely are.
fn in_one_dword<'b>(op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let bound = match op {
        Op::Shl => x.known().max().checked_mul(1u64.checked_shl(y.unsigned_constant()?.try_into().ok()?)?),
        Op::Mul => x.known().max().checked_mul(y.known().max()),
        // A constant is better left for the offset of an access.
        _ => x.known().max().checked_add(y.known().max()).filter(|_| !y.is_constant()),
    };
    let narrow = || x.resize(Ty::I32).binary(op, y.resize(Ty::I32)).extend(Extension::Zero, x.ty());
    (bound? <= u32::MAX.into()).then(narrow)
}

/// Takes the constant out of a narrow index, so that an access can have it as its offset.
fn with_constant_last<'b>(base: Value<'b>, index: Value<'b>) -> Option<Value<'b>> {
    let [sum] = index.of(Op::ZExt).filter(|[sum]| sum.ty() == Ty::I32 && !base.is_constant())?;
    let (rest, constant) = sum.with_constant(Op::Add)?;
    let fits = constant > 0 && rest.known().max() + constant as u64 <= u32::MAX.into();
    fits.then(|| base + rest.zext(Ty::I64) + constant)
}

/// A select between the operands of its own compare.
fn legacy_extremum<'b>(test: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Option<Value<'b>> {
    let (compared, cond) = (test.of(Op::FSetCC)?, Cond::decode(test.imm()));
    let (cond, x, y) = if cond.holds_for(None) { (cond.inverse(), otherwise, then) } else { (cond, then, otherwise) };
    let cond = if compared == [x, y] { cond } else { (compared == [y, x]).then(|| cond.swapped())? };
    // Of operands that compare equal, only zeros can differ.
    let is_either = [x, y].iter().any(|operand| operand.float().is_some_and(f64::is_normal));
    let op = match (cond, is_either) {
        (Cond::FOLt, _) | (Cond::FOLe, true) => node::MIN_LEGACY,
        (Cond::FOGe, _) | (Cond::FOGt, true) => node::MAX_LEGACY,
        _ => return None,
    };
    Some(x.binary(op, y))
}

/// `max(min(a, b), min(max(a, b), c))`, or the same with minima and maxima exchanged.
fn median<'b>(outer: Op, first: Value<'b>, second: Value<'b>) -> Option<Value<'b>> {
    let (inner, median) = match outer {
        Op::SMax => (Op::SMin, node::MEDIAN_S),
        Op::SMin => (Op::SMax, node::MEDIAN_S),
        Op::UMax => (Op::UMin, node::MEDIAN_U),
        _ => (Op::UMax, node::MEDIAN_U),
    };
    let ([a, b], [x, y]) = (first.of(inner)?, second.of(inner)?);
    let is_opposite = |value: Value<'b>| [Some([a, b]), Some([b, a])].contains(&value.of(outer));
    let (_, c) = [(x, y), (y, x)].into_iter().find(|&(opposite, _)| is_opposite(opposite))?;
    Some(a.builder().node(median, a.ty(), &[a, b, c], 0))
}
