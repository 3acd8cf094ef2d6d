// Vectors of bytes, half words and words, in a pair of registers.

class Lanes<ValueType type> { ValueType VT = type; }
def b : Lanes<v8i8>;
def h : Lanes<v4i16>;
def w : Lanes<v2i32>;

def MASK : I<upperSlots, (outs Pair:$d), (ins Pred:$p), "$d = mask($p)">;
def VMUX : I<upperSlots, (outs Pair:$d), (ins Pred:$p, Pair:$a, Pair:$b), "$d = vmux($p,$a,$b)">;
def SET_BYTES : I<upperSlots, (outs Pred:$d), (ins Pair:$a), "$d = vcmpb.gtu($a,#0)">;

// Each lane by the same amount.
def SDTShiftLanes : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, i32>]>;
foreach row = shifts in
  def lanes_#row[0] : TargetNode<SDTShiftLanes>;

foreach lanes = [b, h, w] in {
  defvar type = lanes.VT;
  defvar L = !toupper(!cast<string>(lanes));
  def : Pat<(type vimm:$n), (CONSTANT_PAIR (SDNodeXForm<[{ select::packed(n) }]> $n))>;
  def : Pat<(type (scalar_to_vector i32:$a)), (REG_SEQUENCE Pair, $a, (IMPLICIT_DEF Word))>;
  foreach logic = [and, or, xor] in
    def : Pat<(type (logic Pair:$a, Pair:$b)), (!cast<Instruction>(!toupper(logic # "_D")) $a, $b)>;
  def : Pat<(type (not Pair:$a)), (NOT_D $a)>;

  defvar wrapping = !if(!eq(lanes, b), "ub", !cast<string>(lanes));
  foreach operation = [add, sub] in
    def V#!toupper(operation # L) : Binary<upperSlots, "v" # operation # wrapping, operation, Pair, type>;
  foreach row = [["vmin", "smin"], ["vmax", "smax"], ["vminu", "umin"], ["vmaxu", "umax"]] in
    def !toupper(row[0] # L) : Binary<upperSlots, row[0] # lanes, !cast<SDNode>(row[1]), Pair, type>;
  def VAVGU#L : Binary<upperSlots, "vavgu" # lanes, avgflooru, Pair, type>;
  def VAVGU#L#_UP : Binary<upperSlots, "vavgu" # lanes, avgceilu, Pair, type, ":rnd">;
  if !ne(lanes, w) then
    foreach operation = ["add", "sub"] in
      def V#!toupper(operation # "U" # L)#_SAT : Binary<upperSlots, "v" # operation # "u" # lanes, !cast<SDNode>("u" # operation # "sat"), Pair, type, ":sat">;
  if !ne(lanes, b) then {
    foreach operation = ["add", "sub"] in
      def V#!toupper(operation # L)#_SAT : Binary<upperSlots, "v" # operation # lanes, !cast<SDNode>("s" # operation # "sat"), Pair, type, ":sat">;
    def VAVG#L : Binary<upperSlots, "vavg" # lanes, avgfloors, Pair, type>;
    def VAVG#L#_UP : Binary<upperSlots, "vavg" # lanes, avgceils, Pair, type, ":rnd">;
    def VABS#L : Unary<upperSlots, "vabs" # lanes, abs, Pair, type>;
    foreach row = shifts in {
      defvar shift = !cast<SDNode>("lanes_" # row[0]);
      def V#!toupper(row[0] # L) : I<upperSlots, (outs Pair:$d), (ins Pair:$a, Word:$n), "$d = v" # row[0] # lanes # "($a,$n)",
                                     [(set Pair:$d, (type (shift Pair:$a, Word:$n)))]>;
      def V#!toupper(row[0] # L)#_CONSTANT : I<upperSlots, (outs Pair:$d), (ins Pair:$a, plain:$n), "$d = v" # row[0] # lanes # "($a,#$n)",
                                               [(set Pair:$d, (type (shift Pair:$a, Within<0, !sub(type.Bits, 1)>:$n)))]>;
    }
  }

  foreach row = relations in {
    defvar holds = !cast<SDNode>(row[1]);
    defvar name = "VCMP" # L # "_" # !toupper(row[0]);
    def "" # name : I<upperSlots, (outs Pred:$d), (ins Pair:$a, Pair:$b), "$d = vcmp" # lanes # "." # row[0] # "($a,$b)">;
    defvar Op = !cast<Instruction>(name);
    def : Pat<(type (holds type:$a, type:$b)), (MASK (Op $a, $b))>;
    def : Pat<(type (vselect (type (holds type:$a, type:$b)), Pair:$x, Pair:$y)), (VMUX (Op $a, $b), $x, $y)>;
    def : Pat<(type (vselect (type (not (holds type:$a, type:$b))), Pair:$y, Pair:$x)), (VMUX (Op $a, $b), $x, $y)>;
  }
  def : Pat<(type (vselect type:$m, Pair:$x, Pair:$y)), (VMUX (SET_BYTES $m), $x, $y)>;
}

def VSPLATB : I<upperSlots, (outs Word:$d), (ins Word:$a), "$d = vsplatb($a)">;
def VSPLATH : Unary<upperSlots, "vsplath", splat_vector, Pair, v4i16, Word, i32>;
def : Pat<(v8i8 (splat_vector i32:$a)), (REG_SEQUENCE Pair, (VSPLATB $a), (VSPLATB $a))>;
def : Pat<(v2i32 (splat_vector i32:$a)), (REG_SEQUENCE Pair, $a, $a)>;

foreach sign = ["z", "s"] in
  foreach step = [[b, h], [h, w]] in {
    defvar name = "v" # sign # "xt" # step[0] # step[1];
    def !toupper(name) : I<upperSlots, (outs Pair:$d), (ins Word:$a), "$d = " # name # "($a)">;
    def : Pat<(step[1].VT (!cast<SDNode>(sign # "ext_low") step[0].VT:$a)), (!cast<Instruction>(!toupper(name)) (EXTRACT_SUBREG $a, Word, low))>;
  }

// Every other byte, from the first or from the second on.
def SDTPickBytes : SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, v8i8>]>;
def even_bytes : TargetNode<SDTPickBytes>;
def odd_bytes : TargetNode<SDTPickBytes>;
def VTRUNEHB : Unary<upperSlots, "vtrunehb", even_bytes, Word, i32, Pair, v8i8>;
def VTRUNOHB : Unary<upperSlots, "vtrunohb", odd_bytes, Word, i32, Pair, v8i8>;
def VTRUNEWH : I<upperSlots, (outs Pair:$d), (ins Pair:$a, Pair:$b), "$d = vtrunewh($a,$b)">;

// Products come twice as wide, so none saturates.
def VMPYBU : I<upperSlots, (outs Pair:$d), (ins Word:$a, Word:$b), "$d = vmpybu($a,$b)">;
def VMPYH : I<upperSlots, (outs Pair:$d), (ins Word:$a, Word:$b), "$d = vmpyh($a,$b):sat">;
class OfHalves<Instruction Op, SubRegIndex half> { dag Result = (Op (EXTRACT_SUBREG $a, Word, half), (EXTRACT_SUBREG $b, Word, half)); }
def : Pat<(mul v8i8:$a, v8i8:$b), (REG_SEQUENCE Pair, (VTRUNEHB OfHalves<VMPYBU, low>.Result), (VTRUNEHB OfHalves<VMPYBU, high>.Result))>;
def : Pat<(mul v4i16:$a, v4i16:$b), (VTRUNEWH OfHalves<VMPYH, high>.Result, OfHalves<VMPYH, low>.Result)>;
def : Pat<(mul v2i32:$a, v2i32:$b), (REG_SEQUENCE Pair, OfHalves<MPYI, low>.Result, OfHalves<MPYI, high>.Result)>;
