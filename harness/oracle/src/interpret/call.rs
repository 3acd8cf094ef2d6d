//! Calls to the module's functions and to stubs, and the arguments of the function under test.

use std::sync::Arc;

use litdiff_ir::{Attr, AttrSet, Call, ConstKind, EntityRef, Function, GlobalId, Inst, InstId, TypeId, Value};

use super::{Flow, Frame, Operands, Run};
use crate::Stop;
use crate::contract::{Signature, Slot, StubCall, is_library_function};
use crate::inputs::{Source, Wish};
use crate::memory::{Place, Zone};
use crate::value::{Lane, Lanes, Tag};

/// Objects that are passed, or promised to be readable, are covered up to this size.
const MAX_POINTEE_BYTES: u64 = 1 << 17;
/// The most calls to stubs that one item may make.
const MAX_STUB_CALLS: usize = 256;

impl<'a> Run<'a> {
    pub(super) fn call(
        &mut self,
        operands: Operands<'_>,
        id: InstId,
        inst: &Inst,
        call: &Call,
    ) -> Result<Flow<'a>, Stop> {
        let module = self.scene.context.module;
        if let Some(ConstKind::InlineAsm(asm)) = call.callee.as_const().map(|id| &module.constants[id].kind) {
            let inert = asm.text.trim_ascii().is_empty() && inst.ty == TypeId::VOID && !asm.constraints.contains('=');
            return if inert {
                Ok(Flow::Next(self.void.clone()))
            } else {
                Err(Stop::Unsupported("inline assembly".into()))
            };
        }
        let Some(callee) = self.callee(operands, call)? else { return self.call_stub(operands, id, call, None) };
        let global = &module.globals[callee];
        let function = global.as_function().ok_or(Stop::Undefined("a call to a variable"))?;
        if let Some(intrinsic) = function.intrinsic {
            return self.intrinsic(operands, intrinsic, &global.name, &call.args, inst.ty);
        } else if let Some(bundle) = call.bundles.first() {
            return Err(Stop::Unsupported(format!("the operand bundle \"{}\"", bundle.tag)));
        } else if function.is_declaration() && is_library_function(&global.name) {
            return self.library(operands, &global.name, &call.args, inst.ty).map(Flow::Next);
        } else if function.is_declaration() || global.linkage == litdiff_ir::Linkage::AvailableExternally {
            return self.call_stub(operands, id, call, Some(callee));
        }
        let passed = call.args.iter().map(|&arg| operands.type_of(arg)).take(function.params.len());
        let by_value = |attrs| module.attributes[attrs].ty(Attr::ByVal);
        if !passed.eq(function.params.iter().map(|param| param.ty))
            || function.ret != inst.ty
            || function.calling_conv != call.calling_conv
            || (0..function.params.len()).any(|index| {
                by_value(call.attrs.param(index)).is_some_and(|ty| by_value(function.attrs.param(index)) != Some(ty))
            })
        {
            return Err(Stop::Undefined("a call that does not match its callee"));
        }
        let args = self.arguments(operands, call)?;
        self.enter(callee, function, args).map(Flow::Call)
    }

    fn arguments(&self, operands: Operands<'_>, call: &Call) -> Result<Vec<Lanes>, Stop> {
        let attributes = &self.scene.context.module.attributes;
        let argument = |(index, &arg)| {
            self.hold_to(&attributes[call.attrs.param(index)], operands.type_of(arg), operands.get(arg)?)
        };
        call.args.iter().enumerate().map(argument).collect()
    }

    /// `None` for the spare stub.
    fn callee(&self, operands: Operands<'_>, call: &Call) -> Result<Option<GlobalId>, Stop> {
        let (module, setup) = (self.scene.context.module, &self.scene.setup);
        if let Some(id) = module.callee(call).filter(|&id| module.globals[id].as_function().is_some()) {
            return Ok(Some(id));
        }
        let pointer = operands.scalar(call.callee)?;
        let address = pointer.known().map(|bits| bits.saturated());
        let is_target = |id: &GlobalId| match pointer.tag {
            Tag::Hidden(object) => id.index() == object as usize && pointer.bits.is_zero(),
            _ => setup.symbols.get(id).is_some_and(|symbol| Some(symbol.address) == address),
        };
        match module.functions().map(|(id, ..)| id).find(is_target) {
            None if address.is_none() || address != setup.spare_stub => Err(Stop::Undefined("a call to no function")),
            found => Ok(found),
        }
    }

    pub(super) fn enter(
        &mut self,
        id: GlobalId,
        function: &'a Function,
        mut args: Vec<Lanes>,
    ) -> Result<Frame<'a>, Stop> {
        let context = self.scene.context;
        let own = &context.module.attributes[function.attrs.function];
        if own.has(Attr::SafeStack) || own.has(Attr::ShadowCallStack) {
            return Err(Stop::Unsupported("the second stack of 'safestack' and 'shadowcallstack'".into()));
        }
        let facts = context.facts(id, function);
        let mut allocations = Vec::new();
        for (index, (param, arg)) in function.params.iter().zip(&mut args).enumerate() {
            let attrs = &context.module.attributes[function.attrs.param(index)];
            *arg = self.hold_to(attrs, param.ty, arg.clone())?;
            let Some(ty) = attrs.ty(Attr::ByVal).or(attrs.ty(Attr::ByRef).filter(|_| id == self.scene.id)) else {
                continue;
            };
            let from = self.pointee(param.ty, arg, context.layouts.alloc_size(ty))?;
            for leaf in context.leaves(ty).unwrap_or_default() {
                self.provide(from.plus(leaf.offset), leaf, Wish::default())?;
            }
            let align = attrs.align().max(Some(context.layouts.preferred_align(ty)));
            let (object, pointer) = self.allocate(ty, None, align, param.ty)?;
            self.copy(Place { zone: Zone::Object(object), offset: 0 }, from, context.layouts.alloc_size(ty))?;
            allocations.push(object);
            *arg = [pointer].into();
        }
        self.charge(function.insts.len() / 16)?;
        let values = vec![None; function.insts.len()];
        Ok(Frame { id, function, facts, params: args, values, block: function.entry(), position: 0, allocations })
    }

    fn pointee(&mut self, ty: TypeId, pointer: &[Lane], size: u64) -> Result<Place, Stop> {
        let [pointer] = pointer else { return Err(Stop::Undefined("an object behind something that is no pointer")) };
        if size > MAX_POINTEE_BYTES {
            return Err(Stop::Unsupported(format!("an argument that points to {size} bytes")));
        }
        let place = self.memory.resolve(pointer, self.scene.context.space_of(ty), size, 1)?;
        self.memory.is_fresh(place, size as usize)?;
        Ok(place)
    }

    /// Brings into the trial all that compiled code may touch behind an argument, whether or not the IR does.
    pub(super) fn provide_pointee(&mut self, slot: &Slot, arg: &[Lane]) -> Result<(), Stop> {
        let size = |attr| slot.attrs.ty(attr).map(|ty| self.scene.context.layouts.alloc_size(ty));
        let readable = slot.attrs.int(Attr::Dereferenceable).or(slot.attrs.int(Attr::DereferenceableOrNull));
        let (copied, returned) = (size(Attr::ByVal).filter(|_| !self.scene.setup.kernel), size(Attr::SRet));
        if let Some(size) = copied.or(returned).or(readable) {
            let place = self.pointee(slot.ty, arg, size)?;
            if copied.is_some() || slot.attrs.has(Attr::DeadOnReturn) {
                self.memory.ignore(place, size as usize)?;
            }
        }
        Ok(())
    }

    /// Draws an argument, or the result of a stub.
    pub(super) fn draw_value(
        &mut self,
        slot: &Slot,
        wish: Wish<'_>,
        source: impl Fn(usize) -> Source,
    ) -> Result<Lanes, Stop> {
        self.scene.context.leaves(slot.ty)?;
        let range = slot.attrs.range().and_then(|range| self.range(range));
        let wish = Wish { attrs: Some(&slot.attrs), range: range.as_ref(), ..wish };
        let mut lanes = Vec::new();
        for (index, leaf) in slot.leaves.iter().enumerate() {
            lanes.extend(self.inputs.draw(source(index), leaf, wish).iter().cloned().map(Lane::from));
        }
        self.charge(lanes.len())?;
        let lanes = self.hold_to(&slot.attrs, slot.ty, lanes.into())?;
        if lanes.iter().any(Lane::is_poison) {
            Err(Stop::Undefined("an input that its attributes rule out"))
        } else {
            Ok(lanes)
        }
    }

    fn call_stub(
        &mut self,
        operands: Operands<'_>,
        id: InstId,
        call: &Call,
        callee: Option<GlobalId>,
    ) -> Result<Flow<'a>, Stop> {
        let (context, item) = (self.scene.context, self.memory.item);
        let caller = operands.frame.ok_or(Stop::Undefined("a call in a constant"))?;
        let declaration = callee.and_then(|id| context.module.globals[id].as_function());
        let attrs = [call.attrs.function, declaration.map(|callee| callee.attrs.function).unwrap_or_default()];
        let attrs = attrs.map(|id| &context.module.attributes[id]);
        if attrs.iter().any(|attrs| attrs.has(Attr::NoReturn)) {
            return Err(Stop::Unsupported("a call that does not return".into()));
        } else if self.traces[item].calls.len() == MAX_STUB_CALLS {
            return Err(Stop::TooLong);
        }
        self.loose_calls |= attrs.into_iter().any(writes_nothing);
        let signature = self.call_site(caller, id, call)?;
        let mut args = self.arguments(operands, call)?;
        for (slot, arg) in signature.params.iter().zip(&mut args) {
            *arg = self.hold_to(&slot.attrs, slot.ty, arg.clone())?;
            if let Some(ty) = slot.attrs.ty(Attr::ByVal) {
                self.pointee(slot.ty, arg, context.layouts.alloc_size(ty))?;
                *arg = context.fill(slot.ty, Lane::undef)?;
            }
        }
        let (role, index) = (caller.facts.uses(Value::Inst(id)).role, self.traces[item].calls.len());
        let result = match signature.params.iter().position(|slot| slot.attrs.has(Attr::Returned)) {
            Some(returned) if args[returned].iter().all(|lane| lane.known().is_some()) => args[returned].clone(),
            Some(_) => return Err(Stop::Unsupported("a stub that returns a pointer into the stack".into())),
            None => self.draw_value(&signature.result, Wish { role, ..Wish::default() }, |leaf| Source::Stub {
                item,
                call: index,
                leaf,
            })?,
        };
        let stub = StubCall { callee, result: crate::case::to_leaves(&signature.result, &result), signature };
        self.traces[item].calls.push((stub, args));
        Ok(Flow::Next(result))
    }

    fn call_site(&self, caller: &Frame<'_>, id: InstId, call: &Call) -> Result<Arc<Signature>, Stop> {
        let (context, mut sites) = (self.scene.context, self.scene.call_sites.borrow_mut());
        if let Some(signature) = sites.get(&(caller.id, id)) {
            return Ok(signature.clone());
        }
        let signature = Arc::new(Signature::of_call(context.module, context.layouts, caller.function, call)?);
        Ok(sites.entry((caller.id, id)).or_insert(signature).clone())
    }
}

fn writes_nothing(attrs: &AttrSet) -> bool {
    attrs.has(Attr::ReadNone)
        || attrs.has(Attr::ReadOnly)
        || attrs.text(Attr::Memory).is_some_and(|effects| !effects.contains("write"))
}
