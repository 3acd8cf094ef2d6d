//! Finds Perl's character classes in regexes. To FileCheck, `\d` is the letter d.

use super::{File, Rule};
use crate::text::find;

const CLASSES: [(u8, &str); 6] = [
    (b'd', "[0-9]"),
    (b'D', "[^0-9]"),
    (b's', "[[:space:]]"),
    (b'S', "[^[:space:]]"),
    (b'w', "[[:alnum:]_]"),
    (b'W', "[^[:alnum:]_]"),
];

pub(super) fn check(file: &mut File) {
    let directives =
        file.directives.iter().filter(|directive| !directive.literal && directive.pattern.contains(&b'\\'));
    let found: Vec<_> = directives.filter_map(|d| Some((d.word, d.pattern.len(), first_escape(d.pattern)?))).collect();
    for (word, length, (at, letter, class)) in found {
        let offset = word.offset + word.text.len() + word.after.len() - length + at;
        let letter = char::from(letter);
        let message = format!("in a POSIX regex '\\{letter}' matches the letter {letter}");
        file.report(Rule::PerlEscape, word.line, offset, message, format!("write '{class}'"));
    }
}

/// The offset, letter and replacement of the first such escape inside `{{...}}` or `[[NAME:...]]`.
fn first_escape(pattern: &[u8]) -> Option<(usize, u8, &'static str)> {
    let (mut at, mut block_end) = (0, 0);
    while at + 1 < pattern.len() {
        match pattern[at..at + 2] {
            [b'{', b'{'] if at >= block_end => block_end = at + find(&pattern[at..], b"}}")?,
            [b'[', b'['] if at >= block_end => block_end = crate::pattern::block_end(pattern, at).unwrap_or(at),
            [b'\\', next] if at < block_end => match CLASSES.iter().find(|(letter, _)| *letter == next) {
                Some(&(letter, class)) => return Some((at, letter, class)),
                None => at += 1,
            },
            _ => {}
        }
        at += 1;
    }
    None
}
