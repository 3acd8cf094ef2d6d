//! Counts uses, and removes what has none.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Function, Operand, Reg, Unit, VReg};

/// See [`Function::use_counts`].
pub type UseCounts = SecondaryMap<VReg, u32>;

impl Function {
    /// How often instructions and edges read each virtual register.
    pub fn use_counts(&self) -> UseCounts {
        let mut uses = self.per_vreg::<u32>();
        let mut count = |reg: &Reg| reg.vreg.map(|vreg| uses[vreg] += u32::from(!reg.role.is_def()));
        for &block in &self.order {
            for operand in self.blocks[block].insts.iter().flat_map(|inst| &inst.operands) {
                if let Operand::Reg(reg) = operand {
                    count(reg);
                }
            }
        }
        for edge in self.blocks.values().flat_map(|block| &block.successors) {
            edge.args.iter().for_each(|arg| _ = count(arg));
        }
        uses
    }

    /// Removes instructions whose only work is to define virtual registers that nothing uses.
    pub fn remove_dead_code(&mut self) {
        let (mut uses, mut dead) = (self.use_counts(), Vec::new());
        for &block in self.order.iter().rev() {
            let insts = &mut self.blocks[block].insts;
            let mut flags_read = SmallVec::<[Unit; 4]>::new();
            for (at, inst) in insts.iter().enumerate().rev() {
                let desc = self.machine.instr(inst.opcode);
                let is_needed = desc.has_effect()
                    || desc.may_load
                    || flags_read.iter().any(|unit| desc.defs.contains(unit))
                    || inst.defs().any(|def| def.vreg.expand().is_none_or(|vreg| uses[vreg] > 0));
                if !is_needed {
                    inst.uses().filter_map(|reg| reg.vreg.expand()).for_each(|vreg| uses[vreg] -= 1);
                    dead.push(at);
                    continue;
                }
                if !flags_read.is_empty() {
                    flags_read.retain(|unit| !desc.defs.contains(unit) && !desc.uses.contains(unit));
                }
                desc.uses.iter().for_each(|&unit| flags_read.push(unit));
            }
            if !dead.is_empty() {
                let mut positions = 0..;
                insts.retain(|_| positions.next().is_none_or(|at| dead.pop_if(|next| *next == at).is_none()));
            }
        }
    }
}
