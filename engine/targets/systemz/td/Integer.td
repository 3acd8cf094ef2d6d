// Integer arithmetic.

// Flags that only an addition or a subtraction gives. Those of the logical ones serve `Carry`, which after a
// subtraction means that nothing was borrowed.
let Twin = add in
  def add_logical : TargetNode<SDTIntFlags, [SDNPCommutative]>;
let Twin = sub in {
  def sub_signed : TargetNode<SDTIntFlags>;
  def sub_logical : TargetNode<SDTIntFlags>;
}

def LR : I<(outs GR32:$d), (ins GR32:$a), "lr\t$d, $a">;
def LGR : I<(outs GR64:$d), (ins GR64:$a), "lgr\t$d, $a">;

class Constant<string mnemonic, Class R, PatFrag immediate, int preference>
    : I<(outs R:$d), (ins plain:$n), mnemonic # "\t$d, $n", [(set R:$d, immediate:$n)]> {
  let isReMaterializable = true;
  let AddedComplexity = preference;
}
def LHI : Constant<"lhi", GR32, Signed<i32, 16>, 3>;
def LGHI : Constant<"lghi", GR64, Signed<i64, 16>, 3>;
def LGFI : Constant<"lgfi", GR64, Signed<i64, 32>, 1>;
def LOAD_WORD : Constant<"iilf", GR32, ImmLeaf<i32, "true", Bits<0, 32>>, 0>;
// The unused half of a pair, which leaves no code.
let isReMaterializable = true in
  def UNDEFINED : I<(outs GR64:$d), (ins), "">;

foreach R = [GR32, GR64] in
  foreach part = !filter(part, parts, !lt(part.Shift, R.VT.Bits)) in {
    defvar name = !toupper(part.Letters) # R.VT.Bits;
    defvar isShort = !eq(part.Width, 16);
    defvar immediate = Field<R.VT, part.Shift, part.Width>;
    if !or(isShort, !eq(R, GR64)) then {
      def LLI#name : Constant<"lli" # part.Letters, R, immediate, !if(isShort, 2, 0)>;
      let Constraints = "$d = $a", AddedComplexity = isShort,
          RootTest = "select::replaces_field(n, " # part.Shift # ", " # part.Width # ")" in
        def II#name : I<(outs R:$d), (ins R:$a, plain:$n), "ii" # part.Letters # "\t$d, $n", [(or (and R:$a, imm), immediate:$n)]>;
    }
    let Defs = [CC], AddedComplexity = isShort in {
      def NI#name : WithImmediate<"ni" # part.Letters, R, [and], Field<R.VT, part.Shift, part.Width, true>>;
      def OI#name : WithImmediate<"oi" # part.Letters, R, [or], immediate>;
      if !not(isShort) then
        def XI#name : WithImmediate<"xi" # part.Letters, R, [xor], immediate>;
    }
  }
defvar upper = Bits<32, 32>;
defvar lower = Bits<0, 32>;
def : Pat<(i64 imm:$n), (OILF64 (LLIHF64 (upper $n)), (lower $n))>;
// One instruction for each word, and a short one if it can be.
foreach left = !filter(part, parts, !ge(part.Shift, 32)) in
  foreach right = !filter(part, parts, !lt(part.Shift, 32)) in {
    defvar test = "select::lies_in(imm >> 32 << 32, 64, " # left.Shift # ", " # left.Width # ") && select::lies_in(imm, 32, "
                  # right.Shift # ", " # right.Width # ")";
    let AddedComplexity = !div(!sub(32, !add(left.Width, right.Width)), 16) in
      def : Pat<(or i64:$a, ImmLeaf<i64, test>:$n),
                (Named<"oi" # right.Letters # "64">.Op (Named<"oi" # left.Letters # "64">.Op $a, (Bits<left.Shift, left.Width> $n)),
                                                       (Bits<right.Shift, right.Width> $n))>;
  }
def : Pat<(xor i64:$a, imm:$n), (XILF64 (XIHF64 $a, (upper $n)), (lower $n))>;

// Extensions

def : Pat<(i64 (anyext i32:$a)), (COPY_TO_REGCLASS $a, GR64)>;
def : Pat<(i32 (trunc i64:$a)), (COPY_TO_REGCLASS $a, GR32)>;
class SignFrom<ValueType type> : PatFrag<(ops node:$x), (sext_inreg node:$x, type)>;
class Masked<int mask> : PatFrag<(ops node:$x), (and node:$x, mask)>;
let AddedComplexity = 2 in {
  def LBR : Unary<"lbr", GR32, SignFrom<i8>>;
  def LHR : Unary<"lhr", GR32, SignFrom<i16>>;
  def LLCR : Unary<"llcr", GR32, Masked<0xff>>;
  def LLHR : Unary<"llhr", GR32, Masked<0xffff>>;
  def LGBR : Unary<"lgbr", GR64, SignFrom<i8>>;
  def LGHR : Unary<"lghr", GR64, SignFrom<i16>>;
  def LGFR64 : Unary<"lgfr", GR64, SignFrom<i32>>;
  def LLGCR : Unary<"llgcr", GR64, Masked<0xff>>;
  def LLGHR : Unary<"llghr", GR64, Masked<0xffff>>;
  def LLGTR : Unary<"llgtr", GR64, Masked<0x7fffffff>>;
  def LLGFR64 : Unary<"llgfr", GR64, Masked<0xffffffff>>;
  def LGBR32 : Unary<"lgbr", GR64, Then<SignFrom<i8>, sext>, GR32>;
  def LGHR32 : Unary<"lghr", GR64, Then<SignFrom<i16>, sext>, GR32>;
  def LLGCR32 : Unary<"llgcr", GR64, Then<Masked<0xff>, zext>, GR32>;
  def LLGTR32 : Unary<"llgtr", GR64, Then<Masked<0x7fffffff>, zext>, GR32>;
  def LLGHR32 : Unary<"llghr", GR64, Then<Masked<0xffff>, zext>, GR32>;
}
def LGFR : Unary<"lgfr", GR64, sext, GR32>;
def LLGFR : Unary<"llgfr", GR64, zext, GR32>;

// The register whose lower half a doubleword extends.
def signed_word : ComplexPattern<i64, 1, "select::signed_word", 4>;
def unsigned_word : ComplexPattern<i64, 1, "select::unsigned_word", 4>;
class WithWord<string mnemonic, list<SDPatternOperator> operations, ComplexPattern word>
    : TwoAddress<mnemonic, GR64, operations, GR32, (ops word:$b)>;

// Sums, logic and products

// Between registers, in both forms, and with memory.
multiclass Arithmetic<string mnemonic, Class RC, list<SDPatternOperator> operations, bit commutes> {
  def RK : ThreeAddress<mnemonic # "rk", RC>;
  let isCommutable = commutes, DistinctForm = !cast<Instruction>(NAME # "RK") in
    def R : WithRegister<mnemonic # "r", RC, operations>;
  defm "" : WithMemory<mnemonic, !if(!eq(RC, GR32), IndexedPair, Indexed20), RC, operations>;
}

let Defs = [CC] in {
  foreach RC = [GR32, GR64] in {
    defvar g = !if(!eq(RC, GR64), "g", "");
    defvar G = !toupper(g);
    defm "A"#G : Arithmetic<"a" # g, RC, [add, add_flags], true>;
    defm "S"#G : Arithmetic<"s" # g, RC, [sub, sub_signed], false>;
    defm "AL"#G : Arithmetic<"al" # g, RC, [add_logical], true>;
    defm "SL"#G : Arithmetic<"sl" # g, RC, [sub_logical], false>;
    defm "N"#G : Arithmetic<"n" # g, RC, [and], true>;
    defm "O"#G : Arithmetic<"o" # g, RC, [or], true>;
    defm "X"#G : Arithmetic<"x" # g, RC, [xor], true>;

    def "A"#G#"HIK" : ThreeAddress<"a" # g # "hik", RC, plain>;
    let AddedComplexity = 1, DistinctForm = Named<"a" # g # "hik">.Op in
      def "A"#G#"HI" : WithImmediate<"a" # g # "hi", RC, [add, add_flags], Signed<RC.VT, 16>>;
    def "A"#G#"FI" : WithImmediate<"a" # g # "fi", RC, [add, add_flags], Signed<RC.VT, 32>>;
    def "AL"#G#"FI" : WithImmediate<"al" # g # "fi", RC, [add_logical], Field<RC.VT, 0, 32>>;
    def "SL"#G#"FI" : WithImmediate<"sl" # g # "fi", RC, [sub_logical], Field<RC.VT, 0, 32>>;

    let Uses = [CC], Constraints = "$d = $a" in
      foreach row = [["alc", "adc"], ["slb", "sbb"]] in {
        defvar operations = [!cast<SDNode>(row[1]), !cast<SDNode>(row[1] # "_flags")];
        def !toupper(row[0])#G#"R" : I<(outs RC:$d), (ins RC:$a, RC:$b), row[0] # g # "r\t$d, $b",
                                       !foreach(operation, operations, (operation RC:$a, RC:$b, flags))>;
        let mayLoad = true in
          defm !toupper(row[0])#G : Access<row[0] # g, Indexed20, (outs RC:$d), (ins RC:$a), "$d, $p",
              !foreach(operation, operations, (operation RC:$a, (load Indexed20.Match:$p), flags))>;
      }

    def "LC"#G#"R" : Unary<"lc" # g # "r", RC, ineg>;
    def "LP"#G#"R" : Unary<"lp" # g # "r", RC, abs>;
    def "LN"#G#"R" : Unary<"ln" # g # "r", RC, Then<abs, ineg>>;

    let Predicates = [HasMiscellaneous3], AddedComplexity = 2 in {
      foreach row = [["nc", "and"], ["oc", "or"]] in
        def !toupper(row[0])#G#"RK" : ThreeAddress<row[0] # g # "rk", RC, RC, [(!cast<SDNode>(row[1]) RC:$a, (not RC:$b))]>;
      foreach row = [["nn", "and"], ["no", "or"], ["nx", "xor"]] in
        def !toupper(row[0])#G#"RK" : ThreeAddress<row[0] # g # "rk", RC, RC, [(not (!cast<SDNode>(row[1]) RC:$a, RC:$b))]>;
    }
  }
  defm AH : WithMemory<"ah", IndexedPair, GR32, [add, add_flags], sextloadi16>;
  defm SH : WithMemory<"sh", IndexedPair, GR32, [sub, sub_signed], sextloadi16>;
  let Predicates = [HasMiscellaneous2] in {
    defm AGH : WithMemory<"agh", Indexed20, GR64, [add, add_flags], sextloadi16>;
    defm SGH : WithMemory<"sgh", Indexed20, GR64, [sub, sub_signed], sextloadi16>;
  }
  def AGFR : WithWord<"agfr", [add, add_flags], signed_word>;
  def SGFR : WithWord<"sgfr", [sub, sub_signed], signed_word>;
  def ALGFR : WithWord<"algfr", [add, add_logical], unsigned_word>;
  def SLGFR : WithWord<"slgfr", [sub, sub_logical], unsigned_word>;
  defm AGF : WithMemory<"agf", Indexed20, GR64, [add, add_flags], sextloadi32>;
  defm SGF : WithMemory<"sgf", Indexed20, GR64, [sub, sub_signed], sextloadi32>;
  defm ALGF : WithMemory<"algf", Indexed20, GR64, [add, add_logical], zextloadi32>;
  defm SLGF : WithMemory<"slgf", Indexed20, GR64, [sub, sub_logical], zextloadi32>;
  foreach row = [["lcgfr", "ineg"], ["lpgfr", "abs"]] in
    def !toupper(row[0]) : I<(outs GR64:$d), (ins GR32:$a), row[0] # "\t$d, $a",
                             [(set GR64:$d, (!cast<SDPatternOperator>(row[1]) signed_word:$a))]>;
  def LNGFR : I<(outs GR64:$d), (ins GR32:$a), "lngfr\t$d, $a", [(set GR64:$d, (ineg (abs signed_word:$a)))]>;
}
let Predicates = [HasInterlocked] in {
  def : Pat<(atomic_sub Based20.Match:$p, i32:$a), (LAA (LCR $a), $p)>;
  def : Pat<(atomic_sub Based20.Match:$p, i64:$a), (LAAG (LCGR $a), $p)>;
}
def : Pat<(not i64:$a), (AGHI (LCGR $a), -1)> { let AddedComplexity = 1; }
def : Pat<(add i64:$a, Within<i64, "1i64 << 31..1 << 32">:$n), (ALGFI $a, $n)>;
def : Pat<(add i64:$a, Within<i64, "1 - (1i64 << 32)..-1 << 31", negated>:$n), (SLGFI $a, $n)>;

foreach RC = [GR32, GR64] in {
  defvar g = !if(!eq(RC, GR64), "g", "");
  defvar G = !toupper(g);
  let isCommutable = true in
    def "MS"#G#"R" : WithRegister<"ms" # g # "r", RC, [mul]>;
  defm "MS"#G : WithMemory<"ms" # g, !if(!eq(RC, GR32), IndexedPair, Indexed20), RC, [mul]>;
  let AddedComplexity = 1 in
    def "M"#G#"HI" : WithImmediate<"m" # g # "hi", RC, [mul], Signed<RC.VT, 16>>;
  def "MS"#G#"FI" : WithImmediate<"ms" # g # "fi", RC, [mul], Signed<RC.VT, 32>>;
  def "LRV"#G#"R" : Unary<"lrv" # g # "r", RC, bswap>;
}
defm MH : WithMemory<"mh", IndexedPair, GR32, [mul], sextloadi16>;
let Predicates = [HasMiscellaneous2] in
  defm MGH : WithMemory<"mgh", Indexed20, GR64, [mul], sextloadi16>;
def MSGFR : WithWord<"msgfr", [mul], signed_word>;
defm MSGF : WithMemory<"msgf", Indexed20, GR64, [mul], sextloadi32>;

// Pairs. The operand is the low register. A product takes both, a quotient the low one, and a remainder the high one.

multiclass OnPair<string mnemonic, Class Second> {
  let Constraints = "$d = $a" in {
    def R : I<(outs GR128:$d), (ins GR128:$a, Second:$b), mnemonic # "r\t$d, $b">;
    let mayLoad = true in
      defm "" : Access<mnemonic, Indexed20, (outs GR128:$d), (ins GR128:$a), "$d, $p">;
  }
}
defm MLG : OnPair<"mlg", GR64>;
defm DSG : OnPair<"dsg", GR64>;
defm DSGF : OnPair<"dsgf", GR32>;
defm DLG : OnPair<"dlg", GR64>;
defm DL : OnPair<"dl", GR32>;

multiclass FromPair<SDNode operation, Class RC, string name, dag pair, SubRegIndex half> {
  def : Pat<(operation RC:$a, RC:$b), (EXTRACT_SUBREG (Named<name # "r">.Op pair, $b), RC, half)>;
  def : Pat<(operation RC:$a, (load Indexed20.Match:$p)), (EXTRACT_SUBREG (Named<name>.Op pair, $p), RC, half)>;
}
defvar alone = (REG_SEQUENCE GR128, (UNDEFINED), $a);
defm : FromPair<mulhu, GR64, "mlg", alone, high>;
foreach row = [["div", "low"], ["rem", "high"]] in {
  defvar signed = !cast<SDNode>("s" # row[0]);
  defvar unsigned = !cast<SDNode>("u" # row[0]);
  defvar half = !cast<SubRegIndex>(row[1]);
  defm : FromPair<signed, GR64, "dsg", alone, half>;
  defm : FromPair<signed, GR32, "dsgf", (REG_SEQUENCE GR128, (UNDEFINED), (LGFR $a)), half>;
  defm : FromPair<unsigned, GR64, "dlg", (REG_SEQUENCE GR128, (LGHI 0), $a), half>;
  defm : FromPair<unsigned, GR32, "dl", (REG_SEQUENCE GR128, (LHI 0), $a), half>;
  def : Pat<(signed GR64:$a, signed_word:$b), (EXTRACT_SUBREG (DSGFR alone, $b), GR64, half)>;
}
def MGRK : I<(outs GR128:$d), (ins GR64:$a, GR64:$b), "mgrk\t$d, $a, $b">;
let Predicates = [HasMiscellaneous2] in
  def : Pat<(mulhs i64:$a, i64:$b), (EXTRACT_SUBREG (MGRK $a, $b), GR64, high)>;

// Bit counts

// The number of ones in each byte.
def byte_counts : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>>;
let Defs = [CC] in {
  def FLOGR : I<(outs GR128:$d), (ins GR64:$a), "flogr\t$d, $a">;
  let Predicates = [HasPopulationCount] in
    def POPCNT : Unary<"popcnt", GR64, byte_counts>;
  let Predicates = [HasMiscellaneous3] in
    def POPCNT_ALL : I<(outs GR64:$d), (ins GR64:$a), "popcnt\t$d, $a, 8", [(set GR64:$d, (ctpop GR64:$a))]>;
}
foreach count = [ctlz, ctlz_zero_undef] in
  def : Pat<(i64 (count i64:$a)), (EXTRACT_SUBREG (FLOGR $a), GR64, high)>;

// Shifts. The amount is written like an address, of which six bits count.

def Amount : Printed<"print::amount"> { let Parts = (ops ADDR32, plain); }
def amount : ComplexPattern<i32, 2, "select::amount", 0>;
class Shift<string mnemonic, Class R, SDNode operation> : ThreeAddress<mnemonic, R, Amount, [(operation R:$a, amount:$b)]>;
foreach row = [["sll", "shl"], ["srl", "srl"], ["sra", "sra"]] in
  let Defs = !if(!eq(row[0], "sra"), [CC], []<Register>) in {
    def !toupper(row[0])#K : ThreeAddress<row[0] # "k", GR32, Amount>;
    let DistinctForm = Named<row[0] # "k">.Op in
      def !toupper(row[0])#_32 : TwoAddress<row[0], GR32, [!cast<SDNode>(row[1])], Amount, (ops amount:$b)>;
    def !toupper(row[0])#_64 : Shift<row[0] # "g", GR64, !cast<SDNode>(row[1])>;
  }
def RLL : Shift<"rll", GR32, rotl>;
def RLLG : Shift<"rllg", GR64, rotl>;

// Rotation, and then work on a range of bits. `bitfield.rs` finds the register, the range and the rotation.

def Selection : Printed<"print::list::<4>"> { let Parts = (ops GR64, plain, plain, plain); }
class Selected<string function> : ComplexPattern<?, 4, "bitfield::" # function, 0>;
class Rotating<string mnemonic, Class R, list<dag> pattern>
    : I<(outs R:$d), (ins R:$a, Selection:$b), mnemonic # "\t$d, $b", pattern> {
  let Constraints = "$d = $a";
}
foreach R = [GR32, GR64] in {
  defvar type = R.VT;
  foreach n = ["", "n"] in
    let Defs = !if(!empty(n), [CC], []<Register>), Predicates = !if(!empty(n), []<Predicate>, [HasMiscellaneous]),
        AddedComplexity = !add(8, !size(n)) in {
      defvar whole = Selected<"whole">;
      def "EXTRACT"#!toupper(n)#type.Bits : I<(outs R:$d), (ins Selection:$b), "risbg" # n # "\t$d, $b",
          [(set R:$d, (and whole:$b, imm)), (set R:$d, (shl whole:$b, (i32 imm))), (set R:$d, (srl whole:$b, (i32 imm)))]
          # !if(!eq(R, GR64), [(set R:$d, (zext (i32 whole:$b)))], []<dag>)>;
      def "INSERT"#!toupper(n)#type.Bits : Rotating<"risbg" # n, R, [(or (and R:$a, imm), Selected<"inserted">:$b)]>;
    }
  let Defs = [CC], AddedComplexity = 2 in {
    def ROSBG#type.Bits : Rotating<"rosbg", R, [(or R:$a, Selected<"operand">:$b)]>;
    def RXSBG#type.Bits : Rotating<"rxsbg", R, [(xor R:$a, Selected<"operand">:$b)]>;
    def RNSBG#type.Bits : Rotating<"rnsbg", R, [(and R:$a, Selected<"among_ones">:$b)]>;
  }
  let Constraints = "$d = $a", mayLoad = true, AddedComplexity = 10 in
    defm IC#type.Bits : Access<"ic", IndexedPair, (outs R:$d), (ins R:$a), "$d, $p",
                               [(or (and R:$a, -256), (zextloadi8 IndexedPair.Match:$p))]>;
}
let Constraints = "$d = $a", AddedComplexity = 10 in
  def INSERT_WORD : I<(outs GR64:$d), (ins GR64:$a, GR32:$b), "lr\t$d, $b",
                      [(or (and GR64:$a, -4294967296), unsigned_word:$b)]>;
