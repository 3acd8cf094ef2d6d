; What needs the machine's help: library calls, variables, and objects passed by address.

@counter = external global i32
@squares = private constant [4 x i16] [i16 0, i16 1, i16 4, i16 9]

define i32 @variables(i32 %index) {
  %within = and i32 %index, 3
  %place = getelementptr i16, ptr @squares, i32 %within
  %square = load i16, ptr %place
  %wide = zext i16 %square to i32
  %old = load i32, ptr @counter
  store i32 %wide, ptr @counter
  ret i32 %old
}

define i64 @divide(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  %remainder = urem i64 %x, %y
  %both = xor i64 %quotient, %remainder
  ret i64 %both
}

define double @round_trip(i64 %x, float %y) {
  %real = sitofp i64 %x to double
  %floor = call float @llvm.floor.f32(float %y)
  %wide = fpext float %floor to double
  %ratio = fdiv double %real, %wide
  ret double %ratio
}

define float @through_half(ptr %place, float %x) {
  %old = load half, ptr %place
  %new = fptrunc float %x to half
  store half %new, ptr %place
  %wide = fpext half %old to float
  ret float %wide
}

define void @copy(ptr noalias %to, ptr noalias %from, i8 %count) {
  %bytes = zext i8 %count to i32
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %bytes, i1 false)
  call void @llvm.memset.p0.i32(ptr %from, i8 %count, i32 %bytes, i1 false)
  ret void
}

define i32 @add_atomically(ptr %place, i32 %x) {
  %old = atomicrmw add ptr %place, i32 %x seq_cst
  ret i32 %old
}

define void @by_address(ptr sret([3 x i32]) %result, i32 %x, ptr byval([5 x i32]) %object) {
  %last = getelementptr i32, ptr %object, i32 4
  %value = load i32, ptr %last
  %sum = add i32 %value, %x
  store i32 %sum, ptr %result
  ret void
}

declare i32 @print(ptr, ...)

define i32 @call_variadic(ptr %format, i64 %x, double %y) {
  %count = call i32 (ptr, ...) @print(ptr %format, double %y, i64 %x, i32 7)
  ret i32 %count
}

define i32 @call_through_pointer(ptr %callee, i32 %x) {
  %first = call i32 %callee(i32 %x)
  %sum = add i32 %first, %x
  ret i32 %sum
}

define i32 @protected(i32 %x) sspreq {
  %slot = alloca [4 x i32]
  store volatile i32 %x, ptr %slot
  ret i32 %x
}

define i32 @call_through_a_slot(ptr %callee) {
  %slot = alloca ptr
  store ptr %callee, ptr %slot
  %loaded = load ptr, ptr %slot
  %result = call i32 %loaded()
  ret i32 %result
}
