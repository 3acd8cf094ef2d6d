//! The order in which a wave visits blocks: each after those that lead to it, and each loop in one piece.

use cranelift_entity::SecondaryMap;

use crate::dag::{BlockId, Dag, Op};

/// A stop of the wave.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Stop {
    Block(BlockId),
    /// The end of the loop with this header, where the lanes that go round again gather.
    Latch(BlockId),
}

pub(super) fn stops(dag: &Dag) -> Vec<Stop> {
    let mut blocks = reverse_post_order(dag);
    // Every lane that is left waits at the return, so nothing can come after it.
    blocks.sort_by_key(|&block| dag.blocks[block].nodes().any(|id| dag[id].op == Op::Return));
    let mut predecessors = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    for &block in &blocks {
        dag.blocks[block].successors.iter().for_each(|edge| predecessors[edge.target].push(block));
    }
    let mut stops = Vec::new();
    arrange(&blocks, &predecessors, &mut SecondaryMap::new(), &mut stops);
    stops
}

/// Of two successors, the one that was built first comes first.
fn reverse_post_order(dag: &Dag) -> Vec<BlockId> {
    let positions: SecondaryMap<BlockId, usize> = dag.order.iter().copied().zip(0..).collect();
    let (mut order, mut is_seen, mut path) = (Vec::new(), SecondaryMap::<BlockId, bool>::new(), vec![dag.order[0]]);
    is_seen[dag.order[0]] = true;
    while let Some(&block) = path.last() {
        let unseen = dag.blocks[block].successors.iter().map(|edge| edge.target).filter(|&target| !is_seen[target]);
        match unseen.max_by_key(|&target| positions[target]) {
            Some(next) => {
                is_seen[next] = true;
                path.push(next);
            }
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    order
}

/// Splits `blocks` into strongly connected parts, as Kosaraju does, and each part again without its first block.
fn arrange(
    blocks: &[BlockId],
    predecessors: &SecondaryMap<BlockId, Vec<BlockId>>,
    ranks: &mut SecondaryMap<BlockId, Option<usize>>,
    stops: &mut Vec<Stop>,
) {
    blocks.iter().enumerate().for_each(|(rank, &block)| ranks[block] = Some(rank));
    let mut parts = Vec::new();
    for &header in blocks {
        let mut part: Vec<_> = ranks[header].take().map(|rank| (rank, header)).into_iter().collect();
        let mut visited = 0;
        while let Some(&(_, block)) = part.get(visited) {
            part.extend(predecessors[block].iter().filter_map(|&from| Some((ranks[from].take()?, from))));
            visited += 1;
        }
        part.sort_unstable();
        parts.push(part.into_iter().map(|(_, block)| block).collect::<Vec<_>>());
    }
    for (&header, body) in parts.iter().filter_map(|part| part.split_first()) {
        stops.push(Stop::Block(header));
        if !body.is_empty() || predecessors[header].contains(&header) {
            arrange(body, predecessors, ranks, stops);
            stops.push(Stop::Latch(header));
        }
    }
}
