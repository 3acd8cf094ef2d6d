//! Instructions without effects, which constant expressions share.

use litdiff_ir::{self as ir, BinaryOp, CastOp, ConstKind, Flags, InstKind, IntPredicate, TypeId};

use super::{FunctionBuilder, Result, division, floats, one};
use crate::Unsupported;
use crate::dag::{Cond, Op, Value, Values};

impl<'b> FunctionBuilder<'b> {
    pub(super) fn computation(&self, kind: &InstKind, flags: Flags, result: TypeId) -> Result<Values<'b>> {
        let ty = || self.source.ty(result);
        let index_of = |index| self.value(index).map(|index| index.zext(self.b.legality.pointer_type()));
        let is_poison = |value: ir::Value| {
            value.as_const().is_some_and(|id| matches!(self.source.module.constants[id].kind, ConstKind::Poison))
        };
        Ok(one(match *kind {
            InstKind::Binary { lhs, rhs, .. } | InstKind::ICmp { lhs, rhs, .. } | InstKind::FCmp { lhs, rhs, .. }
                if is_poison(lhs) || is_poison(rhs) =>
            {
                self.b.undef(ty()?)
            }
            InstKind::Cast { value, .. } if is_poison(value) => self.b.undef(ty()?),
            InstKind::Binary { op, lhs, rhs } => match (operation(op), self.value(lhs)?, self.value(rhs)?) {
                (op, x, y) if x.ty().is_float() => self.float_arithmetic(op, flags, [(lhs, x), (rhs, y)])?,
                // An amount that changes in its new type was oversized, and gave poison.
                (op, x, y) if op.is_shift() => x.shift(op, y.zext(x.amount_type())),
                (op, x, y) if op.is_division() => division::divide(op, x, y, flags.contains(Flags::EXACT)),
                (op, x, y) => x.binary(op, y),
            },
            InstKind::FNeg(value) => self.value(value)?.unary(Op::FNeg),
            InstKind::Cast { op, value } => match (op, self.value(value)?, ty()?) {
                (CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr, x, ty) => {
                    x.zext(ty)
                }
                (CastOp::SExt, x, ty) => x.sext(ty),
                (CastOp::Bitcast, x, ty) => x.bitcast(ty),
                (CastOp::FpTrunc | CastOp::FpExt, x, ty) => x.to_format(ty),
                (CastOp::FpToSi, x, ty) => x.convert(Op::FloatToSInt, ty),
                (CastOp::FpToUi, x, ty) => x.convert(Op::FloatToUInt, ty),
                (CastOp::SiToFp, x, ty) => x.convert(Op::SIntToFloat, ty),
                (CastOp::UiToFp, x, ty) if flags.contains(Flags::NNEG) => x.convert(Op::SIntToFloat, ty),
                (CastOp::UiToFp, x, ty) => x.convert(Op::UIntToFloat, ty),
                (CastOp::AddrSpaceCast, x, _) => {
                    self.cast_address(x, self.address_space(self.type_of(value))?, result)?
                }
            },
            InstKind::FCmp { predicate, lhs, rhs } => {
                floats::compare(predicate, flags, self.value(lhs)?, self.value(rhs)?)
            }
            InstKind::ICmp { predicate, lhs, rhs } => self.value(lhs)?.compare(condition(predicate), self.value(rhs)?),
            InstKind::Select { condition, if_true, if_false } => {
                if let Some(min_max) = self.min_max(condition, if_true, if_false)? {
                    return Ok(one(min_max));
                }
                if self.source.is_leaf(result) {
                    return Ok(one(self.value(condition)?.select(self.value(if_true)?, self.value(if_false)?)));
                }
                let (condition, arms) =
                    (self.value(condition)?, self.leaves(if_true)?.into_iter().zip(self.leaves(if_false)?));
                return Ok(arms.map(|(then, otherwise)| condition.select(then, otherwise)).collect());
            }
            InstKind::Freeze(value) => {
                return Ok(self.leaves(value)?.iter().map(|leaf| leaf.unary(Op::Freeze)).collect());
            }
            InstKind::Gep { source, base, ref indices } => self.address(source, base, indices, ty()?)?,
            InstKind::ExtractElement { vector, index } => {
                self.b.node(Op::ExtractAt, ty()?, &[self.value(vector)?, index_of(index)?], 0)
            }
            InstKind::InsertElement { vector, element, index } => {
                let is_shared = matches!(vector, ir::Value::Inst(id) if self.uses[id] > 1);
                insert(self.value(vector)?, is_shared, self.value(element)?, index_of(index)?)
            }
            InstKind::ShuffleVector { lhs, rhs, ref mask } => {
                ty()?;
                self.value(lhs)?.pick_lanes(self.value(rhs)?, mask)
            }
            InstKind::ExtractValue { aggregate, ref indices } => {
                return Ok(self.leaves(aggregate)?[self.source.member_leaves(self.type_of(aggregate), indices)?].into());
            }
            InstKind::InsertValue { aggregate, element, ref indices } => {
                let mut leaves = self.leaves(aggregate)?;
                leaves[self.source.member_leaves(result, indices)?].copy_from_slice(&self.leaves(element)?);
                return Ok(leaves);
            }
            _ => return Err(Unsupported(format!("the instruction `{}`", kind.opcode()))),
        }))
    }

    /// A select between the operands of its own compare. If the compare has other uses, or the target would only
    /// expand the result again, forming it would gain nothing.
    fn min_max(&self, compare: ir::Value, if_true: ir::Value, if_false: ir::Value) -> Result<Option<Value<'b>>> {
        let ir::Value::Inst(id) = compare else { return Ok(None) };
        let InstKind::ICmp { predicate, lhs, rhs } = self.source.function.insts[id].kind else { return Ok(None) };
        let cond = match (if_true, if_false) {
            _ if self.uses[id] > 1 => return Ok(None),
            arms if arms == (lhs, rhs) => condition(predicate),
            arms if arms == (rhs, lhs) => condition(predicate).swapped(),
            _ => return Ok(None),
        };
        let op = match cond {
            Cond::Lt | Cond::Le => Op::SMin,
            Cond::Gt | Cond::Ge => Op::SMax,
            Cond::ULt | Cond::ULe => Op::UMin,
            Cond::UGt | Cond::UGe => Op::UMax,
            _ => return Ok(None),
        };
        let (legality, lhs, rhs) = (self.b.legality, self.value(lhs)?, self.value(rhs)?);
        Ok(legality.supports_in_the_end(op, lhs.ty()).then(|| lhs.binary(op, rhs)))
    }
}

/// A chain of insertions is one `BuildVector`, which the combiner then sees only when it is complete.
fn insert<'b>(vector: Value<'b>, is_shared: bool, new: Value<'b>, index: Value<'b>) -> Value<'b> {
    let (b, ty) = (vector.builder(), vector.ty());
    let is_open = matches!(vector.op(), Op::BuildVector | Op::Undef) && !is_shared;
    match index.unsigned_constant().filter(|&at| is_open && at < ty.lanes().into()) {
        Some(at) => b.vector(ty, |lane| if u64::from(lane) == at { new } else { vector.lane(lane) }),
        None => b.node(Op::InsertAt, ty, &[vector, new, index], 0),
    }
}

fn operation(op: BinaryOp) -> Op {
    match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::Mul => Op::Mul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::URem,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::Shl,
        BinaryOp::LShr => Op::LShr,
        BinaryOp::AShr => Op::AShr,
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
        BinaryOp::FAdd => Op::FAdd,
        BinaryOp::FSub => Op::FSub,
        BinaryOp::FMul => Op::FMul,
        BinaryOp::FDiv => Op::FDiv,
        BinaryOp::FRem => Op::FRem,
    }
}

fn condition(predicate: IntPredicate) -> Cond {
    match predicate {
        IntPredicate::Eq => Cond::Eq,
        IntPredicate::Ne => Cond::Ne,
        IntPredicate::Slt => Cond::Lt,
        IntPredicate::Sle => Cond::Le,
        IntPredicate::Sgt => Cond::Gt,
        IntPredicate::Sge => Cond::Ge,
        IntPredicate::Ult => Cond::ULt,
        IntPredicate::Ule => Cond::ULe,
        IntPredicate::Ugt => Cond::UGt,
        IntPredicate::Uge => Cond::UGe,
    }
}
