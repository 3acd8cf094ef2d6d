//! Orders moves that are meant to happen all at once.

use rustc_hash::FxHashMap;

use crate::mir::{Class, Slot, Unit, VReg};

/// One unit's worth of storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Place {
    Register(Unit),
    Slot(Slot, u8),
    /// Only a source: the definition of this register, repeated.
    Repeat(VReg),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Move {
    pub(super) to: Place,
    pub(super) from: Place,
    pub(super) to_class: Class,
    pub(super) from_class: Class,
}

impl Move {
    fn within(class: Class, to: Place, from: Place) -> Move {
        Move { to, from, to_class: class, from_class: class }
    }
}

/// Spare storage at one place in the code.
pub(super) trait Scratch {
    /// A register of `class` that holds nothing, other than `except`.
    fn free_register(&mut self, class: Class, except: Option<Place>) -> Option<Unit>;
    /// Any register of `class`, other than `except`.
    fn any_register(&mut self, class: Class, except: Option<Place>) -> Unit;
    /// The class that holds all that a register of `class` may hold.
    fn widest(&self, class: Class) -> Class;
    fn is_same_bank(&self, first: Class, second: Class) -> bool;
    /// One of two slots.
    fn slot(&mut self, class: Class, which: u8) -> Slot;
}

/// A sequence with the effect of `moves`, each to or from a register. Moves to one place must be equal.
pub(super) fn sequence(moves: &mut Vec<Move>, scratch: &mut dyn Scratch, out: &mut Vec<Move>) {
    moves.retain(|step| step.to != step.from);
    let is_free =
        |(at, step): (usize, &Move)| moves[at + 1..].iter().all(|later| later.from != step.to && later.to != step.to);
    if moves.len() <= 8 && moves.iter().enumerate().all(is_free) {
        return moves.iter().for_each(|&step| push(step, None, scratch, out));
    }
    let mut pending: FxHashMap<Place, Move> = FxHashMap::default();
    let mut readers: FxHashMap<Place, u32> = FxHashMap::default();
    moves.retain(|step| pending.insert(step.to, *step).is_none());
    moves.iter().for_each(|step| *readers.entry(step.from).or_default() += 1);

    for step in moves.iter() {
        let mut next = step.to;
        while readers.get(&next).is_none_or(|&count| count == 0)
            && let Some(step) = pending.remove(&next)
        {
            push(step, None, scratch, out);
            readers.entry(step.from).and_modify(|count| *count -= 1);
            next = step.from;
        }
    }
    // What is left forms cycles. Each is opened by setting one value aside.
    for step in moves.iter() {
        let Some(last) = pending.remove(&step.to) else { continue };
        let class = last.from_class;
        let aside =
            scratch.free_register(class, None).map_or_else(|| Place::Slot(scratch.slot(class, 0), 0), Place::Register);
        push(Move::within(class, aside, last.from), None, scratch, out);
        let mut next = last.from;
        while let Some(step) = pending.remove(&next) {
            push(step, Some(aside), scratch, out);
            next = step.from;
        }
        push(Move { from: aside, ..last }, Some(aside), scratch, out);
    }
}

/// Memory is reached only through a register of its own bank.
fn push(step: Move, busy: Option<Place>, scratch: &mut dyn Scratch, out: &mut Vec<Move>) {
    let [to_register, from_register] = [step.to, step.from].map(|place| matches!(place, Place::Register(_)));
    if to_register && from_register
        || (to_register || from_register) && scratch.is_same_bank(step.to_class, step.from_class)
    {
        return out.push(step);
    }
    let class = if from_register { step.to_class } else { step.from_class };
    let free = scratch.free_register(class, busy);
    let register = Place::Register(free.unwrap_or_else(|| scratch.any_register(class, busy)));
    let whole = free.is_none().then(|| scratch.widest(class));
    let saved = whole.map(|whole| (whole, Place::Slot(scratch.slot(whole, 1), 0)));
    out.extend(saved.map(|(whole, saved)| Move::within(whole, saved, register)));
    out.push(Move { to: register, to_class: class, ..step });
    push(Move { from: register, from_class: class, ..step }, busy, scratch, out);
    out.extend(saved.map(|(whole, saved)| Move::within(whole, register, saved)));
}
