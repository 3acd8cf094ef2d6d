; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=CHECK,STATIC
; RUN: llc -mtriple=x86_64 -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,PIC

@table = internal global [8 x i32] [i32 1, i32 2, i32 3, i32 5, i32 8, i32 13, i32 21, i32 34]
@shared = global [2 x i64] [i64 7, i64 9]
@counter = internal thread_local global i32 4

; CHECK-LABEL: base_index_and_offset:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @base_index_and_offset(ptr %base, i64 %index) {
  %small = and i64 %index, 3
  %next = add i64 %small, 3
  %place = getelementptr i32, ptr %base, i64 %next
  %value = load i32, ptr %place
  ret i32 %value
}

; CHECK-LABEL: indexed_global:
; STATIC: movl table(,%rdi,4), %eax
; PIC: leaq table(%rip), [[TABLE:%r..]]
; PIC: movl ([[TABLE]],%rdi,4), %eax
define i32 @indexed_global(i64 %index) {
  %small = and i64 %index, 7
  %place = getelementptr i32, ptr @table, i64 %small
  %value = load i32, ptr %place
  ret i32 %value
}

; CHECK-LABEL: through_the_offset_table:
; CHECK: movq shared@GOTPCREL(%rip), [[SHARED:%r..]]
; CHECK-NEXT: movq 8([[SHARED]]), %rax
define i64 @through_the_offset_table() {
  %value = load i64, ptr getelementptr (i64, ptr @shared, i64 1)
  ret i64 %value
}

; A displacement this large could leave the range of its relocation.
; CHECK-LABEL: far_from_its_symbol:
; CHECK-NOT: table+
; CHECK: retq
define i64 @far_from_its_symbol(i1 %near) {
  %place = select i1 %near, ptr @table, ptr getelementptr (i8, ptr @table, i64 2147483000)
  %number = ptrtoint ptr %place to i64
  %distance = sub i64 %number, ptrtoint (ptr @table to i64)
  ret i64 %distance
}

; CHECK-LABEL: thread_local:
; STATIC: %fs:0
; STATIC: counter@TPOFF
; PIC: leaq counter@TLSGD(%rip), %rdi
; PIC: callq __tls_get_addr@PLT
define i32 @thread_local() {
  %place = call ptr @llvm.threadlocal.address(ptr @counter)
  %value = load i32, ptr %place
  ret i32 %value
}

; CHECK-LABEL: sum_by_lea:
; CHECK: leal 7(%rdi,%rsi,8), %eax
define i32 @sum_by_lea(i32 %x, i32 %y) {
  %scaled = shl i32 %y, 3
  %sum = add i32 %x, %scaled
  %result = add i32 %sum, 7
  ret i32 %result
}

; CHECK-LABEL: update_in_memory:
; CHECK: incw (%rdi)
; CHECK-NEXT: xorq %rsi, 8(%rdi)
define void @update_in_memory(ptr %record, i64 %bits) {
  %count = load i16, ptr %record
  %more = add i16 %count, 1
  store i16 %more, ptr %record
  %field = getelementptr i64, ptr %record, i64 1
  %old = load i64, ptr %field
  %new = xor i64 %old, %bits
  store i64 %new, ptr %field
  ret void
}

; CHECK-LABEL: jump_table:
; STATIC: jmpq *.LJTI{{[0-9]+}}_0(,%r{{..}},8)
; PIC: leaq .LJTI{{[0-9]+}}_0(%rip)
; PIC: jmpq *%r
define i32 @jump_table(i32 %key, i32 %x) {
  %small = and i32 %key, 7
  switch i32 %small, label %other [i32 0, label %a i32 1, label %b i32 2, label %c i32 4, label %d]
a:
  ret i32 %x
b:
  ret i32 11
c:
  ret i32 %key
d:
  ret i32 44
other:
  ret i32 -1
}

; CHECK-LABEL: release:
; CHECK: decl 4(%rdi)
; CHECK-NEXT: j{{n?}}e
; CHECK: movl $7, 4(%rdi)
define void @release(ptr %object) {
  %field = getelementptr i32, ptr %object, i64 1
  %count = load i32, ptr %field
  %less = add i32 %count, -1
  store i32 %less, ptr %field
  %is.last = icmp eq i32 %less, 0
  br i1 %is.last, label %reset, label %done
reset:
  store i32 7, ptr %field
  br label %done
done:
  ret void
}
