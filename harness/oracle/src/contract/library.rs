//! The functions whose meaning a compiler knows.

const MATH: &str = "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 expm1 fabs fdim floor fma fmax \
    fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp ldexp llrint llround log log10 log1p log2 lrint lround \
    modf nearbyint pow rint round roundeven sin sincos sinh sqrt tan tanh trunc";
const STRINGS: &str = "bcmp bzero memchr memcmp memcpy memmove mempcpy memset stpcpy strcmp strcpy strlen strnlen";

/// Whether a compiler may add, remove or rewrite calls to the function of this name: `sqrtf`, `memcmp`, `strlen`.
///
/// Such calls are not compared. The interpreter computes what the function does, or skips. A machine supplies the real
/// thing, as it does for `__udivti3`; if the code calls one that it lacks, it skips the trial and names it.
pub fn is_library_function(name: &str) -> bool {
    math_function(name).is_some() || STRINGS.split(' ').any(|known| known == name)
}

/// The name of a function of libm without its suffix for the type.
pub(crate) fn math_function(name: &str) -> Option<&'static str> {
    MATH.split(' ').find(|base| matches!(name.strip_prefix(base), Some("" | "f" | "l" | "f128")))
}
