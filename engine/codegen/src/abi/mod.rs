//! Calling conventions. A target describes its own as a [`Convention`], and the engine does the rest.

mod assign;
mod call;
mod convention;
mod entry;
mod parts;
mod pass;

use litdiff_ir::{self as ir, Attr, CallingConv, Type, TypeId};
use smallvec::SmallVec;

pub use call::call_runtime;
pub(crate) use call::{Callee, call, fits_tail_call, tail_call};
pub use convention::{Convention, Registers, ResultPointer, SaveArea, Variadic, Vectors, Wide};
pub(crate) use entry::{Entry, receive};
pub use entry::{VarArgs, next_in_memory};

use crate::dag::Extension;
use crate::{Source, Ty, Unsupported};

/// A parameter or a result.
#[derive(Clone)]
struct Item {
    /// With their offsets in memory.
    leaves: SmallVec<[(Ty, u64); 2]>,
    extension: Extension,
    kind: ItemKind,
    /// It has `inreg`.
    is_packed: bool,
    /// It comes after the `...`.
    is_unnamed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ItemKind {
    Plain,
    /// With its alignment on the stack.
    Array(u32),
    ByValue {
        size: u32,
        align: u32,
    },
    /// With the size of the result.
    ResultPointer(u32),
}

impl Item {
    fn plain(ty: Ty) -> Item {
        let leaves = SmallVec::from_buf_and_len([(ty, 0); 2], usize::from(ty != Ty::VOID));
        Item { leaves, extension: Extension::Any, kind: ItemKind::Plain, is_packed: false, is_unnamed: false }
    }

    fn new(source: Source<'_>, ty: TypeId, sets: [ir::AttrsId; 2]) -> Result<Item, Unsupported> {
        let sets = sets.map(|set| &source.module.attributes[set]);
        let is_hint = |attribute: &ir::Attribute| {
            use Attr::*;
            matches!(attribute.attr(), Some(NoUndef | NonNull | Align | Dereferenceable | Captures | Range | ReadOnly))
        };
        if source.is_leaf(ty) && sets.iter().all(|set| set.0.iter().all(is_hint)) {
            return Ok(Item::plain(source.ty(ty)?));
        }
        let has = |attr| sets.iter().any(|set| set.has(attr));
        let unknown =
            [Attr::Nest, Attr::SwiftSelf, Attr::SwiftError, Attr::SwiftAsync, Attr::InAlloca, Attr::Preallocated];
        if let Some(attr) = unknown.into_iter().find(|&attr| has(attr)) {
            return Err(Unsupported(format!("the attribute `{}`", attr.keyword())));
        }
        let leaves = source.leaves(ty)?;
        let kind = if let Some(copied) = sets.iter().find_map(|set| set.ty(Attr::ByVal)) {
            let align = sets.iter().find_map(|set| set.align()).unwrap_or(source.layouts.abi_align(copied)).bytes();
            match source.layouts.alloc_size(copied) {
                size @ ..0x1000_0000 if align <= 16 => ItemKind::ByValue { size: size as u32, align: align as u32 },
                size => return Err(Unsupported(format!("`byval` of {size} bytes, aligned to {align}"))),
            }
        } else if let Some(result) = sets.iter().find_map(|set| set.ty(Attr::SRet)) {
            ItemKind::ResultPointer(source.layouts.alloc_size(result) as u32)
        } else if matches!(source.module.types[ty], Type::Array { .. })
            && leaves.iter().all(|leaf| leaf.0 == leaves[0].0)
        {
            let align = sets.iter().find_map(|set| set.int(Attr::AlignStack));
            ItemKind::Array(align.unwrap_or(source.layouts.abi_align(ty).bytes()).min(16) as u32)
        } else {
            ItemKind::Plain
        };
        let extension = Extension::asked_by(&sets);
        Ok(Item { leaves, extension, kind, is_packed: has(Attr::InReg), is_unnamed: false })
    }
}

/// A function's type as the convention sees it.
pub(crate) struct Signature {
    params: Vec<Item>,
    result: Item,
    is_variadic: bool,
}

impl Signature {
    pub(crate) fn of_function(source: Source<'_>) -> Result<Signature, Unsupported> {
        let function = source.function;
        let params = function.params.iter().map(|param| param.ty);
        let attrs = [&function.attrs; 2];
        Signature::new(
            source,
            function.calling_conv,
            function.ret,
            params,
            attrs,
            function.variadic.then_some(function.params.len()),
        )
    }

    /// A direct call also has the attributes that its callee declares.
    pub(crate) fn of_call(source: Source<'_>, call: &ir::Call, result: TypeId) -> Result<Signature, Unsupported> {
        let module = source.module;
        let args = call.args.iter().map(|&arg| module.type_of(source.function, arg));
        let declared = module.callee(call).and_then(|callee| module.globals[callee].as_function());
        let agrees = |callee: &&ir::Function| {
            callee.ret == result && callee.params.iter().zip(args.clone()).all(|(param, arg)| param.ty == arg)
        };
        let attrs = [&call.attrs, declared.filter(agrees).map_or(&call.attrs, |callee| &callee.attrs)];
        let variadic = module.types.signature(call.signature).filter(|signature| signature.variadic);
        Signature::new(source, call.calling_conv, result, args, attrs, variadic.map(|signature| signature.params.len()))
    }

    fn new(
        source: Source<'_>,
        convention: CallingConv,
        result: TypeId,
        params: impl ExactSizeIterator<Item = TypeId>,
        attrs: [&ir::AttrList; 2],
        named_if_variadic: Option<usize>,
    ) -> Result<Signature, Unsupported> {
        if !matches!(convention, CallingConv::C | CallingConv::FAST | CallingConv::X86_64_SYSV) {
            return Err(Unsupported(format!("the calling convention `{convention}`")));
        }
        let mut items = Vec::with_capacity(params.len());
        for (index, ty) in params.enumerate() {
            let is_unnamed = named_if_variadic.is_some_and(|named| index >= named);
            items.push(Item { is_unnamed, ..Item::new(source, ty, attrs.map(|list| list.param(index)))? });
        }
        Ok(Signature {
            params: items,
            result: Item::new(source, result, attrs.map(|list| list.ret))?,
            is_variadic: named_if_variadic.is_some(),
        })
    }
}
