//! Makes constants, addresses and vectors of given lanes.

use super::{Base, Builder, Effect, Node, Op, Symbol, Value, Values, intern};
use crate::Ty;
use crate::ty::sign_extend;

impl<'b> Builder<'b> {
    /// `value` in every lane, sign-extended, truncated or rounded.
    pub fn constant(&'b self, ty: Ty, value: i64) -> Value<'b> {
        if ty.is_float() {
            return self.float(ty, value as f64);
        }
        let node = Node::new(Op::Constant, ty.lane(), sign_extend(value as u64, ty.bits()) as u64, Effect::Floating);
        let id = self.copy(&node);
        let lane = Value::new(self, id, ty.lane());
        if ty.is_vector() { self.splat(ty, lane) } else { lane }
    }

    /// An integer of any width from its 64-bit words, the lowest first.
    pub(crate) fn wide_constant(&'b self, ty: Ty, words: &[u64]) -> Value<'b> {
        let word = |index: usize| self.constant(ty.with_bits(64), words[index] as i64).zext(ty);
        let count = words.len().min(ty.bits().div_ceil(64) as usize);
        (0..count).fold(self.constant(ty, 0), |sum, index| sum | word(index).shl(64 * index as u32))
    }

    /// Ones in the `count` lowest bits.
    pub fn low_mask(&'b self, ty: Ty, count: u32) -> Value<'b> {
        match count {
            0..64 => self.constant(ty, crate::ty::low_bits(count) as i64),
            _ => self.constant(ty, -1).lshr(ty.bits() - count),
        }
    }

    /// Truth as a compare of this type gives it.
    pub(crate) fn boolean(&'b self, ty: Ty, truth: bool) -> Value<'b> {
        self.constant(ty, i64::from(truth) * if ty.is_vector() { -1 } else { 1 })
    }

    pub fn address(&'b self, symbol: impl Into<Symbol>) -> Value<'b> {
        self.node(Op::Address, self.legality.pointer_type(), &[], symbol.into().encode())
    }

    /// The address of a function of the runtime library.
    pub fn runtime_function(&'b self, name: &str) -> Value<'b> {
        let index = intern(&mut self.annex().runtime, name.into());
        self.address(Base::Runtime(index))
    }

    pub fn undef(&'b self, ty: Ty) -> Value<'b> {
        self.exactly(Op::Undef, ty, &[], 0)
    }

    pub fn splat(&'b self, ty: Ty, lane: Value<'b>) -> Value<'b> {
        self.vector(ty, |_| lane)
    }

    /// A vector from the value of each lane.
    pub fn vector(&'b self, ty: Ty, lane: impl FnMut(u32) -> Value<'b>) -> Value<'b> {
        self.node(Op::BuildVector, ty, &(0..ty.lanes()).map(lane).collect::<Values>(), 0)
    }
}
