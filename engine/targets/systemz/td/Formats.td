// The shapes that instructions and their operands come in.

class I<dag results, dag inputs, string asm, list<dag> pattern = []> : AsmInstruction<results, inputs, asm, pattern> {
  // Its last three operands are a base, a displacement and an index.
  bit HasAddress = false;
  // So are the three before them.
  bit HasTwoAddresses = false;
  // The displacement has 20 bits with a sign, not 12 without.
  bit IsLong = false;
  // The same with such a displacement.
  Instruction LongForm = ?;
  // The same with a result apart from the inputs.
  Instruction DistinctForm = ?;
  // For a conditional move or store: the one that a branch can go around.
  Instruction Unconditional = ?;
  // For a compare: the same with a branch, and with a return.
  Instruction Branching = ?;
  Instruction Returning = ?;
}
def has_address : InstrProperty<"HasAddress">;
def has_two_addresses : InstrProperty<"HasTwoAddresses">;
def is_long : InstrProperty<"IsLong">;
def long_form : InstrProperty<"LongForm">;
def distinct_form : InstrProperty<"DistinctForm">;
def unconditional : InstrProperty<"Unconditional">;
def branching : InstrProperty<"Branching">;
def returning : InstrProperty<"Returning">;

class Named<string name> { Instruction Op = !cast<Instruction>(!toupper(name)); }

def condition : Printed<"print::condition">;

// Immediates

class Within<ValueType type, string range, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, "(" # range # ").contains(&imm)", transform>;
class Signed<ValueType type, int width>
    : Within<type, "-1i64 << " # !sub(width, 1) # "..1 << " # !sub(width, 1)>;
class Bits<int shift, int width> : SDNodeXForm<"imm >> " # shift # " & " # !sub(!shl(1, width), 1)>;
// A constant that has only zeros, or only ones, around the field that the instruction takes.
class Field<ValueType type, int shift, int width, bit amongOnes = false>
    : ImmLeaf<type, "select::lies_in(" # !if(amongOnes, "!", "") # "imm, " # type.Bits # ", " # shift # ", " # width # ")",
              Bits<shift, width>>;

// The fields of a register, by the letters that name them.
class Part<string letters, int shift, int width> {
  string Letters = letters;
  int Shift = shift;
  int Width = width;
}
defvar parts = [Part<"ll", 0, 16>, Part<"lh", 16, 16>, Part<"lf", 0, 32>,
                Part<"hl", 32, 16>, Part<"hh", 48, 16>, Part<"hf", 32, 32>];

// Addresses. A register that is absent is the number 0, and a base may be a place in the frame.

def Address : Printed<"print::address"> { let Parts = (ops ADDR64, plain, ADDR64); }

class Form<bit indexed, int width, bit paired = false> {
  ComplexPattern Match = ComplexPattern<i64, 3, "select::address::<" # !if(indexed, "true", "false") # ", " # width # ">", 0>;
  bit IsLong = !and(!eq(width, 20), !not(paired));
  // The instruction has 12 bits, and becomes its twin with a `y` where it needs 20.
  bit IsPaired = paired;
}
def Indexed12 : Form<true, 12>;
def Indexed20 : Form<true, 20>;
def IndexedPair : Form<true, 20, true>;
def Based12 : Form<false, 12>;
def Based20 : Form<false, 20>;
def BasedPair : Form<false, 20, true>;

// An instruction with the address `$p` as its last input.
multiclass Access<string mnemonic, Form form, dag results, dag inputs, string operands, list<dag> pattern = []> {
  let HasAddress = true in {
    defvar all = !con(inputs, (ins Address:$p));
    if form.IsPaired then {
      let IsLong = true in
        def Y : I<results, all, mnemonic # "y\t" # operands>;
      let LongForm = !cast<Instruction>(NAME # "Y") in
        def "" : I<results, all, mnemonic # "\t" # operands, pattern>;
    } else {
      let IsLong = form.IsLong in
        def "" : I<results, all, mnemonic # "\t" # operands, pattern>;
    }
  }
}

// A symbol that an instruction can reach from its own address, and that is aligned for its user.
def relative : ComplexPattern<i64, 1, "select::relative", 4>;

class Unary<string mnemonic, Class To, SDPatternOperator operation, Class From = To>
    : I<(outs To:$d), (ins From:$a), mnemonic # "\t$d, $a", [(set To:$d, (operation From:$a))]>;

// The result takes the place of the first operand. Each of the operations selects it.
class TwoAddress<string mnemonic, Class R, list<SDPatternOperator> operations, DAGOperand second, dag source>
    : I<(outs R:$d), (ins R:$a, second:$b), mnemonic # "\t$d, $b",
        !foreach(operation, operations, !con((operation R:$a), !setdagop(source, operation)))> {
  let Constraints = "$d = $a";
}
class WithRegister<string mnemonic, Class R, list<SDPatternOperator> operations>
    : TwoAddress<mnemonic, R, operations, R, (ops R:$b)>;
class WithImmediate<string mnemonic, Class R, list<SDPatternOperator> operations, PatFrag immediate>
    : TwoAddress<mnemonic, R, operations, plain, (ops immediate:$b)>;
multiclass WithMemory<string mnemonic, Form form, Class R, list<SDPatternOperator> operations,
                      SDPatternOperator access = load> {
  let Constraints = "$d = $a", mayLoad = true in
    defm "" : Access<mnemonic, form, (outs R:$d), (ins R:$a), "$d, $p",
                     !foreach(operation, operations, (operation R:$a, (R.VT (access form.Match:$p))))>;
}
class ThreeAddress<string mnemonic, Class R, DAGOperand second = R, list<dag> pattern = []>
    : I<(outs R:$d), (ins R:$a, second:$b), mnemonic # "\t$d, $a, $b", pattern>;

class LoadOf<int width> : UnaryFrag<ld, "n.memory().ty == Ty::I" # width>;
class StoreOf<int width> : BinaryFrag<st, "n.memory().ty == Ty::I" # width>;
