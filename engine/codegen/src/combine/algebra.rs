//! Sums, differences and products.

use super::Combiner;
use crate::Ty;
use crate::dag::{Expr, Extension, Op, Value};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y) = (e.args[0], e.args[e.args.len() - 1]);
    match e.op {
        Op::Add | Op::Sub if e.ty.bits() == 1 && c.is_early() => Some(x ^ y),
        Op::Mul if e.ty.bits() == 1 && c.is_early() => Some(x & y),
        Op::Add | Op::Sub | Op::Mul
            if e.ty.is_vector()
                && let Some(value) = super::casts::in_narrower_lanes(c, e) =>
        {
            Some(value)
        }
        Op::Add => add(c, x, y).or_else(|| add(c, y, x)),
        Op::Sub => subtract(c, x, y),
        Op::Mul => multiply(c, x, y),
        _ if !c.is_early() => None,
        Op::Abs => absolute(c, x),
        Op::UDiv if let Some(amount) = exponent(y) => Some(x.lshr(amount)),
        Op::URem if exponent(y).is_some() => Some(x & (y + -1)),
        _ => None,
    }
}

/// The amount, if `value` is one shifted left.
fn exponent(value: Value<'_>) -> Option<Value<'_>> {
    value.of(Op::Shl).filter(|[one, _]| one.constant() == Some(1)).map(|[_, amount]| amount)
}

fn add<'b>(c: &Combiner, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    if let Some(negated) = y.negated() {
        return Some(x - negated);
    }
    match x.op() {
        Op::Sub if x.arg(1) == y => Some(x.arg(0)),
        Op::Sub if x.arg(0).folds() && y.folds() => Some(x.arg(0) + y - x.arg(1)),
        Op::Sub if y.op() == Op::Sub && x.arg(1) == y.arg(0) => Some(x.arg(0) - y.arg(1)),
        Op::Add if x.arg(1).folds() && y.folds() => Some(x.arg(0) + (x.arg(1) + y)),
        // Constants move outwards, where they meet others and become displacements.
        Op::Add if x.arg(1).folds() && c.has_one_use(x) => Some(x.arg(0) + y + x.arg(1)),
        _ if !c.is_early() => None,
        Op::Xor
            if y.folds()
                && let Some(inverse) = x.inverted() =>
        {
            Some(y + -1 - inverse)
        }
        Op::Shl
            if c.has_one_use(x)
                && !y.folds()
                && let Some(negated) = x.arg(0).negated() =>
        {
            Some(y - negated.shl(x.arg(1)))
        }
        Op::SExt if x.arg(0).ty() == Ty::I1 && y.constant() == Some(1) => Some((!x.arg(0)).zext(x.ty())),
        Op::ZExt if x.arg(0).ty() == Ty::I1 && y.constant() == Some(-1) => Some((!x.arg(0)).sext(x.ty())),
        Op::SExt if x.arg(0).ty() == Ty::I1 && c.has_one_use(x) && !y.folds() => Some(y - x.arg(0).zext(x.ty())),
        Op::ZExt if x.ty().is_vector() && x.arg(0).bits() == 1 && c.legal.is_none() && c.has_one_use(x) => {
            Some(y - x.arg(0).sext(x.ty()))
        }
        Op::Mul if x.arg(0) == y && x.arg(1).folds() && c.has_one_use(x) => Some(y * (x.arg(1) + 1)),
        Op::And => mean(c, x, y, [Op::AvgFloorS, Op::AvgFloorU]),
        _ => None,
    }
}

fn subtract<'b>(c: &Combiner, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    if y.folds() {
        return Some(x + -y);
    }
    let same_operands = || y.commuted(y.op()).any(|operands| operands == [x.arg(0), x.arg(1)]);
    match (x.op(), y.op()) {
        _ if let Some(rest) = x.other_operand(Op::Add, y) => Some(rest),
        _ if let Some(rest) = y.other_operand(Op::Add, x) => Some(-rest),
        _ if let Some(negated) = y.negated() => Some(x + negated),
        (_, Op::Sub) if y.arg(0) == x => Some(y.arg(1)),
        (Op::Sub, _) if x.arg(0) == y => Some(-x.arg(1)),
        (_, Op::Sub) if x.constant() == Some(0) && c.has_one_use(y) => Some(y.arg(1) - y.arg(0)),
        (_, Op::Sub) if x.folds() && y.arg(0).folds() => Some(y.arg(1) + (x - y.arg(0))),
        (_, Op::Add) if x.folds() && y.arg(1).folds() => Some(x - y.arg(1) - y.arg(0)),
        _ if !c.is_early() => None,
        (Op::Add, _) if x.arg(1).folds() && c.has_one_use(x) => Some(x.arg(0) - y + x.arg(1)),
        (_, Op::Add) if y.arg(1).folds() && c.has_one_use(y) => Some(x - y.arg(0) - y.arg(1)),
        _ if x.constant() == Some(-1) => Some(!y),
        _ if x.folds()
            && let Some(inverse) = y.inverted() =>
        {
            Some(inverse + (x + 1))
        }
        (_, Op::LShr) if x.constant() == Some(0) && y.arg(1).constant() == Some((y.bits() - 1).into()) => {
            Some(y.arg(0).sign_mask())
        }
        (_, Op::AShr) if x.constant() == Some(0) && y.sign_of().is_some() => Some(y.arg(0).lshr(y.bits() - 1)),
        (_, Op::ZExt) if x.constant() == Some(0) && y.arg(0).bits() == 1 => Some(y.arg(0).sext(y.ty())),
        (_, Op::SExt) if y.arg(0).ty() == Ty::I1 => Some(x + y.arg(0).zext(y.ty())),
        (Op::Xor, Op::AShr)
            if let Some(value) = y.sign_of()
                && x.other_operand(Op::Xor, y) == Some(value) =>
        {
            c.form(Op::Abs, &[value])
        }
        (Op::SMax, Op::SMin) if same_operands() => c.form(Op::AbdS, &x.args()),
        (Op::UMax, Op::UMin) if same_operands() => c.form(Op::AbdU, &x.args()),
        (Op::UMax, _) if let Some(rest) = x.other_operand(Op::UMax, y) => c.form(Op::USubSat, &[rest, y]),
        (_, Op::UMin) if let Some(rest) = y.other_operand(Op::UMin, x) => c.form(Op::USubSat, &[x, rest]),
        (Op::Or, _) => mean(c, x, y, [Op::AvgCeilS, Op::AvgCeilU]),
        _ => None,
    }
}

/// The common or the joint bits of two values, and half of those in which they differ.
fn mean<'b>(c: &Combiner, bits: Value<'b>, half: Value<'b>, [signed, unsigned]: [Op; 2]) -> Option<Value<'b>> {
    let (differing, 1) = half.with_constant(Op::LShr).or(half.with_constant(Op::AShr))? else { return None };
    differing.commuted(Op::Xor).find(|&operands| operands == [bits.arg(0), bits.arg(1)])?;
    c.form(if half.op() == Op::AShr { signed } else { unsigned }, &bits.args())
}

fn multiply<'b>(c: &Combiner, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let may_shift = c.may_form(x.builder(), Op::Shl, x.ty());
    if let Some(factor) = y.unsigned_constant().filter(|factor| factor.is_power_of_two() && may_shift) {
        return Some(x.shl(factor.ilog2()));
    }
    if let Some(factor) =
        y.constant().filter(|&factor| factor < 0 && factor.unsigned_abs().is_power_of_two() && may_shift)
    {
        return Some(-x.shl(factor.unsigned_abs().ilog2()));
    }
    match x.op() {
        _ if !c.is_early() => None,
        _ if let Some(amount) = exponent(y) => Some(x.shl(amount)),
        _ if let Some(amount) = exponent(x) => Some(y.shl(amount)),
        _ if !y.folds() => None,
        Op::Shl if x.arg(1).is_constant() && c.has_one_use(x) => Some(x.arg(0) * y.shl(x.arg(1))),
        Op::Add if x.arg(1).folds() && c.has_one_use(x) && c.legal.is_none() => Some(x.arg(0) * y + x.arg(1) * y),
        Op::Sub if c.has_one_use(x) => x.negated().map(|negated| negated * -y),
        _ => None,
    }
}

/// The magnitude of a difference that cannot overflow is a distance.
fn absolute<'b>(c: &Combiner, x: Value<'b>) -> Option<Value<'b>> {
    if let Some(inner) = x.negated().or(x.of(Op::Abs).map(|[inner]| inner)) {
        return Some(inner.unary(Op::Abs));
    }
    if let Some([narrow]) = x.of(Op::SExt).filter(|_| c.legal.is_none() && x.ty().is_vector()) {
        return Some(narrow.unary(Op::Abs).zext(x.ty()));
    }
    let operands = x.of::<2>(Op::Sub)?;
    [(Extension::Zero, Op::AbdU), (Extension::Sign, Op::AbdS)].into_iter().find_map(|(extension, op)| {
        let narrow = super::casts::unextended(operands, extension).filter(|narrow| c.may_use(narrow[0]))?;
        let is_cheap = x.ty().is_vector() || x.bits() > x.legality().final_type(x.ty()).bits();
        is_cheap.then(|| x.builder().node(op, narrow[0].ty(), &narrow, 0).zext(x.ty()))
    })
}
