include "litdiff/Common.td"

def NVPTX : Target<[i64]>;

def HasFunnelShifts : Predicate<[{ subtarget.has_funnel_shifts() }]>;
def HasScopes : Predicate<[{ subtarget.has_scopes() }]>;
def LacksScopes : Predicate<[{ !subtarget.has_scopes() }]>;

// Registers stay virtual. A class has a bank of its own, and its first name is the prefix of them all.
foreach bank = ["P", "B16", "B32", "B64"] in
  foreach i = [0, 1] in
    def bank#_#i : Register<bank>;
class Virtual<list<ValueType> types, int bytes, string bank, string prefix>
    : RegisterClass<types, bytes, [!cast<Register>(bank # "_0"), !cast<Register>(bank # "_1")], [prefix, prefix]>;
def P : Virtual<[i1], 1, "P", "%p">;
def B16 : Virtual<[i16, f16], 2, "B16", "%rs">;
def B32 : Virtual<[i32, f32], 4, "B32", "%r">;
def B64 : Virtual<[i64, f64], 8, "B64", "%rd">;

class I<dag results, dag inputs, string asm, list<dag> pattern = []>
    : AsmInstruction<results, inputs, asm # ";", pattern>;

// A register, or a constant in its place.
def any : ComplexPattern<?, 1, "select::any", 0>;

class Kind<ValueType type> {
  ValueType VT = type;
  int Bits = type.Bits;
  RegisterClass R = !cast<RegisterClass>("B" # Bits);
  // The operand that `any` gives.
  DAGOperand Any = !if(!eq(type.Kind, "float"), !cast<DAGOperand>(RegisterOperand<R, "print::float" # Bits>), !cast<DAGOperand>(R));
}
def I16 : Kind<i16>;
def I32 : Kind<i32>;
def I64 : Kind<i64>;
def F16 : Kind<f16>;
def F32 : Kind<f32>;
def F64 : Kind<f64>;
defvar ints = [I16, I32, I64];
defvar floats = [F16, F32, F64];

class Unary<string mnemonic, SDPatternOperator operation, Kind to, Kind from = to>
    : I<(outs to.R:$d), (ins from.R:$a), mnemonic # " \t$d, $a", [(set to.VT:$d, (operation from.VT:$a))]>;
class Binary<string mnemonic, SDPatternOperator operation, Kind k, Kind second = k>
    : I<(outs k.R:$d), (ins k.Any:$a, second.Any:$b), mnemonic # " \t$d, $a, $b",
        [(set k.VT:$d, (operation (k.VT any:$a), (second.VT any:$b)))]>;
class Ternary<string mnemonic, SDPatternOperator operation, Kind k>
    : I<(outs k.R:$d), (ins k.Any:$a, k.Any:$b, k.Any:$c), mnemonic # " \t$d, $a, $b, $c",
        [(set k.VT:$d, (operation (k.VT any:$a), (k.VT any:$b), (k.VT any:$c)))]>;

include "Arithmetic.td"
include "Memory.td"
include "Control.td"
