//! Compares of integers.

use super::{Combiner, casts};
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value};
use crate::legalize::divide;

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y, cond) = (e.args[0], e.args[1], e.cond());
    if !c.is_early() {
        return None;
    }
    let (x, cond, y) = match () {
        _ if e.ty == Ty::I1
            && let Some(truth) = of_truths(cond, x, y) =>
        {
            return Some(truth);
        }
        _ if e.ty == x.ty()
            && let Some(mask) = of_mask(cond, x, y) =>
        {
            return Some(mask);
        }
        _ if let Some(carry) = carry(e, cond, x, y).or_else(|| carry(e, cond.swapped(), y, x)) => return Some(carry),
        _ if c.legal.is_none()
            && let Some(truth) = of_all_lanes(cond, x, y) =>
        {
            return Some(truth.zext(e.ty));
        }
        _ if cond.is_equality() => equality(c, cond, x, y).or_else(|| narrowed(c, e))?,
        _ => order(c, cond, x, y).or_else(|| narrowed(c, e))?,
    };
    Some(x.compare_as(e.ty, cond, y))
}

type Compare<'b> = (Value<'b>, Cond, Value<'b>);

/// A value that is one of two constants, compared with a third, is the truth that chose it.
fn of_truths<'b>(cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let (truth, outcomes) = match x.op() {
        _ if x.ty() == Ty::I1 => (x, [-1, 0]),
        Op::ZExt => (x.arg(0), [1, 0]),
        Op::SExt => (x.arg(0), [-1, 0]),
        Op::Select => (x.arg(0), [x.arg(1).constant()?, x.arg(2).constant()?]),
        _ => return None,
    };
    let constant = y.constant().filter(|_| truth.ty() == Ty::I1)?;
    Some(match outcomes.map(|outcome| cond.holds(outcome, constant)) {
        [true, false] => truth,
        [false, true] => !truth,
        [always, _] => x.builder().boolean(Ty::I1, always),
    })
}

/// The same for lanes that are all zeros or all ones.
fn of_mask<'b>(cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let constant = y.constant().filter(|_| x.ty().is_vector() && x.known().is_extended(Extension::Sign, 1))?;
    Some(match [-1, 0].map(|outcome| cond.holds(outcome, constant)) {
        [true, false] => x,
        [false, true] => !x,
        [always, _] => x.builder().boolean(x.ty(), always),
    })
}

/// Whether none or all of a vector of `i1` hold, asked of the integer that it was cast to.
fn of_all_lanes<'b>(cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let [truths] = x.of(Op::Bitcast).filter(|_| cond.is_equality() && !x.ty().is_vector())?;
    let is_vectorized = truths.bits() == 1 && x.legality().is_vectorized(truths.ty());
    let (reduction, holds) = match y.constant().filter(|_| is_vectorized)? {
        0 => (Op::ReduceOr, Cond::Ne),
        -1 => (Op::ReduceAnd, Cond::Eq),
        _ => return None,
    };
    Some(truths.convert(reduction, Ty::I1) ^ i32::from(cond != holds))
}

/// A sum is below one of its terms exactly if it carried.
fn carry<'b>(e: Expr<'_, 'b>, cond: Cond, sum: Value<'b>, term: Value<'b>) -> Option<Value<'b>> {
    let has_carries = || e.builder.legality.supports(Op::UAddO, sum.ty());
    sum.other_operand(Op::Add, term).filter(|_| e.ty == Ty::I1 && cond == Cond::ULt && has_carries())?;
    Some(sum.arg(0).overflows(Op::UAddO, sum.arg(1)))
}

fn equality<'b>(c: &Combiner, cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Compare<'b>> {
    use Op::*;
    let (is_zero, is_only_use) = (y.constant() == Some(0), c.has_one_use(x));
    let holding = |relation: Cond| if cond == Cond::Eq { relation } else { relation.inverse() };
    let rest = |whole: Value<'b>, part: Value<'b>| {
        let subtrahend = whole.of(Sub).filter(|&[minuend, _]| minuend == part).map(|[_, subtrahend]| subtrahend);
        whole.other_operand(Add, part).or(whole.other_operand(Xor, part)).or(subtrahend).filter(|_| !part.is_constant())
    };
    let is_one_bit = |value: Value<'b>| {
        value.unsigned_constant().is_some_and(u64::is_power_of_two)
            || value.of(Shl).is_some_and(|[one, _]| one.constant() == Some(1))
    };
    Some(match x.op() {
        _ if let Some(rest) = rest(x, y).or_else(|| rest(y, x)) => (rest, cond, rest.like(0)),
        Abs | BSwap | BitReverse | RotL | RotR | Ctpop if is_zero && x.arg(0).ty() == x.ty() && x.bits() > 1 => {
            (x.arg(0), cond, y)
        }
        And if x.other_operand(And, y).is_some() && is_one_bit(y) && !x.ty().is_vector() => {
            (x, cond.inverse(), y.like(0))
        }
        _ if !is_only_use => return None,
        Xor | Sub if is_zero => (x.arg(0), cond, x.arg(1)),
        Xor if y.folds() && x.arg(1).folds() => (x.arg(0), cond, y ^ x.arg(1)),
        Add if y.folds() && x.arg(1).folds() => (x.arg(0), cond, y - x.arg(1)),
        Sub if y.folds() && x.arg(0).folds() => (x.arg(1), cond, x.arg(0) - y),
        BSwap if y.folds() => (x.arg(0), cond, y.unary(BSwap)),
        And if is_zero && x.bits() <= 64 && x.arg(1) == x.sign_bit() && !x.ty().is_vector() => {
            (x.arg(0), holding(Cond::Ge), y)
        }
        LShr | AShr if is_zero && x.arg(1).constant() == Some((x.bits() - 1).into()) => {
            (x.arg(0), holding(Cond::Ge), y)
        }
        // The constant moves instead of the value.
        And if is_zero
            && !x.ty().is_vector()
            && x.arg(1).folds()
            && c.has_one_use(x.arg(0))
            && x.arg(0).with_constant(LShr).is_some() =>
        {
            (x.arg(0).arg(0) & x.arg(1).shl(x.arg(0).arg(1)), cond, y)
        }
        Ctlz | Cttz if y.constant() == Some(x.arg(0).bits().into()) && x.arg(0).ty() == x.ty() => {
            (x.arg(0), cond, y.like(0))
        }
        Ctpop if y.constant() == Some(1) && !is_counted_quickly(x) => {
            let below = x.arg(0) + -1;
            (x.arg(0) ^ below, holding(Cond::UGt), below)
        }
        URem | SRem => {
            let (scaled, bound) = divide::remainder_test(x.op(), x.arg(0), x.arg(1), y)?;
            (scaled, holding(Cond::ULe), bound)
        }
        _ => return None,
    })
}

fn is_counted_quickly(count: Value<'_>) -> bool {
    let legality = count.legality();
    count.arg(0).ty() != count.ty() || count.bits() < 8 || legality.is_legal(Op::Ctpop, legality.final_type(count.ty()))
}

fn order<'b>(c: &Combiner, cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Compare<'b>> {
    use Cond::*;
    let constant = y.constant().filter(|_| (2..=64).contains(&x.bits()))?;
    let least = -1 << (x.bits() - 1);
    let zero = || y.like(0);
    Some(match (cond, constant) {
        (ULt, 1) | (ULe, 0) => (x, Eq, zero()),
        (UGe, 1) | (UGt, 0) => (x, Ne, zero()),
        (ULt | UGe, -1) => (x, if cond == ULt { Ne } else { Eq }, y),
        (Lt | Ge, _) if constant == least => (x, if cond == Lt { Ne } else { Eq }, x),
        (Gt | Le, _) if constant == !least => (x, if cond == Gt { Ne } else { Eq }, x),
        (ULt, _) if constant == least => (x, Gt, y.like(-1)),
        (UGt, _) if constant == !least => (x, Lt, zero()),
        (ULt, 2) | (UGt, 1) if x.op() == Op::Ctpop && c.has_one_use(x) && !is_counted_quickly(x) => {
            (x.arg(0) & (x.arg(0) + -1), if cond == ULt { Eq } else { Ne }, zero())
        }
        (Lt, 0) | (Gt, -1) if x.op() == Op::AShr => (x.arg(0), cond, y),
        (Lt, 0) if let Some(inverse) = x.inverted() => (inverse, Gt, y.like(-1)),
        (Gt, -1) if let Some(inverse) = x.inverted() => (inverse, Lt, zero()),
        // Scalar compares with a constant are strict.
        _ if x.ty().is_vector() => return None,
        (Le, _) => (x, Lt, y + 1),
        (ULe, _) => (x, ULt, y + 1),
        (Ge, _) => (x, Gt, y + -1),
        (UGe, _) => (x, UGt, y + -1),
        _ => return None,
    })
}

/// Compares extended values as they were.
fn narrowed<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Compare<'b>> {
    let (x, cond) = (e.args[0], e.cond());
    let extension = x.op().extension().filter(|&extension| extension != Extension::Any && c.legal.is_none())?;
    let [first, second] =
        casts::unextended([x, e.args[1]], extension).filter(|_| c.has_one_use(x) && e.ty.bits() == 1)?;
    let is_worth_it = x.legality().has_type(first.ty()) || x.legality().is_vectorized(first.ty()) || x.bits() > 64;
    is_worth_it.then_some((first, if extension == Extension::Zero { cond.unsigned() } else { cond }, second))
}
