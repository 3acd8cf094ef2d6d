//! The types and operations that the instructions cover.

use litdiff_codegen::dag::{Builder, Cond, Expr, Memory, Op, OpInfo, Symbol, Value, Values};
use litdiff_codegen::legalize::{Action, Legality, Query, VectorUnit};
use litdiff_codegen::{Ty, abi};

use crate::features::Facility;
use crate::{Subtarget, condition, lower, tables, vector};

const SCALARS: usize = 6;
#[rustfmt::skip]
const TYPES: [Ty; 12] = [
    Ty::I32, Ty::I64, Ty::F16, Ty::F32, Ty::F64, Ty::F128,
    Ty::I8.vector(16), Ty::I16.vector(8), Ty::I32.vector(4), Ty::I64.vector(2), Ty::F32.vector(4), Ty::F64.vector(2),
];

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        if self.features.has(Facility::Vector) { &TYPES } else { &TYPES[..SCALARS] }
    }

    fn vector_unit(&self) -> VectorUnit {
        if self.features.has(Facility::Vector) { VectorUnit::AddsLanes } else { VectorUnit::None }
    }

    fn action(&self, query: Query) -> Action {
        use Op::*;
        let Query { op, ty, second, imm, .. } = query;
        match op {
            Constant | FConstant | Fence | Trap | DebugTrap | Call | TailCall | Return | BranchTo => Action::Legal,
            StackPointer | SetStackPointer | FlagValue | FlagSelect | FlagBranch => Action::Legal,
            Address | Select | BranchIf => Action::Custom,
            Prefetch if imm & 8 != 0 => Action::Custom,
            Prefetch => Action::Legal,
            Load | Store => Action::legal_if(ty != Ty::F16 && (ty == second || ty.is_int() && !ty.is_vector())),
            Bitcast => match (ty.size(), ty.is_vector() && second.is_vector()) {
                (32, _) if !self.features.has(Facility::Vector) => Action::Custom,
                (size, are_vectors) => Action::legal_if(size <= 64 || are_vectors),
            },
            _ if ty.is_vector() || second.is_vector() => self.vector_action(query),
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ => self.integer_action(query),
        }
    }

    fn allows_access(&self, memory: Memory) -> bool {
        memory.ty.size() <= 128
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        match e.op {
            Op::Address => crate::abi::symbol_address(e.builder, self.source, Symbol::decode(e.imm)),
            Op::Prefetch => Some(e.builder.undef(Ty::VOID)),
            Op::Bitcast => lower::float_bits(e.args[0], e.ty),
            op if e.ty.is_vector() && op != Op::Select => vector::lower(e),
            Op::Ctpop => Some(lower::population(e.args[0])),
            _ => Some(condition::lower(e)),
        }
    }

    fn lower_types<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        match e.op {
            Op::Bitcast => lower::float_bits(e.args[0], e.ty),
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicCompareSwap => Some(lower::atomic_pair(e)),
            Op::FExtend | Op::FNarrow if self.features.has(Facility::Vector) => vector::change_format(e),
            _ => None,
        }
    }

    fn combine<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        vector::extend_later_lanes(e)
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }

    /// An `int` fills its register. The processor itself converts unsigned ones.
    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        let args: Values = args.iter().map(|&arg| if arg.ty() == Ty::I32 { arg.sext(Ty::I64) } else { arg }).collect();
        abi::call_runtime(b, &self.convention, name, result, &args)
    }

    fn stack_align(&self) -> u32 {
        8
    }

    fn is_big_endian(&self) -> bool {
        true
    }
}

impl Subtarget<'_> {
    fn integer_action(&self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Op::*;
        let has = |facility| self.features.has(facility);
        match op {
            Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | Abs | BSwap => Action::Legal,
            ZExt | SExt | AnyExt | Trunc => Action::Legal,
            SExtInReg => Action::legal_if(matches!(imm, 8 | 16 | 32)),
            MulHighS | MulHighU if ty == Ty::I32 => Action::Promote(Ty::I64),
            MulHighS => Action::legal_if(has(Facility::Miscellaneous2)),
            MulHighU => Action::Legal,
            Shl | LShr | AShr | RotL if second != Ty::I32 => Action::Retype(Ty::I32),
            Shl | LShr | AShr | RotL => Action::Legal,
            Ctpop if !has(Facility::PopulationCount) && !has(Facility::Miscellaneous3) => Action::Expand,
            Ctpop | Ctlz | CtlzZeroUndef if ty != second => Action::Retype(second),
            Ctpop if !has(Facility::Miscellaneous3) => Action::Custom,
            Ctpop | Ctlz | CtlzZeroUndef if ty == Ty::I32 => Action::Promote(Ty::I64),
            Ctpop | Ctlz | CtlzZeroUndef => Action::Legal,
            SetCC | SAddO | UAddO | SSubO | AddCarry | SubBorrow | CarryOut | BorrowOut => Action::Custom,
            _ => Action::Expand,
        }
    }

    fn float_action(&self, Query { op, ty, second, .. }: Query) -> Action {
        use Op::*;
        match op {
            FNeg | FAbs | FCopySign => Action::Legal,
            _ if ty == Ty::F16 || second == Ty::F16 => Action::Expand,
            FAdd | FSub | FMul | FDiv | FSqrt | FRint | FExtend | FNarrow | SIntToFloat | FloatToSInt => Action::Legal,
            Fma => Action::legal_if(ty != Ty::F128),
            FFloor | FCeil | FTrunc | FRound | FRoundEven | FNearbyInt | UIntToFloat | FloatToUInt => {
                Action::legal_if(self.features.has(Facility::FloatExtension))
            }
            FMinNum | FMaxNum | FMinimum | FMaximum if ty != Ty::F128 && self.features.has(Facility::Vector1) => {
                Action::Legal
            }
            FMinNum | FMaxNum => Action::Libcall,
            FSetCC => Action::Custom,
            _ => Action::Expand,
        }
    }

    fn vector_action(&self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Op::*;
        let has = |facility| self.features.has(facility);
        let has_floats = second.bits() == 64 || has(Facility::Vector1);
        match op {
            Splat | FirstLane if second.bits() > ty.bits().max(32) => Action::Custom,
            ExtractLane | InsertLane | Splat | FirstLane => Action::Legal,
            ExtractAt | InsertAt if second.is_float() => Action::Reinterpret(second.as_int()),
            ExtractAt | InsertAt => Action::Legal,
            BuildVector | Shuffle | ZExtLow | SExtLow => Action::Custom,
            _ if !ty.is_vector() => Action::Expand,
            VSelect if second != ty.as_int() => Action::Retype(ty.as_int()),
            VSelect => Action::Legal,
            Add | Sub | And | Or | Xor | Abs | SMin | SMax | UMin | UMax | AvgCeilS | AvgCeilU => Action::Legal,
            Mul | MulHighS | MulHighU => Action::legal_if(ty.bits() < 64),
            Shl | LShr | AShr | RotL if second != ty => Action::Retype(ty),
            Shl | LShr | AShr | RotL => Action::Legal,
            Ctpop if ty.bits() > 8 && !has(Facility::Vector1) => Action::Custom,
            _ if op.is_bit_count() => Action::legal_if(ty == second),
            SetCC | FSetCC if ty != second.as_int() => Action::Retype(second.as_int()),
            SetCC if second.is_int() => {
                Action::legal_if(matches!(Cond::decode(imm), Cond::Eq | Cond::Gt | Cond::Lt | Cond::UGt | Cond::ULt))
            }
            FSetCC => match Cond::decode(imm) {
                Cond::FOEq | Cond::FOGt | Cond::FOGe | Cond::FOLt | Cond::FOLe if has_floats => Action::Legal,
                Cond::FOEq | Cond::FOGt | Cond::FOGe | Cond::FOLt | Cond::FOLe => Action::Custom,
                _ => Action::Expand,
            },
            FAdd | FSub | FMul | FDiv | Fma | FSqrt | FNeg | FAbs => Action::legal_if(has_floats),
            FFloor | FCeil | FTrunc | FRound | FRoundEven | FRint | FNearbyInt => Action::legal_if(has_floats),
            FMinNum | FMaxNum | FMinimum | FMaximum => Action::legal_if(has(Facility::Vector1)),
            SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt => {
                Action::legal_if(ty.bits() == second.bits() && (ty.bits() == 64 || has(Facility::Vector2)))
            }
            _ => Action::Expand,
        }
    }
}
