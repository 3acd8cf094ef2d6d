// NEON arithmetic. `Lanes.td` has what moves lanes about.

// A way to see a register: `v0.4s`, or `d0` for a single lane.
class Shape<ValueType type, ValueType ints, string letter> {
  defvar isShort = !eq(!mul(type.Bits, type.Lanes), 64);
  ValueType VT = type;
  ValueType IntVT = ints;
  int Bits = type.Bits;
  string Letter = letter;
  bit IsSingle = !eq(type.Lanes, 1);
  RegisterClass R = !if(isShort, D, Q);
  DAGOperand V = !if(IsSingle, !cast<DAGOperand>("D"), !cast<DAGOperand>(!if(isShort, "VD", "VQ")));
  string T = !if(IsSingle, "", "." # type.Lanes # letter);
  // The type that holds a lane.
  ValueType Scalar = !if(!eq(type.Kind, "int"), !if(!eq(Bits, 64), i64, i32), !cast<ValueType>("f" # Bits));
  list<Predicate> Needs = !if(!and(!eq(type.Kind, "float"), !eq(Bits, 16)), [HasFullFP16], []<Predicate>);
}
class IntShape<ValueType type, string letter> : Shape<type, type, letter>;
def _8B : IntShape<v8i8, "b">;
def _16B : IntShape<v16i8, "b">;
def _4H : IntShape<v4i16, "h">;
def _8H : IntShape<v8i16, "h">;
def _2S : IntShape<v2i32, "s">;
def _4S : IntShape<v4i32, "s">;
def _1D : IntShape<v1i64, "d">;
def _2D : IntShape<v2i64, "d">;
def _F4H : Shape<v4f16, v4i16, "h">;
def _F8H : Shape<v8f16, v8i16, "h">;
def _F2S : Shape<v2f32, v2i32, "s">;
def _F4S : Shape<v4f32, v4i32, "s">;
def _F1D : Shape<v1f64, v1i64, "d">;
def _F2D : Shape<v2f64, v2i64, "d">;

defvar narrowShapes = [_8B, _16B, _4H, _8H, _2S, _4S];
defvar intShapes = narrowShapes # [_1D, _2D];
defvar floatShapes = [_F4H, _F8H, _F2S, _F4S, _F1D, _F2D];

class VectorUnary<string mnemonic, Shape to, Shape from = to, string more = "", dag inputs = (ins)>
    : I<(outs to.V:$d), !con((ins from.V:$a), inputs), mnemonic # "\t$d" # to.T # ", $a" # from.T # more>;
class VectorBinary<string mnemonic, Shape to, Shape left = to, Shape right = left>
    : VectorUnary<mnemonic, to, left, ", $b" # right.T, (ins right.V:$b)>;
class Accumulating<string mnemonic, Shape to, Shape from = to, string more = ", $b" # from.T, dag inputs = (ins from.V:$b)>
    : I<(outs to.V:$d), !con((ins to.V:$old, from.V:$a), inputs), mnemonic # "\t$d" # to.T # ", $a" # from.T # more> {
  let Constraints = "$d = $old";
}

multiclass Unaries<string mnemonic, SDPatternOperator node, list<Shape> shapes> {
  foreach s = shapes in
    let Predicates = s.Needs, Pattern = [(set s.VT:$d, (node s.VT:$a))] in
      def NAME#s : VectorUnary<mnemonic, s>;
}
multiclass Binaries<string mnemonic, SDPatternOperator node, list<Shape> shapes> {
  foreach s = shapes in
    let Predicates = s.Needs, Pattern = [(set s.VT:$d, (node s.VT:$a, s.VT:$b))] in
      def NAME#s : VectorBinary<mnemonic, s>;
}
class OpFor<string name, Shape s> { Instruction Op = !cast<Instruction>(name # s); }
class BytesOf<string name, Shape s> : OpFor<name, !if(!eq(s.R, D), _8B, _16B)>;

// Constants

def repeated : SDNodeXForm<[{ select::repeated_word(n).unwrap_or(0) as i64 }]>;
def zeros : PatLeaf<(vimm), [{ n.splat_bits().is_some_and(|bits| bits == 0 || n.ty().is_float() && bits == 1 << (n.ty().bits() - 1)) }]>;
def splat_count : PatLeaf<(vimm), [{ n.splat_bits().is_some_and(|count| (1..n.ty().bits().into()).contains(&count)) }]> {
  let OperandTransform = SDNodeXForm<[{ n.splat_bits().unwrap_or(0) as i64 }]>;
}

foreach s = intShapes # floatShapes in {
  let RootTest = [{ select::repeated_word(n).is_some_and(|word| immediate::vector(word).is_some()) }],
      AddedComplexity = 2 in
    def : Pat<(s.VT vimm:$n), (!cast<Instruction>("MOVI" # s.R) (repeated $n))>;
  def : Pat<(s.VT vimm), (!cast<Instruction>("LDR" # s.R) (ADRP pooled), pooled, 0)>;
}

// Bits

foreach s = [_8B, _16B] in {
  foreach mnemonic = ["and", "orr", "eor", "bic", "orn"] in
    def !toupper(mnemonic)#s : VectorBinary<mnemonic, s>;
  def MVN#s : VectorUnary<"mvn", s>;
  def MOV#s : VectorUnary<"mov", s>;
  // Becomes `bsl`, `bit` or `bif`, depending on the input whose register the result gets.
  def SELECT#s : I<(outs s.V:$d), (ins s.V:$mask, s.V:$a, s.V:$b), "">;
  foreach mnemonic = ["bsl", "bit", "bif"] in
    def !toupper(mnemonic)#s : Accumulating<mnemonic, s>;
}
// Sets or clears a shifted byte in each lane.
let Constraints = "$d = $old" in
  foreach R = [D, Q] in
    foreach mnemonic = ["orr", "bic"] in
      def !toupper(mnemonic)#I#R : I<(outs RegisterOperand<R, "print::shifted_byte">:$d), (ins R:$old, i64imm:$n), mnemonic # "\t$d">;
def set_byte : PatLeaf<(vimm), [{ select::repeated_word(n).and_then(immediate::shifted_byte).is_some() }]>;
def clear_byte : PatLeaf<(vimm), [{ select::repeated_word(n).and_then(|word| immediate::shifted_byte(!word)).is_some() }]>;
def cleared : SDNodeXForm<[{ !select::repeated_word(n).unwrap_or(0) as i64 }]>;

foreach s = intShapes in {
  defvar vt = s.VT;
  foreach row = [["and", "AND"], ["or", "ORR"], ["xor", "EOR"]] in
    def : Pat<(!cast<SDNode>(row[0]) vt:$a, vt:$b), (BytesOf<row[1], s>.Op $a, $b)>;
  def : Pat<(and vt:$a, (not vt:$b)), (BytesOf<"BIC", s>.Op $a, $b)>;
  def : Pat<(or vt:$a, (not vt:$b)), (BytesOf<"ORN", s>.Op $a, $b)>;
  def : Pat<(not vt:$a), (BytesOf<"MVN", s>.Op $a)>;
  def : Pat<(or vt:$a, set_byte:$n), (!cast<Instruction>("ORRI" # s.R) $a, (repeated $n))>;
  def : Pat<(and vt:$a, clear_byte:$n), (!cast<Instruction>("BICI" # s.R) $a, (cleared $n))>;
  def : Pat<(or (and vt:$mask, vt:$a), (and (not vt:$mask), vt:$b)), (BytesOf<"SELECT", s>.Op $mask, $a, $b)>;
  def : Pat<(xor (and (xor vt:$a, vt:$b), vt:$mask), vt:$b), (BytesOf<"SELECT", s>.Op $mask, $a, $b)>;
}
foreach s = intShapes # floatShapes in
  def : Pat<(vselect s.IntVT:$mask, s.VT:$a, s.VT:$b), (BytesOf<"SELECT", s>.Op $mask, $a, $b)>;

defm CNT : Unaries<"cnt", ctpop, [_8B, _16B]>;
defm RBIT : Unaries<"rbit", bitreverse, [_8B, _16B]>;
defm CLZ : Unaries<"clz", any_ctlz, narrowShapes>;

// Integers

foreach row = [["add", "add"], ["sub", "sub"], ["sqadd", "saddsat"], ["uqadd", "uaddsat"], ["sqsub", "ssubsat"],
               ["uqsub", "usubsat"]] in
  defm !toupper(row[0]) : Binaries<row[0], !cast<SDNode>(row[1]), intShapes>;
foreach row = [["mul", "mul"], ["smin", "smin"], ["smax", "smax"], ["umin", "umin"], ["umax", "umax"], ["sabd", "abds"],
               ["uabd", "abdu"], ["shadd", "avgfloors"], ["uhadd", "avgflooru"], ["srhadd", "avgceils"],
               ["urhadd", "avgceilu"]] in
  defm !toupper(row[0]) : Binaries<row[0], !cast<SDNode>(row[1]), narrowShapes>;
defm ABS : Unaries<"abs", abs, intShapes>;
defm NEG : Unaries<"neg", ineg, intShapes>;

foreach s = narrowShapes in {
  defvar vt = s.VT;
  let Pattern = [(set vt:$d, (add vt:$old, (product vt:$a, vt:$b)))] in
    def MLA#s : Accumulating<"mla", s>;
  let Pattern = [(set vt:$d, (sub vt:$old, (product vt:$a, vt:$b)))] in
    def MLS#s : Accumulating<"mls", s>;
  foreach sign = ["s", "u"] in
    let Pattern = [(set vt:$d, (add vt:$old, (!cast<SDNode>("abd" # sign) vt:$a, vt:$b)))] in
      def !toupper(sign)#ABA#s : Accumulating<sign # "aba", s>;
}

// Doubles the product, rounds, and adds its upper half to the first operand or subtracts it, with saturation.
def SDTAccumulate : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
multiclass RoundingDoubling<string mnemonic> {
  defvar node = !cast<SDNode>(mnemonic);
  let Predicates = [HasRDM] in {
    foreach s = [_4H, _8H, _2S, _4S] in
      let Pattern = [(set s.VT:$d, (node s.VT:$old, s.VT:$a, s.VT:$b))] in
        def NAME#s : Accumulating<mnemonic, s>;
    let Constraints = "$d = $old" in
      def S : I<(outs S:$d), (ins S:$old, S:$a, S:$b), mnemonic # "\t$d, $a, $b">;
    def : Pat<(node i32:$old, i32:$a, i32:$b),
              (FMOV_WS (!cast<Instruction>(NAME # "S") (FMOV_SW $old), (FMOV_SW $a), (FMOV_SW $b)))>;
  }
}
foreach mnemonic = ["sqrdmlah", "sqrdmlsh"] in {
  def !strconcat(mnemonic, "") : TargetNode<SDTAccumulate>;
  defm !toupper(mnemonic) : RoundingDoubling<mnemonic>;
}

foreach s = intShapes in {
  defvar vt = s.VT;
  foreach row = [["shl", "shl"], ["ushr", "srl"], ["sshr", "sra"]] in
    let Pattern = [(set vt:$d, (!cast<SDNode>(row[1]) vt:$a, (vt splat_count:$n)))] in
      def !toupper(row[0])#s : VectorUnary<row[0], s, s, ", $n", (ins number:$n)>;
  foreach row = [["usra", "srl"], ["ssra", "sra"]] in
    let Pattern = [(set vt:$d, (add vt:$old, (!cast<SDNode>(row[1]) vt:$a, (vt splat_count:$n))))] in
      def !toupper(row[0])#s : Accumulating<row[0], s, s, ", $n", (ins number:$n)>;
  // A negative count shifts to the right.
  let Pattern = [(set vt:$d, (shl vt:$a, vt:$b))] in
    def USHL#s : VectorBinary<"ushl", s>;
  def SSHL#s : VectorBinary<"sshl", s>;
  def : Pat<(srl vt:$a, vt:$b), (OpFor<"USHL", s>.Op $a, (OpFor<"NEG", s>.Op $b))>;
  def : Pat<(sra vt:$a, vt:$b), (OpFor<"SSHL", s>.Op $a, (OpFor<"NEG", s>.Op $b))>;
}

// Compares. Each row has the mnemonic, its condition and the swapped one.

multiclass Compares<Shape s, SDNode node, list<list<string>> rows, list<list<string>> withZero, string zero> {
  let Predicates = s.Needs in {
    foreach row = rows in {
      let Pattern = [(set s.IntVT:$d, (node s.VT:$a, s.VT:$b, !cast<CondCode>("SET" # row[1])))] in
        def !toupper(row[0])#NAME : VectorBinary<row[0], s>;
      if !gt(!size(row), 2) then
        def : Pat<(s.IntVT (node s.VT:$b, s.VT:$a, !cast<CondCode>("SET" # row[2]))),
                  (!cast<Instruction>(!toupper(row[0]) # NAME) $a, $b)>;
    }
    foreach row = withZero in
      let Pattern = [(set s.IntVT:$d, (node s.VT:$a, zeros, !cast<CondCode>("SET" # row[1])))] in
        def !toupper(row[0])#Z#NAME : VectorUnary<row[0], s, s, ", " # zero>;
  }
}
foreach s = intShapes in {
  defvar vt = s.VT;
  defm ""#s : Compares<s, setcc,
      [["cmeq", "EQ"], ["cmgt", "GT", "LT"], ["cmge", "GE", "LE"], ["cmhi", "UGT", "ULT"], ["cmhs", "UGE", "ULE"]],
      [["cmeq", "EQ"], ["cmgt", "GT"], ["cmge", "GE"], ["cmlt", "LT"], ["cmle", "LE"]], "#0">;
  let Pattern = [(set vt:$d, (setcc (and vt:$a, vt:$b), 0, SETNE))] in
    def CMTST#s : VectorBinary<"cmtst", s>;
  def : Pat<(vt (setcc vt:$a, 0, SETNE)), (OpFor<"CMTST", s>.Op $a, $a)>;
  def : Pat<(vt (setcc vt:$a, vt:$b, SETNE)), (BytesOf<"MVN", s>.Op (OpFor<"CMEQ", s>.Op $a, $b))>;
  def : Pat<(vt (setcc vt:$a, -1, SETGT)), (OpFor<"CMGEZ", s>.Op $a)>;
  def : Pat<(sra vt:$a, (vt !sub(s.Bits, 1))), (OpFor<"CMLTZ", s>.Op $a)>;
}
foreach s = floatShapes in
  defm ""#s : Compares<s, fsetcc, [["fcmeq", "FOEQ"], ["fcmgt", "FOGT", "FOLT"], ["fcmge", "FOGE", "FOLE"]],
      [["fcmeq", "FOEQ"], ["fcmgt", "FOGT"], ["fcmge", "FOGE"], ["fcmlt", "FOLT"], ["fcmle", "FOLE"]], "#0.0">;

// Floats

foreach row = floatBinaries # [["fabd", "fabd"]] in
  defm !toupper(row[0]) : Binaries<row[0], !cast<SDPatternOperator>(row[1]), floatShapes>;
foreach row = floatUnaries in
  defm !toupper(row[0]) : Unaries<row[0], !cast<SDNode>(row[1]), floatShapes>;
foreach s = floatShapes in
  let Predicates = s.Needs in {
    defvar vt = s.VT;
    foreach row = [["fmla", "fma", "FMADDD"], ["fmls", "fmsub", "FMSUBD"]] in {
      defvar source = (!cast<SDPatternOperator>(row[1]) vt:$a, vt:$b, vt:$old);
      if s.IsSingle then
        def : Pat<source, (!cast<Instruction>(row[2]) $a, $b, $old)>;
      else
        let Pattern = [(set vt:$d, source)] in
          def !toupper(row[0])#s : Accumulating<row[0], s>;
    }
    foreach sign = ["s", "u"] in {
      let Pattern = [(set vt:$d, (!cast<SDNode>(sign # "int_to_fp") s.IntVT:$a))] in
        def !toupper(sign)#CVTF#s : VectorUnary<sign # "cvtf", s>;
      let Pattern = [(set s.IntVT:$d, (ToInteger<sign> vt:$a))] in
        def FCVTZ#!toupper(sign)#s : VectorUnary<"fcvtz" # sign, s>;
    }
  }

// Changes of the lanes' width. An instruction with a 2 reads or writes the upper half of the narrow vector.

class UpperHalf<Shape full> : PatFrag<(ops node:$a), (extract_subvector full.VT:$a, !div(full.VT.Lanes, 2))>;

multiclass Widening<string sign, SDPatternOperator extend, Shape wide, Shape narrow, SDPatternOperator half, string two> {
  defvar vt = wide.VT;
  defvar a = (extend (half narrow.VT:$a));
  defvar b = (extend (half narrow.VT:$b));
  let Pattern = [(set vt:$d, (shl a, (vt PatLeaf<(splat_count), "n.splat_bits() < Some(" # narrow.Bits # ")">:$n)))] in
    def SHLL : VectorUnary<sign # "shll" # two, wide, narrow, ", $n", (ins number:$n)>;
  def : Pat<(vt a), (!cast<Instruction>(NAME # "SHLL") $a, 0)>;
  foreach node = [add, sub, mul] in
    let Pattern = [(set vt:$d, (node a, b))] in
      def !toupper(!cast<string>(node))#L : VectorBinary<sign # node # "l" # two, wide, narrow>;
  foreach node = [add, sub] in
    let Pattern = [(set vt:$d, (node vt:$a, b))] in
      def !toupper(!cast<string>(node))#W : VectorBinary<sign # node # "w" # two, wide, wide, narrow>;
  let Pattern = [(set vt:$d, (add vt:$old, (product a, b)))] in
    def MLAL : Accumulating<sign # "mlal" # two, wide, narrow>;
  let Pattern = [(set vt:$d, (sub vt:$old, (product a, b)))] in
    def MLSL : Accumulating<sign # "mlsl" # two, wide, narrow>;
}

foreach row = [[_8H, _8B, _16B], [_4S, _4H, _8H], [_2D, _2S, _4S]] in {
  defvar wide = row[0];
  defvar short = row[1];
  defvar full = row[2];
  defvar whole = PatFrag<(ops node:$a), (short.VT node:$a)>;
  defvar upper = PatFrag<(ops node:$a), (short.VT (UpperHalf<full> node:$a))>;
  defm U#wide#_ : Widening<"u", any_or_zext, wide, short, whole, "">;
  defm S#wide#_ : Widening<"s", sext, wide, short, whole, "">;
  defm U2#wide#_ : Widening<"u", any_or_zext, wide, full, upper, "2">;
  defm S2#wide#_ : Widening<"s", sext, wide, full, upper, "2">;
  def : Pat<(wide.VT (zext_low full.VT:$a)), (!cast<Instruction>("U" # wide # "_SHLL") (COPY_TO_REGCLASS $a, D), 0)>;
  def : Pat<(wide.VT (sext_low full.VT:$a)), (!cast<Instruction>("S" # wide # "_SHLL") (COPY_TO_REGCLASS $a, D), 0)>;

  let Pattern = [(set short.VT:$d, (trunc wide.VT:$a))] in
    def XTN#short : VectorUnary<"xtn", short, wide>;
  let Pattern = [(set full.VT:$d, (concat_vectors short.VT:$old, (trunc wide.VT:$a)))] in
    def XTN2#full : I<(outs VQ:$d), (ins VD:$old, VQ:$a), "xtn2\t$d" # full.T # ", $a" # wide.T> {
      let Constraints = "$d = $old";
    }
  defvar count = PatLeaf<(splat_count), "n.splat_bits() <= Some(" # short.Bits # ")">;
  let Pattern = !foreach(node, [srl, sra], (set short.VT:$d, (trunc (node wide.VT:$a, (wide.VT count:$n))))) in
    def SHRN#short : VectorUnary<"shrn", short, wide, ", $n", (ins number:$n)>;
  foreach sign = ["s", "u"] in {
    let Pattern = [(set wide.VT:$d, (zext (!cast<SDNode>("abd" # sign) short.VT:$a, short.VT:$b)))] in
      def !toupper(sign)#ABDL#wide : VectorBinary<sign # "abdl", wide, short>;
  }
}

foreach row = [[_F4S, _F4H, _F8H], [_F2D, _F2S, _F4S]] in {
  defvar wide = row[0];
  defvar short = row[1];
  defvar full = row[2];
  let Pattern = [(set wide.VT:$d, (fpextend short.VT:$a))] in
    def FCVTL#wide : VectorUnary<"fcvtl", wide, short>;
  let Pattern = [(set wide.VT:$d, (fpextend (short.VT (UpperHalf<full> full.VT:$a))))] in
    def FCVTL2#wide : VectorUnary<"fcvtl2", wide, full>;
  let Pattern = [(set short.VT:$d, (fpround wide.VT:$a))] in
    def FCVTN#short : VectorUnary<"fcvtn", short, wide>;
  let Pattern = [(set full.VT:$d, (concat_vectors short.VT:$old, (fpround wide.VT:$a)))], Constraints = "$d = $old" in
    def FCVTN2#full : I<(outs VQ:$d), (ins VD:$old, VQ:$a), "fcvtn2\t$d" # full.T # ", $a" # wide.T>;
}

// Sums and extremes across lanes. The rest of the result's register is cleared.

// Adds neighbouring lanes, without sign, into lanes of twice the width.
def uaddlp : TargetNode<SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisInt<0>, SDTCisInt<1>, SDTCisSameSizeAs<0, 1>]>>;
foreach row = [[_4H, _8B], [_8H, _16B], [_2S, _4H], [_4S, _8H], [_1D, _2S], [_2D, _4S]] in
  let Pattern = [(set row[0].VT:$d, (uaddlp row[1].VT:$a))] in
    def UADDLP#row[0] : I<(outs !if(!eq(row[0].R, D), VD, VQ):$d), (ins row[1].V:$a),
                          "uaddlp\t$d." # row[0].VT.Lanes # row[0].Letter # ", $a" # row[1].T>;

foreach name = ["add", "smin", "smax", "umin", "umax"] in {
  defvar node = !cast<SDNode>("vecreduce_" # name);
  foreach s = [_8B, _16B, _4H, _8H, _4S] in {
    def !toupper(name)#V#s : I<(outs Spelled<S, s.Letter>:$d), (ins s.V:$a), name # "v\t$d, $a" # s.T>;
    def : Pat<(i32 (node s.VT:$a)), (FMOV_WS (OpFor<!toupper(name) # "V", s>.Op $a))>;
  }
  def !toupper(name)#P_2S : VectorBinary<name # "p", _2S>;
  def : Pat<(i32 (node v2i32:$a)), (FMOV_WS (COPY_TO_REGCLASS (OpFor<!toupper(name) # "P", _2S>.Op $a, $a), S))>;
}
def ADDP_2D : I<(outs D:$d), (ins VQ:$a), "addp\t$d, $a.2d">;
def : Pat<(i64 (vecreduce_add v2i64:$a)), (FMOV_XD (ADDP_2D $a))>;

def : Pat<(i32 (ctpop i32:$a)), (FMOV_WS (ADDV_8B (CNT_8B (COPY_TO_REGCLASS (FMOV_SW $a), D))))>;
def : Pat<(i64 (ctpop i64:$a)), (COPY_TO_REGCLASS (FMOV_WS (ADDV_8B (CNT_8B (FMOV_DX $a)))), X)>;

// The sign is copied with a select between whole registers.
foreach R = [H, S, D] in {
  defvar signs = !if(!eq(R, H), 0x8000800080008000, 0x8000000080000000);
  defvar mask = !if(!eq(R, D), (FNEGD (MOVID 0)), (MOVID signs));
  def : Pat<(fcopysign R.VT:$a, R.VT:$b),
            (COPY_TO_REGCLASS (SELECT_8B mask, (COPY_TO_REGCLASS $b, D), (COPY_TO_REGCLASS $a, D)), R)>;
}
