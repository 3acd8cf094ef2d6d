; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z196 < %s | FileCheck %s --check-prefixes=CHECK,Z196
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z15 < %s | FileCheck %s --check-prefixes=CHECK,Z15

; CHECK-LABEL: leading:
; CHECK: flogr %r2, %r2
; CHECK-NEXT: br %r14
define i64 @leading(i64 %a) {
  %r = call i64 @llvm.ctlz(i64 %a, i1 false)
  ret i64 %r
}

; CHECK-LABEL: leading_in_word:
; CHECK: flogr
define i32 @leading_in_word(i32 %a) {
  %r = call i32 @llvm.ctlz(i32 %a, i1 false)
  ret i32 %r
}

; CHECK-LABEL: trailing:
; Z10: flogr
define i64 @trailing(i64 %a) {
  %r = call i64 @llvm.cttz(i64 %a, i1 false)
  ret i64 %r
}

; CHECK-LABEL: ones:
; Z10-NOT: popcnt
; Z196: popcnt {{%r[0-5]}}, %r2{{$}}
; Z196-COUNT-3: sllg
; Z196: srlg %r2, {{%r[0-5]}}, 56
; Z15: popcnt %r2, %r2, 8
; Z15-NEXT: br %r14
define i64 @ones(i64 %a) {
  %r = call i64 @llvm.ctpop(i64 %a)
  ret i64 %r
}

; CHECK-LABEL: ones_in_halfword:
; Z196: popcnt
; Z15: popcnt {{.*}}, 8
define i16 @ones_in_halfword(i16 %a) {
  %r = call i16 @llvm.ctpop(i16 %a)
  ret i16 %r
}
