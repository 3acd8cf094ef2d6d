//! Counts and rearrangements of the bits in lanes, mostly by looking up nibbles with `pshufb`.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Op, Value};

use super::Recast;
use crate::shuffle::Pick::{Lane, Zero};
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

/// What `entry` gives for each byte, which is below 16. A negative one gives zero.
fn look_up<'b>(bytes: Value<'b>, entry: impl Fn(u8) -> u32) -> Value<'b> {
    let b = bytes.builder();
    b.vector(bytes.ty(), |lane| b.constant(Ty::I8, entry(lane as u8 % 16).into())).binary(node::PSHUFB, bytes)
}

/// The sum of each eight bytes.
fn sum_bytes(bytes: Value<'_>) -> Value<'_> {
    bytes.builder().node(node::PSADBW, vector(bytes.ty().size(), Ty::I64), &[bytes, bytes.like(0)], 0)
}

impl Subtarget {
    pub(super) fn lower_count<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (value, ty) = (e.args[0], e.args[0].ty());
        let bytes = value.lanes_of(Ty::I8);
        Some(match e.op {
            Op::BSwap => self.shuffle([bytes; 2], |lane| Lane(0, lane ^ (ty.bits() as usize / 8 - 1))).bitcast(ty),
            Op::ReduceAdd if ty.size() > 128 => (value.halves().0 + value.halves().1).convert(e.op, e.ty),
            Op::ReduceAdd => sum_bytes(value + self.lanes_from(value, 8, 8)).lanes_of(Ty::I32).lane(0).resize(e.ty),
            _ if !self.has_integers(bytes.ty()) => value.halves().0.unary(e.op).join(value.halves().1.unary(e.op)),
            Op::BitReverse => {
                let reversed = |nibble: u8| u32::from(nibble.reverse_bits());
                look_up(value & 15, reversed) | look_up(value.lshr(4), |nibble| reversed(nibble) >> 4)
            }
            Op::Ctpop => self.population(value),
            _ => self.leading_zeros(value),
        })
    }

    fn population(self, value: Value<'_>) -> Value<'_> {
        if value.bits() == 8 {
            return look_up(value & 15, u8::count_ones) + look_up(value.lshr(4), u8::count_ones);
        }
        let counts = value.lanes_of(Ty::I8).unary(Op::Ctpop);
        let whole = counts.bitcast(value.ty());
        match value.bits() {
            16 => (whole + whole.shl(8)).lshr(8),
            32 => {
                let spread = |start| {
                    move |lane: usize| if lane % 2 == 1 { Zero } else { Lane(0, lane / 4 * 4 + start + lane % 4 / 2) }
                };
                let sums = [0, 2]
                    .map(|start| sum_bytes(self.shuffle([whole; 2], spread(start)).lanes_of(Ty::I8)).lanes_of(Ty::I16));
                value.builder().node(node::PACKUS, counts.ty(), &sums, 0).bitcast(value.ty())
            }
            _ => sum_bytes(counts),
        }
    }

    /// The count of the lower half is added only if the upper half is zero.
    fn leading_zeros(self, value: Value<'_>) -> Value<'_> {
        let (ty, half) = (value.ty(), value.bits() / 2);
        if ty.bits() == 8 {
            let (upper, count) = (value.lshr(4), |nibble: u8| nibble.leading_zeros() - 4);
            return look_up(upper, count) + (look_up(value, count) & upper.compare_as(ty, Cond::Eq, 0));
        }
        let halves = value.lanes_of(Ty::int(half));
        let (counts, is_zero) = (halves.unary(Op::Ctlz).bitcast(ty), halves.compare_as(halves.ty(), Cond::Eq, 0));
        counts.lshr(half) + (counts & is_zero.bitcast(ty).lshr(half))
    }
}
