//! What branches need once the code is complete.

use litdiff_codegen::mir::{Function, Inst, Operand};

use crate::invert_branch;
use crate::tables::{MACHINE, op, opposite_branch};

const BTI_CALL: i64 = 34;
const BTI_JUMP: i64 = 36;

/// Adds the landing pads that branch target identification asks for.
pub(super) fn mark_indirect_targets(function: &mut Function) {
    let indirect =
        function.blocks.values().filter(|block| block.insts.last().is_some_and(|last| last.opcode == op::BR));
    let mut targets: Vec<_> =
        indirect.flat_map(|block| &block.successors).map(|edge| (edge.target, BTI_JUMP)).collect();
    targets.sort_unstable();
    targets.dedup();
    for (block, kind) in targets.into_iter().chain([(function.order[0], BTI_CALL)]) {
        function.blocks[block].insts.insert(0, Inst::new(op::HINT, [Operand::Imm(kind)]));
    }
}

/// The most bytes that an instruction takes, with each conditional branch lengthened.
fn most_bytes(inst: &Inst) -> i64 {
    4 * (MACHINE.instr(inst.opcode).asm.lines().count() as i64 + i64::from(opposite_branch(inst.opcode).is_some()))
}

fn reach(inst: &Inst) -> i64 {
    if matches!(inst.opcode, op::TBZW | op::TBZX | op::TBNZW | op::TBNZX) { 1 << 15 } else { 1 << 20 }
}

/// A conditional branch that may not reach becomes the opposite one around a jump.
pub(super) fn lengthen_far_branches(function: &mut Function) {
    let (starts, size) = function.block_starts(most_bytes);
    if size < 1 << 15 {
        return;
    }
    for &block in &function.order {
        let (mut here, insts) = (starts[block], &mut function.blocks[block].insts);
        for mut inst in std::mem::take(insts) {
            let (start, last) = (here, inst.operands.len().saturating_sub(1));
            here += most_bytes(&inst);
            if let Some(&label @ Operand::Block(target)) = inst.operands.last()
                && (starts[target] - start).abs() >= reach(&inst) - 8
                && invert_branch(&mut inst)
            {
                inst.operands[last] = Operand::Imm(8);
                insts.extend([inst, Inst::new(op::JUMP, [label])]);
            } else {
                insts.push(inst);
            }
        }
    }
}
