//! Loads that get narrower, wider or needless, and stores in more convenient types.

use super::Combiner;
use crate::Ty;
use crate::dag::{Effect, Expr, Extension, Memory, Op, Symbol, Value};

/// How many nodes back a load looks for the store that it reads.
const REACH: usize = 48;

/// An address as a value and a constant to add to it.
pub(super) fn base_and_offset(address: Value<'_>) -> (Value<'_>, i64) {
    address
        .with_constant(Op::Add)
        .or_else(|| address.constant().map(|offset| (address.like(0), offset)))
        .unwrap_or((address, 0))
}

/// The access of a load that has no other user, and that could be made here instead.
pub(super) fn movable_load(c: &Combiner, value: Value<'_>) -> Option<Memory> {
    let is_movable = value.op() == Op::Load && c.has_one_use(value) && value.builder().is_fresh(value);
    is_movable.then(|| Memory::decode(value.imm()))
}

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let x = e.args[0];
    match e.op {
        _ if c.legal.is_some() => None,
        Op::Load => stored_before(x, e.memory()).filter(|_| e.memory().extension.is_none()),
        Op::Store => store(c, x, e.args[1], e.memory()),
        Op::Bitcast if has_whole_bytes(e.ty) && has_whole_bytes(x.ty()) => {
            let memory = movable_load(c, x).filter(|memory| memory.extension.is_none())?;
            let access = Memory { ty: e.ty, ..memory };
            e.builder.legality.allows_access(access).then(|| x.arg(0).load(access))
        }
        Op::ExtractLane | Op::ExtractPart if has_whole_bytes(x.ty()) && e.builder.legality.is_vectorized(x.ty()) => {
            let offset = e.imm * u64::from(x.ty().lane().bytes());
            let memory = movable_load(c, x)?;
            Some((x.arg(0) + offset).load(memory.part(e.ty.with_lane(x.ty()), offset)).resize(e.ty))
        }
        _ => None,
    }
}

fn has_whole_bytes(ty: Ty) -> bool {
    ty.bits() >= 8 && ty.bits().is_power_of_two()
}

/// The value that an earlier store of this block left there.
fn stored_before<'b>(address: Value<'b>, memory: Memory) -> Option<Value<'b>> {
    let b = address.builder();
    let last = b.last_write().filter(|&id| b.dag()[id].op == Op::Store)?;
    let (base, offset) = base_and_offset(address);
    let recent = b.dag().ids().rev().take(REACH).skip_while(|&id| id > last);
    let recent = recent.take_while(|&id| b.is_in_current_block(id));
    let stack_object = |base: Value<'b>| {
        (base.op() == Op::Address).then(|| Symbol::decode(base.imm())).filter(|symbol| b.annex().is_local(symbol.base))
    };
    for write in recent.filter(|&id| b.dag()[id].effect == Effect::Writes).map(|id| b.value(id)) {
        let [value, place] = write.of(Op::Store)?;
        let (written, (other, start)) = (Memory::decode(write.imm()), base_and_offset(place));
        if written.volatile || memory.volatile || written.address_space != memory.address_space {
            return None;
        }
        if place == address && written.ty == memory.ty {
            return Some(value.resize(memory.ty));
        }
        let distance = i128::from(start) - i128::from(offset);
        let is_beside =
            other == base && (distance >= memory.ty.bytes().into() || -distance >= written.ty.bytes().into());
        let is_elsewhere =
            stack_object(base).zip(stack_object(other)).is_some_and(|(own, other)| own.base != other.base);
        if !is_beside && !is_elsewhere {
            return None;
        }
    }
    None
}

fn store<'b>(c: &Combiner, value: Value<'b>, address: Value<'b>, memory: Memory) -> Option<Value<'b>> {
    let (b, legality) = (value.builder(), value.legality());
    let instead = |value: Value<'b>| {
        let access = Memory { ty: value.ty(), ..memory };
        legality.allows_access(access).then(|| address.store(value, access))
    };
    match value.op() {
        _ if memory.volatile || memory.ty != value.ty() => None,
        Op::Undef => Some(b.undef(Ty::VOID)),
        Op::Load if value.arg(0) == address && b.is_fresh(value) && Memory::decode(value.imm()).ty == memory.ty => {
            Some(b.undef(Ty::VOID))
        }
        Op::Bitcast if has_whole_bytes(value.ty()) && has_whole_bytes(value.arg(0).ty()) && c.has_one_use(value) => {
            (legality.has_type(value.arg(0).ty()) || !legality.has_type(value.ty())).then(|| instead(value.arg(0)))?
        }
        Op::FConstant if value.bits() <= legality.pointer_type().bits() => instead(value.as_int()),
        _ => None,
    }
}

/// Loads only the bytes that hold the `demanded` bits.
pub(super) fn narrow_load<'b>(c: &Combiner, e: Expr<'_, 'b>, demanded: u64, is_shared: bool) -> Option<Value<'b>> {
    let (memory, legality) = (e.memory(), e.builder.legality);
    let (first, end) = (demanded.trailing_zeros() / 8, (64 - demanded.leading_zeros()).div_ceil(8));
    let count = end.checked_sub(first).filter(|&count| count > 0)?.next_power_of_two();
    let first = first / count * count;
    let is_plain = !memory.volatile && !memory.invariant && !e.ty.is_vector() && has_whole_bytes(memory.ty);
    if !c.is_early()
        || !is_plain
        || first + count < end
        || count >= memory.ty.bytes()
        || end > memory.ty.bytes()
        || is_shared && first > 0
    {
        return None;
    }
    let offset = u64::from(if legality.is_big_endian() { memory.ty.bytes() - first - count } else { first });
    let part = memory.part(Ty::int(8 * count), offset);
    legality.allows_access(part).then(|| (e.args[0] + offset).load_extended(e.ty, Extension::Any, part).shl(8 * first))
}

/// A vector whose lanes are loaded from consecutive places.
pub(super) fn of_loaded_lanes<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let first = movable_load(c, e.args[0]).filter(|_| c.legal.is_none() && e.builder.legality.is_vectorized(e.ty))?;
    let (base, start) = base_and_offset(e.args[0].arg(0));
    let piece = if e.op == Op::Concat { e.ty.half() } else { e.ty.lane() };
    let is_next = |(&lane, index): (&Value<'b>, i64)| {
        let place = (base, start.wrapping_add(index * i64::from(piece.bytes())));
        movable_load(c, lane).is_some_and(|memory| memory.ty == piece && memory.address_space == first.address_space)
            && base_and_offset(lane.arg(0)) == place
    };
    let whole = Memory { ty: e.ty, extension: None, ..first };
    let is_run = has_whole_bytes(e.ty) && e.args.len() > 1 && e.args.iter().zip(0..).all(is_next);
    (is_run && e.builder.legality.allows_access(whole)).then(|| e.args[0].arg(0).load(whole))
}
