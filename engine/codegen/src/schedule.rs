//! List scheduling within each block, for machines that issue in order.
//!
//! Instructions on the longest path go first, so loads start early and other work fills their wait. While registers
//! are scarce the order of selection holds, which needs few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Target;
use crate::mir::{Function, Inst, Opcode, Unit, VReg};

pub(crate) fn schedule(function: &mut Function, target: &dyn Target) {
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        // Arguments arrive first, and terminators stay last.
        let start = usize::from(position == 0 && insts.first().is_some_and(|inst| inst.opcode == Opcode::DEFINE));
        let end =
            insts.iter().position(|inst| function.machine.instr(inst.opcode).is_terminator).unwrap_or(insts.len());
        for region in insts[start..end].split_mut(|inst| target.is_scheduling_barrier(inst.opcode)) {
            let order = list_order(function, region, target.scheduling_budgets());
            let mut scheduled: Vec<Inst> = order.into_iter().map(|index| region[index].clone()).collect();
            region.swap_with_slice(&mut scheduled);
        }
        function.blocks[block].insts = insts;
    }
}

#[derive(Clone, Default)]
struct Task {
    /// Each with the cycles that it must come later.
    followers: SmallVec<[(usize, u32); 4]>,
    waits_for: u32,
    earliest: u32,
    /// The cycles from its start to the end of the block.
    height: u32,
    done: bool,
}

fn dependences(function: &Function, insts: &[Inst]) -> Vec<Task> {
    let mut tasks = vec![Task::default(); insts.len()];
    let mut definitions = FxHashMap::<VReg, usize>::default();
    let mut last_touch = FxHashMap::<Unit, usize>::default();
    let mut last_access = None;
    for (index, inst) in insts.iter().enumerate() {
        let desc = function.machine.instr(inst.opcode);
        let mut after = |earlier: usize, latency: u16| {
            if earlier != index {
                tasks[earlier].followers.push((index, latency.into()));
                tasks[index].waits_for += 1;
            }
        };
        for &earlier in inst.uses().filter_map(|reg| definitions.get(&reg.vreg.expand()?)) {
            after(earlier, function.machine.instr(insts[earlier].opcode).latency);
        }
        definitions.extend(inst.defs().filter_map(|reg| Some((reg.vreg.expand()?, index))));
        // All that touch one unmanaged register keep their order.
        let named = inst.regs().filter(|reg| reg.vreg.is_none()).flat_map(|reg| function.units(reg));
        for unit in desc.defs.iter().chain(desc.uses).copied().chain(named) {
            last_touch.insert(unit, index).into_iter().for_each(|earlier| after(earlier, 1));
        }
        // A load may be volatile, so even loads keep their order.
        if desc.has_effect() || desc.may_load {
            last_access.replace(index).into_iter().for_each(|earlier| after(earlier, 1));
        }
    }
    for index in (0..tasks.len()).rev() {
        tasks[index].height =
            tasks[index].followers.iter().map(|&(next, wait)| tasks[next].height + wait).max().unwrap_or(0);
    }
    tasks
}

/// The units of each bank that hold values defined in this block and still to be used in it.
struct Pressure<'a> {
    function: &'a Function,
    uses_left: FxHashMap<VReg, u32>,
    live: Vec<i64>,
}

impl<'a> Pressure<'a> {
    fn new(function: &'a Function, insts: &[Inst], banks: usize) -> Self {
        let mut uses_left: FxHashMap<_, _> =
            insts.iter().flat_map(Inst::defs).filter_map(|reg| Some((reg.vreg.expand()?, 0))).collect();
        for vreg in insts.iter().flat_map(Inst::uses).filter_map(|reg| reg.vreg.expand()) {
            uses_left.entry(vreg).and_modify(|count| *count += 1);
        }
        Pressure { function, uses_left, live: vec![0; banks] }
    }

    fn issue(&mut self, inst: &Inst) {
        for (vreg, role) in inst.regs().filter_map(|reg| Some((reg.vreg.expand()?, reg.role))) {
            let Some(left) = self.uses_left.get_mut(&vreg) else { continue };
            let class = self.function.machine.class(self.function.vregs[vreg]);
            *left -= u32::from(!role.is_def());
            let change = if role.is_def() { i64::from(*left > 0) } else { -i64::from(*left == 0) };
            if let Some(live) = self.live.get_mut(usize::from(class.bank)) {
                *live += change * i64::from(class.units);
            }
        }
    }
}

/// `budgets` has, for each bank, how many units may be live before the scheduler stops looking ahead.
fn list_order(function: &Function, insts: &[Inst], budgets: &[u32]) -> Vec<usize> {
    let mut tasks = dependences(function, insts);
    let mut pressure = Pressure::new(function, insts, budgets.len());
    let mut waiting: BinaryHeap<_> =
        (0..tasks.len()).filter(|&index| tasks[index].waits_for == 0).map(|index| Reverse((0, index))).collect();
    let mut available = BinaryHeap::new();
    let (mut order, mut cycle, mut oldest) = (Vec::with_capacity(insts.len()), 0, 0);
    while order.len() < insts.len() {
        while let Some(&Reverse((earliest, index))) =
            waiting.peek().filter(|next| next.0.0 <= cycle || available.is_empty())
        {
            cycle = cycle.max(earliest);
            available.push((tasks[index].height, Reverse(index)));
            waiting.pop();
        }
        while tasks[oldest].done {
            oldest += 1;
        }
        let is_scarce = pressure.live.iter().zip(budgets).any(|(&live, &budget)| live > budget.into());
        let index = if is_scarce { oldest } else { available.pop().map_or(oldest, |(_, Reverse(index))| index) };
        if std::mem::replace(&mut tasks[index].done, true) {
            continue;
        }
        order.push(index);
        pressure.issue(&insts[index]);
        for (next, wait) in std::mem::take(&mut tasks[index].followers) {
            let task = &mut tasks[next];
            (task.earliest, task.waits_for) = (task.earliest.max(cycle + wait), task.waits_for - 1);
            if task.waits_for == 0 {
                waiting.push(Reverse((task.earliest, next)));
            }
        }
        cycle += 1;
    }
    order
}
