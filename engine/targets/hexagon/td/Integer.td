// Constants, pairs and integer arithmetic.

class Unary<list<int> slots, string name, SDPatternOperator operation, RegisterClass To, ValueType to,
            RegisterClass From = To, ValueType from = to, string suffix = "">
    : I<slots, (outs To:$d), (ins From:$a), "$d = " # name # "($a)" # suffix, [(set To:$d, (to (operation (from From:$a))))]>;
class Binary<list<int> slots, string name, SDPatternOperator operation, RegisterClass R, ValueType type, string suffix = "">
    : I<slots, (outs R:$d), (ins R:$a, R:$b), "$d = " # name # "($a,$b)" # suffix, [(set R:$d, (type (operation R:$a, R:$b)))]>;
// `$d += what`, and the like.
class Accumulate<string sign, RegisterClass R, dag inputs, string what>
    : I<upperSlots, (outs R:$d), !con((ins R:$old), inputs), "$d " # sign # "= " # what> {
  let Constraints = "$d = $old";
}
// No constant, which would be better folded.
def computed : ComplexPattern<i32, 1, "select::computed", 0>;
// Bits 16 to 31, with anything above.
def upper_half : PatFrags<(ops node:$a), [(srl node:$a, (i32 16)), (sra node:$a, (i32 16))]>;

class Width<RegisterClass registers, ValueType type, list<int> simple> {
  RegisterClass R = registers;
  ValueType VT = type;
  // The slots of the simplest operations.
  list<int> Simple = simple;
}
def W : Width<Word, i32, anySlot>;
def D : Width<Pair, i64, upperSlots>;

def TRANSFER : I<anySlot, (outs Word:$d), (ins Word:$a), "$d = $a">;
let isReMaterializable = true in {
  def CONSTANT : I<anySlot, (outs Word:$d), (ins Signed<16>:$n), "$d = $n">;
  // These two wait for their registers and for the frame.
  def CONSTANT_PAIR : I<anySlot, (outs Pair:$d), (ins plain:$n), "">;
  def ADDRESS : I<anySlot, (outs Word:$d), (ins plain:$s), "", [(set Word:$d, (i32 symbol:$s))]>;
}
def : Pat<(i32 imm:$n), (CONSTANT $n)>;
def : Pat<(i64 imm:$n), (CONSTANT_PAIR $n)>;

// Two transfers in one.
def COMBINE : I<anySlot, (outs Pair:$d), (ins Word:$a, Word:$b), "$d = combine($a,$b)">;
def COMBINE_HIGH : I<anySlot, (outs Pair:$d), (ins Signed<8>:$a, Word:$b), "$d = combine($a,$b)">;
def COMBINE_LOW : I<anySlot, (outs Pair:$d), (ins Word:$a, Signed<8>:$b), "$d = combine($a,$b)">;
def COMBINE_SHORT_LOW : I<anySlot, (outs Pair:$d), (ins Signed<8>:$a, plain:$b), "$d = combine($a,#$b)">;
def COMBINE_SHORT_HIGH : I<anySlot, (outs Pair:$d), (ins plain:$a, extended:$b), "$d = combine(#$a,$b)">;

def : Pat<(i64 (build_pair i32:$a, i32:$b)), (REG_SEQUENCE Pair, $a, $b)>;
def : Pat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG $a, Word, low)>;
def : Pat<(i32 (high_half i64:$a)), (EXTRACT_SUBREG $a, Word, high)>;
def : Pat<(i32 (trunc (srl i64:$a, (i32 32)))), (EXTRACT_SUBREG $a, Word, high)>;
def : Pat<(i64 (anyext i32:$a)), (REG_SEQUENCE Pair, $a, (IMPLICIT_DEF Word))>;
def : Pat<(i64 (zext i32:$a)), (REG_SEQUENCE Pair, $a, (CONSTANT 0))>;
def SXTW : Unary<upperSlots, "sxtw", sext, Pair, i64, Word, i32>;
def : Pat<(i64 (sext_inreg i64:$a, i32)), (SXTW (EXTRACT_SUBREG $a, Word, low))>;

foreach w = [W, D] in {
  foreach operation = [add, sub, and, or, xor] in
    def !toupper(!cast<string>(operation))#_#w : Binary<w.Simple, !cast<string>(operation), operation, w.R, w.VT>;
  foreach row = [["min", "smin"], ["max", "smax"], ["minu", "umin"], ["maxu", "umax"]] in
    def !toupper(row[0])#_#w : Binary<upperSlots, row[0], !cast<SDNode>(row[1]), w.R, w.VT>;
  foreach logic = [and, or] in
    def !toupper(!cast<string>(logic))#_NOT_#w : I<w.Simple, (outs w.R:$d), (ins w.R:$a, w.R:$b), "$d = " # logic # "($a,~$b)",
                                                   [(set w.R:$d, (w.VT (logic w.R:$a, (not w.R:$b))))]>;
  def ABS_#w : Unary<upperSlots, "abs", abs, w.R, w.VT>;
  def ADD_SAT_#w : Binary<w.Simple, "add", saddsat, w.R, w.VT, ":sat">;
}
def SUB_SAT : Binary<anySlot, "sub", ssubsat, Word, i32, ":sat">;
def NEG_D : Unary<upperSlots, "neg", ineg, Pair, i64>;
def NOT_D : Unary<upperSlots, "not", not, Pair, i64>;

class WithConstant<string name, Extendable Short>
    : I<anySlot, (outs Word:$d), (ins Word:$a, Short:$n), "$d = " # name # "($a,$n)",
        [(set Word:$d, (i32 (!cast<SDNode>(name) Word:$a, known:$n)))]>;
def ADD_CONSTANT : WithConstant<"add", Signed<16>>;
def AND_CONSTANT : WithConstant<"and", Signed<10>>;
def OR_CONSTANT : WithConstant<"or", Signed<10>>;
def SUB_FROM : I<anySlot, (outs Word:$d), (ins Signed<10>:$n, Word:$a), "$d = sub($n,$a)", [(set Word:$d, (i32 (sub known:$n, Word:$a)))]>;
def : Pat<(i32 (not Word:$a)), (SUB_FROM -1, $a)>;

// Two operations in one.
def ADD_ADD : I<upperSlots, (outs Word:$d), (ins Word:$a, Word:$b, Signed<6>:$n), "$d = add($a,add($b,$n))",
                [(set Word:$d, (i32 (add (Once<add> Word:$a, Word:$b), known:$n)))]>;
foreach row = [["+", "add", "add"], ["-", "sub", "add"], ["+", "add", "sub"], ["&", "and", "and"], ["&", "and", "or"], ["&", "and", "xor"],
               ["|", "or", "and"], ["|", "or", "or"], ["|", "or", "xor"], ["^", "xor", "and"], ["^", "xor", "or"], ["^", "xor", "xor"]] in {
  defvar name = !toupper(row[1] # "_OF_" # row[2]);
  def "" # name : Accumulate<row[0], Word, (ins Word:$a, Word:$b), row[2] # "($a,$b)">;
  def : Pat<(i32 (!cast<SDNode>(row[1]) computed:$old, (Once<!cast<SDNode>(row[2])> computed:$a, computed:$b))),
            (!cast<Instruction>(name) $old, $a, $b)>;
}

// Sums of half words, sign-extended or moved up.
foreach operation = [add, sub] in
  foreach half = ["l", "h"] in {
    defvar second = !if(!eq(half, "l"), (i32 Word:$b), (upper_half Word:$b));
    defvar asm = "$d = " # operation # "($a.l,$b." # half # ")";
    def !toupper(operation # "_HALF_" # half) : I<upperSlots, (outs Word:$d), (ins Word:$a, Word:$b), asm,
                                                  [(set Word:$d, (i32 (sext_inreg (Once<operation> Word:$a, second), i16)))]>;
    def !toupper(operation # "_HALF_UP_" # half) : I<upperSlots, (outs Word:$d), (ins Word:$a, Word:$b), asm # ":<<16",
                                                     [(set Word:$d, (i32 (shl (Once<operation> Word:$a, second), (i32 16))))]>;
  }

// Multiplication

def MPYI : Binary<upperSlots, "mpyi", mul, Word, i32>;
def MPY_HIGH : Binary<upperSlots, "mpy", mulhs, Word, i32>;
def MPYU_HIGH : Binary<upperSlots, "mpyu", mulhu, Word, i32>;
def MPYI_POSITIVE : I<upperSlots, (outs Word:$d), (ins Word:$a, Unsigned<8>:$n), "$d = +mpyi($a,$n)",
                      [(set Word:$d, (i32 (mul Word:$a, imm:$n)))]>;
def MPYI_NEGATIVE : I<upperSlots, (outs Word:$d), (ins Word:$a, plain:$n), "$d = -mpyi($a,#$n)">;
def : Pat<(mul Word:$a, Within<-255, -1>:$n), (MPYI_NEGATIVE $a, (negated $n))>;
def ADD_MPYI : Accumulate<"+", Word, (ins Word:$a, Word:$b), "mpyi($a,$b)">;
let AddedComplexity = 1 in
  def : Pat<(i32 (add Word:$old, (Once<mul> Word:$a, Word:$b))), (ADD_MPYI $old, $a, $b)>;
foreach row = [["+", "add"], ["-", "sub"]] in {
  def !toupper(row[1])#_MPYI_CONSTANT : Accumulate<row[0], Word, (ins Word:$a, Unsigned<8>:$n), "mpyi($a,$n)">;
  def : Pat<(i32 (!cast<SDNode>(row[1]) Word:$old, (Once<mul> Word:$a, imm:$n))),
            (!cast<Instruction>(!toupper(row[1]) # "_MPYI_CONSTANT") $old, $a, $n)>;
}
def CONSTANT_ADD_MPYI : I<upperSlots, (outs Word:$d), (ins Unsigned<6>:$n, Word:$a, Word:$b), "$d = add($n,mpyi($a,$b))",
                          [(set Word:$d, (i32 (add (Once<mul> Word:$a, Word:$b), known:$n)))]>;

// The whole product of two words.
def SDTWideProduct : SDTypeProfile<1, 2, [SDTCisVT<0, i64>, SDTCisVT<1, i32>, SDTCisVT<2, i32>]>;
foreach name = ["mpy", "mpyu"] in {
  def wide_#name : TargetNode<SDTWideProduct, [SDNPCommutative]>;
  defvar product = !cast<SDNode>("wide_" # name);
  def !toupper(name) : I<upperSlots, (outs Pair:$d), (ins Word:$a, Word:$b), "$d = " # name # "($a,$b)",
                         [(set Pair:$d, (product Word:$a, Word:$b))]>;
  foreach row = [["+", "add"], ["-", "sub"]] in {
    def !toupper(row[1] # "_" # name) : Accumulate<row[0], Pair, (ins Word:$a, Word:$b), name # "($a,$b)">;
    def : Pat<(!cast<SDNode>(row[1]) i64:$old, (Once<product> Word:$a, Word:$b)),
              (!cast<Instruction>(!toupper(row[1] # "_" # name)) $old, $a, $b)>;
  }
}
