//! Control-flow graphs and dominators.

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
    rank: Vec<u32>,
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

/// The dominator tree, with constant-time queries.
#[derive(Clone, Debug)]
pub struct Dominators {
    parent: Vec<Option<BlockId>>,
    /// Each reachable block's subtree, as a range of pre-order numbers.
    subtree: Vec<Option<(u32, u32)>>,
}

impl Dominators {
    /// The dominators of the graph's reachable blocks.
    pub fn new(cfg: &Cfg) -> Self {
        let idom = immediate_dominators(cfg);
        let mut size = vec![1; idom.len()];
        for rank in (1..idom.len()).rev() {
            size[idom[rank]] += size[rank];
        }
        let mut tree = Self { parent: vec![None; cfg.rank.len()], subtree: vec![None; cfg.rank.len()] };
        let mut next_child = vec![0; idom.len()];
        for (rank, block) in cfg.order.iter().enumerate() {
            let start = next_child[idom[rank]];
            next_child[idom[rank]] += size[rank];
            next_child[rank] = start + 1;
            tree.subtree[block.index()] = Some((start, start + size[rank]));
            tree.parent[block.index()] = (rank > 0).then(|| cfg.order[idom[rank]]);
        }
        tree
    }

    /// The closest strict dominator; `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.parent[block.index()]
    }

    /// Whether every path from the entry to `block` passes `dominator`. That holds for any unreachable `block`.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let Some((number, _)) = self.subtree[block.index()] else { return true };
        self.subtree[dominator.index()].is_some_and(|(start, end)| (start..end).contains(&number))
    }
}

/// Cooper, Harvey and Kennedy's iteration, on ranks in reverse post-order.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut idom: Vec<usize> = (0..cfg.order.len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            // Late predecessors first: the common ancestor then only climbs, where many exits join one block.
            let ranks = cfg.predecessors(block).iter().rev().map(|block| cfg.rank[block.index()] as usize);
            let known = ranks.filter(|&rank| idom.get(rank).is_some_and(|&parent| parent != UNKNOWN));
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = idom[a] } else { b = idom[b] }
                }
                a
            });
            let common = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut idom[rank], common) != common;
        }
    }
    idom
}
