//! Shuffles: formed from lanes that move one by one, and merged with each other.

use smallvec::SmallVec;

use super::Combiner;
use super::vectors::{is_built, lane_as};
use crate::Ty;
use crate::dag::{Expr, Op, Value, Values, widened};

/// The vector and the lane that a scalar was taken from, if it still holds `bits` of it.
pub(super) fn origin(scalar: Value<'_>, lane: Ty) -> Option<(Value<'_>, u32)> {
    let [vector] = scalar.of(Op::ExtractLane)?;
    (vector.ty().lane() == lane).then_some((vector, scalar.imm() as u32))
}

/// A lane that moves between two vectors is a shuffle.
pub(super) fn insert_extracted<'b>(
    c: &Combiner,
    vector: Value<'b>,
    index: u32,
    scalar: Value<'b>,
) -> Option<Value<'b>> {
    let (ty, (source, from)) = (vector.ty(), origin(scalar, vector.ty().lane())?);
    let (lanes, legality) = (ty.lanes(), vector.legality());
    let fits = source.ty() == ty
        || c.legal.is_none() && (source.ty().lanes() < lanes || source.ty().lanes().is_multiple_of(lanes));
    (fits && legality.is_vectorized(ty) && legality.is_vectorized(source.ty())).then(|| {
        let source = if from < lanes { widened(source, lanes) } else { source.part(ty, from / lanes * lanes) };
        vector.shuffle(source, |lane| Some(if lane == index { lanes + from % lanes } else { lane }))
    })
}

/// Lanes that come from at most two vectors are a shuffle. A few others are inserted into that.
pub(super) fn from_extracted<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (legality, lane_type) = (e.builder.legality, e.ty.lane());
    let (first, _) = e.args.iter().find_map(|&arg| origin(arg, lane_type))?;
    let has_shuffles = |ty: Ty| legality.is_vectorized(ty) && legality.supports_in_the_end(Op::Shuffle, ty);
    // After legalization the other lengths would come back as the very lanes.
    if !has_shuffles(e.ty) || !has_shuffles(first.ty()) || c.legal.is_some() && first.ty() != e.ty || e.ty.lanes() == 1
    {
        return None;
    }
    let (mut sources, mut others) = (Values::new(), SmallVec::<[u32; 4]>::new());
    let zero = e.builder.constant(first.ty(), 0);
    let mut pick = |(lane, &arg): (usize, &Value<'b>)| {
        let is_zero = arg.constant() == Some(0) || arg.float_bits() == Some(0);
        let found = if is_zero { Some((zero, lane as u32 % first.ty().lanes())) } else { origin(arg, lane_type) };
        let found =
            found.filter(|(source, _)| source.ty() == first.ty() && (sources.len() < 2 || sources.contains(source)));
        let Some((source, from)) = found else {
            others.extend((!arg.is_undef()).then_some(lane as u32));
            return None;
        };
        sources.extend((!sources.contains(&source)).then_some(source));
        Some(u32::from(source != sources[0]) * first.ty().lanes() + from)
    };
    let mask: Vec<Option<u32>> = e.args.iter().enumerate().map(&mut pick).collect();
    if c.legal.is_none()
        && !others.is_empty()
        && e.ty.lanes() >= 4
        && e.ty.lanes().is_power_of_two()
        && e.args.iter().all(|&arg| origin(arg, lane_type).is_some())
    {
        let (first, last) = e.args.split_at(e.args.len() / 2);
        let halves = [first, last].map(|lanes| e.redo(e.ty.half(), lanes));
        if !halves.into_iter().any(|half| is_built(half) || half.op() == Op::InsertLane) {
            return Some(halves[0].join(halves[1]));
        }
    }
    if mask.iter().flatten().count() <= others.len() || !sources.contains(&first) {
        return None;
    }
    let shuffled = sources[0].pick_lanes(sources[sources.len() - 1], &mask);
    // These must not turn into a `BuildVector` again.
    (others.is_empty() || !is_built(shuffled))
        .then(|| others.iter().fold(shuffled, |vector, &lane| vector.with_lane(lane, e.args[lane as usize])))
}

/// A shuffle of vectors that are built from scalars is built from them too.
pub(super) fn of_built<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (mask, lanes) = (e.mask(), e.ty.lanes());
    let first = mask.iter().flatten().next().map(|&from| u32::from(from))?;
    let source = e.args[(first / lanes) as usize];
    let is_splat = mask.iter().flatten().all(|&from| u32::from(from) == first);
    if is_splat && source.op() == Op::InsertLane && source.imm() == u64::from(first % lanes) {
        return Some(e.builder.splat(e.ty, source.arg(1))).filter(|_| source.arg(1).op() != Op::ExtractLane);
    }
    let is_free = |arg: &Value<'b>| {
        let is_scalar = |lane: &Value| lane.op() != Op::ExtractLane;
        is_built(*arg) && (is_splat || arg.is_constant() || c.has_one_use(*arg)) && arg.args().iter().all(is_scalar)
    };
    let ty = e.args.iter().all(is_free).then(|| source.arg(0).ty())?;
    let lane_at = |from: u16| lane_as(e.args[usize::from(from) / lanes as usize], u32::from(from) % lanes, ty);
    Some(e.builder.vector(e.ty, |lane| mask[lane as usize].map_or_else(|| e.builder.undef(ty), lane_at)))
}

/// Looks through an inner shuffle if no more than two vectors remain.
pub(super) fn merge_shuffles<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (mask, lanes) = (e.mask(), e.ty.lanes());
    let is_open = |arg: Value<'b>| {
        arg.op() == Op::Shuffle && (c.has_one_use(arg) || arg.arg(1).is_undef() && e.args[1].is_undef())
    };
    let through = |opened: [bool; 2]| {
        let mut sources = Values::new();
        let mut trace = |from: u32| {
            let (side, mut lane) = ((from / lanes) as usize, from % lanes);
            let mut source = e.args[side];
            if opened[side] {
                let from = u32::from(source.mask()[lane as usize]?);
                (source, lane) = (source.arg((from / lanes) as usize), from % lanes);
            }
            sources.extend((!sources.contains(&source)).then_some(source));
            Some(u32::from(source != sources[0]) * lanes + lane)
        };
        let merged: Vec<Option<u32>> = mask.iter().map(|from| trace((*from)?.into())).collect();
        match sources[..] {
            [] => Some(e.builder.undef(e.ty)),
            [first] | [first, _] => Some(first.shuffle(sources[sources.len() - 1], |lane| merged[lane as usize])),
            _ => None,
        }
    };
    let can_open = |opened: &[bool; 2]| (0..2).all(|side| !opened[side] || is_open(e.args[side]));
    [[true, true], [true, false], [false, true]].into_iter().filter(can_open).find_map(through)
}
