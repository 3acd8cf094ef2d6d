// AVX-512's vectors of truth values.

// Between a mask and an integer whose low bits are its lanes. The other bits are garbage.
def mask_bits : TargetNode<AnyTypes<1>>;
def bits_mask : TargetNode<AnyTypes<1>>;
def lane_bits : SDNodeXForm<[{ bits_of_mask(n) }]>;
def any_mask : PatLeaf<(vimm)>;

multiclass MaskOperations<string suffix, RegisterClass VK, RegisterClass GR, X86Inst constant> {
  defvar integer = GR.RegTypes[0];
  defvar mov = "kmov" # suffix # "\t$src, $dst";
  def copy : X86Inst<(outs VK:$dst), (ins VK:$src), mov>;
  def insert : X86Inst<(outs VK:$dst), (ins GR:$src), mov>;
  def out : X86Inst<(outs GR:$dst), (ins VK:$src), mov>;
  let mayLoad = true in
    def load : X86Inst<(outs VK:$dst), (ins Address:$src), mov>;
  let mayStore = true in
    def store : X86Inst<(outs), (ins Address:$dst, VK:$src), mov>;
  def not : X86Inst<(outs VK:$dst), (ins VK:$x), "knot" # suffix # "\t$x, $dst">;
  def shift : X86Inst<(outs VK:$dst), (ins VK:$x, i32imm:$count), "kshiftr" # suffix # "\t$$$count, $x, $dst">;
  foreach op = ["and", "andn", "or", "xor", "xnor"] in
    def op : X86Inst<(outs VK:$dst), (ins VK:$x, VK:$y), "k" # op # suffix # "\t$y, $x, $dst">;
  let isReMaterializable = true in {
    def zeros : X86Inst<(outs VK:$dst), (ins), "kxor" # suffix # "\t%k0, %k0, $dst">;
    def ones : X86Inst<(outs VK:$dst), (ins), "kxnor" # suffix # "\t%k0, %k0, $dst">;
  }

  foreach type = VK.RegTypes in {
    defvar moveIn = !cast<X86Inst>(NAME # "insert");
    def : Pat<(integer (mask_bits type:$x)), (!cast<X86Inst>(NAME # "out") $x)>;
    def : Pat<(type (bits_mask integer:$x)), (moveIn $x)>;
    def : Pat<(type any_mask:$x), (moveIn (constant (lane_bits $x)))>;
    def : Pat<(type all_zeros), (!cast<X86Inst>(NAME # "zeros"))>;
    def : Pat<(type all_ones), (!cast<X86Inst>(NAME # "ones"))>;
    def : Pat<(not type:$x), (!cast<X86Inst>(NAME # "not") $x)>;
    def : Pat<(not (xor type:$x, type:$y)), (!cast<X86Inst>(NAME # "xnor") $x, $y)>;
    foreach op = [and, andn, or, xor] in
      def : Pat<(op type:$x, type:$y), (!cast<X86Inst>(NAME # op) $x, $y)>;
    foreach part = !filter(t, shortMasks # longMasks, !lt(t.Lanes, type.Lanes)) in {
      def : Pat<(part (extract_subvector type:$x, 0)), (COPY_TO_REGCLASS $x, RegistersOf<part>.Class)>;
      def : Pat<(part (extract_subvector type:$x, node:$first)),
                (COPY_TO_REGCLASS (!cast<X86Inst>(NAME # "shift") $x, $first), RegistersOf<part>.Class)>;
      if !eq(type.Lanes, !mul(part.Lanes, 2)) then
        def : Pat<(type (concat_vectors part:$x, (undef))), (COPY_TO_REGCLASS $x, VK)>;
    }
  }
}
let Predicates = [HasAVX512] in
  defm K16 : MaskOperations<"w", VK16, GR32, MOV32ri>;
let Predicates = [HasBW] in
  defm K64 : MaskOperations<"q", VK64, GR64, MOVABS>;

foreach pair = [[v8i1, v16i1], [v16i1, v32i1], [v32i1, v64i1]] in {
  defvar Half = RegistersOf<pair[0]>.Class;
  defvar suffix = ["bw", "wd", "dq"][!sub(!logtwo(pair[0].Lanes), 3)];
  let Predicates = [!if(!eq(pair[0], v8i1), HasAVX512, HasBW)] in
    def KUNPCK#suffix : X86Inst<(outs RegistersOf<pair[1]>.Class:$dst), (ins Half:$low, Half:$high), "kunpck" # suffix # "\t$low, $high, $dst",
                                [(set pair[1]:$dst, (concat_vectors pair[0]:$low, pair[0]:$high))]>;
}

def IntegerCondition : Printed<"print_integer_condition">;
def IntegerMaskCompare : Style { let Immediate = [IntegerCondition]; }
def FloatMaskCompare : Style { let Immediate = [FloatCondition]; }

foreach compare = [["share_bits", "SETNE"], ["share_none", "SETEQ"]] in
  def compare[0] : PatFrag<(ops node:$x, node:$y), (setcc (and node:$x, node:$y), 0, !cast<CondCode>(compare[1]))>;

foreach lane = integerLanes # floatLanes in
  foreach e = EvexEncodings<EvexFeature<lane>.Has>.All in {
    defvar type = Vector<e.Size, lane>.Type;
    defvar mask = !cast<ValueType>("v" # type.Lanes # "i1");
    defvar VR = SimdRegisters<e, type>.Class;
    defvar suffix = Lane<lane>.Suffix;
    defvar isInt = !eq(lane.Kind, "int");

    if isInt then {
      defm KCMP#lane#e.Tag : Forms<"pcmp${imm}" # suffix, setcc, e, mask, [type, type], IntegerMaskCompare>;
      defm KTEST#lane#e.Tag : Forms<"ptestm" # suffix, share_bits, e, mask, [type, type]>;
      defm KTESTN#lane#e.Tag : Forms<"ptestnm" # suffix, share_none, e, mask, [type, type]>;
      let Predicates = e.Needs in {
        def : Pat<(mask (setcc type:$x, 0, SETNE)), (Member<"KTEST" # lane, e, "rr">.Inst $x, $x)>;
        def : Pat<(mask (setcc type:$x, 0, SETEQ)), (Member<"KTESTN" # lane, e, "rr">.Inst $x, $x)>;
      }
      let Predicates = e.Needs # !if(!ge(lane.Bits, 32), [HasDQ], []<Predicate>) in {
        def SPREAD#lane#e.Tag : SimdInst<(outs VR:$dst), (ins RegistersOf<mask>.Class:$mask), "vpmovm2" # suffix # "\t$mask, $dst",
                                         [(set type:$dst, (sext mask:$mask))]>;
        def SIGNS#lane#e.Tag : SimdInst<(outs RegistersOf<mask>.Class:$dst), (ins VR:$x), "vpmov" # suffix # "2m\t$x, $dst",
                                        [(set mask:$dst, (setcc type:$x, 0, SETLT))]>;
      }
      if !ge(lane.Bits, 32) then
        let Predicates = e.Needs in
          def FILL#lane#e.Tag : SimdInst<(outs VR:$dst), (ins WriteMask:$mask), "vpternlog" # suffix # "\t$$255, $dst, $dst, $dst {$mask} {z}",
                                         [(set type:$dst, (sext mask:$mask))]>;
    } else {
      defm KCMP#lane#e.Tag : Forms<"cmp${imm}" # suffix, fsetcc, e, mask, [type, type], FloatMaskCompare>;
    }

    // A select, which the instruction that computes its `$x` may later absorb.
    defvar move = !if(isInt, "vmovdq" # !if(!lt(lane.Bits, 32), "u", "a") # lane.Bits, "vmova" # suffix);
    let Predicates = e.Needs, Blend = "BLENDMi" # lane.Bits # e.Tag # "rr", Selects = true in {
      def BLENDM#lane#e.Tag#rr : SimdInst<(outs VR:$dst), (ins WriteMask:$mask, VR:$x, VR:$y),
          !if(isInt, "vpblendm", "vblendm") # suffix # "\t$x, $y, $dst {$mask}",
          [(set type:$dst, (vselect mask:$mask, type:$x, type:$y))]>;
      def BLENDM#lane#e.Tag#rz : SimdInst<(outs VR:$dst), (ins WriteMask:$mask, VR:$x), move # "\t$x, $dst {$mask} {z}",
                                          [(set type:$dst, (vselect mask:$mask, type:$x, all_zeros))]>;
    }
  }
