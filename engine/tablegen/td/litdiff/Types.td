// Value types, and the constraints that type profiles are made of.

class ValueType<string kind, int width, int lanes = 0> {
  string Kind = kind; // "int", "float", "bfloat" or "flags"
  int Bits = width;   // of one lane
  int Lanes = lanes;  // 0 for a scalar
}

foreach width = [1, 8, 16, 32, 64, 128] in
  def i#width : ValueType<"int", width>;
foreach width = [16, 32, 64, 128] in
  def f#width : ValueType<"float", width>;
def bf16 : ValueType<"bfloat", 16>;
def flags : ValueType<"flags", 1>;

foreach lanes = [1, 2, 4, 8, 16, 32, 64] in {
  foreach width = [1, 8, 16, 32, 64] in
    def v#lanes#i#width : ValueType<"int", width, lanes>;
  foreach width = [16, 32, 64] in
    def v#lanes#f#width : ValueType<"float", width, lanes>;
}

// A constraint numbers a node's result first, if it has one, and then its operands.
class SDTypeConstraint<string kind, int operand, int other = 0> {
  string Kind = kind;
  int Operand = operand;
  int Other = other;
  ValueType VT = ?;
}

class SDTCisVT<int n, ValueType vt> : SDTypeConstraint<"Is", n> { let VT = vt; }
class SDTCisPtrTy<int n> : SDTypeConstraint<"Pointer", n>;
// Int and FP admit vectors too.
class SDTCisInt<int n> : SDTypeConstraint<"Int", n>;
class SDTCisFP<int n> : SDTypeConstraint<"Float", n>;
class SDTCisVec<int n> : SDTypeConstraint<"Vector", n>;
class SDTCisScalar<int n> : SDTypeConstraint<"Scalar", n>;
class SDTCisSameAs<int n, int other> : SDTypeConstraint<"SameAs", n, other>;
// Operand n has narrower lanes than the other.
class SDTCisOpSmallerThanOp<int n, int other> : SDTypeConstraint<"Narrower", n, other>;
// The same, where operand n is a type written in the pattern.
class SDTCisVTSmallerThanOp<int n, int other> : SDTypeConstraint<"Narrower", n, other>;
class SDTCisEltOfVec<int n, int vector> : SDTypeConstraint<"LaneOf", n, vector>;
// The lane's own type, or a wider integer whose upper bits do not matter.
class SDTCisHoldsEltOfVec<int n, int vector> : SDTypeConstraint<"HoldsLaneOf", n, vector>;
class SDTCisSubVecOfVec<int n, int vector> : SDTypeConstraint<"PartOf", n, vector>;
class SDTCVecEltisVT<int n, ValueType vt> : SDTypeConstraint<"LanesAre", n> { let VT = vt; }
// Two scalars count as having the same number.
class SDTCisSameNumEltsAs<int n, int other> : SDTypeConstraint<"SameLanes", n, other>;
class SDTCisSameSizeAs<int n, int other> : SDTypeConstraint<"SameSize", n, other>;
class SDTCisHalfSizeOf<int n, int other> : SDTypeConstraint<"HalfOf", n, other>;

// With -1 operands the node takes any number, and what holds for the first holds for all.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}
