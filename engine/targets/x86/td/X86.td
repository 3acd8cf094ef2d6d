// X86-64, from SSE2 to AVX-512.

include "litdiff/Common.td"

def X86 : Target<[i64]>;

include "Registers.td"
include "Formats.td"
include "Moves.td"
include "Arithmetic.td"
include "Branches.td"
include "Atomics.td"
include "SimdFormats.td"
include "SimdMoves.td"
include "SimdInteger.td"
include "SimdFloat.td"
include "Shuffles.td"
include "Masks.td"
