//! Global memory, LDS and each item's scratch memory.

use std::fmt;
use std::ops::Range;

use litdiff_oracle::contract::{Fault, Region};
use rustc_hash::FxHashMap;

use super::asm::Image;
use super::layout::*;

const PAGE: usize = 256;
/// A compiler may widen a load from a constant or from the kernel's arguments.
const PADDING: u64 = 64;

/// A byte of some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub(super) memory: u32,
    pub(super) item: u32,
    pub(super) address: u64,
}

impl Place {
    pub(super) fn global(address: u64) -> Self {
        Self { memory: GLOBAL, item: 0, address }
    }

    pub(super) fn local(address: u32) -> Self {
        Self { memory: LOCAL, item: 0, address: address.into() }
    }

    pub(super) fn private(item: usize, address: u32) -> Self {
        Self { memory: PRIVATE, item: item as u32, address: address.into() }
    }

    /// Where a flat address leads an item.
    pub(super) fn flat(item: usize, address: u64) -> Self {
        match address >> 32 << 32 {
            SHARED_APERTURE => Self::local(address as u32),
            PRIVATE_APERTURE => Self::private(item, address as u32),
            _ => Self::global(address),
        }
    }

    /// Where a pointer of the IR leads an item.
    pub(super) fn of_pointer(space: u32, item: usize, address: u64) -> Self {
        match space {
            LOCAL => Self::local(address as u32),
            PRIVATE => Self::private(item, address as u32),
            _ => Self::flat(item, address),
        }
    }

    fn of_region(region: &Region) -> Self {
        Self { memory: region.memory, item: region.item, address: region.address }
    }

    pub(super) fn plus(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.memory {
            LOCAL => "LDS",
            PRIVATE => "scratch",
            _ => "global",
        };
        write!(f, "{name} address {:#x}", self.address)
    }
}

/// All memories of one trial. A page comes into being when it is first touched.
pub(super) struct Memory<'a> {
    image: &'a Image<'a>,
    seed: u64,
    pages: FxHashMap<Place, Box<[u8; PAGE]>>,
    /// The trial's regions in order, with the end of each. Neighbours are joined.
    regions: Vec<(Place, u64)>,
    read_only: Vec<Range<u64>>,
    /// Stores below these addresses are the code's own business.
    pub(super) lds_bytes: u64,
    pub(super) scratch_bytes: u64,
}

impl<'a> Memory<'a> {
    pub(super) fn new(image: &'a Image<'a>, regions: &[Region], seed: u64) -> Self {
        let mut spans: Vec<_> = regions
            .iter()
            .map(|region| (Place::of_region(region), region.address + region.bytes.len() as u64))
            .collect();
        spans.sort_unstable();
        spans.dedup_by(|next, last| {
            let adjacent = next.0 == Place { address: last.1, ..last.0 };
            last.1 = if adjacent { next.1 } else { last.1 };
            adjacent
        });
        let mut memory = Self {
            image,
            seed,
            pages: FxHashMap::default(),
            regions: spans,
            read_only: Vec::new(),
            lds_bytes: LDS_END,
            scratch_bytes: STACK_END,
        };
        memory.provide(GOT, &image.got);
        regions.iter().for_each(|region| memory.set(Place::of_region(region), &region.bytes));
        memory
    }

    /// Adds global memory that the code may only read.
    pub(super) fn provide(&mut self, address: u64, bytes: &[u8]) {
        self.read_only.push(address..address + bytes.len() as u64 + PADDING);
        self.set(Place::global(address), bytes);
    }

    /// What a region holds now.
    pub(super) fn contents(&mut self, region: &Region) -> Vec<u8> {
        self.bytes(Place::of_region(region), region.bytes.len())
    }

    /// A load by the code. Hardware gives it any LDS or scratch address without complaint.
    pub(super) fn load(&mut self, place: Place, bytes: &mut [u8]) -> Result<(), Fault> {
        let is_provided = || self.read_only.iter().any(|range| covers(range, place.address, bytes.len()));
        if place.memory == GLOBAL && !is_provided() && !self.is_writable(place, bytes.len()) {
            return Err(Fault::Crash(format!("a load of {} bytes from the {place}", bytes.len())));
        }
        self.get(place, bytes);
        Ok(())
    }

    /// A store by the code.
    pub(super) fn store(&mut self, place: Place, bytes: &[u8]) -> Result<(), Fault> {
        if !self.is_writable(place, bytes.len()) {
            return Err(Fault::Crash(format!("a store of {} bytes to the {place}", bytes.len())));
        }
        self.set(place, bytes);
        Ok(())
    }

    fn is_writable(&self, place: Place, length: usize) -> bool {
        let within = |range: Range<u64>| covers(&range, place.address, length);
        let last_before = self.regions[..self.regions.partition_point(|(start, _)| *start <= place)].last();
        last_before.is_some_and(|&(start, end)| {
            (start.memory, start.item) == (place.memory, place.item) && within(start.address..end)
        }) || match place.memory {
            LOCAL => within(0..self.lds_bytes) || within(LINKED_LDS..1 << 31),
            PRIVATE => within(0..self.scratch_bytes),
            _ => {
                within(DATA..DATA + self.image.data.len() as u64 + PADDING)
                    || within(EXTERNALS..self.image.externals_end)
            }
        }
    }

    pub(super) fn bytes(&mut self, place: Place, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.get(place, &mut bytes);
        bytes
    }

    pub(super) fn get(&mut self, place: Place, bytes: &mut [u8]) {
        self.for_each_page(place, bytes.len(), |page, range| bytes[range].copy_from_slice(page));
    }

    pub(super) fn set(&mut self, place: Place, bytes: &[u8]) {
        self.for_each_page(place, bytes.len(), |page, range| page.copy_from_slice(&bytes[range]));
    }

    /// Visits each page's share of `length` bytes, along with its position among them.
    fn for_each_page(&mut self, place: Place, length: usize, mut visit: impl FnMut(&mut [u8], Range<usize>)) {
        let mut done = 0;
        while done < length {
            let address = place.address.wrapping_add(done as u64);
            let offset = address as usize % PAGE;
            let count = (PAGE - offset).min(length - done);
            visit(
                &mut self.page(Place { address: address - offset as u64, ..place })[offset..][..count],
                done..done + count,
            );
            done += count;
        }
    }

    fn page(&mut self, start: Place) -> &mut [u8; PAGE] {
        self.pages.entry(start).or_insert_with(|| {
            let mut page = Box::new([0; PAGE]);
            fastrand::Rng::with_seed(self.seed ^ start.address ^ u64::from(start.item) << 48).fill(&mut page[..]);
            if let Some(data) = self.image.data.get(start.address.wrapping_sub(DATA) as usize..) {
                let count = data.len().min(PAGE);
                page[..count].copy_from_slice(&data[..count]);
            }
            page
        })
    }
}

fn covers(range: &Range<u64>, address: u64, length: usize) -> bool {
    range.start <= address && address.saturating_add(length as u64) <= range.end
}
