; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z196 < %s | FileCheck %s --check-prefixes=CHECK,Z196

; CHECK-LABEL: add:
; Z10: cs
; Z10-NEXT: jl
; Z196: laa %r2, %r3, 0(%r2)
define i32 @add(ptr %p, i32 %a) {
  %r = atomicrmw add ptr %p, i32 %a seq_cst
  ret i32 %r
}

; CHECK-LABEL: in_a_word:
; CHECK: cs {{.*}}, 0(
define i8 @in_a_word(ptr %p, i8 %a) {
  %r = atomicrmw umax ptr %p, i8 %a seq_cst
  ret i8 %r
}

; CHECK-LABEL: sequential_store:
; CHECK: stg %r3, 0(%r2)
; Z10-NEXT: bcr 15, %r0
; Z196-NEXT: bcr 14, %r0
define void @sequential_store(ptr %p, i64 %a) {
  store atomic i64 %a, ptr %p seq_cst, align 8
  ret void
}

; CHECK-LABEL: releasing_store:
; CHECK: stg %r3, 0(%r2)
; CHECK-NEXT: br %r14
define void @releasing_store(ptr %p, i64 %a) {
  store atomic i64 %a, ptr %p release, align 8
  ret void
}

; CHECK-LABEL: pairs:
; CHECK: lpq
; CHECK: stpq
; CHECK: cdsg
define void @pairs(ptr %p, ptr %q, i128 %a) {
  %b = load atomic i128, ptr %p acquire, align 16
  store atomic i128 %a, ptr %p release, align 16
  %c = atomicrmw add ptr %q, i128 %b seq_cst
  ret void
}
