; RUN: llc -mtriple=amdgcn -mcpu=tahiti -verify-machineinstrs < %s | FileCheck %s

; CHECK-LABEL: {{^}}uniform_sum:
; CHECK: s_add_u32
; CHECK: s_addc_u32
define amdgpu_kernel void @uniform_sum(ptr addrspace(1) %result, i64 %x, i64 %y) {
  %sum = add i64 %x, %y
  store i64 %sum, ptr addrspace(1) %result
  ret void
}

; The carry takes the constant bus, so the upper half of the operand moves to a vector register.
; CHECK-LABEL: {{^}}divergent_difference:
; CHECK-DAG: v_mov_b32_e32 [[HIGH:v[0-9]+]], s
; CHECK-DAG: v_subrev_i32_e32 v{{[0-9]+}}, vcc, s
; CHECK: v_subb_u32_e32 v{{[0-9]+}}, vcc, v{{[0-9]+}}, [[HIGH]], vcc
define amdgpu_kernel void @divergent_difference(ptr addrspace(1) %values, i64 %y) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i64, ptr addrspace(1) %values, i32 %id
  %x = load i64, ptr addrspace(1) %place
  %difference = sub i64 %x, %y
  store i64 %difference, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: {{^}}quotient:
; CHECK: v_rcp_iflag_f32_e32
; CHECK: v_mul_f32_e32 v{{[0-9]+}}, 0x4f7ffffe
define amdgpu_kernel void @quotient(ptr addrspace(1) %result, i32 %x, i32 %y) {
  %quotient = sdiv i32 %x, %y
  store i32 %quotient, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}quotient_by_a_constant:
; CHECK: 0xcccccccd
; CHECK: v_mul_hi_u32
; CHECK-NEXT: v_lshrrev_b32_e32 v{{[0-9]+}}, 3,
define amdgpu_kernel void @quotient_by_a_constant(ptr addrspace(1) %result, i32 %x) {
  %quotient = udiv i32 %x, 10
  store i32 %quotient, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}narrow_funnel_shift:
; CHECK: v_alignbit_b32
define amdgpu_kernel void @narrow_funnel_shift(ptr addrspace(1) %result, i11 %high, i11 %low, i11 %amount) {
  %shifted = call i11 @llvm.fshr.i11(i11 %high, i11 %low, i11 %amount)
  store i11 %shifted, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}misaligned:
; CHECK-COUNT-2: buffer_load_ushort
; CHECK-COUNT-4: buffer_store_byte
define amdgpu_kernel void @misaligned(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %word = load i32, ptr addrspace(1) %from, align 2
  store i32 %word, ptr addrspace(1) %to, align 1
  ret void
}

; CHECK-LABEL: {{^}}uniform_loop:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: s_cmp_lt_u32
; CHECK-NEXT: s_cbranch_scc1 [[LOOP]]
define amdgpu_kernel void @uniform_loop(ptr addrspace(1) %result, i8 %rounds) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %round = phi i8 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ %id, %entry ], [ %mixed, %loop ]
  %mixed = mul i32 %hash, 33
  %next = add i8 %round, 1
  %again = icmp ult i8 %next, %rounds
  br i1 %again, label %loop, label %exit

exit:
  %place = getelementptr i32, ptr addrspace(1) %result, i32 %id
  store i32 %mixed, ptr addrspace(1) %place
  ret void
}
