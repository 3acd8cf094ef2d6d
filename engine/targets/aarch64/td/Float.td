// Scalar floating point.

defvar floatBinaries = [["fadd", "fadd"], ["fsub", "fsub"], ["fmul", "fmul"], ["fdiv", "fdiv"], ["fminnm", "fminnum"],
                        ["fmaxnm", "fmaxnum"], ["fmin", "fminimum"], ["fmax", "fmaximum"]];
defvar floatUnaries = [["fabs", "fabs"], ["fneg", "fneg"], ["fsqrt", "fsqrt"], ["frintm", "ffloor"], ["frintp", "fceil"],
                       ["frintz", "ftrunc"], ["frinta", "fround"], ["frintn", "froundeven"], ["frintx", "frint"],
                       ["frinti", "fnearbyint"]];
// The letter of a conversion that rounds first.
defvar roundings = [["m", "ffloor"], ["p", "fceil"], ["a", "fround"], ["n", "froundeven"]];

def fabd : PatFrag<(ops node:$a, node:$b), (fabs (fsub node:$a, node:$b))>;
def fmsub : PatFrag<(ops node:$a, node:$b, node:$c), (fma (fneg node:$a), node:$b, node:$c)>;
def any_zero : PatLeaf<(fpimm), [{ n.imm() << (65 - n.ty().bits()) == 0 }]>;

def FMOV_WS : I<(outs W:$d), (ins S:$a), "fmov\t$d, $a", [(set W:$d, (bitconvert S:$a))]>;
def FMOV_SW : I<(outs S:$d), (ins W:$a), "fmov\t$d, $a", [(set S:$d, (bitconvert W:$a))]>;
def FMOV_XD : I<(outs X:$d), (ins D:$a), "fmov\t$d, $a">;
def FMOV_DX : I<(outs D:$d), (ins X:$a), "fmov\t$d, $a">;
def FMOVS : I<(outs S:$d), (ins S:$a), "fmov\t$d, $a">;
def FMOVD : I<(outs D:$d), (ins D:$a), "fmov\t$d, $a">;
foreach vt = D.RegTypes in {
  def : Pat<(i64 (bitconvert vt:$a)), (FMOV_XD $a)>;
  def : Pat<(vt (bitconvert i64:$a)), (FMOV_DX $a)>;
}
foreach R = [D, Q] in
  foreach from = R.RegTypes in
    foreach to = !filter(vt, R.RegTypes, !ne(vt, from)) in
      def : Pat<(to (bitconvert from:$a)), (COPY_TO_REGCLASS $a, R)>;

// Fills 64 or 128 bits from a pattern of 64, in whichever form can.
let isReMaterializable = true in
  foreach R = [D, Q] in
    def MOVI#R : I<(outs RegisterOperand<R, "print::vector_immediate">:$d), (ins i64imm:$n), "$d">;

foreach R = [H, S, D] in {
  defvar vt = R.VT;
  defvar G = !if(!eq(R, D), X, W);
  defvar FromBits = !if(!eq(R, D), FMOV_DX, FMOV_SW);
  let AddedComplexity = 3 in
    def : Pat<(vt positive_zero), (COPY_TO_REGCLASS (MOVID 0), R)>;
  let RootTest = [{ immediate::moves(n.imm() as i64, n.ty().bits().max(32)).len() <= 2 }], AddedComplexity = 1 in
    def : Pat<(vt fpimm:$n),
              (COPY_TO_REGCLASS (FromBits (!cast<Instruction>("CONSTANT" # G) $n)), R)>;
  def : Pat<(vt fpimm), (!cast<Instruction>("LDR" # R) (ADRP pooled), pooled, 0)>;

  let Predicates = !if(!eq(R, H), [HasFullFP16], []<Predicate>) in {
    let isReMaterializable = true, RootTest = [{ immediate::small_float(n.imm(), n.ty().bits()).is_some() }], AddedComplexity = 2 in
      def FMOVI#R : I<(outs RegisterOperand<R, "print::float_immediate">:$d), (ins i64imm:$n), "fmov\t$d",
                      [(set vt:$d, fpimm:$n)]>;

    foreach row = floatBinaries # [["fabd", "fabd"]] in
      def !toupper(row[0])#R : I<(outs R:$d), (ins R:$a, R:$b), row[0] # "\t$d, $a, $b",
                                 [(set vt:$d, (!cast<SDPatternOperator>(row[1]) vt:$a, vt:$b))]>;
    foreach row = floatUnaries in
      def !toupper(row[0])#R : I<(outs R:$d), (ins R:$a), row[0] # "\t$d, $a", [(set vt:$d, (!cast<SDNode>(row[1]) vt:$a))]>;
    def FNMUL#R : I<(outs R:$d), (ins R:$a, R:$b), "fnmul\t$d, $a, $b", [(set vt:$d, (fneg (fmul vt:$a, vt:$b)))]>;
    foreach row = [["fmadd", "fma", ""], ["fmsub", "fmsub", ""], ["fnmsub", "fma", "-"], ["fnmadd", "fmsub", "-"]] in
      def !toupper(row[0])#R : I<(outs R:$d), (ins R:$a, R:$b, R:$c), row[0] # "\t$d, $a, $b, $c",
          [!if(!empty(row[2]), (set vt:$d, (!cast<SDPatternOperator>(row[1]) vt:$a, vt:$b, vt:$c)),
                               (set vt:$d, (!cast<SDPatternOperator>(row[1]) vt:$a, vt:$b, (fneg vt:$c))))]>;

    let Defs = [NZCV] in {
      def FCMP#R : I<(outs), (ins R:$a, R:$b), "fcmp\t$a, $b", [(fcmp_flags vt:$a, vt:$b)]>;
      def FCMPZ#R : I<(outs), (ins R:$a), "fcmp\t$a, #0.0", [(fcmp_flags vt:$a, any_zero)]>;
      let Uses = [NZCV] in
        def FCCMP#R : I<(outs), (ins R:$a, R:$b, chain:$c), "fccmp\t$a, $b, $c", [(fccmp_flags vt:$a, vt:$b, flags, node:$c)]>;
    }
    let Uses = [NZCV] in
      def FCSEL#R : I<(outs R:$d), (ins R:$a, R:$b, condition:$c), "fcsel\t$d, $a, $b, $c",
                      !foreach(own, R.RegTypes, (set own:$d, (selectflag own:$a, own:$b, flags, cond:$c)))>;

    foreach Int = [W, X] in
      foreach sign = ["s", "u"] in {
        defvar suffix = !toupper(sign) # "_" # Int # R;
        def CVTF#suffix : I<(outs R:$d), (ins Int:$a), sign # "cvtf\t$d, $a",
                            [(set vt:$d, (!cast<SDNode>(sign # "int_to_fp") Int:$a))]>;
        def FCVTZ#suffix : I<(outs Int:$d), (ins R:$a), "fcvtz" # sign # "\t$d, $a", [(set Int:$d, (ToInteger<sign> vt:$a))]>;
        foreach row = roundings in
          def FCVT#!toupper(row[0])#suffix : I<(outs Int:$d), (ins R:$a), "fcvt" # row[0] # sign # "\t$d, $a",
                                               [(set Int:$d, (ToInteger<sign> (!cast<SDNode>(row[1]) vt:$a)))]>;
      }
  }

  foreach To = !filter(Other, [H, S, D], !ne(Other, R)) in
    def FCVT_#To#R : I<(outs To:$d), (ins R:$a), "fcvt\t$d, $a",
                       [(set To.VT:$d, (!cast<SDNode>(!if(!gt(To.Bytes, R.Bytes), "fpextend", "fpround")) vt:$a))]>;
}

let AddedComplexity = -1 in
  def : Pat<(selectflag f16:$a, f16:$b, flags, cond:$c),
            (COPY_TO_REGCLASS (FCSELS (COPY_TO_REGCLASS $a, S), (COPY_TO_REGCLASS $b, S), $c), H)>;
