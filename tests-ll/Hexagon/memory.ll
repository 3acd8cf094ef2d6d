; RUN: llc -mtriple=hexagon < %s | FileCheck %s --check-prefixes=CHECK,STATIC
; RUN: llc -mtriple=hexagon -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,PIC

declare i32 @outside(i32, i64)
declare void @fill(ptr)
declare i32 @variadic(i32, ...)

@table = global [8 x i32] zeroinitializer

; CHECK-LABEL: indexed:
; CHECK: r0 = memw(r0+r1<<#2)
define i32 @indexed(ptr %p, i32 %i) {
  %at = getelementptr i32, ptr %p, i32 %i
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: from_table:
; STATIC: memw(r0<<#2+##table)
; PIC: add(pc,##_GLOBAL_OFFSET_TABLE_@PCREL)
; PIC: ##table@GOT
define i32 @from_table(i32 %i) {
  %j = and i32 %i, 7
  %at = getelementptr i32, ptr @table, i32 %j
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: in_place:
; CHECK: memh(r0+#6) -= #2
define void @in_place(ptr %p) {
  %at = getelementptr i16, ptr %p, i32 3
  %a = load i16, ptr %at
  %b = add i16 %a, -2
  store i16 %b, ptr %at
  ret void
}

; CHECK-LABEL: narrow_atomic:
; CHECK: memw_locked
define i8 @narrow_atomic(ptr %p, i8 %a) {
  %r = atomicrmw max ptr %p, i8 %a seq_cst
  ret i8 %r
}

; CHECK-LABEL: calls:
; CHECK: allocframe(r29,#8):raw
; CHECK: memd(r29+#0) = r17:16
; CHECK: call outside
; CHECK: dealloc_return
define i32 @calls(i32 %a, i64 %b) {
  %r = call i32 @outside(i32 1, i64 %b)
  %s = add i32 %r, %a
  ret i32 %s
}

; CHECK-LABEL: unnamed_on_stack:
; CHECK: memw(r29+#0) = #5
; CHECK: memd(r29+#8) = r1:0
define i32 @unnamed_on_stack(i64 %b) {
  %r = call i32 (i32, ...) @variadic(i32 1, i32 5, i64 %b)
  ret i32 %r
}

; The store's offset is beyond what the form with a constant has.
; CHECK-LABEL: large_frame:
; CHECK: r29 = add(r29,#-{{[0-9]+}})
; CHECK: memw(r29+##16000) = r28
define i32 @large_frame(i32 %n) {
  %big = alloca [5000 x i32]
  %at = getelementptr i32, ptr %big, i32 4000
  store i32 9, ptr %at
  call void @fill(ptr %big)
  %r = load i32, ptr %at
  ret i32 %r
}

; Predicates do not survive a call, and reach memory through a register.
; CHECK-LABEL: spilled_predicate:
; CHECK: r28 = p0
; CHECK: call outside
; CHECK: p0 = r28
define i32 @spilled_predicate(i32 %a, i32 %b) {
  %c = icmp ugt i32 %a, %b
  %x = call i32 @outside(i32 %a, i64 0)
  %r = select i1 %c, i32 %x, i32 3
  ret i32 %r
}

; CHECK-LABEL: by_value:
; CHECK: r0 = memw(r29+#8)
define i32 @by_value(ptr byval(i8) %a, ptr byval(i32) %b) {
  %r = load i32, ptr %b
  ret i32 %r
}
