//! Tells comments from patterns, so that the lint stays quiet on prose.

use crate::text::lossy;

/// Words that sentences have and instructions do not. `and`, `or`, `not` and `to` are opcodes and keywords.
const SENTENCE_WORDS: &str = "\
    about also an any are because been but can cannot can't could currently do does doesn't don't for from had has \
    have here how if into is isn't it it's its may must need needs no of only our should shouldn't since so some \
    still sure than that the their then there these they this those uses was we were what when where whether which \
    while why will with without won't would";

/// Headings of notes, and the keywords of lit and other test tools.
const TAGS: &str = "\
    ABI ALLOW_RETRIES ASSERT ASSERTS ATTENTION BUG CAUTION COM DEFINE DESCRIPTION EDIT END ERROR EXAMPLE FIX HACK \
    IMPORTANT INFO IR ISSUE LLVM NB NOLINT NOTE NOTES PR PS REDEFINE REQUIRES RUN SAFETY SEE SPDX TBD TEST \
    UNSUPPORTED UPDATE URL UTC_ARGS UTC-ARGS WARN WARNING XFAIL XXX";

/// Parts of a prefix that say it is switched off on purpose.
const PARKED: [&str; 5] = ["FIXME", "TODO", "XXX", "DISABLE", "XFAIL"];

pub(super) fn has_pattern_syntax(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair == b"{{" || pair == b"[[")
}

pub(super) fn is_prose(text: &[u8]) -> bool {
    if has_pattern_syntax(text) {
        return false;
    }
    let text = lossy(text).to_lowercase();
    let words: Vec<_> = text.split_whitespace().map(|word| word.trim_end_matches(['.', '?', '!'])).collect();
    let is_plain = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || c == '\'');
    let looks_like_code = text.contains(['%', '$', '[', '=', '@']);
    words.iter().any(|word| SENTENCE_WORDS.split(' ').any(|known| known == *word))
        || !looks_like_code && words.windows(4).any(|run| run.iter().all(is_plain))
        || !looks_like_code && words.len() > 1 && text.ends_with(['.', '?'])
}

/// Whether the text has the punctuation or register names of assembly or IR.
pub(super) fn looks_like_code(text: &[u8]) -> bool {
    let has = |wanted: fn(&u8) -> bool| text.iter().any(wanted);
    has_pattern_syntax(text) || has(|byte| b"%$[".contains(byte)) || text.contains(&b',') && has(u8::is_ascii_digit)
}

pub(super) fn is_tag(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_');
    TAGS.split(' ').any(|tag| tag == letters) || is_parked(word)
}

pub(super) fn is_parked(word: &str) -> bool {
    PARKED.iter().any(|part| word.contains(part))
}
