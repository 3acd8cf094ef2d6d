//! What a kernel does to get scratch memory, and what a function saves and restores.

use litdiff_codegen::mir::{Function, Operand, Reg, Role, Unit};

use super::expand::{Writer, pair};
use super::frame::Frame;
use crate::Subtarget;
use crate::processor::Generation;
use crate::registers::{FRAME_POINTER, LANES, STACK_POINTER, read, sgpr, write};
use crate::tables::{class, op, reg};

pub(super) fn add(function: &mut Function, frame: &Frame, target: &Subtarget<'_>) {
    let [mut prologue, mut epilogue] = [(); 2].map(|()| Writer { frame, out: Vec::new() });
    if !target.processor.is_kernel {
        prologue.enter();
        epilogue.leave();
    } else if frame.scratch.is_used {
        prologue.set_up_scratch(target);
    }
    function.add_frame(&prologue.out, &epilogue.out, &[]);
}

impl Writer<'_> {
    /// The frame's size, as the stack pointer counts.
    fn wave_bytes(&self) -> Operand {
        Operand::Imm((self.frame.size * LANES).into())
    }

    fn set_up_scratch(&mut self, target: &Subtarget<'_>) {
        let (frame, generation, wave) =
            (self.frame, target.processor.generation, read(sgpr(target.preloaded.wave_offset)));
        match target.preloaded.flat_scratch.filter(|_| frame.scratch.is_flat).map(sgpr) {
            Some(first) if generation == Generation::Gfx9 => {
                self.push(op::S_SET_FLAT_LOW, [read(first), wave]);
                self.push(op::S_SET_FLAT_HIGH, [read(first.plus(1))]);
            }
            Some(first) => {
                self.push(op::S_SET_FLAT_SIZE, [read(first.plus(1))]);
                self.push(op::S_ADD_I32, [write(first), read(first), wave]);
                self.push(op::S_SET_FLAT_OFFSET, [read(first)]);
            }
            None => {}
        }
        let word = |index: u32| sgpr(frame.descriptor + index);
        if !target.processor.is_hsa {
            // Dwords that are interleaved among 64 lanes.
            let format = [0xe8_f000, 0xe8_f000, 0xe8_0000, 0xe0_0000][generation as usize];
            (0..2)
                .for_each(|index| self.push(op::S_MOV_SCRATCH_WORD, [write(word(index)), Operand::Imm(index.into())]));
            self.push(op::S_MOV_B32, [write(word(2)), Operand::Imm(-1)]);
            self.push(op::S_MOV_B32, [write(word(3)), Operand::Imm(format)]);
        }
        self.push(op::S_ADD_U32, [write(word(0)), read(word(0)), wave]);
        self.push(op::S_ADDC_U32, [write(word(1)), read(word(1)), Operand::Imm(0)]);
        if frame.is_covered {
            self.push(op::S_MOV_B32, [write(sgpr(STACK_POINTER)), self.wave_bytes()]);
        }
    }

    /// The lanes that hold scalar registers may be ones that are not active. No argument or result is in VCC.
    fn transfer_whole(&mut self, data: fn(Unit) -> Operand) {
        let frame = self.frame;
        if !frame.saved_whole.is_empty() {
            self.push(op::S_OR_SAVEEXEC_B64, [pair(reg::VCC_LO).with_role(Role::Def), Operand::Imm(-1)]);
            frame
                .saved_whole
                .iter()
                .for_each(|&(unit, offset)| self.transfer(data(unit), Some(sgpr(STACK_POINTER)), offset));
            self.push(op::S_MOV_B64, [Reg::physical(class::EXECMASK, reg::EXEC, Role::Def).into(), pair(reg::VCC_LO)]);
        }
    }

    fn enter(&mut self) {
        let (frame, stack) = (self.frame, sgpr(STACK_POINTER));
        self.transfer_whole(read);
        frame.saved.iter().for_each(|&(unit, offset)| self.transfer(read(unit), Some(stack), offset));
        frame.saved_scalars.iter().for_each(|&(unit, lane)| self.write_lane(lane, read(unit)));
        if frame.is_covered {
            self.push(op::S_MOV_B32, [write(sgpr(FRAME_POINTER)), read(stack)]);
            self.push(op::S_ADD_I32, [write(stack), read(stack), self.wave_bytes()]);
        }
    }

    fn leave(&mut self) {
        let (frame, stack) = (self.frame, sgpr(STACK_POINTER));
        if frame.is_covered {
            self.push(op::S_MOV_B32, [write(stack), read(sgpr(FRAME_POINTER))]);
        }
        frame.saved_scalars.iter().for_each(|&(unit, lane)| self.read_lane(write(unit), lane));
        frame.saved.iter().for_each(|&(unit, offset)| self.transfer(write(unit), Some(stack), offset));
        self.transfer_whole(write);
    }
}
