//! The addressing modes. Each gives its registers, an offset, and the encoded access.

use std::ops::Range;

use litdiff_codegen::dag::Op;
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};

use crate::space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::tables::predicate;

const BUFFER_OFFSETS: Range<i64> = 0..1 << 12;
const GLOBAL_OFFSETS: Range<i64> = -(1 << 12)..1 << 12;
const LDS_OFFSETS: Range<i64> = 0..1 << 16;

fn has(n: Matched<'_>, predicate: u128) -> bool {
    n.predicates() & predicate != 0
}

fn mode(registers: &[Matched<'_>], offset: Piece, access: Matched<'_>) -> Pieces {
    registers.iter().map(|&register| register.into()).chain([offset, Piece::imm(access.imm() as i64)]).collect()
}

/// Splits off a constant, if the instruction can take it.
fn split<'a>(address: Matched<'a>, fits: impl Fn(Matched<'a>, i64) -> bool) -> (Matched<'a>, Piece) {
    let (base, offset) =
        Some(address.base_and_offset()).filter(|&(base, offset)| fits(base, offset)).unwrap_or((address, 0));
    (base, Piece::imm(offset))
}

fn split_within(address: Matched<'_>, offsets: Range<i64>) -> (Matched<'_>, Piece) {
    split(address, |_, offset| offsets.contains(&offset))
}

/// A uniform pointer, and a dword that is added to it without a sign.
fn pointer_and_dword(sum: Matched<'_>) -> Option<[Matched<'_>; 2]> {
    let is_dword = |n: Matched<'_>| n.op() == Op::Pair && n.arg(1).constant() == Some(0);
    let [x, y] = (sum.op() == Op::Add).then(|| [sum.arg(0), sum.arg(1)])?;
    [[x, y], [y, x]]
        .into_iter()
        .find(|&[pointer, rest]| !pointer.is_divergent() && is_dword(rest))
        .map(|[pointer, rest]| [pointer, rest.arg(0)])
}

/// SI has 8 bits for dwords, CI a literal as well, and the later ones 20 bits for bytes.
fn is_scalar_offset(n: Matched<'_>, offset: i64) -> bool {
    let bits = if has(n, predicate::FROM_VI) {
        20
    } else if has(n, predicate::FROM_CI) {
        34
    } else {
        10
    };
    offset % 4 == 0 && (0..1 << bits).contains(&offset)
}

pub(crate) fn scalar(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    if let Some([pointer, offset]) =
        pointer_and_dword(address).filter(|[_, offset]| offset.known().trailing_zeros() >= 2)
    {
        return Some(mode(&[pointer], offset.into(), access));
    }
    let (base, offset) = split(address, is_scalar_offset);
    Some(mode(&[base], offset, access))
}

/// With a constant that needs a register.
pub(crate) fn far_scalar(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = address.base_and_offset();
    let fits = u32::try_from(offset).is_ok() && offset % 4 == 0 && !is_scalar_offset(address, offset);
    fits.then(|| mode(&[base], Piece::imm((offset as i32).into()), access))
}

fn is_global(access: Matched<'_>) -> bool {
    matches!(access.memory().address_space, GLOBAL | CONSTANT)
}

/// The last dword of a descriptor. It selects 32-bit data; with HSA also translated addresses, and on VI no caching.
pub(crate) fn buffer_format(n: Matched<'_>) -> i64 {
    let is_hsa = has(n, predicate::IN_HSA);
    0xf000 | i64::from(is_hsa) << 24 | i64::from(is_hsa && has(n, predicate::FROM_VI)) << 28
}

/// `limit` is the predicate from which on this form of buffer instruction is not used.
fn in_buffer<'a>(address: Matched<'a>, access: Matched<'_>, limit: u128) -> Option<(Matched<'a>, Piece)> {
    (is_global(access) && !has(access, predicate::FLAT_FOR_GLOBAL | limit))
        .then(|| split_within(address, BUFFER_OFFSETS))
}

pub(crate) fn uniform_buffer(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = in_buffer(address, access, predicate::FROM_GFX9)?;
    (!base.is_divergent()).then(|| mode(&[base], offset, access))
}

/// A uniform pointer plus each lane's own distance. A descriptor holds only 48 bits, so the distance must not go there.
pub(crate) fn indexed_buffer(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (sum, offset) = in_buffer(address, access, predicate::FROM_VI)?;
    let is_pointer = |n: Matched<'_>| !n.is_divergent() && matches!(n.op(), Op::Load | Op::Address | Op::Param);
    (sum.op() == Op::Add && is_pointer(sum.arg(0))).then(|| mode(&[sum.arg(0), sum.arg(1)], offset, access))
}

pub(crate) fn lanes_in_buffer(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    in_buffer(address, access, predicate::FROM_VI).map(|(lanes, offset)| mode(&[lanes], offset, access))
}

fn in_global<'a>(address: Matched<'a>, access: Matched<'_>) -> Option<(Matched<'a>, Piece)> {
    (is_global(access) && has(access, predicate::FROM_GFX9)).then(|| split_within(address, GLOBAL_OFFSETS))
}

pub(crate) fn indexed_global(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (sum, offset) = in_global(address, access)?;
    Some(mode(&pointer_and_dword(sum)?, offset, access))
}

pub(crate) fn uniform_global(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = in_global(address, access)?;
    (!base.is_divergent()).then(|| mode(&[base], offset, access))
}

pub(crate) fn lanes_in_global(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    in_global(address, access).map(|(lanes, offset)| mode(&[lanes], offset, access))
}

pub(crate) fn flat(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (lanes, offset) = split_within(address, if has(access, predicate::FROM_GFX9) { BUFFER_OFFSETS } else { 0..0 });
    let is_reached = has(access, predicate::FROM_CI) && (access.memory().address_space == FLAT || is_global(access));
    is_reached.then(|| mode(&[lanes], offset, access))
}

/// A place in the frame, or a small constant.
pub(crate) fn in_frame(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = address.base_and_offset();
    let constant = address.constant().filter(|constant| BUFFER_OFFSETS.contains(constant)).map(Piece::imm);
    let place =
        base.symbol().and_then(|symbol| symbol.plus(offset)).filter(|symbol| symbol.offset >= 0).map(Piece::from);
    place.or(constant).filter(|_| access.memory().address_space == PRIVATE).map(|offset| mode(&[], offset, access))
}

/// Whether a value is far from negative. The hardware may check a base before it adds the offset.
fn is_small(n: Matched<'_>) -> bool {
    let is_tiny = |n: Matched<'_>| n.op() == Op::Address || n.known().leading_zeros() > 1;
    n.op() == Op::Address || n.known().is_non_negative() || n.op() == Op::Add && is_tiny(n.arg(0)) && is_tiny(n.arg(1))
}

pub(crate) fn private(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let fits = |base, offset| BUFFER_OFFSETS.contains(&offset) && (has(access, predicate::FROM_GFX9) || is_small(base));
    let (lanes, offset) = split(address, fits);
    (access.memory().address_space == PRIVATE).then(|| mode(&[lanes], offset, access))
}

fn split_lds(address: Matched<'_>, fits: impl Fn(i64) -> bool) -> (Matched<'_>, Piece) {
    split(address, |base, offset| fits(offset) && (has(address, predicate::FROM_CI) || is_small(base)))
}

pub(crate) fn lds(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (lanes, offset) = split_lds(address, |offset| LDS_OFFSETS.contains(&offset));
    (access.memory().address_space == LOCAL).then(|| mode(&[lanes], offset, access))
}

pub(crate) fn lds_constant(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let offset = address.constant().filter(|offset| LDS_OFFSETS.contains(offset))?;
    (access.memory().address_space == LOCAL).then(|| mode(&[], Piece::imm(offset), access))
}

/// For an access that no instruction makes in one piece. The offset has a byte for each half, which counts halves.
pub(crate) fn lds_halves(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let (memory, half) = (access.memory(), i64::from(access.memory().ty.bytes() / 2));
    let is_whole = memory.align != half as u64 && (half == 4 || has(access, predicate::HAS_DS128));
    let (lanes, Piece::Operand(offset)) =
        split_lds(address, |offset| offset % half == 0 && (0..255).contains(&(offset / half)))
    else {
        return None;
    };
    let first = offset.imm()? / half;
    (memory.address_space == LOCAL && !is_whole).then(|| mode(&[lanes], Piece::imm(first | (first + 1) << 8), access))
}
