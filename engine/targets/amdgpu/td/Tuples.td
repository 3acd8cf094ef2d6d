// What takes no instruction: wide values are tuples in either bank, and a register does not know its type.

foreach bank = ["S", "V"] in {
  defvar dword = !cast<RegisterClass>(bank # "Reg_32");
  defvar pair = !cast<RegisterClass>(bank # "Reg_64");
  defvar quad = !cast<RegisterClass>(bank # "Reg_128");
  let RootTest = !if(!eq(bank, "S"), "!n.is_divergent()", "n.is_divergent()") in {
    def : Pat<(i64 (build_pair i32:$low, i32:$high)), (REG_SEQUENCE pair, $low, $high)>;
    foreach type = [i32, i16] in
      def : Pat<(type (trunc i64:$x)), (EXTRACT_SUBREG (COPY_TO_REGCLASS $x, pair), dword, sub0)>;
    def : Pat<(i32 (high_half i64:$x)), (EXTRACT_SUBREG (COPY_TO_REGCLASS $x, pair), dword, sub1)>;
    def : Pat<(v2i32 (build_vector i32:$x, i32:$y)), (REG_SEQUENCE pair, $x, $y)>;
    def : Pat<(v4i32 (build_vector i32:$x, i32:$y, i32:$z, i32:$w)), (REG_SEQUENCE quad, $x, $y, $z, $w)>;
    foreach type = [v2i32, v4i32] in
      foreach i = !range(type.Lanes) in
        def : Pat<(i32 (extractelt type:$x, i)),
                  (EXTRACT_SUBREG (COPY_TO_REGCLASS $x, !if(!eq(type, v2i32), pair, quad)), dword, !cast<SubRegIndex>("sub" # i))>;
  }
}

foreach types = [shortTypes, dwordTypes, pairTypes] in
  foreach to = types in
    foreach from = !filter(type, types, !ne(type, to)) in
      def : Pat<(to (bitconvert from:$x)), (from $x)>;

def : Pat<(i16 (trunc i32:$x)), (i32 $x)>;
def : Pat<(i32 (anyext i16:$x)), (i16 $x)>;
def : Pat<(i16 (extractelt v2i16:$x, 0)), (v2i16 $x)>;
def : Pat<(f16 (extractelt v2f16:$x, 0)), (v2f16 $x)>;
