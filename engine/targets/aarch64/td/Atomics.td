// Atomic operations, in every size and ordering.

class Size<int width, string suffix, General registers, string signed, string unsigned> {
  int Bits = width;
  string Suffix = suffix;
  General R = registers;
  // How a compare extends a value of this size.
  string Signed = signed;
  string Unsigned = unsigned;
}
def Byte : Size<8, "b", W, ", sxtb", ", uxtb">;
def Half : Size<16, "h", W, ", sxth", ", uxth">;
def Word : Size<32, "", W, "", "">;
def Double : Size<64, "", X, "", "">;

class Ordering<string acquire, string release> {
  string Acquire = acquire;
  string Release = release;
  string Suffix = acquire # release;
  code Test = "n.memory().acquires() == " # !if(!empty(acquire), "false", "true")
              # " && n.memory().releases() == " # !if(!empty(release), "false", "true");
}
def Relaxed : Ordering<"", "">;
def Acquire : Ordering<"a", "">;
def Release : Ordering<"", "l">;
def AcqRel : Ordering<"a", "l">;

class Has<Size size, code more = "true"> { code Test = "n.memory().ty.bits() == " # size.Bits # " && " # more; }

// One instruction of LSE.
multiclass Update<string mnemonic, Size size, Ordering order> {
  defvar R = size.R;
  def "" : I<(outs R:$d), (ins R:$a, X:$p), mnemonic # order.Suffix # size.Suffix # "\t$a, $d, [$p]">;
}

// A loop that reads exclusively, runs `body`, and tries to write `written`.
class Loop<Size size, Ordering order, string body, string written, dag inputs = (ins size.R:$a, X:$p), string end = "">
    : I<(outs size.R:$d, size.R:$new, W:$failed), inputs,
        "1:\tld" # order.Acquire # "xr" # size.Suffix # "\t$d, [$p]\n\t" # body
        # "st" # order.Release # "xr" # size.Suffix # "\t$failed, " # written # ", [$p]\n\tcbnz\t$failed, 1b" # end> {
  let Constraints = "@earlyclobber $d, @earlyclobber $new, @earlyclobber $failed";
  let Defs = [NZCV];
}
class Keeping<string extension, string condition> {
  string Body = "cmp\t$a, $d" # extension # "\n\tcsel\t$new, $a, $d, " # condition # "\n\t";
}

multiclass Atomics<Size size, Ordering order> {
  defvar R = size.R;
  let RootTest = Has<size, order.Test>.Test, mayLoad = true, mayStore = true in {
    foreach mnemonic = ["ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"] in
      defm _#!toupper(mnemonic) : Update<mnemonic, size, order>;
    let Constraints = "$d = $expected" in
      def _CAS : I<(outs R:$d), (ins R:$expected, R:$a, X:$p), "cas" # order.Suffix # size.Suffix # "\t$d, $a, [$p]">;

    foreach row = [["add", "add"], ["sub", "sub"], ["and", "and"], ["or", "orr"], ["xor", "eor"]] in
      def _LOOP_#!toupper(row[0]) : Loop<size, order, row[1] # "\t$new, $d, $a\n\t", "$new">;
    def _LOOP_NAND : Loop<size, order, "and\t$new, $d, $a\n\tmvn\t$new, $new\n\t", "$new">;
    def _LOOP_SWAP : Loop<size, order, "", "$a">;
    def _LOOP_SMIN : Loop<size, order, Keeping<size.Signed, "lt">.Body, "$new">;
    def _LOOP_SMAX : Loop<size, order, Keeping<size.Signed, "gt">.Body, "$new">;
    def _LOOP_UMIN : Loop<size, order, Keeping<size.Unsigned, "lo">.Body, "$new">;
    def _LOOP_UMAX : Loop<size, order, Keeping<size.Unsigned, "hi">.Body, "$new">;
    def _LOOP_CAS : Loop<size, order, "cmp\t$d, $expected" # size.Unsigned # "\n\tb.ne\t2f\n\t", "$a",
                         (ins R:$expected, R:$a, X:$p), "\n2:">;
  }

  let RootTest = Has<size, order.Test>.Test in {
    let Predicates = [HasLSE], AddedComplexity = 1 in {
      foreach row = [["add", "LDADD"], ["xor", "LDEOR"], ["or", "LDSET"], ["smax", "LDSMAX"], ["smin", "LDSMIN"],
                     ["umax", "LDUMAX"], ["umin", "LDUMIN"], ["swap", "SWP"]] in
        def : Pat<(!cast<SDNode>("atomic_" # row[0]) X:$p, R:$a), (!cast<Instruction>(NAME # "_" # row[1]) $a, $p)>;
      def : Pat<(atomic_sub X:$p, R:$a),
                (!cast<Instruction>(NAME # "_LDADD") (!cast<Instruction>("NEG" # R) $a, 0), $p)>;
      def : Pat<(atomic_and X:$p, R:$a),
                (!cast<Instruction>(NAME # "_LDCLR") (!cast<Instruction>("MVN" # R) $a, 0), $p)>;
      def : Pat<(atomic_and X:$p, (not R:$a)), (!cast<Instruction>(NAME # "_LDCLR") $a, $p)>;
      def : Pat<(atomic_cmp_swap X:$p, R:$expected, R:$a), (!cast<Instruction>(NAME # "_CAS") $expected, $a, $p)>;
    }
    foreach operation = ["add", "sub", "and", "or", "xor", "nand", "swap", "smin", "smax", "umin", "umax"] in
      def : Pat<(!cast<SDNode>("atomic_" # operation) X:$p, R:$a),
                (!cast<Instruction>(NAME # "_LOOP_" # !toupper(operation)) $a, $p)>;
    def : Pat<(atomic_cmp_swap X:$p, R:$expected, R:$a), (!cast<Instruction>(NAME # "_LOOP_CAS") $expected, $a, $p)>;
  }
}

foreach size = [Byte, Half, Word, Double] in {
  foreach order = [Relaxed, Acquire, Release, AcqRel] in
    defm order#_#size : Atomics<size, order>;

  defvar R = size.R;
  let hasSideEffects = true in {
    let RootTest = Has<size, "n.memory().acquires()">.Test, AddedComplexity = 1 in
      def LDAR_#size : I<(outs R:$d), (ins X:$p), "ldar" # size.Suffix # "\t$d, [$p]", [(set R:$d, (atomic_load X:$p))]>;
    let RootTest = Has<size, "n.memory().releases()">.Test, AddedComplexity = 1 in
      def STLR_#size : I<(outs), (ins R:$a, X:$p), "stlr" # size.Suffix # "\t$a, [$p]",
                         [(atomic_store (R.VT or_zero:$a), X:$p)]>;
  }
  let RootTest = Has<size>.Test in {
    def : Pat<(R.VT (atomic_load address:$p)), (!cast<Instruction>("LDR" # !toupper(size.Suffix) # R) $p)>;
    def : Pat<(atomic_store (R.VT or_zero:$a), address:$p), (!cast<Instruction>("STR" # !toupper(size.Suffix) # R) $a, $p)>;
  }
}

let hasSideEffects = true in {
  let RootTest = [{ n.memory().releases() }], AddedComplexity = 2 in
    def DMB : I<(outs), (ins), "dmb\tish", [(atomic_fence)]>;
  let RootTest = [{ n.memory().acquires() }], AddedComplexity = 1 in
    def DMB_LOADS : I<(outs), (ins), "dmb\tishld", [(atomic_fence)]>;
  def COMPILER_FENCE : I<(outs), (ins), "//MEMBARRIER", [(atomic_fence)]>;
}
