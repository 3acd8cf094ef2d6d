include "litdiff/Common.td"

def SPARC : Target<[i32, i64]>;

def IsV8 : Predicate<[{ !subtarget.is_v9 }]>;
def IsV9 : Predicate<[{ subtarget.is_v9 }]>;
def HasPopc : Predicate<[{ subtarget.has_popc }]>;

foreach window = ["G", "O", "L", "I"] in
  foreach i = 0...7 in
    def window#i : Register<"general">;
foreach i = 0...31 in
  def F#i : Register<"float">;
def CC : Register<"flags">;

class Named<string record, list<int> numbers> {
  list<Register> Members = !foreach(i, numbers, !cast<Register>(record # i));
  list<string> Names = !foreach(i, numbers, "%" # !tolower(record) # i);
}
// A function that makes do with the first two groups needs no window. The last are reserved.
defvar generals = [Named<"I", !range(6)>, Named<"G", [2, 3, 4]>, Named<"L", !range(8)>, Named<"O", !range(6)>,
                   Named<"G", [0, 1, 7]>, Named<"O", [7]>, Named<"I", [7]>];
class General<ValueType type>
    : RegisterClass<[type], !div(type.Bits, 8), !listflatten(!foreach(group, generals, group.Members)) # [O6, I6],
                    !listflatten(!foreach(group, generals, group.Names)) # ["%sp", "%fp"]> {
  ValueType VT = type;
}
// The upper half of a register that holds a word is garbage.
def Word : General<i32>;
def Long : General<i64>;
def OnlyO0 : RegisterClass<[i32, i64], 8, [O0], ["%o0"]>;
def OnlyG2 : RegisterClass<[i32, i64], 8, [G2], ["%g2"]>;
def Single : RegisterClass<[f32], 4, Named<"F", !range(32)>.Members, Named<"F", !range(32)>.Names>;
let Units = 2, UnitClass = Single in
  def Double : RegisterClass<[f64], 8, Named<"F", !range(0, 32, 2)>.Members, Named<"F", !range(0, 32, 2)>.Names>;
def upper : SubRegIndex<0>;
def lower : SubRegIndex<1>;

defvar callerSaved = Named<"G", [1, 2, 3, 4]>.Members # Named<"O", [0, 1, 2, 3, 4, 5, 7]>.Members # Single.Members # [CC];

class I<dag results, dag inputs, string asm, list<dag> pattern = []> : AsmInstruction<results, inputs, asm, pattern> {
  // The next instruction runs before control leaves.
  bit HasDelaySlot = false;
  // Its last two operands are a base and an offset.
  bit HasAddress = false;
}
def has_delay_slot : InstrProperty<"HasDelaySlot">;
def has_address : InstrProperty<"HasAddress">;

// A register, or a constant of 13 bits; or of the 11 that a conditional move has.
def source : ComplexPattern<?, 1, "select::source::<13>", 0>;
def short_source : ComplexPattern<?, 1, "select::source::<11>", 0>;
// A register, which for 0 is %g0.
def or_zero : ComplexPattern<?, 1, "select::or_zero", 0>;

include "Integer.td"
include "Float.td"
include "Memory.td"
include "Control.td"
