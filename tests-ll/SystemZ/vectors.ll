; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z13 < %s | FileCheck %s --check-prefixes=CHECK,Z13
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z15 < %s | FileCheck %s --check-prefixes=CHECK,Z15

; CHECK-LABEL: arithmetic:
; CHECK: vl {{%v[0-9]+}}, 0(%r2), 3
; CHECK-NEXT: vmalhw
; CHECK-NEXT: vesrah %v24, {{%v[0-9]+}}, 3
define <8 x i16> @arithmetic(<8 x i16> %a, <8 x i16> %b, ptr %p) {
  %c = load <8 x i16>, ptr %p, align 8
  %d = mul <8 x i16> %a, %b
  %e = add <8 x i16> %d, %c
  %r = ashr <8 x i16> %e, splat (i16 3)
  ret <8 x i16> %r
}

; CHECK-LABEL: constants:
; CHECK: vrepif {{%v[0-9]+}}, -300
; CHECK: vgmf {{%v[0-9]+}}, 12, 19
define <4 x i32> @constants(<4 x i32> %a) {
  %b = add <4 x i32> %a, splat (i32 -300)
  %c = xor <4 x i32> %b, splat (i32 1044480)
  %r = sub <4 x i32> %c, <i32 255, i32 0, i32 0, i32 65280>
  ret <4 x i32> %r
}

; CHECK-LABEL: compare:
; Z13: vfchdb
; Z15: vfchsb
; CHECK: vsel
define <4 x float> @compare(<4 x float> %a, <4 x float> %b) {
  %t = fcmp ule <4 x float> %a, %b
  %r = select <4 x i1> %t, <4 x float> %a, <4 x float> %b
  ret <4 x float> %r
}

; CHECK-LABEL: shuffles:
; CHECK: vsldb %v24, %v24, %v26, 3
define <16 x i8> @shuffles(<16 x i8> %a, <16 x i8> %b) {
  %r = shufflevector <16 x i8> %a, <16 x i8> %b, <16 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18>
  ret <16 x i8> %r
}

; CHECK-LABEL: merge:
; CHECK: vmrlf %v24, %v26, %v24
define <4 x i32> @merge(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 6, i32 2, i32 7, i32 3>
  ret <4 x i32> %r
}

; CHECK-LABEL: any_order:
; CHECK: vperm
define <4 x i32> @any_order(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 3, i32 4, i32 0, i32 6>
  ret <4 x i32> %r
}

; CHECK-LABEL: extend:
; CHECK-DAG: vuphh
; CHECK-DAG: vuplhw
define <8 x i32> @extend(<8 x i16> %a) {
  %r = sext <8 x i16> %a to <8 x i32>
  ret <8 x i32> %r
}

; CHECK-LABEL: lanes:
; CHECK: vlvgf %v24, %r2, 0(
define <4 x i32> @lanes(<4 x i32> %a, i32 %b, i32 %i) {
  %j = and i32 %i, 3
  %r = insertelement <4 x i32> %a, i32 %b, i32 %j
  ret <4 x i32> %r
}

; CHECK-LABEL: ones:
; Z13: vsumgf
; Z15: vpopctg %v24, %v24
define <2 x i64> @ones(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.ctpop(<2 x i64> %a)
  ret <2 x i64> %r
}

; A short vector takes one doubleword of the stack.
; CHECK-LABEL: short_on_the_stack:
; CHECK: {{vlrepg|vleg}} %v24, 168(%r15)
define <2 x i32> @short_on_the_stack([8 x <4 x i32>] %taken, <4 x i8> %a, <2 x i32> %b) {
  ret <2 x i32> %b
}

; CHECK-LABEL: one_wide_lane:
; CHECK: vlr %v24, %v26
define <1 x i128> @one_wide_lane(<1 x i128> %a, <1 x i128> %b) {
  ret <1 x i128> %b
}

; CHECK-LABEL: three_lanes_apart:
; CHECK: ldr %f0, %f4
define double @three_lanes_apart(<3 x double> %a) {
  %r = extractelement <3 x double> %a, i32 2
  ret double %r
}

; CHECK-LABEL: wide_lanes_by_reference:
; CHECK: ld {{%f[0-9]}}, 24(%r4)
; CHECK: std {{%f[0-9]}}, 24(%r2)
define <2 x fp128> @wide_lanes_by_reference(<2 x fp128> %a, <2 x fp128> %b) {
  ret <2 x fp128> %b
}

; A zero-extended lane is copied with its upper half.
; CHECK-LABEL: extended_lane_used_twice:
; Z15: lgr [[COPY:%r[0-9]+]],
; Z15-NEXT: locghine [[COPY]], 0
define <1 x i128> @extended_lane_used_twice(<1 x i32> %a) {
  %wide = zext <1 x i32> %a to <1 x i128>
  %r = call <1 x i128> @llvm.fshl.v1i128(<1 x i128> %wide, <1 x i128> zeroinitializer, <1 x i128> %wide)
  ret <1 x i128> %r
}
