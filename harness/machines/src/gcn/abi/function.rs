//! Calls a function, and checks what it leaves behind.

use litdiff_ir::{AttrSet, Layouts};
use litdiff_oracle::contract::{Fault, Kind, Leaf, Signature, Trial};

use super::bits;
use super::convention::{Location, Passing, Plan, check_extension, decode, encode, preserves_sgpr, preserves_vgpr};
use crate::Skip;
use crate::gcn::counters::Queue;
use crate::gcn::isa::{Mode, Registers, SGPRS, check_loaded};
use crate::gcn::layout::*;
use crate::gcn::memory::{Memory, Place};
use crate::gcn::processor::Processor;
use crate::gcn::wave::Wave;

pub(super) const RETURN_ADDRESS: Registers = Registers::new(30, 2);
const STACK_POINTER: usize = 32;
const ITEM_ID: usize = 31;
/// Memory for a result that is too large for registers. It is above any frame that a test is likely to have.
const RESULT: u32 = STACK_END as u32 - 0x4000;

/// Each implicit input's registers, and the attribute that frees them for `inreg` arguments.
const IMPLICIT: [(&str, Registers); 8] = [
    ("amdgpu-no-dispatch-ptr", Registers::new(4, 2)),
    ("amdgpu-no-queue-ptr", Registers::new(6, 2)),
    ("amdgpu-no-implicitarg-ptr", Registers::new(8, 2)),
    ("amdgpu-no-dispatch-id", Registers::new(10, 2)),
    ("amdgpu-no-workgroup-id-x", Registers::new(12, 1)),
    ("amdgpu-no-workgroup-id-y", Registers::new(13, 1)),
    ("amdgpu-no-workgroup-id-z", Registers::new(14, 1)),
    ("amdgpu-no-lds-kernel-id", Registers::new(15, 1)),
];

/// The caller of the function under test.
pub(in crate::gcn) struct Caller<'a> {
    layouts: &'a Layouts,
    processor: Processor,
    plan: Plan,
    mode: Mode,
}

/// The registers at a function's entry.
pub(in crate::gcn) struct Saved {
    sgprs: [u32; SGPRS],
    vgprs: Vec<[u32; LANES]>,
    exec: u64,
}

/// The stack pointer, as an address in one lane's scratch memory.
pub(super) fn stack_pointer(wave: &Wave, processor: Processor) -> u32 {
    wave.sgprs[STACK_POINTER] / stack_scale(processor)
}

fn stack_scale(processor: Processor) -> u32 {
    if processor.flat_scratch { 1 } else { LANES as u32 }
}

/// The mode that a function's attributes tell it to expect.
fn mode(attributes: &AttrSet) -> Mode {
    let denormals = |text: &str| {
        let (results, inputs) = text.split_once(',').unwrap_or((text, text));
        let keeps = |mode| u32::from(matches!(mode, "ieee" | "dynamic"));
        keeps(results) << 1 | keeps(inputs)
    };
    let others = attributes.string("denormal-fp-math").map_or(3, denormals);
    let single = attributes.string("denormal-fp-math-f32").map_or(others, denormals);
    let is_on = |name| attributes.string(name) != Some("false");
    Mode::new(others << 6 | single << 4, is_on("amdgpu-dx10-clamp"), is_on("amdgpu-ieee"))
}

impl<'a> Caller<'a> {
    pub(in crate::gcn) fn new(
        signature: &Signature,
        attributes: &AttrSet,
        layouts: &'a Layouts,
        processor: Processor,
    ) -> Result<Self, Skip> {
        let is_free = |number: &usize| {
            IMPLICIT.iter().all(|(name, taken)| !taken.range().contains(number) || attributes.string(name).is_some())
        };
        let sgprs = (if processor.flat_scratch { 0 } else { 4 }..RETURN_ADDRESS.first()).filter(is_free);
        let plan = Plan::new(signature, layouts, processor.generation, sgprs)?;
        if plan.result.is_none() && layouts.alloc_size(signature.result.ty) > STACK_END - u64::from(RESULT) {
            return Err(Skip::new("a result of more than 16 KiB"));
        }
        Ok(Self { layouts, processor, plan, mode: mode(attributes) })
    }

    pub(in crate::gcn) fn enter(
        &self,
        wave: &mut Wave,
        trial: &Trial,
        memory: &mut Memory<'_>,
        garbage: &mut fastrand::Rng,
    ) -> Saved {
        let [x, y, z] = trial.launch.group.map(u64::from);
        for ((_, registers), value) in
            IMPLICIT.into_iter().zip([DISPATCH_PACKET, QUEUE, KERNEL_ARGUMENTS, 0, x, y, z, 0])
        {
            wave.set_scalar(registers, value);
        }
        let descriptor = scratch_descriptor(SCRATCH + scratch_offset(wave.index));
        wave.sgprs[..4].copy_from_slice(&descriptor);
        wave.sgprs[STACK_POINTER] = STACK_START as u32 * stack_scale(self.processor);
        wave.set_scalar(RETURN_ADDRESS, CALLER);
        wave.mode = self.mode;
        for lane in wave.active_lanes() {
            let [x, y, z] = trial.launch.item_id(wave.item(lane));
            wave.vgprs[ITEM_ID][lane] = x | y << 10 | z << 20;
            if self.plan.result.is_none() {
                wave.vgprs[0][lane] = RESULT;
            }
            self.pass_arguments(wave, lane, trial, memory, garbage);
        }
        self.leave_arguments_loading(wave);
        Saved { sgprs: wave.sgprs, vgprs: wave.vgprs.clone(), exec: wave.exec() }
    }

    /// A caller need not wait for the loads of its arguments: the callee does.
    fn leave_arguments_loading(&self, wave: &mut Wave) {
        for passing in &self.plan.params {
            let Passing::Dwords(locations) = passing else { continue };
            for &location in locations {
                if let Location::Register(register @ SGPRS..) = location {
                    wave.counters.issue(Queue::Vector, Some(Registers::single(register)));
                }
            }
        }
    }

    fn pass_arguments(
        &self,
        wave: &mut Wave,
        lane: usize,
        trial: &Trial,
        memory: &mut Memory<'_>,
        garbage: &mut fastrand::Rng,
    ) {
        let item = wave.item(lane);
        let stack = |offset| Place::private(item, STACK_START as u32 + offset);
        for ((slot, leaves), passing) in
            trial.signature.params.iter().zip(&trial.items[item].args).zip(&self.plan.params)
        {
            match *passing {
                Passing::Dwords(ref locations) => {
                    for (&location, dword) in
                        locations.iter().zip(encode(slot, leaves, self.processor.generation, garbage))
                    {
                        match location {
                            Location::Register(register) => wave.set_word(register, lane, dword),
                            Location::Stack(offset) => memory.set(stack(offset), &dword.to_le_bytes()),
                        }
                    }
                }
                Passing::Copy { offset, size } => {
                    let space = if let Kind::Pointer(space) = slot.leaves[0].kind { space } else { PRIVATE };
                    let object = memory.bytes(Place::of_pointer(space, item, leaves[0][0].to_u64().unwrap_or(0)), size);
                    memory.set(stack(offset), &object);
                }
            }
        }
    }

    /// Each lane's result, if the wave has returned as the convention demands.
    pub(in crate::gcn) fn leave(
        &self,
        wave: &Wave,
        saved: &Saved,
        trial: &Trial,
        memory: &mut Memory<'_>,
    ) -> Result<Vec<Vec<Leaf>>, Fault> {
        if wave.pc != CALLER {
            return Err(Fault::Crash("the wave ended instead of returning".into()));
        }
        check_loaded(wave, Registers::ALL, None)?;
        saved.compare(wave)?;
        let slot = &trial.signature.result;
        let result = |lane: usize| match self.plan.result {
            Some(count) => {
                let dwords: Vec<_> = wave.vgprs[..count].iter().map(|vgpr| vgpr[lane]).collect();
                check_extension(slot, &dwords, "its result")?;
                Ok(decode(slot, &dwords, self.processor.generation))
            }
            None => {
                let size = self.layouts.alloc_size(slot.ty) as usize;
                Ok(bits::read(&memory.bytes(Place::private(wave.item(lane), RESULT), size), &slot.leaves))
            }
        };
        wave.active_lanes().map(result).collect()
    }
}

impl Saved {
    fn compare(&self, wave: &Wave) -> Result<(), Fault> {
        let clobbered =
            |register| Err(Fault::Rule(format!("clobbered the callee-saved register {}", Registers::single(register))));
        let mut preserved = (0..SGPRS).filter(|&number| preserves_sgpr(number)).chain(Registers::EXEC.range());
        if let Some(number) = preserved.find(|&number| wave.sgprs[number] != self.sgprs[number]) {
            return clobbered(number);
        }
        // The active lanes are the first ones.
        let active = self.exec.count_ones() as usize;
        for (number, (old, new)) in self.vgprs.iter().zip(&wave.vgprs).enumerate() {
            if preserves_vgpr(number) && old != new {
                return clobbered(SGPRS + number);
            } else if old[active..] != new[active..] {
                return Err(Fault::Rule(format!("clobbered an inactive lane of v{number}")));
            }
        }
        Ok(())
    }
}
