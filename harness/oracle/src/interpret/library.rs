//! The functions of the C library that compilers expand, and the intrinsics that they share their meaning with.

use litdiff_ir::{Attr, BinaryOp, Flags, InstKind, Intrinsic, TypeId, Value};

use super::compute::advance;
use super::{Operands, Run};
use crate::Stop;
use crate::contract::math_function;
use crate::inputs::{Random, Wish};
use crate::memory::{Place, Touch};
use crate::value::bytes::encode;
use crate::value::{Bits, Lane, Lanes, Tag};

impl Run<'_> {
    pub(super) fn library(
        &mut self,
        operands: Operands<'_>,
        name: &str,
        args: &[Value],
        ty: TypeId,
    ) -> Result<Lanes, Stop> {
        let context = self.scene.context;
        let (width, is_int) = (context.lane_bits(ty), context.module.types.int_bits(ty).is_some());
        // With an integer wider than `size_t`, the call and the library disagree on where the values are.
        let is_wide =
            |ty| context.module.types.int_bits(ty).is_some_and(|bits| bits > context.layouts.data.pointer_bits(0));
        let result = match (name, args) {
            _ if is_wide(ty) || args.iter().any(|&arg| is_wide(operands.type_of(arg))) => None,
            ("memcpy" | "memmove" | "memset", &[to, from, len]) => {
                match name {
                    "memset" => self.fill(operands, [to, from, len])?,
                    _ => self.transfer(operands, [to, from, len], name == "memmove")?,
                }
                Some(if ty == operands.type_of(to) { operands.get(to)? } else { context.fill(ty, Lane::undef)? })
            }
            ("mempcpy", &[to, from, len]) if ty == operands.type_of(to) => {
                self.transfer(operands, [to, from, len], false)?;
                Some(
                    [advance(
                        &operands.scalar(to)?,
                        &operands.scalar(len)?.rearrange(|len| len.resize(width)),
                        Flags::empty(),
                    )]
                    .into(),
                )
            }
            ("memcmp" | "bcmp", &[a, b, len]) if is_int => {
                let len = self.length(operands, len)?;
                Some([self.compare_bytes(operands, [a, b], len, width, name == "memcmp")?].into())
            }
            ("strlen", &[text]) if is_int => {
                Some([Lane::new(width, self.string_length(operands, text)?.into())].into())
            }
            _ => math(operands, name, args, ty)?,
        };
        result.ok_or_else(|| Stop::Unsupported(format!("the library function {name}")))
    }

    fn length(&mut self, operands: Operands<'_>, len: Value) -> Result<u64, Stop> {
        let len = operands.scalar(len)?.known().ok_or(Stop::Undefined("an undefined length"))?.saturated();
        self.charge(len as usize / 16)?;
        Ok(len)
    }

    /// Where the `index`th argument of the current call points, given the alignment that the call promises.
    fn argument_place(&self, operands: Operands<'_>, pointer: Value, index: usize, len: u64) -> Result<Place, Stop> {
        let call = operands.frame.and_then(|frame| frame.function.insts[frame.current().ok()?].kind.as_call());
        let align =
            call.and_then(|call| self.scene.context.module.attributes[call.attrs.param(index)].int(Attr::Align));
        self.place(operands, pointer, len, align.unwrap_or(1))
    }

    pub(super) fn transfer(
        &mut self,
        operands: Operands<'_>,
        [to, from, len]: [Value; 3],
        may_overlap: bool,
    ) -> Result<(), Stop> {
        let len @ 1.. = self.length(operands, len)? else { return Ok(()) };
        let (to, from) = (self.argument_place(operands, to, 0, len)?, self.argument_place(operands, from, 1, len)?);
        if !may_overlap && to.zone == from.zone && (1..len).contains(&to.offset.abs_diff(from.offset)) {
            return Err(Stop::Undefined("a memcpy between overlapping places"));
        }
        self.copy(to, from, len)
    }

    pub(super) fn fill(&mut self, operands: Operands<'_>, [to, value, len]: [Value; 3]) -> Result<(), Stop> {
        let len @ 1.. = self.length(operands, len)? else { return Ok(()) };
        let (to, mut byte) = (self.argument_place(operands, to, 0, len)?, Vec::new());
        let leaf = &self.scene.context.leaves(TypeId::I8)?[0];
        encode(leaf, &[operands.scalar(value)?.rearrange(|bits| bits.resize(8))], false, &mut byte);
        self.memory.write(to, &byte.repeat(len as usize), Touch::Write)
    }

    fn known_byte(&mut self, place: Place, like: Option<&Bits>) -> Result<Bits, Stop> {
        self.charge(1)?;
        let byte = self.load(place, TypeId::I8, Wish { like, ..Wish::default() }, Touch::Read)?;
        byte[0].known().cloned().ok_or(Stop::Undefined("a library call on undefined bytes"))
    }

    /// Only the sign of `memcmp`'s result is specified, and of `bcmp`'s only whether it is zero.
    fn compare_bytes(
        &mut self,
        operands: Operands<'_>,
        [a, b]: [Value; 2],
        len: u64,
        width: u32,
        ordered: bool,
    ) -> Result<Lane, Stop> {
        if len == 0 {
            return Ok(Lane::new(width, 0));
        }
        let (a, b) = (self.argument_place(operands, a, 0, len)?, self.argument_place(operands, b, 1, len)?);
        // Inputs agree up to some place, or else only the first byte would ever matter.
        let mut random = Random::new((self.inputs.recipe.seed, a));
        let (common, differ_once) = (random.below(len + len.div_ceil(3)), random.percent(50));
        let mut order = std::cmp::Ordering::Equal;
        for index in 0..len {
            let left = self.known_byte(a.plus(index), None)?;
            let same = index < common || index > common && differ_once;
            order = order.then(left.compare(&self.known_byte(b.plus(index), same.then_some(&left))?, false));
        }
        let sign = Bits::signed_min(width);
        let nonzero = match order {
            std::cmp::Ordering::Equal => return Ok(Lane::new(width, 0)),
            _ if !ordered => Lane::undef(width),
            _ => Lane::partial(&Bits::signed(width, order as i64), sign.not()),
        };
        Ok(Lane { tag: Tag::NonZero, ..nonzero })
    }

    fn string_length(&mut self, operands: Operands<'_>, text: Value) -> Result<u64, Stop> {
        let (start, space) = (operands.scalar(text)?, self.scene.context.space_of(operands.type_of(text)));
        let mut len = 0u64;
        loop {
            let pointer = advance(&start, &Lane::new(start.width(), len.into()), Flags::empty());
            if self.known_byte(self.memory.resolve(&pointer, space, 1, 1)?, None)?.is_zero() {
                return Ok(len);
            }
            len += 1;
        }
    }
}

/// A function of libm whose result is exactly specified.
fn math(operands: Operands<'_>, name: &str, args: &[Value], ty: TypeId) -> Result<Option<Lanes>, Stop> {
    let typical = |&arg: &Value| operands.type_of(arg) == ty;
    let intrinsic = match (math_function(name), args) {
        _ if !args.iter().all(typical) || operands.floats(ty).is_err() => None,
        (Some("fmod"), &[lhs, rhs]) => {
            return operands.compute(&InstKind::Binary { op: BinaryOp::FRem, lhs, rhs }, ty).map(Some);
        }
        (Some("fmin"), _) => Some(Intrinsic::MinNum),
        (Some("fmax"), _) => Some(Intrinsic::MaxNum),
        (base, _) => base.and_then(Intrinsic::from_keyword),
    };
    intrinsic.map_or(Ok(None), |intrinsic| operands.pure_intrinsic(intrinsic, args, ty))
}
