//! What describes an access to memory, and how values are extended.

use litdiff_ir::{Attr, AttrSet, Ordering};

use crate::Ty;

/// What fills the upper bits when a value gets a wider type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

impl Extension {
    /// What `signext` or `zeroext` in any of these asks for.
    pub fn asked_by(sets: &[&AttrSet]) -> Extension {
        match [Attr::SignExt, Attr::ZeroExt].map(|attr| sets.iter().any(|set| set.has(attr))) {
            [true, _] => Extension::Sign,
            [_, true] => Extension::Zero,
            _ => Extension::Any,
        }
    }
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
