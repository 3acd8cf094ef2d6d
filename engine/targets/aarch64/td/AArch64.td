include "litdiff/Common.td"

def AArch64 : Target<[i64]>;

def HasFullFP16 : Predicate<[{ subtarget.fullfp16 }]>;
def HasLSE : Predicate<[{ subtarget.lse }]>;
def HasRDM : Predicate<[{ subtarget.rdm }]>;

class I<dag results, dag inputs, string asm, list<dag> pattern = []> : AsmInstruction<results, inputs, asm, pattern>;

include "Registers.td"
include "Integer.td"
include "Conditions.td"
include "Memory.td"
include "Atomics.td"
include "Float.td"
include "Vector.td"
include "Lanes.td"
