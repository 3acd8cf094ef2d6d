include "litdiff/Target.td"

def AArch64 : Target<[i64]>;

def HasFullFP16 : Predicate<[{ subtarget.fullfp16 }]>;
def HasLSE : Predicate<[{ subtarget.lse }]>;
def HasRDM : Predicate<[{ subtarget.rdm }]>;

class I<dag results, dag inputs, string asm, list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
}

// A number, a symbol or a label that the function of this name prints.
class Printed<string method> : Operand<i64> { let PrintMethod = method; }

include "Registers.td"
include "Integer.td"
include "Conditions.td"
include "Memory.td"
include "Atomics.td"
include "Float.td"
include "Vector.td"
include "Lanes.td"
