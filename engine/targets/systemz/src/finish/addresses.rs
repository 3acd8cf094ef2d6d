//! Gives places in the frame their addresses, and makes each displacement fit its instruction.

use litdiff_codegen::mir::{Function, Inst, Operand, Unit};
use smallvec::SmallVec;

use super::frame::Layout;
use super::{access, is_dead, read, reads, writes, written};
use crate::select::is_displacement;
use crate::tables::reg::*;
use crate::tables::{has_address, has_two_addresses, is_long, long_form, op};

pub(super) fn resolve(function: &mut Function, layout: &Layout) {
    for block in function.order.clone() {
        let (insts, mut code) = (std::mem::take(&mut function.blocks[block].insts), Vec::new());
        for (index, mut inst) in insts.iter().cloned().enumerate() {
            let mut restores = SmallVec::<[Inst; 2]>::new();
            for count in 0..usize::from(has_address(inst.opcode)) + usize::from(has_two_addresses(inst.opcode)) {
                let at = inst.operands.len() - 3 * (count + 1);
                let place = layout.place(function, inst.operands[at]);
                let (base, start) = place.map_or((inst.operands[at], 0), |(base, start)| (read(base), start));
                let offset = start + inst.operands[at + 1].number();
                if !is_displacement(offset, 12) && is_displacement(offset, 20) {
                    inst.opcode = long_form(inst.opcode).unwrap_or(inst.opcode);
                }
                inst.operands[at..at + 2].copy_from_slice(&[base, Operand::Imm(offset)]);
                if is_displacement(offset, if is_long(inst.opcode) { 20 } else { 12 }) {
                    continue;
                }
                let (scratch, is_free) = scratch(&inst, &insts[index + 1..]);
                if !is_free {
                    // No register is saved in the first two doublewords at the stack pointer.
                    code.push(access(op::STG, read(scratch), read(R15), 8 * count as i64));
                    restores.push(access(op::LG, written(scratch), read(R15), 8 * count as i64));
                }
                code.extend(load_address(scratch, base, offset & !0xfff));
                inst.operands[at..at + 2].copy_from_slice(&[read(scratch), Operand::Imm(offset & 0xfff)]);
            }
            code.extend([inst].into_iter().chain(restores));
        }
        function.blocks[block].insts = code;
    }
}

/// A register that `inst` does not read, and whether it may be overwritten.
fn scratch(inst: &Inst, rest: &[Inst]) -> (Unit, bool) {
    let unread = [R1, R2, R3, R4, R5, R14].into_iter().filter(|&unit| !reads(inst, unit));
    let is_free = |&unit: &Unit| writes(inst, unit) || unit != R14 && is_dead(unit, rest);
    let first = unread.clone().next().expect("an instruction with a far address reads at most five general registers");
    { unread }.find(is_free).map_or((first, false), |unit| (unit, true))
}

/// These leave the condition code alone.
fn load_address(to: Unit, base: Operand, offset: i64) -> Vec<Inst> {
    if is_displacement(offset, 20) {
        return vec![access(op::LAY, written(to), base, offset)];
    }
    let sum = Inst::new(op::LA, [written(to), base, Operand::Imm(0), read(to)]);
    vec![Inst::new(op::LGFI, [written(to), Operand::Imm(offset)]), sum]
}
