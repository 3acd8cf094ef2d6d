// The one table of operations, which `Control.td` continues. It gives the engine its `Op` enum, the verifier and the
// dumper their rules and names, and patterns their nodes.

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty;
// Each lane of the result depends on the same lane of the operands alone.
def SDNPLanewise : SDNodeProperty;
def SDNPMayLoad : SDNodeProperty;
// Stays where it is even if unused, and loads do not move across it.
def SDNPSideEffect : SDNodeProperty;
// Has the same value in every block, so each block that needs it makes its own.
def SDNPFloating : SDNodeProperty;
// `in_register` nodes may follow its operands. Patterns leave them out, and the instruction reads them.
def SDNPTakesRegisters : SDNodeProperty;

// What a node's immediate means. A pattern writes a Condition, Width or Index as one more operand.
class Payload<bit written = false> { bit IsWritten = written; }
def NoPayload : Payload;
def NumberPayload : Payload;
def MemoryPayload : Payload;
def SymbolPayload : Payload;
def MaskPayload : Payload;
def ConditionPayload : Payload<true>;
def WidthPayload : Payload<true>;
def IndexPayload : Payload<true>;

class SDPatternOperator;

class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = [], string summary = "">
    : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  string Summary = summary;
  Payload Immediate = NoPayload;
  // The operand whose type is the second type index of the legality table. The result's is the first.
  int SecondType = 0;
  // For flags: the operation on the same operands whose value the instruction may give as well.
  SDNode Twin = ?;
  // A result that names it gets its immediate, not a register.
  bit IsLiteral = false;
}

// An operation that one target adds.
class TargetNode<SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDNode<"", profile, properties>;

def SDTLeaf : SDTypeProfile<1, 0, []>;
def SDTUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>]>;
def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>, SDTCisSameNumEltsAs<0, 2>]>;
def SDTIntFunnelOp : SDTypeProfile<1, 3,
    [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<3>, SDTCisSameNumEltsAs<0, 3>]>;
def SDTIntBitCountOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntExtendOp : SDTypeProfile<1, 1,
    [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntTruncOp : SDTypeProfile<1, 1,
    [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTExtInReg : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisVTSmallerThanOp<2, 0>]>;
def SDTSetCC : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTSelect : SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisScalar<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTVSelect : SDTypeProfile<1, 3,
    [SDTCisVec<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTOverflow : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTWithCarry : SDTypeProfile<1, 3,
    [SDTCisInt<0>, SDTCisScalar<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<3>, SDTCisScalar<3>]>;
def SDTCarryOut : SDTypeProfile<1, 3,
    [SDTCisInt<0>, SDTCisScalar<0>, SDTCisInt<1>, SDTCisScalar<1>, SDTCisSameAs<1, 2>, SDTCisInt<3>, SDTCisScalar<3>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisSameAs<0, 1>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTFPExtendOp : SDTypeProfile<1, 1,
    [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPRoundOp : SDTypeProfile<1, 1,
    [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntToFPOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPToIntOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPSetCC : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisFP<1>, SDTCisSameAs<1, 2>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTExtendLow : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisVec<0>, SDTCisInt<1>, SDTCisVec<1>]>;
def SDTFromLane : SDTypeProfile<1, 1, [SDTCisHoldsEltOfVec<1, 0>]>;
def SDTIntReduce : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisHoldsEltOfVec<0, 1>]>;
def SDTFPReduce : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisEltOfVec<0, 1>]>;
def SDTNone : SDTypeProfile<0, 0, []>;

class LanewiseOp<string opcode, SDTypeProfile profile, string summary> : SDNode<opcode, profile, [SDNPLanewise], summary>;
class IntOp<string opcode, string summary> : LanewiseOp<opcode, SDTIntBinOp, summary>;
class CommutativeIntOp<string opcode, string summary>
    : SDNode<opcode, SDTIntBinOp, [SDNPLanewise, SDNPCommutative], summary>;

// Leaves

let Immediate = NumberPayload in {
  let IsLiteral = true in {
    def imm : SDNode<"Constant", SDTypeProfile<1, 0, [SDTCisInt<0>, SDTCisScalar<0>]>, [SDNPFloating],
                     "The immediate, sign-extended or truncated to the type.">;
    def fpimm : SDNode<"FConstant", SDTypeProfile<1, 0, [SDTCisFP<0>, SDTCisScalar<0>]>, [SDNPFloating],
                       "The number of at most 64 bits that has the immediate's bits.">;
    def vimm : SDNode<"VectorConstant", SDTypeProfile<1, 0, [SDTCisVec<0>]>, [SDNPFloating],
                      "Only in patterns: a `BuildVector` of constants and undefined lanes.">;
  }
  def argument : SDNode<"Argument", SDTLeaf, [SDNPFloating], "What a register held when the function was entered.">;
  def param : SDNode<"Param", SDTLeaf, [], "A parameter of the block; edges supply its value.">;
}
def undef : SDNode<"Undef", SDTLeaf, [SDNPFloating], "Any value, possibly a different one at each use.">;
def freeze : LanewiseOp<"Freeze", SDTUnaryOp, "The operand, or one fixed value if that is undefined.">;

// Integer arithmetic

def add : CommutativeIntOp<"Add", "Wrapping sum.">;
def sub : IntOp<"Sub", "Wrapping difference.">;
def mul : CommutativeIntOp<"Mul", "Lower half of the product.">;
def mulhs : CommutativeIntOp<"MulHighS", "Upper half of the signed product.">;
def mulhu : CommutativeIntOp<"MulHighU", "Upper half of the unsigned product.">;
def sdiv : IntOp<"SDiv", "Signed quotient, rounded towards zero.">;
def udiv : IntOp<"UDiv", "Unsigned quotient.">;
def srem : IntOp<"SRem", "Signed remainder, with the dividend's sign.">;
def urem : IntOp<"URem", "Unsigned remainder.">;
def and : CommutativeIntOp<"And", "Bitwise and.">;
def or : CommutativeIntOp<"Or", "Bitwise or.">;
def xor : CommutativeIntOp<"Xor", "Bitwise exclusive or.">;
def smin : CommutativeIntOp<"SMin", "Signed minimum.">;
def smax : CommutativeIntOp<"SMax", "Signed maximum.">;
def umin : CommutativeIntOp<"UMin", "Unsigned minimum.">;
def umax : CommutativeIntOp<"UMax", "Unsigned maximum.">;
def abs : LanewiseOp<"Abs", SDTIntUnaryOp, "Magnitude; the least value stays as it is.">;
def abds : CommutativeIntOp<"AbdS", "Distance between signed values, read as unsigned.">;
def abdu : CommutativeIntOp<"AbdU", "Distance between unsigned values.">;
def avgfloors : CommutativeIntOp<"AvgFloorS", "Signed mean, rounded down, without overflow.">;
def avgflooru : CommutativeIntOp<"AvgFloorU", "Unsigned mean, rounded down, without overflow.">;
def avgceils : CommutativeIntOp<"AvgCeilS", "Signed mean, rounded up, without overflow.">;
def avgceilu : CommutativeIntOp<"AvgCeilU", "Unsigned mean, rounded up, without overflow.">;
def saddsat : CommutativeIntOp<"SAddSat", "Signed sum, clamped to the type.">;
def uaddsat : CommutativeIntOp<"UAddSat", "Unsigned sum, clamped to the type.">;
def ssubsat : IntOp<"SSubSat", "Signed difference, clamped to the type.">;
def usubsat : IntOp<"USubSat", "Unsigned difference, clamped at zero.">;

// Overflow is a truth value, as a compare gives it. The wrapped result is a node of its own.

def saddo : LanewiseOp<"SAddO", SDTOverflow, "Whether the signed sum overflows.">;
def uaddo : LanewiseOp<"UAddO", SDTOverflow, "Whether the sum carries.">;
def ssubo : LanewiseOp<"SSubO", SDTOverflow, "Whether the signed difference overflows.">;
def smulo : LanewiseOp<"SMulO", SDTOverflow, "Whether the signed product overflows.">;
def umulo : LanewiseOp<"UMulO", SDTOverflow, "Whether the unsigned product overflows.">;

// The upper words of wide arithmetic. The third operand is a truth value; the first borrow is an unsigned compare.

def addcarry : SDNode<"AddCarry", SDTWithCarry, [], "The sum of two words and a carry.">;
def subborrow : SDNode<"SubBorrow", SDTWithCarry, [], "The difference of two words, less a borrow.">;
def carry_out : SDNode<"CarryOut", SDTCarryOut, [], "Whether that sum carries.">;
def borrow_out : SDNode<"BorrowOut", SDTCarryOut, [], "Whether that difference is negative, for unsigned words.">;
def less_out : SDNode<"LessOut", SDTCarryOut, [], "Whether that difference is negative, for signed words.">;

// Shifts. The amount has a type of its own.

let SecondType = 1 in {
  def shl : LanewiseOp<"Shl", SDTIntShiftOp, "Shift left; undefined from the width up.">;
  def srl : LanewiseOp<"LShr", SDTIntShiftOp, "Logical shift right; undefined from the width up.">;
  def sra : LanewiseOp<"AShr", SDTIntShiftOp, "Arithmetic shift right; undefined from the width up.">;
  def rotl : LanewiseOp<"RotL", SDTIntShiftOp, "Rotation to the left, modulo the width.">;
  def rotr : LanewiseOp<"RotR", SDTIntShiftOp, "Rotation to the right, modulo the width.">;
}
let SecondType = 2 in {
  def fshl : LanewiseOp<"FShl", SDTIntFunnelOp, "Upper half of high:low, shifted left modulo the width.">;
  def fshr : LanewiseOp<"FShr", SDTIntFunnelOp, "Lower half of high:low, shifted right modulo the width.">;
}

// Bit counts are typed apart from their operand, and wrap if their type is too narrow. Rearranged bits keep one type.

def ctlz : LanewiseOp<"Ctlz", SDTIntBitCountOp, "Leading zeros.">;
def ctlz_zero_undef : LanewiseOp<"CtlzZeroUndef", SDTIntBitCountOp, "Leading zeros of a value that is not zero.">;
def cttz : LanewiseOp<"Cttz", SDTIntBitCountOp, "Trailing zeros.">;
def cttz_zero_undef : LanewiseOp<"CttzZeroUndef", SDTIntBitCountOp, "Trailing zeros of a value that is not zero.">;
def ctpop : LanewiseOp<"Ctpop", SDTIntBitCountOp, "Set bits.">;
def bswap : LanewiseOp<"BSwap", SDTIntUnaryOp, "Bytes in reverse order.">;
def bitreverse : LanewiseOp<"BitReverse", SDTIntUnaryOp, "Bits in reverse order.">;

// Floating point, rounded to nearest and without traps

class FloatOp<string opcode, string summary> : LanewiseOp<opcode, SDTFPBinOp, summary>;
class CommutativeFloatOp<string opcode, string summary>
    : SDNode<opcode, SDTFPBinOp, [SDNPLanewise, SDNPCommutative], summary>;
class UnaryFloatOp<string opcode, string summary> : LanewiseOp<opcode, SDTFPUnaryOp, summary>;

def fadd : CommutativeFloatOp<"FAdd", "Sum.">;
def fsub : FloatOp<"FSub", "Difference.">;
def fmul : CommutativeFloatOp<"FMul", "Product.">;
def fdiv : FloatOp<"FDiv", "Quotient.">;
def frem : FloatOp<"FRem", "Remainder, with the dividend's sign.">;
def fma : SDNode<"Fma", SDTFPTernaryOp, [SDNPLanewise, SDNPCommutative], "A product plus the third operand, rounded once.">;
def fsqrt : UnaryFloatOp<"FSqrt", "Square root.">;
def fneg : UnaryFloatOp<"FNeg", "The operand with the other sign.">;
def fabs : UnaryFloatOp<"FAbs", "The operand without its sign.">;
def fcopysign : FloatOp<"FCopySign", "The first operand with the sign of the second.">;
def fminnum : CommutativeFloatOp<"FMinNum", "The lesser, or the one that is a number if the other is a quiet NaN.">;
def fmaxnum : CommutativeFloatOp<"FMaxNum", "The greater, or the one that is a number if the other is a quiet NaN.">;
def fminimum : CommutativeFloatOp<"FMinimum", "The lesser, with -0 below +0; NaN if either is.">;
def fmaximum : CommutativeFloatOp<"FMaximum", "The greater, with -0 below +0; NaN if either is.">;
def fminimumnum : CommutativeFloatOp<"FMinimumNum", "The lesser, with -0 below +0; NaN only if both are.">;
def fmaximumnum : CommutativeFloatOp<"FMaximumNum", "The greater, with -0 below +0; NaN only if both are.">;
def fcanonicalize : UnaryFloatOp<"FCanonicalize", "The operand, but quiet if it is a NaN.">;
def ffloor : UnaryFloatOp<"FFloor", "Rounds down to a whole number.">;
def fceil : UnaryFloatOp<"FCeil", "Rounds up to a whole number.">;
def ftrunc : UnaryFloatOp<"FTrunc", "Rounds towards zero to a whole number.">;
def fround : UnaryFloatOp<"FRound", "Rounds to the nearest whole number, with ties away from zero.">;
def froundeven : UnaryFloatOp<"FRoundEven", "Rounds to the nearest whole number, with ties to even.">;
def frint : UnaryFloatOp<"FRint", "Rounds to a whole number in the current mode.">;
def fnearbyint : UnaryFloatOp<"FNearbyInt", "The same, without the inexact exception.">;

// Truth is 1 in a scalar and all ones in a lane; falsehood is 0.

let Immediate = ConditionPayload in {
  def setcc : LanewiseOp<"SetCC", SDTSetCC, "Whether the condition holds between two integers.">;
  def fsetcc : LanewiseOp<"FSetCC", SDTFPSetCC, "Whether the condition holds between two floats.">;
}
def select : SDNode<"Select", SDTSelect, [], "The second operand if the first is true, else the third.">;
def vselect : LanewiseOp<"VSelect", SDTVSelect, "A select in each lane.">;

// Conversions

def zext : LanewiseOp<"ZExt", SDTIntExtendOp, "Extends with zeros.">;
def sext : LanewiseOp<"SExt", SDTIntExtendOp, "Extends with the sign.">;
def anyext : LanewiseOp<"AnyExt", SDTIntExtendOp, "Extends with garbage.">;
def trunc : LanewiseOp<"Trunc", SDTIntTruncOp, "Drops upper bits.">;
let Immediate = WidthPayload in {
  def sext_inreg : LanewiseOp<"SExtInReg", SDTExtInReg, "Sign-extends so many low bits in place.">;
  def assertzext : LanewiseOp<"AssertZExt", SDTExtInReg, "The operand, known to be zero-extended from that width.">;
  def assertsext : LanewiseOp<"AssertSExt", SDTExtInReg, "The operand, known to be sign-extended from that width.">;
}
def fpextend : LanewiseOp<"FExtend", SDTFPExtendOp, "The same number in a wider format.">;
def fpround : LanewiseOp<"FNarrow", SDTFPRoundOp, "The nearest number in a narrower format.">;
def sint_to_fp : LanewiseOp<"SIntToFloat", SDTIntToFPOp, "The float nearest to a signed integer.">;
def uint_to_fp : LanewiseOp<"UIntToFloat", SDTIntToFPOp, "The float nearest to an unsigned integer.">;
def fp_to_sint : LanewiseOp<"FloatToSInt", SDTFPToIntOp, "Truncates to a signed integer; undefined out of range.">;
def fp_to_uint : LanewiseOp<"FloatToUInt", SDTFPToIntOp, "Truncates to an unsigned integer; undefined out of range.">;
def fp_to_sint_sat : LanewiseOp<"FloatToSIntSat", SDTFPToIntOp, "Truncates and clamps to a signed integer; NaN gives 0.">;
def fp_to_uint_sat : LanewiseOp<"FloatToUIntSat", SDTFPToIntOp, "Truncates and clamps to an unsigned integer; NaN gives 0.">;
def bitconvert : SDNode<"Bitcast", SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>, [],
                        "The value that a store and a load as the other type would give.">;
def build_pair : SDNode<"Pair",
    SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisInt<1>, SDTCisScalar<1>, SDTCisSameAs<1, 2>,
                         SDTCisHalfSizeOf<1, 0>]>, [], "An integer from its lower and upper halves.">;
def high_half : SDNode<"High",
    SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisInt<1>, SDTCisScalar<1>, SDTCisHalfSizeOf<0, 1>]>, [],
    "The upper half of an integer.">;

// Vectors

def build_vector : SDNode<"BuildVector", SDTypeProfile<1, -1, [SDTCisHoldsEltOfVec<1, 0>]>, [], "A vector from its lanes.">;
def concat_vectors : SDNode<"Concat",
    SDTypeProfile<1, 2, [SDTCisSubVecOfVec<1, 0>, SDTCisHalfSizeOf<1, 0>, SDTCisSameAs<1, 2>]>, [],
    "A vector from its halves.">;
let Immediate = IndexPayload in {
  def extractelt : SDNode<"ExtractLane", SDTypeProfile<1, 1, [SDTCisHoldsEltOfVec<0, 1>]>, [], "One lane.">;
  let SecondType = 1 in
    def insertelt : SDNode<"InsertLane", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisHoldsEltOfVec<2, 0>]>, [],
                           "The vector with one lane replaced.">;
  def extract_subvector : SDNode<"ExtractPart", SDTypeProfile<1, 1, [SDTCisSubVecOfVec<0, 1>]>, [],
                                 "Consecutive lanes, from the index on.">;
}
def extract_at : SDNode<"ExtractAt", SDTypeProfile<1, 2, [SDTCisHoldsEltOfVec<0, 1>, SDTCisPtrTy<2>]>, [],
                        "The lane that the second operand names; undefined if there is none.">;
def insert_at : SDNode<"InsertAt",
    SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisHoldsEltOfVec<2, 0>, SDTCisPtrTy<3>]>, [],
    "The vector with the lane that the third operand names replaced; undefined if there is none.">;
def splat_vector : SDNode<"Splat", SDTFromLane, [], "The operand, which is no constant, in every lane.">;
def scalar_to_vector : SDNode<"FirstLane", SDTFromLane, [], "The operand in the first lane, and garbage in the others.">;
let Immediate = MaskPayload in
  def vector_shuffle : SDNode<"Shuffle", SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>, [],
                              "For each lane, the lane of the two operands side by side that the mask names.">;
def zext_low : SDNode<"ZExtLow", SDTExtendLow, [], "The first lanes of a vector that has more, extended with zeros.">;
def sext_low : SDNode<"SExtLow", SDTExtendLow, [], "The first lanes of a vector that has more, extended with the sign.">;
def sign_bits : SDNode<"SignBits", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisInt<1>, SDTCisVec<1>]>, [],
                       "The top bit of each lane, the first lowest, and zeros above.">;

// A reduction's result may be wider than a lane, with garbage above.
foreach op = ["Add", "Mul", "And", "Or", "Xor", "SMin", "SMax", "UMin", "UMax"] in
  def vecreduce_#!tolower(op) : SDNode<"Reduce" # op, SDTIntReduce, [], "`" # op # "` over all lanes.">;
foreach op = ["FAdd", "FMul", "FMinNum", "FMaxNum", "FMinimum", "FMaximum"] in
  def vecreduce_#!tolower(op) : SDNode<"Reduce" # op, SDTFPReduce, [], "`" # op # "` over all lanes, in any order.">;

include "litdiff/Control.td"
