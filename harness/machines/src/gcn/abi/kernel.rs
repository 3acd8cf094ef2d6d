//! Starts a kernel: its arguments in memory, and the registers that its descriptor asks for.

use litdiff_ir::{Attr, Layouts};
use litdiff_oracle::contract::{Kind, LeafType, Signature, Slot, Trial};

use super::bits;
use super::convention::extend;
use crate::Skip;
use crate::gcn::asm::{Descriptor, UserInput};
use crate::gcn::layout::*;
use crate::gcn::memory::{Memory, Place};
use crate::gcn::processor::Processor;
use crate::gcn::wave::Wave;

/// Without HSA, the numbers of groups, of all items and of a group's items along each axis come first.
const GRID_BYTES: usize = 36;
const MAX_ARGUMENT_BYTES: u64 = 1 << 20;

/// The layout of a kernel's arguments.
pub(in crate::gcn) struct Arguments {
    processor: Processor,
    /// The offset and size of each.
    places: Vec<(usize, usize)>,
    /// Where the implicit arguments start.
    end: usize,
}

impl Arguments {
    pub(in crate::gcn) fn new(signature: &Signature, layouts: &Layouts, processor: Processor) -> Result<Self, Skip> {
        if !signature.result.leaves.is_empty() {
            return Err(Skip::new("a kernel that returns a value"));
        }
        let start = if processor.hsa { 0 } else { GRID_BYTES };
        let (mut places, mut end) = (Vec::new(), 0u64);
        for slot in &signature.params {
            let (size, alignment) = match slot.attrs.ty(Attr::ByRef) {
                _ if slot.attrs.has(Attr::ByVal) => return Err(Skip::new("a kernel with a `byval` argument")),
                _ if dword_argument(slot, processor).is_some() => (4, 4),
                Some(ty) => (layouts.alloc_size(ty), slot.attrs.align().unwrap_or(layouts.abi_align(ty)).bytes()),
                None => (layouts.alloc_size(slot.ty), layouts.abi_align(slot.ty).bytes()),
            };
            let offset = end.next_multiple_of(alignment);
            end = offset.saturating_add(size);
            if end > MAX_ARGUMENT_BYTES {
                return Err(Skip::new("more than 1 MiB of arguments"));
            }
            places.push((start + offset as usize, size as usize));
        }
        Ok(Self { processor, places, end: start + end.next_multiple_of(if processor.hsa { 8 } else { 4 }) as usize })
    }

    pub(in crate::gcn) fn implicit_address(&self) -> u64 {
        KERNEL_ARGUMENTS + self.end as u64
    }

    pub(in crate::gcn) fn write(&self, trial: &Trial, memory: &mut Memory<'_>, garbage: &mut fastrand::Rng) {
        let mut segment = vec![0; self.end];
        garbage.fill(&mut segment);
        if !self.processor.hsa {
            let (size, groups) = (trial.launch.size, trial.launch.groups);
            let grid = [groups, [0, 1, 2].map(|axis| size[axis] * groups[axis]), size];
            segment.splice(..GRID_BYTES, grid.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
        }
        for ((slot, leaves), &(offset, size)) in
            trial.signature.params.iter().zip(&trial.items[0].args).zip(&self.places)
        {
            let bytes = &mut segment[offset..][..size];
            if slot.attrs.has(Attr::ByRef) {
                memory.get(Place::global(leaves[0][0].to_u64().unwrap_or(0)), bytes);
            } else if let Some(bits) = dword_argument(slot, self.processor) {
                let dword = extend(bits::word(&leaves[0][0], 0), bits, &slot.attrs, garbage.u32(..));
                bytes.copy_from_slice(&dword.to_le_bytes());
            } else {
                bits::write(bytes, &slot.leaves, leaves);
            }
        }
        memory.provide(KERNEL_ARGUMENTS, &segment);
    }
}

/// The width of a narrow scalar that takes a whole dword.
fn dword_argument(slot: &Slot, processor: Processor) -> Option<u32> {
    match slot.leaves[..] {
        [LeafType { kind: Kind::Int | Kind::Float(_), lane_bits: bits @ ..32, vector: false, .. }]
            if processor.legacy =>
        {
            Some(bits)
        }
        _ => None,
    }
}

pub(in crate::gcn) fn enter(wave: &mut Wave, descriptor: &Descriptor, trial: &Trial) {
    let pair = |value: u64| vec![value as u32, (value >> 32) as u32];
    let user = descriptor.inputs.iter().flat_map(|input| match input {
        UserInput::ScratchDescriptor => scratch_descriptor(SCRATCH).into(),
        UserInput::DispatchPacket => pair(DISPATCH_PACKET),
        UserInput::Queue => pair(QUEUE),
        UserInput::Arguments => pair(KERNEL_ARGUMENTS),
        UserInput::DispatchId => pair(0),
        UserInput::FlatScratch => pair(SCRATCH),
        UserInput::ScratchSize => vec![descriptor.scratch_bytes.unwrap_or(STACK_END) as u32],
    });
    let waves = trial.launch.items().div_ceil(LANES) as u32;
    // A kernel without a stack may still be given a private pointer. llc then reads the offset without asking for it.
    let has_scratch_offset = descriptor.scratch_offset || descriptor.scratch_bytes == Some(0);
    let system = (descriptor.group_ids.into_iter().zip(trial.launch.group))
        .chain([(descriptor.group_info, u32::from(wave.index == 0) << 31 | waves)])
        .chain([(has_scratch_offset, scratch_offset(wave.index) as u32)])
        .filter_map(|(wanted, value)| wanted.then_some(value));
    let (user_sgprs, system_sgprs) = wave.sgprs.split_at_mut(descriptor.user_sgprs as usize);
    user_sgprs.iter_mut().zip(user).chain(system_sgprs.iter_mut().zip(system)).for_each(|(sgpr, value)| *sgpr = value);

    for lane in wave.active_lanes() {
        for (axis, id) in trial.launch.item_id(wave.item(lane)).into_iter().enumerate().take(descriptor.item_ids) {
            wave.vgprs[axis][lane] = id;
        }
    }
    wave.mode = descriptor.mode;
}
