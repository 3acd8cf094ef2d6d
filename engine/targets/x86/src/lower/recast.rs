//! The same register, seen with other lanes or at another size.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Op, Value, Values};
use litdiff_codegen::ty::low_bits;

use crate::subtarget::{is_mask, vector};

pub(crate) trait Recast<'b>: Sized {
    /// The vector under the casts.
    fn uncast(self) -> Value<'b>;
    fn lanes_of(self, lane: Ty) -> Value<'b>;
    /// So many bits from the start.
    fn low_bits(self, size: u32) -> Value<'b>;
    /// Followed by garbage, up to that size.
    fn padded(self, size: u32) -> Value<'b>;
}

impl<'b> Recast<'b> for Value<'b> {
    fn uncast(self) -> Value<'b> {
        match self.of(Op::Bitcast) {
            Some([inner]) if inner.ty().is_vector() && !is_mask(inner.ty()) => inner.uncast(),
            _ => self,
        }
    }

    fn lanes_of(self, lane: Ty) -> Value<'b> {
        self.uncast().bitcast(vector(self.ty().size(), lane))
    }

    fn low_bits(self, size: u32) -> Value<'b> {
        self.part(vector(size, self.ty().lane()), 0)
    }

    fn padded(self, size: u32) -> Value<'b> {
        match self.of(Op::ExtractPart) {
            _ if self.ty().size() >= size => self,
            Some([whole]) if self.imm() == 0 && whole.ty().size() <= size => whole.padded(size),
            _ => self.join(self.builder().undef(self.ty())).padded(size),
        }
    }
}

/// An operation whose operands are all cast to its type.
pub(crate) fn apply<'b>(op: Op, ty: Ty, args: &[Value<'b>], imm: u64) -> Value<'b> {
    args[0].builder().node(op, ty, &args.iter().map(|arg| arg.uncast().bitcast(ty)).collect::<Values>(), imm)
}

/// The bits of a lane of that width, if they are constant.
pub(crate) fn lane_constant(value: Value<'_>, lane: usize, bits: u32) -> Option<u64> {
    let (source, start) = (value.uncast(), lane as u32 * bits);
    let piece = |start: u32| {
        let held = (source.op() == Op::BuildVector).then(|| source.arg((start / source.bits()) as usize))?;
        let whole = held.float_bits().or(held.constant().map(|constant| constant as u64))?;
        Some((whole & source.ty().mask()) >> (start % source.bits()) & low_bits(bits))
    };
    (0..bits).step_by(source.bits() as usize).map(|offset| Some(piece(start + offset)? << offset)).sum()
}
