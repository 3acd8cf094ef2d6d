//! Operands. Each function gets the operands from its own on.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::Operand;
use litdiff_codegen::print::Printer;

pub(crate) fn condition(p: &mut Printer<'_>, o: &[Operand]) {
    use Cond::*;
    p.text(match o[0].cond() {
        Eq | FOEq => "e",
        Ne | FUNe => "ne",
        Lt | FOLt => "l",
        Ge | FOGe => "ge",
        Gt | FOGt => "g",
        Le | FOLe => "le",
        ULt | Carry => "cs",
        UGe | NoCarry => "cc",
        UGt => "gu",
        ULe => "leu",
        FULt => "ul",
        FUGe => "uge",
        FUGt => "ug",
        FULe => "ule",
        FONe => "lg",
        FUEq => "ue",
        FOrd => "o",
        FUno => "u",
        Overflow => "vs",
        NoOverflow => "vc",
        Negative => "neg",
        NonNegative => "pos",
    });
}

pub(crate) fn low_bits(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if p.source.layouts.data.pointer_bits(0) == 64 { "%l44(" } else { "%lo(" });
    p.operand(o[0]);
    p.text(")");
}

pub(crate) fn address(p: &mut Printer<'_>, o: &[Operand]) {
    p.text("[");
    p.operand(o[0]);
    match o[1] {
        Operand::Imm(0) => {}
        Operand::Symbol(_) => {
            p.text("+");
            low_bits(p, &o[1..]);
        }
        offset => {
            p.text("+");
            p.operand(offset);
        }
    }
    p.text("]");
}

pub(crate) fn prefetch(p: &mut Printer<'_>, o: &[Operand]) {
    let hint = o[0].number();
    p.text(
        [["#n_reads", "#one_read"], ["#n_writes", "#one_write"]][usize::from(hint & 4 != 0)]
            [usize::from(hint & 3 == 0)],
    );
}
