//! Workflow commands that make GitHub show failures beside the lines they concern.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use check_prefixes::Finding;

use super::path_from;
use crate::Test;
use crate::status::Outcome;

/// One annotation for each failing RUN line, or one for the file if no line is to blame.
pub(super) fn annotations(test: &Test, outcome: &Outcome) -> String {
    let title = format!("{}: {}", outcome.status.code(), test.name());
    let error = |line: usize, text: &str| annotation("error", test, line, &title, text);
    match &outcome.failures[..] {
        _ if !outcome.status.is_failure() => String::new(),
        [] => error(1, &outcome.output),
        failures => failures.iter().map(|(line, range)| error(*line, &outcome.output[range.clone()])).collect(),
    }
}

pub(super) fn warning(test: &Test, finding: &Finding) -> String {
    let text = format!("{}\nfix: {}", finding.message, finding.fix);
    annotation("warning", test, finding.location.line, finding.rule.name(), &text)
}

fn annotation(level: &str, test: &Test, line: usize, title: &str, text: &str) -> String {
    let root = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from).or_else(|| std::env::current_dir().ok());
    let (file, title) = (property(&path_from(root.as_deref(), &test.path)), property(title));
    format!("::{level} file={file},line={},title={title}::{}\n", line.max(1), data(text.trim_end()))
}

/// Fences a test's output if GitHub could take a part of it for a command.
pub(super) fn inert(log: &str) -> String {
    if !log.contains("##[") && !log.split(['\n', '\r']).any(|line| line.trim_start().starts_with("::")) {
        return log.to_owned();
    }
    let token = RandomState::new().hash_one(log);
    format!("::stop-commands::{token:x}\n{log}::{token:x}::\n")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
