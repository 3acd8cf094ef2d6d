//! Moves between lanes and scalars.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Op, Value, Values};

use super::Recast;
use crate::features::Features;
use crate::legality::is_native;
use crate::shuffle::Pick::{Any, Lane, Zero};
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

pub(super) fn first_lane(ty: Ty, scalar: Value<'_>) -> Option<Value<'_>> {
    Some(match ty.bits() {
        _ if ty.size() > 128 => scalar.convert(Op::FirstLane, vector(128, ty.lane())).padded(ty.size()),
        _ if ty.is_float() => return None,
        ..32 => scalar.resize(Ty::I32).convert(Op::FirstLane, vector(128, Ty::I32)).bitcast(ty),
        _ if scalar.ty() != ty.lane() => scalar.resize(ty.lane()).convert(Op::FirstLane, ty),
        _ => return None,
    })
}

fn is_zero(scalar: Value<'_>) -> bool {
    scalar.constant() == Some(0) || scalar.float_bits() == Some(0)
}

impl Subtarget {
    /// Whether `pinsr` and `pextr` have such lanes.
    fn reaches_lanes(self, ty: Ty) -> bool {
        ty.is_int() && (ty.bits() == 16 || self.has(Features::SSE41))
    }

    pub(super) fn lower_shuffle<'b>(self, e: Expr<'_, 'b>) -> Value<'b> {
        let (mask, lanes) = (e.builder.mask(e.imm), e.ty.lanes() as usize);
        let pick = |lane: usize| mask[lane].map(usize::from).map_or(Any, |from| Lane(from / lanes, from % lanes));
        self.shuffle([e.args[0], e.args[1]], pick)
    }

    pub(super) fn splat<'b>(self, ty: Ty, scalar: Value<'b>) -> Option<Value<'b>> {
        let has_broadcast = match ty.is_float() {
            true => is_native(ty) && self.has(Features::AVX),
            false => self.has(Features::AVX2) && self.has_integers(ty),
        };
        if has_broadcast {
            return (scalar.ty() != ty.lane()).then(|| scalar.resize(ty.lane()).convert(Op::Splat, ty));
        }
        if ty.size() > 128 {
            let half = scalar.convert(Op::Splat, ty.half());
            return Some(half.join(half));
        }
        Some(self.shuffle([scalar.convert(Op::FirstLane, ty); 2], |_| Lane(0, 0)))
    }

    pub(super) fn build_vector<'b>(self, ty: Ty, lanes: &[Value<'b>]) -> Value<'b> {
        let b = lanes[0].builder();
        let is_variable = |lane: &Value<'b>| !lane.is_undef() && !lane.is_constant();
        let variables: Vec<usize> = (0..lanes.len()).filter(|&at| is_variable(&lanes[at])).collect();
        let constants = b.vector(ty, |at| match lanes[at as usize] {
            lane if is_variable(&lane) => b.undef(lane.ty()),
            lane => lane,
        });
        let Some(&first) = variables.first() else { return constants };
        let with_constants = |rest: Value<'b>, from: &dyn Fn(usize) -> usize| {
            self.shuffle([rest, constants], |at| match lanes[at] {
                lane if lane.is_undef() => Any,
                lane if is_variable(&lane) => Lane(0, from(at)),
                _ => Lane(1, at),
            })
        };
        let has_constants = lanes.iter().any(|lane| lane.is_constant());
        if variables.iter().all(|&at| lanes[at] == lanes[first]) {
            if variables.len() > 1 {
                return with_constants(lanes[first].convert(Op::Splat, ty), &|at| at);
            }
            if ty.size() == 128 && !self.reaches_lanes(ty) && ty.bits() > 8 || first == 0 && ty.bits() >= 32 {
                return with_constants(lanes[first].convert(Op::FirstLane, ty), &|_| 0);
            }
        }
        if ty.size() > 128 {
            let [low, high] = [0, lanes.len() / 2].map(|start| b.vector(ty.half(), |at| lanes[start + at as usize]));
            return low.join(high);
        }
        if self.reaches_lanes(ty) || ty.lane() == Ty::F32 && self.has(Features::SSE41) {
            let has_only_zeros = lanes.iter().filter(|lane| lane.is_constant()).all(|&lane| is_zero(lane));
            let (start, rest) = match first {
                0 if !has_constants => (lanes[0].convert(Op::FirstLane, ty), &variables[1..]),
                0 if has_only_zeros && ty.is_int() => (self.alone(ty, lanes[0]), &variables[1..]),
                _ => (constants, &variables[..]),
            };
            return rest.iter().fold(start, |vector, &at| self.insert(vector, at, lanes[at]));
        }
        if ty.bits() == 8 {
            let word = |pair: &[Value<'b>]| match [pair[0], pair[1]].map(|byte| byte.resize(Ty::I8)) {
                [low, high] if high.is_undef() => low.resize(Ty::I16),
                [low, high] if low.is_undef() => high.resize(Ty::I16).shl(8),
                [low, high] => low.zext(Ty::I16) | high.resize(Ty::I16).shl(8),
            };
            let words: Values = lanes.chunks(2).map(word).collect();
            return b.node(Op::BuildVector, vector(128, Ty::I16), &words, 0).bitcast(ty);
        }
        let single = |lane: &Value<'b>| if is_variable(lane) { lane.convert(Op::FirstLane, ty) } else { b.undef(ty) };
        let mut runs: Vec<_> = lanes.iter().map(single).collect();
        while runs.len() > 1 {
            let length = lanes.len() / runs.len();
            let pick = |at: usize| if at < 2 * length { Lane(at / length, at % length) } else { Any };
            runs = runs.chunks(2).map(|pair| self.shuffle([pair[0], pair[1]], pick)).collect();
        }
        with_constants(runs[0], &|at| at)
    }

    /// An integer in the first lane of 128 bits, and zeros.
    pub(super) fn alone<'b>(self, ty: Ty, scalar: Value<'b>) -> Value<'b> {
        let held = Ty::int(ty.bits().max(32));
        let filled = scalar.resize(ty.lane()).zext(held).convert(Op::FirstLane, vector(128, held));
        filled.unary(node::KEEP_FIRST).bitcast(ty)
    }

    pub(super) fn insert<'b>(self, into: Value<'b>, index: usize, scalar: Value<'b>) -> Value<'b> {
        let (b, ty) = (into.builder(), into.ty());
        let with = |other, pick| self.shuffle([into, other], |at| if at == index { pick } else { Lane(0, at) });
        if is_zero(scalar) {
            return with(into, Zero);
        }
        if scalar.is_constant() && !(ty.size() == 128 && self.reaches_lanes(ty)) {
            return with(b.splat(ty, scalar), Lane(1, index));
        }
        if ty.size() > 128 {
            if index == 0 && ty.bits() >= 32 {
                return with(scalar.convert(Op::FirstLane, ty), Lane(1, 0));
            }
            if self.has(Features::AVX2) && ty.bits() >= 32 || self.has_exact_evex(ty) {
                return with(scalar.convert(Op::Splat, ty), Lane(1, index));
            }
            let ((low, high), half) = (into.halves(), ty.lanes() as usize / 2);
            return match index.checked_sub(half) {
                Some(index) => low.join(self.insert(high, index, scalar)),
                None => {
                    let changed = self.insert(low, index, scalar).padded(ty.size());
                    self.shuffle([into, changed], |at| Lane((at < half).into(), at))
                }
            };
        }
        if self.reaches_lanes(ty) {
            return b.node(node::PINSR, ty, &[into, scalar.resize(Ty::int(ty.bits().max(32)))], index as u64);
        }
        if ty.bits() == 8 {
            let (words, shift) = (into.lanes_of(Ty::I16), 8 * (index % 2) as u32);
            let kept = words.lane(index as u32 / 2).resize(Ty::I32) & (0xff00 >> shift);
            return self.insert(words, index / 2, kept | scalar.resize(Ty::I8).zext(Ty::I32).shl(shift)).bitcast(ty);
        }
        with(scalar.convert(Op::FirstLane, ty), Lane(1, 0))
    }

    pub(super) fn extract<'b>(self, from: Value<'b>, index: usize, result: Ty) -> Option<Value<'b>> {
        let (b, ty, block) = (from.builder(), from.ty(), (128 / from.bits()) as usize);
        let lane = if ty.size() > 128 {
            from.part(vector(128, ty.lane()), (index - index % block) as u32).lane((index % block) as u32)
        } else if index == 0 && (ty.is_float() || ty.bits() >= 32) {
            return (result != ty.lane()).then(|| from.lane(0).resize(result));
        } else if index == 0 {
            from.lanes_of(Ty::I32).lane(0)
        } else if self.reaches_lanes(ty) {
            let held = b.node(node::PEXTR, Ty::int(ty.bits().max(32)), &[from], index as u64);
            held.assume_extended(Extension::Zero, ty.bits())
        } else if ty.bits() == 8 {
            from.lanes_of(Ty::I16).lane(index as u32 / 2).zext(Ty::I32).lshr(8 * (index % 2) as u32)
        } else {
            self.lanes_from(from, index, 1).lane(0)
        };
        Some(lane.resize(result))
    }

    pub(super) fn sign_bits<'b>(self, value: Value<'b>, result: Ty) -> Option<Value<'b>> {
        let (b, ty) = (value.builder(), value.ty());
        let of = |value: Value<'b>| value.convert(Op::SignBits, Ty::I32);
        let packed = |low, high| b.node(node::PACKSS, vector(128, Ty::I8), &[low, high], 0);
        let bits = match (ty.size(), ty.bits()) {
            (512, _) if self.has_evex(ty) => value.compare(Cond::Lt, 0).bitcast(Ty::int(ty.lanes())),
            (128, 16) => of(packed(value, value.like(0))),
            (256, 16) => of(packed(value.halves().0, value.halves().1)),
            (size, bits) if size == 512 || bits == 8 && !self.has_integers(ty) => {
                let ((low, high), whole) = (value.halves(), Ty::int(ty.lanes().max(32)));
                of(low).zext(whole) | of(high).zext(whole).shl(ty.lanes() / 2)
            }
            _ if result == Ty::I32 => return None,
            _ => of(value),
        };
        Some(bits.zext(result))
    }
}
