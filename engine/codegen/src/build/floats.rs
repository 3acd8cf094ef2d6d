//! Floating-point instructions. Nodes carry no fast-math flags, so what those allow is done here.

use litdiff_ir::{self as ir, BinaryOp, Flags, FloatPredicate, InstKind};

use super::{FunctionBuilder, Result, significand};
use crate::dag::{Cond, Op, Value, Values};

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

pub(super) fn has_fma(like: Value<'_>) -> bool {
    let ty = like.legality().final_type(like.ty());
    ty.is_float() && like.legality().supports(Op::Fma, ty) && like.legality().prefers_fma(ty.lane())
}

fn fma<'b>(x: Value<'b>, y: Value<'b>, addend: Value<'b>) -> Value<'b> {
    x.builder().node(Op::Fma, x.ty(), &[x, y, addend], 0)
}

/// The target's estimate for each lane, if `afn` allows one.
pub(super) fn approximate<'b>(op: Op, flags: Flags, args: &[Value<'b>]) -> Option<Value<'b>> {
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
