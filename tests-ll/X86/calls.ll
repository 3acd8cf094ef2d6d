; RUN: llc -mtriple=x86_64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 -mattr=+avx < %s | FileCheck %s --check-prefixes=CHECK,AVX

; CHECK-LABEL: seventh_argument:
; CHECK: 8(%rsp)
define i64 @seventh_argument(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) noinline {
  %result = sub i64 %g, %f
  ret i64 %result
}

; CHECK-LABEL: keeps_a_value:
; CHECK: pushq %rbx
; CHECK-NEXT: .cfi_def_cfa_offset 16
; CHECK: .cfi_offset %rbx, -16
; CHECK: callq seventh_argument@PLT
; CHECK: popq %rbx
define i64 @keeps_a_value(i64 %x) {
  %got = call i64 @seventh_argument(i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x, i64 70)
  %result = mul i64 %got, %x
  ret i64 %result
}

; CHECK-LABEL: jumps:
; CHECK: jmp keeps_a_value@PLT # TAILCALL
define i64 @jumps(i64 %x) {
  %result = tail call i64 @keeps_a_value(i64 %x)
  ret i64 %result
}

declare void @eager() nonlazybind

; CHECK-LABEL: without_a_stub:
; CHECK: callq *eager@GOTPCREL(%rip)
define void @without_a_stub() {
  call void @eager()
  ret void
}

; CHECK-LABEL: in_the_red_zone:
; CHECK-NOT: subq
; CHECK: -{{[0-9]+}}(%rsp)
define i32 @in_the_red_zone(i32 %x) {
  %slot = alloca i32
  store volatile i32 %x, ptr %slot
  %again = load volatile i32, ptr %slot
  ret i32 %again
}

; CHECK-LABEL: dynamic_frame:
; CHECK: movq %rsp, %rbp
; CHECK-NEXT: .cfi_def_cfa_register %rbp
; CHECK: popq %rbp
define i64 @dynamic_frame(i8 %count, i64 %x) {
  %some = or i8 %count, 1
  %memory = alloca i64, i8 %some
  store volatile i64 %x, ptr %memory
  %got = call i64 @seventh_argument(i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2)
  %kept = load volatile i64, ptr %memory
  %result = add i64 %kept, %got
  ret i64 %result
}

; CHECK-LABEL: wide_result:
; CHECK: movq %rdi, %rax
define i256 @wide_result(i256 %x) {
  %result = add i256 %x, 1
  ret i256 %result
}

define internal double @product(i32 %unused, ...) {
  %list = alloca [3 x i64]
  call void @llvm.va_start(ptr %list)
  %integer = va_arg ptr %list, i32
  %float = va_arg ptr %list, double
  call void @llvm.va_end(ptr %list)
  %factor = sitofp i32 %integer to double
  %product = fmul double %factor, %float
  ret double %product
}

; CHECK-LABEL: counts_float_registers:
; CHECK: movb $1, %al
; CHECK: callq product
define double @counts_float_registers(i32 %integer, double %float) {
  %result = call double (i32, ...) @product(i32 0, i32 %integer, double %float)
  ret double %result
}

; CHECK-LABEL: keeps_a_vector:
; AVX: vmovups %ymm0, {{[0-9]*}}(%rsp) # 32-byte Spill
; AVX: vzeroupper
; CHECK: callq jumps
; AVX: # 32-byte {{(Folded )?}}Reload
; AVX-NOT: vzeroupper
; CHECK: retq
define <8 x float> @keeps_a_vector(<8 x float> %x) {
  %ignored = call i64 @jumps(i64 1)
  ret <8 x float> %x
}
