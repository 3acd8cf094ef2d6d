//! Which units are taken at each point, as one bit each, so that one scan finds all the free registers of a range.

use std::ops::Range;

use super::liveness::Point;
use crate::mir::{Unit, UnitSet};

/// So many points have one summary, which is all that a long range touches of them.
const STRETCH: usize = 32;

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Taken by a range that covers the whole stretch. The points do not record that.
    throughout: u64,
    anywhere: u64,
}

pub(super) struct Occupancy {
    /// There is one run of so many stretches for each 64 units.
    runs: usize,
    stretches: usize,
    points: Vec<[u64; STRETCH]>,
    summaries: Vec<Summary>,
}

/// The first and the last stretch that a range touches.
fn ends(range: &Range<Point>) -> (usize, usize) {
    (range.start as usize / STRETCH, (range.end as usize - 1) / STRETCH)
}

/// Its points within the first, and within the last.
fn within(range: &Range<Point>) -> (usize, usize) {
    (range.start as usize % STRETCH, (range.end as usize - 1) % STRETCH + 1)
}

impl Occupancy {
    pub(super) fn new(points: usize, units: u16) -> Occupancy {
        let (runs, stretches) = (usize::from(units).div_ceil(64), points / STRETCH + 1);
        let count = runs * stretches;
        Occupancy { runs, stretches, points: vec![[0; STRETCH]; count], summaries: vec![Summary::default(); count] }
    }

    #[inline]
    pub(super) fn claim(&mut self, unit: Unit, at: Point) {
        self.claim_word(unit.index() / 64, 1 << (unit.0 % 64), at);
    }

    pub(super) fn claim_all(&mut self, units: &UnitSet, at: Point) {
        units
            .0
            .iter()
            .enumerate()
            .filter(|word| *word.1 != 0)
            .for_each(|(word, &bits)| self.claim_word(word, bits, at));
    }

    #[inline]
    fn claim_word(&mut self, word: usize, bits: u64, at: Point) {
        let stretch = word * self.stretches + at as usize / STRETCH;
        self.points[stretch][at as usize % STRETCH] |= bits;
        self.summaries[stretch].anywhere |= bits;
    }

    /// The range is not empty. It is released as it was taken, and those of one unit do not overlap.
    #[inline]
    pub(super) fn set(&mut self, unit: Unit, range: Range<Point>, taken: bool) {
        let (base, bit) = (unit.index() / 64 * self.stretches, 1 << (unit.0 % 64));
        let ((first, last), (start, end)) = (ends(&range), within(&range));
        let change = |word: &mut u64| *word = if taken { *word | bit } else { *word & !bit };
        let mut set_points = |stretch: usize, points: Range<usize>| {
            let (words, summary) = (&mut self.points[stretch], &mut self.summaries[stretch]);
            words[points].iter_mut().for_each(change);
            summary.anywhere = if taken { summary.anywhere | bit } else { union(words) | summary.throughout };
        };
        if first == last {
            return set_points(base + first, start..end);
        }
        set_points(base + first, start..STRETCH);
        set_points(base + last, 0..end);
        for summary in &mut self.summaries[base + first + 1..base + last] {
            change(&mut summary.throughout);
            change(&mut summary.anywhere);
        }
    }

    /// The units that are taken anywhere in `range`.
    pub(super) fn taken(&self, range: Range<Point>) -> UnitSet {
        let mut taken = UnitSet::default();
        self.add_taken(&[range], &mut taken);
        taken
    }

    /// No range is empty.
    #[inline]
    pub(super) fn add_taken(&self, ranges: &[Range<Point>], taken: &mut UnitSet) {
        for (taken, run) in taken.0[..self.runs].iter_mut().zip(0..) {
            let (points, summaries) = (&self.points[run * self.stretches..], &self.summaries[run * self.stretches..]);
            for range in ranges {
                let ((first, last), (start, end)) = (ends(range), within(range));
                let mut add_points = |stretch: usize, part: Range<usize>| {
                    if summaries[stretch].anywhere & !*taken != 0 {
                        *taken |= union(&points[stretch][part]) | summaries[stretch].throughout;
                    }
                };
                if first == last {
                    add_points(first, start..end);
                } else {
                    add_points(first, start..STRETCH);
                    add_points(last, 0..end);
                    *taken |= summaries[first + 1..last].iter().fold(0, |all, summary| all | summary.anywhere);
                }
            }
        }
    }
}

#[inline]
fn union(words: &[u64]) -> u64 {
    words.iter().fold(0, |all, word| all | word)
}
