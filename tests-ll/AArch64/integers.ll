; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s

; CHECK-LABEL: extended_operand:
; CHECK: add x0, x0, w1, sxtw #3
define i64 @extended_operand(i64 %a, i32 %b) {
  %wide = sext i32 %b to i64
  %scaled = shl i64 %wide, 3
  %sum = add i64 %a, %scaled
  ret i64 %sum
}

; CHECK-LABEL: two_subtractions:
; CHECK: sub [[R:w[0-9]+]], w0, #291, lsl #12
; CHECK-NEXT: sub w0, [[R]], #1110
define i32 @two_subtractions(i32 %a) {
  %sum = add i32 %a, -1193046
  ret i32 %sum
}

; CHECK-LABEL: pattern_with_one_change:
; CHECK: mov x0, #6148914691236517205
; CHECK-NEXT: movk x0, #4660, lsl #32
define i64 @pattern_with_one_change() {
  ret i64 6148840882223535445
}

; CHECK-LABEL: unsigned_field:
; CHECK: ubfx w0, w0, #5, #9
define i32 @unsigned_field(i32 %a) {
  %moved = lshr i32 %a, 5
  %field = and i32 %moved, 511
  ret i32 %field
}

; CHECK-LABEL: signed_field:
; CHECK: sbfiz x0, x0, #7, #8
define i64 @signed_field(i8 %a) {
  %wide = sext i8 %a to i64
  %moved = shl i64 %wide, 7
  ret i64 %moved
}

; CHECK-LABEL: inserted_field:
; CHECK: bfi w0, w1, #8, #4
define i32 @inserted_field(i32 %a, i32 %b) {
  %kept = and i32 %a, -3841
  %moved = shl i32 %b, 8
  %field = and i32 %moved, 3840
  %both = or i32 %kept, %field
  ret i32 %both
}

; An argument may have garbage above it, but a result has not.
; CHECK-LABEL: extend_an_argument:
; CHECK: mov w0, w0
define i64 @extend_an_argument(i32 %a) {
  %wide = zext i32 %a to i64
  ret i64 %wide
}

; CHECK-LABEL: extend_a_result:
; CHECK: eor w0, w0, w1
; CHECK-NEXT: ret
define i64 @extend_a_result(i32 %a, i32 %b) {
  %mixed = xor i32 %a, %b
  %wide = zext i32 %mixed to i64
  ret i64 %wide
}

; CHECK-LABEL: small_factors:
; CHECK-NOT: mul
define i32 @small_factors(i32 %a, i32 %b, i32 %c, i32 %d) {
  %p = mul i32 %a, 24
  %q = mul i32 %b, 7
  %r = mul i32 %c, -15
  %s = mul i32 %d, -9
  %pq = xor i32 %p, %q
  %rs = xor i32 %r, %s
  %all = or i32 %pq, %rs
  ret i32 %all
}

; CHECK-LABEL: long_product:
; CHECK: umaddl x0, w0, w1, x2
define i64 @long_product(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  ret i64 %sum
}

; CHECK-LABEL: carry:
; CHECK: adds x0, x0, x2
; CHECK-NEXT: adc x1, x1, x3
define i128 @carry(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK-LABEL: count:
; CHECK: cnt v{{[0-9]+}}.8b
define i64 @count(i64 %a) {
  %count = call i64 @llvm.ctpop.i64(i64 %a)
  ret i64 %count
}
