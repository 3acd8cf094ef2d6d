//! Metadata. Debug information is not kept: its nodes read as empty tuples, and its attachments are dropped.

use cranelift_entity::entity_impl;

use crate::ConstId;

/// A node in [`Module::metadata`](crate::Module::metadata).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MdId(u32);
entity_impl!(MdId, "md");

/// `!{...}`. Nodes may form cycles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MdNode {
    pub distinct: bool,
    pub operands: Vec<Metadata>,
}

/// An operand of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    String(Box<[u8]>),
    Const(ConstId),
    Node(MdId),
}

impl Metadata {
    /// The text, if this is a string in UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    /// The constant, if this is one.
    pub fn as_const(&self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(*id) } else { None }
    }
}

/// The name of an attachment: an index into [`Module::metadata_kinds`](crate::Module::metadata_kinds).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MdKind(u32);
entity_impl!(MdKind, "kind");

macro_rules! common_kinds {
    ($($index:literal $name:ident $text:literal),* $(,)?) => {
        /// These have the same id in every module.
        impl MdKind {
            $(pub const $name: Self = Self($index);)*
            pub(crate) const COMMON: &[&str] = &[$($text),*];
        }
    };
}

common_kinds! {
    0 TBAA "tbaa", 1 RANGE "range", 2 NONNULL "nonnull", 3 NOUNDEF "noundef", 4 ALIGN "align", 5 FPMATH "fpmath",
    6 INVARIANT_LOAD "invariant.load", 7 PROF "prof", 8 NONTEMPORAL "nontemporal", 9 UNPREDICTABLE "unpredictable",
    10 DEREFERENCEABLE "dereferenceable", 11 LOOP "llvm.loop",
}

/// The `!name !N` pairs of an instruction or global.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments(pub smallvec::SmallVec<[(MdKind, MdId); 2]>);

impl Attachments {
    /// The node attached under this name.
    pub fn get(&self, kind: MdKind) -> Option<MdId> {
        self.0.iter().find_map(|&(attached, node)| (attached == kind).then_some(node))
    }
}
