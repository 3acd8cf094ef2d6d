//! Floating-point intrinsics.

use litdiff_ir::{Flags, Intrinsic};
use smallvec::smallvec;

use super::floats::{approximate, has_fma};
use super::significand;
use crate::Ty;
use crate::dag::{Cond, Memory, Op, Value, Values};
use crate::legalize::runtime::call_math;

/// `None` unless it is an intrinsic on floats. `ty` is that of the first leaf of the result.
pub(super) fn intrinsic<'b>(intrinsic: Intrinsic, flags: Flags, ty: Ty, args: &[Value<'b>]) -> Option<Values<'b>> {
    use Intrinsic::*;
    let (x, b) = (args[0], args[0].builder());
    let has_no_nan = flags.contains(Flags::NNAN);
    let op = match intrinsic {
        Sqrt => Op::FSqrt,
        FAbs => Op::FAbs,
        CopySign => Op::FCopySign,
        Fma => Op::Fma,
        FMulAdd if has_fma(x) => Op::Fma,
        MinNum => Op::FMinNum,
        MaxNum => Op::FMaxNum,
        Minimum | MinimumNum if has_no_nan && flags.contains(Flags::NSZ) => Op::FMinNum,
        Maximum | MaximumNum if has_no_nan && flags.contains(Flags::NSZ) => Op::FMaxNum,
        Minimum => Op::FMinimum,
        Maximum => Op::FMaximum,
        MinimumNum => Op::FMinimumNum,
        MaximumNum => Op::FMaximumNum,
        Floor => Op::FFloor,
        Ceil => Op::FCeil,
        Trunc => Op::FTrunc,
        Rint => Op::FRint,
        NearbyInt => Op::FNearbyInt,
        Round => Op::FRound,
        RoundEven => Op::FRoundEven,
        Canonicalize => Op::FCanonicalize,
        FpToSiSat => Op::FloatToSIntSat,
        FpToUiSat => Op::FloatToUIntSat,
        _ => return compound(intrinsic, ty, args),
    };
    let is_simple = has_no_nan && !b.legality.is_legal(op, b.legality.final_type(ty));
    Some(smallvec![match op {
        Op::FMinNum if is_simple => x.compare(Cond::FOLt, args[1]).select(x, args[1]),
        Op::FMaxNum if is_simple => x.compare(Cond::FOGt, args[1]).select(x, args[1]),
        _ => approximate(op, flags, args).unwrap_or_else(|| b.node(op, ty, args, 0)),
    }])
}

/// The intrinsics that have no operation of their own.
fn compound<'b>(intrinsic: Intrinsic, ty: Ty, args: &[Value<'b>]) -> Option<Values<'b>> {
    use Intrinsic::*;
    let (x, b) = (args[0], args[0].builder());
    let library = |name: &str| each_lane(ty, args, |args| call_math(name, args[0].ty(), args));
    Some(smallvec![match intrinsic {
        FMulAdd => x.binary(Op::FMul, args[1]).binary(Op::FAdd, args[2]),
        ArithmeticFence => x.unary(Op::Freeze),
        LRound | LLRound => x.unary(Op::FRound).convert(Op::FloatToSInt, ty),
        LRint | LLRint => x.unary(Op::FRint).convert(Op::FloatToSInt, ty),
        ConvertToFp16 => x.to_format(Ty::F16).as_int(),
        ConvertFromFp16 => x.bitcast(Ty::F16).to_format(ty),
        IsFpClass => is_in_class(x, args[1].unsigned_constant()?),
        Pow | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | ASin | ACos | ATan | ATan2 | SinH | CosH
        | TanH => {
            library(intrinsic.keyword())
        }
        SinCos => return Some(smallvec![library("sin"), library("cos")]),
        PowI if let Some(power @ -1024..=1024) = args[1].constant() => to_the_power(x, power),
        PowI => each_lane(ty, args, |args| {
            let name = ["__powisf2", "__powidf2", "__powitf2"][args[0].bits() as usize / 64];
            b.legality.call_runtime(b, name, args[0].ty(), &[args[0], args[1].sext(Ty::I32)])
        }),
        Ldexp => each_lane(ty, args, |args| {
            let exponent = args[1].sext(Ty::int(args[1].bits().max(32)));
            let clamped = if exponent.bits() > 32 {
                exponent.binary(Op::SMin, i32::MAX).binary(Op::SMax, i32::MIN)
            } else {
                exponent
            };
            call_math("ldexp", args[0].ty(), &[args[0], clamped.resize(Ty::I32)])
        }),
        Modf => {
            let whole = x.unary(Op::FTrunc);
            let is_whole = x.compare(Cond::FOEq, whole);
            return Some(smallvec![
                is_whole.select(x.like(0), x.binary(Op::FSub, whole)).binary(Op::FCopySign, x),
                whole
            ]);
        }
        Frexp => {
            let (mut place, mut exponents) = (None, Values::new());
            let fraction = each_lane(ty, args, |args| {
                let (fraction, exponent) = if b.legality.has_runtime_library() {
                    let place = *place.get_or_insert_with(|| b.stack_temporary(4, 4));
                    (call_math("frexp", args[0].ty(), &[args[0], place]), place.load(Memory::new(Ty::I32, 4, 0)))
                } else {
                    significand::fraction_and_exponent(args[0])
                };
                exponents.push(exponent);
                fraction
            });
            let exponent =
                if ty.is_vector() { b.node(Op::BuildVector, ty.with_bits(32), &exponents, 0) } else { exponents[0] };
            return Some(smallvec![fraction, exponent]);
        }
        _ => return None,
    }])
}

/// Applies a function on scalars of at least single precision.
fn each_lane<'b>(ty: Ty, args: &[Value<'b>], mut function: impl FnMut(&[Value<'b>]) -> Value<'b>) -> Value<'b> {
    let mut lane = |index: u32| {
        let scalars = args.iter().map(|&arg| if arg.ty().is_vector() { arg.lane(index) } else { arg });
        let widened =
            |arg: Value<'b>| if arg.ty().is_float() && arg.bits() < 32 { arg.to_format(Ty::F32) } else { arg };
        function(&scalars.map(widened).collect::<Values>()).to_format(ty)
    };
    if ty.is_vector() { args[0].builder().vector(ty, lane) } else { lane(0) }
}

fn to_the_power(x: Value<'_>, power: i64) -> Value<'_> {
    let squares = std::iter::successors(Some(x), |square| Some(square.binary(Op::FMul, *square)));
    let factors = (0..11).zip(squares).filter(|&(bit, _)| power.abs() >> bit & 1 != 0).map(|(_, square)| square);
    let product = factors.reduce(|product, factor| product.binary(Op::FMul, factor)).unwrap_or(x.like(1));
    if power < 0 { x.like(1).binary(Op::FDiv, product) } else { product }
}

/// Each class of `llvm.is.fpclass` is a range of magnitudes, of one sign or of both.
fn is_in_class(x: Value<'_>, classes: u64) -> Value<'_> {
    let (b, ty) = (x.builder(), x.ty());
    let number = |bits: u128| b.float_bits(ty, bits).as_int();
    let (normal, infinity) = (1 << ty.fraction_bits(), ty.infinity());
    let bounds = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, 1 << (ty.bits() - 1)];
    // The bits for zeros, subnormal and normal numbers, infinities, and signalling and quiet NaNs.
    let [positive, negative] =
        [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]].map(|bits| bits.map(|bit| classes >> bit & 1 != 0));
    let (bits, mut truth) = (x.as_int(), b.boolean(ty.with_bits(1), false));
    let sides =
        [(bits & !bits.sign_bit(), [true, true]), (bits, [true, false]), (bits ^ bits.sign_bit(), [false, true])];
    for (magnitude, signs) in sides {
        let is_wanted = |class: usize| class < 6 && [positive[class], negative[class]] == signs;
        for first in (0..6).filter(|&class| is_wanted(class) && (class == 0 || !is_wanted(class - 1))) {
            let end = (first..).find(|&class| !is_wanted(class)).unwrap_or(6);
            truth = truth | (magnitude - number(bounds[first])).compare(Cond::ULt, number(bounds[end] - bounds[first]));
        }
    }
    truth
}
