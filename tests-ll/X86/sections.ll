; A section's name decides its type. One that comes again with other flags is kept apart, or it would not assemble.
; RUN: llc -mtriple=x86_64 < %s | FileCheck %s

; CHECK: .section .data,"ax",@progbits,unique,
define void @among_data() section ".data" {
  ret void
}

; CHECK: .section .rodata.cst8,"a",@progbits,unique,
@like_a_pool = constant i64 1, section ".rodata.cst8"
; CHECK: .section .bss.fixed,"aw",@nobits{{$}}
@zero = constant i32 0, section ".bss.fixed"
; CHECK: .section .init_array,"aw",@init_array{{$}}
@hook = global ptr @f, section ".init_array"
; CHECK: .section .note.mine,"a",@note{{$}}
@note = constant i32 1, section ".note.mine"
; CHECK: .section .sbss,"aw",@nobits{{$}}
@small = global i32 0, section ".sbss"
; CHECK: .section .bssish,"aw",@progbits{{$}}
@other = global i32 0, section ".bssish"

; CHECK: .section mine,"a",@progbits{{$}}
@fixed = constant i32 1, section "mine"
; CHECK: .section mine,"aw",@progbits,unique,
@changing = global i32 1, section "mine"
; CHECK: .section code,"aw",@progbits,unique,
@beside_code = global i32 1, section "code"

define void @f() section "code" {
  ret void
}
