; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=tahiti < %s | FileCheck %s --check-prefixes=CHECK,SI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=bonaire < %s | FileCheck %s --check-prefixes=CHECK,CI
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s --check-prefixes=CHECK,VI
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s --check-prefixes=CHECK,GFX9

; SI has 8 bits for dwords, CI a literal too, and the later ones count bytes.
; CHECK-LABEL: {{^}}scalar_offset:
; SI: s_movk_i32 [[OFFSET:s[0-9]+]], 0x1000
; SI: s_load_dword s{{[0-9]+}}, s[{{.*}}], [[OFFSET]]
; CI: s_load_dword s{{[0-9]+}}, s[{{.*}}], 0x400
; VI: s_load_dword s{{[0-9]+}}, s[{{.*}}], 0x1000
define amdgpu_kernel void @scalar_offset(ptr addrspace(1) %result, ptr addrspace(4) %table) {
  %place = getelementptr i32, ptr addrspace(4) %table, i32 1024
  %word = load i32, ptr addrspace(4) %place
  store i32 %word, ptr addrspace(1) %result
  ret void
}

; The scalar cache would not see the store.
; CHECK-LABEL: {{^}}load_after_store:
; CHECK: _store_dword
; CHECK-NOT: s_load
; CHECK: {{buffer|flat|global}}_load_dword
define amdgpu_kernel void @load_after_store(ptr addrspace(1) %first, ptr addrspace(1) %second) {
  store i32 1, ptr addrspace(1) %first
  %word = load i32, ptr addrspace(1) %second
  %next = add i32 %word, 1
  store i32 %next, ptr addrspace(1) %second
  ret void
}

; CHECK-LABEL: {{^}}neighbours:
; SI: buffer_load_dwordx2 {{.*}} addr64 offset:12
; VI: flat_load_dword
; GFX9: global_load_dwordx2 v[{{.*}}], v0, s[{{.*}}] offset:12
define amdgpu_kernel void @neighbours(ptr addrspace(1) %words, ptr addrspace(1) noalias %sums) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %third = add i32 %id, 3
  %fourth = add i32 %id, 4
  %p = getelementptr i32, ptr addrspace(1) %words, i32 %third
  %q = getelementptr i32, ptr addrspace(1) %words, i32 %fourth
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %sum = add i32 %x, %y
  %to = getelementptr i32, ptr addrspace(1) %sums, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: {{^}}padded:
; CHECK: _load_dwordx2
; CHECK-NOT: _load_
define <3 x i16> @padded(ptr addrspace(1) %place) {
  %r = load <3 x i16>, ptr addrspace(1) %place, align 8
  ret <3 x i16> %r
}

; CHECK-LABEL: {{^}}unaligned:
; SI-COUNT-4: buffer_load_ubyte
; GFX9: global_load_dword
define i32 @unaligned(ptr addrspace(1) %place) {
  %r = load i32, ptr addrspace(1) %place, align 1
  ret i32 %r
}

; CHECK-LABEL: {{^}}two_places_in_lds:
; SI: s_mov_b32 m0, -1
; GFX9-NOT: m0
; CHECK: ds_read2_b32 {{.*}} offset0:2 offset1:9
; CHECK: ds_write2st64_b32 {{.*}} offset1:4
define amdgpu_kernel void @two_places_in_lds(ptr addrspace(3) %words) {
  %p = getelementptr i32, ptr addrspace(3) %words, i32 2
  %q = getelementptr i32, ptr addrspace(3) %words, i32 9
  %far = getelementptr i32, ptr addrspace(3) %words, i32 256
  %x = load i32, ptr addrspace(3) %p
  %y = load i32, ptr addrspace(3) %q
  store i32 %y, ptr addrspace(3) %words
  store i32 %x, ptr addrspace(3) %far
  ret void
}

; SI checks the base alone against the bounds, so one that may be negative takes no offset.
; CHECK-LABEL: {{^}}unknown_base:
; SI: ds_read_b32 v0, v0{{$}}
; CI: ds_read_b32 v0, v0 offset:8
define i32 @unknown_base(ptr addrspace(3) %words) {
  %place = getelementptr i32, ptr addrspace(3) %words, i32 2
  %r = load i32, ptr addrspace(3) %place
  ret i32 %r
}

; CHECK-LABEL: {{^}}private_array:
; CHECK: buffer_load_dword {{.*}} offen
; CHECK: ScratchSize: 16
define amdgpu_kernel void @private_array(ptr addrspace(1) %result, <4 x i32> %values, i2 %index) {
  %array = alloca <4 x i32>, addrspace(5)
  store <4 x i32> %values, ptr addrspace(5) %array
  %wide = zext i2 %index to i32
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %wide
  %word = load i32, ptr addrspace(5) %place
  store i32 %word, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}exchange:
; CHECK: _atomic_cmpswap_x2 {{.*}} glc
; CHECK: buffer_wbinvl1
define i64 @exchange(ptr addrspace(1) %place, i64 %expected, i64 %new) {
  %both = cmpxchg ptr addrspace(1) %place, i64 %expected, i64 %new acquire acquire
  %r = extractvalue { i64, i1 } %both, 0
  ret i64 %r
}

; CHECK-LABEL: {{^}}updates_in_lds:
; CHECK: ds_max_rtn_i32
; CHECK: ds_inc_u32
define i32 @updates_in_lds(ptr addrspace(3) %place, i32 %x) {
  %r = atomicrmw max ptr addrspace(3) %place, i32 %x monotonic
  atomicrmw uinc_wrap ptr addrspace(3) %place, i32 %x monotonic
  ret i32 %r
}

; CHECK-LABEL: {{^}}update_of_a_byte:
; CHECK: _atomic_cmpswap
; CHECK: s_cbranch_exec
define i8 @update_of_a_byte(ptr addrspace(1) %place, i8 %x) {
  %r = atomicrmw nand ptr addrspace(1) %place, i8 %x seq_cst
  ret i8 %r
}

; A memory instruction must not read a scalar register within five states after the vector unit wrote it.
; CHECK-LABEL: {{^}}hazard:
; GFX9: v_readfirstlane_b32
; GFX9: s_nop
; GFX9-NEXT: global_load_dword
define i32 @hazard(i32 %low, i32 %high, i32 %index) {
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %low)
  %b = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %high)
  %half = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = insertelement <2 x i32> %half, i32 %b, i32 1
  %address = bitcast <2 x i32> %both to i64
  %place = inttoptr i64 %address to ptr addrspace(1)
  %r = load i32, ptr addrspace(1) %place
  ret i32 %r
}
