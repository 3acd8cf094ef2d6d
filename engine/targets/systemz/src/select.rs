//! The complex patterns and the tests of patterns.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Op, Symbol};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use litdiff_codegen::ty::low_bits;
use litdiff_ir::Ordering;
use smallvec::smallvec;

use crate::tables::{node, reg};

/// Whether a number of so many `bits` has only zeros around this field.
pub(crate) fn lies_in(number: i64, bits: u32, shift: u32, width: u32) -> bool {
    number as u64 & low_bits(bits) & !(low_bits(width) << shift) == 0
}

/// Whether this `or` of a masked value and a constant sets all of the field, and keeps all else.
pub(crate) fn replaces_field(or: Matched<'_>, shift: u32, width: u32) -> bool {
    let constant = |node: Matched<'_>, op| (node.op() == op).then(|| node.arg(1).constant()).flatten();
    let Some((kept, set)) = constant(or.arg(0), Op::And).zip(constant(or, Op::Or)) else { return false };
    (kept & !set) as u64 & low_bits(width) << shift == 0 && lies_in(!kept, or.ty().bits(), shift, width)
}

pub(crate) fn is_displacement(offset: i64, bits: u32) -> bool {
    if bits == 12 { (0..1 << 12).contains(&offset) } else { (-1 << 19..1 << 19).contains(&offset) }
}

/// A sum of a base, a displacement and an index.
struct Address<'a> {
    base: Matched<'a>,
    displacement: i64,
    index: Option<Matched<'a>>,
}

fn in_frame(node: Matched<'_>) -> Option<Symbol> {
    node.symbol().filter(|symbol| symbol.is_on_stack())
}

impl<'a> Address<'a> {
    fn new(sum: Matched<'a>, is_indexed: bool, bits: u32) -> Self {
        let mut displacement = 0i64;
        let mut strip = |term: Matched<'a>| match term.base_and_offset() {
            (rest, offset) if is_displacement(displacement.saturating_add(offset), bits) => {
                displacement += offset;
                rest
            }
            _ => term,
        };
        let base = strip(sum);
        if !is_indexed || base.op() != Op::Add || !base.is_near() || base.arg(1).constant().is_some() {
            return Address { base, displacement, index: None };
        }
        let (first, second) = (strip(base.arg(0)), strip(base.arg(1)));
        let (base, index) = if in_frame(second).is_some() { (second, first) } else { (first, second) };
        Address { base, displacement, index: Some(index) }
    }

    /// `finish` makes the displacement of a place in the frame fit.
    fn pieces(self) -> Pieces {
        let base = in_frame(self.base).map_or(self.base.into(), Piece::from);
        smallvec![base, Piece::imm(self.displacement), self.index.map_or(Piece::NONE, Piece::from)]
    }
}

pub(crate) fn address<const INDEXED: bool, const BITS: u32>(sum: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Some(Address::new(sum, INDEXED, BITS).pieces())
}

/// The address of a `load` that the root's store may make byte by byte: it is as wide, and the two do not overlap.
pub(crate) fn beside(sum: Matched<'_>, load: Matched<'_>) -> Option<Pieces> {
    let (store, bytes) = (load.root(), load.memory().ty.bytes());
    let [from, to] = [sum, store.arg(1)].map(|sum| Address::new(sum, false, 12));
    let is_apart = from.base.id() == to.base.id() && from.displacement.abs_diff(to.displacement) >= bytes.into();
    (store.memory().ty.bytes() == bytes && is_apart).then(|| from.pieces())
}

/// The alignment of the access, and its address.
pub(crate) fn hinted_address(sum: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let alignment = Piece::imm(access.memory().align.min(16) as i64);
    Some([alignment].into_iter().chain(Address::new(sum, true, 12).pieces()).collect())
}

/// Whether an instruction without an index takes this address as cheaply as any.
pub(crate) fn is_plain_address<const BITS: u32>(sum: Matched<'_>) -> bool {
    let Address { displacement, index, .. } = Address::new(sum, true, 20);
    index.is_none() && is_displacement(displacement, BITS)
}

/// The user as an address, unless an addition in place does as well.
pub(crate) fn whole_sum(_: Matched<'_>, sum: Matched<'_>) -> Option<Pieces> {
    let address = Address::new(sum, true, 20);
    let is_better = match (address.displacement, address.index) {
        _ if in_frame(address.base).is_some() => true,
        (0, None) => false,
        (0, Some(index)) => !address.base.has_one_use() && !index.has_one_use(),
        (_, Some(_)) => sum.arg(0).has_one_use() || sum.arg(1).constant().is_none(),
        (offset, None) => is_displacement(offset, 12) || i16::try_from(offset).is_err() || !address.base.has_one_use(),
    };
    is_better.then(|| address.pieces())
}

pub(crate) fn relative(address: Matched<'_>, access: Matched<'_>) -> Option<Pieces> {
    let is_aligned = access.memory().align >= access.memory().ty.bytes().into();
    Some(smallvec![address.symbol().filter(|symbol| is_aligned && !symbol.is_on_stack())?.into()])
}

pub(crate) fn callee(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let symbol = matches!(address.op(), Op::Address | node::GOT_ENTRY).then(|| Symbol::decode(address.imm()))?;
    (symbol.offset == 0 && !symbol.is_on_stack()).then(|| smallvec![symbol.into()])
}

/// A register and a number, whose sum has the same `read` bits as `value`.
fn small_sum(value: Matched<'_>, read: i64) -> Pieces {
    if let Some(number) = value.constant() {
        return smallvec![Piece::NONE, Piece::imm(number & read)];
    }
    let (base, offset) = value.source_of_low_bits(read).base_and_offset();
    smallvec![base.into(), Piece::imm(if is_displacement(offset, 12) { offset } else { offset & read })]
}

pub(crate) fn amount(value: Matched<'_>, shift: Matched<'_>) -> Option<Pieces> {
    Some(small_sum(value, if shift.op() == Op::RotL { i64::from(shift.ty().bits() - 1) } else { 63 }))
}

pub(crate) fn common_amount(amounts: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let lane = if amounts.op() == Op::Splat { amounts.arg(0) } else { amounts.constant().map(|_| amounts)? };
    Some(small_sum(lane, i64::from(amounts.ty().bits() - 1)))
}

pub(crate) fn lane_number(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Some(small_sum(value, 0xfff))
}

pub(crate) fn signed_word(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let is_extended = value.op() == Op::SExt || value.op() == Op::SExtInReg && value.imm() == 32;
    (is_extended && value.ty() == Ty::I64).then(|| smallvec![value.arg(0).into()])
}

pub(crate) fn unsigned_word(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let is_extended = value.op() == Op::ZExt || value.op() == Op::And && value.arg(1).constant() == Some(0xffff_ffff);
    (is_extended && value.ty() == Ty::I64).then(|| smallvec![value.arg(0).into()])
}

/// Whether a select had better take the register of its second operand: the first lives on, or the second is in the
/// register for a result.
pub(crate) fn overwrites_second(select: Matched<'_>) -> bool {
    let is_first_argument = |value: Matched<'_>| {
        value.op() == Op::Argument && [reg::R2, reg::V0, reg::V24].iter().any(|unit| value.imm() == unit.0.into())
    };
    let merit = |value: Matched<'_>| (is_first_argument(value), value.has_one_use());
    merit(select.arg(1)) > merit(select.arg(0))
}

pub(crate) fn is_sequential(fence: Matched<'_>) -> bool {
    fence.memory().ordering == Some(Ordering::SeqCst)
}
