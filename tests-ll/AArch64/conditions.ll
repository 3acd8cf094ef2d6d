; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s
; RUN: llc -mtriple=aarch64-linux-gnu -O1 < %s | FileCheck %s

; CHECK-LABEL: both:
; CHECK: cmp w0, w1
; CHECK-NEXT: ccmp w2, #7, #0, lt
; CHECK-NEXT: cset w0, hi
define i1 @both(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %more = icmp ugt i32 %c, 7
  %both = and i1 %less, %more
  ret i1 %both
}

; CHECK-LABEL: either:
; CHECK: fccmp
define i64 @either(double %a, double %b, double %c, i64 %x, i64 %y) {
  %less = fcmp ult double %a, %b
  %equal = fcmp oeq double %b, %c
  %either = or i1 %less, %equal
  %chosen = select i1 %either, i64 %x, i64 %y
  ret i64 %chosen
}

; CHECK-LABEL: next_constant:
; CHECK: cmp w0, #1, lsl #12
; CHECK-NEXT: cset w0, ls
define i1 @next_constant(i32 %a) {
  %less = icmp ult i32 %a, 4097
  ret i1 %less
}

; CHECK-LABEL: neighbouring_constants:
; CHECK: cinc
define i32 @neighbouring_constants(i32 %a, i32 %b) {
  %equal = icmp eq i32 %a, %b
  %chosen = select i1 %equal, i32 42, i32 41
  ret i32 %chosen
}

; CHECK-LABEL: magnitude:
; CHECK: cneg x0, x0, mi
define i64 @magnitude(i64 %a) {
  %magnitude = call i64 @llvm.abs.i64(i64 %a, i1 false)
  ret i64 %magnitude
}

; CHECK-LABEL: branch_on_each_test:
; CHECK: tb{{n?}}z x0, #40
; CHECK: cb{{n?}}z w1
define void @branch_on_each_test(i64 %a, i32 %b, ptr %p) {
  %bit = and i64 %a, 1099511627776
  %is_clear = icmp eq i64 %bit, 0
  %is_set = icmp ne i32 %b, 0
  %both = and i1 %is_clear, %is_set
  br i1 %both, label %write, label %done
write:
  store i32 %b, ptr %p
  br label %done
done:
  ret void
}

; The copy is longer than a test of a bit can branch.
; CHECK-LABEL: far_branch:
; CHECK: tb{{n?}}z w0, #0, .+8
; CHECK-NEXT: b .LBB
define void @far_branch(i1 %skips, ptr %to, ptr %from) {
  br i1 %skips, label %done, label %copy
copy:
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %to, ptr %from, i64 65536, i1 true)
  br label %done
done:
  ret void
}
