//! Bits that some user looks at, found from the users backwards.
//!
//! This never relies on known bits: an operand may change in the bits that nobody demands.

use crate::Ty;
use crate::dag::{Dag, Memory, Node, Op, OpInfo};
use crate::ty::low_bits;

/// For each node, the demanded bits of any lane. Lanes wider than 64 bits are demanded whole.
pub(super) fn demanded_bits(dag: &Dag, uses: &[u32]) -> Vec<u64> {
    let mut demanded = vec![0; dag.node_count()];
    demand_edges(dag, &mut demanded);
    for (index, node) in dag.nodes().iter().enumerate().rev().filter(|&(index, _)| uses[index] > 0) {
        let (wanted, args) = (demanded[index] & node.ty.mask(), dag.args_of(node));
        demanded[index] = wanted;
        for (position, &arg) in args.iter().enumerate() {
            let is_narrow = |ty: Ty| ty.bits() <= 64;
            match &mut demanded[arg.index()] {
                &mut u64::MAX => {}
                own if is_narrow(node.ty) && is_narrow(dag[arg].ty) => *own |= of_operand(dag, node, position, wanted),
                own => *own = u64::MAX,
            }
        }
    }
    demanded
}

fn demand_edges(dag: &Dag, demanded: &mut [u64]) {
    for edge in dag.order.iter().flat_map(|&block| &dag.blocks[block].successors) {
        edge.args.iter().for_each(|arg| demanded[arg.index()] = u64::MAX);
    }
}

#[inline]
fn of_operand(dag: &Dag, node: &Node, position: usize, wanted: u64) -> u64 {
    let (args, bits) = (dag.args_of(node), node.ty.bits());
    let constant = || dag.constant(args[1]).filter(|_| position == 0).map(|constant| constant as u64);
    let amount = || constant().filter(|&amount| amount < bits.into());
    let up_to_highest = || low_bits(64 - wanted.leading_zeros());
    let sign_extended = |from: u32| wanted & low_bits(from) | u64::from(wanted >> (from - 1) != 0) << (from - 1);
    match (node.op, position) {
        (Op::And, _) => wanted & constant().unwrap_or(u64::MAX),
        (Op::Or, _) => wanted & !constant().unwrap_or(0),
        (Op::Xor | Op::ZExt | Op::AnyExt | Op::Trunc, _) | (Op::Select | Op::VSelect, 1 | 2) => wanted,
        (Op::BuildVector | Op::Concat | Op::InsertLane | Op::ExtractLane | Op::ExtractPart, _) => wanted,
        (Op::Add | Op::Sub | Op::Mul, _) => up_to_highest(),
        (Op::Shl, 0) => amount().map_or_else(up_to_highest, |amount| wanted >> amount),
        (Op::LShr, 0) => amount().map_or(u64::MAX, |amount| wanted << amount),
        (Op::AShr, 0) => amount().map_or(u64::MAX, |amount| sign_extended(bits - amount as u32) << amount),
        (Op::SExt, _) => sign_extended(dag[args[0]].ty.bits()),
        (Op::SExtInReg, _) => sign_extended(node.imm as u32),
        (Op::Pair, _) => wanted >> (position as u32 * bits / 2),
        (Op::High, _) => wanted << bits,
        (Op::Store, 0) => Memory::decode(node.imm).ty.mask(),
        _ => u64::MAX,
    }
}

/// For each node, the lanes that some user looks at. Vectors of more than 64 lanes are demanded whole.
pub(super) fn demanded_lanes(dag: &Dag, uses: &[u32], target_ops: &'static [OpInfo]) -> Vec<u64> {
    let mut demanded = vec![0; dag.node_count()];
    demand_edges(dag, &mut demanded);
    let first_vector = dag.nodes().iter().position(|node| node.ty.is_vector()).unwrap_or(0);
    for id in dag.ids().skip(first_vector).rev().filter(|id| uses[id.index()] > 0) {
        for (position, &arg) in dag.args(id).iter().enumerate().filter(|&(_, &arg)| dag[arg].ty.is_vector()) {
            let (node, count) = (&dag[id], dag[arg].ty.lanes());
            let wanted = demanded[id.index()] & low_bits(node.ty.lanes());
            let each = |source: &dyn Fn(u32) -> u64| {
                (0..node.ty.lanes()).filter(|lane| wanted >> lane & 1 != 0).fold(0, |lanes, lane| lanes | source(lane))
            };
            demanded[arg.index()] |= match node.op {
                _ if count > 64 || node.ty.lanes() > 64 => u64::MAX,
                Op::ExtractLane => 1 << node.imm,
                Op::ExtractPart => wanted << node.imm,
                Op::InsertLane => wanted & !(1 << node.imm),
                Op::Concat => wanted >> (position as u32 * count),
                Op::Shuffle => each(&|lane| {
                    let from = dag.annex.masks[node.imm as usize][lane as usize].map(u32::from);
                    from.filter(|from| from / count == position as u32).map_or(0, |from| 1 << (from % count))
                }),
                Op::Bitcast if node.ty.is_vector() => each(&|lane| {
                    let (start, end) = (lane * node.ty.bits(), (lane + 1) * node.ty.bits());
                    low_bits(end.div_ceil(dag[arg].ty.bits())) & !low_bits(start / dag[arg].ty.bits())
                }),
                Op::Select | Op::ZExtLow | Op::SExtLow => wanted,
                // Garbage in any lane could make a division trap.
                op if op.info(target_ops).lanewise && !op.is_division() => wanted,
                _ => u64::MAX,
            };
        }
    }
    demanded
}
