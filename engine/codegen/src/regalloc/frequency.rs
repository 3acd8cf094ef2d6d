//! How often each block is likely to run.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::mir::{BlockId, Function};

/// A branch shares out its block's frequency evenly, except to dead ends. Each backward edge that spans a block makes
/// it eight times as frequent.
pub(super) fn guess_frequencies(
    function: &Function,
    positions: &SecondaryMap<BlockId, u32>,
    predecessors: &[SmallVec<[u32; 2]>],
) -> Vec<f32> {
    const RAREST: f32 = 1.0 / 64.0;
    let (mut shares, mut latches) = (vec![0.0; predecessors.len()], Vec::<u32>::new());
    shares[0] = 1.0;
    let frequency = |(&id, block): (&BlockId, u32)| {
        let share = f32::clamp(shares[block as usize], RAREST, 1.0);
        let targets = function.blocks[id].successors.iter().map(|edge| edge.target);
        let onward = targets.filter(|&to| positions[to] > block && !function.is_dead_end(to));
        let count = onward.clone().count() as f32;
        onward.for_each(|to| shares[positions[to] as usize] += share / count);
        latches.retain(|&latch| latch >= block);
        latches.extend(predecessors[block as usize].iter().copied().filter(|&latch| latch >= block).max());
        share * (1 << (3 * latches.len().min(8))) as f32
    };
    function.order.iter().zip(0..).map(frequency).collect()
}
