//! Conversions between floats of two formats, and between floats and integers.

use super::float;
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value};

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let x = e.args[0];
    with_other_integers(e).or_else(|| match e.op {
        Op::FExtend => extend(x, e.ty),
        Op::FNarrow if e.ty.lane() == Ty::BF16 => Some(to_bfloat(x, e.ty)),
        Op::FNarrow if (x.bits(), e.ty.bits()) == (64, 16) && !x.legality().has_runtime_library() => {
            Some(to_odd_single(x).to_format(e.ty))
        }
        Op::FNarrow => None,
        Op::SIntToFloat | Op::UIntToFloat => to_float(x, e.op == Op::SIntToFloat, e.ty),
        _ if x.bits() == 16 => Some(float::promote(e, Ty::F32)),
        Op::FloatToSInt | Op::FloatToUInt => to_integer(x, e.op == Op::FloatToSInt, e.ty),
        _ => Some(saturate(x, e.op == Op::FloatToSIntSat, e.ty)),
    })
}

/// By a conversion of wider integers, or for vectors of wider floats, that the target has.
pub(super) fn with_other_integers<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, legality) = (e.args[0], e.builder.legality);
    let (integer, float) = if e.ty.is_int() { (e.ty, x.ty()) } else { (x.ty(), e.ty) };
    let (signed, extension) = match e.op {
        Op::SIntToFloat | Op::FloatToSInt => (e.op, Extension::Sign),
        Op::UIntToFloat => (Op::SIntToFloat, Extension::Zero),
        Op::FloatToUInt => (Op::FloatToSInt, Extension::Zero),
        _ => return None,
    };
    let widths = [if float.is_vector() { float.bits() } else { 32 }, 32, 64];
    let mut candidates = widths
        .into_iter()
        .filter(|&bits| bits > integer.bits())
        .flat_map(|bits| [e.op, signed].map(|op| (op, integer.with_bits(bits))));
    if e.ty.is_float() {
        let (op, wide) = candidates.find(|&(op, wide)| legality.converts(op, float, wide))?;
        return Some(x.extend(extension, wide).convert(op, e.ty));
    }
    if let Some((op, wide)) = candidates.find(|&(op, wide)| legality.converts(op, wide, float)) {
        let extension = if integer.bits() > 1 { extension } else { Extension::Any };
        return Some(x.convert(op, wide).assume_extended(extension, integer.bits()).resize(e.ty));
    }
    let wide = Ty::float(integer.bits());
    let helps = float.is_vector() && wide.bits() > float.bits() && legality.converts(e.op, e.ty, wide);
    helps.then(|| x.to_format(wide).convert(e.op, e.ty))
}

fn extend(x: Value<'_>, ty: Ty) -> Option<Value<'_>> {
    match (x.ty().lane(), ty.lane()) {
        (Ty::BF16, Ty::F32) => Some(x.as_int().resize(ty.as_int()).shl(16).bitcast(ty)),
        (Ty::BF16, _) | (Ty::F16, Ty::F64) => Some(x.to_format(Ty::F32).to_format(ty)),
        _ => None,
    }
}

/// A single that rounds to a narrower format as `x` itself would.
fn to_odd_single(x: Value<'_>) -> Value<'_> {
    let single = x.to_format(Ty::F32);
    let back = single.to_format(x.ty());
    let is_too_small = back.unary(Op::FAbs).compare(Cond::FOLt, x.unary(Op::FAbs));
    float::to_odd(single, back.compare(Cond::FONe, x), is_too_small)
}

fn to_bfloat(x: Value<'_>, ty: Ty) -> Value<'_> {
    let single = if x.bits() > 32 { to_odd_single(x) } else { x.to_format(Ty::F32) };
    let bits = single.as_int();
    let rounded = bits + (bits.lshr(16) & 1) + 0x7fff;
    single.compare(Cond::FUno, single).select(bits | 0x40_0000, rounded).lshr(16).resize(ty.as_int()).bitcast(ty)
}

/// Whether the runtime library has functions for integers like this.
fn is_in_library(integer: Value<'_>) -> bool {
    integer.bits() <= integer.legality().widest_arithmetic()
}

/// Whether an unsigned conversion can be built on this one. A library may lack it where the signed one needs no call.
fn has_signed(x: Value<'_>, op: Op, ty: Ty) -> bool {
    x.legality().converts(op, ty, x.ty()) || !ty.is_vector() && x.legality().offers(op, ty, x.ty(), 0)
}

fn to_float<'b>(x: Value<'b>, is_signed: bool, ty: Ty) -> Option<Value<'b>> {
    let (b, bits, digits) = (x.builder(), x.bits(), ty.fraction_bits() + 1);
    let by_way_of = |lane| x.convert(if is_signed { Op::SIntToFloat } else { Op::UIntToFloat }, ty.with_lane(lane));
    let signed = |value: Value<'b>| value.convert(Op::SIntToFloat, ty);
    let from_signed = !is_signed && has_signed(x, Op::SIntToFloat, ty);
    Some(match ty.lane() {
        // A single is exact for whatever does not overflow a half.
        Ty::F16
            if ty.is_vector() && bits == 64 && b.legality.converts(Op::SIntToFloat, ty.with_lane(Ty::F64), x.ty()) =>
        {
            by_way_of(Ty::F64).to_format(Ty::F32).to_format(ty)
        }
        Ty::F16 => by_way_of(Ty::F32).to_format(ty),
        Ty::BF16 if bits <= 24 => by_way_of(Ty::F32).to_format(ty),
        Ty::BF16 if bits <= 53 => by_way_of(Ty::F64).to_format(ty),
        Ty::BF16 if !ty.is_vector() => by_scaling(x, is_signed, Ty::F64, 53).to_format(ty),
        // Each half becomes the fraction of a power of two, which is then taken away.
        Ty::F64 if !is_signed && bits == 64 && ty.is_vector() => {
            let with_power = |half: Value<'b>, power| (b.power_of_two(ty, power, false).as_int() | half).bitcast(ty);
            let high = with_power(x.lshr(32), 84).binary(Op::FSub, b.float(ty, 2f64.powi(84) + 2f64.powi(52)));
            high.binary(Op::FAdd, with_power(x.extend_in_place(Extension::Zero, 32), 52))
        }
        _ if from_signed && bits <= digits => {
            let excess = x.compare(Cond::Lt, 0).select(b.power_of_two(ty, bits, false), b.float(ty, 0.0));
            signed(x).binary(Op::FAdd, excess)
        }
        _ if from_signed && ty.is_vector() && bits / 2 <= digits => {
            let high = signed(x.lshr(bits / 2)).binary(Op::FMul, b.power_of_two(ty, bits / 2, false));
            high.binary(Op::FAdd, signed(x.extend_in_place(Extension::Zero, bits / 2)))
        }
        // The bit that halving drops stays in the last place, where it breaks ties.
        _ if from_signed && bits >= digits + 3 => {
            let is_large = x.compare(Cond::Lt, 0);
            let float = signed(is_large.select(x.lshr(1) | x & 1, x));
            is_large.select(float.binary(Op::FAdd, float), float)
        }
        _ if ty.is_vector() || is_in_library(x) => return None,
        Ty::F128 if bits <= 128 => return None,
        Ty::F128 => by_scaling(x, is_signed, ty, 127),
        _ => by_scaling(x, is_signed, ty, 63),
    })
}

/// Converts the `kept` leading bits, with a last one that says whether any below them are set, and scales the result.
fn by_scaling(x: Value<'_>, is_signed: bool, ty: Ty, kept: u32) -> Value<'_> {
    let magnitude = if is_signed { x.unary(Op::Abs) } else { x };
    let length = x.builder().constant(Ty::I32, x.bits().into()) - magnitude.convert(Op::Ctlz, Ty::I32);
    let dropped = (length - kept).binary(Op::SMax, 0);
    let (leading, word) = (magnitude.lshr(dropped), Ty::int(kept.next_power_of_two()));
    let digits = leading.zext(word) | leading.shl(dropped).compare(Cond::Ne, magnitude).zext(word);
    let exponent = (dropped + ty.exponent_bias()).binary(Op::UMin, 2 * ty.exponent_bias() + 1);
    let scale = exponent.zext(ty.as_int()).shl(ty.fraction_bits()).bitcast(ty);
    let float = digits.convert(Op::SIntToFloat, ty).binary(Op::FMul, scale);
    if is_signed { x.compare(Cond::Lt, 0).select(float.unary(Op::FNeg), float) } else { float }
}

fn to_integer(x: Value<'_>, is_signed: bool, ty: Ty) -> Option<Value<'_>> {
    let (b, float) = (x.builder(), x.ty());
    let zero = b.constant(ty, 0);
    if !is_signed && has_signed(x, Op::FloatToSInt, ty) {
        let threshold = b.power_of_two(float, ty.bits() - 1, false);
        let is_large = x.compare(Cond::FOGe, threshold);
        let reduced = is_large.select(x.binary(Op::FSub, threshold), x);
        return Some(reduced.convert(Op::FloatToSInt, ty) ^ is_large.select(zero.sign_bit(), zero));
    }
    if ty.is_vector() || is_in_library(zero) {
        return None;
    }
    // The digits, shifted by the exponent.
    let (bits, point) = (x.as_int(), float.fraction_bits());
    let digits = (bits.extend_in_place(Extension::Zero, point) | bits.like(1).shl(point))
        .zext(ty.with_bits(ty.bits().max(float.bits())));
    let exponent = bits.lshr(point).resize(Ty::I32).extend_in_place(Extension::Zero, float.exponent_bits());
    let left = exponent - (float.exponent_bias() + point);
    let magnitude =
        left.compare(Cond::Lt, 0).select(digits.lshr((-left).binary(Op::UMin, point + 1)), digits.shl(left)).resize(ty);
    Some(bits.compare(Cond::Lt, 0).select(-magnitude, magnitude))
}

fn saturate(x: Value<'_>, is_signed: bool, ty: Ty) -> Value<'_> {
    let (b, float, magnitude_bits) = (x.builder(), x.ty(), ty.bits() - u32::from(is_signed));
    let within = x.convert(if is_signed { Op::FloatToSInt } else { Op::FloatToUInt }, ty);
    let is_large = x.compare(Cond::FOGe, b.power_of_two(float, magnitude_bits, false));
    let capped = is_large.select(b.low_mask(ty, magnitude_bits), within);
    if !is_signed {
        return x.compare(Cond::FOGt, 0).select(capped, within.like(0));
    }
    let clamped = x.compare(Cond::FOGt, b.power_of_two(float, magnitude_bits, true)).select(capped, within.sign_bit());
    x.compare(Cond::FUno, x).select(within.like(0), clamped)
}
