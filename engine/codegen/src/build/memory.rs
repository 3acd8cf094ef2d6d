//! Addresses, loads and stores.

use litdiff_ir::{self as ir, BinaryOp, CastOp, InstKind, Type, TypeId};

use super::{FunctionBuilder, Result};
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
            let (index, addend) = self.without_addend(index, ty)?;
            if position > 0 {
                let (aggregate, member) = (indexed, index.unsigned_constant().unwrap_or(0));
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
            match index.constant() {
                Some(index) => offset = offset.wrapping_add(index.wrapping_mul(stride)),
                None => address = address + spread(index) * stride,
            }
        }
        self.cast_address(address + offset, space, self.type_of(pointer))
    }

    /// The address and its space, as specific as the target can make them.
    pub(super) fn pointer(&self, pointer: ir::Value) -> Result<(Value<'b>, u16)> {
        let (address, space) = (self.value(pointer)?, self.address_space(self.type_of(pointer))?);
        Ok(self.target.specific_address(address).filter(|_| space == 0).unwrap_or((address, space)))
    }

    /// An address, or a vector of them, in the space of the type `pointer`.
    pub(super) fn cast_address(&self, address: Value<'b>, from: u16, pointer: TypeId) -> Result<Value<'b>> {
        let (to, ty) = (self.address_space(pointer)?, self.source.ty(pointer)?.lane());
        let refusal = || Unsupported(format!("`addrspacecast` from {from} to {to}"));
        let cast = |lane| self.target.cast_address(lane, from, to, ty).ok_or_else(refusal);
        match address.ty() {
            _ if from == to => Ok(address),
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
        Ok(self.accesses(inst, inst.ty, pointer, access)?.map(|(address, memory)| address.load(memory)).collect())
    }

    pub(super) fn store(
        &self,
        inst: &ir::Inst,
        value: ir::Value,
        pointer: ir::Value,
        access: ir::Access,
    ) -> Result<()> {
        for ((address, memory), leaf) in
            self.accesses(inst, self.type_of(value), pointer, access)?.zip(self.leaves(value)?)
        {
            match self.target.convention() {
                Some(_) => self.stores.borrow_mut().add(address, leaf, memory),
                None => _ = address.store(leaf, memory),
            }
        }
        Ok(())
    }

    pub(super) fn address_space(&self, pointer: TypeId) -> Result<u16> {
        let types = &self.source.module.types;
        let space = types.address_space(types.scalar(pointer)).unwrap_or(0);
        u16::try_from(space).map_err(|_| Unsupported(format!("address space {space}")))
    }

    /// One access for each leaf of `ty`.
    fn accesses(
        &self,
        inst: &ir::Inst,
        ty: TypeId,
        pointer: ir::Value,
        access: ir::Access,
    ) -> Result<impl Iterator<Item = (Value<'b>, Memory)> + use<'b>> {
        let (base, space) = self.pointer(pointer)?;
        let align = access.align.unwrap_or_else(|| self.source.layouts.abi_align(ty)).bytes();
        let whole =
            Memory { volatile: inst.flags.contains(ir::Flags::VOLATILE), ..Memory::new(Ty::VOID, align, space) };
        Ok(self.source.leaves(ty)?.into_iter().map(move |(leaf, offset)| (base + offset, whole.part(leaf, offset))))
    }
}
