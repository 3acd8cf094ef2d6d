//! Finds the instructions for a shuffle.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Op, Value};

use crate::lower::{as_bytes, with_lanes_of};
use crate::tables::node;

/// The most lanes that are put in place one by one. A table takes three instructions.
const MAX_INSERTS: usize = 2;

#[derive(Clone)]
struct Shuffle<'b> {
    first: Value<'b>,
    second: Value<'b>,
    mask: Vec<Option<u32>>,
}

pub(crate) fn lower<'b>(first: Value<'b>, second: Value<'b>, mask: &[Option<u16>]) -> Value<'b> {
    let lanes = first.ty().lanes();
    let reads = |operand: u32| mask.iter().flatten().any(|&from| u32::from(from) / lanes == operand);
    let (first, second) = (if reads(0) { first } else { second }, if reads(1) { second } else { first });
    let shuffle = Shuffle { first, second, mask: mask.iter().map(|from| from.map(u32::from)).collect() };
    let orders = [shuffle.clone(), shuffle.swapped()];
    (orders.iter().find_map(Shuffle::in_one_step))
        .or_else(|| by_inserts(&orders, 1))
        .or_else(|| shuffle.in_wider_lanes())
        .or_else(|| by_inserts(&orders, MAX_INSERTS))
        .unwrap_or_else(|| shuffle.by_table())
}

/// One of the operands, with at most so many lanes replaced.
fn by_inserts<'b>(orders: &[Shuffle<'b>], most: usize) -> Option<Value<'b>> {
    let order = orders.iter().find(|order| order.differences(|lane| lane).count() <= most)?;
    let changes = order.differences(|lane| lane);
    Some(changes.fold(order.first, |vector, (lane, from)| vector.with_lane(lane, order.scalar(from))))
}

impl<'b> Shuffle<'b> {
    fn lanes(&self) -> u32 {
        self.mask.len() as u32
    }

    /// The lanes that differ among those of the operands.
    fn distinct(&self) -> u32 {
        if self.first == self.second { self.lanes() } else { 2 * self.lanes() }
    }

    fn swapped(&self) -> Self {
        let mask = self.mask.iter().map(|from| from.map(|from| from ^ self.lanes())).collect();
        Shuffle { first: self.second, second: self.first, mask }
    }

    /// The lanes for which `pick` gives the wrong source, with the right one.
    fn differences(&self, pick: impl Fn(u32) -> u32) -> impl Iterator<Item = (u32, u32)> {
        let wanted = (0..).zip(&self.mask).filter_map(|(lane, &from)| Some((lane, from?)));
        wanted.filter(move |&(lane, from)| pick(lane) % self.distinct() != from % self.distinct())
    }

    fn is(&self, pick: impl Fn(u32) -> u32) -> bool {
        self.differences(pick).next().is_none()
    }

    fn scalar(&self, from: u32) -> Value<'b> {
        let (vector, b) = (if from < self.lanes() { self.first } else { self.second }, self.first.builder());
        b.node(Op::ExtractLane, b.legality.final_type(vector.ty().lane()), &[vector], (from % self.lanes()).into())
    }

    /// The permutations of two vectors that are one instruction each.
    fn permutations(&self) -> impl Iterator<Item = (Op, u32, impl Fn(u32) -> u32)> {
        let (lanes, bytes) = (self.lanes(), self.first.bits() / 8);
        let windows = (1..lanes).map(|start| (node::EXT, start));
        let ops = [node::ZIP1, node::ZIP2, node::UZP1, node::UZP2, node::TRN1, node::TRN2];
        windows.chain(ops.into_iter().zip([0, 1].into_iter().cycle())).map(move |(op, start)| {
            let pick = move |lane: u32| match op {
                node::EXT => start + lane,
                node::ZIP1 | node::ZIP2 => start * lanes / 2 + lane / 2 + lane % 2 * lanes,
                node::UZP1 | node::UZP2 => start + 2 * lane,
                _ => start + (lane & !1) + lane % 2 * lanes,
            };
            (op, if op == node::EXT { start * bytes } else { 0 }, pick)
        })
    }

    fn in_one_step(&self) -> Option<Value<'b>> {
        let (b, ty) = (self.first.builder(), self.first.ty());
        if self.is(|lane| lane) {
            return Some(self.first);
        }
        let source = self.mask.iter().flatten().copied().next()?;
        if self.is(|_| source) {
            return Some(self.scalar(source).convert(Op::Splat, ty));
        }
        let reverses = |&group: &u32| group > ty.bits() && self.is(|lane| lane ^ (group / ty.bits() - 1));
        if let Some(group) = [64, 32, 16].into_iter().find(reverses) {
            return Some(b.node(node::REV, ty, &[self.first], group.into()));
        }
        if self.first == self.second && ty.size() == 128 && ty.bits() < 64 && self.is(|lane| self.lanes() - 1 - lane) {
            let halves = b.node(node::REV, ty, &[self.first], 64);
            return Some(b.node(node::EXT, ty, &[halves, halves], 8));
        }
        let (op, imm, _) = self.permutations().find(|(_, _, pick)| self.is(pick))?;
        Some(b.node(op, ty, &[self.first, self.second], imm.into()))
    }

    fn in_wider_lanes(&self) -> Option<Value<'b>> {
        let ty = self.first.ty();
        let join = |pair: &[Option<u32>]| match *pair {
            [None, None] => Some(None),
            [Some(low), high] if low % 2 == 0 && high.is_none_or(|high| high == low + 1) => Some(Some(low / 2)),
            [None, Some(high)] if high % 2 == 1 => Some(Some(high / 2)),
            _ => None,
        };
        let mask: Vec<_> = self.mask.chunks(2).map(join).collect::<Option<_>>().filter(|_| ty.bits() < 64)?;
        let wide = with_lanes_of(2 * ty.bits(), ty);
        Some(self.first.bitcast(wide).shuffle(self.second.bitcast(wide), |lane| mask[lane as usize]).bitcast(ty))
    }

    fn by_table(&self) -> Value<'b> {
        let (b, ty, width) = (self.first.builder(), self.first.ty(), self.first.bits() / 8);
        let (first, second) = (as_bytes(self.first), as_bytes(self.second));
        let source =
            |byte: u32| self.mask[(byte / width) as usize].map(|from| from % self.distinct() * width + byte % width);
        let indices = b.vector(first.ty(), |byte| b.constant(Ty::I32, source(byte).map_or(-1, i64::from)));
        let bytes = match (ty.size(), first == second) {
            (64, true) => b.node(node::TBL1, first.ty(), &[first.join(b.undef(first.ty())), indices], 0),
            (64, false) => b.node(node::TBL1, first.ty(), &[first.join(second), indices], 0),
            (_, true) => first.binary(node::TBL1, indices),
            (_, false) => b.node(node::TBL2, first.ty(), &[first, second, indices], 0),
        };
        bytes.bitcast(ty)
    }
}
