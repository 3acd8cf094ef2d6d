//! Getting scalars into and out of legal vectors: by insertions, by shuffles, or through the frame.

use crate::dag::{Expr, Memory, Op, Value, Values};

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, x, index) = (e.builder, e.args[0], e.imm as u32);
    let legality = b.legality;
    let can_shuffle_in = || legality.supports(Op::Shuffle, e.ty) && legality.supports(Op::FirstLane, e.ty);
    match e.op {
        Op::BuildVector => build(e),
        Op::Splat if can_shuffle_in() => Some(spread(x, e)),
        Op::InsertLane if can_shuffle_in() => {
            let new = e.args[1].convert(Op::FirstLane, e.ty);
            Some(x.shuffle(new, |lane| Some(if lane == index { e.ty.lanes() } else { lane })))
        }
        Op::ExtractLane
            if index > 0 && legality.supports(Op::Shuffle, x.ty()) && legality.offers(e.op, e.ty, x.ty(), 0) =>
        {
            Some(x.shuffle(x, |lane| (lane == 0).then_some(index)).convert(e.op, e.ty))
        }
        _ if !legality.has_stack() || !x.bits().is_power_of_two() || x.bits() < 8 => None,
        Op::ExtractLane | Op::ExtractAt => {
            let (address, memory) = b.view_in_frame(x);
            let (address, memory) =
                lane_in(address, memory, e.args.get(1).copied().unwrap_or(address.like(index.into())));
            Some(address.load(memory).resize(e.ty))
        }
        Op::InsertLane | Op::InsertAt => {
            let (address, memory) = b.copy_to_frame(x);
            let (place, access) =
                lane_in(address, memory, e.args.get(2).copied().unwrap_or(address.like(index.into())));
            place.store(e.args[1].resize(access.ty), access);
            Some(address.load(memory))
        }
        _ => None,
    }
}

/// The access to one lane of a vector in memory. An index past the end stays inside it.
fn lane_in<'b>(address: Value<'b>, memory: Memory, index: Value<'b>) -> (Value<'b>, Memory) {
    let (lane, index) = (memory.ty.lane(), index.zext(address.ty()) & (memory.ty.lanes() - 1));
    (address + index.shl(lane.bytes().ilog2()), memory.part(lane, lane.bytes().into()))
}

fn spread<'b>(lane: Value<'b>, e: Expr<'_, 'b>) -> Value<'b> {
    let first = lane.convert(Op::FirstLane, e.ty);
    first.shuffle(first, |_| Some(0))
}

/// Starts from whatever gets the most lanes right, and inserts the others.
fn build<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, legality) = (e.builder, e.builder.legality);
    let supports = |op| legality.supports(op, e.ty);
    let can_shuffle_in = supports(Op::Shuffle) && supports(Op::FirstLane);
    let count = |value: Value<'b>| e.args.iter().filter(|&&lane| lane == value).count();
    let variables = || e.args.iter().copied().filter(|lane| !lane.is_constant() && !lane.is_undef());
    let (commonest, constants) =
        (variables().max_by_key(|&lane| count(lane))?, e.args.iter().filter(|lane| lane.is_constant()).count());
    let is_splat = count(commonest) > 1 && constants == 0 && variables().all(|lane| lane == commonest);
    let can_insert = legality.offers(Op::InsertLane, e.ty, commonest.ty(), (e.ty.lanes() - 1).into());

    let (start, is_right): (Value, &dyn Fn(usize) -> bool) =
        if (is_splat || count(commonest) > constants.max(2)) && (supports(Op::Splat) || can_shuffle_in) {
            (commonest.convert(Op::Splat, e.ty), &|lane| e.args[lane] == commonest)
        } else if !can_insert && can_shuffle_in && variables().count() > 1 {
            return Some(interleave(e, e.args));
        } else if constants > 0 {
            let lane = |lane: u32| Some(e.args[lane as usize]).filter(|lane| lane.is_constant());
            let filler = e.args.iter().copied().find(|lane| lane.is_constant())?;
            (b.vector(e.ty, |index| lane(index).unwrap_or(filler)), &|lane| e.args[lane].is_constant())
        } else if supports(Op::FirstLane) {
            (e.args[0].convert(Op::FirstLane, e.ty), &|lane| lane == 0)
        } else {
            (b.undef(e.ty), &|_| false)
        };
    if !can_insert && !can_shuffle_in && !is_splat {
        return legality.has_stack().then(|| through_frame(e));
    }
    let wrong = (0..e.args.len()).filter(|&lane| !is_right(lane));
    Some(wrong.fold(start, |vector, lane| vector.with_lane(lane as u32, e.args[lane])))
}

/// A vector that starts with `lanes`, from a tree of shuffles that each join two runs.
fn interleave<'b>(e: Expr<'_, 'b>, lanes: &[Value<'b>]) -> Value<'b> {
    let (count, half) = (lanes.len() as u32, lanes.len() as u32 / 2);
    if lanes.iter().all(|lane| lane.is_constant() || lane.is_undef()) {
        let padded: Values = lanes.iter().copied().cycle().take(e.args.len()).collect();
        return e.redo(e.ty, &padded);
    }
    if let [only] = lanes {
        return only.convert(Op::FirstLane, e.ty);
    }
    let (first, last) = lanes.split_at(half as usize);
    let pick = |lane: u32| (lane < count).then(|| lane / half * e.ty.lanes() + lane % half);
    interleave(e, first).shuffle(interleave(e, last), pick)
}

fn through_frame<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let memory = Memory::new(e.ty, e.ty.bytes().min(16).into(), 0);
    let address = e.builder.stack_temporary(e.ty.bytes(), memory.align as u32);
    for (index, lane) in e.args.iter().enumerate().filter(|(_, lane)| !lane.is_undef()) {
        let (place, access) = lane_in(address, memory, address.like(index as i64));
        place.store(lane.resize(access.ty), access);
    }
    address.load(memory)
}
