//! What patterns may ask about a function and its nodes.

use std::cell::{Cell, OnceCell, RefCell};

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tables::Piece;
use crate::Target;
use crate::Ty;
use crate::combine::known::{Known, KnownBits};
use crate::dag::{Annex, Base, Cond, Dag, Edge, Effect, Memory, Node, NodeId, Op, OpInfo, Symbol, intern};

pub(crate) struct Facts<'a> {
    pub(super) dag: &'a Dag,
    pub(super) uses: Vec<u32>,
    pub(super) divergent: Vec<bool>,
    /// Whether it has an effect, or a pattern that has been chosen wants it in a register.
    pub(super) needed: Vec<Cell<bool>>,
    /// The first node of each node's block.
    block_start: Vec<NodeId>,
    /// How many writes come before each node.
    writes: Vec<u32>,
    /// For each node, whether it may follow one of the target's [`Target::may_change_global_memory`].
    follows_change: OnceCell<Vec<bool>>,
    known: RefCell<KnownBits>,
    target: &'a dyn Target,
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

    fn find_changes(&self) -> Vec<bool> {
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

/// A node, as predicates and complex patterns see it.
#[derive(Clone, Copy)]
pub struct Matched<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) id: NodeId,
}

impl<'a> Matched<'a> {
    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn op(self) -> Op {
        self.facts.dag[self.id].op
    }

    pub fn ty(self) -> Ty {
        self.facts.dag[self.id].ty
    }

    pub fn imm(self) -> u64 {
        self.facts.dag[self.id].imm
    }

    #[inline]
    pub fn memory(self) -> Memory {
        Memory::decode(self.imm())
    }

    #[inline]
    pub fn arg(self, index: usize) -> Matched<'a> {
        self.facts.node(self.facts.dag.args(self.id)[index])
    }

    /// The sign-extended constant in every lane.
    pub fn constant(self) -> Option<i64> {
        self.facts.dag.constant(self.id)
    }

    pub fn cond(self) -> Cond {
        Cond::decode(self.imm())
    }

    /// What an `Address` names.
    pub fn symbol(self) -> Option<Symbol> {
        (self.op() == Op::Address).then(|| Symbol::decode(self.imm()))
    }

    /// Whether the code can name the symbol directly, without the global offset table.
    pub fn is_direct(self, symbol: Symbol) -> bool {
        self.facts.target.source().is_direct(symbol.base)
    }

    /// The alignment of what a symbol names, with its offset.
    pub fn alignment_of(self, symbol: Symbol) -> u64 {
        let base = self.source().alignment(symbol.base, &self.facts.annex.borrow());
        1 << (base | symbol.offset as u64).trailing_zeros()
    }

    /// The function being compiled.
    pub fn source(self) -> crate::Source<'a> {
        self.facts.target.source()
    }

    /// The target's [`Target::predicates`].
    pub fn predicates(self) -> u128 {
        self.facts.target.predicates()
    }

    /// The mask of a node with that payload.
    pub fn mask(self) -> &'a [Option<u16>] {
        &self.facts.dag.annex.masks[self.imm() as usize]
    }

    pub fn is_constant_vector(self) -> bool {
        self.op() == Op::BuildVector && self.facts.dag[self.id].effect == Effect::Floating
    }

    /// The bits of each lane of a constant. An undefined lane copies the first defined one.
    pub fn lanes(self) -> Option<SmallVec<[u64; 16]>> {
        let (dag, mask) = (self.facts.dag, self.ty().mask());
        if !self.is_constant_vector() {
            return matches!(self.op(), Op::Constant | Op::FConstant).then(|| smallvec::smallvec![self.imm() & mask]);
        }
        let lanes = dag.args(self.id).iter().map(|&lane| (dag[lane].op != Op::Undef).then_some(dag[lane].imm & mask));
        let filler = lanes.clone().flatten().next().unwrap_or(0);
        Some(lanes.map(|lane| lane.unwrap_or(filler)).collect())
    }

    /// The bits that every lane of a constant has.
    pub fn splat_bits(self) -> Option<u64> {
        self.lanes().filter(|lanes| lanes.iter().all(|&lane| lane == lanes[0])).map(|lanes| lanes[0])
    }

    /// Puts a constant in the pool. Only the entries that the finished code names are printed.
    pub fn pooled(self) -> Option<Symbol> {
        Some(self.pool(&self.lanes().filter(|_| self.ty().bits().is_multiple_of(8))?, self.ty().bits() as u8 / 8))
    }

    /// Puts any lanes of `width` bytes in the pool.
    pub fn pool(self, lanes: &[u64], width: u8) -> Symbol {
        Base::Pool(intern(&mut self.facts.annex.borrow_mut().pool, (lanes.into(), width))).into()
    }

    /// For flags: whether the value of their twin is wanted too. A pattern whose instruction has a result gives it.
    pub fn has_twin(self) -> bool {
        self.facts.twins[self.id].is_some()
    }

    /// The root of the pattern that is being tried.
    pub fn root(self) -> Matched<'a> {
        self.facts.node(self.facts.root.get())
    }

    pub fn known(self) -> Known {
        self.facts.known.borrow_mut().of(self.facts.dag, self.id)
    }

    pub fn has_one_use(self) -> bool {
        self.facts.uses[self.id.index()] == 1
    }

    /// Whether it needs a register for each of a GPU's lanes; for a branch, whether they may disagree.
    pub fn is_divergent(self) -> bool {
        self.facts.divergent.get(self.id.index()) == Some(&true)
    }

    /// Whether the function may have changed global memory by the time that it comes here.
    pub fn follows_change(self) -> bool {
        self.facts.follows_change.get_or_init(|| self.facts.find_changes())[self.id.index()]
    }

    /// This as a base plus a constant, which may be 0.
    pub fn base_and_offset(self) -> (Matched<'a>, i64) {
        let is_sum = |offset: &i64| self.op() == Op::Add || *offset as u64 & !self.arg(0).known().zero == 0;
        let offset = matches!(self.op(), Op::Add | Op::Or).then(|| self.arg(1).constant()).flatten().filter(is_sum);
        offset.map_or((self, 0), |offset| (self.arg(0), offset))
    }

    /// This as a place in the frame.
    pub fn frame_symbol(self) -> Option<Symbol> {
        let (base, offset) = self.base_and_offset();
        base.symbol().filter(|symbol| symbol.is_on_stack())?.plus(offset)
    }

    /// This without the last steps that leave the low bits of `read` as they are, for a user that ignores the others.
    pub fn source_of_low_bits(self, read: i64) -> Matched<'a> {
        let is_idle = match self.op() {
            Op::ZExt | Op::SExt | Op::AnyExt | Op::Trunc => self.arg(0).ty().mask() as i64 & read == read,
            Op::And => self.arg(1).constant().is_some_and(|mask| mask & read == read),
            Op::Add | Op::Or | Op::Xor => self.arg(1).constant().is_some_and(|term| term & read == 0),
            _ => false,
        };
        if is_idle && self.is_near() { self.arg(0).source_of_low_bits(read) } else { self }
    }

    /// Whether it lies in the block of the root.
    pub fn is_near(self) -> bool {
        self.shares_block(self.facts.root.get())
    }

    fn shares_block(self, root: NodeId) -> bool {
        self.facts.block_start[self.id.index()] == self.facts.block_start[root.index()]
    }

    /// Elsewhere a node would be computed in vain, perhaps in a loop. A compare is worth it: its user wants flags.
    pub(super) fn is_repeatable_in(self, root: NodeId) -> bool {
        let is_compare = matches!(self.op(), Op::SetCC | Op::FlagValue) || self.ty() == Ty::FLAGS;
        self.shares_block(root) || is_compare || self.facts.dag[self.id].effect == Effect::Floating
    }

    /// Whether this load, or this node on the way to one, may move into the root.
    pub fn can_fold(self) -> bool {
        let writes = &self.facts.writes;
        let is_invariant = self.op() == Op::Load && self.facts.dag[self.id].effect == Effect::Pure;
        let is_open = |place: NodeId| {
            self.shares_block(place) && (is_invariant || writes[self.id.index()] == writes[place.index()])
        };
        // Its one user may also have become part of another pattern, which reads it.
        self.has_one_use()
            && !self.facts.needed[self.id.index()].get()
            && self.facts.place(self.facts.root.get()).is_some_and(is_open)
    }
}

impl From<Matched<'_>> for Piece {
    fn from(node: Matched<'_>) -> Piece {
        Piece::Node(node.id)
    }
}
