//! Gives each bundle a register, or takes it apart until its pieces can have one.

use std::collections::VecDeque;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bundle::{Bundle, coalesce};
use super::evict::Residents;
use super::liveness::{AFTER, Access, Liveness, Occurrence, Point, READ, Ranges, WRITE, point, single};
use super::occupancy::Occupancy;
use super::{NoRegister, table};
use crate::mir::{Class, Function, Inst, Opcode, Role, Slot, Unit, UnitSet, VReg};

/// Where a virtual register lives.
#[derive(Clone, Default)]
pub(super) enum Home {
    /// Nothing reads it.
    #[default]
    Nowhere,
    Register(Unit),
    /// In memory from its definition on, and also in a register during each of these ranges, sorted.
    Spilled(Vec<(Range<Point>, Unit)>),
}

/// What the allocator has decided.
pub(super) struct Assignment {
    /// Units that instructions claim.
    pub(super) fixed: Occupancy,
    /// Units that values have.
    pub(super) assigned: Occupancy,
    pub(super) homes: PrimaryMap<VReg, Home>,
    /// The definitions of the spilled registers that are computed again, and the slots of the others.
    pub(super) repeated: FxHashMap<VReg, Inst>,
    pub(super) in_slot: FxHashMap<VReg, Slot>,
    pub(super) slots: PrimaryMap<Slot, Class>,
}

/// An operand that is fixed to a register.
#[derive(Clone, Copy)]
struct Fixture {
    /// Where the whole virtual register would have to start.
    hint: Option<Unit>,
    /// For a use, the point at which its units hold this very value.
    shared: Option<(Point, Unit, u8)>,
    frequency: f32,
}

/// Registers, with how often each would save a move.
type Hints = SmallVec<[(Unit, f32); 4]>;

/// Sorts the heaviest first, and has `index` in its lower half. Positive floats sort as their bits do.
fn by_weight(weight: f32, index: usize) -> u64 {
    u64::from(!weight.to_bits() & !(1 << 31)) << 32 | index as u64
}

pub(super) struct Assigner<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    fixed: Occupancy,
    assigned: Occupancy,
    homes: PrimaryMap<VReg, Home>,
    /// The bundle that each register was coalesced into.
    webs: SecondaryMap<VReg, usize>,
    /// The definitions that can be repeated.
    repeatable: SecondaryMap<VReg, Option<&'a Inst>>,
    allowed: PrimaryMap<VReg, UnitSet>,
    fixtures: PrimaryMap<VReg, SmallVec<[Fixture; 1]>>,
    /// The latest kind of call, and the many units that it writes.
    clobbers: (Opcode, UnitSet),
    /// For each web, the register that a part of it got last.
    preferred: Vec<Option<Unit>>,
    bundles: Vec<Bundle>,
    residents: Residents,
    queue: VecDeque<usize>,
}

/// Where each register's class lets it start.
fn allowed(function: &Function, reserved: UnitSet) -> PrimaryMap<VReg, UnitSet> {
    let mut by_class = vec![None; function.machine.classes.len()];
    let starts = |&class: &Class| {
        *by_class[usize::from(class.0)].get_or_insert_with(|| {
            let class = function.machine.class(class);
            (0..class.units).fold(class.member_set, |allowed, offset| allowed & !reserved.before(offset))
        })
    };
    function.vregs.values().map(starts).collect()
}

impl<'a> Assigner<'a> {
    pub(super) fn run(
        function: &'a Function,
        liveness: &'a Liveness,
        reserved: UnitSet,
    ) -> Result<Assignment, NoRegister> {
        let occupancy = || Occupancy::new(liveness.point_count(), function.machine.unit_count);
        let mut assigner = Assigner {
            function,
            liveness,
            fixed: occupancy(),
            assigned: occupancy(),
            homes: table(function.vregs.len()),
            webs: function.per_vreg(),
            repeatable: function.per_vreg(),
            allowed: allowed(function, reserved),
            fixtures: table(function.vregs.len()),
            clobbers: (Opcode::COPY, UnitSet::default()),
            preferred: Vec::new(),
            bundles: Vec::new(),
            residents: Residents::new(liveness.point_count()),
            queue: VecDeque::new(),
        };
        assigner.read_constraints();
        assigner.form_bundles();
        assigner.honour_hints();
        while let Some(index) = assigner.queue.pop_front() {
            assigner.place(index)?;
        }
        assigner.record_homes();
        Ok(assigner.finish())
    }

    fn finish(self) -> Assignment {
        let spilled = || self.function.vregs.keys().filter(|&vreg| matches!(self.homes[vreg], Home::Spilled(_)));
        let repeated = spilled().filter_map(|vreg| Some((vreg, self.repeatable[vreg]?.clone()))).collect();
        // Where all members of a web have one unit, no two are live at once.
        let is_plain = |&web: &usize| self.bundles[web].lanes.len() == 1 && !self.function.annex.returns_twice;
        let stored = spilled().filter(|&vreg| self.repeatable[vreg].is_none());
        let stored = stored.map(|vreg| (vreg, Some(self.webs[vreg]).filter(is_plain)));
        let (slots, in_slot) = super::slots::assign(self.function, self.liveness, stored);
        Assignment { fixed: self.fixed, assigned: self.assigned, homes: self.homes, repeated, in_slot, slots }
    }

    fn read_constraints(&mut self) {
        let function = self.function;
        for (position, &block) in function.order.iter().enumerate() {
            for (inst, index) in function.blocks[block].insts.iter().zip(self.liveness.labels[position] + 1..) {
                self.read_inst(inst, index, self.liveness.frequency[position]);
            }
        }
    }

    fn read_inst(&mut self, inst: &'a Inst, index: u32, frequency: f32) {
        let (function, desc) = (self.function, self.function.machine.instr(inst.opcode));
        if desc.is_call {
            if self.clobbers.0 != inst.opcode {
                self.clobbers = (inst.opcode, UnitSet::of(desc.defs));
            }
            self.fixed.claim_all(&self.clobbers.1, point(index, WRITE));
        } else {
            desc.defs.iter().for_each(|&unit| self.fixed.claim(unit, point(index, WRITE)));
        }
        if self.liveness.is_plain[index as usize] && !desc.is_rematerializable {
            return;
        }
        for reg in inst.regs() {
            if reg.unit.is_some() {
                let parts: &[Point] = match reg.role {
                    Role::Def => &[WRITE],
                    Role::EarlyDef => &[READ, WRITE],
                    Role::Use | Role::Tied(_) => &[READ],
                };
                for &part in parts {
                    function.units(reg).for_each(|unit| self.fixed.claim(unit, point(index, part)));
                }
            }
            let Some(vreg) = reg.vreg.expand() else { continue };
            let class = function.machine.class(reg.class);
            if let Some(unit) = reg.unit {
                let shared = (!reg.role.is_def()).then_some((point(index, READ), unit, class.units));
                self.fixtures[vreg].push(Fixture {
                    hint: unit.0.checked_sub(reg.offset.into()).map(Unit),
                    shared,
                    frequency,
                });
            } else if reg.class != function.vregs[vreg] && !matches!(reg.role, Role::Tied(_)) {
                self.allowed[vreg] = self.allowed[vreg] & class.member_set.before(reg.offset);
            } else if reg.role.is_def() && desc.is_rematerializable && class.units == 1 && inst.uses().next().is_none()
            {
                self.repeatable[vreg] = Some(inst);
            }
        }
    }

    fn weight(&self, occurrences: &[Occurrence]) -> f32 {
        let total: f32 = occurrences.iter().map(|occurrence| self.liveness.frequency[occurrence.block as usize]).sum();
        if self.repeatable[occurrences[0].vreg].is_some() { total / 4.0 } else { total }
    }

    #[inline]
    fn whole(&self, vreg: VReg) -> Bundle {
        let (ranges, weight) = match &self.liveness.ranges[vreg][..] {
            [] => (Ranges::new(), 0.0),
            [only] => (single(only.clone()), self.weight(self.liveness.occurrences(vreg))),
            several => (several.into(), self.weight(self.liveness.occurrences(vreg))),
        };
        let mut bundle = Bundle::new(self.function, vreg, ranges, self.allowed[vreg], weight);
        if bundle.lanes[0].is_empty() {
            bundle.members.clear();
        } else if let Some(each) = self.liveness.unit_ranges.get(&vreg) {
            bundle.lanes = each.iter().cloned().collect();
        }
        bundle
    }

    /// Bundles that span blocks go first, by weight. The others go in program order, which colours a block best.
    fn form_bundles(&mut self) {
        let mut bundles = Vec::with_capacity(self.function.vregs.len() * 9 / 8);
        bundles.extend(self.function.vregs.keys().map(|vreg| self.whole(vreg)));
        self.bundles = bundles;
        coalesce(self.function, self.liveness, &mut self.bundles);
        self.preferred = vec![None; self.bundles.len()];
        let (mut global, mut local) = (Vec::new(), Vec::with_capacity(self.bundles.len()));
        for (index, bundle) in self.bundles.iter().enumerate().filter(|(_, bundle)| !bundle.members.is_empty()) {
            bundle.members.iter().for_each(|&(vreg, _)| self.webs[vreg] = index);
            let (block, extent) =
                (self.liveness.points_of(self.liveness.occurrences(bundle.members[0].0)[0].block), bundle.extent());
            if block.start <= extent.start && extent.end <= block.end {
                local.push(u64::from(extent.start) << 32 | index as u64);
            } else {
                global.push(by_weight(bundle.weight, index));
            }
        }
        global.sort_unstable();
        // These are nearly in order already, which this sort makes use of.
        local.sort();
        self.queue = global.into_iter().chain(local).map(|key| key as u32 as usize).collect();
    }

    /// Bundles that can lie where an instruction wants them get there before others take the place.
    fn honour_hints(&mut self) {
        let mut hinted = Vec::new();
        for &index in self.queue.iter().filter(|&&index| self.has_fixtures(&self.bundles[index])) {
            hinted.push((self.hints(&self.bundles[index]), index));
        }
        let best = |(position, (hints, _)): (usize, &(Hints, _))| Some(by_weight(hints.first()?.1, position));
        let mut order: Vec<_> = hinted.iter().enumerate().filter_map(best).collect();
        order.sort_unstable();
        for &(ref hints, index) in order.into_iter().map(|key| &hinted[key as u32 as usize]) {
            let unclaimed = self.unclaimed(index);
            if !hints.iter().any(|&(unit, _)| unclaimed.contains(unit)) {
                continue;
            }
            let free = unclaimed & self.vacant(&self.bundles[index]);
            if let Some(&(unit, _)) = hints.iter().find(|&&(unit, _)| free.contains(unit)) {
                self.take(index, unit);
            }
        }
        // Eviction queues a bundle again, and one that is queued twice could be taken apart twice.
        self.queue.retain(|&index| self.bundles[index].unit.is_none());
    }

    fn has_fixtures(&self, bundle: &Bundle) -> bool {
        bundle.members.iter().any(|&(vreg, _)| !self.fixtures[vreg].is_empty())
    }

    /// The registers that would save moves, the best first.
    fn hints(&self, bundle: &Bundle) -> Hints {
        let mut hints = Hints::new();
        for &(vreg, offset) in &bundle.members {
            for fixture in &self.fixtures[vreg] {
                let Some(unit) = fixture.hint.and_then(|unit| unit.0.checked_sub(offset.into())).map(Unit) else {
                    continue;
                };
                match hints.iter_mut().find(|hint| hint.0 == unit) {
                    Some(hint) => hint.1 += fixture.frequency,
                    None => hints.push((unit, fixture.frequency)),
                }
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints
    }

    fn free_starts(bundle: &Bundle, occupancy: &Occupancy) -> UnitSet {
        let mut free = bundle.allowed;
        for (ranges, offset) in bundle.lanes.iter().zip(0..) {
            let mut taken = UnitSet::default();
            occupancy.add_taken(ranges, &mut taken);
            free = free & !taken.before(offset);
        }
        free
    }

    /// Where no other bundle is in the way.
    fn vacant(&self, bundle: &Bundle) -> UnitSet {
        Self::free_starts(bundle, &self.assigned)
    }

    /// Where no instruction is in the way. One that reads the value from the register that it is in does not count.
    fn unclaimed(&mut self, index: usize) -> UnitSet {
        let bundle = &self.bundles[index];
        if !self.has_fixtures(bundle) {
            return Self::free_starts(bundle, &self.fixed);
        }
        let fixtures =
            bundle.members.iter().filter(|_| bundle.lanes.len() == 1).flat_map(|&(vreg, _)| &self.fixtures[vreg]);
        let claim = |fixed: &mut Occupancy, taken| {
            for (at, unit, count) in fixtures.clone().filter_map(|fixture| fixture.shared) {
                // Another member may take over the bundle's register at the very instruction that reads this one.
                if bundle.piece.is_some() || bundle.lanes[0].binary_search_by_key(&at, |range| range.start).is_err() {
                    (0..count).for_each(|offset| fixed.set(unit.plus(offset), at..at + 1, taken));
                }
            }
        };
        claim(&mut self.fixed, false);
        let free = Self::free_starts(bundle, &self.fixed);
        claim(&mut self.fixed, true);
        free
    }

    fn place(&mut self, index: usize) -> Result<(), NoRegister> {
        let unclaimed = self.unclaimed(index);
        let bundle = &self.bundles[index];
        let free = unclaimed & self.vacant(bundle);
        let is_free = |&unit: &Unit| free.contains(unit);
        let hinted = self.has_fixtures(bundle).then(|| self.hints(bundle).iter().map(|hint| hint.0).find(is_free));
        let preferred = || self.preferred[self.webs[bundle.members[0].0]].filter(is_free);
        let order = self.function.machine.class(bundle.class).members;
        let first = || order.iter().copied().find(is_free);
        if let Some(unit) = hinted.flatten().or_else(preferred).or_else(first) {
            self.take(index, unit);
        } else if let Some((unit, victims)) = self.residents.cheapest_eviction(&self.bundles, index, unclaimed, order) {
            for victim in victims {
                self.release(victim);
                self.queue.push_front(victim);
            }
            self.take(index, unit);
        } else {
            self.break_up(index)?;
        }
        Ok(())
    }

    fn take(&mut self, index: usize, unit: Unit) {
        let bundle = &mut self.bundles[index];
        bundle.unit = Some(unit);
        self.preferred[self.webs[bundle.members[0].0]] = Some(unit);
        bundle.ranges().for_each(|(offset, range)| {
            self.residents.add(index, &range);
            self.assigned.set(unit.plus(offset), range, true);
        });
    }

    fn release(&mut self, index: usize) {
        let bundle = &mut self.bundles[index];
        if let Some(unit) = bundle.unit.take() {
            bundle.ranges().for_each(|(offset, range)| self.assigned.set(unit.plus(offset), range, false));
        }
    }

    fn enqueue(&mut self, bundle: Bundle) {
        self.queue.push_front(self.bundles.len());
        self.bundles.push(bundle);
    }

    /// A web falls into its registers, a register into a piece for each block, and a piece into two.
    fn break_up(&mut self, index: usize) -> Result<(), NoRegister> {
        let bundle = &self.bundles[index];
        let vreg = bundle.members[0].0;
        let occurrences = self.liveness.occurrences(vreg);
        if bundle.members.len() > 1 {
            let members: Vec<Bundle> = bundle.members.iter().map(|&(vreg, _)| self.whole(vreg)).collect();
            members.into_iter().for_each(|member| self.enqueue(member));
        } else if let Some(served) = bundle.piece.clone() {
            let distance = |at: &usize| occurrences[*at].point / 4 - occurrences[at - 1].point / 4;
            // The widest gap in the middle half keeps the depth of splitting logarithmic.
            let middle = served.start + 1 + served.len() / 4..served.end - served.len() / 4;
            let widest = |cuts: Range<usize>| cuts.filter(|at| distance(at) > 0).max_by_key(distance);
            let cut = widest(middle).or_else(|| widest(served.start + 1..served.end));
            let cut = cut.ok_or(NoRegister(self.function.machine.class(bundle.class).name))?;
            self.add_piece(vreg, served.start..cut);
            self.add_piece(vreg, cut..served.end);
        } else {
            self.homes[vreg] = Home::Spilled(Vec::new());
            let mut start = usize::from(self.repeatable[vreg].is_some());
            for run in occurrences[start..].chunk_by(|a, b| a.block == b.block) {
                self.add_piece(vreg, start..start + run.len());
                start += run.len();
            }
        }
        Ok(())
    }

    /// Queues a stretch in which `vreg` is in a register, if any of the occurrences gains by it.
    fn add_piece(&mut self, vreg: VReg, mut served: Range<usize>) {
        let all = self.liveness.occurrences(vreg);
        served.start += all[served.clone()].iter().take_while(|first| first.access == Access::Edge).count();
        served.end -= all[served.clone()].iter().rev().take_while(|last| last.access == Access::Edge).count();
        let run = &all[served.clone()];
        let (Some(first), Some(last)) = (run.first(), run.last()) else { return };
        if first.point / 4 == last.point / 4 && run.iter().all(|occurrence| occurrence.access != Access::Direct) {
            return;
        }
        // A piece that starts with a use is loaded by the moves before it.
        let start = if first.is_def { first.point } else { point(first.point / 4, READ) };
        let end =
            run.iter().map(|used| if used.is_def { used.point | AFTER } else { used.point } + 1).max().unwrap_or(start);
        let bundle = Bundle::new(self.function, vreg, single(start..end), self.allowed[vreg], self.weight(run));
        self.enqueue(Bundle { piece: Some(served), ..bundle });
    }

    fn record_homes(&mut self) {
        for bundle in &self.bundles {
            let Some(unit) = bundle.unit else { continue };
            for &(vreg, offset) in &bundle.members {
                match &mut self.homes[vreg] {
                    Home::Spilled(pieces) => pieces.push((bundle.extent(), unit)),
                    home => *home = Home::Register(unit.plus(offset)),
                }
            }
        }
        for home in self.homes.values_mut() {
            if let Home::Spilled(pieces) = home {
                pieces.sort_unstable_by_key(|(range, _)| range.start);
            }
        }
    }
}
