; Intrinsics that the builder writes with other operations. `--verify` checks their values.
; RUN: llc -mtriple=aarch64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 -mattr=+avx2 < %s | FileCheck %s

; CHECK-LABEL: smul_fix:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @smul_fix(i16 %x, i16 %y) {
  %result = call i16 @llvm.smul.fix.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: umul_fix:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @umul_fix(i16 %x, i16 %y) {
  %result = call i16 @llvm.umul.fix.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: smul_fix_sat:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @smul_fix_sat(i16 %x, i16 %y) {
  %result = call i16 @llvm.smul.fix.sat.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: umul_fix_sat:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @umul_fix_sat(i16 %x, i16 %y) {
  %result = call i16 @llvm.umul.fix.sat.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: sdiv_fix:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @sdiv_fix(i16 %x, i16 %y) {
  %result = call i16 @llvm.sdiv.fix.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: udiv_fix:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @udiv_fix(i16 %x, i16 %y) {
  %result = call i16 @llvm.udiv.fix.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: sdiv_fix_sat:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @sdiv_fix_sat(i16 %x, i16 %y) {
  %result = call i16 @llvm.sdiv.fix.sat.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: udiv_fix_sat:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i16 @udiv_fix_sat(i16 %x, i16 %y) {
  %result = call i16 @llvm.udiv.fix.sat.i16(i16 %x, i16 %y, i32 5)
  ret i16 %result
}

; CHECK-LABEL: signed_order:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i8 @signed_order(i64 %x, i64 %y) {
  %result = call i8 @llvm.scmp.i8.i64(i64 %x, i64 %y)
  ret i8 %result
}

; CHECK-LABEL: unsigned_order:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @unsigned_order(<4 x i32> %x, <4 x i32> %y) {
  %result = call <4 x i32> @llvm.ucmp.v4i32.v4i32(<4 x i32> %x, <4 x i32> %y)
  ret <4 x i32> %result
}

; CHECK-LABEL: carryless:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i8 @carryless(i8 %x, i8 %y) {
  %result = call i8 @llvm.clmul.i8(i8 %x, i8 %y)
  ret i8 %result
}

; CHECK-LABEL: signed_shift:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i8 @signed_shift(i8 %x, i8 %y) {
  %amount = and i8 %y, 7
  %result = call i8 @llvm.sshl.sat.i8(i8 %x, i8 %amount)
  ret i8 %result
}

; CHECK-LABEL: unsigned_shift:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i8 @unsigned_shift(i8 %x, i8 %y) {
  %amount = and i8 %y, 7
  %result = call i8 @llvm.ushl.sat.i8(i8 %x, i8 %amount)
  ret i8 %result
}

; CHECK-LABEL: is_nan:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i1 @is_nan(float %x) {
  %result = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
  ret i1 %result
}

; CHECK-LABEL: is_finite:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i1 @is_finite(double %x) {
  %result = call i1 @llvm.is.fpclass.f64(double %x, i32 504)
  ret i1 %result
}

; CHECK-LABEL: is_negative_or_quiet:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i1 @is_negative_or_quiet(half %x) {
  %result = call i1 @llvm.is.fpclass.f16(half %x, i32 62)
  ret i1 %result
}

; CHECK-LABEL: is_tiny:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i1 @is_tiny(fp128 %x) {
  %result = call i1 @llvm.is.fpclass.f128(fp128 %x, i32 176)
  ret i1 %result
}

; CHECK-LABEL: cube:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define double @cube(double %x) {
  %result = call double @llvm.powi.f64.i32(double %x, i32 3)
  ret double %result
}

; CHECK-LABEL: sine:
; CHECK: sinf
define half @sine(half %x) {
  %result = call half @llvm.sin.f16(half %x)
  ret half %result
}

; CHECK-LABEL: scaled:
; CHECK: ldexpf
define float @scaled(float %x, i32 %y) {
  %result = call float @llvm.ldexp.f32.i32(float %x, i32 %y)
  ret float %result
}

; CHECK-LABEL: huge_to_float:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define double @huge_to_float(i256 %x) {
  %result = sitofp i256 %x to double
  ret double %result
}

; CHECK-LABEL: float_to_huge:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define i256 @float_to_huge(float %x) {
  %result = call i256 @llvm.fptosi.sat.i256.f32(float %x)
  ret i256 %result
}
