//! AVX-512's masks. What no instruction does to one is done to its bits in a general register, or to whole lanes.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Memory, Op, Value};
use litdiff_codegen::ty::low_bits;

use super::scalar::parity;
use crate::subtarget::{Subtarget, is_mask};
use crate::tables::node;

/// The integer that `kmov` moves to and from such a mask.
fn holder(mask: Ty) -> Ty {
    if mask.lanes() > 16 { Ty::I64 } else { Ty::I32 }
}

/// With garbage above the lanes.
fn bits_of(mask: Value<'_>) -> Value<'_> {
    mask.convert(node::MASK_BITS, holder(mask.ty()))
}

fn from_bits(bits: Value<'_>, ty: Ty) -> Value<'_> {
    bits.resize(holder(ty)).convert(node::BITS_MASK, ty)
}

/// To or from a legal mask.
pub(super) fn bitcast(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let whole = Ty::int(to.size());
    Some(if is_mask(to) { from_bits(value.bitcast(whole), to) } else { bits_of(value).resize(whole).bitcast(to) })
}

/// A true lane is -1 as a signed number.
fn reduce(op: Op, mask: Value<'_>, result: Ty) -> Value<'_> {
    let lanes = mask.ty().lanes();
    let bits = bits_of(mask).resize(Ty::int(lanes.max(8))).extend_in_place(Extension::Zero, lanes);
    match op {
        Op::Add | Op::Xor => parity(bits).resize(result),
        Op::Or | Op::UMax | Op::SMin => bits.compare_as(result, Cond::Ne, 0),
        _ => bits.compare_as(result, Cond::Eq, low_bits(lanes)),
    }
}

impl Subtarget {
    /// The narrowest lanes that instructions turn such a mask into, and back.
    fn lanes_for(self, mask: Ty) -> Ty {
        let narrowest = mask.with_bits((128 / mask.lanes()).max(8));
        if self.has_evex(narrowest) { narrowest } else { mask.with_bits(32) }
    }

    pub(super) fn lower_mask<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (b, value, index) = (e.builder, e.args[0], e.imm as u32);
        let bit = |lane: Value<'b>, index: u32| (lane.resize(holder(e.ty)) & 1).shl(index);
        let as_integer = || Memory { ty: Ty::int(e.memory().ty.size()), ..e.memory() };
        Some(match e.op {
            Op::Load => from_bits(value.load(as_integer()), e.ty),
            Op::Store => e.args[1].store(value.bitcast(as_integer().ty), as_integer()),
            Op::Bitcast => return bitcast(value, e.ty),
            Op::SignBits => bits_of(value).extend_in_place(Extension::Zero, value.ty().lanes()).zext(e.ty),
            op if let Some(op) = op.reduced() => reduce(op, value, e.ty),
            Op::Add | Op::Sub => value ^ e.args[1],
            Op::Mul => value & e.args[1],
            Op::VSelect => {
                let condition = value.sext(e.ty);
                condition & e.args[1] | !condition & e.args[2]
            }

            Op::SExt => self.truncate(value.sext(e.ty.with_bits(32)), e.ty),
            Op::AnyExt => value.sext(e.ty),
            Op::ZExt if e.ty.bits() == 8 => value.sext(e.ty).unary(Op::Abs),
            Op::ZExt => value.sext(e.ty).lshr(e.ty.bits() - 1),
            Op::Trunc => self.lowest_bits(value),

            Op::ExtractLane => bits_of(value).lshr(index).resize(e.ty),
            Op::InsertLane => from_bits(bits_of(value) & !(1i64 << index) | bit(e.args[1], index), e.ty),
            Op::FirstLane => from_bits(value, e.ty),
            Op::Splat => from_bits(-bit(value, 0), e.ty),
            Op::BuildVector if e.args.iter().all(|&lane| lane == value) => value.convert(Op::Splat, e.ty),
            Op::BuildVector => {
                let defined = e.args.iter().zip(0..).filter(|(lane, _)| !lane.is_undef());
                from_bits(defined.fold(b.constant(holder(e.ty), 0), |bits, (&lane, at)| bits | bit(lane, at)), e.ty)
            }
            Op::Concat if e.args[1].is_undef() => return None,
            Op::Concat => {
                let half = value.ty().lanes();
                from_bits(bits_of(value).extend_in_place(Extension::Zero, half) | bits_of(e.args[1]).shl(half), e.ty)
            }
            _ => {
                let lanes = self.lanes_for(e.ty);
                e.redo(lanes, &[value.sext(lanes), e.args[1].sext(lanes)]).compare(Cond::Lt, 0)
            }
        })
    }

    /// The mask of each lane's lowest bit.
    pub(super) fn lowest_bits(self, value: Value<'_>) -> Value<'_> {
        let is_filled = value.known().sign_bits == value.bits();
        let wide = if self.has_evex(value.ty()) { value } else { value.sext(value.ty().with_bits(32)) };
        if is_filled { wide.compare(Cond::Lt, 0) } else { (wide & 1).compare(Cond::Ne, 0) }
    }
}
