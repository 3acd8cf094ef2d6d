//! The types and operations that the instructions cover.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Memory, Op, OpInfo, Scope, Value};
use litdiff_codegen::legalize::{Action, Legality, Query};
use litdiff_ir::Ordering;

use crate::space::{CONSTANT, GENERIC, GLOBAL, LOCAL, PARAM, SHARED};
use crate::{Subtarget, print, statement, tables};

const TYPES: [Ty; 7] = [Ty::I1, Ty::I16, Ty::I32, Ty::I64, Ty::F16, Ty::F32, Ty::F64];

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        &TYPES
    }

    fn action(&self, query: Query) -> Action {
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Constant | FConstant | Address | Bitcast | Return | Trap | DebugTrap => Action::Legal,
            Load | Store if ty == Ty::I1 => Action::Promote(Ty::I16),
            Load | Store => Action::legal_if(ty == second || ty.is_int()),
            Fence | SetStackPointer => Action::Custom,
            Select | BranchIf if second != Ty::I1 => Action::Retype(Ty::I1),
            Select => Action::legal_if(ty != Ty::I1),
            BranchIf => Action::Legal,
            SetCC | FSetCC if ty != Ty::I1 => Action::Retype(Ty::I1),
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ => self.integer_action(query),
        }
    }

    fn has_runtime_library(&self) -> bool {
        false
    }

    fn allows_access(&self, memory: Memory) -> bool {
        matches!(memory.address_space, GENERIC | GLOBAL | SHARED | CONSTANT | LOCAL | PARAM)
            && memory.align >= memory.ty.bytes().into()
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        Some(match (e.op, e.args) {
            (Op::SetStackPointer, _) => {
                e.builder.refuse(e.ty, "`alloca` of a variable size, or outside the entry block")
            }
            (Op::Trunc, &[value]) => (value & 1).compare(Cond::Ne, 0),
            // The subtraction is done in the count's own width, where a user that extends it finds it.
            (Op::Ctlz | Op::CtlzZeroUndef, &[short]) => {
                (short.zext(Ty::I32).unary(Op::Ctlz) - 16).assume_extended(Extension::Zero, 5).zext(e.ty)
            }
            (Op::Cttz | Op::CttzZeroUndef, &[value]) => ((value - 1) & !value).convert(Op::Ctpop, e.ty),
            _ => statement(e.builder, &self.fence(e.memory())),
        })
    }

    fn has_stack(&self) -> bool {
        false
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }
}

impl Subtarget<'_> {
    fn fence(&self, memory: Memory) -> String {
        match (memory.ordering, memory.scope) {
            (None, _) => "// fence".into(),
            (Some(ordering), scope) if self.processor.has_scopes() => {
                format!("fence.{}{};", if ordering == Ordering::SeqCst { "sc" } else { "acq_rel" }, print::scope(scope))
            }
            (_, Scope::System) => "membar.sys;".into(),
            (_, Scope::Device | Scope::Cluster) => "membar.gl;".into(),
            _ => "membar.cta;".into(),
        }
    }

    fn integer_action(&self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Op::*;
        match op {
            Trunc if ty == Ty::I1 => Action::Custom,
            ZExt | SExt | AnyExt | Trunc => Action::Legal,
            SetCC if second == Ty::I1 => Action::Promote(Ty::I16),
            SetCC | And | Or | Xor => Action::Legal,
            Ctlz | CtlzZeroUndef if second == Ty::I16 => Action::Custom,
            _ if op.is_bit_count() && second.bits() < 32 => Action::Promote(Ty::I32),
            _ if op.is_bit_count() && ty != Ty::I32 => Action::Retype(Ty::I32),
            Ctlz | CtlzZeroUndef | Ctpop => Action::Legal,
            Cttz | CttzZeroUndef => Action::Custom,
            Add | Sub if ty == Ty::I1 => Action::Expand,
            _ if ty == Ty::I1 && !op.is_predicate() || op.is_predicate() && second == Ty::I1 => {
                Action::Promote(Ty::I16)
            }
            Add | Sub | Mul | MulHighS | MulHighU | SDiv | UDiv | SRem | URem | SMin | SMax | UMin | UMax | Abs => {
                Action::Legal
            }
            _ if op.has_amount() && second != Ty::I32 => Action::Retype(Ty::I32),
            Shl | LShr | AShr => Action::Legal,
            FShl | FShr | RotL | RotR => Action::legal_if(ty == Ty::I32 && self.processor.has_funnel_shifts()),
            SExtInReg => Action::legal_if(matches!(imm, 8 | 16 | 32)),
            BitReverse if ty == Ty::I16 => Action::Promote(Ty::I32),
            BitReverse => Action::Legal,
            BSwap if ty == Ty::I64 => Action::Narrow,
            BSwap => Action::legal_if(ty == Ty::I32),
            _ => Action::Expand,
        }
    }

    fn float_action(&self, Query { op, ty, second, .. }: Query) -> Action {
        use Op::*;
        let (is_half, sm) = (ty == Ty::F16 || second == Ty::F16, self.processor.sm);
        match op {
            _ if op != FSetCC && (ty == Ty::I1 || second == Ty::I1) => Action::Promote(Ty::I16),
            FExtend | FNarrow | SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt => Action::Legal,
            // The other conversions do not give 0 for a NaN.
            FloatToSIntSat | FloatToUIntSat => Action::legal_if(ty != Ty::I64 && second != Ty::F64),
            FFloor | FCeil | FTrunc | FRoundEven | FRint | FNearbyInt => Action::Legal,
            FAdd | FSub | FMul | Fma | FSetCC => Action::legal_if(!is_half || self.processor.has_half_arithmetic()),
            FMinNum | FMaxNum => Action::legal_if(!is_half || sm >= 80),
            FMinimum | FMaximum => Action::legal_if(ty != Ty::F64 && sm >= 80),
            FDiv | FSqrt | FNeg | FAbs | FCopySign => Action::legal_if(!is_half),
            FRound if !is_half => Action::Expand,
            _ => Action::Expand,
        }
    }
}
