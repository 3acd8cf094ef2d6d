//! The shapes that combines look for.

use crate::dag::{Op, Value};

impl<'b> Value<'b> {
    /// Whether it is an integer constant on which arithmetic gives constants.
    pub(super) fn folds(self) -> bool {
        self.is_constant() && self.bits() <= 64
    }

    /// The operands in both orders, if this is an `op`.
    pub(super) fn commuted(self, op: Op) -> impl Iterator<Item = [Value<'b>; 2]> {
        self.of(op).into_iter().flat_map(|[x, y]| [[x, y], [y, x]])
    }

    /// The operand beside `one`, if this is an `op` of it.
    pub(super) fn other_operand(self, op: Op, one: Value<'b>) -> Option<Value<'b>> {
        self.commuted(op).find(|&[first, _]| first == one).map(|[_, other]| other)
    }

    /// What this is the complement of.
    pub(super) fn inverted(self) -> Option<Value<'b>> {
        self.with_constant(Op::Xor).filter(|&(_, mask)| mask == -1).map(|(value, _)| value)
    }

    /// What this is the negation of.
    pub(super) fn negated(self) -> Option<Value<'b>> {
        self.of(Op::Sub).filter(|[zero, _]| zero.constant() == Some(0)).map(|[_, value]| value)
    }

    /// What this is the sign mask of.
    pub(super) fn sign_of(self) -> Option<Value<'b>> {
        self.with_constant(Op::AShr).filter(|&(_, amount)| amount == i64::from(self.bits() - 1)).map(|(value, _)| value)
    }
}
