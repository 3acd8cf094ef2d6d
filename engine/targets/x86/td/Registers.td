// A register is one unit, and the classes of a bank are its names at each width.

class GeneralRegister<string byte, string word, string dword, string qword> : Register<"general"> {
  list<string> Names = !foreach(name, [byte, word, dword, qword], "%" # name);
}
foreach x = ["a", "c", "d", "b"] in
  def R#!toupper(x)#X : GeneralRegister<x # "l", x # "x", "e" # x # "x", "r" # x # "x">;
foreach x = ["sp", "bp", "si", "di"] in
  def R#!toupper(x) : GeneralRegister<x # "l", x, "e" # x, "r" # x>;
foreach i = 8...15 in
  def R#i : GeneralRegister<"r" # i # "b", "r" # i # "w", "r" # i # "d", "r" # i>;

// AVX-512's upper sixteen are not used, so that the assembler can choose between VEX and EVEX.
foreach i = 0...15 in
  def XMM#i : Register<"vector">;
foreach i = 0...7 in
  def K#i : Register<"mask">;
def EFLAGS : Register<"flags">;

defvar scratchRegisters = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11];
defvar vectorRegisters = !foreach(i, !range(16), !cast<Register>("XMM" # i));
defvar maskRegisters = !foreach(i, !range(8), !cast<Register>("K" # i));

class General<ValueType type, list<GeneralRegister> members>
    : RegisterClass<[type], !div(type.Bits, 8), members, !foreach(r, members, r.Names[!sub(!logtwo(type.Bits), 3)])>;

foreach type = [i8, i16, i32, i64] in {
  def GR#type.Bits : General<type, scratchRegisters # !if(!eq(type, i64), [RBX, R14, R15, R12, R13, RBP, RSP],
                                                                          [RBX, RBP, R14, R15, R12, R13, RSP])>;
  // Multiplication, division and `cmpxchg` have fixed operands.
  def A#type.Bits : General<type, [RAX]>;
  def D#type.Bits : General<type, [RDX]>;
}
def ShiftCount : RegisterClass<[i32], 4, [RCX], ["%cl"]>;
// What the epilogue leaves alone.
def TailCallee : General<i64, [RAX, RCX, RDX, RSI, RDI, R8, R9, R11]>;

// The vector of that size with such lanes.
class Vector<int size, ValueType lane> { ValueType Type = !cast<ValueType>("v" # !div(size, lane.Bits) # lane); }
class Vectors<int size> {
  list<ValueType> Types = !foreach(lane, [i8, i16, i32, i64, f16, f32, f64], Vector<size, lane>.Type);
}

class Simd<list<ValueType> types, int bytes, string prefix>
    : RegisterClass<types, bytes, vectorRegisters, !foreach(i, !range(16), prefix # i)>;

def FR32 : Simd<[f16, f32], 4, "%xmm">;
def FR64 : Simd<[f64], 8, "%xmm">;
def VR128 : Simd<Vectors<128>.Types # [f128], 16, "%xmm">;
def VR256 : Simd<Vectors<256>.Types, 32, "%ymm">;
def VR512 : Simd<Vectors<512>.Types, 64, "%zmm">;
// Without VL, a narrow vector is the low part of a 512-bit operand.
def VR128Z : Simd<Vectors<128>.Types, 16, "%zmm">;
def VR256Z : Simd<Vectors<256>.Types, 32, "%zmm">;
// The selector of the blends of SSE4.1.
def Selector : RegisterClass<Vectors<128>.Types, 16, [XMM0], ["%xmm0"]>;

// Bits beyond a mask's lanes are garbage.
defvar shortMasks = [v2i1, v4i1, v8i1, v16i1];
defvar longMasks = [v32i1, v64i1];
defvar maskNames = !foreach(i, !range(8), "%k" # i);
def VK16 : RegisterClass<shortMasks, 2, maskRegisters, maskNames>;
def VK64 : RegisterClass<longMasks, 8, maskRegisters, maskNames>;
// In this place %k0 would mean no mask.
def WriteMask : RegisterClass<shortMasks # longMasks, 8, !tail(maskRegisters), !tail(maskNames)>;

class RegistersOf<ValueType type> {
  RegisterClass Class = !cast<RegisterClass>(!cond(
      !eq(type.Bits, 1) : !if(!le(type.Lanes, 16), "VK16", "VK64"),
      !gt(type.Lanes, 0) : "VR" # !mul(type.Lanes, type.Bits),
      !eq(type.Kind, "int") : "GR" # type.Bits,
      !le(type.Bits, 32) : "FR32",
      !eq(type.Bits, 64) : "FR64",
      true : "VR128"));
}
