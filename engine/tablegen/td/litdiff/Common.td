// Target.td, and the classes, operands and fragments that several targets have a use for.

include "litdiff/Target.td"

// Instructions

class AsmInstruction<dag results, dag inputs, string asm, list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
}

// A number, a symbol or a label that the function of this name prints.
class Printed<string method> : Operand<i64> { let PrintMethod = method; }
def plain : Printed<"">;

// Constants

def unchanged : SDNodeXForm<[{ imm }]>;
def negated : SDNodeXForm<[{ imm.wrapping_neg() }]>;
// Of a condition code.
def opposite : SDNodeXForm<[{ Cond::decode(imm as u64).inverse() as i64 }]>;
def bit_number : SDNodeXForm<[{ imm.trailing_zeros().into() }]>;

// A result gets the number of the bit.
def single_bit : ImmLeaf<i32, [{ (imm as u32).is_power_of_two() }], bit_number>;
def positive_zero : PatLeaf<(fpimm), [{ imm == 0 }]>;
def all_zeros : PatLeaf<(vimm), [{ n.splat_bits() == Some(0) }]>;
// A symbol that a call can name.
def direct_callee : PatLeaf<(symbol), [{ n.symbol().is_some_and(|symbol| !symbol.is_on_stack()) }]>;

// Operations

// One that nothing else needs, so that folding it saves its instruction.
class Once<SDPatternOperator op> : BinaryFrag<op, [{ n.has_one_use() }]>;

class OfInverse<SDNode logic> : PatFrag<(ops node:$a, node:$b), (logic node:$a, (not node:$b))>;
def xnor : PatFrags<(ops node:$a, node:$b), [(xor node:$a, (not node:$b)), (not (xor node:$a, node:$b))]>;

// For an instruction that does what the stricter of two operations does.
class EitherUnary<SDNode first, SDNode second> : PatFrags<(ops node:$a), [(first node:$a), (second node:$a)]>;
def any_ctlz : EitherUnary<ctlz, ctlz_zero_undef>;
def any_cttz : EitherUnary<cttz, cttz_zero_undef>;
def any_or_zext : EitherUnary<zext, anyext>;
// `sign` is "s" or "u".
class ToInteger<string sign>
    : EitherUnary<!cast<SDNode>("fp_to_" # sign # "int"), !cast<SDNode>("fp_to_" # sign # "int_sat")>;

// Profiles for a target's own nodes

def SDTPointer : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;
def SDTFromPointer : SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisSameAs<0, 1>]>;
