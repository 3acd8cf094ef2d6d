; RUN: llc -mtriple=hexagon < %s | FileCheck %s

; CHECK-LABEL: bytes:
; CHECK: r1:0 = vaddub(r1:0,r3:2)
define <8 x i8> @bytes(<8 x i8> %a, <8 x i8> %b) {
  %r = add <8 x i8> %a, %b
  ret <8 x i8> %r
}

; CHECK-LABEL: short_bytes:
; CHECK: vsubub(
define <4 x i8> @short_bytes(<4 x i8> %a, <4 x i8> %b) {
  %r = sub <4 x i8> %a, %b
  ret <4 x i8> %r
}

; CHECK-LABEL: halves:
; CHECK-COUNT-2: vmpyh(
; CHECK: vtrunewh(
define <4 x i16> @halves(<4 x i16> %a, <4 x i16> %b) {
  %r = mul <4 x i16> %a, %b
  ret <4 x i16> %r
}

; CHECK-LABEL: byte_product:
; CHECK: vmpybu(
define <8 x i8> @byte_product(<8 x i8> %a, <8 x i8> %b) {
  %r = mul <8 x i8> %a, %b
  ret <8 x i8> %r
}

; CHECK-LABEL: words:
; CHECK: r1:0 = vmaxw(r1:0,r3:2)
define <2 x i32> @words(<2 x i32> %a, <2 x i32> %b) {
  %r = call <2 x i32> @llvm.smax(<2 x i32> %a, <2 x i32> %b)
  ret <2 x i32> %r
}

; CHECK-LABEL: saturated:
; CHECK: vadduh(r1:0,r3:2):sat
define <4 x i16> @saturated(<4 x i16> %a, <4 x i16> %b) {
  %r = call <4 x i16> @llvm.uadd.sat(<4 x i16> %a, <4 x i16> %b)
  ret <4 x i16> %r
}

; CHECK-LABEL: floats:
; CHECK-COUNT-4: sfmpy(
define <4 x float> @floats(<4 x float> %a, <4 x float> %b) {
  %r = fmul <4 x float> %a, %b
  ret <4 x float> %r
}

; CHECK-LABEL: choice:
; CHECK: p0 = vcmph.eq(r1:0,r3:2)
; CHECK: r1:0 = vmux(p0,r5:4,r3:2)
define <4 x i16> @choice(<4 x i16> %a, <4 x i16> %b, <4 x i16> %c) {
  %t = icmp ne <4 x i16> %a, %b
  %r = select <4 x i1> %t, <4 x i16> %b, <4 x i16> %c
  ret <4 x i16> %r
}

; CHECK-LABEL: even:
; CHECK: r0 = vtrunehb(r1:0)
define <4 x i8> @even(<8 x i8> %a) {
  %r = shufflevector <8 x i8> %a, <8 x i8> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  ret <4 x i8> %r
}

; CHECK-LABEL: shifted:
; CHECK: r1:0 = vasrh(r1:0,#3)
define <4 x i16> @shifted(<4 x i16> %a) {
  %r = ashr <4 x i16> %a, splat (i16 3)
  ret <4 x i16> %r
}

; CHECK-LABEL: truths:
; CHECK: insert(
define <4 x i1> @truths(i32 %skipped, <4 x i1> %a, <2 x i8> %b) {
  %x = extractelement <2 x i8> %b, i32 1
  %t = trunc i8 %x to i1
  %r = insertelement <4 x i1> %a, i1 %t, i32 2
  ret <4 x i1> %r
}

; A lane that is shifted by too much must not spoil its neighbour.
; CHECK-LABEL: shifted_apart:
; CHECK: combine({{r[0-9]+}}.l,{{r[0-9]+}}.l)
define <4 x i16> @shifted_apart(<4 x i16> %a, <4 x i16> %b) {
  %r = lshr <4 x i16> %a, %b
  ret <4 x i16> %r
}
