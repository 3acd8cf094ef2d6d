//! Processors and their facilities.

use litdiff_codegen::{RequestError, apply_features};

#[derive(Clone, Copy)]
pub(crate) enum Facility {
    DistinctOperands,
    FastSerialization,
    FloatExtension,
    Interlocked,
    LoadOnCondition,
    PopulationCount,
    Miscellaneous,
    LoadOnCondition2,
    ZeroRightmostByte,
    Vector,
    Miscellaneous2,
    Vector1,
    Miscellaneous3,
    Vector2,
}

/// Each with its name for `-mattr`, and the architecture level that brought it.
const FACILITIES: [(Facility, &str, usize); 14] = [
    (Facility::DistinctOperands, "distinct-ops", 9),
    (Facility::FastSerialization, "fast-serialization", 9),
    (Facility::FloatExtension, "fp-extension", 9),
    (Facility::Interlocked, "interlocked-access1", 9),
    (Facility::LoadOnCondition, "load-store-on-cond", 9),
    (Facility::PopulationCount, "population-count", 9),
    (Facility::Miscellaneous, "miscellaneous-extensions", 10),
    (Facility::LoadOnCondition2, "load-store-on-cond-2", 11),
    (Facility::ZeroRightmostByte, "load-and-zero-rightmost-byte", 11),
    (Facility::Vector, "vector", 11),
    (Facility::Miscellaneous2, "miscellaneous-extensions-2", 12),
    (Facility::Vector1, "vector-enhancements-1", 12),
    (Facility::Miscellaneous3, "miscellaneous-extensions-3", 13),
    (Facility::Vector2, "vector-enhancements-2", 13),
];

/// From architecture level 8 on.
const PROCESSORS: [&str; 8] = ["z10", "z196", "zEC12", "z13", "z14", "z15", "z16", "z17"];

/// Features that only add instructions which the back end does without.
const UNUSED: [&str; 6] = [
    "high-word",
    "transactional-execution",
    "miscellaneous-extensions-4",
    "nnp-assist",
    "vector-enhancements-3",
    "vector-packed-decimal",
];

#[derive(Clone, Copy)]
pub(crate) struct Features(u16);

impl Features {
    pub(crate) fn new(cpu: &str, features: &str) -> Result<Features, RequestError> {
        let name = if matches!(cpu, "" | "generic") { "z10" } else { cpu };
        let processor = PROCESSORS.iter().zip(8..).find(|&(&own, level)| name == own || name == format!("arch{level}"));
        let (_, level) = processor.ok_or_else(|| RequestError::Processor(cpu.into()))?;
        let mut all = Features(0);
        FACILITIES.iter().for_each(|&(facility, _, since)| all.set(facility, level >= since));
        apply_features(features, |name, is_on| match FACILITIES.iter().find(|row| row.1 == name) {
            Some(&(facility, ..)) => {
                all.set(facility, is_on);
                Some(())
            }
            None => (!is_on || UNUSED.contains(&name)).then_some(()),
        })?;
        all.set(Facility::Vector1, all.has(Facility::Vector1) && all.has(Facility::Vector));
        all.set(Facility::Vector2, all.has(Facility::Vector2) && all.has(Facility::Vector1));
        Ok(all)
    }

    fn set(&mut self, facility: Facility, is_on: bool) {
        self.0 = self.0 & !(1 << facility as u16) | u16::from(is_on) << facility as u16;
    }

    pub(crate) fn has(self, facility: Facility) -> bool {
        self.0 >> facility as u16 & 1 != 0
    }
}
