//! The legality table.

use litdiff_codegen::Ty;
use litdiff_codegen::abi::call_runtime;
use litdiff_codegen::dag::{Builder, Cond, Expr, Memory, Op, OpInfo, Value};
use litdiff_codegen::legalize::{Action, Legality, Query, TypeAction, VectorUnit};

use crate::features::Features;
use crate::subtarget::{Subtarget, is_mask};
use crate::{X86Target, abi, tables};

/// The address spaces from here on name segments, or have shorter pointers.
const FIRST_SEGMENT: u16 = 256;

impl Legality for X86Target<'_> {
    fn legal_types(&self) -> &[Ty] {
        &self.types
    }

    fn vector_unit(&self) -> VectorUnit {
        if self.subtarget.widest == 0 { VectorUnit::None } else { VectorUnit::AddsLanes }
    }

    /// Truth values that no mask register holds fill the lanes of a vector.
    fn own_type_action(&self, ty: Ty) -> Option<TypeAction> {
        let fits = is_mask(ty) && ty.lanes().is_power_of_two() && (2..=self.subtarget.widest / 8).contains(&ty.lanes());
        fits.then(|| TypeAction::Promote(ty.with_bits((128 / ty.lanes()).max(8))))
    }

    fn action(&self, query: Query) -> Action {
        self.subtarget.action(query)
    }

    fn allows_access(&self, memory: Memory) -> bool {
        memory.address_space < FIRST_SEGMENT
    }

    fn lower<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        if e.op == Op::Address { abi::symbol_address(e, self.source) } else { self.subtarget.lower(e) }
    }

    fn lower_types<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        self.subtarget.lower_types(e)
    }

    fn combine<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        self.subtarget.combine(e)
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        tables::NODES
    }

    fn quad_suffix(&self) -> &'static str {
        "f128"
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        call_runtime(b, &self.convention, name, result, args)
    }
}

fn legal_or(is_legal: bool, otherwise: Action) -> Action {
    if is_legal { Action::Legal } else { otherwise }
}

fn custom_or_expand(is_custom: bool) -> Action {
    if is_custom { Action::Custom } else { Action::Expand }
}

/// Whether SSE computes with such floats.
pub(crate) fn is_native(ty: Ty) -> bool {
    matches!(ty.lane(), Ty::F32 | Ty::F64)
}

impl Subtarget {
    fn action(self, query: Query) -> Action {
        use Action::*;
        use Op::*;
        let Query { op, ty, second, .. } = query;
        match op {
            Constant | FConstant | Undef | Argument | Param | Freeze | AssertZExt | AssertSExt => Legal,
            InRegister | CallResult | Call | TailCall | Return | BranchTo | StackPointer | SetStackPointer => Legal,
            Trap | DebugTrap | Fence | Prefetch | FlagSelect | FlagBranch => Legal,
            // These are made only in the types that have patterns.
            Target(_) => Expand,
            AtomicLoad | AtomicStore | AtomicSwap | AtomicCompareSwap | AtomicAdd | AtomicSub | AtomicAnd
            | AtomicOr | AtomicXor => legal_or(ty.is_int() && !ty.is_vector() && ty == second, Expand),
            Address => Custom,
            BranchIf => Flags,
            Select if is_native(ty) && !ty.is_vector() => Custom,
            Select => Flags,
            _ if is_mask(ty) || is_mask(second) && op != VSelect => self.mask_action(query),
            Load | Store if ty.is_vector() || ty.is_float() => match ty {
                _ if second != ty => Expand,
                Ty::F16 if op == Store => Custom,
                _ => Legal,
            },
            Bitcast => match ty.size() {
                16 => Custom,
                _ => Legal,
            },
            BuildVector | Splat | FirstLane | Shuffle | InsertLane | ExtractLane | VSelect | SignBits => Custom,
            Concat | ExtractPart => Legal,
            FExtend | FNarrow | SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt => self.conversion_action(query),
            _ if ty.is_float() || second.is_float() => self.float_action(query),
            _ if ty.is_vector() || second.is_vector() => self.vector_action(query),
            _ => self.scalar_action(query),
        }
    }

    fn scalar_action(self, Query { op, ty, second, imm, constant }: Query) -> Action {
        use Action::*;
        use Op::*;
        let is_in_range = constant.is_none_or(|amount| (0..ty.bits().into()).contains(&amount));
        match op {
            Mul => legal_or(constant.is_none() || self.is_for_size, Custom),
            Load | Store | Add | Sub | And | Or | Xor | ZExt | SExt | AnyExt | Trunc => Legal,
            CompareFlags | AddFlags | AndFlags | Adc | Sbb | AdcFlags | SbbFlags => Legal,
            UAddO | SAddO | SSubO | AddCarry | SubBorrow | CarryOut | BorrowOut | LessOut => Flags,
            FlagValue => legal_or(ty == Ty::I8, Custom),
            SetCC => Custom,
            SMulO | UMulO => custom_or_expand(second != Ty::I8),
            Abs => custom_or_expand(ty != Ty::I8),
            SExtInReg => legal_or(matches!(imm, 8 | 16 | 32), custom_or_expand(imm == 1)),
            AbdS | AbdU => Custom,
            MulHighS | MulHighU => legal_or(ty == Ty::I64, Expand),
            BSwap => legal_or(ty != Ty::I8, Expand),

            SDiv | UDiv | SRem | URem if constant.is_some_and(|divisor| divisor != 0) => Expand,
            SDiv | UDiv | SRem | URem => legal_or(ty.bits() >= 32, Promote(Ty::I32)),

            FShl | FShr if ty.bits() < 32 => Expand,
            _ if op.has_amount() && second != Ty::I32 => Retype(Ty::I32),
            Shl | LShr | AShr => Legal,
            RotL | RotR | FShl | FShr => legal_or(is_in_range, Custom),

            Ctpop if !self.has(Features::POPCNT) => Expand,
            _ if op.is_bit_count() && second.bits() < 32 => Promote(Ty::I32),
            _ if op.is_bit_count() && ty != second => Retype(second),
            Ctpop | Cttz | CttzZeroUndef => Legal,
            Ctlz | CtlzZeroUndef => legal_or(self.has(Features::LZCNT), Custom),
            _ => Expand,
        }
    }

    fn float_action(self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Action::*;
        use Op::*;
        if !is_native(second) {
            if ty.is_vector() && matches!(op, FNeg | FAbs | FCopySign) {
                return Custom;
            }
            let computes = matches!(op, FAdd | FSub | FMul | FDiv | FSqrt | FSetCC);
            let has_singles = second.lane() == Ty::F16 && second.is_vector() && self.has(Features::F16C);
            return if computes && has_singles { Promote(second.with_lane(Ty::F32)) } else { Expand };
        }
        match op {
            FAdd | FSub | FMul | FDiv | FSqrt | FNeg | FAbs | FCompareFlags => Legal,
            Fma => legal_or(self.has(Features::FMA), Expand),
            FCopySign | FMinNum | FMaxNum | FMinimum | FMaximum => Custom,
            FRound => Expand,
            FFloor | FCeil | FTrunc | FRoundEven | FRint | FNearbyInt => custom_or_expand(self.has(Features::SSE41)),
            FSetCC if !ty.is_vector() => match Cond::decode(imm) {
                Cond::FOLt | Cond::FOLe | Cond::FUGt | Cond::FUGe => Custom,
                _ => Flags,
            },
            FSetCC if ty != second.as_int() || ty.size() == 512 => Custom,
            FSetCC => {
                legal_or(self.has(Features::AVX) || !matches!(Cond::decode(imm), Cond::FONe | Cond::FUEq), Custom)
            }
            _ => Expand,
        }
    }

    fn conversion_action(self, Query { op, ty, second, .. }: Query) -> Action {
        use Action::*;
        use Op::*;
        if matches!(op, FExtend | FNarrow) {
            return match (ty.lane(), second.lane()) {
                (Ty::F32, Ty::F64) | (Ty::F64, Ty::F32) => Legal,
                (Ty::F32 | Ty::F64, Ty::F16) | (Ty::F16, Ty::F32) => custom_or_expand(self.has(Features::F16C)),
                _ => Expand,
            };
        }
        let (float, int) = if ty.is_float() { (ty, second) } else { (second, ty) };
        let is_signed = matches!(op, SIntToFloat | FloatToSInt);
        // Without VL, the 512-bit instruction serves only where both sides have one size.
        let has_size = ty.size() == second.size() || ty.size().max(second.size()) == 512 || self.has(Features::VL);
        match int.bits() {
            _ if !is_native(float) => Expand,
            ..32 => Custom,
            _ if !ty.is_vector() => legal_or(is_signed || self.has(Features::AVX512), Custom),
            32 => legal_or(is_signed || self.has(Features::AVX512) && has_size, Custom),
            _ => legal_or(self.has(Features::DQ) && has_size, Custom),
        }
    }

    fn vector_action(self, Query { op, ty, second, imm, constant }: Query) -> Action {
        use Action::*;
        use Op::*;
        let (bits, has) = (ty.bits(), |feature| self.has(feature));
        let fits_in_dwords = 32 * ty.lanes() <= self.widest;
        match op {
            And | Or | Xor => Legal,
            ZExt | SExt => legal_or(self.has_integers(ty), Custom),
            AnyExt | ZExtLow | SExtLow | Trunc | SetCC | BSwap => Custom,
            ReduceAdd => custom_or_expand(second.bits() == 8),
            ExtractAt | InsertAt => Expand,
            _ if !ty.is_vector() => Expand,
            _ if op.is_bit_count() && ty != second => Retype(second),
            _ if op.has_amount() && ty != second => Retype(ty),
            _ if !self.has_integers(ty) => Narrow,

            Add | Sub => Legal,
            SAddSat | UAddSat | SSubSat | USubSat | AvgCeilU => legal_or(bits <= 16, Expand),
            Mul => {
                legal_or(bits == 16 || bits == 32 && has(Features::SSE41) || bits == 64 && has(Features::DQ), Custom)
            }
            MulHighS | MulHighU => legal_or(bits == 16, custom_or_expand(bits < 64)),
            SMin | SMax | UMin | UMax | Abs if bits == 64 => legal_or(has(Features::AVX512), Expand),
            SMin | SMax => legal_or(bits == 16 || has(Features::SSE41), Expand),
            UMin | UMax => legal_or(bits == 8 || has(Features::SSE41), custom_or_expand(bits == 16)),
            Abs => legal_or(has(Features::SSSE3), custom_or_expand(bits == 8)),

            Shl | LShr | AShr => legal_or(self.has_shift(op, ty, constant.is_some()), Custom),
            RotL | RotR if bits < 32 || !has(Features::AVX512) => Expand,
            RotL | RotR => legal_or(constant.is_none_or(|amount| (0..bits.into()).contains(&amount)), Custom),
            SExtInReg if bits == 64 && imm <= 32 && !has(Features::AVX512) => Custom,

            Ctpop if bits < 32 && has(Features::VPOPCNTDQ) && fits_in_dwords => Promote(Ty::I32),
            Ctlz | CtlzZeroUndef if bits < 32 && has(Features::CD) && fits_in_dwords => Promote(Ty::I32),
            Ctpop => {
                legal_or(bits >= 32 && has(Features::VPOPCNTDQ), custom_or_expand(bits > 8 || has(Features::SSSE3)))
            }
            Ctlz | CtlzZeroUndef => legal_or(bits >= 32 && has(Features::CD), custom_or_expand(has(Features::SSSE3))),
            BitReverse => custom_or_expand(bits == 8 && has(Features::SSSE3)),
            _ => Expand,
        }
    }

    /// Whether one instruction shifts such lanes by a constant that all share, or else each by its own amount.
    pub(crate) fn has_shift(self, op: Op, ty: Ty, is_constant: bool) -> bool {
        match ty.bits() {
            8 => false,
            64 if op == Op::AShr => self.has(Features::AVX512),
            _ if is_constant => true,
            16 => self.has(Features::BW),
            _ => self.has(Features::AVX2),
        }
    }

    /// For an operation that gives a mask, or whose first operand is one.
    fn mask_action(self, Query { op, ty, second, imm, .. }: Query) -> Action {
        use Action::*;
        use Op::*;
        match op {
            And | Or | Xor => Legal,
            SetCC if is_mask(second) => Promote(second.with_bits((128 / second.lanes()).max(8))),
            SetCC => legal_or(second.is_int() && self.has_evex(second), Custom),
            FSetCC if is_native(second) => Legal,
            FSetCC => self.float_action(Query { op, ty, second, imm, constant: None }),
            SExt => legal_or(self.has_evex(ty), Custom),
            Concat => legal_or(ty.lanes() >= 16, Custom),
            ExtractPart => Legal,
            _ if op.reduced().is_some() => Custom,
            Load | Store | Bitcast | ZExt | AnyExt | Trunc | VSelect | Add | Sub | Mul | SignBits => Custom,
            BuildVector | Splat | FirstLane | Shuffle | InsertLane | ExtractLane => Custom,
            _ => Expand,
        }
    }
}
