//! Shuffles that take several instructions.
//!
//! Each way leaves only simpler shuffles: with fewer sources, no zeros, a narrower register, wider lanes, or lanes that
//! move less far. That is why the search ends.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::Value;

use super::Pick::{Any, Lane, Zero};
use super::{Pick, Picks, Shuffle};
use crate::features::Features;
use crate::lower::{Recast, apply, pack};
use crate::tables::node;

type Way<'b> = fn(&Shuffle<'b>) -> Option<Value<'b>>;

impl<'b> Shuffle<'b> {
    pub(super) fn compound(&self) -> Value<'b> {
        let ways: &[Way<'b>] = if self.bits() < 32 && !self.has_integers() {
            &[Self::in_halves]
        } else if self.uses(1) {
            &[
                Self::in_lower_half,
                Self::by_packing,
                Self::blend_first,
                Self::unpack_first,
                Self::two_shufps,
                Self::blocks_first,
                Self::blocks_last,
                Self::blend_last,
                Self::unpack_last,
                Self::or_last,
            ]
        } else if self.has_zeros() {
            &[Self::in_lower_half, Self::by_packing, Self::spread, Self::zeros_last]
        } else if !self.stays_within(self.block()) {
            &[Self::in_lower_half, Self::blocks_first, Self::blocks_last, Self::with_flipped, Self::in_halves]
        } else if self.bits() == 16 {
            &[
                Self::spread,
                Self::pairs_first,
                Self::dwords_first,
                Self::dwords_last,
                Self::words_in_two_passes,
                Self::by_insertion,
            ]
        } else {
            &[Self::by_packing, Self::spread, Self::bytes_doubled, Self::bytes_swapped, Self::bytes_as_words]
        };
        let results = ways.iter().filter_map(|way| way(self));
        results.min_by_key(|&value| self.cost(value)).expect("the last way of each list always works")
    }

    pub(super) fn only_from(&self, source: usize, lane: usize) -> Pick {
        match self.picks[lane] {
            Lane(used, from) if used == source => Lane(0, from),
            _ => Any,
        }
    }

    /// The half of the result that starts at lane `start`, from the halves of the sources.
    fn half(&self, start: usize) -> Value<'b> {
        let (ty, half) = (self.usual_type(), self.lanes() / 2);
        let picks = &self.picks[start..start + half];
        let part = |index: usize| self.sources[index / 2].bitcast(ty).part(ty.half(), (index % 2 * half) as u32);
        let part_of = |pick: Pick| if let Lane(source, lane) = pick { Some(2 * source + lane / half) } else { None };
        let used: Vec<usize> = (0..4).filter(|&index| picks.iter().any(|&pick| part_of(pick) == Some(index))).collect();
        let from_parts = |parts: &[usize]| {
            let pick = |lane: usize| match parts.iter().position(|&index| part_of(picks[lane]) == Some(index)) {
                Some(source) => picks[lane].with_source(source).map_lane(|from| from % half),
                None if picks[lane] == Zero && used.len() <= 2 => Zero,
                None => Any,
            };
            self.of([parts.first(), parts.last()].map(|index| part(index.copied().unwrap_or(0))), pick).lower()
        };
        let result = if used.len() <= 2 {
            from_parts(&used)
        } else {
            let in_place = |lane: usize| picks[lane].map_lane(|_| lane);
            let first_source = used.iter().filter(|&&index| index < 2).count();
            self.of([from_parts(&used[..first_source]), from_parts(&used[first_source..])], in_place).lower()
        };
        result.bitcast(ty.half())
    }

    fn in_halves(&self) -> Option<Value<'b>> {
        (self.size() > 128).then(|| self.half(0).join(self.half(self.lanes() / 2)))
    }

    fn in_lower_half(&self) -> Option<Value<'b>> {
        let is_idle = |half: &[Pick]| half.iter().all(|pick| !matches!(pick, Lane(..)));
        let (low, high) = self.picks.split_at(self.lanes() / 2);
        let reads_lower_halves = self.moves().all(|(_, _, from)| from < self.lanes() / 2);
        if is_idle(low) || is_idle(high) || reads_lower_halves || !self.has_integers() {
            self.in_halves()
        } else {
            None
        }
    }

    /// Every second, fourth or eighth lane of the sources.
    fn by_packing(&self) -> Option<Value<'b>> {
        if let Some(operands) = self.packed(false) {
            return Some(pack(self.subtarget, operands));
        }
        if let Some(operands) = self.packed(true) {
            let shift = |operand: Value<'b>| if self.bits() == 8 { operand.lshr(8) } else { operand.ashr(16) };
            return Some(pack(self.subtarget, operands.map(shift)));
        }
        [4, 8].into_iter().filter(|_| self.lanes() == 16 && self.size() == 128).find_map(|stride: usize| {
            let origin =
                |lane: usize| if lane * stride < 32 { Lane(lane * stride / 16, lane * stride % 16) } else { Any };
            let operands = self.bind(origin)?.map(|operand| operand.lanes_of(Ty::int(8 * stride as u32)) & 0xff);
            let packed = |[low, high]: [Value<'b>; 2]| {
                low.builder().node(node::PACKUS, self.int_type(), &[low, high].map(|half| half.lanes_of(Ty::I16)), 0)
            };
            Some((1..stride.ilog2()).fold(packed(operands), |value, _| packed([value; 2])))
        })
    }

    /// Consecutive lanes at every fourth or eighth place.
    fn spread(&self) -> Option<Value<'b>> {
        let (factor, start) =
            [4, 8].into_iter().filter(|&factor| factor < self.lanes() && self.size() == 128).find_map(|factor| {
                let mut starts = (0..self.lanes()).step_by(self.lanes() / factor);
                let origin = |start: usize| {
                    move |lane: usize| if lane.is_multiple_of(factor) { Lane(0, start + lane / factor) } else { Zero }
                };
                Some((factor, starts.find(|&start| self.bind(origin(start)).is_some())?))
            })?;
        let step = |value: Value<'b>, level: u32| {
            let is_upper = start & (self.lanes() >> (level + 1)) != 0;
            let filler = if self.has_zeros() { self.zeros() } else { value };
            let ty = value.lanes_of(Ty::int(self.bits() << level)).ty();
            apply(if is_upper { node::UNPACK_HIGH } else { node::UNPACK_LOW }, ty, &[value, filler], 0)
        };
        Some((0..factor.ilog2()).fold(self.sources[0], step))
    }

    fn zeros_last(&self) -> Option<Value<'b>> {
        let moved = self.of_one(self.sources[0], |lane| self.only_from(0, lane)).lower();
        Some(self.of_one(moved, |lane| self.picks[lane].map_lane(|_| lane)).lower())
    }

    /// One instruction that brings each lane that is needed to the place that `place` gives, and a shuffle of its result.
    fn gather_first(&self, place: impl Fn(usize, usize) -> usize) -> Option<Value<'b>> {
        let mut gathered: Picks = vec![Any; self.lanes()];
        for (_, source, from) in self.moves() {
            let at = &mut gathered[place(source, from)];
            *at = at.merged(Lane(source, from))?;
        }
        let gathered = self.of(self.sources, |lane| gathered[lane]).canonical().single()?;
        let pick = |lane| {
            if let Lane(source, from) = self.picks[lane] { Lane(0, place(source, from)) } else { self.picks[lane] }
        };
        Some(self.of_one(gathered, pick).lower())
    }

    fn blend_first(&self) -> Option<Value<'b>> {
        self.gather_first(|_, from| from)
    }

    fn unpack_first(&self) -> Option<Value<'b>> {
        let block = self.block();
        let interleaved = self.gather_first(|source, from| from / block * block + from * 2 % block + source);
        let side_by_side =
            self.gather_first(|source, from| from / block * block + source * block / 2 + from % (block / 2));
        interleaved.into_iter().chain(side_by_side).min_by_key(|&value| self.cost(value))
    }

    /// A half of the result that needs both sources gets them from a first `shufps`.
    fn two_shufps(&self) -> Option<Value<'b>> {
        let is_alike = |(to, source, _): (usize, usize, usize)| {
            self.moves().all(|other| other.0 % 4 != to % 4 || other.1 == source)
        };
        self.repeated(4).filter(|_| self.bits() == 32 && !self.has_zeros() && self.moves().all(is_alike))?;
        let has = |half: usize, source: usize| self.moves().any(|(to, used, _)| to % 4 / 2 == half && used == source);
        let is_mixed = |half: usize| has(half, 0) && has(half, 1);
        // The first source's lanes go to the lower half, and each to the place that its half of the result numbers.
        let place = |to: usize, source: usize| to / 4 * 4 + 2 * source + to % 4 / 2;
        let mut mixed: Picks = vec![Any; self.lanes()];
        self.moves()
            .filter(|&(to, ..)| is_mixed(to % 4 / 2))
            .for_each(|(to, source, _)| mixed[place(to, source)] = self.picks[to]);
        let mixed = self.of(self.sources, |lane| mixed[lane]).single()?;
        let operands = [0, 1].map(|half| if is_mixed(half) { mixed } else { self.sources[usize::from(has(half, 1))] });
        let pick = |lane: usize| match self.picks[lane] {
            Lane(source, from) => Lane(lane % 4 / 2, if is_mixed(lane % 4 / 2) { place(lane, source) } else { from }),
            other => other,
        };
        self.of(operands, pick).single()
    }

    /// Brings the one or two blocks that each block of the result needs under it, and then shuffles within blocks.
    fn blocks_first(&self) -> Option<Value<'b>> {
        let (block, count) = (self.block(), self.lanes() / self.block());
        if self.stays_within(block) {
            return None;
        }
        let mut needed = vec![[Any; 2]; count];
        let mut picks = self.picks.clone();
        // A block keeps its operand where it can, so that the operands may be the sources themselves.
        for (to, source, from) in self.moves() {
            let (own, wanted) = (&mut needed[to / block], Lane(source, from / block));
            let operand = own
                .iter()
                .position(|&held| held == wanted)
                .or_else(|| [source, 1 - source].into_iter().find(|&at| own[at] == Any))?;
            own[operand] = wanted;
            picks[to] = Lane(operand, to / block * block + from % block);
        }
        let operand = |index: usize| {
            let pick = |lane: usize| needed[lane / block][index].map_lane(|from| from * block + lane % block);
            let moved = self.of(self.sources, pick).canonical();
            moved.single().or_else(|| moved.by_table())
        };
        Some(self.of([operand(0)?, operand(1)?], |lane| picks[lane]).lower())
    }

    /// Shuffles within blocks, and then moves whole quadwords or doublewords across them.
    fn blocks_last(&self) -> Option<Value<'b>> {
        let is_possible = self.subtarget.has(Features::AVX2) && !self.stays_within(self.block()) && !self.has_zeros();
        [64, 32].into_iter().filter(|&bits| is_possible && bits > self.bits()).find_map(|bits| {
            let (group, block) = ((bits / self.bits()) as usize, self.block());
            let (mut within, mut across): (Picks, Picks) = (vec![Any; self.lanes()], self.picks.clone());
            for (index, picks) in self.picks.chunks(group).enumerate() {
                let mut origins = picks.iter().filter_map(|&pick| {
                    if let Lane(source, from) = pick { Some((source, from / block)) } else { None }
                });
                let Some((source, origin)) = origins.next() else { continue };
                origins.all(|(_, other)| other == origin).then_some(())?;
                let places =
                    (origin * block..(origin + 1) * block).step_by(group).cycle().skip(source * block / group / 2);
                let is_free = |&at: &usize| {
                    within[at..at + group].iter().all(|&held| held == Any) || within[at..at + group] == *picks
                };
                let at = places.take(block / group).find(is_free)?;
                within[at..at + group].copy_from_slice(picks);
                (0..group).for_each(|lane| across[index * group + lane] = Lane(0, at + lane));
            }
            Some(self.of_one(self.of(self.sources, |lane| within[lane]).lower(), |lane| across[lane]).lower())
        })
    }

    fn with_flipped(&self) -> Option<Value<'b>> {
        let block = self.block();
        let flipped = self
            .of_one(self.sources[0], |lane| Lane(0, lane ^ block))
            .canonical()
            .single()
            .filter(|_| self.size() == 256)?;
        let pick = |lane: usize| match self.picks[lane] {
            Lane(_, from) if from / block != lane / block => Lane(1, from ^ block),
            other => other,
        };
        Some(self.of([self.sources[0], flipped], pick).lower())
    }

    fn blend_last(&self) -> Option<Value<'b>> {
        let moved = [0, 1].map(|source| self.of_one(self.sources[source], |lane| self.only_from(source, lane)).lower());
        Some(self.of(moved, |lane| self.picks[lane].map_lane(|_| lane)).lower())
    }

    /// The sources take turns, in runs of some length.
    fn unpack_last(&self) -> Option<Value<'b>> {
        let block = self.block();
        let mut shapes = (0..block.ilog2()).rev().flat_map(|level| [(1 << level, 0), (1 << level, 1)]);
        let (run, _) =
            shapes.find(|&(run, first)| self.moves().all(|(to, source, _)| to / run % 2 == source ^ first))?;
        let unpacked = |start: usize| {
            let place = |to: usize| to / block * block + start + to % block / (2 * run) * run + to % run;
            let moved = [0, 1].map(|source| {
                let mut picks: Picks = vec![Any; self.lanes()];
                self.moves().filter(|step| step.1 == source).for_each(|(to, _, from)| picks[place(to)] = Lane(0, from));
                self.of_one(self.sources[source], |lane| picks[lane]).lower()
            });
            self.of(moved, |lane| self.picks[lane].map_lane(|_| place(lane))).canonical().single()
        };
        [0, block / 2].into_iter().filter_map(unpacked).min_by_key(|&value| self.cost(value))
    }

    /// `pshufb` clears the lanes that it does not fill.
    fn or_last(&self) -> Option<Value<'b>> {
        let own = |source: usize, lane: usize| match self.picks[lane] {
            Lane(used, _) if used != source => Zero,
            pick => pick.with_source(0),
        };
        let [first, second] = [0, 1].map(|source| self.of_one(self.sources[source], |lane| own(source, lane)).lower());
        Some(first.bitcast(self.int_type()) | second.bitcast(self.int_type()))
    }

    // What follows is for SSE2 alone, which cannot move a word to the other half, nor a byte anywhere.
}
