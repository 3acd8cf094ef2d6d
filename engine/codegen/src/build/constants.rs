//! Constants.

use litdiff_ir::{self as ir, ConstKind};

use super::{FunctionBuilder, Result, one};
use crate::dag::{Base, Op, Value, Values};
use crate::{Ty, Unsupported};

impl<'b> FunctionBuilder<'b> {
    fn global_address(&self, id: ir::GlobalId) -> Result<Value<'b>> {
        let global = &self.source.module.globals[id];
        let address = match global.thread_local {
            Some(_) => self.target.thread_local_address(self.b, id).filter(|_| global.address_space == 0),
            None => self.target.global_address(self.b, id),
        };
        let kind = if global.thread_local.is_some() { "the thread-local " } else { "" };
        address.ok_or_else(|| Unsupported(format!("the address of {kind}@{}", global.name)))
    }

    fn label_address(&self, label: ir::ConstId) -> Result<Value<'b>> {
        self.target.convention().map(|_| self.b.address(Base::Label(label))).ok_or(Unsupported("`blockaddress`".into()))
    }

    pub(super) fn constant(&self, id: ir::ConstId) -> Result<Values<'b>> {
        let (b, constant) = (self.b, &self.source.module.constants[id]);
        let ty = || self.source.ty(constant.ty);
        let each_leaf = |make: &dyn Fn(Ty) -> Value<'b>| {
            Ok(self.source.leaves(constant.ty)?.iter().map(|&(ty, _)| make(ty)).collect())
        };
        if matches!(constant.kind, ConstKind::Bytes(_) | ConstKind::Aggregate(_)) {
            // This refuses one that is too large.
            self.source.leaves(constant.ty)?;
        }
        Ok(one(match &constant.kind {
            ConstKind::Int(int) => match int.to_i64() {
                Some(value) => b.constant(ty()?, value),
                None => b.wide_constant(ty()?, int.words()),
            },
            &ConstKind::Float(bits) => b.float_bits(ty()?, bits),
            ConstKind::Zero if self.source.is_leaf(constant.ty) => b.constant(ty()?, 0),
            ConstKind::Zero => return each_leaf(&|ty| b.constant(ty, 0)),
            ConstKind::Undef | ConstKind::Poison => return each_leaf(&|ty| b.undef(ty)),
            ConstKind::Bytes(bytes) => return Ok(bytes.iter().map(|&byte| b.constant(Ty::I8, byte.into())).collect()),
            ConstKind::Aggregate(members) => {
                let mut leaves = Values::new();
                for &member in members {
                    leaves.extend(self.constant(member)?);
                }
                if self.source.module.types.lanes(constant.ty).is_none() {
                    return Ok(leaves);
                }
                b.node(Op::BuildVector, ty()?, &leaves, 0)
            }
            ConstKind::Expr(expr) => return self.computation(&expr.kind, expr.flags, constant.ty),
            &ConstKind::Global(global) | &ConstKind::NoCfi(global) | &ConstKind::DsoLocalEquivalent(global) => {
                self.global_address(global)?
            }
            ConstKind::BlockAddress(..) => self.label_address(id)?,
            _ => return Err(Unsupported("this kind of constant".into())),
        }))
    }
}
