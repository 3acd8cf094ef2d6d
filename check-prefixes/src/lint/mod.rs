//! Finds checks that check nothing: lines that look like directives but that FileCheck never reads as meant.

mod file;
mod labels;
mod prose;
mod regexes;
mod spelling;

use std::fmt;

use self::file::{Active, File, Word, mentions_file_check};
use crate::text::{lossy, without_bom};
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
    /// Every rule.
    pub const ALL: &[Self] = &[
        Self::MissingColon,
        Self::SpaceBeforeColon,
        Self::MisspelledPrefix,
        Self::MisspelledSuffix,
        Self::UnusedPrefix,
        Self::NoFileCheck,
        Self::BrokenRun,
        Self::PerlEscape,
        Self::UnlabeledFunction,
    ];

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
    let mut file = File::new(name, without_bom(source));
    let (commands, suspects) = file.read(calls);
    let calls_file_check = !calls.is_empty() || commands.iter().any(|command| mentions_file_check(command));
    spelling::check(&mut file, &suspects, calls_file_check);
    regexes::check(&mut file);
    labels::check(&mut file, calls);
    file.findings.sort_by_key(|finding| (finding.location.line, finding.location.column));
    file.findings
}
