// What all instructions share: features, operands and addresses.

foreach feature = ["SSE2", "SSE3", "SSSE3", "SSE41", "SSE42", "AVX", "AVX2", "FMA", "F16C", "BMI", "BMI2", "LZCNT",
                   "POPCNT", "MOVBE", "AVX512", "VL", "BW", "DQ", "CD", "VPOPCNTDQ"] in
  def Has#feature : Predicate<"subtarget.has(Features::" # feature # ")">;
foreach feature = ["AVX", "AVX2", "BMI", "VL"] in
  def No#feature : Predicate<"!subtarget.has(Features::" # feature # ")">;

class X86Inst<dag results, dag inputs, string asm, list<dag> pattern = []>
    : AsmInstruction<results, inputs, asm, pattern> {
  // The zero and sign flags describe its first result.
  bit TestsResult = false;
  // It works bit by bit. If it sets the flags, it clears the overflow as a test does.
  bit IsLogic = false;
  // The 32-bit instruction that gives the same low bits, and does not depend on the rest of the register.
  string Dword = "";
  // Its last operand is a condition on the flags.
  bit IsConditional = false;
  // It stands for a branch around a move.
  bit NeedsBranch = false;
}
def is_conditional : InstrProperty<"IsConditional">;
def needs_branch : InstrProperty<"NeedsBranch">;
def tests_result : InstrProperty<"TestsResult">;
def is_logic : InstrProperty<"IsLogic">;
def dword_form : InstrProperty<"Dword">;

// Writes the flags.
class FlagInst<dag results, dag inputs, string asm, list<dag> pattern = []> : X86Inst<results, inputs, asm, pattern> {
  let Defs = [EFLAGS];
}
// Its result replaces `$lhs`.
class InPlace { string Constraints = "$dst = $lhs"; }

// A base and an index, which may be absent, the index's scale, and a number or a symbol.
def Address : Operand<i64> {
  let Parts = (ops GR64, GR64, i32imm, i32imm);
  let PrintMethod = "print_address";
}
def address : ComplexPattern<i64, 4, "address">;

def Number : Printed<"print_number">;
def Callee : Printed<"print_callee">;
def Condition : Printed<"print_condition">;

// An instruction's immediate has at most 32 bits.
def simm32 : ImmLeaf<i64, [{ i32::try_from(imm).is_ok() }]>;
def uimm32 : ImmLeaf<i64, [{ u32::try_from(imm).is_ok() }]>;
def as_dword : SDNodeXForm<[{ i64::from(imm as i32) }]>;

class Width<ValueType type, string suffix, SDPatternOperator immediate = imm> {
  ValueType Type = type;
  int Bits = type.Bits;
  RegisterClass GR = RegistersOf<type>.Class;
  RegisterClass A = !cast<RegisterClass>("A" # type.Bits);
  RegisterClass D = !cast<RegisterClass>("D" # type.Bits);
  string Suffix = suffix;
  SDPatternOperator Imm = immediate;
}
def Byte : Width<i8, "b">;
def Word : Width<i16, "w">;
def Dword : Width<i32, "l">;
def Qword : Width<i64, "q", simm32>;
defvar widths = [Byte, Word, Dword, Qword];
