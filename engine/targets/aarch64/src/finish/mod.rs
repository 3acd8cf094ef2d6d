//! Turns allocated code into real instructions.

mod branches;
mod expand;
mod frame;

use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Unit};
use litdiff_codegen::{Source, Unsupported};

use crate::immediate::{Move, moves};
use crate::modifier::{Modifier, ModifierKind};
use crate::pairs::{Names, join_neighbours};
use crate::tables::{class, op, reg};
use expand::Expander;
use frame::Layout;

/// Holds the addresses and offsets that fit no instruction.
pub(crate) const SCRATCH: Unit = reg::X16;

pub(crate) fn finish(function: &mut Function, source: Source<'_>) -> Result<(), Unsupported> {
    let layout = Layout::new(function)?;
    for block in function.order.clone() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut expander = Expander { function, source, layout: &layout, code: Code::default() };
        insts.into_iter().for_each(|inst| expander.expand(inst));
        function.blocks[block].insts = expander.code.0;
    }
    join_neighbours(function, Names::Physical);
    layout.add_to(function, source);
    if source.attributes().string("branch-target-enforcement").is_some_and(|value| value != "false") {
        branches::mark_indirect_targets(function);
    }
    branches::lengthen_far_branches(function);
    Ok(())
}

/// Finished instructions.
#[derive(Default)]
struct Code(Vec<Inst>);

impl Code {
    fn push<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) {
        self.0.push(Inst::new(opcode, operands));
    }

    fn constant(&mut self, to: Unit, value: i64, bits: u32) {
        if value == 0 {
            let (class, opcode) = if bits == 64 { (class::X, op::MOVX) } else { (class::W, op::MOVW) };
            return self.push(opcode, [Operand::written(class, to), Operand::read(class, reg::ZR)]);
        }
        let is_word = bits == 32 || value >> 32 == 0;
        let (class, set, insert) =
            if is_word { (class::W, op::MOVIW, op::MOVKW) } else { (class::X, op::MOVIX, op::MOVKX) };
        for step in moves(value, bits) {
            match step {
                Move::Whole(value) => self.push(set, [Operand::written(class, to), Operand::Imm(value)]),
                Move::Insert(chunk, shift) => {
                    let shift = Modifier { kind: ModifierKind::Lsl, amount: shift as u8 }.encode();
                    self.push(
                        insert,
                        [
                            Operand::written(class, to),
                            Operand::read(class, to),
                            Operand::Imm(chunk.into()),
                            Operand::Imm(shift),
                        ],
                    );
                }
            }
        }
    }

    /// `to = base + offset`. Either may be the stack pointer, and the base is not the scratch register.
    fn add(&mut self, to: Unit, mut base: Unit, offset: i64) {
        let (result, plain) = (Operand::written(class::X, to), Operand::Imm(0));
        if offset.unsigned_abs() >= 1 << 24 {
            self.constant(SCRATCH, offset, 64);
            return self
                .push(op::ADDX, [result, Operand::read(class::X, base), Operand::read(class::X, SCRATCH), plain]);
        }
        let opcode = if offset < 0 { op::SUBX } else { op::ADDX };
        for part in [offset.abs() & !0xfff, offset.abs() & 0xfff].into_iter().filter(|&part| part != 0) {
            self.push(opcode, [result, Operand::read(class::X, base), Operand::Imm(part), plain]);
            base = to;
        }
        if base != to {
            self.push(op::MOVX, [result, Operand::read(class::X, base)]);
        }
    }
}
