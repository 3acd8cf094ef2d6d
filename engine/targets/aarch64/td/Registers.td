foreach i = 0...30 in
  def X#i : Register<"general">;
def SP : Register<"general">;
def ZR : Register<"general">;
foreach i = 0...31 in
  def V#i : Register<"float">;
def NZCV : Register<"flags">;

class Named<string record, string prefix, list<int> numbers> {
  list<Register> Members = !foreach(i, numbers, !cast<Register>(record # i));
  list<string> Names = !foreach(i, numbers, prefix # i);
}

// Those that need no saving come first. The last three are reserved: x16 serves after allocation.
defvar generalOrder = !range(8, 16) # [17, 18] # !range(8) # !range(19, 29) # [30, 29, 16];
class General<ValueType type, string prefix, string sp>
    : RegisterClass<[type], !div(type.Bits, 8), Named<"X", prefix, generalOrder>.Members # [SP, ZR],
                    Named<"X", prefix, generalOrder>.Names # [sp, prefix # "zr"]> {
  ValueType VT = type;
}
def W : General<i32, "w", "wsp">;
def X : General<i64, "x", "sp">;
def OnlyX0 : RegisterClass<[i64], 8, [X0], ["x0"]>;
// The epilogue leaves it alone, and a `bti c` accepts a jump through it.
def OnlyX17 : RegisterClass<[i64], 8, [X17], ["x17"]>;

defvar volatileFloats = !range(8) # !range(16, 32);
class Floats<list<ValueType> types, int bytes, string prefix, list<int> numbers = volatileFloats # !range(8, 16)>
    : RegisterClass<types, bytes, Named<"V", prefix, numbers>.Members, Named<"V", prefix, numbers>.Names> {
  ValueType VT = !if(!empty(types), i8, !head(types));
}
// Directives for the unwinder use these names.
def B : Floats<[], 1, "b">;
def H : Floats<[f16], 2, "h">;
def S : Floats<[f32], 4, "s">;
def D : Floats<[f64, v8i8, v4i16, v2i32, v1i64, v4f16, v2f32, v1f64], 8, "d">;
// A call keeps only the lower halves of v8 to v15.
def Q : Floats<[f128, v16i8, v8i16, v4i32, v2i64, v8f16, v4f32, v2f64], 16, "q", volatileFloats>;
// After allocation: one that holds less may be read whole, wherever it lies.
def AnyQ : Floats<[], 16, "q">;
let Units = 2, UnitClass = Q in
  def QQ : Floats<[v32i8], 32, "q", !range(7) # !range(16, 31)>;

// The same registers, spelled as v0 or as a scalar of another width.
class Spelled<RegisterClass registers, string letter>
    : RegisterOperand<registers, "|p, o| print::register(p, '" # letter # "', o[0])">;
def VD : Spelled<D, "v">;
def VQ : Spelled<Q, "v">;

defvar callerSaved = Named<"X", "", !range(19) # [30]>.Members # Named<"V", "", volatileFloats>.Members # [NZCV];
