//! Constants.

use litdiff_ir::{self as ir, ConstKind};

use super::{FunctionBuilder, Result, one};
use crate::dag::{Op, Value, Values};
use crate::{Ty, Unsupported};

impl<'b> FunctionBuilder<'b> {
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
