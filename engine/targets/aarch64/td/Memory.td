// Loads and stores. Selection leaves the offset open, as the frame is not laid out yet; `finish` makes it fit.

// A base, an offset and a `Mode`, which also puts the `u` into `ldur`.
def address : ComplexPattern<i64, 3, "address::select", 0>;
def base : RegisterOperand<X, "print::address">;
def mode : Printed<"print::unscaled">;

class Access<dag results, dag inputs, string asm> : I<results, inputs, asm> {
  // The same access with the base updated before or after it, and that for two neighbours.
  string PreIndexed = "";
  string PostIndexed = "";
  string Paired = "";
  // It has the three operands of an address after its registers.
  bit HasAddress = false;
}
def pre_indexed : InstrProperty<"PreIndexed">;
def post_indexed : InstrProperty<"PostIndexed">;
def paired : InstrProperty<"Paired">;
def has_address : InstrProperty<"HasAddress">;

multiclass Load<RegisterClass R, string suffix = "", bit pairs = false> {
  let mayLoad = true in {
    let HasAddress = true, PreIndexed = NAME # "_PRE", PostIndexed = NAME # "_POST", Paired = !if(pairs, NAME # "_PAIR", "") in
      def "" : Access<(outs R:$d), (ins base:$p, X:$o, mode:$m), "ld${m}r" # suffix # "\t$d, $p">;
    let Constraints = "$next = $p" in {
      def _PRE : Access<(outs R:$d, X:$next), (ins X:$p, number:$o), "ldr" # suffix # "\t$d, [$p, $o]!">;
      def _POST : Access<(outs R:$d, X:$next), (ins X:$p, number:$o), "ldr" # suffix # "\t$d, [$p], $o">;
    }
    if pairs then {
      let HasAddress = true, PreIndexed = NAME # "_PAIR_PRE", PostIndexed = NAME # "_PAIR_POST" in
        def _PAIR : Access<(outs R:$d, R:$e), (ins base:$p, X:$o, mode:$m), "ldp" # suffix # "\t$d, $e, $p">;
      def _PAIR_PRE : Access<(outs R:$d, R:$e, X:$next), (ins X:$p, number:$o), "ldp" # suffix # "\t$d, $e, [$p, $o]!">;
      def _PAIR_POST : Access<(outs R:$d, R:$e, X:$next), (ins X:$p, number:$o), "ldp" # suffix # "\t$d, $e, [$p], $o">;
    }
  }
}

multiclass Store<RegisterClass R, string suffix = "", bit pairs = false> {
  let mayStore = true in {
    let HasAddress = true, PreIndexed = NAME # "_PRE", PostIndexed = NAME # "_POST", Paired = !if(pairs, NAME # "_PAIR", "") in
      def "" : Access<(outs), (ins R:$a, base:$p, X:$o, mode:$m), "st${m}r" # suffix # "\t$a, $p">;
    let Constraints = "$next = $p" in {
      def _PRE : Access<(outs X:$next), (ins R:$a, X:$p, number:$o), "str" # suffix # "\t$a, [$p, $o]!">;
      def _POST : Access<(outs X:$next), (ins R:$a, X:$p, number:$o), "str" # suffix # "\t$a, [$p], $o">;
    }
    if pairs then {
      let HasAddress = true, PreIndexed = NAME # "_PAIR_PRE", PostIndexed = NAME # "_PAIR_POST" in
        def _PAIR : Access<(outs), (ins R:$a, R:$b, base:$p, X:$o, mode:$m), "stp\t$a, $b, $p">;
      def _PAIR_PRE : Access<(outs X:$next), (ins R:$a, R:$b, X:$p, number:$o), "stp\t$a, $b, [$p, $o]!">;
      def _PAIR_POST : Access<(outs X:$next), (ins R:$a, R:$b, X:$p, number:$o), "stp\t$a, $b, [$p], $o">;
    }
  }
}

// An aligned symbol's low bits go into the access itself.
def near : PatLeaf<(symbol), [{ address::has_low_bits(n) }]>;

multiclass Loads<ValueType vt, SDPatternOperator node, Instruction Op> {
  def : Pat<(vt (node address:$p)), (Op $p)>;
  def : Pat<(vt (node near:$s)), (Op (ADRP $s), $s, 0)>;
}
// For an instruction whose result is in another class than the value.
multiclass LoadsAs<ValueType vt, SDPatternOperator node, Instruction Op, RegisterClass R> {
  def : Pat<(vt (node address:$p)), (COPY_TO_REGCLASS (Op $p), R)>;
  def : Pat<(vt (node near:$s)), (COPY_TO_REGCLASS (Op (ADRP $s), $s, 0), R)>;
}
multiclass Stores<ValueType vt, SDPatternOperator node, Instruction Op> {
  def : Pat<(node (vt or_zero:$a), address:$p), (Op $a, $p)>;
  def : Pat<(node (vt or_zero:$a), near:$s), (Op $a, (ADRP $s), $s, 0)>;
}

foreach R = [W, X, H, S, D, Q] in {
  defm LDR#R : Load<R, "", !ne(R, H)>;
  defm STR#R : Store<R, "", !ne(R, H)>;
  foreach vt = R.RegTypes in {
    defm : Loads<vt, load, !cast<Instruction>("LDR" # R)>;
    defm : Stores<vt, store, !cast<Instruction>("STR" # R)>;
  }
}

foreach row = [["8", "b"], ["16", "h"]] in {
  defvar size = !toupper(row[1]);
  defm LDR#size#W : Load<W, row[1]>;
  defm STR#size#W : Store<W, row[1]>;
  defm : Loads<i32, !cast<PatFrags>("azextloadi" # row[0]), !cast<Instruction>("LDR" # size # W)>;
  defm : LoadsAs<i64, !cast<PatFrags>("azextloadi" # row[0]), !cast<Instruction>("LDR" # size # W), X>;
  foreach R = [W, X] in {
    defm LDRS#size#R : Load<R, "s" # row[1]>;
    defm : Loads<R.VT, !cast<PatFrag>("sextloadi" # row[0]), !cast<Instruction>("LDRS" # size # R)>;
    defm : Stores<R.VT, !cast<PatFrag>("truncstorei" # row[0]), !cast<Instruction>("STR" # size # W)>;
  }
}
defm LDRSWX : Load<X, "sw", true>;
defm : Loads<i64, sextloadi32, LDRSWX>;
defm : LoadsAs<i64, azextloadi32, LDRW, X>;
defm : Stores<i64, truncstorei32, STRW>;

def : Pat<(store (f16 positive_zero), address:$p), (STRHW ZR, $p)>;
def : Pat<(store (f32 positive_zero), address:$p), (STRW ZR, $p)>;
def : Pat<(store (f64 positive_zero), address:$p), (STRX ZR, $p)>;

let hasSideEffects = true in
  def PRFM : I<(outs), (ins Printed<"print::prefetch">:$kind, X:$p), "prfm\t$kind, [$p]", [(prefetch X:$p, node:$kind)]>;
