//! Shifts, masks and extensions that together move one field of bits.

use litdiff_codegen::dag::Op;
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::select::is_worth_folding;

/// How many nodes a field may stand for.
const DEPTH: u32 = 3;

/// `width` bits of `source`, moved from one position to another. Zeros lie below them, and zeros or their sign above.
#[derive(Clone, Copy)]
struct Field<'a> {
    source: Matched<'a>,
    from: u32,
    to: u32,
    width: u32,
    is_signed: bool,
}

impl<'a> Field<'a> {
    fn whole(source: Matched<'a>) -> Self {
        Field { source, from: 0, to: 0, width: source.ty().bits(), is_signed: false }
    }

    /// `value` as a field, seen through `depth` nodes.
    fn of(value: Matched<'a>, depth: u32) -> Option<Self> {
        if depth == 0 {
            return Some(Field::whole(value));
        }
        let bits = value.ty().bits();
        let inner = || Field::of(value.arg(0), depth - 1).filter(|_| depth == 1 || is_worth_folding(value.arg(0)));
        let amount = || Some(value.arg(1).constant()? as u32 % bits);
        match value.op() {
            Op::And => {
                let (low, high) = run_of_ones(value.arg(1).constant()? as u64 & value.ty().mask())?;
                inner()?.masked(low, high)
            }
            Op::Shl => {
                let (amount, inner) = (amount()?, inner()?);
                let width = inner.width.min(bits.checked_sub(inner.to + amount).filter(|&room| room > 0)?);
                Some(Field { to: inner.to + amount, width, ..inner })
            }
            Op::LShr => inner()?.masked(0, bits)?.shifted_right(amount()?),
            Op::AShr => inner()?.sign_extended(bits)?.shifted_right(amount()?),
            Op::SExtInReg => inner()?.sign_extended(value.imm() as u32),
            Op::SExt => inner()?.sign_extended(32),
            Op::ZExt => inner()?.masked(0, 32),
            _ => None,
        }
    }

    fn end(self) -> u32 {
        self.to + self.width
    }

    /// With zeros outside `low..high`.
    fn masked(self, low: u32, high: u32) -> Option<Self> {
        let (to, end) = (low.max(self.to), high.min(self.end()));
        let field = || Field { from: self.from + to - self.to, to, width: end - to, is_signed: false, ..self };
        (to < end && (!self.is_signed || high <= self.end())).then(field)
    }

    fn sign_extended(self, bits: u32) -> Option<Self> {
        if bits > self.end() { Some(self) } else { Some(Field { is_signed: true, ..self.masked(0, bits)? }) }
    }

    fn shifted_right(self, amount: u32) -> Option<Self> {
        let lost = amount.saturating_sub(self.to);
        let width = self.width.checked_sub(lost).filter(|&width| width > 0)?;
        Some(Field { from: self.from + lost, to: self.to + lost - amount, width, ..self })
    }

    fn is_encodable(&self) -> bool {
        self.from == 0 || self.to == 0
    }

    fn pieces(self) -> Pieces {
        let [from, to, width] = [self.from, self.to, self.width].map(|number| Piece::imm(number.into()));
        smallvec![self.source.into(), from, to, width]
    }
}

/// Where the ones start and end, if they are all together.
fn run_of_ones(mask: u64) -> Option<(u32, u32)> {
    let (low, high) = (mask.trailing_zeros(), 64 - mask.leading_zeros());
    (low + mask.count_ones() == high).then_some((low, high))
}

fn deepest(value: Matched<'_>) -> Option<Field<'_>> {
    // A mask alone is an `and`.
    let least = if value.op() == Op::And { 2 } else { 1 };
    (least..=DEPTH).rev().filter_map(|depth| Field::of(value, depth)).find(Field::is_encodable)
}

pub(crate) fn unsigned(_: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    deepest(user).filter(|field| !field.is_signed).map(Field::pieces)
}

pub(crate) fn signed(_: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    deepest(user).filter(|field| field.is_signed).map(Field::pieces)
}

/// `user` is an `or` whose other operand masks out a hole, which `value` fills.
pub(crate) fn inserted(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let (_, kept) = user.arg(usize::from(user.arg(0).id() == value.id())).with_constant(Op::And)?;
    let kept = kept as u64 & value.ty().mask();
    let (low, high) = run_of_ones(!kept & value.ty().mask()).filter(|_| kept & !value.known().zero == 0)?;
    let mut fields = (0..=DEPTH).rev().filter_map(|depth| Field::of(value, depth)?.masked(low, high));
    fields.find(|field| field.is_encodable() && field.width == high - low).map(Field::pieces)
}
