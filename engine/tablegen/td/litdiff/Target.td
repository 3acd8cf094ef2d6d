// What a target description is made of. Code in [{ }] is a Rust expression.

include "litdiff/Types.td"
include "litdiff/Operations.td"

// Exactly one is defined.
class Target<list<ValueType> pointers> {
  list<ValueType> PointerTypes = pointers;
}

// Registers

// One unit of allocation. Units are numbered in the order of definition, and a wide value takes consecutive ones.
class Register<string bank> {
  string Bank = bank;
}

class DAGOperand;

// `members` are first units, in the order that the allocator tries them; `names` spells each for this class.
// An operand of a class with one member is fixed to that register.
class RegisterClass<list<ValueType> types, int bytes, list<Register> members, list<string> names> : DAGOperand {
  list<ValueType> RegTypes = types;
  int Bytes = bytes;
  list<Register> Members = members;
  list<string> Names = names;
  int Units = 1;
  // The class of one unit, if there are several.
  RegisterClass UnitClass = ?;
  assert !eq(!size(members), !size(names)), NAME # " needs one name for each member";
}

// The part of a wide register that starts so many units in.
class SubRegIndex<int offset> { int Offset = offset; }

// Instructions

// An operand that is not one register. `Parts` makes it several, such as a base and a displacement.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  // A function `fn(&mut Printer, &[Operand])` of the target; by default the operand is printed plainly.
  string PrintMethod = "";
  dag Parts = ?;
}
class RegisterOperand<RegisterClass registers, string printMethod> : DAGOperand {
  RegisterClass RegClass = registers;
  string PrintMethod = printMethod;
}
def i32imm : Operand<i32>;
def i64imm : Operand<i64>;
def brtarget : Operand<i32>;

// Holds on some subtargets only. The code sees the target's `subtarget`.
class Predicate<code condition> { code CondString = condition; }

def outs;
def ins;
def ops;
def set;

// When a pattern applies. Of those that match, the largest wins; of equals, the one with fewer instructions.
class PatternConditions {
  list<Predicate> Predicates = [];
  // Must hold for the root `n`.
  code RootTest = [{}];
  int AddedComplexity = 0;
}

class Instruction : PatternConditions {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  // `$name` or `${name}` stands for an operand, `$$` for a dollar sign.
  string AsmString = "";
  // `(set $dst, SOURCE)`, or the source alone if there is no result.
  list<dag> Pattern = [];
  // Comma-separated: `$dst = $src` shares a register, `@earlyclobber $dst` shares none with any input.
  string Constraints = "";
  // Registers written and read without being operands.
  list<Register> Defs = [];
  list<Register> Uses = [];
  // Cycles until the result can be used.
  int Latency = 1;
  bit mayLoad = false;
  bit mayStore = false;
  bit hasSideEffects = false;
  bit isTerminator = false;
  // A terminator that never goes on to the next block.
  bit isBarrier = false;
  // Leaves the function, so the epilogue comes before it.
  bit isReturn = false;
  bit isCall = false;
  // The first two inputs may change places.
  bit isCommutable = false;
  // Reads no register, so it can be repeated instead of spilled.
  bit isReMaterializable = false;
  // Stands for a sequence that the target's `expand_pseudo` emits.
  bit isPseudo = false;
}

// Makes a Rust function of this name that gives a field of each instruction: a bit, a list of numbers, or another
// instruction. As two records cannot name each other, the other may also be given by its name.
class InstrProperty<string name> { string Field = name; }

// Patterns

// An input beyond an instruction's own is emitted just before it, for the flags that it sets. An operand of the type
// `flags` is left out of the result: it is in the flags when the pattern's first instruction starts.
class Pattern<dag source, dag result> : PatternConditions {
  dag Source = source;
  dag Result = result;
}
class Pat<dag source, dag result> : Pattern<source, result>;
class Requires<list<Predicate> predicates> { list<Predicate> Predicates = predicates; }

// Leaves that match anything: any value, and any condition code.
def node;
def cond;

// In a result: the successor that a conditional branch leaves for.
def taken;
// In a result: the symbol of the root, a float or vector constant, in the constant pool.
def pooled;
// (COPY_TO_REGCLASS value, Class), (EXTRACT_SUBREG value, Class, index), (REG_SEQUENCE Class, part, part, ...),
// (IMPLICIT_DEF Class). The parts of a sequence fill it in order.
def COPY_TO_REGCLASS;
def EXTRACT_SUBREG;
def REG_SEQUENCE;
def IMPLICIT_DEF;

// Turns the matched `imm: i64` into another; `n` is the node.
class SDNodeXForm<code function> { code XFormFunction = function; }
def NOOP_SDNodeXForm : SDNodeXForm<[{}]>;

// Any of several shapes, if the code holds for the root `n`.
class PatFrags<dag operands, list<dag> fragments, code predicate = [{}]> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = fragments;
  code PredicateCode = predicate;
  // Applied wherever a result uses the name of this leaf.
  SDNodeXForm OperandTransform = NOOP_SDNodeXForm;
}
class PatFrag<dag operands, dag fragment, code predicate = [{}]> : PatFrags<operands, [fragment], predicate>;
class PatLeaf<dag fragment, code predicate = [{}]> : PatFrag<(ops), fragment, predicate>;

// A constant for which the code holds; it sees `imm: i64`, sign-extended.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm> : PatFrag<(ops), (type imm), predicate> {
  let OperandTransform = transform;
}

// A leaf matched by the target's `fn(Matched, Matched) -> Option<[Piece; count]>`, which is given the value and its
// user. With one operand named for each piece it can be an operator: `(address $base, $offset)`. The type may be `?`.
class ComplexPattern<ValueType type, int count, string function, int complexity = !mul(count, 3)> {
  ValueType Ty = type;
  int NumOperands = count;
  string SelectFunc = function;
  int Complexity = complexity;
}

// Common fragments

def not : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;

class UnaryFrag<SDPatternOperator op, code predicate> : PatFrag<(ops node:$x), (op node:$x), predicate>;
class BinaryFrag<SDPatternOperator op, code predicate> : PatFrag<(ops node:$x, node:$y), (op node:$x, node:$y), predicate>;

def load : UnaryFrag<ld, [{ n.memory().ty == n.ty() }]>;
def store : BinaryFrag<st, [{ n.memory().ty == n.arg(0).ty() }]>;

foreach width = [8, 16, 32] in {
  defvar stored = "n.memory().ty == Ty::I" # width;
  def extloadi#width : UnaryFrag<ld, stored # " && n.memory().extension == Some(Extension::Any)">;
  def zextloadi#width : UnaryFrag<ld, stored # " && n.memory().extension == Some(Extension::Zero)">;
  def sextloadi#width : UnaryFrag<ld, stored # " && n.memory().extension == Some(Extension::Sign)">;
  // Zeros serve as garbage.
  def azextloadi#width : PatFrags<(ops node:$p), [(!cast<PatFrag>("extloadi" # width) node:$p),
                                                 (!cast<PatFrag>("zextloadi" # width) node:$p)]>;
  def truncstorei#width : BinaryFrag<st, stored # " && n.arg(0).ty() != Ty::I" # width>;
}
