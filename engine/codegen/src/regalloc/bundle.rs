//! Bundles: virtual registers that get their registers together, so that the copies between them vanish.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::liveness::{Liveness, Point, Ranges};
use crate::mir::{Class, Function, Opcode, Role, Unit, UnitSet, VReg};

#[derive(Clone)]
pub(super) struct Bundle {
    /// Each with the units that it starts after the bundle.
    pub(super) members: SmallVec<[(VReg, u8); 2]>,
    /// When each of its units is in use.
    pub(super) lanes: SmallVec<[Ranges; 1]>,
    /// That of the widest member, for its order of allocation.
    pub(super) class: Class,
    /// Where it may start.
    pub(super) allowed: UnitSet,
    /// How often its members occur, by block frequency.
    pub(super) weight: f32,
    /// Set if it is only a stretch of one spilled register: the indices of the occurrences that it serves.
    pub(super) piece: Option<Range<usize>>,
    pub(super) unit: Option<Unit>,
}

impl Bundle {
    #[inline]
    pub(super) fn new(function: &Function, vreg: VReg, ranges: Ranges, allowed: UnitSet, weight: f32) -> Bundle {
        let class = function.vregs[vreg];
        let lanes = match function.machine.class(class).units {
            1 => SmallVec::from_buf([ranges]),
            units => smallvec![ranges; units.into()],
        };
        Bundle {
            members: SmallVec::from_buf_and_len([(vreg, 0); 2], 1),
            lanes,
            class,
            allowed,
            weight,
            piece: None,
            unit: None,
        }
    }

    /// Each range with the offset of its unit.
    pub(super) fn ranges(&self) -> impl Iterator<Item = (u8, Range<Point>)> {
        self.lanes.iter().zip(0..).flat_map(|(ranges, offset)| ranges.iter().map(move |range| (offset, range.clone())))
    }

    /// From its first point to its last.
    pub(super) fn extent(&self) -> Range<Point> {
        if let [only] = &self.lanes[..] {
            return only.first().map_or(0, |first| first.start)..only.last().map_or(0, |last| last.end);
        }
        let start = self.lanes.iter().filter_map(|lane| lane.first()).map(|range| range.start).min();
        let end = self.lanes.iter().filter_map(|lane| lane.last()).map(|range| range.end).max();
        start.unwrap_or(0)..end.unwrap_or(0)
    }

    /// Whether `other`, placed `offset` units after the start of this, would need one of its units at the same time.
    pub(super) fn collides(&self, other: &Bundle, offset: i32) -> bool {
        let own = |lane: i32| self.lanes.get(usize::try_from(lane + offset).ok()?);
        other.lanes.iter().zip(0..).any(|(theirs, lane)| own(lane).is_some_and(|ours| overlap(ours, theirs)))
    }

    fn absorb(&mut self, other: &mut Bundle, offset: u8) {
        other.members.iter().for_each(|&(vreg, own)| self.members.push((vreg, own + offset)));
        other.members.clear();
        self.allowed = self.allowed & other.allowed.before(offset);
        self.weight += other.weight;
        self.lanes[offset.into()..].iter_mut().zip(&other.lanes).for_each(|(ours, theirs)| merge(ours, theirs));
    }
}

/// The two must not overlap.
pub(super) fn merge(ours: &mut Ranges, theirs: &[Range<Point>]) {
    if theirs.len() > 8 {
        ours.extend(theirs.iter().cloned());
        ours.sort_by_key(|range| range.start);
    } else {
        for range in theirs {
            ours.insert(ours.partition_point(|own| own.start < range.start), range.clone());
        }
    }
}

pub(super) fn overlap(first: &Ranges, second: &Ranges) -> bool {
    let (few, many) = if first.len() < second.len() { (first, second) } else { (second, first) };
    few.iter().any(|range| {
        many.get(many.partition_point(|other| other.end <= range.start)).is_some_and(|next| next.start < range.end)
    })
}

/// A wish that `part` lie `offset` units into `whole`.
struct Affinity {
    whole: VReg,
    part: VReg,
    offset: i32,
    frequency: f32,
}

fn affinities(function: &Function, liveness: &Liveness) -> Vec<Affinity> {
    let mut list = Vec::new();
    for ((&id, &frequency), &label) in function.order.iter().zip(&liveness.frequency).zip(&liveness.labels) {
        let mut wish = |whole: Option<VReg>, part: crate::mir::Reg, at: u8| {
            let offset = i32::from(at) - i32::from(part.offset);
            list.extend(whole.zip(part.vreg.expand()).map(|(whole, part)| Affinity { whole, part, offset, frequency }));
        };
        for (inst, &is_plain) in function.blocks[id].insts.iter().zip(&liveness.is_plain[label as usize + 1..]) {
            if is_plain {
                continue;
            }
            let result = |index: u8| inst.operands[usize::from(index)].reg()?.vreg.expand();
            let mut at = 0;
            for used in inst.uses() {
                if let Role::Tied(index) = used.role {
                    wish(result(index), used, 0);
                } else if inst.opcode == Opcode::COPY {
                    wish(result(0), used, at);
                    at += function.machine.class(used.class).units;
                }
            }
        }
        for edge in &function.blocks[id].successors {
            function.blocks[edge.target]
                .params
                .iter()
                .zip(&edge.args)
                .for_each(|(&param, &arg)| wish(Some(param), arg, 0));
        }
    }
    list.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    list
}

/// Merges the `bundles`, one for each register at first, along copies: the most frequent first.
/// Those that are merged into others are left without members, as are those of registers that are never live.
pub(super) fn coalesce(function: &Function, liveness: &Liveness, bundles: &mut [Bundle]) {
    let mut homes = function.per_vreg::<(usize, u8)>();
    function.vregs.keys().enumerate().for_each(|(index, vreg)| homes[vreg] = (index, 0));
    for wish in affinities(function, liveness) {
        let ((whole, whole_at), (part, part_at)) = (homes[wish.whole], homes[wish.part]);
        let offset = i32::from(whole_at) + wish.offset - i32::from(part_at);
        let size = |index: usize| (bundles[index].lanes.len(), bundles[index].members.len());
        let (keep, gone, offset) =
            if size(whole) >= size(part) { (whole, part, offset) } else { (part, whole, -offset) };
        let (Ok([kept, other]), Ok(at)) = (bundles.get_disjoint_mut([keep, gone]), u8::try_from(offset)) else {
            continue;
        };
        let fits = !kept.members.is_empty()
            && !other.members.is_empty()
            && usize::from(at) + other.lanes.len() <= kept.lanes.len()
            && !(kept.allowed & other.allowed.before(at)).is_empty()
            && !kept.collides(other, offset);
        if fits {
            other.members.iter().for_each(|&(vreg, own)| homes[vreg] = (keep, own + at));
            kept.absorb(other, at);
        }
    }
}
