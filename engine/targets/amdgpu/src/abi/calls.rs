//! The convention of callable functions, from both sides.

use litdiff_codegen::dag::{Builder, Cond, Edge, Extension, Memory, Op, StackObject, Value, Values};
use litdiff_codegen::mir::Unit;
use litdiff_codegen::{Call, Ty, Unsupported};
use litdiff_ir::{self as ir, Attr, AttrList, CallingConv, TailCall, TypeId};

use super::dwords::Cutter;
use super::{Input, argument};
use crate::Subtarget;
use crate::registers::{RETURN_ADDRESS, is_vgpr, sgpr, vgpr};
use crate::space::PRIVATE;
use crate::tables::node;

type Result<T> = std::result::Result<T, Unsupported>;

/// v31 holds the item's ids.
const ARGUMENT_VGPRS: u32 = 31;
const RESULT_VGPRS: u32 = 32;
const FIRST_FREE_SGPR: u32 = 4;
const MAX_STACK_ARGUMENTS: u64 = 1 << 16;

#[derive(Clone, Copy)]
enum Place {
    Register(Unit),
    /// So many bytes above the stack pointer.
    Stack(u64),
}

enum Passing {
    Dwords(Vec<Place>, Extension),
    /// A `byval` object.
    Copy {
        offset: u64,
        size: u64,
        align: u64,
    },
}

struct Plan {
    params: Vec<Passing>,
    stack: u64,
    /// How many dwords the result has. Beyond [`RESULT_VGPRS`], v0 points to memory for it.
    result: u32,
    result_extension: Extension,
}

fn on_stack(ty: Ty, offset: u64) -> Memory {
    Memory::new(ty, 4, PRIVATE).part(ty, offset)
}

fn stack_address<'b>(b: &'b Builder<'b>, object: StackObject) -> Value<'b> {
    let base = b.annex().add_to_stack(object);
    b.address(base).resize(Ty::I32)
}

fn in_registers<'b>(passed: impl IntoIterator<Item = (Unit, Value<'b>)>) -> impl Iterator<Item = Value<'b>> {
    let defined = passed.into_iter().filter(|(_, value)| !value.is_undef());
    defined.map(|(unit, value)| value.builder().unsimplified(Op::InRegister, Ty::I32, &[value], unit.0.into()))
}

impl Subtarget<'_> {
    fn cutter(&self) -> Cutter {
        Cutter(self.processor.generation)
    }

    fn dword_count(&self, ty: TypeId) -> Result<u32> {
        Ok(self.source.leaves(ty)?.iter().map(|&(leaf, _)| self.cutter().count(leaf)).sum())
    }

    fn split<'b>(&self, leaves: &[Value<'b>], extension: Extension) -> Values<'b> {
        let mut dwords = Values::new();
        leaves.iter().for_each(|&leaf| self.cutter().split(leaf, extension, &mut dwords));
        dwords
    }

    fn join<'b>(&self, ty: TypeId, extension: Extension, mut dwords: &[Value<'b>]) -> Result<Values<'b>> {
        let leaf = |&(leaf, _): &(Ty, u64)| {
            let own;
            (own, dwords) = dwords.split_at(self.cutter().count(leaf) as usize);
            self.cutter().join(own[0].builder(), leaf, extension, own)
        };
        Ok(self.source.leaves(ty)?.iter().map(leaf).collect())
    }

    /// The last of `lists` are the callee's own attributes, if it is known.
    fn plan(&self, convention: CallingConv, result: TypeId, params: &[TypeId], lists: [&AttrList; 2]) -> Result<Plan> {
        let (module, layouts) = (self.source.module, self.source.layouts);
        if !matches!(convention, CallingConv::C | CallingConv::FAST | CallingConv::COLD) {
            return Err(Unsupported(format!("the calling convention `{convention}`")));
        }
        let result = self.dword_count(result)?;
        let taken: Vec<u32> = Input::allowed(&module.attributes[lists[1].function]).flat_map(Input::sgprs).collect();
        let mut sgprs = (FIRST_FREE_SGPR..RETURN_ADDRESS).filter(|number| !taken.contains(number)).map(sgpr);
        let mut vgprs = (u32::from(result > RESULT_VGPRS)..ARGUMENT_VGPRS).map(vgpr);
        let (mut passings, mut stack) = (Vec::new(), 0u64);
        let mut push = |size: u64, align: u64| {
            let offset = stack.next_multiple_of(align.max(4));
            stack = offset.saturating_add(size).min(MAX_STACK_ARGUMENTS + 1);
            offset
        };
        for (index, &ty) in params.iter().enumerate() {
            let sets = lists.map(|list| &module.attributes[list.param(index)]);
            passings.push(if let Some(object) = sets.iter().find_map(|set| set.ty(Attr::ByVal)) {
                if module.types.address_space(ty) != Some(PRIVATE.into()) {
                    return Err(Unsupported("`byval` outside the private address space".into()));
                }
                let align = sets.iter().find_map(|set| set.align()).unwrap_or(layouts.abi_align(object)).bytes();
                Passing::Copy {
                    offset: push(layouts.alloc_size(object), align),
                    size: layouts.alloc_size(object),
                    align,
                }
            } else {
                let is_scalar = sets.iter().any(|set| set.has(Attr::InReg));
                let place = |_| {
                    let register = if is_scalar { sgprs.next() } else { None }.or_else(|| vgprs.next());
                    register.map_or_else(|| Place::Stack(push(4, 4)), Place::Register)
                };
                Passing::Dwords((0..self.dword_count(ty)?).map(place).collect(), Extension::asked_by(&sets))
            });
        }
        if stack > MAX_STACK_ARGUMENTS {
            return Err(Unsupported(format!("more than {MAX_STACK_ARGUMENTS} bytes of arguments")));
        }
        let result_extension = Extension::asked_by(&lists.map(|list| &module.attributes[list.ret]));
        Ok(Plan { params: passings, stack: stack.next_multiple_of(4), result, result_extension })
    }

    fn own_plan(&self) -> Result<Plan> {
        let function = self.source.function;
        if function.variadic {
            return Err(Unsupported("a variadic function".into()));
        }
        let params: Vec<_> = function.params.iter().map(|param| param.ty).collect();
        self.plan(function.calling_conv, function.ret, &params, [&function.attrs; 2])
    }

    /// The bytes of arguments at the start of this function's frame.
    pub(crate) fn incoming_bytes(&self) -> Result<u32> {
        Ok(if self.processor.is_kernel { 0 } else { self.own_plan()?.stack as u32 })
    }

    pub(crate) fn receive<'b>(&self, b: &'b Builder<'b>) -> Result<Vec<Value<'b>>> {
        let (plan, incoming, mut values) = (self.own_plan()?, stack_address(b, StackObject::Incoming), Vec::new());
        let fetch = |&place: &Place| match place {
            Place::Register(unit) => argument(b, unit),
            Place::Stack(offset) => (incoming + offset).load(Memory { invariant: true, ..on_stack(Ty::I32, offset) }),
        };
        for (param, passing) in self.source.function.params.iter().zip(&plan.params) {
            match *passing {
                Passing::Copy { offset, .. } => values.push(incoming + offset),
                // llc does not extend what it puts on the stack.
                Passing::Dwords(ref places, extension) => {
                    let known = if let [Place::Register(_)] = places[..] { extension } else { Extension::Any };
                    values.extend(self.join(param.ty, known, &places.iter().map(fetch).collect::<Values>())?);
                }
            }
        }
        Ok(values)
    }

    pub(crate) fn leave<'b>(&self, b: &'b Builder<'b>, leaves: &[Value<'b>]) -> Result<()> {
        let (plan, mut passed) = (self.own_plan()?, Values::new());
        if plan.result > RESULT_VGPRS {
            for (&leaf, (ty, offset)) in leaves.iter().zip(self.source.leaves(self.source.function.ret)?) {
                (argument(b, vgpr(0)) + offset).store(leaf, on_stack(ty, offset));
            }
        } else {
            passed.extend(in_registers((0..).map(vgpr).zip(self.split(leaves, plan.result_extension))));
        }
        b.node(Op::Return, Ty::VOID, &passed, 0);
        Ok(())
    }

    /// The inputs that a callee may read.
    fn needed_inputs(&self, call: &ir::Call, own: &AttrList) -> Vec<Input> {
        let module = self.source.module;
        let known = module
            .callee(call)
            .filter(|id| self.facts.own(self.source.id).is_some_and(|uses| uses.callees.contains(id)));
        let reached = known.map(|callee| self.facts.reached(callee)).filter(|all| !all.calls_unknown);
        let at_call: Vec<_> = Input::allowed(&module.attributes[call.attrs.function]).collect();
        let allowed = Input::allowed(&module.attributes[own.function]).filter(|input| at_call.contains(input));
        allowed.filter(|input| reached.as_ref().is_none_or(|all| all.inputs.contains(input))).collect()
    }

    pub(crate) fn call<'b>(&self, call: Call<'_, 'b>) -> Result<Values<'b>> {
        let (b, module) = (call.callee.builder(), self.source.module);
        if self.processor.is_legacy
            || module.types.signature(call.ir.signature).is_some_and(|signature| signature.variadic)
        {
            return Err(Unsupported(if self.processor.is_legacy { "a call" } else { "a variadic call" }.into()));
        }
        let params: Vec<_> = call.ir.args.iter().map(|&arg| module.type_of(self.source.function, arg)).collect();
        let declared = module.callee(call.ir).and_then(|callee| module.globals[callee].as_function());
        let agrees = |callee: &&ir::Function| callee.params.iter().map(|param| param.ty).eq(params.iter().copied());
        let own = declared.filter(agrees).map_or(&call.ir.attrs, |callee| &callee.attrs);
        let plan = self.plan(call.ir.calling_conv, call.result, &params, [&call.ir.attrs, own])?;

        let mut passed = self.passed_inputs(b, &self.needed_inputs(call.ir, own));
        self.pass_arguments(&plan, call, &mut passed);
        let memory = (plan.result > RESULT_VGPRS)
            .then(|| b.stack_temporary(self.source.layouts.alloc_size(call.result) as u32, 16).resize(Ty::I32));
        passed.extend(memory.map(|memory| (vgpr(0), memory)));
        let may_jump = call.ir.tail == Some(TailCall::Tail) && plan.stack == 0 && memory.is_none();
        let make_call = |callee: Value<'b>| -> Values<'b> {
            let operands: Values = [callee].into_iter().chain(in_registers(passed.iter().copied())).collect();
            let call = b.node(Op::Call, Ty::VOID, &operands, may_jump.into());
            let count = if memory.is_some() { 0 } else { plan.result };
            (0..count).map(|number| b.node(Op::CallResult, Ty::I32, &[call], vgpr(number).0.into())).collect()
        };
        let callee = call.callee.zext(Ty::I64);
        let dwords =
            if self.is_surely_uniform(call.ir.callee) { make_call(callee) } else { each_callee(callee, make_call) };
        let Some(memory) = memory else { return self.join(call.result, plan.result_extension, &dwords) };
        Ok(self
            .source
            .leaves(call.result)?
            .iter()
            .map(|&(ty, offset)| (memory + offset).load(on_stack(ty, offset)))
            .collect())
    }

    fn is_surely_uniform(&self, value: ir::Value) -> bool {
        value.as_const().is_some() || self.processor.is_kernel && matches!(value, ir::Value::Param(_))
    }

    /// Stores those that go on the stack, and adds the others to `passed`.
    fn pass_arguments<'b>(&self, plan: &Plan, call: Call<'_, 'b>, passed: &mut Vec<(Unit, Value<'b>)>) {
        let b = call.callee.builder();
        let object = StackObject::Outgoing { size: plan.stack as u32 };
        let outgoing = if plan.stack > 0 { stack_address(b, object) } else { b.undef(Ty::I32) };
        for (passing, leaves) in plan.params.iter().zip(call.args) {
            match *passing {
                Passing::Copy { offset, size, align } => {
                    let (whole, rest) =
                        ((0..size / 4).map(|at| (Ty::I32, 4 * at)), (size / 4 * 4..size).map(|at| (Ty::I8, at)));
                    for (ty, at) in whole.chain(rest) {
                        let value = (leaves[0] + at).load(Memory::new(ty, align, PRIVATE).part(ty, at));
                        (outgoing + (offset + at)).store(value, on_stack(ty, at));
                    }
                }
                Passing::Dwords(ref places, extension) => {
                    for (&place, dword) in places.iter().zip(self.split(leaves, extension)) {
                        match place {
                            Place::Register(unit) if is_vgpr(unit) => passed.push((unit, dword)),
                            Place::Register(unit) => passed.push((unit, dword.unary(node::FIRST_LANE))),
                            Place::Stack(offset) => _ = (outgoing + offset).store(dword, on_stack(Ty::I32, offset)),
                        }
                    }
                }
            }
        }
    }
}

/// Lanes may disagree on the callee. Each round serves those that agree with the first that is left.
fn each_callee<'b>(callee: Value<'b>, make_call: impl FnOnce(Value<'b>) -> Values<'b>) -> Values<'b> {
    let b = callee.builder();
    let [round, serve, latch, done] = [(); 4].map(|()| b.new_block());
    let edge = |target, values: &[Value<'b>]| Edge { target, args: values.iter().map(|value| value.id()).collect() };
    b.end_block([Edge::to(round)]);
    b.start_block(round);
    let (low, high) = callee.halves();
    let first = low.unary(node::FIRST_LANE).join(high.unary(node::FIRST_LANE));
    let is_served = callee.compare(Cond::Eq, first);
    let skip = b.new_block();
    b.node(Op::BranchIf, Ty::VOID, &[is_served], 0);
    b.end_block([Edge::to(serve), Edge::to(skip)]);
    b.start_block(serve);
    let results = make_call(first);
    b.end_block([edge(latch, &results)]);
    b.start_block(skip);
    b.end_block([edge(latch, &results.iter().map(|_| b.undef(Ty::I32)).collect::<Values>())]);
    b.start_block(latch);
    let results = results.iter().map(|_| b.param(Ty::I32)).collect();
    b.node(Op::BranchIf, Ty::VOID, &[is_served], 0);
    b.end_block([Edge::to(done), Edge::to(round)]);
    b.start_block(done);
    results
}
