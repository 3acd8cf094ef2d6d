; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_50 < %s | FileCheck %s

declare i64 @outside(i8 signext, { i32, i64 })
declare i32 @format(i32, ...)

; CHECK-LABEL: direct(
; CHECK: .param .align 8 .b8 param1[16]
; CHECK: call.uni (retval0), outside, (param0, param1)
define i64 @direct(i8 %a, { i32, i64 } %pair) {
  %result = call i64 @outside(i8 signext %a, { i32, i64 } %pair)
  ret i64 %result
}

; CHECK-LABEL: twice(
define internal i32 @twice(i32 %a) {
  %sum = add i32 %a, %a
  ret i32 %sum
}

; CHECK-LABEL: square(
define internal i32 @square(i32 %a) {
  %product = mul i32 %a, %a
  ret i32 %product
}

; CHECK-LABEL: indirect(
; CHECK: .callprototype (.param .b32 _) _ (.param .b32 _)
define i32 @indirect(i1 %which, i32 %a) {
  %callee = select i1 %which, ptr @twice, ptr @square
  %result = call i32 %callee(i32 %a)
  ret i32 %result
}

; CHECK-LABEL: read_by_value(
; CHECK: ld.param.b32 %r{{[0-9]+}}, [read_by_value_param_0+4]
define i32 @read_by_value(ptr byval([2 x i32]) align 4 %pair) {
  %second = getelementptr i32, ptr %pair, i64 1
  %value = load i32, ptr %second
  ret i32 %value
}

; CHECK-LABEL: variadic(
; CHECK: st.local.b64
; CHECK: call.uni (retval0), format
define i32 @variadic(i32 %a, double %b) {
  %result = call i32 (i32, ...) @format(i32 2, i32 %a, double %b)
  ret i32 %result
}

; The two values change places on the edge.
; CHECK-LABEL: swap_in_a_loop(
; CHECK: mov.b32
define i32 @swap_in_a_loop(i32 %a, i32 %b, i3 %count) {
entry:
  br label %again
again:
  %x = phi i32 [ %a, %entry ], [ %y, %again ]
  %y = phi i32 [ %b, %entry ], [ %x, %again ]
  %left = phi i3 [ %count, %entry ], [ %fewer, %again ]
  %fewer = add i3 %left, -1
  %more = icmp ne i3 %left, 0
  br i1 %more, label %again, label %done
done:
  %difference = sub i32 %x, %y
  ret i32 %difference
}
