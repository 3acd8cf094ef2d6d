; RUN: llc -mtriple=sparc < %s | FileCheck %s --check-prefixes=CHECK,V8
; RUN: llc -mtriple=sparcv9 < %s | FileCheck %s --check-prefixes=CHECK,V9

; CHECK-LABEL: sum:
; V8: addcc
; V8: addx
; V9: retl
; V9-NEXT: add %o0, %o1, %o0
define i64 @sum(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: quotient:
; CHECK: wr %g0, {{.*}}, %y
; CHECK: sdiv
define i32 @quotient(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: product:
; V8: umul
; V9: mulx
define i64 @product(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: minimum:
; CHECK: cmp
; V8: b{{.*}},a
; V9: mov{{.*}} %icc
define i32 @minimum(i32 %a, i32 %b) {
  %r = call i32 @llvm.smin(i32 %a, i32 %b)
  ret i32 %r
}

; CHECK-LABEL: double:
; CHECK: fdivd
define double @double(double %a, double %b) {
  %r = fdiv double %a, %b
  ret double %r
}

; CHECK-LABEL: quad:
; V8: call _Q_add
; V9: call _Qp_add
define fp128 @quad(fp128 %a, fp128 %b) {
  %r = fadd fp128 %a, %b
  ret fp128 %r
}

; CHECK-LABEL: lanes:
; CHECK-COUNT-2: mul
define <2 x i16> @lanes(<2 x i16> %a, <2 x i16> %b) {
  %r = mul <2 x i16> %a, %b
  ret <2 x i16> %r
}

; CHECK-LABEL: from_integer:
; CHECK: fitod
define double @from_integer(i32 %a) {
  %r = sitofp i32 %a to double
  ret double %r
}

; CHECK-LABEL: large_constant:
; CHECK: sethi 298261, %o0
; CHECK: or %o0, 632, %o0
define i32 @large_constant() {
  ret i32 305419896
}

; The 64-bit libgcc has no functions for these.
; CHECK-LABEL: unsigned_conversions:
; V9-NOT: call
; V9: fxtod
; V9: fdtox
; V9-NOT: call
; V9: retl
define i64 @unsigned_conversions(i64 %a) {
  %f = uitofp i64 %a to double
  %r = fptoui double %f to i64
  ret i64 %r
}
