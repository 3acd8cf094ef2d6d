//! Operands in AT&T syntax.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::{Operand, Reg};
use litdiff_codegen::print::Printer;
use litdiff_codegen::ty::{low_bits, sign_extend};

use crate::tables::{MACHINE, class};

pub(crate) fn print_address(printer: &mut Printer<'_>, operands: &[Operand]) {
    let [base, index, scale, displacement, ..] = *operands else { unreachable!("an address has four parts") };
    // The allocator's own accesses end with their slot.
    if let [stored @ .., Operand::Slot(slot, _)] = &operands[4..] {
        let bytes = MACHINE.class(printer.function.slots[*slot]).bytes;
        printer.note(format_args!("{bytes}-byte {}", if stored.is_empty() { "Reload" } else { "Spill" }));
    }
    if base.reg().is_none() && index.reg().is_none() {
        printer.operand(displacement);
        return printer.text(if displacement.symbol().is_some() { "(%rip)" } else { "" });
    }
    if displacement != Operand::Imm(0) {
        printer.operand(displacement);
    }
    printer.text("(");
    if base.reg().is_some() {
        printer.operand(base);
    }
    if index.reg().is_some() {
        printer.text(",");
        printer.operand(index);
        if let Operand::Imm(scale @ 2..) = scale {
            write!(printer, ",{scale}");
        }
    }
    printer.text(")");
}

/// A large number is repeated in hexadecimal, at the least width that holds it.
pub(crate) fn print_number(printer: &mut Printer<'_>, operands: &[Operand]) {
    printer.operand(operands[0]);
    if let Some(number) = operands[0].imm().filter(|number| !(-256..256).contains(number)) {
        let bits = [16, 32].into_iter().find(|&bits| sign_extend(number as u64, bits) == number).unwrap_or(64);
        printer.note(format_args!("imm = {:#X}", number as u64 & low_bits(bits)));
    }
}

pub(crate) fn print_low_byte(printer: &mut Printer<'_>, operands: &[Operand]) {
    printer.operand(operands[0].reg().map_or(operands[0], |reg| Reg { class: class::GR8, ..reg }.into()));
}

pub(crate) fn print_callee(printer: &mut Printer<'_>, operands: &[Operand]) {
    printer.operand(operands[0]);
    if operands[0].symbol().is_some_and(|symbol| !printer.source.is_direct(symbol.base)) {
        printer.text("@PLT");
    }
}

/// A mask follows the instruction's own operands, and is itself followed by what the other lanes keep, unless that is zero.
pub(crate) fn print_destination(printer: &mut Printer<'_>, operands: &[Operand]) {
    printer.operand(operands[0]);
    let is_mask = |operand: &Operand| operand.reg().is_some_and(|reg| reg.class == class::WRITEMASK);
    if let Some(at) = operands.iter().position(is_mask) {
        printer.text(" {");
        printer.operand(operands[at]);
        let is_compare = operands[0].reg().is_some_and(|reg| matches!(reg.class, class::VK16 | class::VK64));
        printer.text(if at + 1 == operands.len() && !is_compare { "} {z}" } else { "}" });
    }
}

fn condition(operands: &[Operand]) -> Cond {
    operands[0].cond()
}

/// A compare of floats sets the flags as one of unsigned integers does, and all three of them if it is unordered.
pub(crate) fn print_condition(printer: &mut Printer<'_>, operands: &[Operand]) {
    use Cond::*;
    printer.text(match condition(operands) {
        Eq | FUEq => "e",
        Ne | FONe => "ne",
        Lt => "l",
        Ge => "ge",
        Gt => "g",
        Le => "le",
        ULt | Carry | FULt => "b",
        UGe | NoCarry | FOGe => "ae",
        UGt | FOGt => "a",
        ULe | FULe => "be",
        FUno => "p",
        FOrd => "np",
        Overflow => "o",
        NoOverflow => "no",
        Negative => "s",
        NonNegative => "ns",
        cond @ (FOEq | FUNe | FOLt | FUGe | FOLe | FUGt) => unreachable!("no single test of the flags is {cond:?}"),
    });
}

pub(crate) fn print_float_condition(printer: &mut Printer<'_>, operands: &[Operand]) {
    let names = ["eq", "neq", "lt", "nlt", "gt", "ngt", "le", "nle", "ge", "nge", "neq_oq", "eq_uq", "ord", "unord"];
    printer.text(names[condition(operands) as usize - Cond::FOEq as usize]);
}

pub(crate) fn print_integer_condition(printer: &mut Printer<'_>, operands: &[Operand]) {
    printer.text(["eq", "neq", "lt", "nlt", "gt", "le", "ltu", "nltu", "nleu", "leu"][condition(operands) as usize]);
}
