//! Gives each transfer of control the instruction that runs before it takes effect.

use litdiff_codegen::mir::{Footprint, Inst, Opcode, Operand, UnitSet};

use super::{SCRATCH, in_caller, read, written};
use crate::tables::{MACHINE, has_delay_slot, op, reg};

/// How far back an instruction for the slot is sought.
const WINDOW: usize = 8;

pub(super) fn fill_slots(insts: &mut Vec<Inst>, has_window: bool) {
    // What comes before this has its place.
    let mut settled = 0;
    for inst in std::mem::take(insts) {
        if !has_delay_slot(inst.opcode) {
            insts.push(inst);
            continue;
        }
        let slot = match inst.opcode {
            op::RET | op::RET_PAST => restore(insts, settled),
            op::TAIL_CALL | op::TAIL_JMP if has_window => Inst::new(op::RESTORE, []),
            // `call` overwrites the return address, which the callee is to have.
            op::TAIL_CALL => {
                insts.push(Inst::new(op::MOV, [written(SCRATCH), read(reg::O7)]));
                Inst::new(op::MOV, [written(reg::O7), read(SCRATCH)])
            }
            _ => find_filler(&insts[settled..], &inst)
                .map_or(Inst::new(op::NOP, []), |index| insts.remove(settled + index)),
        };
        let size = matches!(inst.opcode, op::CALL | op::CALL_KEEPING_NOTHING)
            .then(|| inst.operands[1].imm())
            .flatten()
            .filter(|&size| size > 1);
        insts.extend([inst, slot]);
        insts.extend(size.map(|size| Inst::new(op::UNIMP, [Operand::Imm((size - 1) & 0xfff)])));
        settled = insts.len();
    }
}

/// `restore` can also do a last move or addition into a result's register.
fn restore(insts: &mut Vec<Inst>, settled: usize) -> Inst {
    let sum = insts[settled..].last().and_then(|last| match (last.opcode, &last.operands[..]) {
        (op::MOV, &[to, from]) => Some((to.unit()?, read(reg::G0), from)),
        (op::ADD_WORD | op::ADD_LONG, &[to, lhs, rhs]) => Some((to.unit()?, lhs, rhs)),
        _ => None,
    });
    match sum.filter(|&(to, ..)| in_caller(to) != to) {
        Some((to, lhs, rhs)) => {
            insts.pop();
            Inst::new(op::RESTORE_SUM, [written(in_caller(to)), lhs, rhs])
        }
        None => Inst::new(op::RESTORE, []),
    }
}

/// The last instruction that may wait until after `transfer`.
fn find_filler(insts: &[Inst], transfer: &Inst) -> Option<usize> {
    // Arguments and results are needed only once the slot has run.
    let own = Inst::new(
        transfer.opcode,
        transfer.operands.iter().copied().take(MACHINE.instr(transfer.opcode).operands.len()),
    );
    let mut later = Footprint { writes: UnitSet::of(&[reg::O7]), ..Footprint::of(&MACHINE, &own) };
    for (index, inst) in insts.iter().enumerate().rev().take(WINDOW) {
        let (desc, footprint) = (MACHINE.instr(inst.opcode), Footprint::of(&MACHINE, inst));
        if inst.opcode == Opcode::CFI || inst.opcode == op::FIND_GOT || desc.has_side_effects || desc.is_call {
            return None;
        }
        if !desc.asm.contains('\n') && footprint.commutes_with(&later) {
            return Some(index);
        }
        later |= footprint;
    }
    None
}
