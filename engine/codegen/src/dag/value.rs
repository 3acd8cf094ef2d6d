//! The vocabulary that rules are written in: `(high.shl(n) | low.lshr(m)) & 0xff`.

use std::ops;

use smallvec::SmallVec;

use super::{Builder, Cond, Extension, Memory, NodeId, Op};
use crate::Ty;
use crate::combine::known::Known;
use crate::legalize::Legality;

/// A node together with its builder.
#[derive(Clone, Copy)]
pub struct Value<'b> {
    builder: &'b Builder<'b>,
    id: NodeId,
    ty: Ty,
}

pub type Values<'b> = SmallVec<[Value<'b>; 4]>;

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A value, or a number that becomes a constant of the type that its place calls for.
pub trait IntoValue<'b> {
    fn into_value(self, builder: &'b Builder<'b>, ty: Ty) -> Value<'b>;
}

impl<'b> IntoValue<'b> for Value<'b> {
    fn into_value(self, _: &'b Builder<'b>, _: Ty) -> Value<'b> {
        self
    }
}

macro_rules! numbers_into_values {
    ($($number:ty),*) => {$(
        impl<'b> IntoValue<'b> for $number {
            fn into_value(self, builder: &'b Builder<'b>, ty: Ty) -> Value<'b> {
                builder.constant(ty, self as i64)
            }
        }
    )*};
}
numbers_into_values!(i32, u32, i64, u64);

/// Looking at a value.
impl<'b> Value<'b> {
    pub(crate) fn new(builder: &'b Builder<'b>, id: NodeId, ty: Ty) -> Self {
        Value { builder, id, ty }
    }

    pub fn builder(self) -> &'b Builder<'b> {
        self.builder
    }

    pub fn legality(self) -> &'b dyn Legality {
        self.builder.legality
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn ty(self) -> Ty {
        self.ty
    }

    /// The width of a lane.
    pub fn bits(self) -> u32 {
        self.ty.bits()
    }

    #[inline]
    pub fn op(self) -> Op {
        self.builder.dag()[self.id].op
    }

    pub fn imm(self) -> u64 {
        self.builder.dag()[self.id].imm
    }

    pub fn arg(self, index: usize) -> Value<'b> {
        let dag = self.builder.dag();
        let id = dag.args(self.id)[index];
        Value::new(self.builder, id, dag[id].ty)
    }

    pub(crate) fn args(self) -> Values<'b> {
        self.builder.dag().args(self.id).iter().map(|&id| self.builder.value(id)).collect()
    }

    /// The operands, if this is an `op`.
    #[inline(always)]
    pub fn of<const N: usize>(self, op: Op) -> Option<[Value<'b>; N]> {
        if self.op() == op { Some(self.first_args()) } else { None }
    }

    fn first_args<const N: usize>(self) -> [Value<'b>; N] {
        let dag = self.builder.dag();
        let args = &dag.args(self.id)[..N];
        std::array::from_fn(|index| Value::new(self.builder, args[index], dag[args[index]].ty))
    }

    /// The first operand and the constant second one, if this is such an `op`.
    #[inline]
    pub fn with_constant(self, op: Op) -> Option<(Value<'b>, i64)> {
        let [value, constant] = self.of(op)?;
        Some((value, constant.constant()?))
    }

    /// The sign-extended constant in every lane.
    #[inline]
    pub fn constant(self) -> Option<i64> {
        self.builder.dag().constant(self.id)
    }

    /// The zero-extended constant in every lane, if it fits.
    pub fn unsigned_constant(self) -> Option<u64> {
        self.constant().filter(|&value| value >= 0 || self.bits() <= 64).map(|value| value as u64 & self.ty.mask())
    }

    /// The sign-extended integer in each lane of a constant, where it is defined.
    pub(crate) fn lane_constants(self) -> Option<SmallVec<[Option<i64>; 16]>> {
        let lanes = if self.op() == Op::BuildVector { self.args() } else { smallvec::smallvec![self] };
        let number = |lane: &Value| lane.constant().map(|value| crate::ty::sign_extend(value as u64, self.bits()));
        (self.is_constant() && self.ty.is_int()).then(|| lanes.iter().map(number).collect())
    }

    /// What a vector is built from, if that is the same in every lane. It may be wider than a lane.
    pub fn splat_lane(self) -> Option<Value<'b>> {
        let dag = self.builder.dag();
        let (&first, rest) = dag.args(self.id).split_first()?;
        (matches!(dag[self.id].op, Op::BuildVector | Op::Splat) && rest.iter().all(|&lane| lane == first))
            .then(|| self.builder.value(first))
    }

    /// Whether it is a scalar constant, or a vector of constants and undefined lanes.
    #[inline]
    pub fn is_constant(self) -> bool {
        let node = &self.builder.dag()[self.id];
        matches!(node.op, Op::Constant | Op::FConstant | Op::BuildVector) && node.effect == super::Effect::Floating
    }

    pub fn is_undef(self) -> bool {
        self.op() == Op::Undef
    }

    #[inline]
    pub fn known(self) -> Known {
        self.builder.known(self.id)
    }
}

/// Arithmetic.
#[allow(clippy::should_implement_trait, reason = "`shl` goes with `lshr` and `ashr`, which have no operator")]
impl<'b> Value<'b> {
    /// A constant of this value's type.
    pub fn like(self, value: i64) -> Value<'b> {
        self.builder.constant(self.ty, value)
    }

    /// The least signed integer of this value's type.
    pub fn sign_bit(self) -> Value<'b> {
        match self.bits() {
            bits @ ..=64 => self.like(1 << (bits - 1)),
            bits => self.like(1).shl(bits - 1),
        }
    }

    pub fn unary(self, op: Op) -> Value<'b> {
        self.convert(op, self.ty)
    }

    /// An operation on this value alone that gives `ty`.
    pub fn convert(self, op: Op, ty: Ty) -> Value<'b> {
        self.builder.node(op, ty, &[self], 0)
    }

    pub fn binary(self, op: Op, rhs: impl IntoValue<'b>) -> Value<'b> {
        self.builder.node(op, self.ty, &[self, rhs.into_value(self.builder, self.ty)], 0)
    }

    pub fn shift(self, op: Op, amount: impl IntoValue<'b>) -> Value<'b> {
        let amount = amount.into_value(self.builder, self.amount_type());
        self.builder.node(op, self.ty, &[self, amount], 0)
    }

    /// The type that amounts to shift this value by have unless they bring their own.
    pub(crate) fn amount_type(self) -> Ty {
        match self.legality().shift_amount_type() {
            _ if self.ty.is_vector() => self.ty,
            usual if usual.mask() < self.bits().into() => Ty::I32,
            usual => usual,
        }
    }

    pub fn shl(self, amount: impl IntoValue<'b>) -> Value<'b> {
        self.shift(Op::Shl, amount)
    }

    pub fn lshr(self, amount: impl IntoValue<'b>) -> Value<'b> {
        self.shift(Op::LShr, amount)
    }

    pub fn ashr(self, amount: impl IntoValue<'b>) -> Value<'b> {
        self.shift(Op::AShr, amount)
    }

    /// `FShl` or `FShr` with this as the upper half.
    pub fn funnel(self, op: Op, low: Value<'b>, amount: impl IntoValue<'b>) -> Value<'b> {
        self.builder.node(op, self.ty, &[self, low, amount.into_value(self.builder, self.amount_type())], 0)
    }

    /// All ones if negative, else zero.
    pub fn sign_mask(self) -> Value<'b> {
        self.ashr(self.bits() - 1)
    }

    /// One bit for each lane.
    pub fn compare(self, cond: Cond, rhs: impl IntoValue<'b>) -> Value<'b> {
        self.compare_as(self.ty.with_bits(1), cond, rhs)
    }

    pub fn compare_as(self, ty: Ty, cond: Cond, rhs: impl IntoValue<'b>) -> Value<'b> {
        let op = if self.ty.is_float() { Op::FSetCC } else { Op::SetCC };
        self.builder.node(op, ty, &[self, rhs.into_value(self.builder, self.ty)], cond as u64)
    }

    /// Whether `op`, such as `UAddO`, overflows: one bit for each lane.
    pub(crate) fn overflows(self, op: Op, rhs: Value<'b>) -> Value<'b> {
        self.builder.node(op, self.ty.with_bits(1), &[self, rhs], 0)
    }

    /// `then` where this is true, else `otherwise`.
    pub fn select(self, then: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
        let op = if self.ty.is_vector() { Op::VSelect } else { Op::Select };
        self.builder.node(op, then.ty, &[self, then, otherwise], 0)
    }
}

/// Changes of type. An extension to a type that is no wider truncates, or does nothing.
impl<'b> Value<'b> {
    pub fn extend(self, extension: Extension, ty: Ty) -> Value<'b> {
        match extension {
            _ if ty.bits() == self.bits() => self,
            _ if ty.bits() < self.bits() => self.convert(Op::Trunc, ty),
            Extension::Any => self.convert(Op::AnyExt, ty),
            Extension::Zero => self.convert(Op::ZExt, ty),
            Extension::Sign => self.convert(Op::SExt, ty),
        }
    }

    pub fn zext(self, ty: Ty) -> Value<'b> {
        self.extend(Extension::Zero, ty)
    }

    pub fn sext(self, ty: Ty) -> Value<'b> {
        self.extend(Extension::Sign, ty)
    }

    /// Truncates, or extends with garbage.
    pub fn resize(self, ty: Ty) -> Value<'b> {
        self.extend(Extension::Any, ty)
    }

    /// Keeps the `bits` lowest bits and fills the rest.
    pub fn extend_in_place(self, extension: Extension, bits: u32) -> Value<'b> {
        match extension {
            _ if bits >= self.bits() => self,
            Extension::Any => self,
            // No constant wider than 64 bits can be the mask, so folding would not see this.
            Extension::Zero if bits >= 64 && self.constant().is_some_and(|value| value >= 0) => self,
            Extension::Zero => self & self.builder.low_mask(self.ty, bits),
            Extension::Sign => self.builder.node(Op::SExtInReg, self.ty, &[self], bits.into()),
        }
    }

    /// Records that the bits above the `bits` lowest are already filled that way.
    pub fn assume_extended(self, extension: Extension, bits: u32) -> Value<'b> {
        match extension {
            _ if bits >= self.bits() => self,
            Extension::Any => self,
            Extension::Zero => self.builder.node(Op::AssertZExt, self.ty, &[self], bits.into()),
            Extension::Sign => self.builder.node(Op::AssertSExt, self.ty, &[self], bits.into()),
        }
    }

    /// The nearest float whose lanes are like `lane`.
    pub fn to_format(self, lane: Ty) -> Value<'b> {
        match lane.bits().cmp(&self.bits()) {
            std::cmp::Ordering::Less => self.convert(Op::FNarrow, self.ty.with_lane(lane)),
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Greater => self.convert(Op::FExtend, self.ty.with_lane(lane)),
        }
    }

    /// The same bits, as integers.
    pub fn as_int(self) -> Value<'b> {
        self.bitcast(self.ty.as_int())
    }

    pub fn bitcast(self, ty: Ty) -> Value<'b> {
        self.convert(Op::Bitcast, ty)
    }

    /// The lower and upper bits of an integer, or the first and last lanes of a vector.
    pub fn halves(self) -> (Value<'b>, Value<'b>) {
        let half = self.ty.half();
        if self.ty.is_vector() {
            (self.part(half, 0), self.part(half, half.lanes()))
        } else {
            (self.resize(half), self.convert(Op::High, half))
        }
    }

    /// The inverse of [`Value::halves`].
    pub fn join(self, high: Value<'b>) -> Value<'b> {
        if self.ty.is_vector() {
            self.builder.node(Op::Concat, self.ty.vector(2 * self.ty.lanes()), &[self, high], 0)
        } else {
            self.builder.node(Op::Pair, Ty::int(2 * self.bits()), &[self, high], 0)
        }
    }

    pub fn lane(self, index: u32) -> Value<'b> {
        self.builder.node(Op::ExtractLane, self.ty.lane(), &[self], index.into())
    }

    pub fn with_lane(self, index: u32, lane: Value<'b>) -> Value<'b> {
        self.builder.node(Op::InsertLane, self.ty, &[self, lane], index.into())
    }

    /// For each lane, the lane of this vector and `other` side by side that `pick` names, if it matters.
    pub fn shuffle(self, other: Value<'b>, pick: impl Fn(u32) -> Option<u32>) -> Value<'b> {
        let mask: super::Mask = (0..self.ty.lanes()).map(|lane| pick(lane).map(|from| from as u16)).collect();
        self.builder.node(Op::Shuffle, self.ty, &[self, other], self.builder.intern_mask(mask))
    }

    /// The lanes from `first` on, as many as `ty` has.
    pub fn part(self, ty: Ty, first: u32) -> Value<'b> {
        self.builder.node(Op::ExtractPart, ty, &[self], first.into())
    }
}

/// Memory, with this value as the address.
impl<'b> Value<'b> {
    pub fn load(self, memory: Memory) -> Value<'b> {
        self.load_extended(memory.ty, Extension::Any, memory)
    }

    pub fn load_extended(self, ty: Ty, extension: Extension, memory: Memory) -> Value<'b> {
        let extension = (ty != memory.ty).then_some(extension);
        self.builder.node(Op::Load, ty, &[self], Memory { extension, ..memory }.encode())
    }

    /// Writes as many of the low bits of `value` as `memory` has.
    pub fn store(self, value: Value<'b>, memory: Memory) -> Value<'b> {
        self.builder.node(Op::Store, Ty::VOID, &[value, self], memory.encode())
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'b, T: IntoValue<'b>> ops::$name<T> for Value<'b> {
            type Output = Value<'b>;

            fn $method(self, rhs: T) -> Value<'b> {
                self.binary(Op::$op, rhs)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl<'b> ops::Not for Value<'b> {
    type Output = Value<'b>;

    fn not(self) -> Value<'b> {
        self ^ -1
    }
}

impl<'b> ops::Neg for Value<'b> {
    type Output = Value<'b>;

    fn neg(self) -> Value<'b> {
        self.like(0) - self
    }
}
