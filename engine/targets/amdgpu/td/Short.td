// 16-bit integers, from VI on, and GFX9's packed pairs. The scalar unit computes in 32 bits.

let ZeroesHigh = true in {
  defm V_ADD_U16 : Commutative<add, Int16>;
  defm V_SUB_U16 : VOP2<sub, "V_SUBREV_U16", Int16>;
  defm V_SUBREV_U16 : VOP2<no_op, "V_SUB_U16", Int16>;
  defm V_MUL_LO_U16 : Commutative<mul, Int16>;
  defm V_LSHLREV_B16 : VOP2<no_op, "", Int16>;
  defm V_LSHRREV_B16 : VOP2<no_op, "", Int16>;
  defm V_ASHRREV_I16 : VOP2<no_op, "", Int16>;
  let Predicates = [before_gfx9] in
  def V_MAD_U16 : Ternary<Chain<mul, add>, Int16>;
  let Predicates = [from_gfx9] in
  def V_MAD_LEGACY_U16 : Ternary<Chain<mul, add>, Int16>;
}
defm I16 : Extrema<Int16, smin, smax, [from_gfx9]>;
defm U16 : Extrema<Int16, umin, umax, [from_gfx9]>;
def : VectorPat<(abs i16:$x), (V_MAX_I16_e64 $x, (V_SUB_U16_e64 0, $x))>;
def : Pat<(i16 (median_s i16:$x, i16:$y, i16:$z)), (V_MED3_I16 $x, $y, $z)>;
def : Pat<(i16 (median_u i16:$x, i16:$y, i16:$z)), (V_MED3_U16 $x, $y, $z)>;

defvar signedX = (S_SEXT_I32_I16 $x);
defvar signedY = (S_SEXT_I32_I16 $y);
defvar unsignedX = (S_AND_B32 $x, 0xffff);
defvar unsignedY = (S_AND_B32 $y, 0xffff);

def : ScalarPat<(i32 (sext i16:$x)), signedX>;
def : ScalarPat<(i32 (zext i16:$x)), unsignedX>;
def : VectorPat<(i32 (sext i16:$x)), (V_BFE_I32 $x, 0, 16)>;
def : VectorPat<(i32 (zext i16:$x)), (V_AND_B32_e64 (S_MOV_B32 0xffff), $x)>;
def : ScalarPat<(sext_inreg i16:$x, node:$width), (S_BFE_I32 $x, (field_width $width))>;
def : ScalarPat<(sext_inreg i16:$x, i8), (S_SEXT_I32_I8 $x)>;
def : VectorPat<(sext_inreg i16:$x, node:$width), (V_BFE_I32 $x, 0, $width)>;

def : ScalarPat<(add i16:$x, i16:$y), (S_ADD_I32 $x, $y)>;
def : ScalarPat<(sub i16:$x, i16:$y), (S_SUB_I32 $x, $y)>;
def : ScalarPat<(mul i16:$x, i16:$y), (S_MUL_I32 $x, $y)>;
def : ScalarPat<(smin i16:$x, i16:$y), (S_MIN_I32 signedX, signedY)>;
def : ScalarPat<(smax i16:$x, i16:$y), (S_MAX_I32 signedX, signedY)>;
def : ScalarPat<(umin i16:$x, i16:$y), (S_MIN_U32 unsignedX, unsignedY)>;
def : ScalarPat<(umax i16:$x, i16:$y), (S_MAX_U32 unsignedX, unsignedY)>;
def : ScalarPat<(abs i16:$x), (S_ABS_I32 signedX)>;

foreach op = ["AND", "OR", "XOR"] in {
  defvar source = (!cast<SDNode>(!tolower(op)) i16:$x, i16:$y);
  def : ScalarPat<source, (!cast<Instruction>("S_" # op # "_B32") $x, $y)>;
  def : VectorPat<source, (!cast<Instruction>("V_" # op # "_B32_e64") $x, $y)>;
}

// A shift reads only the low bits of its amount.
foreach amount = [i16, i32] in {
  def : ScalarPat<(shl i16:$x, amount:$y), (S_LSHL_B32 $x, $y)>;
  def : ScalarPat<(srl i16:$x, amount:$y), (S_LSHR_B32 unsignedX, $y)>;
  def : ScalarPat<(sra i16:$x, amount:$y), (S_ASHR_I32 signedX, $y)>;
  def : VectorPat<(shl i16:$x, amount:$y), (V_LSHLREV_B16_e64 $y, $x)>;
  def : VectorPat<(srl i16:$x, amount:$y), (V_LSHRREV_B16_e64 $y, $x)>;
  def : VectorPat<(sra i16:$x, amount:$y), (V_ASHRREV_I16_e64 $y, $x)>;
}

// Pairs

def V_PK_ADD_U16 : LongBinary<add, Shorts>;
def V_PK_SUB_I16 : LongBinary<sub, Shorts>;
def V_PK_MUL_LO_U16 : LongBinary<mul, Shorts>;
def V_PK_MAD_U16 : Ternary<Chain<mul, add>, Shorts>;
def V_PK_MIN_I16 : LongBinary<smin, Shorts>;
def V_PK_MAX_I16 : LongBinary<smax, Shorts>;
def V_PK_MIN_U16 : LongBinary<umin, Shorts>;
def V_PK_MAX_U16 : LongBinary<umax, Shorts>;
def V_PK_LSHLREV_B16 : LongBinary<Reversed<shl>, Shorts>;
def V_PK_LSHRREV_B16 : LongBinary<Reversed<srl>, Shorts>;
def V_PK_ASHRREV_I16 : LongBinary<Reversed<sra>, Shorts>;
def V_PK_ADD_F16 : LongBinary<fadd, Halves>;
def V_PK_MUL_F16 : LongBinary<fmul, Halves>;
def V_PK_MIN_F16 : LongBinary<fminnum, Halves>;
def V_PK_MAX_F16 : LongBinary<fmaxnum, Halves>;
def V_PK_FMA_F16 : Ternary<fma, Halves>;

let Defs = []<Register> in
def S_PACK_LL_B32_B16 : SOP2<SReg_32, SSrc_32, SSrc_32>;

def packed_constant : SDNodeXForm<[{ select::packed_constant(n) }]>;

foreach types = [[v2i16, i16], [v2f16, f16]] in {
  defvar pair = types[0];
  defvar lane = types[1];
  def : Pat<(pair vimm:$x), (S_MOV_B32 (packed_constant $x))>;
  def : Pat<(pair (build_vector lane:$x, (lane undef))), (lane $x)>;
  def : ScalarPat<(pair (build_vector lane:$x, lane:$y)), (S_PACK_LL_B32_B16 $x, $y)>;
  def : VectorPat<(pair (build_vector lane:$x, lane:$y)), (V_PERM_B32 $y, $x, (S_MOV_B32 0x5040100))>;
  def : VectorPat<(pair (build_vector (lane (extractelt pair:$x, 1)), (lane (extractelt pair:$y, 1)))),
                  (V_PERM_B32 $y, $x, (S_MOV_B32 0x7060302))>;
  def : VectorPat<(pair (build_vector (lane (extractelt pair:$x, 1)), lane:$y)), (V_ALIGNBIT_B32 $y, $x, 16)>;
  def : VectorPat<(pair (build_vector lane:$x, (lane (extractelt pair:$y, 1)))), (V_BFI_B32 (S_MOV_B32 0xffff), $x, $y)>;
  def : ScalarPat<(lane (extractelt pair:$x, 1)), (S_LSHR_B32 $x, 16)>;
  def : VectorPat<(lane (extractelt pair:$x, 1)), (V_LSHRREV_B32_e64 16, $x)>;
}
