// Shifts, fields and bit counts.

defvar shifts = [["asl", "shl"], ["lsr", "srl"], ["asr", "sra"]];
foreach w = [W, D] in {
  defvar amount = Within<0, !sub(w.VT.Bits, 1)>;
  foreach row = shifts in {
    defvar shift = !cast<SDNode>(row[1]);
    defvar name = !toupper(row[0]) # "_" # w;
    def "" # name : I<upperSlots, (outs w.R:$d), (ins w.R:$a, Word:$n), "$d = " # row[0] # "($a,$n)",
                      [(set w.R:$d, (w.VT (shift w.R:$a, (i32 Word:$n))))]>;
    def name # _CONSTANT : I<upperSlots, (outs w.R:$d), (ins w.R:$a, plain:$n), "$d = " # row[0] # "($a,#$n)",
                             [(set w.R:$d, (w.VT (shift w.R:$a, amount:$n)))]>;
    foreach outer = [["+", "add"], ["-", "sub"], ["&", "and"], ["|", "or"], ["^", "xor"]] in {
      defvar both = !toupper(outer[1]) # "_" # name;
      defvar operation = !cast<SDNode>(outer[1]);
      defvar old = !if(!eq(w, W), (i32 computed:$old), (i64 Pair:$old));
      if !or(!ne(outer[1], "xor"), !ne(row[0], "asr")) then {
        def both # _CONSTANT : Accumulate<outer[0], w.R, (ins w.R:$a, plain:$n), row[0] # "($a,#$n)">;
        def : Pat<(operation old, (Once<shift> w.R:$a, amount:$n)), (!cast<Instruction>(both # "_CONSTANT") $old, $a, $n)>;
      }
      if !ne(outer[1], "xor") then {
        def "" # both : Accumulate<outer[0], w.R, (ins w.R:$a, Word:$n), row[0] # "($a,$n)">;
        def : Pat<(operation old, (Once<shift> w.R:$a, computed:$n)), (!cast<Instruction>(both) $old, $a, $n)>;
      }
    }
  }
  let Predicates = [HasV60] in
    def ROL_#w : I<upperSlots, (outs w.R:$d), (ins w.R:$a, plain:$n), "$d = rol($a,#$n)", [(set w.R:$d, (w.VT (rotl w.R:$a, amount:$n)))]>;

  // A field is its width and its position.
  foreach name = ["extractu", "extract"] in
    def !toupper(name)#_#w : I<upperSlots, (outs w.R:$d), (ins w.R:$a, plain:$width, plain:$at), "$d = " # name # "($a,#$width,#$at)">;
  def : Pat<(w.VT (and ComplexPattern<?, 3, "select::unsigned_field">:$field, imm)), (!cast<Instruction>("EXTRACTU_" # w) $field)>;
  def : Pat<(w.VT (sra ComplexPattern<?, 3, "select::signed_field">:$field, (i32 imm))), (!cast<Instruction>("EXTRACT_" # w) $field)>;

  def BREV_#w : Unary<upperSlots, "brev", bitreverse, w.R, w.VT>;
  foreach row = [["cl", "ctlz"], ["ct", "cttz"]] in {
    defvar zeros = [!cast<SDNode>(row[1]), !cast<SDNode>(row[1] # "_zero_undef")];
    def !toupper(row[0])#"0_"#w : Unary<upperSlots, row[0] # "0",
        PatFrags<(ops node:$a), !foreach(count, zeros, (count node:$a))>, Word, i32, w.R, w.VT>;
    def !toupper(row[0])#"1_"#w : Unary<upperSlots, row[0] # "1",
        PatFrags<(ops node:$a), !foreach(count, zeros, (count (not node:$a)))>, Word, i32, w.R, w.VT>;
  }
}
def POPCOUNT : Unary<upperSlots, "popcount", ctpop, Word, i32, Pair, i64>;
def : Pat<(i32 (ctpop i32:$a)), (POPCOUNT (REG_SEQUENCE Pair, $a, (CONSTANT 0)))>;
def SWIZ : Unary<upperSlots, "swiz", bswap, Word, i32>;

let AddedComplexity = 1 in {
  def ADDASL : I<upperSlots, (outs Word:$d), (ins Word:$a, Word:$b, plain:$n), "$d = addasl($a,$b,#$n)",
                 [(set Word:$d, (add computed:$a, (Once<shl> Word:$b, Within<0, 7>:$n)))]>;
  def : Pat<(shl Word:$a, (i32 1)), (ADD_W $a, $a)>;
}
foreach row = [["asl", "shl"], ["lsr", "srl"]] in
  foreach outer = [add, or] in
    let Constraints = "$d = $a" in
      def CONSTANT_#!toupper(outer # "_" # row[0]) : I<upperSlots, (outs Word:$d), (ins Unsigned<8>:$c, Word:$a, plain:$n),
          "$d = " # outer # "($c," # row[0] # "($a,#$n))",
          [(set Word:$d, (i32 (outer (Once<!cast<SDNode>(row[1])> Word:$a, Within<0, 31>:$n), known:$c)))]>;
def LSL_OF_CONSTANT : I<upperSlots, (outs Word:$d), (ins plain:$c, Word:$n), "$d = lsl(#$c,$n)",
                        [(set Word:$d, (shl Within<-32, 31>:$c, computed:$n))]>;

class Simple<string name, dag source> : I<anySlot, (outs Word:$d), (ins Word:$a), "$d = " # name # "($a)", [(set Word:$d, (i32 source))]>;
let AddedComplexity = 1 in {
  def ASLH : Simple<"aslh", (shl Word:$a, (i32 16))>;
  def ASRH : Simple<"asrh", (sra Word:$a, (i32 16))>;
}
def SXTB : Simple<"sxtb", (sext_inreg Word:$a, i8)>;
def SXTH : Simple<"sxth", (sext_inreg Word:$a, i16)>;
let AddedComplexity = 1 in
  def ZXTH : Simple<"zxth", (and Word:$a, 0xffff)>;

foreach row = [["setbit", "or", ""], ["togglebit", "xor", ""], ["clrbit", "and", "!"]] in {
  defvar logic = !cast<SDNode>(row[1]);
  defvar position = SDNodeXForm<"i64::from((" # row[2] # "imm).trailing_zeros())">;
  // `and` and `or` have short constants, and more slots.
  defvar is_long = !if(!eq(logic, xor), "", " && !(-512..512).contains(&imm)");
  defvar bit_mask = ImmLeaf<i32, "(" # row[2] # "imm as u32).is_power_of_two()" # is_long, position>;
  defvar one = (shl (i32 1), (i32 Word:$n));
  let AddedComplexity = 1 in
    def !toupper(row[0])#_CONSTANT : I<upperSlots, (outs Word:$d), (ins Word:$a, plain:$n), "$d = " # row[0] # "($a,#$n)",
                                       [(set Word:$d, (logic Word:$a, bit_mask:$n))]>;
  let AddedComplexity = 2 in
    def !toupper(row[0]) : I<upperSlots, (outs Word:$d), (ins Word:$a, Word:$n), "$d = " # row[0] # "($a,$n)",
                             [(set Word:$d, (logic Word:$a, !if(!eq(logic, and), (not one), one)))]>;
}

// The first operand with so many low bits of the second at this position.
def insert : TargetNode<SDTypeProfile<1, 4, !foreach(i, !range(5), SDTCisVT<i, i32>)>>;
let Constraints = "$d = $old" in
  def INSERT : I<upperSlots, (outs Word:$d), (ins Word:$old, Word:$a, plain:$width, plain:$at), "$d = insert($a,#$width,#$at)",
                 [(set Word:$d, (insert Word:$old, Word:$a, imm:$width, imm:$at))]>;

// The low halves of two words, the first above the second.
def combine_halves : TargetNode<SDTIntBinOp>;
foreach first = ["l", "h"] in
  foreach second = ["l", "h"] in {
    defvar name = !toupper("COMBINE_" # first # second);
    let AddedComplexity = 20 in
      def "" # name : I<anySlot, (outs Word:$d), (ins Word:$a, Word:$b), "$d = combine($a." # first # ",$b." # second # ")",
          [(set Word:$d, (i32 (or !if(!eq(first, "l"), (shl Word:$a, (i32 16)), (and Word:$a, -65536)),
                                  !if(!eq(second, "l"), (and Word:$b, 0xffff), (srl Word:$b, (i32 16))))))]>;
    def : Pat<(i32 (combine_halves !if(!eq(first, "l"), (i32 Word:$a), (upper_half Word:$a)),
                                   !if(!eq(second, "l"), (i32 Word:$b), (upper_half Word:$b)))), (!cast<Instruction>(name) $a, $b)>;
  }
