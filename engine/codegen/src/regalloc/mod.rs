//! Register allocation on SSA form.
//!
//! Registers that copies connect are coalesced into bundles, and each bundle gets one register for its whole life.
//! One that finds none evicts cheaper bundles, or is taken apart. A spilled register is stored once, at its
//! definition, and short pieces of it compete for registers around its uses. As the slot then always holds the
//! value, only block parameters need moves on edges.

mod apply;
mod assign;
mod bundle;
mod checker;
mod commute;
mod evict;
mod frequency;
mod liveness;
mod moves;
mod occupancy;
mod reloads;
mod slots;
#[cfg(test)]
mod tests;
mod unlimited;

use cranelift_entity::{EntityRef, PrimaryMap};
pub(crate) use unlimited::leave_ssa;

use crate::mir::{Function, Opcode, UnitSet};

/// One instruction needs more registers of this class than there are.
#[derive(Debug)]
struct NoRegister(&'static str);

/// The error describes a fault of the engine or of the target's description.
pub(crate) fn allocate(function: &mut Function, reserved: UnitSet, check: bool) -> Result<(), String> {
    allocate_with_copies(function, reserved).map_err(|NoRegister(class)| format!("no register of {class} is left"))?;
    // Under a mask, a reload fills only the active lanes.
    if !function.slots.is_empty() && function.lanes.is_none() {
        reloads::drop_needless(function);
    }
    if check {
        checker::check(function)?;
    }
    for block in function.blocks.values_mut() {
        block.params.clear();
        block.successors.iter_mut().for_each(|edge| edge.args.clear());
        block.insts.retain(|inst| !matches!(inst.opcode, Opcode::COPY | Opcode::DEFINE));
    }
    Ok(())
}

fn allocate_with_copies(function: &mut Function, reserved: UnitSet) -> Result<(), NoRegister> {
    commute::commute(function);
    let liveness = liveness::Liveness::new(function);
    let assignment = assign::Assigner::run(function, &liveness, reserved)?;
    apply::apply(function, &liveness, assignment, reserved);
    Ok(())
}

/// A default value for each of so many keys. Unlike a `SecondaryMap`, it clones nothing.
fn table<K: EntityRef, T: Default>(count: usize) -> PrimaryMap<K, T> {
    (0..count).map(|_| T::default()).collect()
}
