//! Addressing modes.

use litdiff_codegen::dag::{Op, Symbol};
use litdiff_codegen::mir::{Inst, Operand};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::modifier::{Modifier, ModifierKind};
use crate::select::{extended_and_shifted, is_worth_folding, shifted_left};
use crate::tables;

/// The third operand of an address, after the base and the offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mode {
    /// The bytes of each register that is read or written. Patterns leave it 0 where the offset is a symbol's.
    pub(crate) size: u8,
    /// For an offset in a register.
    pub(crate) index: Modifier,
    /// The offset counts bytes in the encoding, not multiples of the size.
    pub(crate) is_unscaled: bool,
    /// The access is volatile or atomic, so it stays where and as it is.
    pub(crate) is_fixed: bool,
}

impl Mode {
    pub(crate) fn sized(size: u8) -> Mode {
        Mode { size, index: Modifier::NONE, is_unscaled: false, is_fixed: false }
    }

    pub(crate) fn encode(self) -> i64 {
        self.index.encode()
            | i64::from(self.size) << 16
            | i64::from(self.is_unscaled) << 24
            | i64::from(self.is_fixed) << 25
    }

    pub(crate) fn decode(operand: Operand) -> Mode {
        let imm = operand.number();
        let (is_unscaled, is_fixed) = (imm >> 24 & 1 != 0, imm >> 25 & 1 != 0);
        Mode { size: (imm >> 16) as u8, index: Modifier::decode(imm), is_unscaled, is_fixed }
    }
}

pub(crate) fn fits_scaled(offset: i64, size: u8) -> bool {
    offset % i64::from(size) == 0 && (0..4096).contains(&(offset / i64::from(size)))
}

pub(crate) fn fits_unscaled(offset: i64) -> bool {
    (-256..256).contains(&offset)
}

pub(crate) fn fits_pair(offset: i64, size: u8) -> bool {
    offset % i64::from(size) == 0 && (-64..64).contains(&(offset / i64::from(size)))
}

/// A load or store at a base plus a number.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    /// How many registers it transfers. They are the first operands.
    pub(crate) count: usize,
    /// A register, or a place in the frame.
    pub(crate) base: Operand,
    pub(crate) offset: i64,
    pub(crate) mode: Mode,
}

impl Access {
    pub(crate) fn of(inst: &Inst) -> Option<Access> {
        let &[.., base, Operand::Imm(offset), mode] = &inst.operands[..] else { return None };
        let (base, offset) = match base {
            Operand::Symbol(symbol) => (Operand::Symbol(symbol.base.into()), offset + i64::from(symbol.offset)),
            base => (base, offset),
        };
        let count = inst.operands.len() - 3;
        tables::has_address(inst.opcode).then(|| Access { count, base, offset, mode: Mode::decode(mode) })
    }

    /// The operands of its address.
    pub(crate) fn operands(self) -> [Operand; 3] {
        [self.base, Operand::Imm(self.offset), Operand::Imm(self.mode.encode())]
    }

    pub(crate) fn end(self) -> i64 {
        self.offset + self.count as i64 * i64::from(self.mode.size)
    }
}

pub(crate) fn select(address: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let memory = user.memory();
    let size = memory.ty.bytes() as u8;
    let mode = Mode { is_fixed: memory.volatile || memory.ordering.is_some(), ..Mode::sized(size) };
    let pieces =
        |base: Piece, offset: Piece, index| Some(smallvec![base, offset, Piece::imm(Mode { index, ..mode }.encode())]);
    let (base, offset) = address.base_and_offset();
    if let Some(symbol) = address.frame_symbol() {
        return pieces(symbol.into(), Piece::NONE, Modifier::NONE);
    }
    if offset != 0 && (fits_scaled(offset, size) || fits_unscaled(offset) || address.has_one_use()) {
        return pieces(base.into(), Piece::imm(offset), Modifier::NONE);
    }
    if offset != 0 || address.op() != Op::Add || !is_worth_folding(address) {
        return pieces(address.into(), Piece::NONE, Modifier::NONE);
    }
    let suits = |&(_, modifier): &(Matched<'_>, Modifier)| {
        matches!(modifier.kind, ModifierKind::Lsl | ModifierKind::Uxtw | ModifierKind::Sxtw)
            && (modifier.amount == 0 || 1u64 << modifier.amount == size.into())
    };
    let scaled = [(0, 1), (1, 0)].into_iter().find_map(|(base, index)| {
        let index = address.arg(index);
        Some((address.arg(base), extended_and_shifted(index).filter(suits).or(shifted_left(index).filter(suits))?))
    });
    match scaled {
        Some((base, (index, modifier))) => pieces(base.into(), index.into(), modifier),
        // The addition takes such an operand for nothing.
        None if (0..2).any(|index| shifted_left(address.arg(index)).is_some()) => {
            pieces(address.into(), Piece::NONE, Modifier::NONE)
        }
        None => pieces(address.arg(0).into(), address.arg(1).into(), Modifier::NONE),
    }
}

/// Whether a relocation can hold the offset. A larger one might take the address out of the reach of `adrp`.
pub(crate) fn has_small_offset(symbol: Symbol) -> bool {
    symbol.offset.unsigned_abs() < 1 << 20
}

/// Whether the access that is being selected can take the low bits of this symbol as its offset.
pub(crate) fn has_low_bits(address: Matched<'_>) -> bool {
    address.symbol().is_some_and(|symbol| {
        let is_aligned = address.alignment_of(symbol) >= address.root().memory().ty.bytes().into();
        !symbol.is_on_stack() && address.is_direct(symbol) && has_small_offset(symbol) && is_aligned
    })
}

/// Whether no addressing mode would save an instruction.
pub(crate) fn is_plain(address: Matched<'_>) -> bool {
    !matches!(address.op(), Op::Add | Op::Or | Op::Address)
}
