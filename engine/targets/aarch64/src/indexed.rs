//! Lets a load or a store make the addition that moves its base on.

use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, Role, UseCounts, VReg};

use crate::address::{Access, fits_pair, fits_unscaled};
use crate::tables::{self, op};

/// How far from the addition the access may lie.
const WINDOW: usize = 32;

pub(crate) fn fold_increments(function: &mut Function) {
    let uses = function.use_counts();
    for block in function.blocks.values_mut() {
        let (insts, mut index) = (&mut block.insts, 0);
        while index < insts.len() {
            match Increment::of(&insts[index]).and_then(|increment| increment.fold(insts, index, &uses)) {
                Some((position, folded)) => {
                    insts[position] = folded;
                    insts.remove(index);
                }
                None => index += 1,
            }
        }
    }
}

struct Increment {
    next: Reg,
    base: Reg,
    step: Operand,
}

fn count_reads(insts: &[Inst], vreg: VReg) -> usize {
    insts.iter().flat_map(Inst::uses).filter(|reg| reg.vreg.expand() == Some(vreg)).count()
}

impl Increment {
    fn of(inst: &Inst) -> Option<Increment> {
        let &[Operand::Reg(next), Operand::Reg(base), step, Operand::Imm(0)] = &inst.operands[..] else { return None };
        match (inst.opcode, step) {
            (op::ADDX, _) => Some(Increment { next, base, step }),
            (op::SUBX, Operand::Imm(step)) => Some(Increment { next, base, step: Operand::Imm(-step) }),
            _ => None,
        }
    }

    /// The position of the access, and what it becomes. It must be the last to read the base, which it overwrites.
    fn fold(&self, insts: &[Inst], own: usize, uses: &UseCounts) -> Option<(usize, Inst)> {
        let (base, window) = (self.base.vreg.expand()?, own.saturating_sub(WINDOW)..insts.len().min(own + WINDOW));
        let reads_base = |&position: &usize| position != own && count_reads(&insts[position..=position], base) > 0;
        let position = window.clone().rfind(reads_base)?;
        let folded = self.indexed(&insts[position]).filter(|_| count_reads(&insts[position..=position], base) == 1)?;
        let is_in_order = match self.step.reg() {
            _ if own < position => count_reads(&insts[own..=position], self.next.vreg.expand()?) == 0,
            Some(step) => insts[position..own].iter().flat_map(Inst::defs).all(|def| def.vreg != step.vreg),
            None => true,
        };
        (is_in_order && count_reads(&insts[window], base) == uses[base] as usize).then_some((position, folded))
    }

    fn indexed(&self, inst: &Inst) -> Option<Inst> {
        let Some(access) = Access::of(inst) else {
            // An `ld1r` moves on by a register, or by the size of its lane.
            let (size, opcode) = (replicated_size(inst.opcode)?, tables::post_indexed(inst.opcode)?);
            let fits = self.step.imm().is_none_or(|step| step == size);
            return fits.then(|| self.build(opcode, &inst.operands[..1]));
        };
        let step = self.step.imm().filter(|_| access.base.reg().is_some_and(|base| base.vreg == self.base.vreg))?;
        let fits = if access.count == 2 { fits_pair(step, access.mode.size) } else { fits_unscaled(step) };
        let opcode = match access.offset {
            0 => tables::post_indexed(inst.opcode),
            offset => tables::pre_indexed(inst.opcode).filter(|_| offset == step),
        };
        Some(self.build(opcode.filter(|_| fits)?, &inst.operands[..access.count]))
    }

    fn build(&self, opcode: Opcode, values: &[Operand]) -> Inst {
        let loads = tables::MACHINE.instr(opcode).may_load;
        let (loaded, stored) = values.split_at(if loads { values.len() } else { 0 });
        let base = self.base.with_role(Role::Tied(loaded.len() as u8));
        Inst::new(opcode, [loaded, &[self.next.into()], stored, &[base.into(), self.step]].concat())
    }
}

fn replicated_size(opcode: Opcode) -> Option<i64> {
    match opcode {
        op::LD1R_8B | op::LD1R_16B => Some(1),
        op::LD1R_4H | op::LD1R_8H => Some(2),
        op::LD1R_2S | op::LD1R_4S => Some(4),
        op::LD1R_2D => Some(8),
        _ => None,
    }
}
