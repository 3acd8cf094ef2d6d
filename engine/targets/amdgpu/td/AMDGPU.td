// Graphics Core Next, from Southern Islands (SI) through CI and VI to GFX9.

include "litdiff/Common.td"

def AMDGPU : Target<[i64, i32]>;

class From<string generation> : Predicate<"subtarget.generation >= crate::processor::Generation::" # generation>;
class Before<string generation> : Predicate<"subtarget.generation < crate::processor::Generation::" # generation>;

def from_ci : From<"Ci">;
def from_vi : From<"Vi">;
def from_gfx9 : From<"Gfx9">;
def before_vi : Before<"Vi">;
def before_gfx9 : Before<"Gfx9">;
def flat_for_global : Predicate<"subtarget.flat_for_global">;
def has_ds128 : Predicate<"subtarget.has_ds128">;
def in_hsa : Predicate<"subtarget.is_hsa">;
def in_kernel : Predicate<"subtarget.is_kernel">;
def in_function : Predicate<"!subtarget.is_kernel">;
// `v_mad` always flushes, so only then does it equal a product and a sum.
def flushes_singles : Predicate<"subtarget.mode.single_denormals == 0">;
def flushes_halves : Predicate<"subtarget.mode.other_denormals == 0">;
def may_flush_halves : Predicate<"subtarget.mode.other_denormals != 3">;
def clamps_nan : Predicate<"subtarget.mode.dx10_clamp">;

include "Registers.td"
include "Formats.td"
include "Tuples.td"
include "Scalar.td"
include "Vector.td"
include "Float.td"
include "Short.td"
include "Memory.td"
include "Control.td"
