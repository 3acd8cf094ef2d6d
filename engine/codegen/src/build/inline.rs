//! Builds the body of an `alwaysinline` function in place of a call, as llc does for some targets.

use litdiff_ir::{self as ir, Attr, InstKind, Linkage};

use super::{FunctionBuilder, Result, stack};
use crate::Source;
use crate::dag::Values;

/// How deep such calls may nest. That also leaves recursion alone.
const DEPTH: u32 = 4;
/// How many instructions one call may become. Nested calls would multiply without it.
const BUDGET: usize = 10_000;

/// The callee, if a target that [inlines](crate::Target::inlines) gets its body and no call. That body makes no other
/// calls.
pub fn inlined_callee<'a>(caller: Source<'a>, call: &ir::Call) -> Option<Source<'a>> {
    within(caller, call, DEPTH, &mut { BUDGET })
}

fn within<'a>(caller: Source<'a>, call: &ir::Call, depth: u32, budget: &mut usize) -> Option<Source<'a>> {
    let (module, depth) = (caller.module, depth.checked_sub(1)?);
    let source @ Source { global, function: callee, .. } =
        Source::new(module, caller.layouts, caller.symbols, module.callee(call)?)?;
    let has = |attr| [&call.attrs, &callee.attrs].iter().any(|list| module.attributes[list.function].has(attr));
    let is_final = !callee.is_declaration() && !matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce);
    if !has(Attr::AlwaysInline) || has(Attr::NoInline) || !is_final || !call.bundles.is_empty() {
        return None;
    }
    *budget = budget.checked_sub(callee.insts.len())?;
    let types = call.args.iter().map(|&arg| module.type_of(caller.function, arg));
    let agrees = types.eq(callee.params.iter().map(|param| param.ty))
        && module.types.signature(call.signature)?.ret == callee.ret
        && call.calling_conv == callee.calling_conv;
    let is_copied =
        |index| [&call.attrs, &callee.attrs].iter().any(|list| module.attributes[list.param(index)].has(Attr::ByVal));
    let cfg = ir::Cfg::new(callee);
    let insts =
        || cfg.reverse_post_order().iter().flat_map(|&block| callee.block_insts(block)).map(|(_, inst)| &inst.kind);
    let is_plain = |kind: &InstKind| match kind {
        InstKind::Call(inner) => module.intrinsic(inner).is_some() || within(source, inner, depth, budget).is_some(),
        InstKind::IndirectBr { .. } => false,
        _ => true,
    };
    let returns = insts().any(|kind| matches!(kind, InstKind::Ret(_)));
    (agrees
        && returns
        && !callee.variadic
        && !(0..call.args.len()).any(is_copied)
        && !stack::has_dynamic_stack(source)
        && insts().all(is_plain))
    .then_some(source)
}

impl<'b> FunctionBuilder<'b> {
    pub(super) fn inline(&self, call: &ir::Call) -> Option<Result<Values<'b>>> {
        Some(self.build_body(self.target.inlines().then(|| inlined_callee(self.source, call))??, call))
    }

    /// The callee's entry goes on in the current block.
    fn build_body(&self, source: Source<'b>, call: &ir::Call) -> Result<Values<'b>> {
        let (b, function) = (self.b, source.function);
        let mut callee = FunctionBuilder::new(source, self.target, b);
        callee.params = call.args.iter().map(|&arg| self.leaves(arg)).collect::<Result<_>>()?;
        if let Some((&last, rest)) = function.blocks[function.entry()].insts.split_last()
            && let InstKind::Ret(value) = function.insts[last].kind
        {
            for &id in rest {
                callee.define(function.entry(), id)?;
            }
            return value.map_or(Ok(Values::new()), |value| callee.leaves(value));
        }
        let exit = *callee.exit.insert(b.new_block());
        for &block in ir::Cfg::new(function).reverse_post_order() {
            if block != function.entry() {
                b.start_block(callee.block_id(block));
            }
            callee.block(block).map_err(|(_, refusal)| refusal)?;
        }
        b.start_block(exit);
        Ok(source.leaves(function.ret)?.iter().map(|&(ty, _)| b.param(ty)).collect())
    }
}
