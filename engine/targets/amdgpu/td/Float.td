// Floating point, which only the vector unit has. Negation and magnitude are integer logic, until folding turns them
// into modifiers.

def SDTScale : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, i32>]>;

def ldexp : TargetNode<SDTScale>;
// Approximations, to within one unit in the last place for singles.
def rcp : TargetNode<SDTFPUnaryOp>;
def rcp_iflag : TargetNode<SDTFPUnaryOp>;
def rsq : TargetNode<SDTFPUnaryOp>;
def approximate_sqrt : TargetNode<SDTFPUnaryOp>;
foreach name = ["exp2", "log2", "sin_turns", "cos_turns", "fract"] in
  def name : TargetNode<SDTFPUnaryOp>;
// The first operand if it is less, or no less, and else the second.
def min_legacy : TargetNode<SDTFPBinOp>;
def max_legacy : TargetNode<SDTFPBinOp>;
// Before VI a half is no type of its own, but the low bits of a dword.
def from_half : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, f32>, SDTCisVT<1, i32>]>>;
def to_half : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, f32>]>>;
// The same for a value that a call passes, which must keep every bit.
def pass_half : TargetNode<from_half.TypeProfile>;
def receive_half : TargetNode<to_half.TypeProfile>;
def quieted : TargetNode<SDTFPUnaryOp>;

multiclass Rounding<Format f> {
  defm V_TRUNC_#NAME : VOP1<ftrunc, f>;
  defm V_FLOOR_#NAME : VOP1<ffloor, f>;
  defm V_CEIL_#NAME : VOP1<fceil, f>;
  defm V_RNDNE_#NAME : VOP1<PatFrags<(ops node:$x), [(frint node:$x), (fnearbyint node:$x), (froundeven node:$x)]>, f>;
}

multiclass Approximations<Format f> {
  defm V_RCP_#NAME : VOP1<rcp, f>;
  defm V_RSQ_#NAME : VOP1<rsq, f>;
  defm V_SQRT_#NAME : VOP1<approximate_sqrt, f>;
}

multiclass Arithmetic<Format f> {
  defm V_ADD_#NAME : Commutative<fadd, f>;
  defm V_MUL_#NAME : Commutative<fmul, f>;
  defm V_SUB_#NAME : VOP2<fsub, "V_SUBREV_" # NAME, f>;
  defm V_SUBREV_#NAME : VOP2<no_op, "V_SUB_" # NAME, f>;
}

// `v_mad` rounds twice. Its short forms add to their result, or hold a literal as the addend or as a factor.
multiclass MultiplyAdd<Format f, int sign, Predicate flushes> {
  def V_FMA_#NAME : Ternary<fma, f>;
  let Predicates = [flushes] in {
    def V_MAD_#NAME : Ternary<Chain<fmul, fadd>, f>;
    defvar Mad = !cast<Instruction>("V_MAD_" # NAME);
    defvar product = (OnceInVector<fmul> f.Type:$x, f.Type:$y);
    def : VectorPat<(fsub product, f.Type:$z), (Mad $x, $y, (V_XOR_B32_e64 (S_MOV_B32 sign), $z))>;
    def : VectorPat<(fsub f.Type:$z, product), (Mad (V_XOR_B32_e64 (S_MOV_B32 sign), $x), $y, $z)>;
  }
  def V_MAC_#NAME : VOP3<VReg_32, (ins f.Operand:$x, f.Operand:$y), "$x, $y", [], "v_mac_" # !tolower(NAME) # "_e32">;
  def V_MADAK_#NAME : Ternary<no_op, f>;
  def V_MADMK_#NAME : Ternary<no_op, f>;
}

// Folding turns it into the maximum of two equal sources with the modifier `clamp`, or puts that on its source.
multiclass Clamp<Format f, int one> {
  defvar zero = PatLeaf<(f.Type fpimm), "n.imm() == 0">;
  defvar unit = PatLeaf<(f.Type fpimm), "n.imm() == " # one>;
  let Predicates = [clamps_nan], AddedComplexity = 9 in
  def V_CLAMP_#NAME : VOP3<f.Registers, (ins f.Operand:$x), "$x", [(set f.Type:$dst, (fminnum (fmaxnum f.Type:$x, zero), unit))]>;
}

defm F32 : Arithmetic<Single>;
defm F32 : Rounding<Single>;
defm F32 : Approximations<Single>;
defm F32 : Extrema<Single, fminnum, fmaxnum, []>;
defm F32 : MultiplyAdd<Single, -2147483648, flushes_singles>;
defm F32 : Clamp<Single, 0x3f800000>;
defm V_RCP_IFLAG_F32 : VOP1<rcp_iflag, Single>;
defm V_EXP_F32 : VOP1<exp2, Single>;
defm V_LOG_F32 : VOP1<log2, Single>;
defm V_SIN_F32 : VOP1<sin_turns, Single>;
defm V_COS_F32 : VOP1<cos_turns, Single>;
defm V_FRACT_F32 : VOP1<fract, Single>;
defm V_MIN_LEGACY_F32 : VOP2<min_legacy, "", Single>;
defm V_MAX_LEGACY_F32 : VOP2<max_legacy, "", Single>;
defm V_LDEXP_F32 : ShortBeforeVI<ldexp, Single>;

let ZeroesHigh = true in {
  defm F16 : Arithmetic<Half>;
  defm F16 : Rounding<Half>;
  defm F16 : Approximations<Half>;
}
defm F16 : Extrema<Half, fminnum, fmaxnum, [from_gfx9]>;
defm F16 : MultiplyAdd<Half, 0x8000, flushes_halves>;
defm F16 : Clamp<Half, 0x3c00>;

def V_ADD_F64 : LongBinary<fadd, Double>;
def V_MUL_F64 : LongBinary<fmul, Double>;
def V_MIN_F64 : LongBinary<fminnum, Double>;
def V_MAX_F64 : LongBinary<fmaxnum, Double>;
def V_FMA_F64 : Ternary<fma, Double>;
def V_LDEXP_F64 : LongBinary<ldexp, Double, Int32>;
defm F64 : Rounding<Double>;
defm F64 : Approximations<Double>;
defm F64 : Clamp<Double, 0x3ff0000000000000>;

// Division

multiclass Division<Format f, Source plain> {
  defvar suffix = !tolower(NAME);
  let isPseudo = true in
  def V_DIV_#NAME : LongBinary<fdiv, f>;
  // Its encoding has no room for a magnitude.
  def V_DIV_SCALE_#NAME : VOP<(outs f.Registers:$dst, LaneMask:$scaled), (ins plain:$x, plain:$y, plain:$z),
                              "v_div_scale_" # suffix # " $dst, $scaled, $x, $y, $z">;
  def V_DIV_FMAS_#NAME : VOP3<f.Registers, (ins plain:$x, plain:$y, plain:$z, Vcc:$scaled), "$x, $y, $z">;
  def V_DIV_FIXUP_#NAME : Ternary<no_op, f>;
}
defm F32 : Division<Single, B32>;
defm F64 : Division<Double, B64>;

// The steps of a division need denormals. Where the function flushes them, they lie between two changes of mode.
let hasSideEffects = true in
def S_SET_SINGLE_DENORMALS : GCNInst<(outs), (ins i32imm:$mode), "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), $mode">;

// Conversions

defm V_CVT_F32_I32 : VOP1<sint_to_fp, Single, Int32>;
defm V_CVT_F32_U32 : VOP1<uint_to_fp, Single, Int32>;
defm V_CVT_F64_I32 : VOP1<sint_to_fp, Double, Int32>;
defm V_CVT_F64_U32 : VOP1<uint_to_fp, Double, Int32>;
defm V_CVT_I32_F32 : VOP1<fp_to_sint, Int32, Single>;
defm V_CVT_U32_F32 : VOP1<fp_to_uint, Int32, Single>;
defm V_CVT_I32_F64 : VOP1<fp_to_sint, Int32, Double>;
defm V_CVT_U32_F64 : VOP1<fp_to_uint, Int32, Double>;
defm V_CVT_F32_F64 : VOP1<fpround, Single, Double>;
defm V_CVT_F64_F32 : VOP1<fpextend, Double, Single>;
defm V_CVT_F32_F16 : VOP1<fpextend, Single, Half>;
let ZeroesHigh = true in {
  defm V_CVT_F16_F32 : VOP1<fpround, Half, Single>;
  defm V_CVT_F16_I16 : VOP1<sint_to_fp, Half, Int16>;
  defm V_CVT_F16_U16 : VOP1<uint_to_fp, Half, Int16>;
  defm V_CVT_I16_F16 : VOP1<fp_to_sint, Int16, Half>;
  defm V_CVT_U16_F16 : VOP1<fp_to_uint, Int16, Half>;
}
def : Pat<(from_half i32:$x), (V_CVT_F32_F16_e64 $x)>;
def : Pat<(to_half f32:$x), (V_CVT_F16_F32_e64 $x)>;

def any_to_fp : PatFrags<(ops node:$x), [(sint_to_fp node:$x), (uint_to_fp node:$x)]>;
foreach byte = 0...3 in
  defm V_CVT_F32_UBYTE#byte : VOP1<no_op, Single, Int32>;
def : Pat<(f32 (UnaryFrag<any_to_fp, [{ n.arg(0).known().max() <= 0xff }]> i32:$x)), (V_CVT_F32_UBYTE0_e64 $x)> {
  let AddedComplexity = 1;
}
def : Pat<(f32 (any_to_fp (and i32:$x, 0xff))), (V_CVT_F32_UBYTE0_e64 $x)>;
def : Pat<(f32 (any_to_fp (and (srl i32:$x, (i32 8)), 0xff))), (V_CVT_F32_UBYTE1_e64 $x)>;
def : Pat<(f32 (any_to_fp (and (srl i32:$x, (i32 16)), 0xff))), (V_CVT_F32_UBYTE2_e64 $x)>;
def : Pat<(f32 (any_to_fp (srl i32:$x, (i32 24)))), (V_CVT_F32_UBYTE3_e64 $x)>;

// Compares

class FloatComparison<CondCode cond, string name, string swapped = name> {
  CondCode Cond = cond;
  string Name = name;
  string Swapped = swapped;
}

foreach c = [
  FloatComparison<SETFOEQ, "EQ">,        FloatComparison<SETFUNE, "NEQ">,
  FloatComparison<SETFONE, "LG">,        FloatComparison<SETFUEQ, "NLG">,
  FloatComparison<SETFORD, "O">,         FloatComparison<SETFUNO, "U">,
  FloatComparison<SETFOLT, "LT", "GT">,  FloatComparison<SETFUGE, "NLT", "NGT">,
  FloatComparison<SETFOGT, "GT", "LT">,  FloatComparison<SETFULE, "NGT", "NLT">,
  FloatComparison<SETFOLE, "LE", "GE">,  FloatComparison<SETFUGT, "NLE", "NGE">,
  FloatComparison<SETFOGE, "GE", "LE">,  FloatComparison<SETFULT, "NGE", "NLE">,
] in
  foreach f = [Half, Single, Double] in {
    defvar name = "V_CMP_" # c.Name # "_F" # f.Type.Bits;
    defm name : Compare<f, "V_CMP_" # c.Swapped # "_F" # f.Type.Bits>;
    def : Pat<(i1 (fsetcc f.Type:$x, f.Type:$y, c.Cond)), (!cast<Instruction>(name # "_e64") $x, $y)>;
  }

// A NaN gets back the bit that says whether it is quiet.
defvar widened = (V_CVT_F32_F16_e64 $x);
defvar narrowed = (V_CVT_F16_F32_e64 $x);
defvar passed = (V_CNDMASK_B32_e64 widened, (V_BFI_B32 (S_MOV_B32 0x400000), (V_LSHLREV_B32_e64 13, $x), widened),
                                   (V_CMP_U_F32_e64 widened, widened));
defvar received = (V_CNDMASK_B32_e64 narrowed, (V_BFI_B32 (S_MOV_B32 0x200), (V_LSHRREV_B32_e64 13, $x), narrowed),
                                     (V_CMP_U_F32_e64 $x, $x));
def : Pat<(pass_half i32:$x), passed>;
def : Pat<(receive_half f32:$x), received>;

// Where the conversions would flush a denormal, it is scaled as a count of the least half.
let Predicates = [may_flush_halves], AddedComplexity = 1 in {
  defvar scaled = (V_MUL_F32_e64 (S_MOV_B32 0x33800000), (V_CVT_F32_U32_e64 (V_BFE_U32 $x, 0, 10)));
  def : Pat<(pass_half i32:$x),
            (V_CNDMASK_B32_e64 passed, (V_BFI_B32 (S_MOV_B32 0x7fffffff), scaled, (V_LSHLREV_B32_e64 16, $x)),
                               (V_CMP_EQ_U32_e64 0, (V_BFE_U32 $x, 10, 5)))>;
  defvar count = (V_CVT_U32_F32_e64 (V_MUL_F32_e64 (S_MOV_B32 0x4b800000), (V_AND_B32_e64 (S_MOV_B32 0x7fffffff), $x)));
  def : Pat<(receive_half f32:$x),
            (V_CNDMASK_B32_e64 received, (V_BFI_B32 (S_MOV_B32 0x8000), (V_LSHRREV_B32_e64 16, $x), count),
                               (V_CMP_GT_U32_e64 (S_MOV_B32 113), (V_BFE_U32 $x, 23, 8)))>;
}
def : Pat<(f32 (quieted f32:$x)), (V_MUL_F32_e64 (S_MOV_B32 0x3f800000), $x)>;
