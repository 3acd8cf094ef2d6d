//! Operations and intrinsics that take a few instructions in a way of this target's own.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Cond, Expr, Extension, Op, Value};
use litdiff_codegen::legalize::FlagTest;

use crate::features::Features;
use crate::shuffle;
use crate::tables::node;

pub(crate) fn custom<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let value = e.args[0];
    Some(match e.op {
        Op::Abs => FlagTest::after(Op::CompareFlags, &[value, value.like(0)], Cond::Negative).select(-value, value),
        Op::Mul => {
            let Shifts { high, low, adds, negates } = shifts_for_factor(e.args[1].constant()?)?;
            match (adds, negates) {
                (true, false) => (value + value.shl(high - low)).shl(low),
                (true, true) => -(value + value.shl(high - low)).shl(low),
                (false, false) => value.shl(high) - value.shl(low),
                (false, true) => value.shl(low) - value.shl(high),
            }
        }
        Op::MulHighS => multiply_high(value, e.args[1], Extension::Sign),
        Op::MulHighU => multiply_high(value, e.args[1], Extension::Zero),
        Op::Ctpop => {
            let mut sums = as_bytes(value).unary(Op::Ctpop);
            while sums.ty() != e.ty {
                sums = sums.convert(node::UADDLP, with_lanes_of(2 * sums.bits(), e.ty));
            }
            sums
        }
        Op::BitReverse => as_bytes(value.unary(Op::BSwap)).unary(Op::BitReverse).bitcast(e.ty),
        Op::ZExtLow | Op::SExtLow => {
            let mut wide = value;
            while wide.bits() < e.ty.bits() {
                let low = wide.part(wide.ty().vector(64 / wide.bits()), 0);
                wide = low.extend(e.op.extension()?, low.ty().with_bits(2 * low.bits()));
            }
            wide.part(e.ty, 0)
        }
        Op::Splat | Op::InsertLane => e.args.last()?.convert(Op::FirstLane, e.ty),
        Op::Shuffle => shuffle::lower(value, e.args[1], &e.builder.mask(e.imm)),
        _ => return None,
    })
}

/// A vector of the size of `ty`, with integers of so many bits.
pub(crate) fn with_lanes_of(bits: u32, ty: Ty) -> Ty {
    Ty::int(bits).vector(ty.size() / bits)
}

pub(crate) fn as_bytes(value: Value<'_>) -> Value<'_> {
    value.bitcast(with_lanes_of(8, value.ty()))
}

/// A factor as the sum or the difference of two powers of two, perhaps negated.
pub(crate) struct Shifts {
    high: u32,
    low: u32,
    adds: bool,
    negates: bool,
}

/// `None` unless that takes at most two instructions, as the constant and the multiplication do.
pub(crate) fn shifts_for_factor(factor: i64) -> Option<Shifts> {
    let (magnitude, negates) = (factor.unsigned_abs(), factor < 0);
    let low = (3..1 << 30).contains(&magnitude).then_some(magnitude.trailing_zeros())?;
    let sum = (magnitude - (1 << low), true);
    let difference = (magnitude + (1 << low), false);
    let (rest, adds) = (if negates { [difference, sum] } else { [sum, difference] })
        .into_iter()
        .find(|&(rest, adds)| rest.is_power_of_two() && !(adds && negates && low > 0))?;
    Some(Shifts { high: rest.ilog2(), low, adds, negates })
}

fn multiply_high<'b>(lhs: Value<'b>, rhs: Value<'b>, extension: Extension) -> Value<'b> {
    let (ty, bits) = (lhs.ty(), lhs.bits());
    let product = |lhs: Value<'b>, rhs: Value<'b>| {
        let wide = lhs.ty().with_bits(2 * bits);
        lhs.extend(extension, wide) * rhs.extend(extension, wide)
    };
    if ty.size() == 64 {
        return product(lhs, rhs).lshr(bits).resize(ty);
    }
    let (lhs, rhs) = (lhs.halves(), rhs.halves());
    product(lhs.0, rhs.0).bitcast(ty).binary(node::UZP2, product(lhs.1, rhs.1).bitcast(ty))
}

/// A bitcast between a float and an integer that no general register fits. It goes by way of a vector.
pub(crate) fn float_bits<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (Op::Bitcast, &[value]) = (e.op, e.args) else { return None };
    let (halves, words, longs) = (Ty::F16.vector(4), Ty::I32.vector(2), Ty::I64.vector(2));
    match (value.ty(), e.ty) {
        (Ty::F16, Ty::I16) => Some(value.convert(Op::FirstLane, halves).bitcast(words).lane(0).resize(e.ty)),
        (Ty::I16, Ty::F16) => Some(value.resize(Ty::I32).convert(Op::FirstLane, words).bitcast(halves).lane(0)),
        (Ty::F128, Ty::I128) => Some(value.bitcast(longs).lane(0).join(value.bitcast(longs).lane(1))),
        (Ty::I128, Ty::F128) => {
            let (low, high) = value.halves();
            Some(low.convert(Op::FirstLane, longs).with_lane(1, high).bitcast(e.ty))
        }
        _ => None,
    }
}

/// `name` is without `llvm.`.
pub(crate) fn intrinsic<'b>(
    b: &'b Builder<'b>,
    features: Features,
    name: &str,
    ty: Ty,
    args: &[Value<'b>],
) -> Option<Value<'b>> {
    let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let accumulates = features.rdm && args.iter().all(|arg| arg.ty() == ty) && ty.is_int() && b.legality.has_type(ty);
    match *args {
        [_, _, _] if accumulates && matches!(ty.bits(), 16 | 32) => {
            let nodes = [("aarch64.neon.sqrdmlah", node::SQRDMLAH), ("aarch64.neon.sqrdmlsh", node::SQRDMLSH)];
            nodes.into_iter().find(|&(stem, _)| is(stem)).map(|(_, op)| b.node(op, ty, args, 0))
        }
        _ => None,
    }
}
