; A position-independent program needs no descriptors: its thread-local variables are there from the start.
; RUN: llc -mtriple=aarch64 -relocation-model=pic < %s | FileCheck %s --implicit-check-not=tlsdesc
; RUN: sed 's/i32 2}/i32 0}/' %s | llc -mtriple=aarch64 -relocation-model=pic | FileCheck %s --check-prefix=LIBRARY
; LIBRARY: :tlsdesc:.Lown$local

@own = dso_local thread_local global i32 0
@theirs = external thread_local global i32

; CHECK-LABEL: of_own:
; CHECK: :tprel_lo12_nc:own
define ptr @of_own() {
  ret ptr @own
}

; CHECK-LABEL: of_theirs:
; CHECK: :gottprel:theirs
define ptr @of_theirs() {
  ret ptr @theirs
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIE Level", i32 2}
