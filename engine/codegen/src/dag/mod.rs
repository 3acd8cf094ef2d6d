//! A function as one arena of nodes.
//!
//! The arena is append-only, so index order is topological, and each block is a contiguous range of it. Effects
//! happen in index order. Blocks take parameters in place of phis, and each follows its dominators.

mod annex;
mod builder;
mod cond;
mod constants;
mod display;
mod expr;
mod float;
mod fold;
mod lanes;
mod memory;
mod op;
mod symbol;
mod temporaries;

pub(crate) mod rewrite;
mod sharing;
mod simplify;
mod value;
pub mod verify;

use std::ops::{Index, Range};

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

pub(crate) use annex::JumpTable;
pub use annex::{Annex, Interned, Mask, StackObject, intern};
pub use builder::Builder;
pub use cond::Cond;
pub use expr::Expr;
pub(crate) use expr::{NoRules, Rules};
pub(crate) use fold::unroll;
pub use lanes::widened;
pub use memory::{Extension, Memory, Scope};
pub use op::{Op, OpInfo, Payload};
pub use symbol::{Base, Symbol};
pub use value::{IntoValue, Value, Values};

use crate::Ty;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct NodeId(u32);
entity_impl!(NodeId, "t");

impl NodeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names one block in every phase, machine code included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "bb");

/// How a node is tied to its place.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Effect {
    /// The same in every block: a constant, or a vector of them.
    Floating,
    Pure,
    /// Must not move across a `Writes`.
    Reads,
    /// Kept even if unused, and kept in order.
    Writes,
}

const INLINE_ARGS: usize = 3;

#[derive(Clone, Copy)]
pub struct Node {
    pub(crate) op: Op,
    pub(crate) ty: Ty,
    pub(crate) imm: u64,
    pub(crate) effect: Effect,
    arity: u16,
    /// The operands, or where they start in the pool if there are more. The rest are 0.
    args: [NodeId; INLINE_ARGS],
}

impl Node {
    /// Without its operands.
    fn new(op: Op, ty: Ty, imm: u64, effect: Effect) -> Node {
        Node { op, ty, imm, effect, arity: 0, args: Default::default() }
    }

    fn is_long(&self) -> bool {
        usize::from(self.arity) > INLINE_ARGS
    }
}

#[derive(Clone, Default)]
pub struct Block {
    nodes: Range<u32>,
    pub params: SmallVec<[NodeId; 2]>,
    pub successors: SmallVec<[Edge; 2]>,
}

#[derive(Clone)]
pub struct Edge {
    pub target: BlockId,
    pub args: SmallVec<[NodeId; 2]>,
}

impl Edge {
    /// To a block without parameters.
    pub fn to(target: BlockId) -> Edge {
        Edge { target, args: SmallVec::new() }
    }
}

impl Block {
    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        self.nodes.clone().map(NodeId)
    }

    pub(crate) fn contains(&self, id: NodeId) -> bool {
        self.nodes.contains(&id.0)
    }
}

#[derive(Clone, Default)]
pub struct Dag {
    nodes: Vec<Node>,
    pool: Vec<NodeId>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    /// The blocks in arena order, the entry first.
    pub(crate) order: Vec<BlockId>,
    pub(crate) annex: Annex,
}

impl Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Dag {
    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many nodes there can be before the arena grows.
    pub(crate) fn capacity(&self) -> usize {
        self.nodes.capacity()
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub(crate) fn args(&self, id: NodeId) -> &[NodeId] {
        self.args_of(&self[id])
    }

    #[inline]
    pub(crate) fn args_of<'a>(&'a self, node: &'a Node) -> &'a [NodeId] {
        let arity = usize::from(node.arity);
        if node.is_long() { &self.pool[node.args[0].index()..][..arity] } else { &node.args[..arity] }
    }

    /// The sign-extended value of a constant, or of a vector with one constant in every lane.
    #[inline]
    pub(crate) fn constant(&self, id: NodeId) -> Option<i64> {
        let node = &self[id];
        match node.op {
            Op::Constant => Some(node.imm as i64),
            Op::BuildVector => self.splat_constant(node),
            _ => None,
        }
    }

    #[inline(never)]
    fn splat_constant(&self, vector: &Node) -> Option<i64> {
        let (&first, rest) = self.args_of(vector).split_first().filter(|_| vector.effect == Effect::Floating)?;
        let value = self.constant(first).filter(|_| rest.iter().all(|&lane| lane == first))?;
        Some(crate::ty::sign_extend(value as u64, vector.ty.bits()))
    }

    /// How often each node is used by what the function needs. An effect counts as a use, so 0 means dead.
    pub(crate) fn use_counts(&self) -> Vec<u32> {
        // The arguments of each parameter, as linked lists whose links count from 1.
        let (mut latest, mut passed) = (vec![0u32; self.nodes.len()], Vec::new());
        for &block in &self.order {
            for edge in self.blocks[block].successors.iter().filter(|edge| !edge.args.is_empty()) {
                for (param, &arg) in self.blocks[edge.target].params.iter().zip(&edge.args) {
                    passed.push((arg, latest[param.index()]));
                    latest[param.index()] = passed.len() as u32;
                }
            }
        }
        let mut uses = vec![0; self.nodes.len()];
        let mut pending = Vec::new();
        for (swept, node) in self.nodes.iter().enumerate().rev() {
            uses[swept] += u32::from(node.effect == Effect::Writes);
            if uses[swept] == 0 {
                continue;
            }
            if node.op != Op::Param {
                match *self.args_of(node) {
                    [] => {}
                    [only] => uses[only.index()] += 1,
                    [first, second] => [first, second].into_iter().for_each(|arg| uses[arg.index()] += 1),
                    ref args => args.iter().for_each(|arg| uses[arg.index()] += 1),
                }
                continue;
            }
            // A loop may turn out to need nodes that the sweep has passed.
            pending.push(NodeId(swept as u32));
            while let Some(id) = pending.pop() {
                let mut count = |used: NodeId| {
                    uses[used.index()] += 1;
                    if used.index() > swept && uses[used.index()] == 1 {
                        pending.push(used);
                    }
                };
                self.args(id).iter().copied().for_each(&mut count);
                let mut link = latest[id.index()];
                while link > 0 {
                    count(passed[link as usize - 1].0);
                    link = passed[link as usize - 1].1;
                }
            }
        }
        uses
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// `node` with these operands. If they are many, they are now the last of the pool.
    #[inline]
    fn with_args(&mut self, node: Node, args: &[Value<'_>]) -> Node {
        let (arity, none) = (args.len() as u16, NodeId(0));
        let args = match args {
            [] => [none; INLINE_ARGS],
            [first] => [first.id(), none, none],
            [first, second] => [first.id(), second.id(), none],
            [first, second, third] => [first.id(), second.id(), third.id()],
            _ => [self.add_to_pool(args), none, none],
        };
        Node { arity, args, ..node }
    }

    #[inline(never)]
    fn add_to_pool(&mut self, args: &[Value<'_>]) -> NodeId {
        self.pool.extend(args.iter().map(|arg| arg.id()));
        NodeId((self.pool.len() - args.len()) as u32)
    }

    #[inline]
    fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }
}
