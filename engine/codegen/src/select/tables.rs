//! The form that TableGen compiles patterns to.

use std::ops::Range;

use smallvec::SmallVec;

use super::Matched;
use crate::Ty;
use crate::dag::{NodeId, Op, Symbol};
use crate::mir::{Class, Opcode, Operand, Unit};

/// One check of a pattern. Matching keeps a list of pieces, the root first; a `u8` is an index into that list.
#[derive(Clone, Copy)]
pub enum Step {
    /// Adds that operand of the node, which has that type unless it is `void`.
    Operand(u8, u8, Ty),
    /// Adds the node's immediate.
    Immediate(u8),
    /// Adds what that complex pattern makes of the node, given the node's user.
    Complex {
        node: u8,
        user: u8,
        pattern: u16,
    },
    Op(u8, Op),
    /// The node is this constant, in every lane.
    Constant(u8, i64),
    ImmediateIs(u8, u64),
    Same(u8, u8),
    Test(u8, u16),
    /// The node may be computed again as part of the root.
    Repeatable(u8),
    /// The node may move into the root: it is a load or leads to one, so it must not be computed twice.
    Movable(u8),
}

/// One step of building the result, on a stack of operands.
#[derive(Clone, Copy)]
pub enum Emit {
    /// Pushes the piece: a node's register, or an operand as it is.
    Piece(u8),
    /// Pushes a constant's value.
    Value(u8),
    Transformed(u8, u16),
    Imm(i64),
    Physical(Class, Unit),
    Taken,
    /// Pushes the root's symbol in the constant pool.
    Pooled,
    /// Has the flags hold that piece.
    NeedsFlags(u8),
    /// Replaces so many inputs by the instruction's first result.
    Inst(Opcode, u8),
    /// Emits the instruction, with so many inputs, once the next has its own inputs in registers.
    Flags(Opcode, u8),
    Part(Class, u8),
    Fit(Class),
    Sequence(Class, u8),
    Undefined(Class),
}

/// What a pattern asks of its root's first two operands, which rules out most patterns at a glance.
pub struct Shape {
    /// The [`Op::index`] of each, in 16 bits.
    pub operations: u32,
    /// Which of the two matter.
    pub mask: u32,
}

impl Shape {
    pub(crate) fn fits(&self, operations: u32) -> bool {
        operations & self.mask == self.operations
    }
}

pub struct Pattern {
    /// One bit for each subtarget predicate that must hold.
    pub requires: u128,
    pub steps: Range<u32>,
    pub emits: Range<u32>,
    /// The index of the definition in [`Selector::sources`]. Its variants share it.
    pub source: u32,
}

/// What a complex pattern makes of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Node(NodeId),
    Operand(Operand),
}

impl From<Symbol> for Piece {
    fn from(symbol: Symbol) -> Piece {
        Piece::Operand(Operand::Symbol(symbol))
    }
}

impl Piece {
    /// An absent operand, such as the index of an address that has none.
    pub const NONE: Piece = Piece::Operand(Operand::Imm(0));

    pub fn imm(imm: i64) -> Piece {
        Piece::Operand(Operand::Imm(imm))
    }
}

pub type Pieces = SmallVec<[Piece; 5]>;
pub type Test = fn(Matched<'_>) -> bool;
pub type Transform = fn(Matched<'_>, i64) -> i64;
pub type ComplexPattern = fn(Matched<'_>, Matched<'_>) -> Option<Pieces>;

pub struct Selector {
    /// Sorted by root operation, then by types, then best first.
    pub patterns: &'static [Pattern],
    pub shapes: &'static [Shape],
    /// The runs of them that have one operation and the same types: the root's, and its first operand's or `void` for
    /// any.
    pub groups: &'static [([Ty; 2], Range<u32>)],
    /// Where the groups of each operation start, and where the last ones end.
    pub starts: &'static [u32],
    pub steps: &'static [Step],
    pub emits: &'static [Emit],
    pub tests: &'static [Test],
    pub transforms: &'static [Transform],
    pub complex_patterns: &'static [ComplexPattern],
    /// The place and the text of each definition, one on each line.
    pub sources: &'static str,
}

impl Selector {
    #[cfg(test)]
    pub(crate) const EMPTY: Selector = Selector {
        patterns: &[],
        shapes: &[],
        groups: &[],
        starts: &[],
        steps: &[],
        emits: &[],
        tests: &[],
        transforms: &[],
        complex_patterns: &[],
        sources: "",
    };

    /// The patterns for a root, best first.
    pub(crate) fn candidates(&self, op: Op, ty: Ty, first_operand: Ty) -> Range<usize> {
        let groups = &self.groups[self.starts[op.index()] as usize..self.starts[op.index() + 1] as usize];
        let group =
            groups.iter().find(|&&([root, first], _)| root == ty && (first == Ty::VOID || first == first_operand));
        group.map_or(0..0, |(_, run)| run.start as usize..run.end as usize)
    }

    pub(crate) fn steps(&self, pattern: &Pattern) -> &'static [Step] {
        &self.steps[pattern.steps.start as usize..pattern.steps.end as usize]
    }

    pub(crate) fn emits(&self, pattern: &Pattern) -> &'static [Emit] {
        &self.emits[pattern.emits.start as usize..pattern.emits.end as usize]
    }
}
