//! The complex patterns.

use litdiff_codegen::dag::{Extension, Op};
use litdiff_codegen::mir::Operand;
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use litdiff_codegen::sign_extend;
use smallvec::smallvec;

/// A number, or an address that the linker can fill in.
fn literal(value: Matched<'_>) -> Option<Operand> {
    match value.symbol() {
        Some(symbol) => (!symbol.is_on_stack() && !value.source().is_pic).then_some(Operand::Symbol(symbol)),
        None => matches!(value.op(), Op::Constant | Op::FConstant).then(|| Operand::Imm((value.imm() as i32).into())),
    }
}

pub(crate) fn known(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Some(smallvec![Piece::Operand(literal(value)?)])
}

pub(crate) fn computed(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    literal(value).is_none().then(|| smallvec![value.into()])
}

/// A constant that `store` writes.
pub(crate) fn stored(value: Matched<'_>, store: Matched<'_>) -> Option<Pieces> {
    match (literal(value)?, store.memory().ty.bits()) {
        (Operand::Imm(number), bits) => Some(smallvec![Piece::imm(sign_extend(number as u64, bits))]),
        (symbol, bits) => (bits == 32).then(|| smallvec![Piece::Operand(symbol)]),
    }
}

/// The lanes of a constant vector, side by side.
pub(crate) fn packed(vector: Matched<'_>) -> i64 {
    vector.lanes().iter().flatten().rev().fold(0, |all, &lane| all << vector.ty().bits() | lane as i64)
}

/// The operand, the width and the position of what `and` keeps of a shift, or of more bits than its constants reach.
pub(crate) fn unsigned_field(value: Matched<'_>, and: Matched<'_>) -> Option<Pieces> {
    let mask = and.arg(1).constant()? as u64 & and.ty().mask();
    let width = i64::from(mask.trailing_ones());
    let shift = matches!(value.op(), Op::LShr | Op::AShr).then(|| value.arg(1).constant()).flatten();
    let (source, at) = shift.filter(|_| value.is_near()).map_or((value, 0), |at| (value.arg(0), at));
    let is_field =
        mask.count_ones() == mask.trailing_ones() && (width..=and.ty().bits().into()).contains(&(at + width));
    (is_field && (at > 0 || width > 9 && width != 16))
        .then(|| smallvec![source.into(), Piece::imm(width), Piece::imm(at)])
}

/// The same for a shift to the left that `back` follows.
pub(crate) fn signed_field(value: Matched<'_>, back: Matched<'_>) -> Option<Pieces> {
    let (up, down) = ((value.op() == Op::Shl).then(|| value.arg(1).constant())??, back.arg(1).constant()?);
    let width = i64::from(back.ty().bits()) - down;
    (0 < up && up <= down && width > 0)
        .then(|| smallvec![value.arg(0).into(), Piece::imm(width), Piece::imm(down - up)])
}

/// The operands of a sum, with the one that `is_second` accepts last.
fn summands<'a>(sum: Matched<'a>, is_second: impl Fn(Matched<'a>) -> bool) -> Option<[Matched<'a>; 2]> {
    let orders = (sum.op() == Op::Add && sum.is_near()).then(|| [[sum.arg(0), sum.arg(1)], [sum.arg(1), sum.arg(0)]]);
    orders?.into_iter().find(|&[_, second]| is_second(second))
}

/// An index, and the shift that an access can apply to it.
fn index(value: Matched<'_>) -> (Matched<'_>, i64) {
    let shift = (value.op() == Op::Shl && value.is_near()).then(|| value.arg(1).constant()).flatten();
    shift.filter(|shift| (1..4).contains(shift)).map_or((value, 0), |shift| (value.arg(0), shift))
}

/// A register or a place in the frame, and a number or a symbol.
pub(crate) fn offset(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let (base, offset) = address.base_and_offset();
    if let Some(symbol) = address.frame_symbol() {
        return Some(smallvec![symbol.into(), Piece::imm(0)]);
    }
    Some(match summands(address, |second| literal(second).is_some()) {
        Some([base, offset]) => smallvec![base.into(), Piece::Operand(literal(offset)?)],
        None => smallvec![base.into(), Piece::imm(offset)],
    })
}

/// Whether the store of a constant, whose offset has no extender, reaches so far.
pub(crate) fn is_short_offset(offset: i64, bytes: u32) -> bool {
    (0..64 * i64::from(bytes)).contains(&offset) && offset % i64::from(bytes) == 0
}

pub(crate) fn short_offset(address: Matched<'_>, store: Matched<'_>) -> Option<Pieces> {
    let is_short = |pieces: &Pieces| match pieces[1] {
        Piece::Operand(Operand::Imm(offset)) => is_short_offset(offset, store.memory().ty.bytes()),
        _ => false,
    };
    offset(address, store).filter(is_short)
}

pub(crate) fn indexed(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let [base, scaled] = summands(address, |second| index(second).1 > 0).or_else(|| summands(address, |_| true))?;
    let (index, shift) = index(scaled);
    literal(base).or(literal(scaled)).is_none().then(|| smallvec![base.into(), index.into(), Piece::imm(shift)])
}

pub(crate) fn absolute(address: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    known(address, user)
}

pub(crate) fn scaled(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let [scaled, start] = summands(address, |second| second.symbol().is_some())?;
    let (index, shift) = index(scaled);
    let start = literal(start).filter(|_| shift > 0)?;
    Some(smallvec![index.into(), Piece::imm(shift), Piece::Operand(start)])
}

pub(crate) fn sign_extends(load: Matched<'_>) -> bool {
    load.memory().extension == Some(Extension::Sign)
}

/// Whether the root is a store that writes back to where `load` reads.
pub(crate) fn is_updated(load: Matched<'_>) -> bool {
    let store = load.root();
    load.arg(0).id() == store.arg(1).id() && load.memory().ty == store.memory().ty && load.can_fold()
}
