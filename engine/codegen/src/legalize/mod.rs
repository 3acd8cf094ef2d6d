//! Legalization: first of types, then of operations.
//!
//! A rule takes one step, in whatever types suit it. The nodes that it makes come back here, so one walk reaches the
//! end. A value of an illegal type is always a constant, undefined, a `BuildVector`, or one wrapper around more
//! legal values:
//!
//! | action  | wrapper                |
//! |---------|------------------------|
//! | promote | `Trunc(wide)`          |
//! | soften  | `Bitcast(integer)`     |
//! | expand  | `Pair(low, high)`      |
//! | split   | `Concat(first, last)`  |
//! | widen   | `ExtractPart(long, 0)` |
//!
//! Asking for a part of such a value simplifies to that part, which leaves the wrappers dead. A vector of `i1`
//! may wrap lanes of any width, so that a compare's mask reaches its users in the width that it was made in.

mod bitcast;
mod bits;
mod compare;
mod convert;
pub(crate) mod divide;
mod expand;
mod flags;
mod float;
mod legality;
mod memory;
mod narrow;
mod promote;
mod queries;
mod reinterpret;
pub(crate) mod runtime;
#[cfg(test)]
mod tests;
mod vector;

use smallvec::SmallVec;

pub use flags::{FlagTest, compare, flag_test};
pub use legality::{Action, Legality, Query, TypeAction, VectorUnit};
pub(crate) use queries::LegalTypes;

use crate::dag::rewrite::{Phase, rewrite};
use crate::dag::{Builder, Dag, Expr, Extension, NodeId, Op, Payload, Rules, Value, Values, widened};
use crate::select::is_built_in;
use crate::{Ty, Unsupported};

/// What has been made legal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Types,
    Operations,
}

pub(crate) fn legalize(dag: &Dag, legality: &dyn Legality, stage: Stage) -> Result<Dag, Unsupported> {
    rewrite(dag, &dag.use_counts(), legality, &Legalizer(stage))
}

/// Whether types need a stage of their own. Truth values do not: nothing is left to combine where they are promoted.
pub(crate) fn needs_type_stage(dag: &Dag, legality: &dyn Legality) -> bool {
    let types = LegalTypes::new(legality);
    let is_plain = |ty: Ty| ty == Ty::I1 || !ty.is_vector() && types.has(ty);
    dag.nodes().iter().any(|node| node.op.is_division() || !is_plain(node.ty))
}

pub(crate) struct Legalizer(pub(crate) Stage);

impl Rules for Legalizer {
    #[inline]
    fn apply<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let legality = e.builder.legality;
        match e.op {
            Op::Constant | Op::FConstant | Op::Undef | Op::Argument => None,
            Op::BuildVector if !legality.has_type(e.ty) => None,
            Op::Load | Op::Store if memory::needs_pieces(e) => Some(memory::in_pieces(e)),
            _ if !e.has_legal_types() => Some(legality.lower_types(e).unwrap_or_else(|| legalize_types(e))),
            Op::ExtractPart if !(e.imm as u32).is_multiple_of(e.ty.lanes()) => Some(vector::unaligned_part(e)),
            Op::BuildVector if e.args.iter().all(|lane| lane.is_constant() || lane.is_undef()) => None,
            op if self.0 == Stage::Types || is_built_in(op) => None,
            _ => match legality.action(query(e)) {
                Action::Legal => None,
                action => perform(e, action),
            },
        }
    }
}

#[inline(never)]
fn legalize_types<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let types = &e.builder.types;
    if e.op == Op::Bitcast {
        return bitcast::expand(e.args[0], e.ty);
    }
    if e.types().any(|ty| ty.is_float() && types.action(ty) == TypeAction::Soften) {
        return float::soften(e);
    }
    if e.types().any(|ty| ty.is_vector() && !types.has(ty)) {
        return vector::legalize(e);
    }
    match types.action(e.ty) {
        TypeAction::Promote(wide) => return promote::result(e, wide),
        TypeAction::Expand => return narrow::result(e),
        _ => {}
    }
    let mut actions = e.args.iter().map(|arg| types.action(arg.ty()));
    match actions.find(|&action| action != TypeAction::Legal) {
        Some(TypeAction::Promote(wide)) => promote::operand(e, wide),
        _ => narrow::operand(e),
    }
}

/// What `action` makes of an operation on legal types; `None` if it stays.
pub fn perform<'b>(e: Expr<'_, 'b>, action: Action) -> Option<Value<'b>> {
    let work = work_type(e);
    Some(match action {
        Action::Legal => return None,
        Action::Custom => return e.builder.legality.lower(e),
        Action::Promote(wide) if wide.is_float() => float::promote(e, wide.lane()),
        Action::Promote(wide) if work.is_vector() => vector::promote(e, work.with_lane(wide)),
        Action::Promote(wide) if works_on_operand(e.op) || e.ty.is_float() => promote::operand(e, wide),
        Action::Promote(wide) => promote::result(e, wide),
        Action::Narrow if work.is_vector() => vector::split(e),
        Action::Narrow if works_on_operand(e.op) => narrow::operand(e),
        Action::Narrow => narrow::result(e),
        Action::Widen(lanes) => vector::widen(e, lanes),
        Action::Retype(ty) => retype(e, ty),
        Action::Reinterpret(ty) => reinterpret::reinterpret(e, ty),
        Action::Flags => flags::lower(e),
        Action::Libcall if work.is_vector() => vector::by_lanes(e),
        Action::Libcall => runtime::call(e).unwrap_or_else(|| expand::expand(e)),
        Action::Expand if is_irreducible(e) => return None,
        Action::Expand => expand::expand(e),
    })
}

/// No other operations could stand for it, so it is left for a pattern to select or for selection to refuse.
fn is_irreducible(e: Expr<'_, '_>) -> bool {
    matches!(e.op, Op::Target(_) | Op::Address | Op::StackPointer)
        || e.info().side_effect && e.op != Op::Store
        || e.types().any(|ty| ty == Ty::FLAGS)
}

fn works_on_operand(op: Op) -> bool {
    matches!(op, Op::Store | Op::ExtractLane | Op::ExtractAt | Op::SignBits)
        || op.is_predicate()
        || op.is_bit_count()
        || op.reduced().is_some()
}

/// The type that the work is done in.
fn work_type(e: Expr<'_, '_>) -> Ty {
    if works_on_operand(e.op) { e.args[0].ty() } else { e.ty }
}

/// Changes the type that the work is not done in.
fn retype<'b>(e: Expr<'_, 'b>, ty: Ty) -> Value<'b> {
    let extension = if ty.is_vector() && !e.op.is_bit_count() { Extension::Sign } else { Extension::Zero };
    match e.op {
        Op::Select | Op::VSelect => e.args[0].extend(extension, ty).select(e.args[1], e.args[2]),
        Op::BranchIf => e.redo(e.ty, &[e.args[0].zext(ty)]),
        op if op.is_predicate() && ty.is_vector() => promote::known_mask(e.redo(ty, e.args)).sext(e.ty),
        op if works_on_operand(op) => e.redo(ty, e.args).extend(extension, e.ty),
        _ => with_last(e, |amount| amount.zext(ty)),
    }
}

/// How the legality table sees an operation.
#[inline]
pub fn query(e: Expr<'_, '_>) -> Query {
    let info = e.info();
    let ty = if e.op == Op::Store { e.args[0].ty() } else { e.ty };
    let operand = e.args.get(usize::from(info.second_type)).map_or(ty, |arg| arg.ty());
    let second = if info.payload == Payload::Memory { e.memory().ty } else { operand };
    Query { op: e.op, ty, second, imm: e.imm, constant: e.args.last().and_then(|arg| arg.constant()) }
}

/// The same operation with another last operand: an amount, an index or a carry.
fn with_last<'b>(e: Expr<'_, 'b>, change: impl FnOnce(Value<'b>) -> Value<'b>) -> Value<'b> {
    let mut args = Values::from_slice(e.args);
    args[e.args.len() - 1] = change(e.args[e.args.len() - 1]);
    e.redo(e.ty, &args)
}

/// The wrapper for `ty` around `parts`. For a legal `ty` it is a real operation.
fn wrap<'b>(op: Op, ty: Ty, parts: &[Value<'b>]) -> Value<'b> {
    let b = parts[0].builder();
    if b.types.has(ty) { b.node(op, ty, parts, 0) } else { b.exactly(op, ty, parts, 0) }
}

fn refuse<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    e.builder.refuse(e.ty, format!("the operation `{}` on {}", e.info().name, query(e).second))
}

/// Builds a `ty` from the legal values that `next` gives, in the order of `take_apart`.
pub(crate) fn assemble<'b>(b: &'b Builder<'b>, ty: Ty, next: &mut dyn FnMut(Ty) -> Value<'b>) -> Value<'b> {
    let mut part = |ty| assemble(b, ty, next);
    match b.types.action(ty) {
        TypeAction::Legal => next(ty),
        TypeAction::Promote(wide) => wrap(Op::Trunc, ty, &[part(wide)]),
        TypeAction::Expand => wrap(Op::Pair, ty, &[part(ty.half()), part(ty.half())]),
        TypeAction::Soften => wrap(Op::Bitcast, ty, &[part(ty.as_int())]),
        TypeAction::Scalarize => b.splat(ty, part(ty.lane())),
        TypeAction::Split => wrap(Op::Concat, ty, &[part(ty.half()), part(ty.half())]),
        TypeAction::Widen(long) => wrap(Op::ExtractPart, ty, &[part(long)]),
    }
}

/// Gives `each` the legal values that hold `value`, low halves and first lanes first.
pub(crate) fn take_apart<'b>(value: Value<'b>, each: &mut dyn FnMut(Value<'b>)) {
    match value.builder().types.action(value.ty()) {
        TypeAction::Legal => each(value),
        TypeAction::Promote(wide) => take_apart(value.resize(wide), each),
        TypeAction::Soften => take_apart(value.as_int(), each),
        TypeAction::Scalarize => take_apart(value.lane(0), each),
        TypeAction::Widen(long) => take_apart(widened(value, long.lanes()), each),
        TypeAction::Expand | TypeAction::Split => {
            let (low, high) = value.halves();
            take_apart(low, each);
            take_apart(high, each);
        }
    }
}

impl Phase for Legalizer {
    #[inline]
    fn rebuild<'b>(&self, _: NodeId, e: Expr<'_, 'b>, remake: impl FnOnce() -> Value<'b>) -> Value<'b> {
        // A narrow division by a constant needs a smaller multiplier than the promoted one would.
        if e.op.is_division()
            && (self.0 == Stage::Types || !e.builder.types.has(e.ty))
            && let Some(result) = divide::by_constant(e.op, e.args[0], e.args[1])
        {
            return result;
        }
        let (value, legality) = (remake(), e.builder.legality);
        if e.op != Op::BuildVector || value.is_constant() || legality.has_type(e.ty) || !legality.is_vectorized(e.ty) {
            return value;
        }
        // The vector is built where the function builds it, not again at each use.
        let mut parts = std::collections::VecDeque::new();
        take_apart(value, &mut |part| parts.push_back(part));
        assemble(e.builder, e.ty, &mut |_| parts.pop_front().expect("a value is assembled as it was taken apart"))
    }

    fn receive<'b>(&self, b: &'b Builder<'b>, _: NodeId, ty: Ty) -> Value<'b> {
        assemble(b, ty, &mut |part| b.param(part))
    }

    fn pass(&self, value: Value<'_>, args: &mut SmallVec<[NodeId; 2]>) {
        take_apart(value, &mut |part| args.push(part.id()));
    }
}
