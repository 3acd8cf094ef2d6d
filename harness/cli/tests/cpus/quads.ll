; SPARC has helpers of its own for fp128, and packs the members of small structures.

define double @arithmetic(fp128 %x, i32 %y) {
  %real = sitofp i32 %y to fp128
  %product = fmul fp128 %x, %real
  %narrow = fptrunc fp128 %product to double
  ret double %narrow
}

define i1 @compare(fp128 %x, fp128 %y) {
  %less = fcmp olt fp128 %x, %y
  %not_greater = fcmp ule fp128 %x, %y
  %either = xor i1 %less, %not_greater
  ret i1 %either
}

define inreg { i32, float } @packed(float inreg %x, i32 inreg %y) {
  %first = insertvalue { i32, float } poison, i32 %y, 0
  %both = insertvalue { i32, float } %first, float %x, 1
  ret { i32, float } %both
}
