; RUN: llc -mtriple=hexagon < %s | FileCheck %s --check-prefixes=CHECK,MANY
; RUN: llc -mtriple=hexagon -mattr=-packets < %s | FileCheck %s --check-prefixes=CHECK,ONE

; Independent instructions and the return share a packet.
; CHECK-LABEL: parallel:
; CHECK: {
; CHECK-NEXT: r0 = add(r0,r2)
; ONE-NEXT: }
; CHECK: r1 = sub(r1,r3)
; MANY-NEXT: jumpr r31
; CHECK-NEXT: }
define { i32, i32 } @parallel(i32 %a, i32 %b, i32 %c, i32 %d) {
  %x = add i32 %a, %c
  %y = sub i32 %b, %d
  %p = insertvalue { i32, i32 } poison, i32 %x, 0
  %q = insertvalue { i32, i32 } %p, i32 %y, 1
  ret { i32, i32 } %q
}

; A load must not share a packet with an earlier store.
; CHECK-LABEL: store_then_load:
; CHECK: memw(r0+#0) = r2
; CHECK-NEXT: }
; CHECK: memw(r1+#0)
define i32 @store_then_load(ptr %p, ptr %q, i32 %a) {
  store i32 %a, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK-LABEL: new_value:
; CHECK: [[R:r[0-9]+]] = mpyi(r1,r2)
; MANY-NEXT: memw(r0+#0) = [[R]].new
; ONE: memw(r0+#0) = [[R]]{{$}}
define void @new_value(ptr %p, i32 %a, i32 %b) {
  %r = mul i32 %a, %b
  store i32 %r, ptr %p
  ret void
}

; CHECK-LABEL: new_predicate:
; CHECK: p0 = cmp.gt(r1,#9)
; MANY-NEXT: if (p0.new) jump:nt
; CHECK: memw(r0+#0) = #7
define void @new_predicate(ptr %p, i32 %a) {
  %c = icmp slt i32 %a, 10
  br i1 %c, label %then, label %done
then:
  store i32 7, ptr %p
  br label %done
done:
  ret void
}

; Each extender takes one of a packet's four words.
; CHECK-LABEL: extenders:
; CHECK: add(r0,##100000)
; MANY-NEXT: and(r1,##300001)
; CHECK-NEXT: }
; CHECK: or(r2,##500001)
define i32 @extenders(i32 %a, i32 %b, i32 %c) {
  %x = add i32 %a, 100000
  %y = and i32 %b, 300001
  %z = or i32 %c, 500001
  %u = mul i32 %x, %y
  %r = mul i32 %u, %z
  ret i32 %r
}
