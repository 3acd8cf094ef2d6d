//! Chooses which input of a commutable two-address instruction the result overwrites.

use cranelift_entity::SecondaryMap;

use crate::mir::{BlockId, Function, Inst, Reg, Role, Unit, VReg};

/// A place that a value would best share with others.
#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Unit(Unit),
    Param(VReg),
}

/// What becomes of a value.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// Where it is headed, also by way of the instructions that overwrite it.
    goal: Option<Wish>,
    /// The last instruction that reads it; an edge counts as the greatest index.
    last_use: Option<(BlockId, u32)>,
    home: Option<BlockId>,
}

pub(super) fn commute(function: &mut Function) {
    let (fates, blocks_with_ties) = fates(function);
    let mut origins = function.per_vreg::<Option<Wish>>();
    for id in blocks_with_ties {
        let block = &mut function.blocks[id];
        block.params.iter().for_each(|&param| origins[param] = Some(Wish::Param(param)));
        for (inst, index) in block.insts.iter_mut().zip(0..) {
            let mut is_tied = false;
            for reg in inst.regs() {
                match (reg.role, reg.vreg.expand(), reg.unit) {
                    (Role::Def | Role::EarlyDef, Some(vreg), Some(unit)) => origins[vreg] = Some(Wish::Unit(unit)),
                    (Role::Tied(_), ..) => is_tied = true,
                    _ => {}
                }
            }
            let Some((result, at, tied)) = is_tied.then(|| tie(inst)).flatten() else { continue };
            let dies = |vreg: VReg| fates[vreg].last_use == Some((id, index)) && fates[vreg].home == Some(id);
            let goal = fates[result].goal;
            let merit = |reg: Reg| reg.vreg.expand().map(|vreg| (dies(vreg), goal.is_some() && origins[vreg] == goal));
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
            tie_repeated_input(inst, at);
        }
    }
}

/// In `add x, x` both inputs can be read from the result's register, which saves a copy.
fn tie_repeated_input(inst: &mut Inst, at: usize) {
    let tied = inst.operands[at];
    let repeated = tied.reg().map(|reg| reg.with_role(Role::Use).into());
    inst.operands.iter_mut().filter(|operand| Some(**operand) == repeated).for_each(|operand| *operand = tied);
}

/// The result, and the input that shares its register with its index.
fn tie(inst: &Inst) -> Option<(VReg, usize, Reg)> {
    inst.operands.iter().enumerate().find_map(|(at, operand)| {
        let reg @ Reg { role: Role::Tied(def), .. } = operand.reg()? else { return None };
        Some((inst.operands[usize::from(def)].reg()?.vreg.expand()?, at, reg))
    })
}

/// Also gives the blocks in which an input is tied.
fn fates(function: &Function) -> (SecondaryMap<VReg, Fate>, Vec<BlockId>) {
    let (mut fates, mut blocks_with_ties) = (function.per_vreg::<Fate>(), Vec::new());
    for &id in function.order.iter().rev() {
        let block = &function.blocks[id];
        for edge in block.successors.iter().filter(|edge| !edge.args.is_empty()) {
            for (&param, arg) in function.blocks[edge.target].params.iter().zip(&edge.args) {
                let Some(fate) = arg.vreg.map(|vreg| &mut fates[vreg]) else { continue };
                (fate.goal, fate.last_use) = (Some(Wish::Param(param)), Some((id, u32::MAX)));
            }
        }
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let mut is_tied = false;
            for reg in inst.regs() {
                is_tied |= matches!(reg.role, Role::Tied(_));
                let Some(fate) = reg.vreg.map(|vreg| &mut fates[vreg]) else { continue };
                if reg.role.is_def() {
                    fate.home = Some(id);
                } else {
                    fate.last_use = fate.last_use.or(Some((id, index as u32)));
                    fate.goal = fate.goal.or(reg.unit.map(Wish::Unit));
                }
            }
            if is_tied {
                blocks_with_ties.extend((blocks_with_ties.last() != Some(&id)).then_some(id));
                let inherited = tie(inst).and_then(|(result, ..)| fates[result].goal);
                let may_be_tied =
                    |reg: &Reg| reg.role != Role::Use || function.machine.instr(inst.opcode).is_commutable;
                for vreg in inst.uses().filter(may_be_tied).filter_map(|reg| reg.vreg.expand()) {
                    fates[vreg].goal = fates[vreg].goal.or(inherited);
                }
            }
        }
        block.params.iter().for_each(|&param| fates[param].home = Some(id));
    }
    (fates, blocks_with_ties)
}
