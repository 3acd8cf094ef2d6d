//! Tells the functions that one walk serves nearly as well as six.
//!
//! Most of what the later combines find is left by the legalization of vectors, odd integers, divisions and
//! intrinsics. A long function with few of those is combined and legalized as it is built.

use litdiff_ir::{BinaryOp, Inst, InstKind, Type};

use crate::{Source, Target};

/// So many ordinary instructions outweigh one of the others. A shorter function costs little either way.
const WEIGHT: usize = 32;

pub(crate) fn is_ordinary(source: Source<'_>, target: &dyn Target) -> bool {
    let (insts, word) = (&source.function.insts, target.pointer_type().bits());
    let weight = |inst: &Inst| match (&inst.kind, &source.module.types[inst.ty]) {
        (InstKind::Binary { op: BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, .. }, _) => WEIGHT,
        (InstKind::Call(call), Type::Int(_) | Type::Float(_)) if source.module.intrinsic(call).is_some() => WEIGHT / 4,
        (_, Type::Void | Type::Pointer(_) | Type::Float(_) | Type::Int(1 | 8 | 16 | 32)) => 0,
        (_, &Type::Int(bits)) if bits == word => 0,
        _ => WEIGHT,
    };
    insts.len() >= WEIGHT + insts.values().map(weight).sum::<usize>()
}
