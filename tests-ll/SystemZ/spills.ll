; Vectors and floats share registers, but not all of them: a spill must suit the register that it meets.
; RUN: llc -mtriple=s390x -mcpu=z13 -verify-machineinstrs < %s | FileCheck %s

declare void @clobber()

; CHECK-LABEL: vector_into_a_saved_float:
; CHECK: vl %v8,
define float @vector_into_a_saved_float(float %other, <1 x float> %vector, i1 %which) {
entry:
  %lane = extractelement <1 x float> %vector, i32 0
  call void @clobber()
  br i1 %which, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %r = phi float [ %other, %then ], [ %lane, %else ]
  call void @clobber()
  ret float %r
}

; CHECK-LABEL: float_into_a_vector_result:
; CHECK: vlrepf %v24,
define <1 x float> @float_into_a_vector_result(float %x, ptr %p) {
  %f0 = load volatile double, ptr %p
  %f1 = load volatile double, ptr %p
  %f2 = load volatile double, ptr %p
  %f3 = load volatile double, ptr %p
  %f4 = load volatile double, ptr %p
  %f5 = load volatile double, ptr %p
  %f6 = load volatile double, ptr %p
  %f7 = load volatile double, ptr %p
  call void @clobber()
  store volatile double %f0, ptr %p
  store volatile double %f1, ptr %p
  store volatile double %f2, ptr %p
  store volatile double %f3, ptr %p
  store volatile double %f4, ptr %p
  store volatile double %f5, ptr %p
  store volatile double %f6, ptr %p
  store volatile double %f7, ptr %p
  %r = insertelement <1 x float> poison, float %x, i32 0
  ret <1 x float> %r
}
