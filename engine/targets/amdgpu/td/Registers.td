// Scalar registers hold one value for a whole wavefront, vector registers one for each of its 64 lanes.

// Of the 104 scalar registers that a kernel may ask for, two back VCC.
defvar sgprCount = 102;
defvar vgprCount = 256;

foreach i = !range(sgprCount) in
  def SGPR#i : Register<"scalar">;
def VCC_LO : Register<"scalar">;
def VCC_HI : Register<"scalar">;
def EXEC : Register<"scalar">;
def EXEC_HI : Register<"scalar">;
foreach i = !range(vgprCount) in
  def VGPR#i : Register<"vector">;
def SCC : Register<"flags">;

class Tuples<string record, string prefix, int count, int units, int align> {
  defvar firsts = !range(0, !sub(count, !sub(units, 1)), align);
  list<Register> Members = !foreach(i, firsts, !cast<Register>(record # i));
  list<string> Names =
      !foreach(i, firsts, !if(!eq(units, 1), prefix # i, prefix # "[" # i # ":" # !add(i, !sub(units, 1)) # "]"));
}
class ScalarTuples<int units> : Tuples<"SGPR", "s", sgprCount, units, !if(!gt(units, 4), 4, units)>;
class VectorTuples<int units> : Tuples<"VGPR", "v", vgprCount, units, 1>;

class Dwords<list<ValueType> types, int units, list<Register> members, list<string> names>
    : RegisterClass<types, !mul(units, 4), members, names> {
  let Units = units;
}
class Scalars<list<ValueType> types, int units> : Dwords<types, units, ScalarTuples<units>.Members, ScalarTuples<units>.Names>;
class Vectors<list<ValueType> types, int units> : Dwords<types, units, VectorTuples<units>.Members, VectorTuples<units>.Names>;

// A 16-bit value has garbage above it.
defvar shortTypes = [i16, f16];
defvar dwordTypes = [i32, f32, v2i16, v2f16];
defvar pairTypes = [i64, f64, v2i32];

def SReg_32 : Dwords<dwordTypes # shortTypes, 1, ScalarTuples<1>.Members # [VCC_LO, VCC_HI],
                     ScalarTuples<1>.Names # ["vcc_lo", "vcc_hi"]>;
let UnitClass = SReg_32 in {
  def SReg_64 : Scalars<pairTypes, 2>;
  def SReg_128 : Scalars<[v4i32], 4>;
  def SReg_256 : Scalars<[v8i32], 8>;
  def SReg_512 : Scalars<[v16i32], 16>;

  // One bit for each lane. The short encodings need it in VCC, so that comes first.
  def LaneMask : Dwords<[i1], 2, [VCC_LO] # ScalarTuples<2>.Members, ["vcc"] # ScalarTuples<2>.Names>;
  def Vcc : Dwords<[i1], 2, [VCC_LO], ["vcc"]>;
  def ExecMask : Dwords<[i1], 2, [EXEC], ["exec"]>;

  // A call needs the first four for the descriptor of scratch memory.
  def Callee : Dwords<[i64], 2, !tail(!tail(ScalarTuples<2>.Members)), !tail(!tail(ScalarTuples<2>.Names))>;
  def TrapArgument : Dwords<[i64], 2, [SGPR0], ["s[0:1]"]>;
}

def VReg_32 : Vectors<dwordTypes # shortTypes, 1>;
let UnitClass = VReg_32 in {
  def VReg_64 : Vectors<pairTypes, 2>;
  def VReg_96 : Vectors<[v4i32], 3>;
  def VReg_128 : Vectors<[v4i32], 4>;
}

// The same registers as sources of other types, which decide the constants and the modifiers that they may take.
foreach type = ["F32", "I16", "F16", "V2I16", "V2F16"] in
  def As_#type : Vectors<dwordTypes # shortTypes, 1>;
let UnitClass = VReg_32 in
def As_F64 : Vectors<pairTypes, 2>;

foreach i = 0...3 in
  def sub#i : SubRegIndex<i>;
