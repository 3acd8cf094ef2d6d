//! The SPARC back end: V8 and V9, with the 32-bit and the 64-bit ABI.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "sparcv9".into(), cpu: "niagara4".into(), ..Default::default() };
//! assert!(litdiff_sparc::backend(&request).is_ok());
//! ```

mod abi;
mod features;
mod finish;
mod legality;
mod print;
mod quads;
mod select;
#[cfg(test)]
mod tests;

mod tables {
    use crate::{print, select};

    type Subtarget = crate::features::Features;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::ops::RangeInclusive;

use litdiff_codegen::abi::{Convention, VarArgs};
use litdiff_codegen::dag::{Builder, Cond, Memory, Op, Value};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, Operand, UnitSet};
use litdiff_codegen::print::{Printer, Syntax};
use litdiff_codegen::{Backend, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::GlobalId;

use features::Features;
use tables::{class, op, reg};

/// The back end for a triple that starts with `sparc`, `sparcv9` or `sparc64`.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    let is_64_bit = request.triple.split('-').next() != Some("sparc");
    Features::new(is_64_bit, &request.cpu, &request.features)?;
    Ok(Box::new(Sparc { request: request.clone(), is_64_bit }))
}

struct Sparc {
    request: Request,
    is_64_bit: bool,
}

impl Backend for Sparc {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let (cpu, features) = self.request.for_function(source);
        let mut features = Features::new(self.is_64_bit, cpu, features)?;
        features.has_floats &= source.attributes().string("use-soft-float") != Some("true");
        Ok(Box::new(Subtarget { source, features, convention: abi::convention(features) }))
    }

    fn syntax(&self) -> &'static Syntax {
        const SYNTAX: Syntax = Syntax { comment: "!", data: [".byte", ".half", ".word", ".xword"], ..Syntax::COMMON };
        if self.is_64_bit { &SYNTAX } else { &Syntax { data: [".byte", ".half", ".word", ".8byte"], ..SYNTAX } }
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
        list.store(unnamed.stack, Memory::new(list.ty(), list.ty().bytes().into(), 0));
    }

    fn next_variadic<'b>(&self, list: Value<'b>, ty: Ty) -> Option<Value<'b>> {
        Some(litdiff_codegen::abi::next_in_memory(list, ty, if self.features.is_64_bit { 16 } else { 4 }))
    }

    fn frame_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        Some(abi::frame_address(b, self.features, depth))
    }

    fn return_address<'b>(&self, b: &'b Builder<'b>, depth: u8) -> Option<Value<'b>> {
        Some(abi::return_address(b, self.features, depth))
    }

    fn thread_local_address<'b>(&self, b: &'b Builder<'b>, variable: GlobalId) -> Option<Value<'b>> {
        Some(abi::thread_local_address(b, self.source, &self.convention, variable))
    }

    /// V8 has no compare-and-swap, so all its atomic operations go through the library's locks.
    fn atomic_widths(&self) -> RangeInclusive<u32> {
        32..=if self.features.is_v9 { self.features.word().bits() } else { 0 }
    }

    fn has_atomic(&self, op: Op, memory: Memory, _is_result_used: bool) -> bool {
        op == Op::AtomicSwap && memory.ty == Ty::I32
    }

    fn orders_atomic(&self, _memory: Memory) -> bool {
        false
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.features)
    }

    fn class_of(&self, ty: Ty, _divergent: bool) -> Class {
        match ty {
            Ty::I32 => class::WORD,
            Ty::I64 => class::LONG,
            Ty::F32 => class::SINGLE,
            _ => class::DOUBLE,
        }
    }

    fn before_allocation(&self, function: &mut Function) {
        function.remove_dead_code();
        if function.annex.returns_twice {
            let calls =
                function.blocks.values_mut().flat_map(|block| &mut block.insts).filter(|inst| inst.opcode == op::CALL);
            calls.for_each(|call| call.opcode = op::CALL_KEEPING_NOTHING);
        }
    }

    fn reserved(&self, function: &Function) -> UnitSet {
        let got: &[_] = if finish::needs_got(function, self.source) { &[reg::L7] } else { &[] };
        let always = UnitSet::of(&[reg::G0, finish::SCRATCH, reg::G7, reg::O6, reg::O7, reg::I6, reg::I7]);
        always | UnitSet::of(got) | self.features.reserved
    }

    fn jump(&self) -> Opcode {
        op::BA
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        let [Operand::Imm(cond), Operand::Successor(_)] = &mut inst.operands[..] else { return false };
        *cond = Cond::decode(*cond as u64).inverse() as i64;
        true
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        finish::finish(function, self.source, self.features)
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        printer.elf_function(2);
    }
}
