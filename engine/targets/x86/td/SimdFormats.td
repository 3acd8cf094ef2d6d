// One SIMD operation is a family of instructions: in each encoding, with its last source in a register, in memory,
// or broadcast from memory.

class Encoding<string tag, int size, list<Predicate> needs> {
  string Tag = tag;
  int Size = size;
  list<Predicate> Needs = needs;
  // SSE's own, where the result replaces the first source.
  bit IsLegacy = !empty(tag);
  string Prefix = !if(IsLegacy, "", "v");
  // A 512-bit instruction on narrower vectors. It would read too much from memory.
  bit IsOversized = !eq(!size(tag), 2);
  // What masks and broadcasts need besides.
  list<Predicate> EvexNeeds = !if(!or(IsOversized, !eq(size, 512)), needs, needs # [HasVL]);
}

class Legacy<Predicate feature> : Encoding<"", 128, [feature, NoAVX]>;
def Vex128 : Encoding<"X", 128, [HasAVX]>;

// Integer operations that SSE has from `feature` on.
class IntegerEncodings<Predicate feature, ValueType lane> {
  list<Encoding> All = [Legacy<feature>, Vex128, Encoding<"Y", 256, [HasAVX2]>,
                        Encoding<"Z", 512, [!if(!lt(lane.Bits, 32), HasBW, HasAVX512)]>];
}
class FloatEncodings<Predicate feature> {
  list<Encoding> All = [Legacy<feature>, Vex128, Encoding<"Y", 256, [HasAVX]>, Encoding<"Z", 512, [HasAVX512]>];
}
// Operations that came with AVX or later.
class VexEncodings<Predicate feature> {
  list<Encoding> All = [Encoding<"X", 128, [feature]>, Encoding<"Y", 256, [feature]>, Encoding<"Z", 512, [HasAVX512]>];
}
class EvexEncodings<Predicate feature> {
  list<Encoding> Exact = [Encoding<"X", 128, [feature, HasVL]>, Encoding<"Y", 256, [feature, HasVL]>, Encoding<"Z", 512, [feature]>];
  list<Encoding> All = Exact # [Encoding<"XZ", 128, [feature, NoVL]>, Encoding<"YZ", 256, [feature, NoVL]>];
}
class EvexFeature<ValueType lane> { Predicate Has = !if(!lt(lane.Bits, 32), HasBW, HasAVX512); }
class UpTo<int size, list<Encoding> all> { list<Encoding> All = !filter(e, all, !le(e.Size, size)); }
class From<int size, list<Encoding> all> { list<Encoding> All = !filter(e, all, !ge(e.Size, size)); }
class ScalarEncodings<Predicate feature> { list<Encoding> All = [Legacy<feature>, Vex128]; }

class Lane<ValueType lane> {
  string Suffix = !cond(!eq(lane, i8) : "b", !eq(lane, i16) : "w", !eq(lane, i32) : "d", !eq(lane, i64) : "q",
                        !eq(lane, f32) : "ps", !eq(lane, f64) : "pd");
  // Of an operation on one float.
  string Scalar = !if(!eq(lane, f32), "ss", "sd");
  ValueType Int = !cast<ValueType>("i" # lane.Bits);
}
defvar integerLanes = [i8, i16, i32, i64];
defvar floatLanes = [f32, f64];
defvar vectorTypes = Vectors<128>.Types # Vectors<256>.Types # Vectors<512>.Types;

// A load that the instruction can do itself, or a constant in the pool.
foreach type = vectorTypes # integerLanes # floatLanes in
  def memory_#type : ComplexPattern<type, 4, "memory">;
foreach type = Vectors<128>.Types in
  def aligned_memory_#type : ComplexPattern<type, 4, "aligned_memory">;
// The same, for one value in every lane.
foreach type = !filter(t, vectorTypes, !ge(t.Bits, 32)) in
  def broadcast_#type : ComplexPattern<type, 4, "broadcast", 13>;
class InMemory<ValueType type, bit isLegacy = false> {
  ComplexPattern Pattern = !cast<ComplexPattern>(!if(!and(isLegacy, !gt(type.Lanes, 0)), "aligned_memory_", "memory_") # type);
}

class SimdRegisters<Encoding e, ValueType type> {
  defvar own = RegistersOf<type>.Class;
  RegisterClass Class = !if(!and(e.IsOversized, !gt(type.Bits, 1), !lt(own.Bytes, 64)), !cast<RegisterClass>(own # "Z"), own);
}

// It prints the mask that the instruction may be given after selection.
foreach registers = [FR32, FR64, VR128, VR256, VR512, VR128Z, VR256Z, VK16, VK64, GR32, GR64] in
  def To#registers : RegisterOperand<registers, "print_destination">;

class EndsIn<string stem, list<string> endings> {
  bit Holds = !not(!empty(!filter(ending, endings, !ge(!find(stem, ending # "\t"), 0))));
}

class SimdInst<dag results, dag inputs, string asm, list<dag> pattern = []> : X86Inst<results, inputs, asm, pattern> {
  // The blend that a mask on this instruction can stand in for.
  string Blend = "";
  // It is such a blend: a mask, the value where that holds, and the other value unless it is zero.
  bit Selects = false;
  // It compares into a mask, which another mask can limit.
  bit GivesMask = false;

  // The kind of lanes that its mnemonic names.
  defvar mnemonic = !substr(asm, 0, !find(asm, "\t")) # "\t";
  defvar stem = !if(!eq(!substr(asm, 0, 1), "v"), !substr(mnemonic, 1), mnemonic);
  defvar isPacked = !and(!eq(!substr(stem, 0, 1), "p"), !ne(!substr(stem, 0, 4), "perm"));
  bit OnSingles = !and(!not(isPacked), EndsIn<stem, ["ps", "ss", "sldup", "shdup"]>.Holds);
  bit OnDoubles = !and(!not(isPacked), EndsIn<stem, ["pd", "sd", "ddup"]>.Holds);
  bit OnIntegers = !or(isPacked, EndsIn<stem, ["movd", "movq", "permd", "permq", "i128"]>.Holds);
  // For a move or logic: the instructions that do the same to each kind.
  string ForIntegers = "";
  string ForSingles = "";
  string ForDoubles = "";
}
foreach kind = ["Integers", "Singles", "Doubles"] in {
  def on_#!tolower(kind) : InstrProperty<"On" # kind>;
  def for_#!tolower(kind) : InstrProperty<"For" # kind>;
}
class Flexible<list<string> families, string form> {
  string ForIntegers = !if(!empty(families), "", families[0] # form);
  string ForSingles = !if(!empty(families), "", families[1] # form);
  string ForDoubles = !if(!empty(families), "", families[2] # form);
}
def gives_mask : InstrProperty<"GivesMask">;
def selects : InstrProperty<"Selects">;
def blend_of : InstrProperty<"Blend">;

// What tells the members of a family apart from plain arithmetic.
class Style<bit commutes = false, bit lanewise = true> {
  bit Commutes = commutes;
  // A mask or a broadcast works in the lanes of its types.
  bit IsLanewise = lanewise;
  bit HasMemoryForm = true;
  // The first source shares the result's register in every encoding.
  bit IsTied = false;
  // It keeps the upper lanes of a register, which VEX names.
  bit Merges = false;
  // The operand that holds the node's immediate, `$imm`. If it is no number, the mnemonic names it.
  list<Operand> Immediate = [];
}
def Plain : Style;
def Commuting : Style<true>;
def Unmaskable : Style<false, false>;
def CommutingUnmaskable : Style<true, false>;
let Immediate = [i32imm] in {
  def WithImmediate : Style;
  def UnmaskableWithImmediate : Style<false, false>;
}
let HasMemoryForm = false in
  def RegistersOnly : Style<false, false>;
let Merges = true in
  def Merging : Style<false, false>;
let IsTied = true in
  def Accumulating : Style<false>;

// `sources` are in the order of the node's operands, and the last may be in memory.
multiclass Forms<string mnemonic, SDPatternOperator op, Encoding e, ValueType result, list<ValueType> sources, Style style = Plain> {
  defvar count = !sub(!size(sources), 1);
  defvar last = sources[count];
  defvar leading = !if(count, sources[!range(count)], []<ValueType>);
  defvar names = !foreach(i, !range(count), "src" # i);
  defvar isTied = !and(!gt(count, 0), !or(e.IsLegacy, style.IsTied));
  defvar immediates = !foreach(operand, style.Immediate, "imm");

  defvar results = (outs !cast<RegisterOperand>("To" # SimdRegisters<e, result>.Class):$dst);
  defvar before = !dag(ins, !foreach(type, leading, SimdRegisters<e, type>.Class), names);
  defvar after = !dag(ins, style.Immediate, immediates);
  defvar head = e.Prefix # mnemonic # "\t" # !if(!eq(!interleave(!foreach(o, style.Immediate, !cast<string>(o)), ""), "i32imm"), "$$$imm, ", "") # "$last";
  defvar tail = !foldl("", !range(!if(isTied, 1, 0), count), text, i, ", $src" # i # text)
              # !if(!and(style.Merges, !not(e.IsLegacy)), ", $dst, $dst", ", $dst");
  defvar operands = !dag(op, leading, names);
  defvar payload = !dag(op, !foreach(operand, style.Immediate, node), immediates);
  defvar takesMask = !and(style.IsLanewise, !not(e.IsLegacy), !gt(result.Lanes, 0), !gt(result.Bits, 1));

  let Predicates = e.Needs, Constraints = !if(isTied, "$dst = $src0", ""), GivesMask = !eq(result.Bits, 1),
      Blend = !if(!and(takesMask, !not(isTied)), "BLENDMi" # result.Bits # e.Tag # "rr", "") in {
    def rr : SimdInst<results, !con(before, (ins SimdRegisters<e, last>.Class:$last), after), head # tail,
                      [(set result:$dst, !con(operands, (op last:$last), payload))]> {
      let isCommutable = style.Commutes;
    }
    let mayLoad = true in {
      if !and(style.HasMemoryForm, !not(e.IsOversized)) then
        def rm : SimdInst<results, !con(before, (ins Address:$last), after), head # tail,
                          [(set result:$dst, !con(operands, (op InMemory<last, e.IsLegacy>.Pattern:$last), payload))]>;
      if !and(style.IsLanewise, !not(e.IsLegacy), !gt(last.Lanes, 0), !ge(last.Bits, 32)) then
        def rb : SimdInst<results, !con(before, (ins Address:$last), after),
                          head # "{1to" # !if(e.IsOversized, !div(!mul(last.Lanes, 512), e.Size), last.Lanes) # "}" # tail,
                          [(set result:$dst, !con(operands, (op !cast<ComplexPattern>("broadcast_" # last):$last), payload))]> {
          let Predicates = e.EvexNeeds;
        }
    }
  }
}

// `arity` sources and a result, all of one type.
multiclass Packed<string mnemonic, SDPatternOperator op, ValueType lane, list<Encoding> encodings, int arity, Style style = Plain> {
  foreach e = encodings in {
    defvar type = Vector<e.Size, lane>.Type;
    defm NAME#lane#e.Tag : Forms<mnemonic, op, e, type, !listsplat(type, arity), style>;
  }
}

// Sources and a result of one size, with different lanes.
multiclass Repacked<string mnemonic, SDPatternOperator op, ValueType to, ValueType from, list<Encoding> encodings, int arity,
                    Style style = Plain> {
  foreach e = encodings in
    defm NAME#e.Tag : Forms<mnemonic, op, e, Vector<e.Size, to>.Type, !listsplat(Vector<e.Size, from>.Type, arity), style>;
}

// The engine knows nothing of what the target's own nodes compute.
class AnyTypes<int operands> : SDTypeProfile<1, operands, []>;
class OneType<int operands> : SDTypeProfile<1, operands, !foreach(i, !range(operands), SDTCisSameAs<0, !add(i, 1)>)>;
class WithIndex { Payload Immediate = IndexPayload; }
