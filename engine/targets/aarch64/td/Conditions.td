// What sets and reads the flags, and all that leaves a block.

def condition : Printed<"print::condition">;
def label : Printed<"print::label">;

// Compares if the flags meet a condition, and otherwise sets them to a constant. The immediate is a `Chain`.
let Immediate = IndexPayload in {
  def ccmp_flags : TargetNode<SDTypeProfile<1, 3,
      [SDTCisVT<0, flags>, SDTCisInt<1>, SDTCisScalar<1>, SDTCisSameAs<1, 2>, SDTCisVT<3, flags>]>>;
  def fccmp_flags : TargetNode<SDTypeProfile<1, 3,
      [SDTCisVT<0, flags>, SDTCisFP<1>, SDTCisScalar<1>, SDTCisSameAs<1, 2>, SDTCisVT<3, flags>]>>;
}
def chain : Printed<"print::chain">;

// What a conditional select does to its second operand on the way.
def incremented : ComplexPattern<?, 1, "select::incremented">;
def inverted : ComplexPattern<?, 1, "select::inverted">;
def negative : ComplexPattern<?, 1, "select::negative">;

// With a result if the value is wanted as well, and else under the name of the alias.
multiclass SetsFlags<string mnemonic, string alias, General R, SDNode node, ComplexPattern operand, string method> {
  let Defs = [NZCV] in {
    let RootTest = [{ n.has_twin() }], AddedComplexity = 1 in
      def "" : I<(outs R:$d), (ins R:$a, Flexible<R, method>:$b), mnemonic # "\t$d, $a, $b", [(node R:$a, operand:$b)]>;
    def _ONLY : I<(outs), (ins R:$a, Flexible<R, method>:$b), alias # "\t$a, $b", [(node R:$a, operand:$b)]>;
  }
  let RootTest = [{ n.has_twin() }], AddedComplexity = 1 in
    def : Pat<(node or_zero:$a, R:$b), (!cast<Instruction>(NAME) $a, $b, 0)>;
  def : Pat<(node or_zero:$a, R:$b), (!cast<Instruction>(NAME # "_ONLY") $a, $b, 0)>;
}

multiclass WithCarry<string mnemonic, General R, SDNode value, SDNode carry> {
  let Uses = [NZCV] in {
    def "" : I<(outs R:$d), (ins R:$a, R:$b), mnemonic # "\t$d, $a, $b",
               [(set R:$d, (value or_zero:$a, or_zero:$b, flags))]>;
    let Defs = [NZCV] in
      def S : I<(outs R:$d), (ins R:$a, R:$b), mnemonic # "s\t$d, $a, $b", [(carry (R.VT or_zero:$a), or_zero:$b, flags)]>;
  }
}

// `names` are those for two registers, for one twice, and for the zero register twice.
multiclass ChangingSelect<list<string> names, General R, ComplexPattern changed> {
  defvar method = "|p, o| print::changing_select(p, o, [\"" # !interleave(names, "\", \"") # "\"])";
  let Uses = [NZCV] in
    def "" : I<(outs RegisterOperand<R, method>:$d), (ins R:$a, R:$b, condition:$c), "$d",
               [(set R:$d, (selectflag or_zero:$a, changed:$b, flags, cond:$c))]>;
  def : Pat<(R.VT (selectflag changed:$b, or_zero:$a, flags, cond:$c)), (!cast<Instruction>(NAME) $a, $b, (opposite $c))>;
}

// Names the branch for the other case.
class Branch<dag inputs, string asm, string opposite, list<dag> pattern = []> : I<(outs), inputs, asm, pattern> {
  let isTerminator = true;
  string Opposite = opposite;
}
def opposite_branch : InstrProperty<"Opposite">;

foreach R = [W, X] in {
  defm ADDS#R : SetsFlags<"adds", "cmn", R, add_flags, arithmetic_operand, "print::arithmetic_operand">;
  defm SUBS#R : SetsFlags<"subs", "cmp", R, cmp_flags, arithmetic_operand, "print::arithmetic_operand">;
  defm ANDS#R : SetsFlags<"ands", "tst", R, and_flags, logical_operand, "print::logical_operand">;
  // Adding a number sets the flags just as subtracting its negation does, unless it is 0.
  foreach row = [["add_flags", "SUBS"], ["cmp_flags", "ADDS"]] in {
    defvar node = !cast<SDNode>(row[0]);
    let RootTest = [{ n.has_twin() }], AddedComplexity = 1 in
      def : Pat<(node R:$a, negated_number:$b), (!cast<Instruction>(row[1] # R) $a, $b)>;
    def : Pat<(node R:$a, negated_number:$b), (!cast<Instruction>(row[1] # R # "_ONLY") $a, $b)>;
  }
  let Defs = [NZCV] in
    def BICS#R : I<(outs R:$d), (ins R:$a, R:$b), "bics\t$d, $a, $b", [(and_flags R:$a, (not R:$b))]>;
  defm ADC#R : WithCarry<"adc", R, adc, adc_flags>;
  defm SBC#R : WithCarry<"sbc", R, sbb, sbb_flags>;

  let Uses = [NZCV], Defs = [NZCV] in {
    def CCMP#R : I<(outs), (ins R:$a, R:$b, chain:$c), "ccmp\t$a, $b, $c", [(ccmp_flags R:$a, R:$b, flags, node:$c)]>;
    def CCMPI#R : I<(outs), (ins R:$a, number:$b, chain:$c), "ccmp\t$a, $b, $c",
                    [(ccmp_flags R:$a, ImmLeaf<R.VT, [{ (0..32).contains(&imm) }]>:$b, flags, node:$c)]>;
    def CCMNI#R : I<(outs), (ins R:$a, number:$b, chain:$c), "ccmn\t$a, $b, $c",
                    [(ccmp_flags R:$a, ImmLeaf<R.VT, [{ (-31..0).contains(&imm) }], negated>:$b, flags, node:$c)]>;
  }

  let Uses = [NZCV] in
    def CSEL#R : I<(outs R:$d), (ins R:$a, R:$b, condition:$c), "csel\t$d, $a, $b, $c",
                   [(set R:$d, (selectflag or_zero:$a, or_zero:$b, flags, cond:$c))]>;
  defm CSINC#R : ChangingSelect<["csinc", "cinc", "cset"], R, incremented>;
  defm CSINV#R : ChangingSelect<["csinv", "cinv", "csetm"], R, inverted>;
  defm CSNEG#R : ChangingSelect<["csneg", "cneg", ""], R, negative>;
  defvar CSINC = !cast<Instruction>("CSINC" # R);
  defvar CSINV = !cast<Instruction>("CSINV" # R);
  def : Pat<(R.VT (setflag flags, cond:$c)), (CSINC ZR, ZR, (opposite $c))>;
  def : Pat<(R.VT (ineg (setflag flags, cond:$c))), (CSINV ZR, ZR, (opposite $c))>;
  def : Pat<(R.VT (sext_inreg (setflag flags, cond:$c), i1)), (CSINV ZR, ZR, (opposite $c))>;
  def : Pat<(add R:$a, (setflag flags, cond:$c)), (CSINC $a, $a, (opposite $c))>;

  foreach row = [["z", "nz", "SETEQ", "SETGE"], ["nz", "z", "SETNE", "SETLT"]] in {
    defvar own = !toupper(row[0]) # R;
    defvar other = !toupper(row[1]) # R;
    defvar equality = !cast<CondCode>(row[2]);
    def CB#own : Branch<(ins R:$a, label:$l), "cb" # row[0] # "\t$a, $l", "CB" # other>;
    def TB#own : Branch<(ins RegisterOperand<R, "print::tested_bit">:$a, number:$n, label:$l),
                        "tb" # row[0] # "\t$a, $l", "TB" # other>;
    defvar TB = !cast<Instruction>("TB" # own);
    defvar oneBit = ImmLeaf<R.VT, [{ (imm as u64 & n.ty().mask()).is_power_of_two() }], bit_number>;
    def : Pat<(brflag (cmp_flags R:$a, 0), equality), (!cast<Instruction>("CB" # own) $a, taken)>;
    def : Pat<(brflag (and_flags R:$a, oneBit:$n), equality), (TB $a, $n, taken)>;
    def : Pat<(brflag (cmp_flags R:$a, 0), !cast<CondCode>(row[3])), (TB $a, !sub(R.VT.Bits, 1), taken)>;
  }
}
def : Pat<(i64 (ineg (zext (i32 (setflag flags, cond:$c))))), (CSINVX ZR, ZR, (opposite $c))>;
def : Pat<(i64 (sext_inreg (anyext (i32 (setflag flags, cond:$c))), i1)), (CSINVX ZR, ZR, (opposite $c))>;
def : Pat<(add X:$a, (zext (i32 (setflag flags, cond:$c)))), (CSINCX $a, $a, (opposite $c))>;

let Uses = [NZCV] in
  def BCC : Branch<(ins condition:$c, label:$l), "b.$c\t$l", "BCC">;
def : Pat<(brflag flags, cond:$c), (BCC $c, taken)>;

def callee : PatLeaf<(symbol), [{ n.symbol().is_some_and(|symbol| !symbol.is_on_stack() && symbol.offset == 0) }]>;
let isTerminator = true, isBarrier = true in {
  def JUMP : I<(outs), (ins label:$l), "b\t$l">;
  def BR : I<(outs), (ins X:$a), "br\t$a", [(brind X:$a)]>;
  let isReturn = true in {
    def RET : I<(outs), (ins), "ret", [(ret)]>;
    let isCall = true in {
      def TAIL_B : I<(outs), (ins plain:$s), "b\t$s", [(tailcall callee:$s)]>;
      def TAIL_BR : I<(outs), (ins OnlyX17:$a), "br\t$a", [(tailcall OnlyX17:$a)]>;
    }
  }
}
let isCall = true, Defs = callerSaved in {
  def BL : I<(outs), (ins plain:$s), "bl\t$s", [(call callee:$s)]>;
  def BLR : I<(outs), (ins X:$a), "blr\t$a", [(call X:$a)]>;
}

let hasSideEffects = true in {
  def TRAP : I<(outs), (ins), "brk\t#0x1", [(trap)]>;
  def DEBUG_TRAP : I<(outs), (ins), "brk\t#0xf000", [(debugtrap)]>;
  def HINT : I<(outs), (ins number:$n), "hint\t$n">;
}
