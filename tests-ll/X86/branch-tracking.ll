; RUN: llc -mtriple=x86_64 < %s | FileCheck %s

; CHECK: .section .note.gnu.property
; CHECK: .long 3221225474
; CHECK-NEXT: .long 4
; CHECK-NEXT: .long 1

; CHECK-LABEL: landings:
; CHECK: endbr64
; CHECK: jmpq *
; CHECK-COUNT-2: endbr64
define i32 @landings(i1 %first) {
  %address = select i1 %first, ptr blockaddress(@landings, %one), ptr blockaddress(@landings, %two)
  indirectbr ptr %address, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

; CHECK-LABEL: unchecked:
; CHECK-NOT: endbr64
; CHECK: retq
define void @unchecked() nocf_check {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
