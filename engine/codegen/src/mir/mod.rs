//! Machine code: in SSA form with block parameters after selection, and with registers after allocation.

mod desc;
mod display;
mod footprint;
pub mod frame;
pub(crate) mod layout;
mod tails;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

pub use desc::{Class, ClassDesc, InstrDesc, Machine, Opcode, PrintMethod, Role, Unit, UnitSet};
pub use footprint::Footprint;

pub use crate::dag::BlockId;
use crate::dag::{Annex, Symbol};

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
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

pub type Operands = SmallVec<[Operand; 5]>;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub operands: Operands,
}

impl Inst {
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Inst {
        let mut inst = Inst { opcode, operands: Operands::new() };
        operands.into_iter().for_each(|operand| inst.operands.push(operand));
        inst
    }

    pub fn regs(&self) -> impl Iterator<Item = Reg> {
        self.operands.iter().filter_map(Operand::reg)
    }

    pub fn defs(&self) -> impl Iterator<Item = Reg> {
        self.regs().filter(|reg| reg.role.is_def())
    }

    pub fn uses(&self) -> impl Iterator<Item = Reg> {
        self.regs().filter(|reg| !reg.role.is_def())
    }
}

#[derive(Clone)]
pub struct Edge {
    pub target: BlockId,
    pub args: SmallVec<[Reg; 2]>,
}

/// Unless a terminator leaves it, a block goes on to its last successor.
#[derive(Clone, Default)]
pub struct Block {
    pub params: SmallVec<[VReg; 2]>,
    pub insts: Vec<Inst>,
    pub successors: SmallVec<[Edge; 2]>,
}

#[derive(Clone)]
pub struct Function {
    pub machine: &'static Machine,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The entry first. Until layout, each block follows its dominators.
    pub order: Vec<BlockId>,
    pub vregs: PrimaryMap<VReg, Class>,
    pub slots: PrimaryMap<Slot, Class>,
    pub annex: Annex,
    /// Set if the edges of the blocks are a wave's, and not those of its lanes.
    pub(crate) lanes: Option<LaneFlow>,
}

/// The edges along which the registers of one bank live. Such a register may be defined at the end of each predecessor
/// of a block, and is then read once, at the block's start.
#[derive(Clone)]
pub(crate) struct LaneFlow {
    pub(crate) bank: u8,
    pub(crate) successors: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
}

impl Function {
    pub fn new(machine: &'static Machine) -> Function {
        Function {
            machine,
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            vregs: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            annex: Annex::default(),
            lanes: None,
        }
    }

    /// A use of the whole of a new virtual register.
    pub fn new_reg(&mut self, class: Class) -> Reg {
        Reg { vreg: self.vregs.push(class).into(), unit: None, class, offset: 0, role: Role::Use }
    }

    /// A default value for each block.
    pub(crate) fn per_block<T: Clone + Default>(&self) -> SecondaryMap<BlockId, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.blocks.len());
        map
    }

    /// A default value for each virtual register.
    pub(crate) fn per_vreg<T: Clone + Default>(&self) -> SecondaryMap<VReg, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.vregs.len());
        map
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts)
    }

    pub(crate) fn inst_count(&self) -> usize {
        self.order.iter().map(|&block| self.blocks[block].insts.len()).sum()
    }

    /// The units of an operand that has its register.
    pub fn units(&self, reg: Reg) -> impl Iterator<Item = Unit> + use<> {
        let count = self.machine.class(reg.class).units;
        reg.unit.into_iter().flat_map(move |first| (0..count).map(move |offset| first.plus(offset)))
    }

    /// The two sides of one move of a `wide`, if these are the moves of its two units.
    pub fn joined_move(&self, first: &Inst, second: &Inst, wide: Class) -> Option<(Operand, Operand)> {
        let starts = self.machine.class(wide).member_set;
        let join = |side: usize| match (first.operands[side], second.operands[side]) {
            (Operand::Reg(first), Operand::Reg(second)) => (starts.contains(first.unit?)
                && second.unit? == first.unit?.plus(1))
            .then(|| Reg { class: wide, ..first }.into()),
            (start @ Operand::Slot(slot, 0), Operand::Slot(other, 1)) => (slot == other).then_some(start),
            _ => None,
        };
        (first.opcode == Opcode::MOVE && second.opcode == Opcode::MOVE).then(|| join(0).zip(join(1)))?
    }

    pub fn predecessors(&self) -> PrimaryMap<BlockId, SmallVec<[BlockId; 2]>> {
        let mut predecessors: PrimaryMap<_, SmallVec<_>> = self.blocks.keys().map(|_| SmallVec::new()).collect();
        for &block in &self.order {
            self.blocks[block].successors.iter().for_each(|edge| predecessors[edge.target].push(block));
        }
        predecessors
    }

    /// How often instructions and edges read each virtual register.
    pub fn use_counts(&self) -> SecondaryMap<VReg, u32> {
        let mut uses = self.per_vreg::<u32>();
        let mut count = |reg: &Reg| reg.vreg.map(|vreg| uses[vreg] += u32::from(!reg.role.is_def()));
        for &block in &self.order {
            for operand in self.blocks[block].insts.iter().flat_map(|inst| &inst.operands) {
                if let Operand::Reg(reg) = operand {
                    count(reg);
                }
            }
        }
        for edge in self.blocks.values().flat_map(|block| &block.successors) {
            edge.args.iter().for_each(|arg| _ = count(arg));
        }
        uses
    }

    /// Removes instructions whose only work is to define virtual registers that nothing uses.
    pub fn remove_dead_code(&mut self) {
        let (mut uses, mut dead) = (self.use_counts(), Vec::new());
        for &block in self.order.iter().rev() {
            let insts = &mut self.blocks[block].insts;
            let mut flags_read = SmallVec::<[Unit; 4]>::new();
            for (at, inst) in insts.iter().enumerate().rev() {
                let desc = self.machine.instr(inst.opcode);
                let is_needed = desc.has_effect()
                    || desc.may_load
                    || flags_read.iter().any(|unit| desc.defs.contains(unit))
                    || inst.defs().any(|def| def.vreg.expand().is_none_or(|vreg| uses[vreg] > 0));
                if !is_needed {
                    inst.uses().filter_map(|reg| reg.vreg.expand()).for_each(|vreg| uses[vreg] -= 1);
                    dead.push(at);
                    continue;
                }
                if !flags_read.is_empty() {
                    flags_read.retain(|unit| !desc.defs.contains(unit) && !desc.uses.contains(unit));
                }
                desc.uses.iter().for_each(|&unit| flags_read.push(unit));
            }
            if !dead.is_empty() {
                let mut positions = 0..;
                insts.retain(|_| positions.next().is_none_or(|at| dead.pop_if(|next| *next == at).is_none()));
            }
        }
    }
}
