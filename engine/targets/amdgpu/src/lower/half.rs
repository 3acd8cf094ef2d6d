//! Halves before VI. They lie in the low bits of a dword, but calls pass them as singles.
//!
//! The conversions that the hardware has make a signalling NaN quiet and may flush a denormal, which passing a value
//! must not do. So calls use longer ones, and the combines here drop those wherever the single serves as it is.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Op, Value};

use crate::tables::node;

/// How many operations on signs, and selects, are looked through.
const DEPTH: u32 = 3;

pub(crate) fn to_passed(half: Value<'_>) -> Value<'_> {
    half.as_int().resize(Ty::I32).convert(node::PASS_HALF, Ty::F32)
}

pub(crate) fn from_passed(single: Value<'_>) -> Value<'_> {
    single.convert(node::RECEIVE_HALF, Ty::I32).resize(Ty::I16).bitcast(Ty::F16)
}

pub(crate) fn lower_conversion<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    match (e.op, e.ty, e.args.first()?.ty()) {
        (Op::FExtend, Ty::F32, Ty::F16) => Some(e.args[0].as_int().resize(Ty::I32).convert(node::FROM_HALF, Ty::F32)),
        (Op::FNarrow, Ty::F16, Ty::F32) => {
            Some(e.args[0].convert(node::TO_HALF, Ty::I32).resize(Ty::I16).bitcast(Ty::F16))
        }
        _ => None,
    }
}

pub(super) fn combine<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    match (e.op, e.args) {
        (node::FROM_HALF | node::PASS_HALF, &[bits])
            if let Some((inner, mask)) = bits.with_constant(And)
                && mask as u16 == u16::MAX =>
        {
            Some(e.redo(e.ty, &[inner]))
        }
        (node::PASS_HALF, &[bits]) => as_single(bits, DEPTH),
        (node::FROM_HALF, &[bits]) if bits.op() != node::TO_HALF => Some(as_single(bits, DEPTH)?.unary(node::QUIETED)),
        (node::QUIETED, &[single]) if single.is_constant() => Some(single.binary(FMul, 1)),
        // These make a NaN quiet themselves, or do not care.
        (FAdd | FSub | FMul | FDiv | Fma | FSetCC | FloatToSInt | FloatToUInt | FExtend | node::TO_HALF, args)
            if args.iter().any(|arg| arg.op() == node::QUIETED) =>
        {
            let plain = args.iter().map(|&arg| arg.of(node::QUIETED).map_or(arg, |[single]| single));
            Some(e.redo(e.ty, &plain.collect::<Vec<_>>()))
        }
        _ => None,
    }
}

/// The single that is exactly this half, if that needs no long conversion.
fn as_single(bits: Value<'_>, depth: u32) -> Option<Value<'_>> {
    let inner = |index: usize| as_single(bits.arg(index), depth.checked_sub(1)?);
    let mask = |op| bits.with_constant(op).map(|(_, mask)| mask as u16);
    Some(match bits.op() {
        node::RECEIVE_HALF => bits.arg(0),
        node::TO_HALF => bits.convert(node::FROM_HALF, Ty::F32),
        Op::Constant => {
            let half = bits.builder().float_bits(Ty::F16, (bits.imm() as u16).into());
            bits.builder().float(Ty::F32, half.float().filter(|number| !number.is_nan())?)
        }
        Op::Undef => bits.builder().undef(Ty::F32),
        Op::Xor if mask(Op::Xor)? == 0x8000 => inner(0)?.unary(Op::FNeg),
        Op::And if mask(Op::And)? == 0x7fff => inner(0)?.unary(Op::FAbs),
        Op::Or if mask(Op::Or)? == 0x8000 => inner(0)?.unary(Op::FAbs).unary(Op::FNeg),
        Op::Select => bits.arg(0).select(inner(1)?, inner(2)?),
        _ => return None,
    })
}
