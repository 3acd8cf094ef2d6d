; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_50 < %s | FileCheck %s

; CHECK-LABEL: long_count_as_a_word(
; CHECK: popc.b64 [[COUNT:%r[0-9]+]]
; CHECK-NOT: cvt
; CHECK: st.param.b32 [func_retval0], [[COUNT]]
define i32 @long_count_as_a_word(i64 %a) {
  %count = call i64 @llvm.ctpop.i64(i64 %a)
  %word = trunc i64 %count to i32
  ret i32 %word
}

; CHECK-LABEL: long_count(
; CHECK: clz.b64 [[COUNT:%r[0-9]+]]
; CHECK-NEXT: cvt.u64.u32 %rd{{[0-9]+}}, [[COUNT]]
define i64 @long_count(i64 %a) {
  %count = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  ret i64 %count
}

; CHECK-LABEL: short_count(
; CHECK: clz.b32 [[COUNT:%r[0-9]+]]
; CHECK-NEXT: add.s32 [[LESS:%r[0-9]+]], [[COUNT]], -16
; CHECK-NEXT: st.param.b32 [func_retval0], [[LESS]]
define i16 @short_count(i16 %a) {
  %count = call i16 @llvm.ctlz.i16(i16 %a, i1 false)
  ret i16 %count
}

; CHECK-LABEL: short_count_as_a_word(
; CHECK: popc.b32 [[COUNT:%r[0-9]+]]
; CHECK-NEXT: st.param.b32 [func_retval0], [[COUNT]]
define i32 @short_count_as_a_word(i16 %a) {
  %count = call i16 @llvm.ctpop.i16(i16 %a)
  %word = zext i16 %count to i32
  ret i32 %word
}

; CHECK-LABEL: trailing_zeros(
; CHECK: popc.b64
define i64 @trailing_zeros(i64 %a) {
  %count = call i64 @llvm.cttz.i64(i64 %a, i1 false)
  ret i64 %count
}
