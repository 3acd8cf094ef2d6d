//! Arguments, calls and returns.

use litdiff_ir::{self as ir, Attr, ConstKind, InstKind, Intrinsic, TailCall};
use smallvec::smallvec;

use super::effects::is_only_a_hint;
use super::{FunctionBuilder, Result};
use crate::abi::{self, Callee, Convention, Signature};
use crate::dag::{Edge, Value, Values};
use crate::{Call, Unsupported};

impl<'b> FunctionBuilder<'b> {
    pub(super) fn receive_arguments(&mut self) -> Result<()> {
        let Some(convention) = self.target.convention() else {
            let mut values = self.target.lower_arguments(self.b)?.into_iter();
            for param in &self.source.function.params {
                self.params.push(values.by_ref().take(self.source.leaves(param.ty)?.len()).collect());
            }
            return Ok(());
        };
        let mut entry = abi::receive(self.b, convention, Signature::of_function(self.source)?);
        let starts_list = |inst: &ir::Inst| matches!(&inst.kind, InstKind::Call(call) if self.source.module.intrinsic(call) == Some(Intrinsic::VaStart));
        self.unnamed = (self.source.function.variadic && self.source.function.insts.values().any(starts_list))
            .then(|| entry.save_unnamed());
        self.params = std::mem::take(&mut entry.params);
        self.entry = Some(entry);
        Ok(())
    }

    pub(super) fn leave(&self, value: Option<ir::Value>) -> Result<()> {
        let leaves = value.map_or(Ok(Values::new()), |value| self.leaves(value))?;
        let Some(target) = self.exit else { return self.return_leaves(&leaves) };
        self.b.end_block([Edge { target, args: leaves.iter().map(|leaf| leaf.id()).collect() }]);
        Ok(())
    }

    pub(super) fn build_exit(&self) -> Result<()> {
        let Some(exit) = self.exit else { return Ok(()) };
        self.b.start_block(exit);
        let leaves = self.source.leaves(self.source.function.ret)?;
        self.return_leaves(&leaves.iter().map(|&(ty, _)| self.b.param(ty)).collect::<Values>())
    }

    fn return_leaves(&self, leaves: &[Value<'b>]) -> Result<()> {
        match &self.entry {
            Some(entry) => entry.leave(leaves),
            None => self.target.lower_return(self.b, leaves)?,
        }
        self.b.end_block([]);
        Ok(())
    }

    pub(super) fn call(&self, id: ir::InstId, call: &ir::Call, inst: &ir::Inst) -> Result<Values<'b>> {
        let module = self.source.module;
        if let Some(intrinsic) = module.intrinsic(call) {
            return self.intrinsic(intrinsic, call, inst, self.uses[id] > 0);
        }
        if let Some(values) = self.inline(call) {
            return values;
        }
        if let Some(value) = self.library_call(id, call)? {
            return Ok(smallvec![value]);
        }
        if call.tail == Some(TailCall::MustTail) {
            let what = self
                .target
                .convention()
                .map_or("a `musttail` call", |_| "this `musttail` call, as it passes arguments on the stack");
            return Err(Unsupported(what.into()));
        }
        let declared = module.callee(call).and_then(|callee| module.globals[callee].as_function());
        let sets = [call.attrs.function].into_iter().chain(declared.map(|callee| callee.attrs.function));
        self.b.annex().returns_twice |= sets.into_iter().any(|set| module.attributes[set].has(Attr::ReturnsTwice));
        match self.target.convention() {
            Some(convention) => self.with_callee(convention, call, inst, abi::call),
            None => {
                let (callee, args) = self.operands(call)?;
                self.target.lower_call(Call { ir: call, result: inst.ty, callee, args: &args })
            }
        }
    }

    /// Ends the block with a jump to the callee, if this call may become one. `rest` follows it in `block`.
    pub(super) fn tail_call(&self, block: ir::BlockId, id: ir::InstId, rest: &[ir::InstId]) -> Result<bool> {
        let inst = &self.source.function.insts[id];
        let (InstKind::Call(call), Some(entry)) = (&inst.kind, &self.entry) else { return Ok(false) };
        let is_wanted = match call.tail {
            Some(TailCall::MustTail) if call.forwards_varargs => {
                return Err(Unsupported("a `musttail` call that forwards variadic arguments".into()));
            }
            Some(TailCall::MustTail) => true,
            Some(TailCall::Tail) => {
                self.source.attributes().string("disable-tail-calls") != Some("true") && !self.b.annex().returns_twice
            }
            _ => false,
        };
        if !is_wanted || self.source.module.intrinsic(call).is_some() || !self.only_returns(block, id, rest) {
            return Ok(false);
        }
        if self.library_call(id, call)?.is_some() {
            return Ok(false);
        }
        self.with_callee(entry.convention, call, inst, |callee, args| {
            let fits = abi::fits_tail_call(entry, callee);
            if fits {
                abi::tail_call(callee, args);
                self.b.end_block([]);
            }
            fits
        })
    }

    /// Whether `rest` does nothing but return the value of `call`, or none, perhaps by way of one more block.
    fn only_returns(&self, block: ir::BlockId, call: ir::InstId, rest: &[ir::InstId]) -> bool {
        let (function, result) = (self.source.function, ir::Value::Inst(call));
        let first_work = |insts: &[ir::InstId]| {
            insts.iter().map(|&id| &function.insts[id].kind).find(|kind| match kind {
                InstKind::Call(call) => !self.source.module.intrinsic(call).is_some_and(is_only_a_hint),
                kind => !matches!(kind, InstKind::Phi(_)),
            })
        };
        match first_work(rest) {
            Some(&InstKind::Ret(value)) => value.is_none_or(|value| value == result),
            Some(&InstKind::Br(to)) => match first_work(&function.blocks[to].insts) {
                Some(InstKind::Ret(None)) => true,
                Some(&InstKind::Ret(Some(ir::Value::Inst(phi)))) => {
                    self.incoming.get(&(block, to)).is_some_and(|passed| passed.contains(&(phi, result)))
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn with_callee<T>(
        &self,
        convention: &Convention,
        call: &ir::Call,
        inst: &ir::Inst,
        lower: impl FnOnce(Callee<'_, 'b>, &[Values<'b>]) -> T,
    ) -> Result<T> {
        let (address, args) = self.operands(call)?;
        let signature = &Signature::of_call(self.source, call, inst.ty)?;
        Ok(lower(Callee { convention, signature, address }, &args))
    }

    /// The callee, and the leaves of each argument.
    fn operands(&self, call: &ir::Call) -> Result<(Value<'b>, Vec<Values<'b>>)> {
        let module = self.source.module;
        if call.callee.as_const().is_some_and(|id| matches!(module.constants[id].kind, ConstKind::InlineAsm(_))) {
            return Err(Unsupported("inline assembly".into()));
        }
        if let Some(bundle) = call.bundles.first() {
            return Err(Unsupported(format!("the operand bundle \"{}\"", bundle.tag)));
        }
        let (callee, mut args) = (self.value(call.callee)?, Vec::with_capacity(call.args.len()));
        for &arg in &call.args {
            args.push(self.leaves(arg)?);
        }
        Ok((callee, args))
    }
}
