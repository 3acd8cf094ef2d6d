// Packets, frames, and all that leaves a block.

let AsmString = "{" in
  def OPEN : I<[], (outs), (ins), "">;
let AsmString = "}" in
  def CLOSE : I<[], (outs), (ins), "">;

let isTerminator = true in
  foreach row = [["IF", ""], ["UNLESS", "!"]] in {
    let DotNew = "JUMP_" # row[0] # "_NEW" in
      def JUMP_#row[0] : I<upperSlots, (outs), (ins Pred:$p, brtarget:$l), "if (" # row[1] # "$p) jump:nt $l">;
    def JUMP_#row[0]#_NEW : I<upperSlots, (outs), (ins Pred:$p, brtarget:$l), "if (" # row[1] # "$p.new) jump:nt $l">;
  }
def : Pat<(brcond Pred:$p), (JUMP_IF $p, taken)>;
def : Pat<(brcond (not Pred:$p)), (JUMP_UNLESS $p, taken)>;

let isTerminator = true, isBarrier = true in {
  def JUMP : I<upperSlots, (outs), (ins brtarget:$l), "jump $l">;
  def JUMPR : I<[2], (outs), (ins Word:$a), "jumpr $a", [(brind Word:$a)]>;
  let isReturn = true in {
    let Uses = [R31] in
      def RETURN : I<[2], (outs), (ins), "jumpr r31", [(ret)]>;
    let Uses = [R30], Defs = [R29, R30, R31], mayLoad = true in
      def DEALLOC_RETURN : I<[0], (outs), (ins), "r31:30 = dealloc_return(r30):raw">;
    let isCall = true in {
      def TAIL_JUMP : I<upperSlots, (outs), (ins plain:$s), "jump $s", [(tailcall (i32 direct_callee:$s))]>;
      def TAIL_JUMPR : I<[2], (outs), (ins Temporary:$a), "jumpr $a", [(tailcall Temporary:$a)]>;
    }
  }
}
let isCall = true, Defs = callerSaved in {
  def CALL : I<upperSlots, (outs), (ins plain:$s), "call $s", [(call (i32 direct_callee:$s))]>;
  def CALLR : I<[2], (outs), (ins Word:$a), "callr $a", [(call Word:$a)]>;
}

let Uses = [R29, R30, R31], Defs = [R29, R30], mayStore = true, IsOnlyStore = true in
  def ALLOCFRAME : I<[0], (outs), (ins plain:$size), "allocframe(r29,#$size):raw">;
let Uses = [R30], Defs = [R29, R30, R31], mayLoad = true in
  def DEALLOCFRAME : I<memorySlots, (outs), (ins), "r31:30 = deallocframe(r30):raw">;

let hasSideEffects = true in {
  // The address is misaligned, and this is the one that debuggers know.
  let AsmString = "{ r15:14 = memd(##3134984174) }" in
    def TRAP : I<[], (outs), (ins), "", [(trap)]>;
  let AsmString = "{ brkpt }" in
    def DEBUG_TRAP : I<[], (outs), (ins), "", [(debugtrap)]>;
}
