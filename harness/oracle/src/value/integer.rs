//! Integer operations on one lane.

use std::cmp::Ordering;

use litdiff_ir::{BinaryOp, Flags, IntPredicate, Intrinsic};

use super::{Bits, Lane, Tag, lift};
use crate::Stop;

type Arithmetic = fn(&Bits, &Bits) -> Bits;

/// An integer instruction.
pub(crate) fn binary(op: BinaryOp, flags: Flags, a: &Lane, b: &Lane) -> Result<Lane, Stop> {
    if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) {
        check_division(matches!(op, BinaryOp::SDiv | BinaryOp::SRem), a, b)?;
    }
    let partial = a.known().is_none() || b.known().is_none();
    let result = if partial { binary_partial(op, flags, a, b) } else { None };
    Ok(result.unwrap_or_else(|| lift(a.width(), [a, b], |[a, b]| binary_known(op, flags, a, b))))
}

fn check_division(signed: bool, a: &Lane, b: &Lane) -> Result<(), Stop> {
    if b.ones().is_zero() {
        Err(Stop::Undefined("a division by zero"))
    } else if signed && b.maybe_ones().is_ones() && a.allows(&Bits::signed_min(a.width())) {
        Err(Stop::Undefined("a division that overflows"))
    } else {
        Ok(())
    }
}

fn binary_known(op: BinaryOp, flags: Flags, a: &Bits, b: &Bits) -> Option<Bits> {
    let wrapping = |operation: Arithmetic| {
        let wraps = |flag, signed| flags.contains(flag) && overflows(operation, signed, a, b);
        (!wraps(Flags::NUW, false) && !wraps(Flags::NSW, true)).then(|| operation(a, b))
    };
    let exact = |result: Bits, lost: Bits| (!flags.contains(Flags::EXACT) || lost.is_zero()).then_some(result);
    let amount = || u32::try_from(b.saturated()).ok().filter(|&amount| amount < a.width());
    match op {
        BinaryOp::Add => wrapping(Bits::add),
        BinaryOp::Sub => wrapping(Bits::sub),
        BinaryOp::Mul => wrapping(Bits::mul),
        BinaryOp::UDiv => exact(a.udiv(b), a.urem(b)),
        BinaryOp::SDiv => exact(a.sdiv(b), a.srem(b)),
        BinaryOp::URem => Some(a.urem(b)),
        BinaryOp::SRem => Some(a.srem(b)),
        BinaryOp::Shl => {
            let (amount, result) = (amount()?, a.shl(amount()?));
            let wraps = flags.contains(Flags::NUW) && result.lshr(amount) != *a
                || flags.contains(Flags::NSW) && result.ashr(amount) != *a;
            (!wraps).then_some(result)
        }
        BinaryOp::LShr => exact(a.lshr(amount()?), a.shl(a.width() - amount()?)),
        BinaryOp::AShr => exact(a.ashr(amount()?), a.shl(a.width() - amount()?)),
        BinaryOp::And => Some(a.and(b)),
        BinaryOp::Or => (!flags.contains(Flags::DISJOINT) || a.and(b).is_zero()).then(|| a.or(b)),
        BinaryOp::Xor => Some(a.xor(b)),
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => None,
    }
}

/// The operations that keep some knowledge however many bits are open.
fn binary_partial(op: BinaryOp, flags: Flags, a: &Lane, b: &Lane) -> Option<Lane> {
    let width = a.width();
    let between = |ones: Bits, maybe: Bits| Lane::partial(&ones, ones.xor(&maybe));
    let amount = || Some(b.known()?.saturated()).filter(|&amount| amount < width.into()).map(|amount| amount as u32);
    Some(match (op, a.tag, b.tag) {
        (_, Tag::Poison, _) | (_, _, Tag::Poison) => return None,
        (BinaryOp::Sub, Tag::Hidden(x), Tag::Hidden(y)) if x == y && flags.is_empty() => a.bits.sub(&b.bits).into(),
        (BinaryOp::Add, Tag::Hidden(object), _) => Lane::hidden(object, a.bits.add(b.known()?)),
        (BinaryOp::Add, _, Tag::Hidden(object)) => Lane::hidden(object, b.bits.add(a.known()?)),
        (BinaryOp::Sub, Tag::Hidden(object), _) => Lane::hidden(object, a.bits.sub(b.known()?)),
        (BinaryOp::Or, ..) if flags.is_empty() || a.maybe_ones().and(&b.maybe_ones()).is_zero() => {
            between(a.ones().or(&b.ones()), a.maybe_ones().or(&b.maybe_ones()))
        }
        _ if !flags.is_empty() => return None,
        (BinaryOp::And, ..) => between(a.ones().and(&b.ones()), a.maybe_ones().and(&b.maybe_ones())),
        (BinaryOp::Xor, ..) => Lane::partial(&a.bits.xor(&b.bits), a.open.or(&b.open)),
        (BinaryOp::Shl, ..) => amount().map(|amount| a.rearrange(|bits| bits.shl(amount)))?,
        (BinaryOp::LShr, ..) => amount().map(|amount| a.rearrange(|bits| bits.lshr(amount)))?,
        (BinaryOp::AShr, ..) => amount().map(|amount| a.rearrange(|bits| bits.ashr(amount)))?,
        (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) => {
            let open = Bits::ones(width).shl(a.open.or(&b.open).trailing_zeros());
            Lane::partial(&binary_known(op, flags, &a.bits, &b.bits)?, open)
        }
        _ => return None,
    })
}

/// The result in a width where nothing is lost.
fn widened(operation: Arithmetic, signed: bool, a: &Bits, b: &Bits) -> Bits {
    let width = a.width() * 2;
    operation(&a.resize_as(width, signed), &b.resize_as(width, signed))
}

pub(crate) fn overflows(operation: Arithmetic, signed: bool, a: &Bits, b: &Bits) -> bool {
    !widened(operation, signed, a, b).fits(a.width(), signed)
}

/// Narrows a number that is signed, and wider than `width`, to the nearest one of that width.
pub(crate) fn saturate(value: &Bits, width: u32, signed: bool) -> Bits {
    match (value.fits(width, signed), value.is_negative(), signed) {
        (true, ..) => value.resize(width),
        (_, true, true) => Bits::signed_min(width),
        (_, false, true) => Bits::signed_min(width).not(),
        (_, true, false) => Bits::zero(width),
        (_, false, false) => Bits::ones(width),
    }
}

pub(crate) fn compare(predicate: IntPredicate, flags: Flags, a: &Lane, b: &Lane) -> Lane {
    use IntPredicate::*;
    let signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let accepts = |order: Ordering| match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    };
    let same_sign = || !a.open.or(&b.open).is_negative() && a.bits.is_negative() == b.bits.is_negative();
    if a.is_poison() || b.is_poison() || flags.contains(Flags::SAMESIGN) && !same_sign() {
        return Lane::poison(1);
    }
    if let (Some(a), Some(b)) = (a.known(), b.known()) {
        return accepts(a.compare(b, signed)).into();
    }
    if matches!((a.tag, b.tag), (Tag::Hidden(x), Tag::Hidden(y)) if x == y) {
        return accepts(a.bits.compare(&b.bits, true)).into();
    }
    let ((a_min, a_max), (b_min, b_max)) = (bounds(a, signed), bounds(b, signed));
    let possible = [
        (Ordering::Less, a_min.compare(&b_max, signed).is_lt()),
        (Ordering::Equal, may_be_equal(a, b)),
        (Ordering::Greater, a_max.compare(&b_min, signed).is_gt()),
    ];
    let answers = possible.into_iter().filter(|&(_, possible)| possible).map(|(order, _)| Lane::from(accepts(order)));
    answers.reduce(|all, answer| all.join(&answer)).unwrap_or_else(|| Lane::undef(1))
}

fn bounds(lane: &Lane, signed: bool) -> (Bits, Bits) {
    let width = lane.width();
    let flip = if signed { lane.open.and(&Bits::signed_min(width)) } else { Bits::zero(width) };
    let least = lane.ones().xor(&flip);
    let least = if lane.tag == Tag::NonZero && least.is_zero() { Bits::new(width, 1) } else { least };
    (least, lane.maybe_ones().xor(&flip))
}

fn may_be_equal(a: &Lane, b: &Lane) -> bool {
    // An object's start is no other object's start, and no number that the program could have come by. Null is a valid
    // address only in the 32-bit spaces of GPUs.
    let starts = |lane: &Lane| matches!(lane.tag, Tag::Hidden(_)) && lane.bits.is_zero();
    match (a.known(), b.known()) {
        (Some(known), None) | (None, Some(known)) if starts(a) || starts(b) => known.width() < 64,
        (Some(known), _) => b.allows(known),
        (_, Some(known)) => a.allows(known),
        _ => a.ones().xor(&b.ones()).and(&a.open.or(&b.open).not()).is_zero(),
    }
}

/// The arithmetic of a `*.with.overflow` intrinsic, and whether it is signed.
pub(crate) fn checked_operation(intrinsic: Intrinsic) -> Option<(Arithmetic, bool)> {
    Some(match intrinsic {
        Intrinsic::SAddWithOverflow => (Bits::add, true),
        Intrinsic::UAddWithOverflow => (Bits::add, false),
        Intrinsic::SSubWithOverflow => (Bits::sub, true),
        Intrinsic::USubWithOverflow => (Bits::sub, false),
        Intrinsic::SMulWithOverflow => (Bits::mul, true),
        Intrinsic::UMulWithOverflow => (Bits::mul, false),
        _ => return None,
    })
}

/// An intrinsic that works lane by lane, with a result of `width` bits. `None` if it is not one.
pub(crate) fn intrinsic(intrinsic: Intrinsic, width: u32, operands: &[&Lane]) -> Option<Lane> {
    use Intrinsic::*;
    let signed = intrinsic.keyword().starts_with('s');
    let count = |count: u32| Bits::new(width, count.into());
    let exact = |bits: &Bits| bits.resize_as(bits.width() * 2 + 1, signed);
    Some(match (intrinsic, operands) {
        (BSwap, &[a]) => a.rearrange(Bits::swap_bytes),
        (BitReverse, &[a]) => a.rearrange(Bits::reverse),
        (CtPop, &[a]) => lift(width, [a], |[a]| Some(count(a.count_ones()))),
        (Abs | Ctlz | Cttz, &[a, ..]) => {
            let strict = operands.get(1).is_some_and(|flag| !flag.bits.is_zero());
            lift(width, [a], |[a]| match intrinsic {
                Abs => Some(a.abs()).filter(|abs| !(strict && abs.is_negative())),
                _ if strict && a.is_zero() => None,
                Ctlz => Some(count(a.width() - a.significant())),
                _ => Some(count(a.trailing_zeros())),
            })
        }
        (SMin | UMin | SMax | UMax, &[a, b]) => lift(width, [a, b], |[a, b]| {
            Some(if a.compare(b, signed).is_lt() == matches!(intrinsic, SMin | UMin) { a } else { b }.clone())
        }),
        (SCmp | UCmp, &[a, b]) => lift(width, [a, b], |[a, b]| Some(Bits::signed(width, a.compare(b, signed) as i64))),
        (SAddSat | UAddSat | SSubSat | USubSat, &[a, b]) => lift(width, [a, b], |[a, b]| {
            let [a, b] = [a, b].map(|bits| bits.resize_as(width + 2, signed));
            Some(saturate(&if matches!(intrinsic, SAddSat | UAddSat) { a.add(&b) } else { a.sub(&b) }, width, signed))
        }),
        (SShlSat | UShlSat, &[a, b]) => lift(width, [a, b], |[a, b]| {
            (b.saturated() < width.into()).then(|| saturate(&exact(a).shl(b.low() as u32), width, signed))
        }),
        (ClMul, &[a, b]) => lift(width, [a, b], |[a, b]| {
            Some((0..width).filter(|&bit| b.bit(bit)).fold(count(0), |sum, bit| sum.xor(&a.shl(bit))))
        }),
        (Fshl | Fshr, &[high, low, amount]) => funnel_shift(intrinsic == Fshl, high, low, amount),
        (SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat, &[a, b, scale]) => {
            let scale = scale.bits.saturated().min(width.into()) as u32;
            // The direction of rounding is unspecified.
            let rounded = |up| lift(width, [a, b], |[a, b]| fixed_point(intrinsic, [exact(a), exact(b)], scale, up));
            rounded(false).join(&rounded(true))
        }
        _ => return None,
    })
}

fn funnel_shift(left: bool, high: &Lane, low: &Lane, amount: &Lane) -> Lane {
    let width = high.width();
    let Some(amount) = amount.known().filter(|_| !high.is_poison() && !low.is_poison()) else {
        return Lane::poison(width);
    };
    let amount = amount.urem(&Bits::new(width, width.into())).low() as u32;
    let up = if left { amount } else { width - amount };
    let shift = |high: &Bits, low: &Bits| high.shl(up).or(&low.lshr(width - up));
    Lane::partial(&shift(&high.ones(), &low.ones()), shift(&high.open, &low.open))
}

/// The operands are extended to twice their width and one bit more.
fn fixed_point(intrinsic: Intrinsic, [a, b]: [Bits; 2], scale: u32, round_up: bool) -> Option<Bits> {
    let (name, width, one) = (intrinsic.keyword(), a.width() / 2, Bits::new(a.width(), 1));
    let (dividend, divisor) = if name.contains("mul") { (a.mul(&b), one.shl(scale)) } else { (a.shl(scale), b) };
    let mut quotient = (!divisor.is_zero()).then(|| dividend.sdiv(&divisor))?;
    if !dividend.srem(&divisor).is_zero() && round_up == (dividend.is_negative() == divisor.is_negative()) {
        quotient = quotient.add(&one.neg_if(!round_up));
    }
    let signed = name.starts_with('s');
    (name.ends_with("sat") || quotient.fits(width, signed)).then(|| saturate(&quotient, width, signed))
}
