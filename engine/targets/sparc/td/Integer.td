// Integer arithmetic.

class Binary<string mnemonic, General R, SDPatternOperator operation, General Second = R>
    : I<(outs R:$d), (ins R:$a, Second:$b), mnemonic # " $a, $b, $d",
        [(set R:$d, (operation (R.VT or_zero:$a), (Second.VT source:$b)))]>;
// For a commutative operation, whose constant comes last anyway.
class Symmetric<string mnemonic, General R, SDPatternOperator operation>
    : I<(outs R:$d), (ins R:$a, R:$b), mnemonic # " $a, $b, $d", [(set R:$d, (operation R:$a, (R.VT source:$b)))]>;

foreach R = [Word, Long] in {
  defvar x = !if(!eq(R, Long), "x", "");
  // Stands for `mov`, or for `sethi` and what follows it.
  let isReMaterializable = true in
    def CONSTANT_#R : I<(outs R:$d), (ins plain:$n), "", [(set R:$d, imm:$n)]>;
  foreach row = [["add", "add"], ["and", "and"], ["or", "or"], ["xor", "xor"]] in
    def !toupper(row[0])#_#R : Symmetric<row[0], R, !cast<SDNode>(row[1])>;
  def SUB_#R : Binary<"sub", R, sub>;
  def ANDN_#R : Symmetric<"andn", R, OfInverse<and>>;
  def ORN_#R : Symmetric<"orn", R, OfInverse<or>>;
  def XNOR_#R : Symmetric<"xnor", R, xnor>;
  foreach row = [["sll", "shl"], ["srl", "srl"], ["sra", "sra"]] in
    def !toupper(row[0])#_#R : I<(outs R:$d), (ins R:$a, Word:$b), row[0] # x # " $a, $b, $d",
        [(set R:$d, (!cast<SDNode>(row[1]) R:$a, ComplexPattern<i32, 1, "select::amount", 0>:$b))]>;

  let Defs = [CC] in {
    def CMP_#R : I<(outs), (ins R:$a, R:$b), "cmp $a, $b", [(cmp_flags (R.VT or_zero:$a), (R.VT source:$b))]>;
    let RootTest = [{ n.has_twin() }], AddedComplexity = 1 in
      def SUBCC_#R : I<(outs R:$d), (ins R:$a, R:$b), "subcc $a, $b, $d", [(cmp_flags (R.VT or_zero:$a), (R.VT source:$b))]>;
    def ADDCC_#R : I<(outs R:$d), (ins R:$a, R:$b), "addcc $a, $b, $d", [(add_flags R:$a, (R.VT source:$b))]>;
    def ANDCC_#R : I<(outs R:$d), (ins R:$a, R:$b), "andcc $a, $b, $d", [(and_flags R:$a, (R.VT source:$b))]>;
  }
}
def MOV : I<(outs Long:$d), (ins Long:$a), "mov $a, $d">;
def SETHI : I<(outs Long:$d), (ins plain:$n), "sethi $n, $d">;

// The carry is that of 32 bits, also on V9.
let Uses = [CC] in
  foreach row = [["addx", "adc"], ["subx", "sbb"]] in {
    defvar value = !cast<SDNode>(row[1]);
    defvar carry = !cast<SDNode>(row[1] # "_flags");
    def !toupper(row[0]) : I<(outs Word:$d), (ins Word:$a, Word:$b), row[0] # " $a, $b, $d",
                             [(set Word:$d, (value Word:$a, (i32 source:$b), flags))]>;
    let Defs = [CC] in
      def !toupper(row[0])#CC : I<(outs Word:$d), (ins Word:$a, Word:$b), row[0] # "cc $a, $b, $d",
                                  [(carry Word:$a, (i32 source:$b), flags)]>;
  }

// The upper half of a product, or of a dividend, is in %y.
def SMUL : Symmetric<"smul", Word, mul>;
foreach sign = ["s", "u"] in
  def !toupper(sign)#MUL_HIGH : I<(outs Word:$d), (ins Word:$a, Word:$b), sign # "mul $a, $b, $d\n\trd %y, $d",
                                  [(set Word:$d, (!cast<SDNode>("mulh" # sign) Word:$a, (i32 source:$b)))]>;
def SDIV : I<(outs Word:$d), (ins Word:$high, Word:$a, Word:$b), "wr %g0, $high, %y\n\tsdiv $a, $b, $d">;
def : Pat<(sdiv Word:$a, (i32 source:$b)), (SDIV (SRA_Word $a, 31), $a, $b)>;
def UDIV : I<(outs Word:$d), (ins Word:$a, Word:$b), "wr %g0, %g0, %y\n\tudiv $a, $b, $d",
             [(set Word:$d, (udiv Word:$a, (i32 source:$b)))]>;
def MULX : Symmetric<"mulx", Long, mul>;
def SDIVX : Binary<"sdivx", Long, sdiv>;
def UDIVX : Binary<"udivx", Long, udiv>;

// A 32-bit shift fills the whole register.
def ZERO_EXTEND : I<(outs Long:$d), (ins Word:$a), "srl $a, 0, $d", [(set Long:$d, (zext Word:$a))]>;
def SIGN_EXTEND : I<(outs Long:$d), (ins Word:$a), "sra $a, 0, $d", [(set Long:$d, (sext Word:$a))]>;
def : Pat<(i64 (and Long:$a, 0xffffffff)), (ZERO_EXTEND (COPY_TO_REGCLASS $a, Word))>;
def : Pat<(i64 (sext_inreg Long:$a, i32)), (SIGN_EXTEND (COPY_TO_REGCLASS $a, Word))>;
def : Pat<(i64 (anyext i32:$a)), (COPY_TO_REGCLASS $a, Long)>;
def : Pat<(i32 (trunc i64:$a)), (COPY_TO_REGCLASS $a, Word)>;

let Predicates = [HasPopc] in {
  def POPC : I<(outs Long:$d), (ins Long:$a), "popc $a, $d", [(set Long:$d, (ctpop Long:$a))]>;
  def : Pat<(i32 (ctpop Word:$a)), (COPY_TO_REGCLASS (POPC (ZERO_EXTEND $a)), Word)>;
}
