//! The intrinsics that are more than arithmetic.

use litdiff_ir::{self as ir, Intrinsic};
use smallvec::smallvec;

use super::{FunctionBuilder, Result, bulk};
use crate::dag::{Op, Value, Values};
use crate::{Ty, Unsupported};

impl<'b> FunctionBuilder<'b> {
    pub(super) fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        call: &ir::Call,
        inst: &ir::Inst,
        is_used: bool,
    ) -> Result<Values<'b>> {
        use Intrinsic::*;
        let (b, module) = (self.b, self.source.module);
        let name = module.callee(call).map_or("", |callee| &module.globals[callee].name);
        let refusal = || Unsupported(format!("a call of @{name}"));
        if is_only_a_hint(intrinsic) || intrinsic == InvariantStart && !is_used {
            return Ok(Values::new());
        }
        if let Some(values) = self.value_intrinsic(intrinsic, call, inst)? {
            return Ok(values);
        }
        let (args, ty) =
            (call.args.iter().map(|&arg| self.value(arg)).collect::<Result<Values>>()?, self.source.ty(inst.ty)?);
        let number = |index: usize| args[index].unsigned_constant().unwrap_or(0);
        let value = match (intrinsic, self.target.convention()) {
            (InvariantStart, _) => b.undef(ty),
            (
                MemCpy | MemCpyInline | MemCpyAtomic | MemMove | MemMoveAtomic | MemSet | MemSetInline | MemSetAtomic,
                _,
            ) => {
                return self.bulk_memory(intrinsic, call).map(|()| Values::new());
            }
            (ThreadLocalAddress, _) => args[0],
            (Trap | DebugTrap | UbsanTrap, Some(_))
                if let Some(handler) = module.attributes[call.attrs.function].string("trap-func-name") =>
            {
                let args: Values = args.iter().map(|kind| kind.zext(Ty::I32)).collect();
                b.legality.call_runtime(b, handler, ty, &args)
            }
            (Trap | UbsanTrap, _) => b.node(Op::Trap, ty, &[], 0),
            (DebugTrap, _) => b.node(Op::DebugTrap, ty, &[], 0),
            (Prefetch, Some(_)) => {
                b.node(Op::Prefetch, ty, &args[..1], number(2) & 3 | (number(1) & 1) << 2 | (!number(3) & 1) << 3)
            }
            (StackSave, Some(_)) => b.node(Op::StackPointer, ty, &[], 0),
            (StackRestore, Some(_)) => b.node(Op::SetStackPointer, ty, &args, 0),
            (VaStart, Some(_)) if let Some(unnamed) = self.unnamed => {
                self.target.start_variadic(args[0], unnamed);
                return Ok(Values::new());
            }
            (VaCopy, Some(convention)) => {
                bulk::copy_bytes(args[0], args[1], convention.va_list_size, args[0].ty().bytes().into());
                return Ok(Values::new());
            }
            _ => self.target_intrinsic(intrinsic, name, ty, &args).ok_or_else(refusal)?,
        };
        Ok(smallvec![value])
    }

    fn target_intrinsic(&self, intrinsic: Intrinsic, name: &str, ty: Ty, args: &[Value<'b>]) -> Option<Value<'b>> {
        let (b, target) = (self.b, self.target);
        let number = |depth: Value<'_>| u8::try_from(depth.unsigned_constant()?).ok();
        let address = match (intrinsic, args) {
            (Intrinsic::FrameAddress, &[depth]) => target.frame_address(b, number(depth)?),
            (Intrinsic::ReturnAddress, &[depth]) => target.return_address(b, number(depth)?),
            (_, []) if ir::has_base_name(name, "llvm.thread.pointer") => {
                target.thread_pointer().map(|op| b.node(op, target.pointer_type(), &[], 0))
            }
            _ => return target.lower_intrinsic(b, name, ty, args),
        };
        address.filter(|address| address.ty() == ty)
    }

    pub(super) fn next_variadic(&self, list: ir::Value, ty: Ty) -> Result<Value<'b>> {
        self.target.next_variadic(self.value(list)?, ty).ok_or_else(|| Unsupported(format!("`va_arg` of {ty}")))
    }
}

pub(super) fn is_only_a_hint(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Assume
            | LifetimeStart
            | LifetimeEnd
            | InvariantEnd
            | NoAliasScopeDecl
            | DoNothing
            | SideEffect
            | VarAnnotation
            | VaEnd
            | FakeUse
    )
}
