//! Replaces the allocator's moves, and the instructions that name places in the frame or symbols.

use litdiff_codegen::dag::Memory;
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, Role, Unit};
use litdiff_codegen::{Ty, Unsupported};

use super::frame::{Frame, Lane, NEAR};
use crate::merge::memory_of;
use crate::processor::{Generation, Processor};
use crate::registers::{LANES, SCRATCH_DESCRIPTOR, is_vector, read, sgpr, write};
use crate::space::PRIVATE;
use crate::tables::{self, MACHINE, class, op};

/// Appends the instructions that need the frame.
pub(super) struct Writer<'a> {
    pub(super) frame: &'a Frame,
    pub(super) out: Vec<Inst>,
}

pub(super) fn pair(first: Unit) -> Operand {
    Reg::physical(class::LANEMASK, first, Role::Use).into()
}

impl Writer<'_> {
    pub(super) fn push<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) {
        self.out.push(Inst::new(opcode, operands));
    }

    /// An access to the frame by an instruction that takes no vector address.
    fn access(&mut self, opcode: Opcode, data: Operand, (base, offset): (Option<Unit>, u32), memory: Operand) {
        let descriptor = Reg::physical(class::SREG_128, sgpr(self.frame.descriptor), Role::Use).into();
        let (start, near) = (base.map_or(Operand::Imm(0), read), Operand::Imm((offset % NEAR).into()));
        match self.frame.spare.zip(tables::with_offset(opcode)).filter(|_| offset >= NEAR) {
            Some((spare, opcode)) => {
                self.push(op::V_MOV_B32, [write(spare), Operand::Imm((offset / NEAR * NEAR).into())]);
                self.push(opcode, [data, read(spare), descriptor, start, near, memory]);
            }
            None => self.push(opcode, [data, descriptor, start, near, memory]),
        }
    }

    /// Loads a result, or stores an input.
    pub(super) fn transfer(&mut self, data: Operand, base: Option<Unit>, offset: u32) {
        let is_load = data.reg().is_some_and(|reg| reg.role.is_def());
        let opcode = if is_load { op::BUFFER_LOAD_DWORD_OFFSET } else { op::BUFFER_STORE_DWORD_OFFSET };
        self.access(opcode, data, (base, offset), Operand::Imm(Memory::new(Ty::I32, 4, PRIVATE).encode() as i64));
    }

    pub(super) fn write_lane(&mut self, lane: Lane, from: Operand) {
        self.push(op::V_WRITELANE_B32, [write(lane.register), from, Operand::Imm(lane.index.into())]);
    }

    pub(super) fn read_lane(&mut self, to: Operand, lane: Lane) {
        self.push(op::V_READLANE_B32, [to, read(lane.register), Operand::Imm(lane.index.into())]);
    }

    fn make_move(&mut self, to: Operand, from: Operand) -> Result<(), Unsupported> {
        let frame = self.frame;
        match (to, from) {
            (Operand::Slot(slot, part), data) | (data, Operand::Slot(slot, part)) if is_vector(data) => {
                self.transfer(data, frame.base, frame.vector_slot(slot, part))
            }
            (Operand::Slot(slot, part), _) => self.write_lane(frame.scalar_slot(slot, part), from),
            (_, Operand::Slot(slot, part)) => self.read_lane(to, frame.scalar_slot(slot, part)),
            _ if is_vector(to) => self.push(op::V_MOV_B32, [to, from]),
            _ if is_vector(from) => {
                return Err(Unsupported("a value of each lane where a scalar register must have it".into()));
            }
            _ => self.move_scalar(to, from),
        }
        Ok(())
    }

    /// Joins the moves of two halves of an aligned pair.
    fn move_scalar(&mut self, to: Operand, from: Operand) {
        let pair_ending_in = |previous: Operand, next: Operand| {
            let first = previous.reg()?.unit?;
            (MACHINE.class(class::LANEMASK).member_set.contains(first) && Some(first.plus(1)) == next.reg()?.unit)
                .then(|| pair(first))
        };
        if let Some(last) = self.out.last_mut().filter(|last| last.opcode == op::S_MOV_B32)
            && let (Some(to), Some(from)) =
                (pair_ending_in(last.operands[0], to), pair_ending_in(last.operands[1], from))
        {
            *last = Inst::new(op::S_MOV_B64, [to.with_role(Role::Def), from]);
        } else {
            self.push(op::S_MOV_B32, [to, from]);
        }
    }

    fn frame_address(&mut self, result: Reg, (base, offset): (Option<Unit>, u32)) {
        let offset = Operand::Imm((offset as i32).into());
        let Some(base) = base else { return self.push(op::S_MOV_B32, [result.into(), offset]) };
        self.push(op::S_LSHR_B32, [result.into(), read(base), Operand::Imm(LANES.ilog2().into())]);
        if offset != Operand::Imm(0) {
            self.push(op::S_ADD_I32, [result.into(), result.with_role(Role::Use).into(), offset]);
        }
    }

    fn relative_address(&mut self, result: Reg, symbol: Operand, [low, high]: [Opcode; 2]) {
        self.push(op::S_GETPC_B64, [result.into()]);
        self.push(low, [result.part(class::SREG_32, 0).into(), symbol]);
        self.push(high, [result.part(class::SREG_32, 1).into(), symbol]);
    }
}

pub(super) fn expand(function: &mut Function, frame: &Frame, processor: Processor) -> Result<(), Unsupported> {
    for block in function.order.clone() {
        let mut w = Writer { frame, out: Vec::new() };
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            let is_private = memory_of(&inst).is_some_and(|memory| memory.address_space == PRIVATE);
            match (inst.opcode, &mut inst.operands[..]) {
                (Opcode::MOVE, &mut [to, from]) => w.make_move(to, from)?,
                (op::FRAME_ADDRESS, &mut [Operand::Reg(result), Operand::Symbol(symbol)]) => {
                    w.frame_address(result, frame.place(function, symbol))
                }
                (op::SYMBOL_ADDRESS, &mut [Operand::Reg(result), symbol]) => {
                    w.relative_address(result, symbol, [op::S_ADD_REL32, op::S_ADDC_REL32])
                }
                (op::GOT_ADDRESS, &mut [Operand::Reg(result), symbol]) => {
                    w.relative_address(result, symbol, [op::S_ADD_GOTPCREL32, op::S_ADDC_GOTPCREL32])
                }
                (opcode, &mut [data, _, _, Operand::Symbol(symbol), memory]) if is_private => {
                    w.access(opcode, data, frame.place(function, symbol), memory)
                }
                (_, [.., Operand::Reg(descriptor), _, _, _]) if is_private => {
                    descriptor.unit = Some(sgpr(frame.descriptor));
                    w.out.push(inst);
                }
                // Before VI, the constant offset of a scalar load counts dwords.
                (opcode, [_, _, Operand::Imm(offset), _])
                    if tables::is_smem(opcode) && processor.generation < Generation::Vi =>
                {
                    *offset /= 4;
                    w.out.push(inst);
                }
                (op::CALL | op::CALL_OR_JUMP, _) if frame.descriptor != SCRATCH_DESCRIPTOR => {
                    for offset in [0, 2] {
                        w.push(
                            op::S_MOV_B64,
                            [
                                pair(sgpr(SCRATCH_DESCRIPTOR + offset)).with_role(Role::Def),
                                pair(sgpr(frame.descriptor + offset)),
                            ],
                        );
                    }
                    w.out.push(inst);
                }
                _ => w.out.push(inst),
            }
        }
        function.blocks[block].insts = w.out;
    }
    Ok(())
}
