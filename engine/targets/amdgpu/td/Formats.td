// What the scalar, vector and memory instructions share.

class GCNInst<dag results, dag inputs, string asm> : AsmInstruction<results, inputs, asm> {
  // The unit that executes it.
  bit SALU = false;
  bit VALU = false;
  bit SMEM = false;
  bit VMEM = false;
  bit FLAT = false;
  bit LDS = false;
  // Only SI and CI have it.
  bit Retired = false;
  // The upper half of its result is zero.
  bit ZeroesHigh = false;

  // The names of related instructions: the 32-bit encoding, the one that picks parts of dwords, the one with its first
  // two sources exchanged, the next wider access, the one for two places, and the atomic that gives no result.
  string Short = "";
  string Subdword = "";
  string Commuted = "";
  string Wider = "";
  string Paired = "";
  string Strided = "";
  string WithoutResult = "";
  // The buffer instruction that also adds a vector register.
  string WithOffset = "";
  // The scalar compare that holds when this one does not.
  string Inverse = "";
}

def is_salu : InstrProperty<"SALU">;
def is_valu : InstrProperty<"VALU">;
def is_smem : InstrProperty<"SMEM">;
def is_vmem : InstrProperty<"VMEM">;
def is_flat : InstrProperty<"FLAT">;
def is_lds : InstrProperty<"LDS">;
def is_retired : InstrProperty<"Retired">;
def zeroes_high : InstrProperty<"ZeroesHigh">;
def short_form : InstrProperty<"Short">;
def subdword_form : InstrProperty<"Subdword">;
def commuted : InstrProperty<"Commuted">;
def wider : InstrProperty<"Wider">;
def paired : InstrProperty<"Paired">;
def strided : InstrProperty<"Strided">;
def without_result : InstrProperty<"WithoutResult">;
def with_offset : InstrProperty<"WithOffset">;
def inverse : InstrProperty<"Inverse">;

// A source is selected as a register. Folding may then put a constant, or a scalar register, in its place.
class Source<RegisterClass registers, string method> : RegisterOperand<registers, "operands::" # method>;
def SSrc_32 : Source<SReg_32, "scalar_32">;
def SSrc_64 : Source<SReg_64, "scalar_64">;
def MaskSrc : Source<LaneMask, "scalar_64">;
def B32 : Source<VReg_32, "vector_32">;
def B64 : Source<VReg_64, "vector_64">;
def F32 : Source<As_F32, "vector_32">;
def F64 : Source<As_F64, "vector_64">;
def I16 : Source<As_I16, "vector_i16">;
def F16 : Source<As_F16, "vector_f16">;
def V2I16 : Source<As_V2I16, "vector_v2i16">;
def V2F16 : Source<As_V2F16, "vector_v2f16">;

def hex : Printed<"operands::hex">;

class ScalarPat<dag source, dag result> : Pat<source, result> { let RootTest = [{ !n.is_divergent() }]; }
class VectorPat<dag source, dag result> : Pat<source, result> { let RootTest = [{ n.is_divergent() }]; }

// Operations that are worth folding into their user.
class OnceInVector<SDPatternOperator op> : BinaryFrag<op, [{ n.has_one_use() && n.is_divergent() && n.is_near() }]>;
def not_once : UnaryFrag<not, [{ n.has_one_use() }]>;

// A run of bits that its user, a mask, a shift or an extension, cuts out: the value, the offset, the width, and both.
def bit_field : ComplexPattern<i32, 4, "select::bit_field", 6>;

// A condition, and its names in the scalar and the vector compares.
class Comparison<CondCode cond, string scalar, string vector, string swapped, string inverse, string sign> {
  CondCode Cond = cond;
  string Scalar = scalar # "_" # sign;
  string Vector = vector # "_" # sign;
  string Swapped = swapped # "_" # sign;
  string Inverse = inverse # "_" # sign;
  bit IsSigned = !eq(sign, "i");
}

defvar comparisons = [
  Comparison<SETEQ, "eq", "eq", "eq", "lg", "u">,  Comparison<SETNE, "lg", "ne", "ne", "eq", "u">,
  Comparison<SETLT, "lt", "lt", "gt", "ge", "i">,  Comparison<SETLE, "le", "le", "ge", "gt", "i">,
  Comparison<SETGT, "gt", "gt", "lt", "le", "i">,  Comparison<SETGE, "ge", "ge", "le", "lt", "i">,
  Comparison<SETULT, "lt", "lt", "gt", "ge", "u">, Comparison<SETULE, "le", "le", "ge", "gt", "u">,
  Comparison<SETUGT, "gt", "gt", "lt", "le", "u">, Comparison<SETUGE, "ge", "ge", "le", "lt", "u">,
];
