//! Products of vectors, from those of words and of doublewords.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Extension, Op, Value};

use super::{Recast, apply};
use crate::features::Features;
use crate::shuffle::Pick::{Any, Lane, Zero};
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

impl Subtarget {
    /// A product of quadwords or doublewords that are extended from their lower halves.
    pub(crate) fn multiply_halves<'b>(self, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
        let fit = |extension, bits| [x, y].iter().all(|factor| factor.known().is_extended(extension, bits));
        match x.bits() {
            64 if fit(Extension::Zero, 32) => Some(x.binary(node::PMULUDQ, y)),
            64 if fit(Extension::Sign, 32) && self.has(Features::SSE41) => Some(x.binary(node::PMULDQ, y)),
            32 if fit(Extension::Zero, 15) && self.has_integers(vector(x.ty().size(), Ty::I16)) => {
                Some(x.builder().node(node::PMADDWD, x.ty(), &[x.lanes_of(Ty::I16), y.lanes_of(Ty::I16)], 0))
            }
            _ => None,
        }
    }

    pub(super) fn multiply<'b>(self, x: Value<'b>, y: Value<'b>) -> Value<'b> {
        match x.bits() {
            _ if let Some(product) = self.multiply_halves(x, y) => product,
            8 if self.has_doubled(x.ty()) => {
                (x.resize(x.ty().with_bits(16)) * y.resize(x.ty().with_bits(16))).resize(x.ty())
            }
            8 => {
                let (ty, x, y) = (x.ty(), x.lanes_of(Ty::I16), y.lanes_of(Ty::I16));
                ((x * y) & 0xff | (x.lshr(8) * (y & -256))).bitcast(ty)
            }
            32 => self.in_quadwords(node::PMULUDQ, x, y, 0),
            _ => {
                let cross = |x: Value<'b>, y| match x.known().is_extended(Extension::Zero, 32) {
                    true => x.like(0),
                    false => x.lshr(32).binary(node::PMULUDQ, y),
                };
                x.binary(node::PMULUDQ, y) + (cross(x, y) + cross(y, x)).shl(32)
            }
        }
    }

    /// Whether one register holds the vector with lanes twice as wide.
    pub(super) fn has_doubled(self, ty: Ty) -> bool {
        2 * ty.size() <= self.widest && self.has_integers(ty.with_bits(2 * ty.bits()))
    }

    /// The lower (0) or upper (1) halves of the whole products of doublewords.
    fn in_quadwords<'b>(self, op: Op, x: Value<'b>, y: Value<'b>, half: usize) -> Value<'b> {
        let odd = |value: Value<'b>| match value.constant() {
            Some(_) => value,
            None => self.shuffle([value; 2], |lane| Lane(0, lane | 1)),
        };
        let products =
            [[x, y], [odd(x), odd(y)]].map(|pair| apply(op, vector(x.ty().size(), Ty::I64), &pair, 0).bitcast(x.ty()));
        self.shuffle(products, |lane| Lane(lane % 2, lane & !1 | half))
    }

    pub(super) fn multiply_high<'b>(self, op: Op, x: Value<'b>, y: Value<'b>) -> Value<'b> {
        let (ty, is_signed) = (x.ty(), op == Op::MulHighS);
        match ty.bits() {
            32 if !is_signed => self.in_quadwords(node::PMULUDQ, x, y, 1),
            32 if self.has(Features::SSE41) => self.in_quadwords(node::PMULDQ, x, y, 1),
            32 => x.binary(Op::MulHighU, y) - (x.sign_mask() & y) - (y.sign_mask() & x),
            _ if self.has_doubled(ty) => {
                let extension = if is_signed { Extension::Sign } else { Extension::Zero };
                (x.extend(extension, ty.with_bits(16)) * y.extend(extension, ty.with_bits(16))).lshr(8).resize(ty)
            }
            _ => {
                // The upper half of the product of two bytes in the upper halves of words is their whole product.
                let products = [0, 8].map(|start| {
                    let [x, y] = [x, y].map(|bytes| self.in_upper_bytes(bytes, start, true));
                    x.binary(op, y).lshr(8)
                });
                x.builder().node(node::PACKUS, ty, &products, 0)
            }
        }
    }

    /// Eight bytes of each 16, from `start` on, as the upper halves of words.
    pub(super) fn in_upper_bytes(self, bytes: Value<'_>, start: usize, is_cleared: bool) -> Value<'_> {
        let (b, filler) = (bytes.builder(), if is_cleared { Zero } else { Any });
        let from = |word: usize| word / 8 * 16 + start + word % 8;
        if bytes.is_constant() {
            let word = |word: u32| bytes.lane(from(word as usize) as u32).zext(Ty::I16).shl(8);
            return b.vector(vector(bytes.ty().size(), Ty::I16), word);
        }
        self.shuffle([bytes; 2], |lane| if lane % 2 == 1 { Lane(0, from(lane / 2)) } else { filler }).lanes_of(Ty::I16)
    }
}
