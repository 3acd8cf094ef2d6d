//! The types and operations that the instructions cover.

use litdiff_codegen::dag::{Builder, Expr, Memory, Op, OpInfo, Value};
use litdiff_codegen::legalize::{Action, Legality, Query};
use litdiff_codegen::{Ty, abi};

use crate::Subtarget;
use crate::quads::call_for_quads;
use crate::tables::{self, node};

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        let all = &[Ty::I64, Ty::I32, Ty::F32, Ty::F64];
        &all[usize::from(!self.features.is_64_bit)..if self.features.has_floats { 4 } else { 2 }]
    }

    fn action(&self, query: Query) -> Action {
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Constant | FConstant | Address | Fence | Trap | DebugTrap | Call | TailCall | Return | BranchTo => {
                Action::Legal
            }
            CompareFlags | AddFlags | AndFlags | FCompareFlags | FlagValue | FlagSelect | FlagBranch => Action::Legal,
            Load | Store => Action::legal_if(ty == second || ty.is_int()),
            Prefetch if !self.features.is_v9 => Action::Custom,
            Select | BranchIf | SetCC | FSetCC | SAddO | UAddO | SSubO => Action::Flags,
            AddCarry | SubBorrow | CarryOut | BorrowOut | LessOut if second == Ty::I32 && !self.features.is_64_bit => {
                Action::Flags
            }
            FAdd | FSub | FMul | FDiv | FSqrt | FNeg | FAbs | FExtend | FNarrow => Action::Legal,
            SIntToFloat | FloatToSInt => Action::Custom,
            UIntToFloat | FloatToUInt if self.features.is_64_bit && (ty == Ty::I32 || second == Ty::I32) => {
                Action::Promote(Ty::I64)
            }
            Mul | SDiv | UDiv | SRem | URem if !self.features.has_multiplier => Action::Libcall,
            Add | Sub | And | Or | Xor | Mul | SDiv | UDiv | ZExt | SExt | AnyExt | Trunc => Action::Legal,
            MulHighS | MulHighU => Action::legal_if(ty == Ty::I32 && self.features.has_multiplier),
            Shl | LShr | AShr if second != Ty::I32 => Action::Retype(Ty::I32),
            Shl | LShr | AShr => Action::Legal,
            SExtInReg => Action::legal_if(query.imm == 32),
            Ctpop if self.features.has_popc && ty != second => Action::Retype(second),
            Ctpop => Action::legal_if(self.features.has_popc),
            _ => Action::Expand,
        }
    }

    fn allows_access(&self, memory: Memory) -> bool {
        memory.align >= memory.ty.bytes().into()
            && (memory.ty.is_float() || memory.ty.size() <= self.features.word().size())
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let value = e.args[0];
        Some(match e.op {
            Op::SIntToFloat => value.bitcast(Ty::float(value.bits())).convert(node::FROM_INTEGER, e.ty),
            Op::FloatToSInt => value.convert(node::TO_INTEGER, Ty::float(e.ty.bits())).bitcast(e.ty),
            _ => e.builder.undef(Ty::VOID),
        })
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }

    fn pointer_type(&self) -> Ty {
        self.features.word()
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        let name = match name {
            "__mulsi3" => ".umul",
            "__divsi3" => ".div",
            "__udivsi3" => ".udiv",
            "__modsi3" => ".rem",
            "__umodsi3" => ".urem",
            _ => name,
        };
        (self.features.has_floats.then(|| call_for_quads(&self.convention, name, result, args)).flatten())
            .unwrap_or_else(|| abi::call_runtime(b, &self.convention, name, result, args))
    }

    fn stack_align(&self) -> u32 {
        2 * self.features.word().bytes()
    }

    fn is_big_endian(&self) -> bool {
        true
    }
}
