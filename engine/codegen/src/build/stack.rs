//! `alloca`.

use litdiff_ir::{self as ir, InstKind, Intrinsic, TypeId};

use super::{FunctionBuilder, Result};
use crate::dag::{Op, Value};
use crate::{Source, Ty, Unsupported};

/// The largest object that gets a fixed place in the frame.
const MAX_SIZE: u64 = 1 << 30;

/// Whether the stack pointer moves after the prologue.
pub(super) fn has_dynamic_stack(source: Source<'_>) -> bool {
    let function = source.function;
    function.blocks.keys().any(|block| {
        function.block_insts(block).any(|(_, inst)| match &inst.kind {
            &InstKind::Alloca { allocated, count, .. } => fixed_size(source, block, allocated, count).is_none(),
            InstKind::Call(call) => source.module.intrinsic(call) == Some(Intrinsic::StackRestore),
            _ => false,
        })
    })
}

fn fixed_size(source: Source<'_>, block: ir::BlockId, allocated: TypeId, count: Option<ir::Value>) -> Option<u32> {
    let count = count.map_or(Some(1), |count| source.module.int(count)?.to_u64())?;
    let size = source.layouts.alloc_size(allocated).checked_mul(count)?;
    (block == source.function.entry() && size <= MAX_SIZE).then_some(size as u32)
}

impl<'b> FunctionBuilder<'b> {
    pub(super) fn alloca(
        &self,
        block: ir::BlockId,
        allocated: TypeId,
        count: Option<ir::Value>,
        align: Option<ir::Align>,
        pointer: TypeId,
    ) -> Result<Value<'b>> {
        let own = self.target.stack_space().ok_or(Unsupported("`alloca`".into()))?;
        let ty = Ty::int(self.source.layouts.data.pointer_bits(own.into()));
        self.cast_address(self.allocate(block, allocated, count, align, ty)?, own, pointer)
    }

    fn allocate(
        &self,
        block: ir::BlockId,
        allocated: TypeId,
        count: Option<ir::Value>,
        align: Option<ir::Align>,
        word: Ty,
    ) -> Result<Value<'b>> {
        let (b, layouts) = (self.b, self.source.layouts);
        let align = align.unwrap_or(layouts.preferred_align(allocated)).bytes();
        if !layouts.is_sized(allocated) || align > MAX_SIZE {
            return Err(Unsupported(format!("`alloca` of {}", self.source.module.types.display(allocated))));
        }
        if let Some(size) = fixed_size(self.source, block, allocated, count) {
            return Ok(b.aligned_temporary(size.max(1), align as u32).resize(word));
        }
        let stack_align = u64::from(b.legality.stack_align());
        let count = count.map_or(Ok(b.constant(word, 1)), |count| self.value(count))?.zext(word);
        if let Some(address) = self.target.allocate_dynamic(count * layouts.alloc_size(allocated), align) {
            return Ok(address);
        }
        let size = (count * layouts.alloc_size(allocated) + (stack_align - 1)) & !(stack_align - 1);
        let below = b.node(Op::StackPointer, word, &[], 0) - size;
        let address = if align > stack_align { below & !(align - 1) } else { below };
        b.node(Op::SetStackPointer, Ty::VOID, &[address], 0);
        Ok(address)
    }
}
