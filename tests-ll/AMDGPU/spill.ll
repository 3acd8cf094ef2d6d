; RUN: llc -mtriple=amdgcn -mcpu=tahiti -verify-machineinstrs < %s | FileCheck %s

; Scalar registers that do not fit wait in the lanes of a vector register.
; CHECK-LABEL: {{^}}scalars:
; CHECK: v_writelane_b32 [[LANES:v[0-9]+]], s{{[0-9]+}}, 0
; CHECK: v_readlane_b32 s{{[0-9]+}}, [[LANES]], 0
define amdgpu_kernel void @scalars(ptr addrspace(1) %result, <128 x i32> %values) {
  %next = add <128 x i32> %values, splat (i32 1)
  store <128 x i32> %next, ptr addrspace(1) %result
  ret void
}
