//! Operands. Each function gets the operands from its own on.

use litdiff_codegen::mir::Operand;
use litdiff_codegen::print::Printer;

use crate::finish::needs_extender;

pub(crate) fn extendable<const LEAST: i64, const MOST: i64, const STEP: i64>(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if needs_extender(o[0], LEAST..=MOST, STEP) { "##" } else { "#" });
    p.operand(o[0]);
}

pub(crate) fn relative(p: &mut Printer<'_>, o: &[Operand]) {
    let Operand::Symbol(symbol) = o[0] else { return };
    p.text("##");
    p.base(symbol.base);
    p.text("@PCREL");
    if symbol.offset != 0 {
        write!(p, "{:+}", symbol.offset);
    }
}
