//! Functions and operands. A method gets the operands from its own on.

use litdiff_codegen::Source;
use litdiff_codegen::dag::{Cond, Extension, Memory, Scope};
use litdiff_codegen::mir::{Inst, Operand};
use litdiff_codegen::print::Printer;

use crate::processor::Processor;
use crate::signature;
use crate::space::{CONSTANT, GENERIC, GLOBAL, LOCAL, PARAM, SHARED};
use crate::tables::class;

pub(crate) fn function(p: &mut Printer<'_>, processor: Processor, frame: i64) {
    let Source { module, layouts, symbols, id, global, name, number, .. } = p.source;
    match signature::linkage(global) {
        ".visible " => writeln!(p, "\t// .globl\t{}", symbols.name(id)),
        ".weak " => writeln!(p, "\t// .weak\t{}", symbols.name(id)),
        _ => {}
    }
    p.text(&signature::heading(module, layouts, symbols, processor, id));
    p.comment(format_args!("@{name}"));
    p.text("{\n");
    if frame > 0 {
        writeln!(p, "\t.local .align 16 .b8 \t__local_depot{number}[{frame}];");
    }
    let function = p.function;
    for (class, ty) in [(class::P, "pred"), (class::B16, "b16"), (class::B32, "b32"), (class::B64, "b64")] {
        let numbers =
            function.insts().flat_map(Inst::regs).filter(|reg| reg.class == class).filter_map(|reg| reg.vreg.expand());
        if let Some(last) = numbers.max() {
            writeln!(p, "\t.reg .{ty} \t{}<{}>;", function.machine.class(class).names[0], last.as_u32() + 1);
        }
    }
    p.text("\n");
    p.body();
    p.text("}\n");
}

pub(crate) fn float16(p: &mut Printer<'_>, o: &[Operand]) {
    match o[0] {
        Operand::Imm(bits) => write!(p, "0x{:04X}", bits as u16),
        register => p.operand(register),
    }
}

pub(crate) fn float32(p: &mut Printer<'_>, o: &[Operand]) {
    match o[0] {
        Operand::Imm(bits) => write!(p, "0f{:08X}", bits as u32),
        register => p.operand(register),
    }
}

pub(crate) fn float64(p: &mut Printer<'_>, o: &[Operand]) {
    match o[0] {
        Operand::Imm(bits) => write!(p, "0d{bits:016X}"),
        register => p.operand(register),
    }
}

/// With the letter of the type.
pub(crate) fn comparison(p: &mut Printer<'_>, o: &[Operand]) {
    use Cond::*;
    let cond = o[0].cond();
    p.text(match cond {
        Eq | FOEq | FUEq => "eq",
        Ne | FONe | FUNe => "ne",
        Lt | ULt | FOLt | FULt => "lt",
        Le | ULe | FOLe | FULe => "le",
        Gt | UGt | FOGt | FUGt => "gt",
        Ge | UGe | FOGe | FUGe => "ge",
        FOrd => "num",
        _ => "nan",
    });
    p.text(match cond {
        Eq | Ne => ".b",
        Lt | Le | Gt | Ge => ".s",
        ULt | ULe | UGt | UGe => ".u",
        FUEq | FUNe | FULt | FULe | FUGt | FUGe => "u.f",
        _ => ".f",
    });
}

pub(crate) fn space_name(space: u16) -> &'static str {
    match space {
        GLOBAL => ".global",
        SHARED => ".shared",
        CONSTANT => ".const",
        LOCAL => ".local",
        PARAM => ".param",
        _ => "",
    }
}

pub(crate) fn space(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(space_name(o[0].number() as u16));
}

pub(crate) fn scope(scope: Scope) -> &'static str {
    match scope {
        Scope::System => ".sys",
        Scope::Device | Scope::Cluster => ".gpu",
        _ => ".cta",
    }
}

pub(crate) fn address(p: &mut Printer<'_>, o: &[Operand]) {
    let offset = o[1].number() + o[0].symbol().map_or(0, |symbol| symbol.offset.into());
    p.text("[");
    p.operand(o[0].symbol().map_or(o[0], |symbol| Operand::Symbol(symbol.base.into())));
    if offset != 0 {
        write!(p, "+{offset}");
    }
    p.text("]");
}

fn memory(o: &[Operand]) -> Memory {
    Memory::decode(o[0].number() as u64)
}

/// Other threads see only these.
fn is_shared(memory: Memory) -> bool {
    matches!(memory.address_space, GENERIC | GLOBAL | SHARED)
}

fn space_and_type(p: &mut Printer<'_>, memory: Memory) {
    p.text(space_name(memory.address_space));
    if memory.ty.is_vector() {
        write!(p, ".v{}", memory.ty.lanes());
    }
    write!(p, ".{}{}", if memory.extension == Some(Extension::Sign) { 's' } else { 'b' }, memory.ty.bits());
}

pub(crate) fn access(p: &mut Printer<'_>, o: &[Operand]) {
    let memory = memory(o);
    p.text(if is_shared(memory) && (memory.volatile || memory.ordering.is_some()) { ".volatile" } else { "" });
    space_and_type(p, memory);
}

fn ordering_and_scope(p: &mut Printer<'_>, memory: Memory) {
    if is_shared(memory) {
        let names = [[".relaxed", ".release"], [".acquire", ".acq_rel"]];
        write!(p, "{}{}", names[usize::from(memory.acquires())][usize::from(memory.releases())], scope(memory.scope));
    }
}

pub(crate) fn scoped_access(p: &mut Printer<'_>, o: &[Operand]) {
    ordering_and_scope(p, memory(o));
    space_and_type(p, memory(o));
}

pub(crate) fn update(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(space_name(memory(o).address_space));
}

pub(crate) fn scoped_update(p: &mut Printer<'_>, o: &[Operand]) {
    ordering_and_scope(p, memory(o));
    update(p, o);
}
