//! Reads the keywords of a test file: RUN, DEFINE, REDEFINE, REQUIRES, UNSUPPORTED, XFAIL, ALLOW_RETRIES and END.

mod condition;
mod expand;
mod paths;
mod substitution;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::{memchr, memchr_iter};
use regex::bytes::Regex;

use crate::config::Config;

pub(crate) use condition::identifiers;
pub(crate) use expand::RunLine;
pub(crate) use substitution::{Substitution, python_regex};

/// As in lit, a keyword counts anywhere in a line, even at the end of a longer word.
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"RUN:|DEFINE:|REDEFINE:|REQUIRES:|UNSUPPORTED:|XFAIL:|ALLOW_RETRIES:|END\.").expect("a valid regex")
});

/// A RUN, DEFINE or REDEFINE with its continuation lines joined.
struct Step {
    keyword: &'static str,
    line: usize,
    text: String,
}

#[derive(Default)]
pub(crate) struct Script {
    steps: Vec<Step>,
    requires: Vec<String>,
    unsupported: Vec<String>,
    xfails: Vec<String>,
    pub(crate) retries: Option<u32>,
}

impl Script {
    pub(crate) fn parse(source: &[u8]) -> Result<Self, String> {
        refuse_utf16(source)?;
        let (mut script, mut at, mut line) = (Self::default(), 0, 1);
        while let Some(found) = KEYWORD.find_at(source, at) {
            line += memchr_iter(b'\n', &source[at..found.start()]).count();
            at = memchr(b'\n', &source[found.end()..]).map_or(source.len(), |offset| found.end() + offset);
            let text = String::from_utf8_lossy(&source[found.end()..at]);
            match (found.as_bytes(), text.trim_end()) {
                (b"END.", "") => break,
                (keyword, text) => script.add(keyword, line, text).map_err(|error| format!("line {line}: {error}"))?,
            }
        }
        script.check_complete()?;
        Ok(script)
    }

    fn add(&mut self, keyword: &[u8], line: usize, text: &str) -> Result<(), String> {
        match keyword {
            b"RUN:" => self.add_step("RUN:", line, text),
            b"DEFINE:" => self.add_step("DEFINE:", line, text),
            b"REDEFINE:" => self.add_step("REDEFINE:", line, text),
            b"REQUIRES:" => add_conditions(&mut self.requires, text),
            b"UNSUPPORTED:" => add_conditions(&mut self.unsupported, text),
            b"XFAIL:" => add_conditions(&mut self.xfails, text),
            b"ALLOW_RETRIES:" => {
                let count: i32 = text.trim().parse().map_err(|_| "ALLOW_RETRIES: needs an integer")?;
                self.retries
                    .replace(count.max(0).unsigned_abs())
                    .map_or(Ok(()), |_| Err("a second ALLOW_RETRIES:".into()))
            }
            _ => Ok(()),
        }
    }

    fn add_step(&mut self, keyword: &'static str, line: usize, text: &str) -> Result<(), String> {
        let text = expand_line_numbers(text, line);
        let Some(open) = self.steps.last_mut().filter(|last| last.text.ends_with('\\')) else {
            self.steps.push(Step { keyword, line, text });
            return Ok(());
        };
        if open.keyword != keyword {
            return Err(format!("'{keyword}' cannot continue the '{}' of line {}", open.keyword, open.line));
        }
        open.text.pop();
        open.text = match keyword {
            "RUN:" => std::mem::take(&mut open.text) + &text,
            _ if text.is_empty() => return Err(format!("the continuation of '{keyword}' is empty")),
            _ => format!("{} {}", open.text.trim_end(), text.trim_start()),
        };
        Ok(())
    }

    fn check_complete(&self) -> Result<(), String> {
        if self.run_lines().next().is_none() {
            return Err("Test has no 'RUN:' line".to_owned());
        }
        if let Some(Step { keyword, line, .. }) = self.steps.last().filter(|last| last.text.ends_with('\\')) {
            return Err(format!("line {line}: '{keyword}' ends with '\\' but is not continued"));
        }
        match self.conditions().find(|condition| condition.ends_with('\\')) {
            Some(condition) => Err(format!("the condition '{condition}' is not continued")),
            None => Ok(()),
        }
    }

    /// The line on which each RUN line starts.
    pub(crate) fn run_lines(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter(|step| step.keyword == "RUN:").map(|step| step.line)
    }

    pub(crate) fn conditions(&self) -> impl Iterator<Item = &String> {
        self.requires.iter().chain(&self.unsupported).chain(&self.xfails)
    }

    /// Why the test does not run under this config, if it does not.
    pub(crate) fn unsupported_reason(&self, config: &Config) -> Result<Option<String>, String> {
        let missing = with_value(&self.requires, &config.features, false)?;
        if !missing.is_empty() {
            return Ok(Some(format!("requires {}", missing.join(", "))));
        }
        let present = with_value(&self.unsupported, &config.features, true)?;
        if !present.is_empty() {
            return Ok(Some(format!("unsupported with {}", present.join(", "))));
        }
        if config.limit_to_features.is_empty() {
            return Ok(None);
        }
        let others = &config.features - &config.limit_to_features;
        let needs_none = with_value(&self.requires, &others, false)?.is_empty();
        Ok(needs_none.then(|| "requires none of limit_to_features".to_owned()))
    }

    pub(crate) fn expects_failure(&self, config: &Config) -> Result<bool, String> {
        Ok(self.xfails.iter().any(|item| item == "*") || !with_value(&self.xfails, &config.features, true)?.is_empty())
    }
}

pub(crate) fn refuse_utf16(source: &[u8]) -> Result<(), String> {
    if crate::files::is_utf16(source) { Err("the test is UTF-16; save it as UTF-8".to_owned()) } else { Ok(()) }
}

fn with_value<'a>(conditions: &'a [String], features: &BTreeSet<String>, value: bool) -> Result<Vec<&'a str>, String> {
    let mut found = Vec::new();
    for condition in conditions {
        if condition::evaluate(condition, features)? == value {
            found.push(condition.as_str());
        }
    }
    Ok(found)
}

fn add_conditions(list: &mut Vec<String>, text: &str) -> Result<(), String> {
    for (index, item) in text.split(',').map(str::trim).filter(|item| !item.is_empty()).enumerate() {
        let open = list.pop_if(|last| index == 0 && last.ends_with('\\')).unwrap_or_default();
        let item = open.strip_suffix('\\').unwrap_or("").to_owned() + item;
        if item != "*" && !item.ends_with('\\') {
            condition::evaluate(&item, &BTreeSet::new())?;
        }
        list.push(item);
    }
    Ok(())
}

/// Replaces `%(line)`, `%(line+N)` and `%(line-N)`.
fn expand_line_numbers(text: &str, line: usize) -> String {
    let mut parts = text.split("%(line");
    let mut out = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let expanded = part.split_once(')').and_then(|(offset, rest)| {
            let offset = offset.replace(' ', "");
            let offset: i32 =
                if offset.starts_with(['+', '-']) { offset.parse().ok() } else { offset.is_empty().then_some(0) }?;
            Some(format!("{}{rest}", line as i64 + i64::from(offset)))
        });
        out += &expanded.unwrap_or_else(|| format!("%(line{part}"));
    }
    out
}
