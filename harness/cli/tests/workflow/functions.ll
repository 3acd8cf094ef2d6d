define i32 @offset(i32 %a) {
  %x = add i32 %a, 1234
  ret i32 %x
}

; Its name is the end of the one above.
define i32 @set(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %more, %loop ]
  %more = mul i32 %sum, %n
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 9
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define <4 x i32> @lanes(<4 x i32> %v) {
  %x = shufflevector <4 x i32> %v, <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 1, i32 6, i32 0, i32 5>
  ret <4 x i32> %x
}
