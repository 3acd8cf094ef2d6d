// The rest of the table of operations: memory, calls, control and flags.

// Memory

let Immediate = SymbolPayload, IsLiteral = true in
  def symbol : SDNode<"Address", SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>, [SDNPFloating], "The address of a symbol.">;

def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
class AtomicUpdate<string operation>
    : SDNode<"Atomic" # operation, SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>,
             [SDNPSideEffect], "Applies `" # operation # "` to memory and the second operand, and gives the old value.">;

let Immediate = MemoryPayload in {
  def ld : SDNode<"Load", SDTLoad, [SDNPMayLoad], "Reads memory, and may extend.">;
  def st : SDNode<"Store", SDTStore, [SDNPSideEffect], "Writes the first operand, perhaps truncated, at the second.">;

  // These are built in legal integer types. Bits above the type in memory are garbage.
  def atomic_load : SDNode<"AtomicLoad", SDTLoad, [SDNPSideEffect], "Reads memory in one piece.">;
  def atomic_store : SDNode<"AtomicStore", SDTStore, [SDNPSideEffect], "Writes memory in one piece.">;
  foreach operation = ["Swap", "Add", "Sub", "And", "Nand", "Or", "Xor", "SMin", "SMax", "UMin", "UMax"] in
    def atomic_#!tolower(operation) : AtomicUpdate<operation>;
  // The operands of these are the bits of floats, or else as `atomicrmw` has them.
  foreach operation = ["FAdd", "FMin", "FMax", "UIncWrap", "UDecWrap"] in
    def atomic_#!tolower(operation) : AtomicUpdate<operation>;
  def atomic_cmp_swap : SDNode<"AtomicCompareSwap",
      SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>, [SDNPSideEffect],
      "Writes the third operand if memory equals the second, and gives the old value.">;
  def atomic_fence : SDNode<"Fence", SDTNone, [SDNPSideEffect], "Orders accesses; without an ordering, only for the compiler.">;
}
let Immediate = IndexPayload in
  def prefetch : SDNode<"Prefetch", SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>, [SDNPSideEffect],
                        "A hint. The index is the locality, plus 4 for a write and 8 for code.">;

// Calls. A register is named by its first unit.

def SDTCall : SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>;
let Immediate = NumberPayload in {
  def in_register : SDNode<"InRegister", SDTUnaryOp, [], "The operand, which its user needs in that register.">;
  def call_result : SDNode<"CallResult", SDTypeProfile<1, 1, []>, [], "What the call leaves in that register.">;
}
def stack_pointer : SDNode<"StackPointer", SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>, [SDNPMayLoad], "Its current value.">;
def set_stack_pointer : SDNode<"SetStackPointer", SDTCall, [SDNPSideEffect], "Moves the stack pointer to the operand.">;
def call : SDNode<"Call", SDTCall, [SDNPSideEffect, SDNPTakesRegisters], "Calls the operand.">;

def per_lane : SDNode<"PerLane", SDTUnaryOp, [], "The operand, as each of a GPU's lanes had it when it last came here.">;

// Control. A block that does not leave by one of these goes on to its last successor.

def brcond : SDNode<"BranchIf", SDTypeProfile<0, 1, [SDTCisInt<0>, SDTCisScalar<0>]>, [SDNPSideEffect],
                    "Leaves for the block's first successor if the operand is true.">;
def brind : SDNode<"BranchTo", SDTCall, [SDNPSideEffect], "Leaves for the successor at that address.">;
def ret : SDNode<"Return", SDTNone, [SDNPSideEffect, SDNPTakesRegisters], "Leaves the function.">;
def tailcall : SDNode<"TailCall", SDTCall, [SDNPSideEffect, SDNPTakesRegisters], "Leaves for another function.">;
def trap : SDNode<"Trap", SDTNone, [SDNPSideEffect], "Stops the program.">;
def debugtrap : SDNode<"DebugTrap", SDTNone, [SDNPSideEffect], "Stops in a debugger.">;

// Flags, for targets that have them. They take no register: selection sets them again wherever they were lost.

class SDTSetsFlags<SDTypeConstraint operand>
    : SDTypeProfile<1, 2, [SDTCisVT<0, flags>, operand, SDTCisScalar<1>, SDTCisSameAs<1, 2>]>;
def SDTIntFlags : SDTSetsFlags<SDTCisInt<1>>;
def SDTReadsCarry : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisVT<3, flags>]>;
def SDTPassesCarry : SDTypeProfile<1, 3, [SDTCisVT<0, flags>, SDTCisInt<1>, SDTCisSameAs<1, 2>, SDTCisVT<3, flags>]>;

def adc : SDNode<"Adc", SDTReadsCarry, [SDNPCommutative], "A sum, plus 1 under `Carry`.">;
def sbb : SDNode<"Sbb", SDTReadsCarry, [], "A difference, less 1 under `ULt`.">;
let Twin = sub in
  def cmp_flags : SDNode<"CompareFlags", SDTIntFlags, [], "Serve all integer conditions, and `Overflow`.">;
let Twin = add in
  def add_flags : SDNode<"AddFlags", SDTIntFlags, [SDNPCommutative], "Serve `Carry`, `Overflow`, and the sum's `Eq` and `Negative`.">;
let Twin = and in
  def and_flags : SDNode<"AndFlags", SDTIntFlags, [SDNPCommutative], "Serve signed conditions between the common bits and 0.">;
let Twin = adc in
  def adc_flags : SDNode<"AdcFlags", SDTPassesCarry, [SDNPCommutative], "Serve `Carry`.">;
let Twin = sbb in
  def sbb_flags : SDNode<"SbbFlags", SDTPassesCarry, [], "Serve `Lt`, `ULt` and their inverses.">;
def fcmp_flags : SDNode<"FCompareFlags", SDTSetsFlags<SDTCisFP<1>>, [], "Serve the float conditions that the target has.">;

let Immediate = ConditionPayload in {
  def setflag : SDNode<"FlagValue", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisVT<1, flags>]>, [],
                       "1 if the flags meet the condition, else 0.">;
  def selectflag : SDNode<"FlagSelect", SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisVT<3, flags>]>,
                          [], "The first operand if the flags meet the condition, else the second.">;
  def brflag : SDNode<"FlagBranch", SDTypeProfile<0, 1, [SDTCisVT<0, flags>]>, [SDNPSideEffect],
                      "Leaves for the block's first successor if the flags meet the condition.">;
}

// In the order of the engine's `Cond`. A float condition with O fails if an operand is a NaN; one with U then holds.
class CondCode<int number> { int Code = number; }
defvar conditionNames = [
  "EQ", "NE", "LT", "GE", "GT", "LE", "ULT", "UGE", "UGT", "ULE",
  "FOEQ", "FUNE", "FOLT", "FUGE", "FOGT", "FULE", "FOLE", "FUGT", "FOGE", "FULT", "FONE", "FUEQ", "FORD", "FUNO",
  "OVERFLOW", "NOOVERFLOW", "CARRY", "NOCARRY", "NEGATIVE", "NONNEGATIVE"
];
foreach number = !range(conditionNames) in {
  defvar name = conditionNames[number];
  def SET#name : CondCode<number>;
}
