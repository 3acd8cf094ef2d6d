//! What the immediates of compares, addresses and memory accesses hold.

use litdiff_ir::{ConstId, GlobalId, Ordering};

use crate::Ty;

/// A relation between two numbers, or a state of the flags. The order is that of `CondCode` in `Control.td`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
    ULt,
    UGe,
    UGt,
    ULe,
    // With `O` a condition on floats fails if either is a NaN; with `U` it then holds.
    FOEq,
    FUNe,
    FOLt,
    FUGe,
    FOGt,
    FULe,
    FOLe,
    FUGt,
    FOGe,
    FULt,
    FONe,
    FUEq,
    FOrd,
    FUno,
    // Only flags have these.
    Overflow,
    NoOverflow,
    Carry,
    NoCarry,
    Negative,
    NonNegative,
}

impl Cond {
    /// Each stands beside its inverse.
    #[rustfmt::skip]
    pub const ALL: [Cond; 30] = {
        use Cond::*;
        [
            Eq, Ne, Lt, Ge, Gt, Le, ULt, UGe, UGt, ULe,
            FOEq, FUNe, FOLt, FUGe, FOGt, FULe, FOLe, FUGt, FOGe, FULt, FONe, FUEq, FOrd, FUno,
            Overflow, NoOverflow, Carry, NoCarry, Negative, NonNegative,
        ]
    };
    pub const INTEGER: &[Cond] = Cond::ALL.split_at(10).0;
    pub const FLOAT: &[Cond] = Cond::ALL.split_at(10).1.split_at(14).0;

    pub fn decode(imm: u64) -> Cond {
        Cond::ALL[imm as usize]
    }

    /// Holds exactly when this does not.
    pub fn inverse(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The same relation with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        match self {
            Lt | Ge | ULt | UGe | FOLt | FUGe | FOLe | FUGt => Cond::ALL[self as usize + 2],
            Gt | Le | UGt | ULe | FOGt | FULe | FOGe | FULt => Cond::ALL[self as usize - 2],
            _ => self,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Cond::Eq | Cond::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Cond::Lt | Cond::Ge | Cond::Gt | Cond::Le)
    }

    pub fn unsigned(self) -> Cond {
        if self.is_signed() { Cond::ALL[self as usize + 4] } else { self }
    }

    /// Whether a condition on floats holds for operands in this order, which is `None` if one is a NaN.
    pub fn holds_for(self, order: Option<std::cmp::Ordering>) -> bool {
        use std::cmp::Ordering::*;
        match self {
            Cond::FOEq => order == Some(Equal),
            Cond::FOLt => order == Some(Less),
            Cond::FOGt => order == Some(Greater),
            Cond::FOLe => matches!(order, Some(Less | Equal)),
            Cond::FOGe => matches!(order, Some(Greater | Equal)),
            Cond::FONe => matches!(order, Some(Less | Greater)),
            Cond::FOrd => order.is_some(),
            _ => Cond::FLOAT.contains(&self) && !self.inverse().holds_for(order),
        }
    }

    /// Whether a condition on integers holds for two sign-extended values. Sign extension keeps their unsigned order too.
    pub fn holds(self, lhs: i64, rhs: i64) -> bool {
        let order = if self.is_signed() { lhs.cmp(&rhs) } else { (lhs as u64).cmp(&(rhs as u64)) };
        match self {
            Cond::Eq => order.is_eq(),
            Cond::Ne => order.is_ne(),
            Cond::Lt | Cond::ULt => order.is_lt(),
            Cond::Ge | Cond::UGe => order.is_ge(),
            Cond::Gt | Cond::UGt => order.is_gt(),
            Cond::Le | Cond::ULe => order.is_le(),
            _ => false,
        }
    }
}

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

/// What fills the upper bits when a value gets a wider type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

/// The threads among which an atomic operation is ordered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Scope {
    System,
    Device,
    Cluster,
    Group,
    Wave,
    Thread,
}

/// A load or store.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Memory {
    /// The type in memory, which may be narrower than the one in the register.
    pub ty: Ty,
    /// Set on a load that gives a wider type.
    pub extension: Option<Extension>,
    /// In bytes; a power of two.
    pub align: u64,
    pub address_space: u16,
    pub volatile: bool,
    /// Nothing writes this memory while the function runs.
    pub invariant: bool,
    /// Set on atomic operations.
    pub ordering: Option<Ordering>,
    pub scope: Scope,
}

impl Memory {
    pub fn new(ty: Ty, align: u64, address_space: u16) -> Memory {
        let (volatile, invariant, scope) = (false, false, Scope::System);
        Memory { ty, extension: None, align, address_space, volatile, invariant, ordering: None, scope }
    }

    /// The access to the `ty` that starts `offset` bytes into this one.
    pub fn part(self, ty: Ty, offset: u64) -> Memory {
        Memory { ty, extension: None, align: 1 << (self.align | offset).trailing_zeros(), ..self }
    }

    pub fn acquires(self) -> bool {
        matches!(self.ordering, Some(Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst))
    }

    pub fn releases(self) -> bool {
        matches!(self.ordering, Some(Ordering::Release | Ordering::AcqRel | Ordering::SeqCst))
    }

    pub fn encode(self) -> u64 {
        u64::from(self.ty.encode())
            | u64::from(self.align.trailing_zeros()) << 32
            | self.extension.map_or(0, |extension| extension as u64 + 1) << 38
            | u64::from(self.volatile) << 40
            | u64::from(self.invariant) << 41
            | self.ordering.map_or(0, |ordering| ordering as u64 + 1) << 42
            | (self.scope as u64) << 45
            | u64::from(self.address_space) << 48
    }

    #[inline]
    pub fn decode(imm: u64) -> Memory {
        use Ordering::*;
        use Scope::*;
        let extensions = [None, Some(Extension::Any), Some(Extension::Zero), Some(Extension::Sign)];
        Memory {
            ty: Ty::decode(imm as u32),
            align: 1 << (imm >> 32 & 63),
            extension: extensions[(imm >> 38 & 3) as usize],
            volatile: imm >> 40 & 1 != 0,
            invariant: imm >> 41 & 1 != 0,
            ordering: [Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst]
                .get(((imm >> 42 & 7) as usize).wrapping_sub(1))
                .copied(),
            scope: [System, Device, Cluster, Group, Wave, Thread][(imm >> 45 & 7).min(5) as usize],
            address_space: (imm >> 48) as u16,
        }
    }
}
