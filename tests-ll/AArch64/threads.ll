; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,STATIC
; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,PIC

@theirs = external thread_local global i32
@ours = internal thread_local global i32 5

; CHECK-LABEL: external:
; STATIC: :gottprel:theirs
; PIC: .tlsdesccall theirs
define i32 @external() {
  %value = load i32, ptr @theirs
  ret i32 %value
}

; CHECK-LABEL: internal:
; STATIC: :tprel_lo12_nc:ours
; PIC: .tlsdesccall ours
define i32 @internal() {
  %value = load i32, ptr @ours
  ret i32 %value
}
