//! Parts of vectors, vectors from their halves, and shuffles across several registers.

use smallvec::SmallVec;

use super::{by_lanes, promote};
use crate::Ty;
use crate::dag::{Expr, Op, Value, widened};
use crate::legalize::{TypeAction, wrap};

pub(super) fn concat<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (legality, half) = (e.builder.legality, e.args[0].ty());
    let is_built = |arg: &Value| matches!(arg.op(), Op::BuildVector | Op::Undef);
    match (legality.type_action(e.ty), legality.type_action(half)) {
        (TypeAction::Split, _) => wrap(e.op, e.ty, e.args),
        _ if !legality.is_vectorized(e.ty) || !legality.is_vectorized(half) || e.args.iter().all(is_built) => {
            by_lanes(e)
        }
        (action, TypeAction::Widen(_)) => {
            let lanes = if let TypeAction::Widen(long) = action { long.lanes() } else { e.ty.lanes() };
            let pick = |lane: u32| (lane < e.ty.lanes()).then(|| lane / half.lanes() * lanes + lane % half.lanes());
            widened(e.args[0], lanes).shuffle(widened(e.args[1], lanes), pick).part(e.ty, 0)
        }
        (_, TypeAction::Promote(wide)) => promote(e, wide),
        _ => by_lanes(e),
    }
}

pub(super) fn part<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (legality, source, first) = (e.builder.legality, e.args[0], e.imm as u32);
    let wrapped = |long: Value<'b>| wrap(Op::ExtractPart, e.ty, &[long]);
    match (legality.type_action(e.ty), legality.type_action(source.ty())) {
        (TypeAction::Widen(long), _) if long == source.ty() && first == 0 => wrapped(source),
        _ if !legality.is_vectorized(e.ty) || !legality.is_vectorized(source.ty()) => by_lanes(e),
        (_, TypeAction::Promote(wide)) => promote(e, wide),
        (TypeAction::Split, _) => {
            let half = e.ty.half();
            source.part(half, first).join(source.part(half, first + half.lanes()))
        }
        (TypeAction::Widen(long), _) => wrapped(window(source, first, e.ty.lanes(), long)),
        _ if !first.is_multiple_of(e.ty.lanes()) => unaligned_part(e),
        (TypeAction::Promote(wide), TypeAction::Legal) => match promoted_part(source, first, wide) {
            Some(promoted) => wrap(Op::Trunc, e.ty, &[promoted]),
            None => by_lanes(e),
        },
        _ => by_lanes(e),
    }
}

/// A part that does not start at a multiple of its length.
pub(crate) fn unaligned_part<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    window(e.args[0], e.imm as u32, e.ty.lanes(), e.ty)
}

/// A `ty` that starts with the `count` lanes from `first` on.
fn window(source: Value<'_>, first: u32, count: u32, ty: Ty) -> Value<'_> {
    let (start, skipped) = (first / ty.lanes() * ty.lanes(), first % ty.lanes());
    let rest =
        if skipped + count > ty.lanes() { source.part(ty, start + ty.lanes()) } else { source.builder().undef(ty) };
    source.part(ty, start).shuffle(rest, |lane| (lane < count).then_some(skipped + lane))
}

fn promoted_part(source: Value<'_>, first: u32, wide: Ty) -> Option<Value<'_>> {
    let (legality, ty) = (source.legality(), source.ty());
    if legality.has_type(ty.with_lane(wide)) {
        Some(source.zext(ty.with_lane(wide)).part(wide, first))
    } else if ty.size() == wide.size() {
        Some(window(source, first, wide.lanes(), ty).convert(Op::ZExtLow, wide))
    } else if legality.has_type(ty.half()) {
        let count = ty.lanes() / 2;
        promoted_part(source.part(ty.half(), first / count * count), first % count, wide)
    } else {
        None
    }
}

/// Each half of the result draws on up to four halves, two at a time.
pub(super) fn split_shuffle<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (mask, half) = (e.mask(), e.ty.half());
    let count = half.lanes();
    let quarter = |index: u32| e.args[index as usize / 2].part(half, index % 2 * count);
    let [first, last] = [0, count].map(|start| {
        let pick = |lane: u32| mask[(start + lane) as usize].map(u32::from);
        let used: SmallVec<[u32; 4]> =
            (0..4).filter(|&index| (0..count).filter_map(pick).any(|from| from / count == index)).collect();
        let rank = |from: u32| used.iter().position(|&index| index == from / count).unwrap_or(0) as u32;
        let source = |rank: u32| used.get(rank as usize).map_or_else(|| e.builder.undef(half), |&index| quarter(index));
        let of_pair = |pair: u32| {
            let own = |lane| {
                pick(lane).filter(|&from| rank(from) / 2 == pair).map(|from| rank(from) % 2 * count + from % count)
            };
            source(2 * pair).shuffle(source(2 * pair + 1), own)
        };
        match used.len() {
            ..=2 => of_pair(0),
            3 => of_pair(0).shuffle(source(2), |lane| {
                pick(lane).map(|from| if rank(from) < 2 { lane } else { count + from % count })
            }),
            _ => of_pair(0).shuffle(of_pair(1), |lane| pick(lane).map(|from| rank(from) / 2 * count + lane)),
        }
    });
    first.join(last)
}
