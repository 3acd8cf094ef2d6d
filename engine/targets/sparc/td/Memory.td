// Addresses, loads, stores and atomic operations. An instruction reads a pointer of either size from a `Long`.

def Base : RegisterOperand<Long, "print::address">;
class Access<dag results, dag inputs, string asm> : I<results, !con(inputs, (ins Base:$p, Long:$o)), asm> {
  let HasAddress = true;
}
let mayLoad = true in {
  foreach row = [["ldub", "Long"], ["ldsb", "Long"], ["lduh", "Long"], ["ldsh", "Long"], ["ld", "Long"], ["ldsw", "Long"],
                 ["ldx", "Long"], ["ld", "Single"], ["ldd", "Double"]] in
    def !toupper(row[0])#_#row[1] : Access<(outs !cast<RegisterClass>(row[1]):$d), (ins), row[0] # " $p, $d">;
  foreach mnemonic = ["ldub", "ldsb", "lduh", "ldsh", "ld"] in
    def !toupper(mnemonic)#_Word : Access<(outs Word:$d), (ins), mnemonic # " $p, $d">;
}
let mayStore = true in {
  foreach row = [["stb", "Word"], ["sth", "Word"], ["st", "Word"], ["stb", "Long"], ["sth", "Long"], ["st", "Long"],
                 ["stx", "Long"], ["st", "Single"], ["std", "Double"]] in
    def !toupper(row[0])#_#row[1] : Access<(outs), (ins !cast<RegisterClass>(row[1]):$a), row[0] # " $a, $p">;
}

// All of a symbol's address but the low bits, which the access adds.
let isReMaterializable = true in
  def PAGE : I<(outs Long:$d), (ins plain:$s), "">;
def HIGH : I<(outs Long:$d), (ins plain:$s), "sethi %hi($s), $d">;
def HIGH_44 : I<(outs Long:$d), (ins plain:$s), "sethi %h44($s), $d\n\tadd $d, %m44($s), $d\n\tsllx $d, 12, $d">;
def ADD_LOW : I<(outs Long:$d), (ins Long:$a, Printed<"print::low_bits">:$s), "add $a, $s, $d">;
// Code that may be loaded anywhere keeps the address of the global offset table in %l7.
def GOT_OFFSET : I<(outs Long:$d), (ins plain:$s), "sethi %got22($s), $d\n\tor $d, %got10($s), $d">;
def FIND_GOT : I<(outs), (ins),
    "sethi %pc22(_GLOBAL_OFFSET_TABLE_-4), %l7\n\tcall .+8\n\tadd %l7, %pc10(_GLOBAL_OFFSET_TABLE_+4), %l7\n\tadd %l7, %o7, %l7">;

// The address of a thread's variable: in the program itself, in a library that is loaded at the start, or in any.
def local_exec : TargetNode<SDTFromPointer>;
def initial_exec : TargetNode<SDTFromPointer>;
def general_dynamic : TargetNode<SDTFromPointer>;
def frame_pointer : TargetNode<SDTPointer>;
def return_address : TargetNode<SDTPointer>;
let isCall = true, Defs = !listremove(callerSaved, [O0]) in
  def GENERAL_DYNAMIC : I<(outs OnlyO0:$d), (ins plain:$s),
      "sethi %tgd_hi22($s), $d\n\tadd $d, %tgd_lo10($s), $d\n\tadd %l7, $d, $d, %tgd_add($s)\n\t"
      # "call __tls_get_addr, %tgd_call($s)\n\tnop">;

def near : PatLeaf<(symbol), [{ select::has_low_bits(n) }]>;

foreach Pointer = [Word, Long] in {
  defvar pointer = Pointer.VT;
  defvar address = ComplexPattern<pointer, 2, "select::address", 0>;
  defvar load_op = !if(!eq(Pointer, Long), "ldx", "ld");
  let isReMaterializable = true in
    def ADDRESS_#Pointer : I<(outs Pointer:$d), (ins plain:$s), "", [(set Pointer:$d, symbol:$s)]>;
  def LOCAL_EXEC_#Pointer : I<(outs Pointer:$d), (ins plain:$s),
      "sethi %tle_hix22($s), $d\n\txor $d, %tle_lox10($s), $d\n\tadd %g7, $d, $d", [(set Pointer:$d, (local_exec symbol:$s))]>;
  def INITIAL_EXEC_#Pointer : I<(outs Pointer:$d), (ins plain:$s),
      "sethi %tie_hi22($s), $d\n\tadd $d, %tie_lo10($s), $d\n\t" # load_op # " [%l7+$d], $d, %tie_" # load_op
      # "($s)\n\tadd %g7, $d, $d, %tie_add($s)", [(set Pointer:$d, (initial_exec symbol:$s))]>;
  def : Pat<(pointer (general_dynamic symbol:$s)), (COPY_TO_REGCLASS (GENERAL_DYNAMIC $s), Pointer)>;
  def FRAME_POINTER_#Pointer : I<(outs Pointer:$d), (ins), "mov %fp, $d", [(set Pointer:$d, (frame_pointer))]>;
  def RETURN_ADDRESS_#Pointer : I<(outs Pointer:$d), (ins), "mov %i7, $d", [(set Pointer:$d, (return_address))]>;
  // What the engine sees as the stack pointer is where the arguments of calls start.
  defvar distance = !if(!eq(Pointer, Long), 2175, 64);
  let hasSideEffects = true in {
    def GET_SP_#Pointer : I<(outs Pointer:$d), (ins), "add %sp, " # distance # ", $d", [(set Pointer:$d, (stack_pointer))]>;
    def SET_SP_#Pointer : I<(outs), (ins Pointer:$a), "add $a, -" # distance # ", %sp", [(set_stack_pointer Pointer:$a)]>;
  }

  foreach row = [["Word", "load", "ld"], ["Long", "load", "ldx"], ["Single", "load", "ld"], ["Double", "load", "ldd"],
                 ["Word", "azextloadi8", "ldub"], ["Word", "sextloadi8", "ldsb"], ["Word", "azextloadi16", "lduh"],
                 ["Word", "sextloadi16", "ldsh"], ["Long", "azextloadi8", "ldub"], ["Long", "sextloadi8", "ldsb"],
                 ["Long", "azextloadi16", "lduh"], ["Long", "sextloadi16", "ldsh"], ["Long", "azextloadi32", "ld"],
                 ["Long", "sextloadi32", "ldsw"]] in {
    defvar type = !head(!cast<RegisterClass>(row[0]).RegTypes);
    defvar access = !cast<SDPatternOperator>(row[1]);
    defvar Op = !cast<Instruction>(!toupper(row[2]) # "_" # row[0]);
    def : Pat<(type (access address:$p)), (Op $p)>;
    def : Pat<(type (access (pointer near:$s))), (Op (PAGE $s), $s)>;
  }
  foreach row = [["Word", "store", "st"], ["Long", "store", "stx"], ["Single", "store", "st"], ["Double", "store", "std"],
                 ["Word", "truncstorei8", "stb"], ["Word", "truncstorei16", "sth"], ["Long", "truncstorei8", "stb"],
                 ["Long", "truncstorei16", "sth"], ["Long", "truncstorei32", "st"]] in {
    defvar type = !head(!cast<RegisterClass>(row[0]).RegTypes);
    defvar access = !cast<SDPatternOperator>(row[1]);
    defvar Op = !cast<Instruction>(!toupper(row[2]) # "_" # row[0]);
    def : Pat<(access (type or_zero:$a), address:$p), (Op $a, $p)>;
    def : Pat<(access (type or_zero:$a), (pointer near:$s)), (Op $a, (PAGE $s), $s)>;
  }

  // Fences give these their ordering.
  foreach row = [["8", "Word", "LDUB", "STB"], ["16", "Word", "LDUH", "STH"], ["32", "Word", "LD", "ST"], ["64", "Long", "LDX", "STX"]] in {
    defvar type = !cast<General>(row[1]).VT;
    defvar test = "n.memory().ty.bits() == " # row[0];
    def : Pat<(type (UnaryFrag<atomic_load, test> address:$p)), (!cast<Instruction>(row[2] # "_" # row[1]) $p)>;
    def : Pat<(BinaryFrag<atomic_store, test> (type or_zero:$a), address:$p), (!cast<Instruction>(row[3] # "_" # row[1]) $a, $p)>;
  }
  let hasSideEffects = true, Constraints = "$d = $new" in {
    foreach R = [Word, Long] in
      def CAS_#R#_#Pointer : I<(outs R:$d), (ins R:$new, Pointer:$p, R:$expected), !if(!eq(R, Long), "casx", "cas") # " [$p], $expected, $d",
                               [(set R:$d, (atomic_cmp_swap Pointer:$p, (R.VT or_zero:$expected), R:$new))]>;
    def SWAP_#Pointer : I<(outs Word:$d), (ins Word:$new, Pointer:$p), "swap [$p], $d",
                          [(set Word:$d, (atomic_swap Pointer:$p, Word:$new))]>;
  }
  let hasSideEffects = true in
    def PREFETCH_#Pointer : I<(outs), (ins Pointer:$p, Printed<"print::prefetch">:$kind), "prefetch [$p], $kind",
                              [(prefetch Pointer:$p, node:$kind)]>;
}

foreach f = [S, D] in {
  defvar type = !head(f.R.RegTypes);
  defvar Load = !if(!eq(f, S), LD_Single, LDD_Double);
  let RootTest = [{ !n.source().is_pic }], AddedComplexity = 1 in
    def : Pat<(type fpimm), (Load (PAGE pooled), pooled)>;
  def : Pat<(type fpimm), (Load (ADDRESS_Long pooled), 0)>;
}

let hasSideEffects = true in {
  def NO_FENCE : I<(outs), (ins), "!MEMBARRIER", [(atomic_fence)]>;
  let Predicates = [IsV9] in
    foreach row = [["1", "acquires()", "#LoadLoad | #LoadStore"], ["2", "releases()", "#LoadStore | #StoreStore"],
                   ["3", "releases() && n.memory().acquires()", "#LoadLoad | #StoreLoad | #LoadStore | #StoreStore"]] in
      let RootTest = "n.memory()." # row[1], AddedComplexity = !if(!eq(row[0], "1"), 1, !if(!eq(row[0], "2"), 2, 3)) in
        def MEMBAR_#row[0] : I<(outs), (ins), "membar " # row[2], [(atomic_fence)]>;
  // Only an atomic update keeps a store before a later load.
  let Predicates = [IsV8], RootTest = [{ n.memory().releases() }], AddedComplexity = 1 in
    def STBAR : I<(outs), (ins), "stbar\n\tldstub [%sp+-1], %g0", [(atomic_fence)]>;
}
