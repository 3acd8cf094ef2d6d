; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_50 < %s | FileCheck %s

; There is no runtime library to call.
; CHECK-LABEL: wide_quotient(
; CHECK-NOT: call
; CHECK: ret;
define i128 @wide_quotient(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: wide_to_float(
; CHECK-NOT: call
; CHECK: ret;
define double @wide_to_float(i128 %a) {
  %r = uitofp i128 %a to double
  ret double %r
}
