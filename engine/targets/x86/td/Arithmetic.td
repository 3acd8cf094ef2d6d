// Integer arithmetic in the general registers.

// Two operands, of which one may be memory or an immediate.
multiclass Binary<string mnemonic, Width w, bit commutes = false> {
  defvar name = mnemonic # w.Suffix;
  defvar dword = !if(!eq(w, Word), !toupper(mnemonic) # "32", "");
  let TestsResult = true in {
    def rr : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$rhs), name # "\t$rhs, $dst">, InPlace {
      let isCommutable = commutes;
      let Dword = !if(!empty(dword), "", dword # "rr");
    }
    def ri : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, Number:$rhs), name # "\t$$$rhs, $dst">, InPlace {
      let Dword = !if(!empty(dword), "", dword # "ri");
    }
    let mayLoad = true in
      def rm : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, Address:$rhs), name # "\t$rhs, $dst">, InPlace;
  }
  let mayLoad = true, mayStore = true in {
    def mr : FlagInst<(outs), (ins Address:$p, w.GR:$rhs), name # "\t$rhs, $p">;
    def mi : FlagInst<(outs), (ins Address:$p, Number:$rhs), name # "\t$$$rhs, $p">;
  }
}

class Form<string family, Width w, string form> { X86Inst Inst = !cast<X86Inst>(family # w.Bits # form); }

// `carry` is the operation's last operand, if it reads the flags.
multiclass Computes<string family, Width w, SDPatternOperator op, dag carry = (op)> {
  def : Pat<!con((op w.Type:$x, w.Type:$y), carry), (Form<family, w, "rr">.Inst $x, $y)>;
  def : Pat<!con((op w.Type:$x, w.Imm:$y), carry), (Form<family, w, "ri">.Inst $x, $y)>;
}
multiclass ComputesInMemory<string family, Width w, SDPatternOperator op, dag carry = (op)> {
  // A constant is better as an immediate than in a register.
  let RootTest = [{ n.arg(1).constant().is_none_or(|constant| i32::try_from(constant).is_err()) }] in
    def : Pat<!con((op w.Type:$x, (load address:$p)), carry), (Form<family, w, "rm">.Inst $x, $p)>;
  def : Pat<(store !con((op (load address:$p), w.Type:$y), carry), address:$p), (Form<family, w, "mr">.Inst $p, $y)>;
  def : Pat<(store !con((op (w.Type (load address:$p)), w.Imm:$y), carry), address:$p), (Form<family, w, "mi">.Inst $p, $y)>;
}

multiclass Unary<string mnemonic, Width w> {
  def r : X86Inst<(outs w.GR:$dst), (ins w.GR:$lhs), mnemonic # w.Suffix # "\t$dst">, InPlace {
    let Dword = !if(!eq(w, Word), !toupper(mnemonic) # "32r", "");
  }
  let mayLoad = true, mayStore = true, TestsResult = false in
    def m : X86Inst<(outs), (ins Address:$p), mnemonic # w.Suffix # "\t$p">;
}

def cmp_with_twin : BinaryFrag<cmp_flags, [{ n.has_twin() }]>;
def and_with_twin : BinaryFrag<and_flags, [{ n.has_twin() }]>;

foreach w = widths in {
  defm ADD#w.Bits : Binary<"add", w, true>;
  defm SUB#w.Bits : Binary<"sub", w>;
  let IsLogic = true in {
    defm AND#w.Bits : Binary<"and", w, true>;
    defm OR#w.Bits : Binary<"or", w, true>;
    defm XOR#w.Bits : Binary<"xor", w, true>;
  }
  let Uses = [EFLAGS] in {
    defm ADC#w.Bits : Binary<"adc", w, true>;
    defm SBB#w.Bits : Binary<"sbb", w>;
  }
  defm NOT#w.Bits : Unary<"not", w>;
  let Defs = [EFLAGS], TestsResult = true in {
    defm NEG#w.Bits : Unary<"neg", w>;
    defm INC#w.Bits : Unary<"inc", w>;
    defm DEC#w.Bits : Unary<"dec", w>;
  }

  foreach op = [sub, and, or, xor] in {
    defm : Computes<!toupper(!cast<string>(op)), w, op>;
    defm : ComputesInMemory<!toupper(!cast<string>(op)), w, op>;
  }
  defm : ComputesInMemory<"ADD", w, add>;
  defm : Computes<"ADD", w, add_flags>;
  let AddedComplexity = 30 in {
    defm : Computes<"SUB", w, cmp_with_twin>;
    defm : Computes<"AND", w, and_with_twin>;
  }
  foreach op = [adc, adc_flags] in
    defm : Computes<"ADC", w, op, (op flags:$carry)>;
  foreach op = [sbb, sbb_flags] in
    defm : Computes<"SBB", w, op, (op flags:$carry)>;
  defm : ComputesInMemory<"ADC", w, adc, (adc flags:$carry)>;
  defm : ComputesInMemory<"SBB", w, sbb, (sbb flags:$carry)>;

  def : Pat<(not w.Type:$x), (Form<"NOT", w, "r">.Inst $x)>;
  def : Pat<(ineg w.Type:$x), (Form<"NEG", w, "r">.Inst $x)>;
  let AddedComplexity = 30 in
    def : Pat<(cmp_with_twin 0, w.Type:$x), (Form<"NEG", w, "r">.Inst $x)>;
  def : Pat<(store (not (w.Type (load address:$p))), address:$p), (Form<"NOT", w, "m">.Inst $p)>;
  def : Pat<(store (ineg (w.Type (load address:$p))), address:$p), (Form<"NEG", w, "m">.Inst $p)>;
  def : Pat<(store (add (w.Type (load address:$p)), 1), address:$p), (Form<"INC", w, "m">.Inst $p)>;
  def : Pat<(store (add (w.Type (load address:$p)), -1), address:$p), (Form<"DEC", w, "m">.Inst $p)>;
}

let AddedComplexity = 1 in
  def : Pat<(and i64:$x, uimm32:$imm), (COPY_TO_REGCLASS (AND32ri (COPY_TO_REGCLASS $x, GR32), (as_dword $imm)), GR64)>;

// Sums are selected as `lea`, which ties no registers and keeps the flags. After allocation most become `add`.

def LEA32 : X86Inst<(outs GR32:$dst), (ins Address:$p), "leal\t$p, $dst">;
def LEA64 : X86Inst<(outs GR64:$dst), (ins Address:$p), "leaq\t$p, $dst">;

defm : Computes<"ADD", Byte, add>;
def : Pat<(shl i8:$x, (i32 1)), (ADD8rr $x, $x)>;
foreach w = [Word, Dword, Qword] in {
  defvar lea = !if(!eq(w, Qword), LEA64, LEA32);
  // It looks at the whole sum, of which it is given the first operand.
  def sum#w.Bits : ComplexPattern<w.Type, 4, "sum", 4>;
  foreach op = [add, or, shl, mul] in
    def : Pat<(w.Type (op !cast<ComplexPattern>("sum" # w.Bits):$p, !if(!eq(op, shl), i32, w.Type))),
              (COPY_TO_REGCLASS (lea $p), w.GR)>;
}

// Compares

def testable_in_byte : PatLeaf<(imm), [{ (0..128).contains(&imm) }]>;

foreach w = widths in {
  defvar cmp = "cmp" # w.Suffix;
  defvar test = "test" # w.Suffix;
  def CMP#w.Bits#rr : FlagInst<(outs), (ins w.GR:$x, w.GR:$y), cmp # "\t$y, $x", [(cmp_flags w.Type:$x, w.Type:$y)]>;
  def CMP#w.Bits#ri : FlagInst<(outs), (ins w.GR:$x, Number:$y), cmp # "\t$$$y, $x", [(cmp_flags w.Type:$x, w.Imm:$y)]>;
  def TEST#w.Bits#rr : FlagInst<(outs), (ins w.GR:$x, w.GR:$y), test # "\t$y, $x", [(and_flags w.Type:$x, w.Type:$y)]>;
  def TEST#w.Bits#ri : FlagInst<(outs), (ins w.GR:$x, Number:$y), test # "\t$$$y, $x", [(and_flags w.Type:$x, w.Imm:$y)]>;
  let mayLoad = true in {
    def CMP#w.Bits#rm : FlagInst<(outs), (ins w.GR:$x, Address:$p), cmp # "\t$p, $x", [(cmp_flags w.Type:$x, (load address:$p))]>;
    def CMP#w.Bits#mr : FlagInst<(outs), (ins Address:$p, w.GR:$y), cmp # "\t$y, $p", [(cmp_flags (load address:$p), w.Type:$y)]>;
    def CMP#w.Bits#mi : FlagInst<(outs), (ins Address:$p, Number:$y), cmp # "\t$$$y, $p",
                                 [(cmp_flags (w.Type (load address:$p)), w.Imm:$y)]>;
    def TEST#w.Bits#mr : FlagInst<(outs), (ins Address:$p, w.GR:$y), test # "\t$y, $p", [(and_flags (load address:$p), w.Type:$y)]>;
    def TEST#w.Bits#mi : FlagInst<(outs), (ins Address:$p, Number:$y), test # "\t$$$y, $p",
                                  [(and_flags (w.Type (load address:$p)), w.Imm:$y)]>;
  }
  def : Pat<(cmp_flags w.Type:$x, 0), (Form<"TEST", w, "rr">.Inst $x, $x)>;
}
let AddedComplexity = 1 in
  foreach type = [i16, i32, i64] in
    def : Pat<(and_flags type:$x, testable_in_byte:$imm), (TEST8ri (COPY_TO_REGCLASS $x, GR8), $imm)>;

// Multiplication and division

// Both serve `Overflow`.
let Twin = mul in {
  def smul_flags : TargetNode<SDTIntFlags, [SDNPCommutative]>;
  def umul_flags : TargetNode<SDTIntFlags, [SDNPCommutative]>;
}

foreach w = [Word, Dword, Qword] in {
  defvar imul = "imul" # w.Suffix;
  def IMUL#w.Bits#rr : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$rhs), imul # "\t$rhs, $dst">, InPlace {
    let isCommutable = true;
    let Dword = !if(!eq(w, Word), "IMUL32rr", "");
  }
  def IMUL#w.Bits#ri : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, Number:$rhs), imul # "\t$$$rhs, $lhs, $dst"> {
    let Dword = !if(!eq(w, Word), "IMUL32ri", "");
  }
  let mayLoad = true in {
    def IMUL#w.Bits#rm : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, Address:$p), imul # "\t$p, $dst",
                                  [(set w.Type:$dst, (mul w.Type:$lhs, (load address:$p)))]>, InPlace;
    def IMUL#w.Bits#mi : FlagInst<(outs w.GR:$dst), (ins Address:$p, Number:$rhs), imul # "\t$$$rhs, $p, $dst",
                                  [(set w.Type:$dst, (mul (load address:$p), w.Imm:$rhs))]>;
  }
  // `lea` is tried first.
  let AddedComplexity = -3 in
    defm : Computes<"IMUL", w, mul>;
  defm : Computes<"IMUL", w, smul_flags>;
  def MUL#w.Bits : FlagInst<(outs w.A:$low, w.D:$high), (ins w.A:$x, w.GR:$y), "mul" # w.Suffix # "\t$y",
                            [(umul_flags w.Type:$x, w.Type:$y)]>;
}
def : Pat<(mul i8:$x, i8:$y), (COPY_TO_REGCLASS (IMUL32rr (COPY_TO_REGCLASS $x, GR32), (COPY_TO_REGCLASS $y, GR32)), GR8)>;

// A pattern gives an instruction's first result, so each of these is described once for each of its two.
def MULH64 : FlagInst<(outs D64:$high, A64:$low), (ins A64:$x, GR64:$y), "mulq\t$y", [(set i64:$high, (mulhu i64:$x, i64:$y))]>;
def IMULH64 : FlagInst<(outs D64:$high, A64:$low), (ins A64:$x, GR64:$y), "imulq\t$y", [(set i64:$high, (mulhs i64:$x, i64:$y))]>;

multiclass Divide<string mnemonic, Width w, SDPatternOperator quotient, SDPatternOperator remainder, dag upper> {
  defvar inputs = (ins w.A:$low, w.D:$high, w.GR:$divisor);
  def q : FlagInst<(outs w.A:$quotient, w.D:$remainder), inputs, mnemonic # w.Suffix # "\t$divisor">;
  def r : FlagInst<(outs w.D:$remainder, w.A:$quotient), inputs, mnemonic # w.Suffix # "\t$divisor">;
  def : Pat<(quotient w.Type:$x, w.Type:$y), (!cast<X86Inst>(NAME # "q") $x, upper, $y)>;
  def : Pat<(remainder w.Type:$x, w.Type:$y), (!cast<X86Inst>(NAME # "r") $x, upper, $y)>;
}
def CDQ : X86Inst<(outs D32:$high), (ins A32:$low), "cltd">;
def CQO : X86Inst<(outs D64:$high), (ins A64:$low), "cqto">;
defm DIV32 : Divide<"div", Dword, udiv, urem, (MOV32ri 0)>;
defm DIV64 : Divide<"div", Qword, udiv, urem, (COPY_TO_REGCLASS (MOV32ri 0), GR64)>;
defm IDIV32 : Divide<"idiv", Dword, sdiv, srem, (CDQ $x)>;
defm IDIV64 : Divide<"idiv", Qword, sdiv, srem, (CQO $x)>;

// Shifts

// An amount without the masks and extensions that the instruction would ignore.
def count : ComplexPattern<i32, 1, "shift_count", 0>;

multiclass Shift<string mnemonic, Width w, SDPatternOperator op> {
  defvar name = mnemonic # w.Suffix;
  def rc : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, ShiftCount:$count), name # "\t$count, $dst",
                    [(set w.Type:$dst, (op w.Type:$lhs, count:$count))]>, InPlace;
  def ri : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, i32imm:$count), name # "\t$$$count, $dst",
                    [(set w.Type:$dst, (op w.Type:$lhs, (i32 imm:$count)))]>, InPlace {
    let TestsResult = !not(!eq(!substr(mnemonic, 0, 2), "ro"));
    // `lea` is tried first.
    let AddedComplexity = -3;
  }
  def r1 : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs), name # "\t$dst">, InPlace {
    let Pattern = !if(!eq(op, shl), []<dag>, [(set w.Type:$dst, (op w.Type:$lhs, (i32 1)))]);
    let TestsResult = !not(!eq(!substr(mnemonic, 0, 2), "ro"));
  }
  let mayLoad = true, mayStore = true in
    def mi : FlagInst<(outs), (ins Address:$p, i32imm:$count), name # "\t$$$count, $p",
                      [(store (op (w.Type (load address:$p)), (i32 imm:$count)), address:$p)]>;
}
foreach w = widths in {
  defm SHL#w.Bits : Shift<"shl", w, shl>;
  defm SHR#w.Bits : Shift<"shr", w, srl>;
  defm SAR#w.Bits : Shift<"sar", w, sra>;
  defm ROL#w.Bits : Shift<"rol", w, rotl>;
  defm ROR#w.Bits : Shift<"ror", w, rotr>;
}

multiclass DoubleShift<string mnemonic, Width w, dag operands> {
  defvar name = mnemonic # w.Suffix;
  def rc : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$fill, ShiftCount:$count), name # "\t$count, $fill, $dst",
                    [(set w.Type:$dst, !con(operands, !setdagop((ops count:$count), !getdagop(operands))))]>, InPlace;
  def ri : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$fill, i32imm:$count), name # "\t$$$count, $fill, $dst",
                    [(set w.Type:$dst, !con(operands, !setdagop((ops (i32 imm:$count)), !getdagop(operands))))]>, InPlace;
}

// Its `Carry` is the bit of the first operand that the second names.
def bit_flags : TargetNode<SDTypeProfile<1, 2, [SDTCisVT<0, flags>, SDTCisInt<1>, SDTCisVT<2, i32>]>>;
// The position of the highest set bit.
def highest_bit : TargetNode<SDTIntUnaryOp>;
// The same, or the second operand if there is none: a search that fails leaves its register alone.
def highest_bit_or : TargetNode<SDTIntBinOp>;

// One source, in a register or in memory.
multiclass Count<string mnemonic, Width w, SDPatternOperator op> {
  defvar asm = mnemonic # w.Suffix # "\t$src, $dst";
  def rr : FlagInst<(outs w.GR:$dst), (ins w.GR:$src), asm, [(set w.Type:$dst, (op w.Type:$src))]>;
  let mayLoad = true in
    def rm : FlagInst<(outs w.GR:$dst), (ins Address:$src), asm, [(set w.Type:$dst, (op (w.Type (load address:$src))))]>;
}

def lowest_set : PatFrag<(ops node:$x), (and node:$x, (ineg node:$x))>;
def up_to_lowest_set : PatFrag<(ops node:$x), (xor node:$x, (add node:$x, -1))>;
def without_lowest_set : PatFrag<(ops node:$x), (and node:$x, (add node:$x, -1))>;

foreach w = [Dword, Qword] in {
  defm SHLD#w.Bits : DoubleShift<"shld", w, (fshl w.Type:$lhs, w.Type:$fill)>;
  defm SHRD#w.Bits : DoubleShift<"shrd", w, (fshr w.Type:$fill, w.Type:$lhs)>;
  def BSWAP#w.Bits : X86Inst<(outs w.GR:$dst), (ins w.GR:$lhs), "bswap" # w.Suffix # "\t$dst",
                             [(set w.Type:$dst, (bswap w.Type:$lhs))]>, InPlace;

  def BT#w.Bits#rr : FlagInst<(outs), (ins w.GR:$x, w.GR:$n), "bt" # w.Suffix # "\t$n, $x", [(bit_flags w.Type:$x, count:$n)]>;
  def BT#w.Bits#ri : FlagInst<(outs), (ins w.GR:$x, i32imm:$n), "bt" # w.Suffix # "\t$$$n, $x", [(bit_flags w.Type:$x, imm:$n)]>;
  defvar single = (shl 1, count:$n);
  foreach change = [["bts", "or"], ["btc", "xor"]] in
    def !toupper(change[0])#w.Bits : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$n), change[0] # w.Suffix # "\t$n, $dst",
                                              [(set w.Type:$dst, (!cast<SDNode>(change[1]) w.Type:$lhs, single))]>, InPlace;
  def BTR#w.Bits : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$n), "btr" # w.Suffix # "\t$n, $dst",
                            [(set w.Type:$dst, (and w.Type:$lhs, (not single)))]>, InPlace;

  defm BSR#w.Bits : Count<"bsr", w, highest_bit>;
  def BSR#w.Bits#or : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$src), "bsr" # w.Suffix # "\t$src, $dst",
                               [(set w.Type:$dst, (highest_bit_or w.Type:$src, w.Type:$lhs))]>, InPlace;
  // With the prefix, newer processors run it as `tzcnt`.
  let Predicates = [NoBMI] in
    defm BSF#w.Bits : Count<"rep\t\tbsf", w, cttz_zero_undef>;
  def BSF#w.Bits#or : FlagInst<(outs w.GR:$dst), (ins w.GR:$lhs, w.GR:$src), "rep\t\tbsf" # w.Suffix # "\t$src, $dst">, InPlace;
  let Predicates = [NoBMI] in
    def : Pat<(w.Type (cttz w.Type:$x)), (Form<"BSF", w, "or">.Inst (COPY_TO_REGCLASS (MOV32ri w.Bits), w.GR), $x)>;
  let Predicates = [HasPOPCNT] in
    defm POPCNT#w.Bits : Count<"popcnt", w, ctpop>;
  let Predicates = [HasLZCNT] in
    defm LZCNT#w.Bits : Count<"lzcnt", w, any_ctlz>;

  let Predicates = [HasBMI] in {
    defm TZCNT#w.Bits : Count<"tzcnt", w, any_cttz>;
    let TestsResult = true in {
      def ANDN#w.Bits : FlagInst<(outs w.GR:$dst), (ins w.GR:$x, w.GR:$y), "andn" # w.Suffix # "\t$y, $x, $dst",
                                 [(set w.Type:$dst, (and (not w.Type:$x), w.Type:$y))]>;
      foreach op = [["blsi", "lowest_set"], ["blsmsk", "up_to_lowest_set"], ["blsr", "without_lowest_set"]] in
        def !toupper(op[0])#w.Bits : FlagInst<(outs w.GR:$dst), (ins w.GR:$x), op[0] # w.Suffix # "\t$x, $dst",
                                              [(set w.Type:$dst, (!cast<PatFrag>(op[1]) w.Type:$x))]>;
    }
  }

  let Predicates = [HasBMI2], AddedComplexity = 1 in {
    foreach op = [["shlx", "shl"], ["shrx", "srl"], ["sarx", "sra"]] in
      def !toupper(op[0])#w.Bits : X86Inst<(outs w.GR:$dst), (ins w.GR:$x, w.GR:$n), op[0] # w.Suffix # "\t$n, $x, $dst",
                                           [(set w.Type:$dst, (!cast<SDNode>(op[1]) w.Type:$x, count:$n))]>;
    def RORX#w.Bits : X86Inst<(outs w.GR:$dst), (ins w.GR:$x, i32imm:$n), "rorx" # w.Suffix # "\t$$$n, $x, $dst",
                              [(set w.Type:$dst, (rotr w.Type:$x, (i32 imm:$n)))]>;
    def BZHI#w.Bits : FlagInst<(outs w.GR:$dst), (ins w.GR:$x, w.GR:$n), "bzhi" # w.Suffix # "\t$n, $x, $dst">;
    foreach mask = [(add (shl 1, i32:$n), -1), (not (shl -1, i32:$n))] in
      def : Pat<(and w.Type:$x, mask), (Form<"BZHI", w, "">.Inst $x, (COPY_TO_REGCLASS $n, w.GR))>;
  }
}
def : Pat<(bswap i16:$x), (ROL16ri $x, 8)>;
