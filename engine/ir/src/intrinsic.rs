//! The intrinsics that every target shares.

keyword_enum! {
    /// What a function named `llvm.*` does. A variant's keyword is the name without `llvm.` and type suffixes.
    Intrinsic {
        /// A target's own intrinsic, or a rare one: go by the function's name, with [`has_base_name`].
        Other = "",

        Abs = "abs", SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", SCmp = "scmp", UCmp = "ucmp",
        BitReverse = "bitreverse", BSwap = "bswap", CtPop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", Fshl = "fshl",
        Fshr = "fshr", ClMul = "clmul",
        SAddWithOverflow = "sadd.with.overflow", UAddWithOverflow = "uadd.with.overflow",
        SSubWithOverflow = "ssub.with.overflow", USubWithOverflow = "usub.with.overflow",
        SMulWithOverflow = "smul.with.overflow", UMulWithOverflow = "umul.with.overflow",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SShlSat = "sshl.sat", UShlSat = "ushl.sat",
        SMulFix = "smul.fix", UMulFix = "umul.fix", SMulFixSat = "smul.fix.sat", UMulFixSat = "umul.fix.sat",
        SDivFix = "sdiv.fix", UDivFix = "udiv.fix", SDivFixSat = "sdiv.fix.sat", UDivFixSat = "udiv.fix.sat",

        Sqrt = "sqrt", FAbs = "fabs", CopySign = "copysign", Fma = "fma", FMulAdd = "fmuladd",
        MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum", MinimumNum = "minimumnum",
        MaximumNum = "maximumnum", Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint",
        NearbyInt = "nearbyint", Round = "round", RoundEven = "roundeven", LRound = "lround", LLRound = "llround",
        LRint = "lrint", LLRint = "llrint", Canonicalize = "canonicalize", IsFpClass = "is.fpclass",
        FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat", FpTruncRound = "fptrunc.round",
        ConvertToFp16 = "convert.to.fp16", ConvertFromFp16 = "convert.from.fp16",
        ArithmeticFence = "arithmetic.fence", GetRounding = "get.rounding", SetRounding = "set.rounding",
        Pow = "pow", PowI = "powi", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Log = "log", Log2 = "log2",
        Log10 = "log10", Ldexp = "ldexp", Frexp = "frexp", Modf = "modf", Sin = "sin", Cos = "cos", Tan = "tan",
        SinCos = "sincos", ASin = "asin", ACos = "acos", ATan = "atan", ATan2 = "atan2", SinH = "sinh",
        CosH = "cosh", TanH = "tanh",

        ReduceAdd = "vector.reduce.add", ReduceMul = "vector.reduce.mul", ReduceAnd = "vector.reduce.and",
        ReduceOr = "vector.reduce.or", ReduceXor = "vector.reduce.xor", ReduceSMax = "vector.reduce.smax",
        ReduceSMin = "vector.reduce.smin", ReduceUMax = "vector.reduce.umax", ReduceUMin = "vector.reduce.umin",
        ReduceFAdd = "vector.reduce.fadd", ReduceFMul = "vector.reduce.fmul", ReduceFMax = "vector.reduce.fmax",
        ReduceFMin = "vector.reduce.fmin", ReduceFMaximum = "vector.reduce.fmaximum",
        ReduceFMinimum = "vector.reduce.fminimum", VectorInsert = "vector.insert", VectorExtract = "vector.extract",
        VectorReverse = "vector.reverse", VectorInterleave2 = "vector.interleave2",
        VectorDeinterleave2 = "vector.deinterleave2", StepVector = "stepvector", VScale = "vscale",
        GetActiveLaneMask = "get.active.lane.mask",

        MemCpy = "memcpy", MemCpyInline = "memcpy.inline", MemMove = "memmove", MemSet = "memset",
        MemSetInline = "memset.inline", MemCpyAtomic = "memcpy.element.unordered.atomic",
        MemMoveAtomic = "memmove.element.unordered.atomic", MemSetAtomic = "memset.element.unordered.atomic",
        MaskedLoad = "masked.load", MaskedStore = "masked.store", MaskedGather = "masked.gather",
        MaskedScatter = "masked.scatter", MaskedExpandLoad = "masked.expandload",
        MaskedCompressStore = "masked.compressstore", Prefetch = "prefetch", PtrMask = "ptrmask",
        LoadRelative = "load.relative", ThreadLocalAddress = "threadlocal.address",

        VaStart = "va_start", VaEnd = "va_end", VaCopy = "va_copy", StackSave = "stacksave",
        StackRestore = "stackrestore", ReturnAddress = "returnaddress", FrameAddress = "frameaddress",
        ReadCycleCounter = "readcyclecounter", Trap = "trap", DebugTrap = "debugtrap", UbsanTrap = "ubsantrap",

        Assume = "assume", Expect = "expect", ExpectWithProbability = "expect.with.probability",
        IsConstant = "is.constant", ObjectSize = "objectsize", LifetimeStart = "lifetime.start",
        LifetimeEnd = "lifetime.end", InvariantStart = "invariant.start", InvariantEnd = "invariant.end",
        LaunderInvariantGroup = "launder.invariant.group", StripInvariantGroup = "strip.invariant.group",
        NoAliasScopeDecl = "experimental.noalias.scope.decl", Annotation = "annotation",
        PtrAnnotation = "ptr.annotation", VarAnnotation = "var.annotation", DoNothing = "donothing",
        SideEffect = "sideeffect", FakeUse = "fake.use",
    }
}

impl Intrinsic {
    /// The intrinsic that a function's name stands for, or `None` unless the name starts with `llvm.`.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut base = name.strip_prefix("llvm.")?;
        loop {
            if let Some(intrinsic) = Self::from_keyword(base) {
                return Some(intrinsic);
            }
            match base.rsplit_once('.') {
                Some((shorter, suffix)) if is_type_suffix(suffix) => base = shorter,
                _ => return Some(Self::Other),
            }
        }
    }
}

/// Whether `name` is `base` with nothing after it but type suffixes, as `llvm.amdgcn.ubfe.i32` is for
/// `llvm.amdgcn.ubfe`.
pub fn has_base_name(name: &str, base: &str) -> bool {
    name.strip_prefix(base).is_some_and(|rest| {
        rest.is_empty() || rest.strip_prefix('.').is_some_and(|rest| rest.split('.').all(is_type_suffix))
    })
}

/// LLVM derives suffixes from the signature and ignores the written ones, so tests are careless about them. What
/// must not pass for one is the rest of a longer name, like the `pattern` of `memset.pattern`.
fn is_type_suffix(part: &str) -> bool {
    part.is_empty()
        || part.bytes().any(|byte| byte.is_ascii_digit())
        || matches!(part, "half" | "bfloat" | "float" | "double" | "ptr" | "i" | "f")
}
