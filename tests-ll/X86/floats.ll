; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=CHECK,SSE2
; RUN: llc -mtriple=x86_64 -mcpu=x86-64-v3 < %s | FileCheck %s --check-prefixes=CHECK,V3

; CHECK-LABEL: equal:
; CHECK: ucomisd
; CHECK-DAG: sete
; CHECK-DAG: setnp
define i1 @equal(double %x, double %y) {
  %equal = fcmp oeq double %x, %y
  ret i1 %equal
}

; CHECK-LABEL: branch_if_equal:
; CHECK: ucomiss
; CHECK-NEXT: jne
; CHECK-NEXT: j{{n?}}p
define i32 @branch_if_equal(float %x, float %y, ptr %place) {
  %equal = fcmp oeq float %x, %y
  br i1 %equal, label %same, label %different
same:
  store i32 1, ptr %place
  ret i32 3
different:
  ret i32 4
}

; CHECK-LABEL: less:
; CHECK: ucomiss %xmm0, %xmm1
; CHECK-NEXT: seta %al
define i1 @less(float %x, float %y) {
  %less = fcmp olt float %x, %y
  ret i1 %less
}

; CHECK-LABEL: lesser:
; CHECK: minsd %xmm1, %xmm0
; CHECK-NEXT: retq
define double @lesser(double %x, double %y) {
  %less = fcmp olt double %x, %y
  %lesser = select i1 %less, double %x, double %y
  ret double %lesser
}

; CHECK-LABEL: select_by_mask:
; CHECK: cmplesd
; SSE2: andn
; V3: vblendvpd
define double @select_by_mask(double %x, double %y, double %then, double %otherwise) {
  %holds = fcmp ole double %x, %y
  %result = select i1 %holds, double %then, double %otherwise
  ret double %result
}

; CHECK-LABEL: select_by_branch:
; CHECK: testb $1, %dil
; CHECK-NEXT: j{{n?}}e
; CHECK: movaps
define float @select_by_branch(i1 %holds, float %then, float %otherwise) {
  %result = select i1 %holds, float %then, float %otherwise
  ret float %result
}

; CHECK-LABEL: negated_magnitude:
; CHECK: andps .LCPI
; CHECK: mulss
; CHECK: xorps .LCPI
define float @negated_magnitude(float %x, float %y) {
  %magnitude = call float @llvm.fabs(float %x)
  %product = fmul float %magnitude, %y
  %negated = fneg float %product
  ret float %negated
}

; CHECK-LABEL: fused:
; SSE2: {{callq|jmp}} fma
; V3: vfmsub213sd
define double @fused(double %x, double %y, double %z) {
  %negated = fneg double %z
  %result = call double @llvm.fma(double %x, double %y, double %negated)
  ret double %result
}

; CHECK-LABEL: floor:
; SSE2: {{callq|jmp}} floorf
; V3: vroundss $9,
define float @floor(float %x) {
  %floor = call float @llvm.floor(float %x)
  ret float %floor
}

; CHECK-LABEL: to_unsigned:
; CHECK-COUNT-2: cvttsd2si
define i64 @to_unsigned(i64 %x) {
  %float = uitofp i64 %x to double
  %less = fmul double %float, 0.875
  %integer = fptoui double %less to i64
  ret i64 %integer
}

; CHECK-LABEL: halves:
; CHECK: pinsrw $0, (%r{{..}})
; SSE2: callq __extendhfsf2
; SSE2: callq __truncsfhf2
; V3: vcvtph2ps
; V3: vcvtps2ph $4,
define void @halves(ptr %place) {
  %x = load half, ptr %place
  %sum = fadd half %x, 1.5
  %is.number = fcmp ord half %x, 0.0
  %result = select i1 %is.number, half %sum, half 0.0
  store half %result, ptr %place
  ret void
}

; CHECK-LABEL: round_to_integer:
; CHECK: cvtsd2si %xmm0, %eax
define i32 @round_to_integer(double %x) {
  %whole = call double @llvm.rint(double %x)
  %integer = fptosi double %whole to i32
  ret i32 %integer
}

; CHECK-LABEL: is_infinite:
; CHECK: ucomiss
; CHECK-NEXT: setae %al
define i1 @is_infinite(float %x) {
  %equal = fcmp oeq float %x, 0xFFF0000000000000
  ret i1 %equal
}
