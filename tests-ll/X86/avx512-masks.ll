; RUN: llc -mtriple=x86_64 -mattr=+avx512f < %s | FileCheck %s --check-prefixes=CHECK,F
; RUN: llc -mtriple=x86_64 -mcpu=x86-64-v4 < %s | FileCheck %s --check-prefixes=CHECK,V4

; CHECK-LABEL: masked_sum:
; CHECK: vpcmpltud %zmm2, %zmm1, [[MASK:%k[1-7]]]
; CHECK-NEXT: vpaddd %zmm2, %zmm1, %zmm0 {[[MASK]]}
define <16 x i32> @masked_sum(<16 x i32> %kept, <16 x i32> %x, <16 x i32> %y) {
  %mask = icmp ult <16 x i32> %x, %y
  %sum = add <16 x i32> %x, %y
  %result = select <16 x i1> %mask, <16 x i32> %sum, <16 x i32> %kept
  ret <16 x i32> %result
}

; CHECK-LABEL: zeroing_product:
; CHECK: kmovw %edi, [[MASK:%k[1-7]]]
; CHECK-NEXT: vmulpd {{.*}}{1to8}, %zmm0, %zmm0 {[[MASK]]} {z}
define <8 x double> @zeroing_product(<8 x double> %x, i8 %bits) {
  %mask = bitcast i8 %bits to <8 x i1>
  %product = fmul <8 x double> %x, splat (double 3.0)
  %result = select <8 x i1> %mask, <8 x double> %product, <8 x double> zeroinitializer
  ret <8 x double> %result
}

; The bits beyond a mask's lanes are garbage.
; CHECK-LABEL: bits_of_a_short_mask:
; CHECK: $15,
define i32 @bits_of_a_short_mask(<4 x i32> %x, <4 x i32> %y) {
  %mask = icmp ugt <4 x i32> %x, %y
  %inverse = xor <4 x i1> %mask, splat (i1 true)
  %bits = bitcast <4 x i1> %inverse to i4
  %result = zext i4 %bits to i32
  ret i32 %result
}

; CHECK-LABEL: spread:
; CHECK: vcmpltps
; F: vpternlogd $255, %zmm0, %zmm0, %zmm0 {%k{{[1-7]}}} {z}
; V4: vpmovm2d
define <16 x i32> @spread(<16 x float> %x, <16 x float> %y) {
  %mask = fcmp olt <16 x float> %x, %y
  %lanes = sext <16 x i1> %mask to <16 x i32>
  ret <16 x i32> %lanes
}

; CHECK-LABEL: bytes:
; F-COUNT-2: vpcmpeqb {{.*}}%ymm
; V4: vpcmpeqb %zmm1, %zmm0, [[MASK:%k[0-7]]]
; V4-NEXT: kmovq [[MASK]], %rax
define i64 @bytes(<64 x i8> %x, <64 x i8> %y) {
  %mask = icmp eq <64 x i8> %x, %y
  %bits = bitcast <64 x i1> %mask to i64
  ret i64 %bits
}

; CHECK-LABEL: truncate:
; CHECK: vpmovqw %zmm0, %xmm0
define <8 x i16> @truncate(<8 x i64> %x) {
  %narrow = trunc <8 x i64> %x to <8 x i16>
  ret <8 x i16> %narrow
}

; CHECK-LABEL: both_hold:
; CHECK: vpcmpltq %zmm1, %zmm0, [[FIRST:%k[1-7]]]
; CHECK-NEXT: vpcmpltq %zmm2, %zmm1, %k{{[0-7]}} {[[FIRST]]}{{$}}
define i8 @both_hold(<8 x i64> %low, <8 x i64> %x, <8 x i64> %high) {
  %above = icmp slt <8 x i64> %low, %x
  %below = icmp slt <8 x i64> %x, %high
  %between = and <8 x i1> %above, %below
  %bits = bitcast <8 x i1> %between to i8
  ret i8 %bits
}

; CHECK-LABEL: padded_with_zeros:
; CHECK-NOT: shuf
; CHECK: retq
define i8 @padded_with_zeros(<2 x i64> %x, <2 x i64> %y) {
  %mask = icmp ule <2 x i64> %x, %y
  %long = shufflevector <2 x i1> %mask, <2 x i1> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 2, i32 3, i32 2, i32 3>
  %bits = bitcast <8 x i1> %long to i8
  ret i8 %bits
}
