; RUN: sed s/VERSION/500/ %s | llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji | FileCheck %s --check-prefixes=CHECK,V5
; RUN: sed s/VERSION/400/ %s | llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji | FileCheck %s --check-prefixes=CHECK,V4

; CHECK: .amdgcn_target "amdgcn-amd-amdhsa--gfx803"

@shared = internal addrspace(3) global [10 x i32] poison

; CHECK-LABEL: {{^}}wide:
; CHECK: .set wide.num_vgpr, 20
; CHECK: .set wide.private_seg_size, 24
define internal <20 x i32> @wide() {
  %own = alloca [6 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %own
  ret <20 x i32> zeroinitializer
}

; The aperture of LDS lies in the queue, or from version 5 on in the implicit arguments.
; CHECK-LABEL: {{^}}kernel:
; V4: s_load_dword s{{[0-9]+}}, s[6:7], 0x40
; V5: s_load_dword s{{[0-9]+}}, s[8:9], 0xd4
; CHECK: .amdhsa_kernel kernel
; CHECK-NEXT: .amdhsa_group_segment_fixed_size 40
; V4: .amdhsa_kernarg_size 72
; V5: .amdhsa_kernarg_size 272
; CHECK: .amdhsa_next_free_vgpr kernel.num_vgpr
; CHECK: .set kernel.num_vgpr, 20
define amdgpu_kernel void @kernel(ptr addrspace(1) %result, i16 %x) !reqd_work_group_size !1 {
  %flat = addrspacecast ptr addrspace(3) @shared to ptr
  store ptr %flat, ptr addrspace(1) %result
  call <20 x i32> @wide()
  ret void
}

; The counts take in those of the callee.
; CHECK-LABEL: .amdgpu_metadata
; CHECK:      - .address_space: global
; CHECK-NEXT:   .name: result
; CHECK:      - .name: x
; CHECK-NEXT:   .offset: 8
; CHECK-NEXT:   .size: 2
; CHECK-NEXT:   .value_kind: by_value
; CHECK-NEXT: - .offset: 16
; V4:           .value_kind: hidden_global_offset_x
; V5:           .value_kind: hidden_block_count_x
; CHECK:        .value_kind: hidden_printf_buffer
; CHECK:      .private_segment_fixed_size: 24
; CHECK-NEXT: .reqd_workgroup_size:
; CHECK-NEXT:   - 32
; V4-NOT:     .uses_dynamic_stack
; V5:         .uses_dynamic_stack: false
; CHECK:      .vgpr_count: 20
; CHECK:      amdhsa.printf:
; CHECK-NEXT: - '1:1:4:it''s %d'
; CHECK:      amdhsa.version:
; CHECK-NEXT: - 1
; V4-NEXT:    - 1
; V5-NEXT:    - 2

!llvm.printf.fmts = !{!2}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 VERSION}
!1 = !{i32 32, i32 2, i32 1}
!2 = !{!"1:1:4:it's %d"}
