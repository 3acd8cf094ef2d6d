//! Bitcasts between shapes that no register reinterprets for free.

use super::promote::{Promoted, carrier};
use super::{TypeAction, wrap};
use crate::Ty;
use crate::dag::{Cond, Op, Value, widened};

pub(super) fn expand(value: Value<'_>, to: Ty) -> Value<'_> {
    let (b, from, legality) = (value.builder(), value.ty(), value.legality());
    let is_soft = |ty: Ty| legality.type_action(ty) == TypeAction::Soften;
    let is_single = |ty: Ty| ty.is_vector() && ty.lanes() == 1;

    if value.op() == Op::BuildVector && to.is_vector() && to.lanes() == from.lanes() {
        b.vector(to, |lane| value.lane(lane).bitcast(to.lane()))
    } else if is_soft(to) {
        wrap(Op::Bitcast, to, &[value.bitcast(to.as_int())])
    } else if is_soft(from) {
        value.as_int().bitcast(to)
    } else if is_single(from) {
        value.lane(0).bitcast(to)
    } else if is_single(to) {
        b.splat(to, value.bitcast(to.lane()))
    } else if let Some(cast) =
        quad_constant(value, to).or_else(|| of_truths(value, to)).or_else(|| in_vector_unit(value, to))
    {
        cast
    } else if [from, to].iter().any(|ty| ty.is_float() && !ty.is_vector()) {
        match [from, to].iter().any(|&ty| ty.is_vector() && !legality.has_type(ty)) {
            true => value.bitcast(Ty::int(to.size())).bitcast(to),
            false => through_frame(value, to),
        }
    } else {
        by_parts(value, to)
    }
}

fn quad_constant(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let is_candidate = to == Ty::F128 && value.ty() == Ty::I128 && value.legality().has_type(Ty::I64);
    let (low, high) = is_candidate.then(|| value.halves())?;
    let (low, high) = (low.constant()? as u64, high.constant()? as u64);
    Some(value.builder().pooled(to, &if value.legality().is_big_endian() { [high, low] } else { [low, high] }))
}

fn through_frame(value: Value<'_>, to: Ty) -> Value<'_> {
    if !value.legality().has_stack() {
        return value.builder().refuse(to, format!("a bitcast from {} to {to}", value.ty()));
    }
    let (address, memory) = value.builder().view_in_frame(value);
    address.load(memory.part(to, 0))
}

/// Between a vector of `i1` and the integer with a bit for each lane.
fn of_truths(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let (legality, from) = (value.legality(), value.ty());
    let (truths, lanes) = ([from, to].into_iter().find(|&ty| ty.bits() == 1 && legality.is_vectorized(ty))?, to.size());
    let integer = Ty::int(lanes);
    if from != integer && to != integer {
        return Some(value.bitcast(integer).bitcast(to));
    }
    let is_cast =
        |ty: Ty| ty.bits() == 1 && ty.lanes() > lanes && legality.offers(Op::Bitcast, Ty::int(ty.size()), ty, 0);
    let long = match legality.type_action(truths) {
        TypeAction::Promote(wide) if lanes <= 32 => {
            return Some(if from == truths { gather_bits(value, wide).resize(to) } else { scatter_bits(value, wide) });
        }
        TypeAction::Widen(long) => long,
        TypeAction::Legal => legality.smallest_type(is_cast)?,
        _ => return None,
    };
    let (whole, spare) = (Ty::int(long.size()), if legality.is_big_endian() { long.size() - lanes } else { 0 });
    Some(match from == truths {
        true => widened(value, long.lanes()).bitcast(whole).lshr(spare).resize(to),
        false => value.resize(whole).shl(spare).bitcast(long).part(to, 0),
    })
}

fn gather_bits(truths: Value<'_>, wide: Ty) -> Value<'_> {
    let (legality, last) = (truths.legality(), wide.lanes() - 1);
    let has_signs = |ty: Ty| legality.offers(Op::SignBits, Ty::I32, legality.final_type(ty), 0);
    let own =
        carrier(truths).map(Value::ty).filter(|&ty| has_signs(ty) && ty.size() <= 2 * legality.final_type(ty).size());
    let promoted = Promoted::new(truths, own.unwrap_or(wide));
    let signs =
        if promoted.any().known().sign_bits == promoted.any().bits() { promoted.any() } else { promoted.at_top() };
    let signs = if legality.is_big_endian() { signs.shuffle(signs, |lane| Some(last - lane)) } else { signs };
    signs.convert(Op::SignBits, Ty::I32)
}

/// Each lane gets the part of the integer that has its bit, and tests that.
fn scatter_bits(integer: Value<'_>, wide: Ty) -> Value<'_> {
    let (b, bits, lanes) = (integer.builder(), wide.bits(), wide.lanes());
    let position = |lane: u32| if b.legality.is_big_endian() { lanes - 1 - lane } else { lane };
    let spread = if lanes <= bits {
        b.splat(wide, integer.resize(wide.lane()))
    } else {
        let parts = widened(integer.bitcast(wide.vector(lanes / bits)), lanes);
        parts.shuffle(parts, |lane| Some(lane / bits))
    };
    let tested = b.vector(wide, |lane| b.constant(wide.lane(), 1 << (position(lane) % bits)));
    (spread & tested).compare(Cond::Eq, tested)
}

/// By a bitcast between whole registers, whose first lanes hold the two values.
fn in_vector_unit(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let (b, legality, from) = (value.builder(), value.legality(), value.ty());
    let word = legality.pointer_type();
    let words = word.vector(to.size() / word.bits());
    let is_wide_integer = |ty: Ty| ty.is_int() && !ty.is_vector() && ty.bits() > word.bits();
    if is_wide_integer(from) || is_wide_integer(to) {
        let other = if is_wide_integer(from) { to } else { from };
        let helps = words.size() == to.size()
            && other != words
            && legality.is_vectorized(words)
            && legality.offers(Op::Bitcast, other, words, 0);
        return helps.then(|| value.bitcast(words).bitcast(to));
    }
    let filling = |ty: Ty, size: u32| ty.vector(size / ty.bits());
    let carries = |ty: Ty, size: u32| {
        let long = filling(ty, size);
        long.size() == size && ty.bits() >= 8 && legality.has_type(long) && legality.is_vectorized(long)
    };
    let fits = |ty: Ty| ty.is_vector() && ty.size() > to.size() && carries(from, ty.size()) && carries(to, ty.size());
    let size = legality.smallest_type(fits)?.size();
    let long = match from.is_vector() {
        true => widened(value, size / from.bits()),
        false => b.vector(filling(from, size), |lane| if lane == 0 { value } else { b.undef(from) }),
    };
    let cast = long.bitcast(filling(to, size));
    Some(if to.is_vector() { cast.part(to, 0) } else { cast.lane(0) })
}

/// By halves or by lanes.
fn by_parts(value: Value<'_>, to: Ty) -> Value<'_> {
    let (b, from, legality) = (value.builder(), value.ty(), value.legality());
    let big_endian = legality.is_big_endian();
    let can_halve = |ty: Ty| if ty.is_vector() { ty.lanes().is_multiple_of(2) } else { ty.bits().is_power_of_two() };
    // Where a lane lies in the integer that a load would give.
    let position = |ty: Ty, lane: u32| ty.bits() * if big_endian { ty.lanes() - 1 - lane } else { lane };
    let padded = to.size().next_power_of_two();
    let can_pad = |ty: Ty| ty.bits().is_power_of_two() && legality.is_vectorized(ty);

    if padded != to.size() && can_pad(from) && can_pad(to) {
        widened(value, padded / from.bits()).bitcast(to.vector(padded / to.bits())).part(to, 0)
    } else if can_halve(from) && can_halve(to) && is_split_anyway(value, to) {
        let (low, high) = value.halves();
        let (low, high) = if big_endian && from.is_vector() != to.is_vector() { (high, low) } else { (low, high) };
        low.bitcast(to.half()).join(high.bitcast(to.half()))
    } else if !from.is_vector() {
        b.vector(to, |lane| value.lshr(position(to, lane)).resize(Ty::int(to.bits())).bitcast(to.lane()))
    } else {
        let whole = Ty::int(from.size());
        let placed = |lane| value.lane(lane).as_int().zext(whole).shl(position(from, lane));
        let packed = (0..from.lanes()).fold(b.constant(whole, 0), |packed, lane| packed | placed(lane));
        if to.is_vector() { by_parts(packed, to) } else { packed }
    }
}

/// Halving an integer costs nothing if it is wider than the narrowest register.
fn is_split_anyway(value: Value<'_>, to: Ty) -> bool {
    let (legality, half) = (value.legality(), Ty::int(to.size() / 2));
    // The halves of a vector that fills one register would have to be put back into whole ones.
    let is_whole = |ty: Ty| legality.is_vectorized(ty) && legality.has_type(ty) && !legality.has_type(ty.half());
    value.ty().is_vector() && to.is_vector()
        || legality.final_type(half).bits() <= half.bits() && !is_whole(value.ty()) && !is_whole(to)
}
