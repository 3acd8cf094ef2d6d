; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z14 < %s | FileCheck %s --check-prefixes=CHECK,Z14

; CHECK-LABEL: fused:
; CHECK: maebr %f0, %f2, %f4
define float @fused(float %a, float %b, float %c) {
  %r = call float @llvm.fma(float %b, float %c, float %a)
  ret float %r
}

; CHECK-LABEL: exact_products:
; CHECK-DAG: mdebr
; CHECK-DAG: mdeb {{%f[0-9]}}, 0(%r2)
define double @exact_products(float %a, float %b, ptr %p) {
  %c = load float, ptr %p
  %x = fpext float %a to double
  %y = fpext float %b to double
  %z = fpext float %c to double
  %m = fmul double %x, %y
  %n = fmul double %y, %z
  %r = fsub double %m, %n
  ret double %r
}

; CHECK-LABEL: exact_extended_product:
; CHECK: mxdbr {{%f[0-5]}}, %f2
define fp128 @exact_extended_product(double %a, double %b) {
  %x = fpext double %a to fp128
  %y = fpext double %b to fp128
  %r = fmul fp128 %x, %y
  ret fp128 %r
}

; CHECK-LABEL: extended:
; CHECK-DAG: ld {{%f[0-9]}}, 8(%r3)
; CHECK-DAG: lxdbr
; CHECK: mxbr
; CHECK: std {{%f[0-9]}}, 8(%r2)
define fp128 @extended(fp128 %a, double %b) {
  %c = fpext double %b to fp128
  %r = fmul fp128 %a, %c
  ret fp128 %r
}

; CHECK-LABEL: narrowed:
; CHECK: cxbr
; CHECK: ldxbr
define double @narrowed(fp128 %a, fp128 %b) {
  %t = fcmp olt fp128 %a, %b
  %c = select i1 %t, fp128 %a, fp128 %b
  %r = fptrunc fp128 %c to double
  ret double %r
}

; CHECK-LABEL: from_bits:
; CHECK-COUNT-2: ldgr
define double @from_bits(i64 %a) {
  %b = sext i64 %a to i128
  %c = shl i128 %b, 60
  %d = bitcast i128 %c to fp128
  %r = fptrunc fp128 %d to double
  ret double %r
}

; CHECK-LABEL: from_unsigned:
; Z10: cdgbr
; Z14: cdlgbr %f0, 0, %r2, 0
define double @from_unsigned(i64 %a) {
  %r = uitofp i64 %a to double
  ret double %r
}

; CHECK-LABEL: bits:
; Z10: lgdr
; Z14: vlgvf %r2, %v0, 0
define i32 @bits(float %a) {
  %r = bitcast float %a to i32
  ret i32 %r
}

; CHECK-LABEL: halves:
; CHECK: __extendhfsf2@PLT
; CHECK: aebr
; CHECK: __truncsfhf2@PLT
define half @halves(half %a, ptr %p) {
  %b = load half, ptr %p
  %r = fadd half %a, %b
  ret half %r
}

; CHECK-LABEL: floor_of:
; Z10: jg floor@PLT
; Z14: fidbra %f0, 7, %f0, 4
define double @floor_of(double %a) {
  %r = call double @llvm.floor(double %a)
  ret double %r
}
