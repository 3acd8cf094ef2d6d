//! What the machines for GPUs share.

use litdiff_oracle::contract::{Fault, Observation, Outcome, Skip, Trial};

/// Why a trial ended early.
pub(crate) enum Stop {
    Fault(Fault),
    Skip(Skip),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Skip> for Stop {
    fn from(skip: Skip) -> Self {
        Self::Skip(skip)
    }
}

/// Runs each trial, but skips a function's others once one has hung: that is too slow to repeat.
pub(crate) fn run_each(trials: &[Trial], run: impl Fn(&Trial) -> Result<Observation, Stop>) -> Vec<Outcome> {
    let mut hung = None;
    let outcome = |trial: &Trial| match (hung != Some(trial.function)).then(|| run(trial)) {
        None => Outcome::Skipped(Skip::new("an earlier trial did not finish")),
        Some(Ok(observation)) => Outcome::Finished(observation),
        Some(Err(Stop::Skip(skip))) => Outcome::Skipped(skip),
        Some(Err(Stop::Fault(fault))) => {
            hung = (fault == Fault::Hang).then_some(trial.function);
            Outcome::Fault(fault)
        }
    };
    trials.iter().map(outcome).collect()
}
