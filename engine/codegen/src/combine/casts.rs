//! Extensions and truncations.

use super::Combiner;
use super::memory::movable_load;
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let x = e.args[0];
    match (e.op.extension(), x.op()) {
        (None, _) if e.op == Op::SExtInReg => {
            let whole = x.of(Op::ExtractPart).map_or(x, |[whole]| whole);
            match whole.op() {
                Op::SExtInReg if whole == x && x.imm() > e.imm => Some(e.redo(e.ty, &[x.arg(0)])),
                Op::ZExt | Op::AnyExt if c.is_early() && u64::from(whole.arg(0).bits()) == e.imm => {
                    let signed = whole.arg(0).sext(whole.ty());
                    Some(if whole == x { signed } else { signed.part(e.ty, x.imm() as u32) })
                }
                _ => None,
            }
        }
        (None, _) => truncate(c, x, e.ty),
        (Some(extension), Op::Trunc) => extend_truncated(c, e, x, extension),
        _ if !c.is_early() => None,
        (Some(extension), Op::Load) if !e.ty.is_vector() && e.ty.bits() <= e.builder.legality.pointer_type().bits() => {
            let memory = movable_load(c, x).filter(|memory| memory.ty.bits() >= 8 && !memory.invariant)?;
            let combined = match (memory.extension, extension) {
                (None, extension) => extension,
                (Some(own), _) if own == extension || extension == Extension::Any => own,
                _ => return None,
            };
            Some(x.arg(0).load_extended(e.ty, combined, memory))
        }
        (Some(extension), Op::SetCC) if x.bits() == 1 && x.arg(0).ty() == e.ty && c.has_one_use(x) => {
            let sign = match (Cond::decode(x.imm()), x.arg(1).constant()?) {
                (Cond::Lt, 0) if !e.ty.is_vector() || extension == Extension::Zero => x.arg(0),
                (Cond::Gt, -1) if !e.ty.is_vector() => !x.arg(0),
                _ => return None,
            };
            Some(if extension == Extension::Sign { sign.sign_mask() } else { sign.lshr(e.ty.bits() - 1) })
        }
        _ => None,
    }
}

fn extend_truncated<'b>(c: &Combiner, e: Expr<'_, 'b>, value: Value<'b>, extension: Extension) -> Option<Value<'b>> {
    let whole = value.arg(0);
    // Wrappers are for legalization to open.
    if e.ty.is_vector() && c.legal.is_some() && !c.may_use(value) {
        return None;
    }
    if whole.known().is_extended(extension, value.bits()) {
        return Some(whole.extend(extension, e.ty));
    }
    let is_cheaper =
        whole.ty() == e.ty && (!e.builder.legality.has_type(value.ty()) || e.ty.is_vector() && value.bits() > 1);
    extend_in_place(c, is_cheaper.then_some(whole)?, extension, value.bits())
}

pub(super) fn extend_in_place<'b>(
    c: &Combiner,
    value: Value<'b>,
    extension: Extension,
    bits: u32,
) -> Option<Value<'b>> {
    if value.known().is_extended(extension, bits) {
        return Some(value);
    }
    // Legalization writes the extensions that a target lacks as these very shifts.
    (value.bits() <= 64 && c.is_early()).then(|| value.extend_in_place(extension, bits))
}

/// The values of one type that both operands are such extensions of. The second may be a constant.
pub(super) fn unextended<'b>([x, y]: [Value<'b>; 2], extension: Extension) -> Option<[Value<'b>; 2]> {
    let op = if extension == Extension::Sign { Op::SExt } else { Op::ZExt };
    let [first] = x.of(op)?;
    match y.of(op) {
        Some([second]) => (second.ty() == first.ty()).then_some([first, second]),
        None => (y.folds() && y.known().is_extended(extension, first.bits())).then(|| [first, y.resize(first.ty())]),
    }
}

fn truncate<'b>(c: &Combiner, x: Value<'b>, ty: Ty) -> Option<Value<'b>> {
    use Op::*;
    let legality = x.legality();
    // Whether truncating it takes no operation.
    let is_free = |value: Value<'b>| {
        value.folds() || matches!(value.op(), ZExt | SExt | AnyExt) && value.arg(0).bits() <= ty.bits()
    };
    match x.op() {
        Load if !ty.is_vector() && c.is_early() => {
            let memory = movable_load(c, x).filter(|memory| memory.ty.bits() <= ty.bits())?;
            legality
                .has_type(ty)
                .then(|| x.arg(0).load_extended(ty, memory.extension.unwrap_or(Extension::Any), memory))
        }
        ZExt | SExt | AnyExt if c.is_early() => Some(x.arg(0).extend(x.op().extension()?, ty)),
        _ if c.legal.is_some() => None,
        _ if !c.has_one_use(x) => None,
        op if op.is_bit_count() && !ty.is_vector() => Some(x.arg(0).convert(op, ty)),
        // Narrow lanes are cheaper, and so are narrow scalars where the wide ones take several registers.
        Add | Sub | Mul | And | Or | Xor
            if ty.bits() > 1
                && (ty.is_vector() || !legality.has_type(x.ty()) || legality.has_type(ty) && ty.bits() >= 32) =>
        {
            let (first, second) = (x.arg(0), x.arg(1));
            let helps = if ty.is_vector() {
                is_free(first) || is_free(second)
            } else {
                is_free(first) && !first.folds() || is_free(second) && !second.folds() || x.bits() > 64
            };
            helps.then(|| first.resize(ty).binary(x.op(), second.resize(ty)))
        }
        Shl if is_free(x.arg(0)) && x.arg(1).known().max() < ty.bits().into() && x.arg(1).folds() => {
            Some(x.arg(0).resize(ty).shl(x.arg(1).zext(x.arg(0).resize(ty).amount_type())))
        }
        Select | VSelect if is_free(x.arg(1)) && is_free(x.arg(2)) => {
            Some(x.arg(0).select(x.arg(1).resize(ty), x.arg(2).resize(ty)))
        }
        SMin | SMax | UMin | UMax if ty.is_vector() => saturated(x, ty),
        _ => None,
    }
}

/// A sum, difference or product of lanes that were extended much further than it needs.
pub(super) fn in_narrower_lanes<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (legality, own) = (e.builder.legality, e.args[0].op().extension().filter(|&own| own != Extension::Any)?);
    let is_split = c.legal.is_none() && legality.is_vectorized(e.ty) && !legality.has_type(e.ty);
    let narrow = unextended([e.args[0], e.args[1]], own)
        .filter(|narrow| is_split && (8..e.ty.bits() / 2).contains(&narrow[0].bits()))?;
    let [x, y] = narrow.map(|value| value.extend(own, e.ty.with_bits(2 * value.bits())));
    Some(x.binary(e.op, y).extend(if e.op == Op::Sub { Extension::Sign } else { own }, e.ty))
}

/// A reduction of extended lanes, in lanes that are just wide enough.
pub(super) fn reduce_narrower<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let x = e.args[0];
    let extension = x.op().extension().filter(|&own| own != Extension::Any && c.legal.is_none() && c.has_one_use(x))?;
    let bits = match (e.op, extension) {
        (Op::ReduceAdd, _) => (x.arg(0).bits() + x.ty().lanes().next_power_of_two().ilog2()).next_power_of_two().max(8),
        (Op::ReduceAnd | Op::ReduceOr | Op::ReduceXor | Op::ReduceUMin | Op::ReduceUMax, _)
        | (Op::ReduceSMin | Op::ReduceSMax, Extension::Sign) => x.arg(0).bits(),
        _ => return None,
    };
    (bits < x.bits()).then(|| {
        x.arg(0).extend(extension, x.ty().with_bits(bits)).convert(e.op, Ty::int(bits)).extend(extension, e.ty)
    })
}

/// A sum or difference of extended values, clamped to their range.
fn saturated<'b>(x: Value<'b>, ty: Ty) -> Option<Value<'b>> {
    let greatest = i64::try_from(ty.mask() / 2).ok().filter(|_| ty.bits() < 63)?;
    let signed = |inner, outer, [first, second]: [i64; 2]| {
        let (once, _) = x.with_constant(outer).filter(|&(_, bound)| bound == second)?;
        once.with_constant(inner).filter(|&(_, bound)| bound == first).map(|(exact, _)| exact)
    };
    let clamped =
        signed(Op::SMin, Op::SMax, [greatest, !greatest]).or(signed(Op::SMax, Op::SMin, [!greatest, greatest]));
    let (op, exact, extension) = match (clamped, x.with_constant(x.op())) {
        (Some(exact), _) if exact.op() == Op::Add => (Op::SAddSat, exact, Extension::Sign),
        (Some(exact), _) if exact.op() == Op::Sub => (Op::SSubSat, exact, Extension::Sign),
        (_, Some((exact, 0))) if x.op() == Op::SMax && exact.op() == Op::Sub => (Op::USubSat, exact, Extension::Zero),
        (_, Some((exact, bound))) if x.op() == Op::UMin && exact.op() == Op::Add && bound == 2 * greatest + 1 => {
            (Op::UAddSat, exact, Extension::Zero)
        }
        _ => return None,
    };
    let [first, second] = unextended([exact.arg(0), exact.arg(1)], extension).filter(|narrow| narrow[0].ty() == ty)?;
    Some(first.binary(op, second))
}
