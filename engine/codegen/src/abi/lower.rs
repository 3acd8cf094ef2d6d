//! The nodes that receive arguments, return results and make calls.

use super::assign::{Assignment, Parts, Place, Returned, assign};
use super::parts::Cutter;
use super::{Convention, Item, ItemKind, ResultPointer, SaveArea, Signature};
use crate::Ty;
use crate::build::bulk;
use crate::dag::{Builder, Extension, Memory, Op, StackObject, Value, Values};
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
    signature: Signature,
    assignment: Assignment,
    incoming: Value<'b>,
    result_pointer: Option<Value<'b>>,
    /// The leaves of each parameter.
    pub(crate) params: Vec<Values<'b>>,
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

/// A function to call.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'a, 'b> {
    pub(crate) convention: &'a Convention,
    pub(crate) signature: &'a Signature,
    pub(crate) address: Value<'b>,
}

/// `args` has the leaves of each argument. Gives those of the result.
pub(crate) fn call<'b>(callee: Callee<'_, 'b>, args: &[Values<'b>]) -> Values<'b> {
    let (b, result) = (callee.address.builder(), &callee.signature.result);
    let assignment = assign(callee.convention, b.legality, callee.signature);
    let stack_align = b.legality.stack_align();
    let size = if assignment.uses_stack { assignment.end } else { 0 };
    let size = size.max(callee.convention.least_stack).next_multiple_of(stack_align);
    let on_the_stack = assignment.params.iter().flatten().filter(|(_, place)| matches!(place, Place::Stack(_)));
    let align = on_the_stack.map(|(ty, _)| ty.bytes()).filter(|&bytes| bytes > 16).fold(stack_align, u32::max);
    if align > stack_align {
        b.annex().has_dynamic_stack = true;
        b.annex().needs_frame_pointer = true;
    }
    // Memory from an `alloca` may lie right at the stack pointer.
    let makes_room = size > 0 && b.annex().has_dynamic_stack;
    let top = makes_room.then(|| b.node(Op::StackPointer, b.legality.pointer_type(), &[], 0));
    let outgoing = (size > 0).then(|| match top {
        Some(top) => {
            let area = if align > stack_align { (top - size) & -i64::from(align) } else { top - size };
            b.node(Op::SetStackPointer, Ty::VOID, &[area], 0);
            area
        }
        None => {
            let base = b.annex().add_to_stack(StackObject::Outgoing { size });
            b.address(base)
        }
    });
    let mut passed = pass(callee, &assignment, args, outgoing);
    let make_call = |passed: Passed<'b>, size: Option<u32>| {
        let size = size.filter(|_| callee.convention.result_pointer == ResultPointer::OnStack);
        b.node(
            Op::Call,
            Ty::VOID,
            &passed.operands(Some(callee.address), |unit| unit),
            size.map_or(0, |size| u64::from(size) + 1),
        )
    };
    let leaves = match assignment.result {
        Returned::InRegisters(parts) => {
            let size = |item: &Item| if let ItemKind::ResultPointer(size) = item.kind { Some(size) } else { None };
            let call = make_call(passed, callee.signature.params.iter().find_map(size));
            let register = |ty, unit: Unit| b.node(Op::CallResult, ty, &[call], unit.0.into());
            // Nothing may come between a call and its results.
            let whole = |&(ty, place): &(Ty, Place)| match place {
                Place::Half(unit, _) => register(b.legality.pointer_type(), unit),
                _ => read(ty, place, register),
            };
            let registers: Values = parts.iter().map(whole).collect();
            let values = parts.iter().zip(registers).map(|(&(ty, place), value)| read(ty, place, |_, _| value));
            join(b, callee.convention, result, true, values)
        }
        Returned::InMemory(place) => {
            let size = result.leaves.iter().map(|&(ty, offset)| offset as u32 + ty.bytes().next_power_of_two()).max();
            let memory = b.aligned_temporary(size.unwrap_or(0), stack_align.max(callee.convention.vectors.widest / 8));
            match (place, outgoing) {
                (Place::Stack(offset), Some(area)) => {
                    _ = (area + offset).store(memory, on_stack(b, memory.ty(), offset))
                }
                _ => passed.add(memory, place),
            }
            make_call(passed, size);
            result.leaves.iter().map(|&(ty, offset)| (memory + offset).load(on_stack(b, ty, offset as u32))).collect()
        }
    };
    top.map(|top| b.node(Op::SetStackPointer, Ty::VOID, &[top], 0));
    leaves
}

/// Whether the function can leave by jumping to `callee`, whose result it returns unless it has none.
pub(crate) fn fits_tail_call(entry: &Entry<'_>, callee: Callee<'_, '_>) -> bool {
    let assignment = assign(callee.convention, callee.address.builder().legality, callee.signature);
    let (ours, theirs) = (&entry.signature.result, &callee.signature.result);
    let same_result = assignment.result == entry.assignment.result
        && (ours.extension == Extension::Any || ours.extension == theirs.extension);
    let is_copied = |item: &Item| {
        let cutter = Cutter::new(callee.convention, entry.incoming.builder().legality, item, false);
        matches!(item.kind, ItemKind::ByValue { .. })
            || item.leaves.iter().any(|leaf| cutter.is_by_reference(leaf.0.lane()))
    };
    let has_own_return =
        entry.convention.returns_result_pointer || entry.convention.result_pointer == ResultPointer::OnStack;
    let is_preserved =
        |&(_, place): &(Ty, Place)| callee.convention.preserved_argument.map(Place::Register) == Some(place);
    !assignment.uses_stack
        && !assignment.params.iter().flatten().any(is_preserved)
        && !callee.signature.params.iter().any(is_copied)
        && matches!(assignment.result, Returned::InRegisters(_))
        && (ours.leaves.is_empty() || same_result)
        && !(entry.result_pointer.is_some() && has_own_return)
}

pub(crate) fn tail_call<'b>(callee: Callee<'_, 'b>, args: &[Values<'b>]) {
    let b = callee.address.builder();
    let assignment = assign(callee.convention, b.legality, callee.signature);
    b.node(
        Op::TailCall,
        Ty::VOID,
        &pass(callee, &assignment, args, None).operands(Some(callee.address), callee.convention.in_callee),
        0,
    );
}

/// Serves as a target's [`Legality::call_runtime`](crate::legalize::Legality::call_runtime).
pub fn call_runtime<'b>(
    b: &'b Builder<'b>,
    convention: &Convention,
    name: &str,
    result: Ty,
    args: &[Value<'b>],
) -> Value<'b> {
    let params = args.iter().map(|arg| Item::plain(arg.ty())).collect();
    let signature = &Signature { params, result: Item::plain(result), is_variadic: false };
    let args: Vec<Values> = args.iter().map(|&arg| smallvec::smallvec![arg]).collect();
    let leaves = call(Callee { convention, signature, address: b.runtime_function(name) }, &args);
    leaves.first().copied().unwrap_or_else(|| b.undef(Ty::VOID))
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

/// Stores the arguments that go to `outgoing`, and gives the others.
fn pass<'b>(
    callee: Callee<'_, 'b>,
    assignment: &Assignment,
    args: &[Values<'b>],
    outgoing: Option<Value<'b>>,
) -> Passed<'b> {
    let (b, mut passed) = (callee.address.builder(), Passed(Vec::with_capacity(args.len() + 1)));
    for ((item, parts), leaves) in callee.signature.params.iter().zip(&assignment.params).zip(args) {
        let mut values = split(callee.convention, item, false, leaves);
        if let (ItemKind::ByValue { size, align }, false) = (item.kind, callee.convention.copies_byval) {
            let original = std::mem::replace(&mut values[0], b.aligned_temporary(size.max(1), align));
            bulk::copy_bytes(values[0], original, size, align.into());
        }
        for (&value, &(ty, place)) in values.iter().zip(parts) {
            match (place, outgoing, item.kind) {
                (Place::Stack(offset), Some(area), ItemKind::ByValue { size, align })
                    if callee.convention.copies_byval =>
                {
                    bulk::copy_bytes(area + offset, value, size, align.into());
                }
                (Place::Stack(offset), Some(area), _) => {
                    let stored = if ty.lanes() < value.ty().lanes() { value.part(ty, 0) } else { value };
                    (area + offset).store(stored, on_stack(b, ty, offset));
                }
                _ => passed.add(value, place),
            }
        }
    }
    let count = callee.convention.float_count.filter(|_| callee.signature.is_variadic);
    passed.0.extend(count.map(|unit| (unit, b.constant(Ty::I8, assignment.used[1] as i64))));
    passed
}

fn split<'b>(convention: &Convention, item: &Item, is_result: bool, leaves: &[Value<'b>]) -> Values<'b> {
    let mut parts = Values::new();
    for &leaf in leaves {
        Cutter::new(convention, leaf.builder().legality, item, is_result).split(leaf, item.extension, &mut parts);
    }
    parts
}

fn join<'b>(
    b: &'b Builder<'b>,
    convention: &Convention,
    item: &Item,
    is_result: bool,
    mut parts: impl Iterator<Item = Value<'b>>,
) -> Values<'b> {
    let cutter = Cutter::new(convention, b.legality, item, is_result);
    let mut next = || parts.next().expect("each part has a place");
    item.leaves.iter().map(|&(ty, _)| cutter.join(b, ty, item.extension, &mut next)).collect()
}

/// The values for registers.
#[derive(Default)]
struct Passed<'b>(Vec<(Unit, Value<'b>)>);

impl<'b> Passed<'b> {
    fn add(&mut self, value: Value<'b>, place: Place) {
        let word = value.builder().legality.pointer_type();
        match place {
            Place::Register(unit) => self.0.push((unit, value)),
            Place::Half(unit, true) => self.0.push((unit, value.resize(word).shl(32))),
            Place::Half(unit, false) => match self.0.last_mut().filter(|last| last.0 == unit) {
                Some((_, upper)) => *upper = *upper | value.zext(word),
                None => self.0.push((unit, value)),
            },
            Place::Stack(_) => {}
        }
    }

    fn operands(self, callee: Option<Value<'b>>, name: fn(Unit) -> Unit) -> Values<'b> {
        let pin = |(unit, value): (Unit, Value<'b>)| {
            value.builder().exactly(Op::InRegister, value.ty(), &[value], name(unit).0.into())
        };
        let mut operands = Values::with_capacity(1 + self.0.len());
        callee.into_iter().chain(self.0.into_iter().map(pin)).for_each(|operand| operands.push(operand));
        operands
    }
}

/// A part that lies in a register, which `register` gives.
fn read<'b>(ty: Ty, place: Place, register: impl Fn(Ty, Unit) -> Value<'b>) -> Value<'b> {
    match place {
        Place::Register(unit) => register(ty, unit),
        Place::Half(unit, is_upper) => register(Ty::I64, unit).lshr(if is_upper { 32 } else { 0 }).resize(ty),
        Place::Stack(_) => unreachable!("a result that needs the stack is returned in memory"),
    }
}

/// What the memory for a result is sure to be aligned to: as much as its widest lane needs, up to a doubleword.
fn result_align(result: &Item) -> u64 {
    result.leaves.iter().map(|leaf| leaf.0.lane().bytes().next_power_of_two().min(8)).max().unwrap_or(1).into()
}

fn on_stack(b: &Builder<'_>, ty: Ty, offset: u32) -> Memory {
    Memory::new(ty, b.legality.stack_align().into(), 0).part(ty, offset.into())
}
