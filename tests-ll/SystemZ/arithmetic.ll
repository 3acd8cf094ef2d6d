; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z196 < %s | FileCheck %s --check-prefixes=CHECK,Z196

; CHECK-LABEL: with_memory:
; CHECK: ah %r2, 0(%r3)
define i32 @with_memory(i32 %a, ptr %p) {
  %h = load i16, ptr %p
  %b = sext i16 %h to i32
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: in_place:
; CHECK: agsi 0(%r2), -128
define void @in_place(ptr %p) {
  %a = load i64, ptr %p
  %r = add i64 %a, -128
  store i64 %r, ptr %p
  ret void
}

; CHECK-LABEL: stored_immediate:
; CHECK: mvhi 0(%r2), -32768
define void @stored_immediate(ptr %p) {
  store i32 -32768, ptr %p
  ret void
}

; CHECK-LABEL: immediates:
; CHECK: nihl %r2, 4660
; CHECK-NEXT: xilf %r2, 2147483649
; CHECK-NEXT: msgfi %r2, 40000
define i64 @immediates(i64 %a) {
  %b = and i64 %a, u0xffff1234ffffffff
  %c = xor i64 %b, 2147483649
  %r = mul i64 %c, 40000
  ret i64 %r
}

; CHECK-LABEL: wide_constant:
; CHECK: llihf %r2, 3
; CHECK-NEXT: oilf %r2, 5
define i64 @wide_constant() {
  ret i64 u0x0000000300000005
}

; CHECK-LABEL: distinct_operands:
; Z10: sr
; Z196: srk %r2, %r3, %r4
define i32 @distinct_operands(i32 %unused, i32 %a, i32 %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: quotient_and_remainder:
; CHECK: dsgr
; CHECK-NOT: dsgr
define i64 @quotient_and_remainder(i64 %a, i64 %b) {
  %q = sdiv i64 %a, %b
  %m = srem i64 %a, %b
  %r = xor i64 %q, %m
  ret i64 %r
}

; CHECK-LABEL: unsigned_quotient:
; CHECK: dlr
define i32 @unsigned_quotient(i32 %a, i32 %b) {
  %r = udiv i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: wide_product:
; CHECK: mlg
define i128 @wide_product(i128 %a, i128 %b) {
  %r = mul i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: carries:
; CHECK-COUNT-3: alcg
define i256 @carries(i256 %a, i256 %b) {
  %r = add i256 %a, %b
  ret i256 %r
}

; CHECK-LABEL: borrows:
; CHECK-COUNT-3: slbg
define i256 @borrows(i256 %a, i256 %b) {
  %r = sub i256 %a, %b
  ret i256 %r
}

; CHECK-LABEL: shift_by_sum:
; CHECK: sll %r2, 5(%r3)
define i32 @shift_by_sum(i32 %a, i32 %b) {
  %n = add i32 %b, 5
  %r = shl i32 %a, %n
  ret i32 %r
}

; CHECK-LABEL: field:
; CHECK: risbg %r2, %r2, 52, 188, 54
define i64 @field(i64 %a) {
  %b = lshr i64 %a, 10
  %r = and i64 %b, 4088
  ret i64 %r
}

; CHECK-LABEL: inserted:
; CHECK: risbg %r2, %r3, 52, 55, 8
define i32 @inserted(i32 %a, i32 %b) {
  %kept = and i32 %a, -3841
  %moved = shl i32 %b, 8
  %new = and i32 %moved, 3840
  %r = or i32 %kept, %new
  ret i32 %r
}

; CHECK-LABEL: xor_selected:
; CHECK: rxsbg %r2, %r3, 60, 63, 4
define i64 @xor_selected(i64 %a, i64 %b) {
  %c = lshr i64 %b, 60
  %r = xor i64 %a, %c
  ret i64 %r
}

; CHECK-LABEL: and_selected:
; CHECK: rnsbg %r2, %r3, 56, 59, 0
define i64 @and_selected(i64 %a, i64 %b) {
  %c = or i64 %b, -241
  %r = and i64 %a, %c
  ret i64 %r
}
