// Floating point. Only memory connects the two kinds of register.

// Conversions between a float and the integer whose bits a float register holds.
def SDTConvert : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisFP<1>]>;
def from_integer : TargetNode<SDTConvert>;
def to_integer : TargetNode<SDTConvert>;

class Format<RegisterClass registers, string letter, string integer> {
  RegisterClass R = registers;
  string Letter = letter;
  // The letter for an integer of this size.
  string Integer = integer;
}
def S : Format<Single, "s", "i">;
def D : Format<Double, "d", "x">;

class FloatUnary<string mnemonic, SDNode operation, Format to, Format from = to>
    : I<(outs to.R:$d), (ins from.R:$a), mnemonic # " $a, $d", [(set to.R:$d, (operation from.R:$a))]>;

foreach f = [S, D] in {
  foreach operation = [fadd, fsub, fmul, fdiv] in
    def !toupper(!cast<string>(operation))#f : I<(outs f.R:$d), (ins f.R:$a, f.R:$b), operation # f.Letter # " $a, $b, $d",
                                                 [(set f.R:$d, (operation f.R:$a, f.R:$b))]>;
  def FSQRT#f : FloatUnary<"fsqrt" # f.Letter, fsqrt, f>;
  def FMOV#f : I<(outs f.R:$d), (ins f.R:$a), "fmov" # f.Letter # " $a, $d">;
  let Predicates = !if(!eq(f, D), [IsV9], []<Predicate>) in
    foreach operation = [fneg, fabs] in
      def !toupper(!cast<string>(operation))#f : FloatUnary<operation # f.Letter, operation, f>;
  foreach other = [S, D] in {
    def FROM_INTEGER_#f#other : FloatUnary<"f" # other.Integer # "to" # f.Letter, from_integer, f, other>;
    def TO_INTEGER_#f#other : FloatUnary<"f" # other.Letter # "to" # f.Integer, to_integer, f, other>;
  }
  let Defs = [CC] in {
    let Predicates = [IsV9] in
      def FCMP#f : I<(outs), (ins f.R:$a, f.R:$b), "fcmp" # f.Letter # " %fcc0, $a, $b", [(fcmp_flags f.R:$a, f.R:$b)]>;
    // A branch must not follow at once.
    let Predicates = [IsV8] in
      def FCMP#f#_V8 : I<(outs), (ins f.R:$a, f.R:$b), "fcmp" # f.Letter # " $a, $b\n\tnop", [(fcmp_flags f.R:$a, f.R:$b)]>;
  }
}
def FSTOD : FloatUnary<"fstod", fpextend, D, S>;
def FDTOS : FloatUnary<"fdtos", fpround, S, D>;

let Predicates = [IsV8] in
  foreach operation = [fneg, fabs] in
    def : Pat<(operation f64:$a),
              (REG_SEQUENCE Double, (!cast<Instruction>(!toupper(!cast<string>(operation)) # "S") (EXTRACT_SUBREG $a, Single, upper)),
                                    (EXTRACT_SUBREG $a, Single, lower))>;
