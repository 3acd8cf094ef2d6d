//! Shifts of vectors. SSE shifts all lanes alike, and no instruction shifts bytes.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Extension, Op, Value};

use super::compare::filled;
use super::{Recast, lane_constant};
use crate::features::Features;
use crate::shuffle::Pick::{Any, Lane, Zero};
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

/// An arithmetic shift from a logical one: the sign bit, where it ends up, is subtracted twice.
fn with_sign<'b>(value: Value<'b>, logical: impl Fn(Value<'b>) -> Value<'b>) -> Value<'b> {
    let sign = logical(value.sign_bit());
    (logical(value) ^ sign) - sign
}

impl Subtarget {
    pub(super) fn shift<'b>(self, op: Op, value: Value<'b>, amount: Value<'b>) -> Value<'b> {
        let (ty, bits) = (value.ty(), value.bits());
        if let Some(amount) = amount.unsigned_constant() {
            return self.shift_by_constant(op, value, amount as u32);
        }
        if amount.is_constant()
            && let Some(shifted) = self.shift_by_constants(op, value, amount)
        {
            return shifted;
        }
        let wide = ty.with_bits(2 * bits);
        match bits {
            64 if op == Op::AShr => with_sign(value, |value| value.lshr(amount)),
            32 if op == Op::Shl => {
                // The amount becomes the exponent of a float.
                let power = (amount.shl(23) + 1f32.to_bits()).lanes_of(Ty::F32);
                value * power.convert(node::TRUNCATE_OR_LEAST, ty)
            }
            32 | 64 => self.shift_each_lane(op, value, amount),
            _ if self.has_doubled(ty) && self.has_shift(op, wide, false) => {
                let extension = if op == Op::AShr { Extension::Sign } else { Extension::Zero };
                value.extend(extension, wide).shift(op, amount.zext(wide)).resize(ty)
            }
            _ if self.has_shift(op, vector(ty.size(), wide.lane()), false) => self.shift_in_pairs(op, value, amount),
            8 if op == Op::AShr => with_sign(value, |value| value.lshr(amount)),
            _ => {
                // Each bit of the amount in turn moves to the top, and decides on one step.
                let steps = bits.ilog2();
                let top = amount.lanes_of(Ty::I16).shl(bits - steps).bitcast(ty);
                let step = |(value, top): (Value<'b>, Value<'b>), step: u32| {
                    (top.compare_as(ty, Cond::Lt, 0).select(value.shift(op, 1u32 << step), value), top + top)
                };
                (0..steps).rev().fold((value, top), step).0
            }
        }
    }

    fn shift_by_constant(self, op: Op, value: Value<'_>, amount: u32) -> Value<'_> {
        let (ty, words) = (value.ty(), value.lanes_of(Ty::I16));
        match (op, ty.bits(), amount) {
            (Op::Shl, _, 1) => value + value,
            (Op::Shl, ..) => words.shl(amount).bitcast(ty) & (0xff << amount),
            (Op::LShr, ..) => words.lshr(amount).bitcast(ty) & (0xff >> amount),
            (_, 8, 7) => value.compare_as(ty, Cond::Lt, 0),
            (_, 8, _) => with_sign(value, |value| value.lshr(amount)),
            (_, _, 63) if self.has(Features::SSE42) => value.compare_as(ty, Cond::Lt, 0),
            (_, _, 63) => filled(self.shuffle([value.lanes_of(Ty::I32).sign_mask(); 2], |lane| Lane(0, lane | 1)), ty),
            _ => {
                let dwords = value.lanes_of(Ty::I32);
                let shifted = match amount.checked_sub(32) {
                    Some(rest) => {
                        self.shuffle([dwords.ashr(rest), dwords.sign_mask()], |lane| Lane(lane % 2, lane | 1))
                    }
                    None => self.shuffle([value.lshr(amount).lanes_of(Ty::I32), dwords.ashr(amount)], |lane| {
                        Lane(lane % 2, lane)
                    }),
                };
                shifted.bitcast(ty).assume_extended(Extension::Sign, 64 - amount)
            }
        }
    }

    fn shift_by_constants<'b>(self, op: Op, value: Value<'b>, amounts: Value<'b>) -> Option<Value<'b>> {
        let (b, ty) = (value.builder(), value.ty());
        let amount = |lane: usize| lane_constant(amounts, lane, ty.bits()).filter(|&amount| amount < ty.bits().into());
        let factors = |ty: Ty, factor: &dyn Fn(u64) -> i64| {
            b.vector(ty, |lane| b.constant(ty.lane(), factor(amount(lane as usize).unwrap_or(0))))
        };
        let mut distinct: Vec<u64> = (0..ty.lanes() as usize).filter_map(amount).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let blend = |shifted, source: &dyn Fn(u64) -> usize| {
            self.shuffle(shifted, |lane| amount(lane).map_or(Any, |amount| Lane(source(amount), lane)))
        };
        Some(match (&distinct[..], op, ty.bits()) {
            ([], ..) => b.undef(ty),
            (&[only], ..) => value.shift(op, only),
            (_, Op::Shl, _) if b.legality.is_legal(Op::Mul, ty) => value * factors(ty, &|amount| 1 << amount),
            (&[first, second], ..) => {
                blend([first, second].map(|amount| value.shift(op, amount)), &|amount| (amount == second).into())
            }
            (_, Op::Shl, ..=32) => value * factors(ty, &|amount| 1 << amount),
            (_, Op::LShr, 16) => {
                let shifted = value.binary(Op::MulHighU, factors(ty, &|amount| 0x1_0000 >> amount));
                blend([shifted, value], &|amount| (amount == 0).into())
            }
            (_, Op::AShr, 16) => {
                // A signed factor cannot be 2^15 or 2^16.
                let shifted = value.binary(Op::MulHighS, factors(ty, &|amount| 0x1_0000 >> amount));
                blend([blend([shifted, value], &|amount| (amount == 0).into()), value.ashr(1)], &|amount| {
                    (amount == 1).into()
                })
            }
            (_, _, 8) if !self.has_shift(op, vector(ty.size(), Ty::I16), false) => {
                let products = [0, 8].map(|start| {
                    let words = self.in_upper_bytes(value, start, false).shift(op, 8);
                    let factor =
                        |word: u32| 256 >> amount(word as usize / 8 * 16 + start + word as usize % 8).unwrap_or(0);
                    (words * b.vector(words.ty(), |word| b.constant(Ty::I16, factor(word)))).lshr(8)
                });
                b.node(node::PACKUS, ty, &products, 0)
            }
            (_, _, 32) => self.gather((0..4).map(|lane| value.shift(op, amount(lane).unwrap_or(0))).collect()),
            _ => return None,
        })
    }

    fn shift_each_lane<'b>(self, op: Op, value: Value<'b>, amounts: Value<'b>) -> Value<'b> {
        let shifted = |lane| self.shift_alike(op, value, self.count(amounts, lane));
        self.gather((0..value.ty().lanes() as usize).map(shifted).collect())
    }

    /// Lane `i` of each vector `i`, of two or four.
    fn gather<'b>(self, vectors: Vec<Value<'b>>) -> Value<'b> {
        match vectors[..] {
            [x, y, z, w] => {
                let low = self.shuffle([x, y], |lane| [Lane(0, 0), Any, Any, Lane(1, 1)][lane]);
                let high = self.shuffle([z, w], |lane| [Lane(0, 2), Any, Any, Lane(1, 3)][lane]);
                self.shuffle([low, high], |lane| Lane(lane / 2, lane % 2 * 3))
            }
            _ => self.shuffle([vectors[0], vectors[1]], |lane| Lane(lane, lane)),
        }
    }

    /// The even and the odd lanes apart, in lanes twice as wide.
    fn shift_in_pairs<'b>(self, op: Op, value: Value<'b>, amount: Value<'b>) -> Value<'b> {
        let (ty, bits) = (value.ty(), value.bits());
        let [pairs, amounts] = [value, amount].map(|lanes| lanes.lanes_of(Ty::int(2 * bits)));
        let (even, odd) = match op {
            Op::Shl => (pairs, pairs & (-1 << bits)),
            Op::LShr => (pairs.extend_in_place(Extension::Zero, bits), pairs),
            _ => (pairs.extend_in_place(Extension::Sign, bits), pairs),
        };
        let shifted =
            [even.shift(op, amounts.extend_in_place(Extension::Zero, bits)), odd.shift(op, amounts.lshr(bits))];
        self.shuffle(shifted.map(|pairs| pairs.bitcast(ty)), |lane| Lane(lane % 2, lane))
    }

    /// One lane of 128 bits, as the count of a shift.
    pub(crate) fn count(self, amounts: Value<'_>, lane: usize) -> Value<'_> {
        if let Some([scalar]) = amounts.of(Op::FirstLane) {
            return self.alone(amounts.ty(), scalar).lanes_of(Ty::I64);
        }
        let pick = |at: usize| match at as u32 * amounts.bits() {
            0 => Lane(0, lane),
            1..64 => Zero,
            _ => Any,
        };
        self.shuffle([amounts; 2], pick).lanes_of(Ty::I64)
    }

    /// Shifts all lanes by the first quadword of `count`.
    pub(crate) fn shift_alike<'b>(self, op: Op, value: Value<'b>, count: Value<'b>) -> Value<'b> {
        let (ty, alike) = (value.ty(), |op, value| self.shift_alike(op, value, count));
        if !self.has_integers(ty) {
            return alike(op, value.halves().0).join(alike(op, value.halves().1));
        }
        let node = match op {
            Op::AShr if ty.bits() == 8 || ty.bits() == 64 && !self.has_exact_evex(ty) => {
                return with_sign(value, |value| alike(Op::LShr, value));
            }
            _ if ty.bits() == 8 => {
                let ones =
                    alike(op, value.builder().constant(vector(128, Ty::I16), -1)).lanes_of(Ty::I8).padded(ty.size());
                let kept = self.shuffle([ones; 2], |_| Lane(0, (op == Op::LShr).into()));
                return alike(op, value.lanes_of(Ty::I16)).bitcast(ty) & kept;
            }
            Op::Shl => node::SHL_ALL,
            Op::LShr => node::SRL_ALL,
            _ => node::SRA_ALL,
        };
        value.builder().node(node, ty, &[value, count], 0)
    }
}
