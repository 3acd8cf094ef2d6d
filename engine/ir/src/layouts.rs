//! Sizes, alignments and field offsets of a module's types.

use cranelift_entity::EntityRef;

use crate::data_layout::Alignments;
use crate::{Align, DataLayout, StructType, Type, TypeId, Types};

#[derive(Clone, Debug)]
struct Layout {
    bits: u64,
    align: Alignments,
    sized: bool,
    offsets: Box<[u64]>,
}

impl Layout {
    fn scalar(bits: impl Into<u64>, align: Alignments) -> Self {
        Self { bits: bits.into(), align, sized: true, offsets: Box::default() }
    }

    fn alloc_size(&self) -> u64 {
        round_up(self.bits.div_ceil(8), self.align.abi)
    }
}

fn round_up(bytes: u64, align: Align) -> u64 {
    bytes.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX)
}

/// A data layout applied to every type that a module has at the time. Each query is one look-up.
///
/// A type without a fixed size (`void`, opaque, scalable) has size 0 and alignment 1. Sizes saturate.
#[derive(Clone, Debug)]
pub struct Layouts {
    /// The rules that were applied: byte order, pointer widths and so on.
    pub data: DataLayout,
    layouts: Vec<Layout>,
}

impl Layouts {
    /// Lays out all of `types`.
    pub fn new(data: DataLayout, types: &Types) -> Self {
        let mut builder = Builder { data: &data, types, done: vec![None; types.iter().len()] };
        for (id, _) in types.iter() {
            builder.layout(id);
        }
        let layouts = builder.done.into_iter().flatten().collect();
        Self { data, layouts }
    }

    /// Whether the type has a size that is known at compile time.
    pub fn is_sized(&self, ty: TypeId) -> bool {
        self.layouts[ty.index()].sized
    }

    /// The bits of a value: 7 for `i7`, 3 for `<3 x i1>`.
    pub fn size_in_bits(&self, ty: TypeId) -> u64 {
        self.layouts[ty.index()].bits
    }

    /// The bytes that a store may overwrite.
    pub fn store_size(&self, ty: TypeId) -> u64 {
        self.size_in_bits(ty).div_ceil(8)
    }

    /// The bytes from one element of an array to the next.
    pub fn alloc_size(&self, ty: TypeId) -> u64 {
        self.layouts[ty.index()].alloc_size()
    }

    /// The alignment that the ABI requires.
    pub fn abi_align(&self, ty: TypeId) -> Align {
        self.layouts[ty.index()].align.abi
    }

    /// The alignment of variables that state none.
    pub fn preferred_align(&self, ty: TypeId) -> Align {
        self.layouts[ty.index()].align.preferred
    }

    /// The offset in bytes of each field of a structure; empty for any other type.
    pub fn field_offsets(&self, ty: TypeId) -> &[u64] {
        &self.layouts[ty.index()].offsets
    }
}

struct Builder<'a> {
    data: &'a DataLayout,
    types: &'a Types,
    done: Vec<Option<Layout>>,
}

impl Builder<'_> {
    fn layout(&mut self, id: TypeId) -> &Layout {
        let layout = self.done[id.index()].take().unwrap_or_else(|| self.compute(id));
        self.done[id.index()].insert(layout)
    }

    fn compute(&mut self, id: TypeId) -> Layout {
        let data = self.data;
        match self.types[id] {
            Type::Int(bits) => Layout::scalar(bits, data.int_align(bits)),
            Type::Float(format) => Layout::scalar(format.bits(), data.float_align(format.bits())),
            Type::Pointer(space) => Layout::scalar(data.pointer_bits(space), data.pointer_align(space)),
            Type::Vector { element, lanes } => {
                let bits = self.layout(element).bits * u64::from(lanes);
                Layout::scalar(bits, data.vector_align(bits))
            }
            Type::Array { element, len } => {
                let element = self.layout(element);
                let bits = element.alloc_size().saturating_mul(len).saturating_mul(8);
                Layout { sized: element.sized, ..Layout::scalar(bits, element.align) }
            }
            Type::Struct(ref body) if !body.opaque => self.structure(body),
            _ => Layout { sized: false, ..Layout::scalar(0u64, Alignments::both(Align::ONE)) },
        }
    }

    fn structure(&mut self, body: &StructType) -> Layout {
        let (mut end, mut align, mut sized) = (0, Align::ONE, true);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let field = self.layout(field);
            let field_align = if body.packed { Align::ONE } else { field.align.abi };
            let offset = round_up(end, field_align);
            offsets.push(offset);
            end = offset.saturating_add(field.alloc_size());
            align = align.max(field_align);
            sized &= field.sized;
        }
        let abi = if body.packed { Align::ONE } else { align.max(self.data.aggregate.abi) };
        let bits = round_up(end, align).saturating_mul(8);
        let align = Alignments { abi, preferred: align.max(self.data.aggregate.preferred) };
        Layout { bits, align, sized, offsets: offsets.into() }
    }
}
