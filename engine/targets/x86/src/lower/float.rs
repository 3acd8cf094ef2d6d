//! Floats. What works on a scalar's bits is done in the vector that its register holds.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Memory, Op, Value};
use litdiff_codegen::legalize::{FlagTest, flag_test};

use super::Recast;
use crate::features::Features;
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

/// A scalar as the first lane of a vector.
pub(super) fn in_vector(value: Value<'_>) -> Value<'_> {
    match value.ty() {
        ty if ty.is_vector() => value,
        ty if value.is_constant() => value.builder().splat(vector(128, ty), value),
        ty => value.convert(node::VIEW, vector(128, Ty::I64)).lanes_of(ty),
    }
}

/// The inverse of [`in_vector`].
pub(super) fn from_vector(value: Value<'_>, ty: Ty) -> Value<'_> {
    if ty.is_vector() { value.bitcast(ty) } else { value.lanes_of(Ty::I64).convert(node::VIEW, ty) }
}

impl Subtarget {
    pub(super) fn lower_float<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (b, x) = (e.builder, e.args[0]);
        // The low two bits give the direction, unless 4 leaves it to the current mode; 8 hides the inexact exception.
        let round = |mode| b.node(node::ROUND, e.ty, &[x], mode);
        Some(match e.op {
            Op::Store => e.args[1].store(x.as_int(), Memory { ty: Ty::I16, ..e.memory() }),
            Op::Bitcast if e.ty.is_float() => from_vector(x.convert(Op::FirstLane, vector(128, Ty::I16)), e.ty),
            Op::Bitcast => in_vector(x).as_int().lane(0),
            Op::FSetCC => FlagTest::after(Op::FCompareFlags, &[e.args[1], x], e.cond().swapped()).value(e.ty),
            Op::Select => self.select_float(flag_test(x), e.args[1], e.args[2]),
            Op::FRoundEven => round(8),
            Op::FFloor => round(9),
            Op::FCeil => round(10),
            Op::FTrunc => round(11),
            Op::FRint => round(4),
            Op::FNearbyInt => round(12),
            Op::FNeg => (x.as_int() ^ x.as_int().sign_bit()).bitcast(e.ty),
            Op::FAbs => (x.as_int() & !x.as_int().sign_bit()).bitcast(e.ty),
            Op::FCopySign => {
                let [magnitude, sign] = [x, e.args[1]].map(|value| in_vector(value).as_int());
                let mask = sign.sign_bit();
                from_vector(magnitude & !mask | sign & mask, e.ty)
            }
            _ => self.min_max(e.op, x, e.args[1]),
        })
    }

    /// The instruction gives its second operand if the two are equal or unordered.
    fn min_max<'b>(self, op: Op, x: Value<'b>, y: Value<'b>) -> Value<'b> {
        let is_min = matches!(op, Op::FMinNum | Op::FMinimum);
        let pick = |x: Value<'b>, y| x.binary(if is_min { node::LESSER } else { node::GREATER }, y);
        let is_number = |value: Value<'b>| value.float().is_some_and(|number| !number.is_nan());
        if matches!(op, Op::FMinNum | Op::FMaxNum) {
            return match (is_number(x), is_number(y)) {
                (_, true) => pick(x, y),
                (true, _) => pick(y, x),
                _ => x.compare(Cond::FUno, x).select(y, pick(y, x)),
            };
        }
        if y.float().is_some_and(|number| !number.is_nan() && number != 0.0) {
            return pick(y, x);
        }
        // Of two zeros, the one with the wanted sign has to come second.
        let [low, high] = if is_min { [x, y] } else { [y, x] }.map(in_vector);
        let is_negative = in_vector(x).as_int().compare_as(low.ty().as_int(), Cond::Lt, 0);
        let [first, second] = [(high, low), (low, high)]
            .map(|(then, otherwise)| from_vector(is_negative.select(then, otherwise), x.ty()));
        first.compare(Cond::FUno, first).select(first, pick(first, second))
    }

    /// A compare of such floats gives a mask, which saves the branch.
    fn select_float<'b>(self, test: FlagTest<'b>, then: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
        let Some([x, y]) = test.flags.of(Op::FCompareFlags).filter(|[x, _]| x.ty() == then.ty()) else {
            return test.select(then, otherwise);
        };
        let (operands, cond) = match test.cond {
            Cond::FOGt | Cond::FOGe | Cond::FULt | Cond::FULe => ([y, x], test.cond.swapped()),
            Cond::FONe | Cond::FUEq if !self.has(Features::AVX) => return test.select(then, otherwise),
            cond if cond == cond.swapped() && x.op() == Op::Load => ([y, x], cond),
            cond => ([x, y], cond),
        };
        let mask = in_vector(x.builder().node(node::COMPARE_FIRST, x.ty(), &operands, cond as u64));
        from_vector(self.select_lanes(mask.as_int(), in_vector(then), in_vector(otherwise)), then.ty())
    }
}
