//! Compares that take fewer instructions in another form.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Op, Value};
use litdiff_codegen::legalize::FlagTest;

use super::MAX_DEPTH;
use crate::features::Features;
use crate::lower::Recast;
use crate::subtarget::Subtarget;
use crate::tables::node;

impl Subtarget {
    /// An equality that looks at all bits of a vector at once.
    pub(super) fn test_whole_vector<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (x, y) = (e.args[0], e.args[1]);
        let is_whole = |ty: Ty| ty.size() >= 128 && ty.size().is_power_of_two() && ty.bits() >= 8;
        let is_vector = |value: Value<'b>| value.uncast().ty().is_vector() && is_whole(value.uncast().ty());
        let mut differences = match (x.op(), y.constant()) {
            _ if !e.cond().is_equality() => return None,
            (Op::ReduceOr | Op::ReduceAnd, _) if !is_whole(x.arg(0).ty()) || x.bits() != x.arg(0).bits() => {
                return None;
            }
            (Op::ReduceOr, Some(0)) => x.arg(0).lanes_of(Ty::I64),
            (Op::ReduceAnd, Some(-1)) => !x.arg(0).lanes_of(Ty::I64),
            _ if is_vector(x) && (y.is_constant() || is_vector(y)) => x.lanes_of(Ty::I64) ^ y.lanes_of(Ty::I64),
            _ => return None,
        };
        while differences.ty().size() > self.widest.min(256) {
            differences = differences.halves().0 | differences.halves().1;
        }
        if self.has(Features::SSE41) {
            let operands = differences.of(Op::And).unwrap_or([differences; 2]);
            return Some(FlagTest::after(node::TEST_FLAGS, &operands, e.cond()).value(Ty::I8).zext(e.ty));
        }
        let [x, y] =
            differences.of(Op::Xor).unwrap_or([differences, differences.like(0)]).map(|side| side.lanes_of(Ty::I32));
        Some(x.compare_as(x.ty(), Cond::Eq, y).convert(Op::SignBits, Ty::I32).compare_as(e.ty, e.cond(), 0b1111))
    }
}

/// Equality takes two flags, but nothing lies beyond an infinity.
pub(super) fn with_infinity<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let is_positive = e.args[1].float().filter(|number| number.is_infinite())? > 0.0;
    let cond = match e.cond() {
        Cond::FOEq => Cond::FOGe,
        Cond::FUNe => Cond::FULt,
        _ => return None,
    };
    Some(e.args[0].compare_as(e.ty, if is_positive { cond } else { cond.swapped() }, e.args[1]))
}

/// A select between the operands of its own strict compare.
pub(super) fn min_max<'b>(args: &[Value<'b>]) -> Option<Value<'b>> {
    let (operands, cond) = (args[0].of::<2>(Op::FSetCC)?, Cond::decode(args[0].imm()));
    let (cond, arms) = match cond {
        Cond::FUGe | Cond::FULe => (cond.inverse(), [args[2], args[1]]),
        _ => (cond, [args[1], args[2]]),
    };
    let cond = if arms == operands { cond } else { (arms == [operands[1], operands[0]]).then(|| cond.swapped())? };
    match cond {
        Cond::FOLt => Some(arms[0].binary(node::LESSER, arms[1])),
        Cond::FOGt => Some(arms[0].binary(node::GREATER, arms[1])),
        _ => None,
    }
}

/// A mask as whole lanes, if it is logic on compares of lanes that wide.
pub(super) fn in_lanes(mask: Value<'_>, ty: Ty, depth: u32) -> Option<Value<'_>> {
    match mask.op() {
        Op::SetCC | Op::FSetCC if mask.arg(0).bits() == ty.bits() => {
            Some(mask.arg(0).compare_as(ty, Cond::decode(mask.imm()), mask.arg(1)))
        }
        Op::And | Op::Or | Op::Xor if depth < MAX_DEPTH => {
            Some(in_lanes(mask.arg(0), ty, depth + 1)?.binary(mask.op(), in_lanes(mask.arg(1), ty, depth + 1)?))
        }
        _ => (depth > 0 && mask.is_constant()).then(|| mask.sext(ty)),
    }
}
