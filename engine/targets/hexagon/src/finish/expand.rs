//! Replaces the instructions that wait for their registers or for the frame.

use litdiff_codegen::Source;
use litdiff_codegen::dag::{Base, Symbol};
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Unit};

use super::frame::Layout;
use super::{SCRATCH, access, read, written};
use crate::select::is_short_offset;
use crate::tables::{class, op};

pub(super) struct Expander<'a> {
    pub(super) function: &'a Function,
    pub(super) source: Source<'a>,
    pub(super) layout: &'a Layout,
    /// The global offset table.
    pub(super) table: Base,
    pub(super) code: Vec<Inst>,
}

impl Expander<'_> {
    pub(super) fn expand_all(&mut self, mut insts: &[Inst]) {
        while let [inst, rest @ ..] = insts {
            let joined = rest.first().and_then(|next| self.function.joined_move(inst, next, class::PAIR));
            insts = match joined.filter(|(to, from)| to.reg().and(from.reg()).is_none()) {
                Some((to, from)) => {
                    self.transfer(to, from);
                    &rest[1..]
                }
                None => {
                    self.expand(inst);
                    rest
                }
            };
        }
    }

    fn push<const N: usize>(&mut self, opcode: Opcode, operands: [Operand; N]) {
        self.code.push(Inst::new(opcode, operands));
    }

    fn expand(&mut self, inst: &Inst) {
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::MOVE, &[to, from]) => self.transfer(to, from),
            (op::CONSTANT_PAIR, &[to, Operand::Imm(value)]) => {
                self.push(op::CONSTANT, [written(to.allocated()), Operand::Imm((value as i32).into())]);
                self.push(op::CONSTANT, [written(to.allocated().plus(1)), Operand::Imm(value >> 32)]);
            }
            (op::ADDRESS, &[to, Operand::Symbol(symbol)]) => self.address(to.allocated(), symbol),
            (opcode, &[value, base, Operand::Imm(0)]) if base.symbol().is_some() => self.in_frame(opcode, value, base),
            _ => self.code.push(inst.clone()),
        }
    }

    fn transfer(&mut self, to: Operand, from: Operand) {
        let class = to.reg().or(from.reg()).expect("a move has a register on one side").class;
        match (to, from, class) {
            (Operand::Slot(..), _, class::PRED) => {
                self.push(op::FROM_PREDICATE, [written(SCRATCH), from]);
                self.transfer(to, read(SCRATCH));
            }
            (_, Operand::Slot(..), class::PRED) => {
                self.transfer(written(SCRATCH), from);
                self.push(op::TO_PREDICATE, [to, read(SCRATCH)]);
            }
            (_, _, class::PRED) => self.push(op::OR_P, [to, from, from]),
            (Operand::Slot(..), _, class::PAIR) => self.in_frame(op::STORE_D_OFFSET, from, to),
            (Operand::Slot(..), ..) => self.in_frame(op::STORE_W_OFFSET, from, to),
            (_, Operand::Slot(..), class::PAIR) => self.in_frame(op::LOAD_D_OFFSET, to, from),
            (_, Operand::Slot(..), _) => self.in_frame(op::LOAD_W_OFFSET, to, from),
            _ => self.push(op::TRANSFER, [to, from]),
        }
    }

    fn address(&mut self, to: Unit, symbol: Symbol) {
        if let Some((base, offset)) = self.layout.place(self.function, Operand::Symbol(symbol)) {
            self.code.push(access(op::ADD_CONSTANT, written(to), (base, offset)));
        } else if !self.source.is_pic {
            self.push(op::CONSTANT, [written(to), Operand::Symbol(symbol)]);
        } else if self.source.is_direct(symbol.base) || symbol.base == self.table {
            self.push(op::ADD_PC, [written(to), Operand::Symbol(symbol)]);
        } else {
            self.push(op::ADD_PC, [written(to), Operand::Symbol(self.table.into())]);
            self.push(op::LOAD_FROM_GOT, [written(to), read(to), Operand::Symbol(symbol.base.into())]);
            self.code.extend(
                (symbol.offset != 0).then(|| access(op::ADD_CONSTANT, written(to), (to, symbol.offset.into()))),
            );
        }
    }

    /// The instruction as it is, unless `base` lies in the frame.
    fn in_frame(&mut self, opcode: Opcode, value: Operand, base: Operand) {
        let Some(place) = self.layout.place(self.function, base) else {
            return self.push(opcode, [value, base, Operand::Imm(0)]);
        };
        let from_register = match opcode {
            op::STORE_B_CONSTANT => Some((op::STORE_B_OFFSET, 1)),
            op::STORE_H_CONSTANT => Some((op::STORE_H_OFFSET, 2)),
            op::STORE_W_CONSTANT => Some((op::STORE_W_OFFSET, 4)),
            _ => None,
        };
        match from_register.filter(|&(_, bytes)| !is_short_offset(place.1, bytes)) {
            Some((store, _)) => {
                self.push(op::CONSTANT, [written(SCRATCH), value]);
                self.code.push(access(store, read(SCRATCH), place));
            }
            None => self.code.push(access(opcode, value, place)),
        }
    }
}
