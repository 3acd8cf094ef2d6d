//! Finds checks that check nothing: lines that look like directives but that FileCheck never reads as meant.

mod labels;
mod prose;
mod regexes;
mod spelling;

use std::collections::BTreeSet;
use std::fmt;

use crate::directive::{Kind, suffix};
use crate::text::{Cursor, find, is_blank, is_prefix_byte, lossy};
use crate::{Location, Options};

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Rule {
    /// `CHECK-NEXT ret`
    MissingColon,
    /// `CHECK : ret`
    SpaceBeforeColon,
    /// `CHEKC:`, `check:`
    MisspelledPrefix,
    /// `CHECK-NXET:`, `CHECK_NEXT:`
    MisspelledSuffix,
    /// A prefix that no RUN line enables.
    UnusedPrefix,
    /// Directives in a file that never calls FileCheck.
    NoFileCheck,
    /// `RUN llc`
    BrokenRun,
    /// `\d`, `\s` or `\w`, which match a letter.
    PerlEscape,
    /// A function without a label, under a RUN line that uses labels.
    UnlabeledFunction,
}

impl Rule {
    /// The name that messages show.
    pub fn name(self) -> &'static str {
        match self {
            Self::MissingColon => "missing-colon",
            Self::SpaceBeforeColon => "space-before-colon",
            Self::MisspelledPrefix => "misspelled-prefix",
            Self::MisspelledSuffix => "misspelled-suffix",
            Self::UnusedPrefix => "unused-prefix",
            Self::NoFileCheck => "no-filecheck",
            Self::BrokenRun => "broken-run",
            Self::PerlEscape => "perl-escape",
            Self::UnlabeledFunction => "unlabeled-function",
        }
    }
}

/// A line that does not check what its author meant it to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub rule: Rule,
    /// Where it is.
    pub location: Location,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { file, line, column, text } = &self.location;
        writeln!(f, "{file}:{line}:{column}: warning: {} [{}]", self.message, self.rule.name())?;
        write!(f, "  {}\n  fix: {}", lossy(text).trim(), self.fix)
    }
}

/// Lints a test file. `calls` has the options of each FileCheck call, with the number of its RUN line.
///
/// ```
/// use check_prefixes::{Options, lint};
///
/// let source = b"; RUN: llc < %s | FileCheck %s\n; CHECK: add\n; CHECK-NXET: ret\n";
/// let findings = lint("add.ll", source, &[(1, Options::default())]);
/// assert_eq!(findings[0].fix, "write 'CHECK-NEXT:'");
/// ```
pub fn lint(name: &str, source: &[u8], calls: &[(usize, Options)]) -> Vec<Finding> {
    let source = crate::without_bom(source);
    let mut file = File { name, source, enabled: BTreeSet::new(), directives: Vec::new(), findings: Vec::new() };
    let (commands, suspects) = file.read(calls);
    let calls_file_check = !calls.is_empty() || commands.iter().any(|command| mentions_file_check(command));
    spelling::check(&mut file, &suspects, calls_file_check);
    regexes::check(&mut file);
    labels::check(&mut file, calls);
    file.findings.sort_by_key(|finding| (finding.location.line, finding.location.column));
    file.findings
}

/// A word where a directive could stand: first on its line, or first in a comment.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    line: usize,
    offset: usize,
    /// The rest of the line.
    after: &'a [u8],
    in_comment: bool,
}

/// A directive that some FileCheck call reads.
struct Active<'a> {
    word: Word<'a>,
    prefix: &'a str,
    kind: Kind,
    literal: bool,
    pattern: &'a [u8],
}

struct File<'a> {
    name: &'a str,
    source: &'a [u8],
    enabled: BTreeSet<&'a str>,
    directives: Vec<Active<'a>>,
    findings: Vec<Finding>,
}

impl<'a> File<'a> {
    /// Collects the active directives. Returns the text of the RUN and DEFINE lines, and the other words to judge.
    fn read(&mut self, calls: &'a [(usize, Options)]) -> (Vec<&'a [u8]>, Vec<Word<'a>>) {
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

    fn report(&mut self, rule: Rule, line: usize, offset: usize, message: String, fix: String) {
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

fn mentions_file_check(command: &[u8]) -> bool {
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
