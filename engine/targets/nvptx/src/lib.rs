//! The NVPTX back end: PTX for 64-bit CUDA, from sm_20 to sm_90.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "nvptx64".into(), cpu: "sm_70".into(), ..Default::default() };
//! assert!(litdiff_nvptx::backend(&request).is_ok());
//! ```

mod abi;
mod finish;
mod globals;
mod intrinsics;
mod legality;
mod merge;
mod print;
mod processor;
mod select;
mod signature;
mod space;
#[cfg(test)]
mod tests;
mod variables;

mod tables {
    use crate::{print, select};

    type Subtarget = crate::processor::Processor;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::cell::Cell;
use std::ops::RangeInclusive;

use litdiff_codegen::dag::{Base, Builder, Memory, Op, Value, Values};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode};
use litdiff_codegen::print::{DataPrinter, Printer, Syntax};
use litdiff_codegen::{Backend, Call, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::{self as ir, GlobalId, Ordering};

use processor::Processor;
use space::{CONSTANT, GENERIC, GLOBAL, LOCAL, PARAM, SHARED, from_generic, to_generic};
use tables::{class, node, op};

/// The back end for an `nvptx64` triple.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    if request.triple.contains("nvcl") {
        return Err(RequestError::Triple(request.triple.clone()));
    }
    Ok(Box::new(Nvptx(Processor::new(&request.cpu, &request.features)?)))
}

/// A module has one `.target`, so the attributes of functions do not change it.
struct Nvptx(Processor);

impl Backend for Nvptx {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let is_kernel = signature::is_kernel(source.module, source.id);
        Ok(Box::new(Subtarget { source, processor: self.0, is_kernel, calls: Cell::new(0), frame: Cell::new(0) }))
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax { comment: "//", label: "$L__BB", ..Syntax::COMMON }
    }

    fn symbol_names(&self, module: &ir::Module) -> Option<Vec<String>> {
        Some(globals::names(module))
    }

    fn print_header(&self, _: &ir::Module, out: &mut String) {
        let Processor { sm, ptx, suffix } = self.0;
        out.push_str(&format!(".version {}.{}\n.target sm_{sm}{suffix}\n.address_size 64\n\n", ptx / 10, ptx % 10));
    }

    fn print_globals(&self, data: &mut DataPrinter<'_>) -> Option<Result<(), (GlobalId, Unsupported)>> {
        Some(globals::print(data, self.0))
    }

    fn print_footer(&self, _: &mut String) {}
}

struct Subtarget<'a> {
    source: Source<'a>,
    processor: Processor,
    is_kernel: bool,
    /// How many calls have been lowered.
    calls: Cell<u32>,
    /// The size of the frame, once it is laid out.
    frame: Cell<i64>,
}

impl Target for Subtarget<'_> {
    fn source(&self) -> Source<'_> {
        self.source
    }

    fn lower_arguments<'b>(&self, b: &'b Builder<'b>) -> Result<Vec<Value<'b>>, Unsupported> {
        self.receive(b)
    }

    fn lower_return<'b>(&self, b: &'b Builder<'b>, values: &[Value<'b>]) -> Result<(), Unsupported> {
        self.leave(b, values)
    }

    fn lower_call<'b>(&self, call: Call<'_, 'b>) -> Result<Values<'b>, Unsupported> {
        self.call(call)
    }

    fn lower_intrinsic<'b>(&self, b: &'b Builder<'b>, name: &str, ty: Ty, args: &[Value<'b>]) -> Option<Value<'b>> {
        self.intrinsic(b, name.strip_prefix("llvm.")?, ty, args)
    }

    fn next_variadic<'b>(&self, list: Value<'b>, ty: Ty) -> Option<Value<'b>> {
        Some(abi::next_variadic(list, ty))
    }

    fn stack_space(&self) -> Option<u16> {
        Some(LOCAL)
    }

    /// A variable without an address space lies in global memory.
    fn global_address<'b>(&self, b: &'b Builder<'b>, id: GlobalId) -> Option<Value<'b>> {
        let (global, address) = (&self.source.module.globals[id], b.address(Base::Global(id)));
        let is_generic = global.as_variable().is_some() && global.address_space == 0;
        Some(if is_generic { to_generic(address, GLOBAL) } else { address })
    }

    fn cast_address<'b>(&self, address: Value<'b>, from: u16, to: u16, ty: Ty) -> Option<Value<'b>> {
        match (from, to) {
            (GLOBAL | SHARED | CONSTANT | LOCAL | PARAM, GENERIC) => Some(to_generic(address, from)),
            (GENERIC, _) if let Some((specific, _)) = self.specific_address(address).filter(|found| found.1 == to) => {
                Some(specific)
            }
            (GENERIC, GLOBAL | SHARED | CONSTANT | LOCAL) => Some(from_generic(address, to)),
            // No address lies in two spaces.
            (GLOBAL | SHARED | CONSTANT | LOCAL, GLOBAL | SHARED | CONSTANT | LOCAL) => {
                Some(address.builder().undef(ty))
            }
            _ => None,
        }
    }

    fn specific_address<'b>(&self, generic: Value<'b>) -> Option<(Value<'b>, u16)> {
        generic.of(node::TO_GENERIC).map(|[specific]| (specific, generic.imm() as u16))
    }

    fn atomic_widths(&self) -> RangeInclusive<u32> {
        32..=64
    }

    fn has_atomic(&self, op: Op, memory: Memory, _is_result_used: bool) -> bool {
        match (op, memory.ty) {
            (Op::AtomicFAdd, ty) => ty == Ty::F32 || ty == Ty::F64 && self.processor.sm >= 60,
            (Op::AtomicUIncWrap | Op::AtomicUDecWrap, ty) => ty == Ty::I32,
            (Op::AtomicSwap | Op::AtomicAdd | Op::AtomicSub, _) => true,
            (Op::AtomicNand, _) => false,
            (_, ty) => ty == Ty::I32 || ty == Ty::I64 && self.processor.sm >= 32,
        }
    }

    fn orders_atomic(&self, memory: Memory) -> bool {
        self.processor.has_scopes() && memory.ordering != Some(Ordering::SeqCst)
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.processor)
    }

    fn class_of(&self, ty: Ty, _divergent: bool) -> Class {
        match ty.bits() {
            1 => class::P,
            16 => class::B16,
            32 => class::B32,
            _ => class::B64,
        }
    }

    fn before_allocation(&self, function: &mut Function) {
        merge::merge_accesses(function);
    }

    fn keeps_virtual_registers(&self) -> bool {
        true
    }

    fn jump(&self) -> Opcode {
        op::BRA
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        inst.opcode = match inst.opcode {
            op::BRA_IF => op::BRA_UNLESS,
            op::BRA_UNLESS => op::BRA_IF,
            _ => return false,
        };
        true
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        self.frame.set(finish::finish(function, self.source)?);
        Ok(())
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        print::function(printer, self.processor, self.frame.get());
    }
}

/// An operand that is printed as it stands.
fn text<'b>(b: &'b Builder<'b>, text: &str) -> Value<'b> {
    b.runtime_function(text)
}

fn statement<'b>(b: &'b Builder<'b>, lines: &str) -> Value<'b> {
    b.node(node::STATEMENT, Ty::VOID, &[text(b, lines)], 0)
}
