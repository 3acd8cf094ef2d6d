//! How memory instructions form their addresses.

use litdiff_oracle::contract::Fault;

use super::number::Type;
use super::operand::{Registers, Source};
use super::syntax::Syntax;
use crate::gcn::layout::{LANES, SCRATCH, SCRATCH_STRIDE};
use crate::gcn::memory::Place;
use crate::gcn::processor::Generation;
use crate::gcn::wave::Wave;

/// Each form also has a constant offset.
#[derive(Clone, Copy)]
pub(super) enum Address {
    /// The sum of two parts.
    Global(Source, Source),
    Scratch(Source, Source),
    Flat(Source),
    Lds(Source),
    Buffer(Buffer),
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    descriptor: Registers,
    index: Source,
    offset: Source,
    scalar_offset: Source,
    /// A 64-bit address that is added to the base, and turns the range check off.
    pointer: Option<Source>,
}

impl Address {
    /// The address and offset of a scalar load.
    pub(super) fn scalar(syntax: &mut Syntax<'_>, is_buffer: bool, generation: Generation) -> Option<(Self, i64)> {
        let unit = if generation < Generation::VolcanicIslands { 4 } else { 1 };
        let (register, constant) = match syntax.operands.get(2)?.int() {
            Some(constant) => (Source::ZERO, constant.checked_mul(unit)?),
            None => (syntax.source(2, Type::U32)?, syntax.number_or("offset", 0)?),
        };
        let address = if is_buffer {
            let descriptor = syntax.registers(1).filter(|registers| registers.count() == 4)?;
            let (index, scalar_offset) = (Source::ZERO, Source::ZERO);
            Self::Buffer(Buffer { descriptor, index, offset: register, scalar_offset, pointer: None })
        } else {
            Self::Global(syntax.source(1, Type::U64)?, register)
        };
        Some((address, constant))
    }

    pub(super) fn buffer(syntax: &mut Syntax<'_>) -> Option<Self> {
        let vector = syntax.source(1, Type::U32)?;
        let mut words = syntax.registers(1).into_iter().flat_map(Registers::range);
        let mut word_if = |flag| match syntax.flag(flag) {
            true => words.next().map(|register| Source::Registers(Registers::single(register))),
            false => Some(Source::ZERO),
        };
        Some(Self::Buffer(Buffer {
            index: word_if("idxen")?,
            offset: word_if("offen")?,
            pointer: syntax.flag("addr64").then_some(vector),
            descriptor: syntax.registers(2).filter(|registers| registers.count() == 4)?,
            scalar_offset: syntax.source(3, Type::U32)?,
        }))
    }

    /// Where a lane's access goes. `None` if it is beyond the end of a buffer.
    pub(super) fn place(
        &self,
        wave: &Wave,
        lane: usize,
        offset: i64,
        generation: Generation,
    ) -> Result<Option<Place>, Fault> {
        let sum = |first: Source, second: Source| {
            first.read(wave, lane).wrapping_add(second.read(wave, lane)).wrapping_add_signed(offset)
        };
        Ok(Some(match *self {
            Self::Global(first, second) => Place::global(sum(first, second)),
            Self::Scratch(first, second) => Place::private(wave.item(lane), sum(first, second) as u32),
            Self::Flat(address) => Place::flat(wave.item(lane), address.read(wave, lane)).plus(offset as u64),
            Self::Lds(base) => {
                let place = Place::local(sum(base, Source::ZERO) as u32);
                // SI checks the base before it adds the offset.
                let checked = if generation == Generation::SouthernIslands { base.read(wave, lane) } else { 0 };
                if generation < Generation::Gfx9 && place.address >= wave.get(Registers::M0, 0) {
                    return Err(Fault::Rule(format!("accessed the {place}, which is beyond the limit in m0")));
                } else if offset != 0 && checked >> 31 != 0 {
                    return Err(Fault::Rule("added an offset to a negative LDS address, which SI cannot".into()));
                }
                place
            }
            Self::Buffer(buffer) => return buffer.place(wave, lane, offset),
        }))
    }
}

impl Buffer {
    fn place(&self, wave: &Wave, lane: usize, constant: i64) -> Result<Option<Place>, Fault> {
        let [low, high, records, flags] =
            [0, 1, 2, 3].map(|word| u64::from(wave.word(self.descriptor.first() + word, 0)));
        let base = (low | (high & 0xffff) << 32) + (self.scalar_offset.read(wave, 0) & 0xffff_ffff);
        let offset = (self.offset.read(wave, lane) as u32).wrapping_add(constant as u32);
        let (is_swizzled, adds_lane) = (high >> 31 != 0, flags >> 23 & 1 != 0);
        if is_swizzled && adds_lane {
            return scratch_place(base, lane, offset).map(Some);
        }
        let (stride, index, offset) = (high >> 16 & 0x3fff, self.index.read(wave, lane), u64::from(offset));
        let is_in_range = self.pointer.is_some() || if stride == 0 { offset < records } else { index < records };
        let pointer = self.pointer.map_or(0, |pointer| pointer.read(wave, lane));
        Ok(is_in_range.then(|| Place::global(pointer.wrapping_add(base + index * stride + offset))))
    }
}

/// Scratch memory interleaves the lanes' dwords, so the base moves 64 bytes for each byte of one lane's.
fn scratch_place(base: u64, lane: usize, offset: u32) -> Result<Place, Fault> {
    let distance = base.wrapping_sub(SCRATCH + SCRATCH_STRIDE);
    let (wave, start) = ((distance / SCRATCH_STRIDE) as usize, distance % SCRATCH_STRIDE);
    if wave >= 16 || !start.is_multiple_of(4 * LANES as u64) {
        return Err(Fault::Crash(format!("a scratch access from the base {base:#x}, which is not the wave's")));
    }
    Ok(Place::private(wave * LANES + lane, offset.wrapping_add(start as u32 / LANES as u32)))
}
