// What reads the condition codes, and all that leaves a block.

def condition : Printed<"print::condition">;

// The codes for 32 bits, for 64, and for floats.
foreach codes = ["icc", "xcc", "fcc0"] in {
  defvar C = !toupper(codes);
  defvar branch = !if(!eq(codes, "fcc0"), "fb$c", "b$c");
  let RootTest = "select::codes(n) == \"" # codes # "\"" in {
    let Predicates = [IsV9] in {
      let isTerminator = true, HasDelaySlot = true, Uses = [CC] in
        def BRANCH_#C : I<(outs), (ins condition:$c, brtarget:$l), branch # " %" # codes # ", $l">;
      def : Pat<(brflag flags, cond:$c), (!cast<Instruction>("BRANCH_" # C) $c, taken)>;
    }
    let Predicates = [IsV8] in {
      let isTerminator = true, HasDelaySlot = true, Uses = [CC] in
        def BRANCH_V8_#C : I<(outs), (ins condition:$c, brtarget:$l), branch # " $l">;
      def : Pat<(brflag flags, cond:$c), (!cast<Instruction>("BRANCH_V8_" # C) $c, taken)>;
    }

    foreach R = [Word, Long, Single, Double] in {
      defvar type = !head(R.RegTypes);
      defvar move = !cond(!eq(R, Single): "fmovs", !eq(R, Double): "fmovd", true: "mov");
      defvar inputs = (ins R:$old, R:$a, condition:$c);
      let Constraints = "$d = $old", Uses = [CC] in {
        def MOVE_#R#_#C : I<(outs R:$d), inputs, move # "$c %" # codes # ", $a, $d">;
        // An annulling branch runs its delay slot only if it is taken.
        if !ne(R, Double) then
          def SKIP_#R#_#C : I<(outs R:$d), inputs, branch # ",a .+8\n\t" # move # " $a, $d">;
      }
      foreach isV9 = [0, 1] in
        let Predicates = [!if(isV9, IsV9, IsV8)] in {
          defvar Op = !cast<Instruction>(!if(!or(isV9, !eq(R, Double)), "MOVE_", "SKIP_") # R # "_" # C);
          if !and(!eq(R, Double), !not(isV9)) then {
            defvar Half = !cast<Instruction>("SKIP_Single_" # C);
            def : Pat<(selectflag f64:$a, f64:$old, flags, cond:$c),
                      (REG_SEQUENCE Double, (Half (EXTRACT_SUBREG $old, Single, upper), (EXTRACT_SUBREG $a, Single, upper), $c),
                                            (Half (EXTRACT_SUBREG $old, Single, lower), (EXTRACT_SUBREG $a, Single, lower), $c))>;
          } else {
            def : Pat<(type (selectflag short_source:$a, type:$old, flags, cond:$c)), (Op $old, $a, $c)>;
          }
          if !eq(type.Kind, "int") then {
            def : Pat<(type (selectflag type:$old, ImmLeaf<type, [{ (-1024..1024).contains(&imm) }]>:$a, flags, cond:$c)),
                      (Op $old, (unchanged $a), (opposite $c))>;
            def : Pat<(type (setflag flags, cond:$c)), (Op (!cast<Instruction>("CONSTANT_" # R) 0), 1, $c)>;
          }
        }
    }
  }
}

let isTerminator = true, isBarrier = true, HasDelaySlot = true in {
  def BA : I<(outs), (ins brtarget:$l), "ba $l">;
  def JMP : I<(outs), (ins Long:$a), "jmp $a">;
  let isReturn = true in {
    // A function that gives a structure returns past the word that holds its size.
    def RET : I<(outs), (ins), "ret", [(ret)]>;
    let RootTest = [{ n.imm() != 0 }], AddedComplexity = 1 in
      def RET_PAST : I<(outs), (ins), "jmp %i7+12", [(ret)]>;
    def RETL : I<(outs), (ins), "retl">;
    def RETL_PAST : I<(outs), (ins), "jmp %o7+12">;
    let isCall = true in {
      def TAIL_CALL : I<(outs), (ins plain:$s), "call $s">;
      def TAIL_JMP : I<(outs), (ins OnlyG2:$a), "jmp $a">;
    }
  }
}
// The last operand is the call's immediate.
let isCall = true, Defs = callerSaved, HasDelaySlot = true in
  def CALL : I<(outs), (ins Long:$a, plain:$size), "call $a">;
// `longjmp` brings back a window as it was last, not as it was at the `setjmp`.
let isCall = true, Defs = callerSaved # Named<"L", !range(8)>.Members # Named<"I", !range(6)>.Members, HasDelaySlot = true in
  def CALL_KEEPING_NOTHING : I<(outs), (ins Long:$a, plain:$size), "call $a">;
foreach Pointer = [Word, Long] in {
  defvar pointer = Pointer.VT;
  def : Pat<(call ComplexPattern<pointer, 2, "select::callee", 0>:$a), (CALL $a)>;
  def : Pat<(tailcall (pointer direct_callee:$s)), (TAIL_CALL $s)>;
  def : Pat<(tailcall pointer:$a), (TAIL_JMP $a)>;
  def : Pat<(brind pointer:$a), (JMP (COPY_TO_REGCLASS $a, Long))>;
}

// Stores the windows of all callers in their frames.
def flush_windows : TargetNode<SDTNone, [SDNPSideEffect]>;
let hasSideEffects = true in {
  def TRAP : I<(outs), (ins), "ta 5", [(trap)]>;
  def DEBUG_TRAP : I<(outs), (ins), "ta 1", [(debugtrap)]>;
  let Predicates = [IsV9] in
    def FLUSHW : I<(outs), (ins), "flushw", [(flush_windows)]>;
  let Predicates = [IsV8] in
    def FLUSH_BY_TRAP : I<(outs), (ins), "ta 3", [(flush_windows)]>;
  def NOP : I<(outs), (ins), "nop">;
  def UNIMP : I<(outs), (ins plain:$n), "unimp $n">;
  def SAVE : I<(outs), (ins Long:$size), "save %sp, $size, %sp">;
  def DESCRIBE_WINDOW : I<(outs), (ins), ".cfi_def_cfa_register %fp\n\t.cfi_window_save\n\t.cfi_register %o7, %i7">;
  def RESTORE : I<(outs), (ins), "restore">;
  // Adds in the old window, and writes in the caller's.
  def RESTORE_SUM : I<(outs Long:$d), (ins Long:$a, Long:$b), "restore $a, $b, $d">;
  def DECLARE : I<(outs), (ins Long:$r), ".register $r, #scratch">;
  def DECLARE_THREAD : I<(outs), (ins), ".register %g7, #ignore">;
}
