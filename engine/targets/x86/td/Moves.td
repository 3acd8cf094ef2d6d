// Constants, addresses, loads, stores and extensions in the general registers.

foreach w = widths in {
  defvar mov = "mov" # w.Suffix;
  def MOV#w.Bits#rr : X86Inst<(outs w.GR:$dst), (ins w.GR:$src), mov # "\t$src, $dst">;
  let mayLoad = true in
    def MOV#w.Bits#rm : X86Inst<(outs w.GR:$dst), (ins Address:$p), mov # "\t$p, $dst">;
  // It becomes `xor` after allocation, where the flags allow.
  let isReMaterializable = true in
    def MOV#w.Bits#ri : X86Inst<(outs w.GR:$dst), (ins Number:$imm), mov # "\t$$$imm, $dst", [(set w.Type:$dst, (w.Type w.Imm:$imm))]>;
  let mayStore = true in {
    def MOV#w.Bits#mr : X86Inst<(outs), (ins Address:$p, w.GR:$src), mov # "\t$src, $p", [(store w.Type:$src, address:$p)]>;
    def MOV#w.Bits#mi : X86Inst<(outs), (ins Address:$p, Number:$imm), mov # "\t$$$imm, $p",
                                [(store (w.Type w.Imm:$imm), address:$p)]>;
  }
}

let isReMaterializable = true in {
  def MOVABS : X86Inst<(outs GR64:$dst), (ins Number:$imm), "movabsq\t$$$imm, $dst", [(set i64:$dst, (i64 imm:$imm))]>;
  def LEA_SYMBOL : X86Inst<(outs GR64:$dst), (ins plain:$symbol), "leaq\t$symbol(%rip), $dst", [(set i64:$dst, (i64 symbol:$symbol))]>;
  // After the frame is laid out this is an ordinary `lea`.
  let RootTest = [{ n.symbol().is_some_and(Symbol::is_on_stack) }], AddedComplexity = 1 in
    def LEA_STACK : X86Inst<(outs GR64:$dst), (ins plain:$symbol), "", [(set i64:$dst, (i64 symbol:$symbol))]>;
}

// The address of a symbol that another module may define, without its offset.
let Immediate = SymbolPayload, IsLiteral = true in
  def got_entry : TargetNode<SDTPointer, [SDNPFloating]>;
let isReMaterializable = true in
  def MOV_GOT : X86Inst<(outs GR64:$dst), (ins plain:$symbol), "movq\t$symbol@GOTPCREL(%rip), $dst">;
def : Pat<(i64 got_entry:$symbol), (MOV_GOT $symbol)>;

// Without PIC, addresses lie in the lowest 2 GiB.
def absolute : PatLeaf<(i64 symbol), [{ n.symbol().is_some_and(|symbol| is_absolute(n, symbol) && symbol.offset >= 0) }]>;
def : Pat<(i64 absolute:$symbol), (COPY_TO_REGCLASS (MOV32ri $symbol), GR64)>;
def : Pat<(store absolute:$symbol, address:$p), (MOV64mi $p, $symbol)>;
let AddedComplexity = 1 in
  def : Pat<(i64 uimm32:$imm), (COPY_TO_REGCLASS (MOV32ri $imm), GR64)>;

def : Pat<(i32 (load address:$p)), (MOV32rm $p)>;
def : Pat<(i64 (load address:$p)), (MOV64rm $p)>;

// Extensions

multiclass Extend<string mnemonic, Width from, Width to> {
  defvar asm = mnemonic # from.Suffix # to.Suffix # "\t$src, $dst";
  def rr : X86Inst<(outs to.GR:$dst), (ins from.GR:$src), asm>;
  let mayLoad = true in
    def rm : X86Inst<(outs to.GR:$dst), (ins Address:$src), asm>;
}
foreach from = [Byte, Word] in {
  defm MOVZX32_#from.Bits : Extend<"movz", from, Dword>;
  defm MOVSX32_#from.Bits : Extend<"movs", from, Dword>;
}
foreach from = [Byte, Word, Dword] in
  defm MOVSX64_#from.Bits : Extend<"movs", from, Qword>;

// Shorter forms for the accumulator.
def CLTQ : X86Inst<(outs A64:$dst), (ins A32:$src), "cltq">;
def CWTL : X86Inst<(outs A32:$dst), (ins A16:$src), "cwtl">;

// Whatever writes 32 bits clears the rest, so this is often no instruction at all.
let isPseudo = true in
  def ZERO_EXTEND : X86Inst<(outs GR64:$dst), (ins GR32:$src), "", [(set i64:$dst, (zext i32:$src))]>;
def : Pat<(i64 (and i64:$x, 0xffffffff)), (ZERO_EXTEND (COPY_TO_REGCLASS $x, GR32))>;

foreach from = [Byte, Word, Dword] in
  foreach to = !filter(w, widths, !gt(w.Bits, from.Bits)) in {
    defvar signed = "MOVSX" # !if(!eq(to, Qword), "64_", "32_") # from.Bits;
    defvar extendSign = !cast<X86Inst>(signed # "rr");
    defvar loadZero = !cast<X86Inst>(!if(!eq(from, Dword), "MOV32rm", "MOVZX32_" # from.Bits # "rm"));
    defvar loadSign = !cast<X86Inst>(signed # "rm");
    def : Pat<(from.Type (trunc to.Type:$x)), (COPY_TO_REGCLASS $x, from.GR)>;
    def : Pat<(to.Type (anyext from.Type:$x)), (COPY_TO_REGCLASS $x, to.GR)>;
    def : Pat<(to.Type (sext from.Type:$x)), (COPY_TO_REGCLASS (extendSign $x), to.GR)>;
    def : Pat<(sext_inreg to.Type:$x, from.Type), (COPY_TO_REGCLASS (extendSign (COPY_TO_REGCLASS $x, from.GR)), to.GR)>;
    def : Pat<(to.Type (!cast<PatFrags>("azextloadi" # from.Bits) address:$p)), (COPY_TO_REGCLASS (loadZero $p), to.GR)>;
    def : Pat<(to.Type (!cast<PatFrags>("sextloadi" # from.Bits) address:$p)), (COPY_TO_REGCLASS (loadSign $p), to.GR)>;
    def : Pat<(to.Type (zext (from.Type (load address:$p)))), (COPY_TO_REGCLASS (loadZero $p), to.GR)>;
    def : Pat<(to.Type (sext (from.Type (load address:$p)))), (COPY_TO_REGCLASS (loadSign $p), to.GR)>;
    def : Pat<(!cast<PatFrags>("truncstorei" # from.Bits) to.Type:$x, address:$p),
              (!cast<X86Inst>("MOV" # from.Bits # "mr") $p, (COPY_TO_REGCLASS $x, from.GR))>;
    if !ne(from, Dword) then {
      defvar extendZero = !cast<X86Inst>("MOVZX32_" # from.Bits # "rr");
      def : Pat<(to.Type (zext from.Type:$x)), (COPY_TO_REGCLASS (extendZero $x), to.GR)>;
      def : Pat<(and to.Type:$x, !sub(!shl(1, from.Bits), 1)),
                (COPY_TO_REGCLASS (extendZero (COPY_TO_REGCLASS $x, from.GR)), to.GR)>;
    }
  }

// Narrow loads fill the register, so as not to wait for what it held.
def : Pat<(i8 (load address:$p)), (COPY_TO_REGCLASS (MOVZX32_8rm $p), GR8)>;
def : Pat<(i16 (load address:$p)), (COPY_TO_REGCLASS (MOVZX32_16rm $p), GR16)>;

let Predicates = [HasMOVBE] in
  foreach w = [Dword, Qword] in {
    let mayLoad = true in
      def MOVBE#w.Bits#rm : X86Inst<(outs w.GR:$dst), (ins Address:$p), "movbe" # w.Suffix # "\t$p, $dst",
                                    [(set w.Type:$dst, (bswap (load address:$p)))]>;
    let mayStore = true in
      def MOVBE#w.Bits#mr : X86Inst<(outs), (ins Address:$p, w.GR:$src), "movbe" # w.Suffix # "\t$src, $p",
                                    [(store (bswap w.Type:$src), address:$p)]>;
  }

// The low two bits are the locality.
let hasSideEffects = true in
  foreach locality = 0...3 in {
    defvar hint = ["nta", "t2", "t1", "t0"][locality];
    def PREFETCH#hint : X86Inst<(outs), (ins Address:$p), "prefetch" # hint # "\t$p"> {
      let Pattern = [(prefetch address:$p, ?)];
      let RootTest = "imm & 3 == " # locality;
    }
  }
