//! The operands of one instruction, as lanes. Masking and broadcasts are handled here, for all.

use std::cell::Cell;

use litdiff_oracle::contract::Fault;

use super::syntax::{Instruction, Operand};
use super::{ADDRESS, FLAGS, MASKS, SAVED_R11, ones};
use crate::cpu::arch::Arch;
use crate::cpu::memory::Memory;
use crate::cpu::stop::Stop;

pub(super) struct State<'s> {
    instruction: &'s Instruction,
    arch: &'s Arch,
    context: &'s mut [u8],
    /// Up to 64 bytes at the memory operand, as far as they are mapped, and how many were asked for.
    loaded: Vec<u8>,
    needed: Cell<usize>,
    /// Each with its offset from the memory operand.
    stores: Vec<(usize, Vec<u8>)>,
    /// What the address must be a multiple of.
    pub(super) alignment: usize,
}

impl<'s> State<'s> {
    pub(super) fn new(
        instruction: &'s Instruction,
        arch: &'s Arch,
        context: &'s mut [u8],
        memory: &mut Memory<'_>,
    ) -> Result<Self, Stop> {
        let address = arch.word_at(context, ADDRESS);
        let is_read = instruction.operands.iter().skip(1).any(|operand| matches!(operand, Operand::Memory(_)));
        let loaded = if is_read {
            memory.read(address, memory.accessible(address, false).min(64) as usize)?
        } else {
            Vec::new()
        };
        Ok(State { instruction, arch, context, loaded, needed: Cell::new(0), stores: Vec::new(), alignment: 1 })
    }

    /// Makes the instruction's stores, unless it faults. Under a mask, a load does not.
    pub(super) fn finish(self, memory: &mut Memory<'_>) -> Result<(), Stop> {
        let address = self.arch.word_at(self.context, ADDRESS);
        let is_misaligned = self.instruction.address.is_some() && !address.is_multiple_of(self.alignment as u64);
        if is_misaligned || self.needed.get() > self.loaded.len() && self.instruction.mask.is_none() {
            return Err(Stop::Fault(Fault::Crash("segmentation fault".into())));
        }
        self.stores.iter().try_for_each(|(offset, bytes)| memory.write(address.wrapping_add(*offset as u64), bytes))
    }

    pub(super) fn operand(&self, index: usize) -> Operand {
        self.instruction.operands.get(index).copied().unwrap_or(Operand::Unknown)
    }

    pub(super) fn immediate(&self) -> Option<usize> {
        self.instruction.immediate.map(usize::from)
    }

    /// The bytes of a register operand.
    pub(super) fn bytes_of(&self, index: usize) -> Option<usize> {
        match self.operand(index) {
            Operand::Vector { bytes, .. } | Operand::General { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    /// The bytes of the widest vector register among the operands.
    pub(super) fn width(&self) -> usize {
        (0..self.instruction.operands.len()).filter_map(|index| self.bytes_of(index)).max().unwrap_or(0).max(16)
    }

    fn offset(&self, operand: Operand) -> Option<usize> {
        match operand {
            Operand::Vector { register, .. } => Some(self.arch.vector_offset(register)),
            Operand::General { register, .. } if register == self.arch.stub_number => Some(SAVED_R11),
            Operand::General { register, .. } => Some(self.arch.register_offset(register)),
            Operand::Mask(register) => Some(MASKS + 8 * register),
            Operand::Memory(_) | Operand::Unknown => None,
        }
    }

    /// The first `count` lanes of an operand.
    pub(super) fn read(&self, index: usize, size: usize, count: usize) -> Vec<u64> {
        let operand = self.operand(index);
        let stride = if matches!(operand, Operand::Memory(Some(_))) { 0 } else { size };
        let bytes = self.offset(operand).map_or_else(
            || {
                self.needed.set(self.needed.get().max(stride * (count - 1) + size));
                &self.loaded[..]
            },
            |offset| &self.context[offset..],
        );
        (0..count)
            .map(|lane| bytes.get(lane * stride..lane * stride + size).map_or(0, |bytes| self.arch.decode(bytes)))
            .collect()
    }

    /// All the lanes of an operand that is as wide as the instruction.
    pub(super) fn lanes(&self, index: usize, size: usize) -> Vec<u64> {
        self.read(index, size, self.width() / size)
    }

    pub(super) fn scalar(&self, index: usize, size: usize) -> u64 {
        self.read(index, size, 1)[0]
    }

    /// One bit for each lane that the instruction writes.
    pub(super) fn mask(&self) -> u64 {
        self.instruction.mask.map_or(u64::MAX, |register| self.arch.word_at(self.context, MASKS + 8 * register))
    }

    /// Whether the other lanes are cleared instead of kept.
    pub(super) fn zeroes(&self) -> bool {
        self.instruction.zeroes
    }

    /// Writes the destination's lanes under `mask`, and clears the rest of a register.
    pub(super) fn write_under(&mut self, mask: u64, size: usize, lanes: impl IntoIterator<Item = u64>) -> Option<()> {
        let lanes = lanes.into_iter().map(|lane| lane.to_le_bytes()[..size].to_vec()).enumerate();
        let destination = self.operand(0);
        let Some(offset) = self.offset(destination) else {
            self.stores
                .extend(lanes.filter(|(index, _)| mask >> index & 1 != 0).map(|(index, bytes)| (index * size, bytes)));
            return Some(());
        };
        let register =
            &mut self.context[offset..][..if matches!(destination, Operand::Vector { .. }) { 64 } else { 8 }];
        let mut end = 0;
        for (index, bytes) in lanes {
            end = (index + 1) * size;
            match mask >> index & 1 {
                0 if self.instruction.zeroes => register.get_mut(index * size..end)?.fill(0),
                0 => {}
                _ => register.get_mut(index * size..end)?.copy_from_slice(&bytes),
            }
        }
        register.get_mut(end..)?.fill(0);
        Some(())
    }

    pub(super) fn write(&mut self, size: usize, lanes: impl IntoIterator<Item = u64>) -> Option<()> {
        self.write_under(self.mask(), size, lanes)
    }

    /// Writes each lane of a destination that is as wide as the instruction.
    pub(super) fn write_each(&mut self, size: usize, lane: impl Fn(usize) -> u64) -> Option<()> {
        self.write(size, (0..self.width() / size).map(lane))
    }

    /// Writes the lowest lane. The others of its 16 bytes come from the operand `rest`.
    pub(super) fn write_lowest(&mut self, size: usize, lane: u64, rest: usize) -> Option<()> {
        let mut lanes = self.read(rest, size, 16 / size);
        lanes[0] = lane;
        self.write_under(self.mask() | !1, size, lanes)
    }

    pub(super) fn write_truths(&mut self, truths: impl IntoIterator<Item = bool>) -> Option<()> {
        let bits: u64 = truths.into_iter().enumerate().map(|(index, truth)| u64::from(truth) << index).sum();
        self.write_under(1, 8, [bits & self.mask()])
    }

    /// Applies `op` to the lanes of the two sources.
    pub(super) fn binary(&mut self, size: usize, op: impl Fn(u64, u64) -> u64) -> Option<()> {
        let (x, y) = (self.lanes(1, size), self.lanes(2, size));
        self.write_each(size, |lane| op(x[lane], y[lane]) & ones(size))
    }

    /// Clears the other arithmetic flags.
    pub(super) fn set_flags(&mut self, zero: bool, carry: bool) -> Option<()> {
        const ARITHMETIC_FLAGS: u64 = 0x8d5;
        let flags =
            self.arch.word_at(self.context, FLAGS) & !ARITHMETIC_FLAGS | u64::from(zero) << 6 | u64::from(carry);
        self.arch.set_word(self.context, FLAGS, flags);
        Some(())
    }
}
