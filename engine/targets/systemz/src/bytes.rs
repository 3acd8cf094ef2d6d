//! `memcpy` and `memset` of a known size, by the instructions that have a length.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Memory, Op, Value};

use crate::tables::node;

/// The most bytes for one instruction.
const SPAN: u32 = 256;
/// Beyond this, the library's loop is no slower.
const MAX_SIZE: u32 = 6 * SPAN;

fn spans(size: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..size).step_by(SPAN as usize).map(move |start| (start, SPAN.min(size - start)))
}

fn on_bytes<'b>(op: Op, to: Value<'b>, from: Value<'b>, length: u32) {
    to.builder().node(op, Ty::VOID, &[to, from], length.into());
}

pub(crate) fn copy<'b>(to: Value<'b>, from: Value<'b>, size: u32) -> bool {
    if size <= MAX_SIZE {
        spans(size).for_each(|(start, length)| on_bytes(node::MOVE_BYTES, to + start, from + start, length));
    }
    size <= MAX_SIZE
}

pub(crate) fn fill<'b>(to: Value<'b>, byte: Value<'b>, size: u32) -> bool {
    let store = |start: u32, length: u32| {
        let ty = Ty::int(8 * length);
        (to + start).store(byte.zext(ty) * 0x0101_0101_0101_0101_i64, Memory::new(ty, 1, 0));
    };
    // The most bytes that the store of an immediate fills.
    let widest = match byte.constant() {
        Some(0 | -1) => 8,
        Some(_) => 2,
        None => 1,
    };
    let first = size.checked_ilog2().map_or(0, |log| widest.min(1 << log));
    if size > MAX_SIZE {
        return false;
    } else if size == first || size - first <= first && (size - first).is_power_of_two() {
        let pieces = [(0, first), (first, size - first)].into_iter();
        pieces.filter(|&(_, length)| length > 0).for_each(|(start, length)| store(start, length));
    } else if byte.constant() == Some(0) {
        spans(size).for_each(|(start, length)| on_bytes(node::XOR_BYTES, to + start, to + start, length));
    } else {
        // Each byte is copied from the one just written.
        for (start, length) in spans(size) {
            store(start, 1);
            if length > 1 {
                on_bytes(node::MOVE_BYTES, to + (start + 1), to + start, length - 1);
            }
        }
    }
    true
}
