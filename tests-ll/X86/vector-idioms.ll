; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=CHECK,SSE2
; RUN: llc -mtriple=x86_64 -mattr=+sse4.1 < %s | FileCheck %s --check-prefixes=CHECK,NEWER
; RUN: llc -mtriple=x86_64 -mattr=+avx2 < %s | FileCheck %s --check-prefixes=CHECK,NEWER
; RUN: llc -mtriple=x86_64 -mcpu=x86-64-v4 < %s | FileCheck %s --check-prefixes=CHECK,NEWER,V4

; CHECK-LABEL: neighbours:
; NEWER: hsubps %xmm1, %xmm0
define <4 x float> @neighbours(<4 x float> %x, <4 x float> %y) {
  %even = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %differences = fsub <4 x float> %even, %odd
  ret <4 x float> %differences
}

; CHECK-LABEL: neighbours_reversed:
; CHECK-NOT: phsub
; CHECK: retq
define <4 x i32> @neighbours_reversed(<4 x i32> %x, <4 x i32> %y) {
  %even = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %differences = sub <4 x i32> %odd, %even
  ret <4 x i32> %differences
}

; CHECK-LABEL: alternate:
; NEWER: addsubpd %xmm1, %xmm0
define <2 x double> @alternate(<2 x double> %x, <2 x double> %y) {
  %sums = fadd <2 x double> %y, %x
  %differences = fsub <2 x double> %x, %y
  %result = shufflevector <2 x double> %sums, <2 x double> %differences, <2 x i32> <i32 2, i32 1>
  ret <2 x double> %result
}

; CHECK-LABEL: paired_products:
; CHECK: pmaddwd %xmm1, %xmm0
; CHECK-NEXT: retq
define <4 x i32> @paired_products(<8 x i16> %x, <8 x i16> %y) {
  %wide.x = sext <8 x i16> %x to <8 x i32>
  %wide.y = sext <8 x i16> %y to <8 x i32>
  %products = mul <8 x i32> %wide.x, %wide.y
  %even = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sums = add <4 x i32> %odd, %even
  ret <4 x i32> %sums
}

; CHECK-LABEL: sum_of_bytes:
; CHECK: psadbw
define i32 @sum_of_bytes(<32 x i8> %bytes) {
  %wide = zext <32 x i8> %bytes to <32 x i32>
  %sum = call i32 @llvm.vector.reduce.add(<32 x i32> %wide)
  ret i32 %sum
}

; CHECK-LABEL: sum_of_few_bytes:
; CHECK: psadbw
define i16 @sum_of_few_bytes(<4 x i8> %bytes) {
  %wide = zext <4 x i8> %bytes to <4 x i16>
  %sum = call i16 @llvm.vector.reduce.add(<4 x i16> %wide)
  ret i16 %sum
}

; CHECK-LABEL: no_common_bits:
; SSE2: movmskps
; NEWER: ptest %xmm1, %xmm0
; NEWER-NEXT: sete %al
define i1 @no_common_bits(<2 x i64> %x, <2 x i64> %y) {
  %common = and <2 x i64> %x, %y
  %any = call i64 @llvm.vector.reduce.or(<2 x i64> %common)
  %none = icmp eq i64 %any, 0
  ret i1 %none
}

; CHECK-LABEL: differ:
; SSE2: movmskps
; NEWER: ptest
define i1 @differ(<8 x i32> %x, i8 %lanes) {
  %mask = bitcast i8 %lanes to <8 x i1>
  %y = select <8 x i1> %mask, <8 x i32> zeroinitializer, <8 x i32> %x
  %whole.x = bitcast <8 x i32> %x to i256
  %whole.y = bitcast <8 x i32> %y to i256
  %differ = icmp ne i256 %whole.x, %whole.y
  ret i1 %differ
}

; CHECK-LABEL: clamp_to_bytes:
; CHECK-NOT: pm{{in|ax}}
; CHECK: packssdw
; CHECK: packuswb
define <8 x i8> @clamp_to_bytes(<8 x i32> %x) {
  %positive = call <8 x i32> @llvm.smax(<8 x i32> %x, <8 x i32> zeroinitializer)
  %clamped = call <8 x i32> @llvm.smin(<8 x i32> %positive, <8 x i32> splat (i32 255))
  %bytes = trunc <8 x i32> %clamped to <8 x i8>
  ret <8 x i8> %bytes
}

; CHECK-LABEL: clamp_to_words:
; CHECK-NOT: pm{{in|ax}}
; CHECK: packssdw
define <16 x i16> @clamp_to_words(<16 x i32> %x) {
  %small = call <16 x i32> @llvm.smin(<16 x i32> %x, <16 x i32> splat (i32 32767))
  %clamped = call <16 x i32> @llvm.smax(<16 x i32> %small, <16 x i32> splat (i32 -32768))
  %words = trunc <16 x i32> %clamped to <16 x i16>
  ret <16 x i16> %words
}

; CHECK-LABEL: three_inputs:
; V4: vpternlogd
; V4-NEXT: retq
define <4 x i32> @three_inputs(<4 x i32> %x, <4 x i32> %y, <4 x i32> %z) {
  %inverse = xor <4 x i32> %x, splat (i32 -1)
  %either = or <4 x i32> %inverse, %y
  %result = xor <4 x i32> %either, %z
  ret <4 x i32> %result
}
