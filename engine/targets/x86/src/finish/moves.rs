//! The allocator's moves, spills and reloads.

use litdiff_codegen::mir::{Class, Function, Inst, Opcode, Operand};

use super::in_frame;
use crate::features::Features;
use crate::subtarget::Subtarget;
use crate::tables::{MACHINE, class, op};

pub(super) fn expand(function: &mut Function, subtarget: Subtarget) {
    let moves =
        function.blocks.values_mut().flat_map(|block| &mut block.insts).filter(|inst| inst.opcode == Opcode::MOVE);
    for inst in moves {
        let (to, from) = (inst.operands[0], inst.operands[1]);
        let Some(reg) = to.reg().or(from.reg()) else { continue };
        let [copy, load, store] = transfers(reg.class, subtarget);
        *inst = match (to, from) {
            (Operand::Slot(..), _) => described(store, in_frame(to).into_iter().chain([from])),
            (_, Operand::Slot(..)) => described(load, [to].into_iter().chain(in_frame(from))),
            _ => described(copy, [to, from]),
        };
    }
}

/// The instruction, with each register in the class that it asks for.
fn described(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Inst {
    let classes = MACHINE.instr(opcode).operands.iter().map(|&(_, class)| class);
    Inst::new(
        opcode,
        operands
            .into_iter()
            .zip(classes)
            .map(|(operand, class)| class.map_or(operand, |class| operand.with_class(class))),
    )
}

/// How a register is copied, loaded and stored. Slots are aligned to at most 16 bytes.
fn transfers(class: Class, subtarget: Subtarget) -> [Opcode; 3] {
    let is_in = |other| MACHINE.class(class).bank == MACHINE.class(other).bank;
    match (MACHINE.class(class).bytes, subtarget.has(Features::AVX)) {
        (8, _) if is_in(class::VK16) && subtarget.has(Features::BW) => [op::K64COPY, op::K64LOAD, op::K64STORE],
        _ if is_in(class::VK16) => [op::K16COPY, op::K16LOAD, op::K16STORE],
        (1, _) => [op::MOV32RR, op::MOVZX32_8RM, op::MOV8MR],
        (2, _) => [op::MOV32RR, op::MOVZX32_16RM, op::MOV16MR],
        (4, _) if is_in(class::GR32) => [op::MOV32RR, op::MOV32RM, op::MOV32MR],
        (8, _) if is_in(class::GR64) => [op::MOV64RR, op::MOV64RM, op::MOV64MR],
        (4, false) => [op::MOVAPSRR, op::MOVF32RM, op::MOVF32MR],
        (8, false) => [op::MOVAPSRR, op::MOVF64RM, op::MOVF64MR],
        (_, false) => [op::MOVAPSRR, op::MOVAPSRM, op::MOVAPSMR],
        (4, true) => [op::MOVAPSXRR, op::MOVF32XRM, op::MOVF32XMR],
        (8, true) => [op::MOVAPSXRR, op::MOVF64XRM, op::MOVF64XMR],
        (16, true) => [op::MOVAPSXRR, op::MOVAPSXRM, op::MOVAPSXMR],
        (32, true) => [op::MOVAPSYRR, op::MOVUPSYRM, op::MOVUPSYMR],
        (_, true) => [op::MOVAPSZRR, op::MOVUPSZRM, op::MOVUPSZMR],
    }
}
