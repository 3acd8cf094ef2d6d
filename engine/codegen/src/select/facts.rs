//! What selection knows about the nodes of a function.

use std::cell::{Cell, OnceCell, RefCell};

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::Matched;
use crate::combine::known::KnownBits;
use crate::dag::{Annex, Dag, Edge, Effect, Node, NodeId, Op, OpInfo};
use crate::{Target, Ty};

pub(crate) struct Facts<'a> {
    pub(super) dag: &'a Dag,
    pub(super) uses: Vec<u32>,
    pub(super) divergent: Vec<bool>,
    /// Whether it has an effect, or a pattern that has been chosen wants it in a register.
    pub(super) needed: Vec<Cell<bool>>,
    /// The first node of each node's block.
    pub(super) block_start: Vec<NodeId>,
    /// How many writes come before each node.
    pub(super) writes: Vec<u32>,
    /// For each node, whether it may follow one of the target's [`Target::may_change_global_memory`].
    pub(super) follows_change: OnceCell<Vec<bool>>,
    pub(super) known: RefCell<KnownBits>,
    pub(super) target: &'a dyn Target,
    pub(super) annex: RefCell<Annex>,
    /// The root of the pattern that is being tried.
    pub(super) root: Cell<NodeId>,
    /// Links each node that sets flags with the one whose value its instruction may give, and back.
    pub(super) twins: SecondaryMap<NodeId, PackedOption<NodeId>>,
    /// For flags, the node at which they are set, if there is only one such place.
    places: Vec<Cell<PackedOption<NodeId>>>,
}

impl<'a> Facts<'a> {
    /// Each live parameter at the end of `edge`, with its argument.
    pub(super) fn passed_along(&self, edge: &Edge) -> impl Iterator<Item = (NodeId, NodeId)> {
        let pairs = self.dag.blocks[edge.target].params.iter().copied().zip(edge.args.iter().copied());
        pairs.filter(|(param, _)| self.uses[param.index()] > 0)
    }

    pub(crate) fn new(dag: &'a Dag, target: &'a dyn Target) -> Self {
        let (mut block_start, mut count) = (Vec::with_capacity(dag.node_count()), 0);
        for nodes in dag.order.iter().map(|&block| dag.blocks[block].nodes()) {
            block_start.extend(std::iter::repeat_n(NodeId::from_u32(block_start.len() as u32), nodes.len()));
        }
        let count_before = |node: &Node| {
            let after = count + u32::from(node.effect == Effect::Writes);
            std::mem::replace(&mut count, after)
        };
        let writes = dag.nodes().iter().map(count_before).collect();
        let (uses, annex) = (dag.use_counts(), RefCell::new(dag.annex.clone()));
        let twins = find_twins(dag, &uses, &block_start, target.target_ops());
        let (divergent, follows_change, known, root) = Default::default();
        let places = vec![Cell::default(); dag.node_count()];
        let needed = dag.nodes().iter().map(|node| Cell::new(node.effect == Effect::Writes)).collect();
        Facts {
            dag,
            uses,
            divergent,
            needed,
            block_start,
            writes,
            follows_change,
            known,
            target,
            annex,
            root,
            twins,
            places,
        }
    }

    pub(super) fn find_changes(&self) -> Vec<bool> {
        let (mut follows, mut is_entered) = (vec![false; self.dag.node_count()], SecondaryMap::<_, bool>::new());
        let mut pending = self.dag.order.clone();
        while let Some(id) = pending.pop() {
            let mut is_changed = is_entered[id];
            for node in self.dag.blocks[id].nodes() {
                follows[node.index()] = is_changed;
                is_changed |=
                    self.dag[node].effect == Effect::Writes && self.target.may_change_global_memory(self.node(node));
            }
            let targets = self.dag.blocks[id].successors.iter().map(|edge| edge.target);
            pending.extend(targets.filter(|&to| is_changed && !std::mem::replace(&mut is_entered[to], true)));
        }
        follows
    }

    /// Where the instructions of a root end up.
    pub(super) fn place(&self, root: NodeId) -> Option<NodeId> {
        if self.dag[root].ty == Ty::FLAGS { self.places[root.index()].get().expand() } else { Some(root) }
    }

    /// Records that the pattern of `reader` needs `flags`.
    pub(super) fn read_flags_at(&self, flags: NodeId, reader: NodeId) {
        let is_first = !self.needed[flags.index()].replace(true);
        self.places[flags.index()].set(self.place(reader).filter(|_| is_first).into());
    }

    pub(crate) fn node(&self, id: NodeId) -> Matched<'_> {
        Matched { facts: self, id }
    }
}

fn find_twins(
    dag: &Dag,
    uses: &[u32],
    block_start: &[NodeId],
    ops: &'static [OpInfo],
) -> SecondaryMap<NodeId, PackedOption<NodeId>> {
    let key = |op: Op, id: NodeId| (op, dag.args(id), block_start[id.index()]);
    // Twins share their first operand. It gets a bit for each operation that flags on it have as a twin.
    let (mut marks, bit) = (vec![0u32; dag.node_count()], |op: Op| 1 << (op.index() % 32));
    let mut setters = Vec::new();
    for (id, node) in dag.ids().zip(dag.nodes()).filter(|(id, node)| node.ty == Ty::FLAGS && uses[id.index()] > 0) {
        if let (Some(twin), Some(first)) = (node.op.info(ops).twin, dag.args_of(node).first())
            && uses[first.index()] > 1
        {
            marks[first.index()] |= bit(twin);
            setters.push((twin, id));
        }
    }
    let is_marked = |&id: &NodeId| {
        dag.args(id).first().is_some_and(|first| marks[first.index()] & bit(dag[id].op) != 0) && uses[id.index()] > 0
    };
    let values: FxHashMap<_, _> = dag.ids().filter(is_marked).map(|id| (key(dag[id].op, id), id)).collect();
    let mut twins = SecondaryMap::new();
    for (twin, flags) in setters.into_iter().take_while(|_| !values.is_empty()) {
        if let Some(&value) = values.get(&key(twin, flags)) {
            let earlier: PackedOption<NodeId> = std::mem::replace(&mut twins[value], flags.into());
            earlier.map(|earlier| twins[earlier] = None.into());
            twins[flags] = value.into();
        }
    }
    twins
}
