; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z15 < %s | FileCheck %s --check-prefixes=CHECK,Z15

; The sum and its overflow come from one instruction, which can still take the load.
; CHECK-LABEL: checked_difference:
; CHECK: sh {{%r[0-9]+}}, 0(%r3)
define i1 @checked_difference(i32 %a, ptr %p, ptr %out) {
  %h = load i16, ptr %p
  %b = sext i16 %h to i32
  %t = call {i32, i1} @llvm.ssub.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue {i32, i1} %t, 0
  %o = extractvalue {i32, i1} %t, 1
  store i32 %r, ptr %out
  ret i1 %o
}

; CHECK-LABEL: counter_wraps:
; CHECK: alsi 0(%r2), -2
define zeroext i1 @counter_wraps(ptr %p) {
  %a = load i32, ptr %p
  %t = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 -2)
  %r = extractvalue {i32, i1} %t, 0
  %o = extractvalue {i32, i1} %t, 1
  store i32 %r, ptr %p
  ret i1 %o
}

; CHECK-LABEL: volatile_operand:
; CHECK: adb %f0, 0(%r2)
define double @volatile_operand(double %a, ptr %p) {
  %b = load volatile double, ptr %p
  %r = fadd double %b, %a
  ret double %r
}

; CHECK-LABEL: stored_between:
; CHECK: l [[OLD:%r[0-9]+]], 0(%r3)
; CHECK: mvhi 0(%r3), 0
; CHECK: sr %r2, [[OLD]]
define i32 @stored_between(i32 %a, ptr %p) {
  %b = load volatile i32, ptr %p
  store volatile i32 0, ptr %p
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: copy_beside:
; CHECK: mvc 4(4,%r2), 0(%r2)
define void @copy_beside(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  store i32 %a, ptr %q
  ret void
}

; Byte by byte, the last one read would already have been overwritten.
; CHECK-LABEL: copy_overlapping:
; CHECK-NOT: mvc
; CHECK: st {{%r[0-9]+}}, 3(%r2)
define void @copy_overlapping(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 3
  %a = load i32, ptr %p, align 1
  store i32 %a, ptr %q, align 1
  ret void
}

; CHECK-LABEL: logic_beside:
; CHECK: nc 2(2,%r2), 0(%r2)
define void @logic_beside(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 2
  %a = load i16, ptr %p
  %b = load i16, ptr %q
  %r = and i16 %a, %b
  store i16 %r, ptr %q
  ret void
}

; CHECK-LABEL: store_if:
; Z10: 0(%r14)
; Z10: st %r3, 0(%r2)
; Z15: stocl %r3, 0(%r2)
define void @store_if(ptr %p, i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %old = load i32, ptr %p
  %r = select i1 %c, i32 %a, i32 %old
  store i32 %r, ptr %p
  ret void
}

; CHECK-LABEL: store_byte_unless:
; CHECK: stcy %r3, -1(%r2)
define void @store_byte_unless(ptr %p, i8 %a, i32 %b) {
  %q = getelementptr i8, ptr %p, i64 -1
  %c = icmp ult i32 %b, 1000
  %old = load i8, ptr %q
  %r = select i1 %c, i8 %old, i8 %a
  store i8 %r, ptr %q
  ret void
}

; CHECK-LABEL: without_last_byte:
; Z10: nill %r2, 65280
; Z15: lzrg %r2, 0(%r2)
define i64 @without_last_byte(ptr %p) {
  %a = load i64, ptr %p
  %r = and i64 %a, -256
  ret i64 %r
}

; CHECK-LABEL: thirty_one_bits:
; CHECK: llgt %r2, 0(%r2)
define i64 @thirty_one_bits(ptr %p) {
  %a = load i32, ptr %p
  %b = and i32 %a, 2147483647
  %r = zext i32 %b to i64
  ret i64 %r
}

; CHECK-LABEL: negated_magnitude:
; CHECK: lnr %r2, %r2
define i32 @negated_magnitude(i32 %a) {
  %c = icmp slt i32 %a, 1
  %n = sub i32 0, %a
  %r = select i1 %c, i32 %a, i32 %n
  ret i32 %r
}

; CHECK-LABEL: atomic_byte_logic:
; Z10: cs
; Z15: lan
define i8 @atomic_byte_logic(ptr %p, i8 %a) {
  %r = atomicrmw and ptr %p, i8 %a seq_cst
  ret i8 %r
}
