; RUN: llc -mtriple=sparc -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,V8
; RUN: llc -mtriple=sparcv9 -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,V9

@counter = external thread_local global i32

; A caller's registers are in its frame only once the windows are flushed.
; CHECK-LABEL: return_address_of_caller:
; V8: ta 3
; V8: ld [{{%[a-z0-9]+}}+60], %i0
; V9: flushw
; V9: ldx [{{%[a-z0-9]+}}+2167], %i0
define ptr @return_address_of_caller() {
  %r = call ptr @llvm.returnaddress(i32 1)
  ret ptr %r
}

; CHECK-LABEL: frame_of_caller:
; V8: ld [{{%[a-z0-9]+}}+56], %i0
; V9: ldx [{{%[a-z0-9]+}}+2159], [[FRAME:%[a-z0-9]+]]
; V9: [[FRAME]], 2047,
define ptr @frame_of_caller() {
  %r = call ptr @llvm.frameaddress(i32 1)
  ret ptr %r
}

; The frame has room for the six arguments that any callee may store there.
; CHECK-LABEL: address_by_call:
; V8: save %sp, -96, %sp
; V9: save %sp, -176, %sp
; CHECK: call __tls_get_addr
define ptr @address_by_call() {
  ret ptr @counter
}
