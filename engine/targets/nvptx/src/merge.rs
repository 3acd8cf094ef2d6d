//! Joins loads, or stores, of neighbouring values into the vector forms.

use litdiff_codegen::dag::Memory;
use litdiff_codegen::mir::{Function, Inst, Operand};

use crate::space::GENERIC;
use crate::tables::{MACHINE, doubled};

/// How far apart the two may lie.
const WINDOW: usize = 64;
const MAX_BYTES: u32 = 16;

struct Access<'a> {
    values: &'a [Operand],
    base: Operand,
    offset: i64,
    memory: Memory,
}

impl Access<'_> {
    fn of(inst: &Inst) -> Option<Access<'_>> {
        let desc = MACHINE.instr(inst.opcode);
        let [values @ .., base, Operand::Imm(offset), Operand::Imm(memory)] = &inst.operands[..] else { return None };
        (desc.may_load || desc.may_store).then(|| Access {
            values,
            base: *base,
            offset: *offset,
            memory: Memory::decode(*memory as u64),
        })
    }

    fn end(&self) -> i64 {
        self.offset + i64::from(self.memory.ty.bytes())
    }

    /// Whether an access to this may move across `other`.
    fn passes(&self, is_store: bool, other: &Inst) -> bool {
        let desc = MACHINE.instr(other.opcode);
        let is_apart = |other: Access<'_>| {
            let (spaces, are_symbols) =
                ([self, &other].map(|access| access.memory.address_space), self.base.symbol().and(other.base.symbol()));
            other.memory.invariant
                || spaces[0] != spaces[1] && !spaces.contains(&GENERIC)
                || if self.base == other.base {
                    self.end() <= other.offset || other.end() <= self.offset
                } else {
                    are_symbols.is_some()
                }
        };
        let conflicts = desc.may_store || is_store && desc.may_load;
        self.memory.invariant || !desc.has_side_effects && (!conflicts || Access::of(other).is_some_and(is_apart))
    }
}

pub(crate) fn merge_accesses(function: &mut Function) {
    for block in function.blocks.values_mut() {
        // Pairs first, and then pairs of them.
        for _ in 0..2 {
            let mut index = 0;
            while index < block.insts.len() {
                let window = &block.insts[index..block.insts.len().min(index + WINDOW)];
                if let Some((merged, kept, removed)) = find_neighbour(window) {
                    block.insts[index + kept] = merged;
                    block.insts.remove(index + removed);
                    index += usize::from(removed > 0);
                } else {
                    index += 1;
                }
            }
        }
    }
}

/// What the first instruction and a later one become, the position that it takes, and that of the other. Loads go to
/// the first place, and stores to the last.
fn find_neighbour(window: &[Inst]) -> Option<(Inst, usize, usize)> {
    let (first, opcode) = (Access::of(&window[0]).filter(|first| !first.memory.volatile)?, doubled(window[0].opcode)?);
    let is_store = MACHINE.instr(opcode).may_store;
    window.iter().enumerate().skip(1).filter(|(_, inst)| inst.opcode == window[0].opcode).find_map(
        |(position, inst)| {
            let second = Access::of(inst)?;
            let (low, high) = if first.offset < second.offset { (&first, &second) } else { (&second, &first) };
            let ty = low.memory.ty.lane().vector(2 * low.values.len() as u32);
            let are_neighbours = low.base == high.base && low.end() == high.offset;
            let is_alike = Memory { align: low.memory.align, ..high.memory } == low.memory;
            let moved = if is_store { &first } else { &second };
            let fits = are_neighbours && is_alike && ty.bytes() <= MAX_BYTES && low.memory.align >= ty.bytes().into();
            (fits && window[1..position].iter().all(|between| moved.passes(is_store, between))).then(|| {
                let address =
                    [low.base, Operand::Imm(low.offset), Operand::Imm(Memory { ty, ..low.memory }.encode() as i64)];
                let merged = Inst::new(opcode, [low.values, high.values, &address].concat());
                if is_store { (merged, position, 0) } else { (merged, 0, position) }
            })
        },
    )
}
