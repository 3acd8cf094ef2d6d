//! Compares, carries, selects and branches, by way of the condition code.
//!
//! A [`Cond`] stands for a set of its four values. Those for floats can name any set, so they serve `tm` as well.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Memory, Op, Value};
use litdiff_codegen::legalize::FlagTest;
use litdiff_codegen::mir::{Inst, Operand};

use crate::select::lies_in;
use crate::tables::{node, op};

/// The values that meet a condition, with 8 for the value 0 and 1 for the value 3.
pub(crate) fn mask(cond: Cond) -> u8 {
    use Cond::*;
    match cond {
        Eq | FOEq => 8,
        Lt | ULt | FOLt | Negative => 4,
        Gt | UGt | FOGt => 2,
        Le | ULe | FOLe => 12,
        Ge | UGe | FOGe | NonNegative => 10,
        Ne | FONe => 6,
        FUno | Overflow => 1,
        Carry => 3,
        _ => 15 - mask(cond.inverse()),
    }
}

pub(crate) fn inverse(cond: Operand) -> Operand {
    cond.cond().inverse().into()
}

pub(crate) fn lower<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let after = |op, cond| FlagTest::after(op, e.args, cond).value(e.ty);
    let chained = |op, ty, carry: fn(Value<'b>) -> Value<'b>| {
        e.builder.node(op, ty, &[e.args[0], e.args[1], carry(e.args[2])], 0)
    };
    match e.op {
        Op::SetCC => compare(e.cond(), e.args[0], e.args[1]).value(e.ty),
        Op::FSetCC => {
            let (cond, lhs, rhs) = memory_last(e.cond(), e.args[0], e.args[1]);
            FlagTest::after(Op::FCompareFlags, &[lhs, rhs], cond).value(e.ty)
        }
        Op::UAddO => after(node::ADD_LOGICAL, Cond::Carry),
        Op::SAddO => after(Op::AddFlags, Cond::Overflow),
        Op::SSubO if e.args[1].constant().is_some() && e.args[1] != e.args[1].sign_bit() => {
            FlagTest::after(Op::AddFlags, &[e.args[0], -e.args[1]], Cond::Overflow).value(e.ty)
        }
        Op::SSubO => after(node::SUB_SIGNED, Cond::Overflow),
        Op::AddCarry => chained(Op::Adc, e.ty, carry),
        Op::SubBorrow => chained(Op::Sbb, e.ty, borrow),
        Op::CarryOut => FlagTest { flags: chained(Op::AdcFlags, Ty::FLAGS, carry), cond: Cond::Carry }.value(e.ty),
        Op::BorrowOut => FlagTest { flags: chained(Op::SbbFlags, Ty::FLAGS, borrow), cond: Cond::NoCarry }.value(e.ty),
        Op::Select => test(e.args[0]).select(e.args[1], e.args[2]),
        _ => {
            let FlagTest { flags, cond } = test(e.args[0]);
            e.builder.node(Op::FlagBranch, Ty::VOID, &[flags], cond as u64)
        }
    }
}

fn test(truth: Value<'_>) -> FlagTest<'_> {
    compare(Cond::Ne, truth, truth.like(0))
}

/// Flags that meet `Carry` exactly if `truth` is 1.
fn carry(truth: Value<'_>) -> Value<'_> {
    match FlagTest::behind(truth) {
        Some(FlagTest { flags, cond: Cond::Carry }) => flags,
        _ => FlagTest::after(node::ADD_LOGICAL, &[truth, truth.like(-1)], Cond::Carry).flags,
    }
}

/// The same for `NoCarry`.
fn borrow(truth: Value<'_>) -> Value<'_> {
    let operands = match FlagTest::behind(truth) {
        Some(FlagTest { flags, cond: Cond::NoCarry }) => return flags,
        Some(FlagTest { flags, cond: Cond::ULt }) => [flags.arg(0), flags.arg(1)],
        Some(FlagTest { flags, cond: Cond::UGt }) => [flags.arg(1), flags.arg(0)],
        _ => [truth.like(0), truth],
    };
    FlagTest::after(node::SUB_LOGICAL, &operands, Cond::NoCarry).flags
}

/// Only the second operand can come from memory, or be extended on the way.
fn memory_last<'b>(cond: Cond, lhs: Value<'b>, rhs: Value<'b>) -> (Cond, Value<'b>, Value<'b>) {
    let rank = |value: Value<'b>| match value.op() {
        _ if value.is_constant() => 3,
        Op::Load => 2,
        Op::SExt | Op::ZExt | Op::SExtInReg => 1,
        _ => 0,
    };
    if rank(lhs) > rank(rhs) { (cond.swapped(), rhs, lhs) } else { (cond, lhs, rhs) }
}

fn compare<'b>(cond: Cond, lhs: Value<'b>, rhs: Value<'b>) -> FlagTest<'b> {
    let (cond, lhs, rhs) = memory_last(cond, lhs, rhs);
    let (cond, rhs) = match (cond, rhs.constant()) {
        (Cond::Gt, Some(-1)) => (Cond::Ge, rhs.like(0)),
        (Cond::Le, Some(-1)) => (Cond::Lt, rhs.like(0)),
        (Cond::Lt, Some(1)) => (Cond::Le, rhs.like(0)),
        (Cond::Ge, Some(1)) => (Cond::Gt, rhs.like(0)),
        _ => (cond, rhs),
    };
    if cond.is_equality()
        && let Some(equal) = special_equality(lhs, rhs)
    {
        return if cond == Cond::Eq { equal } else { equal.inverse() };
    }
    let is_signed_byte = || {
        lhs.op() == Op::Load
            && matches!(Memory::decode(lhs.imm()), Memory { ty: Ty::I8, extension: Some(Extension::Sign), .. })
    };
    match cond {
        // Bytes in memory are only compared without a sign.
        Cond::Lt if rhs.constant() == Some(0) && is_signed_byte() => compare(Cond::UGt, lhs, lhs.like(127)),
        Cond::Ge if rhs.constant() == Some(0) && is_signed_byte() => compare(Cond::ULe, lhs, lhs.like(127)),
        Cond::Eq | Cond::Ne => FlagTest::after(node::COMPARE_EQUAL, &[lhs, rhs], cond),
        _ if cond.is_signed() => FlagTest::after(node::COMPARE_SIGNED, &[lhs, rhs], cond),
        _ => FlagTest::after(node::COMPARE_LOGICAL, &[lhs, rhs], cond),
    }
}

/// Whether a truth value is 0, or whether a few bits are all 0 or all 1.
fn special_equality<'b>(lhs: Value<'b>, rhs: Value<'b>) -> Option<FlagTest<'b>> {
    let number = rhs.constant()?;
    if let Some(test) = FlagTest::behind(lhs).filter(|_| number == 0) {
        return Some(test.inverse());
    }
    let (value, bits) = lhs.with_constant(Op::And).filter(|&(_, bits)| number == 0 || number == bits)?;
    let is_testable = (0..lhs.bits()).step_by(16).any(|shift| lies_in(bits, lhs.bits(), shift, 16));
    let cond = if number == 0 { Cond::FOEq } else { Cond::FUno };
    is_testable.then(|| FlagTest::after(node::TEST_MASK, &[value, lhs.arg(1)], cond))
}

/// A compare-and-swap sets the code to 1 if it fails, so a branch on that needs no compare.
pub(crate) fn branch_on_swap(insts: &mut Vec<Inst>) {
    let [.., swap, compare, branch] = &mut insts[..] else { return };
    let names = |inst: &Inst| [0, 1].map(|index| inst.operands[index].reg().map(|reg| (reg.vreg, reg.offset)));
    if matches!((swap.opcode, compare.opcode, branch.opcode), (op::CS, op::CR, op::BRC) | (op::CSG, op::CGR, op::BRC))
        && names(swap) == names(compare)
        && branch.operands[0] == Operand::Imm(Cond::Ne as i64)
    {
        branch.operands[0] = Operand::Imm(Cond::Lt as i64);
        insts.remove(insts.len() - 2);
    }
}
