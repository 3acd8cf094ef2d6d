// Branches, calls, addresses of symbols, and the instructions that only wait or stop.

class SOPP<dag inputs, string operands = ""> : GCNInst<(outs), inputs, !tolower(NAME) # operands> {
  let hasSideEffects = true;
}

def wait_counts : Printed<"operands::wait_counts">;
def S_WAITCNT : SOPP<(ins wait_counts:$counts), " $counts">;
def S_NOP : SOPP<(ins i32imm:$extra), " $extra">;

def barrier : TargetNode<SDTNone, [SDNPSideEffect]>;
def S_BARRIER : SOPP<(ins)> { let Pattern = [(barrier)]; }

// Without a handler a trap ends the wave. The handler of HSA needs the queue before GFX9.
def trap_to_handler : TargetNode<SDTypeProfile<0, 1, [SDTCisVT<0, i64>]>, [SDNPSideEffect]>;
def S_TRAP : SOPP<(ins TrapArgument:$queue), " 2"> { let Pattern = [(trap_to_handler i64:$queue)]; }
def S_ABORT : SOPP<(ins)> {
  let AsmString = "s_endpgm";
  let Pattern = [(trap)];
}
def S_DEBUG_TRAP : SOPP<(ins)> {
  let AsmString = "s_trap 3";
  let Pattern = [(debugtrap)];
}

// The active lanes for which the operand holds. That depends on where it stands.
def ballot : TargetNode<SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i1>]>, [SDNPSideEffect]>;
let Defs = [SCC], hasSideEffects = true in
def S_BALLOT : GCNInst<(outs SReg_64:$dst), (ins LaneMask:$mask), "s_and_b64 $dst, $mask, exec"> {
  let Pattern = [(set i64:$dst, (ballot i1:$mask))];
}

// Branches

let isTerminator = true in {
  foreach condition = ["EXECZ", "EXECNZ"] in
    def S_CBRANCH_#condition : SOPP<(ins brtarget:$to), " $to">;
  foreach condition = ["VCCZ", "VCCNZ"] in
    def S_CBRANCH_#condition : SOPP<(ins brtarget:$to, Vcc:$mask), " $to">;
  let Uses = [SCC] in
  foreach condition = ["SCC0", "SCC1"] in
    def S_CBRANCH_#condition : SOPP<(ins brtarget:$to), " $to">;
  def S_BRANCH : SOPP<(ins brtarget:$to), " $to">;
  def DIVERGENT_BRANCH : SOPP<(ins LaneMask:$mask)>;
}

let hasSideEffects = true in
foreach op = ["AND", "OR"] in
  def S_#op#_SAVEEXEC_B64 : SOP1<LaneMask, MaskSrc>;

def : VectorPat<(brcond i1:$mask), (DIVERGENT_BRANCH $mask)>;
// A branch may be uniform although the vector unit compares for it.
def : ScalarPat<(brcond i1:$mask), (S_CBRANCH_VCCNZ taken, (S_AND_B64 EXEC, $mask))>;

foreach type = [i32, i16] in
  def : ScalarPat<(select i1:$mask, type:$then, type:$otherwise), (S_CSELECT_B32 $then, $otherwise, (S_AND_B64 $mask, EXEC))>;

// All that can be done with a uniform condition that `test` puts in SCC.
multiclass OnSCC<dag condition, dag test> {
  foreach type = [i32, i16] in
    def : ScalarPat<(select condition, type:$then, type:$otherwise), (S_CSELECT_B32 $then, $otherwise, test)>;
  def : ScalarPat<(brcond condition), (S_CBRANCH_SCC1 taken, test)>;
  def : ScalarPat<condition, (S_CSELECT_B64 -1, 0, test)>;
}

def scalar_setcc : PatFrag<(ops node:$x, node:$y, node:$c), (setcc node:$x, node:$y, node:$c), [{ !n.is_divergent() }]>;

foreach c = comparisons in {
  defvar name = "S_CMP_" # !toupper(c.Scalar) # "32";
  def name : SOPC<SSrc_32> { let Inverse = "S_CMP_" # !toupper(c.Inverse) # "32"; }
  defvar Cmp = !cast<Instruction>(name);
  defm : OnSCC<(i1 (scalar_setcc i32:$x, i32:$y, c.Cond)), (Cmp $x, $y)>;
  defm : OnSCC<(i1 (scalar_setcc i16:$x, i16:$y, c.Cond)), !if(c.IsSigned, (Cmp signedX, signedY), (Cmp unsignedX, unsignedY))>;
}

def S_CMP_EQ_U64 : SOPC<SSrc_64> { let Inverse = "S_CMP_LG_U64"; }
def S_CMP_LG_U64 : SOPC<SSrc_64> { let Inverse = "S_CMP_EQ_U64"; }
let Predicates = [from_vi], AddedComplexity = 1 in {
  defm : OnSCC<(i1 (scalar_setcc i64:$x, i64:$y, SETEQ)), (S_CMP_EQ_U64 $x, $y)>;
  defm : OnSCC<(i1 (scalar_setcc i64:$x, i64:$y, SETNE)), (S_CMP_LG_U64 $x, $y)>;
}

def S_BITCMP0_B32 : SOPC<SSrc_32> { let Inverse = "S_BITCMP1_B32"; }
def S_BITCMP1_B32 : SOPC<SSrc_32> { let Inverse = "S_BITCMP0_B32"; }
defm : OnSCC<(i1 (scalar_setcc (and i32:$x, single_bit:$bit), 0, SETEQ)), (S_BITCMP0_B32 $x, $bit)>;
defm : OnSCC<(i1 (scalar_setcc (and i32:$x, single_bit:$bit), 0, SETNE)), (S_BITCMP1_B32 $x, $bit)>;

// Addresses. These instructions become others after allocation.

def got_entry : TargetNode<SDTIntUnaryOp>;
let Defs = [SCC] in {
  def FRAME_ADDRESS : GCNInst<(outs SReg_32:$dst), (ins i32imm:$place), ""> { let Pattern = [(set i32:$dst, symbol:$place)]; }
  def SYMBOL_ADDRESS : GCNInst<(outs SReg_64:$dst), (ins i64imm:$name), ""> { let Pattern = [(set i64:$dst, symbol:$name)]; }
  def GOT_ADDRESS : GCNInst<(outs SReg_64:$dst), (ins i64imm:$name), "">;
}
def : Pat<(i64 (got_entry symbol:$name)), (GOT_ADDRESS $name)>;

// The addends are the distances from the end of `s_getpc_b64` to the two literals.
def S_GETPC_B64 : GCNInst<(outs SReg_64:$dst), (ins), "s_getpc_b64 $dst">;
foreach relocation = ["REL32", "GOTPCREL32"] in {
  defvar suffix = "@" # !tolower(relocation);
  def S_ADD_#relocation : GCNInst<(outs SReg_32:$dst), (ins i64imm:$name), "s_add_u32 $dst, $dst, ${name}" # suffix # "@lo+4">;
  def S_ADDC_#relocation : GCNInst<(outs SReg_32:$dst), (ins i64imm:$name), "s_addc_u32 $dst, $dst, ${name}" # suffix # "@hi+12">;
}

// From GFX9 on, registers say where flat addresses reach LDS and scratch memory.
foreach space = ["shared", "private"] in {
  def space#_aperture : TargetNode<SDTypeProfile<1, 0, [SDTCisVT<0, i64>]>, [SDNPFloating]>;
  def S_MOV_#!toupper(space)#_BASE : GCNInst<(outs SReg_64:$dst), (ins), "s_mov_b64 $dst, src_" # space # "_base"> {
    let Pattern = [(set i64:$dst, (!cast<SDNode>(space # "_aperture")))];
  }
}

// What a kernel needs to set up scratch memory.
def S_MOV_SCRATCH_WORD : GCNInst<(outs SReg_32:$dst), (ins i32imm:$word), "s_mov_b32 $dst, SCRATCH_RSRC_DWORD$word">;
def S_SET_FLAT_SIZE : GCNInst<(outs), (ins SReg_32:$size), "s_mov_b32 flat_scratch_lo, $size">;
def S_SET_FLAT_OFFSET : GCNInst<(outs), (ins SReg_32:$offset), "s_lshr_b32 flat_scratch_hi, $offset, 8">;
def S_SET_FLAT_LOW : GCNInst<(outs), (ins SReg_32:$base, SReg_32:$offset), "s_add_u32 flat_scratch_lo, $base, $offset">;
def S_SET_FLAT_HIGH : GCNInst<(outs), (ins SReg_32:$base), "s_addc_u32 flat_scratch_hi, $base, 0">;

// The stack pointer, for objects without a fixed place.
def get_stack : TargetNode<SDTypeProfile<1, 0, [SDTCisVT<0, i32>]>, [SDNPSideEffect]>;
def grow_stack : TargetNode<SDTypeProfile<0, 1, [SDTCisVT<0, i32>]>, [SDNPSideEffect]>;
def restore_stack : TargetNode<grow_stack.TypeProfile, [SDNPSideEffect]>;
let hasSideEffects = true in {
  def S_GET_STACK : GCNInst<(outs SReg_32:$dst), (ins), "s_mov_b32 $dst, s32"> { let Pattern = [(set i32:$dst, (get_stack))]; }
  foreach op = [grow_stack, restore_stack] in
    def S_#!toupper(!cast<string>(op)) : GCNInst<(outs), (ins SReg_32:$top), "s_mov_b32 s32, $top"> { let Pattern = [(op i32:$top)]; }
}

// Calls

// From s32 and v40 on, a callee preserves every other group of eight.
defvar clobberedScalars = !filter(i, !range(sgprCount), !or(!lt(i, 32), !and(!lt(i, 96), !ne(!and(i, 8), 0))));
defvar clobberedVectors = !filter(i, !range(vgprCount), !or(!lt(i, 40), !eq(!and(i, 8), 0)));

let isCall = true,
    Defs = !foreach(i, clobberedScalars, !cast<Register>("SGPR" # i)) # [VCC_LO, VCC_HI, SCC]
         # !foreach(i, clobberedVectors, !cast<Register>("VGPR" # i)) in
foreach name = ["CALL", "CALL_OR_JUMP"] in
  def name : GCNInst<(outs), (ins Callee:$callee), "s_swappc_b64 s[30:31], $callee">;
def : Pat<(call i64:$callee), (CALL $callee)>;
// A call that may become a tail call has the immediate 1.
def : Pat<(UnaryFrag<call, [{ n.imm() == 1 }]> i64:$callee), (CALL_OR_JUMP $callee)> { let AddedComplexity = 1; }

let isTerminator = true, isReturn = true in {
  let Predicates = [in_kernel] in
  def S_ENDPGM : SOPP<(ins)> { let Pattern = [(ret)]; }
  let Predicates = [in_function] in
  def RETURN : GCNInst<(outs), (ins), "s_setpc_b64 s[30:31]"> { let Pattern = [(ret)]; }
  let isCall = true in
  def TAIL_CALL : GCNInst<(outs), (ins Callee:$callee), "s_setpc_b64 $callee">;
}
