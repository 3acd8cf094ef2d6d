; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+avx2 < %s | FileCheck %s

declare void @nine(<8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>)
declare void @any(i32, ...)

; The callee may read its ninth argument with an aligned load.
; CHECK-LABEL: on_the_stack:
; CHECK: andq $-32
; CHECK: callq nine
define void @on_the_stack(<8 x i32> %a, <8 x i32> %b) {
  call void @nine(<8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %a, <8 x i32> %b)
  ret void
}

; CHECK-LABEL: unnamed:
; CHECK: andq $-32
; CHECK: %ymm0, (
; CHECK: callq any
define void @unnamed(<8 x i32> %a) {
  call void (i32, ...) @any(i32 1, <8 x i32> %a)
  ret void
}
