//! Orders the blocks of allocated code, and turns edges into branches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::{BlockId, Function, Inst, Opcode, Operand};
use crate::Target;
use crate::dag::{Base, StackObject, Symbol};

/// The most instructions in a block that returns and is copied to save a jump.
const SHORT_RETURN: usize = 3;

pub(crate) fn lay_out(function: &mut Function, target: &dyn Target) {
    jump_to_runtime(function, target);
    // Lanes that have parted must not meet at a barrier or the like, which they reach in different places.
    let is_cpu = target.lane_masks().is_none() && !target.keeps_virtual_registers();
    super::tails::shorten_edges(function, is_cpu);
    let order = place_blocks(function);
    set_order(function, order);
    add_branches(function, target);
}

/// Makes a tail call of each call of the runtime library that only a return follows, if it cannot see the frame.
fn jump_to_runtime(function: &mut Function, target: &dyn Target) {
    if function.annex.runtime.is_empty() {
        return;
    }
    let has_objects = function.annex.stack.iter().any(|&object| object != StackObject::Incoming);
    let names_stack =
        function.insts().flat_map(|inst| &inst.operands).filter_map(Operand::symbol).any(Symbol::is_on_stack);
    let is_disabled = target.source().attributes().string("disable-tail-calls") == Some("true");
    if has_objects || names_stack || is_disabled || function.annex.has_dynamic_stack {
        return;
    }
    for block in function.blocks.values_mut() {
        if let [.., call, last] = &mut block.insts[..]
            && let (desc, Some(jump)) = (function.machine.instr(last.opcode), target.tail_call_for(call.opcode))
            && desc.is_return
            && !desc.is_call
            && matches!(call.operands[0], Operand::Symbol(Symbol { base: Base::Runtime(_), .. }))
        {
            call.opcode = jump;
            block.insts.pop();
        }
    }
}

/// A block that is left out loses its edges, which marks its jump table as dead.
fn set_order(function: &mut Function, order: Vec<BlockId>) {
    let mut is_kept = function.per_block();
    order.iter().for_each(|&block| is_kept[block] = true);
    for block in std::mem::replace(&mut function.order, order).into_iter().filter(|&block| !is_kept[block]) {
        function.blocks[block] = Default::default();
    }
}

/// For each block, how many edges from reachable blocks lead to it without closing a loop.
fn count_forward_edges(function: &Function) -> SecondaryMap<BlockId, u32> {
    let (mut counts, mut is_open) = (function.per_block(), function.per_block::<bool>());
    let mut path = vec![(function.order[0], 0)];
    while let Some((block, index)) = path.pop() {
        let edge = function.blocks[block].successors.get(index);
        is_open[block] = edge.is_some();
        path.extend(edge.map(|_| (block, index + 1)));
        if let Some(edge) = edge.filter(|edge| !is_open[edge.target]) {
            counts[edge.target] += 1;
            path.extend((counts[edge.target] == 1).then_some((edge.target, 0)));
        }
    }
    counts
}

/// A block comes after all its forward predecessors, and right after one if it can. Otherwise the order of the source
/// holds, with dead ends last.
fn place_blocks(function: &Function) -> Vec<BlockId> {
    let (mut waiting, mut is_ready) = (count_forward_edges(function), function.per_block::<bool>());
    let (mut order, mut ready, mut next) = (Vec::new(), BinaryHeap::new(), Some(function.order[0]));
    while let Some(block) = next {
        order.push(block);
        let mut best = None;
        for edge in &function.blocks[block].successors {
            waiting[edge.target] = waiting[edge.target].saturating_sub(1);
            if waiting[edge.target] == 0 && !std::mem::replace(&mut is_ready[edge.target], true) {
                let candidate = Some(Reverse((function.is_dead_end(edge.target), edge.target)));
                ready.extend(best.min(candidate));
                best = best.max(candidate);
            }
        }
        next = best.or_else(|| ready.pop()).map(|Reverse((_, block))| block);
    }
    order
}

fn add_branches(function: &mut Function, target: &dyn Target) {
    for (position, &id) in function.order.iter().enumerate() {
        let next = function.order.get(position + 1).copied();
        let is_barrier =
            function.blocks[id].insts.last().is_some_and(|last| function.machine.instr(last.opcode).is_barrier);
        let block = &mut function.blocks[id];
        if let [taken, _] = &block.successors[..]
            && Some(taken.target) == next
            && !is_barrier
            && block.insts.last_mut().is_some_and(|branch| target.invert_branch(branch))
        {
            block.successors.swap(0, 1);
        }
        let branches = block.insts.iter_mut().filter(|inst| function.machine.instr(inst.opcode).is_terminator);
        for operand in branches.flat_map(|inst| &mut inst.operands) {
            if let Operand::Successor(index) = *operand {
                *operand = Operand::Block(block.successors[index as usize].target);
            }
        }
        if let Some(last) = block.successors.last().filter(|last| Some(last.target) != next && !is_barrier) {
            block.insts.push(Inst::new(target.jump(), [Operand::Block(last.target)]));
        }
    }
}

/// Replaces each jump to a short block that returns by a copy of that block. Runs on finished code.
pub(crate) fn copy_short_returns(function: &mut Function, target: &dyn Target) {
    for position in 0..function.order.len() {
        let block = &function.blocks[function.order[position]];
        let [only] = &block.successors[..] else { continue };
        let exit = &function.blocks[only.target].insts;
        let is_short = exit.len() <= SHORT_RETURN && exit.iter().all(|inst| inst.opcode != Opcode::CFI);
        let returns = exit.last().is_some_and(|last| function.machine.instr(last.opcode).is_return);
        if is_short && returns && block.insts.last() == Some(&Inst::new(target.jump(), [Operand::Block(only.target)])) {
            let (exit, block) = (exit.clone(), &mut function.blocks[function.order[position]]);
            block.insts.splice(block.insts.len() - 1.., exit);
            block.successors.clear();
        }
    }
    let (predecessors, entry) = (function.predecessors(), function.order[0]);
    let order = function.order.iter().copied().filter(|&block| block == entry || !predecessors[block].is_empty());
    set_order(function, order.collect());
}

impl Function {
    /// Whether the block neither goes on nor returns.
    pub(crate) fn is_dead_end(&self, id: BlockId) -> bool {
        let block = &self.blocks[id];
        block.successors.is_empty() && !block.insts.last().is_some_and(|last| self.machine.instr(last.opcode).is_return)
    }

    /// The blocks that a branch or a jump table names.
    pub(crate) fn named_blocks(&self) -> SecondaryMap<BlockId, bool> {
        let in_tables = self.annex.jump_tables.iter().flat_map(|table| &self.blocks[table.owner].successors);
        let branches = self.insts().filter(|inst| self.machine.instr(inst.opcode).is_terminator);
        let operands = branches.flat_map(|inst| &inst.operands);
        let in_branches =
            operands.filter_map(|operand| if let Operand::Block(block) = *operand { Some(block) } else { None });
        let mut is_named = self.per_block();
        in_branches.chain(in_tables.map(|edge| edge.target)).for_each(|block| is_named[block] = true);
        is_named
    }
}
