// The scalar unit. Most of its operations also set SCC.

class SOP<dag results, dag inputs, string operands> : GCNInst<results, inputs, !tolower(NAME) # operands> {
  let SALU = true;
  let Defs = [SCC];
  let RootTest = [{ !n.is_divergent() }];
}
class SOP1<RegisterClass result, Source source> : SOP<(outs result:$dst), (ins source:$x), " $dst, $x">;
class SOP2<RegisterClass result, Source first, Source second>
    : SOP<(outs result:$dst), (ins first:$x, second:$y), " $dst, $x, $y">;
class SOPC<Source source> : SOP<(outs), (ins source:$x, source:$y), " $x, $y">;

class ScalarUnary<SDPatternOperator op> : SOP1<SReg_32, SSrc_32> { let Pattern = [(set i32:$dst, (op i32:$x))]; }
class ScalarBinary<SDPatternOperator op> : SOP2<SReg_32, SSrc_32, SSrc_32> {
  let Pattern = [(set i32:$dst, (op i32:$x, i32:$y))];
}
class ScalarShift64<SDPatternOperator op> : SOP2<SReg_64, SSrc_64, SSrc_32> {
  let Pattern = [(set i64:$dst, (op i64:$x, i32:$y))];
}
class ScalarCount64<SDPatternOperator op> : SOP1<SReg_32, SSrc_64> { let Pattern = [(set i32:$dst, (op i64:$x))]; }

// Constants

let Defs = []<Register>, isReMaterializable = true in {
  def S_MOV_B32 : SOP1<SReg_32, SSrc_32>;
  def S_MOV_B64 : SOP1<SReg_64, SSrc_64>;
}

def low_dword : SDNodeXForm<[{ i64::from(imm as i32) }]>;
def high_dword : SDNodeXForm<[{ imm >> 32 }]>;
def low_short : SDNodeXForm<[{ imm & 0xffff }]>;

def : Pat<(i32 imm:$x), (S_MOV_B32 $x)>;
def : Pat<(i16 imm:$x), (S_MOV_B32 $x)>;
def : Pat<(f32 fpimm:$x), (S_MOV_B32 (low_dword $x))>;
def : Pat<(f16 fpimm:$x), (S_MOV_B32 (low_short $x))>;

foreach constant = [(i64 imm:$x), (f64 fpimm:$x)] in {
  let RootTest = [{ crate::constants::Kind::B64.is_inline(n.imm() as i64, false) }], AddedComplexity = 1 in
  def : Pat<constant, (S_MOV_B64 $x)>;
  def : Pat<constant, (REG_SEQUENCE SReg_64, (S_MOV_B32 (low_dword $x)), (S_MOV_B32 (high_dword $x)))>;
}

// These hold a 16-bit constant themselves. Other instructions shrink to them after allocation.
def short_constant : Printed<"operands::short_constant">;
foreach name = ["S_MOVK_I32", "S_ADDK_I32", "S_MULK_I32"] in
  def name : GCNInst<(outs SReg_32:$dst), (ins short_constant:$k), !tolower(name) # " $dst, $k">;

// Arithmetic

def S_ADD_I32 : ScalarBinary<add>;
def S_SUB_I32 : ScalarBinary<sub>;
def S_MIN_I32 : ScalarBinary<smin>;
def S_MAX_I32 : ScalarBinary<smax>;
def S_MIN_U32 : ScalarBinary<umin>;
def S_MAX_U32 : ScalarBinary<umax>;
def S_ABS_I32 : ScalarUnary<abs>;
let Defs = []<Register> in {
  def S_MUL_I32 : ScalarBinary<mul>;
  let Predicates = [from_gfx9] in {
    def S_MUL_HI_U32 : ScalarBinary<mulhu>;
    def S_MUL_HI_I32 : ScalarBinary<mulhs>;
  }
}

def S_ADD_U32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
def S_SUB_U32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
let Uses = [SCC] in {
  def S_ADDC_U32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
  def S_SUBB_U32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
}
let isPseudo = true in {
  def S_ADD_U64 : SOP2<SReg_64, SSrc_64, SSrc_64> { let Pattern = [(set i64:$dst, (add i64:$x, i64:$y))]; }
  def S_SUB_U64 : SOP2<SReg_64, SSrc_64, SSrc_64> { let Pattern = [(set i64:$dst, (sub i64:$x, i64:$y))]; }
}

// Logic. Truth values are lane masks, uniform or not, in which the bits of inactive lanes are garbage.

class Inverting<SDPatternOperator op> : PatFrag<(ops node:$x, node:$y), (op node:$x, (not_once node:$y))>;
class Inverted<SDPatternOperator op> : PatFrag<(ops node:$x, node:$y), (not (Once<op> node:$x, node:$y))>;

multiclass Logic<SDPatternOperator op> {
  def _B32 : ScalarBinary<op>;
  def _B64 : SOP2<LaneMask, MaskSrc, MaskSrc> {
    let Pattern = [(set i1:$dst, (op i1:$x, i1:$y))];
    let RootTest = [{}];
  }
  // Legalization halves 64-bit logic, so that each half can simplify.
  def _PAIR : SOP2<SReg_64, SSrc_64, SSrc_64> {
    let AsmString = !tolower(NAME) # "_b64 $dst, $x, $y";
    let Pattern = [(set i64:$dst, (build_pair (Once<op> (i32 (trunc i64:$x)), (i32 (trunc i64:$y))),
                                              (Once<op> (i32 (high_half i64:$x)), (i32 (high_half i64:$y)))))];
  }
}

defm S_AND : Logic<and>;
defm S_OR : Logic<or>;
defm S_XOR : Logic<xor>;
defm S_ANDN2 : Logic<Inverting<and>>;
defm S_ORN2 : Logic<Inverting<or>>;
defm S_NAND : Logic<Inverted<and>>;
defm S_NOR : Logic<Inverted<or>>;
defm S_XNOR : Logic<Inverted<xor>>;
def S_NOT_B32 : ScalarUnary<not>;
def : Pat<(i1 imm:$x), (COPY_TO_REGCLASS (S_MOV_B64 $x), LaneMask)>;

// Bits

def S_LSHL_B32 : ScalarBinary<shl>;
def S_LSHR_B32 : ScalarBinary<srl>;
def S_ASHR_I32 : ScalarBinary<sra>;
def S_LSHL_B64 : ScalarShift64<shl>;
def S_LSHR_B64 : ScalarShift64<srl>;
def S_ASHR_I64 : ScalarShift64<sra>;
def S_BCNT1_I32_B32 : ScalarUnary<ctpop>;
def S_BCNT1_I32_B64 : ScalarCount64<ctpop>;
let Defs = []<Register> in {
  def S_BREV_B32 : ScalarUnary<bitreverse>;
  def S_FLBIT_I32_B32 : ScalarUnary<ctlz_zero_undef>;
  def S_FF1_I32_B32 : ScalarUnary<cttz_zero_undef>;
  def S_FLBIT_I32_B64 : ScalarCount64<ctlz_zero_undef>;
  def S_FF1_I32_B64 : ScalarCount64<cttz_zero_undef>;
  def S_SEXT_I32_I8 : SOP1<SReg_32, SSrc_32> { let Pattern = [(set i32:$dst, (sext_inreg i32:$x, i8))]; }
  def S_SEXT_I32_I16 : SOP1<SReg_32, SSrc_32> { let Pattern = [(set i32:$dst, (sext_inreg i32:$x, i16))]; }
}

// The searches give all ones for zero.
foreach type = [i32, i64] in {
  def : ScalarPat<(i32 (ctlz type:$x)), (S_MIN_U32 (!cast<Instruction>("S_FLBIT_I32_B" # type.Bits) $x), type.Bits)>;
  def : ScalarPat<(i32 (cttz type:$x)), (S_MIN_U32 (!cast<Instruction>("S_FF1_I32_B" # type.Bits) $x), type.Bits)>;
}

// A field's width goes in the upper half of the operand.
def S_BFE_U32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
def S_BFE_I32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
def field_width : SDNodeXForm<[{ imm << 16 }]>;
def : ScalarPat<(sext_inreg i32:$x, node:$width), (S_BFE_I32 $x, (field_width $width))>;

defvar run = (bit_field $x, $offset, $width, $both);
defvar unsignedFields = [(i32 (and run, imm)), (i32 (srl run, (i32 imm)))];
defvar signedFields = [(i32 (sext_inreg run, node)), (i32 (sra run, (i32 imm)))];
foreach source = unsignedFields in
  def : ScalarPat<source, (S_BFE_U32 $x, $both)>;
foreach source = signedFields in
  def : ScalarPat<source, (S_BFE_I32 $x, $both)>;

let Defs = []<Register>, Uses = [SCC] in {
  def S_CSELECT_B32 : SOP2<SReg_32, SSrc_32, SSrc_32>;
  def S_CSELECT_B64 : SOP2<LaneMask, MaskSrc, MaskSrc>;
}
