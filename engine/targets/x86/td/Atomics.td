// Atomic accesses. Plain loads acquire and plain stores release.

def ordered_store : BinaryFrag<atomic_store, [{ n.memory().ordering == Some(Ordering::SeqCst) }]>;

foreach w = widths in {
  defvar fills = "n.memory().ty == Ty::I" # w.Bits;
  let hasSideEffects = true, mayLoad = true, mayStore = true, RootTest = fills in {
    defvar inputs = (ins w.GR:$lhs, Address:$p);
    def XCHG#w.Bits : X86Inst<(outs w.GR:$dst), inputs, "xchg" # w.Suffix # "\t$dst, $p",
                              [(set w.Type:$dst, (atomic_swap address:$p, w.Type:$lhs))]>, InPlace;
    def XADD#w.Bits : FlagInst<(outs w.GR:$dst), inputs, "lock\t\txadd" # w.Suffix # "\t$dst, $p",
                               [(set w.Type:$dst, (atomic_add address:$p, w.Type:$lhs))]>, InPlace;
    def CMPXCHG#w.Bits : FlagInst<(outs w.A:$old), (ins w.A:$expected, w.GR:$new, Address:$p),
                                  "lock\t\tcmpxchg" # w.Suffix # "\t$new, $p",
                                  [(set w.Type:$old, (atomic_cmp_swap address:$p, w.Type:$expected, w.Type:$new))]>;
  }
  let RootTest = fills in {
    def : Pat<(w.Type (atomic_load address:$p)), (Form<"MOV", w, "rm">.Inst $p)>;
    def : Pat<(atomic_store w.Type:$x, address:$p), (Form<"MOV", w, "mr">.Inst $p, $x)>;
    def : Pat<(atomic_store (w.Type w.Imm:$x), address:$p), (Form<"MOV", w, "mi">.Inst $p, $x)>;
    let AddedComplexity = 10 in
      def : Pat<(ordered_store w.Type:$x, address:$p), (Form<"XCHG", w, "">.Inst $x, $p)>;
    def : Pat<(atomic_sub address:$p, w.Type:$x), (Form<"XADD", w, "">.Inst (Form<"NEG", w, "r">.Inst $x), $p)>;
  }
}

let hasSideEffects = true in {
  let RootTest = [{ n.memory().ordering == Some(Ordering::SeqCst) }] in
    def FENCE : FlagInst<(outs), (ins), "lock\t\torl\t$$0, -64(%rsp)", [(atomic_fence)]>;
  def COMPILER_FENCE : X86Inst<(outs), (ins), "#MEMBARRIER", [(atomic_fence)]>;
}

// Updates whose old value nothing reads. The result is a register that they leave as it is.
foreach w = widths in
  foreach op = ["add", "sub", "and", "or", "xor"] in {
    defvar asm = "lock\t\t" # op # w.Suffix;
    defvar update = !cast<SDNode>("atomic_" # op);
    let hasSideEffects = true, mayLoad = true, mayStore = true, AddedComplexity = 1,
        RootTest = "n.has_one_use() && n.memory().ty == Ty::I" # w.Bits in {
      def LOCK_#op#w.Bits#mr : FlagInst<(outs w.GR:$unused), (ins Address:$p, w.GR:$x), asm # "\t$x, $p",
                                        [(set w.Type:$unused, (update address:$p, w.Type:$x))]>;
      def LOCK_#op#w.Bits#mi : FlagInst<(outs w.GR:$unused), (ins Address:$p, Number:$x), asm # "\t$$$x, $p",
                                        [(set w.Type:$unused, (update address:$p, (w.Type w.Imm:$x)))]>;
    }
  }
