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
        Sharing { slots: vec![0; 128], first: 0, count: 0 }
    }

    pub(super) fn forget_before(&mut self, first: u32) {
        (self.first, self.count) = (first, 0);
    }

    /// The node like `node`, unless that is older than `fresh`. Otherwise `node` is added to `dag`.
    #[inline(always)]
    pub(super) fn share(&mut self, dag: &mut Dag, node: &Node, fresh: NodeId) -> NodeId {
        if node.is_long() {
            return self.share_long(dag, node, fresh);
        }
        let is_equal =
            |other: &Node| other.args == node.args && other.arity == node.arity && is_same_operation(other, node);
        let at = self.probe(dag, hash(node, &node.args), is_equal);
        self.take(at, dag, node, fresh)
    }

    #[inline(never)]
    fn share_long(&mut self, dag: &mut Dag, node: &Node, fresh: NodeId) -> NodeId {
        let (count, args) = (dag.node_count(), dag.args_of(node));
        let is_equal = |other: &Node| is_same_operation(other, node) && dag.args_of(other) == args;
        let id = self.take(self.probe(dag, hash(node, args), is_equal), dag, node, fresh);
        if dag.node_count() == count {
            dag.pool.truncate(node.args[0].index());
        }
        id
    }

    #[inline(always)]
    fn probe(&self, dag: &Dag, hash: usize, is_equal: impl Fn(&Node) -> bool) -> usize {
        let mut at = hash & (self.slots.len() - 1);
        while self.slots[at] > self.first && !is_equal(&dag[NodeId(self.slots[at] - 1)]) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline(always)]
    fn take(&mut self, at: usize, dag: &mut Dag, node: &Node, fresh: NodeId) -> NodeId {
        let found = self.slots[at];
        if found > self.first.max(fresh.0) {
            return NodeId(found - 1);
        }
        self.slots[at] = dag.node_count() as u32 + 1;
        self.count += usize::from(found <= self.first);
        let id = dag.push(*node);
        if 4 * self.count > self.slots.len() {
            self.grow(dag);
        }
        id
    }

    #[cold]
    fn grow(&mut self, dag: &Dag) {
        let (larger, first) = (vec![0; 4 * self.slots.len()], self.first);
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot > first) {
            let node = &dag[NodeId(slot - 1)];
            let args = if node.is_long() { dag.args_of(node) } else { &node.args };
            let at = self.probe(dag, hash(node, args), |_| false);
            self.slots[at] = slot;
        }
    }
}

#[inline(always)]
fn is_same_operation(first: &Node, second: &Node) -> bool {
    first.imm == second.imm && first.ty == second.ty && first.op == second.op
}

#[inline(always)]
fn hash(node: &Node, args: &[NodeId]) -> usize {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, word: u64| (hash.rotate_left(32) ^ word).wrapping_mul(SPREAD);
    let operation = mix(node.imm, u64::from(node.ty.encode()) << 20 ^ node.op.index() as u64);
    let triples = args.chunks(3).map(|args| args.iter().fold(0, |word, arg| word << 20 ^ u64::from(arg.0)));
    (triples.fold(operation, mix) >> 36) as usize
}
