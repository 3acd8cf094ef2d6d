//! Loads and stores that take several accesses: odd sizes, poor alignment, illegal vectors.

use super::Legality;
use crate::Ty;
use crate::dag::{Expr, Extension, Memory, Op, Value, widened};

/// Whether no register type could make this access in one piece.
#[inline]
pub(super) fn needs_pieces(e: Expr<'_, '_>) -> bool {
    let memory = e.memory();
    let size = memory.ty.size();
    size < 8 || !size.is_power_of_two() || !e.builder.legality.allows_access(memory)
}

pub(super) fn in_pieces<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let memory = e.memory();
    match *e.args {
        [address] => load(address, e.ty, memory),
        _ => store(e.args[1], e.args[0], memory),
    }
}

/// An access that the target lacks: it extends or truncates apart from the access if that helps.
pub(super) fn expand<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let memory = e.memory();
    let (nearest, extension) = (e.builder.legality.final_type(memory.ty), memory.extension.unwrap_or(Extension::Any));
    match *e.args {
        [address] if nearest.bits() < e.ty.bits() => {
            address.load_extended(nearest, extension, memory).extend(extension, e.ty)
        }
        [address] if extension != Extension::Any => {
            address.load_extended(e.ty, Extension::Any, memory).extend_in_place(extension, memory.ty.bits())
        }
        [value, address] if nearest.bits() < value.bits() => address.store(value.resize(nearest), memory),
        _ => in_pieces(e),
    }
}

/// Whether a vector is shorter than its register, and an integer can carry it to and from memory.
fn is_short(legality: &dyn Legality, ty: Ty) -> bool {
    let fits_in_word = ty.size().is_power_of_two() && ty.size() <= legality.pointer_type().bits();
    fits_in_word && !legality.has_type(ty) && legality.is_vectorized(ty)
}

/// An access whose value lives in two halves.
pub(super) fn narrow<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let memory = e.memory();
    let half = if e.op == Op::Load { e.ty } else { e.args[0].ty() }.half();
    let extension = memory.extension.unwrap_or(Extension::Any);
    match *e.args {
        _ if memory.ty.bits() > half.bits() => in_pieces(e),
        [address] => address.load_extended(half, extension, memory).extend(extension, e.ty),
        _ => e.args[1].store(e.args[0].resize(half), memory),
    }
}

/// One of two accesses that replace a larger one.
struct Piece<'b> {
    address: Value<'b>,
    memory: Memory,
    /// Its first lane, or its lowest bit.
    start: u32,
}

/// The piece at the lower address, whose size is a power of two, and then the rest.
fn pieces(address: Value<'_>, memory: Memory) -> [Piece<'_>; 2] {
    let ty = memory.ty;
    let count = if ty.is_vector() { ty.lanes() } else { ty.bits() };
    let first = count.next_power_of_two() / 2;
    let of = |count| if ty.is_vector() { ty.vector(count) } else { Ty::int(count) };
    let offset = u64::from(of(first).bytes());
    let reversed = !ty.is_vector() && address.builder().legality.is_big_endian();
    let starts = if reversed { [count - first, 0] } else { [0, first] };
    [
        Piece { address, memory: memory.part(of(first), 0), start: starts[0] },
        Piece { address: address + offset, memory: memory.part(of(count - first), offset), start: starts[1] },
    ]
}

fn load(address: Value<'_>, ty: Ty, memory: Memory) -> Value<'_> {
    let (b, stored) = (address.builder(), memory.ty);
    let extension = memory.extension.unwrap_or(Extension::Any);
    let whole = |ty| address.load(memory.part(ty, 0));
    if stored.is_vector() {
        if stored.bits() % 8 != 0 || is_short(b.legality, stored) {
            return whole(Ty::int(stored.size())).bitcast(stored);
        }
        if stored.lanes() == 1 {
            return b.splat(stored, whole(stored.lane()));
        }
        let (long, is_vectorized) =
            (stored.vector(stored.lanes().next_power_of_two()), b.legality.is_vectorized(stored));
        // An aligned access cannot reach another page.
        if long != stored && is_vectorized && memory.align >= long.bytes().into() && !memory.volatile {
            return whole(long).part(stored, 0);
        }
        let [first, rest] = pieces(address, memory).map(|piece| piece.address.load(piece.memory));
        let count = first.ty().lanes();
        return match first.ty() == rest.ty() {
            true => first.join(rest),
            false if is_vectorized => first.join(widened(rest, count)).part(stored, 0),
            false => b.vector(stored, |lane| if lane < count { first.lane(lane) } else { rest.lane(lane - count) }),
        };
    }
    if stored.is_float() {
        return whole(stored.as_int()).bitcast(stored);
    }
    if stored.bits() % 8 != 0 {
        return whole(Ty::int(8 * stored.bytes())).resize(stored).extend(extension, ty);
    }
    if stored.bits() == 8 {
        return b.refuse(ty, format!("a load from address space {}", memory.address_space));
    }
    let [first, rest] = pieces(address, memory).map(|piece| {
        let is_top = piece.start + piece.memory.ty.bits() == stored.bits();
        piece.address.load(piece.memory).extend(if is_top { extension } else { Extension::Zero }, ty).shl(piece.start)
    });
    first | rest
}

fn store<'b>(address: Value<'b>, value: Value<'b>, memory: Memory) -> Value<'b> {
    let stored = memory.ty;
    let whole = |value: Value<'b>| address.store(value, memory.part(value.ty(), 0));
    if !stored.bits().is_multiple_of(8) {
        let integer = if stored.is_vector() { value.bitcast(Ty::int(stored.size())) } else { value.resize(stored) };
        return whole(integer.zext(Ty::int(8 * stored.bytes())));
    }
    if stored.is_vector() && stored.lanes() == 1 {
        return whole(value.lane(0));
    }
    if is_short(value.legality(), stored) || stored.is_float() && !stored.is_vector() {
        return whole(value.bitcast(Ty::int(stored.size())));
    }
    if stored == Ty::I8 {
        return address.builder().refuse(Ty::VOID, format!("a store to address space {}", memory.address_space));
    }
    let [_, last] = pieces(address, memory).map(|Piece { address, memory, start }| {
        let part = if stored.is_vector() { value.part(memory.ty, start) } else { value.lshr(start).resize(memory.ty) };
        address.store(part, memory)
    });
    last
}
