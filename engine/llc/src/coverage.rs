//! Which patterns some compilations have selected.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use litdiff_codegen::mir::Machine;

/// Gathers the patterns that [`Coverage::compile`] selects, from any number of threads.
#[derive(Default)]
pub struct Coverage {
    /// For each target that was used, the place and text of each pattern that is still unselected, by its number.
    unselected: Mutex<BTreeMap<&'static str, BTreeMap<u32, &'static str>>>,
}

impl Coverage {
    /// As [`compile_module`](crate::compile_module).
    pub fn compile(
        &self,
        flags: &crate::Flags,
        module: &litdiff_ir::Module,
        log: &mut String,
    ) -> Result<String, crate::Error> {
        crate::compile_with(flags, module, log, Some(self))
    }

    pub(crate) fn record(&self, target: &'static str, machine: &'static Machine, pattern: u32) {
        let mut unselected = self.unselected.lock().unwrap_or_else(PoisonError::into_inner);
        unselected
            .entry(target)
            .or_insert_with(|| (0..).zip(machine.selector.sources.lines()).collect())
            .remove(&pattern);
    }

    /// For each target that was used, a heading and a line for each pattern that was never selected.
    pub fn report(&self) -> String {
        let unselected = self.unselected.lock().unwrap_or_else(PoisonError::into_inner);
        let section = |(target, patterns): (&&str, &BTreeMap<u32, &str>)| {
            let lines: String = patterns.values().map(|pattern| format!("  {pattern}\n")).collect();
            format!("Patterns of {target} that were never selected ({}):\n{lines}", patterns.len())
        };
        if unselected.is_empty() {
            "The engine selected no pattern in this run.\n".into()
        } else {
            unselected.iter().map(section).collect()
        }
    }
}
