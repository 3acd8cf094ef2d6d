//! How kernels and functions get their arguments, and how calls pass them.

mod calls;
mod dwords;
mod inputs;
mod kernel;
pub(crate) mod stack;

pub(crate) use inputs::{Input, Preloaded};
use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Extension, Op, Value};
use litdiff_codegen::mir::Unit;
use litdiff_ir::{Attr, AttrSet};

/// What a register held when the function was entered.
fn argument<'b>(b: &'b Builder<'b>, unit: Unit) -> Value<'b> {
    b.node(Op::Argument, Ty::I32, &[], unit.0.into())
}

fn extension(sets: &[&AttrSet]) -> Extension {
    match [Attr::SignExt, Attr::ZeroExt].map(|attr| sets.iter().any(|set| set.has(attr))) {
        [true, _] => Extension::Sign,
        [_, true] => Extension::Zero,
        _ => Extension::Any,
    }
}
