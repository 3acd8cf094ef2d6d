//! Operations. The enum and its table come from `Operations.td`.

use super::verify::Constraint;
use crate::ty::{Kind, Ty};

include!(concat!(env!("OUT_DIR"), "/operations.rs"));

/// One row of the table of operations.
pub struct OpInfo {
    /// As written in patterns and dumps.
    pub name: &'static str,
    pub has_result: bool,
    /// `None` for any number.
    pub arity: Option<u8>,
    pub constraints: &'static [Constraint],
    pub payload: Payload,
    /// The operand whose type is the second type index.
    pub second_type: u8,
    pub commutative: bool,
    pub lanewise: bool,
    pub may_load: bool,
    pub side_effect: bool,
    pub floating: bool,
    /// `InRegister` nodes may follow the operands.
    pub takes_registers: bool,
    /// For flags: the operation on the same operands whose value the instruction may give as well.
    pub twin: Option<Op>,
}

/// What a node's immediate means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Payload {
    No,
    Number,
    Memory,
    Symbol,
    Mask,
    Condition,
    Width,
    Index,
}

impl Op {
    /// The row of a generic operation, or of one of `target_ops`.
    pub fn info(self, target_ops: &'static [OpInfo]) -> &'static OpInfo {
        match self {
            Op::Target(index) => &target_ops[usize::from(index)],
            generic => &ROWS[generic.index()],
        }
    }

    /// Whether it may leave the block.
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::BranchIf | Op::FlagBranch | Op::BranchTo | Op::Return | Op::TailCall)
    }

    pub fn is_bit_count(self) -> bool {
        matches!(self, Op::Ctlz | Op::CtlzZeroUndef | Op::Cttz | Op::CttzZeroUndef | Op::Ctpop)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Op::Shl | Op::LShr | Op::AShr)
    }

    /// Whether the result is a truth value, whose type has nothing to do with that of the operands.
    pub fn is_predicate(self) -> bool {
        use Op::*;
        matches!(self, SetCC | FSetCC | SAddO | UAddO | SSubO | SMulO | UMulO | CarryOut | BorrowOut | LessOut)
    }

    /// Whether the last operand is an amount with a type of its own.
    pub fn has_amount(self) -> bool {
        self.is_shift() || matches!(self, Op::RotL | Op::RotR | Op::FShl | Op::FShr)
    }

    /// Whether it goes between floats of two formats, or between floats and integers.
    pub(crate) fn is_float_conversion(self) -> bool {
        use Op::*;
        matches!(self, FExtend | FNarrow | SIntToFloat | UIntToFloat)
            || matches!(self, FloatToSInt | FloatToUInt | FloatToSIntSat | FloatToUIntSat)
    }

    pub fn is_logic(self) -> bool {
        matches!(self, Op::And | Op::Or | Op::Xor)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Op::SDiv | Op::UDiv | Op::SRem | Op::URem)
    }

    /// The operation that a reduction applies.
    pub fn reduced(self) -> Option<Op> {
        use Op::*;
        Some(match self {
            ReduceAdd => Add,
            ReduceMul => Mul,
            ReduceAnd => And,
            ReduceOr => Or,
            ReduceXor => Xor,
            ReduceSMin => SMin,
            ReduceSMax => SMax,
            ReduceUMin => UMin,
            ReduceUMax => UMax,
            ReduceFAdd => FAdd,
            ReduceFMul => FMul,
            ReduceFMinNum => FMinNum,
            ReduceFMaxNum => FMaxNum,
            ReduceFMinimum => FMinimum,
            ReduceFMaximum => FMaximum,
            _ => return None,
        })
    }

    /// What an extension puts in the upper bits.
    pub fn extension(self) -> Option<super::Extension> {
        use super::Extension;
        match self {
            Op::AnyExt => Some(Extension::Any),
            Op::ZExt | Op::ZExtLow => Some(Extension::Zero),
            Op::SExt | Op::SExtLow => Some(Extension::Sign),
            _ => None,
        }
    }

    /// The condition under which a minimum or maximum is its first operand.
    pub fn min_max_condition(self) -> Option<super::Cond> {
        use super::Cond;
        match self {
            Op::SMin => Some(Cond::Lt),
            Op::SMax => Some(Cond::Gt),
            Op::UMin => Some(Cond::ULt),
            Op::UMax => Some(Cond::UGt),
            _ => None,
        }
    }
}
