//! Seeded bits for whatever nothing specifies.

/// SplitMix64.
pub(super) struct Garbage(pub(super) u64);

impl Garbage {
    pub(super) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(super) fn word(&mut self) -> u32 {
        self.next() as u32
    }

    /// A different word for each place.
    pub(super) fn words<const N: usize>(&mut self) -> [u32; N] {
        let (start, step) = (self.word(), self.word() | 1);
        std::array::from_fn(|index| start.wrapping_add(step.wrapping_mul(index as u32)))
    }

    pub(super) fn fill(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.next().to_le_bytes()[..chunk.len()]);
        }
    }
}
