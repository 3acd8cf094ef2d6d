//! Reads and writes values in the registers and memory that a call exchanges.

use litdiff_ir::Int;
use litdiff_oracle::contract::{Leaf, LeafType};

use super::{Area, Field, Leaves, Site};
use crate::cpu::arch::Arch;

/// The bytes of each [`Area`].
pub(in crate::cpu) struct Frame<'a> {
    pub(in crate::cpu) arch: &'a Arch,
    pub(in crate::cpu) context: Vec<u8>,
    pub(in crate::cpu) stack: Vec<u8>,
    pub(in crate::cpu) objects: Vec<Vec<u8>>,
}

fn low_bits(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - count)
}

impl Field {
    /// `value` with its extension, and the mask of the bits that are then specified.
    fn extended(&self, value: u64) -> (u64, u64) {
        let (bits, signed) = self.extension.unwrap_or((self.bits, false));
        let fill = if signed && value >> (self.bits - 1) & 1 != 0 { !low_bits(self.bits) } else { 0 };
        let specified = low_bits(bits.max(self.bits));
        ((value & low_bits(self.bits) | fill) & specified, specified)
    }
}

impl Frame<'_> {
    fn get(&self, site: Site, bytes: usize) -> u64 {
        let area = match site.area {
            Area::Context => &self.context,
            Area::Stack => &self.stack,
            Area::Object(index) => &self.objects[index],
        };
        self.arch.decode(&area[site.offset..][..bytes])
    }

    fn set(&mut self, site: Site, bytes: usize, value: u64) {
        let area = match site.area {
            Area::Context => &mut self.context,
            Area::Stack => &mut self.stack,
            Area::Object(index) => &mut self.objects[index],
        };
        self.arch.encode(value, &mut area[site.offset..][..bytes]);
    }

    pub(in crate::cpu) fn pointer(&self, site: Site) -> u64 {
        self.get(site, self.arch.word)
    }

    pub(in crate::cpu) fn set_pointer(&mut self, site: Site, address: u64) {
        self.set(site, self.arch.word, address);
    }

    /// The bits that the convention leaves unspecified keep what they had.
    pub(in crate::cpu) fn write(&mut self, leaves: &Leaves, values: &[Leaf]) {
        for (fields, lanes) in leaves.iter().zip(values) {
            for field in fields {
                let (value, specified) =
                    field.extended(lanes[field.lane as usize].words()[field.shift as usize / 64] >> (field.shift % 64));
                self.set(field.site, field.bytes, self.get(field.site, field.bytes) & !specified | value);
            }
        }
    }

    pub(in crate::cpu) fn read(&self, leaves: &Leaves, types: &[LeafType]) -> Vec<Leaf> {
        let leaf = |(fields, ty): (&Vec<Field>, &LeafType)| {
            let count = ty.lane_bits.div_ceil(64) as usize;
            let mut words = vec![0; count * ty.lanes as usize];
            for field in fields {
                let value = self.get(field.site, field.bytes) & low_bits(field.bits);
                words[field.lane as usize * count + field.shift as usize / 64] |= value << (field.shift % 64);
            }
            words.chunks(count).map(|words| Int::from_words(ty.lane_bits, words.iter().copied())).collect()
        };
        leaves.iter().zip(types).map(leaf).collect()
    }

    /// The first register or stack word that lacks the extension that the convention promises.
    pub(in crate::cpu) fn unextended(&self, leaves: &Leaves) -> Option<u64> {
        let mut values = leaves.iter().flatten().map(|field| (field, self.get(field.site, field.bytes)));
        values
            .find(|&(field, value)| value & field.extended(value).1 != field.extended(value).0)
            .map(|(_, value)| value)
    }
}
