//! Addresses, loads and stores.

use litdiff_ir::{self as ir, BinaryOp, CastOp, InstKind, Type, TypeId};

use super::{FunctionBuilder, Result, one};
use crate::dag::{Memory, Value, Values};
use crate::{Ty, Unsupported};

impl<'b> FunctionBuilder<'b> {
    /// A `getelementptr`. The constant part comes last, where an addressing mode can take it.
    pub(super) fn address(
        &self,
        mut indexed: TypeId,
        pointer: ir::Value,
        indices: &[ir::Value],
        ty: Ty,
    ) -> Result<Value<'b>> {
        let (types, layouts) = (&self.source.module.types, self.source.layouts);
        let (base, space) = self.pointer(pointer)?;
        if layouts.data.index_bits(space.into()) != ty.bits() {
            return Err(Unsupported(format!("`getelementptr` in address space {space}")));
        }
        let spread = |value: Value<'b>| match value.ty().is_vector() || !ty.is_vector() {
            true => value.sext(ty),
            false => self.b.splat(ty, value.sext(ty.lane())),
        };
        let (mut address, mut offset) = (spread(base), 0i64);
        for (position, &index) in indices.iter().enumerate() {
            let (index, addend) = match self.source.module.int(index).and_then(ir::Int::to_i64) {
                Some(constant) => (None, constant),
                None => match self.without_addend(index, ty)? {
                    (index, addend) if let Some(constant) = index.constant() => (None, constant.wrapping_add(addend)),
                    (index, addend) => (Some(index), addend),
                },
            };
            if position > 0 {
                let (aggregate, member) = (indexed, addend as u64);
                indexed = match types[aggregate] {
                    Type::Array { element, .. } | Type::Vector { element, .. } => element,
                    _ => {
                        offset = offset.wrapping_add(layouts.field_offsets(aggregate)[member as usize] as i64);
                        indexed = types.member(aggregate, member).unwrap_or(aggregate);
                        continue;
                    }
                };
            }
            let stride = layouts.alloc_size(indexed) as i64;
            offset = offset.wrapping_add(addend.wrapping_mul(stride));
            address = index.map_or(address, |index| address + spread(index) * stride);
        }
        self.cast_address(plus(address, offset), space, self.type_of(pointer))
    }

    /// The address and its space, as specific as the target can make them.
    #[inline]
    pub(super) fn pointer(&self, pointer: ir::Value) -> Result<(Value<'b>, u16)> {
        let (address, space) = (self.value(pointer)?, self.address_space(self.type_of(pointer))?);
        Ok(self.target.specific_address(address).filter(|_| space == 0).unwrap_or((address, space)))
    }

    /// An address, or a vector of them, in the space of the type `pointer`.
    pub(super) fn cast_address(&self, address: Value<'b>, from: u16, pointer: TypeId) -> Result<Value<'b>> {
        let to = self.address_space(pointer)?;
        if from == to {
            return Ok(address);
        }
        let ty = self.source.ty(pointer)?.lane();
        let refusal = || Unsupported(format!("`addrspacecast` from {from} to {to}"));
        let cast = |lane| self.target.cast_address(lane, from, to, ty).ok_or_else(refusal);
        match address.ty() {
            vector if vector.is_vector() => {
                let lanes = (0..vector.lanes()).map(|lane| cast(address.lane(lane))).collect::<Result<Values>>()?;
                Ok(self.b.vector(vector.with_lane(ty), |lane| lanes[lane as usize]))
            }
            _ => cast(address),
        }
    }

    /// An index into a `pointer`, less a constant that can be added afterwards.
    fn without_addend(&self, index: ir::Value, pointer: Ty) -> Result<(Value<'b>, i64)> {
        let narrow = match self.sole_use(index).map(|inst| &inst.kind) {
            Some(&InstKind::Cast { op: CastOp::SExt, value }) => value,
            _ => index,
        };
        if let Some(&ir::Inst { kind: InstKind::Binary { op: BinaryOp::Add, lhs, rhs }, flags, .. }) =
            self.sole_use(narrow)
            && let (lhs, Some(addend)) = (self.value(lhs)?, self.value(rhs)?.constant())
            && (flags.contains(ir::Flags::NSW) || lhs.bits() >= pointer.bits())
        {
            return Ok((lhs, addend));
        }
        Ok((self.value(index)?, 0))
    }

    pub(super) fn load(&self, inst: &ir::Inst, pointer: ir::Value, access: ir::Access) -> Result<Values<'b>> {
        let (base, whole) = self.access(inst, inst.ty, pointer, access)?;
        let load = |&(ty, offset): &(Ty, u64)| plus(base, offset as i64).load(whole.part(ty, offset));
        Ok(match &self.source.leaves(inst.ty)?[..] {
            [leaf] => one(load(leaf)),
            leaves => leaves.iter().map(load).collect(),
        })
    }

    pub(super) fn store(
        &self,
        inst: &ir::Inst,
        value: ir::Value,
        pointer: ir::Value,
        access: ir::Access,
    ) -> Result<()> {
        let (base, whole) = self.access(inst, self.type_of(value), pointer, access)?;
        for (&(ty, offset), &leaf) in self.source.leaves(self.type_of(value))?.iter().zip(&self.leaves(value)?) {
            let (address, memory) = (plus(base, offset as i64), whole.part(ty, offset));
            match self.target.convention() {
                Some(_) => self.stores.borrow_mut().add(address, leaf, memory),
                None => _ = address.store(leaf, memory),
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn address_space(&self, pointer: TypeId) -> Result<u16> {
        let types = &self.source.module.types;
        let space = types.address_space(types.scalar(pointer)).unwrap_or(0);
        u16::try_from(space).map_err(|_| Unsupported(format!("address space {space}")))
    }

    /// The address of a `ty`, and the access that those to its leaves are parts of.
    #[inline]
    fn access(
        &self,
        inst: &ir::Inst,
        ty: TypeId,
        pointer: ir::Value,
        access: ir::Access,
    ) -> Result<(Value<'b>, Memory)> {
        let (base, space) = self.pointer(pointer)?;
        let align = access.align.unwrap_or_else(|| self.source.layouts.abi_align(ty)).bytes();
        Ok((base, Memory { volatile: inst.flags.contains(ir::Flags::VOLATILE), ..Memory::new(Ty::VOID, align, space) }))
    }
}

fn plus(address: Value<'_>, offset: i64) -> Value<'_> {
    if offset == 0 { address } else { address + offset }
}
