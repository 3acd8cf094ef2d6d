// Compares, logic on truth values, and selects.

// Every condition is one of these, perhaps with its operands swapped or its result inverted.
def equal : TargetNode<SDTSetCC, [SDNPCommutative]>;
def greater : TargetNode<SDTSetCC>;
def above : TargetNode<SDTSetCC>;
def at_least : TargetNode<SDTSetCC>;
def unordered : TargetNode<SDTSetCC>;

class Compare<list<int> slots, string name, dag inputs, dag source, string second = "$b">
    : I<slots, (outs Pred:$d), inputs, "$d = " # name # "($a," # second # ")", [(set Pred:$d, (i1 source))]>;

defvar relations = [["eq", "equal"], ["gt", "greater"], ["gtu", "above"]];
foreach row = relations in {
  defvar holds = !cast<SDNode>(row[1]);
  defvar Short = !if(!eq(holds, above), Unsigned<9>, Signed<10>);
  defvar name = "CMP_" # !toupper(row[0]);
  def "" # name : Compare<anySlot, "cmp." # row[0], (ins Word:$a, Word:$b), (holds i32:$a, i32:$b)>;
  def name # _NOT : Compare<anySlot, "!cmp." # row[0], (ins Word:$a, Word:$b), (not (Once<holds> i32:$a, i32:$b))>;
  def name # _CONSTANT : Compare<anySlot, "cmp." # row[0], (ins Word:$a, Short:$b), (holds i32:$a, known:$b)>;
  def name # _CONSTANT_NOT : Compare<anySlot, "!cmp." # row[0], (ins Word:$a, Short:$b), (not (Once<holds> i32:$a, known:$b))>;
  def name # _D : Compare<upperSlots, "cmp." # row[0], (ins Pair:$a, Pair:$b), (holds i64:$a, i64:$b)>;
}
foreach row = [["b", "255"], ["h", "65535"]] in {
  defvar mask = ImmLeaf<i32, "imm == " # row[1]>;
  defvar name = "CMP" # !toupper(row[0]) # "_EQ";
  def "" # name : Compare<upperSlots, "cmp" # row[0] # ".eq", (ins Word:$a, Word:$b), (equal (and Word:$a, mask), (and Word:$b, mask))>;
  def : Pat<(i1 (equal (and (xor Word:$a, Word:$b), mask), 0)), (!cast<Instruction>(name) $a, $b)>;
}
def CMPB_EQ_CONSTANT : Compare<upperSlots, "cmpb.eq", (ins Word:$a, plain:$b), (equal (and Word:$a, 255), Within<0, 255>:$b), "#$b">;

let AddedComplexity = 1 in {
  def TSTBIT : Compare<upperSlots, "tstbit", (ins Word:$a, plain:$b), (not (equal (and Word:$a, single_bit:$b), 0)), "#$b">;
  def TSTBIT_NOT : Compare<upperSlots, "!tstbit", (ins Word:$a, plain:$b), (equal (and Word:$a, single_bit:$b), 0), "#$b">;
}
def BITSCLR : Compare<upperSlots, "bitsclr", (ins Word:$a, Word:$b), (equal (Once<and> Word:$a, computed:$b), 0)>;
def BITSCLR_CONSTANT : Compare<upperSlots, "bitsclr", (ins Word:$a, plain:$b), (equal (and Word:$a, Within<0, 63>:$b), 0), "#$b">;
def : Pat<(i1 (trunc i32:$a)), (TSTBIT $a, 0)>;
def : Pat<(i1 (trunc (srl i32:$a, Within<0, 31>:$n))), (TSTBIT $a, $n)>;
def : Pat<(i1 (trunc i64:$a)), (TSTBIT (EXTRACT_SUBREG $a, Word, low), 0)>;

foreach logic = [and, or, xor] in
  def !toupper(!cast<string>(logic))#_P : Binary<upperSlots, !cast<string>(logic), logic, Pred, i1>;
foreach logic = [and, or] in
  def !toupper(!cast<string>(logic))#_NOT_P : I<upperSlots, (outs Pred:$d), (ins Pred:$a, Pred:$b), "$d = " # logic # "($a,!$b)",
                                                [(set Pred:$d, (logic Pred:$a, (not Pred:$b)))]>;
def NOT_P : Unary<upperSlots, "not", not, Pred, i1>;
let isReMaterializable = true in {
  def ALWAYS : I<anySlot, (outs Pred:$d), (ins), "$d = cmp.eq(r29,r29)", [(set Pred:$d, ImmLeaf<i1, [{ imm != 0 }]>)]>;
  def NEVER : I<anySlot, (outs Pred:$d), (ins), "$d = cmp.gt(r29,r29)", [(set Pred:$d, ImmLeaf<i1, [{ imm == 0 }]>)]>;
}
def TO_PREDICATE : I<upperSlots, (outs Pred:$d), (ins Word:$a), "$d = $a">;
def FROM_PREDICATE : I<upperSlots, (outs Word:$d), (ins Pred:$a), "$d = $a">;

class Mux<DAGOperand first, DAGOperand second, string mark = "">
    : I<anySlot, (outs Word:$d), (ins Pred:$p, first:$a, second:$b), "$d = mux($p,$a," # mark # "$b)">;
def MUX : Mux<Word, Word>;
def MUX_FIRST : Mux<Signed<8>, Word>;
def MUX_SECOND : Mux<Word, Signed<8>>;
def MUX_BOTH : Mux<Signed<8>, plain, "#">;
multiclass Selects<Instruction Op, dag first, dag second> {
  def : Pat<(select Pred:$p, first, second), (Op $p, $a, $b)>;
  def : Pat<(select (not Pred:$p), second, first), (Op $p, $a, $b)>;
}
foreach type = [i32, f32] in {
  defm : Selects<MUX, (type Word:$a), (type Word:$b)>;
  defm : Selects<MUX_FIRST, (type known:$a), (type Word:$b)>;
  defm : Selects<MUX_SECOND, (type Word:$a), (type known:$b)>;
}
defm : Selects<MUX_BOTH, (i32 known:$a), (i32 Within<-128, 127>:$b)>;
def : Pat<(i32 (zext (i1 (trunc i32:$a)))), (AND_CONSTANT $a, 1)>;
def : Pat<(i32 (sext (i1 (trunc i32:$a)))), (EXTRACT_W $a, 1, 0)>;
foreach extension = [zext, sext, anyext] in {
  defvar truth = !if(!eq(extension, sext), -1, 1);
  def : Pat<(i32 (extension Pred:$p)), (MUX_BOTH $p, truth, 0)>;
  def : Pat<(i32 (extension (not Pred:$p))), (MUX_BOTH $p, 0, truth)>;
}
