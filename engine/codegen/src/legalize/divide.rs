//! Division without a divide instruction, after Granlund and Montgomery (1994).

use crate::dag::{Expr, Op, Value};

/// `None` if nothing simpler does it.
pub(super) fn expand<'b>(op: Op, dividend: Value<'b>, divisor: Value<'b>) -> Option<Value<'b>> {
    let supports = |op| dividend.builder().legality.supports(op, dividend.ty());
    let remainder = |quotient: Value<'b>| dividend - quotient * divisor;
    match op {
        _ if let Some(result) = by_constant(op, dividend, divisor) => Some(result),
        Op::URem if supports(Op::UDiv) => Some(remainder(dividend.binary(Op::UDiv, divisor))),
        Op::SRem if supports(Op::SDiv) => Some(remainder(dividend.binary(Op::SDiv, divisor))),
        Op::SDiv if supports(Op::UDiv) => Some(of_magnitudes(Op::UDiv, dividend, divisor, dividend ^ divisor)),
        Op::SRem if supports(Op::UDiv) => Some(of_magnitudes(Op::URem, dividend, divisor, dividend)),
        _ => None,
    }
}

/// Divides the magnitudes, and gives the result the sign of `signed`.
fn of_magnitudes<'b>(op: Op, dividend: Value<'b>, divisor: Value<'b>, signed: Value<'b>) -> Value<'b> {
    (dividend.unary(Op::Abs).binary(op, divisor.unary(Op::Abs)) ^ signed.sign_mask()) - signed.sign_mask()
}

/// The least shift at which `2^(bits + shift) / divisor`, rounded up, fits in `bits` and is exact for every
/// dividend that has `spare` leading bits free.
fn multiplier(divisor: u64, bits: u32, spare: u32) -> Option<(u64, u32)> {
    (0..=divisor.ilog2()).find_map(|shift| {
        let scale = 1u128 << (bits + shift);
        let multiplier = scale.div_ceil(divisor.into());
        (multiplier * u128::from(divisor) - scale <= 1 << (shift + spare).min(127))
            .then_some((multiplier as u64, shift))
    })
}

/// A quotient or remainder by a constant other than zero, which may differ from lane to lane.
pub(crate) fn by_constant<'b>(op: Op, dividend: Value<'b>, divisor: Value<'b>) -> Option<Value<'b>> {
    let is_power = |lane: &Option<i64>| {
        lane.is_some_and(|lane| {
            (lane as u64 & divisor.ty().mask()).is_power_of_two() && (lane > 0 || divisor.bits() <= 64)
        })
    };
    if op == Op::URem && divisor.lane_constants()?.iter().all(is_power) {
        return Some(dividend & (divisor + -1));
    }
    let quotient = quotient(matches!(op, Op::SDiv | Op::SRem), dividend, divisor)?;
    Some(if matches!(op, Op::SDiv | Op::UDiv) { quotient } else { dividend - quotient * divisor })
}

fn quotient<'b>(is_signed: bool, dividend: Value<'b>, divisor: Value<'b>) -> Option<Value<'b>> {
    let (ty, bits) = (dividend.ty(), dividend.bits());
    let lanes = divisor.lane_constants()?;
    let filler = lanes.iter().flatten().next()?;
    let divisors: Vec<i64> = lanes.iter().map(|lane| lane.unwrap_or(*filler)).collect();
    let magnitudes: Vec<u64> =
        divisors.iter().map(|&lane| if is_signed { lane.unsigned_abs() } else { lane as u64 & ty.mask() }).collect();
    let are_powers = magnitudes.iter().all(|magnitude| magnitude.is_power_of_two());
    let is_wide = bits > 64 && (!are_powers || !is_signed && divisors.iter().any(|&lane| lane < 0));
    // Without the instruction each lane would go to a scalar register for its product anyway.
    let lacks_products =
        ty.is_vector() && bits == 64 && !are_powers && !dividend.legality().supports_in_the_end(Op::MulHighU, ty);
    if magnitudes.contains(&0) || is_wide || lacks_products {
        return None;
    }
    let shifts = || each(dividend, &magnitudes, |magnitude| magnitude.ilog2().into());
    let amount = |amounts: Value<'b>| amounts.zext(dividend.amount_type());
    let quotient = match (is_signed, are_powers) {
        (false, true) => return Some(dividend.lshr(amount(shifts()))),
        (false, false) => return Some(by_unsigned(dividend, &magnitudes)),
        (true, true) => {
            let bias = match divisor.constant() {
                Some(_) if magnitudes[0] == 2 => dividend.lshr(bits - 1),
                _ => dividend.sign_mask() & each(dividend, &magnitudes, |magnitude| magnitude - 1),
            };
            (dividend + bias).ashr(amount(shifts()))
        }
        (true, false) => by_signed(dividend, &magnitudes),
    };
    Some(match divisor.constant() {
        Some(divisor) if divisor < 0 => -quotient,
        _ => {
            let signs = each(dividend, &divisors, |divisor| (divisor >> 63) as u64);
            (quotient ^ signs) - signs
        }
    })
}

/// A constant of the type of `like`, from one item for each lane.
fn each<'b, T: Copy>(like: Value<'b>, items: &[T], number: impl Fn(T) -> u64) -> Value<'b> {
    let (b, ty) = (like.builder(), like.ty());
    let lane = |index: u32| b.constant(ty.lane(), number(items[index as usize]) as i64);
    if ty.is_vector() { b.vector(ty, lane) } else { lane(0) }
}

/// How to divide by one unsigned constant.
#[derive(Clone, Copy, Default)]
struct Recipe {
    before: u32,
    multiplier: u64,
    /// The multiplier needs one bit more than the type has; adding the dividend stands for that bit.
    adds: bool,
    after: u32,
}

fn recipe(divisor: u64, bits: u32, spare: u32) -> Recipe {
    let after_dropping = |before: u32| {
        let (multiplier, after) = multiplier(divisor >> before, bits, (spare + before).min(bits))?;
        Some(Recipe { before, multiplier, adds: false, after })
    };
    match divisor {
        1 => Recipe::default(),
        _ => after_dropping(0).or_else(|| after_dropping(divisor.trailing_zeros())).unwrap_or_else(|| {
            let after = divisor.ilog2();
            let multiplier = (((2u128 << after) - u128::from(divisor)) << bits) / u128::from(divisor) + 1;
            Recipe { before: 0, multiplier: multiplier as u64, adds: true, after }
        }),
    }
}

fn by_unsigned<'b>(dividend: Value<'b>, divisors: &[u64]) -> Value<'b> {
    let spare = dividend.known().leading_zeros();
    let recipes: Vec<Recipe> = divisors.iter().map(|&divisor| recipe(divisor, dividend.bits(), spare)).collect();
    let field = |get: fn(Recipe) -> u64| each(dividend, &recipes, get);
    let shift = |value: Value<'b>, get| value.lshr(field(get).zext(value.amount_type()));
    let product =
        shift(dividend, |recipe| recipe.before.into()).binary(Op::MulHighU, field(|recipe| recipe.multiplier));
    let addend = (dividend - product).lshr(1) & field(|recipe| u64::from(recipe.adds).wrapping_neg());
    shift(addend + product, |recipe| recipe.after.into()) | dividend & where_one(dividend, divisors)
}

fn by_signed<'b>(dividend: Value<'b>, magnitudes: &[u64]) -> Value<'b> {
    let bits = dividend.bits();
    let recipe = |&magnitude: &u64| match magnitude {
        1 => (0, 0),
        // An exact reciprocal would not round negative multiples down, which the correction below counts on.
        _ if magnitude.is_power_of_two() => ((1 << (bits - 1)) + 1, magnitude.ilog2() - 1),
        _ => multiplier(magnitude, bits, 1).expect("the sign leaves a bit to spare"),
    };
    let (recipes, ones) = (magnitudes.iter().map(recipe).collect::<Vec<(u64, u32)>>(), where_one(dividend, magnitudes));
    let product = dividend.binary(Op::MulHighS, each(dividend, &recipes, |recipe| recipe.0));
    // A multiplier with its top bit set was read as negative.
    let adds = each(dividend, &recipes, |recipe| (recipe.0 >> (bits - 1)).wrapping_neg()) | ones;
    let amounts = each(dividend, &recipes, |recipe| recipe.1.into()).zext(dividend.amount_type());
    let floor = (product + (dividend & adds)).ashr(amounts);
    floor + (floor.lshr(bits - 1) & !ones)
}

fn where_one<'b>(like: Value<'b>, divisors: &[u64]) -> Value<'b> {
    each(like, divisors, |divisor| u64::from(divisor == 1).wrapping_neg())
}

/// A division of very wide values that takes only divisions of their halves.
pub(super) fn in_halves<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let ((low, high), divisor) = (e.args[0].halves(), e.args[1].halves());
    if high.constant() == Some(0) && divisor.1.constant() == Some(0) {
        let op = if matches!(e.op, Op::UDiv | Op::SDiv) { Op::UDiv } else { Op::URem };
        return Some(low.binary(op, divisor.0).zext(e.ty));
    }
    let divisor = e.args[1].unsigned_constant().filter(|divisor| (3..1 << 16).contains(divisor))?;
    if e.op != Op::URem || e.ty.bits() <= 64 || divisor.is_power_of_two() {
        return None;
    }
    let weight = (0..low.bits()).fold(1, |weight, _| weight * 2 % divisor);
    let reduce = |value: Value<'b>| value.binary(Op::URem, divisor);
    Some(reduce(reduce(high) * weight + reduce(low)).zext(e.ty))
}

/// The constant whose product with an odd one of at most 64 bits is 1. Each Newton step doubles the right bits.
pub(crate) fn inverse(odd: Value<'_>) -> Value<'_> {
    (0..5).fold(odd, |guess, _| guess * (odd.like(2) - odd * guess))
}

/// A value and a bound that it is within exactly if the division leaves `remainder` (Warren, Hacker's Delight, 10-17).
pub(crate) fn remainder_test<'b>(
    op: Op,
    dividend: Value<'b>,
    divisor: Value<'b>,
    remainder: Value<'b>,
) -> Option<(Value<'b>, Value<'b>)> {
    let (greatest, is_signed) = (dividend.ty().mask(), op == Op::SRem);
    let lane = |(divisor, remainder): (Option<i64>, Option<i64>)| {
        let (divisor, remainder) = (
            if is_signed { divisor?.unsigned_abs() } else { divisor? as u64 & greatest },
            remainder? as u64 & greatest,
        );
        (divisor != 0 && (remainder == 0 || !is_signed)).then_some((divisor, remainder))
    };
    let lanes =
        divisor.lane_constants()?.into_iter().zip(remainder.lane_constants()?).map(lane).collect::<Option<Vec<_>>>()?;
    if dividend.bits() > 64 {
        return None;
    }
    if lanes.iter().all(|&(divisor, _)| divisor.is_power_of_two()) {
        return Some((dividend & each(dividend, &lanes, |(divisor, _)| divisor - 1) ^ remainder, dividend.like(0)));
    }
    // How many multiples lie below zero, as far as that matters.
    let negatives = |divisor: u64| if is_signed && !divisor.is_power_of_two() { greatest / 2 / divisor } else { 0 };
    let factor = inverse(each(dividend, &lanes, |(divisor, _)| divisor >> divisor.trailing_zeros()));
    let offset =
        each(dividend, &lanes, |(divisor, _)| negatives(divisor) << divisor.trailing_zeros()) - remainder * factor;
    let zeros = each(dividend, &lanes, |(divisor, _)| divisor.trailing_zeros().into()).zext(dividend.amount_type());
    let bound = |(divisor, remainder): (u64, u64)| match negatives(divisor) {
        _ if remainder >= divisor => 0,
        0 => (greatest - remainder) / divisor,
        count => 2 * count,
    };
    let is_impossible = each(dividend, &lanes, |(divisor, remainder)| u64::from(remainder >= divisor).wrapping_neg());
    Some(((dividend * factor + offset).shift(Op::RotR, zeros) | is_impossible, each(dividend, &lanes, bound)))
}
