// Instructions that rearrange lanes. Unless it says otherwise, each works within every 128 bits.

class Encodings<Predicate feature, ValueType lane> {
  list<Encoding> All = !if(!eq(lane.Kind, "float"), FloatEncodings<feature>.All, IntegerEncodings<feature, lane>.All);
}
multiclass Shuffle<string mnemonic, SDPatternOperator op, ValueType lane, int arity, Style style, Predicate feature = HasSSE2, int widest = 512> {
  defm NAME : Packed<mnemonic, op, lane, UpTo<widest, Encodings<feature, lane>.All>.All, arity, style>;
}

// Alternates between the lower, or the upper, lanes of the operands.
def unpack_low : TargetNode<OneType<2>>;
def unpack_high : TargetNode<OneType<2>>;
foreach lane = integerLanes # floatLanes in {
  defvar isInt = !eq(lane.Kind, "int");
  defvar suffix = Lane<lane>.Suffix # !cond(!eq(lane, i8) : "w", !eq(lane, i16) : "d", !eq(lane, i32) : "q", isInt : "dq", true : "");
  defm UNPCKL : Shuffle<!if(isInt, "p", "") # "unpckl" # suffix, unpack_low, lane, 2, Plain>;
  defm UNPCKH : Shuffle<!if(isInt, "p", "") # "unpckh" # suffix, unpack_high, lane, 2, Plain>;
}

// Four lanes, by two bits of the immediate each. Of words, the lower or the upper four.
def pshufd : TargetNode<OneType<1>>, WithIndex;
def pshuflw : TargetNode<OneType<1>>, WithIndex;
def pshufhw : TargetNode<OneType<1>>, WithIndex;
defm PSHUFD : Shuffle<"pshufd", pshufd, i32, 1, WithImmediate>;
defm PSHUFLW : Shuffle<"pshuflw", pshuflw, i16, 1, WithImmediate>;
defm PSHUFHW : Shuffle<"pshufhw", pshufhw, i16, 1, WithImmediate>;

// The lower half from the first operand, and the upper from the second.
def shufp : TargetNode<OneType<2>>, WithIndex;
defm SHUFP : Shuffle<"shufps", shufp, f32, 2, WithImmediate>;
defm SHUFP : Shuffle<"shufpd", shufp, f64, 2, WithImmediate>;

// The lanes that the second operand numbers. A negative byte gives zero.
def pshufb : TargetNode<OneType<2>>;
defm PSHUFB : Shuffle<"pshufb", pshufb, i8, 2, Plain, HasSSSE3>;
def permil : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>>;
foreach e = VexEncodings<HasAVX>.All in
  defm PERMILPS#e.Tag : Forms<"permilps", permil, e, Vector<e.Size, f32>.Type, [Vector<e.Size, f32>.Type, Vector<e.Size, i32>.Type]>;

// The first operand above the second, shifted down by so many bytes.
def palignr : TargetNode<OneType<2>>, WithIndex;
defm PALIGNR : Shuffle<"palignr", palignr, i8, 2, WithImmediate, HasSSSE3>;

def bytes_up : TargetNode<OneType<1>>, WithIndex;
def bytes_down : TargetNode<OneType<1>>, WithIndex;
foreach shift = [["pslldq", "bytes_up"], ["psrldq", "bytes_down"]] in
  foreach e = IntegerEncodings<HasSSE2, i8>.All in {
    defvar type = Vector<e.Size, i8>.Type;
    defvar VR = RegistersOf<type>.Class;
    let Predicates = e.Needs, Constraints = !if(e.IsLegacy, "$dst = $lhs", "") in
      def !toupper(shift[0])#e.Tag : SimdInst<(outs VR:$dst), (ins VR:$lhs, i32imm:$count),
          e.Prefix # shift[0] # "\t$$$count, " # !if(e.IsLegacy, "$dst", "$lhs, $dst"),
          [(set type:$dst, (!cast<SDNode>(shift[1]) type:$lhs, node:$count))]>;
  }

// The even, or the odd, lanes twice each.
def repeat_even : TargetNode<OneType<1>>;
def repeat_odd : TargetNode<OneType<1>>;
defm MOVSLDUP : Shuffle<"movsldup", repeat_even, f32, 1, Unmaskable, HasSSE3>;
defm MOVSHDUP : Shuffle<"movshdup", repeat_odd, f32, 1, Unmaskable, HasSSE3>;
defm MOVDDUP : Shuffle<"movddup", repeat_even, f64, 1, RegistersOnly, HasSSE3>;

// The second operand's lanes where the immediate has a bit, which for words serves each 128 bits.
def blend : TargetNode<OneType<2>>, WithIndex;
defm BLEND : Shuffle<"blendps", blend, f32, 2, UnmaskableWithImmediate, HasSSE41, 256>;
defm BLEND : Shuffle<"blendpd", blend, f64, 2, UnmaskableWithImmediate, HasSSE41, 256>;
defm BLEND : Shuffle<"pblendw", blend, i16, 2, UnmaskableWithImmediate, HasSSE41, 256>;
defm BLEND : Packed<"pblendd", blend, i32, UpTo<256, VexEncodings<HasAVX2>.All>.All, 2, UnmaskableWithImmediate>;

// The first operand, with the first lane of the second.
def replace_first : TargetNode<OneType<2>>;
defm MOVSS : Shuffle<"movss", replace_first, f32, 2, RegistersOnly, HasSSE2, 128>;
defm MOVSD : Shuffle<"movsd", replace_first, f64, 2, RegistersOnly, HasSSE2, 128>;

// One lane of the second operand into the first, and zeros in any.
def insertps : TargetNode<OneType<2>>, WithIndex;
def RegistersWithImmediate : Style<false, false> { let HasMemoryForm = false; let Immediate = [i32imm]; }
defm INSERTPS : Shuffle<"insertps", insertps, f32, 2, RegistersWithImmediate, HasSSE41, 128>;

// These read one lane from memory.
foreach e = ScalarEncodings<HasSSE2>.All in
  let mayLoad = true, Constraints = !if(e.IsLegacy, "$dst = $lhs", "") in {
    defvar rest = "$p, " # !if(e.IsLegacy, "$dst", "$lhs, $dst");
    defvar loaded = (scalar_to_vector (load address:$p));
    let Predicates = e.Needs in {
      def MOVHPS#e.Tag : SimdInst<(outs VR128:$dst), (ins VR128:$lhs, Address:$p), e.Prefix # "movhps\t" # rest,
                                  [(set v2f64:$dst, (unpack_low v2f64:$lhs, loaded))]> { let AddedComplexity = 10; }
      def MOVLPS#e.Tag : SimdInst<(outs VR128:$dst), (ins VR128:$lhs, Address:$p), e.Prefix # "movlps\t" # rest,
                                  [(set v2f64:$dst, (replace_first v2f64:$lhs, loaded)), (set v2f64:$dst, (blend v2f64:$lhs, loaded, 1))]>;
    }
    let Predicates = e.Needs # [HasSSE41], RootTest = [{ imm < 64 }] in
      def INSERTPS#e.Tag#rm : SimdInst<(outs VR128:$dst), (ins VR128:$lhs, Address:$p, i32imm:$imm), e.Prefix # "insertps\t$$$imm, " # rest,
                                       [(set v4f32:$dst, (insertps v4f32:$lhs, loaded, node:$imm))]>;
  }

// These cross the whole register.

// Two or four blocks of 128 bits.
def blocks : TargetNode<OneType<2>>, WithIndex;
defm PERM2 : Packed<"perm2f128", blocks, f64, [Encoding<"Y", 256, [HasAVX]>], 2, UnmaskableWithImmediate>;
defm PERM2 : Packed<"perm2i128", blocks, i64, [Encoding<"Y", 256, [HasAVX2]>], 2, UnmaskableWithImmediate>;
defm SHUF128 : Packed<"shuff64x2", blocks, f64, [Encoding<"Z", 512, [HasAVX512]>], 2, WithImmediate>;
defm SHUF128 : Packed<"shufi64x2", blocks, i64, [Encoding<"Z", 512, [HasAVX512]>], 2, WithImmediate>;

// Four quadwords, within each 256 bits.
def permq : TargetNode<OneType<1>>, WithIndex;
foreach lane = [i64, f64] in
  defm PERMI : Packed<"perm" # Lane<lane>.Suffix, permq, lane, From<256, VexEncodings<HasAVX2>.All>.All, 1, WithImmediate>;

// The first operand above the second, shifted down by so many lanes.
def valign : TargetNode<OneType<2>>, WithIndex;
foreach lane = [i32, i64] in
  defm VALIGN : Packed<"align" # Lane<lane>.Suffix, valign, lane, From<256, EvexEncodings<HasAVX512>.Exact>.All, 2, WithImmediate>;

// The lanes of the second operand that the first numbers.
def permute : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 2>]>>;
// The lanes of the first and third operands that the second numbers.
def permute_two : TargetNode<SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 3>]>>;
foreach lane = [i16, i32, i64, f32, f64] in {
  defvar evex = EvexEncodings<EvexFeature<lane>.Has>.Exact;
  foreach e = From<256, !if(!eq(lane.Bits, 32), VexEncodings<HasAVX2>.All, evex)>.All in {
    defvar type = Vector<e.Size, lane>.Type;
    defm PERM#lane#e.Tag : Forms<"perm" # Lane<lane>.Suffix, permute, e, type, [Vector<e.Size, Lane<lane>.Int>.Type, type]>;
  }
  foreach e = evex in {
    defvar type = Vector<e.Size, lane>.Type;
    defm PERMT2#lane#e.Tag : Forms<"permt2" # Lane<lane>.Suffix, permute_two, e, type,
                                   [type, Vector<e.Size, Lane<lane>.Int>.Type, type], Accumulating>;
  }
}

// The sums, or differences, of neighbouring lanes: those of the first operand, and then of the second.
def add_pairs : TargetNode<OneType<2>>;
def sub_pairs : TargetNode<OneType<2>>;
foreach lane = [i16, i32, f32, f64] in {
  defvar isInt = !eq(lane.Kind, "int");
  defvar feature = !if(isInt, HasSSSE3, HasSSE3);
  defm HADD : Shuffle<!if(isInt, "p", "") # "hadd" # Lane<lane>.Suffix, add_pairs, lane, 2, Unmaskable, feature, 256>;
  defm HSUB : Shuffle<!if(isInt, "p", "") # "hsub" # Lane<lane>.Suffix, sub_pairs, lane, 2, Unmaskable, feature, 256>;
}

// AVX broadcasts only from memory.
let Predicates = [HasAVX, NoAVX2] in
  foreach lane = floatLanes in {
    defvar x = (COPY_TO_REGCLASS $x, VR128);
    defvar repeated = !if(!eq(lane, f32), (SHUFPf32Xrr x, x, 0), (MOVDDUPf64Xrr x));
    def : Pat<(Vector<128, lane>.Type (splat_vector lane:$x)), repeated>;
    def : Pat<(Vector<256, lane>.Type (splat_vector lane:$x)), (HALF_F128_insert (COPY_TO_REGCLASS repeated, VR256), repeated)>;
  }
