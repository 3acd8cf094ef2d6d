; Names that need quotes, and globals that have none.

@"a-variable" = global i32 1

declare i32 @"a-stub"(i32)
declare i32 @0(i32)

define i32 @"a-function"(i32 %x) {
  %old = load i32, ptr @"a-variable"
  store i32 %x, ptr @"a-variable"
  %result = call i32 @"a-stub"(i32 %old)
  ret i32 %result
}

define i32 @caller(i32 %x) {
  %first = call i32 @0(i32 %x)
  %result = tail call i32 @"a-function"(i32 %first)
  ret i32 %result
}
