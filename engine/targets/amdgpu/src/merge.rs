//! Joins neighbouring loads, or stores, into wider ones, and any two in LDS into one with two offsets.

use litdiff_codegen::dag::Memory;
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, Role};

use crate::processor::{Generation, Processor};
use crate::registers::{is_vector_class, tuple, units};
use crate::space::{CONSTANT, FLAT, GLOBAL, PRIVATE};
use crate::tables::{self, MACHINE};

/// How many other accesses may lie between the two.
const WINDOW: usize = 24;

#[derive(Clone, Copy)]
struct Access<'a> {
    opcode: Opcode,
    data: Reg,
    address: &'a [Operand],
    offset: i64,
    memory: Memory,
}

/// What an instruction that reaches memory says about that.
pub(crate) fn memory_of(inst: &Inst) -> Option<Memory> {
    let desc = MACHINE.instr(inst.opcode);
    inst.operands.last()?.imm().filter(|_| desc.may_load || desc.may_store).map(|imm| Memory::decode(imm as u64))
}

impl Access<'_> {
    /// A load or a store of one place.
    fn of(inst: &Inst) -> Option<Access<'_>> {
        let [Operand::Reg(data), address @ .., Operand::Imm(offset), _] = &inst.operands[..] else { return None };
        let memory = memory_of(inst).filter(|memory| !memory.volatile && memory.ordering.is_none())?;
        tables::strided(inst.opcode).is_none().then_some(Access {
            opcode: inst.opcode,
            data: *data,
            address,
            offset: *offset,
            memory,
        })
    }

    fn is_store(self) -> bool {
        self.data.role == Role::Use
    }

    fn dwords(self) -> u8 {
        units(self.data.class)
    }

    fn end(self) -> i64 {
        self.offset + 4 * i64::from(self.dwords())
    }

    /// Whether it may move across `other`.
    fn passes(self, other: &Inst) -> bool {
        let desc = MACHINE.instr(other.opcode);
        let Some(memory) = memory_of(other) else {
            return !desc.has_effect() || self.memory.invariant && !desc.is_call;
        };
        let spaces = [self.memory, memory]
            .map(|memory| if memory.address_space == CONSTANT { GLOBAL } else { memory.address_space });
        let is_beside = |other: Access<'_>| {
            self.address == other.address && (self.end() <= other.offset || other.end() <= self.offset)
        };
        let is_apart = spaces[0] != spaces[1] && !spaces.contains(&FLAT) || Access::of(other).is_some_and(is_beside);
        self.memory.invariant
            || memory.invariant
            || memory.ordering.is_none() && (!self.is_store() && !desc.may_store || is_apart)
    }

    /// The opcode and the offset of one instruction for this and a later place.
    fn with(self, high: Access<'_>, processor: Processor) -> Option<(Opcode, i64)> {
        if let Some(paired) =
            tables::paired(self.opcode).filter(|_| self.opcode == high.opcode && self.end() <= high.offset)
        {
            let size = 4 * i64::from(self.dwords());
            return [(paired, size), (tables::strided(paired)?, 64 * size)].into_iter().find_map(|(opcode, unit)| {
                let fits = self.offset % unit == 0 && high.offset % unit == 0 && high.offset / unit < 256;
                fits.then_some((opcode, (self.offset / unit) | (high.offset / unit) << 8))
            });
        }
        let (dwords, widest) = (self.dwords() + high.dwords(), |opcode| {
            std::iter::successors(Some(opcode), |&opcode| tables::wider(opcode))
        });
        let is_allowed = match self.memory.address_space {
            PRIVATE => false,
            FLAT => processor.generation == Generation::Gfx9,
            _ => dwords != 3 || processor.generation > Generation::Si,
        };
        let is_alike = widest(self.opcode).last() == widest(high.opcode).last() && self.end() == high.offset;
        let holds_both =
            |&opcode: &Opcode| MACHINE.instr(opcode).operands[0].1.is_some_and(|class| units(class) == dwords);
        Some((widest(self.opcode).find(holds_both).filter(|_| is_allowed && is_alike)?, self.offset))
    }
}

pub(crate) fn merge_accesses(function: &mut Function, processor: Processor) {
    for block in function.order.clone() {
        // Each place holds what an instruction has become, with the access last if it is a store and else first.
        let mut places: Vec<Vec<Inst>> =
            std::mem::take(&mut function.blocks[block].insts).into_iter().map(|inst| vec![inst]).collect();
        while (0..places.len())
            .fold(false, |again, first| merge_one(function, &mut places[first..], processor).is_some() | again)
        {
        }
        function.blocks[block].insts = places.into_iter().flatten().collect();
    }
}

fn main_inst(place: &[Inst]) -> Option<&Inst> {
    place.iter().find(|inst| inst.opcode != Opcode::COPY)
}

/// Merges the first access with a later one. Loads go to the first place, and stores to the last.
fn merge_one(function: &mut Function, places: &mut [Vec<Inst>], processor: Processor) -> Option<()> {
    let first = Access::of(main_inst(&places[0])?)
        .filter(|first| tables::wider(first.opcode).or(tables::paired(first.opcode)).is_some())?;
    let later = places.iter().enumerate().skip(1).filter_map(|(position, place)| Some((position, main_inst(place)?)));
    let effects: Vec<_> = later
        .filter(|(_, inst)| MACHINE.instr(inst.opcode).has_effect() || MACHINE.instr(inst.opcode).may_load)
        .take(WINDOW)
        .collect();
    let (position, low, high, (opcode, offset)) =
        effects.iter().enumerate().find_map(|(index, &(position, inst))| {
            let second = Access::of(inst).filter(|second| second.address == first.address)?;
            let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
            let (merged, moved) = (low.with(high, processor)?, if first.is_store() { first } else { second });
            effects[..index].iter().all(|(_, between)| moved.passes(between)).then_some((position, low, high, merged))
        })?;

    let whole = function.new_reg(tuple(is_vector_class(low.data.class), low.dwords() + high.dwords())?);
    let memory = Memory { invariant: low.memory.invariant && high.memory.invariant, ..low.memory };
    let access = |data: &[Reg]| {
        let data = data.iter().map(|&reg| Operand::Reg(reg));
        Inst::new(
            opcode,
            data.chain(low.address.iter().copied()).chain([offset, memory.encode() as i64].map(Operand::Imm)),
        )
    };
    let copy = |to: Reg, from: &[Reg]| {
        Inst::new(Opcode::COPY, [to.with_role(Role::Def)].iter().chain(from).map(|&reg| reg.into()))
    };
    let (is_store, parts) = (first.is_store(), [low.data, high.data]);
    let new = match is_store {
        true if tables::is_lds(opcode) => vec![access(&parts)],
        true => vec![copy(whole, &parts), access(&[whole])],
        false => {
            let take = |part: Reg, offset| copy(part, &[whole.part(part.class, offset)]);
            vec![access(&[whole.with_role(Role::Def)]), take(low.data, 0), take(high.data, low.dwords())]
        }
    };
    let mut copies: Vec<Inst> = [0, position].into_iter().flat_map(|at| std::mem::take(&mut places[at])).collect();
    copies.retain(|inst| inst.opcode == Opcode::COPY);
    if is_store {
        places[position] = [copies, new].concat()
    } else {
        places[0] = [new, copies].concat()
    }
    Some(())
}
