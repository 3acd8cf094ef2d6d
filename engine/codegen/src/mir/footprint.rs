//! What allocated instructions read and write, for targets that reorder them.

use std::ops::BitOrAssign;

use super::{Inst, Machine, Reg, UnitSet};

#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub reads: UnitSet,
    pub writes: UnitSet,
    pub loads: bool,
    pub stores: bool,
}

impl Footprint {
    pub fn of(machine: &Machine, inst: &Inst) -> Footprint {
        let desc = machine.instr(inst.opcode);
        let units = |regs: &mut dyn Iterator<Item = Reg>, unnamed| {
            let mut set = UnitSet::of(unnamed);
            let named =
                regs.flat_map(|reg| (0..machine.class(reg.class).units).filter_map(move |at| Some(reg.unit?.plus(at))));
            named.for_each(|unit| set.insert(unit));
            set
        };
        let (reads, writes) = (units(&mut inst.uses(), desc.uses), units(&mut inst.defs(), desc.defs));
        Footprint { reads, writes, loads: desc.may_load, stores: desc.may_store }
    }

    /// Whether the two may change places.
    pub fn commutes_with(&self, other: &Footprint) -> bool {
        (self.writes & (other.reads | other.writes) | self.reads & other.writes).is_empty()
            && !(self.stores && (other.loads || other.stores) || self.loads && other.stores)
    }
}

impl BitOrAssign for Footprint {
    fn bitor_assign(&mut self, other: Footprint) {
        (self.reads, self.writes) = (self.reads | other.reads, self.writes | other.writes);
        self.loads |= other.loads;
        self.stores |= other.stores;
    }
}
