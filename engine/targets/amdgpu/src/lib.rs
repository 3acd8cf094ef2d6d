//! The AMDGPU back end of litdiff: Graphics Core Next, from Southern Islands to GFX9.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "amdgcn".into(), cpu: "gfx900".into(), ..Default::default() };
//! assert!(litdiff_amdgpu::backend(&request).is_ok());
//! ```

mod abi;
mod attributes;
mod constants;
mod finish;
mod fold;
mod intrinsics;
mod legality;
mod lower;
mod merge;
mod module;
mod print;
mod processor;
mod registers;
mod select;
mod space;
#[cfg(test)]
mod tests;
mod valu;

/// Generated from `td/`.
mod tables {
    use crate::print::operands;
    use crate::select::{self, address};
    type Subtarget = crate::processor::Processor;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use litdiff_codegen::dag::{Builder, Memory, Op, Value, Values};
use litdiff_codegen::lanes::LaneMasks;
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, Operand, Reg, Role, UnitSet};
use litdiff_codegen::print::{Printer, Syntax};
use litdiff_codegen::select::{Emitter, Matched};
use litdiff_codegen::{Backend, Call, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir::{self as ir, GlobalId};

use crate::module::ModuleFacts;
use crate::processor::{Generation, Processor};
use crate::tables::{class, node, op};
use attributes::Mode;

/// The back end for an `amdgcn` triple. It serves one module.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    let is_hsa = match request.triple.split('-').nth(2) {
        None | Some("" | "unknown") => false,
        Some("amdhsa") => true,
        _ => return Err(RequestError::Triple(request.triple.clone())),
    };
    let processor = Processor::new(&request.cpu, &request.features, is_hsa)?;
    Ok(Box::new(Amdgpu { request: request.clone(), processor, facts: OnceLock::new(), summary: Mutex::default() }))
}

struct Amdgpu {
    request: Request,
    /// As the flags have it.
    processor: Processor,
    facts: OnceLock<ModuleFacts>,
    summary: Mutex<print::Summary>,
}

impl Amdgpu {
    fn summary(&self) -> MutexGuard<'_, print::Summary> {
        self.summary.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How HSA names the target.
    fn hsa_target(&self) -> Option<String> {
        let mut parts = self.request.triple.split('-').skip(1);
        let (vendor, environment) =
            (parts.next().filter(|vendor| !vendor.is_empty()).unwrap_or("unknown"), parts.nth(1).unwrap_or(""));
        let xnack = self.processor.xnack.map_or("", |is_on| if is_on { ":xnack+" } else { ":xnack-" });
        self.processor.is_hsa.then(|| format!("amdgcn-{vendor}-amdhsa-{environment}-{}{xnack}", self.processor.name))
    }
}

fn code_object_version(module: &ir::Module) -> u64 {
    match module.flag("amdhsa_code_object_version") {
        Some(&ir::Metadata::Const(value)) => module.constants.int(value).and_then(ir::Int::to_u64).unwrap_or(600) / 100,
        _ => 6,
    }
}

impl Backend for Amdgpu {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let (cpu, own_features) = self.request.for_function(source);
        let mut processor =
            Processor::new(cpu, &format!("{own_features},{}", self.request.features), self.processor.is_hsa)?;
        processor.is_kernel = processor.is_legacy || module::is_kernel(source.function);
        processor.mode = Mode::new(source.attributes());
        let facts = self.facts.get_or_init(|| ModuleFacts::new(source, self.processor.is_legacy));
        let (lds, version) = (facts.lds(source.id).size, code_object_version(source.module));
        if lds > if processor.generation == Generation::Si { 1 << 15 } else { 1 << 16 } {
            return Err(Unsupported(format!("{lds} bytes of LDS")));
        } else if processor.is_hsa && !matches!(version, 4..=6) {
            return Err(Unsupported(format!("version {version} of code objects")));
        }
        let reached = facts.reached(source.id);
        Ok(Box::new(Subtarget {
            backend: self,
            source,
            processor,
            facts,
            preloaded: abi::Preloaded::new(source, processor),
            may_reach_scratch: !processor.is_kernel || reached.exposes_scratch || reached.calls_unknown,
            object_version: version,
            scratch: Cell::default(),
        }))
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            comment: ";",
            data_spaces: &[0, 1, 4, 6],
            own_spaces: &[3],
            spaces_from_zero: &[3, 5],
            has_common_exponent: true,
            ..Syntax::COMMON
        }
    }

    fn print_header(&self, module: &ir::Module, out: &mut String) {
        *self.summary() = print::Summary::new(module, code_object_version(module));
        if let Some(target) = self.hsa_target() {
            out.push_str(&format!(
                "\t.amdgcn_target \"{target}\"\n\t.amdhsa_code_object_version {}\n",
                code_object_version(module)
            ));
        }
    }

    fn print_footer(&self, out: &mut String) {
        self.summary().write(out, self.hsa_target().as_deref());
    }
}

static LANE_MASKS: LazyLock<LaneMasks> = LazyLock::new(|| LaneMasks {
    class: class::LANEMASK,
    vector_class: class::VREG_32,
    exec: Reg::physical(class::EXECMASK, tables::reg::EXEC, Role::Use),
    copy: op::S_MOV_B64,
    and: op::S_AND_B64,
    and_not: op::S_ANDN2_B64,
    or: op::S_OR_B64,
    save_and: op::S_AND_SAVEEXEC_B64,
    divergent_branch: op::DIVERGENT_BRANCH,
    branch_if_none: op::S_CBRANCH_EXECZ,
});

/// The target, set up for one kernel or function.
struct Subtarget<'a> {
    backend: &'a Amdgpu,
    source: Source<'a>,
    processor: Processor,
    facts: &'a ModuleFacts,
    /// Of use only in a kernel.
    preloaded: abi::Preloaded,
    /// Whether a flat address may lead to scratch memory.
    may_reach_scratch: bool,
    /// Of HSA's code objects.
    object_version: u64,
    /// Known once the frame is laid out.
    scratch: Cell<finish::Scratch>,
}

impl Subtarget<'_> {
    fn lds_bytes(&self) -> u32 {
        self.facts.lds(self.source.id).size as u32
    }
}

impl Target for Subtarget<'_> {
    fn source(&self) -> Source<'_> {
        self.source
    }

    fn lower_arguments<'b>(&self, b: &'b Builder<'b>) -> Result<Vec<Value<'b>>, Unsupported> {
        if self.processor.is_kernel { self.load_arguments(b) } else { self.receive(b) }
    }

    fn lower_return<'b>(&self, b: &'b Builder<'b>, values: &[Value<'b>]) -> Result<(), Unsupported> {
        if !self.processor.is_kernel {
            return self.leave(b, values);
        }
        b.node(Op::Return, Ty::VOID, &[], 0);
        Ok(())
    }

    fn lower_intrinsic<'b>(&self, b: &'b Builder<'b>, name: &str, ty: Ty, args: &[Value<'b>]) -> Option<Value<'b>> {
        self.intrinsic(b, name, ty, args)
    }

    fn lower_call<'b>(&self, call: Call<'_, 'b>) -> Result<Values<'b>, Unsupported> {
        self.call(call)
    }

    fn inlines(&self) -> bool {
        true
    }

    fn allocate_dynamic<'b>(&self, size: Value<'b>, align: u64) -> Option<Value<'b>> {
        Some(abi::stack::allocate(size, align))
    }

    fn stack_space(&self) -> Option<u16> {
        Some(space::PRIVATE)
    }

    fn global_address<'b>(&self, b: &'b Builder<'b>, id: GlobalId) -> Option<Value<'b>> {
        self.address_of(b, id)
    }

    fn cast_address<'b>(&self, address: Value<'b>, from: u16, to: u16, _: Ty) -> Option<Value<'b>> {
        self.cast(address, from, to)
    }

    fn atomic_widths(&self) -> RangeInclusive<u32> {
        32..=64
    }

    fn has_atomic(&self, op: Op, memory: Memory, _is_result_used: bool) -> bool {
        match op {
            _ if memory.address_space == space::PRIVATE => false,
            Op::AtomicFAdd => {
                memory.ty == Ty::F32
                    && memory.address_space == space::LOCAL
                    && self.processor.generation >= Generation::Vi
            }
            _ => memory.ty.is_int() && op != Op::AtomicNand,
        }
    }

    fn orders_atomic(&self, _: Memory) -> bool {
        false
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.processor)
    }

    fn lane_masks(&self) -> Option<&LaneMasks> {
        Some(&LANE_MASKS)
    }

    fn is_divergence_source(&self, node: Matched<'_>) -> bool {
        select::differs_between_lanes(node)
    }

    fn is_always_uniform(&self, node: Matched<'_>) -> bool {
        matches!(node.op(), node::FIRST_LANE | node::BALLOT)
    }

    fn needs_vector_unit(&self, node: Matched<'_>) -> bool {
        select::needs_vector_unit(node, self.processor)
    }

    fn may_change_global_memory(&self, effect: Matched<'_>) -> bool {
        select::may_change_global_memory(effect)
    }

    fn class_of(&self, ty: Ty, divergent: bool) -> Class {
        registers::tuple(divergent, ty.size().div_ceil(32) as u8).filter(|_| ty != Ty::I1).unwrap_or(class::LANEMASK)
    }

    fn expand_pseudo(&self, emitter: &mut Emitter, opcode: Opcode, inputs: &[Operand]) -> Option<Reg> {
        select::pseudo::expand(emitter, self.processor, opcode, inputs)
    }

    fn before_allocation(&self, function: &mut Function) {
        if !self.processor.is_legacy {
            merge::merge_accesses(function, self.processor);
        }
        fold::fold(function, self.processor);
    }

    /// Half of the scalar registers, and of the vector ones that a function has by default.
    fn scheduling_budgets(&self) -> &'static [u32] {
        &[48, 32]
    }

    /// The mode of floats holds for every instruction that follows.
    fn is_scheduling_barrier(&self, opcode: Opcode) -> bool {
        opcode == op::S_SET_SINGLE_DENORMALS
    }

    fn reserved(&self, function: &Function) -> UnitSet {
        finish::reserved(function, self)
    }

    fn jump(&self) -> Opcode {
        op::S_BRANCH
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        inst.opcode = match inst.opcode {
            op::S_CBRANCH_SCC1 => op::S_CBRANCH_SCC0,
            op::S_CBRANCH_VCCNZ => op::S_CBRANCH_VCCZ,
            op::S_CBRANCH_EXECZ => op::S_CBRANCH_EXECNZ,
            _ => return false,
        };
        true
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        self.scratch.set(finish::finish(function, self)?);
        Ok(())
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        print::function(printer, self, &mut self.backend.summary());
    }
}
