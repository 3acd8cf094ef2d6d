//! Identities that every phase applies as it makes a node.
//!
//! Each gives an operand, a constant, or an operation that is legal wherever the original was, so none can undo
//! a legalization rule. Type legalization relies on the last two groups to take its split values apart again.

use super::fold::{fold_constants, fold_undef};
use super::{Cond, Effect, Expr, Extension, Op, Value, lanes};

#[inline]
pub(super) fn simplify<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    match e.op {
        Load | Store | Address | BranchIf | Call | CallResult | InRegister | Return | FlagValue | FlagBranch => None,
        _ => apply_identities(e),
    }
}

#[inline(never)]
fn apply_identities<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (mut has_undef, mut are_constant) = (false, true);
    for arg in e.args {
        let node = &e.builder.dag()[arg.id()];
        has_undef |= node.op == Op::Undef;
        are_constant &= node.effect == Effect::Floating;
    }
    if has_undef && let Some(folded) = fold_undef(e) {
        return Some(folded);
    }
    if are_constant && let Some(folded) = fold_constants(e) {
        return Some(folded);
    }
    match (e.op, e.args) {
        (Op::SetCC, &[lhs, rhs]) => compare(e, lhs, rhs),
        (Op::Select | Op::VSelect, &[condition, then, otherwise]) => match condition.constant() {
            Some(truth) => Some(if truth != 0 { then } else { otherwise }),
            None => (then == otherwise).then_some(then),
        },
        (Op::Shl | Op::LShr | Op::AShr, &[value, amount]) => shift(e, value, amount),
        (Op::FShl | Op::FShr, &[high, low, amount]) => (amount.unsigned_constant()? % u64::from(e.ty.bits()) == 0)
            .then_some(if e.op == Op::FShl { high } else { low }),
        (Op::ZExt | Op::SExt | Op::AnyExt | Op::Trunc | Op::High | Op::Bitcast, &[value]) => conversion(e, value),
        (Op::Pair, &[low, high]) => {
            let [whole] = high.of(Op::High)?;
            (low.of(Op::Trunc) == Some([whole])).then_some(whole)
        }
        (Op::RotL | Op::RotR, &[value, amount]) => {
            (amount.unsigned_constant()? % u64::from(e.ty.bits()) == 0).then_some(value)
        }
        (Op::BuildVector | Op::Concat | Op::ExtractLane | Op::ExtractPart | Op::Shuffle, _) => lanes::simplify(e),
        (Op::ExtractAt | Op::InsertAt, _) => lanes::at_constant_index(e),
        (Op::AddCarry | Op::SubBorrow | Op::CarryOut | Op::BorrowOut | Op::LessOut, &[lhs, rhs, carry]) => {
            (carry.constant()? == 0).then(|| without_carry(e, lhs, rhs))?
        }
        (Op::UAddO | Op::SAddO | Op::SMulO | Op::UMulO, &[lhs, rhs]) if lhs.is_constant() && !rhs.is_constant() => {
            Some(e.redo(e.ty, &[rhs, lhs]))
        }
        (Op::UAddO | Op::SAddO | Op::SSubO | Op::SMulO | Op::UMulO, &[_, rhs]) => {
            (rhs.constant()? == 0).then(|| e.builder.constant(e.ty, 0))
        }
        (_, &[lhs, rhs]) if e.info().commutative && lhs.is_constant() && !rhs.is_constant() => {
            Some(e.redo(e.ty, &[rhs, lhs]))
        }
        (_, &[lhs, rhs]) => binary(e, lhs, rhs),
        _ => None,
    }
}

fn binary<'b>(e: Expr<'_, 'b>, lhs: Value<'b>, rhs: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    if lhs == rhs {
        return match e.op {
            And | Or | SMin | SMax | UMin | UMax => Some(lhs),
            Sub | Xor | AbdS | AbdU | SSubSat | USubSat => Some(lhs.like(0)),
            _ => None,
        };
    }
    match (e.op, rhs.constant()?) {
        (SAddSat | UAddSat | SSubSat | USubSat | AbdU, 0) => Some(lhs),
        (Add | Sub | Or | Xor | UMax, 0) | (And | UMin, -1) | (Mul | SDiv | UDiv, 1) => Some(lhs),
        (And | Mul | MulHighS | MulHighU | UMin, 0) | (Or | UMax, -1) => Some(rhs),
        (SRem | URem | MulHighU, 1) => Some(lhs.like(0)),
        (Add | Mul | And | Or | Xor, _) if e.ty.bits() <= 64 => {
            let (value, inner) = lhs.with_constant(e.op)?;
            Some(value.binary(e.op, rhs.binary(e.op, inner)))
        }
        _ => None,
    }
}

fn shift<'b>(e: Expr<'_, 'b>, value: Value<'b>, amount: Value<'b>) -> Option<Value<'b>> {
    if value.constant() == Some(0) {
        return Some(value);
    }
    let (amount, bits) = (amount.unsigned_constant()?, u64::from(e.ty.bits()));
    if amount == 0 || amount >= bits {
        return Some(if amount == 0 { value } else { value.like(0) });
    }
    let [inner, first] = value.of(e.op)?;
    let total = first.unsigned_constant()?.saturating_add(amount);
    Some(if total < bits {
        inner.shift(e.op, total)
    } else if e.op == Op::AShr {
        inner.sign_mask()
    } else {
        value.like(0)
    })
}

fn compare<'b>(e: Expr<'_, 'b>, lhs: Value<'b>, rhs: Value<'b>) -> Option<Value<'b>> {
    let truth = match (e.cond(), rhs.constant()) {
        (cond, _) if lhs == rhs => cond.holds(0, 0),
        (cond, None) => return lhs.constant().map(|_| rhs.compare_as(e.ty, cond.swapped(), lhs)),
        (Cond::ULt, Some(0)) | (Cond::UGt, Some(-1)) => false,
        (Cond::UGe, Some(0)) | (Cond::ULe, Some(-1)) => true,
        _ => return None,
    };
    Some(e.builder.boolean(e.ty, truth))
}

fn conversion<'b>(e: Expr<'_, 'b>, value: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    let inner = || value.arg(0);
    Some(match (e.op, value.op()) {
        (Bitcast, _) if value.ty() == e.ty => value,
        (Bitcast, Bitcast) if inner().ty() == e.ty => inner(),
        // A target may reach narrow lanes only by way of wider ones.
        (Trunc, ZExt | SExt | AnyExt) if e.ty.is_vector() && inner().bits() < e.ty.bits() => return None,
        (ZExt | SExt | AnyExt | Trunc, ZExt) => inner().zext(e.ty),
        (SExt | AnyExt | Trunc, SExt) => inner().sext(e.ty),
        (AnyExt | Trunc, AnyExt | Trunc) => inner().extend(Extension::Any, e.ty),
        (Trunc, Pair) if e.ty.bits() <= inner().bits() => inner().resize(e.ty),
        (High, Pair) => value.arg(1),
        (High, ZExt) if inner().bits() <= e.ty.bits() => e.builder.constant(e.ty, 0),
        _ => return None,
    })
}

/// Wide arithmetic that has no carry to take in.
fn without_carry<'b>(e: Expr<'_, 'b>, lhs: Value<'b>, rhs: Value<'b>) -> Option<Value<'b>> {
    Some(match e.op {
        Op::AddCarry => lhs + rhs,
        Op::SubBorrow => lhs - rhs,
        Op::CarryOut => e.builder.node(Op::UAddO, e.ty, &[lhs, rhs], 0),
        Op::BorrowOut => lhs.compare_as(e.ty, Cond::ULt, rhs),
        Op::LessOut => lhs.compare_as(e.ty, Cond::Lt, rhs),
        _ => return None,
    })
}
