//! `And`, `Or` and `Xor`.

use super::{Combiner, bytes};
use crate::dag::{Cond, Expr, Op, Value};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y) = (e.args[0], e.args[1]);
    let either_way = |rule: fn(&Combiner, Op, Value<'b>, Value<'b>) -> Option<Value<'b>>| {
        rule(c, e.op, x, y).or_else(|| rule(c, e.op, y, x))
    };
    either_way(cancel).or_else(|| {
        c.is_early().then_some(())?;
        bytes::gather(c, e).or_else(|| either_way(reshape)).or_else(|| same_hands(c, e.op, x, y))
    })
}

/// What holds at any stage, because it only drops operations.
fn cancel<'b>(_: &Combiner, op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    let dual = if op == And { Or } else { And };
    Some(match (op, x.op()) {
        _ if x.inverted() == Some(y) => x.like(if op == And { 0 } else { -1 }),
        (Xor, Xor) if let Some(rest) = x.other_operand(Xor, y) => rest,
        (And | Or, _) if x.other_operand(op, y).is_some() => x,
        (And | Or, _) if x.other_operand(dual, y).is_some() => y,
        (And | Or, _) if let Some([_, rest]) = x.commuted(dual).find(|[inverse, _]| inverse.inverted() == Some(y)) => {
            y.binary(op, rest)
        }
        (Or, Xor) if let Some(rest) = x.other_operand(Xor, y) => y | rest,
        (Or | Xor, And) if y.commuted(Xor).any(|operands| operands == [x.arg(0), x.arg(1)]) => x.arg(0) | x.arg(1),
        _ if x.op() == op && x.arg(1).folds() && y.folds() => x.arg(0).binary(op, x.arg(1).binary(op, y)),
        _ => return None,
    })
}

fn reshape<'b>(c: &Combiner, op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    if op != And
        && x.op() == Shl
        && y.op() == LShr
        && let Some(funnel) = funnel(c, op, x, y)
    {
        return Some(funnel);
    }
    let is_not = op == Xor && y.constant() == Some(-1);
    let is_compare = |value: Value<'b>| matches!(value.op(), SetCC | FSetCC) && c.has_one_use(value);
    match (op, x.op()) {
        _ if !c.has_one_use(x) => None,
        (Xor, SetCC | FSetCC) if y == x.builder().boolean(x.ty(), true) => {
            Some(x.arg(0).compare_as(x.ty(), Cond::decode(x.imm()).inverse(), x.arg(1)))
        }
        (Xor, And | Or) if is_not && x.bits() == 1 && is_compare(x.arg(0)) && is_compare(x.arg(1)) => {
            Some((!x.arg(0)).binary(if x.op() == And { Or } else { And }, !x.arg(1)))
        }
        (Xor, Add) if is_not && x.arg(1).folds() => Some(!x.arg(1) - x.arg(0)),
        (Xor, Sub) if is_not && x.arg(0).folds() => Some(x.arg(1) + !x.arg(0)),
        (Xor, ZExt) if y.constant() == Some(1) && x.arg(0).bits() == 1 && is_compare(x.arg(0)) => {
            Some((!x.arg(0)).zext(x.ty()))
        }
        (Xor, SExt) if is_not && x.arg(0).bits() == 1 && is_compare(x.arg(0)) => Some((!x.arg(0)).sext(x.ty())),
        (Xor, Add)
            if let Some(value) = y.sign_of()
                && x.other_operand(Add, y) == Some(value) =>
        {
            c.form(Abs, &[value])
        }
        (Xor, And)
            if !y.is_constant()
                && let Some(rest) = x.other_operand(And, y) =>
        {
            Some(!rest & y)
        }
        (And | Or, Xor)
            if c.has_one_use(y)
                && let (Some(x), Some(y)) = (x.inverted(), y.inverted()) =>
        {
            Some(!x.binary(if op == And { Or } else { And }, y))
        }
        (And | Or, SetCC) if is_compare(y) && y.op() == SetCC => of_compares(op, x, y),
        (And | Or, FSetCC) if is_compare(y) && y.op() == FSetCC => of_float_compares(op, x, y),
        // Constants move outwards, where they meet others.
        _ if x.op() == op
            && x.arg(1).folds()
            && !y.is_constant()
            && x.inverted().is_none()
            && y.op() == op
            && y.arg(1).folds() =>
        {
            Some(x.arg(0).binary(op, y.arg(0)).binary(op, x.arg(1).binary(op, y.arg(1))))
        }
        _ => None,
    }
}

/// Two shifts whose amounts add up to the width.
fn funnel<'b>(c: &Combiner, op: Op, left: Value<'b>, right: Value<'b>) -> Option<Value<'b>> {
    let (high, low, bits) = (left.arg(0), right.arg(0), i64::from(left.bits()));
    let bare = |amount: Value<'b>| {
        if matches!(amount.op(), Op::ZExt | Op::Trunc) && amount.bits() >= 8 && amount.arg(0).bits() >= 8 {
            amount.arg(0)
        } else {
            amount
        }
    };
    let masked = |amount: Value<'b>| {
        bare(amount).with_constant(Op::And).filter(|&(_, mask)| mask == bits - 1).map(|(inner, _)| bare(inner))
    };
    let complements = |own: Value<'b>, other: Value<'b>| {
        let difference =
            |value: Value<'b>| value.of(Op::Sub).and_then(|[total, part]| Some((total.constant()?, bare(part))));
        // With both amounts reduced, zero shifts nothing out, which only a rotation under `Or` survives.
        let wraps = masked(other)
            .and_then(difference)
            .is_some_and(|(total, part)| total % bits == 0 && [Some(bare(own)), masked(own)].contains(&Some(part)));
        difference(bare(other)) == Some((bits, bare(own))) || wraps && high == low && op == Op::Or
    };
    let (up, down) = (left.arg(1), right.arg(1));
    let add_up = |(up, down): (&Option<i64>, &Option<i64>)| {
        up.zip(*down).is_some_and(|(up, down)| up > 0 && down > 0 && up == bits - down)
    };
    let (rotation, shift, amount) = match (up.lane_constants(), down.lane_constants()) {
        _ if !(8..=128).contains(&bits) || bits.count_ones() != 1 => return None,
        (Some(ups), Some(downs)) if ups.iter().zip(&downs).all(add_up) => (Op::RotL, Op::FShl, up),
        _ if complements(up, down) => (Op::RotL, Op::FShl, up),
        _ if complements(down, up) => (Op::RotR, Op::FShr, down),
        _ => return None,
    };
    let has = |op| left.legality().supports(op, left.ty());
    let has_constant_funnel =
        amount.is_constant() && !left.ty().is_vector() && left.legality().has_type(left.ty()) && bits >= 32;
    match high == low {
        true => (has(Op::RotL) || has(Op::RotR)).then(|| high.shift(rotation, amount)),
        false => ((has(shift) || has_constant_funnel && has(Op::RotR)) && c.has_one_use(left) && c.has_one_use(right))
            .then(|| high.funnel(shift, low, amount)),
    }
}

/// Does the logic first and the common operation once.
fn same_hands<'b>(c: &Combiner, op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Op::*;
    if x.op() != y.op() || !c.has_one_use(x) || !c.has_one_use(y) {
        return None;
    }
    let inner = || x.arg(0).binary(op, y.arg(0));
    let are_alike = || x.arg(0).ty() == y.arg(0).ty() && x.arg(0).ty().is_int() && c.may_use(x.arg(0));
    Some(match x.op() {
        // An extension may come free with a load.
        ZExt | SExt if are_alike() && x.arg(0).op() != Load && (c.legal.is_none() || !x.ty().is_vector()) => {
            inner().convert(x.op(), x.ty())
        }
        Bitcast if are_alike() && c.legal.is_none() && x.arg(0).bits() > 1 => inner().bitcast(x.ty()),
        BSwap | BitReverse => inner().unary(x.op()),
        Shl | LShr | AShr | RotL | RotR if x.arg(1) == y.arg(1) => inner().shift(x.op(), x.arg(1)),
        Shuffle if x.imm() == y.imm() && x.arg(1).is_undef() && y.arg(1).is_undef() => {
            x.builder().node(Shuffle, x.ty(), &[inner(), x.arg(1)], x.imm())
        }
        And | Or if x.op() == And || op == And => {
            let shared = |[common, own]: [Value<'b>; 2]| Some((common, own, y.other_operand(x.op(), common)?));
            let (common, first, second) = x.commuted(x.op()).find_map(shared)?;
            first.binary(op, second).binary(x.op(), common)
        }
        _ => return None,
    })
}

fn of_compares<'b>(op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Cond::*;
    let (first, second) = (x.arg(0), y.arg(0));
    // A disjunction is the inverse of the conjunction of the inverses.
    let as_conjunct = |cond: Cond| if op == Op::And { cond } else { cond.inverse() };
    let [cond, other] = [x, y].map(|compare| as_conjunct(Cond::decode(compare.imm())));
    let test = |value: Value<'b>, cond: Cond, with: Value<'b>| Some(value.compare_as(x.ty(), as_conjunct(cond), with));
    let (left, right) =
        (x.arg(1).constant()?, y.arg(1).constant().filter(|_| first.ty() == second.ty() && first.bits() <= 64)?);
    match (cond, left) {
        _ if cond != other => None,
        (Eq, 0) | (Ge, 0) | (Gt, -1) if left == right => test(first | second, cond, x.arg(1)),
        (Eq, -1) | (Lt, 0) | (Le, -1) if left == right => test(first & second, cond, x.arg(1)),
        (Ne, _) if first == second && right > left && right.abs_diff(left).is_power_of_two() => {
            let step = right.wrapping_sub(left);
            match left ^ right == step {
                true => test(first & !step, Ne, x.arg(1) & !step),
                false if step == 1 && first.bits() > 1 => test(first - left, UGt, first.like(1)),
                false => test((first - left) & !step, Ne, first.like(0)),
            }
        }
        _ => None,
    }
}

/// Two tests for NaN are one.
fn of_float_compares<'b>(op: Op, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let cond = if op == Op::And { Cond::FOrd } else { Cond::FUno };
    let tested =
        |compare: Value<'b>| (compare.imm() == cond as u64 && compare.arg(0) == compare.arg(1)).then(|| compare.arg(0));
    let (first, second) = (tested(x)?, tested(y)?);
    (first.ty() == second.ty()).then(|| first.compare_as(x.ty(), cond, second))
}
