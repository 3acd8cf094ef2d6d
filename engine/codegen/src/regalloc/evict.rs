//! Chooses the bundles that must give up their registers for another.

use std::ops::Range;

use super::bundle::Bundle;
use super::liveness::Point;
use crate::mir::{Unit, UnitSet};

/// The points that one entry of the index spans.
const CHUNK: Point = 256;
/// A longer bundle is broken up instead. Thousands of them would each look at all the bundles that they pass.
const MAX_CHUNKS: usize = 64;
/// A bundle of over this many chunks must be clearly better than its victims, or many alike would evict one another.
const SHORT_CHUNKS: usize = 3;
const CLEARLY: f32 = 1.25;

type Rank = (usize, f32);
/// A bundle that is in the way if the new one starts at this unit.
type Victim = (Unit, usize, Rank);

/// Only a higher rank evicts, so eviction ends. Pieces that serve one instruction, and so cannot get any smaller, come
/// first, the least flexible foremost.
fn rank(bundle: &Bundle) -> Rank {
    let extent = bundle.extent();
    if bundle.piece.is_some() && extent.start / 4 == (extent.end - 1) / 4 {
        return (bundle.lanes.len(), -(bundle.allowed.0.iter().map(|word| word.count_ones()).sum::<u32>() as f32));
    }
    let length: u32 = bundle.lanes[0].iter().map(|range| range.end - range.start).sum();
    (0, bundle.weight / (length as f32 + 100.0).sqrt())
}

fn chunks(range: &Range<Point>) -> Range<usize> {
    (range.start / CHUNK) as usize..((range.end - 1) / CHUNK) as usize + 1
}

/// An index of the bundles that have registers.
pub(super) struct Residents {
    by_chunk: Vec<Vec<usize>>,
    /// How many searches there have been, and the last that came across each bundle.
    searches: u32,
    seen: Vec<u32>,
}

impl Residents {
    pub(super) fn new(points: usize) -> Self {
        Residents { by_chunk: vec![Vec::new(); points / CHUNK as usize + 1], searches: 0, seen: Vec::new() }
    }

    #[inline]
    pub(super) fn add(&mut self, index: usize, range: &Range<Point>) {
        for chunk in &mut self.by_chunk[chunks(range)] {
            if chunk.last() != Some(&index) {
                chunk.push(index);
            }
        }
    }

    /// The unit among `open` where the bundle at `index` displaces the least, and what it displaces there. `order`
    /// decides ties.
    pub(super) fn cheapest_eviction(
        &mut self,
        bundles: &[Bundle],
        index: usize,
        open: UnitSet,
        order: &[Unit],
    ) -> Option<(Unit, Vec<usize>)> {
        let (open, mut victims) = self.victims(bundles, index, open)?;
        victims.sort_unstable_by_key(|&(unit, victim, _)| (unit, victim));
        let at = |unit| victims[victims.partition_point(|it| it.0 < unit)..].iter().take_while(move |it| it.0 == unit);
        let cost = |unit| at(unit).fold((0, 0.0f32), |sum, (_, _, rank)| (sum.0 + rank.0, sum.1 + rank.1));
        let options = order.iter().filter(|&&unit| open.contains(unit)).map(|&unit| (cost(unit), unit));
        let (_, unit) = options.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        Some((unit, at(unit).map(|&(_, victim, _)| victim).collect()))
    }

    /// The units among `open` at which only lower ranks are in the way, and those bundles.
    fn victims(&mut self, bundles: &[Bundle], index: usize, mut open: UnitSet) -> Option<(UnitSet, Vec<Victim>)> {
        let bundle = &bundles[index];
        let mut passed: Vec<_> = bundle.ranges().flat_map(|(_, range)| chunks(&range)).collect();
        passed.sort_unstable();
        passed.dedup();
        if passed.len() > MAX_CHUNKS {
            return None;
        }
        let mut own = rank(bundle);
        if passed.len() > SHORT_CHUNKS {
            own.1 /= CLEARLY;
        }
        self.searches += 1;
        self.seen.resize(bundles.len(), 0);
        let mut victims = Vec::new();
        for chunk in passed {
            if open.is_empty() {
                return None;
            }
            // Those that have lost their registers are listed again if they get others.
            self.by_chunk[chunk].retain(|&victim| {
                let other = &bundles[victim];
                let Some(Unit(at)) = other.unit else { return false };
                if std::mem::replace(&mut self.seen[victim], self.searches) == self.searches {
                    return true;
                }
                for start in (at + 1).saturating_sub(bundle.lanes.len() as u16)..at + other.lanes.len() as u16 {
                    if open.contains(Unit(start)) && bundle.collides(other, i32::from(at) - i32::from(start)) {
                        match rank(other) {
                            lower if lower < own => victims.push((Unit(start), victim, lower)),
                            _ => open = open & !UnitSet::of(&[Unit(start)]),
                        }
                    }
                }
                true
            });
        }
        victims.retain(|&(unit, ..)| open.contains(unit));
        Some((open, victims))
    }
}
