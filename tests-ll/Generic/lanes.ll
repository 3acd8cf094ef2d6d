; Intrinsics across the lanes of vectors. `--verify` checks their values.
; RUN: llc -mtriple=aarch64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 -mattr=+avx2 < %s | FileCheck %s

; CHECK-LABEL: masked_load:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @masked_load(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  %result = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> %x)
  ret <4 x i32> %result
}

; CHECK-LABEL: masked_store:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define void @masked_store(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %x, ptr align 4 %p, <4 x i1> %mask)
  ret void
}

; CHECK-LABEL: gather:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @gather(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  %places = getelementptr i32, ptr %p, <4 x i64> <i64 3, i64 0, i64 2, i64 0>
  %result = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %places, <4 x i1> %mask, <4 x i32> %x)
  ret <4 x i32> %result
}

; CHECK-LABEL: scatter:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define void @scatter(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  %places = getelementptr i32, ptr %p, <4 x i64> <i64 3, i64 0, i64 2, i64 0>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %x, <4 x ptr> align 4 %places, <4 x i1> %mask)
  ret void
}

; CHECK-LABEL: expanding_load:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @expanding_load(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  %result = call <4 x i32> @llvm.masked.expandload.v4i32(ptr %p, <4 x i1> %mask, <4 x i32> %x)
  ret <4 x i32> %result
}

; CHECK-LABEL: compressing_store:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define void @compressing_store(ptr %p, <4 x i32> %x) {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %x, ptr %p, <4 x i1> %mask)
  ret void
}

; CHECK-LABEL: reverse:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @reverse(<4 x i32> %x) {
  %result = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %x)
  ret <4 x i32> %result
}

; CHECK-LABEL: interleave:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <8 x i16> @interleave(<4 x i16> %x, <4 x i16> %y) {
  %result = call <8 x i16> @llvm.vector.interleave2.v8i16(<4 x i16> %x, <4 x i16> %y)
  ret <8 x i16> %result
}

; CHECK-LABEL: deinterleave:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define { <2 x i32>, <2 x i32> } @deinterleave(<4 x i32> %x) {
  %result = call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2.v4i32(<4 x i32> %x)
  ret { <2 x i32>, <2 x i32> } %result
}

; CHECK-LABEL: insert_part:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @insert_part(<4 x i32> %x, <2 x i32> %y) {
  %result = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %x, <2 x i32> %y, i64 2)
  ret <4 x i32> %result
}

; CHECK-LABEL: extract_part:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <2 x i32> @extract_part(<4 x i32> %x) {
  %result = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %x, i64 2)
  ret <2 x i32> %result
}

; CHECK-LABEL: ordered_sum:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define float @ordered_sum(float %start, <4 x float> %x) {
  %result = call float @llvm.vector.reduce.fadd.v4f32(float %start, <4 x float> %x)
  ret float %result
}

; CHECK-LABEL: least_number:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define float @least_number(<8 x float> %x) {
  %result = call nnan float @llvm.vector.reduce.fmin.v8f32(<8 x float> %x)
  ret float %result
}

; CHECK-LABEL: active_lanes:
; CHECK-NOT: {{[[:space:]](bl|callq)[[:space:]]}}
; CHECK: ret
define <4 x i32> @active_lanes(i32 %x, i32 %y) {
  %mask = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %x, i32 %y)
  %result = sext <4 x i1> %mask to <4 x i32>
  ret <4 x i32> %result
}
