; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,LOOSE
; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+strict-align < %s | FileCheck %s --check-prefixes=CHECK,STRICT

declare i32 @memcmp(ptr, ptr, i64)

; CHECK-LABEL: scaled_index:
; CHECK: ldrsh w0, [x0, w1, uxtw #1]
define i32 @scaled_index(ptr %p, i32 %i) {
  %wide = zext i32 %i to i64
  %place = getelementptr i16, ptr %p, i64 %wide
  %value = load i16, ptr %place
  %extended = sext i16 %value to i32
  ret i32 %extended
}

; CHECK-LABEL: negative_offset:
; CHECK: ldur x0, [x0, #-8]
define i64 @negative_offset(ptr %p) {
  %place = getelementptr i8, ptr %p, i64 -8
  %value = load i64, ptr %place
  ret i64 %value
}

; CHECK-LABEL: neighbours:
; CHECK: ldp
; CHECK-NOT: ldr
define i64 @neighbours(ptr %p) {
  %next = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %next
  %b = load i64, ptr %p
  %difference = sub i64 %a, %b
  ret i64 %difference
}

; CHECK-LABEL: volatile_neighbours:
; CHECK-NOT: ldp
define i64 @volatile_neighbours(ptr %p) {
  %next = getelementptr i64, ptr %p, i64 1
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %next
  %difference = sub i64 %a, %b
  ret i64 %difference
}

; CHECK-LABEL: post_indexed:
; CHECK: str w1, [x0], #12
define ptr @post_indexed(ptr %p, i32 %a) {
  store i32 %a, ptr %p
  %next = getelementptr i8, ptr %p, i64 12
  ret ptr %next
}

; CHECK-LABEL: pre_indexed:
; CHECK: strb w1, [x0, #3]!
define ptr @pre_indexed(ptr %p, i8 %a) {
  %next = getelementptr i8, ptr %p, i64 3
  store i8 %a, ptr %next
  ret ptr %next
}

; CHECK-LABEL: indexed_by_a_register:
; CHECK: ldr d0, [x0, x1]
define <8 x i8> @indexed_by_a_register(ptr %p, i64 %step, ptr %cursor) {
  %next = getelementptr i8, ptr %p, i64 %step
  %value = load <8 x i8>, ptr %next
  store ptr %next, ptr %cursor
  ret <8 x i8> %value
}

; CHECK-LABEL: replicate_and_step:
; CHECK: ld1r { v0.4s }, [x0], #4
define <4 x float> @replicate_and_step(ptr %p, ptr %cursor) {
  %value = load float, ptr %p
  %first = insertelement <4 x float> poison, float %value, i32 0
  %all = shufflevector <4 x float> %first, <4 x float> poison, <4 x i32> zeroinitializer
  %next = getelementptr float, ptr %p, i64 1
  store ptr %next, ptr %cursor
  ret <4 x float> %all
}

; CHECK-LABEL: replicate_and_step_by_a_register:
; CHECK: ld1r { v0.16b }, [x0], x2
define <16 x i8> @replicate_and_step_by_a_register(ptr %p, ptr %cursor, i64 %step) {
  %value = load i8, ptr %p
  %first = insertelement <16 x i8> poison, i8 %value, i32 0
  %all = shufflevector <16 x i8> %first, <16 x i8> poison, <16 x i32> zeroinitializer
  %next = getelementptr i8, ptr %p, i64 %step
  store ptr %next, ptr %cursor
  ret <16 x i8> %all
}

; CHECK-LABEL: joined_constants:
; LOOSE: mov [[R:w[0-9]+]], #513
; LOOSE-NEXT: strh [[R]], [x0]
; STRICT-COUNT-2: strb
define void @joined_constants(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %next
  store i8 1, ptr %p
  ret void
}

; CHECK-LABEL: joined_bytes_in_reverse:
; CHECK: rev
; CHECK-NOT: strb
define void @joined_bytes_in_reverse(ptr %p, i16 %a) {
  %next = getelementptr i8, ptr %p, i64 1
  %moved = lshr i16 %a, 8
  %high = trunc i16 %moved to i8
  %low = trunc i16 %a to i8
  store i8 %high, ptr %p, align 2
  store i8 %low, ptr %next
  ret void
}

; The load sees the first store, so that one cannot wait for the second.
; CHECK-LABEL: stores_around_a_load:
; CHECK: strb
; CHECK: ldrb
; CHECK: strb
define i8 @stores_around_a_load(ptr %p, ptr %q) {
  %next = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p, align 2
  %seen = load i8, ptr %q
  store i8 2, ptr %next
  ret i8 %seen
}

; CHECK-LABEL: equal_bytes:
; LOOSE-NOT: memcmp
; STRICT: bl memcmp
define i1 @equal_bytes(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 11)
  %equal = icmp eq i32 %order, 0
  ret i1 %equal
}

; CHECK-LABEL: large_frame:
; CHECK: sub sp, sp, #24, lsl #12
; CHECK: x16
define i32 @large_frame(i32 %a, i16 %i) {
  %near = alloca [40000 x i8]
  %far = alloca [60000 x i8]
  store volatile i32 %a, ptr %far
  store volatile i16 %i, ptr %near
  %value = load volatile i32, ptr %far
  ret i32 %value
}
