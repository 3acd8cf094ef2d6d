//! Why a trial did not finish, and whether the code is to blame.

use litdiff_oracle::contract::{Fault, Outcome};

use super::arch::Arch;
use super::process::Died;
use crate::Skip;
use crate::features::Features;

const SIGILL: i32 = 4;
const SIGPROF: i32 = 27;
const SIGNALS: [(i32, &str); 6] = [
    (SIGILL, "illegal instruction"),
    (5, "trap"),
    (6, "abort"),
    (7, "misaligned access"),
    (8, "arithmetic exception"),
    (11, "segmentation fault"),
];

pub(super) enum Stop {
    Died(Died),
    Fault(Fault),
    Skip(Skip),
}

impl From<Died> for Stop {
    fn from(died: Died) -> Stop {
        Stop::Died(died)
    }
}

impl From<Skip> for Stop {
    fn from(skip: Skip) -> Stop {
        Stop::Skip(skip)
    }
}

impl Stop {
    /// `features` are those of the function under test.
    pub(super) fn explain(self, arch: &Arch, features: &Features) -> Outcome {
        match self {
            Stop::Skip(skip) => Outcome::Skipped(skip),
            Stop::Fault(fault) => Outcome::Fault(fault),
            Stop::Died(Died(Some(SIGPROF))) => Outcome::Fault(Fault::Hang),
            Stop::Died(Died(Some(SIGILL))) if let Some(feature) = (arch.doubtful_feature)(features) => {
                let runner = if arch.emulator.is_some() { "emulator" } else { "host CPU" };
                Outcome::Skipped(Skip(format!("the {runner} lacks {feature}")))
            }
            Stop::Died(Died(signal)) => {
                let known = SIGNALS.iter().find(|&&(number, _)| Some(number) == signal);
                Outcome::Fault(Fault::Crash(known.map_or("the process ended", |(_, name)| name).into()))
            }
        }
    }
}
