//! What a kernel asks of the driver: HSA's descriptor, or else the words of `.AMDGPU.config`.

use std::fmt::Write;

use super::usage::{ASSUMED_STACK, Usage, symbol};
use crate::Subtarget;
use crate::processor::Generation;

const COMPUTE_PGM_RSRC1: u32 = 0xb848;
const COMPUTE_PGM_RSRC2: u32 = 0xb84c;
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;
/// These two only inform.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

pub(super) struct Descriptor<'a> {
    pub(super) target: &'a Subtarget<'a>,
    pub(super) label: &'a str,
    pub(super) usage: Usage,
    /// The counts depend on those of callees, so symbols stand for them.
    pub(super) has_callees: bool,
}

impl Descriptor<'_> {
    pub(super) fn count(&self, name: &str, own: u32) -> String {
        if self.has_callees { symbol(self.label, name) } else { own.to_string() }
    }

    fn assumed_stack(&self) -> String {
        if !self.has_callees {
            return self.usage.assumed_stack().to_string();
        }
        let [stack, is_unbounded] = ["private_seg_size", "has_dyn_sized_stack"].map(|name| symbol(self.label, name));
        format!("{stack}+({is_unbounded}*{ASSUMED_STACK})")
    }

    pub(super) fn float_mode(&self) -> u32 {
        let mode = self.target.processor.mode;
        mode.other_denormals << 6 | mode.single_denormals << 4
    }

    pub(super) fn config(&self) -> String {
        let (Subtarget { processor, preloaded, .. }, usage, scratch) =
            (self.target, self.usage, self.target.scratch.get());
        let mode =
            self.float_mode() << 12 | u32::from(processor.mode.dx10_clamp) << 21 | u32::from(processor.mode.ieee) << 23;
        let extra = processor.extra_sgprs(usage.uses_vcc, usage.uses_flat_scratch);
        let (resources, ring) = if self.has_callees {
            let [vgprs, sgprs] = ["num_vgpr", "numbered_sgpr"].map(|name| symbol(self.label, name));
            let sgprs = processor.fixed_sgprs().map_or(format!("{sgprs}+{extra}"), |fixed| fixed.to_string());
            (format!("{mode}|(({vgprs}-1)/4)|((({sgprs}-1)/8)<<6)"), format!("(({}+15)/16)<<12", self.assumed_stack()))
        } else {
            let sgprs = processor.fixed_sgprs().unwrap_or(usage.sgprs + extra);
            (
                (mode | ((usage.vgprs - 1) / 4) | ((sgprs - 1) / 8) << 6).to_string(),
                (usage.assumed_stack().div_ceil(16) << 12).to_string(),
            )
        };
        let groups = preloaded.groups.iter().rfold(0, |bits, id| 2 * bits + u32::from(id.is_some()));
        let lds = self.target.lds_bytes().div_ceil(if processor.generation == Generation::Si { 256 } else { 512 });
        let inputs = u32::from(scratch.is_used)
            | preloaded.user_sgprs << 1
            | groups << 7
            | (preloaded.item_axes - 1) << 11
            | lds << 15;
        let words = [
            (COMPUTE_PGM_RSRC1, resources),
            (COMPUTE_PGM_RSRC2, inputs.to_string()),
            (COMPUTE_TMPRING_SIZE, ring),
            (SPILLED_SGPRS, scratch.spilled_sgprs.to_string()),
            (SPILLED_VGPRS, scratch.spilled_vgprs.to_string()),
        ];
        let section = "\t.section\t.AMDGPU.config,\"\",@progbits\n".to_owned();
        words
            .into_iter()
            .fold(section, |text, (register, value)| format!("{text}\t.long\t{register}\n\t.long\t{value}\n"))
    }

    pub(super) fn hsa(&self) -> String {
        let (Subtarget { processor, preloaded, .. }, usage) = (self.target, self.usage);
        let mut text =
            format!("\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6, 0x0\n\t.amdhsa_kernel {}\n", self.label);
        let mut set = |name: &str, value: &dyn std::fmt::Display| _ = writeln!(text, "\t\t.amdhsa_{name} {value}");
        let flag = |register: Option<u32>| u32::from(register.is_some());
        set("group_segment_fixed_size", &self.target.lds_bytes());
        let says_dynamic = self.target.object_version >= 5;
        let stack = if says_dynamic { self.count("private_seg_size", usage.stack) } else { self.assumed_stack() };
        set("private_segment_fixed_size", &stack);
        set("kernarg_size", &super::metadata::argument_bytes(self.target));
        set("user_sgpr_count", &preloaded.user_sgprs);
        set("user_sgpr_private_segment_buffer", &1);
        set("user_sgpr_dispatch_ptr", &flag(preloaded.dispatch));
        set("user_sgpr_queue_ptr", &flag(preloaded.queue));
        set("user_sgpr_kernarg_segment_ptr", &flag(preloaded.arguments));
        set("user_sgpr_dispatch_id", &flag(preloaded.dispatch_id));
        set("user_sgpr_flat_scratch_init", &flag(preloaded.flat_scratch));
        set("user_sgpr_private_segment_size", &0);
        if says_dynamic {
            set("uses_dynamic_stack", &self.count("has_dyn_sized_stack", usage.is_unbounded.into()));
        }
        set("system_sgpr_private_segment_wavefront_offset", &u32::from(self.target.scratch.get().is_used));
        ["x", "y", "z"]
            .iter()
            .zip(preloaded.groups)
            .for_each(|(axis, id)| set(&format!("system_sgpr_workgroup_id_{axis}"), &flag(id)));
        set("system_sgpr_workgroup_info", &0);
        set("system_vgpr_workitem_id", &(preloaded.item_axes - 1));
        set("next_free_vgpr", &self.count("num_vgpr", usage.vgprs));
        set("next_free_sgpr", &self.count("numbered_sgpr", usage.sgprs));
        set("reserve_vcc", &u32::from(usage.uses_vcc));
        if processor.generation > Generation::Si {
            set("reserve_flat_scratch", &u32::from(usage.uses_flat_scratch));
        }
        set("float_round_mode_32", &0);
        set("float_round_mode_16_64", &0);
        set("float_denorm_mode_32", &processor.mode.single_denormals);
        set("float_denorm_mode_16_64", &processor.mode.other_denormals);
        set("dx10_clamp", &u32::from(processor.mode.dx10_clamp));
        set("ieee_mode", &u32::from(processor.mode.ieee));
        if processor.generation == Generation::Gfx9 {
            set("fp16_overflow", &0);
        }
        for name in [
            "fp_ieee_invalid_op",
            "fp_denorm_src",
            "fp_ieee_div_zero",
            "fp_ieee_overflow",
            "fp_ieee_underflow",
            "fp_ieee_inexact",
            "int_div_zero",
        ] {
            set(&format!("exception_{name}"), &0);
        }
        text + "\t.end_amdhsa_kernel\n"
    }
}
