//! What a kernel asks of the hardware and the driver.

use litdiff_ir::AttrSet;
use rustc_hash::FxHashMap;

use crate::gcn::isa::Mode;
use crate::gcn::processor::{Generation, Processor};

const COMPUTE_PGM_RSRC1: u32 = 0xb848;
const COMPUTE_PGM_RSRC2: u32 = 0xb84c;
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;

/// What the driver puts in the first scalar registers.
#[derive(Clone, Copy, Debug)]
pub(in crate::gcn) enum UserInput {
    ScratchDescriptor,
    DispatchPacket,
    Queue,
    Arguments,
    DispatchId,
    FlatScratch,
    ScratchSize,
}

#[derive(Clone, Debug)]
pub(in crate::gcn) struct Descriptor {
    pub(in crate::gcn) inputs: Vec<UserInput>,
    /// The ids and the scratch offset follow this many registers.
    pub(in crate::gcn) user_sgprs: u32,
    pub(in crate::gcn) group_ids: [bool; 3],
    pub(in crate::gcn) group_info: bool,
    pub(in crate::gcn) scratch_offset: bool,
    /// For how many axes the item's id is in a register.
    pub(in crate::gcn) item_ids: usize,
    pub(in crate::gcn) mode: Mode,
    pub(in crate::gcn) vgprs: u32,
    pub(in crate::gcn) lds_bytes: u64,
    /// For each lane. `None` if the stack's size is not known in advance.
    pub(in crate::gcn) scratch_bytes: Option<u64>,
}

impl Descriptor {
    /// From `.AMDGPU.config`. That counts the user registers but does not say what they hold: the attributes do.
    pub(super) fn plain(words: &[u32], processor: Processor, attributes: &AttrSet, has_arguments: bool) -> Self {
        let register = |number| words.chunks_exact(2).find(|pair| pair[0] == number).map_or(0, |pair| pair[1]);
        let (first, second) = (register(COMPUTE_PGM_RSRC1), register(COMPUTE_PGM_RSRC2));
        let wants = |attribute| !processor.legacy && attributes.string(attribute).is_none();
        let inputs = [
            (UserInput::DispatchPacket, wants("amdgpu-no-dispatch-ptr")),
            (UserInput::Queue, wants("amdgpu-no-queue-ptr")),
            (UserInput::Arguments, processor.legacy || has_arguments || wants("amdgpu-no-implicitarg-ptr")),
            (UserInput::DispatchId, wants("amdgpu-no-dispatch-id")),
            (UserInput::FlatScratch, processor.flat_scratch),
        ];
        let lds_granule = if processor.generation == Generation::SouthernIslands { 256 } else { 512 };
        Self {
            inputs: inputs.into_iter().filter_map(|(input, wanted)| wanted.then_some(input)).collect(),
            user_sgprs: second >> 1 & 31,
            group_ids: [7, 8, 9].map(|bit| second >> bit & 1 != 0),
            group_info: second >> 10 & 1 != 0,
            scratch_offset: second & 1 != 0,
            item_ids: (second >> 11 & 3) as usize + 1,
            mode: Mode::new(first >> 12 & 0xff, first >> 21 & 1 != 0, first >> 23 & 1 != 0),
            vgprs: 4 * ((first & 63) + 1),
            lds_bytes: u64::from(second >> 15 & 0x1ff) * lds_granule,
            scratch_bytes: Some(u64::from(register(COMPUTE_TMPRING_SIZE) >> 12) * 16),
        }
    }

    /// From the `.amdhsa_` directives, with their defaults.
    pub(super) fn hsa(settings: &FxHashMap<&str, u32>) -> Self {
        let get = |name: &str, default| settings.get(name).copied().unwrap_or(default);
        let known = [
            (UserInput::ScratchDescriptor, "user_sgpr_private_segment_buffer", 4),
            (UserInput::DispatchPacket, "user_sgpr_dispatch_ptr", 2),
            (UserInput::Queue, "user_sgpr_queue_ptr", 2),
            (UserInput::Arguments, "user_sgpr_kernarg_segment_ptr", 2),
            (UserInput::DispatchId, "user_sgpr_dispatch_id", 2),
            (UserInput::FlatScratch, "user_sgpr_flat_scratch_init", 2),
            (UserInput::ScratchSize, "user_sgpr_private_segment_size", 1),
        ];
        let enabled = known.into_iter().filter(|(_, name, _)| get(name, 0) != 0);
        let float_mode = get("float_round_mode_32", 0)
            | get("float_round_mode_16_64", 0) << 2
            | get("float_denorm_mode_32", 0) << 4
            | get("float_denorm_mode_16_64", 3) << 6;
        Self {
            inputs: enabled.clone().map(|(input, ..)| input).collect(),
            user_sgprs: get("user_sgpr_count", enabled.map(|(.., count)| count).sum()).min(31),
            group_ids: [
                get("system_sgpr_workgroup_id_x", 1) != 0,
                get("system_sgpr_workgroup_id_y", 0) != 0,
                get("system_sgpr_workgroup_id_z", 0) != 0,
            ],
            group_info: get("system_sgpr_workgroup_info", 0) != 0,
            scratch_offset: get("system_sgpr_private_segment_wavefront_offset", 0) != 0,
            item_ids: get("system_vgpr_workitem_id", 0) as usize + 1,
            mode: Mode::new(float_mode, get("dx10_clamp", 1) != 0, get("ieee_mode", 1) != 0),
            vgprs: get("next_free_vgpr", 256).clamp(1, 256).next_multiple_of(4),
            lds_bytes: get("group_segment_fixed_size", 0).into(),
            scratch_bytes: (get("uses_dynamic_stack", 0) == 0).then(|| get("private_segment_fixed_size", 0).into()),
        }
    }
}
