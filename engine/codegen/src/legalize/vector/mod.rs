//! Vectors in other shapes: scalarized, split, widened, or with wider lanes.

mod lanes;
mod reduce;
mod reshape;
mod resize;

pub(super) use reshape::unaligned_part;

use super::promote::{self, Promoted, carrier};
use super::reinterpret::{is_data, only_moves};
use super::{TypeAction, convert, expand, memory, refuse, retype, runtime, work_type};
use crate::Ty;
use crate::dag::{Expr, Op, Value, Values, unroll, widened};

/// One step for an operation that has an illegal vector type.
pub(super) fn legalize<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (legality, work) = (e.builder.legality, work_type(e));
    let action = legality.type_action(work);
    let has_odd_mask = e.op == Op::VSelect && e.args[0].ty() != work.as_int() && !legality.has_type(e.args[0].ty());
    match (e.op, action) {
        (Op::Load | Op::Store, _) => memory::in_pieces(e),
        (Op::Concat, _) => reshape::concat(e),
        (Op::ExtractPart, _) => reshape::part(e),
        _ if e.types().any(|ty| ty.is_vector() && !legality.is_vectorized(ty)) => by_lanes(e),
        (Op::Splat | Op::FirstLane, _) => by_lanes(e),
        (Op::ZExtLow | Op::SExtLow, _) => resize::extend_part(e),
        (Op::Trunc | Op::AnyExt | Op::ZExt | Op::SExt, _) => resize::legalize(e),
        (op, _) if op.is_float_conversion() => conversion(e),
        (_, TypeAction::Legal | TypeAction::Widen(_)) if has_odd_mask => retype(e, work.as_int()),
        (_, TypeAction::Split) => split(e),
        (_, TypeAction::Widen(_)) if minds_garbage(e) => expand::expand(e),
        (_, TypeAction::Widen(long)) => widen(e, long.lanes()),
        (_, TypeAction::Promote(wide)) => promote(e, wide),
        // What is illegal is a mask, a count or an amount.
        _ if legality.has_type(work.as_int()) => retype(e, work.as_int()),
        _ => by_lanes(e),
    }
}

/// Whether garbage in an added lane could be a zero divisor, or would cost a call.
fn minds_garbage(e: Expr<'_, '_>) -> bool {
    let (legality, work) = (e.builder.legality, work_type(e));
    let may_call = runtime::math_function(e.op).is_some() || work.is_float() && work.bits() == 16 && !only_moves(e.op);
    let long = legality.final_type(work);
    let is_offered = || legality.offers(e.op, if e.op == Op::FSetCC { long.as_int() } else { long }, long, e.imm);
    e.op.is_division() || may_call && e.info().lanewise && !is_offered()
}

/// The two sides of a conversion may each want a step of their own.
fn conversion<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (legality, from) = (e.builder.legality, e.args[0].ty());
    let is_offered = legality.converts(e.op, e.ty, from);
    if let Some(value) = (!is_offered).then(|| convert::with_other_integers(e)).flatten() {
        return value;
    }
    let fits = |lanes: u32| !e.ty.lanes().is_power_of_two() || e.types().all(|ty| legality.has_type(ty.vector(lanes)));
    match (legality.type_action(e.ty), legality.type_action(from)) {
        (TypeAction::Split, _) | (_, TypeAction::Split) => split(e),
        (TypeAction::Widen(long), _) | (_, TypeAction::Widen(long)) if is_offered && fits(long.lanes()) => {
            widen(e, long.lanes())
        }
        (TypeAction::Promote(wide), _) => promote::result(e, wide),
        (_, TypeAction::Promote(wide)) => promote::operand(e, wide),
        _ => expand::expand(e),
    }
}

/// Does an operation in two halves.
pub(super) fn split<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (x, index, count) = (e.args[0], e.imm as u32, work_type(e).lanes() / 2);
    match e.op {
        Op::Load | Op::Store => memory::in_pieces(e),
        Op::Shuffle => reshape::split_shuffle(e),
        Op::BuildVector => {
            let (first, last) = e.args.split_at(count as usize);
            e.redo(e.ty.half(), first).join(e.redo(e.ty.half(), last))
        }
        Op::Splat => e.builder.splat(e.ty.half(), x).join(e.builder.splat(e.ty.half(), x)),
        Op::FirstLane => e.redo(e.ty.half(), e.args).join(e.builder.undef(e.ty.half())),
        Op::ExtractLane => {
            e.builder.node(e.op, e.ty, &[x.part(x.ty().half(), index / count * count)], (index % count).into())
        }
        Op::InsertLane => match x.halves() {
            (first, last) if index < count => first.with_lane(index, e.args[1]).join(last),
            (first, last) => first.join(last.with_lane(index - count, e.args[1])),
        },
        Op::ZExtLow | Op::SExtLow => resize::split_extension(e),
        Op::SignBits => e.redo(e.ty, &[x.halves().0]) | e.redo(e.ty, &[x.halves().1]).shl(count),
        op if let Some(op) = op.reduced() => e.redo(e.ty, &[x.halves().0.binary(op, x.halves().1)]),
        _ if e.info().lanewise || e.op == Op::Select => {
            let halves = |arg: &Value<'b>| if arg.ty().is_vector() { arg.halves() } else { (*arg, *arg) };
            let (first, last): (Values, Values) = e.args.iter().map(halves).unzip();
            e.redo(e.ty.half(), &first).join(e.redo(e.ty.half(), &last))
        }
        _ => expand::expand(e),
    }
}

/// Does an operation in vectors of more lanes.
pub(super) fn widen<'b>(e: Expr<'_, 'b>, lanes: u32) -> Value<'b> {
    let own = work_type(e).lanes();
    if e.op.reduced().is_some() {
        return reduce::widen(e, lanes);
    }
    if matches!(e.op, Op::Load | Op::Store | Op::BuildVector | Op::Concat | Op::ExtractPart | Op::Bitcast) {
        return expand::expand(e);
    }
    let args: Values = e.args.iter().map(|&arg| if arg.ty().is_vector() { widened(arg, lanes) } else { arg }).collect();
    match e.op {
        Op::Shuffle => {
            let (mask, moved) = (e.mask(), |from: u16| u32::from(from) / own * lanes + u32::from(from) % own);
            args[0].shuffle(args[1], |lane| mask.get(lane as usize)?.map(moved)).part(e.ty, 0)
        }
        Op::SignBits => e.redo(e.ty, &args) & e.builder.low_mask(e.ty, own),
        _ if e.ty.is_vector() => e.redo(e.ty.vector(lanes), &args).part(e.ty, 0),
        _ => e.redo(e.ty, &args),
    }
}

/// Does an operation with lanes like those of `wide`.
pub(super) fn promote<'b>(e: Expr<'_, 'b>, wide: Ty) -> Value<'b> {
    // Masks stay in the narrowest of the widths that they were made in.
    let data = e.args.iter().enumerate().filter(|&(position, _)| is_data(e.op, position));
    let own = data.filter_map(|(_, &arg)| carrier(arg)).map(Value::bits).min();
    let wide = own.filter(|_| work_type(e).bits() == 1).map_or(wide, |bits| wide.with_bits(bits));
    match e.op {
        Op::Load | Op::Store => memory::in_pieces(e),
        Op::SignBits => e.redo(e.ty, &[Promoted::new(e.args[0], wide).at_top()]),
        op if op.reduced().is_some() => reduce::promote(e, wide),
        op if only_moves(op) && !matches!(op, Op::Select | Op::VSelect) => {
            let at_least = |ty: Ty| ty.with_bits(ty.bits().max(wide.bits()));
            let operand = |(position, &arg): (usize, &Value<'b>)| match is_data(op, position) {
                true => Promoted::new(arg, at_least(arg.ty())).any(),
                false => arg,
            };
            e.redo(at_least(e.ty), &e.args.iter().enumerate().map(operand).collect::<Values>()).resize(e.ty)
        }
        op if op.is_predicate() || op.is_bit_count() || e.ty.is_float() => promote::operand(e, wide),
        _ => promote::result(e, wide),
    }
}

/// The expansions that only vectors have.
pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (legality, work) = (e.builder.legality, work_type(e));
    match e.op {
        _ if !legality.is_vectorized(work) => None,
        Op::Trunc | Op::AnyExt | Op::ZExt | Op::SExt | Op::ZExtLow | Op::SExtLow => resize::formula(e),
        Op::SignBits => reduce::sign_bits(e),
        op if op.reduced().is_some() => reduce::formula(e),
        Op::Select | Op::VSelect | Op::Add | Op::Sub => None,
        op if op.is_float_conversion() => None,
        // Mask registers have little more than logic.
        _ if work.bits() == 1 && legality.has_type(work) => {
            Some(promote(e, legality.smallest_type(|ty| ty.is_int() && ty.bits() > 1 && ty.lanes() == work.lanes())?))
        }
        Op::ExtractAt | Op::InsertAt if !work.bits().is_power_of_two() || work.bits() < 8 => {
            Some(promote(e, work.with_bits(work.bits().next_power_of_two().max(8))))
        }
        _ => lanes::formula(e),
    }
}

/// Any operation on vectors, as scalar ones.
pub(super) fn by_lanes<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (b, args, index) = (e.builder, e.args, e.imm as u32);
    let (count, lane_type) = (args.first().map_or(1, |arg| arg.ty().lanes()), e.ty.lane());
    let of_two = |from: u32| args[(from / count) as usize].lane(from % count);
    let is_at = |lane: u32| args[args.len() - 1].compare(crate::dag::Cond::Eq, lane);
    match e.op {
        Op::Select => b.vector(e.ty, |lane| args[0].select(args[1].lane(lane), args[2].lane(lane))),
        Op::Concat => b.vector(e.ty, of_two),
        Op::Shuffle => {
            let mask = e.mask();
            b.vector(e.ty, |lane| mask[lane as usize].map_or_else(|| b.undef(lane_type), |from| of_two(from.into())))
        }
        Op::Splat => b.splat(e.ty, args[0]),
        Op::FirstLane => b.vector(e.ty, |lane| if lane == 0 { args[0] } else { b.undef(args[0].ty()) }),
        Op::ExtractPart => b.vector(e.ty, |lane| args[0].lane(index + lane)),
        Op::InsertLane => {
            b.vector(e.ty, |lane| if lane == index { args[1].resize(lane_type) } else { args[0].lane(lane) })
        }
        Op::ExtractAt => {
            (1..count).fold(args[0].lane(0), |rest, lane| is_at(lane).select(args[0].lane(lane), rest)).resize(e.ty)
        }
        Op::InsertAt => b.vector(e.ty, |lane| is_at(lane).select(args[1].resize(lane_type), args[0].lane(lane))),
        Op::ZExtLow => b.vector(e.ty, |lane| args[0].lane(lane).zext(lane_type)),
        Op::SExtLow => b.vector(e.ty, |lane| args[0].lane(lane).sext(lane_type)),
        Op::SignBits => (0..count).fold(b.constant(e.ty, 0), |bits, lane| {
            bits | args[0].lane(lane).lshr(args[0].bits() - 1).zext(e.ty).shl(lane)
        }),
        op if let Some(op) = op.reduced() => reduce::by_lanes(op, args[0], 0..count).resize(e.ty),
        _ if e.info().lanewise => unroll(e),
        _ => refuse(e),
    }
}
