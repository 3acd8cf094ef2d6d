// Loads, stores, constants, and moves of lanes and halves.

def is_aligned_load : UnaryFrag<load, [{ is_aligned(n) }]>;
def is_aligned_store : BinaryFrag<store, [{ is_aligned(n) }]>;
def all_ones : PatLeaf<(vimm), [{ n.splat_bits() == Some(n.ty().mask()) }]>;

// `families` do the same to integers, singles and doubles, if there are such.
multiclass LoadAndStore<string mnemonic, Encoding e, RegisterClass registers, list<string> families = []> {
  defvar asm = e.Prefix # mnemonic # "\t";
  let mayLoad = true in
    def rm : SimdInst<(outs registers:$dst), (ins Address:$p), asm # "$p, $dst">, Flexible<families, e.Tag # "rm">;
  let mayStore = true in
    def mr : SimdInst<(outs), (ins Address:$p, registers:$src), asm # "$src, $p">, Flexible<families, e.Tag # "mr">;
  let isReMaterializable = true in
    def rc : SimdInst<(outs registers:$dst), (ins plain:$constant), asm # "$constant(%rip), $dst">, Flexible<families, e.Tag # "rc">;
}
class Member<string family, Encoding e, string form> { X86Inst Inst = !cast<X86Inst>(family # e.Tag # form); }

foreach e = FloatEncodings<HasSSE2>.All in {
  defvar registers = !cast<RegisterClass>("VR" # e.Size);
  foreach families = [["MOVDQA", "MOVAPS", "MOVAPD"], ["MOVDQU", "MOVUPS", "MOVUPD"]] in
    foreach family = families in {
      defvar mnemonic = !tolower(family) # !if(!and(!eq(family, families[0]), !eq(e.Size, 512)), "64", "");
      defm family#e.Tag : LoadAndStore<mnemonic, e, registers, families>;
      if !eq(families[0], "MOVDQA") then
        def family#e.Tag#rr : SimdInst<(outs registers:$dst), (ins registers:$src), e.Prefix # mnemonic # "\t$src, $dst">,
                              Flexible<families, e.Tag # "rr">;
    }
  let Predicates = e.Needs in {
    foreach type = registers.RegTypes in {
      def : Pat<(type (is_aligned_load address:$p)), (Member<"MOVAPS", e, "rm">.Inst $p)>;
      def : Pat<(type (load address:$p)), (Member<"MOVUPS", e, "rm">.Inst $p)>;
      def : Pat<(is_aligned_store type:$x, address:$p), (Member<"MOVAPS", e, "mr">.Inst $p, $x)>;
      def : Pat<(store type:$x, address:$p), (Member<"MOVUPS", e, "mr">.Inst $p, $x)>;
    }
    foreach type = Vectors<e.Size>.Types in
      def : Pat<(type (vimm)), (Member<"MOVAPS", e, "rc">.Inst pooled)>;
  }
}

// These read their register, but the result does not depend on that. VEX clears whatever lies above it.
let isReMaterializable = true in {
  defvar zeros = ["ZERO_INTEGERS", "ZERO", "ZERO_DOUBLES"];
  foreach kind = 0...2 in
    foreach e = ScalarEncodings<HasSSE2>.All in
      def zeros[kind]#e.Tag : SimdInst<(outs VR128:$dst), (ins),
          e.Prefix # ["pxor", "xorps", "xorpd"][kind] # !if(e.IsLegacy, "\t", "\t$dst, ") # "$dst, $dst">, Flexible<zeros, e.Tag>;
  def ONES : SimdInst<(outs VR128:$dst), (ins), "pcmpeqd\t$dst, $dst">;
  def ONESX : SimdInst<(outs VR128:$dst), (ins), "vpcmpeqd\t$dst, $dst, $dst">;
  def ONESY : SimdInst<(outs VR256:$dst), (ins), "vpcmpeqd\t$dst, $dst, $dst">;
  def ONESZ : SimdInst<(outs VR512:$dst), (ins), "vpternlogd\t$$255, $dst, $dst, $dst">;
}
foreach e = FloatEncodings<HasSSE2>.All in
  foreach type = Vectors<e.Size>.Types in {
    let Predicates = e.Needs in
      def : Pat<(type all_zeros), (COPY_TO_REGCLASS (Member<"ZERO", !if(e.IsLegacy, e, Vex128), "">.Inst), RegistersOf<type>.Class)>;
    let Predicates = !if(!eq(e.Size, 256), [HasAVX2], e.Needs) in
      def : Pat<(type all_ones), (Member<"ONES", e, "">.Inst)>;
  }

foreach size = [128, 256, 512] in {
  defvar types = !cast<RegisterClass>("VR" # size).RegTypes;
  foreach to = types in
    foreach from = !filter(type, types, !ne(type, to)) in
      def : Pat<(to (bitconvert from:$x)), (COPY_TO_REGCLASS $x, RegistersOf<to>.Class)>;
}

// Scalars

// The same register as a float or as a vector, with garbage beyond the float.
def view : TargetNode<AnyTypes<1>>;
// The first lane, and zeros in the others.
def keep_first : TargetNode<OneType<1>>;

def float_bits : SDNodeXForm<[{ sign_extend(imm as u64, n.ty().bits()) }]>;
def fits_imm32 : PatLeaf<(fpimm), [{ n.ty() != Ty::F64 || i32::try_from(imm).is_ok() }]>;

foreach type = [f16, f32, f64] in {
  def : Pat<(v2i64 (view type:$x)), (COPY_TO_REGCLASS $x, VR128)>;
  def : Pat<(type (view v2i64:$x)), (COPY_TO_REGCLASS $x, RegistersOf<type>.Class)>;
}
foreach type = floatLanes in {
  def : Pat<(store (type fits_imm32:$x), address:$p), (!cast<X86Inst>("MOV" # type.Bits # "mi") $p, (float_bits $x))>;
}
foreach lane = [f16, f32, f64] in {
  defvar type = Vector<128, lane>.Type;
  def : Pat<(type (scalar_to_vector lane:$x)), (COPY_TO_REGCLASS $x, VR128)>;
  def : Pat<(lane (extractelt type:$x, 0)), (COPY_TO_REGCLASS $x, RegistersOf<lane>.Class)>;
}

foreach e = ScalarEncodings<HasSSE2>.All in
  let Predicates = e.Needs in {
    foreach lane = floatLanes in {
      defvar integer = Lane<lane>.Int;
      defvar floats = Vector<128, lane>.Type;
      defvar ints = Vector<128, integer>.Type;
      defvar FR = RegistersOf<lane>.Class;
      defvar GR = RegistersOf<integer>.Class;
      defvar mov = "mov" # Lane<integer>.Suffix;

      defm MOV#lane#e.Tag : LoadAndStore<"mov" # Lane<lane>.Scalar, e, FR>;
      defm MOV#integer#e.Tag : LoadAndStore<mov, e, VR128>;
      def MOV#integer#e.Tag#"in" : SimdInst<(outs VR128:$dst), (ins GR:$src), e.Prefix # mov # "\t$src, $dst">;
      def MOV#integer#e.Tag#out : SimdInst<(outs GR:$dst), (ins VR128:$src), e.Prefix # mov # "\t$src, $dst">;
      defvar loadFloat = Member<"MOV" # lane, e, "rm">.Inst;
      defvar loadInt = Member<"MOV" # integer, e, "rm">.Inst;
      defvar moveIn = Member<"MOV" # integer, e, "in">.Inst;
      defvar moveOut = Member<"MOV" # integer, e, "out">.Inst;

      def : Pat<(lane (load address:$p)), (loadFloat $p)>;
      def : Pat<(store lane:$x, address:$p), (Member<"MOV" # lane, e, "mr">.Inst $p, $x)>;
      def : Pat<(lane (fpimm)), (Member<"MOV" # lane, e, "rc">.Inst pooled)>;
      def : Pat<(lane positive_zero), (COPY_TO_REGCLASS (Member<"ZERO", e, "">.Inst), FR)>;
      def : Pat<(lane (bitconvert integer:$x)), (COPY_TO_REGCLASS (moveIn $x), FR)>;
      def : Pat<(integer (bitconvert lane:$x)), (moveOut (COPY_TO_REGCLASS $x, VR128))>;

      def : Pat<(ints (scalar_to_vector integer:$x)), (moveIn $x)>;
      def : Pat<(ints (scalar_to_vector (integer (load address:$p)))), (loadInt $p)>;
      def : Pat<(ints (keep_first (scalar_to_vector integer:$x))), (moveIn $x)>;
      def : Pat<(ints (keep_first (scalar_to_vector (integer (load address:$p))))), (loadInt $p)>;
      def : Pat<(floats (keep_first (scalar_to_vector (lane (load address:$p))))), (COPY_TO_REGCLASS (loadFloat $p), VR128)>;
      def : Pat<(integer (extractelt ints:$x, 0)), (moveOut $x)>;
      def : Pat<(store (integer (extractelt ints:$x, 0)), address:$p), (Member<"MOV" # integer, e, "mr">.Inst $p, $x)>;
    }
    // A half is loaded into the first word of whatever the register held.
    defvar insertHalf = e.Prefix # "pinsrw\t$$0, $p";
    defvar intoResult = !if(e.IsLegacy, ", $dst", ", $dst, $dst");
    let mayLoad = true in
      def MOVf16#e.Tag#rm : SimdInst<(outs FR32:$dst), (ins Address:$p), insertHalf # intoResult, [(set f16:$dst, (load address:$p))]>;
    let isReMaterializable = true in
      def MOVf16#e.Tag#rc : SimdInst<(outs FR32:$dst), (ins plain:$p), insertHalf # "(%rip)" # intoResult>;
    def : Pat<(f16 (fpimm)), (Member<"MOVf16", e, "rc">.Inst pooled)>;

    def MOVQ#e.Tag#rr : SimdInst<(outs VR128:$dst), (ins VR128:$src), e.Prefix # "movq\t$src, $dst">;
    foreach type = [v2i64, v2f64] in
      def : Pat<(type (keep_first type:$x)), (Member<"MOVQ", e, "rr">.Inst $x)>;
  }

// A lane as an integer. Bytes and words are extended with zeros.
def pextr : TargetNode<AnyTypes<1>>, WithIndex;
def pinsr : TargetNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>>, WithIndex;
def narrow_memory : ComplexPattern<i32, 4, "lane_in_memory">;

foreach lane = integerLanes in
  foreach e = ScalarEncodings<!if(!eq(lane, i16), HasSSE2, HasSSE41)>.All in {
    defvar type = Vector<128, lane>.Type;
    defvar holder = !if(!eq(lane, i64), i64, i32);
    defvar GR = RegistersOf<holder>.Class;
    defvar extract = e.Prefix # "pextr" # Lane<lane>.Suffix # "\t$$$index, $src, $dst";
    defvar insert = e.Prefix # "pinsr" # Lane<lane>.Suffix # "\t$$$index, $x, " # !if(e.IsLegacy, "$dst", "$lhs, $dst");
    defvar extracted = (holder (pextr type:$src, node:$index));
    let Predicates = e.Needs in {
      def PEXTR#lane#e.Tag#rr : SimdInst<(outs GR:$dst), (ins VR128:$src, i32imm:$index), extract, [(set holder:$dst, extracted)]>;
      let Constraints = !if(e.IsLegacy, "$dst = $lhs", "") in {
        def PINSR#lane#e.Tag#rr : SimdInst<(outs VR128:$dst), (ins VR128:$lhs, GR:$x, i32imm:$index), insert,
                                           [(set type:$dst, (pinsr type:$lhs, holder:$x, node:$index))]>;
        let mayLoad = true in
          def PINSR#lane#e.Tag#rm : SimdInst<(outs VR128:$dst), (ins VR128:$lhs, Address:$x, i32imm:$index), insert,
              [(set type:$dst, (pinsr type:$lhs, !if(!eq(lane, i64), memory_i64, narrow_memory):$x, node:$index))]>;
      }
    }
    let Predicates = e.Needs # [HasSSE41], mayStore = true in
      def PEXTR#lane#e.Tag#mr : SimdInst<(outs), (ins Address:$dst, VR128:$src, i32imm:$index), extract,
          !if(!eq(lane, holder), [(store extracted, address:$dst)],
              [(store (lane (trunc extracted)), address:$dst),
               (!cast<PatFrags>("truncstorei" # lane.Bits) extracted, address:$dst)])>;
  }

foreach lane = [i8, i16] in
  foreach e = ScalarEncodings<HasSSE41>.All in
    let Predicates = e.Needs in
      def : Pat<(store (lane (trunc (i32 (extractelt v4i32:$x, 0)))), address:$p), (Member<"PEXTR" # lane, e, "mr">.Inst $p, $x, 0)>;

// Halves and quarters

multiclass Parts<string kind, int whole, int part, Predicate feature> {
  defvar Whole = !cast<RegisterClass>("VR" # whole);
  defvar Part = !cast<RegisterClass>("VR" # part);
  defvar extraction = "vextract" # kind # "\t$$$index, $src, $dst";
  defvar insertion = "vinsert" # kind # "\t$$1, $high, $low, $dst";
  def extract : SimdInst<(outs Part:$dst), (ins Whole:$src, i32imm:$index), extraction>;
  let mayStore = true in
    def store : SimdInst<(outs), (ins Address:$dst, Whole:$src, i32imm:$index), extraction>;
  def insert : SimdInst<(outs Whole:$dst), (ins Whole:$low, Part:$high), insertion>;
  let mayLoad = true in
    def load : SimdInst<(outs Whole:$dst), (ins Whole:$low, Address:$high), insertion>;

  foreach lane = !if(!eq(!substr(kind, 0, 1), "i"), integerLanes, [f16, f32, f64] # !if(!eq(whole, 256), integerLanes, []<ValueType>)) in {
    defvar long = Vector<whole, lane>.Type;
    defvar short = Vector<part, lane>.Type;
    let Predicates = !if(!and(!eq(kind, "f128"), !eq(lane.Kind, "int")), [NoAVX2], [feature]) in {
      foreach index = !range(1, !div(whole, part)) in {
        defvar extracted = (short (extract_subvector long:$x, !mul(index, short.Lanes)));
        def : Pat<extracted, (!cast<X86Inst>(NAME # "extract") $x, index)>;
        def : Pat<(store extracted, address:$p), (!cast<X86Inst>(NAME # "store") $p, $x, index)>;
      }
      if !eq(whole, !mul(part, 2)) then {
        def : Pat<(long (concat_vectors short:$low, short:$high)),
                  (!cast<X86Inst>(NAME # "insert") (COPY_TO_REGCLASS $low, Whole), $high)>;
        def : Pat<(long (concat_vectors short:$low, InMemory<short>.Pattern:$high)),
                  (!cast<X86Inst>(NAME # "load") (COPY_TO_REGCLASS $low, Whole), $high)>;
      }
    }
  }
}
defm HALF_F128_ : Parts<"f128", 256, 128, HasAVX>;
defm HALF_I128_ : Parts<"i128", 256, 128, HasAVX2>;
defm HALF_F256_ : Parts<"f64x4", 512, 256, HasAVX512>;
defm HALF_I256_ : Parts<"i64x4", 512, 256, HasAVX512>;
defm QUARTER_F_ : Parts<"f32x4", 512, 128, HasAVX512>;
defm QUARTER_I_ : Parts<"i32x4", 512, 128, HasAVX512>;

foreach lane = integerLanes # [f16, f32, f64] in {
  foreach sizes = [[256, 128], [512, 256], [512, 128]] in {
    defvar short = Vector<sizes[1], lane>.Type;
    def : Pat<(short (extract_subvector Vector<sizes[0], lane>.Type:$x, 0)), (COPY_TO_REGCLASS $x, RegistersOf<short>.Class)>;
  }
  foreach size = [128, 256] in {
    defvar short = Vector<size, lane>.Type;
    defvar long = Vector<!mul(size, 2), lane>.Type;
    defvar move = !if(!eq(size, 128), MOVAPSXrr, MOVAPSYrr);
    defvar Long = RegistersOf<long>.Class;
    def : Pat<(long (concat_vectors short:$x, (undef))), (COPY_TO_REGCLASS $x, Long)>;
    def : Pat<(long (concat_vectors short:$x, all_zeros)), (COPY_TO_REGCLASS (move $x), Long)>;
  }
}

// Broadcasts

// The first lane of a 128-bit vector, in every lane.
def broadcast_first : TargetNode<AnyTypes<1>>;

foreach lane = integerLanes # floatLanes in
  foreach e = IntegerEncodings<HasSSE2, lane>.All in
    if !not(e.IsLegacy) then {
      defvar type = Vector<e.Size, lane>.Type;
      defvar To = !cast<RegisterOperand>("ToVR" # e.Size);
      defvar isFloat = !eq(lane.Kind, "float");
      defvar asm = !cond(!eq(type, v2f64) : "vmovddup", isFloat : "vbroadcast" # Lane<lane>.Scalar,
                         true : "vpbroadcast" # Lane<lane>.Suffix) # "\t$src, $dst";
      let Blend = "BLENDMi" # lane.Bits # e.Tag # "rr" in {
        let Predicates = e.Needs in
          def BROADCAST#lane#e.Tag#rr : SimdInst<(outs To:$dst), (ins VR128:$src), asm,
                                                 [(set type:$dst, (broadcast_first Vector<128, lane>.Type:$src))]>;
        let Predicates = !if(!and(isFloat, !lt(e.Size, 512)), [HasAVX], e.Needs), mayLoad = true in
          def BROADCAST#lane#e.Tag#rm : SimdInst<(outs To:$dst), (ins Address:$src), asm,
                                                 [(set type:$dst, (splat_vector (lane (load address:$src))))]>;
        if !not(isFloat) then
          let Predicates = e.EvexNeeds # [EvexFeature<lane>.Has] in
            def BROADCAST#lane#e.Tag#"in" : SimdInst<(outs To:$dst), (ins !if(!eq(lane, i64), GR64, GR32):$src), asm>;
      }
      // Whether a load will fold is not known before selection, so a splat stays one until then.
      defvar fromVector = Member<"BROADCAST" # lane, e, "rr">.Inst;
      if isFloat then {
        let Predicates = e.Needs # [HasAVX2] in
          def : Pat<(type (splat_vector lane:$x)), (fromVector (COPY_TO_REGCLASS $x, VR128))>;
      } else {
        defvar moveIn = !if(!eq(lane, i64), MOVi64Xin, MOVi32Xin);
        defvar holder = (COPY_TO_REGCLASS $x, !if(!eq(lane, i64), GR64, GR32));
        let Predicates = e.EvexNeeds # [EvexFeature<lane>.Has] in
          def : Pat<(type (splat_vector lane:$x)), (Member<"BROADCAST" # lane, e, "in">.Inst holder)>;
        if !lt(e.Size, 512) then
          let Predicates = e.Needs in
            def : Pat<(type (splat_vector lane:$x)), (fromVector (moveIn holder))>;
      }
    }
