; One of each construct. The tests read it, print it, and hand the result to LLVM.
source_filename = "everything.c"
target datalayout = "e-m:e-p1:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl marker"

%pair = type { i8, %inner }
%inner = type <{ i16, ptr }>
%hidden = type opaque
$group = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\22\\\00", align 1
@"caf\C3\A9 1" = internal global %pair { i8 -1, %inner <{ i16 7, ptr @late }> }, section ".data.x"
@late = weak hidden global i200 -803469022129495137770981046170581301261101496891396417650688, comdat($group)
@outside = external thread_local(initialexec) addrspace(1) global %hidden
@floats = global { half, bfloat, float, float, double, x86_fp80, fp128 } { half 1.5, bfloat 0xR3F80, float 0x7FF0000020000000, float 0x36A0000000000000, double 1.0e100, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000 }
@distance = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds (i8, ptr @0, i64 2) to i64), i64 ptrtoint (ptr @0 to i64))
@targets = constant [2 x ptr] [ptr blockaddress(@control, %computed), ptr blockaddress(@control, %3)]
@other = alias i32 (i32, ptr), ptr @control

declare noundef i32 @printf(ptr noalias captures(none), ...) #0
declare i32 @personality(...)
declare void @llvm.assume(i1 noundef)

define fastcc <2 x i32> @compute(i32 signext range(i32 -4, 9) %a, <2 x i32> %v, float %x, { i8, [2 x i16] } %s) #0 {
  %sum = add nuw nsw i32 %a, 1
  %1 = or disjoint i32 %sum, 256
  %2 = lshr exact i32 %1, 1
  %wide = zext nneg i32 %2 to i64
  %less = icmp samesign ult i64 %wide, 10
  %y = fmul nnan contract float %x, -0.25, !fpmath !0
  %z = fneg fast float %y
  %odd = fcmp uno float %z, %x
  %both = select i1 %less, i1 %odd, i1 false
  %frozen = freeze i1 %both
  %lane = extractelement <2 x i32> %v, i1 %frozen
  %w = insertelement <2 x i32> splat (i32 3), i32 %lane, i64 0
  %t = shufflevector <2 x i32> %w, <2 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %member = extractvalue { i8, [2 x i16] } %s, 1, 0
  %u = insertvalue { i8, [2 x i16] } undef, i16 %member, 1, 1
  %min = call <2 x i32> @llvm.smin.v2i32(<2 x i32> %w, <2 x i32> zeroinitializer)
  ret <2 x i32> %min
}

define void @memory(ptr byval(%pair) align 8 %p, ptr addrspace(1) %q, ...) section ".text.m" align 16 {
entry:
  %slot = alloca %pair, i32 2, align 16
  %field = getelementptr inbounds nuw %pair, ptr %p, i64 1, i32 1, i32 0
  %old = load volatile i16, ptr %field, align 1, !range !1
  store atomic i16 %old, ptr addrspace(1) %q syncscope("agent") release, align 2
  fence syncscope("singlethread") acq_rel
  %swap = cmpxchg weak volatile ptr %slot, i32 0, i32 1 seq_cst acquire, align 4
  %max = atomicrmw umax ptr %slot, i32 5 monotonic
  %flat = addrspacecast ptr addrspace(1) %q to ptr
  %next = va_arg ptr %flat, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  %count = tail call i32 (ptr, ...) @printf(ptr nonnull @0, double %next) nounwind
  ret void
}

define i32 @control(i32 %0, ptr %where) personality ptr @personality {
  switch i32 %0, label %loop [ i32 1, label %loop
                               i32 2, label %jump ]
loop:
  %i = phi i32 [ 0, %1 ], [ 0, %1 ], [ %2, %resumed ]
  %2 = invoke i32 @control(i32 %i, ptr null) to label %resumed unwind label %pad
resumed:
  br i1 poison, label %loop, label %3, !prof !2
3:
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %computed [label %jump]
jump:
  indirectbr ptr %where, [label %computed, label %3]
computed:
  ret i32 0
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @funclets() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  unreachable
}

attributes #0 = { nounwind memory(read, argmem: readwrite) alignstack=16 "target-cpu"="generic" "flag" }

!llvm.module.flags = !{!3}
!0 = !{float 2.5}
!1 = !{i16 0, i16 100}
!2 = !{!"branch_weights", i32 1, i32 9}
!3 = !{i32 8, !"PIC Level", i32 2}
