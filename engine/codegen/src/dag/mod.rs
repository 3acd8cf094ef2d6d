//! A function as one arena of nodes.
//!
//! The arena is append-only, so index order is topological, and each block is a contiguous range of it. Effects
//! happen in index order. Blocks take parameters in place of phis, and each follows its dominators.

mod annex;
mod builder;
mod display;
mod float;
mod fold;
mod lanes;
mod op;
mod payload;
pub(crate) mod rewrite;
mod sharing;
mod simplify;
mod value;
pub mod verify;

use std::ops::{Index, Range};

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

pub use annex::intern;
pub use annex::{Annex, Interned, JumpTable, Mask, StackObject};
pub use builder::{Builder, Expr};
pub(crate) use builder::{NoRules, Rules};
pub(crate) use fold::unroll;
pub use lanes::widened;
pub use op::{Op, OpInfo, Payload};
pub use payload::{Base, Cond, Extension, Memory, Scope, Symbol};
pub use value::{IntoValue, Value, Values};

use crate::Ty;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct NodeId(u32);
entity_impl!(NodeId, "t");

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names one block in every phase, machine code included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "bb");

/// How a node is tied to its place.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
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
    pub op: Op,
    pub ty: Ty,
    pub imm: u64,
    pub effect: Effect,
    arity: u16,
    /// The operands, or where they start in the pool if there are more.
    args: [NodeId; INLINE_ARGS],
}

impl Node {
    /// Without its operands.
    fn new(op: Op, ty: Ty, imm: u64, effect: Effect) -> Node {
        Node { op, ty, imm, effect, arity: 0, args: Default::default() }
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
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        self.nodes.clone().map(NodeId)
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.nodes.contains(&id.0)
    }
}

#[derive(Clone, Default)]
pub struct Dag {
    nodes: Vec<Node>,
    pool: Vec<NodeId>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The blocks in arena order, the entry first.
    pub order: Vec<BlockId>,
    pub annex: Annex,
}

impl Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Dag {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn args(&self, id: NodeId) -> &[NodeId] {
        let node = &self[id];
        let arity = usize::from(node.arity);
        if arity <= INLINE_ARGS { &node.args[..arity] } else { &self.pool[node.args[0].index()..][..arity] }
    }

    /// The sign-extended value of a constant, or of a vector with one constant in every lane.
    pub fn constant(&self, id: NodeId) -> Option<i64> {
        let node = &self[id];
        match node.op {
            Op::Constant => Some(node.imm as i64),
            Op::BuildVector if node.effect == Effect::Floating => {
                let (&first, rest) = self.args(id).split_first()?;
                let value = self.constant(first).filter(|_| rest.iter().all(|&lane| lane == first))?;
                Some(crate::ty::sign_extend(value as u64, node.ty.bits()))
            }
            _ => None,
        }
    }

    /// How often each node is used by what the function needs. An effect counts as a use, so 0 means dead.
    pub fn use_counts(&self) -> Vec<u32> {
        // The arguments of each parameter, as linked lists whose links count from 1.
        let (mut latest, mut passed) = (vec![0u32; self.nodes.len()], Vec::new());
        for edge in self.order.iter().flat_map(|&block| &self.blocks[block].successors) {
            for (param, &arg) in self.blocks[edge.target].params.iter().zip(&edge.args) {
                passed.push((arg, latest[param.index()]));
                latest[param.index()] = passed.len() as u32;
            }
        }
        let mut uses = vec![0; self.nodes.len()];
        // Nodes that the backward sweep had passed when a loop turned out to need them.
        let mut pending = Vec::new();
        for swept in self.ids().rev() {
            uses[swept.index()] += u32::from(self[swept].effect == Effect::Writes);
            let mut next = (uses[swept.index()] > 0).then_some(swept);
            while let Some(id) = next {
                let mut count = |used: NodeId| {
                    uses[used.index()] += 1;
                    if used > swept && uses[used.index()] == 1 {
                        pending.push(used);
                    }
                };
                self.args(id).iter().copied().for_each(&mut count);
                let mut link = latest[id.index()];
                while link > 0 {
                    count(passed[link as usize - 1].0);
                    link = passed[link as usize - 1].1;
                }
                next = pending.pop();
            }
        }
        uses
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    fn push(&mut self, node: Node, operands: &[NodeId]) -> NodeId {
        let start = NodeId(self.pool.len() as u32);
        let args = std::array::from_fn(|at| {
            if operands.len() <= INLINE_ARGS { *operands.get(at).unwrap_or(&start) } else { start }
        });
        if operands.len() > INLINE_ARGS {
            self.pool.extend_from_slice(operands);
        }
        self.nodes.push(Node { arity: operands.len() as u16, args, ..node });
        NodeId(self.nodes.len() as u32 - 1)
    }
}

/// Lends `items`, mapped, to `user`. Nearly all lists are short, and then this makes no container.
#[inline]
fn with_mapped<T: Copy, U, R>(items: &[T], map: impl Fn(T) -> U, user: impl FnOnce(&[U]) -> R) -> R {
    let (short, long): ([U; INLINE_ARGS], Vec<U>);
    user(match items.len() {
        0 => &[],
        count @ ..=INLINE_ARGS => {
            short = std::array::from_fn(|at| map(items[at.min(count - 1)]));
            &short[..count]
        }
        _ => {
            long = items.iter().copied().map(map).collect();
            &long
        }
    })
}
