//! Values that are put together byte by byte: from neighbouring loads, or from another value in reverse.

use smallvec::SmallVec;

use super::Combiner;
use super::memory::{base_and_offset, movable_load};
use crate::Ty;
use crate::dag::{Expr, Extension, Memory, Op, Value};

const MAX_DEPTH: u32 = 10;

/// Where a byte comes from: a value and a byte of it. `None` is zero.
type Origin<'b> = Option<(Value<'b>, u32)>;

/// `None` if the byte is a mixture.
fn origin<'b>(c: &Combiner, value: Value<'b>, byte: u32, depth: u32) -> Option<Origin<'b>> {
    let count = value.bits().is_multiple_of(8).then(|| value.bits() / 8).filter(|&count| count <= 8)?;
    let of = |index: usize, byte: u32| origin(c, value.arg(index), byte, depth + 1);
    let amount = || {
        value
            .arg(1)
            .unsigned_constant()
            .filter(|amount| amount % 8 == 0 && *amount < 64)
            .map(|amount| amount as u32 / 8)
    };
    if value.known().zero >> (8 * byte) & 0xff == 0xff {
        return Some(None);
    }
    match value.op() {
        _ if depth == MAX_DEPTH || !c.has_one_use(value) => Some(Some((value, byte))),
        Op::Or => merged(of(0, byte)?, || of(1, byte)),
        Op::And if value.arg(1).known().one >> (8 * byte) & 0xff == 0xff => of(0, byte),
        Op::Shl if let Some(amount) = amount() => of(0, byte.checked_sub(amount)?),
        Op::LShr | Op::AShr if let Some(amount) = amount().filter(|amount| byte + amount < count) => {
            of(0, byte + amount)
        }
        Op::RotL if let Some(amount) = amount() => of(0, (byte + count - amount % count) % count),
        Op::BSwap => of(0, count - 1 - byte),
        Op::ZExt | Op::SExt | Op::AnyExt | Op::Trunc if 8 * byte < value.arg(0).bits() => of(0, byte),
        _ => Some(Some((value, byte))),
    }
}

fn merged<'b>(first: Origin<'b>, second: impl FnOnce() -> Option<Origin<'b>>) -> Option<Origin<'b>> {
    match (first, second()?) {
        (Some(_), Some(_)) => None,
        (first, second) => Some(first.or(second)),
    }
}

pub(super) fn gather<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    if e.op != Op::Or || c.legal.is_some() || !matches!(e.ty, Ty::I16 | Ty::I32 | Ty::I64) {
        return None;
    }
    let of_byte = |byte| merged(origin(c, e.args[0], byte, 0)?, || origin(c, e.args[1], byte, 0));
    let origins = (0..e.ty.bytes()).map(of_byte).collect::<Option<SmallVec<[Origin; 8]>>>()?;
    let start = origins.iter().position(Option::is_some)?;
    let run: SmallVec<[(Value, u32); 8]> = origins[start..].iter().map_while(|&origin| origin).collect();
    if run.len() < 2 || !run.len().is_power_of_two() || origins.iter().flatten().count() != run.len() {
        return None;
    }
    let is_one_value = run.iter().all(|(source, _)| *source == run[0].0);
    let value = if is_one_value { reversed(&run, e.ty)? } else { loaded(c, &run)?.zext(e.ty) };
    Some(value.shl(8 * start as u32))
}

fn reversed<'b>(run: &[(Value<'b>, u32)], ty: Ty) -> Option<Value<'b>> {
    let (source, count) = (run[0].0, run.len() as u32);
    let follows = |flipped: u32| run.iter().zip(0..).all(|(&(_, byte), place)| byte == place ^ flipped);
    let swapped = source.legality().supports_in_the_end(Op::BSwap, ty).then(|| source.resize(ty).unary(Op::BSwap))?;
    match follows(count - 1) {
        true => Some(swapped.lshr(ty.bits() - 8 * count)),
        false => (ty == Ty::I32 && count == 4 && follows(1)).then(|| swapped.shift(Op::RotL, 16)),
    }
}

fn loaded<'b>(c: &Combiner, run: &[(Value<'b>, u32)]) -> Option<Value<'b>> {
    let legality = run[0].0.legality();
    let place = |&(load, byte): &(Value<'b>, u32)| {
        let memory = movable_load(c, load).filter(|memory| byte < memory.ty.size() / 8)?;
        let (base, offset) = base_and_offset(load.arg(0));
        let within = if legality.is_big_endian() { memory.ty.bytes() - 1 - byte } else { byte };
        Some((base, offset.checked_add(within.into())?, memory.part(Ty::int(8 * run.len() as u32), within.into())))
    };
    let places = run.iter().map(place).collect::<Option<SmallVec<[(Value, i64, Memory); 8]>>>()?;
    let &(base, lowest, memory) = places.iter().min_by_key(|place| place.1)?;
    let follows = |flipped: i64| {
        places.iter().zip(0..).all(|(place, index)| place.0 == base && place.1.wrapping_sub(lowest) == index ^ flipped)
    };
    let (ascends, descends) = (follows(0), follows(run.len() as i64 - 1));
    let is_swapped = descends != legality.is_big_endian();
    let is_cheap =
        legality.allows_access(memory) && (!is_swapped || legality.supports_in_the_end(Op::BSwap, memory.ty));
    let value = ((ascends || descends) && is_cheap)
        .then(|| (base + lowest).load_extended(memory.ty, Extension::Any, memory))?;
    Some(if is_swapped { value.unary(Op::BSwap) } else { value })
}
