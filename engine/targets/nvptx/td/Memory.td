// Addresses, loads, stores and atomic operations.

def ADDRESS : I<(outs B64:$d), (ins plain:$s), "mov.b64 \t$d, $s", [(set i64:$d, symbol:$s)]>;

// Between a state space, which is the immediate, and generic addresses.
def space : Printed<"print::space">;
let Immediate = IndexPayload in {
  def to_generic : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>>;
  def from_generic : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>>;
}
def CVTA : I<(outs B64:$d), (ins B64:$a, space:$s), "cvta$s.u64 \t$d, $a", [(set i64:$d, (to_generic i64:$a, node:$s))]>;
def CVTA_TO : I<(outs B64:$d), (ins B64:$a, space:$s), "cvta.to$s.u64 \t$d, $a", [(set i64:$d, (from_generic i64:$a, node:$s))]>;

// A register or a symbol, an offset, and the `Memory` of the access.
def address : ComplexPattern<i64, 3, "select::address", 0>;
def base : RegisterOperand<B64, "print::address">;
class Access<string method> : Printed<"print::" # method>;
class At<string method> { dag Operands = (ins base:$p, i64imm:$o, Access<method>:$m); }

// `merge.rs` makes the vector forms.
class Transfer<dag results, dag inputs, string asm, string doubled> : I<results, inputs, asm> { string Doubled = doubled; }
def doubled : InstrProperty<"Doubled">;

foreach R = [B16, B32, B64] in {
  let mayLoad = true in {
    def LD_#R : Transfer<(outs R:$d), At<"access">.Operands, "ld$m \t$d, $p", "LD2_" # R>;
    def LD2_#R : Transfer<(outs R:$d, R:$e), At<"access">.Operands, "ld$m \t{$d, $e}, $p", "LD4_" # R>;
    def LD4_#R : Transfer<(outs R:$d, R:$e, R:$f, R:$g), At<"access">.Operands, "ld$m \t{$d, $e, $f, $g}, $p", "">;
  }
  let mayStore = true in {
    def ST_#R : Transfer<(outs), !con((ins R:$a), At<"access">.Operands), "st$m \t$p, $a", "ST2_" # R>;
    def ST2_#R : Transfer<(outs), !con((ins R:$a, R:$b), At<"access">.Operands), "st$m \t$p, {$a, $b}", "ST4_" # R>;
    def ST4_#R : Transfer<(outs), !con((ins R:$a, R:$b, R:$c, R:$d), At<"access">.Operands), "st$m \t$p, {$a, $b, $c, $d}", "">;
  }
  foreach vt = R.RegTypes in {
    def : Pat<(vt (ld address:$p)), (!cast<Instruction>("LD_" # R) $p)>;
    def : Pat<(st (vt any:$a), address:$p), (!cast<Instruction>("ST_" # R) $a, $p)>;
  }
}

// Before there were scopes, an atomic access was a volatile one, and an update had no ordering.
class Atomic<dag results, dag inputs, string asm, list<dag> pattern> : I<results, inputs, asm, pattern> {
  let hasSideEffects = true;
}
multiclass Atomics<string transfer, string update> {
  foreach k = ints in {
    def LD_#k : Atomic<(outs k.R:$d), At<transfer>.Operands, "ld$m \t$d, $p", [(set k.VT:$d, (atomic_load (address $p, $o, $m)))]>;
    def ST_#k : Atomic<(outs), !con((ins k.R:$a), At<transfer>.Operands), "st$m \t$p, $a",
                  [(atomic_store (k.VT any:$a), (address $p, $o, $m))]>;
  }
  foreach k = [I32, I64] in {
    foreach row = [["swap", "exch.b"], ["add", "add.u"], ["and", "and.b"], ["or", "or.b"], ["xor", "xor.b"], ["smin", "min.s"],
                   ["smax", "max.s"], ["umin", "min.u"], ["umax", "max.u"], ["fadd", "add.f"], ["uincwrap", "inc.u"],
                   ["udecwrap", "dec.u"]] in
      def !toupper(row[0])#_#k
          : Atomic<(outs k.R:$d), !con((ins !if(!eq(row[0], "fadd"), !cast<Kind>("F" # k.Bits), k).Any:$a), At<update>.Operands),
              "atom$m." # row[1] # k.Bits # " \t$d, $p, $a",
              [(set k.VT:$d, (!cast<SDNode>("atomic_" # row[0]) (address $p, $o, $m), (k.VT any:$a)))]>;
    def : Pat<(atomic_sub address:$p, k.VT:$a), (!cast<Instruction>(NAME # "ADD_" # k) (!cast<Instruction>("INEG_" # k) $a), $p)>;
    def CAS_#k : Atomic<(outs k.R:$d), !con((ins k.R:$a, k.R:$b), At<update>.Operands), "atom$m.cas.b" # k.Bits # " \t$d, $p, $a, $b",
                   [(set k.VT:$d, (atomic_cmp_swap (address $p, $o, $m), (k.VT any:$a), (k.VT any:$b)))]>;
  }
}
let Predicates = [HasScopes] in
  defm SCOPED_ : Atomics<"scoped_access", "scoped_update">;
let Predicates = [LacksScopes] in
  defm PLAIN_ : Atomics<"access", "update">;
