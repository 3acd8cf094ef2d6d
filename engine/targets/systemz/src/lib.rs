//! The SystemZ back end: z10 to z15, with the ELF ABI.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "s390x".into(), cpu: "z15".into(), ..Default::default() };
//! assert!(litdiff_systemz::backend(&request).is_ok());
//! ```

mod abi;
mod bitfield;
mod bytes;
mod condition;
mod constant;
mod features;
mod finish;
mod fuse;
mod legality;
mod lower;
mod print;
mod select;
#[cfg(test)]
mod tests;
mod truth;
mod vector;

mod tables {
    use crate::features::Facility;
    use crate::{bitfield, constant, print, select};

    type Subtarget = crate::features::Features;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::ops::RangeInclusive;

use litdiff_codegen::abi::{Convention, VarArgs};
use litdiff_codegen::dag::{Builder, Cond, Memory, Op, Value};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, Operand, Reg, UnitSet};
use litdiff_codegen::print::Printer;
use litdiff_codegen::select::Emitter;
use litdiff_codegen::{Backend, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::GlobalId;

use features::{Facility, Features};
use tables::{class, op, reg};

/// Attributes that ask for another frame or another ABI.
const REFUSED_ATTRIBUTES: [&str; 3] = ["backchain", "packed-stack", "use-soft-float"];

/// The back end for a triple that starts with `s390x` or `systemz`.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    if request.triple.contains("zos") {
        return Err(RequestError::Triple(request.triple.clone()));
    }
    Features::new(&request.cpu, &request.features)?;
    Ok(Box::new(SystemZ(request.clone())))
}

struct SystemZ(Request);

impl Backend for SystemZ {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let is_set = |name: &&str| source.attributes().string(name).is_some_and(|value| value != "false");
        if let Some(name) = REFUSED_ATTRIBUTES.into_iter().find(is_set) {
            return Err(Unsupported(format!("the attribute `{name}`")));
        }
        let (cpu, features) = self.0.for_function(source);
        let features = Features::new(cpu, features)?;
        Ok(Box::new(Subtarget { source, features, convention: abi::convention(features) }))
    }
}

struct Subtarget<'a> {
    source: Source<'a>,
    features: Features,
    convention: Convention,
}

impl Target for Subtarget<'_> {
    fn source(&self) -> Source<'_> {
        self.source
    }

    fn convention(&self) -> Option<&Convention> {
        Some(&self.convention)
    }

    fn start_variadic<'b>(&self, list: Value<'b>, unnamed: VarArgs<'b>) {
        abi::start_variadic(list, unnamed);
    }

    fn next_variadic<'b>(&self, list: Value<'b>, ty: Ty) -> Option<Value<'b>> {
        abi::next_variadic(list, ty)
    }

    fn frame_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        // Without a back chain, only this function's own frame can be found.
        (depth == 0).then(|| abi::frame_address(b))
    }

    fn return_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        (depth == 0).then(|| abi::return_address(b))
    }

    fn thread_pointer(&self) -> Option<Op> {
        Some(tables::node::THREAD_POINTER)
    }

    fn thread_local_address<'b>(&self, b: &'b Builder<'b>, variable: GlobalId) -> Option<Value<'b>> {
        Some(abi::thread_local_address(b, self.source, variable))
    }

    fn copy_block<'b>(&self, to: Value<'b>, from: Value<'b>, size: u32) -> bool {
        bytes::copy(to, from, size)
    }

    fn fill_block<'b>(&self, to: Value<'b>, byte: Value<'b>, size: u32) -> bool {
        bytes::fill(to, byte, size)
    }

    fn atomic_widths(&self) -> RangeInclusive<u32> {
        32..=128
    }

    fn has_atomic(&self, op: Op, memory: Memory, _is_result_used: bool) -> bool {
        matches!(op, Op::AtomicAdd | Op::AtomicSub | Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor)
            && matches!(memory.ty, Ty::I32 | Ty::I64)
            && self.features.has(Facility::Interlocked)
    }

    fn fences_sequential_stores(&self) -> bool {
        true
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.features)
    }

    fn class_of(&self, ty: Ty, _divergent: bool) -> Class {
        match ty {
            Ty::I32 => class::GR32,
            Ty::I64 => class::GR64,
            Ty::F16 => class::FP16,
            Ty::F32 => class::FP32,
            Ty::F64 => class::FP64,
            Ty::F128 => class::FP128,
            _ => class::VR128,
        }
    }

    fn expand_pseudo(&self, emitter: &mut Emitter, opcode: Opcode, inputs: &[Operand]) -> Option<Reg> {
        Some(truth::emit(emitter, Cond::decode(inputs[0].imm()? as u64), opcode == op::TRUTH64, self.features))
    }

    fn before_allocation(&self, function: &mut Function) {
        function.remove_dead_code();
        fuse::fuse(function, self.features);
        function.blocks.values_mut().for_each(|block| condition::branch_on_swap(&mut block.insts));
    }

    fn reserved(&self, function: &Function) -> UnitSet {
        UnitSet::of(if function.annex.needs_frame_pointer { &[reg::R11, reg::R15] } else { &[reg::R15] })
    }

    fn jump(&self) -> Opcode {
        op::J
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        if inst.opcode == op::BRC {
            inst.operands[0] = condition::inverse(inst.operands[0]);
        }
        inst.opcode == op::BRC
    }

    fn tail_call_for(&self, call: Opcode) -> Option<Opcode> {
        (call == op::BRASL).then_some(op::TAIL_CALL)
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        finish::finish(function, self.features)
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        printer.elf_function(4);
    }
}
