//! The nodes that receive arguments and return results.

use super::assign::{Assignment, Parts, Place, Returned, assign};
use super::pass::{Passed, join, on_stack, read, result_align, split};
use super::{Convention, Item, ItemKind, ResultPointer, SaveArea, Signature};
use crate::Ty;
use crate::dag::{Builder, Memory, Op, StackObject, Value, Values};
use crate::mir::Unit;

/// Where the unnamed arguments of a variadic function are.
#[derive(Clone, Copy)]
pub struct VarArgs<'b> {
    /// The convention's [`SaveArea`].
    pub saved: Value<'b>,
    /// How many general and float registers the named parameters use up.
    pub used: [u32; 2],
    /// The first unnamed argument on the stack, those that were stored just before it included.
    pub stack: Value<'b>,
}

/// What a function has received.
pub(crate) struct Entry<'b> {
    pub(crate) convention: &'b Convention,
    pub(super) signature: Signature,
    pub(super) assignment: Assignment,
    pub(super) incoming: Value<'b>,
    pub(super) result_pointer: Option<Value<'b>>,
    /// The leaves of each parameter.
    pub(crate) params: Vec<Values<'b>>,
}

impl<'b> Entry<'b> {
    /// Stores the argument registers that no parameter names.
    pub(crate) fn save_unnamed(&self) -> VarArgs<'b> {
        let (b, registers, used) = (self.incoming.builder(), self.convention.arguments, self.assignment.used);
        let word = b.legality.pointer_type();
        let save = |units: &[Unit], used: usize, ty: Ty, area: Value<'b>, start: u32| {
            for (&unit, offset) in units.iter().zip((start..).step_by(ty.bytes() as usize)).skip(used) {
                let value = b.node(Op::Argument, ty, &[], (self.convention.in_callee)(unit).0.into());
                (area + offset).store(value, on_stack(b, ty, offset));
            }
        };
        let (mut saved, mut end) = (self.incoming, self.assignment.end);
        match self.convention.save_area {
            SaveArea::None => {}
            SaveArea::Own { general_start, float_start, float } => {
                saved = b.stack_temporary(float_start + float.bytes() * registers.float.len() as u32, 16);
                save(registers.general, used[0], word, saved, general_start);
                save(registers.float, used[1], float, saved, float_start);
            }
            SaveArea::BeforeArguments if self.convention.shadows_stack => {
                let start = self.convention.stack_start;
                save(registers.general, ((end - start) / word.bytes()) as usize, word, saved, start);
            }
            SaveArea::BeforeArguments => {
                let start = self.convention.stack_start - word.bytes() * registers.general.len() as u32;
                save(registers.general, used[0], word, saved, start);
                end -= word.bytes() * (registers.general.len() - used[0]) as u32;
            }
        }
        VarArgs { saved, used: [used[0] as u32, used[1] as u32], stack: self.incoming + end }
    }

    pub(crate) fn leave(&self, leaves: &[Value<'b>]) {
        let (b, result) = (self.incoming.builder(), &self.signature.result);
        let mut passed = Passed::default();
        match (&self.assignment.result, self.result_pointer) {
            (Returned::InMemory(_), Some(pointer)) => {
                let align = result_align(result);
                for (&leaf, &(ty, offset)) in leaves.iter().zip(&result.leaves) {
                    (pointer + offset).store(leaf, Memory::new(ty, align, 0).part(ty, offset));
                }
            }
            (Returned::InRegisters(parts), _) => {
                let values = split(self.convention, result, true, leaves);
                values.iter().zip(parts).for_each(|(&value, &(_, place))| passed.add(value, place));
            }
            _ => {}
        }
        let pointer = self.result_pointer.filter(|_| self.convention.returns_result_pointer && passed.0.is_empty());
        passed.0.extend(pointer.map(|pointer| (self.convention.results.general[0], pointer)));
        let is_empty = self.signature.params.iter().any(|item| item.kind == ItemKind::ResultPointer(0));
        let skips_size =
            self.result_pointer.is_some() && !is_empty && self.convention.result_pointer == ResultPointer::OnStack;
        b.node(Op::Return, Ty::VOID, &passed.operands(None, self.convention.in_callee), skips_size.into());
    }
}

pub(crate) fn receive<'b>(b: &'b Builder<'b>, convention: &'b Convention, signature: Signature) -> Entry<'b> {
    let (assignment, word) = (assign(convention, b.legality, &signature), b.legality.pointer_type());
    let incoming = b.annex().add_to_stack(StackObject::Incoming);
    let incoming = b.address(incoming);
    let fetch = |ty: Ty, place| match place {
        Place::Stack(offset) => (incoming + offset).load(Memory { invariant: true, ..on_stack(b, ty, offset) }),
        _ => read(ty, place, |ty, unit| b.node(Op::Argument, ty, &[], (convention.in_callee)(unit).0.into())),
    };
    let param = |(item, parts): (&Item, &Parts)| match (item.kind, &item.leaves[..], &parts[..]) {
        (ItemKind::ByValue { .. }, _, &[(_, Place::Stack(offset))]) if convention.copies_byval => {
            smallvec::smallvec![incoming + offset]
        }
        // Not every convention extends what it puts on the stack.
        (_, &[(leaf, _)], &[(ty, Place::Stack(offset))])
            if leaf.is_int() && !leaf.is_vector() && leaf.bits() < ty.bits() =>
        {
            let narrow = Ty::int(leaf.bits().next_power_of_two().max(8));
            let skipped = if b.legality.is_big_endian() { ty.bytes() - narrow.bytes() } else { 0 };
            smallvec::smallvec![fetch(narrow, Place::Stack(offset + skipped)).resize(leaf)]
        }
        _ => join(b, convention, item, false, parts.iter().map(|&(ty, place)| fetch(ty, place))),
    };
    let params: Vec<_> = signature.params.iter().zip(&assignment.params).map(param).collect();
    let result_pointer = match assignment.result {
        Returned::InMemory(place) => Some(fetch(word, place)),
        _ => signature
            .params
            .iter()
            .position(|item| matches!(item.kind, ItemKind::ResultPointer(_)))
            .map(|at| params[at][0]),
    };
    Entry { convention, signature, assignment, incoming, result_pointer, params }
}

/// `va_arg` on a list that is one pointer to the arguments, each of which takes whole words and is aligned to its size,
/// but to at most `most_align` bytes.
pub fn next_in_memory(list: Value<'_>, ty: Ty, most_align: u32) -> Value<'_> {
    let (word, pointer) = (list.ty().bytes(), Memory::new(list.ty(), list.ty().bytes().into(), 0));
    let (size, align) = (ty.bytes().next_multiple_of(word), ty.bytes().next_power_of_two().min(most_align).max(word));
    let start = if align > word { (list.load(pointer) + (align - 1)) & -i64::from(align) } else { list.load(pointer) };
    list.store(start + size, pointer);
    let skipped = if list.builder().legality.is_big_endian() { word.saturating_sub(ty.bytes()) } else { 0 };
    (start + skipped).load(Memory::new(ty, align.into(), 0).part(ty, skipped.into()))
}
