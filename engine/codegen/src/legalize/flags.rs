//! Compares, carries, selects and branches on a machine with condition flags.

use super::expand;
use crate::Ty;
use crate::dag::{Cond, Expr, Op, Value};

/// A truth value as a condition on flags.
#[derive(Clone, Copy)]
pub struct FlagTest<'b> {
    pub flags: Value<'b>,
    pub cond: Cond,
}

impl<'b> FlagTest<'b> {
    /// `cond` on the flags that `op` sets.
    pub fn after(op: Op, args: &[Value<'b>], cond: Cond) -> Self {
        FlagTest { flags: args[0].builder().node(op, Ty::FLAGS, args, 0), cond }
    }

    /// The test that gave `truth`, if one did.
    pub fn behind(truth: Value<'b>) -> Option<Self> {
        match truth.op() {
            Op::FlagValue => Some(FlagTest { flags: truth.arg(0), cond: Cond::decode(truth.imm()) }),
            Op::ZExt | Op::Trunc => FlagTest::behind(truth.arg(0)),
            // The garbage of an extension lies outside the mask.
            Op::And if truth.arg(1).constant() == Some(1) => {
                let masked = truth.arg(0);
                FlagTest::behind(masked.of(Op::AnyExt).map_or(masked, |[narrow]| narrow))
            }
            Op::Xor if truth.arg(1).constant() == Some(1) => FlagTest::behind(truth.arg(0)).map(FlagTest::inverse),
            _ => None,
        }
    }

    pub fn inverse(self) -> Self {
        FlagTest { cond: self.cond.inverse(), ..self }
    }

    pub fn value(self, ty: Ty) -> Value<'b> {
        self.flags.builder().node(Op::FlagValue, ty, &[self.flags], self.cond as u64)
    }

    pub fn select(self, then: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
        then.builder().node(Op::FlagSelect, then.ty(), &[then, otherwise, self.flags], self.cond as u64)
    }
}

/// The test for a scalar that is 0 or 1.
pub fn flag_test(truth: Value<'_>) -> FlagTest<'_> {
    FlagTest::behind(truth).unwrap_or_else(|| compare(Cond::Ne, truth, truth.like(0)))
}

pub(super) fn lower<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let after = |op, cond| FlagTest::after(op, e.args, cond).value(e.ty);
    let with_carry = |op: Op, ty: Ty| {
        let carry = carry_in(e.args[2], if matches!(op, Op::Adc | Op::AdcFlags) { Cond::Carry } else { Cond::ULt });
        e.builder.node(op, ty, &[e.args[0], e.args[1], carry], 0)
    };
    let carry_out = |op, cond| FlagTest { flags: with_carry(op, Ty::FLAGS), cond }.value(e.ty);
    match e.op {
        Op::SetCC => compare(e.cond(), e.args[0], e.args[1]).value(e.ty),
        Op::FSetCC => after(Op::FCompareFlags, e.cond()),
        Op::UAddO => after(Op::AddFlags, Cond::Carry),
        Op::SAddO => after(Op::AddFlags, Cond::Overflow),
        Op::SSubO => after(Op::CompareFlags, Cond::Overflow),
        Op::AddCarry => with_carry(Op::Adc, e.ty),
        Op::SubBorrow => with_carry(Op::Sbb, e.ty),
        Op::CarryOut => carry_out(Op::AdcFlags, Cond::Carry),
        Op::BorrowOut => carry_out(Op::SbbFlags, Cond::ULt),
        Op::LessOut => carry_out(Op::SbbFlags, Cond::Lt),
        Op::Select => flag_test(e.args[0]).select(e.args[1], e.args[2]),
        Op::BranchIf => {
            let test = flag_test(e.args[0]);
            e.builder.node(Op::FlagBranch, Ty::VOID, &[test.flags], test.cond as u64)
        }
        _ => expand::expand(e),
    }
}

/// The test for a condition between two integers.
pub fn compare<'b>(cond: Cond, lhs: Value<'b>, rhs: Value<'b>) -> FlagTest<'b> {
    let cond_on_zero = match (cond, rhs.constant()) {
        (_, Some(0)) if cond.is_equality() || cond.is_signed() => cond,
        (Cond::Gt, Some(-1)) => Cond::Ge,
        (Cond::Le, Some(-1)) => Cond::Lt,
        (Cond::Lt, Some(1)) => Cond::Le,
        (Cond::Ge, Some(1)) => Cond::Gt,
        _ => return FlagTest::after(Op::CompareFlags, &[lhs, rhs], cond),
    };
    match (cond_on_zero, FlagTest::behind(lhs), lhs.of::<2>(Op::And)) {
        (Cond::Ne, Some(test), _) => test,
        (Cond::Eq, Some(test), _) => test.inverse(),
        (cond, _, Some(operands)) => FlagTest::after(Op::AndFlags, &operands, cond),
        (cond, ..) => FlagTest::after(Op::CompareFlags, &[lhs, lhs.like(0)], cond),
    }
}

/// Flags that meet `wanted`, which is `Carry` or `ULt`, exactly if `truth` is 1.
fn carry_in(truth: Value<'_>, wanted: Cond) -> Value<'_> {
    match FlagTest::behind(truth) {
        Some(test) if test.cond == wanted => test.flags,
        _ if wanted == Cond::Carry => FlagTest::after(Op::AddFlags, &[truth, truth.like(-1)], wanted).flags,
        _ => FlagTest::after(Op::CompareFlags, &[truth.like(0), truth], wanted).flags,
    }
}
