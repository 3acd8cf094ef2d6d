//! What FileCheck's flags say about parsing and matching.

use std::time::Instant;

use crate::Error;
use crate::text::is_prefix_byte;

/// How directives are found and matched. The default is FileCheck without flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `--check-prefixes`; empty means `CHECK`.
    pub prefixes: Vec<String>,
    /// `--comment-prefixes`; empty means `COM` and `RUN`.
    pub comment_prefixes: Vec<String>,
    /// `-D`, each as `NAME=VALUE` or `#FORMAT,NAME=EXPRESSION`.
    pub defines: Vec<String>,
    /// `--implicit-check-not`: patterns that must not occur between positive matches.
    pub implicit_not: Vec<String>,
    /// `--allow-unused-prefixes`
    pub allow_unused_prefixes: bool,
    /// `--allow-deprecated-dag-overlap`
    pub allow_dag_overlap: bool,
    /// `--enable-var-scope`: each label clears the variables whose names lack a `$`.
    pub scoped_variables: bool,
    /// `--ignore-case`
    pub ignore_case: bool,
    /// `--match-full-lines`
    pub match_full_lines: bool,
    /// `--strict-whitespace`
    pub strict_whitespace: bool,
    /// What a report holds besides failures.
    pub verbosity: Verbosity,
    /// When matching gives up, with a failure.
    pub deadline: Option<Instant>,
}

/// How much of the matching a [`Report`](crate::Report) records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Failures alone.
    #[default]
    Failures,
    /// Good matches too (`-v`).
    Matches,
    /// Also discarded DAG matches, satisfied NOTs and the end of the input (`-vv`).
    Everything,
}

impl Options {
    /// The check prefixes in effect.
    pub fn active_prefixes(&self) -> Vec<&str> {
        or_default(&self.prefixes, &["CHECK"])
    }

    /// The comment prefixes in effect.
    pub(crate) fn active_comment_prefixes(&self) -> Vec<&str> {
        or_default(&self.comment_prefixes, &["COM", "RUN"])
    }

    pub(crate) fn validate_prefixes(&self) -> Result<(), Error> {
        let mut seen = Vec::new();
        for (role, prefixes) in [("check", self.active_prefixes()), ("comment", self.active_comment_prefixes())] {
            for prefix in prefixes {
                let problem = if prefix.is_empty() {
                    "is empty"
                } else if !prefix.bytes().all(is_prefix_byte) {
                    "may contain only letters, digits, hyphens and underscores"
                } else if seen.contains(&prefix) {
                    "must be unique among check and comment prefixes"
                } else {
                    seen.push(prefix);
                    continue;
                };
                return Err(Error::Prefix { role, prefix: prefix.to_owned(), problem });
            }
        }
        Ok(())
    }
}

fn or_default<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}
