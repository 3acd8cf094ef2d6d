//! Finds the operands of the instructions that rotate a register and then select a range of its bits.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::Op;
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::select::lies_in;

/// The flag in the last bit's number that clears all other bits.
const ZERO_REST: i64 = 128;

/// The bits `mask` of the register `input`, after a rotation to the left.
#[derive(Clone, Copy)]
struct Field<'a> {
    input: Matched<'a>,
    rotation: u32,
    mask: u64,
    /// The bits of the result that do not matter.
    spare: u64,
    /// How many instructions it stands for.
    saved: u32,
}

/// The first and the last bit of a run of ones, which may wrap around. The leftmost bit is number 0.
pub(crate) fn range(mask: u64, bits: u32) -> Option<(i64, i64)> {
    let run = |ones: u64| {
        let is_run = ones != 0 && (ones >> ones.trailing_zeros()).trailing_ones() == ones.count_ones();
        is_run.then(|| (i64::from(ones.leading_zeros() + bits - 64), i64::from(bits - 1 - ones.trailing_zeros())))
    };
    let gap = || run(!mask & u64::MAX >> (64 - bits)).filter(|_| mask != 0);
    run(mask).or_else(|| gap().map(|(first, last)| (last + 1, first - 1)))
}

impl<'a> Field<'a> {
    fn new(input: Matched<'a>, mask: u64) -> Self {
        Field { input, rotation: 0, mask: mask & input.ty().mask(), spare: !input.ty().mask(), saved: 0 }
    }

    /// The same in terms of the input's operand.
    fn step(self) -> Option<Self> {
        let (node, all) = (self.input, self.input.ty().mask());
        let amount = || node.arg(1).constant().map(|amount| amount as u32).filter(|&amount| amount < node.ty().bits());
        let (kept, left, cost) = match node.op() {
            Op::And => (node.arg(1).constant()? as u64 & all, 0, 1),
            Op::Shl => (all << amount()? & all, amount()?, 1),
            Op::LShr => (all >> amount()?, 64 - amount()?, 1),
            Op::AShr if self.mask & !(all >> amount()?).rotate_left(self.rotation) == 0 => (all, 64 - amount()?, 1),
            Op::RotL if node.ty() == Ty::I64 => (all, amount()?, 1),
            Op::ZExt => (node.arg(0).ty().mask(), 0, 1),
            Op::AnyExt | Op::Trunc => (u64::MAX, 0, 0),
            _ => return None,
        };
        let (mask, rotation) = (self.mask & kept.rotate_left(self.rotation), (self.rotation + left) % 64);
        Some(Field { input: node.arg(0), rotation, mask, saved: self.saved + cost, ..self })
    }

    fn range(self) -> Option<(i64, i64)> {
        let zeros = || self.input.known().zero.rotate_left(self.rotation);
        (range(self.mask, 64).or_else(|| range(self.mask | self.spare, 64)))
            .or_else(|| range(self.mask | zeros(), 64))
            .filter(|_| self.mask != 0)
    }

    /// As far down as one instruction can go. With `is_exact` the mask must stay as it is.
    fn deepest(self, is_exact: bool) -> Option<Self> {
        let next = |field: &Self| {
            let is_ours = field.input.id() == field.input.root().id() || field.input.has_one_use();
            field.step().filter(|next| is_ours && field.input.is_near() && (!is_exact || next.mask == field.mask))
        };
        std::iter::successors(Some(self), next).filter(|field| field.range().is_some()).last()
    }

    fn pieces(self, flag: i64) -> Option<Pieces> {
        let (first, last) = self.range()?;
        Some(smallvec![self.input.into(), Piece::imm(first), Piece::imm(last + flag), Piece::imm(self.rotation.into())])
    }
}

/// The user as a field among zeros, unless a simpler instruction gives it.
pub(crate) fn whole(_: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let field = Field::new(user, u64::MAX).deepest(false)?;
    let is_extension = matches!(field.mask, 0xff | 0xffff | 0x7fff_ffff | 0xffff_ffff);
    let has_immediate = user.ty() == Ty::I32 || [0, 32].iter().any(|&shift| lies_in(!field.mask as i64, 64, shift, 32));
    let is_better = match field.rotation {
        0 => !is_extension && (field.saved > 1 || field.saved == 1 && !(has_immediate && field.input.has_one_use())),
        _ => field.saved > 1,
    };
    field.pieces(ZERO_REST).filter(|_| is_better)
}

/// A field among zeros, if that saves an instruction.
pub(crate) fn operand(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Field::new(value, u64::MAX).deepest(false).filter(|field| field.saved > 0)?.pieces(0)
}

/// A field among ones, on the same terms.
pub(crate) fn among_ones(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let ones = (value.op() == Op::Or && value.has_one_use() && value.is_near()).then(|| value.arg(1).constant())??;
    exactly(value.arg(0), !ones as u64)
}

/// A field that fills just the gap which the user's other operand, an `and` with a constant, has.
pub(crate) fn inserted(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let other = user.arg(usize::from(user.arg(0).id() == value.id()));
    let kept = other.arg(1).constant()? as u64 & user.ty().mask();
    exactly(value, !kept).filter(|_| kept & !value.known().zero == 0 && value.constant().is_none())
}

fn exactly(value: Matched<'_>, mask: u64) -> Option<Pieces> {
    let start = Field::new(value, mask);
    let (first, last) =
        range(start.mask, 64).or_else(|| range(start.mask | start.spare, 64).filter(|_| start.mask != 0))?;
    let Field { input, rotation, .. } = start.deepest(true)?;
    Some(smallvec![input.into(), Piece::imm(first), Piece::imm(last), Piece::imm(rotation.into())])
}
