//! Finds the earlier node that equals a new one.

use super::{Dag, Node, NodeId};

/// A hash table of the nodes from some index on. Older ones count as empty slots, so starting a block costs nothing.
pub(super) struct Sharing {
    /// One more than a node's index.
    slots: Vec<u32>,
    first: u32,
    count: usize,
}

impl Sharing {
    pub(super) fn new() -> Sharing {
        Sharing { slots: vec![0; 64], first: 0, count: 0 }
    }

    pub(super) fn forget_before(&mut self, first: u32) {
        (self.first, self.count) = (first, 0);
    }

    /// The node like `node`, unless that is older than `fresh`. Otherwise `node` is added to `dag`.
    #[inline]
    pub(super) fn share(&mut self, dag: &mut Dag, node: Node, args: &[NodeId], fresh: NodeId) -> NodeId {
        let at = self.find(dag, &node, args);
        match self.slots[at] {
            found if found > self.first.max(fresh.0) => return NodeId(found - 1),
            found => self.count += usize::from(found <= self.first),
        }
        let id = dag.push(node, args);
        self.slots[at] = id.0 + 1;
        if 4 * self.count > self.slots.len() {
            self.grow(dag);
        }
        id
    }

    #[inline]
    fn find(&self, dag: &Dag, node: &Node, args: &[NodeId]) -> usize {
        let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let kind = (node.op.index() as u64) << 32 | u64::from(node.ty.encode());
        let hash = args.iter().fold(mix(mix(0, kind), node.imm), |hash, arg| mix(hash, arg.0.into()));
        let is_equal = |id: NodeId| {
            (dag[id].imm, dag[id].ty, dag[id].op) == (node.imm, node.ty, node.op) && dag.args(id).iter().eq(args)
        };
        let mut at = (hash >> (64 - self.slots.len().trailing_zeros())) as usize;
        while self.slots[at] > self.first && !is_equal(NodeId(self.slots[at] - 1)) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[cold]
    fn grow(&mut self, dag: &Dag) {
        let (larger, first) = (vec![0; 4 * self.slots.len()], self.first);
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot > first) {
            let at = self.find(dag, &dag[NodeId(slot - 1)], dag.args(NodeId(slot - 1)));
            self.slots[at] = slot;
        }
    }
}
