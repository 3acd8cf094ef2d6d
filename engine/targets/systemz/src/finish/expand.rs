//! Replaces the instructions that wait for their registers, and joins moves with their neighbours.

use litdiff_codegen::mir::{Inst, Opcode, Operand, Reg};

use super::{access, is_dead, reads};
use crate::features::{Facility, Features};
use crate::fuse::with_memory;
use crate::tables::{MACHINE, class, distinct_form, op};

pub(super) fn expand(insts: Vec<Inst>, features: Features) -> Vec<Inst> {
    let mut code = Vec::with_capacity(insts.len());
    for inst in insts {
        match (inst.opcode, &inst.operands[..]) {
            (op::UNDEFINED, _) => {}
            (Opcode::MOVE, &[to, from]) => code.push(transfer(to, from, features)),
            (op::FRAME_ADDRESS, &[to, place]) => code.push(access(op::LA, to, place, 0)),
            (op::LOAD_EXTENDED | op::STORE_EXTENDED, &[Operand::Reg(pair), base, Operand::Imm(offset), index]) => {
                let opcode = if inst.opcode == op::LOAD_EXTENDED { op::LD } else { op::STD };
                let half = |half: u8| {
                    let offset = Operand::Imm(offset + 8 * i64::from(half));
                    Inst::new(opcode, [pair.part(class::FP64, half).into(), base, offset, index])
                };
                code.extend([half(0), half(1)]);
            }
            _ => code.push(inst),
        }
    }
    let code = join_neighbours(&code, |load, user, rest| absorb_reload(load, user, rest, features));
    join_neighbours(&code, |first, second, rest| absorb_copy(first, second, rest, features))
}

/// `joined` is given two instructions and those that follow them.
fn join_neighbours(mut insts: &[Inst], joined: impl Fn(&Inst, &Inst, &[Inst]) -> Option<Inst>) -> Vec<Inst> {
    let mut code = Vec::with_capacity(insts.len());
    while let [first, rest @ ..] = insts {
        let whole = rest.split_first().and_then(|(second, rest)| joined(first, second, rest));
        insts = if whole.is_some() { &rest[1..] } else { rest };
        code.push(whole.unwrap_or_else(|| first.clone()));
    }
    code
}

fn absorb_reload(load: &Inst, user: &Inst, rest: &[Inst], features: Features) -> Option<Inst> {
    let whole = with_memory(load, user, features).filter(|_| matches!(load.operands[1], Operand::Slot(..)))?;
    let between = load.operands[0].allocated();
    (user.operands.last()?.unit() == Some(between) && !reads(&whole, between) && is_dead(between, rest))
        .then_some(whole)
}

fn transfer(to: Operand, from: Operand, features: Features) -> Inst {
    let is_general = |reg: Reg| MACHINE.class(reg.class).bank == MACHINE.class(class::GR64).bank;
    // A float that becomes a vector, or was one, may lie in a register that only vector instructions can name.
    let is_vector = |reg: Reg| {
        let class = MACHINE.class(reg.class);
        class.bytes == 16 || !is_general(reg) && reg.unit.is_some_and(|unit| !class.member_set.contains(unit))
    };
    let reg = to.reg().or(from.reg()).expect("a move has a register on one side");
    let [copy, load, store] = match (is_general(reg), MACHINE.class(reg.class).bytes) {
        (true, 4) => [op::LR, op::L, op::ST],
        (true, _) => [op::LGR, op::LG, op::STG],
        (false, 4) if is_vector(reg) => [op::VLR, op::VLREPF, op::VSTEF],
        (false, 8) if is_vector(reg) => [op::VLR, op::VLREPG, op::VSTEG],
        // With vectors, `ler` has to merge its result into the old register.
        (false, 4) => [if features.has(Facility::Vector) { op::LDR } else { op::LER }, op::LE, op::STE],
        (false, 8) => [op::LDR, op::LD, op::STD],
        _ => [op::VLR, op::VL, op::VST],
    };
    let in_memory = |opcode, slot| {
        let value = if is_vector(reg) { Reg { class: class::ANYVR, ..reg } } else { reg };
        let mut inst = access(opcode, value.into(), slot, 0);
        let alignment_or_lane = match opcode {
            op::VL | op::VST => Some(8),
            op::VSTEF | op::VSTEG => Some(0),
            _ => None,
        };
        inst.operands.insert_many(1, alignment_or_lane.map(Operand::Imm));
        inst
    };
    match (to.reg(), from.reg()) {
        (None, _) => in_memory(store, to),
        (_, None) => in_memory(load, from),
        (Some(target), Some(source)) if is_general(target) != is_general(source) => {
            Inst::new(if is_general(target) { op::LGDR } else { op::LDGR }, [to, from])
        }
        (Some(target), Some(source)) if is_vector(target) || is_vector(source) => {
            Inst::new(op::VLR, [target, source].map(|reg| Reg { class: class::ANYVR, ..reg }.into()))
        }
        _ => Inst::new(copy, [to, from]),
    }
}

/// An instruction that has a form with three operands takes in a copy before it, or one after it.
fn absorb_copy(first: &Inst, second: &Inst, rest: &[Inst], features: Features) -> Option<Inst> {
    let form = |inst: &Inst| distinct_form(inst.opcode).filter(|_| features.has(Facility::DistinctOperands));
    let is_copy = |inst: &Inst| matches!(inst.opcode, op::LR | op::LGR);
    let between = first.operands.first()?.unit().filter(|&between| reads(second, between))?;
    let (mut whole, place, copy) = if is_copy(first) && form(second).is_some() {
        let places = second.operands.iter().map(|operand| operand.unit() == Some(between));
        places.eq((0..second.operands.len()).map(|place| place < 2)).then_some((second.clone(), 1, first))?
    } else {
        (is_copy(second) && form(first).is_some() && is_dead(between, rest)).then_some((first.clone(), 0, second))?
    };
    (whole.opcode, whole.operands[place]) = (form(&whole)?, copy.operands[place]);
    Some(whole)
}
