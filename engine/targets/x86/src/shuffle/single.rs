//! Shuffles that one instruction does.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Op, Value};

use super::Pick::{Any, Lane, Zero};
use super::{Shuffle, power_of_two};
use crate::features::Features;
use crate::lower::{Recast, apply, pack, packs_exactly};
use crate::subtarget::vector;
use crate::tables::node;

type Matcher<'b> = fn(&Shuffle<'b>) -> Option<Value<'b>>;

/// Two bits for each of four lanes. One that does not matter stays, unless all others are the same.
fn selector(lanes: &[Option<usize>]) -> u64 {
    let mut defined = lanes.iter().flatten();
    let only = defined.next().filter(|first| defined.all(|lane| lane == *first));
    lanes
        .iter()
        .zip(0..)
        .map(|(lane, index)| (*lane.as_ref().or(only).unwrap_or(&index) as u64 % 4) << (2 * index))
        .sum()
}

impl<'b> Shuffle<'b> {
    /// An instruction without a table. Each is tried in the widest lanes first.
    pub(super) fn single(&self) -> Option<Value<'b>> {
        if !self.uses(0) && !self.uses(1) {
            return Some(if self.has_zeros() { self.zeros() } else { self.zeros().builder().undef(self.int_type()) });
        }
        let matchers: [Matcher<'b>; 17] = [
            |shuffle| Some(shuffle.bind(|lane| Lane(0, lane))?[0]),
            Self::first_lane,
            Self::broadcast,
            Self::zero_extension,
            Self::halves,
            Self::duplicate,
            Self::within_fours,
            Self::shift,
            Self::blend,
            Self::unpack,
            Self::two_and_two,
            Self::words,
            Self::insert,
            Self::align,
            Self::pack,
            Self::across_blocks,
            Self::truncation,
        ];
        let widths = [64, 32, 16, 8].into_iter().filter(|&bits| bits <= self.bits());
        let views: Vec<_> =
            widths.filter_map(|bits| self.at(bits)).filter(|view| view.bits() >= 32 || view.has_integers()).collect();
        matchers.iter().find_map(|matcher| views.iter().find_map(matcher))
    }

    fn has(&self, feature: Features) -> bool {
        self.subtarget.has(feature)
    }

    fn is_unary(&self) -> bool {
        !self.uses(1) && !self.has_zeros()
    }

    /// The first lane, and zeros.
    fn first_lane(&self) -> Option<Value<'b>> {
        let [source, _] = self.bind(|lane| if lane == 0 { Lane(0, 0) } else { Zero }).filter(|_| self.size() == 128)?;
        let is_cleared = source.uncast().of(Op::FirstLane).is_some_and(|[scalar]| {
            [scalar, source.uncast()].iter().all(|value| value.bits() == self.bits()) && scalar.ty().is_int()
        });
        match self.bits() {
            32 | 64 if is_cleared => Some(source.uncast().unary(node::KEEP_FIRST)),
            32 if source.uncast().of(Op::FirstLane).is_some_and(|[x]| x.ty() == Ty::F32 && x.op() == Op::Load) => {
                Some(source.uncast().unary(node::KEEP_FIRST))
            }
            64 => Some(apply(node::KEEP_FIRST, self.usual_type(), &[source], 0)),
            _ => None,
        }
    }

    fn broadcast(&self) -> Option<Value<'b>> {
        let [source, _] = self.bind(|_| Lane(0, 0)).filter(|_| self.has(Features::AVX2) && self.moves().count() > 1)?;
        let ty = self.usual_type();
        Some(source.low_bits(128).lanes_of(ty.lane()).convert(node::BROADCAST_FIRST, ty))
    }

    fn zero_extension(&self) -> Option<Value<'b>> {
        let is_wanted = self.has_zeros() || !self.is_float && (self.size() > 128 || self.bits() < 32);
        let mut factors = [2, 4, 8].into_iter().filter(|factor| factor * self.bits() <= 64 && is_wanted);
        factors.find_map(|factor| {
            let ty = vector(self.size(), Ty::int(factor * self.bits()));
            let spread =
                |lane: usize| if lane.is_multiple_of(factor as usize) { Lane(0, lane / factor as usize) } else { Zero };
            let [source, _] =
                self.bind(spread).filter(|_| self.has(Features::SSE41) && self.subtarget.has_integers(ty))?;
            Some(source.bitcast(self.int_type()).convert(Op::ZExtLow, ty))
        })
    }

    /// Whole halves, of which the first comes from a lower half or the second does not matter.
    fn halves(&self) -> Option<Value<'b>> {
        let (b, half) = (self.sources[0].builder(), self.usual_type().half());
        let part = |pick| match pick {
            Lane(source, index) => {
                self.sources[source].bitcast(self.usual_type()).part(half, index as u32 * half.lanes())
            }
            Zero => b.constant(half.as_int(), 0).bitcast(half),
            Any => b.undef(half),
        };
        match self.at(self.size() / 2).filter(|_| self.size() > 128)?.picks[..] {
            [low @ (Lane(_, 0) | Any), high @ (Lane(_, 0) | Any)] | [low @ Lane(..), high @ (Any | Zero)] => {
                Some(part(low).join(part(high)))
            }
            _ => None,
        }
    }

    fn duplicate(&self) -> Option<Value<'b>> {
        if self.usual_type().is_int() || !self.has(Features::SSE3) || !self.is_unary() {
            return None;
        }
        let repeat =
            |op, odd: usize| Some(apply(op, self.float_type(), &self.bind(|lane| Lane(0, lane & !1 | odd))?[..1], 0));
        repeat(node::REPEAT_EVEN, 0).or_else(|| repeat(node::REPEAT_ODD, 1).filter(|_| self.bits() == 32))
    }

    fn within_fours(&self) -> Option<Value<'b>> {
        let pattern =
            self.repeated(4).filter(|_| self.bits() == 32 && self.is_unary() && self.usual_type().is_int())?;
        Some(apply(node::PSHUFD, self.int_type(), &self.sources[..1], selector(&pattern)))
    }

    /// Lanes that move by one distance within wider ones, or within 128 bits, and leave zeros behind.
    fn shift(&self) -> Option<Value<'b>> {
        let (to, _, from) = self.moves().next()?;
        let groups = [2, 4, 8, 16]
            .into_iter()
            .filter(|&group| group <= self.block() && to / group == from / group && to != from);
        groups.filter(|_| self.has_zeros() || !self.is_float).map(power_of_two).find_map(|group| {
            let shifted = |lane: usize| (lane % group + from).checked_sub(to).filter(|&place| place < group);
            let [source, _] =
                self.bind(|lane| shifted(lane).map_or(Zero, |place| Lane(0, lane / group * group + place)))?;
            let (width, distance) = (group as u32 * self.bits(), to.abs_diff(from) as u32 * self.bits());
            let ty = vector(self.size(), Ty::int(if width == 128 { 8 } else { width }));
            self.subtarget.has_integers(ty).then(|| match (width, to > from) {
                (128, is_up) => {
                    apply(if is_up { node::BYTES_UP } else { node::BYTES_DOWN }, ty, &[source], (distance / 8).into())
                }
                (_, is_up) => source.bitcast(ty).shift(if is_up { Op::Shl } else { Op::LShr }, distance),
            })
        })
    }

    /// The operand that a blend takes where the bit is clear, and the one where it is set.
    fn blended(&self) -> Option<([Value<'b>; 2], u64)> {
        let is_second = |lane: usize| matches!(self.picks[lane], Zero | Lane(1, _));
        let operands = self.bind(|lane| Lane(is_second(lane).into(), lane))?;
        Some((operands, (0..self.lanes()).map(|lane| u64::from(is_second(lane)) << lane).sum()))
    }

    fn blend(&self) -> Option<Value<'b>> {
        let ([first, second], bits) = self.blended().filter(|_| self.size() <= 256)?;
        let blend = |ty, bits| Some(apply(node::BLEND, ty, &[first, second], bits));
        match self.bits() {
            _ if !self.has(Features::SSE41) => {
                let operands = self
                    .bind(|lane| Lane((lane == 0).into(), lane))
                    .filter(|_| self.bits() >= 32 && !self.has_zeros())?;
                Some(apply(node::REPLACE_FIRST, self.float_type(), &operands, 0))
            }
            32 if self.usual_type().is_int() && self.has(Features::AVX2) => blend(self.int_type(), bits),
            32 => blend(self.float_type(), bits),
            64 if self.is_float => blend(self.float_type(), bits),
            16 => {
                let bits = (bits | bits >> 8) & 0xff;
                let operands = self.bind(|lane| Lane((bits >> (lane % 8) & 1) as usize, lane))?;
                Some(apply(node::BLEND, self.int_type(), &operands, bits))
            }
            _ => None,
        }
    }

    fn unpack(&self) -> Option<Value<'b>> {
        let block = self.block();
        [(node::UNPACK_LOW, 0), (node::UNPACK_HIGH, block / 2)].into_iter().find_map(|(op, start)| {
            let operands = self.bind(|lane| Lane(lane % 2, lane / block * block + start + lane % block / 2))?;
            Some(apply(op, self.usual_type(), &operands, 0))
        })
    }

    /// `shufps` and `shufpd`.
    fn two_and_two(&self) -> Option<Value<'b>> {
        let block = self.block();
        let imm = match self.bits() {
            32 => selector(&self.repeated(4)?),
            64 if self.stays_within(2) => self.moves().map(|(to, _, from)| (from as u64 % 2) << to).sum(),
            _ => return None,
        };
        let operands = self.bind(|lane| match self.picks[lane] {
            Lane(_, from) => Lane(lane % block * 2 / block, from),
            _ => Lane(lane % block * 2 / block, 0),
        })?;
        Some(apply(node::SHUFP, self.float_type(), &operands, imm))
    }

    fn words(&self) -> Option<Value<'b>> {
        let pattern = self.repeated(8).filter(|_| self.bits() == 16 && self.is_unary() && self.stays_within(4))?;
        let stays = |start: usize| (start..start + 4).all(|lane| pattern[lane].is_none_or(|from| from == lane));
        let (op, moved) = if stays(4) {
            (node::PSHUFLW, &pattern[..4])
        } else {
            stays(0).then_some((node::PSHUFHW, &pattern[4..]))?
        };
        Some(apply(op, self.int_type(), &self.sources[..1], selector(moved)))
    }

    fn insert(&self) -> Option<Value<'b>> {
        if (self.lanes(), self.size()) != (4, 128) || !self.has(Features::SSE41) {
            return None;
        }
        let zeros: u64 = (0..4).map(|lane| u64::from(self.picks[lane] == Zero) << lane).sum();
        (0..2).find_map(|base| {
            let mut moved = self.moves().filter(|&(to, source, from)| source != base || from != to);
            let (to, source, from) = moved.next().filter(|_| moved.next().is_none())?;
            let imm = (from as u64) << 6 | (to as u64) << 4 | zeros;
            Some(apply(node::INSERTPS, self.float_type(), &[self.sources[base], self.sources[source]], imm))
        })
    }

    /// A window on two sources side by side: within 128 bits, or in the whole register.
    fn align(&self) -> Option<Value<'b>> {
        let (op, group) = match self.bits() {
            8 if self.has(Features::SSSE3) => (node::PALIGNR, 16),
            32 | 64 if self.size() > 128 && self.subtarget.has_exact_evex(self.int_type()) && self.uses(1) => {
                (node::VALIGN, self.lanes())
            }
            _ => return None,
        };
        let (to, _, from) = self.moves().next()?;
        let group = power_of_two(group);
        let distance = (from % group + group - to % group) % group;
        let origin = |lane: usize| {
            Lane((lane % group + distance < group).into(), lane / group * group + (lane + distance) % group)
        };
        Some(apply(op, self.int_type(), &self.bind(origin)?, distance as u64))
    }

    /// The operands, with lanes twice as wide, whose lower halves make up the result within each 128 bits.
    pub(super) fn packed(&self, upper: bool) -> Option<[Value<'b>; 2]> {
        let block = self.block();
        let origin =
            |lane: usize| Lane(lane % block * 2 / block, lane / block * block + lane * 2 % block + usize::from(upper));
        let operands = self.bind(origin).filter(|_| self.bits() <= 16 && self.has_integers())?;
        Some(operands.map(|operand| operand.lanes_of(Ty::int(2 * self.bits()))))
    }

    fn pack(&self) -> Option<Value<'b>> {
        let operands = self.packed(false)?;
        packs_exactly(self.subtarget, operands).map(|_| pack(self.subtarget, operands))
    }

    fn across_blocks(&self) -> Option<Value<'b>> {
        if self.bits() != 64 || self.size() == 128 {
            return None;
        }
        let ty = self.usual_type();
        if let Some(pattern) = self.repeated(4).filter(|_| self.is_unary() && self.has(Features::AVX2)) {
            return Some(apply(node::PERMQ, ty, &self.sources[..1], selector(&pattern)));
        }
        let blocks = self.at(128)?;
        if self.size() == 256 {
            let field = |pick| if let Lane(source, block) = pick { (2 * source + block) as u64 } else { 8 };
            return Some(apply(node::BLOCKS, ty, &self.sources, field(blocks.picks[0]) | field(blocks.picks[1]) << 4));
        }
        let pattern = blocks.repeated(4)?;
        let operands = blocks.bind(|block| Lane(block / 2, pattern[block].unwrap_or(0)))?;
        Some(apply(node::BLOCKS, ty, &operands, selector(&pattern)))
    }

    fn truncation(&self) -> Option<Value<'b>> {
        [2, 4, 8].into_iter().filter(|factor| factor * self.bits() <= 64).find_map(|factor| {
            let (wide, kept) = (vector(self.size(), Ty::int(factor * self.bits())), self.lanes() / factor as usize);
            let origin = |lane: usize| match lane {
                _ if lane < kept => Lane(0, lane * factor as usize),
                _ if lane < self.block() => Zero,
                _ => Any,
            };
            let [source, _] = self.bind(origin).filter(|_| self.subtarget.has_exact_evex(wide))?;
            let narrow = vector((self.size() / factor).max(128), Ty::int(self.bits()));
            Some(source.bitcast(wide).convert(node::TRUNCATE, narrow).padded(self.size()))
        })
    }

    /// An instruction that takes a constant.
    pub(super) fn by_table(&self) -> Option<Value<'b>> {
        if self.stays_within(1) {
            return Some(self.blend_by_table());
        }
        let index = |pick| if let Lane(source, lane) = pick { (source * self.lanes() + lane) as i64 } else { 0 };
        let (ty, is_wide) = (self.usual_type(), self.size() > 128);
        if !self.uses(1) && self.stays_within(self.block()) {
            let bytes = self.at(8).filter(|bytes| self.has(Features::SSSE3) && bytes.has_integers());
            if self.bits() == 32 && self.is_unary() && is_wide && (self.is_float || bytes.is_none()) {
                let table = self.table(|pick| index(pick) % 4);
                return Some(table.builder().node(
                    node::PERMIL,
                    self.float_type(),
                    &[self.sources[0].bitcast(self.float_type()), table],
                    0,
                ));
            }
            if let Some(bytes) = bytes {
                let table = bytes.table(|pick| if let Lane(_, lane) = pick { lane as i64 % 16 } else { -128 });
                return Some(apply(node::PSHUFB, table.ty(), &[self.sources[0], table], 0));
            }
        }
        let [first, second] = self.sources.map(|source| source.bitcast(ty));
        let has_evex = self.bits() > 8 && self.subtarget.has_exact_evex(ty);
        if self.is_unary() && is_wide && (has_evex || self.bits() == 32 && self.has(Features::AVX2)) {
            return Some(first.builder().node(node::PERMUTE, ty, &[self.table(index), first], 0));
        }
        let (second, table) = match self.has_zeros() {
            _ if !has_evex => return None,
            true if self.uses(1) => return None,
            true => (
                self.zeros().bitcast(ty),
                self.table(|pick| if pick == Zero { self.lanes() as i64 } else { index(pick) }),
            ),
            false => (second, self.table(index)),
        };
        Some(first.builder().node(node::PERMUTE_TWO, ty, &[first, table, second], 0))
    }

    /// Any shuffle whose lanes stay in place.
    fn blend_by_table(&self) -> Value<'b> {
        let ty = self.int_type();
        let [first, second] = self.sources.map(|source| source.bitcast(ty));
        let from = |source| self.table(|pick| -i64::from(matches!(pick, Lane(used, _) if used == source)));
        if !self.uses(1) {
            first & from(0)
        } else if self.has_zeros() {
            first & from(0) | second & from(1)
        } else if self.size() == 512 && self.has_integers() {
            let (b, mask) = (first.builder(), ty.with_bits(1));
            let takes_second =
                b.vector(mask, |lane| b.constant(Ty::I8, -i64::from(matches!(self.picks[lane as usize], Lane(1, _)))));
            takes_second.select(second, first)
        } else {
            self.subtarget.select_lanes(from(1), second, first)
        }
    }
}
