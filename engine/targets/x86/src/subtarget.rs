//! What the processor offers to one function.

use litdiff_codegen::{Source, Ty};
use litdiff_ir::Attr;

use crate::features::Features;

#[derive(Clone, Copy)]
pub(crate) struct Subtarget {
    features: Features,
    /// The size of the widest vectors in bits; 0 if there are no float registers.
    pub(crate) widest: u32,
    pub(crate) is_for_size: bool,
}

impl Subtarget {
    pub(crate) fn new(features: Features, source: Source<'_>) -> Subtarget {
        let attributes = source.attributes();
        let number = |name| attributes.string(name).and_then(|text| text.parse::<u32>().ok());
        let prefers_256 = number("prefer-vector-width").map_or(features.has(Features::PREFER_256), |width| width < 512);
        let avoids_512 = features.has(Features::VL)
            && prefers_256
            && number("min-legal-vector-width").is_some_and(|width| width <= 256);
        let widest = if features.has(Features::SOFT_FLOAT) || attributes.string("use-soft-float") == Some("true") {
            0
        } else if features.has(Features::AVX512) && !avoids_512 {
            512
        } else if features.has(Features::AVX) {
            256
        } else {
            128
        };
        Subtarget { features, widest, is_for_size: attributes.has(Attr::OptSize) || attributes.has(Attr::MinSize) }
    }

    pub(crate) fn has(&self, feature: Features) -> bool {
        self.features.has(feature)
    }

    /// Whether the integer instructions that SSE has for such lanes exist at this size.
    pub(crate) fn has_integers(&self, ty: Ty) -> bool {
        match ty.size() {
            ..=128 => true,
            256 => self.has(Features::AVX2),
            _ => self.has_evex(ty),
        }
    }

    /// Whether AVX-512 has instructions for such lanes, at least in 512 bits.
    pub(crate) fn has_evex(&self, ty: Ty) -> bool {
        self.has(if ty.bits() < 32 { Features::BW } else { Features::AVX512 })
    }

    /// Whether it has them at this very size.
    pub(crate) fn has_exact_evex(&self, ty: Ty) -> bool {
        self.has_evex(ty) && (ty.size() == 512 || self.has(Features::VL))
    }

    pub(crate) fn legal_types(&self) -> Vec<Ty> {
        let mut types = vec![Ty::I8, Ty::I16, Ty::I32, Ty::I64];
        if self.widest == 0 {
            return types;
        }
        types.extend([Ty::F16, Ty::F32, Ty::F64, Ty::F128]);
        for size in [128, 256, 512].into_iter().filter(|&size| size <= self.widest) {
            types.extend([Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::F16, Ty::F32, Ty::F64].map(|lane| vector(size, lane)));
        }
        // A mask has no more lanes than some vector that it can select in.
        let narrowest = if self.has(Features::BW) { 8 } else { 32 };
        if self.has(Features::AVX512) {
            let lanes = [2, 4, 8, 16, 32, 64].into_iter().filter(|lanes| lanes * narrowest <= self.widest);
            types.extend(lanes.map(|lanes| Ty::I1.vector(lanes)));
        }
        types
    }
}

/// The vector of `size` bits with such lanes.
pub(crate) fn vector(size: u32, lane: Ty) -> Ty {
    lane.vector(size / lane.bits())
}

pub(crate) fn is_mask(ty: Ty) -> bool {
    ty.is_vector() && ty.bits() == 1
}
