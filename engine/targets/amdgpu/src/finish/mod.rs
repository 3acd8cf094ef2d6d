//! Changes after allocation.

mod expand;
mod frame;
mod hazards;
mod prologue;
mod shrink;
pub(crate) mod waitcnt;

pub(crate) use frame::reserved;
use litdiff_codegen::Unsupported;
use litdiff_codegen::mir::{BlockId, Function, Inst, Operand};

use self::frame::Frame;
use crate::Subtarget;
use crate::constants::Kind;
use crate::processor::Generation;
use crate::registers::is_callee_saved;
use crate::tables::{self, MACHINE, op, reg};

/// A branch reaches so many dwords either way.
const BRANCH_RANGE: i64 = (1 << 15) - 1;

/// What the function needs of scratch memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scratch {
    /// For each lane, without the frames of its callees.
    pub(crate) bytes: u32,
    pub(crate) is_used: bool,
    pub(crate) is_flat: bool,
    pub(crate) spilled_sgprs: u32,
    pub(crate) spilled_vgprs: u32,
}

pub(crate) fn finish(function: &mut Function, target: &Subtarget<'_>) -> Result<Scratch, Unsupported> {
    // Lanes that wait could still need what the others give back.
    let masks_lanes =
        |inst: &Inst| inst.opcode == op::S_AND_SAVEEXEC_B64 || inst.defs().any(|def| def.unit == Some(reg::EXEC));
    if function.insts().any(|inst| inst.opcode == op::S_RESTORE_STACK) && function.insts().any(masks_lanes) {
        return Err(Unsupported("`llvm.stackrestore` in a function whose lanes diverge".into()));
    }
    make_tail_calls(function);
    function.order.clone().into_iter().for_each(|block| _ = branch_on_truth(function, block));
    let frame = Frame::new(function, target)?;
    expand::expand(function, &frame, target.processor)?;
    prologue::add(function, &frame, target);
    if target.processor.generation < Generation::Gfx9 {
        open_lds(function);
    }
    shrink::shrink(function, target.processor);
    waitcnt::insert_waits(function, target.processor);
    hazards::insert_nops(function, target.processor);
    check_branches(function)?;
    Ok(frame.scratch)
}

/// A call that only a return follows becomes a jump, unless the epilogue would overwrite an operand.
fn make_tail_calls(function: &mut Function) {
    for block in function.blocks.values_mut() {
        if let [.., call, last] = &mut block.insts[..]
            && (call.opcode, last.opcode) == (op::CALL_OR_JUMP, op::RETURN)
            && call.operands[0].reg().and_then(|callee| callee.unit).is_some_and(|unit| !is_callee_saved(unit))
        {
            *call = Inst::new(op::TAIL_CALL, call.uses().map(Operand::from));
            block.insts.pop();
        }
    }
}

/// As in llc's code, a branch that skips forward is taken if its compare holds.
fn branch_on_truth(function: &mut Function, block: BlockId) -> Option<()> {
    let (branch, before) = function.blocks[block].insts.split_last_mut()?;
    let touches_scc = |inst: &&mut Inst| {
        [MACHINE.instr(inst.opcode).defs, MACHINE.instr(inst.opcode).uses].iter().any(|units| units.contains(&reg::SCC))
    };
    if branch.opcode == op::S_CBRANCH_SCC0 && matches!(branch.operands[0], Operand::Block(to) if to > block) {
        let compare = before.iter_mut().rfind(touches_scc)?;
        (compare.opcode, branch.opcode) = (tables::inverse(compare.opcode)?, op::S_CBRANCH_SCC1);
    }
    Some(())
}

/// Sets M0 before the first access to LDS, and again wherever a call may have changed it.
fn open_lds(function: &mut Function) {
    let reaches_lds = |inst: &Inst| tables::is_lds(inst.opcode);
    let (is_needed, makes_calls) = (function.insts().any(reaches_lds), function.makes_calls());
    for (position, &block) in function.order.iter().enumerate().filter(|_| is_needed) {
        let (mut is_open, mut out) = (position > 0 && !makes_calls, Vec::new());
        let insts = &mut function.blocks[block].insts;
        for inst in insts.drain(..) {
            let desc = MACHINE.instr(inst.opcode);
            let needs = reaches_lds(&inst) || desc.is_terminator && !makes_calls;
            out.extend((needs && !is_open).then(|| Inst::new(op::S_OPEN_LDS, [])));
            is_open = (is_open || needs) && !desc.is_call;
            out.push(inst);
        }
        out.extend((!is_open && !makes_calls).then(|| Inst::new(op::S_OPEN_LDS, [])));
        *insts = out;
    }
}

/// An upper bound on the dwords of an instruction.
fn dwords(inst: &Inst) -> i64 {
    let desc = MACHINE.instr(inst.opcode);
    let is_short = tables::is_salu(inst.opcode) || desc.asm.contains("_e32 ");
    let is_plain = |operand: &Operand| {
        operand.reg().is_some()
            || operand.imm().is_some_and(|imm| Kind::I16.is_inline(imm, false) && imm == Kind::I16.normalize(imm))
    };
    let is_one = is_short && inst.operands.iter().take(desc.operands.len()).all(is_plain)
        || matches!(inst.opcode, op::S_WAITCNT | op::S_NOP);
    2 - i64::from(is_one)
}

fn check_branches(function: &Function) -> Result<(), Unsupported> {
    let (starts, _) = function.block_starts(dwords);
    for &block in &function.order {
        let mut here = starts[block];
        for inst in &function.blocks[block].insts {
            here += dwords(inst);
            if matches!(inst.operands.first(), Some(&Operand::Block(to)) if (starts[to] - here).abs() > BRANCH_RANGE) {
                return Err(Unsupported("a branch over more than 128 KiB".into()));
            }
        }
    }
    Ok(())
}
