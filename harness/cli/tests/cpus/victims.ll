; Functions whose assembly the tests damage.

define i32 @load_byte(ptr %from) {
  %byte = load i8, ptr %from
  %word = zext i8 %byte to i32
  ret i32 %word
}

define i32 @extend(i16 %short) {
  %word = sext i16 %short to i32
  ret i32 %word
}

declare void @first()
declare void @second()

define void @call_both() {
  call void @first()
  call void @second()
  ret void
}

define <2 x i64> @minimum(<2 x i64> %x, <2 x i64> %y) {
  %least = call <2 x i64> @llvm.umin.v2i64(<2 x i64> %x, <2 x i64> %y)
  ret <2 x i64> %least
}
