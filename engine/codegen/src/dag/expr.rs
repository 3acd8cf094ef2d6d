//! A node that is not yet made, and the rules that may replace it.

use super::{Builder, Cond, Mask, Memory, Op, OpInfo, Value};
use crate::Ty;

/// A node that is asked for but not yet made.
#[derive(Clone, Copy)]
pub struct Expr<'a, 'b> {
    pub builder: &'b Builder<'b>,
    pub op: Op,
    pub ty: Ty,
    pub args: &'a [Value<'b>],
    pub imm: u64,
}

impl<'b> Expr<'_, 'b> {
    /// The same operation on other types and operands.
    pub fn redo(&self, ty: Ty, args: &[Value<'b>]) -> Value<'b> {
        self.builder.node(self.op, ty, args, self.imm)
    }

    pub fn info(&self) -> &'static OpInfo {
        self.builder.info(self.op)
    }

    pub fn cond(&self) -> Cond {
        Cond::decode(self.imm)
    }

    pub fn memory(&self) -> Memory {
        Memory::decode(self.imm)
    }

    pub fn mask(&self) -> Mask {
        self.builder.mask(self.imm)
    }

    #[inline]
    pub(crate) fn has_legal_types(&self) -> bool {
        let types = &self.builder.types;
        types.has(self.ty) && self.args.iter().all(|arg| arg.ty() == self.ty || types.has(arg.ty()))
    }

    /// The types of the result and of the operands.
    pub fn types(&self) -> impl Iterator<Item = Ty> {
        [self.ty].into_iter().chain(self.args.iter().map(|arg| arg.ty()))
    }
}

/// What a phase does to each node as it is made, also to those that its own rules make.
pub(crate) trait Rules {
    /// An equivalent of `expr`, or `None` to keep it.
    fn apply<'b>(&self, expr: Expr<'_, 'b>) -> Option<Value<'b>>;

    /// Whether the builder itself has to pass values between blocks in legal parts.
    fn splits_params(&self) -> bool {
        false
    }
}

impl Rules for NoRules {
    fn apply<'b>(&self, _: Expr<'_, 'b>) -> Option<Value<'b>> {
        None
    }
}

pub(crate) struct NoRules;
