//! Chooses which input of a commutable two-address instruction the result overwrites.

use cranelift_entity::SecondaryMap;

use crate::mir::{BlockId, Function, Inst, Reg, Role, Unit, VReg};

/// A place that a value would best share with others.
#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Unit(Unit),
    Param(VReg),
}

pub(super) fn commute(function: &mut Function) {
    let (last_uses, goals) = (last_uses(function), goals(function));
    let mut origins = function.per_vreg::<Option<Wish>>();
    for &id in &function.order {
        let block = &mut function.blocks[id];
        block.params.iter().for_each(|&param| origins[param] = Some(Wish::Param(param)));
        for (index, inst) in block.insts.iter_mut().enumerate() {
            for (def, vreg) in inst.defs().filter_map(|def| Some((def, def.vreg.expand()?))) {
                origins[vreg] = def.unit.map(Wish::Unit);
            }
            let Some((result, at, tied)) = tie(inst) else { continue };
            let dies = |vreg: VReg| last_uses[vreg] == Some((id, index));
            let merit = |reg: Reg| {
                reg.vreg.expand().map(|vreg| (dies(vreg), goals[result].is_some() && origins[vreg] == goals[result]))
            };
            let other = inst.operands.get(at + 1).and_then(|operand| operand.reg());
            let other =
                other.filter(|other| other.class == tied.class && other.role == Role::Use && other.unit.is_none());
            if let Some(other) = other
                && function.machine.instr(inst.opcode).is_commutable
                && at == function.machine.instr(inst.opcode).result_count()
                && merit(other) > merit(tied)
            {
                inst.operands[at] = Reg { role: tied.role, unit: tied.unit, ..other }.into();
                inst.operands[at + 1] = Reg { role: Role::Use, unit: None, ..tied }.into();
            }
            let input = inst.operands[at].reg().and_then(|reg| reg.vreg.expand()).filter(|&vreg| dies(vreg));
            origins[result] = origins[result].or(input.and_then(|input| origins[input]));
        }
    }
}

/// The result, and the input that shares its register with its index.
fn tie(inst: &Inst) -> Option<(VReg, usize, Reg)> {
    inst.operands.iter().enumerate().find_map(|(at, operand)| {
        let reg @ Reg { role: Role::Tied(def), .. } = operand.reg()? else { return None };
        Some((inst.operands[usize::from(def)].reg()?.vreg.expand()?, at, reg))
    })
}

/// The last instruction that reads each register, if it is sure to die there.
fn last_uses(function: &Function) -> SecondaryMap<VReg, Option<(BlockId, usize)>> {
    let mut homes = function.per_vreg::<Option<BlockId>>();
    let mut last = function.per_vreg();
    for &id in &function.order {
        let block = &function.blocks[id];
        block.params.iter().for_each(|&param| homes[param] = Some(id));
        let mut visit = |index: usize, reg: Reg| match reg.vreg.expand() {
            Some(vreg) if reg.role.is_def() => homes[vreg] = Some(id),
            Some(vreg) => last[vreg] = (homes[vreg] == Some(id)).then_some((id, index)),
            None => {}
        };
        block.insts.iter().enumerate().for_each(|(index, inst)| inst.regs().for_each(|reg| visit(index, reg)));
        block.successors.iter().flat_map(|edge| &edge.args).for_each(|&arg| visit(usize::MAX, arg));
    }
    last
}

/// Where each value is headed, also by way of the instructions that overwrite it.
fn goals(function: &Function) -> SecondaryMap<VReg, Option<Wish>> {
    let mut goals = function.per_vreg();
    for block in function.order.iter().rev().map(|&id| &function.blocks[id]) {
        for edge in &block.successors {
            for (&param, arg) in function.blocks[edge.target].params.iter().zip(&edge.args) {
                arg.vreg.expand().into_iter().for_each(|vreg| goals[vreg] = Some(Wish::Param(param)));
            }
        }
        for inst in block.insts.iter().rev() {
            let inherited = tie(inst).and_then(|(result, ..)| goals[result]);
            let may_be_tied = |reg: Reg| reg.role != Role::Use || function.machine.instr(inst.opcode).is_commutable;
            for (reg, vreg) in inst.uses().filter_map(|reg| Some((reg, reg.vreg.expand()?))) {
                goals[vreg] = goals[vreg].or(reg.unit.map(Wish::Unit)).or(inherited.filter(|_| may_be_tied(reg)));
            }
        }
    }
    goals
}
