; RUN: llc -mtriple=amdgcn -mcpu=tahiti -verify-machineinstrs < %s | FileCheck %s

; A select between the operands of its own compare is a minimum or a maximum.

; CHECK-LABEL: {{^}}uniform_strict:
; CHECK-NOT: s_cmp
; CHECK: s_min_i32
define amdgpu_kernel void @uniform_strict(ptr addrspace(1) %result, i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %least = select i1 %less, i32 %x, i32 %y
  store i32 %least, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}arms_exchanged:
; CHECK: s_max_u32 s{{[0-9]+}}, s{{[0-9]+}}, 0x3e8
define amdgpu_kernel void @arms_exchanged(ptr addrspace(1) %result, i32 %x) {
  %within = icmp ule i32 %x, 1000
  %floor = select i1 %within, i32 1000, i32 %x
  store i32 %floor, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}per_lane:
; CHECK: buffer_load_dword [[OWN:v[0-9]+]], v[{{[0-9:]+}}], s[{{[0-9:]+}}], 0 addr64
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NEXT: v_max_i32_e32 [[GREATEST:v[0-9]+]], s{{[0-9]+}}, [[OWN]]
; CHECK-NEXT: buffer_store_dword [[GREATEST]]
define amdgpu_kernel void @per_lane(ptr addrspace(1) %values, i32 %bound) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %values, i32 %id
  %own = load i32, ptr addrspace(1) %place
  %above = icmp sge i32 %own, %bound
  %greatest = select i1 %above, i32 %own, i32 %bound
  store i32 %greatest, ptr addrspace(1) %place
  ret void
}

; The lane that widening adds costs nothing.
; CHECK-LABEL: {{^}}three_lanes:
; CHECK-COUNT-3: s_min_u32
; CHECK-NOT: s_min_u32
; CHECK: s_endpgm
define amdgpu_kernel void @three_lanes(ptr addrspace(1) %result, <3 x i32> %x, <3 x i32> %y) {
  %greater = icmp ugt <3 x i32> %x, %y
  %least = select <3 x i1> %greater, <3 x i32> %y, <3 x i32> %x
  store <3 x i32> %least, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}compare_used_twice:
; CHECK-NOT: s_max
; CHECK: s_cmp_gt_i32
; CHECK-NEXT: s_cselect_b32
; CHECK-NOT: s_max
; CHECK: s_endpgm
define amdgpu_kernel void @compare_used_twice(ptr addrspace(1) %result, ptr addrspace(1) %which, i32 %x, i32 %y) {
  %greater = icmp sgt i32 %x, %y
  %greatest = select i1 %greater, i32 %x, i32 %y
  store i32 %greatest, ptr addrspace(1) %result
  store i1 %greater, ptr addrspace(1) %which
  ret void
}

; CHECK-LABEL: {{^}}other_operands:
; CHECK-NOT: s_min
; CHECK: s_cselect_b32
define amdgpu_kernel void @other_operands(ptr addrspace(1) %result, i32 %x, i32 %y, i32 %z) {
  %less = icmp slt i32 %x, %y
  %chosen = select i1 %less, i32 %x, i32 %z
  store i32 %chosen, ptr addrspace(1) %result
  ret void
}

; There is no 64-bit instruction, so the intrinsic expands.
; CHECK-LABEL: {{^}}wide:
; CHECK: v_cmp_lt_u64
; CHECK-COUNT-2: s_cselect_b32
define amdgpu_kernel void @wide(ptr addrspace(1) %result, i64 %x, i64 %y) {
  %least = call i64 @llvm.umin.i64(i64 %x, i64 %y)
  store i64 %least, ptr addrspace(1) %result
  ret void
}
