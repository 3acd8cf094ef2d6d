//! Joins the transfers into the two halves of a pair.

use litdiff_codegen::mir::{Inst, Operand, Reg, Role, Unit};

use super::needs_extender;
use crate::tables::{class, op};

pub(super) fn combine(insts: Vec<Inst>) -> Vec<Inst> {
    let mut result: Vec<Inst> = Vec::with_capacity(insts.len());
    for inst in insts {
        match result.last().and_then(|last| combined(transfer(last)?, transfer(&inst)?)) {
            Some(both) => *result.last_mut().expect("the first transfer is there") = both,
            None => result.push(inst),
        }
    }
    result
}

fn transfer(inst: &Inst) -> Option<(Unit, Operand)> {
    matches!(inst.opcode, op::TRANSFER | op::CONSTANT).then(|| (inst.operands[0].allocated(), inst.operands[1]))
}

fn combined(first: (Unit, Operand), second: (Unit, Operand)) -> Option<Inst> {
    if first.0.0 ^ second.0.0 != 1 || second.1.reg().is_some_and(|source| source.unit == Some(first.0)) {
        return None;
    }
    let ((start, low), (_, high)) = if first.0 < second.0 { (first, second) } else { (second, first) };
    let is_short = |operand| !needs_extender(operand, -128..=127, 1);
    let opcode = match (high, low) {
        (Operand::Reg(_), Operand::Reg(_)) => op::COMBINE,
        (_, Operand::Reg(_)) => op::COMBINE_HIGH,
        (Operand::Reg(_), _) => op::COMBINE_LOW,
        _ if is_short(low) => op::COMBINE_SHORT_LOW,
        _ if is_short(high) => op::COMBINE_SHORT_HIGH,
        _ => return None,
    };
    Some(Inst::new(opcode, [Reg::physical(class::PAIR, start, Role::Def).into(), high, low]))
}
