//! Processors and their features.

use litdiff_codegen::mir::UnitSet;
use litdiff_codegen::{RequestError, Ty, apply_features, features_of};

use crate::tables::reg;

#[derive(Clone, Copy)]
pub(crate) struct Features {
    /// The ABI, and with it the width of registers.
    pub(crate) is_64_bit: bool,
    pub(crate) is_v9: bool,
    pub(crate) has_popc: bool,
    pub(crate) has_floats: bool,
    pub(crate) has_multiplier: bool,
    pub(crate) reserved: UnitSet,
}

/// Names, and the features that they have.
const PROCESSORS: [(&str, &str); 4] = [
    ("v7", "+soft-mul-div"),
    (
        "generic v8 supersparc sparclite f934 hypersparc sparclite86x sparclet tsc701 leon2 leon3 leon4 gr712rc gr740",
        "",
    ),
    ("v9 ultrasparc ultrasparc3 niagara", "+v9"),
    ("niagara2 niagara3 niagara4", "+v9,+popc"),
];

/// Features that only add instructions which the back end does without.
const UNUSED: [&str; 13] = [
    "v8plus",
    "vis",
    "vis2",
    "vis3",
    "hard-quad-float",
    "deprecated-v8",
    "slow-rdpc",
    "leon",
    "hasleoncasa",
    "hasumacsmac",
    "ua2005",
    "ua2007",
    "osa2011",
];

impl Features {
    pub(crate) fn new(is_64_bit: bool, cpu: &str, features: &str) -> Result<Features, RequestError> {
        let (has_floats, has_multiplier, reserved) = (true, true, UnitSet::default());
        let mut all = Features { is_64_bit, is_v9: is_64_bit, has_popc: false, has_floats, has_multiplier, reserved };
        for list in [features_of(cpu, &PROCESSORS)?, features] {
            apply_features(list, |name, is_on| all.apply(name, is_on))?;
        }
        all.has_popc &= all.is_v9;
        Ok(all)
    }

    fn apply(&mut self, name: &str, is_on: bool) -> Option<()> {
        match name {
            "v9" => self.is_v9 = is_on || self.is_64_bit,
            "popc" => self.has_popc = is_on,
            "soft-float" => self.has_floats = !is_on,
            "soft-mul-div" => self.has_multiplier = !is_on || self.is_64_bit,
            // The others carry arguments, or serve the back end itself.
            "reserve-g3" | "reserve-g4" => self.reserved.insert(reg::G0.plus(name[9..].parse().ok()?)),
            _ if let Some(number) = name.strip_prefix("reserve-l") => {
                self.reserved.insert(reg::L0.plus(number.parse().ok().filter(|&number| number < 7)?));
            }
            _ if !is_on || UNUSED.contains(&name) => {}
            _ => return None,
        }
        Some(())
    }

    pub(crate) fn word(self) -> Ty {
        if self.is_64_bit { Ty::I64 } else { Ty::I32 }
    }

    /// What the stack and frame pointers are less than the addresses that they stand for.
    pub(crate) fn bias(self) -> i64 {
        if self.is_64_bit { 2047 } else { 0 }
    }
}
