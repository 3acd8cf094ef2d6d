//! Conversions between floats, and between floats and integers.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Extension, Op, Value};

use super::Recast;
use super::float::{from_vector, in_vector};
use crate::features::Features;
use crate::legality::is_native;
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

impl Subtarget {
    /// `None` leaves it to the usual rules. The types need not be legal.
    pub(super) fn convert<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (value, from) = (e.args[0], e.args[0].ty());
        if from.lane() == Ty::F16 || e.ty.lane() == Ty::F16 {
            return self.convert_halves(value, e.ty);
        }
        if [from, e.ty].iter().any(|ty| ty.is_float() && !is_native(*ty)) {
            return None;
        }
        let (dwords, is_unsigned) = (from.with_bits(32), matches!(e.op, Op::UIntToFloat | Op::FloatToUInt));
        if from.bits() < 32 {
            let extension = if is_unsigned { Extension::Zero } else { Extension::Sign };
            return Some(value.extend(extension, dwords).convert(Op::SIntToFloat, e.ty));
        }
        if e.ty.bits() < 32 {
            let extension = if is_unsigned { Extension::Zero } else { Extension::Sign };
            let whole = value.convert(Op::FloatToSInt, dwords);
            // Out of range the result is undefined, so packing may clamp it. A scalar must stay one value.
            let whole = if from.is_vector() { whole.assume_extended(extension, e.ty.bits()) } else { whole };
            return Some(whole.resize(e.ty));
        }
        let has_quadwords = [from, e.ty].iter().any(|ty| ty.lane() == Ty::I64);
        let has_instruction = match has_quadwords && from.is_vector() {
            true => self.has(Features::DQ),
            false => !is_unsigned || self.has(Features::AVX512),
        };
        match e.op {
            _ if has_instruction => self.at_supported_size(e, has_quadwords || is_unsigned),
            Op::UIntToFloat => unsigned_to_float(value, e.ty),
            Op::FloatToUInt => float_to_unsigned(value, e.ty),
            Op::SIntToFloat if value.known().is_extended(Extension::Sign, 32) => {
                Some(value.resize(dwords).convert(e.op, e.ty))
            }
            _ => None,
        }
    }

    /// A conversion that changes the size, where one side fills half a register or the instruction needs VL.
    fn at_supported_size<'b>(self, e: Expr<'_, 'b>, is_evex: bool) -> Option<Value<'b>> {
        let (value, lanes) = (e.args[0], e.ty.lanes());
        if e.ty.size().max(value.ty().size()) > self.widest {
            return Some(e.redo(e.ty.half(), &[value.halves().0]).join(e.redo(e.ty.half(), &[value.halves().1])));
        }
        if value.bits() == e.ty.bits() || lanes >= 8 {
            return None;
        }
        if is_evex && !self.has(Features::VL) {
            return Some(e.redo(e.ty.vector(8), &[value.padded(8 * value.bits())]).part(e.ty, 0));
        }
        let op = match e.op {
            _ if lanes != 2 => return None,
            Op::FExtend => node::FPEXTEND_PAIR,
            Op::FNarrow => node::FPROUND_PAIR,
            Op::SIntToFloat => node::SINT_TO_FP_PAIR,
            Op::UIntToFloat => node::UINT_TO_FP_PAIR,
            Op::FloatToSInt => node::FP_TO_SINT_PAIR,
            _ => node::FP_TO_UINT_PAIR,
        };
        Some(value.padded(128).convert(op, vector(128, e.ty.lane())).part(e.ty, 0))
    }

    fn convert_halves<'b>(self, value: Value<'b>, to: Ty) -> Option<Value<'b>> {
        let singles = vector((32 * to.lanes()).max(128), Ty::F32);
        let halves = vector((singles.size() / 2).max(128), Ty::I16);
        let filled = || in_vector(value).padded(128);
        let result = match (value.ty().lane(), to.lane()) {
            _ if !self.has(Features::F16C) || singles.size() > self.widest => return None,
            (Ty::F16, Ty::F64) => {
                return Some(value.convert(Op::FExtend, to.with_lane(Ty::F32)).convert(Op::FExtend, to));
            }
            (Ty::F16, Ty::F32) => filled().as_int().convert(node::FROM_HALVES, singles),
            (Ty::F32, Ty::F16) => filled().convert(node::TO_HALVES, halves).lanes_of(Ty::F16),
            _ => return None,
        };
        Some(if to.is_vector() { result.part(to, 0) } else { from_vector(result, to) })
    }
}

fn unsigned_to_float(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let (b, quadwords) = (value.builder(), value.ty().with_bits(64));
    // An integer that is the fraction of a power of two counts in that number's last place.
    let scaled = |fraction, exponent: i32| (b.float(to, 2f64.powi(exponent)).as_int() | fraction).bitcast(to);
    Some(match (value.bits(), to.bits()) {
        _ if value.known().is_non_negative() => value.convert(Op::SIntToFloat, to),
        (32, _) if !to.is_vector() => value.zext(quadwords).convert(Op::SIntToFloat, to),
        (32, 64) => scaled(value.zext(quadwords), 52).binary(Op::FSub, b.float(to, 2f64.powi(52))),
        (bits, to_bits) if bits == to_bits && to.is_vector() => {
            let (low, high) = (to.fraction_bits() as i32, (to.fraction_bits() + bits / 2) as i32);
            let upper =
                scaled(value.lshr(bits / 2), high).binary(Op::FSub, b.float(to, 2f64.powi(high) + 2f64.powi(low)));
            upper.binary(Op::FAdd, scaled(value.extend_in_place(Extension::Zero, bits / 2), low))
        }
        _ => return None,
    })
}

fn float_to_unsigned(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    if to == Ty::I32 {
        return Some(value.convert(Op::FloatToSInt, Ty::I64).resize(to));
    }
    if to.is_vector() && (to.bits(), value.bits()) != (32, 32) || !value.builder().legality.has_type(to) {
        return None;
    }
    let top = value.builder().float(value.ty(), 2f64.powi(to.bits() as i32 - 1));
    let [small, large] = [value, value.binary(Op::FSub, top)].map(|value| value.convert(node::TRUNCATE_OR_LEAST, to));
    Some(small | large & small.sign_mask())
}
