//! The operations that the legality table calls custom, and the target's own combines.

pub(crate) mod combine;
mod divide;
mod float;
pub(crate) mod half;
pub(crate) mod math;
pub(crate) mod vectors;

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Memory, Op, Value};

use crate::Subtarget;

use crate::processor::Generation;
use crate::space::PRIVATE;
use crate::tables::node;

impl Subtarget<'_> {
    pub(crate) fn lower_custom<'b>(&self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let b = e.builder;
        let either = |truth: Value<'b>, number| truth.select(b.constant(e.ty, number), b.constant(e.ty, 0));
        // An aligned access is atomic as it is. It only has to stay where it is.
        let in_order = || Memory { volatile: true, ..e.memory() };
        Some(match (e.op, e.args) {
            (Op::Trunc, &[value]) => (value.resize(Ty::I32) & 1).compare(Cond::Ne, 0),
            (Op::ZExt | Op::AnyExt, &[truth]) if let Some(bit) = as_bit(truth) => bit.resize(e.ty),
            (Op::SExt, &[truth]) if let Some(bit) = as_bit(truth) => {
                bit.resize(e.ty).extend_in_place(Extension::Sign, 1)
            }
            (Op::ZExt | Op::AnyExt | Op::UIntToFloat, &[truth]) if truth.ty() == Ty::I1 => either(truth, 1),
            (Op::SExt | Op::SIntToFloat, &[truth]) if truth.ty() == Ty::I1 => either(truth, -1),
            (op, &[dividend, divisor]) if op.is_division() => return divide::lower(e, dividend, divisor),
            (Op::Pair, &[low, high]) => low.zext(e.ty) | high.resize(e.ty).shl(16),
            (Op::High, &[whole]) => whole.lshr(16).resize(e.ty),
            (Op::AtomicLoad, &[address]) => address.load_extended(e.ty, Extension::Any, in_order()),
            (Op::AtomicStore, &[value, address]) => address.store(value, in_order()),
            // No other lane can reach scratch memory.
            (Op::AtomicCompareSwap, &[address, expected, new]) if e.memory().address_space == PRIVATE => {
                let memory = Memory { ordering: None, ..e.memory() };
                let old = address.load(memory);
                address.store(old.compare(Cond::Eq, expected).select(new, old), memory);
                old
            }
            (Op::AtomicCompareSwap, _) => return None,
            (Op::Fence, _) => b.node(node::FENCE, Ty::VOID, &[b.constant(Ty::I64, e.imm as i64)], 0),
            (Op::Trap, _) => {
                let queue = match self.processor.generation {
                    Generation::Gfx9 => b.undef(Ty::I64),
                    _ => self.queue(b),
                };
                b.unsimplified(node::TRAP_TO_HANDLER, Ty::VOID, &[queue], 0)
            }
            _ => float::lower(e),
        })
    }
}

/// The 0 or 1 that a truth value was made from.
fn as_bit(truth: Value<'_>) -> Option<Value<'_>> {
    let (bit, zero) = truth.with_constant(Op::SetCC)?;
    (Cond::decode(truth.imm()) == Cond::Ne && zero == 0 && bit.bits() == 32 && bit.known().max() <= 1).then_some(bit)
}
