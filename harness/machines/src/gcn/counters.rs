//! Which registers are waiting for memory.
//!
//! The simulator performs an access at once, and then holds the code to the rules of `s_waitcnt`: an operation has
//! finished only if the counts prove it.

use super::isa::{REGISTERS, Registers};

/// Operations that finish in the order of their issue, except for scalar loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Queue {
    /// Buffer, global and scratch accesses.
    Vector,
    Lds,
    Scalar,
    /// On SI, a store reads its data some time after its issue.
    StoreData,
}

/// A further store stalls until the oldest has read its data.
const MAX_EXPCNT: u32 = 7;

const LOADS: [Queue; 3] = [Queue::Vector, Queue::Lds, Queue::Scalar];

impl Queue {
    pub(super) fn counter(self) -> &'static str {
        match self {
            Self::Vector => "vmcnt",
            Self::Lds | Self::Scalar => "lgkmcnt",
            Self::StoreData => "expcnt",
        }
    }
}

/// How many operations an `s_waitcnt` lets remain.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wait {
    pub(super) vm: u32,
    pub(super) lgkm: u32,
    pub(super) exp: u32,
}

/// Operations are numbered from 1.
#[derive(Clone)]
struct Progress {
    issued: u32,
    finished: u32,
    /// The last operation that involves each register.
    last: [u32; REGISTERS],
}

pub(super) struct Counters {
    queues: [Progress; 4],
    /// For each operation of [`Queue::StoreData`], its number in [`Queue::Vector`].
    stores: Vec<u32>,
}

impl Counters {
    pub(super) fn new() -> Self {
        Self { queues: [const { Progress { issued: 0, finished: 0, last: [0; REGISTERS] } }; 4], stores: Vec::new() }
    }

    pub(super) fn issue(&mut self, queue: Queue, registers: Option<Registers>) {
        let accesses = self.queues[Queue::Vector as usize].issued;
        let progress = &mut self.queues[queue as usize];
        progress.issued += 1;
        if queue == Queue::StoreData {
            self.stores.push(accesses);
            progress.finished = progress.finished.max(progress.issued.saturating_sub(MAX_EXPCNT));
        }
        if let Some(registers) = registers {
            progress.last[registers.range()].fill(progress.issued);
        }
    }

    pub(super) fn wait(&mut self, wait: Wait) {
        let scalar = if wait.lgkm == 0 { 0 } else { u32::MAX };
        for (progress, remaining) in self.queues.iter_mut().zip([wait.vm, wait.lgkm, scalar, wait.exp]) {
            progress.finished = progress.finished.max(progress.issued.saturating_sub(remaining));
        }
        let [vector, .., data] = &mut self.queues;
        data.finished = data.finished.max(self.stores.partition_point(|&store| store <= vector.finished) as u32);
    }

    /// One of these registers that an operation of the queue may still be busy with.
    pub(super) fn busy(&self, queue: Queue, registers: Registers) -> Option<Registers> {
        let progress = &self.queues[queue as usize];
        if progress.finished == progress.issued {
            return None;
        }
        registers.range().find(|&register| progress.last[register] > progress.finished).map(Registers::single)
    }

    /// One of these registers that a load may not have reached, leaving aside the loads of the queue `except`.
    pub(super) fn loading(&self, registers: Registers, except: Option<Queue>) -> Option<(Registers, Queue)> {
        let mut queues = LOADS.into_iter().filter(|&queue| Some(queue) != except);
        queues.find_map(|queue| Some((self.busy(queue, registers)?, queue)))
    }
}
