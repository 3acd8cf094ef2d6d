//! Shorter and faster forms, which depend on the registers chosen or on the flags being free.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::{Inst, Opcode, Operand, Reg, Role};

use crate::features::Features;
use crate::select::{change_condition, condition};
use crate::subtarget::Subtarget;
use crate::tables::reg::RAX;
use crate::tables::{self, MACHINE, class, op};

/// Goes backwards, to know after which instructions nothing reads the flags. They never outlive a block.
pub(super) fn shrink(insts: &mut Vec<Inst>, subtarget: Subtarget) {
    let mut has_test = false;
    rewrite(insts, |inst, are_flags_live| match inst.opcode {
        op::TEST8RR | op::TEST16RR | op::TEST32RR | op::TEST64RR => {
            has_test = true;
            None
        }
        op::MOVSX64_32RR => in_accumulator(inst, op::CLTQ),
        op::MOVSX32_16RR => in_accumulator(inst, op::CWTL),
        _ if are_flags_live => None,
        // A narrower form would hide from a test which instruction has set the flags.
        _ if has_test => in_place(inst, subtarget),
        _ => in_place(inst, subtarget).or_else(|| narrower(inst)),
    });
    if !has_test {
        return;
    }
    let mut at = 0;
    while at < insts.len() {
        if reuse_flags(insts, at) { _ = insts.remove(at) } else { at += 1 }
    }
    rewrite(insts, |inst, are_flags_live| if are_flags_live { None } else { narrower(inst) });
}

#[inline]
fn rewrite(insts: &mut [Inst], mut shorter: impl FnMut(&Inst, bool) -> Option<Inst>) {
    let mut are_flags_live = false;
    for inst in insts.iter_mut().rev() {
        if let Some(shorter) = shorter(inst, are_flags_live) {
            *inst = shorter;
        }
        let desc = MACHINE.instr(inst.opcode);
        are_flags_live = !desc.uses.is_empty() || are_flags_live && desc.defs.is_empty();
    }
}

fn in_accumulator(inst: &Inst, opcode: Opcode) -> Option<Inst> {
    inst.regs().all(|reg| reg.unit == Some(RAX)).then(|| Inst { opcode, ..inst.clone() })
}

fn narrower(inst: &Inst) -> Option<Inst> {
    zeroing(inst).or_else(|| in_dwords(inst))
}

/// A `lea` that overwrites one of its operands, or that only copies.
fn in_place(inst: &Inst, subtarget: Subtarget) -> Option<Inst> {
    let [mov, add, add_number, shl, inc, dec] = match inst.opcode {
        op::LEA32 => [op::MOV32RR, op::ADD32RR, op::ADD32RI, op::SHL32RI, op::INC32R, op::DEC32R],
        op::LEA64 => [op::MOV64RR, op::ADD64RR, op::ADD64RI, op::SHL64RI, op::INC64R, op::DEC64R],
        _ => return None,
    };
    let [result @ Operand::Reg(own), base, index, Operand::Imm(scale), Operand::Imm(offset)] = inst.operands[..] else {
        return None;
    };
    let update = |opcode, operand: Option<Operand>| {
        let operands = [result, own.with_role(Role::Tied(0)).into()];
        Inst::new(opcode, operands.into_iter().chain(operand.map(|operand| operand.with_class(own.class))))
    };
    let counts = subtarget.is_for_size || !subtarget.has(Features::SLOW_INCDEC);
    Some(match (base.unit(), index.unit(), scale, offset) {
        (Some(_), None, _, 0) => Inst::new(mov, [result, base.with_class(own.class)]),
        (base, None, _, 1 | -1) if base == own.unit && counts => update(if offset == 1 { inc } else { dec }, None),
        (base, None, ..) if base == own.unit => update(add_number, Some(Operand::Imm(offset))),
        (first, Some(_), 1, 0) if first == own.unit => update(add, Some(index)),
        (Some(_), second, 1, 0) if second == own.unit => update(add, Some(base)),
        (None, index, 2.., 0) if index == own.unit => update(shl, Some(Operand::Imm(scale.ilog2().into()))),
        _ => return None,
    })
}

/// Whether the instruction at `at` is a test that the one which computed its operand has already made.
fn reuse_flags(insts: &mut [Inst], at: usize) -> bool {
    let (before, [test, after @ ..]) = insts.split_at_mut(at) else { return false };
    let (op::TEST8RR | op::TEST16RR | op::TEST32RR | op::TEST64RR, &[Operand::Reg(tested), other]) =
        (test.opcode, &test.operands[..])
    else {
        return false;
    };
    let interferes =
        |inst: &&Inst| !MACHINE.instr(inst.opcode).defs.is_empty() || inst.defs().any(|def| def.unit == tested.unit);
    let is_tested = |def: Reg| (def.unit, def.class) == (tested.unit, tested.class);
    let source = before.iter().rfind(interferes).filter(|source| source.defs().next().is_some_and(is_tested));
    let source = source.map(|source| source.opcode).filter(|&source| tables::tests_result(source));
    let mut needs_test = other.unit() != tested.unit || source.is_none();
    for reader in after {
        let desc = MACHINE.instr(reader.opcode);
        if !desc.uses.is_empty() {
            // A test never overflows.
            change_condition(reader, |cond| match cond {
                Cond::Lt => Cond::Negative,
                Cond::Ge => Cond::NonNegative,
                other => other,
            });
            needs_test |= !source.is_some_and(tables::is_logic)
                && !matches!(condition(reader), Some(Cond::Eq | Cond::Ne | Cond::Negative | Cond::NonNegative));
        }
        if !desc.defs.is_empty() {
            break;
        }
    }
    !needs_test
}

fn zeroing(inst: &Inst) -> Option<Inst> {
    let (op::MOV8RI | op::MOV16RI | op::MOV32RI | op::MOV64RI, &[result, Operand::Imm(0)]) =
        (inst.opcode, &inst.operands[..])
    else {
        return None;
    };
    Some(Inst::new(op::XOR32RR, [result.with_class(class::GR32); 3]))
}

/// An instruction on 16 bits needs a prefix, and waits for the rest of its register.
fn in_dwords(inst: &Inst) -> Option<Inst> {
    let opcode = tables::dword_form(inst.opcode)?;
    Some(Inst::new(opcode, inst.operands.iter().map(|&operand| operand.with_class(class::GR32))))
}
