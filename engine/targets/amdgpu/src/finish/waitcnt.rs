//! Waits for memory. The hardware does not: it only counts the accesses that are under way.
//!
//! Vector accesses complete in order, and so do those to LDS, so a count says which are done. Scalar loads and flat
//! accesses that may reach LDS do not, so all must be. On SI a store reads its data late, which a third counter tracks.

use std::collections::{BTreeMap, BTreeSet};

use litdiff_codegen::dag::{Memory, Scope};
use litdiff_codegen::mir::{Function, Inst, Operand, Role, Unit};

use crate::merge::memory_of;
use crate::processor::{Generation, Processor};
use crate::registers::units;
use crate::space::{FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::tables::{self, MACHINE, op, reg};

pub(crate) const COUNTERS: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];
const VECTOR: usize = 0;
const EXPORT: usize = 1;
const SCALAR_OR_LDS: usize = 2;

/// For each counter, the most accesses that may still be under way.
pub(crate) type Counts = [Option<u8>; 3];

pub(crate) fn decode(imm: i64) -> Counts {
    [0, 1, 2].map(|counter| ((imm >> (8 * counter)) as u8).checked_sub(1))
}

fn wait_for(counts: Counts) -> Inst {
    let imm = counts.into_iter().rfold(0, |imm, count| imm << 8 | count.map_or(0, |count| i64::from(count) + 1));
    Inst::new(op::S_WAITCNT, [Operand::Imm(imm)])
}

#[derive(Clone, Copy, PartialEq)]
struct Pending {
    /// How many accesses are sure to complete after it.
    later: u8,
    is_in_order: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Queue {
    registers: BTreeMap<Unit, Pending>,
    is_busy: bool,
}

#[derive(Clone, Default, PartialEq)]
struct InFlight {
    queues: [Queue; 3],
    has_scalar_load: bool,
    /// A scalar load of memory that a store could change under it.
    has_mutable_load: bool,
    /// The bit that says whether VCC is zero may be wrong.
    is_vccz_stale: bool,
}

impl InFlight {
    /// Takes in what holds along another edge.
    fn join(&mut self, other: &InFlight) {
        for (ours, theirs) in self.queues.iter_mut().zip(&other.queues) {
            ours.is_busy |= theirs.is_busy;
            for (&unit, &new) in &theirs.registers {
                let old = ours.registers.entry(unit).or_insert(new);
                *old = Pending { later: old.later.min(new.later), is_in_order: old.is_in_order && new.is_in_order };
            }
        }
        self.has_scalar_load |= other.has_scalar_load;
        self.has_mutable_load |= other.has_mutable_load;
        self.is_vccz_stale |= other.is_vccz_stale;
    }

    fn all_of(&self, counters: &[usize]) -> Counts {
        [0, 1, 2].map(|counter| (counters.contains(&counter) && self.queues[counter].is_busy).then_some(0))
    }
}

struct Waiter<'a> {
    function: &'a Function,
    processor: Processor,
    state: InFlight,
    out: Vec<Inst>,
}

impl Waiter<'_> {
    fn wait(&mut self, mut counts: Counts) {
        if counts == [None; 3] {
            return;
        }
        if let Some(last) = self.out.pop_if(|last| last.opcode == op::S_WAITCNT) {
            let earlier = decode(last.operands[0].number());
            counts = [0, 1, 2].map(|counter| [counts[counter], earlier[counter]].into_iter().flatten().min());
        }
        self.out.push(wait_for(counts));
        for (queue, count) in self.state.queues.iter_mut().zip(counts) {
            let Some(count) = count else { continue };
            queue.registers.retain(|_, pending| pending.later < count);
            queue.is_busy &= count > 0;
        }
        if counts[SCALAR_OR_LDS] == Some(0) {
            (self.state.has_scalar_load, self.state.has_mutable_load) = (false, false);
        }
    }

    /// The counters that an instruction counts in, and whether it completes in order there.
    fn queues_of(inst: &Inst) -> (&'static [usize], bool) {
        match inst.opcode {
            opcode if tables::is_flat(opcode) && memory_of(inst).is_some_and(|memory| memory.address_space == FLAT) => {
                (&[VECTOR, SCALAR_OR_LDS], false)
            }
            opcode if tables::is_vmem(opcode) => (&[VECTOR], true),
            opcode if tables::is_smem(opcode) || tables::is_lds(opcode) => (&[SCALAR_OR_LDS], tables::is_lds(opcode)),
            _ => (&[], false),
        }
    }

    fn needed_for(&self, inst: &Inst) -> Counts {
        let (desc, (own, is_in_order)) = (MACHINE.instr(inst.opcode), Self::queues_of(inst));
        let mut counts = match inst.opcode {
            op::RETURN | op::S_BARRIER => self.state.all_of(&[VECTOR, EXPORT, SCALAR_OR_LDS]),
            _ if desc.may_store && own.contains(&VECTOR) && self.state.has_mutable_load => {
                self.state.all_of(&[SCALAR_OR_LDS])
            }
            _ => [None; 3],
        };
        // A callee waits for its arguments itself.
        for reg in inst.regs().take(if desc.is_call { 1 } else { usize::MAX }) {
            for (counter, queue) in
                self.state.queues.iter().enumerate().filter(|&(counter, _)| counter != EXPORT || reg.role.is_def())
            {
                let follows =
                    |pending: &&Pending| reg.role.is_def() && own == [counter] && is_in_order && pending.is_in_order;
                let pending = self
                    .function
                    .units(reg)
                    .filter_map(|unit| queue.registers.get(&unit))
                    .filter(|pending| !follows(pending));
                counts[counter] = pending.map(|pending| pending.later).chain(counts[counter]).min();
            }
        }
        counts
    }

    fn enqueue(&mut self, counter: usize, is_in_order: bool, registers: impl Iterator<Item = Unit>) {
        // A counter's greatest value does not wait.
        let most = [if self.processor.generation == Generation::Gfx9 { 62 } else { 14 }, 6, 14][counter];
        let queue = &mut self.state.queues[counter];
        for pending in queue.registers.values_mut().filter(|pending| is_in_order && pending.is_in_order) {
            pending.later = (pending.later + 1).min(most);
        }
        queue.registers.extend(registers.map(|unit| (unit, Pending { later: 0, is_in_order })));
        queue.is_busy = true;
    }

    fn issue(&mut self, inst: &Inst) {
        let (function, (counters, is_in_order)) = (self.function, Self::queues_of(inst));
        let desc = MACHINE.instr(inst.opcode);
        counters
            .iter()
            .for_each(|&counter| self.enqueue(counter, is_in_order, inst.defs().flat_map(|reg| function.units(reg))));
        if counters == [VECTOR] && desc.may_store && self.processor.generation == Generation::Si {
            self.enqueue(EXPORT, true, inst.uses().take(1).flat_map(|reg| function.units(reg)));
        }
        if tables::is_smem(inst.opcode) {
            self.state.has_scalar_load = true;
            self.state.has_mutable_load |= memory_of(inst).is_some_and(|memory| memory.address_space == GLOBAL);
        }
        // Only a write of all VCC sets that bit, and before VI a scalar load that completes may spoil it.
        if let Some(vcc) = inst.defs().find(|reg| matches!(reg.unit, Some(reg::VCC_LO | reg::VCC_HI))) {
            self.state.is_vccz_stale = units(vcc.class) == 1;
        }
        self.state.is_vccz_stale |= self.state.has_scalar_load && self.processor.generation < Generation::Vi;
        if desc.is_call {
            self.state = InFlight::default();
        }
    }

    /// The waves of a group share a cache and reach it in order, so among them only LDS needs a wait.
    fn fence(&mut self, fence: Memory) {
        let is_wide = fence.scope < Scope::Group && fence.address_space != LOCAL;
        if fence.ordering.is_some() && fence.scope <= Scope::Group && fence.address_space != PRIVATE {
            self.wait(self.state.all_of(if is_wide { &[VECTOR, SCALAR_OR_LDS] } else { &[SCALAR_OR_LDS] }));
            let is_volatile = self.processor.is_hsa && self.processor.generation > Generation::Si;
            let invalidate = if is_volatile { op::BUFFER_WBINVL1_VOL } else { op::BUFFER_WBINVL1 };
            self.out.extend((is_wide && fence.acquires()).then(|| Inst::new(invalidate, [])));
        }
    }

    fn step(&mut self, inst: &Inst) {
        if let (op::FENCE, [Operand::Imm(fence)]) = (inst.opcode, &inst.operands[..]) {
            return self.fence(Memory::decode(*fence as u64));
        }
        self.wait(self.needed_for(inst));
        if matches!(inst.opcode, op::S_CBRANCH_VCCZ | op::S_CBRANCH_VCCNZ) && self.state.is_vccz_stale {
            if self.state.has_scalar_load {
                self.wait(self.state.all_of(&[SCALAR_OR_LDS]));
            }
            self.step(&Inst::new(op::S_MOV_B64, [inst.operands[1].with_role(Role::Def), inst.operands[1]]));
        }
        self.issue(inst);
        self.out.push(inst.clone());
        // A volatile access is complete before the next begins.
        if tables::is_vmem(inst.opcode)
            && memory_of(inst).is_some_and(|memory| memory.volatile && memory.ordering.is_none())
        {
            self.wait(self.state.all_of(&[VECTOR]));
        }
    }
}

pub(super) fn insert_waits(function: &mut Function, processor: Processor) {
    let mut positions = vec![0; function.blocks.len()];
    function.order.iter().enumerate().for_each(|(position, block)| positions[block.as_u32() as usize] = position);
    let (mut entries, mut results) =
        (vec![InFlight::default(); function.order.len()], vec![Vec::new(); function.order.len()]);
    let mut pending: BTreeSet<usize> = (0..function.order.len()).collect();
    while let Some(position) = pending.pop_first() {
        let block = &function.blocks[function.order[position]];
        let mut waiter = Waiter { function, processor, state: entries[position].clone(), out: Vec::new() };
        // A caller may leave anything under way.
        if position == 0 && !processor.is_kernel {
            waiter.wait([Some(0); 3]);
        }
        block.insts.iter().for_each(|inst| waiter.step(inst));
        for next in block.successors.iter().map(|edge| positions[edge.target.as_u32() as usize]) {
            let before = entries[next].clone();
            entries[next].join(&waiter.state);
            pending.extend((entries[next] != before).then_some(next));
        }
        results[position] = waiter.out;
    }
    function.order.iter().zip(results).for_each(|(&block, insts)| function.blocks[block].insts = insts);
}
