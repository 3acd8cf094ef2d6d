//! Intrinsics that compute a value from their operands.

use litdiff_ir::{self as ir, Intrinsic};
use smallvec::smallvec;

use super::{FunctionBuilder, Result, division, float_intrinsics, vectors};
use crate::Ty;
use crate::dag::{Cond, Extension, Memory, Op, Value, Values};

impl<'b> FunctionBuilder<'b> {
    /// `None` if it is no such intrinsic.
    pub(super) fn value_intrinsic(
        &self,
        intrinsic: Intrinsic,
        call: &ir::Call,
        inst: &ir::Inst,
    ) -> Result<Option<Values<'b>>> {
        use Intrinsic::*;
        let leaves = self.source.leaves(inst.ty)?;
        let (b, ty) = (self.b, leaves.first().map_or(Ty::VOID, |leaf| leaf.0));
        match intrinsic {
            Other => return Ok(None),
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | Annotation
            | PtrAnnotation => {
                return self.leaves(call.args[0]).map(Some);
            }
            IsConstant => {
                let is_constant = self.leaves(call.args[0])?.iter().all(|leaf| leaf.is_constant());
                return Ok(Some(smallvec![b.boolean(ty, is_constant)]));
            }
            StepVector => return Ok(Some(smallvec![b.vector(ty, |lane| b.constant(ty.lane(), lane.into()))])),
            _ => {}
        }
        let args = match call.args.iter().map(|&arg| self.value(arg)).collect::<Result<Values>>() {
            Ok(args) if !args.is_empty() => args,
            _ => return Ok(None),
        };
        if let MaskedLoad | MaskedGather | MaskedExpandLoad | MaskedStore | MaskedScatter | MaskedCompressStore =
            intrinsic
        {
            let pointer = usize::from(ty == Ty::VOID);
            let align = self.source.module.attributes[call.attrs.param(pointer)].align().map_or(1, ir::Align::bytes);
            return Ok(vectors::masked(
                intrinsic,
                &args,
                Memory::new(ty, align, self.address_space(self.type_of(call.args[pointer]))?),
            ));
        }
        let mut values = with_overflow(intrinsic, &args)
            .or_else(|| integer(intrinsic, ty, &args).map(|value| smallvec![value]))
            .or_else(|| float_intrinsics::intrinsic(intrinsic, inst.flags, ty, &args))
            .or_else(|| vectors::intrinsic(intrinsic, inst.flags, ty, &args));
        if let (Frexp, Some(values)) = (intrinsic, &mut values) {
            values[1] = values[1].sext(leaves[1].0);
        }
        Ok(values)
    }
}

fn with_overflow<'b>(intrinsic: Intrinsic, args: &[Value<'b>]) -> Option<Values<'b>> {
    let (op, test) = match intrinsic {
        Intrinsic::SAddWithOverflow => (Op::Add, Op::SAddO),
        Intrinsic::UAddWithOverflow => (Op::Add, Op::UAddO),
        Intrinsic::SSubWithOverflow => (Op::Sub, Op::SSubO),
        Intrinsic::USubWithOverflow => return Some(smallvec![args[0] - args[1], args[0].compare(Cond::ULt, args[1])]),
        Intrinsic::SMulWithOverflow => (Op::Mul, Op::SMulO),
        Intrinsic::UMulWithOverflow => (Op::Mul, Op::UMulO),
        _ => return None,
    };
    Some(smallvec![args[0].binary(op, args[1]), args[0].overflows(test, args[1])])
}

fn integer<'b>(intrinsic: Intrinsic, ty: Ty, args: &[Value<'b>]) -> Option<Value<'b>> {
    use Intrinsic::*;
    let (x, b) = (args[0], args[0].builder());
    let binary = |op| x.binary(op, args[1]);
    let count = |plain, zero_undefined| x.unary(if args[1].constant() == Some(0) { plain } else { zero_undefined });
    // Only a power of two is sure to divide the range of a narrower amount.
    let amount = || if x.bits().is_power_of_two() { args[2].zext(x.amount_type()) } else { args[2] };
    Some(match intrinsic {
        SMin => binary(Op::SMin),
        SMax => binary(Op::SMax),
        UMin => binary(Op::UMin),
        UMax => binary(Op::UMax),
        SAddSat => binary(Op::SAddSat),
        UAddSat => binary(Op::UAddSat),
        SSubSat => binary(Op::SSubSat),
        USubSat => binary(Op::USubSat),
        Abs => x.unary(Op::Abs),
        BSwap => x.unary(Op::BSwap),
        BitReverse => x.unary(Op::BitReverse),
        CtPop => x.unary(Op::Ctpop),
        Ctlz => count(Op::Ctlz, Op::CtlzZeroUndef),
        Cttz => count(Op::Cttz, Op::CttzZeroUndef),
        Fshl if x == args[1] => x.shift(Op::RotL, amount()),
        Fshr if x == args[1] => x.shift(Op::RotR, amount()),
        Fshl => x.funnel(Op::FShl, args[1], amount()),
        Fshr => x.funnel(Op::FShr, args[1], amount()),
        SCmp | UCmp => {
            let less = if intrinsic == SCmp { Cond::Lt } else { Cond::ULt };
            let (is_less, is_greater) = (x.compare(less, args[1]), x.compare(less.swapped(), args[1]));
            if ty.is_vector() { is_less.sext(ty) - is_greater.sext(ty) } else { is_greater.zext(ty) - is_less.zext(ty) }
        }
        SShlSat | UShlSat => {
            let amount = args[1].zext(x.amount_type());
            let (back, limit) = match intrinsic {
                SShlSat => (Op::AShr, x.sign_mask() ^ !x.sign_bit()),
                _ => (Op::LShr, x.like(-1)),
            };
            x.shl(amount).shift(back, amount).compare(Cond::Eq, x).select(x.shl(amount), limit)
        }
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => {
            fixed_point(intrinsic, x, args[1], args[2].unsigned_constant().filter(|&scale| scale <= x.bits().into())?)
        }
        ClMul => (0..x.bits()).fold(x.like(0), |sum, bit| sum ^ (x * (args[1] & x.like(1).shl(bit)))),
        PtrMask if args[1].ty() == ty => binary(Op::And),
        ObjectSize => b.constant(ty, if args[1].constant() == Some(0) { -1 } else { 0 }),
        LoadRelative => x + (x + args[1].sext(ty)).load(Memory::new(Ty::I32, 4, 0)).sext(ty),
        _ => return None,
    })
}

/// Computes in twice the width, and rounds down.
fn fixed_point<'b>(intrinsic: Intrinsic, x: Value<'b>, y: Value<'b>, scale: u64) -> Value<'b> {
    use Intrinsic::*;
    let (ty, is_signed) = (x.ty(), matches!(intrinsic, SMulFix | SMulFixSat | SDivFix | SDivFixSat));
    let extension = if is_signed { Extension::Sign } else { Extension::Zero };
    let [x, y] = [x, y].map(|value| value.extend(extension, ty.with_bits(2 * ty.bits())));
    let exact = match intrinsic {
        SMulFix | SMulFixSat => (x * y).ashr(scale),
        UMulFix | UMulFixSat => (x * y).lshr(scale),
        UDivFix | UDivFixSat => division::divide(Op::UDiv, x.shl(scale), y, false),
        _ => {
            let quotient = division::divide(Op::SDiv, x.shl(scale), y, false);
            let was_rounded_up = (quotient * y).compare(Cond::Ne, x.shl(scale)) & (x ^ y).compare(Cond::Lt, 0);
            quotient + was_rounded_up.sext(x.ty())
        }
    };
    let greatest = x.builder().low_mask(x.ty(), ty.bits() - u32::from(is_signed));
    let clamped = match intrinsic {
        SMulFixSat | SDivFixSat => exact.binary(Op::SMin, greatest).binary(Op::SMax, !greatest),
        UMulFixSat | UDivFixSat => exact.binary(Op::UMin, greatest),
        _ => exact,
    };
    clamped.resize(ty)
}
