; RUN: llc -mtriple=hexagon < %s | FileCheck %s

; CHECK-LABEL: cl0_word:
; CHECK: r0 = cl0(r0)
; CHECK-NEXT: jumpr r31
define i32 @cl0_word(i32 %a) {
  %c = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %c
}

; CHECK-LABEL: cl0_pair:
; CHECK: r0 = cl0(r1:0)
; CHECK-NEXT: jumpr r31
define i32 @cl0_pair(i64 %a) {
  %c = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  %r = trunc i64 %c to i32
  ret i32 %r
}

; CHECK-LABEL: cl1_word:
; CHECK: r0 = cl1(r0)
; CHECK-NEXT: jumpr r31
define i32 @cl1_word(i32 %a) {
  %n = xor i32 %a, -1
  %c = call i32 @llvm.ctlz.i32(i32 %n, i1 false)
  ret i32 %c
}

; CHECK-LABEL: cl1_pair:
; CHECK: r0 = cl1(r1:0)
; CHECK-NEXT: jumpr r31
define i32 @cl1_pair(i64 %a) {
  %n = xor i64 %a, -1
  %c = call i64 @llvm.ctlz.i64(i64 %n, i1 false)
  %r = trunc i64 %c to i32
  ret i32 %r
}

; CHECK-LABEL: ct0_word:
; CHECK: r0 = ct0(r0)
; CHECK-NEXT: jumpr r31
define i32 @ct0_word(i32 %a) {
  %c = call i32 @llvm.cttz.i32(i32 %a, i1 false)
  ret i32 %c
}

; CHECK-LABEL: ct0_pair:
; CHECK: r0 = ct0(r1:0)
; CHECK-NEXT: jumpr r31
define i32 @ct0_pair(i64 %a) {
  %c = call i64 @llvm.cttz.i64(i64 %a, i1 false)
  %r = trunc i64 %c to i32
  ret i32 %r
}

; CHECK-LABEL: ct1_word:
; CHECK: r0 = ct1(r0)
; CHECK-NEXT: jumpr r31
define i32 @ct1_word(i32 %a) {
  %n = xor i32 %a, -1
  %c = call i32 @llvm.cttz.i32(i32 %n, i1 false)
  ret i32 %c
}

; CHECK-LABEL: ct1_pair:
; CHECK: r0 = ct1(r1:0)
; CHECK-NEXT: jumpr r31
define i32 @ct1_pair(i64 %a) {
  %n = xor i64 %a, -1
  %c = call i64 @llvm.cttz.i64(i64 %n, i1 false)
  %r = trunc i64 %c to i32
  ret i32 %r
}

; The count is extended only because the result has 64 bits.
; CHECK-LABEL: extended:
; CHECK-DAG: r0 = cl0(r1:0)
; CHECK-DAG: r1 = #0
define i64 @extended(i64 %a) {
  %c = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  ret i64 %c
}

; CHECK-LABEL: population:
; CHECK: r0 = popcount(r1:0)
define i32 @population(i64 %a) {
  %c = call i64 @llvm.ctpop.i64(i64 %a)
  %r = trunc i64 %c to i32
  ret i32 %r
}
