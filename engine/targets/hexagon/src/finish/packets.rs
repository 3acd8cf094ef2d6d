//! Puts each instruction of a block into the first packet that can take it.
//!
//! All of a packet's instructions read before any writes, and its loads come before its stores, which keep their order.
//! A jump or a call takes effect after all that.

use litdiff_codegen::mir::{Footprint, Inst, Opcode, Operand, Reg, UnitSet};

use super::needs_extender;
use crate::features::Features;
use crate::tables::{MACHINE, class, dot_new, extends, is_only_store, op, reg, slots_of};

const WORDS: usize = 4;
/// How many packets an instruction may pass.
const WINDOW: usize = 8;

#[derive(Default)]
struct Packet {
    insts: Vec<Inst>,
    footprint: Footprint,
    words: usize,
}

struct Packetizer {
    features: Features,
    has_far_jumps: bool,
    /// Since the last instruction that nothing may pass.
    open: Vec<Packet>,
    done: Vec<Inst>,
}

/// With `has_far_jumps` the assembler needs room to extend any jump.
pub(super) fn packetize(insts: Vec<Inst>, features: Features, has_far_jumps: bool) -> Vec<Inst> {
    let mut packetizer = Packetizer { features, has_far_jumps, open: Vec::new(), done: Vec::new() };
    for inst in insts {
        if slots_of(inst.opcode).is_empty() {
            packetizer.close();
            packetizer.done.push(inst);
        } else if transfers_control(inst.opcode) || !features.has_packets {
            packetizer.place(inst, 1);
            packetizer.close();
        } else {
            packetizer.place(inst, WINDOW);
        }
    }
    packetizer.close();
    packetizer.done
}

fn transfers_control(opcode: Opcode) -> bool {
    MACHINE.instr(opcode).is_terminator || MACHINE.instr(opcode).is_call
}

fn footprint(inst: &Inst) -> Footprint {
    let desc = MACHINE.instr(inst.opcode);
    // Arguments and results are needed only after the packet.
    let mut own =
        Footprint::of(&MACHINE, &Inst::new(inst.opcode, inst.operands.iter().copied().take(desc.operands.len())));
    if matches!(inst.opcode, op::CALL | op::CALLR) {
        own.writes = UnitSet::of(&[reg::R31]);
    }
    // A signal handler may use what lies below the stack pointer.
    own.stores |= own.writes.contains(reg::R29) && !desc.may_load;
    own
}

impl Packetizer {
    fn close(&mut self) {
        for packet in self.open.drain(..) {
            self.done.push(Inst::new(op::OPEN, []));
            self.done.extend(packet.insts);
            self.done.push(Inst::new(op::CLOSE, []));
        }
    }

    /// Puts `inst` into one of the last `window` packets, or into a new one.
    fn place(&mut self, inst: Inst, window: usize) {
        let (own, mut best) = (footprint(&inst), None);
        for (index, packet) in self.open.iter().enumerate().rev().take(window) {
            let form = self.form_in(packet, &inst, &own).filter(|&opcode| self.has_room(packet, opcode, &inst));
            best = form.map(|opcode| (index, opcode)).or(best);
            // Volatile loads keep their order too.
            if !own.commutes_with(&packet.footprint) || own.loads && packet.footprint.loads {
                break;
            }
        }
        let (index, opcode) = best.unwrap_or_else(|| {
            self.open.push(Packet::default());
            (self.open.len() - 1, inst.opcode)
        });
        let (words, packet) = (self.words(&inst), &mut self.open[index]);
        packet.footprint |= own;
        packet.words += words;
        packet.insts.push(Inst { opcode, ..inst });
    }

    /// The opcode with which `inst` does the same in `packet` as after it.
    fn form_in(&self, packet: &Packet, inst: &Inst, own: &Footprint) -> Option<Opcode> {
        let before = &packet.footprint;
        if !(own.writes & before.writes).is_empty() || own.loads && before.stores {
            return None;
        }
        if (own.reads & before.writes).is_empty() {
            return Some(inst.opcode);
        }
        let new = dot_new(inst.opcode).filter(|_| self.features.has_new_value_stores || !own.stores)?;
        let mut others = inst.uses().skip(1).filter_map(|reg| reg.unit);
        let gives_it = |def: Reg| def.unit == Some(inst.operands[0].allocated()) && def.class != class::PAIR;
        let is_produced = packet.insts.iter().flat_map(Inst::defs).any(gives_it);
        (is_produced && !others.any(|unit| before.writes.contains(unit))).then_some(new)
    }

    fn has_room(&self, packet: &Packet, opcode: Opcode, inst: &Inst) -> bool {
        let opcodes = || packet.insts.iter().map(|inst| inst.opcode).chain([opcode]);
        let stores = opcodes().filter(|&opcode| MACHINE.instr(opcode).may_store || is_only_store(opcode)).count();
        // Each gets a slot unless some set of slots is all that too many of them have.
        let is_confined = |opcode: Opcode, set: u32| slots_of(opcode).iter().all(|slot| set >> slot & 1 != 0);
        let is_crowded =
            |set: u32| opcodes().filter(|&opcode| is_confined(opcode, set)).count() > set.count_ones() as usize;
        packet.words + self.words(inst) <= WORDS
            && (stores < 2 || !opcodes().any(is_only_store))
            && !(1..16).any(is_crowded)
    }

    fn words(&self, inst: &Inst) -> usize {
        1 + usize::from(match *extends(inst.opcode) {
            [at, least, most, step] => needs_extender(inst.operands[at as usize], least..=most, step),
            _ => self.has_far_jumps && inst.operands.iter().any(|operand| matches!(operand, Operand::Block(_))),
        })
    }
}
