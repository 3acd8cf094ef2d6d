//! How kernels and functions get their arguments, and how calls pass them.

mod calls;
mod dwords;
mod inputs;
mod kernel;
pub(crate) mod stack;

pub(crate) use inputs::{Input, Preloaded};
use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Op, Value};
use litdiff_codegen::mir::Unit;

/// What a register held when the function was entered.
fn argument<'b>(b: &'b Builder<'b>, unit: Unit) -> Value<'b> {
    b.node(Op::Argument, Ty::I32, &[], unit.0.into())
}
