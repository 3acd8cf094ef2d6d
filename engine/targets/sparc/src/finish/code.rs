//! A list of instructions that is being written, with constants of any size.

use litdiff_codegen::mir::{Inst, Opcode, Operand, Unit};

use super::{SCRATCH, read, written};
use crate::select::fits;
use crate::tables::{op, reg};

/// Finished instructions.
#[derive(Default)]
pub(super) struct Code(pub(super) Vec<Inst>);

impl Code {
    pub(super) fn push<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) {
        self.0.push(Inst::new(opcode, operands));
    }

    /// One of more than 32 bits may need the scratch register as well.
    pub(super) fn constant(&mut self, to: Unit, value: i64) {
        let (result, own) = (written(to), read(to));
        if fits::<13>(value) {
            self.push(op::MOV, [result, if value == 0 { read(reg::G0) } else { Operand::Imm(value) }]);
        } else if value >> 32 == 0 {
            self.push(op::SETHI, [result, Operand::Imm(value >> 10)]);
            self.0.extend(
                (value & 0x3ff != 0).then(|| Inst::new(op::OR_LONG, [result, own, Operand::Imm(value & 0x3ff)])),
            );
        } else if value >> 32 == -1 {
            self.push(op::SETHI, [result, Operand::Imm(!value >> 10)]);
            self.push(op::XOR_LONG, [result, own, Operand::Imm(value | !0x3ff)]);
        } else {
            let (shift, low) = (value.trailing_zeros().max(32), value & 0xffff_ffff);
            self.constant(to, value >> shift);
            self.push(op::SLL_LONG, [result, own, Operand::Imm(shift.into())]);
            if low != 0 {
                let low = self.number(low);
                self.push(op::OR_LONG, [result, own, low]);
            }
        }
    }

    /// A number of at most 33 bits as a second operand.
    pub(super) fn number(&mut self, value: i64) -> Operand {
        if fits::<13>(value) {
            return Operand::Imm(value);
        }
        self.constant(SCRATCH, value);
        read(SCRATCH)
    }

    pub(super) fn add(&mut self, to: Unit, base: Unit, offset: i64) {
        let offset = self.number(offset);
        self.push(op::ADD_LONG, [written(to), read(base), offset]);
    }
}
