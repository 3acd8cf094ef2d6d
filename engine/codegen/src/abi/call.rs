//! The nodes that make calls.

use super::assign::{Assignment, Place, Returned, assign};
use super::entry::Entry;
use super::parts::Cutter;
use super::pass::{Passed, join, on_stack, read, split};
use super::{Convention, Item, ItemKind, ResultPointer, Signature};
use crate::Ty;
use crate::build::bulk;
use crate::dag::{Builder, Extension, Op, StackObject, Value, Values};
use crate::mir::Unit;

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
