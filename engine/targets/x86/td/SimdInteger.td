// Arithmetic on vectors of integers.

// An operation of SSE on each of these lanes.
multiclass Integer<string stem, SDPatternOperator op, list<ValueType> lanes, Style style = Plain, Predicate feature = HasSSE2, int arity = 2> {
  foreach lane = lanes in
    defm NAME : Packed<stem # Lane<lane>.Suffix, op, lane, IntegerEncodings<feature, lane>.All, arity, style>;
}
// An operation of AVX-512 on each of these lanes.
multiclass Evex<string stem, SDPatternOperator op, list<ValueType> lanes, Predicate feature, int arity, Style style = Plain> {
  foreach lane = lanes in
    defm NAME : Packed<stem # Lane<lane>.Suffix, op, lane, EvexEncodings<feature>.All, arity, style>;
}

defm PADD : Integer<"padd", add, integerLanes, Commuting>;
defm PSUB : Integer<"psub", sub, integerLanes>;
defm PADDS : Integer<"padds", saddsat, [i8, i16], Commuting>;
defm PADDUS : Integer<"paddus", uaddsat, [i8, i16], Commuting>;
defm PSUBS : Integer<"psubs", ssubsat, [i8, i16]>;
defm PSUBUS : Integer<"psubus", usubsat, [i8, i16]>;
defm PAVG : Integer<"pavg", avgceilu, [i8, i16], Commuting>;

defm PMULL : Integer<"pmull", mul, [i16], Commuting>;
defm PMULL : Integer<"pmull", mul, [i32], Commuting, HasSSE41>;
defm PMULL : Evex<"pmull", mul, [i64], HasDQ, 2, Commuting>;
defm PMULH : Integer<"pmulh", mulhs, [i16], Commuting>;
defm PMULHU : Integer<"pmulhu", mulhu, [i16], Commuting>;

// The whole product of the lower halves of the lanes.
def pmuludq : TargetNode<OneType<2>, [SDNPCommutative]>;
def pmuldq : TargetNode<OneType<2>, [SDNPCommutative]>;
defm PMULUDQ : Integer<"pmulud", pmuludq, [i64], Commuting>;
defm PMULDQ : Integer<"pmuld", pmuldq, [i64], Commuting, HasSSE41>;
// The sum of the products of neighbouring signed words.
def pmaddwd : TargetNode<AnyTypes<2>, [SDNPCommutative]>;
defm PMADDWD : Repacked<"pmaddwd", pmaddwd, i32, i16, IntegerEncodings<HasSSE2, i16>.All, 2, CommutingUnmaskable>;
// The sum of the distances between eight pairs of bytes.
def psadbw : TargetNode<AnyTypes<2>, [SDNPCommutative]>;
defm PSADBW : Repacked<"psadbw", psadbw, i64, i8, IntegerEncodings<HasSSE2, i8>.All, 2, CommutingUnmaskable>;

foreach op = [["mins", "smin"], ["maxs", "smax"], ["minu", "umin"], ["maxu", "umax"]] in {
  defvar node = !cast<SDNode>(op[1]);
  defvar oldest = !if(!eq(!substr(op[0], 3), "s"), i16, i8);
  defm P#!toupper(op[0]) : Integer<"p" # op[0], node, [oldest], Commuting>;
  defm P#!toupper(op[0]) : Integer<"p" # op[0], node, !filter(lane, [i8, i16, i32], !ne(lane, oldest)), Commuting, HasSSE41>;
  defm P#!toupper(op[0]) : Evex<"p" # op[0], node, [i64], HasAVX512, 2, Commuting>;
}

defm PABS : Integer<"pabs", abs, [i8, i16, i32], Plain, HasSSSE3, 1>;
defm PABS : Evex<"pabs", abs, [i64], HasAVX512, 1>;
defm PLZCNT : Evex<"plzcnt", any_ctlz, [i32, i64], HasCD, 1>;
defm POPCNT : Evex<"popcnt", ctpop, [i32, i64], HasVPOPCNTDQ, 1>;

// Logic. Only EVEX has lanes in it. It is selected under the names for singles, which AVX has for 256 bits too.

def andn : PatFrag<(ops node:$x, node:$y), (and (not node:$x), node:$y)>;

multiclass Logic<string mnemonic, Encoding e, list<string> families, bit commutes> {
  defvar VR = !cast<RegisterClass>("VR" # e.Size);
  defvar asm = e.Prefix # mnemonic # "\t$rhs, " # !if(e.IsLegacy, "$dst", "$lhs, $dst");
  let Constraints = !if(e.IsLegacy, "$dst = $lhs", ""), IsLogic = true in {
    let isCommutable = commutes in
      def rr : SimdInst<(outs VR:$dst), (ins VR:$lhs, VR:$rhs), asm>, Flexible<families, e.Tag # "rr">;
    let mayLoad = true in
      def rm : SimdInst<(outs VR:$dst), (ins VR:$lhs, Address:$rhs), asm>, Flexible<families, e.Tag # "rm">;
  }
}

foreach op = [and, or, xor, andn] in {
  defvar name = !toupper(!cast<string>(op));
  defvar families = ["P" # name, name # "PS", name # "PD"];
  defvar commutes = !ne(op, andn);
  foreach e = UpTo<256, FloatEncodings<HasSSE2>.All>.All in {
    foreach family = families in
      defm family#e.Tag : Logic<!tolower(family), e, families, commutes>;
    foreach type = !foreach(lane, integerLanes, Vector<e.Size, lane>.Type) in
      let Predicates = e.Needs in {
        def : Pat<(op type:$x, type:$y), (Member<families[1], e, "rr">.Inst $x, $y)>;
        def : Pat<(op type:$x, InMemory<type, e.IsLegacy>.Pattern:$y), (Member<families[1], e, "rm">.Inst $x, $y)>;
      }
  }
  foreach lane = integerLanes in
    defm P#name : Packed<"p" # op # !if(!eq(lane, i32), "d", "q"), op, lane, [Encoding<"Z", 512, [HasAVX512]>], 2,
                         Style<commutes, !ge(lane.Bits, 32)>>;
}

// Each bit is the bit of the immediate that the operands' bits number, the first operand's highest.
def ternary_logic : TargetNode<OneType<3>>, WithIndex;
def TernaryLogic : Style { let IsTied = true; let Immediate = [i32imm]; }
defm PTERNLOG : Evex<"pternlog", ternary_logic, [i32, i64], HasAVX512, 3, TernaryLogic>;

// It looks at the whole expression, of which it is given the first operand.
foreach lane = integerLanes in
  foreach e = EvexEncodings<HasAVX512>.Exact in {
    defvar type = Vector<e.Size, lane>.Type;
    defvar inst = Member<"PTERNLOG" # !if(!eq(lane, i32), i32, i64), e, "rr">.Inst;
    def logic_#type : ComplexPattern<type, 4, "ternary_logic", 11>;
    let Predicates = e.Needs in
      foreach op = [and, or, xor] in
        def : Pat<(type (op !cast<ComplexPattern>("logic_" # type):$operands, type)), (inst $operands)>;
  }

// Compares

class CompareFrag<CondCode cond> : PatFrag<(ops node:$x, node:$y), (setcc node:$x, node:$y, cond)>;
def is_equal : CompareFrag<SETEQ>;
def is_greater : CompareFrag<SETGT>;
foreach lane = integerLanes in {
  defvar suffix = Lane<lane>.Suffix;
  defm PCMPEQ : Packed<"pcmpeq" # suffix, is_equal, lane,
                       UpTo<256, IntegerEncodings<!if(!eq(lane, i64), HasSSE41, HasSSE2), lane>.All>.All, 2, CommutingUnmaskable>;
  defvar ordered = UpTo<256, IntegerEncodings<!if(!eq(lane, i64), HasSSE42, HasSSE2), lane>.All>.All;
  defm PCMPGT : Packed<"pcmpgt" # suffix, is_greater, lane, ordered, 2, Unmaskable>;
  foreach e = ordered in {
    defvar type = Vector<e.Size, lane>.Type;
    let Predicates = e.Needs in
      def : Pat<(type (setcc type:$x, type:$y, SETLT)), (Member<"PCMPGT" # lane, e, "rr">.Inst $y, $x)>;
  }
}

// `Eq` holds if the operands have no bit in common, and `Carry` if the first has all bits of the second.
def test_flags : TargetNode<SDTypeProfile<1, 2, [SDTCisVT<0, flags>, SDTCisSameAs<1, 2>]>>;
foreach e = UpTo<256, FloatEncodings<HasSSE41>.All>.All in {
  defvar type = Vector<e.Size, i64>.Type;
  defvar VR = RegistersOf<type>.Class;
  let Predicates = e.Needs in
    def PTEST#e.Tag : FlagInst<(outs), (ins VR:$x, VR:$y), e.Prefix # "ptest\t$y, $x", [(test_flags type:$x, type:$y)]>;
}

foreach lane = [i8, i32, i64] in
  foreach e = UpTo<256, !if(!eq(lane, i8), IntegerEncodings<HasSSE2, i8>.All, FloatEncodings<HasSSE2>.All)>.All in
    defm MOVMSK#lane#e.Tag : Forms<!cond(!eq(lane, i8) : "pmovmskb", !eq(lane, i32) : "movmskps", true : "movmskpd"), sign_bits,
                                   e, i32, [Vector<e.Size, lane>.Type], RegistersOnly>;

// The second operand where the third is negative, else the first.
def blend_by_sign : TargetNode<OneType<3>>;
foreach lane = [i8, i32, i64] in
  foreach e = UpTo<256, !if(!eq(lane, i8), IntegerEncodings<HasSSE41, i8>.All, FloatEncodings<HasSSE41>.All)>.All in {
    defvar type = Vector<e.Size, lane>.Type;
    defvar VR = RegistersOf<type>.Class;
    defvar asm = e.Prefix # !cond(!eq(lane, i8) : "pblendvb", !eq(lane, i32) : "blendvps", true : "blendvpd")
               # "\t$signs, $rhs, " # !if(e.IsLegacy, "$dst", "$lhs, $dst");
    defvar Signs = !if(e.IsLegacy, Selector, VR);
    let Predicates = e.Needs, Constraints = !if(e.IsLegacy, "$dst = $lhs", "") in {
      def BLENDV#lane#e.Tag#rr : SimdInst<(outs VR:$dst), (ins VR:$lhs, VR:$rhs, Signs:$signs), asm,
                                          [(set type:$dst, (blend_by_sign type:$lhs, type:$rhs, type:$signs))]>;
      let mayLoad = true in
        def BLENDV#lane#e.Tag#rm : SimdInst<(outs VR:$dst), (ins VR:$lhs, Address:$rhs, Signs:$signs), asm,
                                            [(set type:$dst, (blend_by_sign type:$lhs, InMemory<type, e.IsLegacy>.Pattern:$rhs, type:$signs))]>;
    }
  }

// Shifts

def splat_constant : PatLeaf<(vimm), [{ n.constant().is_some() }]>;
// By the first lane of a `v2i64`.
def shl_all : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>>;
def srl_all : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>>;
def sra_all : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>>;

multiclass ShiftByConstant<string mnemonic, SDPatternOperator op, ValueType lane, list<Encoding> encodings> {
  foreach e = encodings in {
    defvar type = Vector<e.Size, lane>.Type;
    defvar VR = SimdRegisters<e, type>.Class;
    def NAME#lane#e.Tag#ri : SimdInst<(outs !cast<RegisterOperand>("To" # VR):$dst), (ins VR:$lhs, i32imm:$count),
                                      e.Prefix # mnemonic # "\t$$$count, " # !if(e.IsLegacy, "$dst", "$lhs, $dst"),
                                      [(set type:$dst, (op type:$lhs, (type splat_constant:$count)))]> {
      let Predicates = e.Needs;
      let Constraints = !if(e.IsLegacy, "$dst = $lhs", "");
      let Blend = !if(e.IsLegacy, "", "BLENDMi" # lane.Bits # e.Tag # "rr");
      let AddedComplexity = 10;
    }
  }
}

foreach shift = [["psll", "shl"], ["psrl", "srl"], ["psra", "sra"]] in
  foreach lane = [i16, i32, i64] in {
    defvar name = !toupper(shift[0]);
    defvar op = !cast<SDNode>(shift[1]);
    defvar suffix = Lane<lane>.Suffix;
    defvar isEvex = !and(!eq(op, sra), !eq(lane, i64));
    defvar uniform = !if(isEvex, EvexEncodings<HasAVX512>.All, IntegerEncodings<HasSSE2, lane>.All);
    defm name : ShiftByConstant<shift[0] # suffix, op, lane, uniform>;
    foreach e = !filter(e, uniform, !not(e.IsOversized)) in {
      defvar type = Vector<e.Size, lane>.Type;
      defm name#lane#e.Tag : Forms<shift[0] # suffix, !cast<SDNode>(shift[1] # "_all"), e, type, [type, v2i64], RegistersOnly>;
    }
    defm name#V : Packed<shift[0] # "v" # suffix, op, lane,
        !if(!or(isEvex, !eq(lane, i16)), EvexEncodings<EvexFeature<lane>.Has>.All, VexEncodings<HasAVX2>.All), 2>;
  }

foreach lane = [i16, i32, i64] in
  foreach e = IntegerEncodings<HasSSE2, lane>.All in {
    defvar type = Vector<e.Size, lane>.Type;
    let Predicates = e.Needs, AddedComplexity = 10 in
      def : Pat<(shl type:$x, (type 1)), (Member<"PADD" # lane, e, "rr">.Inst $x, $x)>;
  }

foreach lane = [i32, i64] in {
  defm PROL : ShiftByConstant<"prol" # Lane<lane>.Suffix, rotl, lane, EvexEncodings<HasAVX512>.All>;
  defm PROR : ShiftByConstant<"pror" # Lane<lane>.Suffix, rotr, lane, EvexEncodings<HasAVX512>.All>;
}
defm PROLV : Evex<"prolv", rotl, [i32, i64], HasAVX512, 2>;
defm PRORV : Evex<"prorv", rotr, [i32, i64], HasAVX512, 2>;

// Changes of width

// The lanes of both operands in half the width, clamped, within each 128 bits.
def packss : TargetNode<AnyTypes<2>>;
def packus : TargetNode<AnyTypes<2>>;
defm PACKSSWB : Repacked<"packsswb", packss, i8, i16, IntegerEncodings<HasSSE2, i8>.All, 2, Unmaskable>;
defm PACKUSWB : Repacked<"packuswb", packus, i8, i16, IntegerEncodings<HasSSE2, i8>.All, 2, Unmaskable>;
defm PACKSSDW : Repacked<"packssdw", packss, i16, i32, IntegerEncodings<HasSSE2, i16>.All, 2, Unmaskable>;
defm PACKUSDW : Repacked<"packusdw", packus, i16, i32, IntegerEncodings<HasSSE41, i16>.All, 2, Unmaskable>;

// Truncates each lane. Zeros fill the result up to 128 bits.
def truncate : TargetNode<AnyTypes<1>>;

// The memory that holds as many lanes as the user has.
foreach type = [v16i8, v8i16, v4i32, v4f32] in
  def low_memory_#type : ComplexPattern<type, 4, "low_lanes_in_memory">;

// Converts as many of the first lanes of its source as the result has.
multiclass Widening<string mnemonic, SDPatternOperator whole, SDPatternOperator low, Encoding e, ValueType to, ValueType from> {
  defvar result = Vector<e.Size, to>.Type;
  defvar size = !mul(result.Lanes, from.Bits);
  defvar source = Vector<!if(!lt(size, 128), 128, size), from>.Type;
  defvar op = !if(!lt(size, 128), low, whole);
  defvar results = (outs !cast<RegisterOperand>("ToVR" # e.Size):$dst);
  defvar asm = e.Prefix # mnemonic # "\t$src, $dst";
  let Predicates = e.Needs, Blend = !if(e.IsLegacy, "", "BLENDMi" # to.Bits # e.Tag # "rr") in {
    def rr : SimdInst<results, (ins RegistersOf<source>.Class:$src), asm, [(set result:$dst, (op source:$src))]>;
    let mayLoad = true in
      def rm : SimdInst<results, (ins Address:$src), asm,
          [(set result:$dst, (op !cast<ComplexPattern>(!if(!le(size, 128), "low_memory_", "memory_") # source):$src))]>;
  }
}

foreach narrow = [i8, i16, i32] in
  foreach wide = !filter(lane, integerLanes, !gt(lane.Bits, narrow.Bits)) in {
    defvar suffix = Lane<narrow>.Suffix # Lane<wide>.Suffix;
    foreach e = IntegerEncodings<HasSSE41, wide>.All in {
      defm PMOVZX#suffix#e.Tag : Widening<"pmovzx" # suffix, zext, zext_low, e, wide, narrow>;
      defm PMOVSX#suffix#e.Tag : Widening<"pmovsx" # suffix, sext, sext_low, e, wide, narrow>;
    }
    foreach e = EvexEncodings<EvexFeature<wide>.Has>.Exact in {
      defvar source = Vector<e.Size, wide>.Type;
      defvar size = !mul(source.Lanes, narrow.Bits);
      defm PMOV#Lane<wide>.Suffix#Lane<narrow>.Suffix#e.Tag : Forms<"pmov" # Lane<wide>.Suffix # Lane<narrow>.Suffix, truncate, e,
          Vector<!if(!lt(size, 128), 128, size), narrow>.Type, [source], RegistersOnly>;
    }
  }
