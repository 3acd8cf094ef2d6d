//! Makes room for values in the frame and in the constant pool.

use super::{Base, Builder, Memory, StackObject, Value, intern};
use crate::Ty;

impl<'b> Builder<'b> {
    /// The address of new memory in the frame. It is aligned no better than the stack is.
    pub fn stack_temporary(&'b self, size: u32, align: u32) -> Value<'b> {
        let base =
            self.annex().add_to_stack(StackObject::Local { size, align: align.min(self.legality.stack_align()) });
        self.address(base)
    }

    /// The same with any alignment, for which it takes more room.
    pub fn aligned_temporary(&'b self, size: u32, align: u32) -> Value<'b> {
        match align.saturating_sub(self.legality.stack_align()) {
            0 => self.stack_temporary(size, align.max(1)),
            slack => (self.stack_temporary(size + slack, align) + slack) & -i64::from(align),
        }
    }

    /// New memory in the frame that holds `value`, and the access to all of it.
    pub(crate) fn copy_to_frame(&'b self, value: Value<'b>) -> (Value<'b>, Memory) {
        let memory = frame_access(value.ty());
        let address = self.stack_temporary(value.ty().bytes(), memory.align as u32);
        address.store(value, memory);
        (address, memory)
    }

    /// The same for memory that is only read, so that one copy serves the whole block.
    pub(crate) fn view_in_frame(&'b self, value: Value<'b>) -> (Value<'b>, Memory) {
        let earlier = self.in_frame.borrow().get(&value.id()).copied();
        let address = earlier.map_or_else(|| self.copy_to_frame(value).0, |id| self.value(id));
        self.in_frame.borrow_mut().insert(value.id(), address.id());
        (address, frame_access(value.ty()))
    }

    /// Loads a `ty` from the constant pool. `words` are in the order of memory.
    pub(crate) fn pooled(&'b self, ty: Ty, words: &[u64]) -> Value<'b> {
        let index = intern(&mut self.annex().pool, (words.into(), 8));
        self.address(Base::Pool(index)).load(Memory { invariant: true, ..frame_access(ty) })
    }
}

fn frame_access(ty: Ty) -> Memory {
    Memory::new(ty, ty.bytes().next_power_of_two().min(16).into(), 0)
}
