; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z10 < %s | FileCheck %s --check-prefixes=CHECK,Z10
; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z13 < %s | FileCheck %s --check-prefixes=CHECK,Z13

declare void @report()

; CHECK-LABEL: select:
; Z10: clibl %r4, 200, 0(%r14)
; Z10: lr %r2, %r3
; Z13: clfi %r4, 200
; Z13-NEXT: locrhe %r2, %r3
define i32 @select(i32 %a, i32 %b, i32 %c) {
  %t = icmp ult i32 %c, 200
  %r = select i1 %t, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: select_from_memory:
; CHECK: cghi %r4, 1000
; Z13-NEXT: locgle %r2, 0(%r3)
define i64 @select_from_memory(i64 %a, ptr %p, i64 %c) {
  %b = load i64, ptr %p
  %t = icmp sgt i64 %c, 1000
  %r = select i1 %t, i64 %a, i64 %b
  ret i64 %r
}

; The second select still needs the condition code.
; CHECK-LABEL: two_selects:
; CHECK: cgr
define double @two_selects(double %a, double %b, double %c, i64 %x, i64 %y) {
  %t = icmp slt i64 %x, %y
  %p = select i1 %t, double %a, double %b
  %q = select i1 %t, double %c, double 1.0
  %r = fdiv double %p, %q
  ret double %r
}

; CHECK-LABEL: loop:
; CHECK: crjl {{.*}}, .LBB
define i32 @loop(i32 %n) {
entry:
  %m = and i32 %n, 15
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %j, %again ]
  %j = add i32 %i, 3
  %t = icmp slt i32 %j, %m
  br i1 %t, label %again, label %done
done:
  ret i32 %j
}

; CHECK-LABEL: byte_in_memory:
; CHECK: cli 0(%r2), 127
; Z10-NEXT: ipm
; Z13: lochih %r2, 1
define i32 @byte_in_memory(ptr %p) {
  %b = load i8, ptr %p
  %t = icmp slt i8 %b, 0
  %r = zext i1 %t to i32
  ret i32 %r
}

; CHECK-LABEL: bits:
; CHECK: tmlh %r4, 3
; Z10-NEXT: bor %r14
define i64 @bits(i64 %a, i64 %b, i64 %c) {
  %m = and i64 %c, 196608
  %t = icmp eq i64 %m, 196608
  %r = select i1 %t, i64 %a, i64 %b
  ret i64 %r
}

; CHECK-LABEL: overflow:
; CHECK: sr %r2, %r3
; CHECK-NEXT: jgo report@PLT
define void @overflow(i32 %a, i32 %b) {
  %s = call { i32, i1 } @llvm.ssub.with.overflow(i32 %a, i32 %b)
  %t = extractvalue { i32, i1 } %s, 1
  br i1 %t, label %fail, label %done
fail:
  tail call void @report()
  br label %done
done:
  ret void
}

; Each set of condition codes has its own way out of the program mask.
; CHECK-LABEL: all_relations:
; Z10-COUNT-14: ipm
define void @all_relations(float %a, float %b, ptr %p) {
  %oeq = fcmp oeq float %a, %b
  %p.oeq = getelementptr i8, ptr %p, i64 0
  store i1 %oeq, ptr %p.oeq
  %one = fcmp one float %a, %b
  %p.one = getelementptr i8, ptr %p, i64 1
  store i1 %one, ptr %p.one
  %olt = fcmp olt float %a, %b
  %p.olt = getelementptr i8, ptr %p, i64 2
  store i1 %olt, ptr %p.olt
  %ole = fcmp ole float %a, %b
  %p.ole = getelementptr i8, ptr %p, i64 3
  store i1 %ole, ptr %p.ole
  %ogt = fcmp ogt float %a, %b
  %p.ogt = getelementptr i8, ptr %p, i64 4
  store i1 %ogt, ptr %p.ogt
  %oge = fcmp oge float %a, %b
  %p.oge = getelementptr i8, ptr %p, i64 5
  store i1 %oge, ptr %p.oge
  %ord = fcmp ord float %a, %b
  %p.ord = getelementptr i8, ptr %p, i64 6
  store i1 %ord, ptr %p.ord
  %uno = fcmp uno float %a, %b
  %p.uno = getelementptr i8, ptr %p, i64 7
  store i1 %uno, ptr %p.uno
  %ueq = fcmp ueq float %a, %b
  %p.ueq = getelementptr i8, ptr %p, i64 8
  store i1 %ueq, ptr %p.ueq
  %une = fcmp une float %a, %b
  %p.une = getelementptr i8, ptr %p, i64 9
  store i1 %une, ptr %p.une
  %ult = fcmp ult float %a, %b
  %p.ult = getelementptr i8, ptr %p, i64 10
  store i1 %ult, ptr %p.ult
  %ule = fcmp ule float %a, %b
  %p.ule = getelementptr i8, ptr %p, i64 11
  store i1 %ule, ptr %p.ule
  %ugt = fcmp ugt float %a, %b
  %p.ugt = getelementptr i8, ptr %p, i64 12
  store i1 %ugt, ptr %p.ugt
  %uge = fcmp uge float %a, %b
  %p.uge = getelementptr i8, ptr %p, i64 13
  store i1 %uge, ptr %p.uge
  ret void
}
