//! Loads, stores and atomic operations.

use litdiff_ir::{Access, Align, BinaryOp, Flags, Inst, InstKind, IntPredicate, Intrinsic, RmwOp, TypeId, Value};

use super::compute::select;
use super::{Operands, Run};
use crate::Stop;
use crate::contract::LeafType;
use crate::facts::Uses;
use crate::inputs::{Source, Wish};
use crate::memory::{Place, Touch};
use crate::value::bytes::{Byte, decode, encode, store_size};
use crate::value::{Lane, Lanes, integer};

impl Run<'_> {
    pub(super) fn big_endian(&self) -> bool {
        self.scene.context.layouts.data.big_endian
    }

    /// Where a pointer operand leads.
    pub(super) fn place(&self, operands: Operands<'_>, pointer: Value, size: u64, align: u64) -> Result<Place, Stop> {
        let space = self.scene.context.space_of(operands.type_of(pointer));
        self.memory.resolve(&operands.scalar(pointer)?, space, size, align)
    }

    pub(super) fn access(&mut self, operands: Operands<'_>, inst: &Inst, uses: Uses) -> Result<Lanes, Stop> {
        let layouts = self.scene.context.layouts;
        let place = |pointer, ty, access: Access, natural: Align| {
            self.place(operands, pointer, layouts.store_size(ty), access.align.unwrap_or(natural).bytes())
        };
        let atomic_place = |pointer, ty, access| place(pointer, ty, access, Align::natural(layouts.size_in_bits(ty)));
        match inst.kind {
            InstKind::Load { pointer, access } => {
                let (place, ranges) = (place(pointer, inst.ty, access, layouts.abi_align(inst.ty))?, self.ranges(inst));
                self.load(
                    place,
                    inst.ty,
                    Wish { role: uses.role, range: ranges.first(), ..Wish::default() },
                    Touch::Read,
                )
            }
            InstKind::Store { value, pointer, access } => {
                let (ty, lanes) = (operands.type_of(value), operands.get(value)?);
                self.store(place(pointer, ty, access, layouts.abi_align(ty))?, ty, &lanes, Touch::Write)?;
                Ok(self.void.clone())
            }
            InstKind::CmpXchg { pointer, expected, new, access, .. } => {
                let (ty, expected) = (operands.type_of(expected), operands.scalar(expected)?);
                let place = atomic_place(pointer, ty, access)?;
                let like = expected.known().filter(|_| self.inputs.recipe.seed & 1 == 0);
                let old = self.load(place, ty, Wish { like, ..Wish::default() }, Touch::Read)?[0].clone();
                // A weak one may fail for no reason, but the machines have no other thread to give them one.
                let equal = integer::compare(IntPredicate::Eq, Flags::empty(), &old, &expected);
                self.store(place, ty, &[select(&equal, &operands.scalar(new)?, &old)], Touch::Write)?;
                Ok([old, equal].into())
            }
            InstKind::AtomicRmw { op, pointer, value, access } => {
                use RmwOp::*;
                let place = atomic_place(pointer, inst.ty, access)?;
                let commutes = matches!(op, Add | Sub | And | Or | Xor | Max | Min | UMax | UMin) && !uses.used;
                let (read, write) =
                    if commutes { (Touch::Accumulate(op), Touch::Accumulate(op)) } else { (Touch::Read, Touch::Write) };
                let (old, value) = (self.load(place, inst.ty, Wish::default(), read)?, operands.get(value)?);
                let new = old.iter().zip(&*value).map(|(old, value)| modify(operands, op, inst.ty, old, value));
                self.store(place, inst.ty, &new.collect::<Result<Vec<_>, _>>()?, write)?;
                Ok(old)
            }
            _ => operands.compute(&inst.kind, inst.ty),
        }
    }

    pub(super) fn load(&mut self, place: Place, ty: TypeId, wish: Wish<'_>, touch: Touch) -> Result<Lanes, Stop> {
        let mut lanes = Vec::new();
        for leaf in self.scene.context.leaves(ty)? {
            let place = place.plus(leaf.offset);
            self.provide(place, leaf, wish)?;
            decode(leaf, &self.memory.read(place, store_size(leaf), touch)?, self.big_endian(), &mut lanes);
        }
        Ok(lanes.into())
    }

    /// Makes untouched memory hold an input of the type that is about to be read.
    pub(super) fn provide(&mut self, place: Place, leaf: &LeafType, wish: Wish<'_>) -> Result<(), Stop> {
        if !self.memory.is_fresh(place, store_size(leaf))? {
            return Ok(());
        }
        let lanes: Vec<Lane> =
            self.inputs.draw(Source::Memory(place), leaf, wish).iter().cloned().map(Lane::from).collect();
        let mut bytes = Vec::new();
        encode(leaf, &lanes, self.big_endian(), &mut bytes);
        self.memory.initialize(place, &bytes)
    }

    pub(super) fn store(&mut self, place: Place, ty: TypeId, mut lanes: &[Lane], touch: Touch) -> Result<(), Stop> {
        let mut bytes = Vec::new();
        self.charge(lanes.len())?;
        for leaf in self.scene.context.leaves(ty)? {
            bytes.resize(leaf.offset as usize, Byte::UNDEF);
            let own = lanes.split_off(..leaf.lanes as usize).ok_or(Stop::Undefined("a value of the wrong type"))?;
            encode(leaf, own, self.big_endian(), &mut bytes);
        }
        bytes.resize(self.scene.context.layouts.store_size(ty) as usize, Byte::UNDEF);
        self.memory.write(place, &bytes, touch)
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, len: u64) -> Result<(), Stop> {
        self.charge(len as usize / 16)?;
        let bytes = self.memory.read(from, len as usize, Touch::Read)?;
        self.memory.write(to, &bytes, Touch::Write)
    }
}

/// What `atomicrmw` stores.
fn modify(operands: Operands<'_>, op: RmwOp, ty: TypeId, old: &Lane, value: &Lane) -> Result<Lane, Stop> {
    use IntPredicate::{Eq, Uge, Ugt};
    let width = old.width();
    let (zero, one, poison) = (Lane::new(width, 0), Lane::new(width, 1), || Lane::poison(width));
    let binary = |op, a: &Lane, b: &Lane| integer::binary(op, Flags::empty(), a, b);
    let test = |predicate, other: &Lane| integer::compare(predicate, Flags::empty(), old, other);
    let int = |intrinsic| Ok(integer::intrinsic(intrinsic, width, &[old, value]).unwrap_or_else(poison));
    // Atomic hardware need not follow the function's denormal mode.
    let floats = || {
        let mut floats = operands.floats(ty)?;
        floats.liberties.flush_single |= operands.scene.setup.launch.items() > 1;
        Ok::<_, Stop>(floats)
    };
    let float = |intrinsic| Ok(floats()?.intrinsic(intrinsic, width, &[old, value]).unwrap_or_else(poison));
    match op {
        RmwOp::Xchg => Ok(value.clone()),
        RmwOp::Add => binary(BinaryOp::Add, old, value),
        RmwOp::Sub => binary(BinaryOp::Sub, old, value),
        RmwOp::And => binary(BinaryOp::And, old, value),
        RmwOp::Or => binary(BinaryOp::Or, old, value),
        RmwOp::Xor => binary(BinaryOp::Xor, old, value),
        RmwOp::Nand => binary(BinaryOp::Xor, &binary(BinaryOp::And, old, value)?, &zero.bits.not().into()),
        RmwOp::Max => int(Intrinsic::SMax),
        RmwOp::Min => int(Intrinsic::SMin),
        RmwOp::UMax => int(Intrinsic::UMax),
        RmwOp::UMin => int(Intrinsic::UMin),
        RmwOp::USubSat => int(Intrinsic::USubSat),
        RmwOp::FAdd => Ok(floats()?.binary(BinaryOp::FAdd, old, value)),
        RmwOp::FSub => Ok(floats()?.binary(BinaryOp::FSub, old, value)),
        RmwOp::FMax => float(Intrinsic::MaxNum),
        RmwOp::FMin => float(Intrinsic::MinNum),
        RmwOp::FMaximum => float(Intrinsic::Maximum),
        RmwOp::FMinimum => float(Intrinsic::Minimum),
        RmwOp::UIncWrap => Ok(select(&test(Uge, value), &zero, &binary(BinaryOp::Add, old, &one)?)),
        RmwOp::UDecWrap => {
            let wraps = binary(BinaryOp::Or, &test(Eq, &zero), &test(Ugt, value))?;
            Ok(select(&wraps, value, &binary(BinaryOp::Sub, old, &one)?))
        }
        RmwOp::USubCond => Ok(select(&test(Uge, value), &binary(BinaryOp::Sub, old, value)?, old)),
    }
}
