//! Integer division, by way of the reciprocal of a float.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Op, Value};
use litdiff_codegen::legalize::{Action, perform};

use super::float::{fma, times};
use crate::tables::node;

/// A single holds integers of so many bits exactly.
const SINGLE_DIGITS: u32 = 24;
/// Up to so many, the error of a reciprocal and a product cannot carry a quotient past the next integer.
const SAFE_DIGITS: u32 = 22;

pub(super) fn lower<'b>(e: Expr<'_, 'b>, dividend: Value<'b>, divisor: Value<'b>) -> Option<Value<'b>> {
    let (is_signed, is_quotient) = (matches!(e.op, Op::SDiv | Op::SRem), matches!(e.op, Op::SDiv | Op::UDiv));
    let extension = if is_signed { Extension::Sign } else { Extension::Zero };
    let fit_in = |bits| [dividend, divisor].iter().all(|value| value.known().is_extended(extension, bits));
    if divisor.constant().is_some_and(|divisor| divisor != 0) {
        return perform(e, Action::Expand);
    }
    // The least integer over -1 needs one more bit.
    if e.ty == Ty::I64 && fit_in(32 - u32::from(is_signed)) {
        return Some(dividend.resize(Ty::I32).binary(e.op, divisor.resize(Ty::I32)).extend(extension, e.ty));
    }
    if fit_in(SINGLE_DIGITS) {
        let quotient = in_singles(dividend, divisor, is_signed, fit_in(SAFE_DIGITS));
        return Some(if is_quotient { quotient } else { dividend - quotient * divisor });
    }
    if is_signed {
        return perform(e, Action::Expand);
    }
    let quotient = dividend.binary(Op::MulHighU, reciprocal(divisor));
    // It is at most 2 too small.
    let correct = |(quotient, remainder): (Value<'b>, Value<'b>)| {
        let is_short = remainder.compare(Cond::UGe, divisor);
        (is_short.select(quotient + 1, quotient), is_short.select(remainder - divisor, remainder))
    };
    let (quotient, remainder) = correct(correct((quotient, dividend - quotient * divisor)));
    Some(if is_quotient { quotient } else { remainder })
}

/// A little less than 2 to the power of the width, over `divisor`.
fn reciprocal<'b>(divisor: Value<'b>) -> Value<'b> {
    let b = divisor.builder();
    let single = |value: Value<'b>| value.convert(Op::UIntToFloat, Ty::F32);
    let integer = |value: Value<'b>| value.convert(Op::FloatToUInt, Ty::I32);
    let newton = |estimate: Value<'b>| estimate + estimate.binary(Op::MulHighU, -divisor * estimate);
    let dword = 2f64.powi(32);
    if divisor.ty() == Ty::I32 {
        return newton(integer(times(single(divisor).unary(node::RCP_IFLAG), dword - 512.0)));
    }
    let (low, high) = divisor.halves();
    let whole = fma(single(high), b.float(Ty::F32, dword), single(low));
    let scaled = times(whole.unary(node::RCP), dword * (dword - 1024.0));
    let upper = times(scaled, 1.0 / dword).unary(Op::FTrunc);
    newton(newton(integer(fma(upper, b.float(Ty::F32, -dword), scaled)).join(integer(upper))))
}

/// The estimate is off by at most one, which the exact remainder shows.
fn in_singles<'b>(dividend: Value<'b>, divisor: Value<'b>, is_signed: bool, is_never_too_large: bool) -> Value<'b> {
    let (to_float, to_integer) =
        if is_signed { (Op::SIntToFloat, Op::FloatToSInt) } else { (Op::UIntToFloat, Op::FloatToUInt) };
    let [x, y] = [dividend, divisor].map(|value| value.convert(to_float, Ty::F32));
    let estimate = x.binary(Op::FMul, y.unary(node::RCP_IFLAG)).unary(Op::FTrunc);
    let remainder = fma(estimate.unary(Op::FNeg), y, x);
    let step = if is_signed { (dividend ^ divisor).sign_mask() | 1 } else { dividend.like(1) };
    let mut change = remainder.unary(Op::FAbs).compare(Cond::FOGe, y.unary(Op::FAbs)).select(step, step.like(0));
    if !is_never_too_large {
        change = remainder.binary(Op::FMul, x).compare(Cond::FOLt, 0).select(-step, change);
    }
    estimate.convert(to_integer, Ty::I32) + change
}
