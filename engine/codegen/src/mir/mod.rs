//! Machine code: in SSA form with block parameters after selection, and with registers after allocation.

mod dead;
mod desc;
mod display;
mod footprint;
pub mod frame;
pub(crate) mod layout;
mod operand;
mod tails;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

pub use dead::UseCounts;
pub use desc::{Class, ClassDesc, InstrDesc, Machine, Opcode, PrintMethod, Role, Unit, UnitSet};
pub use footprint::Footprint;
pub use operand::{Operand, Reg, Slot, VReg};

use crate::dag::Annex;
pub use crate::dag::BlockId;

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

impl Edge {
    /// An edge that passes nothing.
    pub fn to(target: BlockId) -> Edge {
        Edge { target, args: SmallVec::new() }
    }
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
    pub(crate) fn new(machine: &'static Machine) -> Function {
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

    /// Where each block starts in the current order, if each instruction takes what `size` says, and where the last ends.
    pub fn block_starts(&self, size: impl Fn(&Inst) -> i64) -> (SecondaryMap<BlockId, i64>, i64) {
        let (mut starts, mut here) = (self.per_block(), 0);
        for &block in &self.order {
            starts[block] = here;
            here += self.blocks[block].insts.iter().map(&size).sum::<i64>();
        }
        (starts, here)
    }

    /// Gives the successors of a block, with its jump table, to the one that now holds its end.
    pub fn move_exits(&mut self, from: BlockId, to: BlockId) {
        self.blocks[to].successors = std::mem::take(&mut self.blocks[from].successors);
        self.annex.jump_tables.iter_mut().filter(|table| table.owner == from).for_each(|table| table.owner = to);
    }

    pub fn predecessors(&self) -> PrimaryMap<BlockId, SmallVec<[BlockId; 2]>> {
        let mut predecessors: PrimaryMap<_, SmallVec<_>> = self.blocks.keys().map(|_| SmallVec::new()).collect();
        for &block in &self.order {
            self.blocks[block].successors.iter().for_each(|edge| predecessors[edge.target].push(block));
        }
        predecessors
    }
}
