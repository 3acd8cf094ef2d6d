; RUN: llc -mtriple=x86_64 -mattr=+avx512cd,+avx512vpopcntdq,+avx512vl < %s | FileCheck %s --check-prefixes=CHECK,VL
; RUN: llc -mtriple=x86_64 -mattr=+avx512cd,+avx512vpopcntdq < %s | FileCheck %s --check-prefixes=CHECK,NOVL

; CHECK-LABEL: {{^}}leading_zeros:
; CHECK: vplzcntd %zmm0, %zmm0
define <16 x i32> @leading_zeros(<16 x i32> %x) {
  %result = call <16 x i32> @llvm.ctlz(<16 x i32> %x, i1 false)
  ret <16 x i32> %result
}

; CHECK-LABEL: {{^}}leading_zeros_in_memory:
; CHECK: vplzcntd (%rdi), %zmm0
define <16 x i32> @leading_zeros_in_memory(ptr %place) {
  %x = load <16 x i32>, ptr %place, align 1
  %result = call <16 x i32> @llvm.ctlz(<16 x i32> %x, i1 false)
  ret <16 x i32> %result
}

; CHECK-LABEL: {{^}}leading_zeros_broadcast:
; CHECK: vplzcntd (%rdi){1to16}, %zmm0
define <16 x i32> @leading_zeros_broadcast(ptr %place) {
  %lane = load i32, ptr %place
  %first = insertelement <16 x i32> poison, i32 %lane, i32 0
  %x = shufflevector <16 x i32> %first, <16 x i32> poison, <16 x i32> zeroinitializer
  %result = call <16 x i32> @llvm.ctlz(<16 x i32> %x, i1 false)
  ret <16 x i32> %result
}

; CHECK-LABEL: {{^}}leading_zeros_narrow:
; VL: vplzcntd %xmm0, %xmm0
; NOVL: vplzcntd %zmm0, %zmm0
define <4 x i32> @leading_zeros_narrow(<4 x i32> %x) {
  %result = call <4 x i32> @llvm.ctlz(<4 x i32> %x, i1 false)
  ret <4 x i32> %result
}

; CHECK-LABEL: {{^}}leading_zeros_narrow_in_memory:
; VL: vplzcntd (%rdi), %xmm0
; NOVL: (%rdi), %xmm0
; NOVL-NEXT: vplzcntd %zmm0, %zmm0
define <4 x i32> @leading_zeros_narrow_in_memory(ptr %place) {
  %x = load <4 x i32>, ptr %place, align 1
  %result = call <4 x i32> @llvm.ctlz(<4 x i32> %x, i1 false)
  ret <4 x i32> %result
}

; CHECK-LABEL: {{^}}leading_zeros_narrow_broadcast:
; VL: vplzcntd (%rdi){1to4}, %xmm0
; NOVL: vplzcntd (%rdi){1to16}, %zmm0
define <4 x i32> @leading_zeros_narrow_broadcast(ptr %place) {
  %lane = load i32, ptr %place
  %first = insertelement <4 x i32> poison, i32 %lane, i32 0
  %x = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %result = call <4 x i32> @llvm.ctlz(<4 x i32> %x, i1 false)
  ret <4 x i32> %result
}

; CHECK-LABEL: {{^}}population:
; CHECK: vpopcntq %zmm0, %zmm0
define <8 x i64> @population(<8 x i64> %x) {
  %result = call <8 x i64> @llvm.ctpop(<8 x i64> %x)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}population_in_memory:
; CHECK: vpopcntq (%rdi), %zmm0
define <8 x i64> @population_in_memory(ptr %place) {
  %x = load <8 x i64>, ptr %place, align 1
  %result = call <8 x i64> @llvm.ctpop(<8 x i64> %x)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}population_broadcast:
; CHECK: vpopcntq (%rdi){1to8}, %zmm0
define <8 x i64> @population_broadcast(ptr %place) {
  %lane = load i64, ptr %place
  %first = insertelement <8 x i64> poison, i64 %lane, i32 0
  %x = shufflevector <8 x i64> %first, <8 x i64> poison, <8 x i32> zeroinitializer
  %result = call <8 x i64> @llvm.ctpop(<8 x i64> %x)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}population_narrow:
; VL: vpopcntq %ymm0, %ymm0
; NOVL: vpopcntq %zmm0, %zmm0
define <4 x i64> @population_narrow(<4 x i64> %x) {
  %result = call <4 x i64> @llvm.ctpop(<4 x i64> %x)
  ret <4 x i64> %result
}

; CHECK-LABEL: {{^}}population_narrow_in_memory:
; VL: vpopcntq (%rdi), %ymm0
; NOVL: (%rdi), %ymm0
; NOVL-NEXT: vpopcntq %zmm0, %zmm0
define <4 x i64> @population_narrow_in_memory(ptr %place) {
  %x = load <4 x i64>, ptr %place, align 1
  %result = call <4 x i64> @llvm.ctpop(<4 x i64> %x)
  ret <4 x i64> %result
}

; CHECK-LABEL: {{^}}population_narrow_broadcast:
; VL: vpopcntq (%rdi){1to4}, %ymm0
; NOVL: vpopcntq (%rdi){1to8}, %zmm0
define <4 x i64> @population_narrow_broadcast(ptr %place) {
  %lane = load i64, ptr %place
  %first = insertelement <4 x i64> poison, i64 %lane, i32 0
  %x = shufflevector <4 x i64> %first, <4 x i64> poison, <4 x i32> zeroinitializer
  %result = call <4 x i64> @llvm.ctpop(<4 x i64> %x)
  ret <4 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude:
; CHECK: vpabsq %zmm0, %zmm0
define <8 x i64> @magnitude(<8 x i64> %x) {
  %result = call <8 x i64> @llvm.abs(<8 x i64> %x, i1 false)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude_in_memory:
; CHECK: vpabsq (%rdi), %zmm0
define <8 x i64> @magnitude_in_memory(ptr %place) {
  %x = load <8 x i64>, ptr %place, align 1
  %result = call <8 x i64> @llvm.abs(<8 x i64> %x, i1 false)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude_broadcast:
; CHECK: vpabsq (%rdi){1to8}, %zmm0
define <8 x i64> @magnitude_broadcast(ptr %place) {
  %lane = load i64, ptr %place
  %first = insertelement <8 x i64> poison, i64 %lane, i32 0
  %x = shufflevector <8 x i64> %first, <8 x i64> poison, <8 x i32> zeroinitializer
  %result = call <8 x i64> @llvm.abs(<8 x i64> %x, i1 false)
  ret <8 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude_narrow:
; VL: vpabsq %xmm0, %xmm0
; NOVL: vpabsq %zmm0, %zmm0
define <2 x i64> @magnitude_narrow(<2 x i64> %x) {
  %result = call <2 x i64> @llvm.abs(<2 x i64> %x, i1 false)
  ret <2 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude_narrow_in_memory:
; VL: vpabsq (%rdi), %xmm0
; NOVL: (%rdi), %xmm0
; NOVL-NEXT: vpabsq %zmm0, %zmm0
define <2 x i64> @magnitude_narrow_in_memory(ptr %place) {
  %x = load <2 x i64>, ptr %place, align 1
  %result = call <2 x i64> @llvm.abs(<2 x i64> %x, i1 false)
  ret <2 x i64> %result
}

; CHECK-LABEL: {{^}}magnitude_narrow_broadcast:
; VL: vpabsq (%rdi){1to2}, %xmm0
; NOVL: vpabsq (%rdi){1to8}, %zmm0
define <2 x i64> @magnitude_narrow_broadcast(ptr %place) {
  %lane = load i64, ptr %place
  %first = insertelement <2 x i64> poison, i64 %lane, i32 0
  %x = shufflevector <2 x i64> %first, <2 x i64> poison, <2 x i32> zeroinitializer
  %result = call <2 x i64> @llvm.abs(<2 x i64> %x, i1 false)
  ret <2 x i64> %result
}
