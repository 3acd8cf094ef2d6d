//! The types that each operation takes and gives.

use super::{Verdict, require};
use crate::{
    Access, Attr, Call, CastOp, ConstId, ConstKind, Flags, Function, InstKind, Module, Ordering, RmwOp, Type, TypeId,
    Value,
};

#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub(super) module: &'a Module,
    /// By type.
    pub(super) sized: &'a [bool],
    /// `None` in a constant expression.
    pub(super) function: Option<&'a Function>,
}

/// A kind of scalar, or of vectors of such scalars.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Int,
    Float,
    Pointer,
}

impl Checker<'_> {
    #[inline(always)]
    fn ty(self, value: Value) -> TypeId {
        match (value, self.function) {
            (Value::Const(id), _) => self.module.constants[id].ty,
            (_, function) => function.map_or(TypeId::VOID, |function| self.module.type_of(function, value)),
        }
    }

    #[cold]
    fn complain(self, expected: &str, found: TypeId) -> Verdict {
        Err(format!("expected {expected}, found '{}'", self.module.types.display(found)))
    }

    #[inline(always)]
    fn same(self, found: TypeId, wanted: TypeId) -> Verdict {
        if found == wanted { Ok(()) } else { self.mismatch(found, wanted) }
    }

    #[cold]
    fn mismatch(self, found: TypeId, wanted: TypeId) -> Verdict {
        self.complain(&format!("'{}'", self.module.types.display(wanted)), found)
    }

    #[inline(always)]
    pub(super) fn has_type(self, value: Value, wanted: TypeId) -> Verdict {
        self.same(self.ty(value), wanted)
    }

    pub(super) fn sized(self, ty: TypeId) -> Verdict {
        if self.sized[ty.as_u32() as usize] { Ok(()) } else { self.complain("a type with a size", ty) }
    }

    fn class(self, ty: TypeId) -> Option<Class> {
        match self.module.types[self.module.types.scalar(ty)] {
            Type::Int(_) => Some(Class::Int),
            Type::Float(_) => Some(Class::Float),
            Type::Pointer(_) => Some(Class::Pointer),
            _ => None,
        }
    }

    #[inline(always)]
    fn in_class(self, ty: TypeId, class: Class) -> Verdict {
        let names = ["integers", "floating-point numbers", "pointers"];
        if self.class(ty) == Some(class) { Ok(()) } else { self.complain(names[class as usize], ty) }
    }

    fn scalar(self, value: Value, class: Class) -> Verdict {
        let ty = self.ty(value);
        self.in_class(ty, class)?;
        if self.shape(ty).is_none() { Ok(()) } else { self.complain("a scalar", ty) }
    }

    /// A vector's lanes, and whether they scale.
    fn shape(self, ty: TypeId) -> Option<(u32, bool)> {
        Some((self.module.types.lanes(ty)?, matches!(self.module.types[ty], Type::ScalableVector { .. })))
    }

    fn vector(self, value: Value) -> Verdict {
        if self.shape(self.ty(value)).is_some() { Ok(()) } else { self.complain("a vector", self.ty(value)) }
    }

    /// `ty` is `i1`, in as many lanes as `other` has.
    fn mask_for(self, ty: TypeId, other: TypeId) -> Verdict {
        self.same(self.module.types.scalar(ty), TypeId::I1)?;
        require(self.shape(ty) == self.shape(other), "the numbers of lanes differ")
    }

    pub(super) fn operation(self, kind: &InstKind, flags: Flags, ty: TypeId) -> Verdict {
        use InstKind::*;
        let types = &self.module.types;
        if flags.intersects(Flags::FAST) && !matches!(kind, FCmp { .. }) {
            require(self.holds_floats(ty), "fast-math flags need a floating-point result")?;
        }
        match *kind {
            Binary { op, lhs, rhs } => {
                self.has_type(lhs, ty).and(self.has_type(rhs, ty))?;
                self.in_class(ty, if op.is_float() { Class::Float } else { Class::Int })
            }
            FNeg(value) => self.has_type(value, ty).and(self.in_class(ty, Class::Float)),
            Freeze(value) => self.has_type(value, ty),
            Cast { op, value } => self.cast(op, self.ty(value), ty),
            ICmp { lhs, rhs, .. } | FCmp { lhs, rhs, .. } => {
                let operand = self.ty(lhs);
                self.has_type(rhs, operand).and(self.mask_for(ty, operand))?;
                match kind {
                    FCmp { .. } => self.in_class(operand, Class::Float),
                    _ if self.class(operand) == Some(Class::Pointer) => Ok(()),
                    _ => self.in_class(operand, Class::Int),
                }
            }
            Select { condition, if_true, if_false } => {
                self.has_type(if_true, ty).and(self.has_type(if_false, ty))?;
                if self.ty(condition) == TypeId::I1 { Ok(()) } else { self.mask_for(self.ty(condition), ty) }
            }
            Phi(ref incoming) => incoming.iter().try_for_each(|&(_, value)| self.has_type(value, ty)),
            ExtractElement { vector, index } => self
                .vector(vector)
                .and(self.scalar(index, Class::Int))
                .and(self.same(ty, types.scalar(self.ty(vector)))),
            InsertElement { vector, element, index } => {
                self.vector(vector).and(self.has_type(vector, ty))?;
                self.has_type(element, types.scalar(ty)).and(self.scalar(index, Class::Int))
            }
            ShuffleVector { lhs, rhs, ref mask } => self.shuffle(lhs, rhs, mask, ty),
            ExtractValue { aggregate, ref indices } => self.same(ty, self.member(aggregate, indices)?),
            InsertValue { aggregate, element, ref indices } => {
                self.has_type(aggregate, ty).and(self.has_type(element, self.member(aggregate, indices)?))
            }
            Gep { source, base, ref indices } => self.gep(source, base, indices, ty),
            Call(ref call) | Invoke { ref call, .. } | CallBr { ref call, .. } => self.call(call, ty),
            _ => self.effect(kind, ty),
        }
    }

    /// The instructions that touch memory or transfer control.
    fn effect(self, kind: &InstKind, ty: TypeId) -> Verdict {
        use InstKind::*;
        use Ordering::*;
        match *kind {
            Alloca { allocated, count, .. } => {
                self.sized(allocated).and(count.map_or(Ok(()), |count| self.scalar(count, Class::Int)))
            }
            Load { pointer, access } => self.access(pointer, ty, access, &[Release, AcqRel]),
            Store { value, pointer, access } => self.access(pointer, self.ty(value), access, &[Acquire, AcqRel]),
            Fence { ordering, .. } => require(ordering > Monotonic, "the ordering is too weak"),
            CmpXchg { pointer, expected, new, access, failure } => {
                require(!matches!(failure, Unordered | Release | AcqRel), "this ordering cannot apply on failure")?;
                self.has_type(new, self.ty(expected)).and(self.access(pointer, self.ty(new), access, &[Unordered]))
            }
            AtomicRmw { op, pointer, value, access } => {
                self.has_type(value, ty).and(self.access(pointer, ty, access, &[Unordered]))?;
                match op {
                    RmwOp::Xchg => Ok(()),
                    _ => self.in_class(ty, if op.keyword().starts_with('f') { Class::Float } else { Class::Int }),
                }
            }
            VaArg(pointer) | IndirectBr { address: pointer, .. } => self.scalar(pointer, Class::Pointer),
            Ret(value) => {
                let wanted = self.function.map_or(TypeId::VOID, |function| function.ret);
                self.same(value.map_or(TypeId::VOID, |value| self.ty(value)), wanted)
            }
            CondBr { condition, .. } => self.has_type(condition, TypeId::I1),
            Switch { value, ref cases, .. } => self.switch(value, cases.iter().map(|&(case, _)| case).collect()),
            _ => Ok(()),
        }
    }

    fn holds_floats(self, ty: TypeId) -> bool {
        match &self.module.types[ty] {
            Type::Array { element, .. } => self.holds_floats(*element),
            Type::Struct(body) => body.fields.first().is_some_and(|&first| self.class(first) == Some(Class::Float)),
            _ => self.class(ty) == Some(Class::Float),
        }
    }

    fn cast(self, op: CastOp, from: TypeId, to: TypeId) -> Verdict {
        use {CastOp::*, Class::*};
        let types = &self.module.types;
        let [(from_bits, from_space), (to_bits, to_space)] = [from, to].map(|ty| match types[types.scalar(ty)] {
            Type::Int(bits) => (u64::from(bits), None),
            Type::Float(format) => (format.bits().into(), None),
            Type::X86Amx => (8192, None),
            _ => (0, types.address_space(types.scalar(ty))),
        });
        let [from_lanes, to_lanes] = [from, to].map(|ty| self.shape(ty).unwrap_or((1, false)));
        let same_shape = self.shape(from) == self.shape(to);
        let valid = match (op, self.class(from), self.class(to)) {
            (Bitcast, Some(Pointer), Some(Pointer)) => from_space == to_space && from_lanes == to_lanes,
            (Bitcast, ..) => {
                let same_size = from_bits * u64::from(from_lanes.0) == to_bits * u64::from(to_lanes.0);
                from == to && matches!(types[to], Type::Target(_))
                    || from_bits > 0 && same_size && from_lanes.1 == to_lanes.1
            }
            (Trunc, Some(Int), Some(Int)) | (FpTrunc, Some(Float), Some(Float)) => same_shape && from_bits > to_bits,
            (ZExt | SExt, Some(Int), Some(Int)) | (FpExt, Some(Float), Some(Float)) => {
                same_shape && from_bits < to_bits
            }
            (FpToUi | FpToSi, Some(Float), Some(Int))
            | (UiToFp | SiToFp, Some(Int), Some(Float))
            | (PtrToInt | PtrToAddr, Some(Pointer), Some(Int))
            | (IntToPtr, Some(Int), Some(Pointer)) => same_shape,
            (AddrSpaceCast, Some(Pointer), Some(Pointer)) => same_shape && from_space != to_space,
            _ => false,
        };
        if valid { Ok(()) } else { Err(format!("cannot convert '{}' to '{}'", types.display(from), types.display(to))) }
    }

    fn shuffle(self, lhs: Value, rhs: Value, mask: &[Option<u32>], ty: TypeId) -> Verdict {
        let (types, source) = (&self.module.types, self.ty(lhs));
        self.vector(lhs).and(self.has_type(rhs, source)).and(self.same(types.scalar(ty), types.scalar(source)))?;
        let (lanes, scalable) = self.shape(source).unwrap_or_default();
        require(self.shape(ty) == Some((mask.len() as u32, scalable)), "the mask does not fit the result")?;
        require(mask.iter().flatten().all(|&lane| lane < 2 * lanes), "the mask selects a lane that does not exist")
    }

    fn member(self, aggregate: Value, indices: &[u32]) -> Result<TypeId, String> {
        let member =
            indices.iter().try_fold(self.ty(aggregate), |ty, &index| self.module.types.member(ty, index.into()));
        member.filter(|_| !indices.is_empty()).ok_or_else(|| "the indices select no member".to_owned())
    }

    fn gep(self, source: TypeId, base: Value, indices: &[Value], ty: TypeId) -> Verdict {
        let types = &self.module.types;
        self.in_class(self.ty(base), Class::Pointer).and(self.same(types.scalar(ty), types.scalar(self.ty(base))))?;
        let fits = |&value: &Value| self.shape(self.ty(value)).is_none_or(|shape| Some(shape) == self.shape(ty));
        require(fits(&base) && indices.iter().all(fits), "the numbers of lanes differ")?;
        indices.iter().try_for_each(|&index| self.in_class(self.ty(index), Class::Int))?;
        let Some((_, inner)) = indices.split_first() else { return Ok(()) };
        self.sized(source)?;
        let step = |outer: TypeId, &index: &Value| match types[outer] {
            Type::Array { element, .. } | Type::Vector { element, .. } | Type::ScalableVector { element, .. } => {
                Ok(element)
            }
            _ => index.as_const().and_then(|index| types.member(outer, self.field_number(index)?)).ok_or_else(|| {
                format!("an index into '{}' must be an 'i32' constant that names a field", types.display(outer))
            }),
        };
        inner.iter().try_fold(source, step).map(drop)
    }

    fn field_number(self, index: ConstId) -> Option<u64> {
        match &self.module.constants[index].kind {
            ConstKind::Int(int) if int.bits() == 32 => int.to_u64(),
            ConstKind::Zero => Some(0),
            ConstKind::Splat(lane) => self.field_number(*lane),
            ConstKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
                self.field_number(*lanes.first()?)
            }
            _ => None,
        }
    }

    fn access(self, pointer: Value, ty: TypeId, access: Access, forbidden: &[Ordering]) -> Verdict {
        self.scalar(pointer, Class::Pointer).and(self.sized(ty))?;
        let Some(ordering) = access.ordering else { return Ok(()) };
        require(!forbidden.contains(&ordering), "this ordering does not apply to it")?;
        let whole_bytes = self.module.types.int_bits(ty).is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        if whole_bytes && self.class(ty).is_some() { Ok(()) } else { self.complain("a type that can be atomic", ty) }
    }

    fn switch(self, value: Value, mut cases: Vec<ConstId>) -> Verdict {
        self.scalar(value, Class::Int)?;
        cases.iter().try_for_each(|&case| self.has_type(Value::Const(case), self.ty(value)))?;
        require(cases.iter().all(|&case| self.module.constants.int(case).is_some()), "a case must be a number")?;
        cases.sort_unstable();
        require(cases.windows(2).all(|pair| pair[0] != pair[1]), "a case appears twice")
    }

    fn call(self, call: &Call, ty: TypeId) -> Verdict {
        let module = self.module;
        let Some(signature) = module.types.signature(call.signature) else {
            return self.complain("a function type", call.signature);
        };
        self.scalar(call.callee, Class::Pointer).and(self.same(ty, signature.ret))?;
        let (given, wanted) = (call.args.len(), signature.params.len());
        require(given == wanted || given > wanted && signature.variadic, "the number of arguments is wrong")?;
        call.args.iter().zip(&signature.params).try_for_each(|(&arg, &param)| self.has_type(arg, param))?;
        let callee = module.callee(call).and_then(|id| module.globals[id].as_function());
        let Some(callee) = callee.filter(|callee| callee.intrinsic.is_some()) else { return Ok(()) };
        let declared = callee.ret == signature.ret && callee.params.iter().map(|param| &param.ty).eq(&signature.params);
        require(declared, "an intrinsic must be called with the signature of its declaration")?;
        let immediate = super::intrinsics::immediate_params(callee);
        for (index, &arg) in call.args.iter().enumerate() {
            if immediate.contains(&index) || module.attributes[callee.attrs.param(index)].has(Attr::ImmArg) {
                let kind = arg.as_const().map(|id| &module.constants[id].kind);
                let is_number = matches!(kind, Some(ConstKind::Int(_) | ConstKind::Float(_)));
                require(is_number, "an immediate argument of the intrinsic is not a number")?;
            }
        }
        Ok(())
    }
}
