//! Gives instructions their shortest encodings.

use litdiff_codegen::mir::{Function, Inst, Operand};

use crate::constants::Kind;
use crate::processor::Processor;
use crate::registers::{is_vector, is_vector_class};
use crate::tables::{self, op, reg};
use crate::valu::Valu;

pub(super) fn shrink(function: &mut Function, processor: Processor) {
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        if let Some(short) = without_literal(inst) {
            *inst = short;
        }
        if tables::is_valu(inst.opcode) {
            let valu = Valu::of(inst);
            *inst = short_vector(&valu, processor).unwrap_or(valu).into();
        }
    }
}

fn is_same_register(first: Operand, second: Operand) -> bool {
    first.reg().zip(second.reg()).is_some_and(|(first, second)| first.unit == second.unit)
}

/// The same with a constant of 16 bits, or with one that is inline once it is reversed.
fn without_literal(inst: &Inst) -> Option<Inst> {
    let (result, literal) = (*inst.operands.first()?, inst.operands.iter().find_map(Operand::imm)?);
    let (is_short, reversed) = (i16::try_from(literal).is_ok(), i64::from((literal as i32).reverse_bits()));
    let (opcode, imm) = match inst.opcode {
        _ if Kind::B32.is_inline(literal, true) => return None,
        op::S_MOV_B32 if is_short => (op::S_MOVK_I32, literal),
        op::S_MOV_B32 if (-16..=64).contains(&reversed) => (op::S_BREV_B32, reversed),
        op::V_MOV_B32 if (-16..=64).contains(&reversed) => (op::V_BFREV_B32_E32, reversed),
        op::S_ADD_I32 if is_short && is_same_register(result, inst.operands[1]) => (op::S_ADDK_I32, literal),
        op::S_MUL_I32 if is_short && is_same_register(result, inst.operands[1]) => (op::S_MULK_I32, literal),
        _ => return None,
    };
    Some(Inst::new(opcode, [result, Operand::Imm(imm)]))
}

/// A short encoding has no modifiers, every lane mask in VCC, and a vector register as its second source.
fn short_vector(valu: &Valu, processor: Processor) -> Option<Valu> {
    let wanted = tables::MACHINE.instr(valu.opcode).operands.iter().map(|&(_, class)| class);
    let is_placed = |(operand, class): (&Operand, Option<_>)| {
        class.is_some_and(is_vector_class) || operand.reg().is_some_and(|mask| mask.unit == Some(reg::VCC_LO))
    };
    if !valu.modifiers.are_absent() || !valu.results.iter().chain(&valu.sources).zip(wanted).all(is_placed) {
        return None;
    }
    let (mut short, accumulates) = (valu.clone(), matches!(valu.opcode, op::V_MAD_F32 | op::V_MAD_F16));
    if accumulates {
        short.sources.pop().filter(|&addend| is_same_register(addend, valu.results[0]))?;
    }
    if short.sources.get(1).is_some_and(|&second| !is_vector(second)) {
        let commuted = if accumulates { valu.opcode } else { processor.commuted(valu.opcode)? };
        short = Some(short.swapped(commuted)).filter(|swapped| is_vector(swapped.sources[1]))?;
    }
    short.opcode = match short.opcode {
        op::V_MAD_F32 => op::V_MAC_F32,
        op::V_MAD_F16 => op::V_MAC_F16,
        long => tables::short_form(long)?,
    };
    Some(short)
}
