//! Writes the assignment into the code: registers into operands, and moves around instructions and onto edges.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::assign::{Assignment, Home};
use super::liveness::{AFTER, Access, BEFORE, Liveness, Point, READ, WRITE, point, timing};
use super::moves::{Move, Place, Scratch, sequence};
use crate::mir::{Block, Class, Edge, Function, Inst, Opcode, Operand, Reg, Role, Slot, Unit, UnitSet, VReg};

/// Copies stay in the result, for the checker; the moves before each have done its work.
pub(super) fn apply(function: &mut Function, liveness: &Liveness, mut assignment: Assignment, reserved: UnitSet) {
    let (predecessors, mut positions) = (function.predecessors(), function.per_block::<u32>());
    let (mut blocks, slots) = (std::mem::take(&mut function.blocks), std::mem::take(&mut assignment.slots));
    let (scratch, moves, busy) = Default::default();
    let mut writer = Writer { function, assignment, reserved, slots, scratch, moves, busy };
    let mut old = Vec::new();
    for (&id, position) in function.order.iter().zip(0..) {
        positions[id] = position;
        let (insts, first) = (&mut blocks[id].insts, liveness.labels[position as usize] + 1);
        let mut each = insts.iter_mut().zip(&liveness.is_plain[first as usize..]);
        let in_place = each.position(|(inst, &is_plain)| !writer.rename(inst, is_plain)).unwrap_or(insts.len());
        old.extend(insts.drain(in_place..));
        for (mut inst, index) in old.drain(..).zip(first + in_place as u32..) {
            if writer.rename(&mut inst, liveness.is_plain[index as usize]) {
                insts.push(inst)
            } else {
                writer.write_inst(&inst, index, insts)
            }
        }
    }

    let (mut order, mut detours) = (Vec::new(), Vec::new());
    for &id in &function.order {
        order.push(id);
        let count = blocks[id].successors.len();
        // An edge may pass what the last instruction defines.
        let is_plain_branch =
            |last: &Inst| function.machine.instr(last.opcode).is_terminator && last.defs().next().is_none();
        let mut may_hoist = count == 2 && blocks[id].insts.last().is_some_and(is_plain_branch);
        for index in 0..count {
            let edge = &blocks[id].successors[index];
            if edge.args.is_empty() {
                continue;
            }
            let edge = edge.clone();
            let (leave, enter) =
                (liveness.points_of(positions[id]).end - 1, liveness.points_of(positions[edge.target]).start);
            let insts = writer.edge_moves(&blocks[edge.target].params, &edge.args, leave, enter);
            if insts.is_empty() {
                continue;
            }
            if count == 1 {
                blocks[id].insts.extend(insts);
            } else if predecessors[edge.target].len() == 1 {
                blocks[edge.target].insts.splice(0..0, insts);
            } else if may_hoist && writer.can_precede_branch(&insts, leave) {
                let branch = blocks[id].insts.len() - 1;
                blocks[id].insts.splice(branch..branch, insts);
                may_hoist = false;
            } else {
                let split = blocks.push(Block { insts, successors: smallvec::smallvec![edge], ..Block::default() });
                blocks[id].successors[index] = Edge::to(split);
                if index + 1 == count { order.push(split) } else { detours.push(split) }
            }
        }
    }
    order.extend(detours);
    (function.slots, function.blocks, function.order) = (writer.slots, blocks, order);
}

struct Writer<'a> {
    /// Without its blocks.
    function: &'a Function,
    assignment: Assignment,
    reserved: UnitSet,
    slots: PrimaryMap<Slot, Class>,
    scratch: FxHashMap<(Class, u8), Slot>,
    /// The moves of the current gap, and the units that are in use around it.
    moves: Vec<Move>,
    busy: UnitSet,
}

/// The places of a value's consecutive units.
#[derive(Clone, Copy)]
struct Location {
    first: Place,
    class: Class,
}

impl Location {
    fn plus(self, offset: u8) -> Location {
        let first = match self.first {
            Place::Register(unit) => Place::Register(unit.plus(offset)),
            Place::Slot(slot, part) => Place::Slot(slot, part + offset),
            repeat => repeat,
        };
        Location { first, ..self }
    }
}

impl Writer<'_> {
    /// Gives an instruction its registers and says so, if it needs no moves. Most need none.
    #[inline]
    fn rename(&self, inst: &mut Inst, is_plain: bool) -> bool {
        if !is_plain {
            return self.rename_constrained(inst);
        }
        let mut is_in_place = true;
        for operand in &mut inst.operands {
            let Operand::Reg(reg) = operand else { continue };
            match reg.vreg.map(|vreg| &self.assignment.homes[vreg]) {
                Some(Home::Register(unit)) => reg.unit = Some(unit.plus(reg.offset)),
                _ => is_in_place = false,
            }
        }
        for operand in inst.operands.iter_mut().take_while(|_| !is_in_place) {
            *operand = operand.reg().map_or(*operand, |reg| Reg { unit: None, ..reg }.into());
        }
        is_in_place
    }

    fn rename_constrained(&self, inst: &mut Inst) -> bool {
        let home = |reg: Reg| match reg.vreg.expand().map(|vreg| &self.assignment.homes[vreg]) {
            Some(Home::Register(unit)) => Some(unit.plus(reg.offset)),
            Some(_) => None,
            None => reg.unit,
        };
        let is_at_home = |reg: Reg| match (reg.role, home(reg)) {
            (_, None) => false,
            (_, unit) if reg.unit.is_some() && reg.unit != unit => false,
            (Role::Tied(def), unit) => inst.operands[usize::from(def)].reg().and_then(home) == unit,
            _ => true,
        };
        let is_in_place = inst.opcode != Opcode::COPY && inst.regs().all(is_at_home);
        for operand in inst.operands.iter_mut().filter(|_| is_in_place) {
            if let Operand::Reg(reg) = operand {
                reg.unit = home(*reg);
            }
        }
        is_in_place
    }

    fn register_at(&self, vreg: VReg, at: Point) -> Option<Unit> {
        match &self.assignment.homes[vreg] {
            Home::Nowhere => None,
            Home::Register(unit) => Some(*unit),
            Home::Spilled(pieces) => {
                let (range, unit) = pieces.get(pieces.partition_point(|(range, _)| range.end <= at))?;
                range.contains(&at).then_some(*unit)
            }
        }
    }

    fn in_register(&self, vreg: VReg, at: Point) -> Option<Location> {
        Some(Location { first: Place::Register(self.register_at(vreg, at)?), class: self.function.vregs[vreg] })
    }

    /// Where a spilled register is when it is in no register.
    fn in_memory(&self, vreg: VReg) -> Option<Location> {
        let Home::Spilled(_) = self.assignment.homes[vreg] else { return None };
        let first = self.assignment.in_slot.get(&vreg).map_or(Place::Repeat(vreg), |&slot| Place::Slot(slot, 0));
        Some(Location { first, class: self.function.vregs[vreg] })
    }

    fn source(&self, reg: Reg, at: Point) -> Option<Location> {
        let Some(vreg) = reg.vreg.expand() else { return fixed(reg) };
        Some(self.in_register(vreg, at).or_else(|| self.in_memory(vreg))?.plus(reg.offset))
    }

    fn transfer(&mut self, to: Option<Location>, from: Option<Location>, class: Class) {
        let (Some(to), Some(from)) = (to, from) else { return };
        let machine = self.function.machine;
        let (to_class, from_class) = (machine.class(to.class).unit_class, machine.class(from.class).unit_class);
        for offset in (0..machine.class(class).units).filter(|_| to.first != from.first) {
            self.moves.push(Move { to: to.plus(offset).first, from: from.plus(offset).first, to_class, from_class });
        }
    }

    /// Moves a `class` to all places of `vreg`, `offset` units in.
    fn deliver(&mut self, vreg: VReg, at: Point, offset: u8, from: Option<Location>, class: Class) {
        for to in [self.in_register(vreg, at), self.in_memory(vreg)] {
            self.transfer(to.map(|to| to.plus(offset)), from, class);
        }
    }

    fn write_inst(&mut self, inst: &Inst, index: u32, out: &mut Vec<Inst>) {
        let is_repeated = |vreg| self.assignment.repeated.contains_key(&vreg);
        if inst.defs().filter_map(|def| def.vreg.expand()).any(is_repeated) {
            return;
        }
        let mut allocated = inst.clone();
        for (position, operand) in inst.operands.iter().enumerate() {
            let Some((reg, vreg)) = operand.reg().and_then(|reg| Some((reg, reg.vreg.expand()?))) else { continue };
            let unit = match (reg.role, timing(inst, position, reg)) {
                (Role::Tied(def), _) => allocated.operands[usize::from(def)].reg().and_then(|def| def.unit),
                (_, (part, Access::Direct)) => {
                    self.register_at(vreg, point(index, part)).map(|unit| unit.plus(reg.offset))
                }
                _ => reg.unit,
            };
            allocated.operands[position] = Reg { unit, ..reg }.into();
        }

        self.fetch_inputs(inst, &allocated, index);
        self.flush([point(index, BEFORE), point(index, READ)], out);
        let results: smallvec::SmallVec<[Reg; 2]> = allocated.defs().filter(|_| inst.opcode != Opcode::COPY).collect();
        out.push(allocated);
        for (def, vreg) in results.into_iter().filter_map(|def| Some((def, def.vreg.expand()?))) {
            self.deliver(vreg, point(index, AFTER), 0, fixed(def), def.class);
        }
        self.flush([point(index, WRITE), point(index, AFTER)], out);
    }

    fn fetch_inputs(&mut self, inst: &Inst, allocated: &Inst, index: u32) {
        let (before, read) = (point(index, BEFORE), point(index, READ));
        let mut filled = 0;
        for (reg, placed) in inst.uses().zip(allocated.uses()) {
            if let Some(vreg) = reg.vreg.expand()
                && self.register_at(vreg, before) != self.register_at(vreg, read)
            {
                let memory = self.in_memory(vreg);
                self.transfer(self.in_register(vreg, read), memory, self.function.vregs[vreg]);
            }
            if inst.opcode == Opcode::COPY {
                let from = self.source(reg, before);
                inst.defs()
                    .filter_map(|def| def.vreg.expand())
                    .for_each(|vreg| self.deliver(vreg, read, filled, from, reg.class));
                filled += self.function.machine.class(reg.class).units;
            } else if reg.unit.is_some() || matches!(reg.role, Role::Tied(_)) {
                let from = self.source(reg, before);
                self.transfer(fixed(placed), from, reg.class);
            }
        }
    }

    fn edge_moves(&mut self, params: &[VReg], args: &[Reg], leave: Point, enter: Point) -> Vec<Inst> {
        for (&param, &arg) in params.iter().zip(args) {
            let from = self.source(arg, leave);
            self.deliver(param, enter, 0, from, arg.class);
        }
        let mut insts = Vec::new();
        self.flush([leave, enter], &mut insts);
        insts
    }

    /// Whether an edge's moves harm neither the branch, whose last point is `leave`, nor its other edge.
    fn can_precede_branch(&self, moves: &[Inst], leave: Point) -> bool {
        let around = leave - AFTER..leave + 1;
        let busy = self.assignment.fixed.taken(around.clone()) | self.assignment.assigned.taken(around);
        let is_free = |to: Reg| to.unit.is_some_and(|unit| !busy.contains(unit));
        moves.len() <= 2
            && moves.iter().all(|step| step.opcode == Opcode::MOVE && step.operands[0].reg().is_some_and(is_free))
    }

    /// Emits the gathered moves, which read at the first point and have written at the second.
    fn flush(&mut self, points: [Point; 2], out: &mut Vec<Inst>) {
        if self.moves.is_empty() {
            return;
        }
        let taken = |at: Point| self.assignment.fixed.taken(at..at + 1) | self.assignment.assigned.taken(at..at + 1);
        self.busy = self.reserved | taken(points[0]) | taken(points[1]);
        let (mut moves, mut ordered) = (std::mem::take(&mut self.moves), Vec::new());
        sequence(&mut moves, self, &mut ordered);
        out.extend(ordered.into_iter().map(|step| self.instruction(step)));
        moves.clear();
        self.moves = moves;
    }

    fn instruction(&self, step: Move) -> Inst {
        let operand = |place, class, role| match place {
            Place::Register(unit) => Reg::physical(class, unit, role).into(),
            Place::Slot(slot, part) => Operand::Slot(slot, part),
            Place::Repeat(_) => unreachable!("a repeated definition is only a source"),
        };
        match (step.to, step.from) {
            (Place::Register(unit), Place::Repeat(vreg))
                if let Some(definition) = self.assignment.repeated.get(&vreg) =>
            {
                let mut inst = definition.clone();
                inst.operands[0] = Reg { vreg: vreg.into(), ..Reg::physical(step.from_class, unit, Role::Def) }.into();
                inst
            }
            // A register that goes to or from memory is as wide as what the slot holds.
            (to, from @ Place::Slot(..)) => Inst::new(
                Opcode::MOVE,
                [operand(to, step.from_class, Role::Def), operand(from, step.from_class, Role::Use)],
            ),
            (to @ Place::Slot(..), from) => Inst::new(
                Opcode::MOVE,
                [operand(to, step.to_class, Role::Def), operand(from, step.to_class, Role::Use)],
            ),
            (to, from) => {
                let (to_class, from_class) = self.move_classes(step);
                Inst::new(Opcode::MOVE, [operand(to, to_class, Role::Def), operand(from, from_class, Role::Use)])
            }
        }
    }

    /// Within a bank only the narrower of the two classes has to move, if it has both registers.
    fn move_classes(&self, step: Move) -> (Class, Class) {
        let machine = self.function.machine;
        let narrower = std::cmp::min_by_key(step.to_class, step.from_class, |&class| machine.class(class).bytes);
        let has = |place| matches!(place, Place::Register(unit) if machine.class(narrower).member_set.contains(unit));
        if self.is_same_bank(step.to_class, step.from_class) && has(step.to) && has(step.from) {
            (narrower, narrower)
        } else {
            (step.to_class, step.from_class)
        }
    }

    fn candidates(&self, class: Class, except: Option<Place>) -> impl Iterator<Item = Unit> {
        let members = self.function.machine.class(class).members.iter().copied();
        members.filter(move |&unit| Some(Place::Register(unit)) != except && !self.reserved.contains(unit))
    }
}

fn fixed(reg: Reg) -> Option<Location> {
    Some(Location { first: Place::Register(reg.unit?), class: reg.class })
}

impl Scratch for Writer<'_> {
    fn free_register(&mut self, class: Class, except: Option<Place>) -> Option<Unit> {
        self.candidates(class, except).find(|&unit| !self.busy.contains(unit))
    }

    fn any_register(&mut self, class: Class, except: Option<Place>) -> Unit {
        self.candidates(class, except).next().expect("a class that holds values has two registers")
    }

    fn widest(&self, class: Class) -> Class {
        let machine = self.function.machine;
        let used = self.function.vregs.values().map(|&other| machine.class(other).unit_class);
        used.filter(|&other| self.is_same_bank(class, other))
            .chain([class])
            .max_by_key(|&other| machine.class(other).bytes)
            .unwrap_or(class)
    }

    fn is_same_bank(&self, first: Class, second: Class) -> bool {
        self.function.machine.class(first).bank == self.function.machine.class(second).bank
    }

    fn slot(&mut self, class: Class, which: u8) -> Slot {
        *self.scratch.entry((class, which)).or_insert_with(|| self.slots.push(class))
    }
}
