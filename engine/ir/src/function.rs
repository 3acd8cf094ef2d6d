//! Functions and their blocks.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{AttrList, CallingConv, ConstId, Inst, InstId, Intrinsic, TypeId};

/// A block of a function. Ids follow the order of the text, and the entry is the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// A basic block: phis, other instructions, and one terminator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// `None` for a numbered block.
    pub name: Option<Box<str>>,
    pub insts: Vec<InstId>,
}

/// A parameter. Its attributes are in [`Function::attrs`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: TypeId,
    pub name: Option<Box<str>>,
}

/// A function's definition or declaration. Its name and linkage are in the [`Global`](crate::Global) around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub ret: TypeId,
    pub params: Vec<Param>,
    pub variadic: bool,
    pub calling_conv: CallingConv,
    pub attrs: AttrList,
    /// Set for every function whose name starts with `llvm.`.
    pub intrinsic: Option<Intrinsic>,
    pub gc: Option<Box<str>>,
    pub prefix: Option<ConstId>,
    pub prologue: Option<ConstId>,
    pub personality: Option<ConstId>,
    /// Empty in a declaration.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// An instruction is part of the function only while a block lists it.
    pub insts: PrimaryMap<InstId, Inst>,
}

impl Function {
    /// A declaration with the C convention and no attributes.
    pub fn new(ret: TypeId, params: impl IntoIterator<Item = TypeId>) -> Self {
        Self {
            ret,
            params: params.into_iter().map(|ty| Param { ty, name: None }).collect(),
            variadic: false,
            calling_conv: CallingConv::C,
            attrs: AttrList::default(),
            intrinsic: None,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
        }
    }

    /// Whether it has no body.
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The block where a definition starts.
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    /// A block's instructions, in order.
    pub fn block_insts(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self.blocks[block].insts.iter().map(|&id| (id, &self.insts[id]))
    }

    /// The instruction that ends a block. Only a block that is still being built has none.
    pub fn terminator(&self, block: BlockId) -> Option<&Inst> {
        self.block_insts(block).next_back().map(|(_, inst)| inst).filter(|inst| inst.kind.is_terminator())
    }

    /// Adds an instruction at the end of a block.
    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = self.insts.push(inst);
        self.blocks[block].insts.push(id);
        id
    }
}
