//! Condition codes, and the combines that make better use of the flags.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Op, Value};
use litdiff_codegen::legalize::FlagTest;
use litdiff_codegen::ty::sign_extend;

use crate::immediate::is_arithmetic;
use crate::tables::node;

/// The code's name, and flags NZCV that meet it. Two conditions on floats have no code, and legalization removes them.
pub(crate) fn code(cond: Cond) -> (&'static str, u8) {
    use Cond::*;
    match cond {
        Eq | FOEq => ("eq", 4),
        Ne | FUNe => ("ne", 0),
        Lt | FULt => ("lt", 8),
        Ge | FOGe => ("ge", 0),
        Gt | FOGt => ("gt", 0),
        Le | FULe => ("le", 4),
        ULt | NoCarry => ("lo", 0),
        UGe | Carry => ("hs", 2),
        UGt | FUGt => ("hi", 2),
        ULe | FOLe => ("ls", 0),
        Negative | FOLt => ("mi", 8),
        NonNegative | FUGe => ("pl", 0),
        Overflow | FUno => ("vs", 1),
        NoOverflow | FOrd => ("vc", 0),
        FONe | FUEq => unreachable!("{cond:?} takes two tests"),
    }
}

/// The immediate of a conditional compare.
pub(crate) struct Chain {
    /// When it compares.
    pub(crate) cond: Cond,
    /// The flags that it sets otherwise.
    pub(crate) otherwise: u8,
}

impl Chain {
    fn encode(self) -> u64 {
        u64::from(self.otherwise) << 8 | self.cond as u64
    }

    pub(crate) fn decode(imm: u64) -> Chain {
        Chain { cond: Cond::decode(imm & 0xff), otherwise: (imm >> 8) as u8 }
    }
}

pub(crate) fn combine<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    match (e.op, e.args) {
        (Op::And, &[lhs, rhs]) => Some(both(FlagTest::behind(lhs)?, FlagTest::behind(rhs)?)?.value(e.ty)),
        (Op::Or, &[lhs, rhs]) => {
            Some(both(FlagTest::behind(lhs)?.inverse(), FlagTest::behind(rhs)?.inverse())?.inverse().value(e.ty))
        }
        (Op::FlagValue | Op::FlagSelect | Op::FlagBranch, &[ref values @ .., flags]) => {
            let test = FlagTest { flags, cond: e.cond() };
            let better = of_truth(test).or_else(|| with_smaller_constant(test))?;
            Some(e.builder.node(e.op, e.ty, &[values, &[better.flags]].concat(), better.cond as u64))
        }
        _ => None,
    }
}

/// One test for the two, if either is a plain compare.
fn both<'b>(lhs: FlagTest<'b>, rhs: FlagTest<'b>) -> Option<FlagTest<'b>> {
    [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(first, second)| {
        let op = match second.flags.op() {
            Op::CompareFlags => node::CCMP_FLAGS,
            Op::FCompareFlags => node::FCCMP_FLAGS,
            _ => return None,
        };
        let chain = Chain { cond: first.cond, otherwise: code(second.cond.inverse()).1 };
        let args = [second.flags.arg(0), second.flags.arg(1), first.flags];
        Some(FlagTest { flags: args[0].builder().node(op, Ty::FLAGS, &args, chain.encode()), ..second })
    })
}

/// A test of a value that is itself the outcome of tests.
fn of_truth(test: FlagTest<'_>) -> Option<FlagTest<'_>> {
    let flags = test.cond.is_equality().then_some(test.flags)?;
    let holds = match (flags.with_constant(Op::CompareFlags), flags.of(Op::AndFlags)) {
        (Some((truth, 0)), _) => FlagTest::behind(truth)?,
        (_, Some([truth, one])) if one.constant() == Some(1) => FlagTest::behind(truth)?,
        (_, Some([lhs, rhs])) => both(FlagTest::behind(lhs)?, FlagTest::behind(rhs)?)?,
        _ => return None,
    };
    Some(if test.cond == Cond::Ne { holds } else { holds.inverse() })
}

/// `x < 4097` as `x <= 4096`, which an instruction can hold.
fn with_smaller_constant(test: FlagTest<'_>) -> Option<FlagTest<'_>> {
    use Cond::*;
    let (value, constant) = test.flags.with_constant(Op::CompareFlags)?;
    let steps = [(Lt, Le), (Ge, Gt), (ULt, ULe), (UGe, UGt)].into_iter();
    let mut changes = steps.flat_map(|(above, below)| [(above, below, -1), (below, above, 1)]);
    let (_, cond, step) = changes.find(|change| change.0 == test.cond)?;
    let fits = |constant: i64| is_arithmetic(constant) || is_arithmetic(constant.wrapping_neg());
    // A step that wraps ends at the least or the greatest signed number, or starts at 0 or -1: none gets here.
    let next = sign_extend(constant.wrapping_add(step) as u64, value.bits());
    (!fits(constant) && fits(next)).then(|| FlagTest::after(Op::CompareFlags, &[value, value.like(next)], cond))
}
