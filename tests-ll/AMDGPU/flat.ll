; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=bonaire < %s | FileCheck %s --check-prefixes=CHECK,CI
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s --check-prefixes=CHECK,VI
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s --check-prefixes=CHECK,GFX9

; CHECK-LABEL: {{^}}through_lds:
; VI: s_load_dword s{{[0-9]+}}, s[8:9], 0xc4
; GFX9: src_shared_base
; CHECK: v_cmp_ne_u32_e32 vcc, -1, v0
; CHECK: flat_load_dword
; CHECK: s_waitcnt vmcnt(0) lgkmcnt(0)
define i32 @through_lds(ptr addrspace(3) %place) {
  %flat = addrspacecast ptr addrspace(3) %place to ptr
  %r = load i32, ptr %flat
  ret i32 %r
}

; CHECK-LABEL: {{^}}through_scratch:
; CI: s_lshr_b32 flat_scratch_hi
; GFX9: s_addc_u32 flat_scratch_hi
; CHECK: flat_store_dword
; CHECK: .amdhsa_user_sgpr_flat_scratch_init 1
define amdgpu_kernel void @through_scratch(ptr addrspace(1) %result, i32 %x) {
  %own = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  store i32 %x, ptr %flat
  %back = load i32, ptr addrspace(5) %own
  store i32 %back, ptr addrspace(1) %result
  ret void
}

; With HSA, a buffer's descriptor asks for translated addresses.
; CHECK-LABEL: {{^}}in_a_buffer:
; CI: s_mov_b32 s{{[0-9]+}}, 0x100f000
; VI: s_mov_b32 s{{[0-9]+}}, 0x1100f000
define amdgpu_kernel void @in_a_buffer(ptr addrspace(1) %result) "target-features"="-flat-for-global" {
  store i32 1, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}pointers:
; CHECK-NEXT: .quad words+4
; CHECK-NEXT: .long -1
@words = addrspace(1) global [2 x i32] [i32 3, i32 4]
@pointers = addrspace(4) constant { ptr, ptr addrspace(5) } {
  ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(1) @words to ptr), i32 1),
  ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))
}
