// Moves to, from and among the lanes of vectors. `shuffle.rs` turns each shuffle into these.

def SDTPermute : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTRearrange : SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisSameAs<0, 1>]>;
defvar permutations = ["zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2"];
foreach name = permutations in
  def !strconcat(name, "") : TargetNode<SDTPermute>;
let Immediate = IndexPayload in {
  // The operands side by side, from that byte on.
  def ext : TargetNode<SDTPermute>;
  // Reverses the lanes within each group of so many bits.
  def rev : TargetNode<SDTRearrange>;
}
// The bytes of one or two vectors at the indices that the last operand holds.
def tbl1 : TargetNode<SDTypeProfile<1, 2, [SDTCVecEltisVT<0, i8>, SDTCisVT<1, v16i8>, SDTCisSameAs<0, 2>]>>;
def tbl2 : TargetNode<SDTypeProfile<1, 3, [SDTCisVT<0, v16i8>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;

def index : Printed<"">;
// A vector of either length and the number of a lane, for a scalar that was taken from there.
def lane : ComplexPattern<?, 2, "select::lane">;
// An offset after a load of lanes: a register, or the size.
def step : RegisterOperand<X, "print::register_or_number">;

class LaneLoad<ValueType vt> : UnaryFrag<ld, "n.memory().ty.bits() == " # vt.Bits>;
class LaneStore<ValueType vt> : BinaryFrag<st, "n.memory().ty.bits() == " # vt.Bits # " && !n.memory().ty.is_vector()">;

// One set for each width of lane.
foreach s = [_16B, _8H, _4S, _2D] in {
  defvar L = !toupper(s.Letter);
  defvar G = !if(!eq(s, _2D), X, W);
  defvar at = "." # s.Letter;
  def UMOV#L : I<(outs G:$d), (ins VQ:$a, index:$i), !if(!lt(s.Bits, 32), "umov", "mov") # "\t$d, $a" # at # "[$i]">;
  foreach R = !filter(R, [W, X], !gt(R.VT.Bits, s.Bits)) in
    def SMOV#L#R : I<(outs R:$d), (ins VQ:$a, index:$i), "smov\t$d, $a" # at # "[$i]">;
  if !ne(s, _16B) then
    def DUP#L : I<(outs !cast<RegisterClass>(L):$d), (ins VQ:$a, index:$i), "mov\t$d, $a" # at # "[$i]">;
  let Constraints = "$d = $old" in {
    def INS#L : I<(outs VQ:$d), (ins VQ:$old, index:$i, G:$a), "mov\t$d" # at # "[$i], $a">;
    def INS_LANE#L : I<(outs VQ:$d), (ins VQ:$old, index:$i, VQ:$a, index:$j), "mov\t$d" # at # "[$i], $a" # at # "[$j]">;
    let mayLoad = true in
      def LD1#L : I<(outs VQ:$d), (ins VQ:$old, index:$i, X:$p), "ld1\t{ $d" # at # " }[$i], [$p]">;
  }
  let mayStore = true in
    def ST1#L : I<(outs), (ins VQ:$a, index:$i, X:$p), "st1\t{ $a" # at # " }[$i], [$p]">;
}

foreach s = narrowShapes # [_2D] in {
  defvar G = !if(!eq(s, _2D), X, W);
  def DUP#s : I<(outs s.V:$d), (ins G:$a), "dup\t$d" # s.T # ", $a", [(set s.VT:$d, (splat_vector G:$a))]>;
  def DUP_LANE#s : I<(outs s.V:$d), (ins VQ:$a, index:$i), "dup\t$d" # s.T # ", $a." # s.Letter # "[$i]">;
  let mayLoad = true in {
    let PostIndexed = "LD1R_POST" # s in
      def LD1R#s : Access<(outs s.V:$d), (ins X:$p), "ld1r\t{ $d" # s.T # " }, [$p]">;
    let Constraints = "$next = $p" in
      def LD1R_POST#s : Access<(outs s.V:$d, X:$next), (ins X:$p, step:$o), "ld1r\t{ $d" # s.T # " }, [$p], $o">;
  }
  foreach name = permutations in
    def !toupper(name)#s : VectorBinary<name, s>;
  foreach group = !filter(group, [16, 32, 64], !gt(group, s.Bits)) in
    def REV#group#s : VectorUnary<"rev" # group, s>;
  // A constant that one move and a `dup` give.
  let RootTest = [{ n.splat_bits().is_some_and(|bits| immediate::moves(bits as i64, n.ty().bits().max(32)).len() <= 2) }],
      AddedComplexity = 1 in
    def : Pat<(s.VT vimm:$n), (OpFor<"DUP", s>.Op (!cast<Instruction>("CONSTANT" # G) (SDNodeXForm<[{ n.splat_bits().unwrap_or(0) as i64 }]> $n)))>;
}
foreach s = [_8B, _16B] in {
  def EXT#s : I<(outs s.V:$d), (ins s.V:$a, s.V:$b, number:$n), "ext\t$d" # s.T # ", $a" # s.T # ", $b" # s.T # ", $n">;
  def TBL#s : I<(outs s.V:$d), (ins VQ:$a, s.V:$i), "tbl\t$d" # s.T # ", { $a.16b }, $i" # s.T,
                [(set s.VT:$d, (tbl1 v16i8:$a, s.VT:$i))]>;
}
def CLEAR_UPPER : I<(outs Spelled<Q, "d">:$d), (ins D:$a), "fmov\t$d, $a">;
def TBL2 : I<(outs VQ:$d), (ins RegisterOperand<QQ, "print::register_pair">:$a, VQ:$i), "tbl\t$d.16b, $a, $i.16b">;
def : Pat<(tbl2 v16i8:$a, v16i8:$b, v16i8:$i), (TBL2 (REG_SEQUENCE QQ, $a, $b), $i)>;

foreach s = intShapes # floatShapes in {
  defvar vt = s.VT;
  defvar scalar = s.Scalar;
  defvar L = !toupper(s.Letter);
  defvar isFloat = !eq(vt.Kind, "float");
  // The instructions do not care what the lanes hold.
  defvar asInts = !cast<Shape>("_" # vt.Lanes # L);
  defvar a = (COPY_TO_REGCLASS $a, Q);
  defvar old = (COPY_TO_REGCLASS $old, Q);
  defvar F = !cast<RegisterClass>(!if(!eq(L, "B"), "S", L));

  if isFloat then {
    def : Pat<(scalar (extractelt vt:$a, 0)), (COPY_TO_REGCLASS $a, F)>;
    def : Pat<(vt (scalar_to_vector scalar:$a)), (COPY_TO_REGCLASS $a, s.R)>;
  } else {
    defvar ToGeneral = !if(!eq(L, "D"), FMOV_XD, FMOV_WS);
    defvar FromGeneral = !if(!eq(L, "D"), FMOV_DX, FMOV_SW);
    if !ge(s.Bits, 32) then
      def : Pat<(scalar (extractelt vt:$a, 0)), (ToGeneral (COPY_TO_REGCLASS $a, F))>;
    def : Pat<(vt (scalar_to_vector scalar:$a)), (COPY_TO_REGCLASS (FromGeneral $a), s.R)>;
    if !ge(s.Bits, 16) then
      def : Pat<(vt (scalar_to_vector (scalar (LaneLoad<vt> address:$p)))),
                (COPY_TO_REGCLASS (!cast<Instruction>("LDR" # L) $p), s.R)>;
  }
  let RootTest = [{ select::is_first_lane(n.arg(0), n.ty()) }], AddedComplexity = 2 in
    def : Pat<(vt (scalar_to_vector (scalar (lane $a, $i)))), (COPY_TO_REGCLASS $a, s.R)>;

  if !not(s.IsSingle) then {
    defvar INS_LANE = !cast<Instruction>("INS_LANE" # L);
    def : Pat<(scalar (extractelt vt:$a, node:$i)), (!cast<Instruction>(!if(isFloat, "DUP", "UMOV") # L) a, $i)>;
    def : Pat<(insertelt vt:$old, (scalar lane:$a), node:$i), (COPY_TO_REGCLASS (INS_LANE old, $i, $a), s.R)>;
    def : Pat<(insertelt vt:$old, (scalar (LaneLoad<vt> X:$p)), node:$i),
              (COPY_TO_REGCLASS (!cast<Instruction>("LD1" # L) old, $i, $p), s.R)>;
    def : Pat<(vt (splat_vector (scalar lane:$a))), (OpFor<"DUP_LANE", asInts>.Op $a)>;
    def : Pat<(vt (splat_vector (scalar (LaneLoad<vt> X:$p)))), (OpFor<"LD1R", asInts>.Op $p)>;
    if isFloat then {
      def : Pat<(insertelt vt:$old, scalar:$a, node:$i), (COPY_TO_REGCLASS (INS_LANE old, $i, a, 0), s.R)>;
      def : Pat<(vt (splat_vector scalar:$a)), (OpFor<"DUP_LANE", asInts>.Op a, 0)>;
    } else {
      def : Pat<(insertelt vt:$old, (scalar or_zero:$a), node:$i),
                (COPY_TO_REGCLASS (!cast<Instruction>("INS" # L) old, $i, $a), s.R)>;
    }
    let RootTest = [{ address::is_plain(n.arg(1)) }] in
      def : Pat<(LaneStore<vt> (scalar (extractelt vt:$a, node:$i)), X:$p), (!cast<Instruction>("ST1" # L) a, $i, $p)>;

    foreach name = permutations in
      def : Pat<(!cast<SDNode>(name) vt:$a, vt:$b), (OpFor<!toupper(name), asInts>.Op $a, $b)>;
    def : Pat<(ext vt:$a, vt:$b, node:$n), (BytesOf<"EXT", s>.Op $a, $b, $n)>;
    foreach group = !filter(group, [16, 32, 64], !gt(group, s.Bits)) in
      def : Pat<(rev vt:$a, group), (OpFor<"REV" # group, asInts>.Op $a)>;
  }
  if !ge(s.Bits, 16) then
    def : Pat<(LaneStore<vt> (scalar (extractelt vt:$a, 0)), address:$p),
              (!cast<Instruction>("STR" # L) (COPY_TO_REGCLASS $a, F), $p)>;

  if !and(!not(isFloat), !lt(s.Bits, 64)) then {
    def : Pat<(i64 (sext !if(!eq(s.Bits, 32), (i32 (extractelt vt:$a, node:$i)),
                             (sext_inreg (i32 (extractelt vt:$a, node:$i)), s.Bits)))),
              (!cast<Instruction>("SMOV" # L # "X") a, $i)>;
    if !lt(s.Bits, 32) then {
      def : Pat<(sext_inreg (i32 (extractelt vt:$a, node:$i)), s.Bits), (!cast<Instruction>("SMOV" # L # "W") a, $i)>;
      def : Pat<(i64 (sext_inreg (anyext (i32 (extractelt vt:$a, node:$i))), s.Bits)), (!cast<Instruction>("SMOV" # L # "X") a, $i)>;
      def : Pat<(and (i32 (extractelt vt:$a, node:$i)), !sub(!shl(1, s.Bits), 1)), (!cast<Instruction>("UMOV" # L) a, $i)>;
    }
  }

  if !eq(s.R, Q) then {
    defvar half = !cast<ValueType>("v" # !div(vt.Lanes, 2) # !if(isFloat, "f", "i") # s.Bits);
    def : Pat<(half (extract_subvector vt:$a, 0)), (COPY_TO_REGCLASS $a, D)>;
    def : Pat<(half (UpperHalf<s> vt:$a)), (COPY_TO_REGCLASS (EXT_16B $a, $a, 8), D)>;
    def : Pat<(vt (concat_vectors half:$a, undef)), a>;
    def : Pat<(vt (concat_vectors half:$a, zeros)), (CLEAR_UPPER $a)> {
      let RootTest = [{ n.arg(1).splat_bits() == Some(0) }];
    }
    def : Pat<(vt (concat_vectors half:$old, half:$a)), (INS_LANED old, 1, a, 0)>;
  }
}

// The product of the lower halves, plus the two mixed products moved up.
def : Pat<(mul v2i64:$a, v2i64:$b),
          (U_2D_MLAL (SHL_2D (UADDLP_2D (MUL_4S (REV64_4S $b), $a)), 32), (XTN_2S $a), (XTN_2S $b))>;

// Two truncations side by side take every other lane.
foreach row = [[_16B, _8H], [_8H, _4S], [_4S, _2D]] in {
  def : Pat<(row[0].VT (concat_vectors (trunc row[1].VT:$a), (trunc row[1].VT:$b))), (OpFor<"UZP1", row[0]>.Op $a, $b)>;
}
foreach row = [[_4H, _8B], [_8H, _16B], [_2S, _8B], [_4S, _16B], [_1D, _8B], [_2D, _16B]] in
  def : Pat<(bswap row[0].VT:$a), (OpFor<"REV" # row[0].Bits, row[1]>.Op $a)>;

// Products with one lane. The encoding for halfwords reaches only half of the registers, so they take a `dup`.
foreach s = [_F2S, _F4S, _F2D] in {
  defvar more = ", $b." # s.Letter # "[$i]";
  foreach row = [["fmla", "fma"], ["fmls", "fmsub"]] in
    let Pattern = [(set s.VT:$d, (!cast<SDPatternOperator>(row[1]) s.VT:$a, (splat_vector (s.Scalar (lane $b, $i))), s.VT:$old))] in
      def !toupper(row[0])#_LANE#s : Accumulating<row[0], s, s, more, (ins VQ:$b, index:$i)>;
  let Pattern = [(set s.VT:$d, (fmul s.VT:$a, (splat_vector (s.Scalar (lane $b, $i)))))] in
    def FMUL_LANE#s : VectorUnary<"fmul", s, s, more, (ins VQ:$b, index:$i)>;
  def : Pat<(fmul s.VT:$a, (splat_vector s.Scalar:$b)), (OpFor<"FMUL_LANE", s>.Op $a, (COPY_TO_REGCLASS $b, Q), 0)>;
}
