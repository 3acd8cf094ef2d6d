// The vector unit's integer instructions. Selection uses the 64-bit encodings; those that fit the 32-bit ones shrink
// after allocation. Each instruction then gets one more operand, with its modifiers.

class VOP<dag results, dag inputs, string asm> : GCNInst<results, inputs, asm> {
  let VALU = true;
  let RootTest = [{ n.is_divergent() }];
}

// The encodings of an operation. `commuted` names the one that takes its sources in the other order.
multiclass Encodings<dag results, dag inputs, string operands, list<dag> pattern = [], string commuted = "",
                     string mnemonic = !tolower(NAME)> {
  def _e32 : VOP<results, inputs, mnemonic # "_e32 " # operands>;
  def _sdwa : VOP<results, inputs, mnemonic # "_sdwa " # operands>;
  def _e64 : VOP<results, inputs, mnemonic # "_e64 " # operands> {
    let Pattern = pattern;
    let Short = NAME # "_e32";
    let Subdword = NAME # "_sdwa";
    let Commuted = !if(!empty(commuted), "", commuted # "_e64");
  }
}

// A type, with the registers and the source operand for it.
class Format<ValueType type, RegisterClass registers, Source source> {
  ValueType Type = type;
  RegisterClass Registers = registers;
  Source Operand = source;
}
def Int32 : Format<i32, VReg_32, B32>;
def Int64 : Format<i64, VReg_64, B64>;
def Int16 : Format<i16, VReg_32, I16>;
def Single : Format<f32, VReg_32, F32>;
def Double : Format<f64, VReg_64, F64>;
def Half : Format<f16, VReg_32, F16>;
def Shorts : Format<v2i16, VReg_32, V2I16>;
def Halves : Format<v2f16, VReg_32, V2F16>;

// Stands where an instruction has patterns of its own, or none.
def no_op : SDPatternOperator;
class Optional<SDPatternOperator op, dag pattern> { list<dag> List = !if(!eq(op, no_op), []<dag>, [pattern]); }

multiclass VOP1<SDPatternOperator op, Format to = Int32, Format from = to> {
  defm "" : Encodings<(outs to.Registers:$dst), (ins from.Operand:$x), "$dst, $x",
                      Optional<op, (set to.Type:$dst, (op from.Type:$x))>.List>;
}
multiclass VOP2<SDPatternOperator op, string commuted, Format f = Int32, Format second = f, string mnemonic = !tolower(NAME)> {
  defm "" : Encodings<(outs f.Registers:$dst), (ins f.Operand:$x, second.Operand:$y), "$dst, $x, $y",
                      Optional<op, (set f.Type:$dst, (op f.Type:$x, second.Type:$y))>.List, commuted, mnemonic>;
}
multiclass Commutative<SDPatternOperator op, Format f = Int32> { defm "" : VOP2<op, NAME, f>; }
multiclass Compare<Format f, string swapped> {
  defm "" : Encodings<(outs LaneMask:$dst), (ins f.Operand:$x, f.Operand:$y), "$dst, $x, $y", [], swapped>;
}

// These have the 64-bit encoding alone.
class VOP3<RegisterClass result, dag inputs, string operands, list<dag> pattern = [], string mnemonic = !tolower(NAME)>
    : VOP<(outs result:$dst), inputs, mnemonic # " $dst, " # operands> {
  let Pattern = pattern;
}
class LongBinary<SDPatternOperator op, Format f = Int32, Format second = f>
    : VOP3<f.Registers, (ins f.Operand:$x, second.Operand:$y), "$x, $y",
           Optional<op, (set f.Type:$dst, (op f.Type:$x, second.Type:$y))>.List>;
class Ternary<SDPatternOperator op, Format f = Int32>
    : VOP3<f.Registers, (ins f.Operand:$x, f.Operand:$y, f.Operand:$z), "$x, $y, $z",
           Optional<op, (set f.Type:$dst, (op f.Type:$x, f.Type:$y, f.Type:$z))>.List>;
class Chain<SDPatternOperator inner, SDPatternOperator outer>
    : PatFrag<(ops node:$x, node:$y, node:$z), (outer (OnceInVector<inner> node:$x, node:$y), node:$z)>;

// VI took the short encoding from these.
multiclass ShortBeforeVI<SDPatternOperator op, Format f = Int32> {
  let Predicates = [before_vi] in
  defm "" : VOP2<op, "", f, Int32>;
  let Predicates = [from_vi], AsmString = !tolower(NAME) # " $dst, $x, $y" in
  def _LONG : LongBinary<op, f, Int32>;
}

// Moves

let isReMaterializable = true in
def V_MOV_B32 : VOP<(outs VReg_32:$dst), (ins B32:$x), "v_mov_b32_e32 $dst, $x">;

// Spilled scalar registers lie in the lanes of vector ones.
def V_WRITELANE_B32 : GCNInst<(outs VReg_32:$dst), (ins SReg_32:$x, i32imm:$lane), "v_writelane_b32 $dst, $x, $lane">;
def V_READLANE_B32 : GCNInst<(outs SReg_32:$dst), (ins VReg_32:$x, i32imm:$lane), "v_readlane_b32 $dst, $x, $lane">;

// The value of the first active lane.
def first_lane : TargetNode<SDTIntUnaryOp>;
def V_READFIRSTLANE_B32 : GCNInst<(outs SReg_32:$dst), (ins VReg_32:$x), "v_readfirstlane_b32 $dst, $x"> {
  let Pattern = [(set i32:$dst, (first_lane i32:$x))];
}
def : Pat<(i32 (UnaryFrag<first_lane, [{ !n.arg(0).is_divergent() }]> i32:$x)), (i32 $x)> { let AddedComplexity = 1; }

// Sums. Each generation spells those with a carry anew.

multiclass Carrying<string first, string later> {
  defvar results = (outs VReg_32:$dst, LaneMask:$carry);
  foreach names = [["ADD", "ADD"], ["SUB", "SUBREV"], ["SUBREV", "SUB"]] in
    defm "V_" # names[0] # "_" # NAME : Encodings<results, (ins B32:$x, B32:$y), "$dst, $carry, $x, $y", [],
                                                  "V_" # names[1] # "_" # NAME, "v_" # !tolower(names[0]) # first>;
  foreach names = [["ADDC", "ADDC"], ["SUBB", "SUBBREV"], ["SUBBREV", "SUBB"]] in
    defm "V_" # names[0] # "_" # NAME : Encodings<results, (ins B32:$x, B32:$y, LaneMask:$incoming),
                                                  "$dst, $carry, $x, $y, $incoming", [], "V_" # names[1] # "_" # NAME,
                                                  "v_" # !tolower(names[0]) # later>;
}
defm SI : Carrying<"_i32", "_u32">;
defm VI : Carrying<"_u32", "_u32">;
defm CO : Carrying<"_co_u32", "_co_u32">;
defm V_ADD_U32 : Commutative<no_op>;
defm V_SUB_U32 : VOP2<no_op, "V_SUBREV_U32">;
defm V_SUBREV_U32 : VOP2<no_op, "V_SUB_U32">;

let isPseudo = true in {
  def V_ADD_U64 : LongBinary<add, Int64>;
  def V_SUB_U64 : LongBinary<sub, Int64>;
}

// Minima and maxima

def median_s : TargetNode<SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def median_u : TargetNode<median_s.TypeProfile>;

multiclass Extrema<Format f, SDNode min, SDNode max, list<Predicate> ternary> {
  let ZeroesHigh = !eq(f.Type.Bits, 16) in {
    defm V_MIN_#NAME : Commutative<min, f>;
    defm V_MAX_#NAME : Commutative<max, f>;
  }
  let Predicates = ternary in {
    def V_MIN3_#NAME : Ternary<Chain<min, min>, f>;
    def V_MAX3_#NAME : Ternary<Chain<max, max>, f>;
    def V_MED3_#NAME : Ternary<no_op, f>;
    defvar Median = !cast<Instruction>("V_MED3_" # NAME);
    defvar ordered = "select::are_ordered_bounds(n)";
    def : VectorPat<(f.Type (BinaryFrag<min, ordered> (OnceInVector<max> f.Type:$x, f.Type:$low), f.Type:$high)),
                    (Median $x, $low, $high)>;
    def : VectorPat<(f.Type (BinaryFrag<max, ordered> (OnceInVector<min> f.Type:$x, f.Type:$high), f.Type:$low)),
                    (Median $x, $low, $high)>;
  }
}
defm I32 : Extrema<Int32, smin, smax, []>;
defm U32 : Extrema<Int32, umin, umax, []>;
def : Pat<(i32 (median_s i32:$x, i32:$y, i32:$z)), (V_MED3_I32 $x, $y, $z)>;
def : Pat<(i32 (median_u i32:$x, i32:$y, i32:$z)), (V_MED3_U32 $x, $y, $z)>;

multiclass Sums<string suffix, list<Predicate> predicates> {
  defvar Add = !cast<Instruction>("V_ADD_" # suffix # "_e64");
  defvar Sub = !cast<Instruction>("V_SUB_" # suffix # "_e64");
  let Predicates = predicates in {
    def : VectorPat<(add i32:$x, i32:$y), (Add $x, $y)>;
    def : VectorPat<(sub i32:$x, i32:$y), (Sub $x, $y)>;
    def : VectorPat<(abs i32:$x), (V_MAX_I32_e64 $x, (Sub 0, $x))>;
  }
}

defm : Sums<"SI", [before_vi]>;
defm : Sums<"VI", [from_vi, before_gfx9]>;
defm : Sums<"U32", [from_gfx9]>;

// Products. Those of 24-bit factors are four times as fast.

def V_MUL_LO_U32 : LongBinary<mul>;
def V_MUL_HI_U32 : LongBinary<mulhu>;
def V_MUL_HI_I32 : LongBinary<mulhs>;

multiclass Products<string sign, SDNode high, ComplexPattern factor> {
  defm V_MUL_#NAME : Commutative<no_op>;
  defm V_MUL_HI_#NAME : Commutative<no_op>;
  def V_MAD_#NAME : Ternary<no_op>;
  def : VectorPat<(mul (factor $x), (factor $y)), (!cast<Instruction>("V_MUL_" # NAME # "_e64") $x, $y)>;
  def : VectorPat<(high (factor $x), (factor $y)), (!cast<Instruction>("V_MUL_HI_" # NAME # "_e64") $x, $y)>;
  def : VectorPat<(add (OnceInVector<mul> (factor $x), (factor $y)), i32:$z), (!cast<Instruction>("V_MAD_" # NAME) $x, $y, $z)>;

  def V_MAD_WIDE_#NAME : VOP<(outs VReg_64:$dst, LaneMask:$carry), (ins B32:$x, B32:$y, B64:$z),
                             "v_mad_" # sign # "64_" # sign # "32 $dst, $carry, $x, $y, $z">;
  defvar Wide = !cast<Instruction>("V_MAD_WIDE_" # NAME);
  defvar product = (i64 (build_pair (Once<mul> i32:$x, i32:$y), (Once<high> i32:$x, i32:$y)));
  let Predicates = [from_ci] in {
    def : VectorPat<product, (Wide $x, $y, 0)>;
    def : VectorPat<(add product, i64:$z), (Wide $x, $y, $z)>;
  }
}
defm U32_U24 : Products<"u", mulhu, ComplexPattern<i32, 1, "select::unsigned_factor", 4>>;
defm I32_I24 : Products<"i", mulhs, ComplexPattern<i32, 1, "select::signed_factor", 3>>;

// Bits

defm V_AND_B32 : Commutative<and>;
defm V_OR_B32 : Commutative<or>;
defm V_XOR_B32 : Commutative<xor>;
defm V_NOT_B32 : VOP1<not>;
defm V_BFREV_B32 : VOP1<bitreverse>;

class Reversed<SDPatternOperator op> : PatFrag<(ops node:$x, node:$y), (op node:$y, node:$x)>;

multiclass VectorShift<SDPatternOperator op, string sign> {
  let Retired = true in
  defm _#sign#"32" : VOP2<no_op, NAME # "REV_" # sign # "32">;
  defm REV_#sign#"32" : VOP2<Reversed<op>, NAME # "_" # sign # "32">;
  let Predicates = [before_vi] in
  def _#sign#"64" : LongBinary<op, Int64, Int32>;
  let Predicates = [from_vi] in
  def REV_#sign#"64" : VOP3<VReg_64, (ins B32:$x, B64:$y), "$x, $y", [(set i64:$dst, (op i64:$y, i32:$x))]>;
}
defm V_LSHL : VectorShift<shl, "B">;
defm V_LSHR : VectorShift<srl, "B">;
defm V_ASHR : VectorShift<sra, "I">;
def V_ALIGNBIT_B32 : Ternary<fshr>;

def V_BFE_U32 : Ternary<no_op>;
def V_BFE_I32 : Ternary<no_op>;
def : VectorPat<(sext_inreg i32:$x, node:$width), (V_BFE_I32 $x, 0, $width)>;
foreach source = unsignedFields in
  def : VectorPat<source, (V_BFE_U32 $x, $offset, $width)>;
foreach source = signedFields in
  def : VectorPat<source, (V_BFE_I32 $x, $offset, $width)>;

def low_bits : PatFrags<(ops node:$width), [(add (shl 1, node:$width), -1), (not (shl -1, node:$width))]>;
def : VectorPat<(and i32:$x, (low_bits i32:$width)), (V_BFE_U32 $x, 0, $width)>;
def : VectorPat<(and (Once<srl> i32:$x, i32:$offset), (low_bits i32:$width)), (V_BFE_U32 $x, $offset, $width)>;

// Takes the bits of its second source where the first has ones, and the others from the third.
def V_BFI_B32 : Ternary<PatFrags<(ops node:$mask, node:$x, node:$y), [
  (or (and node:$mask, node:$x), (and (not node:$mask), node:$y)),
  (xor (Once<and> (xor node:$x, node:$y), node:$mask), node:$y),
]>>;
def complementary_or : BinaryFrag<or, [{ select::have_complementary_masks(n) }]>;
def : VectorPat<(complementary_or (Once<and> i32:$x, (i32 imm:$mask)), (Once<and> i32:$y, imm)),
                (V_BFI_B32 (S_MOV_B32 $mask), $x, $y)>;

def V_PERM_B32 : Ternary<no_op>;
let Predicates = [from_vi] in
def : VectorPat<(bswap i32:$x), (V_PERM_B32 0, $x, (S_MOV_B32 0x10203))>;
let Predicates = [before_vi] in
def : VectorPat<(bswap i32:$x), (V_BFI_B32 (S_MOV_B32 0xff00ff), (V_ALIGNBIT_B32 $x, $x, 24), (V_ALIGNBIT_B32 $x, $x, 8))>;

defm V_FFBH_U32 : VOP1<ctlz_zero_undef>;
defm V_FFBL_B32 : VOP1<cttz_zero_undef>;
def : VectorPat<(i32 (ctlz i32:$x)), (V_MIN_U32_e64 32, (V_FFBH_U32_e64 $x))>;
def : VectorPat<(i32 (cttz i32:$x)), (V_MIN_U32_e64 32, (V_FFBL_B32_e64 $x))>;

// All ones, which a search gives for zero, stay the greatest.
foreach search = [["ctlz", "V_FFBH_U32_e64", "sub1", "sub0"], ["cttz", "V_FFBL_B32_e64", "sub0", "sub1"]] in {
  defvar Search = !cast<Instruction>(search[1]);
  defvar first = (Search (EXTRACT_SUBREG $x, VReg_32, !cast<SubRegIndex>(search[2])));
  defvar second = (V_OR_B32_e64 32, (Search (EXTRACT_SUBREG $x, VReg_32, !cast<SubRegIndex>(search[3]))));
  def : VectorPat<(i32 (!cast<SDNode>(search[0] # "_zero_undef") i64:$x)), (V_MIN_U32_e64 first, second)>;
  def : VectorPat<(i32 (!cast<SDNode>(search[0]) i64:$x)), (V_MIN3_U32 first, second, 64)>;
}

// The count adds to its second source. A 64-bit operand gives 32 bits as well.
defm V_BCNT_U32_B32 : ShortBeforeVI<PatFrag<(ops node:$x, node:$y), (add (i32 (ctpop node:$x)), node:$y)>>;
foreach Count = [V_BCNT_U32_B32_e64, V_BCNT_U32_B32_LONG] in
  let Predicates = Count.Predicates in {
    def : VectorPat<(i32 (ctpop i32:$x)), (Count $x, 0)>;
    def : VectorPat<(i32 (ctpop i64:$x)),
                    (Count (EXTRACT_SUBREG $x, VReg_32, sub1), (Count (EXTRACT_SUBREG $x, VReg_32, sub0), 0))>;
  }

// These count the bits for the lanes below each lane's own, in one half of a mask, and add their second source.
foreach half = ["lo", "hi"] in {
  def count_below_#half : TargetNode<SDTIntBinOp>;
  defm V_MBCNT_#!toupper(half)#_U32_B32 : ShortBeforeVI<!cast<SDNode>("count_below_" # half)>;
}

let Predicates = [from_gfx9] in {
  def V_ADD3_U32 : Ternary<Chain<add, add>>;
  def V_OR3_B32 : Ternary<Chain<or, or>>;
  def V_AND_OR_B32 : Ternary<Chain<and, or>>;
  def V_XAD_U32 : Ternary<Chain<xor, add>>;
  def V_LSHL_ADD_U32 : Ternary<Chain<shl, add>>;
  def V_ADD_LSHL_U32 : Ternary<Chain<add, shl>>;
  let AddedComplexity = 1 in
  def V_LSHL_OR_B32 : Ternary<Chain<shl, or>>;
}

// Compares

defm V_CNDMASK_B32 : Encodings<(outs VReg_32:$dst), (ins B32:$x, B32:$y, LaneMask:$mask), "$dst, $x, $y, $mask">;
foreach type = [i32, i16] in
  def : VectorPat<(select i1:$mask, type:$y, type:$x), (V_CNDMASK_B32_e64 $x, $y, $mask)>;

foreach c = comparisons in
  foreach f = [Int16, Int32, Int64] in {
    defvar name = "V_CMP_" # !toupper(c.Vector) # f.Type.Bits;
    defm name : Compare<f, "V_CMP_" # !toupper(c.Swapped) # f.Type.Bits>;
    // The scalar unit cannot order 64 bits, so uniform ones come here too.
    def : Pat<(i1 (setcc f.Type:$x, f.Type:$y, c.Cond)), (!cast<Instruction>(name # "_e64") $x, $y)> {
      let RootTest = !if(!eq(f, Int64), "", "n.is_divergent()");
    }
  }
