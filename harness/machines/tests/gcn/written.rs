//! Assembly that no compiler made, and changes to it. These need no tool.

use libtest_mimic::{Failed, Trial};
use litdiff_oracle::Verdict;

use crate::{all_agree, verify};

#[derive(Clone, Copy)]
struct Example {
    name: &'static str,
    triple: &'static str,
    cpu: &'static str,
    ir: &'static str,
    assembly: &'static str,
    /// A name, some text, its replacement, and what the verdict must then say.
    damages: &'static [(&'static str, &'static str, &'static str, &'static str)],
}

const LEGACY_KERNEL: Example = Example {
    name: "legacy_kernel",
    triple: "amdgcn",
    cpu: "SI",
    ir: "define void @clip(ptr addrspace(1) %data, i8 %limit) {
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i8, ptr addrspace(1) %data, i32 %id
           %value = load i8, ptr addrspace(1) %at
           %least = call i8 @llvm.umin.i8(i8 %value, i8 %limit)
           store i8 %least, ptr addrspace(1) %at
           ret void
         }",
    assembly: ".section .AMDGPU.config
         .long 47176
         .long 0xaf0040
         .long 47180
         .long 4
         .text
       clip:
         s_load_dwordx2 s[4:5], s[0:1], 0x9
         s_load_dword s2, s[0:1], 0xb
         s_mov_b64 s[6:7], 0
         v_mov_b32_e32 v1, 0
         s_waitcnt lgkmcnt(0)
         buffer_load_ubyte v2, v[0:1], s[4:7], 0 addr64
         s_and_b32 s2, s2, 0xff
         s_waitcnt vmcnt(0)
         v_min_u32_e32 v2, s2, v2
         buffer_store_byte v2, v[0:1], s[4:7], 0 addr64
         s_endpgm",
    damages: &[
        ("signed_load", "load_ubyte", "load_sbyte", "bytes at %data"),
        ("garbage_above_an_argument", "s_and_b32 s2, s2, 0xff", "", "bytes at %data"),
        ("wide_store", "store_byte", "store_dword", "Mismatch"),
        ("no_vector_wait", "s_waitcnt vmcnt(0)", "", "used v2 before an s_waitcnt vmcnt"),
        ("short_vector_wait", "vmcnt(0)", "vmcnt(1)", "used v2 before an s_waitcnt vmcnt"),
        ("no_scalar_wait", "s_waitcnt lgkmcnt(0)", "", "used s4 before an s_waitcnt lgkmcnt"),
        ("scalar_loads_finish_in_any_order", "lgkmcnt(0)", "lgkmcnt(1)", "used s4 before an s_waitcnt lgkmcnt"),
        ("store_data_overwritten", "s_endpgm", "v_mov_b32 v2, 0\ns_endpgm", "overwrote v2 before an s_waitcnt expcnt"),
        ("too_few_registers", "v2", "v4", "more than the 4 vector registers"),
        ("stray_load", "v1, 0", "v1, 1", "crashed: a load"),
        ("no_end", "s_endpgm", "", "where there is no code"),
        ("unknown_instruction", "v_min_u32", "v_mystery_u32", "Skipped(Skip(\"the instruction `v_mystery_u32"),
        ("unknown_modifier", "s2, v2", "s2, v2 row_shr:1", "Skipped(Skip(\"the instruction `v_min_u32"),
        ("encoded_instruction", "s_endpgm", ".long 0xbf810000", "Skipped(Skip(\"the instruction `.long"),
    ],
};

/// Two waves exchange values through LDS.
const HSA_KERNEL: Example = Example {
    name: "hsa_kernel",
    triple: "amdgcn-amd-amdhsa",
    cpu: "fiji",
    ir: "@shared = internal addrspace(3) global [128 x i32] poison
         define amdgpu_kernel void @exchange(ptr addrspace(1) %out) {
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
           store i32 %id, ptr addrspace(3) %own
           call void @llvm.amdgcn.s.barrier()
           %partner = xor i32 %id, 64
           %other = getelementptr i32, ptr addrspace(3) @shared, i32 %partner
           %value = load i32, ptr addrspace(3) %other
           %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
           store i32 %value, ptr addrspace(1) %at
           ret void
         }",
    assembly: "exchange:
         s_load_dwordx2 s[0:1], s[0:1], 0x0
         s_mov_b32 m0, -1
         v_lshlrev_b32_e32 v1, 2, v0
         ds_write_b32 v1, v0
         s_waitcnt lgkmcnt(0)
         s_barrier
         v_xor_b32_e32 v0, 0x100, v1
         ds_read_b32 v0, v0
         v_mov_b32_e32 v2, s1
         v_add_u32_e32 v1, vcc, s0, v1
         v_addc_u32_e32 v2, vcc, 0, v2, vcc
         s_waitcnt lgkmcnt(0) ; the read
         flat_store_dword v[1:2], v0
         s_endpgm
         .amdhsa_kernel exchange
           .amdhsa_group_segment_fixed_size 512
           .amdhsa_user_sgpr_kernarg_segment_ptr 1
           .amdhsa_next_free_vgpr 3
         .end_amdhsa_kernel",
    damages: &[
        ("no_barrier", "s_barrier", "", "bytes at %out"),
        ("no_lds_wait", "s_waitcnt lgkmcnt(0) ; the read", "", "used v0 before an s_waitcnt lgkmcnt"),
        ("no_lds_limit", "s_mov_b32 m0, -1", "", "beyond the limit in m0"),
        ("too_little_lds", "fixed_size 512", "fixed_size 256", "a store of 4 bytes to the LDS address 0x100"),
        ("misaligned", "0x100, v1", "0x101, v1", "not aligned to 4 bytes"),
        ("other_user_registers", "kernarg_segment_ptr", "dispatch_ptr", "crashed: a store"),
    ],
};

const FUNCTION: Example = Example {
    name: "function",
    triple: "amdgcn-amd-amdhsa",
    cpu: "gfx900",
    ir: "declare i32 @first(i32)
         declare i32 @second(i32)
         define zeroext i16 @smaller(i32 %x) {
           %y = call i32 @first(i32 %x)
           %least = call i32 @llvm.umin.i32(i32 %x, i32 %y)
           %narrow = trunc i32 %least to i16
           ret i16 %narrow
         }",
    assembly: "smaller:
         s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
         buffer_store_dword v40, off, s[0:3], s32
         v_mov_b32_e32 v40, v0
         v_mov_b32_e32 v1, s30
         v_mov_b32_e32 v2, s31
         buffer_store_dwordx2 v[1:2], off, s[0:3], s32 offset:4
         s_addk_i32 s32, 0x400
         s_getpc_b64 s[4:5]
         s_add_u32 s4, s4, first@rel32@lo+4
         s_addc_u32 s5, s5, first@rel32@hi+12
         s_swappc_b64 s[30:31], s[4:5]
         s_addk_i32 s32, 0xfc00
         buffer_load_dwordx2 v[1:2], off, s[0:3], s32 offset:4
         v_cmp_lt_u32_e32 vcc, v40, v0
         v_cndmask_b32_e32 v0, v0, v40, vcc
         buffer_load_dword v40, off, s[0:3], s32
         v_and_b32_e32 v0, 0xffff, v0
         s_waitcnt vmcnt(1)
         v_readfirstlane_b32 s30, v1
         v_readfirstlane_b32 s31, v2
         s_waitcnt vmcnt(0)
         s_setpc_b64 s[30:31]",
    damages: &[
        ("signed_compare", "v_cmp_lt_u32", "v_cmp_lt_i32", "place: \"result"),
        ("value_kept_in_a_free_register", "v40", "v39", "place: \"result"),
        ("wrong_callee", "first@", "second@", "unexpected call to second"),
        ("vector_register_not_restored", "buffer_load_dword v40", "buffer_load_dword v3", "callee-saved register v40"),
        ("stack_pointer_not_restored", "s_setpc", "s_addk_i32 s32, 0x400\ns_setpc", "callee-saved register s32"),
        ("inactive_lane", "s_setpc", "v_writelane_b32 v3, 0, 63\ns_setpc", "an inactive lane of v3"),
        ("result_not_extended", "0xffff, v0", "-1, v0", "did not extend its result"),
        ("no_wait_at_the_entry", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)", "", "used v0 before an s_waitcnt vmcnt"),
        ("load_in_flight_at_the_return", "s_waitcnt vmcnt(0)\n", "", "used v40 before an s_waitcnt vmcnt"),
        ("ends_the_wave", "s_setpc_b64 s[30:31]", "s_endpgm", "ended instead of returning"),
    ],
};

impl Example {
    fn damaged(self, text: &str, replacement: &str, saying: &str) -> Result<(), Failed> {
        assert!(self.assembly.contains(text));
        let (_, verdict) = &verify(self.triple, self.cpu, self.ir, &self.assembly.replace(text, replacement))?[0];
        let is_mismatch = matches!(verdict, Verdict::Mismatch(_));
        let verdict = format!("{verdict:?}");
        if verdict.contains(saying) && is_mismatch != saying.starts_with("Skipped") {
            Ok(())
        } else {
            Err(verdict.into())
        }
    }
}

pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    [LEGACY_KERNEL, HSA_KERNEL, FUNCTION].into_iter().flat_map(|example| {
        let Example { name, triple, cpu, ir, assembly, damages } = example;
        let intact = Trial::test(format!("{name}::intact"), move || all_agree(verify(triple, cpu, ir, assembly)?));
        let damaged = damages.iter().map(move |&(damage, text, replacement, saying)| {
            Trial::test(format!("{name}::{damage}"), move || example.damaged(text, replacement, saying))
        });
        std::iter::once(intact).chain(damaged)
    })
}
