//! Cuts a scalar or a vector into the parts that each take one register, and puts it together again.

use smallvec::SmallVec;

use super::{Convention, Item, Variadic, Wide};
use crate::Ty;
use crate::dag::{Builder, Extension, Memory, Value, Values, widened};
use crate::legalize::Legality;

#[derive(Clone, Copy)]
pub(super) struct Cutter<'a> {
    convention: &'a Convention,
    legality: &'a dyn Legality,
    is_result: bool,
    /// The bits that a narrower integer gets.
    least: u32,
    has_float_registers: bool,
}

/// One step from a type towards those of its parts.
enum Step {
    Done,
    /// To wider integers.
    Extend(Ty),
    /// To more lanes.
    Pad(Ty),
    Cast(Ty),
    /// So many of these integers, in the order that they have in memory.
    Words(Ty, u32),
    /// The address of a copy.
    Reference,
    /// Consecutive lanes, or single ones.
    Chunks(Ty),
}

/// An integer that is passed by reference fills whole doublewords.
fn referenced(ty: Ty) -> Memory {
    Memory::new(if ty.is_int() { ty.with_bits(ty.bits().next_multiple_of(64)) } else { ty }, 8, 0)
}

impl<'a> Cutter<'a> {
    pub(super) fn new(convention: &'a Convention, legality: &'a dyn Legality, item: &Item, is_result: bool) -> Self {
        let registers = if is_result { convention.results } else { convention.arguments };
        let is_extended = item.extension != Extension::Any && item.leaves.iter().all(|leaf| !leaf.0.is_vector());
        let least = match is_result && !convention.extends_narrow_results {
            true => 0,
            false if is_extended => convention.extends_to,
            false => 32,
        };
        let is_barred = item.is_unnamed && convention.variadic == Variadic::FloatsInGeneral;
        Cutter {
            convention,
            legality,
            is_result,
            least,
            has_float_registers: !registers.float.is_empty() && !is_barred,
        }
    }

    pub(super) fn is_by_reference(self, ty: Ty) -> bool {
        match self.convention.wide_values {
            Wide::ByReference if ty.is_vector() => {
                let widest = self.convention.vectors.widest;
                ty.bits() > 64 && ty.size() != widest && !(self.is_result && ty.is_int() && widest == 0)
            }
            Wide::ByReference => ty.bits() > 64,
            Wide::QuadsByReference => ty == Ty::F128,
            _ => false,
        }
    }

    fn step(self, ty: Ty) -> Step {
        let (legality, word) = (self.legality, self.legality.pointer_type());
        let word = if self.convention.wide_values == Wide::DoubleWords { Ty::int(2 * word.bits()) } else { word };
        if self.is_by_reference(ty) && !self.is_result {
            Step::Reference
        } else if ty.is_vector() {
            self.vector_step(ty)
        } else if ty.is_float() && !self.has_float_registers {
            Step::Cast(ty.as_int())
        } else if ty == Ty::F128 && self.convention.shadows_stack {
            Step::Cast(Ty::F64.vector(2))
        } else if ty.is_float() {
            match [ty, Ty::float(ty.bits())].into_iter().find(|&float| legality.has_type(float)) {
                Some(float) if float == ty => Step::Done,
                other => Step::Cast(other.unwrap_or(ty.as_int())),
            }
        } else if ty.bits() > word.bits() {
            Step::Words(word, ty.bits().div_ceil(word.bits()))
        } else if ty.bits() < self.least {
            Step::Extend(Ty::int(self.least))
        } else if legality.has_type(ty) {
            Step::Done
        } else {
            Step::Extend(legality.final_type(ty))
        }
    }

    fn vector_step(self, ty: Ty) -> Step {
        let (vectors, bits, lanes) = (self.convention.vectors, ty.bits(), ty.lanes());
        let padded = ty.vector(lanes.next_power_of_two());
        let has_usual_lanes = bits >= 8 && bits.is_power_of_two();
        let is_general = !self.has_float_registers && self.convention.arguments.vector.is_empty();
        if lanes == 1 && bits == vectors.widest && self.is_by_reference(ty.lane()) {
            Step::Cast(Ty::I64.vector(bits / 64))
        } else if vectors.widest == 0
            || is_general && (ty.is_float() || bits > 32 || has_usual_lanes && padded.size() < vectors.narrowest)
            || bits > 64
            || lanes == 1 && !(vectors.keeps_single_lanes && has_usual_lanes)
        {
            Step::Chunks(ty.lane())
        } else if padded != ty {
            let fills_register = (vectors.narrowest..=vectors.widest).contains(&padded.size()) && has_usual_lanes;
            match fills_register || ty.is_float() && bits == 16 {
                true => Step::Pad(padded),
                false if bits == 64 && vectors.keeps_single_lanes && vectors.narrowest <= 64 => {
                    Step::Chunks(ty.vector(1))
                }
                false => Step::Chunks(ty.lane()),
            }
        } else if !has_usual_lanes
            || vectors.promotes_lanes && ty.is_int() && lanes > 1 && ty.size() < vectors.narrowest
        {
            let filled = if is_general && bits == 1 { vectors.widest } else { vectors.narrowest };
            Step::Extend(ty.with_bits(bits.next_power_of_two().max(8).max(filled / lanes)))
        } else if ty.size() < vectors.narrowest {
            Step::Pad(ty.vector(vectors.narrowest / bits))
        } else if ty.size() > vectors.widest {
            Step::Chunks(ty.half())
        } else if is_general {
            Step::Cast(Ty::int(ty.size()))
        } else if self.legality.has_type(ty) {
            Step::Done
        } else {
            let legal = self.legality.legal_types().iter().copied();
            let alike = legal.filter(|other| other.is_vector() && other.size() == ty.size()).max_by_key(|ty| ty.bits());
            alike.map_or(Step::Chunks(ty.lane()), Step::Cast)
        }
    }

    /// The types of the parts.
    pub(super) fn types(self, ty: Ty) -> SmallVec<[Ty; 2]> {
        match self.step(ty) {
            Step::Done => SmallVec::from_buf_and_len([ty; 2], 1),
            Step::Extend(next) | Step::Pad(next) | Step::Cast(next) => self.types(next),
            Step::Words(word, count) => smallvec::smallvec![word; count as usize],
            Step::Reference => smallvec::smallvec![self.legality.pointer_type()],
            Step::Chunks(chunk) => self.types(chunk).repeat((ty.lanes() / chunk.lanes()) as usize).into(),
        }
    }

    pub(super) fn split<'b>(self, value: Value<'b>, extension: Extension, parts: &mut Values<'b>) {
        let (b, ty) = (value.builder(), value.ty());
        let is_boolean = ty == Ty::I1 && extension == Extension::Any && self.convention.extends_booleans;
        let mut go_on = |next: Value<'b>| self.split(next, Extension::Any, parts);
        match self.step(ty) {
            Step::Done => parts.push(value),
            Step::Extend(wide) if is_boolean => go_on(value.zext(wide)),
            Step::Extend(wide) => go_on(value.extend(extension, wide)),
            Step::Pad(_) if ty.lanes().is_power_of_two() && ty.lanes() > 1 => go_on(value.join(b.undef(ty))),
            Step::Pad(long) => {
                go_on(b.vector(long, |lane| if lane < ty.lanes() { value.lane(lane) } else { b.undef(ty.lane()) }))
            }
            Step::Cast(other) => go_on(value.bitcast(other)),
            Step::Words(word, count) => {
                let whole = value.extend(extension, Ty::int(ty.bits().next_power_of_two()));
                let rank = |index: u32| if self.legality.is_big_endian() { count - 1 - index } else { index };
                (0..count).for_each(|index| go_on(whole.lshr(rank(index) * word.bits()).resize(word)));
            }
            Step::Reference => {
                let (memory, whole) =
                    (referenced(ty), if ty.is_int() { value.extend(extension, referenced(ty).ty) } else { value });
                let copy = b.stack_temporary(memory.ty.bytes(), 8);
                copy.store(whole, memory);
                parts.push(copy);
            }
            Step::Chunks(chunk) => {
                for first in (0..ty.lanes()).step_by(chunk.lanes() as usize) {
                    go_on(if chunk.is_vector() { value.part(chunk, first) } else { value.lane(first) });
                }
            }
        }
    }

    /// The inverse of [`Cutter::split`].
    pub(super) fn join<'b>(
        self,
        b: &'b Builder<'b>,
        ty: Ty,
        extension: Extension,
        next: &mut dyn FnMut() -> Value<'b>,
    ) -> Value<'b> {
        let mut inner = |ty| self.join(b, ty, Extension::Any, next);
        match self.step(ty) {
            Step::Done if ty.is_vector() => widened(next(), ty.lanes()),
            Step::Done => next(),
            Step::Extend(wide) if ty.is_vector() => inner(wide).resize(ty),
            Step::Extend(wide) => inner(wide).assume_extended(extension, ty.bits()).resize(ty),
            Step::Pad(long) => inner(long).part(ty, 0),
            Step::Cast(other) => inner(other).bitcast(ty),
            Step::Reference => next().load(referenced(ty)).resize(ty),
            Step::Words(word, count) => {
                let mut level: Values = (0..count).map(|_| next()).collect();
                if self.legality.is_big_endian() {
                    level.reverse();
                }
                level.resize(count.next_power_of_two() as usize, b.undef(word));
                while level.len() > 1 {
                    level = level.chunks(2).map(|pair| pair[0].join(pair[1])).collect();
                }
                level[0].resize(ty)
            }
            Step::Chunks(chunk) if chunk.lanes() > 1 => inner(chunk).join(inner(chunk)),
            Step::Chunks(chunk) if chunk.is_vector() => b.vector(ty, |_| inner(chunk).lane(0)),
            Step::Chunks(lane) => b.vector(ty, |_| inner(lane)),
        }
    }
}
