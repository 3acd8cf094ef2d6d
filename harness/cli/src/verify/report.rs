//! Verdicts as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use litdiff_oracle::{Mismatch, Options, Verdict};
use litdiff_runner::quote;
use serde_json::json;

use super::execute::{Job, Verified};
use crate::assembly::Assembly;

/// Longer inputs and functions are cut in the text report. `--json` has all of the input.
const SHOWN_INPUTS: usize = 24;
const SHOWN_LINES: usize = 120;

/// Counts of verdicts.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub(crate) agreed: usize,
    pub(crate) mismatched: usize,
    /// The number of functions for each reason.
    skipped: BTreeMap<String, usize>,
}

impl Tally {
    pub(crate) fn add(&mut self, verified: &Verified) {
        for (_, verdict) in &verified.functions {
            match verdict {
                Verdict::Agree { .. } => self.agreed += 1,
                Verdict::Mismatch(_) => self.mismatched += 1,
                Verdict::Skipped(skip) => *self.skipped.entry(skip.to_string()).or_default() += 1,
            }
        }
    }

    /// Whether no function got as far as a verdict.
    pub fn executed_nothing(&self) -> bool {
        self.agreed + self.mismatched == 0
    }

    /// One line for each reason to skip, with its count.
    pub fn reasons(&self) -> String {
        self.skipped.iter().map(|(reason, count)| format!("{count:6} skipped: {reason}\n")).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let skipped: usize = self.skipped.values().sum();
        write!(f, "functions: {} agree, {} mismatch, {skipped} skipped", self.agreed, self.mismatched)?;
        if self.executed_nothing() { f.write_str("; nothing was executed") } else { Ok(()) }
    }
}

/// The command that verifies one function again.
fn command(job: &Job<'_>, function: &str) -> String {
    let (Options { seed, trials, .. }, default) = (job.options, Options::default());
    let mut words =
        vec!["litdiff".into(), "verify".into(), format!("--llc={}", job.llc), format!("--function={function}")];
    words.extend((*seed != default.seed).then(|| format!("--seed={seed}")));
    words.extend((*trials != default.trials).then(|| format!("--trials={trials}")));
    words.extend([job.path.into(), "--".into()]);
    words.iter().chain(&job.flags.words).map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

fn cut<T: fmt::Display>(text: &mut String, title: &str, lines: &[T], limit: usize) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(text, "  {title}:")?;
    }
    lines.iter().take(limit).try_for_each(|line| writeln!(text, "    {line}"))?;
    if lines.len() > limit { writeln!(text, "    ... and {} more", lines.len() - limit) } else { Ok(()) }
}

fn describe(text: &mut String, job: &Job<'_>, assembly: &str, name: &str, found: &Mismatch) -> fmt::Result {
    writeln!(text, "mismatch: @{name}: {}", found.place)?;
    let inputs: Vec<_> = found.input.iter().map(|input| format!("{} = {}", input.name, input.value)).collect();
    cut(text, "input", &inputs, SHOWN_INPUTS)?;
    writeln!(text, "  expected: {}\n  observed: {}", found.expected, found.observed)?;
    cut(text, "assembly", &Assembly::new(assembly).function(name), SHOWN_LINES)?;
    writeln!(text, "  repeat with: {}", command(job, name))
}

/// Each mismatch in full.
pub(crate) fn mismatches(job: &Job<'_>, verified: &Verified) -> String {
    let mut text = String::new();
    for (name, verdict) in &verified.functions {
        if let Verdict::Mismatch(found) = verdict {
            // Writing to a string cannot fail.
            let _ = describe(&mut text, job, &verified.assembly, name, found);
        }
    }
    text
}

/// A line for each skip, then the mismatches.
pub(super) fn text(job: &Job<'_>, verified: &Verified) -> String {
    let skips = verified.functions.iter().filter_map(|(name, verdict)| match verdict {
        Verdict::Skipped(skip) => Some(format!("skipped: @{name}: {skip}\n")),
        _ => None,
    });
    skips.chain([mismatches(job, verified)]).collect()
}

pub(crate) fn verdict_json(verdict: &Verdict) -> serde_json::Value {
    match verdict {
        Verdict::Agree { trials } => json!({ "status": "agree", "trials": trials }),
        Verdict::Skipped(skip) => json!({ "status": "skipped", "reason": skip.to_string() }),
        Verdict::Mismatch(found) => json!({
            "status": "mismatch",
            "input": found.input.iter().map(|input| json!({ "name": input.name, "value": input.value })).collect::<Vec<_>>(),
            "place": found.place,
            "expected": found.expected,
            "observed": found.observed,
        }),
    }
}

/// A line for each function. `line` is that of the RUN line.
pub(super) fn json(job: &Job<'_>, verified: &Verified, line: Option<usize>) -> String {
    let record = |(name, verdict): &(String, Verdict)| {
        let mut record = verdict_json(verdict);
        if matches!(verdict, Verdict::Mismatch(_)) {
            record["assembly"] = Assembly::new(&verified.assembly).function(name).join("\n").into();
            record["command"] = command(job, name).into();
        }
        record["function"] = name.as_str().into();
        line.inspect(|&line| record["line"] = line.into());
        format!("{record}\n")
    };
    verified.functions.iter().map(record).collect()
}
