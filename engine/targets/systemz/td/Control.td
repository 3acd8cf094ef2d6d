// All that leaves a block.

def callee : ComplexPattern<i64, 1, "select::callee">;

let isTerminator = true in {
  let Uses = [CC] in {
    def BRC : I<(outs), (ins condition:$c, brtarget:$l), "j$c\t$l">;
    def BRCL : I<(outs), (ins condition:$c, brtarget:$l), "jg$c\t$l">;
    def RETURN_IF : I<(outs), (ins condition:$c), "b${c}r\t%r14">;
    def TAIL_CALL_IF : I<(outs), (ins condition:$c, plain:$s), "jg$c\t$s@PLT">;
  }
  let isBarrier = true in {
    def J : I<(outs), (ins brtarget:$l), "j\t$l">;
    def JG : I<(outs), (ins brtarget:$l), "jg\t$l">;
    def BR : I<(outs), (ins ADDR64:$a), "br\t$a", [(brind ADDR64:$a)]>;
    let isReturn = true in {
      def RETURN : I<(outs), (ins), "br\t%r14", [(ret)]>;
      let isCall = true in {
        def TAIL_CALL : I<(outs), (ins plain:$s), "jg\t$s@PLT", [(tailcall callee:$s)]>;
        def TAIL_BR : I<(outs), (ins OnlyR1:$a), "br\t$a", [(tailcall OnlyR1:$a)]>;
      }
    }
  }
}
def : Pat<(brflag flags, cond:$c), (BRC $c, taken)>;

let isCall = true, Defs = callerSaved in {
  def BRASL : I<(outs), (ins plain:$s), "brasl\t%r14, $s@PLT", [(call callee:$s)]>;
  def BASR : I<(outs), (ins ADDR64:$a), "basr\t%r14, $a", [(call ADDR64:$a)]>;
}

// A jump into its own second halfword, which is no instruction.
let hasSideEffects = true in
  def TRAP : I<(outs), (ins), "j\t.+2", [(trap), (debugtrap)]>;
