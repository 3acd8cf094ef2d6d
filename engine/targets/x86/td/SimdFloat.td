// Arithmetic on floats, alone and in vectors.

multiclass Scalar<string mnemonic, SDPatternOperator op, ValueType result, list<ValueType> sources, Style style,
                  list<Encoding> encodings = ScalarEncodings<HasSSE2>.All> {
  foreach e = encodings in
    defm NAME#e.Tag : Forms<mnemonic, op, e, result, sources, style>;
}

multiclass Float<string stem, SDPatternOperator op, Style style = Plain> {
  foreach lane = floatLanes in {
    defm NAME : Packed<stem # Lane<lane>.Suffix, op, lane, FloatEncodings<HasSSE2>.All, 2, style>;
    defm NAME#Lane<lane>.Scalar : Scalar<stem # Lane<lane>.Scalar, op, lane, [lane, lane], style>;
  }
}

// The first operand if it is less, or greater, and else the second.
def lesser : TargetNode<OneType<2>>;
def greater : TargetNode<OneType<2>>;

defm FADD : Float<"add", fadd, Commuting>;
defm FSUB : Float<"sub", fsub>;
defm FMUL : Float<"mul", fmul, Commuting>;
defm FDIV : Float<"div", fdiv>;
defm FMIN : Float<"min", lesser>;
defm FMAX : Float<"max", greater>;

// Differences in the even lanes, and sums in the odd ones.
def subtract_and_add : TargetNode<OneType<2>>;
foreach lane = floatLanes in
  defm ADDSUB : Packed<"addsub" # Lane<lane>.Suffix, subtract_and_add, lane, UpTo<256, FloatEncodings<HasSSE3>.All>.All, 2, Unmaskable>;

// To a whole number, in the mode that the immediate encodes.
def round : TargetNode<OneType<1>>, WithIndex;
def MergingWithImmediate : Style<false, false> { let Merges = true; let Immediate = [i32imm]; }

// All ones if the condition holds between two scalars.
let Immediate = ConditionPayload in
  def compare_first : TargetNode<AnyTypes<2>>;
def FloatCondition : Printed<"print_float_condition">;
def FloatCompare : Style<false, false> { let Immediate = [FloatCondition]; }

def negated_product : PatFrag<(ops node:$x, node:$y, node:$z), (fma (fneg node:$x), node:$y, node:$z)>;
def less_addend : PatFrag<(ops node:$x, node:$y, node:$z), (fma node:$x, node:$y, (fneg node:$z))>;
def both_negated : PatFrag<(ops node:$x, node:$y, node:$z), (fma (fneg node:$x), node:$y, (fneg node:$z))>;

// 213 replaces a factor, and 231 the addend, which suits a sum that a loop carries.
multiclass Fused<string stem, SDPatternOperator op, string suffix, Encoding e, ValueType type> {
  defvar VR = RegistersOf<type>.Class;
  defvar memory = InMemory<type>.Pattern;
  let Predicates = e.Needs, Constraints = "$dst = $lhs" in
    foreach form = [["213", "rr"], ["231", "rr"], ["213", "rm"], ["132", "rm"]] in {
      defvar last = !if(!eq(form[1], "rm"), memory, type);
      def _#form[0]#form[1] : SimdInst<(outs VR:$dst), (ins VR:$lhs, VR:$second, !if(!eq(form[1], "rm"), Address, VR):$third),
          "vf" # stem # form[0] # suffix # "\t$third, $second, $dst",
          [(set type:$dst, !cond(!eq(form[0], "213") : (op type:$lhs, type:$second, last:$third),
                                 !eq(form[0], "231") : (op type:$second, last:$third, type:$lhs),
                                 true : (op type:$lhs, last:$third, type:$second)))]> {
        let mayLoad = !eq(form[1], "rm");
        let isCommutable = !eq(form[0], "213");
        let RootTest = !if(!eq(form[0], "231"), "n.arg(2).op() == Op::Param", "");
        let AddedComplexity = !eq(form[0], "231");
      }
    }
}

foreach lane = floatLanes in {
  defvar packed = Lane<lane>.Suffix;
  defvar single = Lane<lane>.Scalar;
  defvar FR = RegistersOf<lane>.Class;

  defm FSQRT : Packed<"sqrt" # packed, fsqrt, lane, FloatEncodings<HasSSE2>.All, 1>;
  defm FSQRT#single : Scalar<"sqrt" # single, fsqrt, lane, [lane], Merging>;
  defm ROUND : Packed<"round" # packed, round, lane, UpTo<256, FloatEncodings<HasSSE41>.All>.All, 1, UnmaskableWithImmediate>;
  defm ROUND : Packed<"rndscale" # packed, round, lane, [Encoding<"Z", 512, [HasAVX512]>], 1, WithImmediate>;
  defm ROUND#single : Scalar<"round" # single, round, lane, [lane], MergingWithImmediate, ScalarEncodings<HasSSE41>.All>;

  foreach fused = [["madd", "fma"], ["msub", "less_addend"], ["nmadd", "negated_product"], ["nmsub", "both_negated"]] in {
    defvar op = !cast<SDPatternOperator>(fused[1]);
    defm F#!toupper(fused[0])#single : Fused<fused[0], op, single, Encoding<"X", 128, [HasFMA]>, lane>;
    foreach e = VexEncodings<HasFMA>.All in
      defm F#!toupper(fused[0])#lane#e.Tag : Fused<fused[0], op, packed, e, Vector<e.Size, lane>.Type>;
  }

  defm FCMP#packed : Repacked<"cmp${imm}" # packed, fsetcc, Lane<lane>.Int, lane, UpTo<256, FloatEncodings<HasSSE2>.All>.All, 2, FloatCompare>;
  // SSE has these only with the operands exchanged.
  foreach conditions = [[SETFOGT, SETFOLT], [SETFOGE, SETFOLE], [SETFULT, SETFUGT], [SETFULE, SETFUGE]] in {
    defvar type = Vector<128, lane>.Type;
    let Predicates = [NoAVX], AddedComplexity = 20 in
      def : Pat<(Vector<128, Lane<lane>.Int>.Type (fsetcc type:$x, type:$y, conditions[0])),
                (!cast<X86Inst>("FCMP" # packed # "rr") $y, $x, conditions[1])>;
  }
  defm FCMP#single : Scalar<"cmp${imm}" # single, compare_first, lane, [lane, lane], FloatCompare>;
  foreach e = ScalarEncodings<HasSSE2>.All in
    let Predicates = e.Needs in {
      defvar asm = e.Prefix # "ucomi" # single # "\t$y, $x";
      def UCOMI#single#e.Tag#rr : FlagInst<(outs), (ins FR:$x, FR:$y), asm, [(fcmp_flags lane:$x, lane:$y)]>;
      let mayLoad = true in
        def UCOMI#single#e.Tag#rm : FlagInst<(outs), (ins FR:$x, Address:$y), asm, [(fcmp_flags lane:$x, InMemory<lane>.Pattern:$y)]>;
    }
}

// A change of sign is logic with a constant. It stays an operation on floats, which a fused multiplication can absorb.
multiclass ChangeSign<ValueType type, Encoding e> {
  defvar VR = RegistersOf<type>.Class;
  def _operands : ComplexPattern<type, 5, "with_sign_mask", 0>;
  foreach change = [["fneg", "xor"], ["fabs", "and"]] in {
    defvar mnemonic = !if(!eq(e.Size, 512), "p" # change[1] # "q", change[1] # !if(!eq(type.Bits, 32), "ps", "pd"));
    let mayLoad = true, Constraints = !if(e.IsLegacy, "$dst = $lhs", "") in
      def _#change[0] : SimdInst<(outs VR:$dst), (ins VR:$lhs, Address:$mask),
                                 e.Prefix # mnemonic # "\t$mask, " # !if(e.IsLegacy, "$dst", "$lhs, $dst")>;
    let Predicates = e.Needs in
      def : Pat<(type (!cast<SDNode>(change[0]) !cast<ComplexPattern>(NAME # "_operands"):$operands)),
                (!cast<X86Inst>(NAME # "_" # change[0]) $operands)>;
  }
}
foreach lane = floatLanes in {
  foreach e = ScalarEncodings<HasSSE2>.All in
    defm SIGN#lane#e.Tag : ChangeSign<lane, e>;
  foreach e = FloatEncodings<HasSSE2>.All in
    defm SIGNS_OF#lane#e.Tag : ChangeSign<Vector<e.Size, lane>.Type, e>;
}

// Conversions

// Without a register to show its size, an integer in memory needs a suffix.
def MergingFromRegister : Style<false, false> { let Merges = true; let HasMemoryForm = false; }
defvar evexScalar = [Encoding<"X", 128, [HasAVX512]>];

foreach lane = floatLanes in
  foreach integer = [i32, i64] in {
    defvar single = Lane<lane>.Scalar;
    defm CVT#integer#single : Scalar<"cvtsi2" # single, sint_to_fp, lane, [integer], MergingFromRegister>;
    defm CVTU#integer#single : Scalar<"cvtusi2" # single, uint_to_fp, lane, [integer], MergingFromRegister, evexScalar>;
    defm CVT#single#integer : Scalar<"cvtt" # single # "2si", fp_to_sint, integer, [lane], Unmaskable>;
    defm CVTU#single#integer : Scalar<"cvtt" # single # "2usi", fp_to_uint, integer, [lane], Unmaskable, evexScalar>;
  }
defm CVTSS2SD : Scalar<"cvtss2sd", fpextend, f64, [f32], Merging>;
defm CVTSD2SS : Scalar<"cvtsd2ss", fpround, f32, [f64], Merging>;

// The same conversions between two lanes and the first two of four. Zeros fill a result of four.
foreach op = ["fpextend", "fpround", "sint_to_fp", "uint_to_fp", "fp_to_sint", "fp_to_uint"] in
  def op#_pair : TargetNode<AnyTypes<1>>;

multiclass Convert<string mnemonic, SDNode op, ValueType to, ValueType from, list<Encoding> encodings> {
  foreach e = encodings in {
    defvar pair = !cast<SDNode>(op # "_pair");
    if !eq(to.Bits, from.Bits) then {
      defm NAME#e.Tag : Forms<mnemonic, op, e, Vector<e.Size, to>.Type, [Vector<e.Size, from>.Type]>;
    } else if !gt(to.Bits, from.Bits) then {
      defm NAME#e.Tag : Widening<mnemonic, op, pair, e, to, from>;
    } else {
      defm NAME#e.Tag : Forms<mnemonic, !if(!eq(e.Size, 128), pair, op), e, Vector<!if(!eq(e.Size, 512), 256, 128), to>.Type,
                              [Vector<e.Size, from>.Type], RegistersOnly>;
    }
  }
}

defvar everywhere = FloatEncodings<HasSSE2>.All;
defm CVTPS2PD : Convert<"cvtps2pd", fpextend, f64, f32, everywhere>;
defm CVTPD2PS : Convert<"cvtpd2ps", fpround, f32, f64, everywhere>;
foreach lane = floatLanes in {
  defvar p = Lane<lane>.Suffix;
  defvar P = !toupper(p);
  defvar plain = !if(!eq(lane, f32), EvexEncodings<HasAVX512>.All, EvexEncodings<HasAVX512>.Exact);
  defvar long = !if(!eq(lane, f64), EvexEncodings<HasDQ>.All, EvexEncodings<HasDQ>.Exact);
  defm CVTDQ2#P : Convert<"cvtdq2" # p, sint_to_fp, lane, i32, everywhere>;
  defm CVTT#P#"2DQ" : Convert<"cvtt" # p # "2dq", fp_to_sint, i32, lane, everywhere>;
  defm CVTUDQ2#P : Convert<"cvtudq2" # p, uint_to_fp, lane, i32, plain>;
  defm CVTT#P#"2UDQ" : Convert<"cvtt" # p # "2udq", fp_to_uint, i32, lane, plain>;
  defm CVTQQ2#P : Convert<"cvtqq2" # p, sint_to_fp, lane, i64, long>;
  defm CVTT#P#"2QQ" : Convert<"cvtt" # p # "2qq", fp_to_sint, i64, lane, long>;
  defm CVTUQQ2#P : Convert<"cvtuqq2" # p, uint_to_fp, lane, i64, long>;
  defm CVTT#P#"2UQQ" : Convert<"cvtt" # p # "2uqq", fp_to_uint, i64, lane, long>;
}

// To the nearest signed integer, in the current mode.
def round_to_sint : TargetNode<AnyTypes<1>>;
defm CVTPS2DQ : Repacked<"cvtps2dq", round_to_sint, i32, f32, everywhere, 1>;
foreach lane = floatLanes in
  foreach integer = [i32, i64] in
    defm ROUND#lane#integer : Scalar<"cvt" # Lane<lane>.Scalar # "2si", round_to_sint, integer, [lane], Unmaskable>;

// A truncation to a signed integer that gives the least one out of range.
def truncate_or_least : TargetNode<AnyTypes<1>>;
foreach e = ScalarEncodings<HasSSE2>.All in
  foreach lane = floatLanes in
    let Predicates = e.Needs in
      def : Pat<(i64 (truncate_or_least lane:$x)), (Member<"CVT" # Lane<lane>.Scalar # "i64", e, "rr">.Inst $x)>;
foreach e = UpTo<256, FloatEncodings<HasSSE2>.All>.All in
  let Predicates = e.Needs in
    def : Pat<(Vector<e.Size, i32>.Type (truncate_or_least Vector<e.Size, f32>.Type:$x)), (Member<"CVTTPS2DQ", e, "rr">.Inst $x)>;

// Between singles and the bits of as many halves, which fill at least 128 bits.
def from_halves : TargetNode<AnyTypes<1>>;
def to_halves : TargetNode<AnyTypes<1>>;
foreach e = VexEncodings<HasF16C>.All in {
  defvar singles = Vector<e.Size, f32>.Type;
  defvar halves = !if(!eq(e.Size, 512), v16i16, v8i16);
  defm CVTPH2PS#e.Tag : Widening<"cvtph2ps", from_halves, from_halves, e, f32, i16>;
  let Predicates = e.Needs in
    def CVTPS2PH#e.Tag : SimdInst<(outs RegistersOf<halves>.Class:$dst), (ins RegistersOf<singles>.Class:$src),
                                  "vcvtps2ph\t$$4, $src, $dst", [(set halves:$dst, (to_halves singles:$src))]>;
}
