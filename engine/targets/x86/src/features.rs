//! Processors and their features.

use litdiff_codegen::RequestError;

/// A set of the features that change the code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Features(u32);

/// Defines each feature with all that it implies, and the table of their names.
macro_rules! features {
    ($($feature:ident $name:literal [$($implied:ident)*])*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "these repeat the constants' names")]
        enum Bit { $($feature),* }
        impl Features {
            $(pub(crate) const $feature: Features = Features(1 << Bit::$feature as u32 $(| Features::$implied.0)*);)*
        }
        const NAMED: &[(&str, Features)] = &[$(($name, Features::$feature)),*];
    };
}

features! {
    SSE "sse" []
    SSE2 "sse2" [SSE]
    SSE3 "sse3" [SSE2]
    SSSE3 "ssse3" [SSE3]
    SSE41 "sse4.1" [SSSE3]
    SSE42 "sse4.2" [SSE41]
    AVX "avx" [SSE42]
    AVX2 "avx2" [AVX]
    FMA "fma" [AVX]
    F16C "f16c" [AVX]
    AVX512 "avx512f" [AVX2 FMA F16C]
    VL "avx512vl" [AVX512]
    BW "avx512bw" [AVX512]
    DQ "avx512dq" [AVX512]
    CD "avx512cd" [AVX512]
    VPOPCNTDQ "avx512vpopcntdq" [AVX512]
    BMI "bmi" []
    BMI2 "bmi2" []
    LZCNT "lzcnt" []
    POPCNT "popcnt" []
    MOVBE "movbe" []
    SOFT_FLOAT "soft-float" []
    VZEROUPPER "vzeroupper" []
    PREFER_256 "prefer-256-bit" []
    FAST_HOPS "fast-hops" []
    SLOW_INCDEC "slow-incdec" []
}

/// Extensions whose own instructions are never selected, under the features that they imply.
const UNUSED: &[(&str, &str)] = &[
    ("sse2", "aes gfni kl pclmul sha widekl"),
    ("sse3", "sse4a"),
    ("avx", "fma4 sm3 vpclmulqdq xop"),
    ("avx2", "avxifma avxneconvert avxvnni avxvnniint16 avxvnniint8 sha512 sm4 vaes"),
    ("avx512f", "avx512ifma avx512vnni avx512vp2intersect"),
    ("avx512bw", "avx512bf16 avx512bitalg avx512fp16 avx512vbmi avx512vbmi2"),
    ("avx512bw avx512cd avx512dq avx512vl avx512vpopcntdq", "avx10.1 avx10.1-512 avx10.2 avx10.2-512"),
    (
        "",
        "64bit 64bit-mode adx allow-light-256-bit branch-hint branchfusion ccmp cf cldemote clflushopt clwb clzero cmov \
         cmpccxadd crc32 cx16 cx8 egpr enqcmd ermsb evex512 faster-shift-than-shuffle fsgsbase fsrm fxsr hreset \
         idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid lea-sp lea-uses-ag lwp macrofusion mmx movdir64b \
         movdiri movrs mwaitx ndd nf nopl pad-short-functions pconfig pku ppx prefetchi prfchw ptwrite push2pop2 raoint \
         rdpid rdpru rdrnd rdseed rtm sahf sbb-dep-breaking serialize sgx shstk sse-unaligned-mem tbm tsxldtrk uintr \
         use-glm-div-sqrt-costs use-slm-arith-costs usermsr waitpkg wbnoinvd x87 xsave xsavec xsaveopt xsaves zu",
    ),
];
/// Families of tunings, and AMX.
const UNUSED_PREFIXES: [&str; 7] = ["amx-", "false-deps-", "fast-", "no-bypass-delay", "prefer-", "slow-", "tuning-"];
/// Modes and hardenings that the code would have to follow. They may only be turned off.
const REFUSED: &str = "16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
                       retpoline-external-thunk retpoline-indirect-branches retpoline-indirect-calls seses \
                       tagged-globals x32";

/// Processors, under another that they extend and the features that they add to it.
const PROCESSORS: &[(&str, &str, &str)] = &[
    ("", "sse2 vzeroupper", "generic k8 opteron athlon64 athlon-fx"),
    ("generic", "slow-incdec", "x86-64"),
    ("generic", "sse3", "nocona k8-sse3 opteron-sse3 athlon64-sse3"),
    ("nocona", "lzcnt popcnt", "amdfam10 barcelona"),
    ("barcelona", "ssse3 -vzeroupper", "btver1"),
    ("generic", "ssse3", "core2"),
    ("core2", "movbe", "atom bonnell"),
    ("generic", "sse4.1", "penryn"),
    ("generic", "sse4.2 popcnt", "x86-64-v2 corei7 nehalem westmere"),
    ("nehalem", "movbe slow-incdec", "silvermont slm goldmont goldmont-plus tremont"),
    ("nehalem", "avx", "sandybridge corei7-avx"),
    ("sandybridge", "lzcnt", "bdver1"),
    ("bdver1", "bmi f16c fma", "bdver2 bdver3"),
    ("bdver1", "bmi f16c movbe fast-hops -vzeroupper", "btver2"),
    ("sandybridge", "f16c", "ivybridge core-avx-i"),
    (
        "ivybridge",
        "avx2 bmi bmi2 fma lzcnt movbe",
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake \
         pantherlake gracemont sierraforest grandridge clearwaterforest bdver4 znver1 znver2 znver3",
    ),
    ("haswell", "avx512cd slow-incdec -vzeroupper", "knl"),
    ("knl", "avx512vpopcntdq", "knm"),
    (
        "haswell",
        "avx512bw avx512cd avx512dq avx512vl prefer-256-bit",
        "x86-64-v4 skx skylake-avx512 cascadelake cooperlake cannonlake",
    ),
    (
        "skx",
        "avx512vpopcntdq",
        "icelake-client icelake-server rocketlake tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d \
         diamondrapids",
    ),
    ("icelake-server", "-prefer-256-bit", "znver4 znver5"),
];

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

impl Features {
    /// `switches` is a list such as `+avx2,-fma`, in which a plus is optional.
    pub(crate) fn new(processor: &str, switches: &str) -> Result<Features, RequestError> {
        let name = if processor.is_empty() { "generic" } else { processor };
        let mut features = Features::of_processor(name).ok_or_else(|| RequestError::Processor(name.into()))?;
        litdiff_codegen::apply_features(switches, |name, is_on| {
            features.switched(name, is_on).map(|set| features = set)
        })?;
        // Without it, floats would be on the x87's stack.
        if !features.has(Features::SSE2) && !features.has(Features::SOFT_FLOAT) {
            return Err(RequestError::Feature("-sse2".into()));
        }
        Ok(features)
    }

    fn of_processor(name: &str) -> Option<Features> {
        let (older, added, _) = PROCESSORS.iter().find(|(_, _, names)| is_among(names, name))?;
        let base = if older.is_empty() { Features(0) } else { Features::of_processor(older)? };
        added.split(' ').try_fold(base, |set, name| set.switched(name, true))
    }

    /// Turning a feature off turns off all that imply it.
    fn switched(self, name: &str, is_on: bool) -> Option<Features> {
        if let Some(&(_, feature)) = NAMED.iter().find(|(known, _)| *known == name) {
            let dependents = NAMED.iter().zip(0..).filter(|((_, other), _)| other.has(feature));
            return Some(if is_on {
                self.with(feature)
            } else {
                Features(dependents.fold(self.0, |set, (_, bit)| set & !(1 << bit)))
            });
        }
        match UNUSED.iter().find(|(_, names)| is_among(names, name)) {
            Some((implied, _)) if is_on => {
                implied.split_ascii_whitespace().try_fold(self, |set, name| set.switched(name, true))
            }
            Some(_) => Some(self),
            None if is_among(REFUSED, name) => (!is_on).then_some(self),
            None => UNUSED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)).then_some(self),
        }
    }

    pub(crate) fn has(self, feature: Features) -> bool {
        self.0 & feature.0 == feature.0
    }

    pub(crate) fn with(self, feature: Features) -> Features {
        Features(self.0 | feature.0)
    }
}
