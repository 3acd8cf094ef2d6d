; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,LOOP
; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+lse < %s | FileCheck %s --check-prefixes=CHECK,LSE

; CHECK-LABEL: add:
; LSE: ldaddal w1, w0, [x0]
; LOOP: ldaxr
; LOOP: stlxr
define i32 @add(ptr %p, i32 %a) {
  %old = atomicrmw add ptr %p, i32 %a seq_cst
  ret i32 %old
}

; CHECK-LABEL: and:
; LSE: mvn
; LSE: ldclrab
; LOOP: ldaxrb
; LOOP: stxrb
define i8 @and(ptr %p, i8 %a) {
  %old = atomicrmw and ptr %p, i8 %a acquire
  ret i8 %old
}

; CHECK-LABEL: signed_minimum:
; LSE: ldsminlh
; LOOP: ldxrh
; LOOP: sxth
define i16 @signed_minimum(ptr %p, i16 %a) {
  %old = atomicrmw min ptr %p, i16 %a release
  ret i16 %old
}

; CHECK-LABEL: unsigned_maximum:
; LSE: ldumaxb
; LOOP: uxtb
define i8 @unsigned_maximum(ptr %p, i8 %a) {
  %old = atomicrmw umax ptr %p, i8 %a monotonic
  ret i8 %old
}

; CHECK-LABEL: swap:
; LSE: swp x1, x0, [x0]
; LOOP: ldxr
define i64 @swap(ptr %p, i64 %a) {
  %old = atomicrmw xchg ptr %p, i64 %a monotonic
  ret i64 %old
}

; CHECK-LABEL: nand:
; CHECK: ldaxr
define i64 @nand(ptr %p, i64 %a) {
  %old = atomicrmw nand ptr %p, i64 %a acq_rel
  ret i64 %old
}

; CHECK-LABEL: compare_and_swap:
; LSE: casalh
; LOOP: ldaxrh
define { i16, i1 } @compare_and_swap(ptr %p, i16 %expected, i16 %new) {
  %result = cmpxchg ptr %p, i16 %expected, i16 %new acq_rel acquire
  ret { i16, i1 } %result
}

; CHECK-LABEL: load_and_store:
; CHECK: ldar
; CHECK: dmb ishld
; CHECK: stlr
define void @load_and_store(ptr %p, ptr %q) {
  %value = load atomic i32, ptr %p acquire, align 4
  fence acquire
  store atomic i32 %value, ptr %q release, align 4
  ret void
}
