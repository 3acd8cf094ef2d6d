//! Processors and their features.

use litdiff_codegen::mir::UnitSet;
use litdiff_codegen::{RequestError, apply_features};

use crate::tables::reg;

#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) version: u32,
    /// A packet may hold more than one instruction.
    pub(crate) has_packets: bool,
    pub(crate) has_new_value_stores: bool,
    pub(crate) reserved: UnitSet,
}

/// Those after 68 add nothing that the back end uses.
const VERSIONS: [u32; 14] = [5, 55, 60, 62, 65, 66, 67, 68, 69, 71, 73, 75, 79, 81];

/// Features that allow what the back end does without, or what the assembler does by itself.
const UNUSED: [&str; 8] =
    ["audio", "cabac", "compound", "duplex", "mem_noshuf", "noreturn-stack-elim", "nvj", "small-data"];

fn version(name: &str) -> Option<u32> {
    name.strip_prefix('v')?.parse().ok().filter(|version| VERSIONS.contains(version))
}

impl Features {
    pub(crate) fn new(cpu: &str, features: &str) -> Result<Features, RequestError> {
        let version = match cpu {
            "" => Some(68),
            "generic" => Some(60),
            _ => cpu.strip_prefix("hexagon").and_then(version),
        };
        let version = version.ok_or_else(|| RequestError::Processor(cpu.into()))?;
        let mut all = Features { version, has_packets: true, has_new_value_stores: true, reserved: UnitSet::default() };
        apply_features(features, |name, is_on| all.apply(name, is_on))?;
        Ok(all)
    }

    fn apply(&mut self, name: &str, is_on: bool) -> Option<()> {
        match (name, is_on) {
            ("packets", is_on) => self.has_packets = is_on,
            ("nvs", is_on) => self.has_new_value_stores = is_on,
            ("reserved-r19", true) => self.reserved.insert(reg::R19),
            ("memops", is_on) => is_on.then_some(())?,
            (name, true) if !UNUSED.contains(&name) => self.version = self.version.max(version(name)?),
            _ => {}
        }
        Some(())
    }
}
