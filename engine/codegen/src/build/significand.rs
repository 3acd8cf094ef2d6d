//! `frem` and `frexp` on the bits of floats, for targets that have no library to call.

use smallvec::smallvec;

use crate::Ty;
use crate::dag::{Cond, Edge, Op, Value};

fn magnitude(float: Value<'_>) -> Value<'_> {
    float.as_int() & !float.as_int().sign_bit()
}

fn infinity(like: Value<'_>) -> Value<'_> {
    like.builder().float_bits(like.ty(), like.ty().infinity()).as_int()
}

/// Shifts the leading one to where a normal number of the type `ty` implies it, and makes up for that in the exponent.
fn normalize<'b>(ty: Ty, digits: Value<'b>, exponent: Value<'b>) -> (Value<'b>, Value<'b>) {
    let shift = digits.unary(Op::Ctlz).zext(Ty::I32) - (ty.bits() - 1 - ty.fraction_bits());
    (digits.shl(shift.zext(digits.amount_type())), exponent - shift)
}

/// The normalized significand and the biased exponent.
fn take_apart(float: Value<'_>) -> (Value<'_>, Value<'_>) {
    let (bits, point) = (magnitude(float), float.ty().fraction_bits());
    let field = bits.lshr(point).binary(Op::UMax, 1);
    normalize(float.ty(), bits - (field - 1).shl(point), field.zext(Ty::I32))
}

fn with_sign_of<'b>(magnitude: Value<'b>, float: Value<'b>) -> Value<'b> {
    (magnitude | float.as_int() & magnitude.sign_bit()).bitcast(float.ty())
}

/// Long division of the significands, with a round for each step between the exponents. It is exact.
pub(super) fn remainder<'b>(x: Value<'b>, y: Value<'b>) -> Value<'b> {
    let (b, ty) = (x.builder(), x.ty());
    if ty.is_vector() {
        return b.vector(ty, |lane| remainder(x.lane(lane), y.lane(lane)));
    }
    let ((dividend, high), (divisor, low)) = (take_apart(x), take_apart(y));
    let (again, done) = (b.new_block(), b.new_block());
    b.end_block([Edge { target: again, args: smallvec![dividend.id(), (high - low).id()] }]);
    b.start_block(again);
    let (grown, steps) = (b.param(dividend.ty()), b.param(Ty::I32));
    let rest = grown.compare(Cond::UGe, divisor).select(grown - divisor, grown);
    let args = smallvec![rest.shl(1).id(), (steps - 1).id()];
    b.node(Op::BranchIf, Ty::VOID, &[steps.compare(Cond::Gt, 0)], 0);
    b.end_block([Edge { target: again, args }, Edge::to(done)]);
    b.start_block(done);

    let (digits, exponent) = normalize(ty, rest, low);
    let field = exponent.binary(Op::SMax, 1);
    let bits = (field - 1).zext(digits.ty()).shl(ty.fraction_bits())
        + digits.lshr((field - exponent).zext(digits.amount_type()));
    let exact = with_sign_of(rest.compare(Cond::Eq, 0).select(rest, bits), x);
    let (x_size, y_size) = (magnitude(x), magnitude(y));
    let is_invalid = x_size.compare(Cond::UGe, infinity(x)) | (y_size - 1).compare(Cond::UGe, infinity(y));
    is_invalid.select(b.float(ty, f64::NAN), x_size.compare(Cond::ULt, y_size).select(x, exact))
}

/// The two results of `frexp`, for a scalar.
pub(super) fn fraction_and_exponent(x: Value<'_>) -> (Value<'_>, Value<'_>) {
    let (ty, (digits, exponent)) = (x.ty(), take_apart(x));
    let of_one_half = (1 << (ty.bits() - ty.fraction_bits() - 2)) - 2;
    let fraction = with_sign_of(digits + digits.like(of_one_half - 1).shl(ty.fraction_bits()), x);
    let is_ordinary = (magnitude(x) - 1).compare(Cond::ULt, infinity(x) - 1);
    (
        is_ordinary.select(fraction, x.unary(Op::FCanonicalize)),
        is_ordinary.select(exponent - of_one_half, exponent.like(0)),
    )
}
