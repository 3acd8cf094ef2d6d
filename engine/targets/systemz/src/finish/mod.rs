//! Turns allocated code into real instructions.

mod addresses;
mod branches;
mod expand;
mod frame;

use litdiff_codegen::Unsupported;
use litdiff_codegen::mir::{Footprint, Function, Inst, Opcode, Operand, Unit};

use crate::features::Features;
use crate::tables::{MACHINE, class};

/// How far ahead a register's next use is looked for.
const REACH: usize = 64;

pub(crate) fn finish(function: &mut Function, features: Features) -> Result<(), Unsupported> {
    for block in function.blocks.values_mut() {
        block.insts = expand::expand(std::mem::take(&mut block.insts), features);
    }
    let layout = frame::build(function)?;
    addresses::resolve(function, &layout);
    branches::finish(function, features);
    Ok(())
}

fn read(unit: Unit) -> Operand {
    Operand::read(class::GR64, unit)
}

fn written(unit: Unit) -> Operand {
    Operand::written(class::GR64, unit)
}

/// An instruction with one operand before its address.
fn access(opcode: Opcode, value: Operand, base: Operand, displacement: i64) -> Inst {
    Inst::new(opcode, [value, base, Operand::Imm(displacement), Operand::Imm(0)])
}

fn reads(inst: &Inst, unit: Unit) -> bool {
    Footprint::of(&MACHINE, inst).reads.contains(unit)
}

fn writes(inst: &Inst, unit: Unit) -> bool {
    Footprint::of(&MACHINE, inst).writes.contains(unit)
}

/// Whether the rest of a block shows that nothing reads what `unit` holds before it.
fn is_dead(unit: Unit, rest: &[Inst]) -> bool {
    let decides = |inst: &&Inst| reads(inst, unit) || writes(inst, unit) || MACHINE.instr(inst.opcode).is_return;
    rest.iter().take(REACH).find(decides).is_some_and(|inst| !reads(inst, unit))
}
