//! The last changes to allocated code.

mod branches;
mod domains;
mod frame;
mod landings;
mod moves;
mod shrink;
mod upper;

pub(crate) use landings::property_note;
use litdiff_codegen::mir::{Function, Operand};
use litdiff_codegen::{Source, Unsupported};

use crate::features::Features;
use crate::subtarget::Subtarget;

pub(crate) fn finish(function: &mut Function, source: Source<'_>, subtarget: Subtarget) -> Result<(), Unsupported> {
    branches::expand(function);
    if subtarget.has(Features::VZEROUPPER) && subtarget.widest > 128 {
        upper::clear_upper_halves(function);
    }
    moves::expand(function, subtarget);
    domains::choose(function, subtarget);
    frame::build(function, source)?;
    landings::mark(function, source);
    function.blocks.values_mut().for_each(|block| shrink::shrink(&mut block.insts, subtarget));
    Ok(())
}

/// The parts of an address that is only a place in the frame.
fn in_frame(place: Operand) -> [Operand; 4] {
    [Operand::Imm(0), Operand::Imm(0), Operand::Imm(1), place]
}
