//! The combiner: rewrites that make a function smaller, run after each phase that changes it.

mod algebra;
mod bits;
mod bytes;
mod casts;
mod compares;
mod demanded;
mod floats;
pub(crate) mod known;
mod logic;
mod memory;
mod selects;
mod shapes;
mod shifts;
mod shuffles;
#[cfg(test)]
mod tests;
mod vectors;

use std::cell::RefCell;

use crate::dag::rewrite::{Phase, rewrite};
use crate::dag::{Builder, Dag, Expr, NodeId, Op, Rules, Value};
use crate::legalize::{Legality, Legalizer, Stage};
use crate::{Ty, Unsupported};

/// `legal` says how far legalization has come; the result is no less legal.
pub(crate) fn combine(dag: &Dag, legality: &dyn Legality, legal: Option<Stage>) -> Result<Dag, Unsupported> {
    let old_uses = &dag.use_counts();
    let demanded = demanded::demanded_bits(dag, old_uses);
    let has_vectors = dag.nodes().iter().any(|node| node.ty.is_vector());
    let lanes = if has_vectors { demanded::demanded_lanes(dag, old_uses, legality.target_ops()) } else { Vec::new() };
    let combiner = Combiner { legal, old_uses, demanded, lanes, uses: vec![0; dag.node_count()].into() };
    rewrite(dag, old_uses, legality, &combiner)
}

pub(crate) struct Combiner<'a> {
    legal: Option<Stage>,
    old_uses: &'a [u32],
    demanded: Vec<u64>,
    lanes: Vec<u64>,
    /// For each new node, the uses of the old nodes that it stands for.
    uses: RefCell<Vec<u32>>,
}

impl Combiner<'_> {
    /// One that legalizes as well, for a builder that tells it the uses of its values. Nothing is known of which bits
    /// are demanded.
    pub(crate) fn for_building() -> Self {
        let (old_uses, demanded, lanes, uses) = Default::default();
        Combiner { legal: Some(Stage::Operations), old_uses, demanded, lanes, uses }
    }

    fn is_building(&self) -> bool {
        self.old_uses.is_empty()
    }

    fn has_one_use(&self, value: Value<'_>) -> bool {
        self.uses.borrow().get(value.id().index()).is_none_or(|&uses| uses <= 1)
    }

    /// Whether a rule may bring in this operation: legalization would not just take it apart again.
    fn may_form(&self, b: &Builder<'_>, op: Op, ty: Ty) -> bool {
        self.legal != Some(Stage::Operations) || b.legality.is_legal(op, ty)
    }

    /// Whether operations are still free to be illegal, so that no rule can undo an expansion.
    fn is_early(&self) -> bool {
        self.legal != Some(Stage::Operations)
    }

    /// Whether a rule may compute in the type of `like`.
    fn may_use(&self, like: Value<'_>) -> bool {
        self.legal.is_none() || like.legality().has_type(like.ty())
    }

    /// `op` on operands of one type, if the target has it.
    fn form<'b>(&self, op: Op, args: &[Value<'b>]) -> Option<Value<'b>> {
        let (b, ty) = (args[0].builder(), args[0].ty());
        (self.is_early() && self.may_use(args[0]) && b.legality.supports_in_the_end(op, ty))
            .then(|| b.node(op, ty, args, 0))
    }

    fn by_shape<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        use Op::*;
        // Legalization takes other types apart first, lest a rule put the parts together again.
        if self.legal.is_some() && !e.has_legal_types() {
            return None;
        }
        match e.op {
            Target(_) => None,
            _ if self.legal.is_none()
                && e.args.iter().any(|arg| arg.op() == Select)
                && let Some(select) = selects::of_selected_constants(self, e) =>
            {
                Some(select)
            }
            Add | Sub | Mul | Abs | UDiv | URem => algebra::combine(self, e),
            And | Or | Xor => logic::combine(self, e),
            Shl | LShr | AShr | RotL | RotR | FShl | FShr | BSwap | BitReverse => shifts::combine(self, e),
            Trunc | AnyExt | ZExt | SExt | SExtInReg => casts::combine(self, e),
            SetCC => compares::combine(self, e),
            Select | VSelect => selects::combine(self, e),
            Bitcast | ExtractLane | ExtractPart => memory::combine(self, e).or_else(|| vectors::combine(self, e)),
            BuildVector | Concat | InsertLane | Shuffle | AssertSExt | AssertZExt => vectors::combine(self, e),
            op if op.reduced().is_some() => casts::reduce_narrower(self, e),
            _ if e.types().any(Ty::is_float) => floats::combine(self, e),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn add_uses<'b>(&self, value: Value<'b>, count: u32) -> Value<'b> {
        let (mut uses, index) = (self.uses.borrow_mut(), value.id().index());
        if uses.len() <= index {
            uses.resize(2 * index + 1, 0);
        }
        uses[index] += count;
        value
    }
}

impl Rules for Combiner<'_> {
    #[inline]
    fn apply<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let own = match e.op {
            // Some of a target's combines are only for the nodes that legalization makes.
            _ if self.is_building() && !e.has_legal_types() => return Legalizer(Stage::Operations).apply(e),
            Op::Constant | Op::Address | Op::BranchIf | Op::Call | Op::CallResult | Op::InRegister => None,
            Op::Load | Op::Store => memory::combine(self, e),
            _ => bits::with_known_bits(self, e, e.ty.mask()).or_else(|| self.by_shape(e)),
        };
        own.or_else(|| e.builder.legality.combine(e)).or_else(|| Legalizer(self.legal?).apply(e))
    }

    fn splits_params(&self) -> bool {
        self.legal.is_some()
    }
}

impl Phase for Combiner<'_> {
    #[inline]
    fn rebuild<'b>(&self, old: NodeId, e: Expr<'_, 'b>, remake: impl FnOnce() -> Value<'b>) -> Value<'b> {
        let demanded = self.demanded[old.index()];
        let narrowed = match e.op {
            _ if e.ty.is_vector()
                && self.is_early()
                && let Some(value) = vectors::with_demanded_lanes(e, self.lanes[old.index()]) =>
            {
                Some(value)
            }
            _ if demanded == e.ty.mask() => None,
            Op::Load
                if e.ty.is_int()
                    && let Some(value) = memory::narrow_load(self, e, demanded, self.old_uses[old.index()] > 1) =>
            {
                Some(value)
            }
            _ => bits::with_demanded_bits(self, e, demanded),
        };
        let value = narrowed.unwrap_or_else(remake);
        self.add_uses(bits::constant_if_known(value, demanded), self.old_uses[old.index()])
    }

    fn receive<'b>(&self, b: &'b Builder<'b>, old: NodeId, ty: Ty) -> Value<'b> {
        self.add_uses(b.param(ty), self.old_uses[old.index()])
    }
}
