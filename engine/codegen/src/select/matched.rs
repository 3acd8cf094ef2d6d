//! What patterns may ask about a node.

use smallvec::SmallVec;

use super::facts::Facts;
use super::tables::Piece;
use crate::Ty;
use crate::combine::known::Known;
use crate::dag::{Base, Effect, Memory, NodeId, Op, Symbol, intern};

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

    /// The first operand and the constant second one, if this is such an `op`.
    pub fn with_constant(self, op: Op) -> Option<(Matched<'a>, i64)> {
        if self.op() == op { Some((self.arg(0), self.arg(1).constant()?)) } else { None }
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

    /// The target's [predicates](crate::Target::predicates).
    pub fn predicates(self) -> u128 {
        self.facts.target.predicates()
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
