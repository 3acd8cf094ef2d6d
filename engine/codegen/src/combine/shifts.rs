//! Shifts, rotations and reversals.

use super::{Combiner, casts};
use crate::dag::{Expr, Extension, Op, Value};

pub(super) fn combine<'b>(c: &Combiner, e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (x, last, bits) = (e.args[0], e.args[e.args.len() - 1], e.ty.bits());
    let amount = last.unsigned_constant().filter(|&amount| amount < bits.into()).map(|amount| amount as u32);
    let inner = || x.arg(1).unsigned_constant().filter(|&amount| amount < bits.into()).map(|amount| amount as u32);
    match (e.op, x.op(), amount) {
        (BSwap | BitReverse, ..) if x.op() == e.op => Some(x.arg(0)),
        (LShr, Shl, Some(amount)) if inner() == Some(amount) => {
            casts::extend_in_place(c, x.arg(0), Extension::Zero, bits - amount)
        }
        (AShr, Shl, Some(amount)) if inner() == Some(amount) => {
            casts::extend_in_place(c, x.arg(0), Extension::Sign, bits - amount)
        }
        (RotL | RotR | FShl | FShr, ..)
            if bits.is_power_of_two()
                && let Some((wide, mask)) = last.with_constant(And)
                && !mask as u32 & (bits - 1) == 0
                && last.bits() >= 8
                && bits <= 256
                && c.is_early() =>
        {
            Some(e.redo(e.ty, &[&e.args[..e.args.len() - 1], &[wide]].concat()))
        }
        _ if !c.is_early() => None,
        (FShl, ..) if x == e.args[1] && c.legal.is_none() => Some(x.shift(RotL, last)),
        (FShr, ..) if x == e.args[1] && c.legal.is_none() => Some(x.shift(RotR, last)),
        (FShl | FShr, _, Some(amount)) => {
            let left = if e.op == FShl { amount } else { bits - amount };
            let is_zero = |value: Value| value.constant() == Some(0);
            (is_zero(x) || is_zero(e.args[1])).then(|| x.shl(left) | e.args[1].lshr(bits - left))
        }
        (RotL | RotR, RotL | RotR, Some(amount)) => {
            let earlier = if x.op() == e.op { inner()? } else { bits - inner()? };
            Some(x.arg(0).shift(e.op, (amount + earlier) % bits))
        }
        (BitReverse, Shl | LShr, _) | (BSwap, Shl | LShr, _)
            if x.arg(0).op() == e.op && (e.op == BitReverse || inner()? % 8 == 0) =>
        {
            Some(x.arg(0).arg(0).shift(if x.op() == Shl { LShr } else { Shl }, x.arg(1)))
        }
        (LShr, AShr, Some(amount)) if amount == bits - 1 => Some(x.arg(0).lshr(amount)),
        (LShr | AShr, Add, Some(1))
            if (e.ty.is_vector() || bits > 64)
                && c.legal.is_none()
                && c.has_one_use(x)
                && let Some(mean) = mean(e) =>
        {
            Some(mean)
        }
        _ if !c.has_one_use(x) || bits > 64 => None,
        (Shl, LShr | AShr, Some(amount)) if inner() == Some(amount) => Some(x.arg(0) & -1i64 << amount),
        // The constant may then become a displacement.
        (Shl, Add, Some(amount)) if x.arg(1).folds() && c.legal.is_none() => {
            Some(x.arg(0).shl(amount) + x.arg(1).shl(amount))
        }
        (Shl, Mul, Some(amount)) if x.arg(1).folds() => Some(x.arg(0) * x.arg(1).shl(amount)),
        (Shl | LShr | AShr, And | Or | Xor, Some(amount))
            if x.arg(1).folds() && x.arg(0).with_constant(e.op).is_some() && c.has_one_use(x.arg(0)) =>
        {
            Some(x.arg(0).shift(e.op, amount).binary(x.op(), x.arg(1).shift(e.op, amount)))
        }
        (LShr | AShr, Mul, Some(amount)) if e.ty.is_vector() => upper_product(c, e, amount),
        _ => None,
    }
}

/// The upper half of a product of extended values.
fn upper_product<'b>(c: &Combiner, e: Expr<'_, 'b>, amount: u32) -> Option<Value<'b>> {
    let factors = [e.args[0].arg(0), e.args[0].arg(1)];
    let fill = if e.op == Op::AShr { Extension::Sign } else { Extension::Zero };
    [(Extension::Zero, Op::MulHighU), (Extension::Sign, Op::MulHighS)].into_iter().find_map(|(extension, op)| {
        let narrow = casts::unextended(factors, extension)
            .filter(|narrow| narrow[0].bits() == amount && e.ty.bits() == 2 * amount)?;
        let legality = e.builder.legality;
        legality.is_legal(op, legality.final_type(narrow[0].ty())).then_some(())?;
        Some(c.form(op, &narrow)?.extend(fill, e.ty))
    })
}

/// Half the sum of extended values, perhaps with a one added to round up.
fn mean<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (sum, ops) = match e.args[0].with_constant(Op::Add) {
        Some((sum, 1)) => (sum, [Op::AvgCeilU, Op::AvgCeilS]),
        _ => (e.args[0], [Op::AvgFloorU, Op::AvgFloorS]),
    };
    let terms = sum.of::<2>(Op::Add)?;
    let (extension, op) = if terms[0].op() == Op::ZExt { (Extension::Zero, ops[0]) } else { (Extension::Sign, ops[1]) };
    let narrow = casts::unextended(terms, extension).filter(|narrow| e.ty.bits() > narrow[0].bits() + 1)?;
    let mean = narrow[0].binary(op, narrow[1]).extend(extension, e.ty);
    Some(if e.op == Op::LShr && extension == Extension::Sign {
        mean.extend_in_place(Extension::Zero, e.ty.bits() - 1)
    } else {
        mean
    })
}
