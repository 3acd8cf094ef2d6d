; RUN: llc -mtriple=s390x-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,STATIC
; RUN: llc -mtriple=s390x-linux-gnu -relocation-model=pic < %s | FileCheck %s --check-prefixes=CHECK,PIC

@near = dso_local global i32 305419896
@far = global i32 7
@own = dso_local thread_local global i32 5

; CHECK-LABEL: short_displacement:
; CHECK: l %r2, 4092(%r2)
define i32 @short_displacement(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4092
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK-LABEL: long_displacement:
; CHECK: ly %r2, -4(%r2)
define i32 @long_displacement(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -4
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK-LABEL: beyond_20_bits:
; CHECK: agfi %r2, 524288
; CHECK-NEXT: l %r2, 0(%r2)
define i32 @beyond_20_bits(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 524288
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK-LABEL: indexed:
; CHECK: stcy %r4, 4096({{%r[13]}},%r2)
define void @indexed(ptr %p, i64 %i, i8 %x) {
  %j = and i64 %i, 15
  %q = getelementptr i8, ptr %p, i64 %j
  %r = getelementptr i8, ptr %q, i64 4096
  store i8 %x, ptr %r
  ret void
}

; CHECK-LABEL: only_12_bits:
; CHECK: aghi %r2, 4096
; CHECK-NEXT: adb %f0, 0(%r2)
define double @only_12_bits(double %x, ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4096
  %y = load double, ptr %q
  %r = fadd double %x, %y
  ret double %r
}

; CHECK-LABEL: sum_of_three:
; CHECK: la %r2, 8(%r3,%r2)
define i64 @sum_of_three(i64 %a, i64 %b) {
  %c = add i64 %a, %b
  %r = add i64 %c, 8
  ret i64 %r
}

; CHECK-LABEL: near_symbol:
; CHECK: lrl %r2, {{.*}}near
define i32 @near_symbol() {
  %r = load i32, ptr @near
  ret i32 %r
}

; CHECK-LABEL: odd_offset:
; CHECK: larl [[BASE:%r[1-5]]], {{.*}}near{{(\$local)?$}}
; CHECK-NEXT: lb %r2, 3([[BASE]])
define i8 @odd_offset() {
  %r = load i8, ptr getelementptr (i8, ptr @near, i64 3)
  ret i8 %r
}

; CHECK-LABEL: other_module:
; CHECK: lgrl {{%r[1-5]}}, far@GOT
define i32 @other_module() {
  %r = load i32, ptr @far
  ret i32 %r
}

; CHECK-LABEL: thread_local:
; STATIC: .quad own@NTPOFF
; PIC: brasl %r14, __tls_get_offset@PLT:tls_gdcall:{{.*}}own
; CHECK: ear {{%r[0-9]+}}, %a1
define i32 @thread_local() {
  %r = load i32, ptr @own
  ret i32 %r
}

; CHECK-LABEL: copy:
; CHECK: mvc 0(256,%r2), 0(%r3)
; CHECK-NEXT: mvc 256(4,%r2), 256(%r3)
define void @copy(ptr noalias %to, ptr noalias %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 260, i1 false)
  ret void
}

; CHECK-LABEL: clear:
; CHECK: xc 0(23,%r2), 0(%r2)
define void @clear(ptr %to) {
  call void @llvm.memset(ptr %to, i8 0, i64 23, i1 false)
  ret void
}

; CHECK-LABEL: fill:
; CHECK: stc %r3, 0(%r2)
; CHECK-NEXT: mvc 1(22,%r2), 0(%r2)
define void @fill(ptr %to, i8 %byte) {
  call void @llvm.memset(ptr %to, i8 %byte, i64 23, i1 false)
  ret void
}
