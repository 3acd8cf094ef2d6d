//! The divisions that only the builder can write: exact ones, and those that take a loop.

use smallvec::smallvec;

use crate::Ty;
use crate::dag::{Cond, Edge, Op, Value};

pub(super) fn divide<'b>(op: Op, dividend: Value<'b>, divisor: Value<'b>, is_exact: bool) -> Value<'b> {
    let (b, ty) = (dividend.builder(), dividend.ty());
    let is_signed = matches!(op, Op::SDiv | Op::SRem);
    if let Some(quotient) = is_exact.then(|| exactly(is_signed, dividend, divisor)).flatten() {
        return quotient;
    }
    let is_shift = divisor.constant().is_some_and(|divisor| divisor > 0 && divisor.count_ones() == 1);
    if ty.bits() <= b.legality.widest_arithmetic() || is_shift {
        return dividend.binary(op, divisor);
    }
    if ty.is_vector() {
        return b.vector(ty, |lane| divide(op, dividend.lane(lane), divisor.lane(lane), false));
    }
    let magnitude = |value: Value<'b>| if is_signed { value.unary(Op::Abs) } else { value };
    let (quotient, remainder) = by_bits(magnitude(dividend), magnitude(divisor));
    let with_sign = |value: Value<'b>, of: Value<'b>| (value ^ of.sign_mask()) - of.sign_mask();
    match op {
        Op::UDiv => quotient,
        Op::URem => remainder,
        Op::SDiv => with_sign(quotient, dividend ^ divisor),
        _ => with_sign(remainder, dividend),
    }
}

/// With nothing left over, dividing by an odd number is multiplying by its inverse.
fn exactly<'b>(is_signed: bool, dividend: Value<'b>, divisor: Value<'b>) -> Option<Value<'b>> {
    let zeros = divisor.lane_constants().filter(|lanes| lanes.iter().all(|lane| lane.is_some_and(|lane| lane != 0)));
    let zeros = zeros.filter(|_| divisor.bits() <= 64).map(|_| divisor.unary(Op::Cttz).zext(divisor.amount_type()))?;
    let shift = if is_signed { Op::AShr } else { Op::LShr };
    Some(dividend.shift(shift, zeros) * crate::legalize::divide::inverse(divisor.shift(shift, zeros)))
}

/// Long division, a bit at a time. The quotient moves into the dividend's place as that moves out.
fn by_bits<'b>(dividend: Value<'b>, divisor: Value<'b>) -> (Value<'b>, Value<'b>) {
    let (b, ty) = (dividend.builder(), dividend.ty());
    let (again, done) = (b.new_block(), b.new_block());
    let steps = b.constant(Ty::I32, ty.bits().into());
    b.end_block([Edge { target: again, args: smallvec![dividend.id(), dividend.like(0).id(), steps.id()] }]);
    b.start_block(again);
    let (digits, rest, steps) = (b.param(ty), b.param(ty), b.param(Ty::I32) - 1);
    // The rest is no more than the bits that have come down, so it cannot overflow.
    let grown = rest.shl(1) | digits.lshr(ty.bits() - 1);
    let fits = grown.compare(Cond::UGe, divisor);
    let (quotient, remainder) = (digits.shl(1) | fits.zext(ty), fits.select(grown - divisor, grown));
    b.node(Op::BranchIf, Ty::VOID, &[steps.compare(Cond::Ne, 0)], 0);
    b.end_block([Edge { target: again, args: smallvec![quotient.id(), remainder.id(), steps.id()] }, Edge::to(done)]);
    b.start_block(done);
    (quotient, remainder)
}
