//! Floating-point instructions and intrinsics. Nodes carry no fast-math flags, so what those allow is done here.

use litdiff_ir::{self as ir, BinaryOp, Flags, FloatPredicate, InstKind, Intrinsic};
use smallvec::smallvec;

use super::{FunctionBuilder, Result, significand};
use crate::Ty;
use crate::dag::{Cond, Memory, Op, Value, Values};
use crate::legalize::runtime::call_math;

impl<'b> FunctionBuilder<'b> {
    pub(super) fn float_arithmetic(
        &self,
        op: Op,
        flags: Flags,
        operands: [(ir::Value, Value<'b>); 2],
    ) -> Result<Value<'b>> {
        let [(lhs, x), (rhs, y)] = operands;
        if matches!(op, Op::FAdd | Op::FSub) && flags.contains(Flags::CONTRACT) && has_fma(x) {
            let signed = |value: Value<'b>| if op == Op::FSub { value.unary(Op::FNeg) } else { value };
            if let Some([first, second]) = self.contractible(lhs)? {
                return Ok(fma(first, second, signed(y)));
            }
            if let Some([first, second]) = self.contractible(rhs)? {
                return Ok(fma(signed(first), second, x));
            }
        }
        if op == Op::FRem && !self.b.legality.has_runtime_library() && !(x.is_constant() && y.is_constant()) {
            return Ok(significand::remainder(x, y));
        }
        Ok(with_liberties(op, flags, x, y)
            .or_else(|| approximate(op, flags, &[x, y]))
            .unwrap_or_else(|| x.binary(op, y)))
    }

    /// The factors of a product that may be fused into its only user.
    fn contractible(&self, product: ir::Value) -> Result<Option<[Value<'b>; 2]>> {
        let ir::Value::Inst(id) = product else { return Ok(None) };
        let inst = &self.source.function.insts[id];
        Ok(match inst.kind {
            _ if self.uses[id] > 1 => None,
            InstKind::FNeg(negated) => self.contractible(negated)?.map(|[x, y]| [x.unary(Op::FNeg), y]),
            InstKind::Binary { op: BinaryOp::FMul, .. } if inst.flags.contains(Flags::CONTRACT) => {
                self.value(product)?.of(Op::FMul)
            }
            _ => None,
        })
    }
}

fn has_fma(like: Value<'_>) -> bool {
    let ty = like.legality().final_type(like.ty());
    ty.is_float() && like.legality().supports(Op::Fma, ty) && like.legality().prefers_fma(ty.lane())
}

fn fma<'b>(x: Value<'b>, y: Value<'b>, addend: Value<'b>) -> Value<'b> {
    x.builder().node(Op::Fma, x.ty(), &[x, y, addend], 0)
}

/// The target's estimate for each lane, if `afn` allows one.
fn approximate<'b>(op: Op, flags: Flags, args: &[Value<'b>]) -> Option<Value<'b>> {
    let (b, ty) = (args[0].builder(), args[0].ty());
    if !flags.contains(Flags::AFN) {
        return None;
    } else if !ty.is_vector() {
        return b.legality.approximate(op, args);
    }
    let lane = |index| b.legality.approximate(op, &args.iter().map(|arg| arg.lane(index)).collect::<Values>());
    let lanes: Values = (0..ty.lanes()).map(lane).collect::<Option<_>>()?;
    Some(b.vector(ty, |index| lanes[index as usize]))
}

/// What the flags let an operation become.
fn with_liberties<'b>(op: Op, flags: Flags, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let (x, y) = if x.is_constant() && matches!(op, Op::FAdd | Op::FMul) { (y, x) } else { (x, y) };
    let may_regroup = flags.contains(Flags::REASSOC | Flags::NSZ);
    let has_constant = |op| x.of(op).filter(|[_, constant]| constant.is_constant() && y.is_constant());
    Some(match op {
        Op::FAdd | Op::FSub if y.float() == Some(0.0) && flags.contains(Flags::NSZ) => x,
        Op::FSub if x.float() == Some(0.0) && flags.contains(Flags::NSZ) => y.unary(Op::FNeg),
        Op::FSub if x == y && flags.contains(Flags::NNAN) => x.like(0),
        Op::FMul if y.float() == Some(0.0) && flags.contains(Flags::NNAN | Flags::NSZ) => x.like(0),
        Op::FDiv if y.float().is_some_and(f64::is_normal) && flags.contains(Flags::ARCP) => x.binary(
            Op::FMul,
            Some(y.like(1).binary(op, y)).filter(|inverse| inverse.float().is_some_and(f64::is_normal))?,
        ),
        Op::FAdd | Op::FMul if may_regroup && let Some([inner, constant]) = has_constant(op) => {
            inner.binary(op, constant.binary(op, y))
        }
        Op::FSub if may_regroup && let Some(terms) = x.of::<2>(Op::FAdd) => {
            terms[1 - terms.iter().position(|&term| term == y)?]
        }
        Op::FAdd | Op::FSub if may_regroup && flags.contains(Flags::NNAN) => {
            let ((base, first), (other, second)) = (as_multiple(x), as_multiple(y));
            let factor = first.binary(op, second);
            match factor.float().filter(|_| base == other && (x != y || x != base))? {
                0.0 => x.like(0),
                _ => base.binary(Op::FMul, factor),
            }
        }
        _ => return None,
    })
}

/// A value and a constant whose product this is.
fn as_multiple(value: Value<'_>) -> (Value<'_>, Value<'_>) {
    match value.op() {
        Op::FMul if value.arg(1).is_constant() => (value.arg(0), value.arg(1)),
        Op::FAdd if value.arg(0) == value.arg(1) => (value.arg(0), value.like(2)),
        Op::FNeg => (value.arg(0), value.like(-1)),
        _ => (value, value.like(1)),
    }
}

pub(super) fn compare<'b>(predicate: FloatPredicate, flags: Flags, x: Value<'b>, y: Value<'b>) -> Value<'b> {
    use FloatPredicate::*;
    let has_no_nan = flags.contains(Flags::NNAN);
    let truth = |truth| x.builder().boolean(x.ty().with_bits(1), truth);
    let cond = match predicate {
        False | True => return truth(predicate == True),
        Ord | Uno if has_no_nan => return truth(predicate == Ord),
        One if has_no_nan => Cond::FUNe,
        Ueq if has_no_nan => Cond::FOEq,
        Ult if has_no_nan => Cond::FOLt,
        Ule if has_no_nan => Cond::FOLe,
        Ugt if has_no_nan => Cond::FOGt,
        Uge if has_no_nan => Cond::FOGe,
        Oeq => Cond::FOEq,
        Ogt => Cond::FOGt,
        Oge => Cond::FOGe,
        Olt => Cond::FOLt,
        Ole => Cond::FOLe,
        One => Cond::FONe,
        Ord => Cond::FOrd,
        Uno => Cond::FUno,
        Ueq => Cond::FUEq,
        Ugt => Cond::FUGt,
        Uge => Cond::FUGe,
        Ult => Cond::FULt,
        Ule => Cond::FULe,
        Une => Cond::FUNe,
    };
    x.compare(cond, y)
}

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
