; RUN: llc -mtriple=amdgcn -verify-machineinstrs -mcpu=tahiti < %s | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=fiji < %s | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -verify-machineinstrs -mcpu=gfx900 < %s | FileCheck %s

declare i32 @outside(i32)

; CHECK-LABEL: {{^}}leaf:
; CHECK-NOT: s32
; CHECK: s_setpc_b64 s[30:31]
define i32 @leaf(i32 %x, i32 %y) {
  %r = sub i32 %x, %y
  ret i32 %r
}

; The return address waits in two lanes, and %x in a register that the callee preserves.
; CHECK-LABEL: {{^}}keeps_a_value:
; CHECK: v_writelane_b32 [[LANES:v[0-9]+]], s30,
; CHECK: s_add_u32 s{{[0-9]+}}, s{{[0-9]+}}, outside@gotpcrel32@lo+4
; CHECK: s_swappc_b64 s[30:31]
; CHECK: v_readlane_b32 s30, [[LANES]],
define i32 @keeps_a_value(i32 %x) {
  %other = call i32 @outside(i32 %x)
  %r = add i32 %other, %x
  ret i32 %r
}

; CHECK-LABEL: {{^}}jumps:
; CHECK-NOT: s_swappc
; CHECK: s_setpc_b64 s[{{[0-9]+:[0-9]+}}]
define i32 @jumps(i32 %x) {
  %r = tail call i32 @leaf(i32 7, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: {{^}}last_of_many:
; CHECK: buffer_load_dword v{{[0-9]+}}, off, s[0:3], s32 offset:4
define i32 @last_of_many(<32 x i32> %first, i32 %last) {
  %lane = extractelement <32 x i32> %first, i32 31
  %r = xor i32 %lane, %last
  ret i32 %r
}

; CHECK-LABEL: {{^}}passes_many:
; CHECK: s_mov_b32 s32,
; CHECK: buffer_store_dword v{{[0-9]+}}, off, s[{{.*}}], s32 offset:4
; CHECK: s_swappc_b64
define amdgpu_kernel void @passes_many(ptr addrspace(1) %place, i32 %x) {
  %values = load <32 x i32>, ptr addrspace(1) %place
  %r = call i32 @last_of_many(<32 x i32> %values, i32 %x)
  store i32 %r, ptr addrspace(1) %place
  ret void
}

; Each round calls for the lanes that agree with the first.
; CHECK-LABEL: {{^}}callee_per_lane:
; CHECK: v_readfirstlane_b32
; CHECK: s_and_saveexec_b64
; CHECK: s_swappc_b64
; CHECK: s_cbranch_exec
define amdgpu_kernel void @callee_per_lane(ptr addrspace(1) %words) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is.odd = trunc i32 %id to i1
  %callee = select i1 %is.odd, ptr @leaf, ptr @recursive
  %r = call i32 %callee(i32 %id, i32 3)
  %place = getelementptr i32, ptr addrspace(1) %words, i32 %id
  store i32 %r, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: {{^}}recursive:
; CHECK: s_swappc_b64
define i32 @recursive(i32 %x, i32 %depth) {
entry:
  %left = and i32 %depth, 3
  %is.over = icmp eq i32 %left, 0
  br i1 %is.over, label %done, label %deeper
deeper:
  %less = sub i32 %left, 1
  %inner = call i32 @recursive(i32 %x, i32 %less)
  %r = mul i32 %inner, %x
  ret i32 %r
done:
  ret i32 %x
}

; CHECK-LABEL: {{^}}square:
; CHECK: v_mul_lo_u32
define i32 @square(i32 %x) alwaysinline {
  %r = mul i32 %x, %x
  ret i32 %r
}

; CHECK-LABEL: {{^}}square_unless_negative:
; CHECK: s_cbranch_exec
define i32 @square_unless_negative(i32 %x) alwaysinline {
entry:
  %is.negative = icmp slt i32 %x, 0
  br i1 %is.negative, label %refuse, label %compute
compute:
  %r = call i32 @square(i32 %x)
  ret i32 %r
refuse:
  ret i32 -1
}

; CHECK-LABEL: {{^}}inlines:
; CHECK-NOT: s_swappc
; CHECK: s_mul_i32
; CHECK-NOT: s_swappc
; CHECK: ScratchSize: 0
define amdgpu_kernel void @inlines(ptr addrspace(1) %result, i32 %x) {
  %once = call i32 @square_unless_negative(i32 %x)
  %twice = call i32 @square_unless_negative(i32 %once)
  store i32 %twice, ptr addrspace(1) %result
  ret void
}

; CHECK-LABEL: {{^}}size_per_lane:
; CHECK: s_mov_b32 s33, s32
; CHECK: v_readfirstlane_b32
; CHECK: s_mov_b32 s32, s{{[0-9]+}}
; CHECK: s_swappc_b64
; CHECK: s_mov_b32 s32, s33
define i32 @size_per_lane(i32 %x) {
  %last = and i32 %x, 63
  %count = add i32 %last, 1
  %first = alloca i32, i32 %count, addrspace(5)
  %second = alloca i32, i32 %count, align 64, addrspace(5)
  %end = getelementptr i32, ptr addrspace(5) %first, i32 %last
  store volatile i32 %x, ptr addrspace(5) %end
  store volatile i32 5, ptr addrspace(5) %second
  %other = call i32 @recursive(i32 %x, i32 2)
  %a = load volatile i32, ptr addrspace(5) %end
  %b = load volatile i32, ptr addrspace(5) %second
  %sum = add i32 %a, %b
  %r = add i32 %sum, %other
  ret i32 %r
}

; CHECK-LABEL: {{^}}grows_and_shrinks:
; CHECK: s_mov_b32 s32, 0
; CHECK: .set grows_and_shrinks.has_dyn_sized_stack, 1
define amdgpu_kernel void @grows_and_shrinks(ptr addrspace(1) %result, i4 %size) {
  %before = call ptr addrspace(5) @llvm.stacksave.p5()
  %last = zext i4 %size to i32
  %count = add i32 %last, 1
  %array = alloca i32, i32 %count, addrspace(5)
  %end = getelementptr i32, ptr addrspace(5) %array, i32 %last
  store volatile i32 %count, ptr addrspace(5) %end
  %word = load volatile i32, ptr addrspace(5) %end
  call void @llvm.stackrestore.p5(ptr addrspace(5) %before)
  store i32 %word, ptr addrspace(1) %result
  ret void
}
