// Loads, stores and atomics. Each has its data first, and an offset and the encoded `Memory` last.

def offset : Printed<"operands::offset">;
def access : Printed<"operands::load_policy">;

class Address<ValueType type, int count, string function, int priority>
    : ComplexPattern<type, count, "address::" # function, priority>;

// Scalar loads

def ScalarOffset : RegisterOperand<SReg_32, "operands::hex">;
defvar scalarAddress = (Address<i64, 3, "scalar", 3> $base, $offset, $access);
defvar farScalarAddress = (Address<i64, 3, "far_scalar", 6> $base, $offset, $access);

class ScalarLoad<RegisterClass result, string wider = "">
    : GCNInst<(outs result:$dst), (ins SReg_64:$base, ScalarOffset:$offset, i64imm:$access),
              !tolower(NAME) # " $dst, $base, $offset"> {
  let SMEM = true;
  let mayLoad = true;
  let Latency = 20;
  let Wider = wider;
}
def S_LOAD_DWORD : ScalarLoad<SReg_32, "S_LOAD_DWORDX2">;
def S_LOAD_DWORDX2 : ScalarLoad<SReg_64, "S_LOAD_DWORDX4">;
def S_LOAD_DWORDX4 : ScalarLoad<SReg_128, "S_LOAD_DWORDX8">;
def S_LOAD_DWORDX8 : ScalarLoad<SReg_256, "S_LOAD_DWORDX16">;
def S_LOAD_DWORDX16 : ScalarLoad<SReg_512>;

multiclass ScalarLoads<list<ValueType> types, Instruction Load> {
  foreach type = types in {
    def : ScalarPat<(type (load scalarAddress)), (Load $base, $offset, $access)>;
    def : ScalarPat<(type (load farScalarAddress)), (Load $base, (S_MOV_B32 $offset), $access)>;
  }
}
defm : ScalarLoads<[i32], S_LOAD_DWORD>;
defm : ScalarLoads<[i64, v2i32], S_LOAD_DWORDX2>;
defm : ScalarLoads<[v4i32], S_LOAD_DWORDX4>;

// A narrower value at the start of a dword comes with the rest of that.
defvar wholeDword = (S_LOAD_DWORD $base, $offset, $access);
def : ScalarPat<(i32 (extloadi8 scalarAddress)), wholeDword>;
def : ScalarPat<(i32 (extloadi16 scalarAddress)), wholeDword>;
def : ScalarPat<(i32 (zextloadi8 scalarAddress)), (S_AND_B32 wholeDword, 0xff)>;
def : ScalarPat<(i32 (zextloadi16 scalarAddress)), (S_AND_B32 wholeDword, 0xffff)>;
def : ScalarPat<(i32 (sextloadi8 scalarAddress)), (S_SEXT_I32_I8 wholeDword)>;
def : ScalarPat<(i32 (sextloadi16 scalarAddress)), (S_SEXT_I32_I16 wholeDword)>;

// Buffer, flat and global instructions

def buffer_format : SDNodeXForm<[{ address::buffer_format(n) }]>;

// `records` bounds the offset, unless there is `addr64`.
class Descriptor<dag base, int records> {
  dag Dag = (REG_SEQUENCE SReg_128, base, (S_MOV_B32 records), (S_MOV_B32 (buffer_format $access)));
}

// A kind of address, the form of instruction that takes it, and that one's operands.
class AddressMode<string prefix, string suffix, dag source, dag operands> {
  string Prefix = prefix;
  string Suffix = suffix;
  dag Source = source;
  dag Operands = !con(operands, (ins $offset, $access));
}

defvar sharedModes = [
  AddressMode<"BUFFER_", "_OFFSET", (Address<i64, 3, "uniform_buffer", 12> $base, $offset, $access),
              (ins Descriptor<(i64 $base), -1>.Dag, 0)>,
  AddressMode<"BUFFER_", "_ADDR64", (Address<i64, 4, "indexed_buffer", 9> $base, $lanes, $offset, $access),
              (ins $lanes, Descriptor<(i64 $base), 0>.Dag, 0)>,
  AddressMode<"BUFFER_", "_ADDR64", (Address<i64, 3, "lanes_in_buffer", 6> $lanes, $offset, $access),
              (ins $lanes, Descriptor<(S_MOV_B64 0), 0>.Dag, 0)>,
  AddressMode<"GLOBAL_", "_SADDR", (Address<i64, 4, "indexed_global", 12> $base, $lanes, $offset, $access), (ins $lanes, $base)>,
  AddressMode<"GLOBAL_", "_SADDR", (Address<i64, 3, "uniform_global", 9> $base, $offset, $access), (ins (S_MOV_B32 0), $base)>,
  AddressMode<"GLOBAL_", "", (Address<i64, 3, "lanes_in_global", 6> $lanes, $offset, $access), (ins $lanes)>,
  AddressMode<"FLAT_", "", (Address<i64, 3, "flat", 3> $lanes, $offset, $access), (ins $lanes)>,
];

// The descriptor of scratch memory gets its real registers, and a place in the frame its offset, after allocation.
defvar privateModes = [
  AddressMode<"BUFFER_", "_OFFSET", (Address<i32, 2, "in_frame", 6> $offset, $access), (ins SGPR0, 0)>,
  AddressMode<"BUFFER_", "_OFFEN", (Address<i32, 3, "private", 3> $lanes, $offset, $access), (ins $lanes, SGPR0, 0)>,
];

// `before` and `after` are the operands that a flat or global instruction has around its address.
multiclass Forms<dag results, dag data, string before, string after, string flags = "", string wider = "", string plain = "",
                 string stem = !tolower(NAME)> {
  defvar buffer = (ins SReg_128:$descriptor, SSrc_32:$start);
  defvar shown = "buffer_" # stem # " $data, ";
  foreach form = [["BUFFER_", "_OFFSET"], ["BUFFER_", "_OFFEN"], ["BUFFER_", "_ADDR64"], ["FLAT_", ""], ["GLOBAL_", ""],
                  ["GLOBAL_", "_SADDR"]] in {
    defvar kind = form[0] # form[1];
    defvar address = !cond(
      !eq(kind, "BUFFER__OFFSET"): buffer,
      !eq(kind, "BUFFER__OFFEN"): !con((ins VReg_32:$lanes), buffer),
      !eq(kind, "BUFFER__ADDR64"): !con((ins VReg_64:$lanes), buffer),
      !eq(kind, "GLOBAL__SADDR"): (ins VReg_32:$lanes, SReg_64:$base),
      true: (ins VReg_64:$lanes));
    defvar asm = !cond(
      !eq(kind, "BUFFER__OFFSET"): shown # "off, $descriptor, $start",
      !eq(kind, "BUFFER__OFFEN"): shown # "$lanes, $descriptor, $start offen",
      !eq(kind, "BUFFER__ADDR64"): shown # "$lanes, $descriptor, $start addr64",
      !eq(kind, "FLAT_"): "flat_" # stem # " " # before # "$lanes" # after,
      true: "global_" # stem # " " # before # "$lanes" # after # !if(!empty(form[1]), ", off", ", $base"));
    // A buffer atomic gives the old value in place of its data.
    defvar isTied = !and(!eq(form[0], "BUFFER_"), !not(!empty(plain)));
    defvar name = form[0] # NAME # form[1];
    def name : GCNInst<!if(isTied, !setdagop(!setdagname(data, 0, "old"), outs), results),
                                           !con(data, address, (ins offset:$offset, access:$access)),
                                           asm # "$offset" # flags> {
      let VMEM = true;
      let FLAT = !eq(form[0], "FLAT_");
      let Latency = 80;
      let Constraints = !if(isTied, "$old = $data", "");
      let Wider = !if(!empty(wider), "", form[0] # wider # form[1]);
      let WithoutResult = !if(!empty(plain), "", form[0] # plain # form[1]);
      let WithOffset = !if(!eq(kind, "BUFFER__OFFSET"), "BUFFER_" # NAME # "_OFFEN", "");
    }
  }
}

class ZeroExtends<SDPatternOperator op> { bit Holds = !or(!eq(op, azextloadi8), !eq(op, azextloadi16)); }

multiclass Load<RegisterClass data, list<ValueType> types, SDPatternOperator op = load, string wider = ""> {
  let mayLoad = true, ZeroesHigh = ZeroExtends<op>.Holds in
  defm "" : Forms<(outs data:$data), (ins), "$data, ", "", "$access", wider>;
  foreach type = types in
    foreach mode = sharedModes # !if(!eq(type, i32), privateModes, []<AddressMode>) in
      def : VectorPat<(type (op mode.Source)), !setdagop(mode.Operands, !cast<Instruction>(mode.Prefix # NAME # mode.Suffix))>;
}

multiclass Store<RegisterClass data, list<ValueType> types, SDPatternOperator op = store, string wider = ""> {
  let mayStore = true in
  defm "" : Forms<(outs), (ins data:$data), "", ", $data", "", wider>;
  foreach type = types in
    foreach mode = sharedModes # !if(!eq(type, i32), privateModes, []<AddressMode>) in
      def : Pat<(op type:$data, mode.Source),
                !setdagop(!con((ins $data), mode.Operands), !cast<Instruction>(mode.Prefix # NAME # mode.Suffix))>;
}

defm LOAD_UBYTE : Load<VReg_32, [i32], azextloadi8>;
defm LOAD_USHORT : Load<VReg_32, [i32], azextloadi16>;
defm LOAD_SBYTE : Load<VReg_32, [i32], sextloadi8>;
defm LOAD_SSHORT : Load<VReg_32, [i32], sextloadi16>;
defm LOAD_DWORD : Load<VReg_32, [i32], load, "LOAD_DWORDX2">;
defm LOAD_DWORDX2 : Load<VReg_64, [i64, v2i32], load, "LOAD_DWORDX3">;
defm LOAD_DWORDX3 : Load<VReg_96, [], load, "LOAD_DWORDX4">;
defm LOAD_DWORDX4 : Load<VReg_128, [v4i32]>;

defm STORE_BYTE : Store<VReg_32, [i32], truncstorei8>;
defm STORE_SHORT : Store<VReg_32, [i32], truncstorei16>;
defm STORE_DWORD : Store<VReg_32, [i32], store, "STORE_DWORDX2">;
defm STORE_DWORDX2 : Store<VReg_64, [i64, v2i32], store, "STORE_DWORDX3">;
defm STORE_DWORDX3 : Store<VReg_96, [], store, "STORE_DWORDX4">;
defm STORE_DWORDX4 : Store<VReg_128, [v4i32]>;

multiclass AtomicForms<RegisterClass old, RegisterClass data> {
  let mayLoad = true, mayStore = true in {
    defm "" : Forms<(outs), (ins data:$data), "", ", $data">;
    defm _RTN : Forms<(outs old:$old), (ins data:$data), "$old, ", ", $data", " glc", "", NAME, !tolower(NAME)>;
  }
}

// LDS

// An address that is a constant goes wholly into the offset.
defvar ldsModes = [
  AddressMode<"", "", (Address<i32, 2, "lds_constant", 6> $offset, $access), (ins (S_MOV_B32 0))>,
  AddressMode<"", "", (Address<i32, 3, "lds", 3> $lanes, $offset, $access), (ins $lanes)>,
];

class DS<dag results, dag data, string operands, Operand offsets = offset>
    : GCNInst<results, !con(data, (ins VReg_32:$lanes, offsets:$offset, i64imm:$access)),
              !tolower(NAME) # " " # operands # "$offset"> {
  let LDS = true;
  let Latency = 30;
}

multiclass LdsRead<RegisterClass data, list<ValueType> types, SDPatternOperator op = load, string paired = ""> {
  let mayLoad = true, ZeroesHigh = ZeroExtends<op>.Holds in
  def "" : DS<(outs data:$data), (ins), "$data, $lanes"> { let Paired = paired; }
  foreach type = types in
    foreach mode = ldsModes in
      def : Pat<(type (op mode.Source)), !setdagop(mode.Operands, !cast<Instruction>(mode.Prefix # NAME # mode.Suffix))>;
}

multiclass LdsWrite<RegisterClass data, list<ValueType> types, SDPatternOperator op = store, string paired = ""> {
  let mayStore = true in
  def "" : DS<(outs), (ins data:$data), "$lanes, $data"> { let Paired = paired; }
  foreach type = types in
    foreach mode = ldsModes in
      def : Pat<(op type:$data, mode.Source),
                !setdagop(!con((ins $data), mode.Operands), !cast<Instruction>(mode.Prefix # NAME # mode.Suffix))>;
}

defm DS_READ_U8 : LdsRead<VReg_32, [i32], azextloadi8>;
defm DS_READ_U16 : LdsRead<VReg_32, [i32], azextloadi16>;
defm DS_READ_I8 : LdsRead<VReg_32, [i32], sextloadi8>;
defm DS_READ_I16 : LdsRead<VReg_32, [i32], sextloadi16>;
defm DS_READ_B128 : LdsRead<VReg_128, [v4i32]>;
defm DS_WRITE_B8 : LdsWrite<VReg_32, [i32], truncstorei8>;
defm DS_WRITE_B16 : LdsWrite<VReg_32, [i32], truncstorei16>;
defm DS_WRITE_B128 : LdsWrite<VReg_128, [v4i32]>;

// These make two accesses, whose offsets count elements, or with `st64` 64 elements.
def two_offsets : Printed<"operands::two_offsets">;
defvar ldsHalves = (Address<i32, 3, "lds_halves", 9> $lanes, $offset, $access);

multiclass Elements<RegisterClass one, list<ValueType> types, RegisterClass two, list<ValueType> doubled, SubRegIndex second> {
  defm DS_READ_#NAME : LdsRead<one, types, load, "DS_READ2_" # NAME>;
  defm DS_WRITE_#NAME : LdsWrite<one, types, store, "DS_WRITE2_" # NAME>;
  foreach stride = ["", "ST64"] in {
    let mayLoad = true, Strided = "DS_READ2ST64_" # NAME in
    def "DS_READ2" # stride # "_" # NAME : DS<(outs two:$data), (ins), "$data, $lanes", two_offsets>;
    let mayStore = true, Strided = "DS_WRITE2ST64_" # NAME in
    def "DS_WRITE2" # stride # "_" # NAME : DS<(outs), (ins one:$first, one:$second), "$lanes, $first, $second", two_offsets>;
  }
  foreach type = doubled in {
    def : Pat<(type (load ldsHalves)), (!cast<Instruction>("DS_READ2_" # NAME) $lanes, $offset, $access)>;
    defvar whole = (COPY_TO_REGCLASS $data, two);
    def : Pat<(store type:$data, ldsHalves),
              (!cast<Instruction>("DS_WRITE2_" # NAME) (EXTRACT_SUBREG whole, one, sub0), (EXTRACT_SUBREG whole, one, second),
                                                       $lanes, $offset, $access)>;
  }
}
defm B32 : Elements<VReg_32, [i32], VReg_64, [i64, v2i32], sub1>;
defm B64 : Elements<VReg_64, [i64, v2i32], VReg_128, [v4i32], sub2>;

multiclass LdsAtomic<string stem, string type, RegisterClass old, dag data, string operands> {
  let mayLoad = true, mayStore = true in {
    // An exchange has no form without a result.
    if !ne(stem, "WRXCHG") then
      let AsmString = !tolower("ds_" # stem # "_" # type) # " $lanes, " # operands # "$offset" in
      def "" : DS<(outs), data, "">;
    let AsmString = !tolower("ds_" # stem # "_rtn_" # type) # " $old, $lanes, " # operands # "$offset",
        WithoutResult = !if(!eq(stem, "WRXCHG"), "", NAME) in
    def _RTN : DS<(outs old:$old), data, "">;
  }
}

// Atomics are selected with their result, which folding drops if it is unused.

class Emit<AddressMode mode, string name, dag data> {
  dag Dag = !setdagop(!con(data, mode.Operands), !cast<Instruction>(mode.Prefix # name # mode.Suffix));
}

class Update<SDNode op, string global, string lds, string sign> {
  SDNode Op = op;
  string Global = global;
  string Lds = lds;
  string Sign = sign;
}

foreach f = [Int32, Int64] in {
  defvar type = f.Type;
  defvar wide = !if(!eq(f, Int64), "_X2", "");
  foreach u = [
    Update<atomic_swap, "SWAP", "WRXCHG", "B">, Update<atomic_add, "ADD", "ADD", "U">,     Update<atomic_sub, "SUB", "SUB", "U">,
    Update<atomic_and, "AND", "AND", "B">,      Update<atomic_or, "OR", "OR", "B">,        Update<atomic_xor, "XOR", "XOR", "B">,
    Update<atomic_smin, "SMIN", "MIN", "I">,    Update<atomic_smax, "SMAX", "MAX", "I">,
    Update<atomic_umin, "UMIN", "MIN", "U">,    Update<atomic_umax, "UMAX", "MAX", "U">,
    Update<atomic_uincwrap, "INC", "INC", "U">, Update<atomic_udecwrap, "DEC", "DEC", "U">,
  ] in {
    defvar global = "ATOMIC_" # u.Global # wide;
    defvar lds = "DS_" # u.Global # wide;
    defm global : AtomicForms<f.Registers, f.Registers>;
    defm lds : LdsAtomic<u.Lds, u.Sign # type.Bits, f.Registers, (ins f.Registers:$data), "$data">;
    foreach mode = sharedModes in
      def : Pat<(type (u.Op mode.Source, type:$data)), Emit<mode, global # "_RTN", (ins $data)>.Dag>;
    foreach mode = ldsModes in
      def : Pat<(type (u.Op mode.Source, type:$data)), Emit<mode, lds # "_RTN", (ins $data)>.Dag>;
  }

  // Outside LDS the new and the expected value form one operand, and a buffer's result is as wide as that.
  defvar both = !if(!eq(f, Int64), VReg_128, VReg_64);
  defvar global = "ATOMIC_CMPSWAP" # wide;
  defvar operand = (ins (REG_SEQUENCE both, (COPY_TO_REGCLASS $new, f.Registers), (COPY_TO_REGCLASS $expected, f.Registers)));
  defm global : AtomicForms<f.Registers, both>;
  defm "DS_CMPST" # wide : LdsAtomic<"CMPST", "B" # type.Bits, f.Registers, (ins f.Registers:$expected, f.Registers:$new), "$expected, $new">;
  foreach mode = sharedModes in
    def : Pat<(type (atomic_cmp_swap mode.Source, type:$expected, type:$new)),
              (EXTRACT_SUBREG Emit<mode, global # "_RTN", operand>.Dag, f.Registers, sub0)>;
  foreach mode = ldsModes in
    def : Pat<(type (atomic_cmp_swap mode.Source, type:$expected, type:$new)),
              Emit<mode, "DS_CMPST" # wide # "_RTN", (ins $expected, $new)>.Dag>;
}

defm DS_FADD : LdsAtomic<"ADD", "F32", VReg_32, (ins VReg_32:$data), "$data">;
foreach mode = ldsModes in
  def : Pat<(i32 (atomic_fadd mode.Source, i32:$data)), Emit<mode, "DS_FADD_RTN", (ins $data)>.Dag>;

// Order

let hasSideEffects = true in {
  // It becomes the waits that it needs.
  def FENCE : GCNInst<(outs), (ins i64imm:$access), "">;
  def BUFFER_WBINVL1 : GCNInst<(outs), (ins), "buffer_wbinvl1">;
  def BUFFER_WBINVL1_VOL : GCNInst<(outs), (ins), "buffer_wbinvl1_vol">;
  // Before GFX9, M0 bounds the addresses in LDS.
  def S_OPEN_LDS : GCNInst<(outs), (ins), "s_mov_b32 m0, -1">;
}

def fence : TargetNode<SDTypeProfile<0, 1, [SDTCisVT<0, i64>]>, [SDNPSideEffect]>;
def : Pat<(fence imm:$access), (FENCE $access)>;
