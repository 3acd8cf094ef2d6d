; RUN: llc -mtriple=sparcv9 -mattr=+popc < %s | FileCheck %s

; CHECK-LABEL: wide:
; CHECK-NOT: srl
; CHECK: popc %o0, %o0
define i64 @wide(i64 %a) {
  %c = call i64 @llvm.ctpop.i64(i64 %a)
  ret i64 %c
}

; CHECK-LABEL: word:
; CHECK: srl %o0, 0, [[R:%[a-z0-9]+]]
; CHECK: popc [[R]], %o0
define i32 @word(i32 %a) {
  %c = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %c
}
