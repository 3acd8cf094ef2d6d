//! The complex patterns.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::Op;
use litdiff_codegen::mir::{Reg, Role};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::tables::{class, reg};

pub(crate) fn fits<const BITS: u32>(value: i64) -> bool {
    (-1 << (BITS - 1)..1 << (BITS - 1)).contains(&value)
}

pub(crate) fn source<const BITS: u32>(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Some(smallvec![value.constant().filter(|&constant| fits::<BITS>(constant)).map_or(value.into(), Piece::imm)])
}

pub(crate) fn or_zero(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let zero = Piece::Operand(Reg::physical(class::LONG, reg::G0, Role::Use).into());
    Some(smallvec![if value.constant() == Some(0) { zero } else { value.into() }])
}

/// A shift reads only the low bits of its amount.
pub(crate) fn amount(value: Matched<'_>, shift: Matched<'_>) -> Option<Pieces> {
    let read = i64::from(shift.ty().bits() - 1);
    Some(smallvec![value.constant().map_or(value.source_of_low_bits(read).into(), |amount| Piece::imm(amount & read))])
}

/// A register or a place in the frame, and a register or a number. `finish` makes the number fit.
pub(crate) fn address(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = address.base_and_offset();
    Some(match address.frame_symbol() {
        Some(symbol) => smallvec![symbol.into(), Piece::NONE],
        None if offset != 0 && fits::<13>(offset) => smallvec![base.into(), Piece::imm(offset)],
        None if address.op() == Op::Add && address.is_near() => smallvec![address.arg(0).into(), address.arg(1).into()],
        None => smallvec![address.into(), Piece::NONE],
    })
}

/// Whether an access can take the low bits of this symbol as its offset.
pub(crate) fn has_low_bits(address: Matched<'_>) -> bool {
    !address.source().is_pic && address.symbol().is_some_and(|symbol| !symbol.is_on_stack())
}

/// A symbol or a register, and the call's immediate.
pub(crate) fn callee(value: Matched<'_>, call: Matched<'_>) -> Option<Pieces> {
    let name = value.symbol().filter(|symbol| !symbol.is_on_stack());
    Some(smallvec![name.map_or(value.into(), Piece::from), Piece::imm(call.imm() as i64)])
}

/// The condition codes that this user of flags reads.
pub(crate) fn codes(user: Matched<'_>) -> &'static str {
    match user.arg(if user.op() == Op::FlagSelect { 2 } else { 0 }).arg(0).ty() {
        Ty::I32 => "icc",
        Ty::I64 => "xcc",
        _ => "fcc0",
    }
}
