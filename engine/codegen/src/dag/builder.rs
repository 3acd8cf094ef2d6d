//! Makes nodes: simplifies them, offers them to the phase's rules, and shares equal ones.

use std::cell::{Cell, Ref, RefCell, RefMut};

use rustc_hash::FxHashMap;

use super::sharing::Sharing;
use super::simplify::simplify;
use super::{
    Annex, Block, BlockId, Dag, Edge, Effect, Expr, Mask, Memory, Node, NodeId, Op, OpInfo, Payload, Rules, Value,
    intern,
};
use crate::combine::known::{Known, KnownBits};
use crate::legalize::{LegalTypes, Legality, assemble, take_apart};
use crate::{Ty, Unsupported};

/// Rules nest far less deeply than this, unless a legality table sends them in a circle.
const MAX_DEPTH: u32 = 300;
/// How many nodes a phase may add to a function. A product of very wide integers would take more.
const MAX_GROWTH: usize = 1 << 20;

/// Builds a [`Dag`]. Its methods take `&self` so that a rule can be one nested expression.
pub struct Builder<'a> {
    pub legality: &'a dyn Legality,
    rules: &'a dyn Rules,
    target_ops: &'static [OpInfo],
    pub(crate) types: LegalTypes<'a>,
    most_nodes: usize,
    dag: RefCell<Dag>,
    /// Nodes of the current block, by their contents.
    local: RefCell<Sharing>,
    floating: RefCell<Sharing>,
    /// Loads from before this node are stale.
    last_write: Cell<NodeId>,
    known: RefCell<KnownBits>,
    /// The address of each value that the current block has put in the frame.
    pub(super) in_frame: RefCell<FxHashMap<NodeId, NodeId>>,
    depth: Cell<u32>,
    refusal: RefCell<Option<Unsupported>>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(legality: &'a dyn Legality, rules: &'a dyn Rules, expected_nodes: usize) -> Self {
        Builder {
            legality,
            rules,
            target_ops: legality.target_ops(),
            types: LegalTypes::new(legality),
            most_nodes: 16 * expected_nodes + MAX_GROWTH,
            dag: RefCell::new(Dag { nodes: Vec::with_capacity(expected_nodes), ..Dag::default() }),
            local: RefCell::new(Sharing::new()),
            floating: RefCell::new(Sharing::new()),
            last_write: Cell::default(),
            known: RefCell::default(),
            in_frame: RefCell::default(),
            depth: Cell::default(),
            refusal: RefCell::default(),
        }
    }

    /// Takes the finished function, unless a rule refused part of it.
    pub(crate) fn finish(&self) -> Result<Dag, Unsupported> {
        self.refusal.take().map_or_else(|| Ok(self.dag.take()), Err)
    }

    pub(crate) fn dag(&self) -> Ref<'_, Dag> {
        self.dag.borrow()
    }

    pub fn annex(&self) -> RefMut<'_, Annex> {
        RefMut::map(self.dag.borrow_mut(), |dag| &mut dag.annex)
    }

    /// The immediate of a shuffle with this mask.
    pub(crate) fn intern_mask(&self, mask: impl Into<Mask>) -> u64 {
        intern(&mut self.annex().masks, mask.into()).into()
    }

    /// The mask of a shuffle with this immediate.
    pub fn mask(&self, imm: u64) -> Mask {
        self.dag().annex.masks[imm as usize].clone()
    }

    #[inline]
    pub fn info(&self, op: Op) -> &'static OpInfo {
        op.info(self.target_ops)
    }

    #[inline]
    pub(crate) fn known(&self, id: NodeId) -> Known {
        self.known.borrow_mut().of(&self.dag(), id)
    }

    /// Gives the first of them.
    pub(crate) fn new_blocks(&self, count: usize) -> BlockId {
        let dag = &mut *self.dag.borrow_mut();
        let first = dag.blocks.next_key();
        dag.blocks.reserve_exact(count + count / 4);
        dag.order.reserve(count + count / 4);
        (0..count).for_each(|_| _ = dag.blocks.push(Block::default()));
        first
    }

    pub fn new_block(&self) -> BlockId {
        self.dag.borrow_mut().blocks.push(Block::default())
    }

    /// Sends new nodes to `block`, which must come after its dominators.
    pub fn start_block(&self, block: BlockId) {
        let mut dag = self.dag.borrow_mut();
        dag.blocks[block].nodes.start = dag.nodes.len() as u32;
        dag.order.push(block);
        if !self.in_frame.borrow().is_empty() {
            self.in_frame.take();
        }
        self.local.borrow_mut().forget_before(dag.nodes.len() as u32);
    }

    pub(crate) fn current_block(&self) -> BlockId {
        let dag = self.dag();
        dag.order[dag.order.len() - 1]
    }

    pub(crate) fn is_in_current_block(&self, id: NodeId) -> bool {
        self.dag().blocks[self.current_block()].nodes.start <= id.0
    }

    /// The latest node of the current block that has an effect.
    pub(crate) fn last_write(&self) -> Option<NodeId> {
        Some(self.last_write.get()).filter(|&id| id.index() < self.dag().node_count() && self.is_in_current_block(id))
    }

    /// Whether making this load again here would give the same value.
    pub(crate) fn is_fresh(&self, load: Value<'_>) -> bool {
        self.is_in_current_block(load.id()) && load.id() > self.last_write.get()
    }

    /// Ends the current block.
    pub fn end_block(&self, successors: impl IntoIterator<Item = Edge>) {
        let mut edges = smallvec::SmallVec::new();
        for mut edge in successors {
            if edge.args.iter().any(|&arg| !self.types.has(self.dag()[arg].ty)) && self.rules.splits_params() {
                for whole in std::mem::take(&mut edge.args) {
                    take_apart(self.value(whole), &mut |part| edge.args.push(part.id()));
                }
            }
            edges.push(edge);
        }
        self.end_block_with(edges);
    }

    pub(super) fn end_block_with(&self, successors: smallvec::SmallVec<[Edge; 2]>) {
        let dag = &mut *self.dag.borrow_mut();
        let block = &mut dag.blocks[dag.order[dag.order.len() - 1]];
        block.nodes.end = dag.nodes.len() as u32;
        block.successors = successors;
    }
}

impl<'b> Builder<'b> {
    #[inline]
    pub(crate) fn value(&'b self, id: NodeId) -> Value<'b> {
        Value::new(self, id, self.dag()[id].ty)
    }

    /// The value of `op` on `args`. It may be an older node or a simpler one, and always has type `ty`.
    pub fn node(&'b self, op: Op, ty: Ty, args: &[Value<'b>], imm: u64) -> Value<'b> {
        self.make(Expr { builder: self, op, ty, args, imm }, simplify)
    }

    fn make(&'b self, expr: Expr<'_, 'b>, simplify: impl FnOnce(Expr<'_, 'b>) -> Option<Value<'b>>) -> Value<'b> {
        let Expr { op, ty, args, imm, .. } = expr;
        let depth = self.depth.get();
        if depth >= MAX_DEPTH || self.dag().node_count() > self.most_nodes {
            return self.give_up(expr);
        }
        self.depth.set(depth + 1);
        let value =
            simplify(expr).or_else(|| self.rules.apply(expr)).unwrap_or_else(|| self.exactly(op, ty, args, imm));
        if self.depth.get() != u32::MAX {
            self.depth.set(depth);
        }
        debug_assert_eq!(value.ty(), ty, "a rule for {op:?} changed the type");
        value
    }

    #[cold]
    fn give_up(&'b self, expr: Expr<'_, 'b>) -> Value<'b> {
        // The depth stays, so that the rules under way end at once.
        let what = match self.depth.replace(u32::MAX) {
            u32::MAX => String::new(),
            MAX_DEPTH => format!("`{}` on {}, for which the rules go in a circle", expr.info().name, expr.ty),
            _ => format!("a function that grows by over {MAX_GROWTH} operations as it is legalized"),
        };
        self.refuse(expr.ty, what)
    }

    #[cold]
    fn too_many_operands(&'b self, ty: Ty) -> Value<'b> {
        self.refuse(ty, format!("an operation with over {} operands", u16::MAX))
    }

    /// The same without the identities, for an operation that one of them would turn back into an illegal one.
    pub fn unsimplified(&'b self, op: Op, ty: Ty, args: &[Value<'b>], imm: u64) -> Value<'b> {
        self.make(Expr { builder: self, op, ty, args, imm }, |_| None)
    }

    /// This very node, past all rules.
    pub(crate) fn exactly(&'b self, op: Op, ty: Ty, args: &[Value<'b>], imm: u64) -> Value<'b> {
        if args.len() > usize::from(u16::MAX) {
            return self.too_many_operands(ty);
        }
        let dag = &mut *self.dag.borrow_mut();
        let node = dag.with_args(Node::new(op, ty, imm, self.effect(dag, op, args, imm)), args);
        Value::new(self, self.add(dag, &node), ty)
    }

    /// The same for a node whose operands, if it has any, are in this arena already.
    #[inline(always)]
    pub(super) fn copy(&self, node: &Node) -> NodeId {
        self.add(&mut self.dag.borrow_mut(), node)
    }

    #[inline(always)]
    fn add(&self, dag: &mut Dag, node: &Node) -> NodeId {
        let (table, fresh) = match node.effect {
            Effect::Floating => (&self.floating, NodeId(0)),
            Effect::Pure => (&self.local, NodeId(0)),
            Effect::Reads => (&self.local, self.last_write.get()),
            Effect::Writes => {
                self.last_write.set(dag.push(*node));
                return self.last_write.get();
            }
        };
        table.borrow_mut().share(dag, node, fresh)
    }

    #[inline]
    fn effect(&self, dag: &Dag, op: Op, args: &[Value<'b>], imm: u64) -> Effect {
        let info = self.info(op);
        let is_constant = |arg: &Value<'b>| matches!(dag[arg.id()].op, Op::Constant | Op::FConstant | Op::Undef);
        match info.payload {
            _ if info.side_effect => Effect::Writes,
            Payload::Memory if Memory::decode(imm).volatile => Effect::Writes,
            Payload::Memory if Memory::decode(imm).invariant => Effect::Pure,
            _ if info.may_load => Effect::Reads,
            _ if info.floating || op == Op::BuildVector && args.iter().all(is_constant) => Effect::Floating,
            _ => Effect::Pure,
        }
    }

    /// Changes what a load puts in its upper bits. Sound only where they were garbage.
    pub(crate) fn refine_load(&self, load: NodeId, memory: Memory) {
        self.dag.borrow_mut().nodes[load.index()].imm = memory.encode();
        self.known.borrow_mut().refresh(&self.dag(), load);
    }

    /// Adds a parameter to the current block.
    pub fn param(&'b self, ty: Ty) -> Value<'b> {
        if !self.types.has(ty) && self.rules.splits_params() {
            return assemble(self, ty, &mut |part| self.param(part));
        }
        let dag = &mut *self.dag.borrow_mut();
        let block = dag.order[dag.order.len() - 1];
        let id = dag.push(Node::new(Op::Param, ty, dag.blocks[block].params.len() as u64, Effect::Pure));
        dag.blocks[block].params.push(id);
        Value::new(self, id, ty)
    }

    /// Fails the function by naming `what`, and gives a stand-in so that the rule can return.
    pub fn refuse(&'b self, ty: Ty, what: impl Into<String>) -> Value<'b> {
        self.refusal.borrow_mut().get_or_insert_with(|| Unsupported(what.into()));
        self.undef(ty)
    }
}
