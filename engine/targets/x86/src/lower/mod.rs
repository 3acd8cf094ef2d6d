//! What the legality table calls custom, and the illegal types that have better instructions than the usual rules find.

mod compare;
mod convert;
mod counts;
mod float;
mod lanes;
mod mask;
mod multiply;
mod recast;
mod resize;
mod scalar;
mod shift;

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Op, Value};
use litdiff_codegen::legalize::{Action, perform};

pub(crate) use recast::{Recast, apply, lane_constant};
pub(crate) use resize::{pack, packs_exactly};
pub(crate) use scalar::parity;

use crate::subtarget::{Subtarget, is_mask};
use crate::tables::node;

impl Subtarget {
    /// `None` keeps the operation.
    pub(crate) fn lower<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        use Op::*;
        let value = e.args[0];
        match e.op {
            SetCC | FSetCC if e.ty.is_vector() => self.compare_lanes(e),
            _ if is_mask(e.ty) || is_mask(value.ty()) && e.op != VSelect => self.lower_mask(e),
            BuildVector => Some(self.build_vector(e.ty, e.args)),
            Splat => self.splat(e.ty, value),
            FirstLane => lanes::first_lane(e.ty, value),
            InsertLane => Some(self.insert(value, e.imm as usize, e.args[1])),
            ExtractLane => self.extract(value, e.imm as usize, e.ty),
            Shuffle => Some(self.lower_shuffle(e)),
            SignBits => self.sign_bits(value, e.ty),
            VSelect => self.select_each(value, e.args[1], e.args[2]),
            FExtend | FNarrow | SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt => {
                self.convert(e).or_else(|| perform(e, Action::Expand))
            }
            _ if e.ty.is_float() || value.ty().is_float() => self.lower_float(e),
            RotL | RotR | FShl | FShr => {
                let (amount, values) = e.args.split_last()?;
                Some(e.redo(e.ty, &[values, &[*amount & (e.ty.bits() - 1)]].concat()))
            }
            _ if !value.ty().is_vector() => scalar::lower(e),
            ZExt | SExt | AnyExt | ZExtLow | SExtLow => self.extend(e),
            Trunc => Some(self.truncate(value, e.ty)),
            SExtInReg => Some(self.extend_sign_in_quadwords(value, e.imm as u32)),
            Shl | LShr | AShr => Some(self.shift(e.op, value, e.args[1])),
            Mul => Some(self.multiply(value, e.args[1])),
            MulHighS | MulHighU => Some(self.multiply_high(e.op, value, e.args[1])),
            UMin => Some(value - value.binary(USubSat, e.args[1])),
            UMax => Some(value + e.args[1].binary(USubSat, value)),
            Abs => Some(value.binary(UMin, -value)),
            _ => self.lower_count(e),
        }
    }

    pub(crate) fn lower_types<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        use Op::*;
        let value = *e.args.first().filter(|_| self.widest > 0)?;
        let has_type = |ty| e.builder.legality.has_type(ty);
        let is_usual = |ty: Ty| ty.lanes() > 1 && ty.lanes().is_power_of_two() && matches!(ty.bits(), 8 | 16 | 32 | 64);
        match e.op {
            Bitcast if [e.ty, value.ty()].into_iter().any(|ty| is_mask(ty) && has_type(ty)) => {
                mask::bitcast(value, e.ty)
            }
            SignBits if value.ty().size() == 256 && matches!(value.bits(), 16 | 32) => {
                let (low, high) = value.halves();
                Some(e.redo(
                    e.ty,
                    &[e.builder.node(node::PACKSS, value.ty().with_bits(value.bits() / 2), &[low, high], 0)],
                ))
            }
            _ if !is_usual(e.ty) || !is_usual(value.ty()) => None,
            Trunc => Some(self.truncate(value, e.ty)),
            FExtend | FNarrow | SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt => self.convert(e),
            _ => None,
        }
    }
}
