//! Which units are taken at each point, as one bit each, so that one scan finds all the free registers of a range.

use std::ops::Range;

use super::liveness::Point;
use crate::mir::{Unit, UnitSet};

pub(super) struct Occupancy {
    points: usize,
    runs: usize,
    /// One run of `points` words for each 64 units.
    words: Vec<u64>,
}

impl Occupancy {
    pub(super) fn new(points: usize, units: u16) -> Occupancy {
        let runs = usize::from(units).div_ceil(64);
        Occupancy { points, runs, words: vec![0; points * runs] }
    }

    #[inline]
    pub(super) fn claim(&mut self, unit: Unit, at: Point) {
        self.words[unit.index() / 64 * self.points + at as usize] |= 1 << (unit.0 % 64);
    }

    pub(super) fn set(&mut self, unit: Unit, range: Range<Point>, taken: bool) {
        let (base, bit) = (unit.index() / 64 * self.points, 1 << (unit.0 % 64));
        for word in &mut self.words[base + range.start as usize..base + range.end as usize] {
            *word = if taken { *word | bit } else { *word & !bit };
        }
    }

    /// The units that are taken anywhere in `range`.
    pub(super) fn taken(&self, range: Range<Point>) -> UnitSet {
        let mut taken = UnitSet::default();
        self.add_taken(range, &mut taken);
        taken
    }

    #[inline]
    pub(super) fn add_taken(&self, range: Range<Point>, taken: &mut UnitSet) {
        for (index, word) in taken.0[..self.runs].iter_mut().enumerate() {
            let run = &self.words[index * self.points..];
            *word |= run[range.start as usize..range.end as usize].iter().fold(0, |taken, word| taken | word);
        }
    }
}
