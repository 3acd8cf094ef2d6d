; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z13 < %s | FileCheck %s

declare void @use(ptr)
declare void @five(i64, i64, i64, i64, i64)

; CHECK-LABEL: saved:
; CHECK: stmg %r13, %r15, 104(%r15)
; CHECK: .cfi_offset %r14, -48
; CHECK: aghi %r15, -168
; CHECK-NEXT: .cfi_def_cfa_offset 328
; CHECK-NEXT: std %f8, 160(%r15)
; CHECK: lmg %r13, %r15, 272(%r15)
define double @saved(double %a, i64 %b) {
  call void @use(ptr null)
  %c = sitofp i64 %b to double
  %r = fadd double %a, %c
  ret double %r
}

; CHECK-LABEL: on_the_stack:
; CHECK: l %r2, 164(%r15)
define i32 @on_the_stack(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i32 %f) {
  ret i32 %f
}

; A callee preserves %r6, so it must be restored after the call.
; CHECK-LABEL: no_tail_call:
; CHECK: brasl %r14, five@PLT
; CHECK-NEXT: lmg %r6, %r15
define void @no_tail_call(i64 %a) {
  tail call void @five(i64 1, i64 2, i64 3, i64 4, i64 %a)
  ret void
}

; CHECK-LABEL: dynamic:
; CHECK: lgr %r11, %r15
; CHECK: lmg %r11, %r15, 248(%r11)
define void @dynamic(i8 %n) {
  %p = alloca i64, i8 %n
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: far_in_the_frame:
; CHECK: agfi %r15, -600160
; CHECK: sty {{%r[0-5]}}, 8160(%r15)
define i32 @far_in_the_frame() {
  %p = alloca [600000 x i8], align 8
  %q = getelementptr i8, ptr %p, i64 8000
  %r = getelementptr i8, ptr %p, i64 590000
  store volatile i32 1, ptr %q
  store volatile i32 2, ptr %r
  %a = load volatile i32, ptr %q
  %b = load volatile i32, ptr %r
  %c = sub i32 %a, %b
  ret i32 %c
}

; CHECK-LABEL: beyond_20_bits:
; CHECK: lgfi %r1, 598016
; CHECK-NEXT: la %r1, 0(%r1,%r15)
; CHECK-NEXT: mvghi 2144(%r1), 2
define i64 @beyond_20_bits() {
  %p = alloca [700000 x i8], align 8
  %q = alloca [600000 x i8], align 8
  store volatile i8 1, ptr %q
  store volatile i64 2, ptr %p
  %r = load volatile i64, ptr %p
  ret i64 %r
}

; All scratch registers are taken, so one is set aside.
; CHECK-LABEL: no_free_register:
; CHECK: stg %r1, 0(%r15)
; CHECK: mvhi {{[0-9]+}}(%r1), 3
; CHECK-NEXT: lg %r1, 0(%r15)
define i64 @no_free_register(i64 %a, i64 %b, i64 %c, i64 %d, ptr %e) {
  %p = alloca [2 x [5000 x i8]], align 8
  %q = alloca [5000 x i8], align 8
  %f = load volatile i64, ptr %e
  %g = load volatile i64, ptr %e
  store volatile i8 0, ptr %q
  store volatile i32 3, ptr %p
  %h = load volatile i32, ptr %p
  %i = zext i32 %h to i64
  %j = xor i64 %a, %b
  %k = mul i64 %j, %c
  %l = xor i64 %k, %d
  %m = mul i64 %l, %f
  %n = xor i64 %m, %g
  %r = mul i64 %n, %i
  ret i64 %r
}

; CHECK-LABEL: unnamed:
; CHECK-DAG: stg %r6
; CHECK-DAG: std %f6
define internal double @unnamed(i64 %a, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %b = va_arg ptr %list, i32
  %c = va_arg ptr %list, float
  %d = va_arg ptr %list, double
  %e = sitofp i32 %b to float
  %f = fadd float %c, %e
  %g = fpext float %f to double
  %r = fsub double %d, %g
  ret double %r
}

; CHECK-LABEL: variadic:
; CHECK: brasl %r14, unnamed@PLT
define double @variadic(i32 %a, float %b, double %c) {
  %r = call double (i64, ...) @unnamed(i64 0, i32 %a, float %b, double %c)
  ret double %r
}
