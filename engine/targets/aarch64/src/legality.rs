//! The types and operations that the instructions cover.

use litdiff_codegen::dag::{Builder, Cond, Expr, Memory, Op, OpInfo, Value};
use litdiff_codegen::legalize::{Action, Legality, Query, VectorUnit};
use litdiff_codegen::{Ty, abi};

use crate::abi::AAPCS64;
use crate::{Subtarget, condition, lower, tables};

const TYPES: [Ty; 20] = {
    let lanes = [Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::F16, Ty::F32, Ty::F64];
    let mut types = [Ty::F128; 20];
    let mut index = 0;
    while index < lanes.len() {
        types[2 * index] = lanes[index].vector(64 / lanes[index].bits());
        types[2 * index + 1] = lanes[index].vector(128 / lanes[index].bits());
        if index >= 2 {
            types[12 + index] = lanes[index];
        }
        index += 1;
    }
    types
};

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        &TYPES
    }

    fn vector_unit(&self) -> VectorUnit {
        VectorUnit::PromotesLanes
    }

    fn action(&self, query: Query) -> Action {
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Target(_) => Action::Expand,
            Bitcast | Constant | FConstant | Address | Fence | Prefetch | Trap | DebugTrap => Action::Legal,
            Param | Argument | Undef | Freeze | AssertZExt | AssertSExt | InRegister | CallResult => Action::Legal,
            Call | TailCall | Return | BranchTo | StackPointer | SetStackPointer => Action::Legal,
            CompareFlags | AddFlags | AndFlags | AdcFlags | SbbFlags | Adc | Sbb | FlagValue | FlagBranch => {
                Action::Legal
            }
            FlagSelect => Action::legal_if(ty.size() <= 64),
            Load | Store => Action::legal_if(ty == second || ty.is_int() && !ty.is_vector()),
            AtomicLoad | AtomicStore | AtomicSwap | AtomicAdd | AtomicSub | AtomicAnd | AtomicNand | AtomicOr
            | AtomicXor | AtomicSMin | AtomicSMax | AtomicUMin | AtomicUMax | AtomicCompareSwap => {
                Action::legal_if(ty == Ty::int(second.size().max(32)))
            }
            BranchIf => Action::Flags,
            Select if ty.size() <= 64 => Action::Flags,
            Select if ty == Ty::F128 => Action::Reinterpret(Ty::I64.vector(2)),
            Splat | FirstLane if second == Ty::I64 && ty.bits() < 64 => Action::Retype(Ty::I32),
            Concat | ExtractPart | ExtractLane | FirstLane => Action::Legal,
            InsertLane | Splat if ty.lanes() > 1 => Action::Legal,
            InsertLane | Splat | Shuffle => Action::Custom,
            VSelect if second != ty.as_int() => Action::Retype(ty.as_int()),
            VSelect => Action::Legal,
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ if second.is_vector() => vector_action(query),
            _ => scalar_action(query),
        }
    }

    fn allows_access(&self, memory: Memory) -> bool {
        let size = memory.ty.size();
        let is_aligned = !self.features.strict_align || memory.align >= memory.ty.bytes().into();
        size.is_power_of_two() && (8..=128).contains(&size) && is_aligned
    }

    fn lower<'b>(&self, expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        lower::custom(expr)
    }

    fn lower_types<'b>(&self, expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        lower::float_bits(expr)
    }

    fn combine<'b>(&self, expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        condition::combine(expr)
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        abi::call_runtime(b, &AAPCS64, name, result, args)
    }
}

fn scalar_action(Query { op, ty, second, constant, .. }: Query) -> Action {
    use Op::*;
    match op {
        Mul if constant.and_then(lower::shifts_for_factor).is_some() => Action::Custom,
        Add | Sub | Mul | SDiv | UDiv | And | Or | Xor | BSwap | BitReverse => Action::Legal,
        ZExt | SExt | AnyExt | Trunc | SExtInReg => Action::Legal,
        MulHighS | MulHighU if ty == Ty::I32 => Action::Promote(Ty::I64),
        MulHighS | MulHighU => Action::Legal,
        _ if op.has_amount() && second != Ty::I32 => Action::Retype(Ty::I32),
        Shl | LShr | AShr | RotR => Action::Legal,
        RotL | FShl | FShr => Action::legal_if(constant.is_some_and(|amount| amount % i64::from(ty.bits()) != 0)),
        _ if op.is_bit_count() && ty != second => Action::Retype(second),
        _ if op.is_bit_count() => Action::Legal,
        SetCC | SAddO | UAddO | SSubO | AddCarry | SubBorrow | CarryOut | BorrowOut | LessOut => Action::Flags,
        Abs => Action::Custom,
        _ => Action::Expand,
    }
}

fn vector_action(Query { op, ty, second, .. }: Query) -> Action {
    use Op::*;
    let (bits, is_narrow) = (second.bits(), second.bits() < 64);
    match op {
        Add | Sub | And | Or | Xor | Abs | SAddSat | UAddSat | SSubSat | USubSat => Action::Legal,
        ZExt | SExt | AnyExt | Trunc => Action::Legal,
        Mul if ty.lanes() > 1 => Action::Legal,
        Shl | LShr | AShr if second != ty => Action::Retype(ty),
        Shl | LShr | AShr => Action::Legal,
        Mul | SMin | SMax | UMin | UMax | AbdS | AbdU | AvgFloorS | AvgFloorU | AvgCeilS | AvgCeilU => {
            Action::legal_if(is_narrow)
        }
        _ if (op == SetCC || op.is_bit_count()) && ty != second => Action::Retype(second),
        SetCC => Action::Legal,
        Ctlz | CtlzZeroUndef => Action::legal_if(is_narrow),
        BSwap => Action::legal_if(bits > 8),
        Ctpop | BitReverse if bits == 8 => Action::Legal,
        Ctpop | BitReverse | ZExtLow | SExtLow => Action::Custom,
        MulHighS | MulHighU if is_narrow => Action::Custom,
        ReduceAdd if second == Ty::I64.vector(2) => Action::Legal,
        ReduceAdd | ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax => Action::legal_if(is_narrow && ty == Ty::I32),
        _ => Action::Expand,
    }
}

impl Subtarget<'_> {
    fn float_action(&self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Op::*;
        let float = if ty.is_float() { ty } else { second };
        match op {
            _ if ty == Ty::F128 || second == Ty::F128 => Action::Expand,
            FExtend | FNarrow => Action::Legal,
            FCopySign if !ty.is_vector() => Action::Legal,
            _ if float.bits() == 16 && !self.features.fullfp16 => Action::Expand,
            FAdd | FSub | FMul | FDiv | Fma | FSqrt | FNeg | FAbs | FMinNum | FMaxNum | FMinimum | FMaximum => {
                Action::Legal
            }
            FFloor | FCeil | FTrunc | FRound | FRoundEven | FRint | FNearbyInt | FCompareFlags => Action::Legal,
            SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt | FloatToSIntSat | FloatToUIntSat => {
                Action::legal_if(!ty.is_vector() || ty.bits() == second.bits())
            }
            FSetCC if ty.is_vector() && ty != second.as_int() => Action::Retype(second.as_int()),
            FSetCC => match Cond::decode(imm) {
                Cond::FONe | Cond::FUEq => Action::Expand,
                _ if !ty.is_vector() => Action::Flags,
                cond => {
                    Action::legal_if(matches!(cond, Cond::FOEq | Cond::FOGt | Cond::FOGe | Cond::FOLt | Cond::FOLe))
                }
            },
            _ => Action::Expand,
        }
    }
}
