//! The complex patterns.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Base, Extension, Op, Symbol};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::space::PARAM;

pub(crate) fn any(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let is_literal = matches!(value.op(), Op::Constant | Op::FConstant) && value.ty() != Ty::F16;
    Some(smallvec![if is_literal { Piece::imm(value.imm() as i64) } else { value.into() }])
}

/// The narrow value that `value` extends, or a constant that fits.
fn half(value: Matched<'_>, extension: Extension) -> Option<Pieces> {
    let bits = value.ty().bits() / 2;
    match value.constant() {
        Some(constant) => value.known().is_extended(extension, bits).then(|| smallvec![Piece::imm(constant)]),
        None => (value.op().extension() == Some(extension) && value.arg(0).ty().bits() == bits)
            .then(|| smallvec![value.arg(0).into()]),
    }
}

pub(crate) fn signed_half(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    half(value, Extension::Sign)
}

pub(crate) fn unsigned_half(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    half(value, Extension::Zero)
}

pub(crate) fn address(address: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let (base, offset) =
        Some(address.base_and_offset()).filter(|sum| i32::try_from(sum.1).is_ok()).unwrap_or((address, 0));
    // A function's own parameter has an address in local memory too, but only `mov` gives that.
    let is_named = |base: Base| match base {
        Base::Runtime(_) => user.memory().address_space == PARAM,
        Base::Global(id) => user.source().module.globals[id].as_variable().is_some(),
        _ => true,
    };
    let (base, offset) =
        match base.symbol().filter(|symbol| is_named(symbol.base)).and_then(|symbol| symbol.plus(offset)) {
            Some(symbol) => (Piece::from(Symbol::from(symbol.base)), symbol.offset.into()),
            None => (base.into(), offset),
        };
    Some(smallvec![base, Piece::imm(offset), Piece::imm(user.imm() as i64)])
}

/// A function's name if the call is direct.
pub(crate) fn callee(value: Matched<'_>, call: Matched<'_>) -> Option<Pieces> {
    Some(smallvec![value.symbol().filter(|_| call.imm() == 0).map_or(value.into(), Piece::from)])
}
