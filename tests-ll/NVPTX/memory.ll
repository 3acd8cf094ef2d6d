; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_50 < %s | FileCheck %s --check-prefixes=CHECK,OLD
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s --check-prefixes=CHECK,NEW

; CHECK: .const .align 2 .b8 table[8] = {1, 0, 2, 0, 253, 255};
; CHECK: .visible .global .align 4 .u32 counter = 5;
; CHECK: .visible .global .align 8 .u64 link = generic(counter);
@table = addrspace(4) externally_initialized global [4 x i16] [i16 1, i16 2, i16 -3, i16 0]
@link = global ptr @counter
@counter = global i32 5

; CHECK-LABEL: vectors(
; CHECK: ld.global.v4.b32
; CHECK: st.global.v4.b32
define ptx_kernel void @vectors(ptr %from, ptr %to) {
  %values = load <4 x float>, ptr %from
  %doubled = fadd <4 x float> %values, %values
  store <4 x float> %doubled, ptr %to
  ret void
}

; CHECK-LABEL: half_aligned(
; CHECK-NOT: .v4
; CHECK-COUNT-2: ld.v2.b32
define <4 x i32> @half_aligned(ptr %from) {
  %values = load <4 x i32>, ptr %from, align 8
  ret <4 x i32> %values
}

; CHECK-LABEL: variables(
; CHECK: ld.const.{{[sb]}}16 %r{{s?[0-9]+}}, [table+4]
; CHECK: st.global.b32 [counter]
define void @variables() {
  %short = load i16, ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @table, i64 2)
  %word = sext i16 %short to i32
  store i32 %word, ptr @counter
  ret void
}

; CHECK-LABEL: frame(
; CHECK: .local .align 16 .b8 __local_depot
; CHECK: st.local.b32
; CHECK: ld.local.b32
define i32 @frame(i32 %a, i1 %which) {
  %pair = alloca [2 x i32]
  %index = zext i1 %which to i64
  %place = getelementptr i32, ptr %pair, i64 %index
  store volatile i32 %a, ptr %place
  %value = load volatile i32, ptr %place
  ret i32 %value
}

; CHECK-LABEL: ordered(
; OLD: membar.sys
; OLD: atom.global.add.u32
; OLD-NEXT: membar.sys
; NEW: atom.acq_rel.sys.global.add.u32
define i32 @ordered(ptr addrspace(1) %p, i32 %a) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 %a acq_rel
  ret i32 %old
}

; CHECK-LABEL: narrow_update(
; CHECK: cas.b32
define i8 @narrow_update(ptr %p, i8 %a) {
  %old = atomicrmw max ptr %p, i8 %a monotonic
  ret i8 %old
}

; CHECK-LABEL: narrow_exchange(
; CHECK: cas.b32
define { i16, i1 } @narrow_exchange(ptr %p, i16 %expected, i16 %new) {
  %result = cmpxchg ptr %p, i16 %expected, i16 %new monotonic monotonic
  ret { i16, i1 } %result
}

; CHECK-LABEL: overlapping_copy(
; CHECK: ld.b8
; CHECK: st.b8
; CHECK: bra
define void @overlapping_copy(ptr %p, i3 %to, i3 %from, i4 %size) {
  %to.offset = zext i3 %to to i64
  %from.offset = zext i3 %from to i64
  %bytes = zext i4 %size to i64
  %target = getelementptr i8, ptr %p, i64 %to.offset
  %source = getelementptr i8, ptr %p, i64 %from.offset
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %bytes, i1 false)
  ret void
}
