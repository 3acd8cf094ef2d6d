//! Keeps apart the instructions between which the hardware does not check dependences.

use litdiff_codegen::mir::{BlockId, Function, Inst, Operand, Reg};

use crate::processor::{Generation, Processor};
use crate::registers::{is_vector_class, units};
use crate::tables::{self, MACHINE, op};

/// The most wait states that any hazard needs.
const LONGEST: u32 = 5;

fn overlap(first: Reg, second: Reg) -> bool {
    let span = |reg: Reg| reg.unit.map_or(0..0, |unit| unit.0..unit.0 + u16::from(units(reg.class)));
    span(first).start < span(second).end && span(second).start < span(first).end
}

fn is_vector_alu(inst: &Inst) -> bool {
    tables::is_valu(inst.opcode)
        || matches!(inst.opcode, op::V_READLANE_B32 | op::V_READFIRSTLANE_B32 | op::V_WRITELANE_B32)
}

/// How many instructions must lie between the two.
fn distance(earlier: &Inst, inst: &Inst, generation: Generation) -> u32 {
    let scalars = || earlier.defs().filter(|def| !is_vector_class(def.class) && is_vector_alu(earlier));
    let reads_fresh_scalar = || scalars().any(|def| inst.uses().any(|used| overlap(def, used)));
    // A store of more than two dwords reads its data late.
    let overwrites_data = || {
        let data = earlier.uses().next().filter(|data| {
            units(data.class) > 2 && tables::is_vmem(earlier.opcode) && MACHINE.instr(earlier.opcode).may_store
        });
        is_vector_alu(inst) && data.is_some_and(|data| inst.defs().any(|def| overlap(def, data)))
    };
    match inst.opcode {
        opcode if tables::is_vmem(opcode) && reads_fresh_scalar() => LONGEST,
        opcode if tables::is_smem(opcode) && generation == Generation::Si && reads_fresh_scalar() => 4,
        op::V_DIV_FMAS_F32 | op::V_DIV_FMAS_F64 if reads_fresh_scalar() => 4,
        op::S_SET_SINGLE_DENORMALS if earlier.opcode == inst.opcode => 2,
        _ => u32::from(generation > Generation::Si && overwrites_data()),
    }
}

/// A run of memory instructions may be replayed from its start, so none of them may overwrite what another reads.
fn spoils_clause(before: &[Inst], inst: &Inst) -> bool {
    let is_alike =
        |other: &&Inst| [tables::is_smem, tables::is_vmem].iter().any(|is| is(inst.opcode) && is(other.opcode));
    let clause = || before.iter().rev().take_while(is_alike);
    let all = || clause().chain([inst]);
    clause().any(|other| other.defs().next().is_some())
        && (MACHINE.instr(inst.opcode).may_store
            || all().flat_map(Inst::defs).any(|def| all().flat_map(Inst::uses).any(|used| overlap(def, used))))
}

struct History<'a> {
    function: &'a Function,
    predecessors: &'a dyn Fn(BlockId) -> Vec<BlockId>,
    generation: Generation,
}

impl History<'_> {
    /// How many wait states `inst` lacks after `before` in `block`, if `passed` lie between.
    fn lack(&self, block: BlockId, before: &[Inst], inst: &Inst, mut passed: u32, depth: u32) -> u32 {
        let mut lack = 0;
        for earlier in before.iter().rev() {
            lack = lack.max(distance(earlier, inst, self.generation).saturating_sub(passed));
            passed += if earlier.opcode == op::S_NOP { earlier.operands[0].number() as u32 + 1 } else { 1 };
            if passed >= LONGEST {
                return lack;
            }
        }
        // Only a circle of empty blocks could be deeper.
        let from = (self.predecessors)(block).into_iter().filter(|_| (depth as usize) < self.function.order.len());
        from.map(|from| self.lack(from, &self.function.blocks[from].insts, inst, passed, depth + 1))
            .fold(lack, u32::max)
    }
}

pub(super) fn insert_nops(function: &mut Function, processor: Processor) {
    let predecessors = function.predecessors();
    for block in function.order.clone() {
        let history =
            History { function, predecessors: &|block| predecessors[block].to_vec(), generation: processor.generation };
        let mut out = Vec::new();
        for inst in &function.blocks[block].insts {
            let lack =
                history.lack(block, &out, inst, 0, 0).max((processor.may_replay() && spoils_clause(&out, inst)).into());
            out.extend(lack.checked_sub(1).map(|extra| Inst::new(op::S_NOP, [Operand::Imm(extra.into())])));
            out.push(inst.clone());
        }
        function.blocks[block].insts = out;
    }
}
