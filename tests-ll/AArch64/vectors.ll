; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+rdm < %s | FileCheck %s

declare <8 x i16> @llvm.aarch64.neon.sqrdmlah.v8i16(<8 x i16>, <8 x i16>, <8 x i16>)
declare i32 @llvm.aarch64.neon.sqrdmlsh.i32(i32, i32, i32)

; CHECK-LABEL: minimum:
; CHECK: smin v0.8h, v0.8h, v1.8h
define <8 x i16> @minimum(<8 x i16> %a, <8 x i16> %b) {
  %less = icmp slt <8 x i16> %a, %b
  %least = select <8 x i1> %less, <8 x i16> %a, <8 x i16> %b
  ret <8 x i16> %least
}

; CHECK-LABEL: long_maximum:
; CHECK-NOT: x{{[0-9]}}
define <2 x i64> @long_maximum(<2 x i64> %a, <2 x i64> %b) {
  %greatest = call <2 x i64> @llvm.umax.v2i64(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %greatest
}

; CHECK-LABEL: long_products:
; CHECK: smlal v0.4s, v1.4h, v2.4h
define <4 x i32> @long_products(<4 x i32> %sum, <4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  %next = add <4 x i32> %sum, %product
  ret <4 x i32> %next
}

; CHECK-LABEL: constant:
; CHECK: mvni v0.4s, #18, msl #8
define <4 x i32> @constant() {
  ret <4 x i32> splat (i32 -4864)
}

; CHECK-LABEL: count:
; CHECK: cnt
; CHECK-COUNT-2: uaddlp
define <4 x i32> @count(<4 x i32> %a) {
  %counts = call <4 x i32> @llvm.ctpop.v4i32(<4 x i32> %a)
  ret <4 x i32> %counts
}

; CHECK-LABEL: greatest_lane:
; CHECK: umaxv b
define i8 @greatest_lane(<16 x i8> %a) {
  %greatest = call i8 @llvm.vector.reduce.umax.v16i8(<16 x i8> %a)
  ret i8 %greatest
}

; CHECK-LABEL: rounding_accumulate:
; CHECK: sqrdmlah v0.8h, v1.8h, v2.8h
define <8 x i16> @rounding_accumulate(<8 x i16> %sum, <8 x i16> %a, <8 x i16> %b) {
  %next = call <8 x i16> @llvm.aarch64.neon.sqrdmlah.v8i16(<8 x i16> %sum, <8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %next
}

; CHECK-LABEL: rounding_subtract:
; CHECK: sqrdmlsh s
define i32 @rounding_subtract(i32 %sum, i32 %a, i32 %b) {
  %next = call i32 @llvm.aarch64.neon.sqrdmlsh.i32(i32 %sum, i32 %a, i32 %b)
  ret i32 %next
}

; CHECK-LABEL: interleave:
; CHECK: zip2 v0.4s, v1.4s, v0.4s
define <4 x i32> @interleave(<4 x i32> %a, <4 x i32> %b) {
  %mixed = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 6, i32 2, i32 poison, i32 3>
  ret <4 x i32> %mixed
}

; CHECK-LABEL: window:
; CHECK: ext v0.8b, v0.8b, v1.8b, #6
define <4 x i16> @window(<4 x i16> %a, <4 x i16> %b) {
  %mixed = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
  ret <4 x i16> %mixed
}

; CHECK-LABEL: wider_lanes:
; CHECK: dup v0.4s, v1.s[1]
define <8 x i16> @wider_lanes(<8 x i16> %a, <8 x i16> %b) {
  %mixed = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 10, i32 11, i32 10, i32 11, i32 10, i32 11, i32 10, i32 11>
  ret <8 x i16> %mixed
}

; CHECK-LABEL: table:
; CHECK: tbl v0.16b, { v0.16b, v1.16b }
define <8 x i16> @table(<8 x i16> %a, <8 x i16> %b) {
  %mixed = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 9, i32 0, i32 14, i32 2, i32 2, i32 7, i32 8, i32 1>
  ret <8 x i16> %mixed
}
