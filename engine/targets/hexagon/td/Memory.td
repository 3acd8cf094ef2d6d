// Addresses, loads, stores and atomic operations.

// A way to address so many bytes. Only `OFFSET` may have a place in the frame as its base.
class Mode<string name, dag operands, string asm, int complexity> {
  string Name = name;
  dag Operands = operands;
  string Asm = "(" # asm # ")";
  ComplexPattern Address = ComplexPattern<i32, !size(operands), "select::" # !tolower(name), complexity>;
}
class Modes<int bytes> {
  list<Mode> All = [Mode<"OFFSET", (ins Word:$p, Signed<11, bytes>:$o), "$p+$o", 0>,
                    Mode<"INDEXED", (ins Word:$p, Word:$i, plain:$n), "$p+$i<<#$n", 1>,
                    Mode<"ABSOLUTE", (ins extended:$s), "$s", 2>,
                    Mode<"SCALED", (ins Word:$i, plain:$n, extended:$s), "$i<<#$n+$s", 3>];
}

class Size<string letter, int bytes, RegisterClass registers> {
  string Letter = letter;
  int Bytes = bytes;
  RegisterClass R = registers;
  string Test = "n.memory().ty.bytes() == " # bytes;
}
def Byte : Size<"b", 1, Word>;
def Half : Size<"h", 2, Word>;
def Full : Size<"w", 4, Word>;
def Double : Size<"d", 8, Pair>;
// A packet's accesses keep their order, and an aligned one is atomic.
class Reads<string test> : PatFrags<(ops node:$p), [(ld node:$p), (atomic_load node:$p)], test>;
class Writes<string test> : PatFrags<(ops node:$a, node:$p), [(st node:$a, node:$p), (atomic_store node:$a, node:$p)], test>;

class Update<dag inputs, string asm> : I<[0], (outs), inputs, asm> {
  let mayLoad = true;
  let mayStore = true;
  let IsOnlyStore = true;
}
// What the root stores to.
def updated : UnaryFrag<ld, [{ select::is_updated(n) }]>;

foreach size = [Byte, Half, Full, Double] in {
  defvar mem = "mem" # size.Letter;
  defvar name = !toupper(size.Letter);
  defvar isShort = !lt(size.Bytes, 4);
  defvar types = !if(isShort, [i32], size.R.RegTypes);
  defvar integer = !head(types);
  foreach mode = Modes<size.Bytes>.All in {
    foreach u = !if(isShort, ["", "u"], [""]) in {
      defvar load_name = "LOAD_" # !toupper(u) # name # "_" # mode.Name;
      defvar sign = !cond(!not(isShort): "", !eq(u, ""): " && select::sign_extends(n)", true: " && !select::sign_extends(n)");
      let mayLoad = true in
        def "" # load_name : I<memorySlots, (outs size.R:$d), mode.Operands, "$d = mem" # u # size.Letter # mode.Asm>;
      foreach type = types in
        def : Pat<(type (Reads<size.Test # sign> mode.Address:$p)), (!cast<Instruction>(load_name) $p)>;
    }

    defvar store_name = "STORE_" # name # "_" # mode.Name;
    defvar operands = !con((ins size.R:$a), mode.Operands);
    let mayStore = true in {
      let DotNew = !if(!eq(size, Double), "", store_name # "_NEW") in
        def "" # store_name : I<memorySlots, (outs), operands, mem # mode.Asm # " = $a">;
      if !ne(size, Double) then
        let IsOnlyStore = true in
          def store_name # _NEW : I<[0], (outs), operands, mem # mode.Asm # " = $a.new">;
      if !eq(size, Half) then
        def store_name # _UPPER : I<memorySlots, (outs), operands, mem # mode.Asm # " = $a.h">;
    }
    if !eq(size, Half) then
      def : Pat<(truncstorei16 (i32 (upper_half Word:$a)), mode.Address:$p), (!cast<Instruction>(store_name # "_UPPER") $a, $p)>;
    foreach type = types in
      def : Pat<(Writes<size.Test> type:$a, mode.Address:$p), (!cast<Instruction>(store_name) $a, $p)>;
  }

  if !ne(size, Double) then {
    defvar put = BinaryFrag<st, size.Test>;
    let mayStore = true in
      def STORE_#name#_CONSTANT : I<memorySlots, (outs), (ins Signed<8>:$n, Word:$p, plain:$o), mem # "($p+#$o) = $n">;
    foreach type = types in
      def : Pat<(put (type ComplexPattern<?, 1, "select::stored">:$n), ComplexPattern<i32, 2, "select::short_offset", 0>:$p),
                (!cast<Instruction>("STORE_" # name # "_CONSTANT") $n, $p)>;

    defvar address = ComplexPattern<i32, 2, "select::offset", 0>;
    defvar place = (ins Word:$p, Unsigned<6, size.Bytes>:$o);
    foreach row = [["+", "add"], ["-", "sub"], ["&", "and"], ["|", "or"]] in {
      defvar update = !toupper(row[1]) # "_TO_" # name;
      def "" # update : Update<!con((ins Word:$a), place), mem # "($p+$o) " # row[0] # "= $a">;
      def : Pat<(put (Once<!cast<SDNode>(row[1])> (updated i32:$same), i32:$a), address:$p), (!cast<Instruction>(update) $a, $p)>;
      if !or(!eq(row[0], "+"), !eq(row[0], "-")) then
        def update # _CONSTANT : Update<!con((ins plain:$n), place), mem # "($p+$o) " # row[0] # "= #$n">;
    }
    def : Pat<(put (Once<add> (updated i32:$same), Within<0, 31>:$n), address:$p), (!cast<Instruction>("ADD_TO_" # name # "_CONSTANT") $n, $p)>;
    def : Pat<(put (Once<add> (updated i32:$same), Within<-31, -1>:$n), address:$p),
              (!cast<Instruction>("SUB_TO_" # name # "_CONSTANT") (negated $n), $p)>;
  }

  // The conditional store fails if anything came between it and the load.
  if !not(isShort) then
    let hasSideEffects = true, Defs = [P0], Constraints = "@earlyclobber $d" in
      def COMPARE_SWAP_#name : I<[], (outs size.R:$d), (ins Word:$p, size.R:$expected, size.R:$new), "",
                                 [(set size.R:$d, (atomic_cmp_swap Word:$p, (integer size.R:$expected), size.R:$new))]> {
        let AsmString = "1:\n\t{ $d = " # mem # "_locked($p) }\n\t{ p0 = cmp.eq($d,$expected); if (!p0.new) jump:nt 2f }\n\t"
                        # "{ " # mem # "_locked($p,p0) = $new }\n\t{ if (!p0) jump:nt 1b }\n2:";
      }
}

let hasSideEffects = true in {
  let AsmString = "{ barrier }" in
    def BARRIER : I<[], (outs), (ins), "", [(atomic_fence)]>;
  let IsOnlyStore = true in
    def DCFETCH : I<[0], (outs), (ins Word:$p), "dcfetch($p+#0)", [(prefetch Word:$p, node:$kind)]>;
  def SET_SP : I<anySlot, (outs), (ins Word:$a), "r29 = $a", [(set_stack_pointer Word:$a)]> { let Defs = [R29]; }
  def GET_SP : I<anySlot, (outs Word:$d), (ins), "$d = r29", [(set Word:$d, (stack_pointer))]> { let Uses = [R29]; }
}

// Code that may be loaded anywhere.
def relative : Extendable<1, 0> { let PrintMethod = "print::relative"; }
def ADD_PC : I<[3], (outs Word:$d), (ins relative:$s), "$d = add(pc,$s)">;
def LOAD_FROM_GOT : I<memorySlots, (outs Word:$d), (ins Word:$got, extended:$s), "$d = memw($got+$s@GOT)">;

def thread_pointer : TargetNode<SDTPointer>;
def frame_pointer : TargetNode<SDTPointer>;
def UGP : I<[3], (outs Word:$d), (ins), "$d = ugp", [(set Word:$d, (thread_pointer))]>;
let Uses = [R30] in
  def GET_FP : I<anySlot, (outs Word:$d), (ins), "$d = r30", [(set Word:$d, (frame_pointer))]>;

// A thread's variable: its distance from the thread pointer, fixed or from the table, or its address from the library.
def SDTFromTable : SDTypeProfile<1, 2, [SDTCisPtrTy<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def local_exec : TargetNode<SDTFromPointer>;
def initial_exec : TargetNode<SDTFromPointer>;
def initial_exec_pic : TargetNode<SDTFromTable>;
def general_dynamic : TargetNode<SDTFromTable>;
def LOCAL_EXEC : I<anySlot, (outs Word:$d), (ins extended:$s), "$d = $s@TPREL", [(set Word:$d, (local_exec symbol:$s))]>;
def INITIAL_EXEC : I<memorySlots, (outs Word:$d), (ins extended:$s), "$d = memw($s@IE)", [(set Word:$d, (initial_exec symbol:$s))]>;
def INITIAL_EXEC_PIC : I<memorySlots, (outs Word:$d), (ins Word:$got, extended:$s), "$d = memw($got+$s@IEGOT)",
                         [(set Word:$d, (initial_exec_pic Word:$got, symbol:$s))]>;
let isCall = true, Defs = !listremove(callerSaved, [R0]), AsmString = "{ $d = add($got,##$s@GDGOT); call $s@GDPLT }" in
  def GENERAL_DYNAMIC : I<[], (outs OnlyR0:$d), (ins Word:$got, plain:$s), "">;
def : Pat<(general_dynamic Word:$got, symbol:$s), (COPY_TO_REGCLASS (GENERAL_DYNAMIC $got, $s), Word)>;
