//! Hands trials to the machine, and judges each function by their outcomes.

use litdiff_ir::GlobalId;

use crate::Verdict;
use crate::case::Expected;
use crate::compare::{Comparison, compare};
use crate::contract::{Fault, Outcome, Program, Skip, Trial};
use crate::minimize::minimize;
use crate::scene::Scene;
use crate::value::Lane;

/// Functions are handed to the machine together until their trials hold about this many bytes.
const BATCH_BYTES: usize = 32 << 20;

/// Functions whose trials wait for the machine.
pub(crate) struct Batch<'a> {
    program: &'a dyn Program,
    /// How many more mismatches to minimize.
    minimized: usize,
    functions: Vec<(Scene<'a>, Vec<Expected>)>,
    trials: Vec<Trial>,
    bytes: usize,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(program: &'a dyn Program, minimized: usize) -> Self {
        Self { program, minimized, functions: Vec::new(), trials: Vec::new(), bytes: 0 }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.bytes > BATCH_BYTES
    }

    pub(crate) fn add(&mut self, scene: Scene<'a>, cases: Vec<(Trial, Expected)>) {
        let (trials, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let lanes = expected.iter().flat_map(|expected| &expected.draws).map(|draw| draw.lanes.len());
        let memory = trials.iter().flat_map(|trial| &trial.regions).map(|region| region.bytes.len());
        self.bytes += lanes.sum::<usize>() * size_of::<Lane>() + memory.sum::<usize>();
        self.trials.extend(trials);
        self.functions.push((scene, expected));
    }

    pub(crate) fn run(&mut self, verdicts: &mut Vec<(GlobalId, Verdict)>) {
        let trials = std::mem::take(&mut self.trials);
        let mut outcomes = if trials.is_empty() { Vec::new() } else { self.program.run(&trials) };
        outcomes.resize(trials.len(), Outcome::Skipped(Skip::new("the machine gave no answer")));
        let mut start = 0;
        for (scene, expected) in std::mem::take(&mut self.functions) {
            verdicts.push((scene.id, self.judge(&scene, &expected, &trials[start..], &outcomes[start..])));
            start += expected.len();
        }
        self.bytes = 0;
    }

    /// One skipped trial keeps a function from agreeing, since the code that it would have run is unchecked.
    fn judge(&mut self, scene: &Scene<'_>, expected: &[Expected], trials: &[Trial], outcomes: &[Outcome]) -> Verdict {
        let (mut agreed, mut skipped) = (0, None);
        for ((expected, trial), outcome) in expected.iter().zip(trials).zip(outcomes) {
            match compare(scene, trial, expected, outcome) {
                Comparison::Same => agreed += 1,
                Comparison::Incomparable => {}
                Comparison::Skipped(skip) => skipped = skipped.or(Some(skip)),
                Comparison::Differs(found) if self.minimized == 0 || matches!(outcome, Outcome::Fault(Fault::Hang)) => {
                    return Verdict::Mismatch(found);
                }
                Comparison::Differs(found) => {
                    self.minimized -= 1;
                    return Verdict::Mismatch(minimize(scene, self.program, expected, found));
                }
            }
        }
        match skipped {
            Some(skip) => Verdict::Skipped(skip),
            None if agreed == 0 => {
                Verdict::Skipped(Skip::new("the compiler moved or dropped calls that have no effect"))
            }
            None => Verdict::Agree { trials: agreed },
        }
    }
}
