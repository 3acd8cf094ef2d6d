; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s
; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

@near = internal global i32 7
@far = external global i32

declare i32 @work(i32)

; CHECK-LABEL: keep_across_a_call:
; CHECK: stp x30, x19, [sp, #-16]!
; CHECK-NEXT: .cfi_def_cfa_offset 16
; CHECK-NEXT: .cfi_offset w19, -8
; CHECK-NEXT: .cfi_offset w30, -16
; CHECK: bl work
; CHECK: ldp x30, x19, [sp], #16
define i32 @keep_across_a_call(i32 %a) {
  %result = call i32 @work(i32 %a)
  %sum = add i32 %result, %a
  ret i32 %sum
}

; A call keeps only the lower half of v8.
; CHECK-LABEL: keep_a_vector:
; CHECK: str q0
; CHECK: bl work
; CHECK: ldr q0
define <4 x i32> @keep_a_vector(<4 x i32> %a) {
  call i32 @work(i32 1)
  ret <4 x i32> %a
}

; CHECK-LABEL: tail_call:
; CHECK: b work
define i32 @tail_call(i32 %a) {
  %result = tail call i32 @work(i32 %a)
  ret i32 %result
}

; CHECK-LABEL: dynamic_frame:
; CHECK: mov x29, sp
; CHECK: mov sp, x29
define i8 @dynamic_frame(i8 %count, i8 %a) {
  %size = or i8 %count, 1
  %room = alloca i8, i8 %size
  store volatile i8 %a, ptr %room
  %value = load volatile i8, ptr %room
  ret i8 %value
}

; CHECK-LABEL: globals:
; CHECK-DAG: adrp [[PAGE:x[0-9]+]], near
; CHECK-DAG: [[[PAGE]], :lo12:near]
; CHECK-DAG: :got_lo12:far
define void @globals() {
  %value = load i32, ptr @near
  store i32 %value, ptr @far
  ret void
}

; CHECK-LABEL: jump_table:
; CHECK: br x
define i32 @jump_table(i32 %a, i32 %b) {
  switch i32 %a, label %other [ i32 1, label %one  i32 2, label %two  i32 4, label %four  i32 5, label %five ]
one:
  ret i32 %b
two:
  ret i32 20
four:
  ret i32 -1
five:
  ret i32 %a
other:
  ret i32 0
}
