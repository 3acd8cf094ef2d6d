//! Replaces the instructions that wait for their registers or for the frame.

use litdiff_codegen::Source;
use litdiff_codegen::dag::Symbol;
use litdiff_codegen::mir::{Class, Function, Inst, Opcode, Operand, Reg, Unit};

use super::frame::Layout;
use super::{Code, SCRATCH};
use crate::address::{Access, Mode, fits_pair, fits_scaled, fits_unscaled, has_small_offset};
use crate::tables::{class, op};

pub(super) struct Expander<'a> {
    pub(super) function: &'a Function,
    pub(super) source: Source<'a>,
    pub(super) layout: &'a Layout,
    pub(super) code: Code,
}

/// The class for so many bytes of a bank, and its load and store.
fn transfers(is_general: bool, bytes: u8) -> (Class, Opcode, Opcode) {
    match (is_general, bytes) {
        (true, ..=4) => (class::W, op::LDRW, op::STRW),
        (true, _) => (class::X, op::LDRX, op::STRX),
        (false, ..=2) => (class::H, op::LDRH, op::STRH),
        (false, ..=4) => (class::S, op::LDRS, op::STRS),
        (false, ..=8) => (class::D, op::LDRD, op::STRD),
        (false, _) => (class::ANYQ, op::LDRQ, op::STRQ),
    }
}

impl Expander<'_> {
    pub(super) fn expand(&mut self, mut inst: Inst) {
        for operand in &mut inst.operands {
            if let Operand::Reg(Reg { class: class @ class::Q, .. }) = operand {
                *class = class::ANYQ;
            }
        }
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::MOVE, &[Operand::Reg(to), Operand::Reg(from)]) => self.copy(to, from),
            (Opcode::MOVE, &[to, from]) => self.spill_or_reload(to, from),
            (op::CONSTANTW, &[to, Operand::Imm(value)]) => self.code.constant(to.allocated(), value, 32),
            (op::CONSTANTX, &[to, Operand::Imm(value)]) => self.code.constant(to.allocated(), value, 64),
            (op::ADDRESS, &[to, Operand::Symbol(symbol)]) => self.address(to.allocated(), symbol),
            (op::SELECT_8B, &[to, mask, then, otherwise]) => {
                self.select([op::BSL_8B, op::BIF_8B, op::BIT_8B, op::MOV_8B], to, [mask, then, otherwise]);
            }
            (op::SELECT_16B, &[to, mask, then, otherwise]) => {
                self.select([op::BSL_16B, op::BIF_16B, op::BIT_16B, op::MOV_16B], to, [mask, then, otherwise]);
            }
            _ if let Some(access) = Access::of(&inst) => {
                self.access(inst.opcode, &inst.operands[..access.count], access)
            }
            _ => self.code.0.push(inst),
        }
    }

    fn is_general(&self, class: Class) -> bool {
        self.function.machine.class(class).bank == self.function.machine.class(class::X).bank
    }

    fn unit_bytes(&self, class: Class) -> u8 {
        let class = self.function.machine.class(class);
        class.bytes / class.units
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let bytes = self.unit_bytes(to.class).min(self.unit_bytes(from.class)).max(4);
        let banks = [to, from].map(|reg| self.is_general(reg.class));
        let opcode = match (banks, bytes) {
            ([true, true], 4) => op::MOVW,
            ([true, true], _) => op::MOVX,
            ([true, false], 4) => op::FMOV_WS,
            ([true, false], _) => op::FMOV_XD,
            ([false, true], 4) => op::FMOV_SW,
            ([false, true], _) => op::FMOV_DX,
            (_, 4) => op::FMOVS,
            (_, 8) => op::FMOVD,
            _ => op::MOV_16B,
        };
        let [to_class, from_class] = banks.map(|is_general| transfers(is_general, bytes).0);
        self.code.push(
            opcode,
            [
                Operand::written(to_class, Operand::from(to).allocated()),
                Operand::read(from_class, Operand::from(from).allocated()),
            ],
        );
    }

    /// The slot decides the size, so that a word that was extended for nothing stays so.
    fn spill_or_reload(&mut self, to: Operand, from: Operand) {
        let ((Operand::Reg(reg), base @ Operand::Slot(slot, _)) | (base @ Operand::Slot(slot, _), Operand::Reg(reg))) =
            (to, from)
        else {
            unreachable!("a move has a register on one side")
        };
        let (class, load, store) = transfers(self.is_general(reg.class), self.unit_bytes(self.function.slots[slot]));
        let (opcode, value) = if base == from {
            (load, Operand::written(class, to.allocated()))
        } else {
            (store, Operand::read(class, from.allocated()))
        };
        self.access(opcode, &[value], Access { count: 1, base, offset: 0, mode: Mode::sized(self.unit_bytes(class)) });
    }

    fn address(&mut self, to: Unit, symbol: Symbol) {
        if let Some((base, offset)) = self.layout.place(self.function, Operand::Symbol(symbol)) {
            return self.code.add(to, base, offset);
        }
        let is_direct = self.source.is_direct(symbol.base);
        let named = if is_direct && has_small_offset(symbol) { symbol } else { symbol.base.into() };
        let (result, name) = (Operand::written(class::X, to), Operand::Symbol(named));
        if is_direct {
            self.code.push(op::ADRP, [result, name]);
            self.code.push(op::ADD_LO12, [result, Operand::read(class::X, to), name]);
        } else {
            self.code.push(op::LOAD_GOT, [result, name]);
        }
        self.code.add(to, to, (symbol.offset - named.offset).into());
    }

    /// Each of the three instructions overwrites another of the inputs.
    fn select(&mut self, [bsl, bif, bit, mov]: [Opcode; 4], to: Operand, [mask, then, otherwise]: [Operand; 3]) {
        if to.allocated() == mask.allocated() {
            self.code.push(bsl, [to, mask, then, otherwise]);
        } else if to.allocated() == then.allocated() {
            self.code.push(bif, [to, then, otherwise, mask]);
        } else if to.allocated() == otherwise.allocated() {
            self.code.push(bit, [to, otherwise, then, mask]);
        } else {
            self.code.push(mov, [to, mask]);
            self.code.push(bsl, [to, to, then, otherwise]);
        }
    }

    fn access(&mut self, opcode: Opcode, values: &[Operand], access: Access) {
        let (base, start) =
            self.layout.place(self.function, access.base).unwrap_or_else(|| (access.base.allocated(), 0));
        let (size, offset) = (access.mode.size, start + access.offset);
        let fits = |offset| match access.count {
            1 => fits_scaled(offset, size) || fits_unscaled(offset),
            _ => fits_pair(offset, size),
        };
        let at = |base: Unit, offset: i64| {
            let mode = Mode { is_unscaled: access.count == 1 && !fits_scaled(offset, size), ..access.mode };
            Access { base: Operand::read(class::X, base), offset, mode, ..access }.operands()
        };
        let address = if fits(offset) {
            at(base, offset)
        } else if (0..1 << 24).contains(&offset) && fits(offset & 0xfff) {
            self.code.add(SCRATCH, base, offset & !0xfff);
            at(SCRATCH, offset & 0xfff)
        } else if access.count == 1 && offset.unsigned_abs() >= 1 << 12 {
            self.code.constant(SCRATCH, offset, 64);
            [Operand::read(class::X, base), Operand::read(class::X, SCRATCH), Operand::Imm(access.mode.encode())]
        } else {
            self.code.add(SCRATCH, base, offset);
            at(SCRATCH, 0)
        };
        self.code.0.push(Inst::new(opcode, values.iter().copied().chain(address)));
    }
}
