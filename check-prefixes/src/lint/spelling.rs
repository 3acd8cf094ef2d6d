//! Judges the words that stand where a directive could, but that no FileCheck call reads.

use std::collections::BTreeMap;

use super::prose::{has_pattern_syntax, is_parked, is_prose, is_tag, looks_like_code};
use super::{File, Rule, Word};
use crate::directive::SUFFIXES;
use crate::text::find;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colon {
    Attached,
    Spaced,
    Missing,
}

/// A word taken apart as if it were a directive.
struct Suspect<'a> {
    word: Word<'a>,
    base: &'a str,
    /// A valid suffix with its hyphen, or nothing.
    suffix: &'a str,
    colon: Colon,
    pattern: &'a [u8],
}

impl<'a> Suspect<'a> {
    fn new(word: Word<'a>) -> Self {
        let after = word.after.strip_prefix(b"{LITERAL}").unwrap_or(word.after);
        let (colon, pattern) = match after.trim_ascii_start() {
            [b':', pattern @ ..] if after.starts_with(b":") => (Colon::Attached, pattern),
            [b':', pattern @ ..] => (Colon::Spaced, pattern),
            pattern => (Colon::Missing, pattern),
        };
        let mut hyphens = word.text.match_indices('-').map(|(at, _)| at);
        let (base, suffix) =
            word.text.split_at(hyphens.find(|&at| is_suffix(&word.text[at + 1..])).unwrap_or(word.text.len()));
        Self { word, base, suffix, colon, pattern: pattern.trim_ascii() }
    }

    /// Whether what follows the word could be a pattern.
    fn has_pattern(&self) -> bool {
        self.suffix == "-EMPTY" && self.pattern.is_empty() || !self.pattern.is_empty() && !is_prose(self.pattern)
    }
}

fn is_suffix(text: &str) -> bool {
    SUFFIXES.iter().any(|(name, _)| *name == text)
        || text.strip_prefix("COUNT-").is_some_and(|n| n.parse::<u32>().is_ok())
}

pub(super) fn check(file: &mut File, words: &[Word], calls_file_check: bool) {
    let mut unread = BTreeMap::<&str, Vec<Suspect>>::new();
    for suspect in words.iter().map(|&word| Suspect::new(word)) {
        match typo(file, &suspect) {
            Some((rule, message, correct)) => {
                file.report(rule, suspect.word.line, suspect.word.offset, message, format!("write '{correct}:'"));
            }
            None if suspect.colon == Colon::Attached => unread.entry(suspect.base).or_default().push(suspect),
            None => {}
        }
    }
    let mut unread: Vec<_> = unread.into_values().filter(|uses| is_prefix(uses)).collect();
    unread.sort_by_key(|uses| uses[0].word.line);
    for uses in unread.iter().take(if calls_file_check { usize::MAX } else { 1 }) {
        let Suspect { word, base, .. } = uses[0];
        let (rule, message, fix) = if calls_file_check {
            let lines =
                if uses.len() == 1 { "its line is".to_owned() } else { format!("its {} lines are", uses.len()) };
            let message = format!("no RUN line enables the prefix '{base}', so {lines} never checked");
            (Rule::UnusedPrefix, message, format!("add {base} to a RUN line's --check-prefixes, or remove the checks"))
        } else {
            let flag = if base == "CHECK" { String::new() } else { format!(" --check-prefix={base}") };
            let message = "this file has checks, but no RUN line calls FileCheck".to_owned();
            (Rule::NoFileCheck, message, format!("end a RUN line with '| FileCheck %s{flag}'"))
        };
        file.report(rule, word.line, word.offset, message, fix);
    }
}

/// Whether these uses of one word, each with its colon, are directives and not headings or labels.
fn is_prefix(uses: &[Suspect]) -> bool {
    let base = uses[0].base;
    let is_certain =
        |suspect: &Suspect| !suspect.suffix.is_empty() || base.starts_with("CHECK") && suspect.has_pattern();
    if is_parked(base) || !base.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return false;
    }
    let is_capitals =
        base.starts_with(|c: char| c.is_ascii_uppercase()) && !base.contains(|c: char| c.is_ascii_lowercase());
    // A RUN line under another name is switched off on purpose.
    let is_likely =
        |suspect: &Suspect| suspect.word.in_comment && suspect.has_pattern() && !is_command(suspect.pattern);
    // One letter before a bracket names a value in a diagram.
    let is_diagram = base.len() == 1 && uses[0].pattern.starts_with(b"[") && !has_pattern_syntax(uses[0].pattern);
    uses.iter().any(is_certain) || !is_diagram && is_capitals && !is_tag(base) && uses.iter().all(is_likely)
}

fn is_command(text: &[u8]) -> bool {
    let names_file = text.split(u8::is_ascii_whitespace).any(|word| matches!(word, b"%s" | b"<%s" | b"%t"));
    names_file || find(text, b"FileCheck ").is_some() && text.contains(&b'|') || text.ends_with(b"\\")
}

/// The rule, the message and the right spelling, if this is a directive with a slip in it.
fn typo(file: &File, suspect: &Suspect) -> Option<(Rule, String, String)> {
    let Suspect { word: Word { text, .. }, base, suffix, colon, pattern } = *suspect;
    let is_run = text.eq_ignore_ascii_case("RUN") || matches!(text, "RNU" | "URN" | "RUNN" | "RUN-");
    if is_run
        && is_command(pattern)
        && (colon != Colon::Missing || text == "RUN")
        && !(colon == Colon::Missing && is_prose(pattern))
    {
        return Some((
            Rule::BrokenRun,
            "this line is never run: it lacks an exact 'RUN:'".to_owned(),
            "RUN".to_owned(),
        ));
    }
    if file.enabled.contains(base) || file.enabled.contains(text) {
        return bad_colon(file, suspect);
    }
    if colon == Colon::Missing && (suffix.is_empty() && !text.contains(['-', '_']) || !suspect.has_pattern()) {
        return None;
    }
    let ignored = |part| format!("'{text}' is ignored: its {part} is misspelled");
    if let Some(correct) = file.enabled.iter().rev().find_map(|prefix| fix_suffix(prefix, text)) {
        let message = match text.contains("_") && correct == text.replace('_', "-") {
            true => format!("'{text}' is not a directive: a suffix follows a hyphen"),
            false => ignored("suffix"),
        };
        return Some((Rule::MisspelledSuffix, message, correct));
    }
    let capitals = text.to_ascii_uppercase();
    let in_capitals = Suspect::new(Word { text: &capitals, ..suspect.word });
    if !in_capitals.suffix.is_empty() && file.enabled.contains(in_capitals.base) {
        return Some((Rule::MisspelledPrefix, ignored("prefix"), capitals));
    }
    let is_directive =
        !suffix.is_empty() || colon != Colon::Missing && suspect.word.in_comment && suspect.has_pattern();
    let meant = file.enabled.iter().find(|prefix| is_slip(base, prefix)).filter(|_| is_directive)?;
    Some((Rule::MisspelledPrefix, ignored("prefix"), format!("{meant}{suffix}")))
}

/// For a word that is spelled correctly.
fn bad_colon(file: &File, suspect: &Suspect) -> Option<(Rule, String, String)> {
    let Suspect { word, base, suffix, colon, pattern } = *suspect;
    let text = word.text;
    if colon == Colon::Spaced && !(suffix.is_empty() && base != "CHECK" && is_prose(pattern)) {
        return Some((
            Rule::SpaceBeforeColon,
            format!("'{text}' is ignored: a space precedes its colon"),
            text.to_owned(),
        ));
    }
    // A prefix is often a target's name, which also starts sentences.
    let has_neighbour = || {
        let next = file.directives.partition_point(|directive| directive.word.line + 1 < word.line);
        file.directives.get(next).is_some_and(|directive| directive.word.line <= word.line + 1)
    };
    let separated = word.after.first().is_none_or(|byte| b" \t;{.".contains(byte));
    let is_directive = !suffix.is_empty()
        || base.starts_with("CHECK")
        || has_pattern_syntax(pattern)
        || has_neighbour() && (looks_like_code(pattern) || !pattern.contains(&b' '));
    let message = format!("'{text}' is ignored: it has no colon");
    (colon == Colon::Missing && separated && is_directive && suspect.has_pattern())
        .then(|| (Rule::MissingColon, message, text.to_owned()))
}

/// The directive that `text` was meant to be, if it is `prefix` and a damaged suffix.
fn fix_suffix(prefix: &str, text: &str) -> Option<String> {
    let rest = text.strip_prefix(prefix)?;
    let written = rest.trim_matches(['-', '_']).to_ascii_uppercase();
    let name = written.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_');
    if distance(name, "COUNT") <= 1 {
        let count = written[name.len()..].trim_start_matches(['-', '_']);
        return Some(format!("{prefix}-COUNT-{}", if count.is_empty() { "N" } else { count }));
    }
    let is_meant = |suffix: &&str| {
        // `CHECK-NO` and `CHECK-SME` are as likely to be prefixes of their own.
        let is_slip =
            distance(&written, suffix) == 1 && name == written && !matches!(name, "NO" | "SME" | "DOT" | "OPT" | "GOT");
        written == **suffix || written == format!("{suffix}-{suffix}") || is_slip && rest.starts_with(['-', '_'])
    };
    let suffix = SUFFIXES.iter().map(|(name, _)| *name).find(is_meant)?;
    Some(format!("{prefix}-{suffix}"))
}

/// Prefixes of one family differ by a digit or a last letter (`GFX9`, `SI`, `AVX512F`), which is then no slip.
fn is_slip(written: &str, prefix: &str) -> bool {
    let digits = |text: &str| text.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    let sorted = |text: &str| {
        let mut bytes = text.as_bytes().to_vec();
        bytes.sort_unstable();
        bytes
    };
    if written.eq_ignore_ascii_case(prefix) || written.replace('_', "-") == prefix.replace('_', "-") {
        return true;
    }
    // An `X` in front is the customary way to switch a line off.
    let switched_off = written.strip_prefix(['X', 'x']) == Some(prefix);
    let in_check =
        prefix.strip_prefix("CHECK").is_some_and(|tail| written.ends_with(tail) && !written.starts_with("CHECK-"));
    let is_close = distance(written, prefix) == 1 && digits(written) == digits(prefix) && !switched_off;
    is_close && (in_check || prefix.len() >= 3 && sorted(written) == sorted(prefix))
}

/// The number of insertions, deletions, replacements and swaps between two words, or 2 if it is more than 1.
fn distance(a: &str, b: &str) -> usize {
    let common = a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count();
    match (&a.as_bytes()[common..], &b.as_bytes()[common..]) {
        ([], []) => 0,
        ([_, rest @ ..], other) | (other, [_, rest @ ..]) if rest == other => 1,
        ([_, a @ ..], [_, b @ ..]) if a == b => 1,
        ([w, x, a @ ..], [y, z, b @ ..]) if (w, x, a) == (z, y, b) => 1,
        _ => 2,
    }
}
