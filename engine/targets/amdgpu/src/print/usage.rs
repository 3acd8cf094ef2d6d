//! The registers and the stack that a function needs, with all that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use litdiff_codegen::mir::Function;
use litdiff_ir::GlobalId;

use crate::Subtarget;
use crate::finish::Scratch;
use crate::registers::{FRAME_POINTER, SGPRS, STACK_POINTER, VGPRS, builds_on_frame, sgpr, used, vgpr};
use crate::tables::reg;

/// What a kernel sets aside for a stack without a bound, if it cannot tell the driver of that.
pub(super) const ASSUMED_STACK: u32 = 16384;

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) vgprs: u32,
    /// The numbered ones.
    pub(crate) sgprs: u32,
    pub(crate) stack: u32,
    pub(crate) uses_vcc: bool,
    pub(crate) uses_flat_scratch: bool,
    /// Its stack has no bound: it has dynamic objects, or calls a function that is unknown or under way.
    pub(crate) is_unbounded: bool,
}

impl Usage {
    pub(crate) fn own(function: &Function, target: &Subtarget<'_>, scratch: Scratch) -> Usage {
        let (is_kernel, preloaded, calls) = (target.processor.is_kernel, target.preloaded, function.makes_calls());
        let given_sgprs = if is_kernel { preloaded.wave_offset + u32::from(scratch.is_used) } else { STACK_POINTER };
        let pointers =
            if builds_on_frame(function) { if is_kernel { STACK_POINTER + 1 } else { FRAME_POINTER + 1 } } else { 0 };
        Usage {
            vgprs: used(function, vgpr(0), VGPRS).max(if is_kernel { preloaded.item_axes } else { 0 }),
            sgprs: used(function, sgpr(0), SGPRS).max(given_sgprs).max(pointers),
            stack: scratch.bytes,
            uses_vcc: calls || used(function, reg::VCC_LO, 2) > 0,
            uses_flat_scratch: is_kernel && scratch.is_flat,
            is_unbounded: function.annex.has_dynamic_stack
                || target.facts.own(target.source.id).is_some_and(|uses| uses.calls_unknown),
        }
    }

    pub(super) fn assumed_stack(self) -> u32 {
        self.stack.saturating_add(if self.is_unbounded { ASSUMED_STACK } else { 0 })
    }

    /// Defines the symbols that describe the function with this label.
    pub(crate) fn write_symbols(self, out: &mut String, label: &str) {
        let flags = [
            ("uses_vcc", self.uses_vcc),
            ("uses_flat_scratch", self.uses_flat_scratch),
            ("has_dyn_sized_stack", self.is_unbounded),
        ];
        let counts = [("num_vgpr", self.vgprs), ("numbered_sgpr", self.sgprs), ("private_seg_size", self.stack)];
        for (name, value) in counts.into_iter().chain(flags.map(|(name, flag)| (name, flag.into()))) {
            _ = writeln!(out, "\t.set {}, {value}", symbol(label, name));
        }
    }
}

/// The name of a symbol that belongs to a label, which may be in quotes.
pub(crate) fn symbol(label: &str, suffix: &str) -> String {
    label.strip_suffix('"').map_or_else(|| format!("{label}.{suffix}"), |open| format!("{open}.{suffix}\""))
}

/// The functions that have been printed, with their callees.
#[derive(Default)]
pub(crate) struct CallGraph(pub(crate) BTreeMap<GlobalId, (Usage, BTreeSet<GlobalId>)>);

impl CallGraph {
    /// A callee that is not known is taken to need as many registers as any callable function here, as llc takes it.
    pub(crate) fn totals(&self, unknown: Usage) -> BTreeMap<GlobalId, Usage> {
        let (mut totals, mut is_open) = (BTreeMap::<GlobalId, Usage>::new(), BTreeSet::new());
        let mut pending: Vec<_> = self.0.keys().map(|&id| (id, false)).collect();
        while let Some((id, has_seen_callees)) = pending.pop() {
            let Some((own, callees)) = self.0.get(&id).filter(|_| !totals.contains_key(&id)) else { continue };
            if !has_seen_callees {
                if is_open.insert(id) {
                    pending.extend([(id, true)].into_iter().chain(callees.iter().map(|&callee| (callee, false))));
                }
                continue;
            }
            let others = callees.iter().map(|callee| totals.get(callee).copied().unwrap_or(unknown));
            let total = others.chain(own.is_unbounded.then_some(unknown)).fold(*own, |total, callee| Usage {
                vgprs: total.vgprs.max(callee.vgprs),
                sgprs: total.sgprs.max(callee.sgprs),
                stack: total.stack.max(own.stack.saturating_add(callee.stack)),
                is_unbounded: total.is_unbounded || callee.is_unbounded,
                ..total
            });
            totals.insert(id, total);
        }
        totals
    }
}
