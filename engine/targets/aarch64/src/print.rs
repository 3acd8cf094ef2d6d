//! Operands, and the instructions whose mnemonic depends on them. Each function gets the operands from its own on.

use litdiff_codegen::mir::Operand;
use litdiff_codegen::print::Printer;
use litdiff_codegen::ty::low_bits;

use crate::address::Mode;
use crate::condition::{Chain, code};
use crate::immediate::{self, ShiftedByte, VectorMove};
use crate::modifier::Modifier;
use crate::tables::{class, reg};

fn bits(p: &Printer<'_>, operand: Operand) -> u32 {
    operand.reg().map_or(64, |reg| 8 * u32::from(p.function.machine.class(reg.class).bytes))
}

/// A mnemonic and its operands, with a `#` before each number.
fn instruction(p: &mut Printer<'_>, mnemonic: &str, operands: &[Operand]) {
    p.text(mnemonic);
    for index in 0..operands.len() {
        p.text(if index == 0 { "\t" } else { ", " });
        register_or_number(p, &operands[index..]);
    }
}

/// A float register, spelled with that letter.
pub(crate) fn register(p: &mut Printer<'_>, letter: char, operand: Operand) {
    write!(p, "{letter}{}", operand.unit().map_or(0, |unit| unit.0 - reg::V0.0));
}

pub(crate) fn register_pair(p: &mut Printer<'_>, o: &[Operand]) {
    let first = o[0].unit().map_or(0, |unit| unit.0 - reg::V0.0);
    write!(p, "{{ v{first}.16b, v{}.16b }}", first + 1);
}

pub(crate) fn register_or_number(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if o[0].imm().is_some() { "#" } else { "" });
    p.operand(o[0]);
}

pub(crate) fn number(p: &mut Printer<'_>, o: &[Operand]) {
    write!(p, "#{}", o[0].number());
}

/// The register and the number.
pub(crate) fn moved_number(p: &mut Printer<'_>, o: &[Operand]) {
    let mask = low_bits(bits(p, o[0]));
    p.operand(o[0]);
    write!(p, ", #{}", o[1].number());
    p.note(format_args!("={:#x}", o[1].number() as u64 & mask));
}

fn modified(p: &mut Printer<'_>, operand: Operand, modifier: Modifier) {
    register_or_number(p, &[if modifier.extends() { operand.with_class(class::W) } else { operand }]);
    if modifier != Modifier::NONE {
        write!(p, ", {}", modifier.name());
        if modifier.amount > 0 || !modifier.extends() {
            write!(p, " #{}", modifier.amount);
        }
    }
}

pub(crate) fn modified_operand(p: &mut Printer<'_>, o: &[Operand]) {
    modified(p, o[0], Modifier::decode(o[1].number()));
}

pub(crate) fn arithmetic_operand(p: &mut Printer<'_>, o: &[Operand]) {
    match o[0] {
        Operand::Imm(number @ 0x1000..) => {
            write!(p, "#{}, lsl #12", number >> 12);
            p.note(format_args!("={number}"));
        }
        _ => modified_operand(p, o),
    }
}

pub(crate) fn logical_operand(p: &mut Printer<'_>, o: &[Operand]) {
    match o[0] {
        Operand::Imm(mask) => write!(p, "#{mask:#x}"),
        _ => modified_operand(p, o),
    }
}

/// `names` are those for a field that goes to the bottom, and for one that comes from there.
fn field(p: &mut Printer<'_>, [extract, insert]: [&str; 2], result: Operand, o: &[Operand]) {
    let (name, position) = if o[2].number() == 0 { (extract, o[1]) } else { (insert, o[2]) };
    instruction(p, name, &[result, o[0], position, o[3]]);
}

pub(crate) fn unsigned_field(p: &mut Printer<'_>, o: &[Operand]) {
    match (o[2].number(), o[3].number(), i64::from(bits(p, o[0])) - o[4].number()) {
        (from, 0, rest) if from == rest => instruction(p, "lsr", &o[..3]),
        (0, to, rest) if to == rest => instruction(p, "lsl", &[o[0], o[1], o[3]]),
        _ => field(p, ["ubfx", "ubfiz"], o[0], &o[1..]),
    }
}

pub(crate) fn signed_field(p: &mut Printer<'_>, o: &[Operand]) {
    match (o[2].number(), o[3].number(), o[4].number()) {
        (from, 0, width) if from + width == bits(p, o[0]).into() => instruction(p, "asr", &o[..3]),
        (0, 0, 8) => instruction(p, "sxtb", &[o[0], o[1].with_class(class::W)]),
        (0, 0, 16) => instruction(p, "sxth", &[o[0], o[1].with_class(class::W)]),
        (0, 0, 32) => instruction(p, "sxtw", &[o[0], o[1].with_class(class::W)]),
        (0, to, width) if to + width == bits(p, o[0]).into() => instruction(p, "lsl", &[o[0], o[1], o[3]]),
        _ => field(p, ["sbfx", "sbfiz"], o[0], &o[1..]),
    }
}

pub(crate) fn inserted_field(p: &mut Printer<'_>, o: &[Operand]) {
    field(p, ["bfxil", "bfi"], o[0], &o[2..]);
}

pub(crate) fn condition(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(code(o[0].cond()).0);
}

/// A block, or a distance.
pub(crate) fn label(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if o[0].imm().is_some() { ".+" } else { "" });
    p.operand(o[0]);
}

pub(crate) fn chain(p: &mut Printer<'_>, o: &[Operand]) {
    let Chain { cond, otherwise } = Chain::decode(o[0].number() as u64);
    write!(p, "#{otherwise}, {}", code(cond).0);
}

/// `names` are those for two registers, for one twice, and for the zero register twice.
pub(crate) fn changing_select(p: &mut Printer<'_>, o: &[Operand], names: [&str; 3]) {
    let cond = o[3].cond();
    let alias = if o[1].unit() == o[2].unit() { 1 + usize::from(o[1].unit() == Some(reg::ZR)) } else { 0 };
    instruction(p, names[alias], &o[..3 - alias]);
    write!(p, ", {}", code(if alias == 0 { cond } else { cond.inverse() }).0);
}

/// The register and the number of the bit.
pub(crate) fn tested_bit(p: &mut Printer<'_>, o: &[Operand]) {
    p.operand(if o[1].number() < 32 { o[0].with_class(class::W) } else { o[0] });
    write!(p, ", #{}", o[1].number());
}

pub(crate) fn address(p: &mut Printer<'_>, o: &[Operand]) {
    p.text("[");
    p.operand(o[0]);
    match o[1] {
        Operand::Imm(0) => {}
        Operand::Symbol(_) => {
            p.text(", :lo12:");
            p.operand(o[1]);
        }
        offset => {
            p.text(", ");
            modified(p, offset, Mode::decode(o[2]).index);
        }
    }
    p.text("]");
}

pub(crate) fn unscaled(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if Mode::decode(o[0]).is_unscaled { "u" } else { "" });
}

pub(crate) fn prefetch(p: &mut Printer<'_>, o: &[Operand]) {
    let hint = o[0].number() as usize;
    write!(p, "{}{}", ["pld", "pst", "pli", "pli"][hint >> 2 & 3], ["l1strm", "l3keep", "l2keep", "l1keep"][hint & 3]);
}

fn arranged(p: &mut Printer<'_>, vector: Operand, lane_bits: u32) {
    register(p, 'v', vector);
    let lanes = bits(p, vector) / lane_bits;
    write!(p, ".{lanes}{}", ['b', 'h', 's', 'd'][lane_bits.ilog2() as usize - 3]);
}

fn byte_in_lanes(
    p: &mut Printer<'_>,
    vector: Operand,
    ShiftedByte { lane_bits, byte, shift, ones_below }: ShiftedByte,
) {
    arranged(p, vector, lane_bits);
    write!(p, ", #{byte}");
    if shift > 0 {
        write!(p, ", {} #{shift}", if ones_below { "msl" } else { "lsl" });
    }
}

/// The register, its old value and the word.
pub(crate) fn shifted_byte(p: &mut Printer<'_>, o: &[Operand]) {
    byte_in_lanes(p, o[0], immediate::shifted_byte(o[2].number() as u64).expect("the pattern tests the constant"));
}

pub(crate) fn vector_immediate(p: &mut Printer<'_>, o: &[Operand]) {
    let word = o[1].number() as u64;
    let form = immediate::vector(word).expect("the pattern tests the constant");
    p.text(match form {
        VectorMove::InvertedByte(_) => "mvni\t",
        VectorMove::Float(..) => "fmov\t",
        _ => "movi\t",
    });
    match form {
        VectorMove::Byte(byte) | VectorMove::InvertedByte(byte) => byte_in_lanes(p, o[0], byte),
        VectorMove::Float(value, lane_bits) => {
            if lane_bits == bits(p, o[0]) {
                p.operand(o[0])
            } else {
                arranged(p, o[0], lane_bits)
            }
            write!(p, ", #{value:.8}");
        }
        VectorMove::ByteMask => {
            let is_short = bits(p, o[0]) == 64 && word != 0 && word != u64::MAX;
            register(p, if is_short { 'd' } else { 'v' }, o[0]);
            p.text(if is_short { "" } else { ".2d" });
            if word == 0 { write!(p, ", #{word:016}") } else { write!(p, ", #{word:#016x}") }
        }
    }
}

/// The register and the bits.
pub(crate) fn float_immediate(p: &mut Printer<'_>, o: &[Operand]) {
    let value = immediate::small_float(o[1].number() as u64, bits(p, o[0])).expect("the pattern tests the constant");
    p.operand(o[0]);
    write!(p, ", #{value:.8}");
}
