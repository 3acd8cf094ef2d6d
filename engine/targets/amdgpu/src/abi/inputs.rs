//! What the driver puts in a kernel's registers, and what calls pass on without arguments for it.

use std::ops::Range;

use litdiff_codegen::dag::{Builder, Extension, Value};
use litdiff_codegen::mir::Unit;
use litdiff_codegen::{Source, Ty};
use litdiff_ir::AttrSet;

use super::argument;
use crate::Subtarget;
use crate::attributes::max_group_size;
use crate::processor::{Generation, Processor};
use crate::registers::{sgpr, vgpr};

/// A function gets the three ids of an item in one register, with so many bits for each.
const ITEM_ID_BITS: u32 = 10;
const PACKED_ITEM_IDS: u32 = 31;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    Dispatch,
    Queue,
    ImplicitArguments,
    DispatchId,
    Group(u32),
    /// Only LLVM's own functions read it. Ours give it no meaning, but pass it on.
    LdsKernel,
    Item(u32),
}

/// Each with the attribute that says it is not needed, its intrinsic, and its scalar registers in a call.
const INPUTS: [(Input, &str, &str, Range<u32>); 11] = [
    (Input::Dispatch, "amdgpu-no-dispatch-ptr", "llvm.amdgcn.dispatch.ptr", 4..6),
    (Input::Queue, "amdgpu-no-queue-ptr", "llvm.amdgcn.queue.ptr", 6..8),
    (Input::ImplicitArguments, "amdgpu-no-implicitarg-ptr", "llvm.amdgcn.implicitarg.ptr", 8..10),
    (Input::DispatchId, "amdgpu-no-dispatch-id", "llvm.amdgcn.dispatch.id", 10..12),
    (Input::Group(0), "amdgpu-no-workgroup-id-x", "llvm.amdgcn.workgroup.id.x", 12..13),
    (Input::Group(1), "amdgpu-no-workgroup-id-y", "llvm.amdgcn.workgroup.id.y", 13..14),
    (Input::Group(2), "amdgpu-no-workgroup-id-z", "llvm.amdgcn.workgroup.id.z", 14..15),
    (Input::LdsKernel, "amdgpu-no-lds-kernel-id", "", 15..16),
    (Input::Item(0), "amdgpu-no-workitem-id-x", "llvm.amdgcn.workitem.id.x", 0..0),
    (Input::Item(1), "amdgpu-no-workitem-id-y", "llvm.amdgcn.workitem.id.y", 0..0),
    (Input::Item(2), "amdgpu-no-workitem-id-z", "llvm.amdgcn.workitem.id.z", 0..0),
];

impl Input {
    pub(crate) fn of_intrinsic(name: &str) -> Option<Input> {
        INPUTS.iter().find(|row| row.2 == name).map(|row| row.0)
    }

    /// Those through which the queue and the apertures are found, in one version of code objects or another.
    pub(crate) const FOR_QUEUE: [Input; 2] = [Input::Queue, Input::ImplicitArguments];

    /// The inputs that an intrinsic's lowering may read.
    pub(crate) fn read_by(name: &str) -> impl Iterator<Item = Input> {
        let needs_queue =
            matches!(name, "llvm.trap" | "llvm.ubsantrap" | "llvm.amdgcn.is.shared" | "llvm.amdgcn.is.private")
                || name.starts_with("llvm.memmove");
        Input::FOR_QUEUE.into_iter().filter(move |_| needs_queue).chain(Input::of_intrinsic(name))
    }

    /// Those that a function with these attributes may need.
    pub(crate) fn allowed(attributes: &AttrSet) -> impl Iterator<Item = Input> {
        INPUTS.iter().filter(|row| attributes.string(row.1).is_none()).map(|row| row.0)
    }

    pub(super) fn sgprs(self) -> Range<u32> {
        INPUTS.iter().find(|row| row.0 == self).map_or(0..0, |row| row.3.clone())
    }
}

/// The first scalar register of each thing that a kernel starts with, if it asks for that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Preloaded {
    pub(crate) dispatch: Option<u32>,
    pub(crate) queue: Option<u32>,
    pub(crate) arguments: Option<u32>,
    pub(crate) dispatch_id: Option<u32>,
    pub(crate) flat_scratch: Option<u32>,
    /// How many the driver sets. The hardware sets those that follow.
    pub(crate) user_sgprs: u32,
    pub(crate) groups: [Option<u32>; 3],
    /// Only a kernel with scratch memory asks for this one, which is the last.
    pub(crate) wave_offset: u32,
    /// How many vector registers hold ids of the item.
    pub(crate) item_axes: u32,
}

impl Preloaded {
    pub(crate) fn new(source: Source<'_>, processor: Processor) -> Preloaded {
        let (attributes, is_legacy) = (source.attributes(), processor.is_legacy);
        let wants = |input| Input::allowed(attributes).any(|allowed| allowed == input);
        let has_arguments = source.function.params.iter().any(|param| source.layouts.alloc_size(param.ty) > 0);
        let has_flat = processor.is_hsa && processor.generation >= Generation::Ci;
        let by_driver = [
            wants(Input::Dispatch) && !is_legacy,
            wants(Input::Queue) && !is_legacy,
            has_arguments || is_legacy || wants(Input::ImplicitArguments),
            wants(Input::DispatchId) && !is_legacy,
            has_flat && attributes.string("amdgpu-no-flat-scratch-init").is_none(),
        ];
        // HSA's first four hold the descriptor of scratch memory.
        let mut next = if processor.is_hsa { 4 } else { 0 };
        let take = |next: &mut u32, count, is_wanted: bool| is_wanted.then(|| std::mem::replace(next, *next + count));
        let [dispatch, queue, arguments, dispatch_id, flat_scratch] =
            by_driver.map(|wanted| take(&mut next, 2, wanted));
        let user_sgprs = next;
        let groups = [0, 1, 2].map(|axis| take(&mut next, 1, axis == 0 || wants(Input::Group(axis))));
        let item_axes = (1..3).rfind(|&axis| wants(Input::Item(axis))).unwrap_or(0) + 1;
        Preloaded {
            dispatch,
            queue,
            arguments,
            dispatch_id,
            flat_scratch,
            user_sgprs,
            groups,
            wave_offset: next,
            item_axes,
        }
    }
}

pub(super) fn pair<'b>(b: &'b Builder<'b>, first: u32) -> Value<'b> {
    argument(b, sgpr(first)).join(argument(b, sgpr(first + 1)))
}

impl Subtarget<'_> {
    /// It is undefined if the function's attributes say that it is not needed.
    pub(crate) fn input<'b>(&self, b: &'b Builder<'b>, input: Input) -> Value<'b> {
        let (preloaded, attributes) = (&self.preloaded, self.source.attributes());
        let ty = if input.sgprs().len() == 2 { Ty::I64 } else { Ty::I32 };
        let first = match input {
            // Every kernel has these two.
            Input::Group(0) if self.processor.is_kernel => preloaded.groups[0],
            _ if (input != Input::Item(0) || !self.processor.is_kernel)
                && !Input::allowed(attributes).any(|allowed| allowed == input) =>
            {
                None
            }
            Input::Item(axis) => {
                let bits = max_group_size(attributes).next_power_of_two().ilog2().max(1);
                return match self.processor.is_kernel {
                    true => argument(b, vgpr(axis)).assume_extended(Extension::Zero, bits),
                    false => argument(b, vgpr(PACKED_ITEM_IDS)).lshr(ITEM_ID_BITS * axis) & ((1 << ITEM_ID_BITS) - 1),
                };
            }
            _ if !self.processor.is_kernel => Some(input.sgprs().start),
            Input::Dispatch => preloaded.dispatch,
            Input::Queue => preloaded.queue,
            Input::DispatchId => preloaded.dispatch_id,
            Input::Group(axis) => preloaded.groups[axis as usize],
            Input::ImplicitArguments => return self.argument_pointer(b) + self.segment().implicit_start,
            Input::LdsKernel => None,
        };
        first.map_or(b.undef(ty), |first| if ty == Ty::I64 { pair(b, first) } else { argument(b, sgpr(first)) })
    }

    /// The registers and their values for a callee that needs these inputs.
    pub(super) fn passed_inputs<'b>(&self, b: &'b Builder<'b>, needed: &[Input]) -> Vec<(Unit, Value<'b>)> {
        let (mut passed, mut ids) = (Vec::new(), None);
        for &input in needed {
            match (input, self.input(b, input)) {
                (_, value) if value.is_undef() => {}
                (Input::Item(_), _) if !self.processor.is_kernel => ids = Some(argument(b, vgpr(PACKED_ITEM_IDS))),
                (Input::Item(axis), id) => ids = Some(id.shl(ITEM_ID_BITS * axis) | ids.unwrap_or(id.like(0))),
                (_, value) if value.ty() == Ty::I32 => passed.push((sgpr(input.sgprs().start), value)),
                (_, value) => passed.extend(input.sgprs().map(sgpr).zip(<[_; 2]>::from(value.halves()))),
            }
        }
        passed.extend(ids.map(|ids| (vgpr(PACKED_ITEM_IDS), ids)));
        passed
    }
}
