; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=tahiti < %s | FileCheck %s --check-prefixes=CHECK,SI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s --check-prefixes=CHECK,VI
; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s

; CHECK-LABEL: {{^}}modifiers:
; CHECK: v_fma_f32 v0, -v0, |v1|, -|v2|
define float @modifiers(float %x, float %y, float %z) {
  %a = fneg float %x
  %b = call float @llvm.fabs.f32(float %y)
  %size = call float @llvm.fabs.f32(float %z)
  %c = fneg float %size
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; CHECK-LABEL: {{^}}inline_constants:
; CHECK: v_mul_f32_e32 v0, 4.0, v0
; VI: v_add_f32_e32 v0, 0.15915494, v0
define float @inline_constants(float %x) {
  %a = fmul float %x, 4.0
  %r = fadd float %a, 0x3FC45F3060000000
  ret float %r
}

; `v_mad` flushes denormals, so it serves only where they are flushed anyway.
; CHECK-LABEL: {{^}}flushing:
; CHECK: v_{{ma[cd]}}_f32
define float @flushing(float %x, float %y, float %z) "denormal-fp-math-f32"="preserve-sign" {
  %p = fmul float %x, %y
  %r = fadd float %p, %z
  ret float %r
}

; CHECK-LABEL: {{^}}not_flushing:
; CHECK: v_mul_f32
; CHECK-NEXT: v_add_f32
define float @not_flushing(float %x, float %y, float %z) {
  %p = fmul float %x, %y
  %r = fadd float %p, %z
  ret float %r
}

; CHECK-LABEL: {{^}}clamped:
; CHECK: v_add_f32_e64 v0, v0, v1 clamp
define float @clamped(float %x, float %y) {
  %sum = fadd float %x, %y
  %low = call float @llvm.maxnum.f32(float %sum, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

; CHECK-LABEL: {{^}}lesser:
; SI: v_min_legacy_f32_e32 v0, v0, v1
; VI: v_cndmask_b32
define float @lesser(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %r = select i1 %less, float %x, float %y
  ret float %r
}

; The instruction would give the wrong one of two zeros.
; CHECK-LABEL: {{^}}lesser_or_equal:
; CHECK-NOT: legacy
; CHECK: v_cndmask_b32
define float @lesser_or_equal(float %x, float %y) {
  %less = fcmp ole float %x, %y
  %r = select i1 %less, float %x, float %y
  ret float %r
}

; CHECK-LABEL: {{^}}quotient:
; CHECK: v_div_scale_f32
; CHECK: v_div_fmas_f32
; CHECK: v_div_fixup_f32
define float @quotient(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}

; CHECK-LABEL: {{^}}quotient_when_flushing:
; CHECK: s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
; CHECK: s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0
; CHECK: v_div_fmas_f32
define float @quotient_when_flushing(float %x, float %y) "denormal-fp-math-f32"="preserve-sign" {
  %r = fdiv float %x, %y
  ret float %r
}

; CHECK-LABEL: {{^}}quotient_of_doubles:
; CHECK: v_div_fixup_f64
define double @quotient_of_doubles(double %x, double %y) {
  %r = fdiv double %x, %y
  ret double %r
}

; CHECK-LABEL: {{^}}estimated_single:
; CHECK: v_rcp_f32_e32 v1, v1
; CHECK-NEXT: v_mul_f32_e32 v0, v0, v1
define float @estimated_single(float %x, float %y) {
  %r = fdiv afn float %x, %y
  ret float %r
}

; CHECK-LABEL: {{^}}inverse_root:
; CHECK: v_rsq_f32_e32 v0, v0
; CHECK-NEXT: s_setpc_b64
define float @inverse_root(float %x) {
  %root = call afn float @llvm.sqrt.f32(float %x)
  %r = fdiv afn float 1.0, %root
  ret float %r
}

; CHECK-LABEL: {{^}}estimated_quotient:
; CHECK-NOT: v_div
; CHECK: v_rcp_f64
; CHECK-NOT: v_div
define double @estimated_quotient(double %x, double %y) {
  %r = fdiv afn double %x, %y
  ret double %r
}

; CHECK-LABEL: {{^}}roots:
; CHECK-DAG: v_sqrt_f32
; CHECK-DAG: v_rsq_f64
define { float, double } @roots(float %x, double %y) {
  %a = call float @llvm.sqrt.f32(float %x)
  %b = call double @llvm.sqrt.f64(double %y)
  %first = insertvalue { float, double } poison, float %a, 0
  %r = insertvalue { float, double } %first, double %b, 1
  ret { float, double } %r
}

; CHECK-LABEL: {{^}}floor_of_double:
; SI-NOT: v_floor_f64
; VI: v_floor_f64
define double @floor_of_double(double %x) {
  %r = call double @llvm.floor.f64(double %x)
  ret double %r
}

; CHECK-LABEL: {{^}}from_long:
; CHECK: v_ffbh_u32
; CHECK: v_ldexp_f32
define float @from_long(i64 %x) {
  %r = sitofp i64 %x to float
  ret float %r
}

; CHECK-LABEL: {{^}}to_long:
; CHECK: v_cvt_{{[iu]}}32_f64
define i64 @to_long(double %x) {
  %r = fptosi double %x to i64
  ret i64 %r
}

; CHECK-LABEL: {{^}}remainder_v2f16:
; CHECK: s_cbranch_exec
define <2 x half> @remainder_v2f16(<2 x half> %x, <2 x half> %y) {
  %r = frem <2 x half> %x, %y
  ret <2 x half> %r
}

; CHECK-LABEL: {{^}}fraction_v2f16:
; CHECK: v_ffbh_u32
define { <2 x half>, <2 x i32> } @fraction_v2f16(<2 x half> %x) {
  %r = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %x)
  ret { <2 x half>, <2 x i32> } %r
}

; CHECK-LABEL: {{^}}remainder_f32:
; CHECK: s_cbranch_exec
define float @remainder_f32(float %x, float %y) {
  %r = frem float %x, %y
  ret float %r
}

; CHECK-LABEL: {{^}}fraction_f32:
; CHECK: v_ffbh_u32
define { float, i32 } @fraction_f32(float %x) {
  %r = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  ret { float, i32 } %r
}

; CHECK-LABEL: {{^}}remainder_f64:
; CHECK: s_cbranch_exec
define double @remainder_f64(double %x, double %y) {
  %r = frem double %x, %y
  ret double %r
}

; CHECK-LABEL: {{^}}fraction_f64:
; CHECK: v_ffbh_u32
define { double, i32 } @fraction_f64(double %x) {
  %r = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  ret { double, i32 } %r
}

; CHECK-LABEL: {{^}}sin_of_single:
; CHECK: v_sin_f32
define float @sin_of_single(float %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}cos_of_single:
; CHECK: v_cos_f32
define float @cos_of_single(float %x) {
  %r = call float @llvm.cos.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}exp_of_single:
; CHECK: v_exp_f32
define float @exp_of_single(float %x) {
  %r = call float @llvm.exp.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}exp2_of_single:
; CHECK: v_exp_f32
define float @exp2_of_single(float %x) {
  %r = call float @llvm.exp2.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}exp10_of_single:
; CHECK: v_exp_f32
define float @exp10_of_single(float %x) {
  %r = call float @llvm.exp10.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}log_of_single:
; CHECK: v_log_f32
define float @log_of_single(float %x) {
  %r = call float @llvm.log.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}log2_of_single:
; CHECK: v_log_f32
define float @log2_of_single(float %x) {
  %r = call float @llvm.log2.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}log10_of_single:
; CHECK: v_log_f32
define float @log10_of_single(float %x) {
  %r = call float @llvm.log10.f32(float %x)
  ret float %r
}

; CHECK-LABEL: {{^}}power:
; CHECK: v_log_f32
; CHECK: v_exp_f32
define float @power(float %x, float %y) {
  %r = call float @llvm.pow.f32(float %x, float %y)
  ret float %r
}

; CHECK-LABEL: {{^}}whole_power:
; CHECK: v_exp_f32
define float @whole_power(float %x, i32 %count) {
  %r = call float @llvm.powi.f32.i32(float %x, i32 %count)
  ret float %r
}

; A denormal compares equal to zero here, but must not be taken for it.
; CHECK-LABEL: {{^}}extrema_when_flushing:
; CHECK-DAG: v_min_f32
; CHECK-DAG: v_max_f32
define <2 x float> @extrema_when_flushing(float %x, float %y) "denormal-fp-math"="preserve-sign" {
  %least = call float @llvm.minimum.f32(float %x, float %y)
  %greatest = call float @llvm.maximumnum.f32(float %x, float %y)
  %first = insertelement <2 x float> poison, float %least, i32 0
  %r = insertelement <2 x float> %first, float %greatest, i32 1
  ret <2 x float> %r
}
