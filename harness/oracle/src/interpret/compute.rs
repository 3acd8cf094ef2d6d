//! The instructions that only compute, which constant expressions share.

use std::ops::Range;

use litdiff_ir::{BinaryOp, CastOp, Flags, InstKind, Type, TypeId, Value};
use rustc_apfloat::Round;

use super::Frame;
use crate::Stop;
use crate::scene::Scene;
use crate::value::float::{Floats, Liberties};
use crate::value::format::Format;
use crate::value::{Bits, Lane, Lanes, Tag, integer, regroup};

/// The operands of one instruction, and what it may do with them.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    pub(super) scene: &'a Scene<'a>,
    /// `None` in a constant expression.
    pub(super) frame: Option<&'a Frame<'a>>,
    pub(super) flags: Flags,
    pub(super) liberties: Liberties,
}

impl<'a> Operands<'a> {
    pub(crate) fn constant(scene: &'a Scene<'a>, flags: Flags) -> Self {
        Self { scene, frame: None, flags, liberties: Liberties::default() }
    }

    pub(super) fn get(&self, value: Value) -> Result<Lanes, Stop> {
        match value {
            Value::Const(id) => self.scene.constant(id),
            _ => self.frame.and_then(|frame| frame.value(value)).ok_or(Stop::Undefined("a use before its definition")),
        }
    }

    /// The one lane of a scalar.
    pub(super) fn scalar(&self, value: Value) -> Result<Lane, Stop> {
        self.get(value)?.first().cloned().ok_or(Stop::Undefined("an operand without a value"))
    }

    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.scene.context.module.type_of(self.frame.map_or(self.scene.function, |frame| frame.function), value)
    }

    /// Arithmetic on the lanes of a floating-point type.
    pub(super) fn floats(&self, ty: TypeId) -> Result<Floats, Stop> {
        let types = &self.scene.context.module.types;
        let format = if let Type::Float(ty) = types[types.scalar(ty)] { Format::new(ty) } else { None };
        let format = format.ok_or_else(|| Stop::Unsupported(format!("arithmetic on {}", types.display(ty))))?;
        Ok(Floats { format, liberties: self.liberties })
    }

    fn pairwise(&self, lhs: Value, rhs: Value, operation: impl Fn(&Lane, &Lane) -> Lane) -> Result<Lanes, Stop> {
        Ok(self.get(lhs)?.iter().zip(&*self.get(rhs)?).map(|(a, b)| operation(a, b)).collect())
    }

    /// Applies the fast-math flags of an instruction that passes a value on.
    pub(super) fn screen(&self, ty: TypeId, lanes: Lanes) -> Lanes {
        match self.liberties.flags.intersects(Flags::FAST).then(|| self.floats(ty)) {
            Some(Ok(floats)) => lanes.iter().map(|lane| floats.screen(lane)).collect(),
            _ => lanes,
        }
    }

    pub(crate) fn compute(&self, kind: &InstKind, ty: TypeId) -> Result<Lanes, Stop> {
        let context = self.scene.context;
        context.leaves(ty)?;
        match *kind {
            InstKind::Binary { op, lhs, rhs } if op.is_float() => {
                let floats = self.floats(ty)?;
                self.pairwise(lhs, rhs, |a, b| floats.binary(op, a, b))
            }
            InstKind::Binary { op, lhs, rhs } => self
                .get(lhs)?
                .iter()
                .zip(&*self.get(rhs)?)
                .map(|(a, b)| integer::binary(op, self.flags, a, b))
                .collect(),
            InstKind::FNeg(value) => {
                let floats = self.floats(ty)?;
                Ok(self.get(value)?.iter().map(|lane| floats.negate(lane)).collect())
            }
            InstKind::Cast { op, value } => self.cast(op, value, ty),
            InstKind::ICmp { predicate, lhs, rhs } => {
                self.pairwise(lhs, rhs, |a, b| integer::compare(predicate, self.flags, a, b))
            }
            InstKind::FCmp { predicate, lhs, rhs } => {
                let floats = self.floats(self.type_of(lhs))?;
                self.pairwise(lhs, rhs, |a, b| floats.compare(predicate, a, b))
            }
            InstKind::Select { condition, if_true, if_false } => {
                let (condition, if_true, if_false) = (self.get(condition)?, self.get(if_true)?, self.get(if_false)?);
                let lanes = condition.iter().cycle().zip(if_true.iter().zip(&*if_false));
                Ok(self.screen(ty, lanes.map(|(condition, (a, b))| select(condition, a, b)).collect()))
            }
            InstKind::Freeze(value) => {
                let freeze = |lane: &Lane| if lane.is_poison() { Lane::undef(lane.width()) } else { lane.clone() };
                Ok(self.get(value)?.iter().map(freeze).collect())
            }
            InstKind::ExtractElement { vector, index } => {
                let lane = self.get(vector)?.get(self.lane_index(index)?).cloned();
                Ok([lane.unwrap_or_else(|| Lane::poison(context.lane_bits(ty)))].into())
            }
            InstKind::InsertElement { vector, element, index } => {
                let mut lanes = self.get(vector)?.to_vec();
                let Some(lane) = lanes.get_mut(self.lane_index(index)?) else { return context.fill(ty, Lane::poison) };
                *lane = self.scalar(element)?;
                Ok(lanes.into())
            }
            InstKind::ShuffleVector { lhs, rhs, ref mask } => {
                let (lhs, rhs) = (self.get(lhs)?, self.get(rhs)?);
                let pick =
                    |index: u32| lhs.get(index as usize).or_else(|| rhs.get(index as usize - lhs.len())).cloned();
                let poison = || Lane::poison(context.lane_bits(ty));
                Ok(mask.iter().map(|index| index.and_then(pick).unwrap_or_else(poison)).collect())
            }
            InstKind::ExtractValue { aggregate, ref indices } => {
                Ok(self.get(aggregate)?[self.member(self.type_of(aggregate), indices)?].into())
            }
            InstKind::InsertValue { aggregate, element, ref indices } => {
                let mut lanes = self.get(aggregate)?.to_vec();
                lanes.splice(self.member(ty, indices)?, self.get(element)?.iter().cloned());
                Ok(lanes.into())
            }
            InstKind::Gep { source, base, ref indices } => self.element_pointer(source, base, indices, ty),
            _ => Err(Stop::Unsupported(format!("the instruction '{}'", kind.opcode()))),
        }
    }

    /// Out of range unless it is known.
    fn lane_index(&self, index: Value) -> Result<usize, Stop> {
        Ok(self.scalar(index)?.known().map_or(usize::MAX, |bits| bits.saturated() as usize))
    }

    /// The lanes of an aggregate that a member takes.
    fn member(&self, mut ty: TypeId, indices: &[u32]) -> Result<Range<usize>, Stop> {
        let context = self.scene.context;
        let count = |ty| Ok::<usize, Stop>(context.leaves(ty)?.iter().map(|leaf| leaf.lanes as usize).sum());
        let member =
            |ty, index: u32| context.module.types.member(ty, index.into()).ok_or(Stop::Undefined("a bad index"));
        let mut start = 0;
        for &index in indices {
            start += (0..index).map(|before| count(member(ty, before)?)).sum::<Result<usize, _>>()?;
            ty = member(ty, index)?;
        }
        Ok(start..start + count(ty)?)
    }

    pub(super) fn cast(&self, op: CastOp, value: Value, ty: TypeId) -> Result<Lanes, Stop> {
        let (context, from, lanes) = (self.scene.context, self.type_of(value), self.get(value)?);
        let width = context.lane_bits(ty);
        let each = |operation: &dyn Fn(&Lane) -> Lane| Ok(lanes.iter().map(operation).collect());
        let promised = |lane: &Lane| self.keeps_promise(lane, width).then(|| lane.clone());
        let checked = |lane: &Lane| promised(lane).unwrap_or_else(|| Lane::poison(lane.width()));
        match op {
            CastOp::Bitcast => Ok(regroup(&lanes, width, context.layouts.data.big_endian).into()),
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr if context.lane_bits(from) == width => {
                each(&|lane| if let Tag::Within(_) = lane.tag { lane.bits.clone().into() } else { lane.clone() })
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => {
                each(&|lane| checked(lane).rearrange(|bits| bits.resize_as(width, op == CastOp::SExt)))
            }
            CastOp::FpTrunc | CastOp::FpExt => {
                let (floats, to) = (self.floats(from)?, self.floats(ty)?);
                each(&|lane| floats.convert(lane, to.format))
            }
            CastOp::FpToUi | CastOp::FpToSi => {
                let floats = self.floats(from)?;
                each(&|lane| floats.to_integer(lane, Round::TowardZero, width, op == CastOp::FpToSi))
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                let floats = self.floats(ty)?;
                each(&|lane| floats.convert_integer(&checked(lane), op == CastOp::SiToFp))
            }
            CastOp::AddrSpaceCast => lanes
                .iter()
                .map(|lane| self.cast_space(lane, context.space_of(from), context.space_of(ty), width))
                .collect(),
        }
    }

    /// Whether a cast's `nneg`, `nuw` and `nsw` surely hold.
    fn keeps_promise(&self, lane: &Lane, width: u32) -> bool {
        let broken = |flag, holds: &dyn Fn() -> bool| self.flags.contains(flag) && !holds();
        !(broken(Flags::NNEG, &|| !lane.maybe_ones().is_negative())
            || broken(Flags::NUW, &|| lane.maybe_ones().fits(width, false))
            || broken(Flags::NSW, &|| lane.known().is_some_and(|bits| bits.fits(width, true))))
    }

    fn cast_space(&self, lane: &Lane, from: u32, to: u32, width: u32) -> Result<Lane, Stop> {
        let (from, to) = (self.scene.space(from)?, self.scene.space(to)?);
        let address = match (lane.tag, lane.known()) {
            (Tag::Hidden(object), _) => return Ok(Lane::hidden(object, lane.bits.resize_signed(width))),
            (_, Some(bits)) => bits.saturated(),
            (_, None) => return Ok(Lane::poison(width)),
        };
        let cast = match () {
            () if from.memory == to.memory => Some(address),
            // Where null is also a valid address, the hardware's answer for it varies.
            () if address == from.null => (from.null != to.null).then_some(to.null),
            () if to.number == 0 => Some(address.wrapping_add(from.generic_base)).filter(|_| address >> 32 == 0),
            () if from.number == 0 => address.checked_sub(to.generic_base).filter(|offset| offset >> 32 == 0),
            () => None,
        };
        Ok(cast.map_or_else(|| Lane::poison(width), |cast| Lane { tag: lane.tag, ..Lane::new(width, cast.into()) }))
    }

    fn element_pointer(&self, source: TypeId, base: Value, indices: &[Value], ty: TypeId) -> Result<Lanes, Stop> {
        let context = self.scene.context;
        let (types, layouts, width) = (&context.module.types, context.layouts, context.lane_bits(ty));
        if !layouts.is_sized(source) || layouts.data.index_bits(context.space_of(ty)) != width {
            return Err(Stop::Unsupported(format!("getelementptr over {}", types.display(source))));
        }
        let mut flags = self.flags & Flags::NUW;
        flags.set(Flags::NSW, self.flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        let mut pointers: Vec<Lane> =
            self.get(base)?.iter().cycle().take(types.lanes(ty).unwrap_or(1) as usize).cloned().collect();
        let mut current = None;
        for &index in indices {
            let index = self.get(index)?;
            let (next, field_offset) = match current.map(|outer| (outer, &types[outer])) {
                None => (source, None),
                Some((outer, Type::Struct(body))) => {
                    let field = index[0].bits.saturated() as usize;
                    let ty = *body.fields.get(field).ok_or(Stop::Undefined("a bad index"))?;
                    (ty, Some(Lane::new(width, layouts.field_offsets(outer)[field].into())))
                }
                Some((_, sequence)) => (sequence.parts().next().ok_or(Stop::Undefined("a bad index"))?, None),
            };
            let stride = Lane::new(width, layouts.alloc_size(next).into());
            for (pointer, index) in pointers.iter_mut().zip(index.iter().cycle()) {
                let offset = match (&field_offset, index.known()) {
                    (Some(offset), _) => offset.clone(),
                    (_, Some(bits)) if flags.is_empty() || bits.width() <= width || bits.fits(width, true) => {
                        integer::binary(BinaryOp::Mul, flags, &bits.resize_signed(width).into(), &stride)?
                    }
                    _ => Lane::poison(width),
                };
                *pointer = advance(pointer, &offset, flags);
            }
            current = Some(next);
        }
        Ok(pointers.into())
    }
}

pub(super) fn select(condition: &Lane, if_true: &Lane, if_false: &Lane) -> Lane {
    match condition.known() {
        Some(bits) => if bits.is_zero() { if_false } else { if_true }.clone(),
        None if condition.is_poison() => Lane::poison(if_true.width()),
        None => if_true.join(if_false),
    }
}

/// Adds an offset to a pointer. `nsw` stands for `nusw`.
pub(super) fn advance(pointer: &Lane, offset: &Lane, flags: Flags) -> Lane {
    match (pointer.tag, pointer.known(), offset.known()) {
        // Where the object lies is not known, so any large step might wrap.
        (Tag::Hidden(object), _, Some(offset)) if flags.is_empty() || offset.fits(offset.width().min(28), true) => {
            Lane::hidden(object, pointer.bits.add(offset))
        }
        (tag, Some(address), Some(offset)) => {
            let carries = integer::overflows(Bits::add, false, address, offset);
            let wraps =
                flags.contains(Flags::NUW) && carries || flags.contains(Flags::NSW) && carries != offset.is_negative();
            if wraps { Lane::poison(pointer.width()) } else { Lane { tag, ..address.add(offset).into() } }
        }
        _ => Lane::poison(pointer.width()),
    }
}
