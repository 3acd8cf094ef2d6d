; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=tahiti < %s | FileCheck %s --check-prefixes=CHECK,SI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s --check-prefixes=CHECK,VI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s --check-prefixes=CHECK,GFX9

; Before VI a half arrives as a single, which serves as it is.
; CHECK-LABEL: {{^}}sum_of_halves:
; SI: v_add_f32_e32 v0, v0, v1
; SI-NEXT: v_cvt_f16_f32_e32 v0, v0
; SI-NEXT: v_cvt_f32_f16_e32 v0, v0
; VI: v_add_f16_e32 v0, v0, v1
define half @sum_of_halves(half %x, half %y) {
  %r = fadd half %x, %y
  ret half %r
}

; A signalling NaN must stay one, although the conversions make it quiet.
; CHECK-LABEL: {{^}}stored_half:
; SI: v_cmp_u_f32
; VI-NOT: v_cvt
; CHECK: _store_short
define void @stored_half(half %x, ptr addrspace(1) %place) {
  store half %x, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: {{^}}loaded_half:
; CHECK: _load_ushort
; SI: v_cmp_u_f32
define half @loaded_half(ptr addrspace(1) %place) {
  %r = load half, ptr addrspace(1) %place
  ret half %r
}

; CHECK-LABEL: {{^}}selected_half:
; CHECK-NOT: v_cvt
; CHECK: v_cndmask_b32
; CHECK-NOT: v_cvt
define half @selected_half(half %x, half %y) {
  %less = fcmp ule half %x, %y
  %negated = fneg half %y
  %r = select i1 %less, half %x, half %negated
  ret half %r
}

; CHECK-LABEL: {{^}}extended_half:
; SI: v_mul_f32_e32 v0, 1.0, v0
; VI: v_cvt_f32_f16
define float @extended_half(half %x) {
  %r = fpext half %x to float
  ret float %r
}

; CHECK-LABEL: {{^}}pairs:
; VI-DAG: v_add_u16_sdwa {{.*}} dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_1
; VI-DAG: v_add_u16_e32
; GFX9: v_pk_add_u16 v0, v0, v1
define <2 x i16> @pairs(<2 x i16> %x, <2 x i16> %y) {
  %r = add <2 x i16> %x, %y
  ret <2 x i16> %r
}

; CHECK-LABEL: {{^}}rearranged:
; GFX9: v_pk_mul_f16 v0, v0, v1 op_sel:[1,1] op_sel_hi:[0,1]
define <2 x half> @rearranged(<2 x half> %x, <2 x half> %y) {
  %swapped = shufflevector <2 x half> %x, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %high = shufflevector <2 x half> %y, <2 x half> poison, <2 x i32> <i32 1, i32 1>
  %r = fmul <2 x half> %swapped, %high
  ret <2 x half> %r
}

; CHECK-LABEL: {{^}}negated_pair:
; GFX9: v_pk_fma_f16 v0, v0, v1, 2.0 op_sel_hi:[1,1,0] neg_lo:[1,0,0] neg_hi:[1,0,0]
define <2 x half> @negated_pair(<2 x half> %x, <2 x half> %y) {
  %negated = fneg <2 x half> %x
  %r = call <2 x half> @llvm.fma.v2f16(<2 x half> %negated, <2 x half> %y, <2 x half> splat (half 2.0))
  ret <2 x half> %r
}

; CHECK-LABEL: {{^}}two_pairs:
; GFX9-COUNT-2: v_pk_max_i16
define <4 x i16> @two_pairs(<4 x i16> %x, <4 x i16> %y) {
  %r = call <4 x i16> @llvm.smax.v4i16(<4 x i16> %x, <4 x i16> %y)
  ret <4 x i16> %r
}

; The two halves of the word are legal types themselves from VI on.
; CHECK-LABEL: {{^}}bits_in_memory:
; CHECK: ds_read_b32
; CHECK: ds_write_b32
define void @bits_in_memory(ptr addrspace(3) %place) {
  %bits = load <32 x i1>, ptr addrspace(3) %place
  %reversed = call <32 x i1> @llvm.vector.reverse.v32i1(<32 x i1> %bits)
  store <32 x i1> %reversed, ptr addrspace(3) %place
  ret void
}

; A denormal that is only moved is not flushed.
; CHECK-LABEL: {{^}}exchanged_when_flushing:
; SI-DAG: v_cvt_u32_f32
; SI-DAG: v_cvt_f32_u32
define half @exchanged_when_flushing(half %x, ptr addrspace(1) %place) "denormal-fp-math"="preserve-sign" {
  %r = load half, ptr addrspace(1) %place
  store half %x, ptr addrspace(1) %place
  ret half %r
}

; The upper word of a constant is not its lower one, which would be an inline 0.
; CHECK-LABEL: {{^}}top_byte_of_a_constant:
; GFX9: v_lshrrev_b32_e64 [[WORD:v[0-9]+]], 16, s
; GFX9: v_lshrrev_b16_e32 [[BYTE:v[0-9]+]], 8, [[WORD]]
; GFX9: global_store_byte v[1:2], [[BYTE]], off offset:3
define void @top_byte_of_a_constant(i17 %x, ptr addrspace(1) %place) {
  %pair = insertelement <2 x i17> <i17 -65536, i17 127>, i17 %x, i32 1
  %wide = sext <2 x i17> %pair to <2 x i32>
  %frozen = freeze <2 x i32> %wide
  store <2 x i32> %frozen, ptr addrspace(1) %place, align 1
  ret void
}
