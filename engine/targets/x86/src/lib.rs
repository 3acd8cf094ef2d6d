//! The X86-64 back end of litdiff: ELF, System V and AT&T syntax, from SSE2 to AVX-512.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "x86_64".into(), cpu: "haswell".into(), ..Default::default() };
//! assert!(litdiff_x86::backend(&request).is_ok());
//! ```

mod abi;
mod address;
mod combine;
mod features;
mod finish;
mod fuse;
mod legality;
mod lower;
mod memory;
mod print;
mod select;
mod shuffle;
mod subtarget;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use litdiff_codegen::abi::{Convention, VarArgs};
use litdiff_codegen::dag::{Builder, Cond, Memory, Op, Value};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, Operand, Reg, UnitSet};
use litdiff_codegen::print::Printer;
use litdiff_codegen::select::Emitter;
use litdiff_codegen::{Backend, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::{GlobalId, Module};

/// Generated from `td/`.
mod tables {
    use litdiff_codegen::dag::Symbol;
    use litdiff_codegen::ty::sign_extend;
    use litdiff_ir::Ordering;

    use crate::address::{address, is_absolute, sum};
    use crate::features::Features;
    use crate::memory::{
        aligned_memory, broadcast, is_aligned, lane_in_memory, low_lanes_in_memory, memory, with_sign_mask,
    };
    use crate::print::{
        print_address, print_callee, print_condition, print_destination, print_float_condition,
        print_integer_condition, print_low_byte, print_number,
    };
    use crate::select::{binds_eagerly, bits_of_mask, callee, shift_count, ternary_logic};
    use crate::subtarget::Subtarget;

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use features::Features;
use subtarget::Subtarget;
use tables::{class, op, reg};

/// The back end for an `x86_64` triple.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    // These have other object formats, conventions or pointer sizes.
    let foreign = [
        "apple", "darwin", "macos", "ios", "tvos", "macho", "win", "mingw", "cyg", "msvc", "coff", "uefi", "gnux32",
        "muslx32",
    ];
    if request.triple.split('-').any(|part| foreign.iter().any(|name| part.starts_with(name))) {
        return Err(RequestError::Triple(request.triple.clone()));
    }
    let features = Features::new(&request.cpu, &request.features)?;
    Ok(Box::new(X86 { request: request.clone(), features, usual: OnceLock::new() }))
}

struct X86 {
    request: Request,
    /// What the request gives a function without attributes of its own.
    features: Features,
    /// A processor and switches that attributes name, and what they give. A module's functions mostly name the same.
    usual: OnceLock<(String, String, Features)>,
}

impl Backend for X86 {
    fn print_notes(&self, module: &Module, out: &mut String) {
        out.extend(finish::property_note(module));
    }

    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let features = match self.request.for_function(source) {
            (cpu, switches) if cpu == self.request.cpu && switches == self.request.features => self.features,
            (cpu, switches) => match self.usual.get() {
                Some(usual) if (&*usual.0, &*usual.1) == (cpu, switches) => usual.2,
                _ => {
                    let features = Features::new(cpu, switches)?;
                    self.usual.get_or_init(|| (cpu.into(), switches.into(), features));
                    features
                }
            },
        };
        let subtarget = Subtarget::new(features, source);
        let (types, convention) = (subtarget.legal_types(), abi::convention(subtarget));
        Ok(Box::new(X86Target { source, subtarget, types, convention, predicates: tables::predicates(&subtarget) }))
    }
}

/// The target, set up for one function.
struct X86Target<'a> {
    source: Source<'a>,
    subtarget: Subtarget,
    types: Vec<Ty>,
    convention: Convention,
    predicates: u128,
}

impl Target for X86Target<'_> {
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
        abi::next_variadic(&self.convention, list, ty)
    }

    fn lower_intrinsic<'b>(&self, b: &'b Builder<'b>, name: &str, ty: Ty, _args: &[Value<'b>]) -> Option<Value<'b>> {
        (litdiff_ir::has_base_name(name, "llvm.addressofreturnaddress") && ty == Ty::I64)
            .then(|| abi::return_slot(b, 0))
    }

    fn frame_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        Some(abi::frame_address(b, depth))
    }

    fn return_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        Some(abi::return_address(b, depth))
    }

    fn thread_pointer(&self) -> Option<Op> {
        Some(tables::node::THREAD_POINTER)
    }

    fn thread_local_address<'b>(&self, b: &'b Builder<'b>, variable: GlobalId) -> Option<Value<'b>> {
        Some(abi::thread_local_address(b, self.source, variable))
    }

    fn has_atomic(&self, op: Op, _: Memory, is_result_used: bool) -> bool {
        match op {
            Op::AtomicSwap | Op::AtomicAdd | Op::AtomicSub => true,
            Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor => !is_result_used,
            _ => false,
        }
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        self.predicates
    }

    fn class_of(&self, ty: Ty, _: bool) -> Class {
        match ty.size() {
            _ if subtarget::is_mask(ty) => [class::VK16, class::VK64][usize::from(ty.lanes() > 16)],
            ..=32 if ty.is_float() => class::FR32,
            64 if ty.is_float() => class::FR64,
            8 => class::GR8,
            16 => class::GR16,
            32 => class::GR32,
            64 => class::GR64,
            128 => class::VR128,
            256 => class::VR256,
            _ => class::VR512,
        }
    }

    fn expand_pseudo(&self, emitter: &mut Emitter, _: Opcode, inputs: &[Operand]) -> Option<Reg> {
        Some(select::zero_extend(emitter, inputs[0].reg()?))
    }

    fn before_allocation(&self, function: &mut Function) {
        fuse::fuse(function);
    }

    fn reserved(&self, function: &Function) -> UnitSet {
        UnitSet::of(if function.annex.needs_frame_pointer { &[reg::RSP, reg::RBP] } else { &[reg::RSP] })
    }

    fn jump(&self) -> Opcode {
        op::JMP
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        inst.opcode == op::JCC && select::change_condition(inst, Cond::inverse)
    }

    fn tail_call_for(&self, call: Opcode) -> Option<Opcode> {
        // llc keeps the calls that stand for soft floats.
        (call == op::CALL && self.subtarget.widest > 0).then_some(op::TAILJMP)
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        finish::finish(function, self.source, self.subtarget)
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        let align = if self.subtarget.is_for_size { 0 } else { 4 };
        printer.loop_align = align;
        printer.elf_function(align);
    }
}
