; RUN: llc -mtriple=amdgcn -mcpu=tahiti -verify-machineinstrs < %s | FileCheck %s

; CHECK-LABEL: {{^}}count_and_add:
; CHECK: v_bcnt_u32_b32_e64 v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}
; CHECK-NOT: v_add
; CHECK: s_endpgm
define amdgpu_kernel void @count_and_add(ptr addrspace(1) %words, i32 %extra) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %word = load i32, ptr addrspace(1) %place
  %count = call i32 @llvm.ctpop.i32(i32 %word)
  %sum = add i32 %extra, %count
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: {{^}}count_a_short_and_add:
; CHECK: buffer_load_ushort [[SHORT:v[0-9]+]]
; CHECK-NOT: v_and
; CHECK: v_bcnt_u32_b32_e64 [[SUM:v[0-9]+]], [[SHORT]], 5
; CHECK-NEXT: buffer_store_short [[SUM]]
define amdgpu_kernel void @count_a_short_and_add(ptr addrspace(1) %shorts) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i16, ptr addrspace(1) %shorts, i32 %id
  %short = load i16, ptr addrspace(1) %place
  %count = call i16 @llvm.ctpop.i16(i16 %short)
  %sum = add i16 %count, 5
  store i16 %sum, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: {{^}}truncate_the_count_and_add:
; CHECK: v_bcnt_u32_b32_e32
; CHECK-NOT: v_add
; CHECK: buffer_store_short
define amdgpu_kernel void @truncate_the_count_and_add(ptr addrspace(1) %words, ptr addrspace(1) %shorts) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %place = getelementptr i16, ptr addrspace(1) %shorts, i32 %id
  %word = load i32, ptr addrspace(1) %from
  %short = load i16, ptr addrspace(1) %place
  %count = call i32 @llvm.ctpop.i32(i32 %word)
  %narrow = trunc i32 %count to i16
  %sum = add i16 %narrow, %short
  store i16 %sum, ptr addrspace(1) %place
  ret void
}

; The instruction gives 32 bits, and nothing widens them in between.
; CHECK-LABEL: {{^}}wide_operand:
; CHECK: s_bcnt1_i32_b64 [[COUNT:s[0-9]+]], s[
; CHECK-NOT: [[COUNT]]
; CHECK: v_mov_b32_e32 [[DATA:v[0-9]+]], [[COUNT]]
; CHECK-NEXT: buffer_store_dword [[DATA]]
define amdgpu_kernel void @wide_operand(ptr addrspace(1) %result, i64 %x) {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  %narrow = trunc i64 %count to i32
  store i32 %narrow, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}leading_zeros:
; CHECK: s_flbit_i32_b32 [[FOUND:s[0-9]+]]
; CHECK: s_min_u32 s{{[0-9]+}}, [[FOUND]], 32
define amdgpu_kernel void @leading_zeros(ptr addrspace(1) %result, i32 %x) {
  %count = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  store i32 %count, ptr addrspace(1) %result
  ret void
}
