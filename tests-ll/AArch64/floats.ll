; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,SINGLE
; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s | FileCheck %s --check-prefixes=CHECK,HALF

; CHECK-LABEL: add_halves:
; HALF: fadd h0, h0, h1
; SINGLE: fadd s
; SINGLE: fcvt h0, s
define half @add_halves(half %a, half %b) {
  %sum = fadd half %a, %b
  ret half %sum
}

; CHECK-LABEL: small_constant:
; CHECK: fmov d0, #-0.12500000
define double @small_constant() {
  ret double -0.125
}

; CHECK-LABEL: large_constant:
; CHECK: ldr d0, [x{{[0-9]+}}, :lo12:.LCPI
define double @large_constant() {
  ret double 0x400921FB54442D18
}

; CHECK-LABEL: fused:
; CHECK: fnmsub s0, s0, s1, s2
define float @fused(float %a, float %b, float %c) {
  %negated = fneg float %c
  %result = call float @llvm.fma.f32(float %a, float %b, float %negated)
  ret float %result
}

; CHECK-LABEL: round_down:
; CHECK: fcvtms x0, d0
define i64 @round_down(double %a) {
  %whole = call double @llvm.floor.f64(double %a)
  %number = call i64 @llvm.fptosi.sat.i64.f64(double %whole)
  ret i64 %number
}

; CHECK-LABEL: ordered_and_different:
; CHECK: fcmp
define i1 @ordered_and_different(float %a, float %b) {
  %differs = fcmp one float %a, %b
  ret i1 %differs
}

; CHECK-LABEL: quad_product:
; CHECK: b __multf3
define fp128 @quad_product(fp128 %a, fp128 %b) {
  %product = fmul fp128 %a, %b
  ret fp128 %product
}

; CHECK-LABEL: sign:
; CHECK: {{bif|bit|bsl}}
define double @sign(double %a, double %b) {
  %signed = call double @llvm.copysign.f64(double %a, double %b)
  ret double %signed
}
