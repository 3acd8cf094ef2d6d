//! Attributes of functions, parameters and calls, and calling conventions.

use std::fmt;

use cranelift_entity::entity_impl;

use crate::{Align, ConstId, TypeId};

keyword_enum! {
    /// The name of an attribute that LLVM defines.
    Attr {
        Align = "align", AlignStack = "alignstack", AllocAlign = "allocalign", AllocKind = "allockind",
        AllocPtr = "allocptr", AllocSize = "allocsize", AlwaysInline = "alwaysinline", ArgMemOnly = "argmemonly",
        Builtin = "builtin", ByRef = "byref", ByVal = "byval", Captures = "captures", Cold = "cold",
        Convergent = "convergent", CoroElideSafe = "coro_elide_safe",
        CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", DeadOnReturn = "dead_on_return",
        DeadOnUnwind = "dead_on_unwind", Dereferenceable = "dereferenceable",
        DereferenceableOrNull = "dereferenceable_or_null",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", ElementType = "elementtype",
        FnRetThunkExtern = "fn_ret_thunk_extern", Hot = "hot", HybridPatchable = "hybrid_patchable",
        ImmArg = "immarg", InaccessibleMemOnly = "inaccessiblememonly",
        InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", InAlloca = "inalloca",
        Initializes = "initializes", InlineHint = "inlinehint", InReg = "inreg", JumpTable = "jumptable",
        Memory = "memory", MinSize = "minsize", MustProgress = "mustprogress", Naked = "naked", Nest = "nest",
        NoAlias = "noalias", NoBuiltin = "nobuiltin", NoCallback = "nocallback", NoCapture = "nocapture",
        NoCfCheck = "nocf_check", NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource", NoDuplicate = "noduplicate", NoExt = "noext",
        NoFpClass = "nofpclass", NoFree = "nofree", NoImplicitFloat = "noimplicitfloat", NoInline = "noinline",
        NoMerge = "nomerge", NonLazyBind = "nonlazybind", NonNull = "nonnull", NoOutline = "nooutline",
        NoProfile = "noprofile", NoRecurse = "norecurse", NoRedZone = "noredzone", NoReturn = "noreturn",
        NoSanitizeBounds = "nosanitize_bounds", NoSanitizeCoverage = "nosanitize_coverage", NoSync = "nosync",
        NoUndef = "noundef", NoUnwind = "nounwind", NullPointerIsValid = "null_pointer_is_valid",
        OptDebug = "optdebug", OptForFuzzing = "optforfuzzing", OptNone = "optnone", OptSize = "optsize",
        Preallocated = "preallocated", PresplitCoroutine = "presplitcoroutine", Range = "range",
        ReadNone = "readnone", ReadOnly = "readonly", Returned = "returned", ReturnsTwice = "returns_twice",
        SafeStack = "safestack", SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemory = "sanitize_memory",
        SanitizeMemTag = "sanitize_memtag", SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime", SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread", SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack",
        SignExt = "signext", SkipProfile = "skipprofile", Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening", SRet = "sret", Ssp = "ssp", SspReq = "sspreq",
        SspStrong = "sspstrong", StrictFp = "strictfp", SwiftAsync = "swiftasync", SwiftError = "swifterror",
        SwiftSelf = "swiftself", UwTable = "uwtable", VScaleRange = "vscale_range", WillReturn = "willreturn",
        Writable = "writable", WriteOnly = "writeonly", ZeroExt = "zeroext",
    }
}

/// One attribute with its argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Flag(Attr),
    /// `align 8`, `dereferenceable(4)`.
    Int(Attr, u64),
    /// `byval(%struct.S)`.
    Type(Attr, TypeId),
    /// `range(i8 0, 10)`: from the first integer up to, and without, the second.
    Range(ConstId, ConstId),
    /// `memory(argmem: read)`, `nofpclass(nan)`: the text between the parentheses.
    Text(Attr, Box<str>),
    /// `"key"="value"`; the value is empty if there is none.
    String(Box<str>, Box<str>),
}

impl Attribute {
    /// Its name, unless it is a string attribute.
    pub fn attr(&self) -> Option<Attr> {
        match *self {
            Self::Flag(attr) | Self::Int(attr, _) | Self::Type(attr, _) | Self::Text(attr, _) => Some(attr),
            Self::Range(..) => Some(Attr::Range),
            Self::String(..) => None,
        }
    }
}

/// A set in [`Module::attributes`](crate::Module::attributes). The default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttrsId(u32);
entity_impl!(AttrsId, "attrs");

impl AttrsId {
    pub const EMPTY: Self = Self(0);
}

/// The attributes of one function, result or parameter, with `#N` groups spliced in. Of duplicates the last counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet(pub Vec<Attribute>);

impl AttrSet {
    /// The attribute of this name.
    pub fn get(&self, attr: Attr) -> Option<&Attribute> {
        self.0.iter().rfind(|attribute| attribute.attr() == Some(attr))
    }

    /// Whether there is an attribute of this name.
    pub fn has(&self, attr: Attr) -> bool {
        self.get(attr).is_some()
    }

    /// The argument of `dereferenceable` and its like.
    pub fn int(&self, attr: Attr) -> Option<u64> {
        if let Attribute::Int(_, value) = self.get(attr)? { Some(*value) } else { None }
    }

    /// The argument of `byval` and its like.
    pub fn ty(&self, attr: Attr) -> Option<TypeId> {
        if let Attribute::Type(_, ty) = self.get(attr)? { Some(*ty) } else { None }
    }

    /// The arguments of `memory` and its like.
    pub fn text(&self, attr: Attr) -> Option<&str> {
        if let Attribute::Text(_, text) = self.get(attr)? { Some(text) } else { None }
    }

    /// The argument of `align`.
    pub fn align(&self) -> Option<Align> {
        Align::new(self.int(Attr::Align)?)
    }

    /// The bounds of `range`.
    pub fn range(&self) -> Option<(ConstId, ConstId)> {
        if let &Attribute::Range(low, high) = self.get(Attr::Range)? { Some((low, high)) } else { None }
    }

    /// The value of the string attribute `key`.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|attribute| match attribute {
            Attribute::String(name, value) if **name == *key => Some(&**value),
            _ => None,
        })
    }
}

/// All the attributes of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    pub function: AttrsId,
    pub ret: AttrsId,
    /// May be shorter than the list of parameters.
    pub params: smallvec::SmallVec<[AttrsId; 4]>,
}

impl AttrList {
    /// The attributes of a parameter or argument.
    pub fn param(&self, index: usize) -> AttrsId {
        self.params.get(index).copied().unwrap_or_default()
    }
}

/// A calling convention, by LLVM's number for it. The default is `C`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConv(pub u32);

macro_rules! calling_conventions {
    ($($number:literal $name:ident $text:literal),* $(,)?) => {
        impl CallingConv {
            $(pub const $name: Self = Self($number);)*

            /// The convention that is spelled `word`.
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($text => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for CallingConv {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.0 {
                    $($number => f.write_str($text),)*
                    number => write!(f, "cc {number}"),
                }
            }
        }
    };
}

calling_conventions! {
    0 C "ccc", 8 FAST "fastcc", 9 COLD "coldcc", 10 GHC "ghccc", 13 ANY_REG "anyregcc",
    14 PRESERVE_MOST "preserve_mostcc", 15 PRESERVE_ALL "preserve_allcc", 16 SWIFT "swiftcc",
    17 CXX_FAST_TLS "cxx_fast_tlscc", 18 TAIL "tailcc", 19 CFGUARD_CHECK "cfguard_checkcc",
    20 SWIFT_TAIL "swifttailcc", 21 PRESERVE_NONE "preserve_nonecc", 64 X86_STDCALL "x86_stdcallcc",
    65 X86_FASTCALL "x86_fastcallcc", 66 ARM_APCS "arm_apcscc", 67 ARM_AAPCS "arm_aapcscc",
    68 ARM_AAPCS_VFP "arm_aapcs_vfpcc", 69 MSP430_INTR "msp430_intrcc", 70 X86_THISCALL "x86_thiscallcc",
    71 PTX_KERNEL "ptx_kernel", 72 PTX_DEVICE "ptx_device", 75 SPIR_FUNC "spir_func", 76 SPIR_KERNEL "spir_kernel",
    77 INTEL_OCL_BI "intel_ocl_bicc", 78 X86_64_SYSV "x86_64_sysvcc", 79 WIN64 "win64cc",
    80 X86_VECTORCALL "x86_vectorcallcc", 81 HHVM "hhvmcc", 82 HHVM_C "hhvm_ccc", 83 X86_INTR "x86_intrcc",
    84 AVR_INTR "avr_intrcc", 85 AVR_SIGNAL "avr_signalcc", 87 AMDGPU_VS "amdgpu_vs", 88 AMDGPU_GS "amdgpu_gs",
    89 AMDGPU_PS "amdgpu_ps", 90 AMDGPU_CS "amdgpu_cs", 91 AMDGPU_KERNEL "amdgpu_kernel",
    92 X86_REGCALL "x86_regcallcc", 93 AMDGPU_HS "amdgpu_hs", 95 AMDGPU_LS "amdgpu_ls", 96 AMDGPU_ES "amdgpu_es",
    97 AARCH64_VECTOR_PCS "aarch64_vector_pcs", 98 AARCH64_SVE_VECTOR_PCS "aarch64_sve_vector_pcs",
    100 AMDGPU_GFX "amdgpu_gfx", 102 AARCH64_SME_FROM_X0 "aarch64_sme_preservemost_from_x0",
    103 AARCH64_SME_FROM_X2 "aarch64_sme_preservemost_from_x2", 104 AMDGPU_CS_CHAIN "amdgpu_cs_chain",
    105 AMDGPU_CS_CHAIN_PRESERVE "amdgpu_cs_chain_preserve", 106 M68K_RTD "m68k_rtdcc", 107 GRAAL "graalcc",
    110 RISCV_VECTOR "riscv_vector_cc", 111 AARCH64_SME_FROM_X1 "aarch64_sme_preservemost_from_x1",
    124 AMDGPU_GFX_WHOLE_WAVE "amdgpu_gfx_whole_wave",
}
