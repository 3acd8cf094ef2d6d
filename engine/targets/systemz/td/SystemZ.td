include "litdiff/Common.td"

def SystemZ : Target<[i64]>;

class Has<string facility> : Predicate<"subtarget.has(Facility::" # facility # ")">;
foreach facility = ["FloatExtension", "Interlocked", "LoadOnCondition", "LoadOnCondition2", "Miscellaneous",
                    "Miscellaneous2", "Miscellaneous3", "PopulationCount", "FastSerialization", "Vector", "Vector1",
                    "Vector2", "ZeroRightmostByte"] in
  def Has#facility : Has<facility>;

foreach i = 0...15 in
  def R#i : Register<"general">;
// An extended float takes two registers whose numbers differ by 2, so those are neighbours here.
foreach i = !range(0, 32, 4) in
  foreach j = [0, 2, 1, 3] in
    def V#!add(i, j) : Register<"float">;
def CC : Register<"flags">;

class Registers<string record, list<int> numbers> {
  list<Register> Members = !foreach(i, numbers, !cast<Register>(record # i));
}
class Class<list<ValueType> types, int bytes, string record, string prefix, list<int> numbers>
    : RegisterClass<types, bytes, Registers<record, numbers>.Members, !foreach(i, numbers, prefix # i)> {
  ValueType VT = !head(types);
}

// One instruction saves all from some register up, so the high ones come first.
defvar bases = [1, 2, 3, 4, 5, 14, 13, 12, 11, 10, 9, 8, 7, 6, 15];
// The upper half of a register that holds a word is garbage.
def GR32 : Class<[i32], 4, "R", "%r", [0] # bases>;
def GR64 : Class<[i64], 8, "R", "%r", [0] # bases>;
// In an address, %r0 stands for no register.
def ADDR32 : Class<[i32], 4, "R", "%r", bases>;
def ADDR64 : Class<[i64], 8, "R", "%r", bases>;
def OnlyR1 : Class<[i64], 8, "R", "%r", [1]>;
def OnlyR2 : Class<[i64], 8, "R", "%r", [2]>;
// `f128` is the only scalar type of this size that is legal, so it carries integers too.
let Units = 2, UnitClass = GR64 in
  def GR128 : Class<[f128], 16, "R", "%r", [0, 2, 4, 12, 10, 8, 6]>;

// A float lies at the left end of its register, which is the left half of a vector register.
foreach type = [f16, f32, f64] in
  def FP#type.Bits : Class<[type], !if(!eq(type, f64), 8, 4), "V", "%f", !range(16)>;
let Units = 2, UnitClass = FP64 in
  def FP128 : Class<[f128], 16, "V", "%f", [0, 1, 4, 5, 8, 9, 12, 13]>;
defvar vectorTypes = [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64];
// A call keeps only the left halves of %v8 to %v15.
defvar volatileVectors = !range(8) # !range(16, 32);
def VR128 : Class<vectorTypes, 16, "V", "%v", volatileVectors>;
// For an operand of which only the float matters.
def AnyVR : Class<[f16, f32, f64] # vectorTypes, 16, "V", "%v", !range(32)>;

def high : SubRegIndex<0>;
def low : SubRegIndex<1>;

defvar callerSaved = Registers<"R", [0, 1, 2, 3, 4, 5, 14]>.Members # VR128.Members # [CC];

include "Formats.td"
include "Memory.td"
include "Integer.td"
include "Conditions.td"
include "Float.td"
include "Vector.td"
include "Control.td"
