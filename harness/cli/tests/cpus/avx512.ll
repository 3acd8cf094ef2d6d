; One function for each family of AVX-512 instructions, mixed with instructions that any host has.

define <16 x i32> @masked(<16 x i32> %x, <16 x i32> %y, i16 %bits) {
  %given = bitcast i16 %bits to <16 x i1>
  %below = icmp ult <16 x i32> %x, %y
  %both = and <16 x i1> %given, %below
  %zeros = call <16 x i32> @llvm.ctlz.v16i32(<16 x i32> %x, i1 false)
  %chosen = select <16 x i1> %both, <16 x i32> %zeros, <16 x i32> %y
  ret <16 x i32> %chosen
}

define i32 @flags(<8 x i64> %x, i32 %then, i32 %otherwise) {
  %negative = icmp slt <8 x i64> %x, splat (i64 5)
  %bits = bitcast <8 x i1> %negative to i8
  %none = icmp eq i8 %bits, 0
  %chosen = select i1 %none, i32 %then, i32 %otherwise
  ret i32 %chosen
}

define <8 x i64> @shuffle(<8 x i64> %x, <8 x i64> %y) {
  %mixed = shufflevector <8 x i64> %x, <8 x i64> %y, <8 x i32> <i32 9, i32 0, i32 7, i32 12, i32 2, i32 2, i32 15, i32 4>
  %turned = call <8 x i64> @llvm.fshl.v8i64(<8 x i64> %mixed, <8 x i64> %mixed, <8 x i64> %y)
  ret <8 x i64> %turned
}

; The addition is an AVX instruction, which must clear the upper half.
define <16 x i32> @upper_half(<8 x i32> %x, <8 x i32> %y) {
  %sum = add <8 x i32> %x, %y
  %long = shufflevector <8 x i32> %sum, <8 x i32> zeroinitializer, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8>
  ret <16 x i32> %long
}

define void @memory(ptr %to, ptr %from) {
  %words = load <16 x i32>, ptr %from, align 4
  %real = uitofp <16 x i32> %words to <16 x float>
  %scaled = fmul <16 x float> %real, splat (float 0.75)
  %bits = bitcast <16 x float> %scaled to <16 x i32>
  %bytes = trunc <16 x i32> %bits to <16 x i8>
  store <16 x i8> %bytes, ptr %to, align 1
  ret void
}
