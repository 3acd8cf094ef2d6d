//! Joins narrow stores to neighbouring bytes, of constants or of the pieces of one value.

use crate::Ty;
use crate::dag::{Base, Memory, Op, Symbol, Value};

/// The most stores that wait.
const MAX_WAITING: usize = 32;

#[derive(Clone, Copy)]
struct Store<'b> {
    offset: i64,
    value: Value<'b>,
    memory: Memory,
    address: Value<'b>,
}

impl Store<'_> {
    fn end(&self) -> i64 {
        self.offset + i64::from(self.memory.ty.bytes())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin<'b> {
    Value(Value<'b>),
    Symbol(Base),
}

/// Stores that have one base and do not overlap. They must be flushed before anything else touches memory.
#[derive(Default)]
pub(super) struct WaitingStores<'b> {
    origin: Option<Origin<'b>>,
    stores: Vec<Store<'b>>,
}

impl<'b> WaitingStores<'b> {
    pub(super) fn add(&mut self, address: Value<'b>, value: Value<'b>, memory: Memory) {
        if self.is_empty() && !value.is_constant() && value.op() != Op::Trunc {
            address.store(value, memory);
            return;
        }
        let (origin, offset) = match (address.op(), address.with_constant(Op::Add)) {
            (Op::Address, _) => {
                let Symbol { base, offset } = Symbol::decode(address.imm());
                (Origin::Symbol(base), offset.into())
            }
            (_, Some((base, offset))) if i32::try_from(offset).is_ok() => (Origin::Value(base), offset),
            _ => (Origin::Value(address), 0),
        };
        let (new, ty) = (Store { offset, value, memory, address }, memory.ty);
        let is_narrow = !ty.is_vector() && ty.bits().is_multiple_of(8) && ty.bits() < address.bits();
        let may_wait = !memory.volatile && is_narrow && (value.is_constant() || piece(value).0 != value);
        if self.origin == Some(origin) && !memory.volatile && ty.size().is_multiple_of(8) {
            self.stores.retain(|old| old.offset < new.offset || new.end() < old.end());
        }
        let overlaps = self.stores.iter().any(|old| old.offset < new.end() && new.offset < old.end());
        if !may_wait || overlaps || self.origin != Some(origin) || self.stores.len() == MAX_WAITING {
            self.flush();
        }
        if may_wait {
            self.origin = Some(origin);
            self.stores.push(new);
        } else {
            address.store(value, memory);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stores.is_empty()
    }

    pub(super) fn flush(&mut self) {
        self.stores.sort_by_key(|store| store.offset);
        let mut rest = &self.stores[..];
        while let Some(first) = rest.first() {
            let adjacent = 1 + rest.windows(2).take(7).take_while(|pair| pair[0].end() == pair[1].offset).count();
            let widest = (2..=adjacent).rev().find_map(|count| Some((count, joined(&rest[..count])?)));
            let (count, value) = widest.unwrap_or((1, first.value));
            first.address.store(value, Memory { ty: value.ty(), ..first.memory });
            rest = &rest[count..];
        }
        self.stores.clear();
    }
}

/// The integer that `value` is cut from, and the bit at which it starts there.
fn piece(value: Value<'_>) -> (Value<'_>, u64) {
    let Some([mut whole]) = value.of(Op::Trunc) else { return (value, 0) };
    let mut start = 0;
    loop {
        let shift = whole.with_constant(Op::LShr).or(whole.with_constant(Op::AShr));
        let is_inside = |&(_, amount): &(Value<'_>, i64)| {
            amount >= 0 && start + amount as u64 + u64::from(value.bits()) <= whole.bits().into()
        };
        (whole, start) = match (shift.filter(is_inside), whole.of(Op::Trunc)) {
            (Some((wider, amount)), _) => (wider, start + amount as u64),
            (_, Some([wider])) => (wider, start),
            _ => return (whole, start),
        };
    }
}

/// The one value that these adjacent stores write, if the target can store it.
fn joined<'b>(stores: &[Store<'b>]) -> Option<Value<'b>> {
    let (first, end) = (stores[0], stores[stores.len() - 1].end());
    let (b, ty) = (first.value.builder(), Ty::int(8 * (end - first.offset) as u32));
    let is_allowed = ty.bits().is_power_of_two() && b.legality.allows_access(Memory { ty, ..first.memory });
    if !is_allowed || ty.bits() > first.address.bits() {
        return None;
    }
    let position = |store: &Store<'_>, is_big: bool| {
        8 * if is_big { end - store.end() } else { store.offset - first.offset } as u64
    };
    let is_big = b.legality.is_big_endian();
    if stores.iter().all(|store| store.value.is_constant()) {
        let bits = stores.iter().map(|store| (store.value.imm() & store.value.ty().mask()) << position(store, is_big));
        return Some(b.constant(ty, bits.sum::<u64>() as i64));
    }
    let in_order = |is_big: bool| {
        let (whole, start) = piece(first.value);
        let start = start.checked_sub(position(&first, is_big)).filter(|_| whole != first.value)?;
        let is_whole = stores.iter().all(|store| piece(store.value) == (whole, start + position(store, is_big)));
        is_whole.then(|| whole.lshr(start).resize(ty))
    };
    let are_bytes = stores.len() as u32 == ty.bytes();
    in_order(is_big).or_else(|| Some(in_order(!is_big).filter(|_| are_bytes)?.unary(Op::BSwap)))
}
