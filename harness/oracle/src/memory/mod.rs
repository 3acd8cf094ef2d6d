//! Memory, kept in small chunks that come into being when a run touches them.

mod races;
mod resolve;

use std::collections::hash_map::Entry;
use std::ops::Range;

use litdiff_ir::{EntityRef, GlobalId, Variable};
use races::Races;
pub(crate) use races::Touch;
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::contract::Region;
use crate::inputs::{Random, Recipe};
use crate::scene::Scene;
use crate::value::ObjectId;
use crate::value::bytes::Byte;

/// Also the margin around a buffer.
const CHUNK: usize = 64;
/// What a run may allocate on the stack, which must fit every machine's.
const MAX_STACK_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Zone {
    /// The buffers of one memory. Offsets are addresses.
    Buffers {
        memory: u32,
        item: u32,
    },
    Object(ObjectId),
    /// One of the machine's read-only regions.
    Preset(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) zone: Zone,
    pub(crate) offset: u64,
}

impl Place {
    pub(crate) fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// The chunks that `len` bytes from here lie in, each with its range and the number of bytes before it.
    fn pieces(self, len: usize) -> impl Iterator<Item = (Place, Range<usize>, usize)> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let (at, before) = (self.offset + done as u64, done);
            let start = at as usize % CHUNK;
            let count = (len - done).min(CHUNK - start);
            done += count;
            (count > 0).then_some((Place { offset: at - start as u64, ..self }, start..start + count, before))
        })
    }
}

struct Chunk {
    initial: [u8; CHUNK],
    bytes: [Byte; CHUNK],
    /// The bytes whose initial value nothing has depended on yet.
    fresh: u64,
    written: u64,
}

fn mask(range: &Range<usize>) -> u64 {
    u64::MAX >> (CHUNK - range.len()) << range.start
}

struct Allocation {
    size: u64,
    align: u64,
    live: bool,
}

/// The final contents of a region, as far as the IR specifies them.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub(crate) start: Place,
    pub(crate) values: Vec<u8>,
    pub(crate) open: Vec<u8>,
}

pub(crate) struct Memory<'a> {
    scene: &'a Scene<'a>,
    recipe: &'a Recipe,
    chunks: FxHashMap<Place, Box<Chunk>>,
    stack: Vec<Allocation>,
    stack_bytes: u64,
    /// The chunks that have been made, and not yet counted as work.
    uncounted: u64,
    /// The work item that is running.
    pub(crate) item: usize,
    /// Present if there are several items.
    pub(crate) races: Option<Races>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(scene: &'a Scene<'a>, recipe: &'a Recipe, items: usize) -> Self {
        let races = (items > 1).then(Races::default);
        Self {
            scene,
            recipe,
            chunks: FxHashMap::default(),
            stack: Vec::new(),
            stack_bytes: 0,
            uncounted: 0,
            item: 0,
            races,
        }
    }

    /// The work of making chunks since the last call. Each also costs the machine a region.
    pub(crate) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.uncounted) * 8
    }

    pub(crate) fn allocate(&mut self, size: u64, align: u64) -> Result<ObjectId, Stop> {
        self.stack_bytes = self.stack_bytes.saturating_add(size).saturating_add(align);
        if self.stack_bytes > MAX_STACK_BYTES {
            return Err(Stop::Unsupported("a stack of more than 4 MiB".into()));
        }
        self.stack.push(Allocation { size, align, live: true });
        Ok((self.scene.context.module.globals.len() + self.stack.len() - 1) as ObjectId)
    }

    pub(crate) fn release(&mut self, object: ObjectId) {
        let allocation = &mut self.stack[object as usize - self.scene.context.module.globals.len()];
        allocation.live = false;
        self.stack_bytes -= allocation.size + allocation.align;
    }

    /// Makes a stack allocation's contents undefined.
    pub(crate) fn forget(&mut self, object: ObjectId) {
        if let Some(allocation) = self.allocation(object) {
            for (chunk, ..) in (Place { zone: Zone::Object(object), offset: 0 }).pieces(allocation.size as usize) {
                self.chunks.remove(&chunk);
            }
        }
    }

    fn allocation(&self, object: ObjectId) -> Option<&Allocation> {
        self.stack.get((object as usize).checked_sub(self.scene.context.module.globals.len())?)
    }

    fn variable(&self, object: ObjectId) -> Option<(GlobalId, &'a Variable)> {
        let id = GlobalId::new(object as usize);
        Some((id, self.scene.context.module.globals.get(id)?.as_variable()?))
    }

    /// For a zone that is set before a trial and compared after it: its memory, item, address and size.
    fn shared(&self, zone: Zone) -> Option<(u32, u32, u64, u64)> {
        match zone {
            Zone::Buffers { memory, item } => Some((memory, item, 0, u64::MAX)),
            Zone::Object(object) => {
                let (id, variable) = self.variable(object)?;
                let symbol = self.scene.setup.symbols.get(&id)?;
                let space = self.scene.space(self.scene.context.module.globals[id].address_space).ok()?;
                let writable = !variable.constant || variable.initializer.is_none();
                writable.then_some((space.memory, 0, symbol.address, symbol.size))
            }
            Zone::Preset(_) => None,
        }
    }

    fn filler(&self, place: Place) -> [u8; CHUNK] {
        let (mut random, mut bytes) = (Random::new((self.recipe.seed, place)), [0; CHUNK]);
        bytes.chunks_mut(8).for_each(|word| word.copy_from_slice(&random.word().to_le_bytes()));
        bytes
    }

    /// What a chunk holds whatever the input, if anything.
    fn given(&self, place: Place, shared: bool) -> Result<Option<[Byte; CHUNK]>, Stop> {
        let at = |index: usize| place.offset as usize + index;
        Ok(match place.zone {
            Zone::Preset(index) => {
                let bytes = &self.scene.setup.preset[index as usize].bytes;
                Some(std::array::from_fn(|index| bytes.get(at(index)).map_or(Byte::UNDEF, |&byte| Byte::known(byte))))
            }
            Zone::Object(object)
                if let Some((_, variable)) = self.variable(object)
                    && let Some(initializer) = variable.initializer
                    && (variable.constant || shared && self.recipe.initialized) =>
            {
                let image = self.scene.image(initializer)?;
                Some(std::array::from_fn(|index| image.get(at(index)).copied().unwrap_or(Byte::known(0))))
            }
            _ => None,
        })
    }

    fn create(&self, place: Place) -> Result<Chunk, Stop> {
        let shared = self.shared(place.zone).is_some();
        let given = self.given(place, shared)?;
        if !shared {
            return Ok(Chunk {
                initial: [0; CHUNK],
                bytes: given.unwrap_or([Byte::UNDEF; CHUNK]),
                fresh: 0,
                written: 0,
            });
        }
        let (mut initial, mut fresh) = (self.filler(place), u64::MAX);
        for (index, byte) in given.iter().flatten().enumerate().filter(|(_, byte)| byte.open != 0xff) {
            initial[index] = byte.value;
            fresh &= !(1 << index);
        }
        Ok(Chunk { initial, bytes: initial.map(Byte::known), fresh, written: 0 })
    }

    fn chunk(&mut self, place: Place) -> Result<&mut Chunk, Stop> {
        let created = if self.chunks.contains_key(&place) { None } else { Some(Box::new(self.create(place)?)) };
        match (self.chunks.entry(place), created) {
            (Entry::Occupied(entry), _) => Ok(entry.into_mut()),
            (Entry::Vacant(entry), Some(chunk)) => {
                self.uncounted += 1;
                Ok(entry.insert(chunk))
            }
            (Entry::Vacant(_), None) => unreachable!("a missing chunk was created"),
        }
    }

    /// Whether these bytes can still be given any initial value. Either way they become part of the trial.
    pub(crate) fn is_fresh(&mut self, place: Place, len: usize) -> Result<bool, Stop> {
        place
            .pieces(len)
            .try_fold(true, |all, (chunk, range, _)| Ok(all & (!self.chunk(chunk)?.fresh & mask(&range) == 0)))
    }

    /// Chooses the initial value of fresh bytes.
    pub(crate) fn initialize(&mut self, place: Place, bytes: &[Byte]) -> Result<(), Stop> {
        for (chunk, range, before) in place.pieces(bytes.len()) {
            let chunk = self.chunk(chunk)?;
            for (index, byte) in range.zip(&bytes[before..]) {
                (chunk.initial[index], chunk.bytes[index]) = (byte.value, Byte::known(byte.value));
            }
        }
        Ok(())
    }

    pub(crate) fn read(&mut self, place: Place, len: usize, touch: Touch) -> Result<Vec<Byte>, Stop> {
        let mut bytes = Vec::with_capacity(len);
        for (at, range, _) in place.pieces(len) {
            self.claim(at, range.start, std::iter::repeat_n(touch, range.len()))?;
            let chunk = self.chunk(at)?;
            chunk.fresh &= !mask(&range);
            bytes.extend_from_slice(&chunk.bytes[range]);
        }
        Ok(bytes)
    }

    pub(crate) fn write(&mut self, place: Place, bytes: &[Byte], touch: Touch) -> Result<(), Stop> {
        match place.zone {
            Zone::Object(object) if self.variable(object).is_none_or(|(_, variable)| !variable.constant) => {}
            Zone::Buffers { .. } => {}
            _ => return Err(Stop::Undefined("a store to a constant")),
        }
        for (at, range, before) in place.pieces(bytes.len()) {
            let (chunk, new) = (self.chunk(at)?, &bytes[before..][..range.len()]);
            let changed = (0..new.len()).filter(|&index| chunk.bytes[range.start + index] != new[index]);
            let changed = changed.fold(0u64, |all, index| all | 1 << index);
            chunk.fresh &= !mask(&range);
            chunk.written |= mask(&range);
            chunk.bytes[range.clone()].copy_from_slice(new);
            let kind =
                |index| if touch == Touch::Write && changed >> index & 1 == 0u64 { Touch::Rewrite } else { touch };
            self.claim(at, range.start, (0..new.len()).map(kind))?;
        }
        Ok(())
    }

    /// Leaves these bytes out of the comparison.
    pub(crate) fn ignore(&mut self, place: Place, len: usize) -> Result<(), Stop> {
        for (chunk, range, _) in place.pieces(len) {
            self.chunk(chunk)?.bytes[range].fill(Byte::UNDEF);
        }
        Ok(())
    }

    fn claim(&mut self, chunk: Place, start: usize, touches: impl Iterator<Item = Touch>) -> Result<(), Stop> {
        let private = matches!(chunk.zone, Zone::Object(object) if self.allocation(object).is_some());
        match &mut self.races {
            Some(races) if !private => {
                races.claim(chunk, start, self.item as u16, touches).then_some(()).ok_or(Stop::Race)
            }
            _ => Ok(()),
        }
    }

    /// The bytes that the run stored where they are compared.
    pub(crate) fn stored(&self) -> impl Iterator<Item = Byte> {
        let shared =
            self.chunks.iter().filter(|(place, chunk)| chunk.written != 0 && self.shared(place.zone).is_some());
        shared
            .flat_map(|(_, chunk)| (0..CHUNK).filter(|index| chunk.written >> index & 1 == 1).map(|at| chunk.bytes[at]))
    }

    /// The regions of the trial, and what each must hold after it.
    pub(crate) fn regions(&self) -> (Vec<Region>, Vec<Contents>) {
        let around = |place: &Place| {
            let offsets = [place.offset.saturating_sub(CHUNK as u64), place.offset, place.offset + CHUNK as u64];
            offsets.map(|offset| Place { offset, zone: place.zone })
        };
        let mut places: Vec<Place> = self.chunks.keys().flat_map(around).collect();
        places.sort_unstable();
        places.dedup();
        let (mut regions, mut contents) = (Vec::<Region>::new(), Vec::<Contents>::new());
        for place in places {
            let Some((memory, item, base, size)) = self.shared(place.zone) else { continue };
            let len = size.saturating_sub(place.offset).min(CHUNK as u64) as usize;
            if len > 0 && contents.last().is_none_or(|last| last.start.plus(last.values.len() as u64) != place) {
                regions.push(Region { memory, item, address: base + place.offset, bytes: Vec::new() });
                contents.push(Contents { start: place, values: Vec::new(), open: Vec::new() });
            }
            let (Some(region), Some(expected)) = (regions.last_mut(), contents.last_mut()) else { continue };
            if let Some(chunk) = self.chunks.get(&place) {
                region.bytes.extend(&chunk.initial[..len]);
                expected.values.extend(chunk.bytes[..len].iter().map(|byte| byte.value & !byte.open));
                expected.open.extend(chunk.bytes[..len].iter().map(|byte| byte.open));
            } else {
                let filler = &self.filler(place)[..len];
                region.bytes.extend(filler);
                expected.values.extend(filler);
                expected.open.resize(expected.values.len(), 0);
            }
        }
        (regions, contents)
    }
}
