//! Where a wave goes from each stop, and at which stops lanes may wait.
//!
//! This is Moll and Hack's partial linearization, with each loop's back edges gathered at a stop of their own.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::order::Stop;
use crate::dag::{BlockId, Dag};

/// Stops are named by their positions.
pub(crate) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) positions: SecondaryMap<BlockId, usize>,
}

pub(super) struct Step {
    pub(super) stop: Stop,
    /// Where its lanes go, for each edge of the block. Only a latch leads back.
    pub(super) targets: SmallVec<[usize; 2]>,
    pub(super) is_divergent: bool,
    /// How many edges from earlier stops lead here.
    pub(super) arrivals: u32,
    /// Lanes may wait here while the wave runs other blocks.
    pub(super) waits: bool,
    /// The later stops at which lanes may wait while the wave is here.
    pub(super) pending: BTreeSet<usize>,
    /// The header of the innermost loop that it lies in, or heads.
    header: Option<usize>,
    /// Set on a header.
    cycle: Option<Loop>,
}

struct Loop {
    latch: usize,
    parent: Option<usize>,
    /// Lanes may leave it in different rounds.
    is_divergent: bool,
}

impl Plan {
    pub(super) fn new(dag: &Dag, stops: &[Stop], is_divergent: impl Fn(BlockId) -> bool) -> Plan {
        let (mut positions, mut latches) = (SecondaryMap::new(), SecondaryMap::new());
        for (position, &stop) in stops.iter().enumerate() {
            match stop {
                Stop::Block(block) => positions[block] = position,
                Stop::Latch(header) => latches[header] = position,
            }
        }
        let (mut steps, mut open) = (Vec::new(), Vec::new());
        for (position, &stop) in stops.iter().enumerate() {
            let (targets, cycle): (SmallVec<[usize; 2]>, _) = match stop {
                Stop::Block(block) => {
                    let target = |to: BlockId| if positions[to] > position { positions[to] } else { latches[to] };
                    let (latch, parent) = (latches[block], open.last().copied());
                    let cycle = (latch > 0).then_some(Loop { latch, parent, is_divergent: false });
                    (dag.blocks[block].successors.iter().map(|edge| target(edge.target)).collect(), cycle)
                }
                Stop::Latch(header) => (smallvec::smallvec![positions[header]], None),
            };
            open.extend(cycle.as_ref().map(|_| position));
            let header = if let Stop::Latch(_) = stop { open.pop() } else { open.last().copied() };
            let is_divergent = matches!(stop, Stop::Block(block) if is_divergent(block));
            steps.push(Step {
                stop,
                targets,
                is_divergent,
                arrivals: 0,
                waits: false,
                pending: BTreeSet::new(),
                header,
                cycle,
            });
        }
        for position in 0..steps.len() {
            for target in steps[position].targets.clone().into_iter().filter(|&target| target > position) {
                steps[target].arrivals += 1;
            }
        }
        let mut plan = Plan { steps, positions };
        while (0..plan.steps.len()).fold(false, |again, position| plan.pass_on(position) | again) {}
        plan
    }

    /// Tells the stops that can follow this one which lanes wait. Gives whether that changed an earlier stop.
    fn pass_on(&mut self, from: usize) -> bool {
        let step = &self.steps[from];
        let mut choices: SmallVec<[SmallVec<[usize; 2]>; 3]> = match step.is_divergent {
            true => smallvec::smallvec![step.targets.clone()],
            false => step.targets.iter().map(|&target| smallvec::smallvec![target]).collect(),
        };
        // No lane may have come, or none may go on.
        choices.push(SmallVec::new());
        let mut again = false;
        for targets in choices {
            let mut waiting: BTreeSet<usize> = self.steps[from].pending.iter().chain(&targets).copied().collect();
            let Some(next) = waiting.pop_first() else { continue };
            // The second edge of a divergent branch waits even if it leads where the first does.
            if let [first, second] = targets[..] {
                self.steps[first].waits |= first == second;
            }
            for target in targets.into_iter().filter(|&target| target != next) {
                self.steps[target].waits = true;
                let left: Vec<_> =
                    self.loops(from).filter(|span| span.contains(&next) && !span.contains(&target)).collect();
                left.into_iter().for_each(|span| {
                    self.steps[*span.start()].cycle.iter_mut().for_each(|cycle| cycle.is_divergent = true)
                });
            }
            let pending = &mut self.steps[next].pending;
            let before = pending.len();
            pending.extend(waiting);
            again |= next <= from && pending.len() > before;
        }
        again
    }

    pub(crate) fn diverges(&self) -> bool {
        self.steps.iter().any(|step| step.is_divergent)
    }

    /// The stop after `from`, if its lanes go to `targets`.
    pub(super) fn next(&self, from: usize, targets: &[usize]) -> Option<usize> {
        self.steps[from].pending.first().into_iter().chain(targets).copied().min()
    }

    /// The loops that a stop lies in, from header to latch, the innermost first.
    pub(super) fn loops(&self, position: usize) -> impl Iterator<Item = RangeInclusive<usize>> {
        let cycle = |header: Option<usize>| Some((header?, self.steps[header?].cycle.as_ref()?));
        let nest = std::iter::successors(cycle(self.steps[position].header), move |(_, inner)| cycle(inner.parent));
        nest.map(|(header, cycle)| header..=cycle.latch)
    }

    /// Whether the lanes at `to` may have last been at `from` in different rounds of a loop.
    pub(super) fn leaves_divergent_loop(&self, from: usize, to: usize) -> bool {
        let is_divergent = |header: usize| self.steps[header].cycle.as_ref().is_some_and(|cycle| cycle.is_divergent);
        self.loops(from).take_while(|span| !span.contains(&to)).any(|span| is_divergent(*span.start()))
    }

    /// Whether the lanes that start this block together may have come along different edges.
    pub(super) fn merges_lanes(&self, block: BlockId) -> bool {
        let step = &self.steps[self.positions[block]];
        let mut gathering = [step].into_iter().chain(step.cycle.iter().map(|cycle| &self.steps[cycle.latch]));
        gathering.any(|step| step.waits && step.arrivals > 1)
    }

    /// For each stop, the last that every way to it passes.
    fn dominators(&self) -> Vec<usize> {
        let mut dominators = vec![None; self.steps.len()];
        dominators[0] = Some(0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (from, step) in self.steps.iter().enumerate() {
                for &to in step.targets.iter().filter(|&&to| to > 0) {
                    let (mut ours, mut theirs) = (from, dominators[to].unwrap_or(from));
                    while ours != theirs {
                        let later = if ours > theirs { &mut ours } else { &mut theirs };
                        *later = dominators[*later].unwrap_or(0);
                    }
                    changed |= dominators[to].replace(ours) != Some(ours);
                }
            }
        }
        dominators.into_iter().map(|dominator| dominator.unwrap_or(0)).collect()
    }

    /// For each stop at which lanes wait: an earlier one that has the very same lanes, if there is such a stop.
    pub(super) fn reunions(&self) -> Vec<Option<Reunion>> {
        let dominators = self.dominators();
        let reunion = |join: usize| {
            let is_beside = |&fork: &usize| self.loops(fork).next().is_none_or(|span| span.contains(&join));
            let fork = std::iter::successors(Some(dominators[join]), |&stop| (stop > 0).then(|| dominators[stop]))
                .find(is_beside)?;
            if self.loops(join).any(|span| *span.start() != join && !span.contains(&fork)) {
                return None;
            }
            let (mut between, mut unvisited) = (BTreeSet::new(), self.steps[fork].targets.to_vec());
            while let Some(stop) = unvisited.pop() {
                if stop <= fork || stop > join {
                    return None;
                } else if stop != join && between.insert(stop) {
                    unvisited.extend(&self.steps[stop].targets);
                }
            }
            Some(Reunion {
                fork,
                is_nested: between.len() == join - fork - 1 && between.iter().all(|&stop| dominators[stop] >= fork),
            })
        };
        (0..self.steps.len()).map(|join| self.steps[join].waits.then(|| reunion(join)).flatten()).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reunion {
    pub(super) fork: usize,
    /// The wave comes only from the fork, and runs no other lanes on the way.
    pub(super) is_nested: bool,
}
