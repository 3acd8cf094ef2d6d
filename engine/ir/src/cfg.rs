//! Control-flow graphs.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::{BlockId, Function};

const UNREACHABLE: u32 = u32::MAX;

/// The edges between a function's blocks.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Vec<SmallVec<[BlockId; 4]>>,
    predecessors: Vec<SmallVec<[BlockId; 4]>>,
    order: Vec<BlockId>,
    /// Each block's index in `order`.
    pub(crate) rank: Vec<u32>,
}

impl Cfg {
    /// The graph of a function as it is now.
    pub fn new(function: &Function) -> Self {
        let len = function.blocks.len();
        let lists = || (0..len).map(|_| SmallVec::<[BlockId; 4]>::new()).collect::<Vec<_>>();
        let (mut successors, mut predecessors) = (lists(), lists());
        for block in function.blocks.keys() {
            let Some(terminator) = function.terminator(block) else { continue };
            terminator.kind.for_each_successor(|target| {
                if predecessors[target.index()].last() != Some(&block) {
                    predecessors[target.index()].push(block);
                    successors[block.index()].push(target);
                }
            });
        }
        let mut order = post_order(&successors);
        order.reverse();
        let mut rank = vec![UNREACHABLE; len];
        for (index, block) in order.iter().enumerate() {
            rank[block.index()] = index as u32;
        }
        Self { successors, predecessors, order, rank }
    }

    /// The blocks that `block` branches to, each once, in the order of the text.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.index()]
    }

    /// The blocks that branch to `block`, each once and in ascending order. Unreachable ones are included.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.order
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block.index()] != UNREACHABLE
    }
}

/// Successors are taken last to first, so that the reversed order follows the text where it can.
fn post_order(successors: &[SmallVec<[BlockId; 4]>]) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(successors.len());
    let mut seen = vec![false; successors.len()];
    let Some(first) = successors.first() else { return order };
    seen[0] = true;
    let mut stack = vec![(BlockId::new(0), first.iter())];
    while let Some((block, rest)) = stack.last_mut() {
        match rest.rfind(|next| !seen[next.index()]) {
            Some(&next) => {
                seen[next.index()] = true;
                stack.push((next, successors[next.index()].iter()));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}
