//! SSE code runs slowly while the upper halves of the vector registers are in use, so other functions get them cleared.

use litdiff_codegen::mir::{Function, Inst, Reg};

use crate::tables::{MACHINE, class, op};

pub(super) fn clear_upper_halves(function: &mut Function) {
    let mut starts_dirty = vec![false; function.blocks.len()];
    let mut pending: Vec<_> = function.order.iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        let block = &function.blocks[id];
        if block.insts.iter().fold(starts_dirty[id.as_u32() as usize], is_dirty_after) {
            let targets = block.successors.iter().map(|edge| edge.target);
            pending
                .extend(targets.filter(|target| !std::mem::replace(&mut starts_dirty[target.as_u32() as usize], true)));
        }
    }
    for (block, mut is_dirty) in function.blocks.values_mut().zip(starts_dirty) {
        for inst in std::mem::take(&mut block.insts) {
            if is_dirty && is_transfer(&inst) && !inst.uses().any(is_wide) {
                block.insts.push(Inst::new(op::VZEROUPPER, []));
            }
            is_dirty = is_dirty_after(is_dirty, &inst);
            block.insts.push(inst);
        }
    }
}

fn is_dirty_after(is_dirty: bool, inst: &Inst) -> bool {
    is_dirty && !is_transfer(inst) || inst.regs().any(is_wide)
}

fn is_transfer(inst: &Inst) -> bool {
    let desc = MACHINE.instr(inst.opcode);
    desc.is_call || desc.is_return
}

fn is_wide(reg: Reg) -> bool {
    matches!(reg.class, class::VR256 | class::VR512 | class::VR128Z | class::VR256Z)
}
