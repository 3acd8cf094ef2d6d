//! The AArch64 back end: ELF, AAPCS64, little-endian.
//!
//! ```
//! let request = litdiff_codegen::Request { triple: "aarch64".into(), cpu: "cortex-a57".into(), ..Default::default() };
//! assert!(litdiff_aarch64::backend(&request).is_ok());
//! ```

mod abi;
mod address;
mod bitfield;
mod condition;
mod features;
mod finish;
mod immediate;
mod indexed;
mod legality;
mod lower;
mod modifier;
mod pairs;
mod print;
mod select;
mod shuffle;
#[cfg(test)]
mod tests;

mod tables {
    use crate::{address, bitfield, immediate, print, select};

    type Subtarget = crate::features::Features;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

use litdiff_codegen::abi::{Convention, VarArgs};
use litdiff_codegen::dag::{Builder, Cond, Op, Value};
use litdiff_codegen::mir::{Class, Function, Inst, Machine, Opcode, Operand, Reg, UnitSet};
use litdiff_codegen::print::{Printer, Syntax};
use litdiff_codegen::select::Emitter;
use litdiff_codegen::{Backend, Request, RequestError, Source, Target, Ty, Unsupported};
use litdiff_ir as ir;

use features::Features;
use tables::{class, op, reg};

/// Sets up the back end for a triple that starts with `aarch64` or `arm64`.
pub fn backend(request: &Request) -> Result<Box<dyn Backend>, RequestError> {
    const OTHER_SYSTEMS: [&str; 9] =
        ["apple", "darwin", "ios", "mac", "win", "mingw", "uefi", "gnu_ilp32", "pauthtest"];
    let mut parts = request.triple.split('-');
    let is_little_endian = matches!(parts.next(), Some("aarch64" | "arm64"));
    if !is_little_endian || parts.any(|part| OTHER_SYSTEMS.iter().any(|system| part.starts_with(system))) {
        return Err(RequestError::Triple(request.triple.clone()));
    }
    Features::new(&request.cpu, &request.features)?;
    Ok(Box::new(AArch64(request.clone())))
}

struct AArch64(Request);

impl Backend for AArch64 {
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported> {
        let (cpu, features) = self.0.for_function(source);
        let mut features = Features::new(cpu, features)?;
        if ["android", "fuchsia", "ohos"].iter().any(|system| self.0.triple.contains(system)) {
            features.reserved.insert(reg::X18);
        }
        if source.attributes().string("sign-return-address").is_some_and(|scope| scope != "none") {
            return Err(Unsupported("the attribute `sign-return-address`".into()));
        }
        Ok(Box::new(Subtarget { source, features }))
    }

    fn syntax(&self) -> &'static Syntax {
        &Syntax { comment: "//", data: [".byte", ".hword", ".word", ".xword"], is_register, ..Syntax::COMMON }
    }
}

fn is_register(name: &str) -> bool {
    let named =
        ["sp", "wsp", "lr", "fp", "xzr", "wzr", "ip0", "ip1", "ffr", "fpcr", "fpsr", "fpmr", "nzcv", "vg", "za"];
    let bank = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let banks: &[&str] =
        if bank == name { &[] } else { &["b", "d", "h", "p", "pn", "q", "s", "v", "w", "x", "z", "zt"] };
    named.iter().any(|it| it.eq_ignore_ascii_case(name)) || banks.iter().any(|it| it.eq_ignore_ascii_case(bank))
}

struct Subtarget<'a> {
    source: Source<'a>,
    features: Features,
}

impl Target for Subtarget<'_> {
    fn source(&self) -> Source<'_> {
        self.source
    }

    fn convention(&self) -> Option<&Convention> {
        Some(&abi::AAPCS64)
    }

    fn start_variadic<'b>(&self, list: Value<'b>, unnamed: VarArgs<'b>) {
        abi::start_variadic(list, unnamed);
    }

    fn lower_intrinsic<'b>(&self, b: &'b Builder<'b>, name: &str, ty: Ty, args: &[Value<'b>]) -> Option<Value<'b>> {
        lower::intrinsic(b, self.features, name.strip_prefix("llvm.")?, ty, args)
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

    fn thread_local_address<'b>(&self, b: &'b Builder<'b>, variable: ir::GlobalId) -> Option<Value<'b>> {
        Some(abi::thread_local_address(b, self.source, variable))
    }

    /// Two compares chain with `ccmp`, but a test for zero or for a bit is part of its branch.
    fn splits_branch(&self, tests: [Value<'_>; 2]) -> bool {
        let chains = |test: Value<'_>| match test.op() {
            Op::SetCC => test.arg(1).constant() != Some(0) && test.arg(0).bits() <= 64,
            op => matches!(op, Op::FSetCC | Op::And | Op::Or),
        };
        !tests.into_iter().all(chains)
    }

    fn has_absolute_jump_tables(&self) -> bool {
        false
    }

    fn machine(&self) -> &'static Machine {
        &tables::MACHINE
    }

    fn predicates(&self) -> u128 {
        tables::predicates(&self.features)
    }

    fn class_of(&self, ty: Ty, _divergent: bool) -> Class {
        match (ty, ty.size()) {
            (Ty::I32, _) => class::W,
            (Ty::I64, _) => class::X,
            (_, 16) => class::H,
            (_, 32) => class::S,
            (_, 64) => class::D,
            _ => class::Q,
        }
    }

    /// The only one is `ZERO_EXTEND`, and whatever computes a word has done its work.
    fn expand_pseudo(&self, emitter: &mut Emitter, _opcode: Opcode, inputs: &[Operand]) -> Option<Reg> {
        let word = inputs[0].reg()?;
        let word = if emitter.is_computed(word) { word } else { emitter.emit(op::MOVW, inputs)[0] };
        Some(emitter.fit(word, class::X))
    }

    fn before_allocation(&self, function: &mut Function) {
        function.remove_dead_code();
        pairs::join_neighbours(function, pairs::Names::Virtual);
        indexed::fold_increments(function);
    }

    fn reserved(&self, function: &Function) -> UnitSet {
        let frame_pointer: &[_] = if function.annex.needs_frame_pointer { &[reg::X29] } else { &[] };
        self.features.reserved | UnitSet::of(&[finish::SCRATCH, reg::SP, reg::ZR]) | UnitSet::of(frame_pointer)
    }

    fn jump(&self) -> Opcode {
        op::JUMP
    }

    fn invert_branch(&self, inst: &mut Inst) -> bool {
        invert_branch(inst)
    }

    fn tail_call_for(&self, call: Opcode) -> Option<Opcode> {
        (call == op::BL).then_some(op::TAIL_B)
    }

    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported> {
        finish::finish(function, self.source)
    }

    fn print_function(&self, printer: &mut Printer<'_>) {
        printer.elf_function(2);
    }
}

fn invert_branch(inst: &mut Inst) -> bool {
    let Some(opposite) = tables::opposite_branch(inst.opcode) else { return false };
    if let (op::BCC, Operand::Imm(cond)) = (opposite, &mut inst.operands[0]) {
        *cond = Cond::decode(*cond as u64).inverse() as i64;
    }
    inst.opcode = opposite;
    true
}
