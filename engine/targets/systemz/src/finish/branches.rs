//! Branches around moves, conditional returns, long branches, and compares that branch.

use litdiff_codegen::mir::{Block, BlockId, Edge, Function, Inst, Opcode, Operand};

use super::{reads, writes};
use crate::condition::inverse;
use crate::features::{Facility, Features};
use crate::select::is_displacement;
use crate::tables::reg::CC;
use crate::tables::{MACHINE, branching, long_form, op, returning, unconditional};

/// How far a short branch reaches, in bytes.
const REACH: i64 = 1 << 16;

pub(super) fn finish(function: &mut Function, features: Features) {
    let passes_code = branch_around_moves(function, features);
    leave_conditionally(function);
    lengthen_far_branches(function);
    for (id, block) in &mut function.blocks {
        if passes_code.binary_search(&id).is_err() {
            join_compare(&mut block.insts);
        }
    }
}

/// Replaces the conditional moves and stores that the processor lacks. Gives the blocks after which the condition code is read.
fn branch_around_moves(function: &mut Function, features: Features) -> Vec<BlockId> {
    let exists = |opcode: Opcode| match opcode {
        op::LOCR | op::LOCGR | op::STOC | op::STOCG => features.has(Facility::LoadOnCondition),
        op::LOCHI | op::LOCGHI => features.has(Facility::LoadOnCondition2),
        _ => false,
    };
    let mut passes_code = Vec::new();
    for id in std::mem::take(&mut function.order) {
        let insts = std::mem::take(&mut function.blocks[id].insts);
        let mut current = id;
        function.order.push(id);
        for (index, inst) in insts.iter().enumerate() {
            let Some(plain) = unconditional(inst.opcode).filter(|_| !exists(inst.opcode)) else {
                function.blocks[current].insts.push(inst.clone());
                continue;
            };
            let [middle, tail] = [(); 2].map(|()| function.blocks.push(Block::default()));
            let (cond, plain) = without_condition(inst, plain);
            function.blocks[middle].insts.push(plain);
            function.blocks[middle].successors.push(Edge::to(tail));
            function.blocks[current].insts.push(Inst::new(op::BRC, [inverse(cond), Operand::Block(tail)]));
            function.move_exits(current, tail);
            function.blocks[current].successors.extend([Edge::to(tail), Edge::to(middle)]);
            let next = insts[index + 1..].iter().find(|next| reads(next, CC) || writes(next, CC));
            passes_code.extend(next.is_some_and(|next| reads(next, CC)).then_some(current));
            function.order.extend([middle, tail]);
            current = tail;
        }
    }
    passes_code.sort_unstable();
    passes_code
}

/// The condition of a conditional move or store, and the same work as a `plain` instruction.
fn without_condition(inst: &Inst, plain: Opcode) -> (Operand, Inst) {
    match inst.operands[..] {
        [value, cond, base, offset @ Operand::Imm(number), index] => {
            let opcode = long_form(plain).filter(|_| !is_displacement(number, 12)).unwrap_or(plain);
            (cond, Inst::new(opcode, [value, base, offset, index]))
        }
        ref operands => (operands[3], Inst::new(plain, [operands[0], operands[2]])),
    }
}

/// The instruction that does under `cond` what a block does, if that only leaves the function.
fn conditional_exit(block: &Block, cond: Operand) -> Option<Inst> {
    match &block.insts[..] {
        [only] if only.opcode == op::RETURN => Some(Inst::new(op::RETURN_IF, [cond])),
        [only] if only.opcode == op::TAIL_CALL => Some(Inst::new(op::TAIL_CALL_IF, [cond, only.operands[0]])),
        _ => None,
    }
}

/// The engine drops the blocks that lose their last predecessor.
fn leave_conditionally(function: &mut Function) {
    let predecessors = function.predecessors();
    for (position, &id) in function.order.iter().enumerate() {
        let insts = &function.blocks[id].insts;
        let Some(at) = insts.iter().rposition(|inst| inst.opcode == op::BRC) else { continue };
        let [cond, Operand::Block(taken)] = insts[at].operands[..] else { continue };
        let by_branch = conditional_exit(&function.blocks[taken], cond).map(|exit| (exit, taken));
        let by_falling = match function.order[position + 1..] {
            [next, after, ..] if after == taken && at + 1 == insts.len() && predecessors[next].len() == 1 => {
                conditional_exit(&function.blocks[next], inverse(cond)).map(|exit| (exit, next))
            }
            _ => None,
        };
        let exits = by_branch.into_iter().chain(by_falling);
        if let Some((exit, replaced)) = exits.min_by_key(|(exit, _)| exit.opcode == op::RETURN_IF) {
            let block = &mut function.blocks[id];
            block.insts[at] = exit;
            block.successors.retain(|edge| edge.target != replaced);
        }
    }
}

/// A jump may yet be replaced by a few instructions that return.
fn most_bytes(inst: &Inst) -> i64 {
    if inst.opcode == op::J { 48 } else { 6 * MACHINE.instr(inst.opcode).asm.lines().count() as i64 }
}

fn lengthen_far_branches(function: &mut Function) {
    let (starts, _) = function.block_starts(most_bytes);
    for &block in &function.order {
        let mut here = starts[block];
        for inst in &mut function.blocks[block].insts {
            here += most_bytes(inst);
            if let Some(&Operand::Block(target)) = inst.operands.last()
                && (starts[target] - here).abs() >= REACH - 64
            {
                inst.opcode = if inst.opcode == op::J { op::JG } else { op::BRCL };
            }
        }
    }
}

/// Moves the last compare of a block into its short branch or its return.
fn join_compare(insts: &mut Vec<Inst>) -> Option<()> {
    let at = insts.iter().rposition(|inst| matches!(inst.opcode, op::BRC | op::RETURN_IF))?;
    let from = insts[..at].iter().rposition(|inst| reads(inst, CC) || writes(inst, CC))?;
    let (compare, branch) = (&insts[from], &insts[at]);
    let opcode = if branch.opcode == op::BRC { branching(compare.opcode)? } else { returning(compare.opcode)? };
    let range = if matches!(compare.opcode, op::CLFI | op::CLGFI) { 0..256 } else { -128..128 };
    let is_kept = |unit| !insts[from..at].iter().any(|inst| writes(inst, unit));
    if compare.operands[1].imm().is_none_or(|number| range.contains(&number))
        && compare.operands.iter().filter_map(Operand::unit).all(is_kept)
    {
        insts[at] = Inst::new(opcode, compare.operands.iter().chain(&branch.operands).copied());
        insts.remove(from);
    }
    Some(())
}
