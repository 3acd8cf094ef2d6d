// Predicates, integers and floats.

def MOV_P : I<(outs P:$d), (ins P:$a), "mov.pred \t$d, $a">;
def : Pat<(i1 imm:$n), (MOV_P (unchanged $n))>;
def NOT_P : I<(outs P:$d), (ins P:$a), "not.pred \t$d, $a", [(set P:$d, (not P:$a))]>;
foreach logic = [and, or, xor] in
  def !toupper(!cast<string>(logic))#_P
      : I<(outs P:$d), (ins P:$a, P:$b), logic # ".pred \t$d, $a, $b", [(set P:$d, (logic P:$a, P:$b))]>;

def comparison : Printed<"print::comparison">;
foreach k = ints # floats in {
  defvar isFloat = !eq(k.VT.Kind, "float");
  defvar type = k.VT;
  defvar compare = !if(isFloat, fsetcc, setcc);
  defvar literal = !if(isFloat, fpimm, imm);
  def MOV_#k : I<(outs k.R:$d), (ins k.Any:$a), "mov.b" # k.Bits # " \t$d, $a">;
  def : Pat<(type literal:$n), (!cast<Instruction>("MOV_" # k) (unchanged $n))>;
  def SETP_#k : I<(outs P:$d), (ins k.Any:$a, k.Any:$b, comparison:$c), "setp.${c}" # k.Bits # " \t$d, $a, $b",
                  [(set P:$d, (compare (k.VT any:$a), (k.VT any:$b), cond:$c))]>;
  def SELP_#k : I<(outs k.R:$d), (ins P:$c, k.Any:$a, k.Any:$b), "selp." # !if(!eq(k, F32), "f", !if(!eq(k, F64), "f", "b"))
                  # k.Bits # " \t$d, $a, $b, $c", [(set k.VT:$d, (select P:$c, (k.VT any:$a), (k.VT any:$b)))]>;
}

def product : Once<mul>;
def multiply_add : PatFrag<(ops node:$a, node:$b, node:$c), (add (product node:$a, node:$b), node:$c)>;

foreach k = ints in {
  foreach row = [["add.s", "add"], ["sub.s", "sub"], ["mul.lo.s", "mul"], ["mul.hi.s", "mulhs"], ["mul.hi.u", "mulhu"],
                 ["div.s", "sdiv"], ["div.u", "udiv"], ["rem.s", "srem"], ["rem.u", "urem"], ["min.s", "smin"],
                 ["max.s", "smax"], ["min.u", "umin"], ["max.u", "umax"], ["and.b", "and"], ["or.b", "or"], ["xor.b", "xor"]] in
    def !toupper(row[1])#_#k : Binary<row[0] # k.Bits, !cast<SDNode>(row[1]), k>;
  foreach row = [["shl.b", "shl"], ["shr.u", "srl"], ["shr.s", "sra"]] in
    def !toupper(row[1])#_#k : Binary<row[0] # k.Bits, !cast<SDNode>(row[1]), k, I32>;
  foreach row = [["abs.s", "abs"], ["neg.s", "ineg"], ["not.b", "not"]] in
    def !toupper(row[1])#_#k : Unary<row[0] # k.Bits, !cast<SDPatternOperator>(row[1]), k>;
  def MAD_#k : Ternary<"mad.lo.s" # k.Bits, multiply_add, k>;

  defvar SELP = !cast<Instruction>("SELP_" # k);
  def : Pat<(k.VT (zext P:$c)), (SELP $c, 1, 0)>;
  def : Pat<(k.VT (sext P:$c)), (SELP $c, -1, 0)>;
  def : Pat<(k.VT (anyext P:$c)), (SELP $c, -1, 0)>;
  foreach from = ints in {
    defvar name = "cvt.u" # k.Bits # ".u" # from.Bits;
    if !gt(k.Bits, from.Bits) then {
      def ZEXT_#k#from : Unary<name, any_or_zext, k, from>;
      def : Pat<(k.VT (and (anyext from.VT:$a), !sub(!shl(1, from.Bits), 1))), (!cast<Instruction>("ZEXT_" # k # from) $a)>;
      def SEXT_#k#from : Unary<"cvt.s" # k.Bits # ".s" # from.Bits, sext, k, from>;
    } else if !lt(k.Bits, from.Bits) then {
      def TRUNC_#k#from : Unary<name, trunc, k, from>;
    }
  }
  foreach width = !filter(width, [8, 16, 32], !lt(width, k.Bits)) in
    def SEXT#width#_#k : Unary<"cvt.s" # k.Bits # ".s" # width, PatFrag<(ops node:$a), (sext_inreg node:$a, width)>, k>;
}

// Products of values that fit in half the width.
foreach row = [[I32, I16], [I64, I32]] in
  foreach sign = ["s", "u"] in {
    defvar wide = row[0];
    defvar half = ComplexPattern<wide.VT, 1, "select::" # !if(!eq(sign, "s"), "signed", "unsigned") # "_half">;
    defvar mnemonic = "mul.wide." # sign # row[1].Bits;
    def MUL_WIDE_#!toupper(sign)#wide : I<(outs wide.R:$d), (ins row[1].R:$a, row[1].R:$b), mnemonic # " \t$d, $a, $b",
                                          [(set wide.VT:$d, (mul half:$a, half:$b))]>;
  }

// A count has 32 bits, whatever its operand has.
foreach k = [I32, I64] in {
  def POPC_#k : Unary<"popc.b" # k.Bits, ctpop, I32, k>;
  def CLZ_#k : Unary<"clz.b" # k.Bits, any_ctlz, I32, k>;
  def BREV_#k : Unary<"brev.b" # k.Bits, bitreverse, k>;
  def BFE_#k : I<(outs k.R:$d), (ins k.R:$a, i32imm:$start, i32imm:$width), "bfe.u" # k.Bits # " \t$d, $a, $start, $width">;
  defvar mask = ImmLeaf<k.VT, [{ imm > 0 && (imm as u64 + 1).is_power_of_two() }], SDNodeXForm<[{ imm.count_ones().into() }]>>;
  defvar start = ImmLeaf<i32, "(0.." # k.Bits # ").contains(&imm)">;
  def : Pat<(k.VT (and (srl k.VT:$a, start:$start), mask:$width)), (!cast<Instruction>("BFE_" # k) $a, $start, $width)>;
}
def PRMT : I<(outs B32:$d), (ins B32:$a), "prmt.b32 \t$d, $a, 0, 0x123U", [(set i32:$d, (bswap i32:$a))]>;
let Predicates = [HasFunnelShifts] in
  foreach row = [["l", "fshl", "rotl"], ["r", "fshr", "rotr"]] in {
    def SHF_#!toupper(row[0]) : I<(outs B32:$d), (ins B32:$high, B32:$low, B32:$n), "shf." # row[0] # ".wrap.b32 \t$d, $low, $high, $n",
                                  [(set i32:$d, (!cast<SDNode>(row[1]) i32:$high, i32:$low, (i32 any:$n)))]>;
    def : Pat<(!cast<SDNode>(row[2]) i32:$a, (i32 any:$n)), (!cast<Instruction>("SHF_" # !toupper(row[0])) $a, $a, $n)>;
  }

// The legality table knows which of these a processor has. `.rn` also keeps ptxas from fusing.
foreach k = floats in {
  defvar type = "f" # k.Bits;
  defvar whole = !cast<Kind>("I" # k.Bits);
  foreach row = [["add.rn", "fadd"], ["sub.rn", "fsub"], ["mul.rn", "fmul"], ["div.rn", "fdiv"], ["min", "fminnum"],
                 ["max", "fmaxnum"], ["min.NaN", "fminimum"], ["max.NaN", "fmaximum"]] in
    def !toupper(row[1])#_#k : Binary<row[0] # "." # type, !cast<SDNode>(row[1]), k>;
  def FMA_#k : Ternary<"fma.rn." # type, fma, k>;
  foreach row = [["sqrt.rn", "fsqrt"], ["neg", "fneg"], ["abs", "fabs"]] in
    def !toupper(row[1])#_#k : Unary<row[0] # "." # type, !cast<SDNode>(row[1]), k>;
  foreach row = [["m", "ffloor"], ["p", "fceil"], ["z", "ftrunc"], ["n", "froundeven"], ["n", "frint"], ["n", "fnearbyint"]] in
    def !toupper(row[1])#_#k : Unary<"cvt.r" # row[0] # "i." # type # "." # type, !cast<SDNode>(row[1]), k>;
  def COPYSIGN_#k : I<(outs k.R:$d), (ins k.Any:$a, k.Any:$sign), "copysign." # type # " \t$d, $sign, $a",
                      [(set k.VT:$d, (fcopysign (k.VT any:$a), (k.VT any:$sign)))]>;
  def : Pat<(k.VT (bitconvert whole.VT:$a)), (COPY_TO_REGCLASS $a, k.R)>;
  def : Pat<(whole.VT (bitconvert k.VT:$a)), (COPY_TO_REGCLASS $a, k.R)>;

  foreach from = floats in
    if !gt(k.Bits, from.Bits) then
      def CVT_#k#from : Unary<"cvt." # type # ".f" # from.Bits, fpextend, k, from>;
    else if !lt(k.Bits, from.Bits) then
      def CVT_#k#from : Unary<"cvt.rn." # type # ".f" # from.Bits, fpround, k, from>;
  foreach other = ints in
    foreach sign = ["s", "u"] in {
      def CVT_#k#!toupper(sign)#other
          : Unary<"cvt.rn." # type # "." # sign # other.Bits, !cast<SDNode>(sign # "int_to_fp"), k, other>;
      def CVT_#!toupper(sign)#other#k : Unary<"cvt.rzi." # sign # other.Bits # "." # type, ToInteger<sign>, other, k>;
    }
}
def RCP_F32 : I<(outs B32:$d), (ins B32:$a), "rcp.rn.f32 \t$d, $a",
                [(set f32:$d, (fdiv PatLeaf<(fpimm), [{ n.imm() == 1f32.to_bits().into() }]>, f32:$a))]>;
