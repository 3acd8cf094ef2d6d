// What reads the flags, and what changes control.

defvar withoutCmov = [FR32, FR64, VR128, VR256, VR512, VK16, VK64];

def LowByte : RegisterOperand<GR32, "print_low_byte">;

let Uses = [EFLAGS], IsConditional = true in {
  def SETCC : X86Inst<(outs GR8:$dst), (ins Condition:$cond), "set$cond\t$dst", [(set i8:$dst, (setflag flags:$f, cond:$cond))]>;

  // The same, into a register that was cleared before the flags were set.
  def SETCC32 : X86Inst<(outs LowByte:$dst), (ins GR32:$lhs, Condition:$cond), "set$cond\t$dst">, InPlace;

  foreach w = [Dword, Qword] in {
    defvar asm = "cmov${cond}" # w.Suffix # "\t$rhs, $dst";
    def CMOV#w.Bits#rr : X86Inst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$rhs, Condition:$cond), asm>, InPlace;
    // All ones under `ULt` or `Carry`. It reads its register, but the result does not depend on that.
    let IsConditional = false in
      def CARRY_MASK#w.Bits : FlagInst<(outs w.GR:$dst), (ins), "sbb" # w.Suffix # "\t$dst, $dst">;
  }

  // No instruction moves these registers conditionally. After allocation it becomes a branch around a move.
  foreach registers = withoutCmov in
    def SELECT_#registers : X86Inst<(outs registers:$dst), (ins registers:$lhs, registers:$rhs, Condition:$cond), "">, InPlace {
      let NeedsBranch = true;
    }

  // `FOEq` and `FUNe` take two branches, which are made once the blocks are in order.
  let isTerminator = true in
    def JCC : X86Inst<(outs), (ins brtarget:$target, Condition:$cond), "j$cond\t$target">;
}
foreach registers = withoutCmov in
  foreach type = registers.RegTypes in
    def : Pat<(selectflag type:$x, type:$y, flags:$f, cond:$cond), (!cast<X86Inst>("SELECT_" # registers) $y, $x, $cond)>;
def : Pat<(brflag flags:$f, cond:$cond), (JCC taken, $cond)>;

// Equality of floats is in two flags.
def : Pat<(i8 (setflag flags:$f, SETFOEQ)), (AND8rr (SETCC SETFUEQ), (SETCC SETFORD))>;
def : Pat<(i8 (setflag flags:$f, SETFUNE)), (OR8rr (SETCC SETFONE), (SETCC SETFUNO))>;

foreach w = widths in {
  defvar wide = !if(!eq(w, Qword), Qword, Dword);
  defvar cmov = Form<"CMOV", wide, "rr">.Inst;
  defvar x = (COPY_TO_REGCLASS $x, wide.GR);
  defvar y = (COPY_TO_REGCLASS $y, wide.GR);
  defvar unequal = (COPY_TO_REGCLASS (cmov (cmov y, x, SETFONE), x, SETFUNO), w.GR);
  def : Pat<(selectflag w.Type:$x, w.Type:$y, flags:$f, cond:$cond), (COPY_TO_REGCLASS (cmov y, x, $cond), w.GR)>;
  def : Pat<(selectflag w.Type:$x, w.Type:$y, flags:$f, SETFUNE), unequal>;
  def : Pat<(selectflag w.Type:$y, w.Type:$x, flags:$f, SETFOEQ), unequal>;
  foreach carry = [SETULT, SETCARRY] in
    def : Pat<(w.Type (selectflag -1, 0, flags:$f, carry)), (COPY_TO_REGCLASS (Form<"CARRY_MASK", wide, "">.Inst), w.GR)>;
}

let isTerminator = true, isBarrier = true in {
  def JMP : X86Inst<(outs), (ins brtarget:$target), "jmp\t$target">;
  def JMPr : X86Inst<(outs), (ins GR64:$target), "jmpq\t*$target", [(brind i64:$target)]>;
  let mayLoad = true in
    def JMPm : X86Inst<(outs), (ins Address:$p), "jmpq\t*$p", [(brind (i64 (load address:$p)))]>;
}

def callee : ComplexPattern<i64, 1, "callee", 30>;

let isTerminator = true, isBarrier = true, isReturn = true in {
  def RET : X86Inst<(outs), (ins), "retq", [(ret)]>;
  def TAILJMP : X86Inst<(outs), (ins Callee:$callee), "jmp\t$callee # TAILCALL", [(tailcall callee:$callee)]>;
  def TAILJMPr : X86Inst<(outs), (ins TailCallee:$callee), "jmpq\t*$callee # TAILCALL", [(tailcall i64:$callee)]>;
}

defvar callerSaved = !listconcat(scratchRegisters, vectorRegisters, maskRegisters, [EFLAGS]);
let isCall = true, Defs = callerSaved in {
  def CALL : X86Inst<(outs), (ins Callee:$callee), "callq\t$callee", [(call callee:$callee)]>;
  def CALLr : X86Inst<(outs), (ins GR64:$callee), "callq\t*$callee", [(call i64:$callee)]>;
  let mayLoad = true in
    def CALLm : X86Inst<(outs), (ins Address:$p), "callq\t*$p", [(call (i64 (load address:$p)))]>;
}

// A function that asks for it is called through its entry in the offset table, not through a stub.
def eager_entry : PatLeaf<(i64 got_entry), [{ binds_eagerly(n) }]>;
let AddedComplexity = 40 in {
  let isCall = true, Defs = callerSaved in
    def CALL_GOT : X86Inst<(outs), (ins plain:$callee), "callq\t*$callee@GOTPCREL(%rip)", [(call eager_entry:$callee)]>;
  let isTerminator = true, isBarrier = true, isReturn = true in
    def TAILJMP_GOT : X86Inst<(outs), (ins plain:$callee), "jmpq\t*$callee@GOTPCREL(%rip) # TAILCALL",
                              [(tailcall eager_entry:$callee)]>;
}

// Thread-local variables lie at an offset from the thread pointer, which a library has to ask for.

def thread_pointer : TargetNode<SDTPointer, [SDNPFloating]>;
let Immediate = SymbolPayload, IsLiteral = true in {
  def tls_offset : TargetNode<SDTPointer, [SDNPFloating]>;
  def tls_offset_in_got : TargetNode<SDTPointer, [SDNPFloating]>;
  def tls_by_call : TargetNode<SDTPointer>;
}
let isReMaterializable = true in {
  def THREAD_POINTER : X86Inst<(outs GR64:$dst), (ins), "movq\t%fs:0, $dst", [(set i64:$dst, (thread_pointer))]>;
  def TLS_OFFSET : X86Inst<(outs GR64:$dst), (ins plain:$symbol), "movq\t$$$symbol@TPOFF, $dst",
                           [(set i64:$dst, (i64 tls_offset:$symbol))]>;
  def TLS_OFFSET_IN_GOT : X86Inst<(outs GR64:$dst), (ins plain:$symbol), "movq\t$symbol@GOTTPOFF(%rip), $dst",
                                  [(set i64:$dst, (i64 tls_offset_in_got:$symbol))]>;
}
def TLS_LEA : X86Inst<(outs GR64:$dst), (ins GR64:$base, plain:$symbol), "leaq\t$symbol@TPOFF($base), $dst",
                      [(set i64:$dst, (add i64:$base, tls_offset:$symbol))]>;
// The linker recognizes this sequence by its length, which the prefixes make up.
let isCall = true, Defs = callerSaved in
  def TLS_CALL : X86Inst<(outs A64:$dst), (ins plain:$symbol),
      "data16\n\tleaq\t$symbol@TLSGD(%rip), %rdi\n\tdata16\n\tdata16\n\trex64\n\tcallq\t__tls_get_addr@PLT",
      [(set i64:$dst, (i64 tls_by_call:$symbol))]>;

let hasSideEffects = true in {
  def UD2 : X86Inst<(outs), (ins), "ud2", [(trap)]>;
  def INT3 : X86Inst<(outs), (ins), "int3", [(debugtrap)]>;
  def READ_SP : X86Inst<(outs GR64:$dst), (ins), "movq\t%rsp, $dst", [(set i64:$dst, (stack_pointer))]>;
  def WRITE_SP : X86Inst<(outs), (ins GR64:$src), "movq\t$src, %rsp", [(set_stack_pointer i64:$src)]>;
  def PUSH : X86Inst<(outs), (ins GR64:$src), "pushq\t$src">;
  def POP : X86Inst<(outs GR64:$dst), (ins), "popq\t$dst">;
  def ENDBR64 : X86Inst<(outs), (ins), "endbr64">;
  def VZEROUPPER : X86Inst<(outs), (ins), "vzeroupper">;
}
