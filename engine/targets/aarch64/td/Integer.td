// Integer arithmetic. An instruction that writes a w register clears the upper half.

def number : Printed<"print::number">;

// A second operand: a number, or a register that is shifted or extended on the way.
class Flexible<RegisterClass R, string method> : Printed<method> { let Parts = (ops R, i64imm); }
def arithmetic_operand : ComplexPattern<?, 2, "select::arithmetic_operand">;
def negated_number : ComplexPattern<?, 2, "select::negated_number">;
def shifted_operand : ComplexPattern<?, 2, "select::shifted_operand">;
def logical_operand : ComplexPattern<?, 2, "select::logical_operand">;
def rotated_operand : ComplexPattern<?, 2, "select::rotated_operand">;
// Any value; for 0, the zero register.
def or_zero : ComplexPattern<?, 1, "select::or_zero", 0>;
def shift_amount : ComplexPattern<i32, 1, "select::shift_amount", 0>;

// The source, and where the bits come from, where they go and how many they are. All three look at the whole user.
def bit_range : Printed<""> { let Parts = (ops i64imm, i64imm, i64imm); }
def unsigned_field : ComplexPattern<?, 4, "bitfield::unsigned">;
def signed_field : ComplexPattern<?, 4, "bitfield::signed">;
def inserted_field : ComplexPattern<?, 4, "bitfield::inserted">;

def upper_twelve : SDNodeXForm<[{ imm.abs() & 0xfff000 }]>;
def lower_twelve : SDNodeXForm<[{ imm.abs() & 0xfff }]>;

multiclass Binary<string mnemonic, General R, SDNode node> {
  def "" : I<(outs R:$d), (ins R:$a, R:$b), mnemonic # "\t$d, $a, $b", [(set R:$d, (node R:$a, R:$b))]>;
}

multiclass Unary<string mnemonic, General R, list<SDNode> nodes> {
  def "" : I<(outs R:$d), (ins R:$a), mnemonic # "\t$d, $a", !foreach(node, nodes, (set R:$d, (node R:$a)))>;
}

// `operand` takes what can be folded into the instruction; any other value comes as it is.
multiclass FlexibleBinary<string mnemonic, General R, SDPatternOperator node, ComplexPattern operand, string method> {
  def "" : I<(outs R:$d), (ins R:$a, Flexible<R, method>:$b), mnemonic # "\t$d, $a, $b",
             [(set R:$d, (node R:$a, operand:$b))]>;
  def : Pat<(node R:$a, R:$b), (!cast<Instruction>(NAME) $a, $b, 0)>;
}

def product : Once<mul>;

foreach R = [W, X] in {
  defvar width = R.VT.Bits;
  defvar Arithmetic = Flexible<R, "print::arithmetic_operand">;

  // Stands for up to four moves.
  let isReMaterializable = true in
    def CONSTANT#R : I<(outs R:$d), (ins i64imm:$n), "", [(set R:$d, imm:$n)]>;
  def MOV#R : I<(outs R:$d), (ins R:$a), "mov\t$d, $a">;
  def MOVI#R : I<(outs RegisterOperand<R, "print::moved_number">:$d), (ins i64imm:$n), "mov\t$d">;
  def MOVK#R : I<(outs R:$d), (ins R:$old, Flexible<R, "print::modified_operand">:$n), "movk\t$d, $n">;

  defm ADD#R : FlexibleBinary<"add", R, add, arithmetic_operand, "print::arithmetic_operand">;
  defm SUB#R : FlexibleBinary<"sub", R, sub, arithmetic_operand, "print::arithmetic_operand">;
  defvar ADD = !cast<Instruction>("ADD" # R);
  defvar SUB = !cast<Instruction>("SUB" # R);
  def : Pat<(add R:$a, negated_number:$b), (SUB $a, $b)>;
  foreach Op = [ADD, SUB] in {
    defvar sign = !if(!eq(Op, ADD), "", "-");
    def : Pat<(add R:$a, ImmLeaf<R.VT, "immediate::takes_two_additions(imm.wrapping_mul(" # sign # "1))">:$n),
              (Op (Op $a, (upper_twelve $n), 0), (lower_twelve $n), 0)>;
  }
  def NEG#R : I<(outs R:$d), (ins Arithmetic:$b), "neg\t$d, $b", [(set R:$d, (ineg shifted_operand:$b))]>;
  def : Pat<(ineg R:$b), (!cast<Instruction>("NEG" # R) $b, 0)>;

  defm AND#R : FlexibleBinary<"and", R, and, logical_operand, "print::logical_operand">;
  defm ORR#R : FlexibleBinary<"orr", R, or, logical_operand, "print::logical_operand">;
  defm EOR#R : FlexibleBinary<"eor", R, xor, logical_operand, "print::logical_operand">;
  defm BIC#R : FlexibleBinary<"bic", R, OfInverse<and>, rotated_operand, "print::logical_operand">;
  defm ORN#R : FlexibleBinary<"orn", R, OfInverse<or>, rotated_operand, "print::logical_operand">;
  defm EON#R : FlexibleBinary<"eon", R, xnor, rotated_operand, "print::logical_operand">;
  def MVN#R : I<(outs R:$d), (ins Arithmetic:$b), "mvn\t$d, $b", [(set R:$d, (not rotated_operand:$b))]>;
  def : Pat<(not R:$b), (!cast<Instruction>("MVN" # R) $b, 0)>;

  foreach row = [["lsl", "shl"], ["lsr", "srl"], ["asr", "sra"], ["ror", "rotr"]] in
    def !toupper(row[0])#R : I<(outs R:$d), (ins R:$a, R:$b), row[0] # "\t$d, $a, $b",
                               [(set R:$d, (!cast<SDNode>(row[1]) R:$a, shift_amount:$b))]>;
  def RORI#R : I<(outs R:$d), (ins R:$a, number:$n), "ror\t$d, $a, $n">;
  def EXTR#R : I<(outs R:$d), (ins R:$a, R:$b, number:$n), "extr\t$d, $a, $b, $n">;
  defvar reduced = SDNodeXForm<"imm & " # !sub(width, 1)>;
  defvar opposite = SDNodeXForm<"imm.wrapping_neg() & " # !sub(width, 1)>;
  def : Pat<(rotr R:$a, (i32 imm:$n)), (!cast<Instruction>("RORI" # R) $a, (reduced $n))>;
  def : Pat<(rotl R:$a, (i32 imm:$n)), (!cast<Instruction>("RORI" # R) $a, (opposite $n))>;
  def : Pat<(fshr R:$a, R:$b, (i32 imm:$n)), (!cast<Instruction>("EXTR" # R) $a, $b, (reduced $n))>;
  def : Pat<(fshl R:$a, R:$b, (i32 imm:$n)), (!cast<Instruction>("EXTR" # R) $a, $b, (opposite $n))>;

  // These print as one of their many aliases.
  def UBFM#R : I<(outs RegisterOperand<R, "print::unsigned_field">:$d), (ins R:$a, bit_range:$f), "$d">;
  def SBFM#R : I<(outs RegisterOperand<R, "print::signed_field">:$d), (ins R:$a, bit_range:$f), "$d">;
  let Constraints = "$d = $old" in
    def BFM#R : I<(outs RegisterOperand<R, "print::inserted_field">:$d), (ins R:$old, R:$a, bit_range:$f), "$d">;
  foreach shift = [shl, srl, sra] in {
    def : Pat<(R.VT (shift unsigned_field:$f, (i32 imm))), (!cast<Instruction>("UBFM" # R) $f)>;
    def : Pat<(R.VT (shift signed_field:$f, (i32 imm))), (!cast<Instruction>("SBFM" # R) $f)>;
  }
  def : Pat<(R.VT (and unsigned_field:$f, imm)), (!cast<Instruction>("UBFM" # R) $f)>;
  def : Pat<(R.VT (sext_inreg signed_field:$f, node)), (!cast<Instruction>("SBFM" # R) $f)>;
  def : Pat<(R.VT (sext_inreg unsigned_field:$f, node)), (!cast<Instruction>("UBFM" # R) $f)>;
  def : Pat<(or (and R:$old, imm), inserted_field:$f), (!cast<Instruction>("BFM" # R) $old, $f)>;

  defm MUL#R : Binary<"mul", R, mul>;
  defm SDIV#R : Binary<"sdiv", R, sdiv>;
  defm UDIV#R : Binary<"udiv", R, udiv>;
  def MNEG#R : I<(outs R:$d), (ins R:$a, R:$b), "mneg\t$d, $a, $b", [(set R:$d, (ineg (product R:$a, R:$b)))]>;
  def MADD#R : I<(outs R:$d), (ins R:$a, R:$b, R:$c), "madd\t$d, $a, $b, $c",
                 [(set R:$d, (add (product R:$a, R:$b), R:$c))]>;
  def MSUB#R : I<(outs R:$d), (ins R:$a, R:$b, R:$c), "msub\t$d, $a, $b, $c",
                 [(set R:$d, (sub R:$c, (product R:$a, R:$b)))]>;

  defm CLZ#R : Unary<"clz", R, [ctlz, ctlz_zero_undef]>;
  defm RBIT#R : Unary<"rbit", R, [bitreverse]>;
  defm REV#R : Unary<"rev", R, [bswap]>;
  foreach node = [cttz, cttz_zero_undef] in
    def : Pat<(R.VT (node R:$a)), (!cast<Instruction>("CLZ" # R) (!cast<Instruction>("RBIT" # R) $a))>;
}

def REV16W : I<(outs W:$d), (ins W:$a), "rev16\t$d, $a", [(set W:$d, (rotr (bswap W:$a), (i32 16)))]>;
def REV32X : I<(outs X:$d), (ins X:$a), "rev32\t$d, $a", [(set X:$d, (rotr (bswap X:$a), (i32 32)))]>;
defm SMULH : Binary<"smulh", X, mulhs>;
defm UMULH : Binary<"umulh", X, mulhu>;

// Products of two values that fit in 32 bits.
multiclass LongProducts<string sign, ComplexPattern word> {
  def MULL : I<(outs X:$d), (ins W:$a, W:$b), sign # "mull\t$d, $a, $b", [(set X:$d, (mul word:$a, word:$b))]>;
  def MADDL : I<(outs X:$d), (ins W:$a, W:$b, X:$c), sign # "maddl\t$d, $a, $b, $c",
                [(set X:$d, (add (product word:$a, word:$b), X:$c))]>;
  def MSUBL : I<(outs X:$d), (ins W:$a, W:$b, X:$c), sign # "msubl\t$d, $a, $b, $c",
                [(set X:$d, (sub X:$c, (product word:$a, word:$b)))]>;
}
defm U : LongProducts<"u", ComplexPattern<i64, 1, "select::unsigned_word">>;
defm S : LongProducts<"s", ComplexPattern<i64, 1, "select::signed_word">>;

// Changes of width

let isPseudo = true in
  def ZERO_EXTEND : I<(outs X:$d), (ins W:$a), "", [(set X:$d, (zext W:$a))]>;
def : Pat<(i64 (and X:$a, 0xffffffff)), (COPY_TO_REGCLASS (MOVW (COPY_TO_REGCLASS $a, W)), X)>;
def : Pat<(i64 (sext (i32 signed_field:$f))), (SBFMX $f)>;
def : Pat<(i64 (sext (i32 unsigned_field:$f))), (UBFMX $f)>;
def : Pat<(i64 (anyext i32:$a)), (COPY_TO_REGCLASS $a, X)>;
def : Pat<(i32 (trunc i64:$a)), (COPY_TO_REGCLASS $a, W)>;

// Addresses

let isReMaterializable = true in {
  // Stands for what the kind of symbol needs.
  def ADDRESS : I<(outs X:$d), (ins plain:$s), "", [(set X:$d, symbol:$s)]>;
  def ADRP : I<(outs X:$d), (ins plain:$s), "adrp\t$d, $s">;
}
def ADD_LO12 : I<(outs X:$d), (ins X:$page, plain:$s), "add\t$d, $page, :lo12:$s">;
def LOAD_GOT : I<(outs X:$d), (ins plain:$s), "adrp\t$d, :got:$s\n\tldr\t$d, [$d, :got_lo12:$s]">;

def thread_pointer : TargetNode<SDTPointer>;
def frame_pointer : TargetNode<SDTPointer>;
// The address of a thread's variable in the program itself, given the thread pointer.
def local_exec : TargetNode<SDTIntBinOp>;
// Its distance from the thread pointer, in a library that is loaded at the start or in any.
def initial_exec : TargetNode<SDTFromPointer>;
def tls_descriptor : TargetNode<SDTFromPointer>;
def strip_signature : TargetNode<SDTFromPointer>;

def THREAD_POINTER : I<(outs X:$d), (ins), "mrs\t$d, TPIDR_EL0", [(set X:$d, (thread_pointer))]>;
def LOCAL_EXEC : I<(outs X:$d), (ins X:$a, plain:$s), "add\t$d, $a, :tprel_hi12:$s\n\tadd\t$d, $d, :tprel_lo12_nc:$s",
                   [(set X:$d, (local_exec X:$a, symbol:$s))]>;
def INITIAL_EXEC : I<(outs X:$d), (ins plain:$s), "adrp\t$d, :gottprel:$s\n\tldr\t$d, [$d, :gottprel_lo12:$s]",
                     [(set X:$d, (initial_exec symbol:$s))]>;
let isCall = true, Defs = [X1, X30, NZCV] in
  def TLS_DESCRIPTOR : I<(outs OnlyX0:$d), (ins plain:$s),
      "adrp\tx0, :tlsdesc:$s\n\tldr\tx1, [x0, :tlsdesc_lo12:$s]\n\tadd\tx0, x0, :tlsdesc_lo12:$s\n\t.tlsdesccall $s\n\tblr\tx1",
      [(set OnlyX0:$d, (tls_descriptor symbol:$s))]>;
// `xpaclri`, in the spelling that every version of the architecture accepts.
let Defs = [X30] in
  def STRIP_SIGNATURE : I<(outs X:$d), (ins X:$a), "mov\tx30, $a\n\thint\t#7\n\tmov\t$d, x30",
                          [(set X:$d, (strip_signature X:$a))]>;
def : Pat<(frame_pointer), (MOVX X29)>;
let hasSideEffects = true in {
  def GET_SP : I<(outs X:$d), (ins), "mov\t$d, sp", [(set X:$d, (stack_pointer))]>;
  def SET_SP : I<(outs), (ins X:$a), "mov\tsp, $a", [(set_stack_pointer X:$a)]>;
}
