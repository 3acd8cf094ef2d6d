//! What addresses name.

use litdiff_ir::{ConstId, GlobalId};

/// What a symbol names. The numbers index the function's [`Annex`](super::Annex).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Base {
    Global(GlobalId),
    /// A `blockaddress`.
    Label(ConstId),
    /// A function of the runtime library.
    Runtime(u32),
    Pool(u32),
    JumpTable(u32),
    /// An object in the frame.
    Stack(u32),
}

/// An address that is known once the program is linked, or the frame is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol {
    pub base: Base,
    pub offset: i32,
}

impl From<Base> for Symbol {
    fn from(base: Base) -> Symbol {
        Symbol { base, offset: 0 }
    }
}

impl Symbol {
    /// `None` if the offset gets too large.
    pub fn plus(self, offset: i64) -> Option<Symbol> {
        Some(Symbol { offset: self.offset.checked_add(offset.try_into().ok()?)?, ..self })
    }

    pub fn is_on_stack(self) -> bool {
        matches!(self.base, Base::Stack(_))
    }

    pub fn encode(self) -> u64 {
        let (kind, index) = match self.base {
            Base::Global(global) => (0, global.as_u32()),
            Base::Label(constant) => (1, constant.as_u32()),
            Base::Runtime(index) => (2, index),
            Base::Pool(index) => (3, index),
            Base::JumpTable(index) => (4, index),
            Base::Stack(index) => (5, index),
        };
        u64::from(index << 3 | kind) << 32 | u64::from(self.offset as u32)
    }

    pub fn decode(imm: u64) -> Symbol {
        let index = (imm >> 35) as u32;
        let base = match imm >> 32 & 7 {
            0 => Base::Global(GlobalId::from_u32(index)),
            1 => Base::Label(ConstId::from_u32(index)),
            2 => Base::Runtime(index),
            3 => Base::Pool(index),
            4 => Base::JumpTable(index),
            _ => Base::Stack(index),
        };
        Symbol { base, offset: imm as i32 }
    }
}
