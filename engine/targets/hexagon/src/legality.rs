//! The types and operations that the instructions cover.

use litdiff_codegen::dag::{Builder, Cond, Expr, Memory, Op, OpInfo, Value};
use litdiff_codegen::legalize::{Action, Legality, Query, VectorUnit};
use litdiff_codegen::{Ty, abi};

use crate::{Subtarget, lanes, lower, tables};

const TYPES: [Ty; 8] =
    [Ty::I1, Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::I8.vector(8), Ty::I16.vector(4), Ty::I32.vector(2)];

/// The functions of the runtime library that have `__hexagon_` in place of `__`.
const OWN_RUNTIME: &str =
    "divsi3 divdi3 udivsi3 udivdi3 modsi3 moddi3 umodsi3 umoddi3 adddf3 subdf3 muldf3 divdf3 divsf3";

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        &TYPES
    }

    fn vector_unit(&self) -> VectorUnit {
        VectorUnit::AddsLanes
    }

    fn action(&self, query: Query) -> Action {
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Constant | FConstant | Address | Bitcast | Fence | Trap | DebugTrap => Action::Legal,
            Call | TailCall | Return | BranchTo => Action::Legal,
            // Nothing could stand for these, so they stay.
            Target(_) => Action::Expand,
            Load | Store if ty == Ty::I1 => Action::Promote(Ty::I32),
            Load | Store if ty == second => Action::Legal,
            Load | Store if ty == Ty::I64 => Action::Narrow,
            Load | Store => Action::legal_if(ty == Ty::I32),
            Select | BranchIf if second != Ty::I1 => Action::Retype(Ty::I1),
            BranchIf => Action::Legal,
            Select if ty == Ty::I64 => Action::Narrow,
            Select if ty.size() == 64 => Action::Reinterpret(Ty::I64),
            Select => Action::legal_if(ty != Ty::I1),
            _ if ty.is_vector() || second.is_vector() => vector_action(query),
            SetCC | FSetCC if ty != Ty::I1 => Action::Retype(Ty::I1),
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ => self.integer_action(query),
        }
    }

    fn allows_access(&self, memory: Memory) -> bool {
        memory.align >= memory.ty.bytes().into()
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        match e.op {
            Op::SetCC => Some(lower::compare(e.ty, e.cond(), e.args[0], e.args[1])),
            _ if e.types().any(Ty::is_vector) => lanes::lower(e),
            _ => lower::scalar(e),
        }
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }

    fn pointer_type(&self) -> Ty {
        Ty::I32
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        let own = name.strip_prefix("__").filter(|name| OWN_RUNTIME.split(' ').any(|own| own == *name));
        let own = own.map(|name| format!("__hexagon_{name}"));
        abi::call_runtime(b, &self.convention, own.as_deref().unwrap_or(name), result, args)
    }

    fn quad_suffix(&self) -> &'static str {
        "f128"
    }

    fn stack_align(&self) -> u32 {
        8
    }
}

impl Subtarget<'_> {
    fn integer_action(&self, Query { op, ty, second, imm, constant }: Query) -> Action {
        use Op::*;
        match op {
            ZExt | SExt | AnyExt if second == Ty::I1 && ty == Ty::I64 => Action::Custom,
            ZExt | SExt | AnyExt | Trunc => Action::Legal,
            Pair | High => Action::Legal,
            // Each half has its own short constant, or needs no instruction at all.
            And | Or | Xor if ty == Ty::I64 && constant.is_some_and(|constant| constant != -1) => Action::Narrow,
            And | Or | Xor => Action::Legal,
            Add | Sub if ty == Ty::I1 => Action::Expand,
            _ if second == Ty::I1 && (op.is_predicate() || op.is_bit_count()) => Action::Promote(Ty::I32),
            _ if op.is_bit_count() && ty != Ty::I32 => Action::Retype(Ty::I32),
            _ if op.is_bit_count() => Action::Legal,
            _ if ty == Ty::I1 && !op.is_predicate() => Action::Promote(Ty::I32),
            SetCC => Action::Custom,
            Add | Sub | SMin | SMax | UMin | UMax | Abs | SAddSat | BitReverse => Action::Legal,
            Mul if ty == Ty::I64 => Action::Custom,
            BSwap if ty == Ty::I64 => Action::Narrow,
            Mul | MulHighS | MulHighU | SSubSat | BSwap => Action::legal_if(ty == Ty::I32),
            SDiv | UDiv | SRem | URem if constant.is_none() => Action::Libcall,
            _ if op.has_amount() && second != Ty::I32 => Action::Retype(Ty::I32),
            Shl | LShr | AShr if ty == Ty::I64 && constant.is_some_and(|amount| amount >= 32) && op != AShr => {
                Action::Narrow
            }
            Shl | LShr | AShr => Action::Legal,
            RotL if self.features.version >= 60 && constant.is_some_and(|by| (0..ty.bits().into()).contains(&by)) => {
                Action::Legal
            }
            RotL | RotR | FShl | FShr if ty == Ty::I32 => Action::Custom,
            SExtInReg => Action::legal_if(if ty == Ty::I32 { imm == 8 || imm == 16 } else { imm == 32 }),
            _ => Action::Expand,
        }
    }

    fn float_action(&self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Op::*;
        match op {
            FSetCC if matches!(Cond::decode(imm), Cond::FONe | Cond::FUEq) => Action::Expand,
            FSetCC => Action::Custom,
            SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt if ty == Ty::I1 || second == Ty::I1 => {
                Action::Promote(Ty::I32)
            }
            SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt | FExtend | FNarrow | FNeg | FAbs => Action::Legal,
            FAdd | FSub => Action::legal_if(ty == Ty::F32 || self.features.version >= 66),
            FMul | Fma | FMinNum | FMaxNum | FMinimumNum | FMaximumNum => Action::legal_if(ty == Ty::F32),
            _ => Action::Expand,
        }
    }
}

fn vector_action(Query { op, ty, second, .. }: Query) -> Action {
    use Op::*;
    match op {
        SetCC | VSelect | Shl | LShr | AShr if ty != second => Action::Expand,
        Add | Sub | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | AvgFloorU | AvgCeilU | VSelect => Action::Legal,
        Splat | FirstLane => Action::legal_if(second == Ty::I32),
        UAddSat | USubSat => Action::legal_if(ty.bits() < 32),
        SAddSat | SSubSat | AvgFloorS | AvgCeilS | Abs => Action::legal_if(ty.bits() > 8),
        ZExtLow | SExtLow => Action::legal_if(ty.bits() == 2 * second.bits()),
        Shl | LShr | AShr if ty.bits() > 8 => Action::Custom,
        SetCC | BuildVector | ExtractLane | InsertLane | Shuffle => Action::Custom,
        _ => Action::Expand,
    }
}
