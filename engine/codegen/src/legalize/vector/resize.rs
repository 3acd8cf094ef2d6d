//! Extensions and truncations of lanes, which change the number of registers.

use super::{split, widen};
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value, unroll, widened};
use crate::legalize::promote::{self, carrier};
use crate::legalize::{TypeAction, wrap};

pub(super) fn legalize<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    use TypeAction::*;
    let (legality, x, to) = (e.builder.legality, e.args[0], e.ty);
    let (from, extension) = (x.ty(), e.op.extension());
    let actions = (legality.type_action(to), legality.type_action(from));
    let has_bytes = |ty: Ty| ty.bits() >= 8 && ty.bits().is_power_of_two();
    match (extension, actions.0, actions.1) {
        (None | Some(Extension::Any), _, Promote(_)) if x.op() == Op::BuildVector => unroll(e),
        _ if !to.lanes().is_power_of_two() => widen(e, to.lanes().next_power_of_two()),
        (None, Promote(_), _) if to.bits() == 1 => wrap(Op::Trunc, to, &[x]),
        (_, Promote(wide), _) => wrap(Op::Trunc, to, &[x.extend(extension.unwrap_or(Extension::Any), wide)]),
        (Some(_), _, Promote(wide)) => {
            promote::operand(e, wide.with_bits(carrier(x).map_or(wide.bits(), Value::bits).min(to.bits())))
        }
        // Half of the source would not fill a register, so it grows first.
        (Some(extension), Split, Legal)
            if to.bits() > 2 * from.bits() && matches!(legality.type_action(from.half()), Promote(_)) =>
        {
            let (first, last) = x.extend(extension, from.with_bits(2 * from.bits())).halves();
            first.extend(extension, to.half()).join(last.extend(extension, to.half()))
        }
        (_, Split, _) => split(e),
        (None, _, Split) if has_bytes(to) && has_bytes(from) && from.bits() > 2 * to.bits() => {
            x.resize(from.with_bits(from.bits() / 2)).resize(to)
        }
        (None, ..) if has_bytes(to) && has_bytes(from) => truncate(x, to),
        (_, _, Split) => split(e),
        (Some(extension), _, Widen(long)) if has_bytes(from) => {
            let op = if extension == Extension::Sign { Op::SExtLow } else { Op::ZExtLow };
            widened(x, long.lanes()).convert(op, legality.final_type(to)).part(to, 0)
        }
        (_, Widen(long), _) | (_, _, Widen(long)) if e.types().all(|ty| legality.has_type(ty.vector(long.lanes()))) => {
            widen(e, long.lanes())
        }
        _ => unroll(e),
    }
}

/// Where the low bits of a wide lane lie among the `ratio` narrow ones that make it up.
fn low_place(value: Value<'_>, ratio: u32) -> u32 {
    if value.legality().is_big_endian() { ratio - 1 } else { 0 }
}

fn truncate(x: Value<'_>, to: Ty) -> Value<'_> {
    let ratio = x.bits() / to.bits();
    let narrow = x.bitcast(to.vector(to.lanes() * ratio));
    let mask: Vec<_> = (0..to.lanes()).map(|lane| Some(lane * ratio + low_place(x, ratio))).collect();
    narrow.pick_lanes(narrow, &mask)
}

/// An extension of the first lanes, as one of a whole vector.
pub(super) fn extend_part<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let part = e.args[0].part(e.args[0].ty().vector(e.ty.lanes()), 0);
    if e.op == Op::SExtLow { part.sext(e.ty) } else { part.zext(e.ty) }
}

pub(super) fn split_extension<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (half, extension) = (e.ty.half(), e.op.extension().unwrap_or(Extension::Any));
    let [first, last] =
        [0, half.lanes()].map(|start| e.args[0].part(half.with_lane(e.args[0].ty()), start).extend(extension, half));
    first.join(last)
}

/// For legal types.
pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, x, to) = (e.builder, e.args[0], e.ty);
    let Some(extension) = e.op.extension() else {
        return Some(if to.bits() == 1 { x.shl(x.bits() - 1).compare(Cond::Lt, 0) } else { truncate(x, to) });
    };
    if x.bits() == 1 {
        return match extension {
            Extension::Sign => {
                b.legality.offers(Op::VSelect, to, x.ty(), 0).then(|| x.select(b.constant(to, -1), b.constant(to, 0)))
            }
            Extension::Zero => Some(x.sext(to).lshr(to.bits() - 1)),
            Extension::Any => Some(x.sext(to)),
        };
    }
    if e.op == Op::AnyExt && b.legality.offers(Op::ZExt, to, x.ty(), 0) {
        return Some(x.zext(to));
    }
    let (ratio, narrow) = (to.bits() / x.bits(), x.ty().vector(to.size() / x.bits()));
    let source_of_half = b.legality.type_action(x.ty().vector(to.lanes().div_ceil(2)));
    if to.size() > x.ty().size() && b.legality.has_type(to.half()) && matches!(source_of_half, TypeAction::Widen(_)) {
        return Some(split_extension(e));
    }
    if !b.legality.supports(Op::Shuffle, narrow) {
        return None;
    }
    let (source, low) = (widened(x, narrow.lanes()), low_place(x, ratio));
    // A signed lane goes to the top of the wide one, and a shift brings it down.
    let place = if extension == Extension::Sign { ratio - 1 - low } else { low };
    let filler = |lane: u32| (extension == Extension::Zero).then_some(narrow.lanes() + lane / ratio);
    let spread = source
        .shuffle(b.constant(narrow, 0), |lane| if lane % ratio == place { Some(lane / ratio) } else { filler(lane) });
    Some(spread.bitcast(to).ashr(if extension == Extension::Sign { to.bits() - x.bits() } else { 0 }))
}
