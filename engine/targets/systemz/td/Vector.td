// The vector facility of z13, and its two enhancements.

class Lanes<ValueType type, string letter, Class scalar> {
  ValueType VT = type;
  string Letter = letter;
  Class Scalar = scalar;
  int Bits = type.Bits;
}
def Bytes : Lanes<v16i8, "b", GR32>;
def Halfwords : Lanes<v8i16, "h", GR32>;
def Words : Lanes<v4i32, "f", GR32>;
def Doublewords : Lanes<v2i64, "g", GR64>;
def Shorts : Lanes<v4f32, "f", FP32>;
def Longs : Lanes<v2f64, "g", FP64>;
defvar intLanes = [Bytes, Halfwords, Words, Doublewords];

class Vector1<string mnemonic, list<dag> pattern = [], string more = "">
    : I<(outs VR128:$d), (ins VR128:$a), mnemonic # "\t$d, $a" # more, pattern>;
class Vector2<string mnemonic, list<dag> pattern = [], string more = "">
    : I<(outs VR128:$d), (ins VR128:$a, VR128:$b), mnemonic # "\t$d, $a, $b" # more, pattern>;
class Vector3<string mnemonic, list<dag> pattern = []>
    : I<(outs VR128:$d), (ins VR128:$a, VR128:$b, VR128:$c), mnemonic # "\t$d, $a, $b, $c", pattern>;
class Lanewise1<string mnemonic, ValueType type, SDPatternOperator operation, string more = "">
    : Vector1<mnemonic, [(type (operation type:$a))], more>;
class Lanewise2<string mnemonic, ValueType type, SDPatternOperator operation, string more = "">
    : Vector2<mnemonic, [(type (operation type:$a, type:$b))], more>;

// What `vector.rs` makes of shuffles and extensions. The first three work on elements of so many bytes.
def SDTPermute : SDTypeProfile<1, 2, [SDTCisVT<0, v16i8>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
let Immediate = IndexPayload in
  foreach name = ["merge_high", "merge_low", "pack", "shift_double", "permute_doublewords"] in
    def !strconcat(name, "") : TargetNode<SDTPermute>;
def permute : TargetNode<SDTypeProfile<1, 3, [SDTCisVT<0, v16i8>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
let Immediate = IndexPayload in
  def replicate : TargetNode<SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisSameAs<0, 1>]>>;
def SDTWiden : SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisVec<1>]>;
// Extend the first or the last half of the lanes. The float one takes the even lanes, and its inverse writes them.
foreach name = ["unpack_high", "unpack_low", "unpack_logical_high", "unpack_logical_low", "lengthen", "shorten"] in
  def !strconcat(name, "") : TargetNode<SDTWiden>;
// Adds up the narrower lanes within each lane of the result.
def sum_across : TargetNode<SDTWiden>;
def join_doublewords : TargetNode<SDTypeProfile<1, 2, [SDTCisVT<0, v2i64>, SDTCisVT<1, i64>, SDTCisVT<2, i64>]>>;

// A hint of the alignment, and an address.
def hinted : ComplexPattern<i64, 4, "select::hinted_address", 0>;
def hint : Printed<"print::alignment">;
let mayLoad = true in
  defm VL : Access<"vl", Indexed12, (outs VR128:$d), (ins hint:$h), "$d, $p$h">;
let mayStore = true in
  defm VST : Access<"vst", Indexed12, (outs), (ins VR128:$a, hint:$h), "$a, $p$h">;

// Constants. `constant.rs` finds the operands.
class Generated<string test> : PatLeaf<(vimm), "constant::" # test # ".is_some()">;
class OperandOf<string test, string member = ""> : SDNodeXForm<"constant::" # test # ".unwrap_or_default()" # member>;
let isReMaterializable = true in {
  def VGBM : I<(outs VR128:$d), (ins plain:$n), "vgbm\t$d, $n">;
  foreach s = intLanes in {
    def VREPI#!toupper(s.Letter) : I<(outs VR128:$d), (ins plain:$n), "vrepi" # s.Letter # "\t$d, $n">;
    def VGM#!toupper(s.Letter) : I<(outs VR128:$d), (ins plain:$from, plain:$to), "vgm" # s.Letter # "\t$d, $from, $to">;
  }
}
foreach type = vectorTypes in {
  def : Pat<(type (load hinted:$p)), (VL $p)>;
  def : Pat<(store type:$a, hinted:$p), (VST $a, $p)>;
  foreach other = !listremove(vectorTypes, [type]) in
    def : Pat<(type (bitconvert other:$a)), (COPY_TO_REGCLASS $a, VR128)>;

  def : Pat<(type vimm), (VL 8, (LARL pooled), 0, 0)>;
  let AddedComplexity = 2 in
    def : Pat<(type Generated<"byte_mask(n)">:$n), (VGBM (OperandOf<"byte_mask(n)"> $n))>;
  foreach s = intLanes in {
    defvar small = "replicated(n, " # s.Bits # ")";
    defvar range = "bit_range(n, " # s.Bits # ")";
    let AddedComplexity = 1 in
      def : Pat<(type Generated<small>:$n), (Named<"vrepi" # s.Letter>.Op (OperandOf<small> $n))>;
    def : Pat<(type Generated<range>:$n), (Named<"vgm" # s.Letter>.Op (OperandOf<range, ".0"> $n), (OperandOf<range, ".1"> $n))>;
  }
}

// Logic

class OnAllLanes<string mnemonic, SDPatternOperator operation>
    : Vector2<mnemonic, !foreach(s, intLanes, (s.VT (operation s.VT:$a, s.VT:$b)))>;
class Inverted<SDNode logic> : PatFrag<(ops node:$a, node:$b), (not (logic node:$a, node:$b))>;
def VN : OnAllLanes<"vn", and>;
def VO : OnAllLanes<"vo", or>;
def VX : OnAllLanes<"vx", xor>;
def VNC : OnAllLanes<"vnc", OfInverse<and>>;
def VNO : OnAllLanes<"vno", Inverted<or>>;
let Predicates = [HasVector1] in {
  def VOC : OnAllLanes<"voc", OfInverse<or>>;
  def VNN : OnAllLanes<"vnn", Inverted<and>>;
  def VNX : OnAllLanes<"vnx", Inverted<xor>>;
}
def VSEL : Vector3<"vsel", !foreach(s, intLanes, (s.VT (or (and s.VT:$a, s.VT:$c), (and s.VT:$b, (not s.VT:$c)))))>;
foreach s = intLanes # [Shorts, Longs] in {
  defvar mask = !cast<ValueType>("v" # s.VT.Lanes # "i" # s.Bits);
  def : Pat<(vselect mask:$c, s.VT:$a, s.VT:$b), (VSEL $a, $b, $c)>;
  def : Pat<(vselect (not mask:$c), s.VT:$a, s.VT:$b), (VSEL $b, $a, $c)>;
}

// Integers

// The same amount in all lanes.
def common_amount : ComplexPattern<?, 2, "select::common_amount">;
foreach s = intLanes in {
  defvar type = s.VT;
  defvar l = s.Letter;
  defvar isNarrow = !ne(s, Doublewords);
  def : Pat<(not type:$a), (VNO $a, $a)>;
  foreach row = [["va", "add"], ["vs", "sub"], ["vmn", "smin"], ["vmx", "smax"], ["vmnl", "umin"], ["vmxl", "umax"],
                 ["vavg", "avgceils"], ["vavgl", "avgceilu"]]
                # !if(isNarrow, [["vmh", "mulhs"], ["vmlh", "mulhu"]], []<list<string>>) in
    def !toupper(row[0])#_#s : Lanewise2<row[0] # l, type, !cast<SDNode>(row[1])>;
  if isNarrow then {
    defvar letters = !if(!eq(s, Halfwords), "hw", l);
    def VML_#s : Lanewise2<"vml" # letters, type, mul>;
    def VMAL_#s : Vector3<"vmal" # letters, [(add (mul type:$a, type:$b), type:$c)]>;
  }
  def VLC_#s : Lanewise1<"vlc" # l, type, ineg>;
  def VLP_#s : Lanewise1<"vlp" # l, type, abs>;
  def VCLZ_#s : Vector1<"vclz" # l, [(type (ctlz type:$a)), (type (ctlz_zero_undef type:$a))]>;
  def VCTZ_#s : Vector1<"vctz" # l, [(type (cttz type:$a)), (type (cttz_zero_undef type:$a))]>;
  let Predicates = [HasVector1], AddedComplexity = 1 in
    def VPOPCT_#s : Lanewise1<"vpopct" # l, type, ctpop>;

  foreach row = [["vesl", "shl"], ["vesrl", "srl"], ["vesra", "sra"], ["verll", "rotl"]] in {
    defvar operation = !cast<SDNode>(row[1]);
    def !toupper(row[0])#V_#s : Lanewise2<row[0] # "v" # l, type, operation>;
    def !toupper(row[0])#_#s : ThreeAddress<row[0] # l, VR128, Amount, [(operation type:$a, (type common_amount:$b))]>;
  }

  foreach row = [["vceq", "EQ"], ["vch", "GT"], ["vchl", "UGT"]] in
    def !toupper(row[0])#_#s : Vector2<row[0] # l, [(type (setcc type:$a, type:$b, !cast<CondCode>("SET" # row[1])))]>;
  def : Pat<(type (setcc type:$a, type:$b, SETLT)), (!cast<Instruction>("VCH_" # s) $b, $a)>;
  def : Pat<(type (setcc type:$a, type:$b, SETULT)), (!cast<Instruction>("VCHL_" # s) $b, $a)>;

  defvar size = !div(s.Bits, 8);
  def VMRH#!toupper(l) : Vector2<"vmrh" # l, [(merge_high v16i8:$a, v16i8:$b, size)]>;
  def VMRL#!toupper(l) : Vector2<"vmrl" # l, [(merge_low v16i8:$a, v16i8:$b, size)]>;
  if !ne(s, Bytes) then
    def VPK_#s : Vector2<"vpk" # l, [(pack v16i8:$a, v16i8:$b, size)]>;
  if isNarrow then {
    defvar wide = !cast<ValueType>("v" # !div(type.Lanes, 2) # "i" # !mul(s.Bits, 2));
    foreach row = [["vuph", "high"], ["vupl", "low"], ["vuplh", "logical_high"], ["vupll", "logical_low"]] in
      def !toupper(row[0])#_#s : Vector1<row[0] # !if(!and(!eq(row[0], "vupl"), !eq(s, Halfwords)), "hw", l),
                                         [(wide (!cast<SDNode>("unpack_" # row[1]) type:$a))]>;
  }
}
def VPOPCT : Lanewise1<"vpopct", v16i8, ctpop, ", 0">;
def VSUMB : Vector2<"vsumb">;
def VSUMGF : Vector2<"vsumgf">;
def : Pat<(v4i32 (sum_across v16i8:$a)), (VSUMB $a, (VGBM 0))>;
def : Pat<(v2i64 (sum_across v4i32:$a)), (VSUMGF $a, (VGBM 0))>;

def VPERM : Vector3<"vperm", [(permute v16i8:$a, v16i8:$b, v16i8:$c)]>;
foreach row = [["vsldb", "shift_double"], ["vpdi", "permute_doublewords"]] in
  def !toupper(row[0]) : I<(outs VR128:$d), (ins AnyVR:$a, AnyVR:$b, plain:$n), row[0] # "\t$d, $a, $b, $n">;
def : Pat<(shift_double v16i8:$a, v16i8:$b, node:$n), (VSLDB $a, $b, $n)>;
def : Pat<(permute_doublewords v16i8:$a, v16i8:$b, node:$n), (VPDI $a, $b, $n)>;

// Single lanes. The number of one is written like a shift's amount.

def VLVGP : I<(outs VR128:$d), (ins GR64:$a, GR64:$b), "vlvgp\t$d, $a, $b", [(join_doublewords GR64:$a, GR64:$b)]>;
def lane_number : ComplexPattern<i64, 2, "select::lane_number", 0>;
foreach s = intLanes in {
  defvar l = s.Letter;
  defvar E = !toupper(l);
  def VREP#E : I<(outs VR128:$d), (ins AnyVR:$a, plain:$i), "vrep" # l # "\t$d, $a, $i">;
  def VLGV#E : I<(outs s.Scalar:$d), (ins AnyVR:$a, Amount:$i), "vlgv" # l # "\t$d, $a, $i">;
  let Constraints = "$d = $old" in {
    def VLVG#E : I<(outs VR128:$d), (ins VR128:$old, s.Scalar:$a, Amount:$i), "vlvg" # l # "\t$d, $a, $i">;
    def VLEI#E : I<(outs VR128:$d), (ins VR128:$old, plain:$n, plain:$i), "vlei" # l # "\t$d, $n, $i">;
    let mayLoad = true in
      defm VLE#E : Access<"vle" # l, Indexed12, (outs VR128:$d), (ins VR128:$old, plain:$i), "$d, $p, $i">;
  }
  let mayLoad = true in {
    defm VLREP#E : Access<"vlrep" # l, Indexed12, (outs VR128:$d), (ins), "$d, $p">;
    defm VLLEZ#E : Access<"vllez" # l, Indexed12, (outs VR128:$d), (ins), "$d, $p">;
  }
  let mayStore = true in
    defm VSTE#E : Access<"vste" # l, Indexed12, (outs), (ins VR128:$a, plain:$i), "$a, $p, $i">;
}
// Where the cleared upper half counts, the result must be moved and spilled as a whole.
def VLGVF64 : I<(outs GR64:$d), (ins AnyVR:$a, Amount:$i), "vlgvf\t$d, $a, $i">;

foreach s = intLanes # [Shorts, Longs] in {
  defvar type = s.VT;
  defvar scalar = s.Scalar.VT;
  defvar l = s.Letter;
  defvar isLane = "n.memory().ty.size() == " # s.Bits;
  defvar loaded = (scalar (UnaryFrag<ld, isLane> Indexed12.Match:$p));
  defvar Replicate = Named<"vrep" # l>.Op;
  defvar Insert = Named<"vlvg" # l>.Op;
  defvar Extract = Named<"vlgv" # l>.Op;
  // The last lane of the left half.
  defvar middle = !sub(!div(type.Lanes, 2), 1);

  def : Pat<(replicate type:$a, node:$i), (Replicate $a, $i)>;
  def : Pat<(type (splat_vector loaded)), (Named<"vlrep" # l>.Op $p)>;
  def : Pat<(type (scalar_to_vector loaded)), (Named<"vlrep" # l>.Op $p)>;
  def : Pat<(type (splat_vector (scalar (extractelt type:$a, node:$i)))), (Replicate $a, $i)>;
  def : Pat<(insertelt type:$old, loaded, node:$i), (Named<"vle" # l>.Op $old, $i, $p)>;
  def : Pat<(type (insertelt (undef), loaded, node:$i)), (Named<"vlrep" # l>.Op $p)>;
  def : Pat<(type (insertelt all_zeros, loaded, middle)), (Named<"vllez" # l>.Op $p)>;
  def : Pat<(BinaryFrag<st, isLane> (scalar (extractelt type:$a, node:$i)), Indexed12.Match:$p), (Named<"vste" # l>.Op $a, $i, $p)>;

  if !eq(type.Kind, "int") then {
    defvar wide = (COPY_TO_REGCLASS $a, GR64);
    def : Pat<(scalar (extractelt type:$a, node:$i)), (Extract $a, 0, $i)>;
    def : Pat<(scalar (extract_at type:$a, lane_number:$i)), (Extract $a, $i)>;
    def : Pat<(insertelt type:$old, scalar:$a, node:$i), (Insert $old, $a, 0, $i)>;
    def : Pat<(insert_at type:$old, scalar:$a, lane_number:$i), (Insert $old, $a, $i)>;
    def : Pat<(insertelt type:$old, Signed<scalar, 16>:$n, node:$i), (Named<"vlei" # l>.Op $old, $n, $i)>;
    def : Pat<(type (scalar_to_vector scalar:$a)), (Insert (IMPLICIT_DEF VR128), $a, 0, 0)>;
    def : Pat<(type (splat_vector scalar:$a)), !if(!eq(s, Doublewords), (VLVGP $a, $a), (Replicate (VLVGP wide, wide), middle))>;
    // The instruction clears the rest of the register.
    if !lt(s.Bits, 32) then
      def : Pat<(and (i32 (extractelt type:$a, node:$i)), !sub(!shl(1, s.Bits), 1)), (Extract $a, 0, $i)> { let AddedComplexity = 10; }
    if !eq(s.Bits, 32) then
      def : Pat<(i64 (zext (i32 (extractelt type:$a, node:$i)))), (VLGVF64 $a, 0, $i)>;
  } else {
    def : Pat<(scalar (extractelt type:$a, 0)), (COPY_TO_REGCLASS $a, s.Scalar)>;
    def : Pat<(scalar (extractelt type:$a, node:$i)), (COPY_TO_REGCLASS (Replicate $a, $i), s.Scalar)>;
    def : Pat<(type (scalar_to_vector scalar:$a)), (COPY_TO_REGCLASS $a, VR128)>;
    def : Pat<(type (splat_vector scalar:$a)), (Replicate $a, 0)>;
  }
}
def : Pat<(insertelt v4f32:$old, f32:$a, node:$i), (VLVGF $old, (VLGVF $a, 0, 0), 0, $i)>;
def : Pat<(insertelt v2f64:$old, f64:$a, 0), (VPDI $a, $old, 1)>;
def : Pat<(insertelt v2f64:$old, f64:$a, 1), (VPDI $old, $a, 0)>;
let Predicates = [HasVector] in {
  def : Pat<(i32 (bitconvert f32:$a)), (VLGVF $a, 0, 0)>;
  def : Pat<(f32 (bitconvert i32:$a)), (COPY_TO_REGCLASS (VLVGF (IMPLICIT_DEF VR128), $a, 0, 0), FP32)>;
}

// Floats

def VLDEB : Vector1<"vldeb", [(v2f64 (lengthen v4f32:$a))]>;
def VLEDB : Vector1<"vledb", [(v4f32 (shorten v2f64:$a))], ", 0, 0">;
foreach s = [Shorts, Longs] in {
  defvar type = s.VT;
  defvar ints = !if(!eq(s, Shorts), v4i32, v2i64);
  defvar b = !if(!eq(s, Shorts), "sb", "db");
  let Predicates = !if(!eq(s, Shorts), [HasVector1], []<Predicate>) in {
    foreach row = [["vfa", "fadd"], ["vfs", "fsub"], ["vfm", "fmul"], ["vfd", "fdiv"]] in
      def !toupper(row[0])#_#s : Lanewise2<row[0] # b, type, !cast<SDNode>(row[1])>;
    foreach row = [["vfsq", "fsqrt"], ["vflc", "fneg"], ["vflp", "fabs"]] in
      def !toupper(row[0])#_#s : Lanewise1<row[0] # b, type, !cast<SDNode>(row[1])>;
    def VFLN_#s : Lanewise1<"vfln" # b, type, Then<fabs, fneg>>;
    def VFMA_#s : Vector3<"vfma" # b, [(fma type:$a, type:$b, type:$c)]>;
    def VFMS_#s : Vector3<"vfms" # b, [(fmsub type:$a, type:$b, type:$c)]>;
    def VFI_#s : Lanewise1<"vfi" # b, type, frint, ", 0, 0">;
    foreach rounding = roundings in
      def VFI_#s#rounding.Mode : Lanewise1<"vfi" # b, type, rounding.Operation, ", 4, " # rounding.Mode>;
    foreach row = [["vfce", "EQ"], ["vfch", "GT"], ["vfche", "GE"]] in
      def !toupper(row[0])#_#s : Vector2<row[0] # b, [(ints (fsetcc type:$a, type:$b, !cast<CondCode>("SETFO" # row[1])))]>;
    def : Pat<(ints (fsetcc type:$a, type:$b, SETFOLT)), (!cast<Instruction>("VFCH_" # s) $b, $a)>;
    def : Pat<(ints (fsetcc type:$a, type:$b, SETFOLE)), (!cast<Instruction>("VFCHE_" # s) $b, $a)>;
  }
  let Predicates = [HasVector1] in {
    def VFNMA_#s : Vector3<"vfnma" # b, [(fneg (fma type:$a, type:$b, type:$c))]>;
    def VFNMS_#s : Vector3<"vfnms" # b, [(fneg (fmsub type:$a, type:$b, type:$c))]>;
    foreach which = ["min", "max"] in
      foreach row = [["num", "4"], ["imum", "1"]] in {
        defvar operation = !cast<SDNode>("f" # which # row[0]);
        defvar name = !toupper(which # row[0]) # "_" # s;
        def "VF"#name : Lanewise2<"vf" # which # b, type, operation, ", " # row[1]>;
        def "WF"#name : I<(outs s.Scalar:$d), (ins s.Scalar:$a, s.Scalar:$b), "wf" # which # b # "\t$d, $a, $b, " # row[1],
                          [(operation s.Scalar:$a, s.Scalar:$b)]>;
      }
  }
  let Predicates = !if(!eq(s, Shorts), [HasVector2], []<Predicate>) in {
    defvar f = !if(!eq(s, Shorts), "e", "d");
    def FROM_SIGNED_#s : Vector1<"vc" # f # s.Letter # "b", [(type (sint_to_fp ints:$a))], ", 0, 0">;
    def FROM_UNSIGNED_#s : Vector1<"vc" # f # "l" # s.Letter # "b", [(type (uint_to_fp ints:$a))], ", 0, 0">;
    def TO_SIGNED_#s : Vector1<"vc" # s.Letter # f # "b", [(ints (fp_to_sint type:$a))], ", 0, 5">;
    def TO_UNSIGNED_#s : Vector1<"vcl" # s.Letter # f # "b", [(ints (fp_to_uint type:$a))], ", 0, 5">;
  }
}
