//! What takes more than one branch: selects that no instruction does, and the equality of floats.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::{Block, BlockId, Edge, Function, Inst, Opcode, Operand};

use crate::select::condition;
use crate::tables::{self, op};

pub(super) fn expand(function: &mut Function) {
    let mut order = Vec::with_capacity(function.order.len());
    for mut block in std::mem::take(&mut function.order) {
        while let Some([moves, rest]) = branch_around_selects(function, block) {
            order.extend([block, moves]);
            block = rest;
        }
        order.push(block);
    }
    for (position, &block) in order.iter().enumerate() {
        split_equality(&mut function.blocks[block].insts, order.get(position + 1).copied());
    }
    function.order = order;
}

fn branch(cond: Cond, to: Operand) -> Inst {
    Inst::new(op::JCC, [to, cond.into()])
}

/// Ends the block at its first selects. Gives the block that does their moves, and the one with the rest.
fn branch_around_selects(function: &mut Function, id: BlockId) -> Option<[BlockId; 2]> {
    let block = &mut function.blocks[id];
    let first = block.insts.iter().position(|inst| tables::needs_branch(inst.opcode))?;
    let cond = condition(&block.insts[first])?;
    let is_alike = |inst: &&Inst| tables::needs_branch(inst.opcode) && condition(inst) == Some(cond);
    let rest = block.insts.split_off(first + block.insts[first..].iter().take_while(is_alike).count());
    let moves =
        block.insts.drain(first..).map(|select| Inst::new(Opcode::MOVE, [select.operands[0], select.operands[2]]));
    let moves = moves.collect();

    let rest = function.blocks.push(Block { insts: rest, ..Block::default() });
    function.move_exits(id, rest);
    let moves = function.blocks.push(Block {
        insts: moves,
        successors: smallvec::smallvec![Edge::to(rest)],
        ..Block::default()
    });
    function.blocks[id].insts.push(branch(cond.inverse(), Operand::Block(rest)));
    function.blocks[id].successors = [Edge::to(rest), Edge::to(moves)].into();
    Some([moves, rest])
}

fn split_equality(insts: &mut Vec<Inst>, next: Option<BlockId>) -> Option<()> {
    let at = (insts.len().saturating_sub(2)..insts.len()).find(|&at| insts[at].opcode == op::JCC)?;
    let taken = insts[at].operands[0];
    let otherwise = insts.get(at + 1).map(|jump| jump.operands[0]).or(next.map(Operand::Block));
    let pair = match condition(&insts[at])? {
        Cond::FUNe => [branch(Cond::FONe, taken), branch(Cond::FUno, taken)],
        Cond::FOEq => [branch(Cond::FONe, otherwise?), branch(Cond::FOrd, taken)],
        _ => return None,
    };
    insts.splice(at..=at, pair);
    Some(())
}
