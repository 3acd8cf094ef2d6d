include "litdiff/Common.td"

def Hexagon : Target<[i32]>;

def HasV60 : Predicate<[{ subtarget.version >= 60 }]>;

foreach i = 0...31 in
  def R#i : Register<"general">;
foreach i = 0...3 in
  def P#i : Register<"predicate">;

class Generals<list<int> numbers> {
  list<Register> Members = !foreach(i, numbers, !cast<Register>("R" # i));
  list<string> Names = !foreach(i, numbers, "r" # i);
  list<string> PairNames = !foreach(i, numbers, "r" # !add(i, 1) # ":" # i);
}
def Word : RegisterClass<[i32, f32], 4, Generals<!range(32)>.Members, Generals<!range(32)>.Names>;
let Units = 2, UnitClass = Word in
  def Pair : RegisterClass<[i64, f64, v8i8, v4i16, v2i32], 8, Generals<!range(0, 32, 2)>.Members, Generals<!range(0, 32, 2)>.PairNames>;
// Neither an argument nor restored by an epilogue.
def Temporary : RegisterClass<[i32], 4, Generals<!range(6, 16)>.Members, Generals<!range(6, 16)>.Names>;
def OnlyR0 : RegisterClass<[i32], 4, [R0], ["r0"]>;
// A truth value is in the lowest bit. A compare of vectors gives a bit for each byte.
def Pred : RegisterClass<[i1], 4, [P0, P1, P2, P3], ["p0", "p1", "p2", "p3"]>;
def low : SubRegIndex<0>;
def high : SubRegIndex<1>;

defvar callerSaved = Generals<!range(16) # [28, 31]>.Members # Pred.Members;

// A number or a symbol. What the instruction's own bits cannot hold takes a second word, the constant extender.
class Extendable<int least, int most, int step = 1> : Operand<i32> {
  list<int> Fits = [least, most, step];
  let PrintMethod = "print::extendable::<" # !interleave(Fits, ", ") # ">";
}
class Signed<int width, int step = 1> : Extendable<!mul(!shl(-1, !sub(width, 1)), step), !mul(!sub(!shl(1, !sub(width, 1)), 1), step), step>;
class Unsigned<int width, int step = 1> : Extendable<0, !mul(!sub(!shl(1, width), 1), step), step>;
def extended : Extendable<1, 0>;

class I<list<int> slots, dag results, dag inputs, string asm, list<dag> pattern = []>
    : AsmInstruction<results, inputs, "\t" # asm, pattern> {
  // The places in a packet that can execute it. Without any, it stands for packets of its own.
  list<int> Slots = slots;
  // The position of its extendable operand, and what fits there.
  list<int> Extends = !listflatten(!foreach(i, !filter(j, !range(!size(inputs)), !isa<Extendable>(!getdagarg<DAGOperand>(inputs, j))),
                                            [!add(i, !size(results))] # !getdagarg<Extendable>(inputs, i).Fits));
  // No other store may share its packet.
  bit IsOnlyStore = false;
  // The form that reads its first operand from the same packet.
  string DotNew = "";
}
def slots_of : InstrProperty<"Slots">;
def extends : InstrProperty<"Extends">;
def is_only_store : InstrProperty<"IsOnlyStore">;
def dot_new : InstrProperty<"DotNew">;

defvar anySlot = [0, 1, 2, 3];
defvar memorySlots = [0, 1];
defvar upperSlots = [2, 3];

// A number, or an address that the linker can fill in.
def known : ComplexPattern<?, 1, "select::known">;
class Within<int least, int most> : ImmLeaf<i32, "(" # least # "..=" # most # ").contains(&imm)">;

include "Integer.td"
include "Bits.td"
include "Predicates.td"
include "Float.td"
include "Vector.td"
include "Memory.td"
include "Control.td"
