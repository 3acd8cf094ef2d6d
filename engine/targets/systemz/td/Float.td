// Binary floating point: short, long and extended.

class Format<Class registers, string letter> {
  Class R = registers;
  string Letter = letter;
}
def Short : Format<FP32, "e">;
def Long : Format<FP64, "d">;
def Extended : Format<FP128, "x">;

// A float from the leftmost bits of a doubleword, and back with garbage to its right.
def from_left : TargetNode<SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisVT<1, i64>]>>;
def to_left : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisFP<1>]>>;
// An `f128` from the high and the low half of its bits, and each of them.
def join_pair : TargetNode<SDTypeProfile<1, 2, [SDTCisVT<0, f128>, SDTCisVT<1, i64>, SDTCisVT<2, i64>]>>;
foreach half = [high, low] in {
  def half#"_of_pair" : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, f128>]>>;
  def : Pat<(!cast<SDNode>(half # "_of_pair") f128:$a), (EXTRACT_SUBREG (COPY_TO_REGCLASS $a, GR128), GR64, half)>;
}
def : Pat<(join_pair i64:$a, i64:$b), (REG_SEQUENCE GR128, $a, $b)>;

def LDGR : Unary<"ldgr", FP64, bitconvert, GR64>;
def LGDR : Unary<"lgdr", GR64, bitconvert, FP64>;
def sign_only : PatLeaf<(fpimm), [{ n.imm() & n.ty().mask() == 1 << (n.ty().bits() - 1) }]>;

// These treat the sign alone, so they serve any float in one register.
foreach R = [FP16, FP32, FP64] in {
  defvar width = R.VT.Bits;
  def LCDFR#width : Unary<"lcdfr", R, fneg>;
  def LPDFR#width : Unary<"lpdfr", R, fabs>;
  def LNDFR#width : Unary<"lndfr", R, Then<fabs, fneg>>;
  def CPSDR#width : I<(outs R:$d), (ins R:$a, R:$b), "cpsdr\t$d, $b, $a", [(fcopysign R:$a, R:$b)]>;
  let isReMaterializable = true in
    def ZERO#width : I<(outs R:$d), (ins), !if(!eq(R, FP64), "lzdr", "lzer") # "\t$d", [(set R:$d, positive_zero)]>;
  def : Pat<(R.VT sign_only), (Named<"lcdfr" # width>.Op (Named<"zero" # width>.Op))>;
  if !ne(R, FP64) then {
    def LDGR#width : Unary<"ldgr", R, from_left, GR64>;
    def LGDR#width : Unary<"lgdr", GR64, to_left, R>;
  }
}
def : Pat<(f16 fpimm:$n), (LDGR16 (LLIHH64 (Bits<0, 16> $n)))>;
def : Pat<(f32 fpimm), (LE (LARL pooled), 0, 0)>;
def : Pat<(f64 fpimm), (LD (LARL pooled), 0, 0)>;
let Defs = [CC] in {
  def LCXBR : Unary<"lcxbr", FP128, fneg>;
  def LPXBR : Unary<"lpxbr", FP128, fabs>;
  def LNXBR : Unary<"lnxbr", FP128, Then<fabs, fneg>>;
}
class HalfOf<dag value, SubRegIndex half> { dag Value = (EXTRACT_SUBREG value, FP64, half); }
defvar extendedA = (COPY_TO_REGCLASS $a, FP128);
def : Pat<(fcopysign f128:$a, f128:$b),
          (REG_SEQUENCE FP128, (CPSDR64 HalfOf<extendedA, high>.Value, HalfOf<(COPY_TO_REGCLASS $b, FP128), high>.Value),
                        HalfOf<extendedA, low>.Value)>;

// By the mode that the instructions have for them.
class Rounding<SDNode operation, int mode> {
  SDNode Operation = operation;
  int Mode = mode;
}
defvar roundings = [Rounding<fnearbyint, 0>, Rounding<fround, 1>, Rounding<froundeven, 4>, Rounding<ftrunc, 5>,
                    Rounding<fceil, 6>, Rounding<ffloor, 7>];

multiclass FloatBinary<string mnemonic, Class RC, SDNode operation, bit commutes> {
  let isCommutable = commutes in
    def R : WithRegister<mnemonic # "r", RC, [operation]>;
  if !ne(RC, FP128) then
    defm "" : WithMemory<mnemonic, Indexed12, RC, [operation]>;
}
multiclass FloatUnary<string mnemonic, Class To, SDNode operation, Class From> {
  def R : Unary<mnemonic # "r", To, operation, From>;
  let mayLoad = true in
    if !ne(From, FP128) then
      defm "" : Access<mnemonic, Indexed12, (outs To:$d), (ins), "$d, $p",
                       [(set To:$d, (operation (From.VT (load Indexed12.Match:$p))))]>;
}
def fmsub : PatFrag<(ops node:$a, node:$b, node:$c), (fma node:$a, node:$b, (fneg node:$c))>;

foreach f = [Short, Long, Extended] in {
  defvar RC = f.R;
  defvar l = f.Letter;
  defvar F = !toupper(l);
  let Defs = [CC] in {
    defm "A"#F#"B" : FloatBinary<"a" # l # "b", RC, fadd, true>;
    defm "S"#F#"B" : FloatBinary<"s" # l # "b", RC, fsub, false>;
    def "C"#F#"BR" : Compare<"c" # l # "br", RC, [fcmp_flags], RC, (ops RC:$b)>;
    if !ne(f, Extended) then {
      defm "C"#F#"B" : CompareMemory<"c" # l # "b", Indexed12, RC, [fcmp_flags], load, false>;
      def "LT"#F#"BR" : I<(outs RC:$d), (ins RC:$a), "lt" # l # "br\t$d, $a",
                         [(fcmp_flags RC:$a, positive_zero), (fcmp_flags RC:$a, sign_only)]>;
    }
  }
  defm "M"#F#"B" : FloatBinary<!if(!eq(f, Short), "meeb", "m" # l # "b"), RC, fmul, true>;
  defm "D"#F#"B" : FloatBinary<"d" # l # "b", RC, fdiv, false>;
  defm "SQ"#F#"B" : FloatUnary<"sq" # l # "b", RC, fsqrt, RC>;

  if !ne(f, Extended) then
    let Constraints = "$d = $c" in
      foreach row = [["ma", "fma"], ["ms", "fmsub"]] in {
        defvar operation = !cast<SDPatternOperator>(row[1]);
        def !toupper(row[0])#F#"BR" : I<(outs RC:$d), (ins RC:$c, RC:$a, RC:$b), row[0] # l # "br\t$d, $a, $b",
                                        [(operation RC:$a, RC:$b, RC:$c)]>;
        let mayLoad = true in
          defm !toupper(row[0])#F#"B" : Access<row[0] # l # "b", Indexed12, (outs RC:$d), (ins RC:$c, RC:$a), "$d, $a, $p",
                                               [(operation RC:$a, (load Indexed12.Match:$p), RC:$c)]>;
      }

  def "FI"#F#"BR" : I<(outs RC:$d), (ins RC:$a), "fi" # l # "br\t$d, 0, $a", [(frint RC:$a)]>;
  def "FI"#F#"BRA" : I<(outs RC:$d), (ins plain:$mode, RC:$a), "fi" # l # "bra\t$d, $mode, $a, 4">;
  let Predicates = [HasFloatExtension] in
    foreach rounding = roundings in
      def : Pat<(rounding.Operation RC:$a), (Named<"fi" # l # "bra">.Op rounding.Mode, $a)>;

  foreach G = [GR32, GR64] in {
    defvar i = !if(!eq(G, GR64), "g", "f");
    def !toupper("c" # l # i # "br") : Unary<"c" # l # i # "br", RC, sint_to_fp, G>;
    let Defs = [CC] in
      def !toupper("c" # i # l # "br") : I<(outs G:$d), (ins RC:$a), "c" # i # l # "br\t$d, 5, $a", [(set G:$d, (fp_to_sint RC:$a))]>;
    let Predicates = [HasFloatExtension] in {
      def !toupper("c" # l # "l" # i # "br") : I<(outs RC:$d), (ins G:$a), "c" # l # "l" # i # "br\t$d, 0, $a, 0",
                                                 [(set RC:$d, (uint_to_fp G:$a))]>;
      let Defs = [CC] in
        def !toupper("cl" # i # l # "br") : I<(outs G:$d), (ins RC:$a), "cl" # i # l # "br\t$d, 5, $a, 0",
                                              [(set G:$d, (fp_to_uint RC:$a))]>;
    }
  }
}

defm LDEB : FloatUnary<"ldeb", FP64, fpextend, FP32>;
defm LXEB : FloatUnary<"lxeb", FP128, fpextend, FP32>;
defm LXDB : FloatUnary<"lxdb", FP128, fpextend, FP64>;
def LEDBR : Unary<"ledbr", FP32, fpround, FP64>;
// The result needs only the high register, but must name a pair.
foreach f = [Short, Long] in {
  def "L"#!toupper(f.Letter)#"XBR" : I<(outs FP128:$d), (ins FP128:$a), "l" # f.Letter # "xbr\t$d, $a">;
  def : Pat<(f.R.VT (fpround f128:$a)), (EXTRACT_SUBREG (Named<"l" # f.Letter # "xbr">.Op $a), f.R, high)>;
}

// Exact products in the next wider format.
let Constraints = "$d = $a" in {
  def MDEBR : I<(outs FP64:$d), (ins FP32:$a, FP32:$b), "mdebr\t$d, $b", [(set FP64:$d, (fmul (fpextend FP32:$a), (fpextend FP32:$b)))]>;
  let mayLoad = true in
    defm MDEB : Access<"mdeb", Indexed12, (outs FP64:$d), (ins FP32:$a), "$d, $p",
                       [(set FP64:$d, (fmul (fpextend FP32:$a), (fpextend (f32 (load Indexed12.Match:$p)))))]>;
  def MXDBR : I<(outs FP128:$d), (ins FP128:$a, FP64:$b), "mxdbr\t$d, $b">;
}
def : Pat<(f128 (fmul (fpextend f64:$a), (fpextend f64:$b))), (MXDBR (REG_SEQUENCE FP128, $a, (IMPLICIT_DEF FP64)), $b)>;
