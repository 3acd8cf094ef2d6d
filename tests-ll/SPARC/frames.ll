; RUN: llc -mtriple=sparc < %s | FileCheck %s --check-prefixes=CHECK,V8
; RUN: llc -mtriple=sparcv9 < %s | FileCheck %s --check-prefixes=CHECK,V9

declare i32 @outside(i32, i64)
declare void @fill(ptr)
declare i32 @variadic(i32, ...)

@table = global [8 x i32] zeroinitializer

; A leaf stays in its caller's window, and its last instruction fills the delay slot.
; CHECK-LABEL: leaf:
; CHECK-NOT: save
; CHECK: retl
; CHECK-NEXT: xor %o0, %o1, %o0
define i32 @leaf(i32 %a, i32 %b) {
  %r = xor i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: calls:
; V8: save %sp, -96, %sp
; V9: save %sp, -176, %sp
; CHECK: call outside
; CHECK-NEXT: mov
; CHECK: ret
; CHECK-NEXT: restore %o0, %i0, %o0
define i32 @calls(i32 %a, i64 %b) {
  %r = call i32 @outside(i32 1, i64 %b)
  %s = add i32 %r, %a
  ret i32 %s
}

; CHECK-LABEL: large_frame:
; CHECK: save %sp, %g1, %sp
define i32 @large_frame() {
  %big = alloca [5000 x i32]
  call void @fill(ptr %big)
  %r = load i32, ptr %big
  ret i32 %r
}

; CHECK-LABEL: from_table:
; V8: sethi %hi(table)
; V9: sethi %h44(table)
define i32 @from_table(i32 %i) {
  %j = and i32 %i, 7
  %at = getelementptr i32, ptr @table, i32 %j
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: unnamed_double:
; V9: ldx [{{.*}}], %o1
define i32 @unnamed_double(double %a) {
  %r = call i32 (i32, ...) @variadic(i32 1, double %a)
  %s = add i32 %r, 1
  ret i32 %s
}

; CHECK-LABEL: narrow_atomic:
; V8: call __atomic_fetch_add_1
; V9: cas
define i8 @narrow_atomic(ptr %p, i8 %a) {
  %r = atomicrmw add ptr %p, i8 %a seq_cst
  ret i8 %r
}

; CHECK-LABEL: structure:
; V8: jmp %o7+12
; V9: retl
define void @structure(ptr sret({ i32, i32 }) %p) {
  store i32 1, ptr %p
  ret void
}
