; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=CHECK,SSE,SSE2
; RUN: llc -mtriple=x86_64 -mattr=+sse4.2 < %s | FileCheck %s --check-prefixes=CHECK,SSE,SSE4
; RUN: llc -mtriple=x86_64 -mattr=+avx < %s | FileCheck %s --check-prefixes=CHECK,AVX,AVX1
; RUN: llc -mtriple=x86_64 -mattr=+avx2 < %s | FileCheck %s --check-prefixes=CHECK,AVX,AVX2

; SSE faults on an operand that is not aligned.
; CHECK-LABEL: unaligned_operand:
; SSE: movdqu (%rdi), [[LOADED:%xmm[0-9]+]]
; SSE-NEXT: psubd [[LOADED]], %xmm0
; AVX: vpsubd (%rdi), %xmm0, %xmm0
define <4 x i32> @unaligned_operand(<4 x i32> %x, ptr %base) {
  %y = load <4 x i32>, ptr %base, align 4
  %difference = sub <4 x i32> %x, %y
  ret <4 x i32> %difference
}

; CHECK-LABEL: wide_sum:
; SSE-COUNT-2: paddw
; AVX1-COUNT-2: vpaddw %xmm
; AVX2: vpaddw %ymm1, %ymm0, %ymm0
define <16 x i16> @wide_sum(<16 x i16> %x, <16 x i16> %y) {
  %sum = add <16 x i16> %x, %y
  ret <16 x i16> %sum
}

; CHECK-LABEL: product:
; SSE2-COUNT-2: pmuludq
; SSE4: pmulld
; AVX: vpmulld
define <4 x i32> @product(<4 x i32> %x, <4 x i32> %y) {
  %product = mul <4 x i32> %x, %y
  ret <4 x i32> %product
}

; CHECK-LABEL: one_amount:
; CHECK: movd %edi, [[COUNT:%xmm[0-9]+]]
; CHECK-NEXT: psrad [[COUNT]],
define <4 x i32> @one_amount(<4 x i32> %x, i32 %amount) {
  %masked = and i32 %amount, 31
  %first = insertelement <4 x i32> poison, i32 %masked, i32 0
  %amounts = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %shifted = ashr <4 x i32> %x, %amounts
  ret <4 x i32> %shifted
}

; CHECK-LABEL: unsigned_select:
; SSE2: pcmpgtd
; SSE2: pandn
; SSE4: blendvps
; AVX: vblendvps
define <4 x float> @unsigned_select(<4 x i32> %x, <4 x i32> %y, <4 x float> %then, <4 x float> %otherwise) {
  %below = icmp ult <4 x i32> %x, %y
  %result = select <4 x i1> %below, <4 x float> %then, <4 x float> %otherwise
  ret <4 x float> %result
}

; CHECK-LABEL: sign_bits:
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb %xmm0, %eax
define i16 @sign_bits(<16 x i8> %x, <16 x i8> %y) {
  %equal = icmp eq <16 x i8> %x, %y
  %bits = bitcast <16 x i1> %equal to i16
  ret i16 %bits
}

; CHECK-LABEL: extending_load:
; SSE2: psrad $24,
; SSE4: pmovsxbd (%rdi), %xmm0
; AVX: vpmovsxbd (%rdi), %xmm0
define <4 x i32> @extending_load(ptr %place) {
  %bytes = load <4 x i8>, ptr %place
  %wide = sext <4 x i8> %bytes to <4 x i32>
  ret <4 x i32> %wide
}

; CHECK-LABEL: upper_halves:
; SSE2: psrad $16,
; SSE2: packssdw
; SSE4: packusdw
; AVX: vpackusdw
; CHECK-NOT: pshuf
; CHECK: retq
define <8 x i16> @upper_halves(<8 x i32> %x) {
  %upper = ashr <8 x i32> %x, splat (i32 16)
  %narrow = trunc <8 x i32> %upper to <8 x i16>
  ret <8 x i16> %narrow
}

; CHECK-LABEL: two_floats:
; CHECK: cvtps2pd %xmm0, %xmm0
; CHECK-NEXT: cvttpd2dq %xmm0, %xmm0
define <2 x i32> @two_floats(<2 x float> %x) {
  %wide = fpext <2 x float> %x to <2 x double>
  %integers = fptosi <2 x double> %wide to <2 x i32>
  ret <2 x i32> %integers
}

; CHECK-LABEL: interleave:
; CHECK: punpckhwd %xmm1, %xmm0
; CHECK-NEXT: retq
define <8 x i16> @interleave(<8 x i16> %x, <8 x i16> %y) {
  %result = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 4, i32 12, i32 5, i32 13, i32 6, i32 poison, i32 7, i32 15>
  ret <8 x i16> %result
}

; CHECK-LABEL: across_halves:
; AVX1: vperm2f128
; AVX2: vpermps
define <8 x float> @across_halves(<8 x float> %x) {
  %result = shufflevector <8 x float> %x, <8 x float> poison, <8 x i32> <i32 7, i32 0, i32 5, i32 2, i32 1, i32 6, i32 3, i32 4>
  ret <8 x float> %result
}

; CHECK-LABEL: broadcast:
; SSE: shufps $0,
; AVX: vbroadcastss (%rdi), %ymm0
define <8 x float> @broadcast(ptr %place) {
  %lane = load float, ptr %place
  %first = insertelement <8 x float> poison, float %lane, i32 0
  %all = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %all
}

; CHECK-LABEL: follows_its_neighbours:
; CHECK: movapd (%rdi),
; CHECK: subpd
; CHECK: andpd
; CHECK: paddq
; CHECK: pxor
; CHECK: movdqa %xmm{{[0-9]+}}, (%rdi)
define void @follows_its_neighbours(ptr %place, <2 x double> %x, <2 x i64> %y) {
  %loaded = load <2 x double>, ptr %place
  %difference = fsub <2 x double> %loaded, %x
  %bits = bitcast <2 x double> %difference to <2 x i64>
  %exponents = and <2 x i64> %bits, splat (i64 9218868437227405312)
  %sum = add <2 x i64> %exponents, %y
  %mixed = xor <2 x i64> %sum, splat (i64 5)
  store <2 x i64> %mixed, ptr %place
  ret void
}
