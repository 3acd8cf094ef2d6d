; RUN: llc -mtriple=x86_64 < %s | FileCheck %s

; CHECK-LABEL: ordered_store:
; CHECK: xchgl %esi, (%rdi)
define void @ordered_store(ptr %place, i32 %x) {
  store atomic i32 %x, ptr %place seq_cst, align 4
  ret void
}

; CHECK-LABEL: releasing_store:
; CHECK: movb %sil, (%rdi)
define void @releasing_store(ptr %place, i8 %x) {
  store atomic i8 %x, ptr %place release, align 1
  ret void
}

; CHECK-LABEL: fetch_and_subtract:
; CHECK: negq
; CHECK: lock xaddq
define i64 @fetch_and_subtract(ptr %place, i64 %x) {
  %old = atomicrmw sub ptr %place, i64 %x seq_cst
  ret i64 %old
}

; CHECK-LABEL: set_bits:
; CHECK: lock orw $12, (%rdi)
define void @set_bits(ptr %place) {
  %old = atomicrmw or ptr %place, i16 12 monotonic
  ret void
}

; CHECK-LABEL: fetch_and_maximize:
; CHECK: [[AGAIN:.LBB[0-9_]+]]:
; CHECK: lock cmpxchgb
; CHECK: [[AGAIN]]
define i8 @fetch_and_maximize(ptr %place, i8 %x) {
  %old = atomicrmw max ptr %place, i8 %x acquire
  ret i8 %old
}

; CHECK-LABEL: exchanged:
; CHECK: lock cmpxchgl %edx, (%rdi)
; CHECK-NEXT: sete %al
define i1 @exchanged(ptr %place, i32 %expected, i32 %new) {
  %pair = cmpxchg ptr %place, i32 %expected, i32 %new seq_cst seq_cst
  %done = extractvalue {i32, i1} %pair, 1
  ret i1 %done
}

; The instruction subtracts the other way round.
; CHECK-LABEL: found_less:
; CHECK: lock cmpxchgl
; CHECK-NEXT: cmpl
define i1 @found_less(ptr %place, i32 %expected, i32 %new) {
  %pair = cmpxchg ptr %place, i32 %expected, i32 %new seq_cst seq_cst
  %old = extractvalue {i32, i1} %pair, 0
  %less = icmp slt i32 %old, %expected
  ret i1 %less
}

; CHECK-LABEL: fences:
; CHECK: lock orl $0, -64(%rsp)
; CHECK-NEXT: #MEMBARRIER
define void @fences() {
  fence seq_cst
  fence acquire
  ret void
}
