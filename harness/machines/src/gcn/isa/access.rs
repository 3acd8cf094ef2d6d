//! Loads, stores and atomics of every unit.

use litdiff_oracle::contract::Fault;

use super::address::Address;
use super::atomic::Atomic;
use super::check_loaded;
use super::number::{Kind, Type};
use super::operand::Registers;
use super::syntax::Syntax;
use crate::gcn::counters::Queue;
use crate::gcn::layout::{GLOBAL, LOCAL};
use crate::gcn::memory::{Memory, Place};
use crate::gcn::processor::{Generation, Processor};
use crate::gcn::wave::Wave;

const MAX_BYTES: usize = 64;

/// What one transfer moves.
#[derive(Clone, Copy)]
struct Element {
    bytes: usize,
    is_signed: bool,
    /// It involves only the half of a register that starts at this bit.
    half: Option<u32>,
}

impl Element {
    /// From `dwordx2`, `sbyte_d16_hi`, `b64` and the like.
    fn parse(text: &str) -> Option<Self> {
        let (name, half) = match text.split_once('_') {
            Some((name, "d16")) => (name, Some(0)),
            Some((name, "d16_hi")) => (name, Some(16)),
            _ => (text, None),
        };
        let (bytes, is_signed) = match name {
            "byte" | "ubyte" | "sbyte" => (1, name == "sbyte"),
            "short" | "ushort" | "sshort" => (2, name == "sshort"),
            "dword" => (4, false),
            _ => match name.strip_prefix("dwordx") {
                Some(count) => (4 * count.parse::<usize>().ok().filter(|count| (2..=16).contains(count))?, false),
                None => Type::parse(name).map(|ty| (ty.bits as usize / 8, ty.kind == Kind::Signed))?,
            },
        };
        Some(Self { bytes, is_signed, half })
    }

    fn words(self) -> usize {
        self.bytes.div_ceil(4)
    }

    /// A register's new value, from the bytes that were loaded for it.
    fn merge(self, old: u32, loaded: u32) -> u32 {
        let bits = 8 * self.bytes.min(4) as u32;
        let value = if self.is_signed { Type::signed(bits).value(loaded.into()) as u32 } else { loaded };
        self.half.map_or(value, |shift| old & !(0xffff << shift) | (value & 0xffff) << shift)
    }
}

#[derive(Clone, Copy)]
enum Action {
    Load,
    Store,
    Atomic(Atomic),
}

pub(super) struct Access {
    action: Action,
    element: Element,
    address: Address,
    /// The constant offset of each transfer: `ds_read2` and `ds_write2` make two.
    offsets: Vec<i64>,
    destination: Option<Registers>,
    /// What each transfer stores, or an atomic's operands.
    data: Vec<Registers>,
    queue: Queue,
}

impl Access {
    pub(super) fn decode(unit: &str, name: &str, syntax: &mut Syntax<'_>, generation: Generation) -> Option<Self> {
        let is_coherent = syntax.flag("glc");
        syntax.flag("slc");
        let access = match unit {
            "s" => Self::scalar(name, syntax, generation)?,
            "ds" => Self::lds(name, syntax)?,
            _ => Self::vector(unit, name, syntax, is_coherent)?,
        };
        let (words, transfers) = (access.element.words(), access.offsets.len());
        let fits = |registers: Registers, count| registers.count() >= count && registers.is_vector() == (unit != "s");
        let all_fit = access.destination.is_none_or(|destination| fits(destination, words * transfers))
            && access.data.iter().all(|&data| fits(data, words));
        all_fit.then_some(access)
    }

    fn scalar(name: &str, syntax: &mut Syntax<'_>, generation: Generation) -> Option<Self> {
        let (kind, element) = name.split_once("load_").filter(|(kind, _)| matches!(*kind, "" | "buffer_"))?;
        let (address, offset) = Address::scalar(syntax, !kind.is_empty(), generation)?;
        Some(Self {
            action: Action::Load,
            element: Element::parse(element)?,
            address,
            offsets: vec![offset],
            destination: Some(syntax.registers(0)?),
            data: Vec::new(),
            queue: Queue::Scalar,
        })
    }

    fn lds(name: &str, syntax: &mut Syntax<'_>) -> Option<Self> {
        let (verb, rest) = name.split_once('_')?;
        let (rest, returns) = rest.strip_prefix("rtn_").map_or((rest, verb.starts_with("read")), |rest| (rest, true));
        let element = Element::parse(rest)?;
        let (plain_verb, offsets) = match verb.split_once('2') {
            Some((plain @ ("read" | "write"), stride @ ("" | "st64"))) => {
                let stride = element.bytes as i64 * if stride.is_empty() { 1 } else { 64 };
                let mut offset = |name| syntax.number_or(name, 0)?.checked_mul(stride);
                (plain, vec![offset("offset0")?, offset("offset1")?])
            }
            _ => (verb, vec![syntax.number_or("offset", 0)?]),
        };
        let (action, data) = match plain_verb {
            "read" => (Action::Load, 0),
            "write" => (Action::Store, offsets.len()),
            _ => Atomic::lds(verb, Type::parse(rest)?).map(|atomic| (Action::Atomic(atomic), atomic.arity))?,
        };
        let at = usize::from(returns);
        Some(Self {
            action,
            element,
            address: Address::Lds(syntax.source(at, Type::U32)?),
            offsets,
            destination: if returns { Some(syntax.registers(0)?) } else { None },
            data: (1..=data).map(|index| syntax.registers(at + index)).collect::<Option<_>>()?,
            queue: Queue::Lds,
        })
    }

    /// A buffer, flat, global or scratch instruction. An atomic returns the old value if it is marked `glc`.
    fn vector(unit: &str, name: &str, syntax: &mut Syntax<'_>, is_coherent: bool) -> Option<Self> {
        let (action, element, returns, operands) = match name.split_once('_')? {
            ("load", element) => (Action::Load, Element::parse(element)?, true, 0),
            ("store", element) => (Action::Store, Element::parse(element)?, false, 1),
            ("atomic", name) => {
                let atomic = Atomic::global(name)?;
                let element = Element { bytes: atomic.ty.bits as usize / 8, is_signed: false, half: None };
                (Action::Atomic(atomic), element, is_coherent, atomic.arity)
            }
            _ => return None,
        };
        let at = usize::from(returns);
        let scalar_part = || syntax.source(at + 1 + operands.min(1), Type::U64);
        let (address, data_at) = match unit {
            "buffer" => (Address::buffer(syntax)?, 0),
            "flat" => (Address::Flat(syntax.source(at, Type::U64)?), at + 1),
            "global" => (Address::Global(syntax.source(at, Type::U64)?, scalar_part()?), at + 1),
            "scratch" => (Address::Scratch(syntax.source(at, Type::U32)?, scalar_part()?), at + 1),
            _ => return None,
        };
        let words = element.words();
        let data = (0..operands).map(|index| {
            let all = syntax.registers(data_at).filter(|all| all.count() == words * operands)?;
            Some(Registers::new(all.first() + words * index, words))
        });
        Some(Self {
            action,
            element,
            address,
            data: data.collect::<Option<_>>()?,
            destination: if returns { Some(syntax.registers(0)?) } else { None },
            offsets: vec![syntax.number_or("offset", 0)?],
            queue: Queue::Vector,
        })
    }

    pub(super) fn destination(&self) -> Option<Registers> {
        self.destination
    }

    /// Whether its first operand is a destination, and not also data.
    pub(super) fn only_writes_destination(&self) -> bool {
        self.destination.is_some() && (self.data.is_empty() || !matches!(self.address, Address::Buffer(_)))
    }

    pub(super) fn execute(&self, wave: &mut Wave, memory: &mut Memory<'_>, processor: Processor) -> Result<(), Fault> {
        let (mut reaches_lds, mut reaches_others) = (false, false);
        let mut run = |wave: &mut Wave, lane| {
            // The result may overwrite the address, so both transfers find their places first.
            let mut places = [None; 2];
            for (place, &offset) in places.iter_mut().zip(&self.offsets) {
                *place = self.address.place(wave, lane, offset, processor.generation)?;
            }
            let is_lds = places[0].is_some_and(|place| place.memory == LOCAL);
            (reaches_lds, reaches_others) = (reaches_lds || is_lds, reaches_others || !is_lds);
            (0..self.offsets.len()).try_for_each(|index| {
                let place = places[index].map(|place| self.aligned(place, processor)).transpose()?;
                self.transfer(wave, memory, lane, index, place)
            })
        };
        if self.queue == Queue::Scalar {
            run(wave, 0)?;
        } else {
            wave.active_lanes().try_for_each(|lane| run(wave, lane))?;
        }
        // A flat access counts in the queues of the memories that it reaches.
        let queues = [reaches_lds.then_some(Queue::Lds), (reaches_others || !reaches_lds).then_some(self.queue)];
        for queue in queues.into_iter().flatten() {
            // Loads into one register may overlap only if they finish in order.
            let in_order = Some(queue).filter(|_| queue != Queue::Scalar);
            self.destination.map_or(Ok(()), |destination| check_loaded(wave, destination, in_order))?;
        }
        queues.into_iter().flatten().for_each(|queue| wave.counters.issue(queue, self.destination));
        if processor.generation == Generation::SouthernIslands && self.queue == Queue::Vector && !self.data.is_empty() {
            let data = Registers::new(self.data[0].first(), self.element.words() * self.data.len());
            wave.counters.issue(Queue::StoreData, Some(data));
        }
        Ok(())
    }

    /// Scalar loads ignore the low bits of an address. For the others it must be aligned, unless the driver allows any.
    fn aligned(&self, place: Place, processor: Processor) -> Result<Place, Fault> {
        if self.queue == Queue::Scalar {
            return Ok(Place { address: place.address & !3, ..place });
        }
        let since = if place.memory == GLOBAL { Generation::SeaIslands } else { Generation::Gfx9 };
        let natural = self.element.bytes.next_power_of_two();
        let alignment = match self.action {
            Action::Atomic(_) => natural,
            _ if processor.unaligned_access && processor.generation >= since => 1,
            _ if self.queue == Queue::Lds => natural,
            _ => natural.min(4),
        };
        if place.address.is_multiple_of(alignment as u64) {
            return Ok(place);
        }
        Err(Fault::Rule(format!("accessed the {place}, which is not aligned to {alignment} bytes")))
    }

    /// Beyond the end of a buffer there is no place: loads give zero, and stores do nothing.
    fn transfer(
        &self,
        wave: &mut Wave,
        memory: &mut Memory<'_>,
        lane: usize,
        index: usize,
        place: Option<Place>,
    ) -> Result<(), Fault> {
        let (size, words) = (self.element.bytes, self.element.words());
        let mut buffer = [0; MAX_BYTES];
        match (self.action, place) {
            (_, None) => {}
            (Action::Load, Some(place)) => memory.load(place, &mut buffer[..size])?,
            (Action::Store, Some(place)) => {
                for (bytes, register) in buffer.as_chunks_mut().0.iter_mut().zip(self.data[index].range()) {
                    *bytes = (wave.word(register, lane) >> self.element.half.unwrap_or(0)).to_le_bytes();
                }
                memory.store(place, &buffer[..size])?;
            }
            (Action::Atomic(atomic), Some(place)) => {
                memory.load(place, &mut buffer[..size])?;
                let old = u64::from_le_bytes(buffer.as_chunks().0[0]);
                let data = [0, atomic.arity - 1].map(|index| wave.get(self.data[index], lane));
                memory.store(place, &atomic.apply(wave.mode, old, data).to_le_bytes()[..size])?;
            }
        }
        let registers = self.destination.into_iter().flat_map(Registers::range).skip(index * words).take(words);
        for (register, &bytes) in registers.zip(buffer.as_chunks().0) {
            wave.set_word(register, lane, self.element.merge(wave.word(register, lane), u32::from_le_bytes(bytes)));
        }
        Ok(())
    }
}
