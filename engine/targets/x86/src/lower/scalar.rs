//! Integers in the general registers.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Op, Value};
use litdiff_codegen::legalize::{Action, FlagTest, perform};

use crate::tables::node;

pub(super) fn lower<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let value = e.args[0];
    Some(match e.op {
        Op::Mul => return multiply(value, e.args[1].constant()?),
        Op::FlagValue => e.redo(Ty::I8, e.args).zext(e.ty),
        Op::SMulO => FlagTest::after(node::SMUL_FLAGS, e.args, Cond::Overflow).value(e.ty),
        Op::UMulO => FlagTest::after(node::UMUL_FLAGS, e.args, Cond::Overflow).value(e.ty),
        Op::Abs => FlagTest::after(Op::CompareFlags, &[value.like(0), value], Cond::Negative).select(value, -value),
        Op::CtlzZeroUndef => value.unary(node::HIGHEST_BIT) ^ (value.bits() - 1),
        Op::Ctlz => value.binary(node::HIGHEST_BIT_OR, 2 * value.bits() - 1) ^ (value.bits() - 1),
        Op::AbdS | Op::AbdU => {
            let less = if e.op == Op::AbdS { Cond::Lt } else { Cond::ULt };
            let other = e.args[1] - value;
            FlagTest::after(Op::CompareFlags, e.args, less).select(other, value - e.args[1])
        }
        Op::SExtInReg => match FlagTest::behind(value & 1).and_then(as_borrow) {
            Some(test) => test.select(value.like(-1), value.like(0)),
            None => -(value & 1),
        },
        Op::SetCC if let Some(test) = bit_test(e.cond(), value, e.args[1]) => test.value(e.ty),
        _ => return perform(e, Action::Flags),
    })
}

/// Two steps of one cycle each beat `imul`, which takes three. `lea` multiplies by 3, 5 and 9.
fn multiply(value: Value<'_>, factor: i64) -> Option<Value<'_>> {
    let is_step = |factor: i64| matches!(factor, 3 | 5 | 9);
    let exponent = |power: i64| (power > 1 && power.count_ones() == 1).then(|| power.ilog2());
    // Nothing merges the steps again across this.
    let apart = |step| Value::unary(step, Op::Freeze);
    let last = [9, 5, 3]
        .into_iter()
        .find(|&last| factor % last == 0 && (is_step(factor / last) || exponent(factor / last).is_some()));
    Some(match factor {
        _ if value.bits() < 32 || is_step(factor) || factor.unsigned_abs() >= 1 << 31 => return None,
        _ if let Some(last) = last => match exponent(factor / last) {
            // An address can do this shift.
            Some(shift @ ..=3) => apart(value * last).shl(shift),
            Some(shift) => apart(value.shl(shift)) * last,
            None => apart(value * (factor / last)) * last,
        },
        _ if is_step(-factor) => -apart(value * -factor),
        _ if let Some(shift) = exponent(factor - 1) => apart(value.shl(shift)) + value,
        _ if let Some(shift) = exponent(factor + 1) => apart(value.shl(shift)) - value,
        _ => return None,
    })
}

/// Whether an odd number of bits is set, as a byte. A flag tells that of the lowest byte of each result.
pub(crate) fn parity(value: Value<'_>) -> Value<'_> {
    match value.bits() {
        8 => FlagTest::after(Op::CompareFlags, &[value, value.like(0)], Cond::FOrd).value(Ty::I8),
        _ if value.legality().is_legal(Op::Ctpop, value.ty()) => value.unary(Op::Ctpop).resize(Ty::I8) & 1,
        bits => parity(value.resize(value.ty().half()) ^ value.lshr(bits / 2).resize(value.ty().half())),
    }
}

/// The same test as one that the carry flag alone decides, which `sbb` spreads over a register.
fn as_borrow(test: FlagTest<'_>) -> Option<FlagTest<'_>> {
    let below = |x, y| Some(FlagTest::after(Op::CompareFlags, &[x, y], Cond::ULt));
    match (test.cond, test.flags.of(Op::CompareFlags)) {
        (Cond::ULt | Cond::Carry, _) => Some(test),
        (Cond::UGt, Some([x, y])) if y.constant().is_none() => below(y, x),
        (Cond::Eq, Some([x, y])) if y.constant() == Some(0) => below(x, x.like(1)),
        _ => None,
    }
}

/// A test of one bit that no immediate of `test` can name.
fn bit_test<'b>(cond: Cond, lhs: Value<'b>, rhs: Value<'b>) -> Option<FlagTest<'b>> {
    let [x, y] = lhs.of(Op::And).filter(|_| cond.is_equality())?;
    if rhs.constant() != Some(0) {
        let is_own_bit = [x, y].contains(&rhs) && rhs.of(Op::Shl).is_some_and(|[one, _]| one.constant() == Some(1));
        return is_own_bit.then(|| bit_test(cond.inverse(), lhs, lhs.like(0)))?;
    }
    let single = |value: Value<'b>, mask: Value<'b>| {
        mask.of(Op::Shl).filter(|[one, _]| one.constant() == Some(1)).map(|[_, position]| (value, position))
    };
    let (value, position) = match y.unsigned_constant() {
        Some(1) => {
            let shifted = x.of(Op::Trunc).map_or(x, |[wide]| wide);
            let [value, position] = shifted.of(Op::LShr).or(shifted.of(Op::AShr))?;
            (value, position)
        }
        Some(mask) if mask.is_power_of_two() && mask >= 1 << 32 => {
            (x, x.builder().constant(Ty::I32, mask.ilog2().into()))
        }
        _ => single(x, y).or_else(|| single(y, x))?,
    };
    let value = if value.bits() < 32 { value.resize(Ty::I32) } else { value };
    let cond = if cond == Cond::Ne { Cond::Carry } else { Cond::NoCarry };
    Some(FlagTest::after(node::BIT_FLAGS, &[value, position.zext(Ty::I32)], cond))
}
