; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=tahiti < %s | FileCheck %s --check-prefixes=CHECK,SI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s --check-prefixes=CHECK,VI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s

; CHECK-LABEL: {{^}}least_of_three:
; CHECK: v_min3_i32 v0, v0, v1, v2
define i32 @least_of_three(i32 %x, i32 %y, i32 %z) {
  %two = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  %r = call i32 @llvm.smin.i32(i32 %two, i32 %z)
  ret i32 %r
}

; CHECK-LABEL: {{^}}between_constants:
; CHECK: v_med3_u32 v0, v0, 12, 17
define i32 @between_constants(i32 %x) {
  %low = call i32 @llvm.umax.i32(i32 %x, i32 12)
  %r = call i32 @llvm.umin.i32(i32 %low, i32 17)
  ret i32 %r
}

; CHECK-LABEL: {{^}}between_crossed_constants:
; CHECK-NOT: v_med3
define i32 @between_crossed_constants(i32 %x) {
  %low = call i32 @llvm.smax.i32(i32 %x, i32 17)
  %r = call i32 @llvm.smin.i32(i32 %low, i32 12)
  ret i32 %r
}

; CHECK-LABEL: {{^}}field:
; CHECK: v_bfe_u32 v0, v0, 5, 7
define i32 @field(i32 %x) {
  %shifted = lshr i32 %x, 5
  %r = and i32 %shifted, 127
  ret i32 %r
}

; CHECK-LABEL: {{^}}blend:
; CHECK: v_bfi_b32 v0, v0, v1, v2
define i32 @blend(i32 %mask, i32 %x, i32 %y) {
  %others = xor i32 %mask, -1
  %a = and i32 %mask, %x
  %b = and i32 %others, %y
  %r = or i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: {{^}}funnel:
; CHECK: v_alignbit_b32 v0, v0, v1, v2
define i32 @funnel(i32 %x, i32 %y, i32 %amount) {
  %r = call i32 @llvm.fshr.i32(i32 %x, i32 %y, i32 %amount)
  ret i32 %r
}

; CHECK-LABEL: {{^}}short_factors:
; CHECK: v_mad_u32_u24 v0, v0, v1, v2
define i32 @short_factors(i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, 16777215
  %b = and i32 %y, 16777215
  %product = mul i32 %a, %b
  %r = add i32 %product, %z
  ret i32 %r
}

; CHECK-LABEL: {{^}}long_product:
; SI: v_mul_hi_u32
; VI: v_mad_u64_u32
define i64 @long_product(i32 %x, i32 %y, i64 %z) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %product = mul i64 %a, %b
  %r = add i64 %product, %z
  ret i64 %r
}

; CHECK-LABEL: {{^}}quotient:
; CHECK: v_rcp_iflag_f32
; CHECK: v_mul_hi_u32
define i32 @quotient(i32 %x, i32 %y) {
  %r = sdiv i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: {{^}}short_remainder:
; CHECK: v_rcp_iflag_f32
; CHECK-NOT: v_mul_hi_u32
define i16 @short_remainder(i16 %x, i16 %y) {
  %r = srem i16 %x, %y
  ret i16 %r
}

; CHECK-LABEL: {{^}}long_quotient:
; CHECK: v_rcp_f32
; CHECK-NOT: s_cbranch
define i64 @long_quotient(i64 %x, i64 %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}

; An instruction can read only one scalar register.
; CHECK-LABEL: {{^}}constant_bus:
; CHECK: v_fma_f32 v{{[0-9]+}}, s{{[0-9]+}}, v{{[0-9]+}}, v{{[0-9]+}}
define amdgpu_kernel void @constant_bus(ptr addrspace(1) %result, float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  store float %r, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}intrinsics:
; CHECK: v_mul_i32_i24
; CHECK: v_bfe_u32
; CHECK: v_alignbit_b32
define i32 @intrinsics(i32 %x, i32 %y, i32 %z) {
  %a = call i32 @llvm.amdgcn.mul.i24(i32 %x, i32 %y)
  %b = call i32 @llvm.amdgcn.ubfe.i32(i32 %a, i32 %y, i32 %z)
  %c = call i32 @llvm.amdgcn.sbfe.i32(i32 %x, i32 %z, i32 %y)
  %r = call i32 @llvm.amdgcn.alignbyte(i32 %b, i32 %c, i32 %z)
  ret i32 %r
}

; The interpreter knows nothing of waves, so this is not executed.
; CHECK-LABEL: {{^}}rank_among_lanes:
; CHECK: s_and_b64 s[[[LOW:[0-9]+]]:[[HIGH:[0-9]+]]], {{.*}}, exec
; CHECK: v_mbcnt_lo_u32_b32{{(_e64)?}} v0, s[[LOW]], 0
; CHECK: v_mbcnt_hi_u32_b32{{(_e32)?}} v0, s[[HIGH]], v0
define i32 @rank_among_lanes(i32 %x) {
  %is.positive = icmp sgt i32 %x, 0
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %is.positive)
  %low = trunc i64 %lanes to i32
  %shifted = lshr i64 %lanes, 32
  %high = trunc i64 %shifted to i32
  %some = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 0)
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 %high, i32 %some)
  ret i32 %r
}
