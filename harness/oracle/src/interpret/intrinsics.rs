//! The intrinsics that all targets share.

use litdiff_ir::{
    BinaryOp, CastOp, ConstKind, Flags, FloatPredicate, InstKind, IntPredicate, Intrinsic, Type, TypeId, Value,
};

use super::compute::advance;
use super::{Flow, Operands, Run};
use crate::Stop;
use crate::inputs::Wish;
use crate::memory::Touch;
use crate::value::float::Floats;
use crate::value::format::Format;
use crate::value::{Bits, Lane, Lanes, Tag, integer, lift};

impl<'a> Run<'a> {
    pub(super) fn intrinsic(
        &mut self,
        operands: Operands<'_>,
        intrinsic: Intrinsic,
        name: &str,
        args: &[Value],
        ty: TypeId,
    ) -> Result<Flow<'a>, Stop> {
        use Intrinsic::*;
        let unsupported = || Stop::Unsupported(format!("the intrinsic {name}"));
        let lanes = match (intrinsic, args) {
            (Other, _) if name.starts_with("llvm.dbg.") => self.void.clone(),
            (Other, _) if let Some(rest) = name.strip_prefix("llvm.experimental.constrained.") => {
                operands.constrained(rest, args, ty)?.ok_or_else(unsupported)?
            }
            (Other, _) => return self.target_intrinsic(operands, name, args, ty)?.ok_or_else(unsupported),
            (Trap | DebugTrap | UbsanTrap, _) => return Err(Stop::Unsupported("a trap".into())),
            (Assume, &[condition]) if operands.scalar(condition)?.ones().is_zero() => {
                return Err(Stop::Undefined("a false assumption"));
            }
            (LifetimeStart | LifetimeEnd, &[.., pointer]) => {
                if let Tag::Hidden(object) = operands.scalar(pointer)?.tag {
                    self.memory.forget(object);
                }
                self.void.clone()
            }
            (Assume | Prefetch | StackRestore | InvariantEnd | NoAliasScopeDecl | VarAnnotation, _)
            | (DoNothing | SideEffect | FakeUse | StackSave | InvariantStart, _) => {
                self.scene.context.fill(ty, Lane::undef)?
            }
            (MemCpy | MemCpyInline | MemCpyAtomic | MemMove | MemMoveAtomic, &[to, from, len, ..]) => {
                self.transfer(operands, [to, from, len], matches!(intrinsic, MemMove | MemMoveAtomic))?;
                self.void.clone()
            }
            (MemSet | MemSetInline | MemSetAtomic, &[to, value, len, ..]) => {
                self.fill(operands, [to, value, len])?;
                self.void.clone()
            }
            (MaskedLoad | MaskedGather | MaskedExpandLoad, &[pointer, .., mask, other]) => {
                self.masked(operands, intrinsic, [pointer, mask, other])?
            }
            (MaskedStore | MaskedScatter | MaskedCompressStore, &[value, pointer, .., mask]) => {
                self.masked(operands, intrinsic, [pointer, mask, value])?
            }
            _ => operands.pure_intrinsic(intrinsic, args, ty)?.ok_or_else(unsupported)?,
        };
        Ok(Flow::Next(lanes))
    }

    /// A masked access, lane by lane. `data` is what is stored, or what a load gives where the mask is clear.
    fn masked(
        &mut self,
        operands: Operands<'_>,
        intrinsic: Intrinsic,
        [pointer, mask, data]: [Value; 3],
    ) -> Result<Lanes, Stop> {
        use Intrinsic::*;
        let context = self.scene.context;
        let (element, space) =
            (context.module.types.scalar(operands.type_of(data)), context.space_of(operands.type_of(pointer)));
        let (pointers, size, mut lanes) =
            (operands.get(pointer)?, context.layouts.store_size(element), operands.get(data)?.to_vec());
        if context.layouts.size_in_bits(element) != size * 8 {
            return Err(Stop::Unsupported("a masked access to lanes that are not whole bytes".into()));
        }
        let (stores, mut active) = (matches!(intrinsic, MaskedStore | MaskedScatter | MaskedCompressStore), 0);
        for (index, (lane, enabled)) in lanes.iter_mut().zip(&*operands.get(mask)?).enumerate() {
            if enabled.known().ok_or(Stop::Undefined("an undefined mask"))?.is_zero() {
                continue;
            }
            let steps = match intrinsic {
                MaskedGather | MaskedScatter => 0,
                MaskedLoad | MaskedStore => index as u64,
                _ => active,
            };
            let base = &pointers[index % pointers.len()];
            // The stated alignment is that of the whole vector, which every drawn buffer has unless it is skewed.
            let align = if steps == 0 && pointers.len() == 1 { 16 } else { size.next_power_of_two() };
            self.memory.resolve(base, space, 0, if matches!(base.tag, Tag::Plain) { align.max(size) } else { 1 })?;
            let address = advance(base, &Lane::new(base.width(), (steps * size).into()), Flags::empty());
            let place = self.memory.resolve(&address, space, size, 1)?;
            if stores {
                self.store(place, element, std::slice::from_ref(lane), Touch::Write)?;
            } else {
                *lane = self.load(place, element, Wish::default(), Touch::Read)?[0].clone();
            }
            active += 1;
        }
        Ok(if stores { self.void.clone() } else { lanes.into() })
    }
}

impl Operands<'_> {
    fn is_float(&self, value: Value) -> bool {
        let types = &self.scene.context.module.types;
        matches!(types[types.scalar(self.type_of(value))], Type::Float(_))
    }

    /// Applies an operation to the lanes of one index, for each index. A scalar operand serves every lane.
    pub(super) fn lanewise(
        &self,
        args: &[Value],
        operation: impl Fn(&[&Lane]) -> Option<Lane>,
    ) -> Result<Option<Lanes>, Stop> {
        let args = args.iter().map(|&arg| self.get(arg)).collect::<Result<Vec<_>, _>>()?;
        let Some(first) = args.first().filter(|_| args.iter().all(|lanes| !lanes.is_empty())) else { return Ok(None) };
        let at =
            |index: usize| args.iter().map(|lanes| &lanes[index % lanes.len()]).collect::<smallvec::SmallVec<[_; 4]>>();
        Ok((0..first.len()).map(|index| operation(&at(index))).collect())
    }

    /// An intrinsic that only computes. `None` if it is not one.
    pub(super) fn pure_intrinsic(
        &self,
        intrinsic: Intrinsic,
        args: &[Value],
        ty: TypeId,
    ) -> Result<Option<Lanes>, Stop> {
        use Intrinsic::*;
        let context = self.scene.context;
        let Some(last_leaf) = context.leaves(ty)?.last() else { return Ok(None) };
        let (width, count) = (last_leaf.lane_bits, last_leaf.lanes as usize);
        Ok(match (intrinsic, args) {
            (Expect | ExpectWithProbability | Annotation | PtrAnnotation | ArithmeticFence, &[value, ..])
            | (LaunderInvariantGroup | StripInvariantGroup | ThreadLocalAddress, &[value]) => Some(self.get(value)?),
            (IsConstant, &[value]) => {
                Some([if value.as_const().is_some() { Lane::undef(1) } else { Lane::poison(1) }].into())
            }
            (GetRounding, []) => Some([Lane::new(width, 1)].into()),
            (StepVector, []) => Some((0..count).map(|index| Lane::new(width, index as u128)).collect()),
            (PtrMask, &[lhs, rhs]) if context.lane_bits(self.type_of(rhs)) == width => {
                Some(self.compute(&InstKind::Binary { op: BinaryOp::And, lhs, rhs }, ty)?)
            }
            (GetActiveLaneMask, &[base, limit]) => {
                let (base, limit) = (self.scalar(base)?, self.scalar(limit)?);
                let active = |index: usize| {
                    let step = Lane::new(base.width(), index as u128);
                    let place = integer::binary(BinaryOp::Add, Flags::NUW, &base, &step)?;
                    Ok(integer::compare(IntPredicate::Ult, Flags::empty(), &place, &limit))
                };
                Some((0..count).map(active).collect::<Result<_, Stop>>()?)
            }
            (VectorInsert | VectorExtract | VectorReverse | VectorInterleave2 | VectorDeinterleave2, _) => {
                self.permute(intrinsic, args, count)?
            }
            (ConvertToFp16, &[value]) => {
                let floats = self.floats(self.type_of(value))?;
                self.lanewise(args, |lanes| Some(floats.convert(lanes[0], Format::HALF)))?
            }
            (ConvertFromFp16, &[_]) => {
                let to = self.floats(ty)?;
                self.lanewise(args, |lanes| Some(Floats { format: Format::HALF, ..to }.convert(lanes[0], to.format)))?
            }
            (Frexp, &[value]) => {
                let floats = self.floats(self.type_of(value))?;
                let part = |which: usize| {
                    self.lanewise(args, |lanes| Some(floats.split_exponent(lanes[0], width)[which].clone()))
                };
                concatenate(part(0)?, part(1)?)
            }
            (_, &[_, _]) if let Some((operation, signed)) = integer::checked_operation(intrinsic) => {
                let result =
                    |lanes: &[&Lane]| lift(lanes[0].width(), [lanes[0], lanes[1]], |[a, b]| Some(operation(a, b)));
                let flag = |[a, b]: [&Bits; 2]| Some(Bits::new(1, integer::overflows(operation, signed, a, b).into()));
                let flags = self.lanewise(args, |lanes| Some(lift(1, [lanes[0], lanes[1]], flag)))?;
                concatenate(self.lanewise(args, |lanes| Some(result(lanes)))?, flags)
            }
            _ if intrinsic.keyword().starts_with("vector.reduce.") => self.reduce(intrinsic, args, ty)?,
            (_, &[first, ..]) if self.is_float(first) => {
                let floats = self.floats(self.type_of(first))?;
                self.lanewise(args, |lanes| floats.intrinsic(intrinsic, width, lanes))?
            }
            _ => self.lanewise(args, |lanes| integer::intrinsic(intrinsic, width, lanes))?,
        })
    }

    /// `count` is the number of lanes of the result, or of each of its members.
    fn permute(&self, intrinsic: Intrinsic, args: &[Value], count: usize) -> Result<Option<Lanes>, Stop> {
        let values = args.iter().map(|&arg| self.get(arg)).collect::<Result<Vec<_>, _>>()?;
        let start = |index: &Lanes| Some(index.first()?.bits.saturated() as usize);
        let permuted = || match (intrinsic, &values[..]) {
            (Intrinsic::VectorReverse, [vector]) => Some(vector.iter().rev().cloned().collect()),
            (Intrinsic::VectorExtract, [vector, index]) => Some(vector.get(start(index)?..)?.get(..count)?.into()),
            (Intrinsic::VectorInsert, [vector, part, index]) => {
                let mut lanes = vector.to_vec();
                lanes.get_mut(start(index)?..)?.get_mut(..part.len())?.clone_from_slice(part);
                Some(lanes.into())
            }
            (Intrinsic::VectorInterleave2, [even, odd]) => {
                Some(even.iter().zip(&**odd).flat_map(|(a, b)| [a, b]).cloned().collect())
            }
            (Intrinsic::VectorDeinterleave2, [vector]) => {
                Some(vector.iter().step_by(2).chain(vector.iter().skip(1).step_by(2)).cloned().collect())
            }
            _ => None,
        };
        Ok(permuted())
    }

    fn reduce(&self, intrinsic: Intrinsic, args: &[Value], ty: TypeId) -> Result<Option<Lanes>, Stop> {
        use Intrinsic::*;
        let width = self.scene.context.lane_bits(ty);
        let mut inner = *self;
        inner.liberties.reused = true;
        let combine = |a: &Lane, b: &Lane| {
            let binary = |op| integer::binary(op, Flags::empty(), a, b).ok();
            let int = |intrinsic| integer::intrinsic(intrinsic, width, &[a, b]);
            let float = |intrinsic| inner.floats(ty).ok()?.intrinsic(intrinsic, width, &[a, b]);
            match intrinsic {
                ReduceAdd => binary(BinaryOp::Add),
                ReduceMul => binary(BinaryOp::Mul),
                ReduceAnd => binary(BinaryOp::And),
                ReduceOr => binary(BinaryOp::Or),
                ReduceXor => binary(BinaryOp::Xor),
                ReduceSMax => int(SMax),
                ReduceSMin => int(SMin),
                ReduceUMax => int(UMax),
                ReduceUMin => int(UMin),
                ReduceFAdd => Some(inner.floats(ty).ok()?.binary(BinaryOp::FAdd, a, b)),
                ReduceFMul => Some(inner.floats(ty).ok()?.binary(BinaryOp::FMul, a, b)),
                ReduceFMax => float(MaxNum),
                ReduceFMin => float(MinNum),
                ReduceFMaximum => float(Maximum),
                ReduceFMinimum => float(Minimum),
                _ => None,
            }
        };
        let values = args.iter().map(|&arg| self.get(arg)).collect::<Result<Vec<_>, _>>()?;
        let mut lanes = values.iter().flat_map(|lanes| lanes.iter());
        let result = lanes.next().and_then(|first| lanes.try_fold(first.clone(), |all, lane| combine(&all, lane)));
        Ok(result.map(|lane| [lane].into()))
    }

    /// A constrained intrinsic, by the rest of its name. Machines start, and stay, in round-to-nearest.
    fn constrained(&self, name: &str, args: &[Value], ty: TypeId) -> Result<Option<Lanes>, Stop> {
        let constants = &self.scene.context.module.constants;
        let text = |arg: &Value| match &constants[arg.as_const()?].kind {
            ConstKind::Metadata(metadata) => metadata.as_str(),
            _ => None,
        };
        let (args, notes) = args.split_at(args.iter().position(|arg| text(arg).is_some()).unwrap_or(args.len()));
        let mut modes = notes.iter().filter_map(|note| text(note)?.strip_prefix("round."));
        if modes.any(|mode| !matches!(mode, "dynamic" | "tonearest")) {
            return Err(Stop::Unsupported("a rounding mode other than the default".into()));
        }
        let base = name.split('.').next().unwrap_or_default();
        let predicate = notes.first().and_then(text).and_then(FloatPredicate::from_keyword);
        match (args, BinaryOp::from_keyword(base), CastOp::from_keyword(base), predicate) {
            (&[lhs, rhs], Some(op), ..) => self.compute(&InstKind::Binary { op, lhs, rhs }, ty).map(Some),
            (&[lhs, rhs], _, _, Some(predicate)) => self.compute(&InstKind::FCmp { predicate, lhs, rhs }, ty).map(Some),
            (&[value], _, Some(op), _) if op != CastOp::Trunc => self.cast(op, value, ty).map(Some),
            _ => self.pure_intrinsic(Intrinsic::from_keyword(base).unwrap_or(Intrinsic::Other), args, ty),
        }
    }
}

/// A structure of two members.
fn concatenate(first: Option<Lanes>, second: Option<Lanes>) -> Option<Lanes> {
    Some(first?.iter().chain(&*second?).cloned().collect())
}
