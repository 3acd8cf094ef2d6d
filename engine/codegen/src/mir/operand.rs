//! What instructions read and write.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use super::{BlockId, Class, Role, Unit};
use crate::dag::{Cond, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// A place in memory for a spilled value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// A register operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Reg {
    /// Absent for a register that the allocator does not manage.
    pub vreg: PackedOption<VReg>,
    /// Before allocation, the register that it is fixed to; afterwards, the one that it has.
    pub unit: Option<Unit>,
    /// How the instruction sees it, which may be part of the virtual register.
    pub class: Class,
    /// Where that part starts, in units.
    pub offset: u8,
    pub role: Role,
}

impl Reg {
    pub fn physical(class: Class, unit: Unit, role: Role) -> Reg {
        Reg { vreg: None.into(), unit: Some(unit), class, offset: 0, role }
    }

    pub fn with_role(self, role: Role) -> Reg {
        Reg { role, ..self }
    }

    /// The `class` that starts `offset` units into this.
    pub fn part(self, class: Class, offset: u8) -> Reg {
        Reg { class, offset: self.offset + offset, unit: self.unit.map(|unit| unit.plus(offset)), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    Reg(Reg),
    Imm(i64),
    Symbol(Symbol),
    /// An index into the block's successors, until layout makes it a `Block`.
    Successor(u32),
    Block(BlockId),
    /// One unit's worth of a slot.
    Slot(Slot, u8),
}

impl Operand {
    /// A register that the allocator does not manage, as an input.
    pub fn read(class: Class, unit: Unit) -> Operand {
        Reg::physical(class, unit, Role::Use).into()
    }

    /// The same as a result.
    pub fn written(class: Class, unit: Unit) -> Operand {
        Reg::physical(class, unit, Role::Def).into()
    }

    /// A register under the name of another class. Anything else stays.
    pub fn with_class(self, class: Class) -> Operand {
        self.reg().map_or(self, |reg| Reg { class, ..reg }.into())
    }

    /// A register in another role. Anything else stays.
    pub fn with_role(self, role: Role) -> Operand {
        self.reg().map_or(self, |reg| reg.with_role(role).into())
    }

    pub fn reg(&self) -> Option<Reg> {
        match *self {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// The first unit of a register that has been allocated.
    pub fn unit(&self) -> Option<Unit> {
        self.reg()?.unit
    }

    /// The same, for an operand that its instruction says is a register.
    pub fn allocated(&self) -> Unit {
        self.unit().expect("allocation gives each register operand a unit")
    }

    pub fn symbol(&self) -> Option<Symbol> {
        match *self {
            Operand::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn imm(&self) -> Option<i64> {
        match *self {
            Operand::Imm(imm) => Some(imm),
            _ => None,
        }
    }

    /// The same, or 0 for an operand that is no number.
    pub fn number(&self) -> i64 {
        self.imm().unwrap_or(0)
    }

    /// The condition that a number stands for.
    pub fn cond(&self) -> Cond {
        Cond::decode(self.number() as u64)
    }
}

impl From<Cond> for Operand {
    fn from(cond: Cond) -> Operand {
        Operand::Imm(cond as i64)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}
