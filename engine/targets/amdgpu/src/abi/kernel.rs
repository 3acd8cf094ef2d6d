//! A kernel's arguments, which lie in memory.

use litdiff_codegen::dag::{Builder, Extension, Memory, Value};
use litdiff_codegen::{Ty, Unsupported};
use litdiff_ir::{Attr, TypeId};

use super::inputs::pair;
use crate::Subtarget;
use crate::lower::vectors;
use crate::processor::Generation;
use crate::space::{CONSTANT, LOCAL};

/// Without HSA, the sizes of the grid come first.
const GRID_BYTES: u64 = 36;

/// The layout of the arguments.
pub(crate) struct Segment {
    /// The offset and the size of each.
    pub(crate) places: Vec<(u64, u64)>,
    pub(crate) end: u64,
    pub(crate) implicit_start: u64,
    pub(crate) align: u64,
}

impl Subtarget<'_> {
    /// The type of a narrow scalar that takes a whole dword.
    fn widened_argument(&self, ty: TypeId) -> Option<Ty> {
        self.source.ty(ty).ok().filter(|ty| self.processor.is_legacy && !ty.is_vector() && ty.bits() < 32)
    }

    pub(crate) fn segment(&self) -> Segment {
        let (function, layouts) = (self.source.function, self.source.layouts);
        let (start, implicit_align) = if self.processor.is_hsa { (0, 8) } else { (GRID_BYTES, 4) };
        let (mut places, mut end, mut greatest) = (Vec::new(), 0u64, 4);
        for (index, param) in function.params.iter().enumerate() {
            let attributes = &self.source.module.attributes[function.attrs.param(index)];
            let (size, align) = match attributes.ty(Attr::ByRef) {
                Some(ty) => (layouts.alloc_size(ty), attributes.align().unwrap_or(layouts.abi_align(ty)).bytes()),
                None if self.widened_argument(param.ty).is_some() => (4, 4),
                None => (layouts.alloc_size(param.ty), layouts.abi_align(param.ty).bytes()),
            };
            let offset = end.next_multiple_of(align);
            places.push((start + offset, size));
            (end, greatest) = (offset.saturating_add(size).min(1 << 40), greatest.max(align));
        }
        Segment {
            places,
            end: start + end,
            implicit_start: start + end.next_multiple_of(implicit_align),
            align: greatest,
        }
    }

    pub(crate) fn argument_pointer<'b>(&self, b: &'b Builder<'b>) -> Value<'b> {
        self.preloaded
            .arguments
            .filter(|_| self.processor.is_kernel)
            .map_or(b.constant(Ty::I64, 0), |first| pair(b, first))
    }

    pub(crate) fn load_arguments<'b>(&self, b: &'b Builder<'b>) -> Result<Vec<Value<'b>>, Unsupported> {
        let (source, function, pointer) = (self.source, self.source.function, self.argument_pointer(b));
        if function.ret != TypeId::VOID || function.variadic {
            return Err(Unsupported("a kernel that returns a value or is variadic".into()));
        }
        let whole = Memory { invariant: true, ..Memory::new(Ty::VOID, 16, CONSTANT) };
        let load = |ty: Ty, offset: u64| (pointer + offset).load(whole.part(ty, offset));
        // The scalar unit loads only whole dwords.
        let extract = |ty: Ty, offset: u64| {
            let skipped = 8 * (offset % 4) as u32;
            let dwords = load(Ty::int((skipped + ty.size()).next_multiple_of(32)), offset / 4 * 4);
            let bits = dwords.lshr(skipped);
            vectors::from_integer(bits, ty).unwrap_or_else(|| bits.resize(Ty::int(ty.size())).bitcast(ty))
        };
        let mut values = Vec::new();
        for ((index, param), (start, _)) in function.params.iter().enumerate().zip(self.segment().places) {
            let attributes = &source.module.attributes[function.attrs.param(index)];
            if attributes.has(Attr::ByVal) {
                return Err(Unsupported("a kernel with a `byval` argument".into()));
            } else if attributes.has(Attr::ByRef) {
                values.push((pointer + start).resize(source.ty(param.ty)?));
            } else if self.processor.generation == Generation::Si
                && source.module.types.address_space(param.ty) == Some(LOCAL.into())
            {
                // The driver gives an offset into LDS. Knowing that it is small lets accesses add their own.
                values.push(load(Ty::I32, start).assume_extended(Extension::Zero, 16));
            } else if let Some(ty) = self.widened_argument(param.ty) {
                let dword = load(Ty::I32, start).assume_extended(Extension::asked_by(&[attributes]), ty.bits());
                values.push(dword.resize(ty.as_int()).bitcast(ty));
            } else {
                for (ty, offset) in source.leaves(param.ty)? {
                    let is_whole = ty.size() % 32 == 0 && (start + offset) % 4 == 0;
                    let is_direct = is_whole || self.processor.is_legacy && ty.is_vector();
                    values.push(if is_direct { load(ty, start + offset) } else { extract(ty, start + offset) });
                }
            }
        }
        Ok(values)
    }
}
