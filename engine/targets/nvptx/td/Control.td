// Branches, calls and special registers. What differs from one use to the next comes as the name of a symbol.

def SDTText : SDTypeProfile<0, 1, [SDTCisVT<0, i64>]>;
def SDTRead : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisVT<1, i64>]>;
// Lines that have no operands: fences, barriers and what surrounds a call.
def statement : TargetNode<SDTText, [SDNPSideEffect]>;
// The callee, and the text before and after it. The immediate is 1 for a call through a register.
let Immediate = NumberPayload in
  def call_between : TargetNode<SDTypeProfile<0, 3, [SDTCisVT<0, i64>, SDTCisVT<1, i64>, SDTCisVT<2, i64>]>, [SDNPSideEffect]>;
// A special register that stays the same, or one that may change.
def special : TargetNode<SDTRead>;
def changing_special : TargetNode<SDTRead, [SDNPSideEffect]>;
def barrier : TargetNode<SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i64>]>, [SDNPSideEffect]>;

foreach k = [I32, I64] in {
  defvar asm = "mov.u" # k.Bits # " \t$d, $s";
  def SPECIAL_#k : I<(outs k.R:$d), (ins plain:$s), asm, [(set k.VT:$d, (special symbol:$s))]>;
  let hasSideEffects = true in
    def CHANGING_#k : I<(outs k.R:$d), (ins plain:$s), asm, [(set k.VT:$d, (changing_special symbol:$s))]>;
}

let hasSideEffects = true in {
  let AsmString = "$s" in
    def STATEMENT : I<(outs), (ins plain:$s), "", [(statement symbol:$s)]>;
  def CALL : I<(outs), (ins B64:$callee, plain:$before, plain:$after), "$before$callee$after",
               [(call_between ComplexPattern<i64, 1, "select::callee">:$callee, symbol:$before, symbol:$after)]>;
  def BARRIER : I<(outs), (ins B32:$id, plain:$s), "$s \t$id", [(barrier any:$id, symbol:$s)]>;
  def TRAP : I<(outs), (ins), "trap", [(trap)]>;
  def BRKPT : I<(outs), (ins), "brkpt", [(debugtrap)]>;
  def EXIT : I<(outs), (ins), "exit">;
  def NO_UNROLL : I<(outs), (ins), ".pragma \"nounroll\"">;
}

let isTerminator = true in {
  def BRA_IF : I<(outs), (ins P:$c, brtarget:$l), "@$c bra \t$l">;
  def BRA_UNLESS : I<(outs), (ins P:$c, brtarget:$l), "@!$c bra \t$l">;
  let isBarrier = true in {
    def BRA : I<(outs), (ins brtarget:$l), "bra.uni \t$l">;
    let isReturn = true in
      def RET : I<(outs), (ins), "ret", [(ret)]>;
  }
}
def : Pat<(brcond P:$c), (BRA_IF $c, taken)>;
def : Pat<(brcond (not P:$c)), (BRA_UNLESS $c, taken)>;
