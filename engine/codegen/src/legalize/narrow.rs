//! Integers in two halves: how a type that is too wide expands, and how an operation on a legal one narrows.

use super::promote::Promoted;
use super::{TypeAction, divide, expand, memory, with_last, wrap};
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value};

type Halves<'b> = (Value<'b>, Value<'b>);

/// Computes the halves of the result.
pub(super) fn result<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let half = e.ty.half();
    let arg = |index: usize| e.args[index].halves();
    let (low, high) = match e.op {
        Op::Pair => (e.args[0], e.args[1]),
        Op::And | Op::Or | Op::Xor => {
            let (x, y) = (arg(0), arg(1));
            (x.0.binary(e.op, y.0), x.1.binary(e.op, y.1))
        }
        Op::Freeze => (arg(0).0.unary(e.op), arg(0).1.unary(e.op)),
        Op::BSwap if half.bits() == 8 => (arg(0).1, arg(0).0),
        Op::BSwap | Op::BitReverse => (arg(0).1.unary(e.op), arg(0).0.unary(e.op)),
        Op::Select => (e.args[0].select(arg(1).0, arg(2).0), e.args[0].select(arg(1).1, arg(2).1)),
        Op::Add | Op::AddCarry => {
            let (x, y, carry) = (arg(0), arg(1), carry_in(e));
            (with_carry(Op::AddCarry, x.0, y.0, carry), upper(Op::AddCarry, x, y, carry))
        }
        Op::Sub | Op::SubBorrow => {
            let (x, y, borrow) = (arg(0), arg(1), carry_in(e));
            (with_carry(Op::SubBorrow, x.0, y.0, borrow), upper(Op::SubBorrow, x, y, borrow))
        }
        Op::Mul => multiply(arg(0), arg(1)),
        Op::Shl | Op::LShr | Op::AShr => shift(e.op, arg(0), e.args[1]),
        Op::FShl | Op::FShr => funnel_shift(e.op, arg(0), arg(1), e.args[2]),
        Op::RotL => funnel_shift(Op::FShl, arg(0), arg(0), e.args[1]),
        Op::RotR => funnel_shift(Op::FShr, arg(0), arg(0), e.args[1]),
        Op::ZExt => return extend(e, Extension::Zero),
        Op::SExt => return extend(e, Extension::Sign),
        Op::AnyExt => return extend(e, Extension::Any),
        Op::SExtInReg => match (arg(0), e.imm as u32) {
            ((low, high), bits) if bits > half.bits() => {
                (low, high.extend_in_place(Extension::Sign, bits - half.bits()))
            }
            ((low, _), bits) => with_high(low.extend_in_place(Extension::Sign, bits), Extension::Sign),
        },
        Op::AssertZExt | Op::AssertSExt => return e.args[0],
        _ if e.op.is_predicate() => with_high(e.redo(half, e.args), Extension::Zero),
        _ if e.op.is_bit_count() && half.mask() < e.args[0].bits().into() => return legalize_counted(e),
        _ if e.op.is_bit_count() => with_high(e.redo(half, e.args), Extension::Zero),
        Op::Load => return memory::narrow(e),
        _ if e.op.is_division() => return divide::in_halves(e).unwrap_or_else(|| expand::expand(e)),
        _ => return expand::expand(e),
    };
    wrap(Op::Pair, e.ty, &[low, high])
}

/// Takes apart the first operand whose type is too wide.
pub(super) fn operand<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let arg = |index: usize| e.args[index].halves();
    match e.op {
        Op::SetCC => compare(e.cond(), arg(0), arg(1)).zext(e.ty),
        Op::UAddO => upper(Op::CarryOut, arg(0), arg(1), carry_in(e)).zext(e.ty),
        Op::CarryOut | Op::BorrowOut | Op::LessOut => upper(e.op, arg(0), arg(1), carry_in(e)).zext(e.ty),
        Op::UMulO => product_overflows(arg(0), arg(1)).zext(e.ty),
        _ if e.op.is_bit_count() => bit_count(e, arg(0)),
        // The shifted type is legal, so its width is a power of two that the lower half holds.
        _ if e.op.has_amount() => with_last(e, |amount| amount.halves().0),
        Op::Store => memory::narrow(e),
        _ => expand::expand(e),
    }
}

/// For a count that half of its type could not hold: the operand gets smaller first.
fn legalize_counted<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    match e.builder.legality.type_action(e.args[0].ty()) {
        TypeAction::Promote(wide) => super::promote::operand(e, wide),
        _ => operand(e),
    }
}

fn with_high(low: Value<'_>, extension: Extension) -> Halves<'_> {
    match extension {
        Extension::Any => (low, low.builder().undef(low.ty())),
        Extension::Zero => (low, low.like(0)),
        Extension::Sign => (low, low.sign_mask()),
    }
}

fn extend<'b>(e: Expr<'_, 'b>, extension: Extension) -> Value<'b> {
    let (value, half) = (e.args[0], e.ty.half());
    if value.bits() > half.bits() {
        // Its width lies between two powers of two, so it was promoted to this very type.
        return Promoted::new(value, e.ty).extended(extension);
    }
    let (low, high) = with_high(value.extend(extension, half), extension);
    wrap(Op::Pair, e.ty, &[low, high])
}

fn carry_in<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    e.args.get(2).copied().unwrap_or_else(|| e.builder.boolean(Ty::I1, false))
}

fn with_carry<'b>(op: Op, x: Value<'b>, y: Value<'b>, carry: Value<'b>) -> Value<'b> {
    x.builder().node(op, if op.is_predicate() { Ty::I1 } else { x.ty() }, &[x, y, carry], 0)
}

/// `op` on the upper halves, with what the lower ones carry or borrow.
fn upper<'b>(op: Op, x: Halves<'b>, y: Halves<'b>, carry: Value<'b>) -> Value<'b> {
    let passes_on = if matches!(op, Op::AddCarry | Op::CarryOut) { Op::CarryOut } else { Op::BorrowOut };
    with_carry(op, x.1, y.1, with_carry(passes_on, x.0, y.0, carry))
}

fn product_overflows<'b>(x: Halves<'b>, y: Halves<'b>) -> Value<'b> {
    let are_both_wide = x.1.compare(Cond::Ne, 0) & y.1.compare(Cond::Ne, 0);
    // Otherwise one of the two cross products is zero.
    let carries = x.0.binary(Op::MulHighU, y.0).overflows(Op::UAddO, x.0 * y.1 + x.1 * y.0);
    are_both_wide | x.0.overflows(Op::UMulO, y.1) | x.1.overflows(Op::UMulO, y.0) | carries
}

fn multiply<'b>(x: Halves<'b>, y: Halves<'b>) -> Halves<'b> {
    let is_sign_extended = |(low, high): Halves<'b>| high == low.sign_mask();
    if is_sign_extended(x) && is_sign_extended(y) && x.0.builder().legality.supports(Op::MulHighS, x.0.ty()) {
        return (x.0 * y.0, x.0.binary(Op::MulHighS, y.0));
    }
    (x.0 * y.0, x.0.binary(Op::MulHighU, y.0) + x.0 * y.1 + x.1 * y.0)
}

/// Whether an amount moves a whole half, and what is left of it.
fn split_amount<'b>(amount: Value<'b>, half: Value<'b>) -> (Value<'b>, Value<'b>) {
    let amount = amount.zext(half.amount_type());
    ((amount & half.bits()).compare(Cond::Ne, 0), amount & (half.bits() - 1))
}

fn shift<'b>(op: Op, (low, high): Halves<'b>, amount: Value<'b>) -> Halves<'b> {
    let (whole_half, rest) = split_amount(amount, low);
    if op == Op::Shl {
        let shifted = low.shl(rest);
        return (whole_half.select(low.like(0), shifted), whole_half.select(shifted, high.funnel(Op::FShl, low, rest)));
    }
    let shifted = high.shift(op, rest);
    let fill = if op == Op::AShr { high.sign_mask() } else { high.like(0) };
    (whole_half.select(shifted, high.funnel(Op::FShr, low, rest)), whole_half.select(fill, shifted))
}

/// Picks the three of the four halves that the result draws on.
fn funnel_shift<'b>(op: Op, high: Halves<'b>, low: Halves<'b>, amount: Value<'b>) -> Halves<'b> {
    let (whole_half, rest) = split_amount(amount, low.0);
    let halves = [low.0, low.1, high.0, high.1];
    let [bottom, middle, top] = [0, 1, 2].map(|index| match op {
        Op::FShl => whole_half.select(halves[index], halves[index + 1]),
        _ => whole_half.select(halves[index + 1], halves[index]),
    });
    (middle.funnel(op, bottom, rest), top.funnel(op, middle, rest))
}

fn compare<'b>(cond: Cond, x: Halves<'b>, y: Halves<'b>) -> Value<'b> {
    let has_borrows = x.0.legality().supports_in_the_end(Op::BorrowOut, x.0.ty());
    match (cond, y.0.constant(), y.1.constant()) {
        (Cond::Eq | Cond::Ne, Some(-1), Some(-1)) => (x.0 & x.1).compare(cond, -1),
        (Cond::Eq | Cond::Ne, ..) => ((x.0 ^ y.0) | (x.1 ^ y.1)).compare(cond, 0),
        // The lower half cannot tip these.
        (Cond::Lt | Cond::Ge | Cond::ULt | Cond::UGe, Some(0), _)
        | (Cond::Gt | Cond::Le | Cond::UGt | Cond::ULe, Some(-1), _) => x.1.compare(cond, y.1),
        (Cond::Lt | Cond::ULt, ..) if has_borrows => {
            let op = if cond == Cond::Lt { Op::LessOut } else { Op::BorrowOut };
            with_carry(op, x.1, y.1, x.0.compare(Cond::ULt, y.0))
        }
        (Cond::Gt | Cond::UGt, ..) if has_borrows => compare(cond.swapped(), y, x),
        _ if has_borrows => !compare(cond.inverse(), x, y),
        _ => x.1.compare(Cond::Eq, y.1).select(x.0.compare(cond.unsigned(), y.0), x.1.compare(cond, y.1)),
    }
}

fn bit_count<'b>(e: Expr<'_, 'b>, (low, high): Halves<'b>) -> Value<'b> {
    let (first, second, of_non_zero) = match e.op {
        Op::Ctpop => return e.redo(e.ty, &[low]) + e.redo(e.ty, &[high]),
        Op::Ctlz | Op::CtlzZeroUndef => (high, low, Op::CtlzZeroUndef),
        _ => (low, high, Op::CttzZeroUndef),
    };
    first.compare(Cond::Ne, 0).select(first.convert(of_non_zero, e.ty), e.redo(e.ty, &[second]) + first.bits())
}
