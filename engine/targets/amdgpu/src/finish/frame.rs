//! The layout of the frame, and the registers that it needs.
//!
//! From the bottom up, a frame has the caller's arguments, the saved vector registers, the spilled ones, and the
//! objects. The arguments of its calls lie above it. Scalar registers are saved and spilled in the lanes of vector ones.

use std::collections::BTreeMap;

use litdiff_codegen::Unsupported;
use litdiff_codegen::dag::{Base, StackObject, Symbol};
use litdiff_codegen::mir::{Function, Operand, Slot, Unit, UnitSet};

use super::Scratch;
use crate::Subtarget;
use crate::attributes::max_vgprs;
use crate::merge::memory_of;
use crate::registers::*;
use crate::space::PRIVATE;

/// What the field for a wave's scratch memory can hold, for each lane.
const MAX_BYTES: u64 = (1 << 17) - 16;
/// An instruction holds offsets below this.
pub(super) const NEAR: u32 = 1 << 12;
/// Where a kernel without HSA keeps the descriptor of scratch memory, if it finds no lower place. Callees preserve it.
const SPARE_DESCRIPTOR: u32 = 84;

/// A function that calls needs vector registers that its callees preserve, and the last of this many are such.
fn vgpr_limit(function: &Function, target: &Subtarget<'_>) -> u32 {
    let limit = max_vgprs(target.source.attributes());
    if function.makes_calls() || !target.processor.is_kernel { (limit / 16 * 16).max(48) } else { limit.max(12) }
}

pub(crate) fn reserved(function: &Function, target: &Subtarget<'_>) -> UnitSet {
    let (processor, limit) = (target.processor, vgpr_limit(function, target));
    let descriptor = if processor.is_kernel && !processor.is_hsa { SPARE_DESCRIPTOR } else { SCRATCH_DESCRIPTOR };
    let pointers = match processor.is_kernel {
        true if builds_on_frame(function) => STACK_POINTER..STACK_POINTER + 1,
        true => 0..0,
        false => RETURN_ADDRESS..FRAME_POINTER + 1,
    };
    let scalars = (descriptor..descriptor + 4).chain(pointers).chain(processor.max_sgprs()..SGPRS).map(sgpr);
    // One is for far offsets, and the others for as many scalar registers as could be spilled, within reason.
    let scalar_units: u32 =
        function.vregs.values().filter(|&&class| !is_vector_class(class)).map(|&class| u32::from(units(class))).sum();
    let spare = 2 + (scalar_units / LANES).min(limit / 8 - 1).min(6);
    UnitSet::of(&scalars.chain((limit - spare..VGPRS).map(vgpr)).collect::<Vec<_>>())
}

/// A place for one scalar register.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub(super) register: Unit,
    pub(super) index: u32,
}

#[derive(Default)]
pub(super) struct Frame {
    pub(super) scratch: Scratch,
    /// A multiple of the stack's alignment.
    pub(super) size: u32,
    /// The stack pointer must point above it.
    pub(super) is_covered: bool,
    /// The first of the registers with the descriptor.
    pub(super) descriptor: u32,
    /// The register that points to the frame. A kernel's is at 0.
    pub(super) base: Option<Unit>,
    /// The vector register that takes far offsets.
    pub(super) spare: Option<Unit>,
    /// Vector registers with their offsets: those whose active lanes are saved, and those of which all are.
    pub(super) saved: Vec<(Unit, u32)>,
    pub(super) saved_whole: Vec<(Unit, u32)>,
    pub(super) saved_scalars: Vec<(Unit, Lane)>,
    /// The offset of a vector slot, or the number of a scalar one's first lane.
    slots: BTreeMap<Slot, u32>,
    lane_registers: Vec<Unit>,
    objects: BTreeMap<u32, u32>,
}

impl Frame {
    pub(super) fn new(function: &Function, target: &Subtarget<'_>) -> Result<Frame, Unsupported> {
        let (processor, makes_calls) = (target.processor, function.makes_calls());
        let is_covered = builds_on_frame(function);
        let mut frame = Frame { is_covered, ..Frame::default() };
        frame.base = (!processor.is_kernel).then(|| sgpr(if is_covered { FRAME_POINTER } else { STACK_POINTER }));
        let registers: Vec<Unit> = (0..SGPRS).map(sgpr).chain((0..VGPRS).map(vgpr)).collect();
        let mut to_save = if processor.is_kernel { Vec::new() } else { function.written(&registers) };
        to_save.retain(|&unit| is_callee_saved(unit));
        if !processor.is_kernel {
            to_save.extend(
                (RETURN_ADDRESS..STACK_POINTER)
                    .filter(|_| makes_calls)
                    .chain(is_covered.then_some(FRAME_POINTER))
                    .map(sgpr),
            );
        }
        let (vectors, scalars): (Vec<_>, Vec<_>) = to_save.into_iter().partition(|&unit| is_vgpr(unit));

        let operands = || function.insts().flat_map(|inst| &inst.operands);
        let slots =
            operands().filter_map(|operand| if let Operand::Slot(slot, _) = *operand { Some((slot, 0)) } else { None });
        frame.slots = slots.collect();
        let mut lanes = scalars.len() as u32;
        for (&slot, first) in frame.slots.iter_mut().filter(|(slot, _)| !is_vector_class(function.slots[**slot])) {
            *first = lanes;
            lanes += u32::from(units(function.slots[slot]));
        }
        let taken = UnitSet::of(&touched(function).collect::<Vec<_>>());
        let is_free = |&unit: &Unit| !taken.contains(unit) && (!makes_calls || is_callee_saved(unit));
        let mut free = (0..vgpr_limit(function, target)).map(vgpr).filter(is_free);
        let too_many = || Unsupported(format!("spilling {lanes} scalar registers"));
        frame.lane_registers =
            (0..lanes.div_ceil(LANES)).map(|_| free.next().ok_or_else(too_many)).collect::<Result<_, _>>()?;
        frame.saved_scalars = scalars.into_iter().zip(0..).map(|(unit, number)| (unit, frame.lane(number))).collect();
        frame.scratch.spilled_sgprs = lanes;

        let mut end = frame.lay_out(function, target, &vectors, None)?;
        let outgoing = function
            .annex
            .stack
            .iter()
            .map(|object| if let StackObject::Outgoing { size } = *object { size } else { 0 });
        let outgoing = outgoing.max().unwrap_or(0);
        let is_far = |symbol: Symbol| symbol.is_on_stack() && frame.place(function, symbol).1 >= NEAR;
        if end >= NEAR || operands().filter_map(Operand::symbol).any(is_far) {
            frame.spare = Some(free.next().ok_or_else(too_many)?);
            end = frame.lay_out(function, target, &vectors, frame.spare)?;
        }
        frame.size = end.next_multiple_of(STACK_ALIGN);
        frame.scratch.bytes = if is_covered { frame.size + outgoing } else { end };

        let is_private = |inst| memory_of(inst).is_some_and(|memory| memory.address_space == PRIVATE);
        frame.scratch.is_used = is_covered || end > 0 || function.insts().any(is_private);
        frame.scratch.is_flat = frame.scratch.is_used
            && target.may_reach_scratch
            && (!processor.is_kernel || target.preloaded.flat_scratch.is_some());
        if processor.is_kernel && !processor.is_hsa {
            let above = used(function, sgpr(0), SGPRS).max(target.preloaded.wave_offset + 1).next_multiple_of(4);
            frame.descriptor = (above..SPARE_DESCRIPTOR)
                .step_by(4)
                .find(|&first| !is_covered || first > FRAME_POINTER && is_callee_saved(sgpr(first)))
                .unwrap_or(SPARE_DESCRIPTOR);
        }
        Ok(frame)
    }

    /// Gives the end of the last object.
    fn lay_out(
        &mut self,
        function: &Function,
        target: &Subtarget<'_>,
        saved: &[Unit],
        spare: Option<Unit>,
    ) -> Result<u32, Unsupported> {
        let mut end = u64::from(target.incoming_bytes()?);
        let mut allocate = |size: u32, align: u32| {
            let start = end.next_multiple_of(align.into());
            end = start + u64::from(size);
            start as u32
        };
        let whole = self.lane_registers.iter().copied().chain(spare.filter(|&spare| is_callee_saved(spare)));
        self.saved_whole = whole.filter(|_| self.base.is_some()).map(|unit| (unit, allocate(4, 4))).collect();
        if self.saved_whole.last().is_some_and(|&(_, offset)| offset >= NEAR) {
            return Err(Unsupported("saving registers above 4 KiB of arguments".into()));
        }
        self.saved = saved.iter().map(|&unit| (unit, allocate(4, 4))).collect();
        self.scratch.spilled_vgprs = 0;
        for (&slot, offset) in self.slots.iter_mut().filter(|(slot, _)| is_vector_class(function.slots[**slot])) {
            let dwords = u32::from(units(function.slots[slot]));
            *offset = allocate(4 * dwords, 4);
            self.scratch.spilled_vgprs += dwords;
        }
        let named = function.insts().flat_map(|inst| &inst.operands).filter_map(Operand::symbol).filter_map(|symbol| {
            match symbol.base {
                Base::Stack(index) if let StackObject::Local { size, align } = function.annex.stack[index as usize] => {
                    Some((size, index, align))
                }
                _ => None,
            }
        });
        // The small ones come first, where short offsets reach them.
        let named: std::collections::BTreeSet<_> = named.collect();
        self.objects = named.into_iter().map(|(size, index, align)| (index, allocate(size, align))).collect();
        if end > MAX_BYTES {
            Err(Unsupported(format!("a stack frame of {end} bytes")))
        } else {
            Ok(end.next_multiple_of(4) as u32)
        }
    }

    fn lane(&self, number: u32) -> Lane {
        Lane { register: self.lane_registers[(number / LANES) as usize], index: number % LANES }
    }

    pub(super) fn scalar_slot(&self, slot: Slot, part: u8) -> Lane {
        self.lane(self.slots[&slot] + u32::from(part))
    }

    pub(super) fn vector_slot(&self, slot: Slot, part: u8) -> u32 {
        self.slots[&slot] + 4 * u32::from(part)
    }

    /// The register that a symbol in the frame counts from, and its offset.
    pub(super) fn place(&self, function: &Function, symbol: Symbol) -> (Option<Unit>, u32) {
        let (base, start) = match symbol.base {
            Base::Stack(index) if matches!(function.annex.stack[index as usize], StackObject::Outgoing { .. }) => {
                (Some(sgpr(STACK_POINTER)), 0)
            }
            Base::Stack(index) => (self.base, self.objects.get(&index).copied().unwrap_or(0)),
            _ => (None, 0),
        };
        (base, start.wrapping_add_signed(symbol.offset))
    }
}
