//! Reads a test as the rules need it: the prefixes that are enabled, their directives, and the words that are neither.

use std::collections::BTreeSet;

use super::{Finding, Rule};
use crate::directive::{Kind, suffix};
use crate::text::{Cursor, find, is_blank, is_prefix_byte};
use crate::{Location, Options};

/// A word where a directive could stand: first on its line, or first in a comment.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) line: usize,
    pub(super) offset: usize,
    /// The rest of the line.
    pub(super) after: &'a [u8],
    pub(super) in_comment: bool,
}

/// A directive that some FileCheck call reads.
pub(super) struct Active<'a> {
    pub(super) word: Word<'a>,
    pub(super) prefix: &'a str,
    pub(super) kind: Kind,
    pub(super) literal: bool,
    pub(super) pattern: &'a [u8],
}

pub(super) struct File<'a> {
    name: &'a str,
    pub(super) source: &'a [u8],
    pub(super) enabled: BTreeSet<&'a str>,
    pub(super) directives: Vec<Active<'a>>,
    pub(super) findings: Vec<Finding>,
}

impl<'a> File<'a> {
    pub(super) fn new(name: &'a str, source: &'a [u8]) -> Self {
        Self { name, source, enabled: BTreeSet::new(), directives: Vec::new(), findings: Vec::new() }
    }

    /// Collects the active directives. Returns the text of the RUN and DEFINE lines, and the other words to judge.
    pub(super) fn read(&mut self, calls: &'a [(usize, Options)]) -> (Vec<&'a [u8]>, Vec<Word<'a>>) {
        let words: Vec<_> = words(self.source).collect();
        let is_command =
            |word: &&Word| matches!(word.text, "RUN" | "DEFINE" | "REDEFINE") && word.after.starts_with(b":");
        let commands: Vec<_> = words.iter().filter(is_command).map(|word| word.after).collect();
        self.enabled.extend(calls.iter().flat_map(|(_, options)| options.active_prefixes()));
        self.enabled.extend(commands.iter().flat_map(|command| conditional_prefixes(command, calls.is_empty())));
        let mut comments: BTreeSet<_> =
            calls.iter().flat_map(|(_, options)| options.active_comment_prefixes()).collect();
        comments.extend(["COM", "RUN", "DEFINE", "REDEFINE"]);

        let (mut suspects, mut finished_line) = (Vec::new(), 0);
        for word in words {
            if word.line == finished_line {
                continue;
            }
            if let Some(directive) = self.active(word) {
                self.directives.push(directive);
            } else if !(word.after.starts_with(b":") && comments.contains(word.text)) {
                suspects.push(word);
                continue;
            }
            finished_line = word.line;
        }
        (commands, suspects)
    }

    fn active(&self, word: Word<'a>) -> Option<Active<'a>> {
        let line = &self.source[..word.offset + word.text.len() + word.after.len()];
        self.enabled.iter().rev().filter(|prefix| word.text.starts_with(*prefix)).find_map(|&prefix| {
            let mut rest = Cursor::new(line, word.offset + prefix.len());
            let (kind, literal) =
                Some(&mut rest).filter(|rest| !rest.sees("_")).and_then(|rest| suffix(rest).ok()?)?;
            Some(Active { word, prefix, kind, literal, pattern: rest.rest() })
        })
    }

    pub(super) fn report(&mut self, rule: Rule, line: usize, offset: usize, message: String, fix: String) {
        let location = Location::on_line(self.name, self.source, offset, line, true);
        self.findings.push(Finding { rule, location, message, fix });
    }
}

fn words(source: &[u8]) -> impl Iterator<Item = Word<'_>> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', source).chain([source.len()]);
    (1..).zip(ends).flat_map(move |(line, end)| {
        let (from, text) = (start, &source[..start + source[start..end].trim_ascii_end().len()]);
        start = end + 1;
        let mut rest = Cursor::new(text, from);
        let leader = rest.take_while(|byte| is_blank(byte) || b";/#*!@-".contains(&byte));
        let in_comment = !leader.trim_ascii().is_empty();
        let first = word_at(rest, line, in_comment);
        // A line of code can end in a comment.
        let trailing =
            (!in_comment).then(|| memchr::memchr3(b';', b'#', b'/', rest.rest())).flatten().and_then(|offset| {
                rest.at += offset;
                let leader = rest.take_while(|byte| is_blank(byte) || b";/#".contains(&byte));
                (leader.starts_with(b";") || leader.len() > 1).then(|| word_at(rest, line, true))?
            });
        first.into_iter().chain(trailing)
    })
}

fn word_at(mut text: Cursor<'_>, line: usize, in_comment: bool) -> Option<Word<'_>> {
    let offset = text.at;
    let word = text.take_while(is_prefix_byte);
    // Outside comments, a word in lower case is code.
    let counts = !word.is_empty() && (in_comment || word[0].is_ascii_uppercase() || word.starts_with(b"check"));
    counts.then(|| Some(Word { text: str::from_utf8(word).ok()?, line, offset, after: text.rest(), in_comment }))?
}

pub(super) fn mentions_file_check(command: &[u8]) -> bool {
    find(&command.to_ascii_lowercase(), b"filecheck").is_some()
}

/// Prefixes that a command enables only under another `%if` or definition, or in a way that could not be parsed.
fn conditional_prefixes(command: &[u8], unparsed: bool) -> Vec<&str> {
    let Ok(command) = str::from_utf8(command) else { return Vec::new() };
    let lists = command.split("-check-prefix").skip(1).map(|rest| {
        let list = rest.strip_prefix("es").unwrap_or(rest).trim_start_matches(['=', ' ', '"', '\'']);
        list.split(|c: char| !c.is_ascii() || c != ',' && !is_prefix_byte(c as u8)).next().unwrap_or("")
    });
    let mut prefixes: Vec<_> = lists.flat_map(|list| list.split(',')).filter(|prefix| !prefix.is_empty()).collect();
    if prefixes.is_empty() && (unparsed || command.contains("%{")) && mentions_file_check(command.as_bytes()) {
        prefixes.push("CHECK");
    }
    prefixes
}
