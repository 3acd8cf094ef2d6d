//! The prologue and the epilogue, and the addresses of what lies in the frame.

use litdiff_codegen::mir::frame::{Cfi, Frame};
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, Role, Unit};
use litdiff_codegen::{Source, Unsupported};
use litdiff_ir::Attr;

use super::in_frame;
use crate::abi::CALLEE_SAVED;
use crate::tables::class::GR64;
use crate::tables::reg::{R10, R11, RAX, RBP, RCX, RDX, RSP};
use crate::tables::{MACHINE, op};

/// Signal handlers leave so many bytes below the stack pointer alone.
const RED_ZONE: i64 = 128;
/// How far below the top the frame pointer points: past the return address and its own old value.
const FRAME_POINTER: i64 = 16;

struct Layout {
    has_frame_pointer: bool,
    is_dynamic: bool,
    /// The frame pointer is not among them.
    saved: Vec<Unit>,
    /// The bytes of the return address and all pushes.
    pushed: i64,
    /// How far the stack pointer moves after those.
    room: i64,
}

pub(super) fn build(function: &mut Function, source: Source<'_>) -> Result<(), Unsupported> {
    let (has_frame_pointer, is_dynamic) = (function.annex.needs_frame_pointer, function.annex.has_dynamic_stack);
    let saved = function.written(&CALLEE_SAVED);
    let pushed = 8 * (1 + saved.len() + usize::from(has_frame_pointer)) as i64;
    let frame = Frame::new(function, pushed as u32)?;
    let room = if function.makes_calls() || is_dynamic {
        frame.size - pushed
    } else {
        let spare = if source.attributes().has(Attr::NoRedZone) { 0 } else { RED_ZONE };
        ((frame.used - pushed - spare).max(0) + 7) & -8
    };
    let layout = Layout { has_frame_pointer, is_dynamic, saved, pushed, room };
    layout.resolve(function, &frame);
    let mut parts = [layout.prologue(), layout.epilogue(function), layout.resume()];
    if !source.can_be_unwound() {
        parts.iter_mut().for_each(|part| part.retain(|inst| inst.opcode != Opcode::CFI));
    }
    function.add_frame(&parts[0], &parts[1], &parts[2]);
    Ok(())
}

fn named(unit: Unit) -> Reg {
    Reg::physical(GR64, unit, Role::Use)
}

fn push(unit: Unit) -> Inst {
    Inst::new(op::PUSH, [Operand::read(GR64, unit)])
}

fn pop(unit: Unit) -> Inst {
    Inst::new(op::POP, [Operand::written(GR64, unit)])
}

fn move_stack(opcode: Opcode, distance: i64) -> Inst {
    Inst::new(opcode, [Operand::written(GR64, RSP), Operand::read(GR64, RSP), Operand::Imm(distance)])
}

impl Layout {
    fn resolve(&self, function: &mut Function, frame: &Frame) {
        for id in function.order.clone() {
            let mut insts = std::mem::take(&mut function.blocks[id].insts);
            for inst in &mut insts {
                if inst.opcode == op::LEA_STACK {
                    *inst = Inst::new(op::LEA64, [inst.operands[0]].into_iter().chain(in_frame(inst.operands[1])));
                }
                // The place is the last of an address's four parts.
                if !inst.operands.iter().skip(3).any(|last| matches!(last, Operand::Symbol(_) | Operand::Slot(..))) {
                    continue;
                }
                let in_frame = |(at, &operand)| Some((at, frame.offset(function, operand)?));
                let Some((at, offset)) = inst.operands.iter().enumerate().find_map(in_frame) else { continue };
                let is_outgoing = function.is_outgoing(inst.operands[at]);
                let (base, depth) = match self.has_frame_pointer && !is_outgoing {
                    true => (RBP, FRAME_POINTER),
                    false => (RSP, self.pushed + self.room),
                };
                if let slot @ Operand::Slot(..) = inst.operands[at] {
                    inst.operands.push(slot);
                }
                (inst.operands[at - 3], inst.operands[at]) = (Operand::read(GR64, base), Operand::Imm(offset + depth));
            }
            function.blocks[id].insts = insts;
        }
    }

    /// Tells the unwinder where the stack pointer is, unless it goes by the frame pointer.
    fn at_depth(&self, depth: i64) -> Option<Inst> {
        (!self.has_frame_pointer).then(|| Cfi::TopOffset(depth).into())
    }

    /// Each saved register with how far below the top it lies, the last pushed first.
    fn slots(&self) -> impl DoubleEndedIterator<Item = (Unit, i64)> {
        self.saved.iter().rev().enumerate().map(|(index, &unit)| (unit, self.pushed - 8 * index as i64))
    }

    fn prologue(&self) -> Vec<Inst> {
        let mut insts = Vec::new();
        if self.has_frame_pointer {
            insts.extend([
                push(RBP),
                Cfi::TopOffset(FRAME_POINTER).into(),
                Cfi::Saved(named(RBP), -FRAME_POINTER).into(),
                Inst::new(op::MOV64RR, [Operand::written(GR64, RBP), Operand::read(GR64, RSP)]),
                Cfi::TopRegister(named(RBP)).into(),
            ]);
        }
        for (unit, depth) in self.slots().rev() {
            insts.push(push(unit));
            insts.extend(self.at_depth(depth));
        }
        if self.room > 0 {
            insts.push(if self.room == 8 { push(RAX) } else { move_stack(op::SUB64RI, self.room) });
            insts.extend(self.at_depth(self.pushed + self.room));
        }
        insts.extend(self.slots().map(|(unit, depth)| Inst::from(Cfi::Saved(named(unit), -depth))));
        insts
    }

    fn epilogue(&self, function: &Function) -> Vec<Inst> {
        let mut insts = Vec::new();
        if self.is_dynamic {
            let place =
                [Operand::read(GR64, RBP), Operand::Imm(0), Operand::Imm(1), Operand::Imm(FRAME_POINTER - self.pushed)];
            insts.push(Inst::new(op::LEA64, [Operand::written(GR64, RSP)].into_iter().chain(place)));
        } else if self.room > 0 {
            let passed = || function.insts().filter(|inst| MACHINE.instr(inst.opcode).is_return).flat_map(Inst::uses);
            let is_dead = |&unit: &Unit| self.room == 8 && passed().all(|reg| reg.unit != Some(unit));
            let dead = [RAX, RCX, RDX, R10, R11].into_iter().find(is_dead);
            insts.push(dead.map_or_else(|| move_stack(op::ADD64RI, self.room), pop));
            insts.extend(self.at_depth(self.pushed));
        }
        for (unit, depth) in self.slots() {
            insts.push(pop(unit));
            insts.extend(self.at_depth(depth - 8));
        }
        if self.has_frame_pointer {
            insts.extend([pop(RBP), Cfi::Top(named(RSP), 8).into()]);
        }
        insts
    }

    fn resume(&self) -> Vec<Inst> {
        match self.pushed + self.room {
            8 => Vec::new(),
            depth => vec![self.at_depth(depth).unwrap_or(Cfi::Top(named(RBP), FRAME_POINTER).into())],
        }
    }
}
