//! Drops the reloads of values that are still in their registers, which happens where pieces of a range meet.

use smallvec::SmallVec;

use crate::mir::{BlockId, Class, Function, Inst, Machine, Opcode, Operand, Unit};

/// Registers that hold what a part of a slot holds.
type Copies = SmallVec<[(Unit, Class, Operand); 4]>;

pub(super) fn drop_needless(function: &mut Function) {
    let (predecessors, mut at_end) = (function.predecessors(), function.per_block::<Copies>());
    for &id in &function.order {
        // A predecessor that comes later has none yet.
        let is_everywhere = |copy: &_| predecessors[id].iter().all(|&from: &BlockId| at_end[from].contains(copy));
        let mut copies: Copies =
            predecessors[id].first().iter().flat_map(|&&first| &at_end[first]).copied().filter(is_everywhere).collect();
        function.blocks[id].insts.retain(|inst| step(function.machine, inst, &mut copies));
        at_end[id] = copies;
    }
}

/// Whether the instruction is needed.
fn step(machine: &Machine, inst: &Inst, copies: &mut Copies) -> bool {
    let copy = match (inst.opcode, &inst.operands[..]) {
        (
            Opcode::MOVE,
            &[Operand::Reg(reg), slot @ Operand::Slot(..)] | &[slot @ Operand::Slot(..), Operand::Reg(reg)],
        ) => reg.unit.map(|unit| (unit, reg.class, slot)),
        _ if copies.is_empty() => return true,
        _ => None,
    };
    if copy.is_some_and(|copy| copies.contains(&copy)) {
        return false;
    }
    let desc = machine.instr(inst.opcode);
    let is_written = |unit: Unit| {
        let spans = |first: Unit, class| (first..first.plus(machine.class(class).units)).contains(&unit);
        inst.defs().any(|def| def.unit.is_some_and(|first| spans(first, def.class))) || desc.defs.contains(&unit)
    };
    // A call may keep only a part of a register.
    copies.retain(|&mut (unit, _, slot)| !desc.is_call && !is_written(unit) && inst.operands.first() != Some(&slot));
    copies.extend(copy);
    true
}
