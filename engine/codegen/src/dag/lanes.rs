//! Moving lanes about: vectors of other lengths, and the identities that every phase applies to them.

use super::{Expr, Mask, Op, Value};
use crate::legalize::TypeAction;

/// `value`, followed by lanes that do not matter.
pub fn widened(value: Value<'_>, lanes: u32) -> Value<'_> {
    let (b, ty) = (value.builder(), value.ty());
    let long = ty.vector(lanes);
    let is_wrapper = || !b.legality.has_type(ty) || value.arg(0).ty() == long;
    match (value.op(), value.splat_lane()) {
        _ if lanes <= ty.lanes() => value.part(long, 0),
        (Op::Undef, _) => b.undef(long),
        (_, Some(lane)) if ty.lanes() > 1 || lane.is_constant() => b.splat(long, lane),
        (Op::BuildVector, _) => {
            let args = value.args();
            b.vector(long, |lane| args.get(lane as usize).copied().unwrap_or_else(|| b.undef(args[0].ty())))
        }
        (Op::ExtractPart, _) if value.imm() == 0 && is_wrapper() => widened(value.arg(0), lanes),
        _ => widened(value.join(b.undef(ty)), lanes),
    }
}

impl<'b> Value<'b> {
    /// A shuffle whose result has as many lanes as `mask`.
    pub(crate) fn pick_lanes(self, other: Value<'b>, mask: &[Option<u32>]) -> Value<'b> {
        let (b, have, want) = (self.builder(), self.ty().lanes(), mask.len() as u32);
        let (ty, pick) = (self.ty().vector(want), |lane: u32| mask.get(lane as usize).copied().flatten());
        if !b.legality.is_vectorized(ty) || !b.legality.is_vectorized(self.ty()) {
            let lane_at = |from: u32| [self, other][(from / have) as usize].lane(from % have);
            return b.vector(ty, |lane| pick(lane).map_or_else(|| b.undef(ty.lane()), lane_at));
        }
        if want > have && other.is_constant() && other.splat_lane().is_some() {
            let own = |lane: u32| pick(lane).map(|from| if from < have { from } else { want + lane });
            let is_padding = want == 2 * have
                && (0..want).all(|lane| own(lane) == Some(if lane < have { lane } else { want + lane }));
            return if is_padding { self.join(other) } else { widened(self, want).shuffle(widened(other, want), own) };
        }
        if want >= 2 * have {
            let other = if mask.iter().flatten().any(|&from| from >= have) { other } else { b.undef(self.ty()) };
            return widened(self.join(other), want).shuffle(b.undef(ty), pick);
        }
        // The shortest registers of which two hold all the lanes that are wanted.
        let whole = have.max(want).next_power_of_two();
        let place = |from: u32| from / have * whole + from % have;
        let sources = |length: u32| {
            let mut starts: Vec<u32> = mask.iter().flatten().map(|&from| place(from) / length * length).collect();
            starts.sort_unstable();
            starts.dedup();
            starts
        };
        let is_run = |length| (0..want).all(|lane| pick(lane).is_none_or(|from| place(from) % length == lane));
        let suits = |&length: &u32| match b.legality.type_action(ty.vector(length)) {
            TypeAction::Legal | TypeAction::Split | TypeAction::Soften => sources(length).len() <= 2,
            _ => sources(length).len() == 1 && is_run(length),
        };
        let lengths = (want.next_power_of_two().ilog2()..whole.ilog2()).map(|power| 1 << power);
        let length = lengths.into_iter().find(suits).unwrap_or(whole);
        let (starts, short) = (sources(length), ty.vector(length));
        let source = |index: usize| match starts.get(index) {
            Some(&start) => widened([self, other][(start / whole) as usize], whole).part(short, start % whole),
            None => b.undef(short),
        };
        let moved = |from: u32| place(from) % length + if place(from) < starts[0] + length { 0 } else { length };
        source(0).shuffle(source(1), |lane| pick(lane).map(moved)).part(ty, 0)
    }

    /// The mask of a shuffle.
    pub fn mask(self) -> Mask {
        self.builder().mask(self.imm())
    }
}

pub(super) fn simplify<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (source, index) = (e.args[0], e.imm as u32);
    let at = |from: Value<'b>, index: u32| e.builder.node(e.op, e.ty, &[from], index.into());
    Some(match (e.op, source.op()) {
        (Shuffle, _) => return shuffle(e),
        (ExtractPart, _) if source.ty() == e.ty => source,
        (ExtractLane, BuildVector) => source.arg(index as usize).resize(e.ty),
        (ExtractLane, Splat | FirstLane) => source.arg(0).resize(e.ty),
        (ExtractPart, BuildVector) => e.builder.vector(e.ty, |lane| source.arg((index + lane) as usize)),
        // A target may reach a lane by way of a legal part.
        (ExtractLane | ExtractPart, ExtractPart) if !e.builder.legality.has_type(source.ty()) => {
            at(source.arg(0), source.imm() as u32 + index)
        }
        (ExtractLane | ExtractPart, Concat) => {
            let half = source.ty().lanes() / 2;
            if index % half + e.ty.lanes() > half {
                return None;
            }
            at(source.arg((index / half) as usize), index % half)
        }
        (ExtractLane, InsertLane) => {
            let older = std::iter::successors(Some(source), |vector| vector.of(InsertLane).map(|[inner]| inner));
            let origin = older.into_iter().find(|vector| vector.op() != InsertLane || vector.imm() == e.imm)?;
            if origin.op() == InsertLane { origin.arg(1).resize(e.ty) } else { at(origin, index) }
        }
        (BuildVector, ExtractLane) => {
            let whole = source.arg(0);
            let in_place = |(lane, arg): (usize, &Value<'b>)| {
                arg.is_undef() || arg.of(ExtractLane) == Some([whole]) && arg.imm() == lane as u64
            };
            return (whole.ty() == e.ty && e.args.iter().enumerate().all(in_place)).then_some(whole);
        }
        (Concat, ExtractPart) => {
            let (whole, last) = (source.arg(0), e.args[1]);
            let is_rest = last.of(ExtractPart) == Some([whole]) && last.imm() == u64::from(last.ty().lanes());
            return (whole.ty() == e.ty && index == 0 && source.imm() == 0 && is_rest).then_some(whole);
        }
        _ => return None,
    })
}

/// A shuffle uses its first operand, names no undefined one, and does something.
fn shuffle<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, lanes, mask) = (e.builder, e.ty.lanes(), e.mask());
    let source = |from: u32| e.args[(from / lanes) as usize];
    let pick = |lane: u32| mask[lane as usize].map(u32::from).filter(|&from| !source(from).is_undef());
    let mut sources = (0..lanes).filter_map(pick).map(source);
    let Some(first) = sources.next() else { return Some(b.undef(e.ty)) };
    if e.args.iter().all(|arg| arg.is_constant() || arg.is_undef()) {
        let lane_at = |from: u32| source(from).lane(from % lanes);
        return Some(b.vector(e.ty, |lane| pick(lane).map_or_else(|| b.undef(e.ty.lane()), lane_at)));
    }
    if sources.any(|other| other != first) {
        return None;
    }
    let own = |lane| pick(lane).map(|from| from % lanes);
    if (0..lanes).all(|lane| own(lane).is_none_or(|from| from == lane)) {
        return Some(first);
    }
    let is_canonical = e.args[1].is_undef() && (0..lanes).all(|lane| own(lane) == mask[lane as usize].map(u32::from));
    (!is_canonical).then(|| first.shuffle(b.undef(e.ty), own))
}

pub(super) fn at_constant_index<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (index, args) = e.args.split_last()?;
    let op = if e.op == Op::ExtractAt { Op::ExtractLane } else { Op::InsertLane };
    Some(match (args[0].ty().lanes(), index.unsigned_constant()) {
        (lanes, Some(index)) if index >= lanes.into() => e.builder.undef(e.ty),
        (_, Some(index)) => e.builder.node(op, e.ty, args, index),
        (1, None) => e.builder.node(op, e.ty, args, 0),
        _ => return None,
    })
}
