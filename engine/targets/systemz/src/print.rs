//! Operands. Each function gets the operands from its own on.

use litdiff_codegen::mir::Operand;
use litdiff_codegen::print::Printer;

use crate::condition::mask;

pub(crate) fn condition(p: &mut Printer<'_>, o: &[Operand]) {
    let names = ["o", "h", "nle", "l", "nhe", "lh", "ne", "e", "nlh", "he", "nl", "le", "nh", "no"];
    p.text(names[usize::from(mask(o[0].cond())) - 1]);
}

/// A displacement, and in parentheses what is there of a length or an index, and of a base.
fn displaced(p: &mut Printer<'_>, displacement: Operand, inner: &[Operand]) {
    p.operand(displacement);
    let mut before = "(";
    for &operand in inner.iter().filter(|&&operand| operand != Operand::Imm(0)) {
        p.text(std::mem::replace(&mut before, ","));
        p.operand(operand);
    }
    p.text(if before == "," { ")" } else { "" });
}

pub(crate) fn address(p: &mut Printer<'_>, o: &[Operand]) {
    displaced(p, o[1], &[o[2], o[0]]);
}

/// A length, and the address that it belongs to.
pub(crate) fn span(p: &mut Printer<'_>, o: &[Operand]) {
    displaced(p, o[2], &[o[0], o[1]]);
}

pub(crate) fn amount(p: &mut Printer<'_>, o: &[Operand]) {
    displaced(p, o[1], &[o[0]]);
}

pub(crate) fn list<const N: usize>(p: &mut Printer<'_>, o: &[Operand]) {
    for (index, &operand) in o[..N].iter().enumerate() {
        p.text(if index > 0 { ", " } else { "" });
        p.operand(operand);
    }
}

pub(crate) fn alignment(p: &mut Printer<'_>, o: &[Operand]) {
    if let Some(bytes @ 8..) = o[0].imm() {
        write!(p, ", {}", bytes.ilog2());
    }
}

pub(crate) fn prefetch(p: &mut Printer<'_>, o: &[Operand]) {
    p.text(if o[0].imm().is_some_and(|hint| hint & 4 != 0) { "2" } else { "1" });
}
