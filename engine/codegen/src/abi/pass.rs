//! How values are put in their places and taken from there, on both sides of a call.

use super::assign::Place;
use super::parts::Cutter;
use super::{Convention, Item};
use crate::Ty;
use crate::dag::{Builder, Memory, Op, Value, Values};
use crate::mir::Unit;

pub(super) fn split<'b>(convention: &Convention, item: &Item, is_result: bool, leaves: &[Value<'b>]) -> Values<'b> {
    let mut parts = Values::new();
    for &leaf in leaves {
        Cutter::new(convention, leaf.builder().legality, item, is_result).split(leaf, item.extension, &mut parts);
    }
    parts
}

pub(super) fn join<'b>(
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
pub(super) struct Passed<'b>(pub(super) Vec<(Unit, Value<'b>)>);

impl<'b> Passed<'b> {
    pub(super) fn add(&mut self, value: Value<'b>, place: Place) {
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

    pub(super) fn operands(self, callee: Option<Value<'b>>, name: fn(Unit) -> Unit) -> Values<'b> {
        let pin = |(unit, value): (Unit, Value<'b>)| {
            value.builder().exactly(Op::InRegister, value.ty(), &[value], name(unit).0.into())
        };
        let mut operands = Values::with_capacity(1 + self.0.len());
        callee.into_iter().chain(self.0.into_iter().map(pin)).for_each(|operand| operands.push(operand));
        operands
    }
}

/// A part that lies in a register, which `register` gives.
pub(super) fn read<'b>(ty: Ty, place: Place, register: impl Fn(Ty, Unit) -> Value<'b>) -> Value<'b> {
    match place {
        Place::Register(unit) => register(ty, unit),
        Place::Half(unit, is_upper) => register(Ty::I64, unit).lshr(if is_upper { 32 } else { 0 }).resize(ty),
        Place::Stack(_) => unreachable!("a result that needs the stack is returned in memory"),
    }
}

/// What the memory for a result is sure to be aligned to: as much as its widest lane needs, up to a doubleword.
pub(super) fn result_align(result: &Item) -> u64 {
    result.leaves.iter().map(|leaf| leaf.0.lane().bytes().next_power_of_two().min(8)).max().unwrap_or(1).into()
}

pub(super) fn on_stack(b: &Builder<'_>, ty: Ty, offset: u32) -> Memory {
    Memory::new(ty, b.legality.stack_align().into(), 0).part(ty, offset.into())
}
