// Addresses, loads, stores and atomic operations.

let isReMaterializable = true in {
  def LARL : I<(outs GR64:$d), (ins plain:$s), "larl\t$d, $s", [(set GR64:$d, symbol:$s)]>;
  let RootTest = [{ n.symbol().is_some_and(|symbol| symbol.is_on_stack()) }], AddedComplexity = 1 in
    def FRAME_ADDRESS : I<(outs GR64:$d), (ins plain:$s), "", [(set GR64:$d, symbol:$s)]>;
}
defm LA : Access<"la", IndexedPair, (outs GR64:$d), (ins), "$d, $p">;
def : Pat<(i64 (add ComplexPattern<i64, 3, "select::whole_sum", 8>:$p, node)), (LA $p)>;

let Immediate = SymbolPayload, IsLiteral = true in {
  // The address of a symbol, from the global offset table.
  def got_entry : TargetNode<SDTPointer, [SDNPFloating]>;
  // The same directly, where an odd offset must not join it.
  def anchor : TargetNode<SDTPointer, [SDNPFloating]>;
  // The offset of a thread's variable: in the program itself, in a library that is loaded at the start, or in any.
  foreach model = ["local_exec", "initial_exec", "general_dynamic"] in
    def !strconcat(model, "") : TargetNode<SDTPointer>;
}
def thread_pointer : TargetNode<SDTPointer>;

class InData<string relocation> {
  string Load = "lgrl\t$d, 0f\n\t.pushsection\t.data.rel.ro,\"aw\",@progbits\n\t.p2align\t3\n0:\n\t.quad\t$s@" # relocation
                # "\n\t.popsection";
}
let isReMaterializable = true in
  def GOT_ENTRY : I<(outs GR64:$d), (ins plain:$s), "lgrl\t$d, $s@GOT", [(set GR64:$d, got_entry:$s)]>;
def : Pat<(i64 anchor:$s), (LARL $s)>;
def LOCAL_EXEC : I<(outs GR64:$d), (ins plain:$s), InData<"NTPOFF">.Load, [(set GR64:$d, local_exec:$s)]>;
def INITIAL_EXEC : I<(outs ADDR64:$d), (ins plain:$s), "larl\t$d, $s@INDNTPOFF\n\tlg\t$d, 0($d)",
                     [(set ADDR64:$d, initial_exec:$s)]>;
let isCall = true, Defs = !listremove(callerSaved, [R2]) # [R12] in
  def GENERAL_DYNAMIC : I<(outs OnlyR2:$d), (ins plain:$s),
      InData<"TLSGD">.Load # "\n\tlarl\t%r12, _GLOBAL_OFFSET_TABLE_\n\tbrasl\t%r14, __tls_get_offset@PLT:tls_gdcall:$s">;
def : Pat<(i64 general_dynamic:$s), (COPY_TO_REGCLASS (GENERAL_DYNAMIC $s), GR64)>;
def THREAD_POINTER : I<(outs GR64:$d), (ins), "ear\t$d, %a0\n\tsllg\t$d, $d, 32\n\tear\t$d, %a1",
                       [(set GR64:$d, (thread_pointer))]>;

// What the engine sees as the stack pointer is where the arguments of calls start.
let hasSideEffects = true in {
  def GET_SP : I<(outs GR64:$d), (ins), "la\t$d, 160(%r15)", [(set GR64:$d, (stack_pointer))]>;
  def SET_SP : I<(outs), (ins ADDR64:$a), "lay\t%r15, -160($a)", [(set_stack_pointer ADDR64:$a)]>;
}

// With `isRelative` there is a form for a symbol too.
multiclass Load<string mnemonic, Form form, Class R, SDPatternOperator access, bit isRelative = false> {
  let mayLoad = true in {
    defm "" : Access<mnemonic, form, (outs R:$d), (ins), "$d, $p", [(set R:$d, (access form.Match:$p))]>;
    if isRelative then
      def RL : I<(outs R:$d), (ins plain:$s), mnemonic # "rl\t$d, $s", [(set R:$d, (access relative:$s))]>;
  }
}
multiclass Store<string mnemonic, Form form, Class R, SDPatternOperator access, bit isRelative = false> {
  let mayStore = true in {
    defm "" : Access<mnemonic, form, (outs), (ins R:$a), "$a, $p", [(access R:$a, form.Match:$p)]>;
    if isRelative then
      def RL : I<(outs), (ins R:$a, plain:$s), mnemonic # "rl\t$a, $s", [(access R:$a, relative:$s)]>;
  }
}
class Signing<int width> : PatFrags<(ops node:$p), [(!cast<PatFrag>("sextloadi" # width) node:$p),
                                                    (!cast<PatFrag>("extloadi" # width) node:$p)]>;

defm L : Load<"l", IndexedPair, GR32, load, true>;
defm LB : Load<"lb", Indexed20, GR32, Signing<8>>;
defm LH : Load<"lh", IndexedPair, GR32, Signing<16>, true>;
defm LLC : Load<"llc", Indexed20, GR32, zextloadi8>;
defm LLH : Load<"llh", Indexed20, GR32, zextloadi16, true>;
defm LG : Load<"lg", Indexed20, GR64, load, true>;
defm LGB : Load<"lgb", Indexed20, GR64, Signing<8>>;
defm LGH : Load<"lgh", Indexed20, GR64, Signing<16>, true>;
defm LGF : Load<"lgf", Indexed20, GR64, Signing<32>, true>;
defm LLGC : Load<"llgc", Indexed20, GR64, zextloadi8>;
defm LLGH : Load<"llgh", Indexed20, GR64, zextloadi16, true>;
defm LLGF : Load<"llgf", Indexed20, GR64, zextloadi32, true>;
class MaskedLoad<SDPatternOperator access, int mask> : PatFrag<(ops node:$p), (and (access node:$p), mask)>;
// Some bits of a word in memory, as a doubleword. `signed` is the same mask as a word has it.
class MaskedWord<int mask, int signed>
    : PatFrags<(ops node:$p), [(and (LoadOf<32> node:$p), mask), (and (zextloadi32 node:$p), signed),
                               (zext (i32 (and (load node:$p), signed)))]>;
let AddedComplexity = 8 in
  defm LLGT : Load<"llgt", Indexed20, GR64, MaskedWord<0x7fffffff, 0x7fffffff>>;
let Predicates = [HasZeroRightmostByte], AddedComplexity = 8 in {
  defm LZRF : Load<"lzrf", Indexed20, GR32, MaskedLoad<load, -256>>;
  defm LZRG : Load<"lzrg", Indexed20, GR64, MaskedLoad<load, -256>>;
  defm LLZRGF : Load<"llzrgf", Indexed20, GR64, MaskedWord<0xffffff00, -256>>;
}
defm LE : Load<"le", IndexedPair, FP32, load>;
defm LD : Load<"ld", IndexedPair, FP64, load>;

defm ST : Store<"st", IndexedPair, GR32, store, true>;
defm STC : Store<"stc", IndexedPair, GR32, truncstorei8>;
defm STH : Store<"sth", IndexedPair, GR32, truncstorei16, true>;
defm STG : Store<"stg", Indexed20, GR64, store, true>;
defm STC64 : Store<"stc", IndexedPair, GR64, truncstorei8>;
defm STH64 : Store<"sth", IndexedPair, GR64, truncstorei16, true>;
defm ST64 : Store<"st", IndexedPair, GR64, truncstorei32, true>;
defm STE : Store<"ste", IndexedPair, FP32, store>;
defm STD : Store<"std", IndexedPair, FP64, store>;

// Each stands for two accesses.
defm LOAD_EXTENDED : Load<"", Indexed20, FP128, load>;
defm STORE_EXTENDED : Store<"", Indexed20, FP128, store>;

class Then<SDPatternOperator first, SDPatternOperator second> : PatFrag<(ops node:$x), (second (first node:$x))>;
class StoreAfter<SDPatternOperator change, SDPatternOperator access>
    : PatFrag<(ops node:$x, node:$p), (access (change node:$x), node:$p)>;
def swapped_halfword : PatFrag<(ops node:$x), (srl (bswap node:$x), (i32 16))>;
defm LRV : Load<"lrv", Indexed20, GR32, Then<load, bswap>>;
defm LRVG : Load<"lrvg", Indexed20, GR64, Then<load, bswap>>;
defm STRV : Store<"strv", Indexed20, GR32, StoreAfter<bswap, store>>;
defm STRVG : Store<"strvg", Indexed20, GR64, StoreAfter<bswap, store>>;
defm STRVH : Store<"strvh", Indexed20, GR32, StoreAfter<swapped_halfword, truncstorei16>>;

let mayStore = true in {
  // With an index or a long displacement, or of a symbol, a store from a register is no longer.
  let RootTest = [{ select::is_plain_address::<20>(n.arg(1)) }] in
    defm MVI : Access<"mvi", BasedPair, (outs), (ins plain:$n), "$p, $n",
        !foreach(type, [i32, i64], (StoreOf<8> ImmLeaf<type, "true", Bits<0, 8>>:$n, BasedPair.Match:$p))>;
  let RootTest = [{ select::is_plain_address::<12>(n.arg(1)) }] in {
    defm MVHHI : Access<"mvhhi", Based12, (outs), (ins plain:$n), "$p, $n",
        !foreach(type, [i32, i64], (StoreOf<16> ImmLeaf<type, "true", SDNodeXForm<[{ (imm as i16).into() }]>>:$n, Based12.Match:$p))>;
    defm MVHI : Access<"mvhi", Based12, (outs), (ins plain:$n), "$p, $n",
        !foreach(type, [i32, i64], (StoreOf<32> Signed<type, 16>:$n, Based12.Match:$p))>;
    defm MVGHI : Access<"mvghi", Based12, (outs), (ins plain:$n), "$p, $n", [(store Signed<i64, 16>:$n, Based12.Match:$p)]>;
  }
}

// A store of so many bits of a `type`, which is not volatile.
class PlainStore<ValueType type, int width>
    : PatFrags<(ops node:$a, node:$p),
               [(st node:$a, node:$p)] # !if(!and(!eq(type, i64), !lt(width, 64)), [(st (i32 (trunc node:$a)), node:$p)], []<dag>),
               "n.memory().ty.bits() == " # width # " && !n.memory().volatile">;

// Changes in place.
multiclass Update<string mnemonic, Form form, int width, SDNode operation, PatFrag immediate> {
  let mayLoad = true, mayStore = true, Defs = [CC], RootTest = [{ !n.memory().volatile }] in
    defm "" : Access<mnemonic, form, (outs), (ins plain:$n), "$p, $n",
                     [(StoreOf<width> (operation (LoadOf<width> form.Match:$p), immediate:$n), form.Match:$p)]>;
}
defm ASI : Update<"asi", Based20, 32, add, Signed<i32, 8>>;
defm AGSI : Update<"agsi", Based20, 64, add, Signed<i64, 8>>;
// Only `fuse.rs` makes these, for their carry.
let mayLoad = true, mayStore = true, Defs = [CC] in
  foreach mnemonic = ["alsi", "algsi"] in
    defm !toupper(mnemonic) : Access<mnemonic, Based20, (outs), (ins plain:$n), "$p, $n">;
foreach row = [["ni", "and"], ["oi", "or"], ["xi", "xor"]] in
  foreach type = [i32, i64] in
    defm !toupper(row[0])#type.Bits : Update<row[0], BasedPair, 8, !cast<SDNode>(row[1]), ImmLeaf<type, "true", Bits<0, 8>>>;

// These work on so many bytes, at most 256, from left to right. The first operand is written.
let Immediate = IndexPayload in
  foreach name = ["move_bytes", "xor_bytes"] in
    def !strconcat(name, "") : TargetNode<SDTypeProfile<0, 2, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>, [SDNPSideEffect]>;
class OnBytes<string mnemonic> : I<(outs), (ins Printed<"print::span">:$n, Address:$to, Address:$p), mnemonic # "\t$n, $p"> {
  let HasAddress = true;
  let HasTwoAddresses = true;
  let mayLoad = true;
  let mayStore = true;
}
def MVC : OnBytes<"mvc">;
let Defs = [CC] in
  foreach mnemonic = ["nc", "oc", "xc"] in
    def !toupper(mnemonic) : OnBytes<mnemonic>;
def : Pat<(move_bytes Based12.Match:$to, Based12.Match:$p, node:$n), (MVC $n, $to, $p)>;
def : Pat<(xor_bytes Based12.Match:$to, Based12.Match:$p, node:$n), (XC $n, $to, $p)>;

// The address of a load as wide as the root's store, and apart from it.
def beside : ComplexPattern<i64, 3, "select::beside", 0>;
foreach type = [i32, i64, f32, f64] in
  foreach size = !filter(size, [1, 2, 4, 8], !le(!mul(size, 8), type.Bits)) in {
    defvar test = "n.memory().ty.bytes() == " # size;
    defvar put = PlainStore<type, !mul(size, 8)>;
    def : Pat<(put (type (ld beside:$p)), Based12.Match:$to), (MVC size, $to, $p)>;
    if !eq(type.Kind, "int") then
      foreach row = [["nc", "and"], ["oc", "or"], ["xc", "xor"]] in
        def : Pat<(put (type (!cast<SDNode>(row[1]) (UnaryFrag<ld, test> Based12.Match:$to), (ld beside:$p))), Based12.Match:$to),
                  (Named<row[0]>.Op size, $to, $p)>;
  }

let hasSideEffects = true in {
  defm PFD : Access<"pfd", Indexed20, (outs), (ins Printed<"print::prefetch">:$kind), "$kind, $p",
                    [(prefetch Indexed20.Match:$p, node:$kind)]>;
  defm STMG : Access<"stmg", Based20, (outs), (ins GR64:$first), "$first, %r15, $p">;
  defm LMG : Access<"lmg", Based20, (outs), (ins GR64:$first), "$first, %r15, $p">;
}

// Atomic operations. The processor keeps all orders but that of a store before a load.

let hasSideEffects = true in {
  def NO_FENCE : I<(outs), (ins), "#MEMBARRIER", [(atomic_fence)]>;
  let RootTest = [{ select::is_sequential(n) }], AddedComplexity = 1 in {
    def SERIALIZE : I<(outs), (ins), "bcr\t15, %r0", [(atomic_fence)]>;
    let Predicates = [HasFastSerialization], AddedComplexity = 2 in
      def SERIALIZE_FAST : I<(outs), (ins), "bcr\t14, %r0", [(atomic_fence)]>;
  }
  defm LPQ : Access<"lpq", Indexed20, (outs GR128:$d), (ins), "$d, $p">;
  defm STPQ : Access<"stpq", Indexed20, (outs), (ins GR128:$a), "$a, $p">;
}
foreach row = [["8", "GR32", "lb", "stc"], ["16", "GR32", "lh", "sth"], ["32", "GR32", "l", "st"], ["64", "GR64", "lg", "stg"]] in {
  defvar type = !cast<Class>(row[1]).VT;
  defvar test = "n.memory().ty.bits() == " # row[0];
  def : Pat<(type (UnaryFrag<atomic_load, test> Indexed20.Match:$p)), (Named<row[2]>.Op $p)>;
  def : Pat<(BinaryFrag<atomic_store, test> type:$a, Indexed20.Match:$p), (Named<row[3]>.Op $a, $p)>;
}

let Immediate = MemoryPayload in {
  def load_pair : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, f128>, SDTCisVT<1, i64>]>, [SDNPSideEffect]>;
  def store_pair : TargetNode<SDTypeProfile<0, 2, [SDTCisVT<0, f128>, SDTCisVT<1, i64>]>, [SDNPSideEffect]>;
  def swap_pair : TargetNode<SDTypeProfile<1, 3, [SDTCisVT<0, f128>, SDTCisVT<1, i64>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>,
                             [SDNPSideEffect]>;
}
def : Pat<(load_pair Indexed20.Match:$p), (LPQ $p)>;
def : Pat<(store_pair f128:$a, Indexed20.Match:$p), (STPQ $a, $p)>;

multiclass CompareAndSwap<string mnemonic, Form form, Class R, SDNode operation> {
  let hasSideEffects = true, Defs = [CC], Constraints = "$d = $old" in
    defm "" : Access<mnemonic, form, (outs R:$d), (ins R:$old, R:$new), "$d, $new, $p",
                     [(set R:$d, (operation form.Match:$p, R:$old, R:$new))]>;
}
defm CS : CompareAndSwap<"cs", BasedPair, GR32, atomic_cmp_swap>;
defm CSG : CompareAndSwap<"csg", Based20, GR64, atomic_cmp_swap>;
defm CDSG : CompareAndSwap<"cdsg", Based20, GR128, swap_pair>;

let hasSideEffects = true, Defs = [CC], Predicates = [HasInterlocked] in
  foreach R = [GR32, GR64] in
    foreach row = [["laa", "add"], ["lan", "and"], ["lao", "or"], ["lax", "xor"]] in {
      defvar mnemonic = row[0] # !if(!eq(R, GR64), "g", "");
      defm !toupper(mnemonic) : Access<mnemonic, Based20, (outs R:$d), (ins R:$a), "$d, $a, $p",
                                       [(set R:$d, (!cast<SDNode>("atomic_" # row[1]) Based20.Match:$p, R:$a))]>;
    }
