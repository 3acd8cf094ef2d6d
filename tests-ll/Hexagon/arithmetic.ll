; RUN: llc -mtriple=hexagon -mcpu=hexagonv5 < %s | FileCheck %s --check-prefixes=CHECK,V5
; RUN: llc -mtriple=hexagon -mcpu=hexagonv66 < %s | FileCheck %s --check-prefixes=CHECK,V66

; CHECK-LABEL: minimum:
; CHECK: r0 = min(r0,r1)
define i32 @minimum(i32 %a, i32 %b) {
  %r = call i32 @llvm.smin(i32 %a, i32 %b)
  ret i32 %r
}

; CHECK-LABEL: wide_maximum:
; CHECK: r1:0 = maxu(r1:0,r3:2)
define i64 @wide_maximum(i64 %a, i64 %b) {
  %r = call i64 @llvm.umax(i64 %a, i64 %b)
  ret i64 %r
}

; CHECK-LABEL: wide_product:
; CHECK: mpyu(r0,r2)
; CHECK-COUNT-2: += mpyi(
define i64 @wide_product(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: quotient:
; CHECK: jump __hexagon_divsi3
define i32 @quotient(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: wider_sum:
; CHECK: add(r{{.*}}:{{.*}})
define i128 @wider_sum(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: single:
; CHECK: r0 = sfadd(r0,r1)
define float @single(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}

; CHECK-LABEL: double:
; V5: __hexagon_adddf3
; V66: r1:0 = dfadd(r1:0,r3:2)
define double @double(double %a, double %b) {
  %r = fadd double %a, %b
  ret double %r
}

; CHECK-LABEL: signed_product:
; CHECK: += mpy(r0,r1)
define i64 @signed_product(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  ret i64 %r
}

; CHECK-LABEL: bit_field:
; CHECK: r0 = extractu(r0,#11,#5)
define i32 @bit_field(i32 %a) {
  %s = lshr i32 %a, 5
  %r = and i32 %s, 2047
  ret i32 %r
}

; CHECK-LABEL: rotation:
; CHECK: lsr(
define i64 @rotation(i64 %a, i64 %n) {
  %r = call i64 @llvm.fshr.i64(i64 %a, i64 %a, i64 %n)
  ret i64 %r
}

; CHECK-LABEL: choice:
; CHECK: p0 = sfcmp.ge(r0,r1)
; CHECK-COUNT-2: mux(p0,
define i64 @choice(float %a, float %b, i64 %x, i64 %y) {
  %c = fcmp ult float %a, %b
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}
