//! What a function's nodes and instructions refer to by number.

use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Base, BlockId};

/// For each lane of a shuffle, the lane of its two operands side by side that it takes, if it matters.
pub type Mask = Rc<[Option<u16>]>;

/// Numbers its distinct members.
pub type Interned<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone, Default)]
pub struct Annex {
    pub(crate) masks: Interned<Mask>,
    pub runtime: Interned<Rc<str>>,
    /// The lanes of each constant in memory, and their width in bytes.
    pub(crate) pool: Interned<(Rc<[u64]>, u8)>,
    pub(crate) jump_tables: Vec<JumpTable>,
    pub stack: Vec<StackObject>,
    pub(crate) stack_align: u32,
    /// The stack pointer moves after the prologue.
    pub has_dynamic_stack: bool,
    /// Set if it does, if the frame pointer is read, or if the function's attributes ask for one.
    pub needs_frame_pointer: bool,
    /// How far the stack may grow without being touched, if the function's attributes limit that.
    pub(crate) probe_interval: Option<u64>,
    /// It calls a function like `setjmp`, after which a dead value may be read again.
    pub returns_twice: bool,
    /// The blocks that a `blockaddress` names.
    pub(crate) labels: Vec<(litdiff_ir::ConstId, BlockId)>,
}

#[derive(Clone)]
pub(crate) struct JumpTable {
    /// The block that branches through it.
    pub(crate) owner: BlockId,
    /// Indices into that block's successors.
    pub(crate) entries: Rc<[u32]>,
    /// It holds addresses, not 32-bit distances from its own start.
    pub(crate) is_absolute: bool,
}

/// Memory in or next to the frame. Sizes and offsets are in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StackObject {
    Local {
        size: u32,
        align: u32,
    },
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The arguments of a call, at the stack pointer.
    Outgoing {
        size: u32,
    },
}

impl Annex {
    /// Whether it is an object of this frame, which no other overlaps.
    pub(crate) fn is_local(&self, base: Base) -> bool {
        matches!(base, Base::Stack(index) if matches!(self.stack[index as usize], StackObject::Local { .. }))
    }

    pub fn add_to_stack(&mut self, object: StackObject) -> Base {
        self.stack.push(object);
        Base::Stack(self.stack.len() as u32 - 1)
    }
}

pub fn intern<T: Hash + Eq>(set: &mut Interned<T>, member: T) -> u32 {
    set.insert_full(member).0 as u32
}
