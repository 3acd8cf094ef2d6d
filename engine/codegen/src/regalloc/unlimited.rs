//! Leaves SSA form for a target that names as many registers as it likes.

use cranelift_entity::SecondaryMap;

use super::bundle::{Bundle, coalesce};
use super::liveness::Liveness;
use crate::mir::{Block, Edge, Function, Inst, Opcode, Operand, Reg, Role, UnitSet, VReg};

/// Gives registers that copies connect one name where it can, and writes the other copies as [`Opcode::MOVE`].
pub(crate) fn leave_ssa(function: &mut Function) {
    let liveness = Liveness::new(function);
    let bundle = |vreg| Bundle::new(function, vreg, liveness.ranges[vreg].clone(), !UnitSet::default(), 0.0);
    let mut names = SecondaryMap::<VReg, Option<VReg>>::new();
    let mut webs: Vec<_> = function.vregs.keys().map(bundle).collect();
    coalesce(function, &liveness, &mut webs);
    for web in webs {
        web.members.iter().for_each(|&(vreg, _)| names[vreg] = Some(web.members[0].0));
    }
    let renamed = |reg: Reg| Reg { vreg: reg.vreg.expand().and_then(|vreg| names[vreg]).into(), ..reg };
    for id in function.order.clone() {
        let insts = &mut function.blocks[id].insts;
        for operand in insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            *operand = operand.reg().map_or(*operand, |reg| renamed(reg).into());
        }
        insts.retain_mut(|inst| match (inst.opcode, &inst.operands[..]) {
            (Opcode::COPY, [Operand::Reg(to), Operand::Reg(from)]) => {
                inst.opcode = Opcode::MOVE;
                to.vreg != from.vreg
            }
            (opcode, _) => opcode != Opcode::DEFINE,
        });
        for index in 0..function.blocks[id].successors.len() {
            let edge = &mut function.blocks[id].successors[index];
            let (target, args) = (edge.target, std::mem::take(&mut edge.args));
            let params = function.blocks[target].params.iter().zip(args);
            let read = params.filter(|&(&param, _)| !liveness.ranges[param].is_empty());
            let copies = read.map(|(&param, arg)| [Reg { vreg: param.into(), ..arg }, arg].map(renamed)).collect();
            let insts = in_sequence(function, copies);
            if function.blocks[id].successors.len() == 1 {
                function.blocks[id].insts.extend(insts);
            } else if !insts.is_empty() {
                let successors = smallvec::smallvec![Edge::to(target)];
                let split = function.blocks.push(Block { insts, successors, ..Block::default() });
                function.blocks[id].successors[index].target = split;
                function.order.push(split);
            }
        }
    }
    function.blocks.values_mut().for_each(|block| block.params.clear());
}

/// Moves with the effect of making all `copies` at once. A source that an earlier one would overwrite is set aside.
fn in_sequence(function: &mut Function, mut copies: Vec<[Reg; 2]>) -> Vec<Inst> {
    let step = |[to, from]: [Reg; 2]| Inst::new(Opcode::MOVE, [to.with_role(Role::Def).into(), from.into()]);
    copies.retain(|[to, from]| to.vreg != from.vreg);
    let (mut insts, mut written) = (Vec::new(), rustc_hash::FxHashSet::default());
    for [to, from] in &mut copies {
        if written.contains(&from.vreg) {
            let aside = function.new_reg(from.class);
            insts.push(step([aside, std::mem::replace(from, aside)]));
        }
        written.insert(to.vreg);
    }
    insts.extend(copies.into_iter().map(step));
    insts
}
