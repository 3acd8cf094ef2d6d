//! Registers and instructions as a target's `.td` files describe them.

use std::ops::{BitAnd, BitOr, Not};

use super::Operand;
use crate::print::Printer;
use crate::select::tables::Selector;

/// The smallest part of a register file that can be allocated. A register is named by its first unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Unit(pub u16);

impl Unit {
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn plus(self, offset: u8) -> Unit {
        Unit(self.0 + u16::from(offset))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct UnitSet(pub [u64; UnitSet::WORDS]);

impl UnitSet {
    pub(crate) const WORDS: usize = 6;

    pub const fn of(units: &[Unit]) -> UnitSet {
        let (mut set, mut index) = ([0; Self::WORDS], 0);
        while index < units.len() {
            set[units[index].0 as usize / 64] |= 1 << (units[index].0 % 64);
            index += 1;
        }
        UnitSet(set)
    }

    pub fn contains(&self, unit: Unit) -> bool {
        self.0[unit.index() / 64] >> (unit.0 % 64) & 1 != 0
    }

    pub fn insert(&mut self, unit: Unit) {
        self.0[unit.index() / 64] |= 1 << (unit.0 % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.0 == [0; Self::WORDS]
    }

    /// The units that lie `offset` before a member.
    pub(crate) fn before(self, offset: u8) -> UnitSet {
        if offset == 0 {
            return self;
        }
        let pair = |word: usize| u128::from(self.0[word]) | u128::from(*self.0.get(word + 1).unwrap_or(&0)) << 64;
        UnitSet(std::array::from_fn(|word| (pair(word) >> offset) as u64))
    }
}

impl BitAnd for UnitSet {
    type Output = UnitSet;

    fn bitand(self, other: UnitSet) -> UnitSet {
        UnitSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for UnitSet {
    type Output = UnitSet;

    fn bitor(self, other: UnitSet) -> UnitSet {
        UnitSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for UnitSet {
    type Output = UnitSet;

    fn not(self) -> UnitSet {
        UnitSet(self.0.map(|word| !word))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Class(pub u8);

/// Registers of one bank, width and alignment.
pub struct ClassDesc {
    pub name: &'static str,
    pub bank: u8,
    pub units: u8,
    pub bytes: u8,
    /// The class of one unit: this one, unless it has several.
    pub unit_class: Class,
    /// In the order that the allocator tries them.
    pub members: &'static [Unit],
    pub member_set: UnitSet,
    pub lowest: Unit,
    /// One for each unit from the lowest member to the highest.
    pub names: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Opcode(pub u16);

/// Every target's table starts with these.
impl Opcode {
    /// Defines its first operand as the others, side by side. With one other it is a plain copy.
    pub const COPY: Opcode = Opcode(0);
    /// Defines its operands without any code: a function's arguments, or an undefined value.
    pub const DEFINE: Opcode = Opcode(1);
    /// The allocator's transfer of one unit to the first operand from the second. Either may be a slot, not both.
    pub const MOVE: Opcode = Opcode(2);
    /// A directive for the unwinder, made from a [`Cfi`](super::frame::Cfi).
    pub const CFI: Opcode = Opcode(3);
}

/// What an instruction does with a register operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Role {
    Use,
    /// Read from the register of the definition with this operand index.
    Tied(u8),
    Def,
    /// Written before all inputs are read.
    EarlyDef,
}

impl Role {
    pub fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef)
    }
}

pub struct InstrDesc {
    pub name: &'static str,
    /// A NUL and two more bytes, which count from `0`, stand for an operand: its index, and 1 + that of its print method.
    pub asm: &'static str,
    /// The results and then the inputs. One that is no register has no class.
    pub operands: &'static [(Role, Option<Class>)],
    pub defs: &'static [Unit],
    pub uses: &'static [Unit],
    pub latency: u16,
    pub may_load: bool,
    pub may_store: bool,
    pub has_side_effects: bool,
    pub is_terminator: bool,
    pub is_barrier: bool,
    pub is_return: bool,
    pub is_call: bool,
    pub is_commutable: bool,
    pub is_rematerializable: bool,
    pub is_pseudo: bool,
}

impl InstrDesc {
    /// The row of an opcode that the engine itself handles.
    pub const fn generic(name: &'static str) -> InstrDesc {
        InstrDesc {
            name,
            asm: "",
            operands: &[],
            defs: &[],
            uses: &[],
            latency: 1,
            may_load: false,
            may_store: false,
            has_side_effects: false,
            is_terminator: false,
            is_barrier: false,
            is_return: false,
            is_call: false,
            is_commutable: false,
            is_rematerializable: false,
            is_pseudo: false,
        }
    }

    pub fn result_count(&self) -> usize {
        self.operands.iter().take_while(|(role, _)| role.is_def()).count()
    }

    /// Whether it must stay even if its results are unused.
    pub fn has_effect(&self) -> bool {
        self.may_store || self.has_side_effects || self.is_terminator || self.is_call
    }
}

/// Prints the operand that the slice starts with.
pub type PrintMethod = fn(&mut Printer<'_>, &[Operand]);

/// All that is generated from a target's `.td` files.
pub struct Machine {
    pub unit_count: u16,
    pub classes: &'static [ClassDesc],
    pub instrs: &'static [InstrDesc],
    pub print_methods: &'static [PrintMethod],
    pub selector: Selector,
}

impl Machine {
    pub fn class(&self, class: Class) -> &'static ClassDesc {
        &self.classes[usize::from(class.0)]
    }

    pub fn instr(&self, opcode: Opcode) -> &'static InstrDesc {
        &self.instrs[usize::from(opcode.0)]
    }

    /// How `class` spells the register that starts at `unit`.
    pub(crate) fn register_name(&self, class: Class, unit: Unit) -> Option<&'static str> {
        let class = self.class(class);
        class.names.get(unit.index().wrapping_sub(class.lowest.index())).copied().filter(|name| !name.is_empty())
    }
}
