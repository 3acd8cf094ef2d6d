//! Which blocks lie on every path to which others.

use cranelift_entity::EntityRef;

use crate::{BlockId, Cfg};

/// The dominator tree, with constant-time queries.
pub(super) struct Dominators {
    /// Each reachable block's subtree, as a range of pre-order numbers.
    subtree: Vec<Option<(u32, u32)>>,
}

impl Dominators {
    /// The dominators of the graph's reachable blocks.
    pub(super) fn new(cfg: &Cfg) -> Self {
        let idom = immediate_dominators(cfg);
        let mut size = vec![1; idom.len()];
        for rank in (1..idom.len()).rev() {
            size[idom[rank]] += size[rank];
        }
        let mut tree = Self { subtree: vec![None; cfg.rank.len()] };
        let mut next_child = vec![0; idom.len()];
        for (rank, block) in cfg.reverse_post_order().iter().enumerate() {
            let start = next_child[idom[rank]];
            next_child[idom[rank]] += size[rank];
            next_child[rank] = start + 1;
            tree.subtree[block.index()] = Some((start, start + size[rank]));
        }
        tree
    }

    /// Whether every path from the entry to `block` passes `dominator`. That holds for any unreachable `block`.
    pub(super) fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let Some((number, _)) = self.subtree[block.index()] else { return true };
        self.subtree[dominator.index()].is_some_and(|(start, end)| (start..end).contains(&number))
    }
}

/// Cooper, Harvey and Kennedy's iteration, on ranks in reverse post-order.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut idom: Vec<usize> =
        (0..cfg.reverse_post_order().len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.reverse_post_order().iter().enumerate().skip(1) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn dominators_match_their_definition() {
        let mut state = 1u64;
        let mut random = |bound: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        for _ in 0..200 {
            let block = |n| format!("b{n}: br i1 undef, label %b{}, label %b{}\n", 1 + random(8), 1 + random(8));
            let module =
                Module::read(format!("define void @f() {{ {} }}", (0..9).map(block).collect::<String>())).unwrap();
            let (.., f) = module.functions().next().unwrap();
            let cfg = Cfg::new(f);
            let dominators = Dominators::new(&cfg);
            for removed in f.blocks.keys() {
                let (mut reached, mut pending) = (vec![], vec![f.entry()]);
                while let Some(block) = pending.pop() {
                    if block != removed && !reached.contains(&block) {
                        reached.push(block);
                        pending.extend(cfg.successors(block));
                    }
                }
                for block in f.blocks.keys() {
                    assert_eq!(dominators.dominates(removed, block), !reached.contains(&block), "{module}");
                }
            }
        }
    }
}
