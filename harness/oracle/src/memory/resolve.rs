//! From a pointer to the place that it reaches.

use litdiff_ir::{Align, EntityRef, GlobalId};

use super::{CHUNK, Memory, Place, Zone};
use crate::Stop;
use crate::contract::Space;
use crate::value::{Lane, ObjectId, Tag};

const OUT_OF_BOUNDS: Stop = Stop::Undefined("an access outside any object");

impl Memory<'_> {
    /// Checks an access of `size` bytes through a pointer of address space `space`.
    pub(crate) fn resolve(&self, pointer: &Lane, space: u32, size: u64, align: u64) -> Result<Place, Stop> {
        if let Tag::Hidden(object) = pointer.tag {
            return self.resolve_hidden(object, pointer.bits.saturated(), size, align);
        }
        let address = pointer.known().ok_or(Stop::Undefined("an access through an undefined pointer"))?.saturated();
        let (space, address) = self.concrete(self.scene.space(space)?, address);
        let within = |start: u64, len: u64| {
            address.checked_sub(start).filter(|offset| offset.checked_add(size).is_some_and(|end| end <= len))
        };
        let in_variable = |id: GlobalId| {
            let (global, symbol) = (&self.scene.context.module.globals[id], self.scene.setup.symbols.get(&id)?);
            global.as_variable()?;
            self.scene.space(global.address_space).ok().filter(|own| own.memory == space.memory)?;
            Some(Place { zone: Zone::Object(id.index() as ObjectId), offset: within(symbol.address, symbol.size)? })
        };
        let in_buffers = || {
            let (buffers, margin) = (&space.buffers, 2 * CHUNK as u64);
            within(buffers.start + margin, (buffers.end - buffers.start).saturating_sub(2 * margin))?;
            let item = if space.per_item { self.item as u32 } else { 0 };
            Some(Place { zone: Zone::Buffers { memory: space.memory, item }, offset: address })
        };
        let in_preset = || {
            let mut regions = (0..).zip(&self.scene.setup.preset).filter(|(_, region)| region.memory == space.memory);
            regions.find_map(|(index, region)| {
                Some(Place { zone: Zone::Preset(index), offset: within(region.address, region.bytes.len() as u64)? })
            })
        };
        let place = match pointer.tag {
            Tag::Within(object) => in_variable(GlobalId::new(object as usize)),
            _ => in_buffers()
                .or_else(in_preset)
                .or_else(|| self.scene.context.module.globals.keys().find_map(in_variable)),
        };
        match place.ok_or(OUT_OF_BOUNDS)? {
            place if address.is_multiple_of(align) => Ok(place),
            _ => Err(Stop::Misaligned { address, align }),
        }
    }

    /// The space that a generic pointer falls in, and the address there.
    fn concrete<'s>(&'s self, space: &'s Space, address: u64) -> (&'s Space, u64) {
        let mut windows = self.scene.setup.spaces.iter().filter(|other| space.number == 0 && other.memory != 0);
        let inside = |other: &'s Space| {
            Some((other, address.checked_sub(other.generic_base).filter(|offset| offset >> 32 == 0)?))
                .filter(|_| other.generic_base != 0)
        };
        windows.find_map(inside).unwrap_or((space, address))
    }

    fn resolve_hidden(&self, object: ObjectId, offset: u64, size: u64, align: u64) -> Result<Place, Stop> {
        let context = self.scene.context;
        let (len, own_align) = match (self.allocation(object), self.variable(object)) {
            (Some(allocation), _) if allocation.live => (allocation.size, allocation.align),
            (_, Some((id, variable))) => {
                let natural = context.layouts.abi_align(variable.ty);
                (
                    context.layouts.alloc_size(variable.ty),
                    Align::bytes(context.module.globals[id].align.unwrap_or(natural)),
                )
            }
            _ => return Err(OUT_OF_BOUNDS),
        };
        if offset.checked_add(size).is_none_or(|end| end > len) {
            Err(OUT_OF_BOUNDS)
        } else if own_align < align || !offset.is_multiple_of(align) {
            Err(Stop::Undefined("a misaligned access"))
        } else {
            Ok(Place { zone: Zone::Object(object), offset })
        }
    }
}
