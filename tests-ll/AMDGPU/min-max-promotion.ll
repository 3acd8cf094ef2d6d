; RUN: llc -march=amdgcn -mcpu=SI -verify-machineinstrs < %s | FileCheck %s

; A narrow argument arrives with garbage above it, which must not decide the comparison.

; CHECK-LABEL: {{^}}signed_byte:
; CHECK-DAG: s_sext_i32_i8 [[X:s[0-9]+]],
; CHECK-DAG: s_sext_i32_i8 [[Y:s[0-9]+]],
; CHECK: s_max_i32 s{{[0-9]+}}, [[X]], [[Y]]
define void @signed_byte(i8 addrspace(1)* %result, i8 %x, i8 %y) {
  %greater = icmp sgt i8 %x, %y
  %greatest = select i1 %greater, i8 %x, i8 %y
  store i8 %greatest, i8 addrspace(1)* %result
  ret void
}

; CHECK-LABEL: {{^}}signed_seven_bits:
; CHECK-DAG: s_bfe_i32 [[X:s[0-9]+]], s{{[0-9]+}}, 0x70000
; CHECK-DAG: s_bfe_i32 [[Y:s[0-9]+]], s{{[0-9]+}}, 0x70000
; CHECK: s_min_i32 [[LEAST:s[0-9]+]], [[X]], [[Y]]
; CHECK: s_and_b32 s{{[0-9]+}}, [[LEAST]], 0x7f
define void @signed_seven_bits(i7 addrspace(1)* %result, i7 %x, i7 %y) {
  %less = icmp sle i7 %x, %y
  %least = select i1 %less, i7 %x, i7 %y
  store i7 %least, i7 addrspace(1)* %result
  ret void
}

; CHECK-LABEL: {{^}}unsigned_three_bytes:
; CHECK-DAG: s_and_b32 [[X:s[0-9]+]], s{{[0-9]+}}, 0xffffff
; CHECK-DAG: s_and_b32 [[Y:s[0-9]+]], s{{[0-9]+}}, 0xffffff
; CHECK: s_min_u32 s{{[0-9]+}}, [[X]], [[Y]]
; CHECK: buffer_store_short
; CHECK: buffer_store_byte {{.*}} offset:2
define void @unsigned_three_bytes(i24 addrspace(1)* %result, i24 %x, i24 %y) {
  %less = icmp ult i24 %x, %y
  %least = select i1 %less, i24 %x, i24 %y
  store i24 %least, i24 addrspace(1)* %result
  ret void
}

; CHECK-LABEL: {{^}}already_extended:
; CHECK-NOT: s_sext
; CHECK: s_min_i32
; CHECK-NOT: s_sext
; CHECK: s_endpgm
define void @already_extended(i32 addrspace(1)* %result, i16 signext %x, i16 signext %y) {
  %less = icmp slt i16 %x, %y
  %least = select i1 %less, i16 %x, i16 %y
  %wide = sext i16 %least to i32
  store i32 %wide, i32 addrspace(1)* %result
  ret void
}

; CHECK-LABEL: {{^}}extended_the_other_way:
; CHECK-COUNT-2: s_and_b32 s{{[0-9]+}}, s{{[0-9]+}}, 0xffff{{$}}
; CHECK: s_max_u32
define void @extended_the_other_way(i16 addrspace(1)* %result, i16 signext %x, i16 signext %y) {
  %greater = icmp uge i16 %x, %y
  %greatest = select i1 %greater, i16 %x, i16 %y
  store i16 %greatest, i16 addrspace(1)* %result
  ret void
}

; CHECK-LABEL: {{^}}loads_extend:
; CHECK-COUNT-6: buffer_load_sshort
; CHECK-NOT: v_bfe
; CHECK-COUNT-3: v_max_i32_e32
; CHECK-NOT: v_max
; CHECK: s_endpgm
define void @loads_extend(<3 x i16> addrspace(1)* %result, <3 x i16> %x, <3 x i16> %y) {
  %less = icmp slt <3 x i16> %x, %y
  %greatest = select <3 x i1> %less, <3 x i16> %y, <3 x i16> %x
  store <3 x i16> %greatest, <3 x i16> addrspace(1)* %result
  ret void
}
