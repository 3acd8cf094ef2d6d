//! The scalar operations that take a few of the target's own.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Op, Value};

use crate::tables::node;

pub(crate) fn scalar<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    Some(match (e.op, e.args) {
        (Op::FSetCC, &[lhs, rhs]) => compare(e.ty, e.cond(), lhs, rhs),
        (Op::Mul, &[lhs, rhs]) => multiply(lhs, rhs),
        (Op::SExt, &[truth]) => truth.sext(Ty::I32).join(truth.sext(Ty::I32)),
        (Op::ZExt | Op::AnyExt, &[truth]) => truth.zext(Ty::I32).join(e.builder.constant(Ty::I32, 0)),
        (op, &[high, .., amount]) if let Some(by @ 1..32) = amount.unsigned_constant() => {
            let by = if matches!(op, Op::RotL | Op::FShl) { by } else { 32 - by };
            high.shl(by) | e.args[e.args.len() - 2].lshr(32 - by)
        }
        (Op::RotL, &[high @ low, amount]) | (Op::FShl, &[high, low, amount]) => {
            low.join(high).shl(amount & 31).halves().1
        }
        (Op::RotR, &[high @ low, amount]) | (Op::FShr, &[high, low, amount]) => {
            low.join(high).lshr(amount & 31).halves().0
        }
        _ => return None,
    })
}

pub(crate) fn compare<'b>(ty: Ty, cond: Cond, lhs: Value<'b>, rhs: Value<'b>) -> Value<'b> {
    use Cond::*;
    let test = |op| lhs.builder().node(op, ty, &[lhs, rhs], 0);
    // Only the second operand can be a constant.
    let lessened = |least: i64| rhs.constant().filter(|&bound| bound != least && lhs.ty() == Ty::I32).map(|_| rhs - 1);
    match cond {
        Eq | FOEq => test(node::EQUAL),
        Gt | FOGt => test(node::GREATER),
        UGt => test(node::ABOVE),
        FOGe => test(node::AT_LEAST),
        FUno => test(node::UNORDERED),
        Lt if let Some(bound) = lessened(i32::MIN.into()) => compare(ty, Le, lhs, bound),
        ULt if let Some(bound) = lessened(0) => compare(ty, ULe, lhs, bound),
        Lt | ULt | FOLt | FOLe => compare(ty, cond.swapped(), rhs, lhs),
        _ => !compare(ty, cond.inverse(), lhs, rhs),
    }
}

fn multiply<'b>(lhs: Value<'b>, rhs: Value<'b>) -> Value<'b> {
    let ((lhs_low, lhs_high), (rhs_low, rhs_high)) = (lhs.halves(), rhs.halves());
    let product = |op| lhs.builder().node(op, Ty::I64, &[lhs_low, rhs_low], 0);
    let are_words = |extension| [lhs, rhs].iter().all(|factor| factor.known().is_extended(extension, 32));
    if are_words(Extension::Zero) {
        product(node::WIDE_MPYU)
    } else if are_words(Extension::Sign) {
        product(node::WIDE_MPY)
    } else {
        let (low, high) = product(node::WIDE_MPYU).halves();
        low.join(high + lhs_low * rhs_high + lhs_high * rhs_low)
    }
}
