//! Extensions and truncations of vectors.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Op, Value};

use super::Recast;
use crate::features::Features;
use crate::shuffle::Pick::{Any, Lane, Zero};
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

/// The instruction that halves the operands' lanes without clamping any.
pub(crate) fn packs_exactly(subtarget: Subtarget, operands: [Value<'_>; 2]) -> Option<Op> {
    let half = operands[0].bits() / 2;
    let fit =
        |extension| operands.iter().all(|operand| operand.is_undef() || operand.known().is_extended(extension, half));
    let has_unsigned = half == 8 || subtarget.has(Features::SSE41);
    fit(Extension::Sign).then_some(node::PACKSS).or((has_unsigned && fit(Extension::Zero)).then_some(node::PACKUS))
}

/// The lower halves of the operands' words or doublewords, within each 128 bits.
pub(crate) fn pack<'b>(subtarget: Subtarget, operands: [Value<'b>; 2]) -> Value<'b> {
    let (ty, half) = (operands[0].ty(), operands[0].bits() / 2);
    let extended = |extension| operands.map(|operand| extend_in_place(operand, extension, half));
    let (op, operands) = match packs_exactly(subtarget, operands) {
        Some(op) => (op, operands),
        None if half == 8 || subtarget.has(Features::SSE41) => (node::PACKUS, extended(Extension::Zero)),
        None => (node::PACKSS, extended(Extension::Sign)),
    };
    operands[0].builder().node(op, vector(ty.size(), Ty::int(half)), &operands, 0)
}

/// A logical shift that leaves just so many bits may as well bring in the sign.
fn extend_in_place(value: Value<'_>, extension: Extension, bits: u32) -> Value<'_> {
    match (value.of(Op::Concat), value.with_constant(Op::LShr)) {
        (Some([low, high]), _) => extend_in_place(low, extension, bits).join(extend_in_place(high, extension, bits)),
        (_, Some((source, amount))) if extension == Extension::Sign && amount == (value.bits() - bits).into() => {
            source.ashr(amount)
        }
        _ => value.extend_in_place(extension, bits),
    }
}

impl Subtarget {
    pub(super) fn extend<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let (value, ty) = (e.args[0], e.ty);
        let is_signed = e.op.extension() == Some(Extension::Sign);
        let (whole, low) = if is_signed { (Op::SExt, Op::SExtLow) } else { (Op::ZExt, Op::ZExtLow) };
        let needed = (ty.lanes() * value.bits()).max(128);
        if self.has(Features::SSE41) && self.has_integers(ty) {
            let op = if needed / value.bits() == ty.lanes() { whole } else { low };
            return (op != e.op || needed != value.ty().size()).then(|| value.low_bits(needed).convert(op, ty));
        }
        let (value, half) = (value.low_bits(needed), ty.lanes() / 2);
        if needed > 128 {
            return Some(value.halves().0.convert(whole, ty.half()).join(value.halves().1.convert(whole, ty.half())));
        }
        if ty.size() > 128 {
            let upper = self.lanes_from(value, half as usize, half as usize);
            return Some(value.convert(low, ty.half()).join(upper.convert(low, ty.half())));
        }
        let factor = (ty.bits() / value.bits()) as usize;
        let spread = |place: usize, filler| {
            self.shuffle([value; 2], |lane| if lane % factor == place { Lane(0, lane / factor) } else { filler })
                .bitcast(ty)
        };
        let sign_bits = value.known().sign_bits + ty.bits() - value.bits();
        let extended = match (is_signed, ty.bits()) {
            (false, _) => return Some(spread(0, Zero).assume_extended(Extension::Zero, value.bits())),
            _ if sign_bits == ty.bits() => self.shuffle([value; 2], |lane| Lane(0, lane / factor)).bitcast(ty),
            (true, ..64) => spread(factor - 1, Any).ashr(ty.bits() - value.bits()),
            _ => {
                let dwords = if factor == 2 { value } else { value.convert(low, vector(128, Ty::I32)) };
                let signs = dwords.compare_as(dwords.ty(), Cond::Lt, 0);
                self.shuffle([dwords, signs], |lane| Lane(lane % 2, lane / 2)).bitcast(ty)
            }
        };
        Some(extended.assume_extended(Extension::Sign, ty.bits() + 1 - sign_bits))
    }

    pub(super) fn extend_sign_in_quadwords(self, value: Value<'_>, bits: u32) -> Value<'_> {
        let low = value.lanes_of(Ty::I32).extend_in_place(Extension::Sign, bits);
        let extended = self.shuffle([low, low.sign_mask()], |lane| Lane(lane % 2, lane & !1));
        extended.bitcast(value.ty()).assume_extended(Extension::Sign, bits)
    }

    /// Neither type need be legal.
    pub(super) fn truncate<'b>(self, value: Value<'b>, to: Ty) -> Value<'b> {
        let (known, from) = (value.known(), value.ty());
        let fitting = [Extension::Sign, Extension::Zero].into_iter().find(|&kind| known.is_extended(kind, to.bits()));
        let has_evex = self.has_exact_evex(from) || self.has_evex(from) && from.size() > 512;
        let result = if has_evex && from.size() > self.widest {
            let (low, high) = value.halves();
            return low.resize(to.half()).join(high.resize(to.half()));
        } else if has_evex && from.size() >= 128 {
            value.convert(node::TRUNCATE, vector(to.size().max(128), to.lane()))
        } else if self.has_evex(from) && from.size() == 256 && self.widest == 512 {
            value.padded(512).convert(node::TRUNCATE, vector((2 * to.size()).max(128), to.lane()))
        } else if from.size() <= 128 && (fitting.is_none() || from.bits() == 64) {
            let (narrow, factor) = (value.padded(128).lanes_of(to.lane()), from.bits() / to.bits());
            narrow.shuffle(narrow, |lane| (lane < to.lanes()).then_some(lane * factor))
        } else {
            self.truncate_by_packing(value.padded(128), to.bits(), fitting)
        };
        let kept = known.sign_bits.saturating_sub(from.bits() - to.bits()).max(1);
        result.assume_extended(Extension::Sign, to.bits() + 1 - kept).part(to, 0)
    }

    /// `fitting` is how the lanes are already extended from `bits`. The result fills at least 128 bits.
    pub(crate) fn truncate_by_packing(self, value: Value<'_>, bits: u32, fitting: Option<Extension>) -> Value<'_> {
        let has_unsigned = bits == 8 || self.has(Features::SSE41);
        let (mut value, mut fitting) = (value, fitting.filter(|&kind| kind == Extension::Sign || has_unsigned));
        while value.bits() > bits {
            if value.bits() < 64 && fitting.is_none() {
                let kind = *fitting.insert(if has_unsigned { Extension::Zero } else { Extension::Sign });
                value = extend_in_place(value, kind, bits);
            }
            // A byte fits a signed word too, for which SSE2 has the instruction.
            let is_signed = fitting == Some(Extension::Sign) || value.bits() == 32 && bits == 8;
            value = self.halve_lanes(value, if is_signed { node::PACKSS } else { node::PACKUS });
        }
        value
    }

    fn halve_lanes(self, value: Value<'_>, op: Op) -> Value<'_> {
        let (size, lane) = (value.ty().size(), Ty::int(value.bits() / 2));
        let (low, high) = if size == 128 { (value, value) } else { value.halves() };
        if size > 512 || size == 512 && !self.has(Features::AVX2) {
            return self.halve_lanes(low, op).join(self.halve_lanes(high, op));
        }
        if lane == Ty::I32 {
            return low.lanes_of(lane).shuffle(high.lanes_of(lane), |lane| Some(2 * lane));
        }
        let packed = value.builder().node(op, vector(low.ty().size(), lane), &[low, high], 0);
        if size < 512 {
            return packed;
        }
        let quadwords = packed.lanes_of(Ty::I64);
        quadwords.shuffle(quadwords, |lane| Some([0, 2, 1, 3][lane as usize])).lanes_of(lane)
    }
}
