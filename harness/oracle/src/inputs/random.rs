//! A small seeded generator (SplitMix64), so that a seed means the same in every release.

use std::hash::{Hash, Hasher};

use crate::value::Bits;

pub(crate) struct Random(u64);

impl Random {
    /// A stream that depends on all of `key`.
    pub(crate) fn new(key: impl Hash) -> Self {
        let mut random = Self(0);
        key.hash(&mut random);
        random
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Zero if `limit` is.
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(limit)) >> 64) as u64
    }

    pub(crate) fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len() as u64) as usize)
    }

    pub(crate) fn one_of<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N as u64) as usize]
    }

    pub(crate) fn bits(&mut self, width: u32) -> Bits {
        Bits::from_bytes(width, (0..width.div_ceil(64)).flat_map(|_| self.word().to_le_bytes()))
    }
}

impl Hasher for Random {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.0 ^= chunk.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
            self.0 = self.word();
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
