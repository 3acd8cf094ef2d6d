//! Shuffles: one instruction where one fits, and otherwise the cheapest of several ways to take the shuffle apart.

mod compound;
mod single;
mod sse2;

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Op, Value};
use smallvec::SmallVec;

use crate::lower::{Recast, lane_constant};
use crate::subtarget::{Subtarget, vector};

/// Where a lane of the result comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Pick {
    Any,
    Zero,
    /// A source, and a lane of it.
    Lane(usize, usize),
}
use Pick::{Any, Lane, Zero};

type Picks = Vec<Pick>;

/// The same number, which must be one, in a form that lets the compiler divide by it with shifts.
#[inline(always)]
fn power_of_two(number: usize) -> usize {
    debug_assert!(number.is_power_of_two());
    1 << (number.trailing_zeros() % usize::BITS)
}

/// The sources have the size of the result, but any type. The number of picks gives the width of the lanes.
#[derive(Clone)]
pub(crate) struct Shuffle<'b> {
    subtarget: Subtarget,
    sources: [Value<'b>; 2],
    picks: Picks,
    /// Instructions for floats are preferred, which saves a cycle between the units.
    is_float: bool,
}

impl Subtarget {
    /// The vector like the first source, each of whose lanes `pick` chooses.
    pub(crate) fn shuffle<'b>(self, sources: [Value<'b>; 2], pick: impl Fn(usize) -> Pick) -> Value<'b> {
        let ty = sources[0].ty();
        let resolve = |pick| match pick {
            Lane(source, _) if sources[source].is_undef() => Any,
            Lane(source, lane) if lane_constant(sources[source], lane, ty.bits()) == Some(0) => Zero,
            other => other,
        };
        let picks = (0..ty.lanes() as usize).map(pick).map(resolve).collect();
        Shuffle { subtarget: self, sources, picks, is_float: ty.is_float() && ty.bits() > 16 }.lower().bitcast(ty)
    }

    /// The lanes of `value` from `first` on, and then garbage.
    pub(crate) fn lanes_from(self, value: Value<'_>, first: usize, count: usize) -> Value<'_> {
        self.shuffle([value; 2], |lane| if lane < count { Lane(0, first + lane) } else { Any })
    }
}

impl<'b> Shuffle<'b> {
    fn lower(&self) -> Value<'b> {
        let shuffle = self.canonical();
        shuffle.single().or_else(|| shuffle.by_table()).unwrap_or_else(|| shuffle.compound())
    }

    /// With the widest lanes, and with the first source if only one is used.
    fn canonical(&self) -> Self {
        let only =
            if self.sources[0] == self.sources[1] || !self.uses(1) { Some(0) } else { (!self.uses(0)).then_some(1) };
        let mut shuffle = match only {
            Some(source) => self.of_one(self.sources[source], |lane| self.picks[lane].with_source(0)),
            None => self.clone(),
        };
        while let Some(wider) = shuffle.at(2 * shuffle.bits()).filter(|wider| wider.bits() <= 64) {
            shuffle = wider;
        }
        shuffle
    }

    fn size(&self) -> u32 {
        self.sources[0].ty().size()
    }

    fn lanes(&self) -> usize {
        self.picks.len()
    }

    fn bits(&self) -> u32 {
        self.size() >> self.lanes().trailing_zeros()
    }

    /// The lanes in 128 bits.
    fn block(&self) -> usize {
        power_of_two(128 >> self.bits().trailing_zeros())
    }

    fn int_type(&self) -> Ty {
        vector(self.size(), Ty::int(self.bits()))
    }

    fn float_type(&self) -> Ty {
        vector(self.size(), Ty::float(self.bits()))
    }

    fn has_integers(&self) -> bool {
        self.subtarget.has_integers(self.int_type())
    }

    /// The type for an instruction that exists for both integers and floats.
    fn usual_type(&self) -> Ty {
        if self.bits() >= 32 && (self.is_float || !self.has_integers()) { self.float_type() } else { self.int_type() }
    }

    fn uses(&self, source: usize) -> bool {
        self.picks.iter().any(|pick| matches!(*pick, Lane(used, _) if used == source))
    }

    fn has_zeros(&self) -> bool {
        self.picks.contains(&Zero)
    }

    /// Each lane that comes from a source, with that source and the lane of it.
    fn moves(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.picks.iter().enumerate().filter_map(|(to, pick)| match *pick {
            Lane(source, from) => Some((to, source, from)),
            _ => None,
        })
    }

    /// Whether no lane leaves its group of so many.
    fn stays_within(&self, group: usize) -> bool {
        self.moves().all(|(to, _, from)| to ^ from < power_of_two(group))
    }

    /// Another shuffle with lanes of this width.
    fn of(&self, sources: [Value<'b>; 2], pick: impl Fn(usize) -> Pick) -> Self {
        let lanes = sources[0].ty().size() / self.bits();
        Shuffle { sources, picks: (0..lanes as usize).map(pick).collect(), ..*self }
    }

    fn of_one(&self, source: Value<'b>, pick: impl Fn(usize) -> Pick) -> Self {
        self.of([source; 2], pick)
    }

    /// The same shuffle in lanes of another width, if they move whole.
    fn at(&self, bits: u32) -> Option<Self> {
        let (mut picks, own) = (Picks::with_capacity((self.size() / bits) as usize), self.bits());
        let parts = power_of_two((own.max(bits) >> own.min(bits).ilog2()) as usize);
        if bits <= own {
            for pick in &self.picks {
                (0..parts).for_each(|part| picks.push(pick.map_lane(|lane| lane * parts + part)));
            }
        } else {
            for group in self.picks.chunks(parts) {
                picks.push(group.iter().enumerate().try_fold(Any, |whole, (index, &pick)| match pick {
                    Lane(_, lane) if lane % parts != index => None,
                    _ => whole.merged(pick.map_lane(|lane| lane / parts)),
                })?);
            }
        }
        Some(Shuffle { picks, ..*self })
    }

    /// The operands of an instruction that fills each lane from the operand and the lane of it that `origin` gives.
    /// One that has to give zeros becomes a vector of them.
    fn bind(&self, origin: impl Fn(usize) -> Pick) -> Option<[Value<'b>; 2]> {
        let mut operands = [Any; 2];
        for (lane, &pick) in self.picks.iter().enumerate().filter(|&(_, &pick)| pick != Any) {
            match (origin(lane), pick) {
                (Zero, Zero) => {}
                (Lane(_, given), Lane(_, wanted)) if given != wanted => return None,
                (Lane(operand, _), _) => operands[operand] = operands[operand].merged(pick.map_lane(|_| 0))?,
                _ => return None,
            }
        }
        let value = |own: usize| match if operands[own] == Any { operands[1 - own] } else { operands[own] } {
            Lane(source, _) => self.sources[source],
            _ => self.zeros(),
        };
        Some([value(0), value(1)])
    }

    /// For each lane of a group, the lane of its own group that it takes in all groups. Zeros do not count.
    fn repeated(&self, group: usize) -> Option<SmallVec<[Option<usize>; 16]>> {
        let group = power_of_two(group);
        let mut pattern: SmallVec<[_; 16]> = smallvec::smallvec![None; group];
        let agrees =
            |(to, _, from): (usize, _, usize)| *pattern[to % group].get_or_insert(from % group) == from % group;
        (self.stays_within(group) && self.moves().all(agrees)).then_some(pattern)
    }

    fn zeros(&self) -> Value<'b> {
        self.sources[0].builder().constant(self.int_type(), 0)
    }

    /// A constant with such lanes. Those that do not matter are zero.
    fn table(&self, lane: impl Fn(Pick) -> i64) -> Value<'b> {
        let (b, ty) = (self.sources[0].builder(), self.int_type());
        b.vector(ty, |index| b.constant(ty.lane(), lane(self.picks[index as usize])))
    }

    /// The instructions that make `value` from the sources. One that reads a constant counts a little more.
    fn cost(&self, value: Value<'b>) -> u32 {
        let mut seen: Vec<_> = self.sources.iter().map(|source| source.uncast()).collect();
        let (mut pending, mut cost) = (vec![value], 0);
        while let Some(value) = pending.pop().map(Recast::uncast) {
            if seen.contains(&value) || value.id() < seen[0].id().min(seen[1].id()) && value.op() != Op::BuildVector {
                continue;
            }
            seen.push(value);
            cost += match value.op() {
                Op::Undef | Op::AssertSExt | Op::AssertZExt => 0,
                Op::ExtractPart if value.imm() == 0 => 0,
                Op::Concat if value.arg(1).is_undef() => 0,
                Op::BuildVector => 1,
                _ => 4,
            };
            let arity = value.builder().info(value.op()).arity.unwrap_or(0);
            pending.extend((0..arity.into()).map(|index| value.arg(index)));
        }
        cost
    }
}

impl Pick {
    fn map_lane(self, change: impl FnOnce(usize) -> usize) -> Pick {
        if let Lane(source, lane) = self { Lane(source, change(lane)) } else { self }
    }

    fn with_source(self, source: usize) -> Pick {
        if let Lane(_, lane) = self { Lane(source, lane) } else { self }
    }

    /// A pick that serves as both.
    fn merged(self, other: Pick) -> Option<Pick> {
        if self == Any { Some(other) } else { (other == Any || other == self).then_some(self) }
    }
}
