//! Interned constants.

use std::fmt;
use std::ops::Index;

use cranelift_entity::{EntityRef, entity_impl};
use indexmap::IndexSet;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::{BlockId, Flags, GlobalId, InstKind, Metadata, Type, TypeId, Types};

/// A constant in a module's [`Constants`]. A constant's parts have smaller ids than it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstId(u32);
entity_impl!(ConstId, "const");

/// A typed constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstKind,
}

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    Int(Int),
    /// The bits, as a `bitcast` to an integer would give them.
    Float(u128),
    /// `null`, `none`, or `zeroinitializer` of a vector or aggregate. A scalar number is never `Zero`.
    Zero,
    Undef,
    Poison,
    /// The members of a structure, array or fixed-length vector (also one written as `splat`).
    Aggregate(Box<[ConstId]>),
    /// `c"..."`.
    Bytes(Box<[u8]>),
    /// The same value in each lane of a scalable vector.
    Splat(ConstId),
    /// The address of a function, variable or alias.
    Global(GlobalId),
    BlockAddress(GlobalId, BlockId),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// A signed pointer: the pointer, the key and the optional discriminators.
    PtrAuth(Box<[ConstId]>),
    Expr(Box<ConstExpr>),
    /// Only as a callee.
    InlineAsm(Box<InlineAsm>),
    /// Only as the argument of an intrinsic.
    Metadata(Metadata),
}

impl ConstKind {
    /// Visits the constants that this one is made of.
    pub fn for_each_part(&self, mut visit: impl FnMut(ConstId)) {
        match self {
            Self::Aggregate(parts) | Self::PtrAuth(parts) => parts.iter().copied().for_each(visit),
            Self::Splat(part) | Self::Metadata(Metadata::Const(part)) => visit(*part),
            Self::Expr(expr) => expr.kind.for_each_operand(|value| value.as_const().into_iter().for_each(&mut visit)),
            _ => {}
        }
    }
}

/// An instruction whose operands are all constants, so that one evaluator serves both.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub kind: InstKind,
    pub flags: Flags,
}

/// The callee of a call to inline assembly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Box<[u8]>,
    pub constraints: Box<str>,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

/// An integer of any width. It has no sign and no arithmetic: each client brings its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    bits: u32,
    /// Exactly enough words, least significant first, with the bits above the width clear.
    words: SmallVec<[u64; 2]>,
}

impl Int {
    /// `value`, sign-extended or truncated to `bits`.
    pub fn new(bits: u32, value: i128) -> Self {
        let fill = if value < 0 { u64::MAX } else { 0 };
        Self::from_words(bits, [value as u64, (value >> 64) as u64].into_iter().chain(std::iter::repeat(fill)))
    }

    /// The number with these words, least significant first, zero-extended or truncated to `bits`.
    pub fn from_words(bits: u32, words: impl IntoIterator<Item = u64>) -> Self {
        let len = bits.div_ceil(64) as usize;
        let mut words: SmallVec<[u64; 2]> = words.into_iter().chain(std::iter::repeat(0)).take(len).collect();
        if let Some(top) = words.last_mut() {
            *top &= u64::MAX >> (bits.wrapping_neg() % 64);
        }
        Self { bits, words }
    }

    /// The width.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The bits in 64-bit words, least significant first and zero-extended.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.words.last().is_some_and(|top| top >> ((self.bits - 1) % 64) != 0)
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        let word = |index| self.words.get(index).copied().map_or(0, u128::from);
        self.words.iter().skip(2).all(|&word| word == 0).then(|| word(0) | word(1) << 64)
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match *self.words {
            [word] => Some((word as i64) << (64 - self.bits) >> (64 - self.bits)),
            _ => self.to_signed().try_into().ok(),
        }
    }

    pub(crate) fn to_signed(&self) -> BigInt {
        let digits = self.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        let unsigned = BigInt::from(BigUint::new(digits.collect()));
        if self.is_negative() { unsigned - (BigInt::from(1) << self.bits) } else { unsigned }
    }
}

/// Signed decimal, or `true` and `false`, as in IR text.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) if self.bits == 1 => write!(f, "{}", value != 0),
            Some(value) => write!(f, "{value}"),
            None => write!(f, "{}", self.to_signed()),
        }
    }
}

/// A module's constants. Index it with a [`ConstId`].
#[derive(Clone, Debug, Default)]
pub struct Constants {
    set: IndexSet<Constant, FxBuildHasher>,
}

impl Index<ConstId> for Constants {
    type Output = Constant;

    fn index(&self, id: ConstId) -> &Constant {
        &self.set[id.index()]
    }
}

impl Constants {
    /// The id of this constant, which is added if it is new.
    pub fn intern(&mut self, ty: TypeId, kind: ConstKind) -> ConstId {
        ConstId::new(self.set.insert_full(Constant { ty, kind }).0)
    }

    /// The constant of type `ty` whose bits are all zero.
    pub fn zero(&mut self, types: &Types, ty: TypeId) -> ConstId {
        let kind = match types[ty] {
            Type::Int(bits) => ConstKind::Int(Int::new(bits, 0)),
            Type::Float(_) => ConstKind::Float(0),
            _ => ConstKind::Zero,
        };
        self.intern(ty, kind)
    }

    /// The value of a scalar integer constant.
    pub fn int(&self, id: ConstId) -> Option<&Int> {
        if let ConstKind::Int(int) = &self[id].kind { Some(int) } else { None }
    }

    /// Every constant, in the order of ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ConstId, &Constant)> {
        self.set.iter().enumerate().map(|(index, constant)| (ConstId::new(index), constant))
    }

    /// Edits every constant in place. Ids survive only if distinct constants stay distinct, which is checked.
    pub(crate) fn rewrite(&mut self, mut edit: impl FnMut(&mut Constant)) {
        let mut constants: Vec<_> = self.set.drain(..).collect();
        let len = constants.len();
        constants.iter_mut().for_each(&mut edit);
        self.set.extend(constants);
        assert_eq!(self.set.len(), len, "a rewrite merged constants");
    }
}
