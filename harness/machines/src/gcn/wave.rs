//! The registers of one wavefront.

use super::counters::Counters;
use super::isa::{Mode, Registers, SGPRS};
use super::layout::LANES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    AtBarrier,
    Ended,
}

/// The mode in which `s_set_gpr_idx_on` adds M0 to the number of a vector register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Indexing {
    pub(super) source: bool,
    pub(super) destination: bool,
}

pub(super) struct Wave {
    /// Its number in the work group.
    pub(super) index: usize,
    /// The address of the next instruction.
    pub(super) pc: u64,
    pub(super) status: Status,
    /// VCC, M0 and EXEC are among these.
    pub(super) sgprs: [u32; SGPRS],
    pub(super) vgprs: Vec<[u32; LANES]>,
    pub(super) scc: bool,
    pub(super) mode: Mode,
    pub(super) indexing: Indexing,
    pub(super) counters: Counters,
}

impl Wave {
    /// A wave with this many active lanes, whose registers hold garbage.
    pub(super) fn new(index: usize, lanes: usize, vgprs: usize, garbage: &mut fastrand::Rng) -> Self {
        let mut wave = Self {
            index,
            pc: 0,
            status: Status::Running,
            sgprs: distinct_words(garbage),
            vgprs: (0..vgprs).map(|_| distinct_words(garbage)).collect(),
            scc: garbage.bool(),
            mode: Mode::default(),
            indexing: Indexing::default(),
            counters: Counters::new(),
        };
        wave.set_scalar(Registers::EXEC, u64::MAX >> (LANES - lanes));
        // M0 bounds LDS addresses, and most garbage would let them all pass.
        wave.set_scalar(Registers::M0, 0);
        wave
    }

    /// The work item in a lane.
    pub(super) fn item(&self, lane: usize) -> usize {
        self.index * LANES + lane
    }

    pub(super) fn exec(&self) -> u64 {
        self.get(Registers::EXEC, 0)
    }

    pub(super) fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut remaining = self.exec();
        std::iter::from_fn(move || {
            let lane = (remaining != 0).then_some(remaining.trailing_zeros() as usize)?;
            remaining &= remaining - 1;
            Some(lane)
        })
    }

    /// The register of this number, scalar or vector, as a lane sees it.
    pub(super) fn word(&self, register: usize, lane: usize) -> u32 {
        if register < SGPRS { self.sgprs[register] } else { self.vgprs[register - SGPRS][lane] }
    }

    pub(super) fn set_word(&mut self, register: usize, lane: usize, word: u32) {
        *(if register < SGPRS { &mut self.sgprs[register] } else { &mut self.vgprs[register - SGPRS][lane] }) = word;
    }

    /// The first one or two registers.
    pub(super) fn get(&self, registers: Registers, lane: usize) -> u64 {
        let first = registers.first();
        let high = if registers.count() > 1 { self.word(first + 1, lane) } else { 0 };
        u64::from(self.word(first, lane)) | u64::from(high) << 32
    }

    pub(super) fn set(&mut self, registers: Registers, lane: usize, value: u64) {
        self.set_word(registers.first(), lane, value as u32);
        if registers.count() > 1 {
            self.set_word(registers.first() + 1, lane, (value >> 32) as u32);
        }
    }

    pub(super) fn set_scalar(&mut self, registers: Registers, value: u64) {
        self.set(registers, 0, value);
    }
}

/// Garbage that is cheap to make, and differs from place to place.
fn distinct_words<const N: usize>(garbage: &mut fastrand::Rng) -> [u32; N] {
    let (start, step) = (garbage.u32(..), garbage.u32(..) | 1);
    std::array::from_fn(|index| start.wrapping_add(step.wrapping_mul(index as u32)))
}
