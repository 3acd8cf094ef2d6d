//! Regexes that are compiled once, when first used.

/// A `&'static` regex for text or, after `bytes`, for bytes.
macro_rules! regex {
    ($pattern:literal) => {
        regex!(::regex::Regex, $pattern)
    };
    (bytes $pattern:literal) => {
        regex!(::regex::bytes::Regex, $pattern)
    };
    ($kind:ty, $pattern:literal) => {{
        static REGEX: std::sync::LazyLock<$kind> =
            std::sync::LazyLock::new(|| <$kind>::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
