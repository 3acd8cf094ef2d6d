//! The legality table.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Expr, Memory, Op, OpInfo, Value};
use litdiff_codegen::legalize::{Action, Legality, Query, TypeAction};

use crate::lower::{combine, half, math, vectors};
use crate::processor::Generation;
use crate::registers::STACK_ALIGN;
use crate::{Subtarget, tables};

const V2I32: Ty = Ty::I32.vector(2);
const V4I32: Ty = Ty::I32.vector(4);
pub(crate) const V2I16: Ty = Ty::I16.vector(2);
const V2F16: Ty = Ty::F16.vector(2);

/// VI adds the 16-bit scalars, and GFX9 their pairs.
const TYPES: [Ty; 11] = [Ty::I1, Ty::I32, Ty::I64, Ty::F32, Ty::F64, V2I32, V4I32, Ty::I16, Ty::F16, V2I16, V2F16];

impl Legality for Subtarget<'_> {
    fn legal_types(&self) -> &[Ty] {
        match self.processor.generation {
            Generation::Si | Generation::Ci => &TYPES[..7],
            Generation::Vi => &TYPES[..9],
            Generation::Gfx9 => &TYPES,
        }
    }

    /// Floats are of no use in vectors of integers.
    fn own_type_action(&self, ty: Ty) -> Option<TypeAction> {
        (ty.is_float() && ty.lanes() > 1).then(|| match ty.lanes().next_power_of_two() {
            lanes if lanes == ty.lanes() => TypeAction::Split,
            lanes => TypeAction::Widen(ty.vector(lanes)),
        })
    }

    fn action(&self, query: Query) -> Action {
        use Action::*;
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Pair | High if ty.bits().max(second.bits()) < 64 => Custom,
            Constant | FConstant | Bitcast | Return | Call | DebugTrap | Address | Pair | High => Legal,
            Fence | AtomicLoad | AtomicStore => Custom,
            Trap if self.processor.is_hsa => Custom,
            Trap => Legal,
            AtomicCompareSwap => Custom,
            Select | BranchIf if second != Ty::I1 => Retype(Ty::I1),
            BranchIf => Legal,
            Load | Store | Select if ty.is_float() && !ty.is_vector() => Reinterpret(ty.as_int()),
            Load | Store | Select | And | Or | Xor if ty.is_vector() && ty.size() == 32 => Reinterpret(Ty::I32),
            Load | Store if ty.bits() < 32 => Promote(Ty::I32),
            Load | Store if ty == Ty::I64 && second != ty => Narrow,
            Load | Store => Legal,
            BuildVector => Legal,
            ExtractLane => Action::legal_if(ty == second.lane()),
            Concat | InsertLane | ExtractPart | Shuffle | Splat | FirstLane | ExtractAt | InsertAt => Expand,
            _ if op.info(tables::NODES).side_effect || matches!(op, Target(_) | StackPointer) => Expand,
            _ if ty.is_vector() || second.is_vector() => vector_action(query),
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ => self.integer_action(query),
        }
    }

    fn allows_access(&self, memory: Memory) -> bool {
        self.can_access(memory)
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        self.lower_custom(e)
    }

    fn lower_types<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        half::lower_conversion(e).or_else(|| vectors::lower(e, self.processor.is_legacy))
    }

    fn combine<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        combine::combine(self, e)
    }

    fn has_runtime_library(&self) -> bool {
        false
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        math::call(name, args, self.processor.mode.single_denormals != 0)
            .unwrap_or_else(|| b.refuse(result, format!("`{name}`, for which there is no library")))
    }

    fn approximate<'b>(&self, op: Op, args: &[Value<'b>]) -> Option<Value<'b>> {
        math::approximate(op, args)
    }

    /// Where `v_mad` serves, it is as fast as any fused operation.
    fn prefers_fma(&self, lane: Ty) -> bool {
        let mode = self.processor.mode;
        match lane {
            Ty::F32 => self.processor.has_fast_fma && mode.single_denormals != 0,
            Ty::F16 => mode.other_denormals != 0,
            _ => true,
        }
    }

    fn has_stack(&self) -> bool {
        false
    }

    /// A kernel's frame starts at 0.
    fn stack_align(&self) -> u32 {
        if self.processor.is_kernel { 1 << 16 } else { STACK_ALIGN }
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }
}

fn vector_action(Query { op, ty, second, .. }: Query) -> Action {
    use Op::*;
    match (op, ty) {
        (Add | Sub | Mul | SMin | SMax | UMin | UMax | Shl | LShr | AShr, V2I16) if second == ty => Action::Legal,
        (FAdd | FMul | Fma | FMinNum | FMaxNum, V2F16) => Action::Legal,
        (FNeg | FAbs | FCopySign | FSub | FCanonicalize, V2F16) | (Abs, V2I16) => Action::Expand,
        _ if op.reduced().is_some() || !op.info(tables::NODES).lanewise && op != Select => Action::Expand,
        // Only a halving that ends in scalars lets the builder see what those support.
        (_, V2I32 | V4I32) if second == ty => Action::Narrow,
        _ => Action::Libcall,
    }
}

impl Subtarget<'_> {
    fn integer_action(&self, Query { op, ty, second, constant, .. }: Query) -> Action {
        use Action::*;
        use Op::*;
        match (op, ty, second) {
            (Ctlz | CtlzZeroUndef | Cttz | CttzZeroUndef | Ctpop, ..) => match (ty, second) {
                (_, Ty::I1 | Ty::I16) => Promote(Ty::I32),
                (Ty::I32, _) => Legal,
                _ => Retype(Ty::I32),
            },
            (SetCC, _, Ty::I1) => Promote(Ty::I32),
            (SetCC, Ty::I1, _) => Legal,
            (SetCC, ..) => Retype(Ty::I1),
            (_, _, Ty::I1 | Ty::I16) if op.is_predicate() => Promote(Ty::I32),
            _ if op.is_predicate() => Expand,
            (Trunc, Ty::I1, _) | (ZExt | SExt | AnyExt, Ty::I16 | Ty::I32, Ty::I1) => Custom,
            (Trunc, ..) | (ZExt | SExt | AnyExt, Ty::I32, _) | (And | Or | Xor, Ty::I1, _) => Legal,
            (Select | Add | Sub, Ty::I1, _) => Expand,
            (_, Ty::I1, _) => Promote(Ty::I32),
            (Shl | LShr | AShr, Ty::I16, Ty::I16) => Legal,
            _ if op.has_amount() && second != Ty::I32 => Retype(Ty::I32),
            (UDiv | SDiv | URem | SRem, Ty::I16, _) => Promote(Ty::I32),
            (UDiv | SDiv | URem | SRem, ..) => Custom,
            (Shl | LShr | AShr, Ty::I64, _) if constant.is_some_and(|amount| amount >= 32) => Narrow,
            (Add | Sub | Shl | LShr | AShr, ..) => Legal,
            (SMin | SMax | UMin | UMax | Abs, Ty::I64, _) | (MulHighS | MulHighU, Ty::I64, _) => Expand,
            (_, Ty::I64, _) if is_halved(op) => Narrow,
            (Mul | And | Or | Xor | Select | SExtInReg | SMin | SMax | UMin | UMax | Abs, ..) => Legal,
            (MulHighS | MulHighU | FShr | BSwap | BitReverse, Ty::I32, _) => Legal,
            (MulHighS | MulHighU | BSwap | BitReverse, ..) => Promote(Ty::I32),
            _ => Expand,
        }
    }

    fn float_action(&self, Query { op, ty, second, .. }: Query) -> Action {
        use Action::*;
        use Op::*;
        let lacks_rounding = ty == Ty::F64 && self.processor.generation == Generation::Si;
        match (op, ty, second) {
            (FSetCC, Ty::I1, _) => Legal,
            (FSetCC, ..) => Retype(Ty::I1),
            (FExtend | FNarrow, ..) => Action::legal_if(ty == Ty::F32 || second == Ty::F32),
            (SIntToFloat | UIntToFloat, _, Ty::I1) => Custom,
            (SIntToFloat | UIntToFloat, Ty::F16, _) => Action::legal_if(second == Ty::I16),
            (FloatToSInt | FloatToUInt, _, Ty::F16) => Action::legal_if(ty == Ty::I16),
            (SIntToFloat | UIntToFloat, _, Ty::I64) | (FloatToSInt | FloatToUInt, Ty::I64, _) => Custom,
            (SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt, ..) => {
                Action::legal_if(ty == Ty::I32 || second == Ty::I32)
            }
            (FAdd | FMul | Fma | FMinNum | FMaxNum, ..) => Legal,
            (FMinimum | FMaximum | FMinimumNum | FMaximumNum, ..) => Custom,
            (FSub, ..) => Action::legal_if(ty != Ty::F64),
            (FDiv, ..) => Action::legal_if(ty != Ty::F16),
            (FSqrt, Ty::F32 | Ty::F64, _) => Custom,
            (FTrunc | FFloor | FCeil | FRint | FNearbyInt | FRoundEven, ..) if lacks_rounding => Custom,
            (FTrunc | FFloor | FCeil | FRint | FNearbyInt | FRoundEven, ..) => Legal,
            _ => Expand,
        }
    }
}

/// Whether the halves of 64 bits can be computed apart.
fn is_halved(op: Op) -> bool {
    use Op::*;
    matches!(op, Mul | And | Or | Xor | Select | SExtInReg | ZExt | SExt | AnyExt | BSwap | BitReverse)
        || op.has_amount()
}
