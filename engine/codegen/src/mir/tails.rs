//! Sends edges past empty blocks, and lets blocks that have become equal share one copy.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Block, BlockId, Function, Inst, Operand, Reg};

/// A block of allocated code, by what it does.
struct Behaviour<'a> {
    insts: &'a [Inst],
    successors: smallvec::SmallVec<[BlockId; 2]>,
}

fn operands(inst: &Inst) -> impl Iterator<Item = Operand> {
    inst.operands.iter().map(|&operand| operand.reg().map_or(operand, |reg| Reg { vreg: None.into(), ..reg }.into()))
}

impl PartialEq for Behaviour<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_same =
            |(ours, theirs): (&Inst, &Inst)| ours.opcode == theirs.opcode && operands(ours).eq(operands(theirs));
        self.successors == other.successors
            && self.insts.len() == other.insts.len()
            && self.insts.iter().zip(other.insts).all(is_same)
    }
}

impl Eq for Behaviour<'_> {}

impl Hash for Behaviour<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Names and numbers tell most blocks apart; equality looks at the rest.
        self.successors.hash(state);
        for inst in self.insts {
            let number = |operand: &Operand| match *operand {
                Operand::Imm(imm) => imm as u64,
                Operand::Symbol(symbol) => symbol.encode(),
                _ => operand.unit().map_or(0, |unit| unit.0.into()),
            };
            let mix = |hash: u64, number: u64| hash.rotate_left(11) ^ number;
            state.write_u64(inst.operands.iter().map(number).fold(inst.opcode.0.into(), mix));
        }
    }
}

/// The blocks that no edge leads to any more stay in the order.
pub(super) fn shorten_edges(function: &mut Function, merges: bool) {
    let forward = stand_ins(function, merges);
    function.annex.labels.iter_mut().for_each(|(_, block)| *block = forward[*block].unwrap_or(*block));
    for &id in &function.order {
        let (block, machine) = (&mut function.blocks[id], function.machine);
        let is_indirect = block.insts.last().is_some_and(|last| machine.instr(last.opcode).is_barrier);
        block.successors.iter_mut().for_each(|edge| edge.target = forward[edge.target].unwrap_or(edge.target));
        if !is_indirect && matches!(&block.successors[..], [first, second] if first.target == second.target) {
            block.successors.pop();
            block.insts.pop_if(|branch| machine.instr(branch.opcode).is_terminator);
        }
    }
}

/// Goes backwards, so that whole chains are skipped or shared. A loop of empty blocks keeps one.
fn stand_ins(function: &Function, merges: bool) -> SecondaryMap<BlockId, Option<BlockId>> {
    let (mut forward, mut entries) = (function.per_block::<Option<BlockId>>(), function.per_block::<u32>());
    function.blocks.values().flat_map(|block| &block.successors).for_each(|edge| entries[edge.target] += 1);
    let mut seen = FxHashMap::with_capacity_and_hasher(function.order.len() / 2, Default::default());
    for &id in function.order[1..].iter().rev() {
        let Block { insts, successors, .. } = &function.blocks[id];
        let mut targets = successors.iter().map(|edge| forward[edge.target].unwrap_or(edge.target));
        let stand_in = if let ([], [_]) = (&insts[..], &successors[..]) {
            targets.next()
        } else if merges && targets.clone().all(|target| entries[target] > 1) {
            Some(*seen.entry(Behaviour { insts, successors: targets.collect() }).or_insert(id))
        } else {
            None
        };
        if let Some(stand_in) = stand_in.filter(|&stand_in| stand_in != id) {
            forward[id] = Some(stand_in);
            entries[stand_in] += entries[id];
        }
    }
    forward
}
