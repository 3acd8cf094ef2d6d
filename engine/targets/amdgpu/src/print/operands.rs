//! Operands as llc spells them.

use litdiff_codegen::dag::{Memory, Scope};
use litdiff_codegen::mir::Operand;
use litdiff_codegen::print::Printer;

use crate::constants::Kind;
use crate::finish::waitcnt;
use crate::valu::{Modifiers, Part, SourceModifiers};

fn number(operands: &[Operand]) -> i64 {
    operands[0].number()
}

fn source(printer: &mut Printer<'_>, operand: Operand, kind: Kind) {
    match operand {
        Operand::Imm(imm) => printer.text(&kind.spell(imm)),
        _ => printer.operand(operand),
    }
}

pub(crate) fn scalar_32(printer: &mut Printer<'_>, operands: &[Operand]) {
    source(printer, operands[0], Kind::B32);
}

pub(crate) fn scalar_64(printer: &mut Printer<'_>, operands: &[Operand]) {
    source(printer, operands[0], Kind::B64);
}

macro_rules! vector_sources {
    ($($name:ident $kind:ident),*) => {$(
        pub(crate) fn $name(printer: &mut Printer<'_>, operands: &[Operand]) {
            vector_source(printer, operands, Kind::$kind);
        }
    )*};
}
vector_sources!(vector_32 B32, vector_64 B64, vector_i16 I16, vector_f16 F16, vector_v2i16 V2I16, vector_v2f16 V2F16);

/// `operands` runs from this source to the modifiers. The last source is followed by those of the whole instruction.
fn vector_source(printer: &mut Printer<'_>, operands: &[Operand], kind: Kind) {
    let all = Modifiers::decode(number(&operands[operands.len() - 1..]));
    let own = if kind.is_packed() { SourceModifiers::default() } else { all.sources[all.count + 1 - operands.len()] };
    let (before, after) = match (own.negate, own.absolute) {
        _ if own.extends_sign => ("sext(", ")"),
        (true, true) => ("-|", "|"),
        (false, true) => ("|", "|"),
        (true, false) if operands[0].imm().is_some() => ("neg(", ")"),
        (true, false) => ("-", ""),
        (false, false) => ("", ""),
    };
    printer.text(before);
    source(printer, operands[0], kind);
    printer.text(after);
    if operands.len() == 2 {
        instruction_modifiers(printer, all, kind);
    }
}

fn instruction_modifiers(printer: &mut Printer<'_>, all: Modifiers, kind: Kind) {
    let sources = &all.sources[..all.count];
    let mut list = |name: &str, usual: bool, bit: fn(&SourceModifiers) -> bool| {
        if kind.is_packed() && sources.iter().any(|source| bit(source) != usual) {
            let bits: Vec<_> = sources.iter().map(|source| u8::from(bit(source)).to_string()).collect();
            write!(printer, " {name}:[{}]", bits.join(","));
        }
    };
    list("op_sel", false, |source| matches!(source.part, Part::Word(1) | Part::Swapped));
    list("op_sel_hi", true, |source| matches!(source.part, Part::Word(1) | Part::Dword));
    list("neg_lo", false, |source| source.negate);
    list("neg_hi", false, |source| source.negate);
    printer.text(if all.clamp { " clamp" } else { "" });
    if all.is_subdword {
        write!(printer, " dst_sel:{} dst_unused:UNUSED_PAD", if all.result_is_high { "WORD_1" } else { "DWORD" });
        for (index, source) in sources.iter().enumerate() {
            match source.part {
                Part::Dword | Part::Swapped => write!(printer, " src{index}_sel:DWORD"),
                Part::Word(word) => write!(printer, " src{index}_sel:WORD_{word}"),
                Part::Byte(byte) => write!(printer, " src{index}_sel:BYTE_{byte}"),
            }
        }
    }
}

pub(crate) fn hex(printer: &mut Printer<'_>, operands: &[Operand]) {
    match operands[0] {
        Operand::Imm(imm) => write!(printer, "{:#x}", imm as u32),
        other => printer.operand(other),
    }
}

pub(crate) fn short_constant(printer: &mut Printer<'_>, operands: &[Operand]) {
    write!(printer, "{:#x}", number(operands) as u16);
}

fn unless_zero(printer: &mut Printer<'_>, name: &str, value: i64) {
    if value != 0 {
        write!(printer, " {name}:{value}");
    }
}

pub(crate) fn offset(printer: &mut Printer<'_>, operands: &[Operand]) {
    unless_zero(printer, "offset", number(operands));
}

pub(crate) fn two_offsets(printer: &mut Printer<'_>, operands: &[Operand]) {
    unless_zero(printer, "offset0", number(operands) & 0xff);
    unless_zero(printer, "offset1", number(operands) >> 8);
}

/// A load that must see the stores of other groups passes the cache of its own by.
pub(crate) fn load_policy(printer: &mut Printer<'_>, operands: &[Operand]) {
    let memory = Memory::decode(number(operands) as u64);
    printer.text(if memory.volatile && memory.scope < Scope::Group { " glc" } else { "" });
}

pub(crate) fn wait_counts(printer: &mut Printer<'_>, operands: &[Operand]) {
    let counts = waitcnt::COUNTERS.iter().zip(waitcnt::decode(number(operands)));
    printer.text(&counts.filter_map(|(name, count)| Some(format!("{name}({})", count?))).collect::<Vec<_>>().join(" "));
}
