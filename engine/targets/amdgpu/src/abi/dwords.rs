//! Cuts arguments and results into dwords, and puts them together again.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Extension, Value, Values};

use crate::lower::{half, vectors};
use crate::processor::Generation;

#[derive(Clone, Copy)]
pub(super) struct Cutter(pub(super) Generation);

impl Cutter {
    /// From VI on, two 16-bit lanes share a dword. Other lanes have their own.
    fn is_packed(self, ty: Ty) -> bool {
        self.0 >= Generation::Vi && ty.is_vector() && ty.bits() == 16
    }

    /// Before VI a short float travels as a single.
    fn is_promoted(self, lane: Ty) -> bool {
        self.0 < Generation::Vi && lane.is_float() && lane.bits() == 16
    }

    pub(super) fn count(self, ty: Ty) -> u32 {
        if self.is_packed(ty) { ty.lanes().div_ceil(2) } else { ty.lanes() * ty.bits().div_ceil(32) }
    }

    pub(super) fn split<'b>(self, value: Value<'b>, extension: Extension, dwords: &mut Values<'b>) {
        let ty = value.ty();
        if self.is_packed(ty) {
            dwords.extend(vectors::pack(value));
        } else if ty.is_vector() {
            (0..ty.lanes()).for_each(|lane| self.split(value.lane(lane), extension, dwords));
        } else if self.is_promoted(ty) && ty == Ty::F16 {
            dwords.push(half::to_passed(value).as_int());
        } else if self.is_promoted(ty) {
            dwords.push(value.as_int().resize(Ty::I32).shl(16));
        } else {
            let whole = value.as_int().extend(extension, Ty::int(ty.bits().next_power_of_two().max(32)));
            dwords.extend(vectors::dwords_of(whole).into_iter().take(self.count(ty) as usize));
        }
    }

    pub(super) fn join<'b>(self, b: &'b Builder<'b>, ty: Ty, extension: Extension, dwords: &[Value<'b>]) -> Value<'b> {
        if self.is_packed(ty) {
            vectors::unpack(dwords, ty)
        } else if ty.is_vector() {
            let each = self.count(ty.lane()) as usize;
            b.vector(ty, |lane| self.join(b, ty.lane(), Extension::Any, &dwords[lane as usize * each..][..each]))
        } else if self.is_promoted(ty) && ty == Ty::F16 {
            half::from_passed(dwords[0].bitcast(Ty::F32))
        } else if self.is_promoted(ty) {
            dwords[0].lshr(16).resize(Ty::I16).bitcast(ty)
        } else {
            let known = if dwords.len() == 1 { extension } else { Extension::Any };
            vectors::integer_of(dwords).assume_extended(known, ty.bits()).resize(ty.as_int()).bitcast(ty)
        }
    }
}
