//! Arguments and results, flattened to scalars and vectors.

use litdiff_ir::{AttrSet, AttrsId, Call, CallingConv, FloatType, Function, Int, Layouts, Module, Type, TypeId};

use super::Skip;

/// No calling convention is worth testing beyond this many leaves in one value.
const MAX_LEAVES: usize = 4096;

/// What a lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Float(FloatType),
    /// With its address space.
    Pointer(u32),
}

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LeafType {
    pub kind: Kind,
    pub lane_bits: u32,
    /// 1 for a scalar.
    pub lanes: u32,
    pub vector: bool,
    /// Its place in memory, in bytes from the start of the aggregate that it is part of.
    pub offset: u64,
}

impl LeafType {
    /// The leaves of a type, in the order of its members. `void` has none.
    pub fn flatten(module: &Module, layouts: &Layouts, ty: TypeId) -> Result<Vec<Self>, Skip> {
        let mut leaves = Vec::new();
        Self::collect(module, layouts, ty, 0, &mut leaves)
            .ok_or_else(|| Skip(format!("a value of type {}", module.types.display(ty))))?;
        Ok(leaves)
    }

    fn collect(module: &Module, layouts: &Layouts, ty: TypeId, offset: u64, leaves: &mut Vec<Self>) -> Option<()> {
        let types = &module.types;
        match types[ty] {
            Type::Void => Some(()),
            Type::Struct(ref body) if !body.opaque => (body.fields.iter().zip(layouts.field_offsets(ty)))
                .try_for_each(|(&field, &at)| Self::collect(module, layouts, field, offset.checked_add(at)?, leaves)),
            Type::Array { element, len } if len <= MAX_LEAVES as u64 => (0..len).try_for_each(|index| {
                let at = layouts.alloc_size(element).checked_mul(index)?;
                Self::collect(module, layouts, element, offset.checked_add(at)?, leaves)
            }),
            Type::Int(_) | Type::Float(_) | Type::Pointer(_) | Type::Vector { .. } if leaves.len() < MAX_LEAVES => {
                let (scalar, lanes) = (types.scalar(ty), types.lanes(ty));
                let kind = match types[scalar] {
                    Type::Float(format) => Kind::Float(format),
                    Type::Pointer(space) => Kind::Pointer(space),
                    _ => Kind::Int,
                };
                let lane_bits = layouts.size_in_bits(scalar) as u32;
                leaves.push(Self { kind, lane_bits, lanes: lanes.unwrap_or(1), vector: lanes.is_some(), offset });
                Some(())
            }
            _ => None,
        }
    }

    /// The bits of all lanes together.
    pub fn bits(&self) -> u64 {
        u64::from(self.lane_bits) * u64::from(self.lanes)
    }
}

/// A scalar or vector: the bits of each lane. Its [`LeafType`] is in the [`Signature`].
pub type Leaf = Vec<Int>;

/// A parameter or result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub ty: TypeId,
    pub leaves: Vec<LeafType>,
    /// `signext`, `byval` and so on. At a call, those of the callee's declaration are included.
    pub attrs: AttrSet,
}

/// All that a calling convention looks at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub convention: CallingConv,
    pub params: Vec<Slot>,
    pub result: Slot,
    /// For a variadic function, how many of `params` come before the `...`.
    pub fixed_params: Option<usize>,
}

impl Signature {
    /// How `function` is called.
    pub fn of_function(module: &Module, layouts: &Layouts, function: &Function) -> Result<Self, Skip> {
        let params = function.params.iter().enumerate();
        Ok(Self {
            convention: function.calling_conv,
            params: params
                .map(|(index, param)| slot(module, layouts, param.ty, &[function.attrs.param(index)]))
                .collect::<Result<_, _>>()?,
            result: slot(module, layouts, function.ret, &[function.attrs.ret])?,
            fixed_params: function.variadic.then_some(function.params.len()),
        })
    }

    /// How `call`, an instruction of `caller`, passes its arguments.
    pub fn of_call(module: &Module, layouts: &Layouts, caller: &Function, call: &Call) -> Result<Self, Skip> {
        let ty = module.types.signature(call.signature).ok_or_else(|| Skip::new("a call without a function type"))?;
        let callee = module.callee(call).and_then(|id| module.globals[id].as_function());
        let matches = |callee: &&Function| {
            callee.ret == ty.ret && callee.params.iter().map(|param| param.ty).eq(ty.params.iter().copied())
        };
        let declared = callee.filter(matches).map_or(&call.attrs, |callee| &callee.attrs);
        let param = |(index, &arg)| {
            slot(module, layouts, module.type_of(caller, arg), &[declared.param(index), call.attrs.param(index)])
        };
        Ok(Self {
            convention: call.calling_conv,
            params: call.args.iter().enumerate().map(param).collect::<Result<_, _>>()?,
            result: slot(module, layouts, ty.ret, &[declared.ret, call.attrs.ret])?,
            fixed_params: ty.variadic.then_some(ty.params.len()),
        })
    }
}

fn slot(module: &Module, layouts: &Layouts, ty: TypeId, attrs: &[AttrsId]) -> Result<Slot, Skip> {
    let attrs = AttrSet(attrs.iter().flat_map(|&id| &module.attributes[id].0).cloned().collect());
    Ok(Slot { ty, leaves: LeafType::flatten(module, layouts, ty)?, attrs })
}
