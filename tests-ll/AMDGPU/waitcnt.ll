; RUN: llc -mtriple=amdgcn -mcpu=tahiti < %s | FileCheck %s

; Buffer accesses complete in order, so each use waits only for its own load.
; CHECK-LABEL: {{^}}counted:
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK: buffer_load_ubyte [[FIRST:v[0-9]+]]
; CHECK-NEXT: buffer_load_ubyte [[SECOND:v[0-9]+]]
; CHECK: s_waitcnt vmcnt(1)
; CHECK-NEXT: buffer_store_byte [[FIRST]]
; CHECK-NEXT: s_waitcnt vmcnt(1)
; CHECK-NEXT: buffer_store_byte [[SECOND]]
define amdgpu_kernel void @counted(ptr addrspace(1) %bytes) {
  %other = getelementptr i8, ptr addrspace(1) %bytes, i32 2
  %first = load i8, ptr addrspace(1) %bytes
  %second = load i8, ptr addrspace(1) %other
  store i8 %first, ptr addrspace(1) %other
  store i8 %second, ptr addrspace(1) %bytes
  ret void
}

; A store reads its data late, so the register must not change before it has.
; CHECK-LABEL: {{^}}data_overwritten:
; CHECK: buffer_store_dword [[DATA:v[0-9]+]]
; CHECK-NEXT: s_waitcnt expcnt(0){{$}}
; CHECK-NEXT: buffer_load_dword [[DATA]]
define amdgpu_kernel void @data_overwritten(ptr addrspace(1) %word) {
  store i32 7, ptr addrspace(1) %word
  %again = load volatile i32, ptr addrspace(1) %word
  ret void
}
