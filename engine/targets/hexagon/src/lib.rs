//! The Hexagon back end: v5 to v68, without HVX.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "hexagon".into(), cpu: "hexagonv60".into(), ..Default::default() };
//! assert!(litdiff_hexagon::backend(&request).is_ok());
//! ```

mod abi;
mod features;
mod finish;
mod lanes;
mod legality;
mod lower;
mod print;
mod select;
#[cfg(test)]
mod tests;

mod tables {
    use crate::{print, select};

    type Subtarget = crate::features::Features;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::ops::RangeInclusive;

use litdiff_codegen::abi::{Convention, VarArgs, Variadic};
use litdiff_codegen::dag::{Builder, Memory, Op, Value};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, UnitSet};
use litdiff_codegen::print::{Printer, Syntax};
use litdiff_codegen::{Backend, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::GlobalId;

use features::Features;
use tables::{class, op, reg};

/// The back end for a triple that starts with `hexagon`.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    Features::new(&request.cpu, &request.features)?;
    Ok(Box::new(Hexagon { request: request.clone() }))
}

struct Hexagon {
    request: Request,
}

impl Backend for Hexagon {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let (cpu, features) = self.request.for_function(source);
        let convention = abi::convention(self.request.triple.ends_with("musl"));
        Ok(Box::new(Subtarget { source, features: Features::new(cpu, features)?, convention }))
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax { comment: "//", data: [".byte", ".half", ".word", ".8byte"], assigns_with_set: true, ..Syntax::COMMON }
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
        match self.convention.variadic {
            Variadic::OnStack => list.store(unnamed.stack, Memory::new(Ty::I32, 4, 0)),
            _ => list.builder().refuse(Ty::VOID, "`va_start` with musl"),
        };
    }

    fn next_variadic<'b>(&self, list: Value<'b>, ty: Ty) -> Option<Value<'b>> {
        (self.convention.variadic == Variadic::OnStack).then(|| litdiff_codegen::abi::next_in_memory(list, ty, 8))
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

    fn atomic_widths(&self) -> RangeInclusive<u32> {
        32..=64
    }

    fn has_atomic(&self, _op: Op, _memory: Memory, _is_result_used: bool) -> bool {
        false
    }

    /// Logic on predicates costs less than a second jump.
    fn splits_branch(&self, _tests: [Value<'_>; 2]) -> bool {
        false
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.features)
    }

    fn class_of(&self, ty: Ty, _divergent: bool) -> Class {
        match ty.size() {
            1 => class::PRED,
            32 => class::WORD,
            _ => class::PAIR,
        }
    }

    fn before_allocation(&self, function: &mut Function) {
        function.remove_dead_code();
    }

    fn reserved(&self, _function: &Function) -> UnitSet {
        UnitSet::of(&[finish::SCRATCH, reg::R29, reg::R30, reg::R31]) | self.features.reserved
    }

    fn jump(&self) -> Opcode {
        op::JUMP
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        inst.opcode = match inst.opcode {
            op::JUMP_IF => op::JUMP_UNLESS,
            op::JUMP_UNLESS => op::JUMP_IF,
            _ => return false,
        };
        true
    }

    fn tail_call_for(&self, call: Opcode) -> Option<Opcode> {
        (call == op::CALL).then_some(op::TAIL_JUMP)
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        finish::finish(function, self.source, self.features)
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        printer.elf_function(4);
    }
}
