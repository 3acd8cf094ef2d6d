; Divisions that need no divide instruction and no library. `--verify` checks their values.
; RUN: llc -mtriple=aarch64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 -mattr=+avx2 < %s | FileCheck %s

; CHECK-LABEL: wide_udiv:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i256 @wide_udiv(i256 %x, i256 %y) {
  %result = udiv i256 %x, %y
  ret i256 %result
}

; CHECK-LABEL: wide_sdiv:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i129 @wide_sdiv(i129 %x, i129 %y) {
  %result = sdiv i129 %x, %y
  ret i129 %result
}

; CHECK-LABEL: wide_urem:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i200 @wide_urem(i200 %x, i200 %y) {
  %result = urem i200 %x, %y
  ret i200 %result
}

; CHECK-LABEL: wide_srem:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i256 @wide_srem(i256 %x, i256 %y) {
  %result = srem i256 %x, %y
  ret i256 %result
}

; CHECK-LABEL: exact_signed:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i32 @exact_signed(i32 %x) {
  %small = ashr i32 %x, 8
  %multiple = mul i32 %small, -24
  %result = sdiv exact i32 %multiple, -12
  ret i32 %result
}

; CHECK-LABEL: exact_lanes:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define <2 x i64> @exact_lanes(<2 x i64> %x) {
  %small = lshr <2 x i64> %x, splat (i64 8)
  %multiple = mul <2 x i64> %small, splat (i64 84)
  %result = udiv exact <2 x i64> %multiple, <i64 14, i64 21>
  ret <2 x i64> %result
}

; CHECK-LABEL: is_multiple:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define i1 @is_multiple(i16 %x) {
  %rest = srem i16 %x, 6
  %result = icmp eq i16 %rest, 0
  ret i1 %result
}

; CHECK-LABEL: has_remainder:
; CHECK-NOT: {{[[:space:]][ius]?div[lq]?[[:space:]]|__u?(div|mod)}}
; CHECK: ret
define <4 x i32> @has_remainder(<4 x i32> %x) {
  %rest = urem <4 x i32> %x, <i32 6, i32 1, i32 7, i32 4>
  %equal = icmp eq <4 x i32> %rest, <i32 1, i32 0, i32 9, i32 3>
  %result = sext <4 x i1> %equal to <4 x i32>
  ret <4 x i32> %result
}
