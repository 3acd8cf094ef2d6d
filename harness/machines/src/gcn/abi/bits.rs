//! Values as they lie in memory.

use litdiff_ir::Int;
use litdiff_oracle::contract::{Leaf, LeafType};

/// Writes the leaves of an object. The lanes of a vector are packed, and the rest of a leaf's last byte is zero.
pub(super) fn write(object: &mut [u8], types: &[LeafType], leaves: &[Leaf]) {
    for (ty, leaf) in types.iter().zip(leaves) {
        let bytes = &mut object[ty.offset as usize..][..ty.bits().div_ceil(8) as usize];
        bytes.fill(0);
        let bits =
            leaf.iter().flat_map(|lane| (0..ty.lane_bits as usize).map(|bit| word(lane, bit / 32) >> (bit % 32) & 1));
        bits.enumerate().for_each(|(index, bit)| bytes[index / 8] |= (bit as u8) << (index % 8));
    }
}

pub(super) fn read(object: &[u8], types: &[LeafType]) -> Vec<Leaf> {
    let lane = |ty: &LeafType, index: usize| {
        let width = ty.lane_bits as usize;
        let mut words = vec![0u64; width.div_ceil(64)];
        for (bit, at) in (8 * ty.offset as usize + index * width..).take(width).enumerate() {
            words[bit / 64] |= u64::from(object[at / 8] >> (at % 8) & 1) << (bit % 64);
        }
        Int::from_words(ty.lane_bits, words)
    };
    types.iter().map(|ty| (0..ty.lanes as usize).map(|index| lane(ty, index)).collect()).collect()
}

/// One of a value's 32-bit words.
pub(super) fn word(value: &Int, index: usize) -> u32 {
    value.words().get(index / 2).map_or(0, |pair| (pair >> (32 * (index % 2))) as u32)
}
