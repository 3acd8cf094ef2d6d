//! Selects that are arithmetic in disguise.

use super::Combiner;
use crate::Ty;
use crate::dag::{Cond, Expr, Op, Value, Values};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (condition, then, otherwise) = (e.args[0], e.args[1], e.args[2]);
    let is_alike = |arm: Value<'b>| arm.op() == e.op && arm.arg(0) == condition;
    match () {
        _ if !c.is_early() => None,
        _ if (condition.bits() == 1 || e.op == Op::VSelect)
            && let Some(inverse) = condition.inverted() =>
        {
            Some(inverse.select(otherwise, then))
        }
        _ if is_alike(then) => Some(condition.select(then.arg(1), otherwise)),
        _ if is_alike(otherwise) => Some(condition.select(then, otherwise.arg(2))),
        _ if let Some(lanes) = condition.lane_constants().filter(|_| e.builder.legality.is_vectorized(e.ty)) => {
            Some(then.shuffle(otherwise, |lane| {
                Some(if lanes[lane as usize] == Some(0) { e.ty.lanes() + lane } else { lane })
            }))
        }
        _ if e.ty.is_float() => None,
        _ if condition.ty() == e.ty
            && (e.ty.is_vector() || e.ty == Ty::I1)
            && let Some(logic) = as_logic(condition, then, otherwise) =>
        {
            Some(logic)
        }
        _ if c.legal.is_some() || condition.ty() != e.ty.with_bits(1) => None,
        _ => of_compare(c, condition, then, otherwise).or_else(|| of_constants(condition, then, otherwise)),
    }
}

/// An operation on constants and on a select between constants selects between its results.
pub(super) fn of_selected_constants<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let position = e.args.iter().position(|arg| !arg.folds()).filter(|_| e.ty.bits() <= 64)?;
    let [condition, then, otherwise] = e.args[position].of(Op::Select)?;
    let are_constants = e.args[position + 1..].iter().chain([&then, &otherwise]).all(|arg| arg.folds());
    if !are_constants
        || !c.has_one_use(e.args[position])
        || !e.info().lanewise
        || e.op.is_division()
        || e.op == Op::Freeze
    {
        return None;
    }
    let [then, otherwise] = [then, otherwise].map(|arm| {
        let mut args = Values::from_slice(e.args);
        args[position] = arm;
        e.redo(e.ty, &args)
    });
    (then.is_constant() && otherwise.is_constant()).then(|| condition.select(then, otherwise))
}

fn as_logic<'b>(mask: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Option<Value<'b>> {
    Some(match (then.constant(), otherwise.constant()) {
        (_, Some(0)) => mask & then,
        (Some(-1), _) => mask | otherwise,
        (Some(0), _) => !mask & otherwise,
        (_, Some(-1)) => !mask | then,
        _ => return None,
    })
}

fn of_constants<'b>(condition: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Option<Value<'b>> {
    let ty = then.ty();
    let (first, second) = (then.constant()?, otherwise.constant()?);
    let is_power = |constant: Value<'b>| constant.unsigned_constant().filter(|power| power.is_power_of_two());
    Some(match (first, second) {
        (1, 0) => condition.zext(ty),
        (-1, 0) => condition.sext(ty),
        (0, 1) => (!condition).zext(ty),
        (0, -1) => (!condition).sext(ty),
        _ if ty.is_vector() || ty.bits() > 64 => return None,
        (_, 0) if let Some(power) = is_power(then) => condition.zext(ty).shl(power.ilog2()),
        (0, _) if let Some(power) = is_power(otherwise) => (!condition).zext(ty).shl(power.ilog2()),
        _ => return None,
    })
}

fn of_compare<'b>(c: &Combiner, condition: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Option<Value<'b>> {
    if let Some(terms) = condition.of::<2>(Op::UAddO) {
        let is_saturated = then.constant() == Some(-1) && otherwise.commuted(Op::Add).any(|operands| operands == terms);
        return is_saturated.then(|| c.form(Op::UAddSat, &terms))?;
    }
    let [x, y] = condition.of(Op::SetCC).filter(|[x, _]| x.ty() == then.ty() && x.bits() > 1)?;
    let cond = Cond::decode(condition.imm());
    let views = [(cond, then, otherwise), (cond.inverse(), otherwise, then)];
    views.into_iter().find_map(|(cond, then, otherwise)| {
        idiom(c, (x, cond, y), then, otherwise).or_else(|| idiom(c, (y, cond.swapped(), x), then, otherwise))
    })
}

fn idiom<'b>(
    c: &Combiner,
    (x, cond, y): (Value<'b>, Cond, Value<'b>),
    then: Value<'b>,
    otherwise: Value<'b>,
) -> Option<Value<'b>> {
    use Cond::*;
    let is_difference = |value: Value<'b>, x: Value<'b>, y: Value<'b>| {
        value.of(Op::Sub) == Some([x, y]) || y.folds() && value.of(Op::Add) == Some([x, -y])
    };
    let is_negative = matches!((cond, y.constant()), (Lt, Some(0)) | (Le, Some(-1)));
    let splits_at_zero = is_negative || matches!((cond, y.constant()), (Lt, Some(1)) | (Le, Some(0)));
    let counts_zeros =
        matches!(otherwise.op(), Op::CtlzZeroUndef | Op::CttzZeroUndef | Op::Ctlz | Op::Cttz) && otherwise.arg(0) == x;
    match (cond, then.constant(), otherwise.constant()) {
        (Eq, ..) if then == x && otherwise == y => Some(y),
        (Eq, Some(width), _) if counts_zeros && y.constant() == Some(0) && width == x.bits().into() => {
            Some(x.unary(if matches!(otherwise.op(), Op::Ctlz | Op::CtlzZeroUndef) { Op::Ctlz } else { Op::Cttz }))
        }
        _ if splits_at_zero && otherwise == x && then.negated() == Some(x) => Some(x.unary(Op::Abs)),
        _ if splits_at_zero
            && then == x
            && otherwise.negated() == Some(x)
            && x.legality().is_legal(Op::Abs, x.ty()) =>
        {
            Some(-x.unary(Op::Abs))
        }
        (Gt | Ge | UGt | UGe, ..) if is_difference(then, x, y) && is_difference(otherwise, y, x) => {
            Some(x.binary(if cond.is_signed() { Op::AbdS } else { Op::AbdU }, y))
        }
        (UGt | UGe, _, Some(0)) if is_difference(then, x, y) => c.form(Op::USubSat, &[x, y]),
        (ULt, Some(-1), _)
            if otherwise == x
                && let Some(other) = x.other_operand(Op::Add, y) =>
        {
            c.form(Op::UAddSat, &[y, other])
        }
        _ if !is_negative || x.ty().is_vector() || x.bits() > x.legality().final_type(x.ty()).bits() => None,
        (_, _, Some(0)) => Some(x.sign_mask() & then),
        (_, Some(-1), Some(_)) => Some(x.sign_mask() | otherwise),
        (_, Some(first), Some(second)) if first == !second => Some(x.sign_mask() ^ otherwise),
        _ => None,
    }
}
