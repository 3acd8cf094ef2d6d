//! Joins two accesses to neighbouring addresses in an `ldp` or an `stp`.

use litdiff_codegen::mir::{Function, Inst, Machine, Operand, Reg};

use crate::address::{Access, fits_pair};
use crate::tables;

/// How many instructions may lie between the two.
const WINDOW: usize = 8;

/// What tells registers apart.
#[derive(Clone, Copy)]
pub(crate) enum Names {
    Virtual,
    Physical,
}

impl Names {
    fn same(self, lhs: Reg, rhs: Reg) -> bool {
        match self {
            Names::Virtual if lhs.vreg.is_some() || rhs.vreg.is_some() => lhs.vreg == rhs.vreg,
            _ => lhs.unit == rhs.unit,
        }
    }

    /// The table of a `tbl` is two registers, and so may overlap one that it is not.
    fn overlap(self, lhs: Reg, rhs: Reg) -> bool {
        let holds = |whole: Reg, part: Reg| {
            (1..tables::MACHINE.class(whole.class).units)
                .any(|offset| whole.unit.is_some_and(|first| Some(first.plus(offset)) == part.unit))
        };
        self.same(lhs, rhs) || holds(lhs, rhs) || holds(rhs, lhs)
    }

    fn same_base(self, lhs: Access, rhs: Access) -> bool {
        match (lhs.base, rhs.base) {
            (Operand::Reg(lhs), Operand::Reg(rhs)) => self.same(lhs, rhs),
            (lhs, rhs) => lhs == rhs,
        }
    }

    fn writes_into(self, writer: &Inst, other: &Inst) -> bool {
        writer.defs().any(|def| other.regs().any(|reg| self.overlap(def, reg)))
    }

    /// Whether an access and another instruction may change places.
    fn commute(self, machine: &Machine, moved: &Inst, other: &Inst) -> bool {
        let (own, desc) = (machine.instr(moved.opcode), machine.instr(other.opcode));
        let are_apart = || match (Access::of(moved), Access::of(other)) {
            (Some(lhs), Some(rhs)) if self.same_base(lhs, rhs) => lhs.end() <= rhs.offset || rhs.end() <= lhs.offset,
            (Some(lhs), Some(rhs)) => lhs.base.symbol().is_some() && rhs.base.symbol().is_some(),
            _ => false,
        };
        let shares_memory = desc.may_store || desc.may_load && own.may_store;
        let is_barrier = desc.has_side_effects || desc.is_call || desc.is_terminator || desc.defs.len() > 1;
        !is_barrier
            && (!shares_memory || are_apart())
            && !self.writes_into(moved, other)
            && !self.writes_into(other, moved)
    }
}

pub(crate) fn join_neighbours(function: &mut Function, names: Names) {
    for block in function.blocks.values_mut() {
        let (insts, mut index) = (&mut block.insts, 0);
        while index < insts.len() {
            let window = &insts[index..insts.len().min(index + WINDOW + 2)];
            match find_pair(function.machine, names, window) {
                Some((pair, kept, removed)) => {
                    insts[index + kept] = pair;
                    insts.remove(index + removed);
                }
                None => index += 1,
            }
        }
    }
}

/// The pair for the first instruction and a later one, the position that it takes, and that of the other.
fn find_pair(machine: &Machine, names: Names, window: &[Inst]) -> Option<(Inst, usize, usize)> {
    let (first, opcode) = (&window[0], tables::paired(window[0].opcode)?);
    let own = Access::of(first).filter(|access| !access.mode.is_fixed)?;
    window.iter().enumerate().skip(1).find_map(|(position, second)| {
        let other = Access::of(second).filter(|other| second.opcode == first.opcode && !other.mode.is_fixed)?;
        let (low, values) = match other.offset - own.offset {
            distance if distance == own.mode.size.into() => (own, [first, second]),
            distance if -distance == own.mode.size.into() => (other, [second, first]),
            _ => return None,
        };
        if !names.same_base(own, other) || !fits_pair(low.offset, low.mode.size) || names.writes_into(first, second) {
            return None;
        }
        let passes = |moved: &Inst| window[1..position].iter().all(|between| names.commute(machine, moved, between));
        let (kept, removed) = if passes(second) { (0, position) } else { passes(first).then_some((position, 0))? };
        Some((Inst::new(opcode, values.map(|inst| inst.operands[0]).into_iter().chain(low.operands())), kept, removed))
    })
}
