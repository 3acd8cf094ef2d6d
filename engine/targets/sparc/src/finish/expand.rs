//! Replaces the instructions that wait for their registers or for the frame.

use litdiff_codegen::Source;
use litdiff_codegen::dag::Symbol;
use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Unit};

use super::{Code, Layout, read, without_offset, written};
use crate::select::fits;
use crate::tables::{class, has_address, op, reg};

pub(super) struct Expander<'a> {
    pub(super) function: &'a Function,
    pub(super) source: Source<'a>,
    pub(super) layout: &'a Layout,
    pub(super) code: Code,
}

impl Expander<'_> {
    pub(super) fn expand_all(&mut self, mut insts: &[Inst]) {
        while let [inst, rest @ ..] = insts {
            let double = rest.first().and_then(|next| self.function.joined_move(inst, next, class::DOUBLE));
            insts = match double.filter(|(to, from)| self.layout.features.is_v9 || to.reg().and(from.reg()).is_none()) {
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

    fn expand(&mut self, inst: &Inst) {
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::MOVE, &[to, from]) => self.transfer(to, from),
            (op::CONSTANT_WORD, &[to, Operand::Imm(value)]) => {
                self.code.constant(to.allocated(), if fits::<13>(value) { value } else { value & 0xffff_ffff });
            }
            (op::CONSTANT_LONG, &[to, Operand::Imm(value)]) => self.code.constant(to.allocated(), value),
            (op::PAGE, &[to, symbol]) => self.page(to, symbol),
            (op::ADDRESS_WORD | op::ADDRESS_LONG, &[to, Operand::Symbol(symbol)]) => {
                self.address(to.allocated(), symbol)
            }
            (opcode, &[value, base, Operand::Imm(offset)]) if has_address(opcode) => {
                self.access(opcode, value, base, offset)
            }
            _ => self.code.0.push(inst.clone()),
        }
    }

    fn transfer(&mut self, to: Operand, from: Operand) {
        let reg = to.reg().or(from.reg()).expect("a move has a register on one side");
        let [copy, load, store] = match reg.class {
            class::SINGLE => [op::FMOVS, op::LD_SINGLE, op::ST_SINGLE],
            class::DOUBLE => [op::FMOVD, op::LDD_DOUBLE, op::STD_DOUBLE],
            own if own == class::WORD || !self.layout.features.is_64_bit => [op::MOV, op::LD_WORD, op::ST_WORD],
            _ => [op::MOV, op::LDX_LONG, op::STX_LONG],
        };
        match (to, from) {
            (Operand::Slot(..), _) => self.access(store, from, to, 0),
            (_, Operand::Slot(..)) => self.access(load, to, from, 0),
            _ => self.code.push(copy, [to, from]),
        }
    }

    fn page(&mut self, to: Operand, symbol: Operand) {
        self.code.push(if self.layout.features.is_64_bit { op::HIGH_44 } else { op::HIGH }, [to, symbol]);
    }

    fn address(&mut self, to: Unit, symbol: Symbol) {
        if let Some((base, offset)) = self.layout.place(self.function, Operand::Symbol(symbol)) {
            self.code.add(to, base, offset);
        } else if self.source.is_pic {
            let load = if self.layout.features.is_64_bit { op::LDX_LONG } else { op::LD_WORD };
            self.code.push(op::GOT_OFFSET, [written(to), without_offset(symbol)]);
            self.code.push(load, [written(to), read(reg::L7), read(to)]);
            if symbol.offset != 0 {
                self.code.add(to, to, symbol.offset.into());
            }
        } else {
            self.page(written(to), Operand::Symbol(symbol));
            self.code.push(op::ADD_LOW, [written(to), read(to), Operand::Symbol(symbol)]);
        }
    }

    fn access(&mut self, opcode: Opcode, value: Operand, base: Operand, offset: i64) {
        let (base, start) = self.layout.place(self.function, base).unwrap_or_else(|| (base.allocated(), 0));
        let offset = self.code.number(start + offset);
        self.code.push(opcode, [value, read(base), offset]);
    }
}
