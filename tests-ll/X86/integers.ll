; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=CHECK,BASE
; RUN: llc -mtriple=x86_64 -mattr=+bmi,+bmi2,+lzcnt,+popcnt < %s | FileCheck %s --check-prefixes=CHECK,BMI

; CHECK-LABEL: add_with_carry:
; CHECK: addq
; CHECK-NEXT: adcq
define i128 @add_with_carry(i128 %x, i128 %y) {
  %sum = add i128 %x, %y
  ret i128 %sum
}

; CHECK-LABEL: whole_product:
; CHECK: mulq
; CHECK-NOT: mul
; CHECK: retq
define i128 @whole_product(i64 %x, i64 %y) {
  %wide.x = zext i64 %x to i128
  %wide.y = zext i64 %y to i128
  %product = mul i128 %wide.x, %wide.y
  ret i128 %product
}

; CHECK-LABEL: divide_once:
; CHECK: cltd
; CHECK-NEXT: idivl
; CHECK-NOT: idivl
; CHECK: retq
define i32 @divide_once(i32 %x, i32 %y) {
  %quotient = sdiv i32 %x, %y
  %remainder = srem i32 %x, %y
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}

; CHECK-LABEL: product_overflows:
; CHECK: imull
; CHECK-NEXT: cmov{{n?}}ol
define i32 @product_overflows(i32 %x, i32 %y, i32 %instead) {
  %pair = call {i32, i1} @llvm.smul.with.overflow(i32 %x, i32 %y)
  %product = extractvalue {i32, i1} %pair, 0
  %overflows = extractvalue {i32, i1} %pair, 1
  %result = select i1 %overflows, i32 %instead, i32 %product
  ret i32 %result
}

; CHECK-LABEL: masked_amount:
; CHECK-NOT: and
; BASE: shlq %cl,
; BMI: shlxq
define i64 @masked_amount(i64 %x, i64 %amount) {
  %masked = and i64 %amount, 63
  %shifted = shl i64 %x, %masked
  ret i64 %shifted
}

; The instruction reads five bits of the amount, even for a byte.
; CHECK-LABEL: masked_amount_of_a_byte:
; CHECK: and{{[bl]}} $7,
; CHECK: shrb %cl,
define i8 @masked_amount_of_a_byte(i8 %x, i8 %amount) {
  %masked = and i8 %amount, 7
  %shifted = lshr i8 %x, %masked
  ret i8 %shifted
}

; CHECK-LABEL: test_a_bit:
; CHECK: btl %esi, %edi
; CHECK-NEXT: setb %al
define i1 @test_a_bit(i32 %x, i32 %position) {
  %masked = and i32 %position, 31
  %bit = shl i32 1, %masked
  %common = and i32 %x, %bit
  %set = icmp ne i32 %common, 0
  ret i1 %set
}

; CHECK-LABEL: leading_zeros:
; BASE: $127,
; BASE-NEXT: bsrq
; BASE-NEXT: xorq $63,
; BMI: lzcntq
define i64 @leading_zeros(i64 %x) {
  %count = call i64 @llvm.ctlz(i64 %x, i1 false)
  ret i64 %count
}

; CHECK-LABEL: trailing_zeros:
; BASE: movl $32, %eax
; BASE-NEXT: rep bsfl %edi, %eax
; BMI: tzcntl
define i32 @trailing_zeros(i32 %x) {
  %count = call i32 @llvm.cttz(i32 %x, i1 false)
  ret i32 %count
}

; CHECK-LABEL: without_lowest_bit:
; BMI: blsrq %rdi, %rax
define i64 @without_lowest_bit(i64 %x) {
  %less = add i64 %x, -1
  %rest = and i64 %x, %less
  ret i64 %rest
}

; CHECK-LABEL: mask_of_a_borrow:
; CHECK: cmpl %esi, %edi
; CHECK-NEXT: sbbl %eax, %eax
define i32 @mask_of_a_borrow(i32 %x, i32 %y) {
  %below = icmp ult i32 %x, %y
  %mask = sext i1 %below to i32
  ret i32 %mask
}

; CHECK-LABEL: mask_in_32_bits:
; CHECK: andl $-512, %e{{..}} # imm = 0xFE00
define i64 @mask_in_32_bits(i64 %x) {
  %masked = and i64 %x, 4294966784
  ret i64 %masked
}

; A sum may overflow, which a test of it must not see.
; CHECK-LABEL: positive_sum:
; CHECK: testl
; CHECK-NEXT: cmov{{g|le}}l
define i32 @positive_sum(i32 %x, i32 %y, i32 %instead) {
  %sum = add i32 %x, %y
  %positive = icmp sgt i32 %sum, 0
  %result = select i1 %positive, i32 %sum, i32 %instead
  ret i32 %result
}

; CHECK-LABEL: positive_bits:
; CHECK: xorl
; CHECK-NEXT: cmov{{g|le}}l
define i32 @positive_bits(i32 %x, i32 %y, i32 %instead) {
  %bits = xor i32 %x, %y
  %positive = icmp sgt i32 %bits, 0
  %result = select i1 %positive, i32 %bits, i32 %instead
  ret i32 %result
}

; CHECK-LABEL: parity:
; BASE: xorb
; BASE-NEXT: setnp
; BMI: popcntq
define i64 @parity(i64 %x) {
  %count = call i64 @llvm.ctpop(i64 %x)
  %parity = and i64 %count, 1
  ret i64 %parity
}

; CHECK-LABEL: small_factors:
; CHECK-NOT: imul
; CHECK: retq
define i64 @small_factors(i64 %x) {
  %a = mul i64 %x, 45
  %b = xor i64 %a, %x
  %c = mul i64 %b, 24
  %d = xor i64 %c, %x
  %e = mul i64 %d, 31
  %f = xor i64 %e, %x
  %g = mul i64 %f, 65
  %h = xor i64 %g, %x
  %i = mul i64 %h, -9
  %j = xor i64 %i, %x
  %k = mul i64 %j, 160
  ret i64 %k
}

; CHECK-LABEL: cleared_first:
; CHECK: xorl %eax, %eax
; CHECK-NEXT: cmpl %esi, %edi
; CHECK-NEXT: setl %al
; CHECK-NEXT: retq
define i64 @cleared_first(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %result = zext i1 %less to i64
  ret i64 %result
}

; CHECK-LABEL: close_constants:
; CHECK: setle %al
; CHECK-NEXT: leal 3(,%rax,4), %eax
define i32 @close_constants(i32 %x, i32 %y) {
  %greater = icmp sgt i32 %x, %y
  %result = select i1 %greater, i32 3, i32 7
  ret i32 %result
}
