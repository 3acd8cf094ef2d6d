//! Turns allocated code into packets of real instructions.

mod expand;
mod frame;
mod packets;
mod transfers;

use std::ops::RangeInclusive;

use litdiff_codegen::dag::{Base, intern};
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Unit};
use litdiff_codegen::{Source, Unsupported};

use crate::abi::GLOBAL_OFFSET_TABLE;
use crate::features::Features;
use crate::tables::{class, reg};
use expand::Expander;
use frame::Layout;

/// Carries predicates to and from memory, and constants that a store cannot hold.
pub(crate) const SCRATCH: Unit = reg::R28;

/// A conditional jump reaches 64 KiB, and an instruction has at most 8 bytes, but for the rare loop.
const SHORT_FUNCTION: usize = 3000;

pub(crate) fn finish(function: &mut Function, source: Source<'_>, features: Features) -> Result<(), Unsupported> {
    let layout = Layout::new(function)?;
    let table = Base::Runtime(intern(&mut function.annex.runtime, GLOBAL_OFFSET_TABLE.into()));
    for block in function.order.clone() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut expander = Expander { function, source, layout: &layout, table, code: Vec::new() };
        expander.expand_all(&insts);
        function.blocks[block].insts = transfers::combine(expander.code);
    }
    layout.add_to(function);
    let has_far_jumps = function.insts().count() > SHORT_FUNCTION;
    for block in function.blocks.values_mut() {
        block.insts = packets::packetize(std::mem::take(&mut block.insts), features, has_far_jumps);
    }
    Ok(())
}

pub(crate) fn needs_extender(operand: Operand, fits: RangeInclusive<i64>, step: i64) -> bool {
    operand.imm().is_none_or(|number| !fits.contains(&number) || number % step != 0)
}

fn read(unit: Unit) -> Operand {
    Operand::read(class::WORD, unit)
}

fn written(unit: Unit) -> Operand {
    Operand::written(class::WORD, unit)
}

fn access(opcode: Opcode, value: Operand, (base, offset): (Unit, i64)) -> Inst {
    Inst::new(opcode, [value, read(base), Operand::Imm(offset)])
}
