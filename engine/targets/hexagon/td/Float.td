// Floating point, which lives in the general registers. Most arithmetic on `double` is left to the library.

def : Pat<(f32 fpimm:$n), (CONSTANT (SDNodeXForm<[{ (imm as i32).into() }]> $n))>;
def : Pat<(f64 fpimm:$n), (CONSTANT_PAIR $n)>;
foreach R = [Word, Pair] in
  foreach to = R.RegTypes in
    foreach from = !listremove(R.RegTypes, [to]) in
      def : Pat<(to (bitconvert from:$a)), (COPY_TO_REGCLASS $a, R)>;

foreach row = [["sfadd", "fadd"], ["sfsub", "fsub"], ["sfmpy", "fmul"], ["sfmin", "fminimumnum"], ["sfmax", "fmaximumnum"]] in
  def !toupper(row[0]) : Binary<upperSlots, row[0], !cast<SDNode>(row[1]), Word, f32>;
def : Pat<(fminnum f32:$a, f32:$b), (SFMIN $a, $b)>;
def : Pat<(fmaxnum f32:$a, f32:$b), (SFMAX $a, $b)>;
def DFADD : Binary<upperSlots, "dfadd", fadd, Pair, f64>;
def DFSUB : Binary<upperSlots, "dfsub", fsub, Pair, f64>;
def SFFMA : Accumulate<"+", Word, (ins Word:$a, Word:$b), "sfmpy($a,$b)">;
def SFFMS : Accumulate<"-", Word, (ins Word:$a, Word:$b), "sfmpy($a,$b)">;
def : Pat<(fma f32:$a, f32:$b, f32:$c), (SFFMA $c, $a, $b)>;
def : Pat<(fma (fneg f32:$a), f32:$b, f32:$c), (SFFMS $c, $a, $b)>;

foreach row = [["fneg", "TOGGLEBIT_CONSTANT"], ["fabs", "CLRBIT_CONSTANT"]] in {
  defvar operation = !cast<SDNode>(row[0]);
  defvar Op = !cast<Instruction>(row[1]);
  def : Pat<(operation f32:$a), (Op $a, 31)>;
  def : Pat<(operation f64:$a), (REG_SEQUENCE Pair, (EXTRACT_SUBREG $a, Word, low), (Op (EXTRACT_SUBREG $a, Word, high), 31))>;
}

class Format<RegisterClass registers, ValueType type> {
  RegisterClass R = registers;
  ValueType VT = type;
}
def sf : Format<Word, f32>;
def df : Format<Pair, f64>;
def SF2DF : Unary<upperSlots, "convert_sf2df", fpextend, Pair, f64, Word, f32>;
def DF2SF : Unary<upperSlots, "convert_df2sf", fpround, Word, f32, Pair, f64>;
foreach f = [sf, df] in {
  foreach row = [["eq", "equal"], ["gt", "greater"], ["ge", "at_least"], ["uo", "unordered"]] in
    def !toupper(f # "CMP_" # row[0]) : Compare<upperSlots, f # "cmp." # row[0], (ins f.R:$a, f.R:$b),
                                                (!cast<SDNode>(row[1]) f.VT:$a, f.VT:$b)>;
  foreach w = [W, D] in
    foreach sign = ["s", "u"] in {
      defvar integer = !if(!eq(sign, "u"), "u", "") # !tolower(!cast<string>(w));
      def !toupper(integer # "2" # f) : Unary<upperSlots, "convert_" # integer # "2" # f, !cast<SDNode>(sign # "int_to_fp"), f.R, f.VT, w.R, w.VT>;
      def !toupper(f # "2" # integer) : Unary<upperSlots, "convert_" # f # "2" # integer, !cast<SDNode>("fp_to_" # sign # "int"),
                                              w.R, w.VT, f.R, f.VT, ":chop">;
    }
}
