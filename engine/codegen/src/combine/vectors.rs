//! Lanes, parts and bitcasts of vectors, and vectors from their lanes or halves.

use super::Combiner;
use super::memory::{movable_load, of_loaded_lanes};
use super::shuffles::{from_extracted, insert_extracted, merge_shuffles, of_built, origin};
use crate::Ty;
use crate::dag::{Expr, Op, Value, Values};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, x, index) = (e.builder, *e.args.first()?, e.imm as u32);
    let at = |from: Value<'b>, index: u32| b.node(e.op, e.ty, &[from], index.into());
    match (e.op, x.op()) {
        // Legalization is done with them, and they would hide their operand from patterns.
        (Op::AssertSExt | Op::AssertZExt, _) if e.ty.is_vector() && !c.is_early() => Some(x),
        (Op::Bitcast, _) => bitcast(c, x, e.ty),
        _ if !c.is_early() => None,
        (Op::InsertLane, Op::BuildVector | Op::Undef) if c.has_one_use(x) || x.is_constant() || x.is_undef() => {
            let new = e.args[1];
            Some(b.vector(e.ty, |lane| if lane == index { new } else { lane_as(x, lane, new.ty()) }))
        }
        (Op::InsertLane, _) => insert_extracted(c, x, index, e.args[1]),
        (Op::ExtractLane | Op::ExtractPart, Op::ExtractPart) => Some(at(x.arg(0), x.imm() as u32 + index)),
        (Op::ExtractLane, Op::Shuffle) => Some(match x.mask()[index as usize].map(u32::from) {
            Some(from) => at(x.arg((from / x.ty().lanes()) as usize), from % x.ty().lanes()),
            None => b.undef(e.ty),
        }),
        (Op::ExtractLane, _)
            if index == 0
                && let Some(reduction) = reduction(c, x) =>
        {
            Some(reduction.resize(e.ty))
        }
        (Op::ExtractLane, Op::Bitcast) => of_cast_scalar(c, e),
        (Op::ExtractLane | Op::ExtractPart, _) => of_operands(c, e),
        (Op::BuildVector | Op::Concat, Op::Load) if let Some(loaded) = of_loaded_lanes(c, e) => Some(loaded),
        (Op::BuildVector, _) => from_extracted(c, e).or_else(|| of_conversions(c, e)),
        (Op::Concat, _) if e.args.iter().all(|arg| is_built(*arg)) => {
            let (count, ty) = (x.ty().lanes(), e.args.iter().find(|arg| !arg.is_undef())?.arg(0).ty());
            Some(b.vector(e.ty, |lane| lane_as(e.args[(lane / count) as usize], lane % count, ty)))
        }
        (Op::Concat, _) => of_like_halves(c, e),
        (Op::Shuffle, _) => of_built(c, e).or_else(|| merge_shuffles(c, e)),
        _ => None,
    }
}

pub(super) fn is_built(vector: Value<'_>) -> bool {
    matches!(vector.op(), Op::BuildVector | Op::Undef)
}

/// One lane, in a scalar type that may be wider.
pub(super) fn lane_as(vector: Value<'_>, lane: u32, ty: Ty) -> Value<'_> {
    vector.builder().node(Op::ExtractLane, ty, &[vector], lane.into())
}

fn bitcast<'b>(c: &Combiner, x: Value<'b>, to: Ty) -> Option<Value<'b>> {
    let (b, legality) = (x.builder(), x.legality());
    if let Some([inner]) = x.of(Op::Bitcast) {
        let is_direct = c.legal.is_none()
            || inner.ty().is_vector() && legality.offers(Op::Bitcast, to, inner.ty(), 0) && to.is_vector();
        return is_direct.then(|| inner.bitcast(to));
    }
    let fits = |ty: Ty| ty.bits() <= 64 && ty.bits().is_power_of_two();
    if !x.is_constant()
        || !fits(x.ty())
        || !fits(to)
        || c.legal.is_some() && (!legality.has_type(to) || !c.is_early() && !x.ty().is_vector())
    {
        return None;
    }
    // Each bit, in the order of significance of the integer that a load would give.
    let lanes = if x.op() == Op::BuildVector { x.args() } else { Values::from_slice(&[x]) };
    let place = |lane: u32, count: u32| if legality.is_big_endian() { count - 1 - lane } else { lane };
    let source = |bit: u32| lanes[place(bit / x.bits(), x.ty().lanes()) as usize];
    let lane = |lane: u32| {
        let start = place(lane, to.lanes()) * to.bits();
        let pieces = (start..start + to.bits()).step_by(x.bits().min(to.bits()) as usize);
        if pieces.clone().all(|bit| source(bit).is_undef()) {
            return b.undef(to.lane());
        }
        let bits =
            pieces.fold(0, |bits, bit| bits | (source(bit).imm() & x.ty().mask()) >> (bit % x.bits()) << (bit - start));
        if to.is_float() { b.float_bits(to.lane(), bits.into()) } else { b.constant(to.lane(), bits as i64) }
    };
    Some(if to.is_vector() { b.vector(to, lane) } else { lane(0) })
}

/// One lane or a part of a lanewise operation, computed from the same of its operands if some of those come free.
fn of_operands<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, x) = (e.builder, e.args[0]);
    if c.legal.is_some()
        || !c.has_one_use(x)
        || !b.info(x.op()).lanewise
        || matches!(x.op(), Op::Freeze | Op::Target(_))
        || e.ty.bits() != x.bits()
    {
        return None;
    }
    let (args, first) = (x.args(), e.imm as u32);
    if e.op == Op::ExtractPart {
        let parts = || args.iter().map(|arg| arg.part(arg.ty().vector(e.ty.lanes()), first)).collect::<Values>();
        let is_cheap = first == 0
            || !b.legality.has_type(x.ty())
            || args.iter().all(|arg| is_built(*arg) || arg.op() == Op::Concat);
        return (is_cheap && b.legality.has_type(e.ty) && e.ty.lanes() > 1)
            .then(|| b.node(x.op(), e.ty, &parts(), x.imm()));
    }
    let costly = args.iter().filter(|arg| !is_built(**arg) && movable_load(c, **arg).is_none()).count();
    let is_cheap = costly <= 1 && x.op() != Op::VSelect
        || first == 0 && e.ty.is_float() && args.iter().all(|arg| arg.ty().is_float());
    let lanes = || args.iter().map(|arg| arg.lane(first)).collect::<Values>();
    (is_cheap && (!x.op().is_predicate() || x.bits() == 1)).then(|| b.node(x.op(), e.ty, &lanes(), x.imm()))
}

/// The same operation on both halves, with one operand that is no constant, is done once.
fn of_like_halves<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, [first, last]) = (e.builder, [e.args[0], e.args[1]]);
    let is_alike = c.legal.is_none()
        && first.op() == last.op()
        && first.imm() == last.imm()
        && !matches!(first.op(), Op::Target(_) | Op::Freeze);
    if !is_alike
        || !b.info(first.op()).lanewise
        || !c.has_one_use(first)
        || !c.has_one_use(last)
        || !b.legality.has_type(e.ty)
    {
        return None;
    }
    let pairs = || first.args().into_iter().zip(last.args());
    let is_cheap = pairs().all(|(x, y)| x.ty() == first.ty() && y.ty() == first.ty())
        && pairs().filter(|(x, y)| !x.is_constant() || !y.is_constant()).count() == 1;
    (is_cheap && b.legality.is_vectorized(e.ty))
        .then(|| b.node(first.op(), e.ty, &pairs().map(|(x, y)| x.join(y)).collect::<Values>(), first.imm()))
}

/// The first lane of a vector whose last half was folded onto its first, again and again.
fn reduction<'b>(c: &Combiner, folded: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    let (op, ty, legality) = (folded.op(), folded.ty(), folded.legality());
    let reductions = [ReduceAdd, ReduceAnd, ReduceOr, ReduceXor, ReduceSMin, ReduceSMax, ReduceUMin, ReduceUMax];
    let reduction = reductions.into_iter().find(|reduction| reduction.reduced() == Some(op))?;
    if c.legal.is_some() || !legality.is_vectorized(ty) || !ty.lanes().is_power_of_two() {
        return None;
    }
    let unfold = |vector: Value<'b>, power: u32| {
        let moves_down = |[whole, moved]: &[Value<'b>; 2]| {
            moved.op() == Shuffle
                && moved.arg(0) == *whole
                && (0..1 << power).all(|lane| moved.mask()[lane] == Some((lane + (1 << power)) as u16))
        };
        vector.commuted(op).find(moves_down).map(|[whole, _]| whole)
    };
    Some((0..ty.lanes().ilog2()).try_fold(folded, unfold)?.convert(reduction, ty.lane()))
}

/// A lane of a bitcast of scalars.
fn of_cast_scalar<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (source, bits) = (e.args[0].arg(0), e.args[0].bits());
    let ratio = (c.legal.is_none() && source.bits().is_multiple_of(bits)).then(|| source.bits() / bits)?;
    let (whole, within) = (e.imm as u32 / ratio, e.imm as u32 % ratio);
    let scalar = if source.ty().is_vector() { is_built(source).then(|| source.lane(whole))? } else { source };
    let place = if e.builder.legality.is_big_endian() { ratio - 1 - within } else { within };
    (scalar.ty().is_int() || ratio == 1)
        .then(|| scalar.as_int().lshr(place * bits).resize(Ty::int(bits)).bitcast(e.args[0].ty().lane()).resize(e.ty))
}

/// Lanes that are each the same conversion of a lane of some vector are converted together.
fn of_conversions<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let first = e.args.iter().copied().find(|lane| !lane.is_undef())?;
    let converts = matches!(first.op(), Op::Trunc | Op::ZExt | Op::SExt) || first.op().is_float_conversion();
    if c.legal.is_some() || !converts || first.ty() != e.ty.lane() || e.ty.lanes() < 2 {
        return None;
    }
    let ty = e.ty.with_lane(first.arg(0).ty());
    let is_alike = |lane: &Value<'b>| {
        lane.is_undef()
            || lane.op() == first.op() && lane.arg(0).ty() == ty.lane() && origin(lane.arg(0), ty.lane()).is_some()
    };
    let inner =
        |lane: u32| e.args[lane as usize].of(first.op()).map_or_else(|| e.builder.undef(ty.lane()), |[inner]| inner);
    let is_vectorized = e.builder.legality.is_vectorized(ty) && e.builder.legality.is_vectorized(e.ty);
    (is_vectorized && e.args.iter().all(is_alike) && e.args.iter().filter(|lane| !lane.is_undef()).count() > 1)
        .then(|| e.builder.vector(ty, inner).convert(first.op(), e.ty))
}

/// Leaves out the work for lanes that nobody looks at.
pub(super) fn with_demanded_lanes<'b>(e: Expr<'_, 'b>, demanded: u64) -> Option<Value<'b>> {
    let (b, lanes) = (e.builder, e.ty.lanes());
    let is_wanted = |lane: u32| demanded >> lane & 1 != 0;
    if lanes > 64 || (0..lanes).all(is_wanted) {
        return None;
    }
    let unless_idle = |value: Value<'b>, is_wanted: bool| if is_wanted { value } else { b.undef(value.ty()) };
    Some(match e.op {
        Op::InsertLane if !is_wanted(e.imm as u32) => e.args[0],
        Op::BuildVector if e.args.iter().any(|lane| !lane.is_constant() && *lane != e.args[0]) => {
            b.vector(e.ty, |lane| unless_idle(e.args[lane as usize], is_wanted(lane)))
        }
        Op::Concat => unless_idle(e.args[0], (0..lanes / 2).any(is_wanted))
            .join(unless_idle(e.args[1], (lanes / 2..lanes).any(is_wanted))),
        Op::Shuffle => {
            let mask = e.mask();
            e.args[0].shuffle(e.args[1], |lane| mask[lane as usize].map(u32::from).filter(|_| is_wanted(lane)))
        }
        _ => return None,
    })
}
