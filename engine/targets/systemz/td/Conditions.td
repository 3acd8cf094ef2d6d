// What sets the condition code, and what reads it.

// An order of signed or of unsigned integers, or only whether they are equal.
foreach kind = ["signed", "logical", "equal"] in
  def compare_#kind : TargetNode<SDTIntFlags>;
// Tests the bits that a constant within one halfword selects.
def test_mask : TargetNode<SDTIntFlags>;

defvar signed = [compare_signed, compare_equal];
defvar logical = [compare_logical, compare_equal];
// Integers that are not negative have only one order.
defvar either = [compare_signed, compare_logical, compare_equal];

class Compare<string mnemonic, Class R, list<SDNode> kinds, DAGOperand second, dag source>
    : I<(outs), (ins R:$a, second:$b), mnemonic # "\t$a, $b",
        !foreach(kind, kinds, !con((kind R:$a), !setdagop(source, kind)))>;
multiclass CompareMemory<string mnemonic, Form form, Class R, list<SDNode> kinds, SDPatternOperator access, bit isRelative = true> {
  let mayLoad = true in {
    defm "" : Access<mnemonic, form, (outs), (ins R:$a), "$a, $p",
                     !foreach(kind, kinds, (kind R:$a, (R.VT (access form.Match:$p))))>;
    if isRelative then
      def RL : Compare<mnemonic # "rl", R, kinds, plain, (ops (R.VT (access relative:$b)))>;
  }
}
class InMemory<Form form, list<SDNode> kinds, SDPatternOperator access, list<PatFrag> immediates> {
  list<dag> Patterns = !listflatten(!foreach(kind, kinds, !foreach(immediate, immediates,
                                                                   (kind (access form.Match:$p), immediate:$n))));
}
multiclass CompareInMemory<string mnemonic, Form form, list<dag> patterns> {
  let mayLoad = true, AddedComplexity = 2 in
    defm "" : Access<mnemonic, form, (outs), (ins plain:$n), "$p, $n", patterns>;
}
class BothWidths<string range, int width> {
  list<PatFrag> Leaves = !foreach(type, [i32, i64], Within<type, range, Bits<0, width>>);
}

// The forms of a compare that `finish` joins with a branch.
multiclass Fused<string stem, DAGOperand second> {
  let isTerminator = true in {
    def J : I<(outs), (ins GR64:$a, second:$b, condition:$c, brtarget:$l), stem # "j$c\t$a, $b, $l">;
    def B : I<(outs), (ins GR64:$a, second:$b, condition:$c), stem # "b$c\t$a, $b, 0(%r14)">;
  }
}

foreach RC = [GR32, GR64] in
  foreach l = ["", "l"] in {
    defvar c = "c" # l # !if(!eq(RC, GR64), "g", "");
    defvar Stem = !toupper(c);
    defvar kinds = !if(!empty(l), signed, [compare_logical]);
    defm Stem#"R" : Fused<c # "r", GR64>;
    defm Stem#"I" : Fused<c # "i", plain>;
    let Defs = [CC] in {
      let Branching = Named<c # "rj">.Op, Returning = Named<c # "rb">.Op in
        def Stem#"R" : Compare<c # "r", RC, kinds, RC, (ops RC:$b)>;
      let Branching = Named<c # "ij">.Op, Returning = Named<c # "ib">.Op in {
        if !empty(l) then {
          let AddedComplexity = 2 in
            def Stem#"HI" : Compare<c # "hi", RC, kinds, plain, (ops Signed<RC.VT, 16>:$b)>;
          let AddedComplexity = 1 in
            def Stem#"FI" : Compare<c # "fi", RC, kinds, plain, (ops Signed<RC.VT, 32>:$b)>;
        } else {
          def Stem#"FI" : Compare<c # "fi", RC, logical, plain, (ops Field<RC.VT, 0, 32>:$b)>;
        }
      }
      defm Stem#"_MEMORY" : CompareMemory<c, !if(!eq(RC, GR32), IndexedPair, Indexed20), RC, kinds, load>;
    }
  }

let Defs = [CC] in {
  def CGFR : Compare<"cgfr", GR64, signed, GR32, (ops signed_word:$b)>;
  def CLGFR : Compare<"clgfr", GR64, logical, GR32, (ops unsigned_word:$b)>;
  defm CH : CompareMemory<"ch", IndexedPair, GR32, signed, sextloadi16>;
  defm CGH : CompareMemory<"cgh", Indexed20, GR64, signed, sextloadi16>;
  defm CGF : CompareMemory<"cgf", Indexed20, GR64, signed, sextloadi32>;
  defm CLGF : CompareMemory<"clgf", Indexed20, GR64, logical, zextloadi32>;
  let mayLoad = true in {
    def CLHRL : Compare<"clhrl", GR32, logical, plain, (ops (i32 (zextloadi16 relative:$b)))>;
    def CLGHRL : Compare<"clghrl", GR64, logical, plain, (ops (i64 (zextloadi16 relative:$b)))>;
  }

  // An extension with the sign keeps the unsigned order too.
  defm CLI : CompareInMemory<"cli", BasedPair,
      InMemory<BasedPair, either, zextloadi8, BothWidths<"0..256", 8>.Leaves>.Patterns
      # InMemory<BasedPair, logical, sextloadi8, BothWidths<"-128..128", 8>.Leaves>.Patterns>;
  defm CLHHSI : CompareInMemory<"clhhsi", Based12,
      InMemory<Based12, either, zextloadi16, BothWidths<"0..65536", 16>.Leaves>.Patterns
      # InMemory<Based12, [compare_logical], sextloadi16, BothWidths<"-32768..32768", 16>.Leaves>.Patterns>;
  defm CHHSI : CompareInMemory<"chhsi", Based12,
      InMemory<Based12, signed, sextloadi16, [Signed<i32, 16>, Signed<i64, 16>]>.Patterns>;
  defm CHSI : CompareInMemory<"chsi", Based12, InMemory<Based12, signed, load, [Signed<i32, 16>]>.Patterns
                                               # InMemory<Based12, signed, sextloadi32, [Signed<i64, 16>]>.Patterns>;
  defm CGHSI : CompareInMemory<"cghsi", Based12, InMemory<Based12, signed, load, [Signed<i64, 16>]>.Patterns>;
  defm CLFHSI : CompareInMemory<"clfhsi", Based12, InMemory<Based12, logical, load, [Field<i32, 0, 16>]>.Patterns
                                                   # InMemory<Based12, either, zextloadi32, [Field<i64, 0, 16>]>.Patterns>;
  defm CLGHSI : CompareInMemory<"clghsi", Based12, InMemory<Based12, logical, load, [Field<i64, 0, 16>]>.Patterns>;

  defm TM : CompareInMemory<"tm", BasedPair, InMemory<BasedPair, [test_mask], LoadOf<8>, BothWidths<"0..256", 8>.Leaves>.Patterns>;
  foreach R = [GR32, GR64] in
    foreach part = !filter(part, parts, !and(!eq(part.Width, 16), !lt(part.Shift, R.VT.Bits))) in
      def TM#!toupper(part.Letters)#R.VT.Bits
          : Compare<"tm" # part.Letters, R, [test_mask], plain, (ops Field<R.VT, part.Shift, 16>:$b)>;
}

// Selects. Where the processor lacks the instruction, `finish` branches around a move.

def LER : I<(outs FP32:$d), (ins FP32:$a), "ler\t$d, $a">;
def LDR : I<(outs FP64:$d), (ins FP64:$a), "ldr\t$d, $a">;
def LXR : I<(outs FP128:$d), (ins FP128:$a), "lxr\t$d, $a">;
def VLR : I<(outs AnyVR:$d), (ins AnyVR:$a), "vlr\t$d, $a">;

class Conditional<string mnemonic, Class R, DAGOperand source, Instruction move>
    : I<(outs R:$d), (ins R:$old, source:$a, condition:$c), mnemonic # "$c\t$d, $a"> {
  let Constraints = "$d = $old";
  let Uses = [CC];
  let Unconditional = move;
}
multiclass Selects<Instruction Move, ValueType type, dag source> {
  let RootTest = [{ select::overwrites_second(n) }], AddedComplexity = 1 in
    def : Pat<!con((selectflag), !setdagop(source, selectflag), (selectflag type:$old, flags, cond:$c)), (Move $old, $a, $c)>;
  def : Pat<!con((selectflag type:$old), !setdagop(source, selectflag), (selectflag flags, cond:$c)), (Move $old, $a, (opposite $c))>;
}

def MovesImmediate : Predicate<[{ subtarget.has(Facility::LoadOnCondition2) || !subtarget.has(Facility::LoadOnCondition) }]>;
foreach RC = [GR32, GR64] in {
  defvar g = !if(!eq(RC, GR64), "g", "");
  defvar G = !toupper(g);
  defvar type = RC.VT;
  let Uses = [CC] in
    def "SEL"#G#"R" : I<(outs RC:$d), (ins RC:$old, RC:$a, condition:$c), "sel" # g # "r$c\t$d, $a, $old">;
  def "LOC"#G#"R" : Conditional<"loc" # g # "r", RC, RC, Named<"l" # g # "r">.Op>;
  defm : Selects<Named<"loc" # g # "r">.Op, type, (ops type:$a)>;
  let Predicates = [HasMiscellaneous3], AddedComplexity = 2 in
    def : Pat<(selectflag type:$a, type:$old, flags, cond:$c), (Named<"sel" # g # "r">.Op $old, $a, $c)>;

  def "LOC"#G#"HI" : Conditional<"loc" # g # "hi", RC, plain, Named<"l" # g # "hi">.Op>;
  defvar Immediate = Named<"loc" # g # "hi">.Op;
  let Predicates = [MovesImmediate] in {
    let AddedComplexity = 1 in
      def : Pat<(selectflag Signed<type, 16>:$a, type:$old, flags, cond:$c), (Immediate $old, $a, $c)>;
    def : Pat<(selectflag type:$old, Signed<type, 16>:$a, flags, cond:$c), (Immediate $old, $a, (opposite $c))>;
  }

  let Constraints = "$d = $old", Uses = [CC], mayLoad = true in
    defm "LOC"#G : Access<"loc" # g # "$c", Based20, (outs RC:$d), (ins RC:$old, condition:$c), "$d, $p">;
  defvar Loading = Named<"loc" # g>.Op;
  let Predicates = [HasLoadOnCondition] in {
    def : Pat<(selectflag (load Based20.Match:$p), type:$old, flags, cond:$c), (Loading $old, $c, $p)>;
    def : Pat<(selectflag type:$old, (load Based20.Match:$p), flags, cond:$c), (Loading $old, (opposite $c), $p)>;
  }

  // `truth.rs` takes it from the program mask.
  let isPseudo = true, Uses = [CC] in
    def TRUTH#type.Bits : I<(outs RC:$d), (ins condition:$c), "">;
  defvar zero = (Named<"l" # g # "hi">.Op 0);
  defvar truth = !if(!eq(RC, GR32), PatFrag<(ops node:$f, node:$c), (setflag node:$f, node:$c)>,
      PatFrags<(ops node:$f, node:$c), [(setflag node:$f, node:$c), (zext (i32 (setflag node:$f, node:$c))),
                                        (anyext (i32 (setflag node:$f, node:$c)))]>);
  let AddedComplexity = 10 in
    def : Pat<(type (truth flags, cond:$c)), (Named<"truth" # type.Bits>.Op $c)>;
  let Predicates = [HasLoadOnCondition2], AddedComplexity = 11 in {
    def : Pat<(type (truth flags, cond:$c)), (Immediate zero, 1, $c)>;
    def : Pat<(type (ineg (truth flags, cond:$c))), (Immediate zero, -1, $c)>;
  }
}
let Uses = [CC] in
  def IPM : I<(outs GR32:$d), (ins), "ipm\t$d">;

foreach row = [["FP16", "ler"], ["FP32", "ler"], ["FP64", "ldr"], ["FP128", "lxr"], ["VR128", "vlr"]] in {
  defvar R = !cast<Class>(row[0]);
  def SELECT_#row[0] : Conditional<"", R, R, Named<row[1]>.Op>;
  foreach type = R.RegTypes in
    defm : Selects<Named<"select_" # row[0]>.Op, type, (ops type:$a)>;
}

// A store of a select that may give back what the place holds.
multiclass ConditionalStore<string mnemonic, Class R, Instruction Plain, int width> {
  let Uses = [CC], mayStore = true, Unconditional = Plain in
    defm "" : Access<mnemonic # "$c", Based20, (outs), (ins R:$a, condition:$c), "$a, $p">;
  defvar put = PlainStore<R.VT, width>;
  defvar old = (UnaryFrag<ld, "n.memory().ty.bits() == " # width> Based20.Match:$p);
  def : Pat<(put (selectflag R.VT:$a, old, flags, cond:$c), Based20.Match:$p), (!cast<Instruction>(NAME) $a, $c, $p)>;
  def : Pat<(put (selectflag old, R.VT:$a, flags, cond:$c), Based20.Match:$p), (!cast<Instruction>(NAME) $a, (opposite $c), $p)>;
}
defm STOC : ConditionalStore<"stoc", GR32, ST, 32>;
defm STOCG : ConditionalStore<"stocg", GR64, STG, 64>;
defm STC_IF : ConditionalStore<"", GR32, STC, 8>;
defm STH_IF : ConditionalStore<"", GR32, STH, 16>;
defm STC64_IF : ConditionalStore<"", GR64, STC64, 8>;
defm STH64_IF : ConditionalStore<"", GR64, STH64, 16>;
defm ST64_IF : ConditionalStore<"", GR64, ST64, 32>;
defm STE_IF : ConditionalStore<"", FP32, STE, 32>;
defm STD_IF : ConditionalStore<"", FP64, STD, 64>;
