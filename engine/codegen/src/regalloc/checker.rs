//! Proves that allocated code reads the values that it read before allocation.
//!
//! It shares no analysis with the allocator. It runs the code on names in place of values: each register and slot
//! holds the set of virtual registers that it equals, and a join keeps what all paths agree on.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::mir::{BlockId, Edge, Function, Inst, Opcode, Operand, Reg, Role, VReg};

/// One unit of a virtual register.
type Name = (VReg, u8);
type Names = SmallVec<[Name; 2]>;
/// The units, the parts of the slots, and then the constants that edges pass.
type State = Vec<Names>;

/// What holds at the start of a block.
#[derive(Clone, Default)]
struct Entry {
    /// Along the edges of the blocks, and along those of a GPU's lanes.
    states: [Option<State>; 2],
    /// The registers that some way here has defined. Only a wave can pass a definition by, and then needs no value.
    defined: FxHashSet<VReg>,
}

/// Describes the first instruction that could read a wrong value or breaks a constraint.
pub(super) fn check(function: &Function) -> Result<(), String> {
    let checker = Checker::new(function);
    let mut positions = SecondaryMap::<BlockId, usize>::new();
    function.order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    let mut entries = vec![Entry::default(); function.order.len()];
    let start = entries[0].states[0].insert((0..checker.places).map(|_| Names::new()).collect());
    checker.constants.iter().for_each(|(&vreg, &place)| start[place].push((vreg, 0)));
    // Sets only shrink, so what fails on the way to the fixed point fails there too.
    let mut pending = BTreeSet::from([0]);
    while let Some(position) = pending.pop_first() {
        // No edge leads back to the entry.
        let entry = if position == 0 { std::mem::take(&mut entries[0]) } else { entries[position].clone() };
        let (id, Entry { states: [state, for_lanes], mut defined }) = (function.order[position], entry);
        let Some(mut state) = state else { continue };
        for (place, names) in
            for_lanes.into_iter().flatten().enumerate().filter(|&(place, _)| checker.is_per_lane[place])
        {
            state[place] = names;
        }
        for inst in &function.blocks[id].insts {
            checker
                .step(inst, &mut state)
                .map_err(|fault| format!("in {id}, `{}` {fault}", function.display_inst(inst)))?;
        }
        if let Some(lanes) = &function.lanes {
            let results = function.blocks[id].insts.iter().flat_map(Inst::defs).filter_map(|def| def.vreg.expand());
            defined.extend(results.chain(function.blocks[id].params.iter().copied()));
            let changed = |&&to: &&BlockId| meet(&mut entries[positions[to]].states[1], state.clone());
            pending.extend(lanes.successors[id].iter().filter(changed).map(|&to| positions[to]));
        }
        for edge in &function.blocks[id].successors {
            let (entry, mut arriving) = (&mut entries[positions[edge.target]], checker.cross(edge, &state));
            let changed = if function.lanes.is_some() && positions[edge.target] > position {
                let params = function.blocks[edge.target].params.iter();
                entry.meet_detour(&mut arriving, defined.iter().chain(params).copied().collect())
            } else {
                false
            };
            if changed | meet(&mut entry.states[0], arriving) {
                pending.insert(positions[edge.target]);
            }
        }
    }
    Ok(())
}

impl Entry {
    /// Lets each side have the other's word on the registers that it has not defined. Gives whether it learnt any.
    fn meet_detour(&mut self, arriving: &mut State, defined: FxHashSet<VReg>) -> bool {
        let mut changed = false;
        for (known, arriving) in self.states[0].iter_mut().flatten().zip(arriving) {
            let new: Names = arriving
                .iter()
                .filter(|name| !self.defined.contains(&name.0) && !known.contains(name))
                .copied()
                .collect();
            arriving.extend(known.iter().filter(|name| !defined.contains(&name.0)).copied());
            changed |= !new.is_empty();
            known.extend(new);
        }
        self.defined.extend(defined);
        changed
    }
}

/// Whether `known` changed.
fn meet(known: &mut Option<State>, arriving: State) -> bool {
    let Some(known) = known else { return known.replace(arriving).is_none() };
    let mut changed = false;
    for (names, others) in known.iter_mut().zip(arriving) {
        let before = names.len();
        names.retain(|name| others.contains(name));
        changed |= names.len() != before;
    }
    changed
}

struct Checker<'a> {
    function: &'a Function,
    /// What each copy's result is a copy of, in the end.
    originals: FxHashMap<Name, Name>,
    slot_starts: Vec<usize>,
    /// A constant may be made again after an edge, and then equals the parameters that it was passed to. So each
    /// has a place of its own, which always holds it.
    constants: FxHashMap<VReg, usize>,
    places: usize,
    /// For each place, whether its contents follow the edges of the lanes.
    is_per_lane: Vec<bool>,
}

impl<'a> Checker<'a> {
    fn new(function: &'a Function) -> Self {
        let mut checker = Checker {
            function,
            originals: FxHashMap::default(),
            slot_starts: Vec::new(),
            constants: FxHashMap::default(),
            places: function.machine.unit_count.into(),
            is_per_lane: Vec::new(),
        };
        for &class in function.slots.values() {
            checker.slot_starts.push(checker.places);
            checker.places += usize::from(function.machine.class(class).units);
        }
        // With lanes a copy may be one of several definitions, so it is followed as it runs.
        for copy in function.insts().filter(|inst| inst.opcode == Opcode::COPY && function.lanes.is_none()) {
            let sources: Vec<Name> = copy.uses().flat_map(|part| checker.names(part)).collect();
            let results: Vec<Name> = copy.defs().flat_map(|result| checker.names(result)).collect();
            checker.originals.extend(results.into_iter().zip(sources));
        }
        let args = function.blocks.values().flat_map(|block| &block.successors).flat_map(|edge| &edge.args);
        let copied = function
            .insts()
            .filter(|inst| inst.opcode == Opcode::COPY && function.lanes.is_some())
            .flat_map(Inst::uses);
        let passed: FxHashSet<Name> = args.copied().chain(copied).flat_map(|arg| checker.names(arg)).collect();
        let constants = function.insts().filter(|inst| function.machine.instr(inst.opcode).is_rematerializable);
        for vreg in constants.flat_map(Inst::defs).filter_map(|def| def.vreg.expand()) {
            if passed.contains(&(vreg, 0)) && !checker.constants.contains_key(&vreg) {
                checker.constants.insert(vreg, checker.places);
                checker.places += 1;
            }
        }
        checker.is_per_lane = vec![false; checker.places];
        if let Some(lanes) = &function.lanes {
            let vectors = function.machine.classes.iter().filter(|class| class.bank == lanes.bank);
            vectors.flat_map(|class| class.members).for_each(|unit| checker.is_per_lane[unit.index()] = true);
            for (&class, &start) in function.slots.values().zip(&checker.slot_starts) {
                let class = function.machine.class(class);
                checker.is_per_lane[start..][..class.units.into()].fill(class.bank == lanes.bank);
            }
        }
        checker
    }

    fn names(&self, reg: Reg) -> Names {
        let units = reg.offset..reg.offset + self.function.machine.class(reg.class).units;
        let names = reg.vreg.expand().into_iter().flat_map(|vreg| units.clone().map(move |unit| (vreg, unit)));
        names.map(|name| *self.originals.get(&name).unwrap_or(&name)).collect()
    }

    fn place(&self, operand: Operand) -> Result<usize, &'static str> {
        match operand {
            Operand::Slot(slot, part) => Ok(self.slot_starts[slot.as_u32() as usize] + usize::from(part)),
            _ => operand
                .reg()
                .and_then(|reg| reg.unit)
                .map(|unit| unit.index())
                .ok_or("has an operand without a register"),
        }
    }

    fn step(&self, inst: &Inst, state: &mut State) -> Result<(), &'static str> {
        let function = self.function;
        match inst.opcode {
            Opcode::COPY if function.lanes.is_some() => {
                let results: Names = inst.defs().flat_map(|result| self.names(result)).collect();
                let sources: Names = inst.uses().flat_map(|part| self.names(part)).collect();
                for names in state.iter_mut().filter(|names| !names.is_empty()) {
                    let copied = results.iter().zip(&sources).filter(|(_, source)| names.contains(source));
                    let copied: Names = copied.map(|(&result, _)| result).collect();
                    names.retain(|name| !results.contains(name));
                    names.extend(copied);
                }
                return Ok(());
            }
            Opcode::COPY => return Ok(()),
            Opcode::MOVE => {
                state[self.place(inst.operands[0])?] = state[self.place(inst.operands[1])?].clone();
                return Ok(());
            }
            _ => self.check_constraints(inst)?,
        }
        for reg in inst.uses() {
            if function.units(reg).zip(self.names(reg)).any(|(unit, name)| !state[unit.index()].contains(&name)) {
                return Err("reads a register that does not hold its value");
            }
        }
        let written = inst.defs().flat_map(|reg| function.units(reg));
        written
            .chain(function.machine.instr(inst.opcode).defs.iter().copied())
            .for_each(|unit| state[unit.index()].clear());
        for reg in inst.defs() {
            function.units(reg).zip(self.names(reg)).for_each(|(unit, name)| state[unit.index()].push(name));
            if let (Some(&constant), Some(unit)) =
                (reg.vreg.expand().and_then(|vreg| self.constants.get(&vreg)), reg.unit)
            {
                state[unit.index()] = state[constant].clone();
            }
        }
        Ok(())
    }

    fn check_constraints(&self, inst: &Inst) -> Result<(), &'static str> {
        let function = self.function;
        let overlap = |a: Reg, b: Reg| function.units(a).any(|unit| function.units(b).any(|other| other == unit));
        for (index, reg) in inst.regs().enumerate() {
            if !reg.unit.is_some_and(|unit| function.machine.class(reg.class).member_set.contains(unit)) {
                return Err("has a register outside its class");
            }
            if matches!(reg.role, Role::Tied(def) if inst.operands[usize::from(def)].reg().and_then(|def| def.unit) != reg.unit)
            {
                return Err("has tied operands in different registers");
            }
            let must_differ =
                |other: &Reg| other.role.is_def() || reg.role == Role::EarlyDef && other.role == Role::Use;
            if reg.role.is_def() && inst.regs().skip(index + 1).filter(must_differ).any(|other| overlap(reg, other)) {
                return Err("writes a register that another operand needs");
            }
        }
        Ok(())
    }

    /// The state after an edge: wherever an argument is, its parameter is, and nowhere else.
    fn cross(&self, edge: &Edge, state: &State) -> State {
        let params = &self.function.blocks[edge.target].params;
        let mut receivers = FxHashMap::<Name, Names>::default();
        for (&param, &arg) in params.iter().zip(&edge.args) {
            self.names(arg)
                .into_iter()
                .zip(0..)
                .for_each(|(name, unit)| receivers.entry(name).or_default().push((param, unit)));
        }
        let rename = |names: &Names| {
            let kept = names.iter().filter(|(vreg, _)| !params.contains(vreg));
            kept.chain(names.iter().filter_map(|name| receivers.get(name)).flatten()).copied().collect()
        };
        state.iter().map(rename).collect()
    }
}
