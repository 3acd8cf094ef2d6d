//! What must stay true of the IR while it shrinks.

use std::collections::HashSet;
use std::fmt;

use litdiff_ir::Module;
use litdiff_oracle::{Options, Verdict};
use regex::Regex;

use crate::Llc;
use crate::assembly::{Assembly, Dialect};
use crate::compiler::Rejection;
use crate::diff::{Class, Code};
use crate::flags::LlcFlags;
use crate::output::hunks;
use crate::verify::Job;

/// The compiler under test.
pub(crate) struct Subject<'a> {
    pub(crate) llc: &'a Llc,
    pub(crate) flags: LlcFlags,
}

pub(crate) enum Symptom {
    Mismatch,
    /// With its message, less the parts that shrinking changes.
    Crash(String),
    /// A function's code matches, or else its diff from the old compiler's does.
    Match {
        pattern: Regex,
        old: Option<(Llc, LlcFlags)>,
    },
}

impl Symptom {
    pub(crate) fn crash(rejection: &Rejection) -> Symptom {
        let details = regex!(r"<stdin>[:\d]*|@[\w.$-]+|0x[0-9a-f]+|\b(v\d+)?[tif]\d+\b| t\d+(:\d+)?,?");
        let headline = Some(rejection.headline()).filter(|line| !line.starts_with("PLEASE"));
        let pass = || {
            rejection
                .message
                .lines()
                .rfind(|line| line.contains("Running pass"))
                .and_then(|line| line.split('\'').nth(1))
        };
        Symptom::Crash(details.replace_all(headline.or_else(pass).unwrap_or("a signal"), "_").into_owned())
    }

    /// For each of these functions that shows it, its index and what was seen. `None` if the module does not compile,
    /// and a crash counts for all.
    pub(super) fn find(
        &self,
        subject: &Subject<'_>,
        module: &Module,
        names: &[String],
    ) -> Option<Vec<(usize, String)>> {
        let text = module.to_string();
        let compiled = subject.llc.compile(&subject.flags, text.as_bytes());
        Some(match self {
            Symptom::Crash(wanted) => {
                let is_same = |rejection: &Rejection| {
                    rejection.is_crash && matches!(Symptom::crash(rejection), Symptom::Crash(seen) if seen == *wanted)
                };
                compiled
                    .err()
                    .filter(is_same)
                    .map(|rejection| (0, rejection.headline().to_owned()))
                    .into_iter()
                    .collect()
            }
            Symptom::Mismatch => {
                let mut options = Options::default();
                (options.functions, options.minimized) = (names.to_vec(), 0);
                let Subject { llc, flags } = subject;
                let job = Job {
                    path: "-",
                    source: text.as_bytes(),
                    llc,
                    flags,
                    options: &options,
                    assembly: Some(&compiled.ok()?),
                };
                let describe = |(name, verdict): (String, Verdict)| {
                    let Verdict::Mismatch(found) = verdict else { return None };
                    let seen = format!("@{name}: {} is {}, not {}", found.place, found.observed, found.expected);
                    Some((names.iter().position(|wanted| *wanted == name)?, seen))
                };
                job.run().ok()?.functions.into_iter().filter_map(describe).collect()
            }
            Symptom::Match { pattern, old } => {
                let old = old.as_ref().map(|(llc, flags)| llc.compile(flags, text.as_bytes())).transpose().ok()?;
                let (new, dialect) = (compiled.ok()?, Dialect::of(subject.flags.target(module).arch()));
                let (old, new) = (old.as_deref().map(Assembly::new), Assembly::new(&new));
                let search = |(index, name): (usize, &String)| {
                    let code = |assembly| Code::new(assembly, name, dialect, &HashSet::new());
                    let text = match (old.as_ref().map(code), code(&new)) {
                        (Some(old), new) => {
                            (old.change_to(&new) > Class::Noise).then(|| hunks(&old.lines, &new.lines))?
                        }
                        (None, new) => new.lines.join("\n"),
                    };
                    pattern.is_match(&text).then(|| (index, format!("@{name}: {self}")))
                };
                names.iter().enumerate().filter_map(search).collect()
            }
        })
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Symptom::Mismatch => f.write_str("a mismatch"),
            Symptom::Crash(_) => f.write_str("a crash"),
            Symptom::Match { pattern, old: None } => write!(f, "a match of `{pattern}`"),
            Symptom::Match { pattern, old: Some((old, _)) } if pattern.as_str().is_empty() => {
                write!(f, "a difference from {old}")
            }
            Symptom::Match { pattern, old: Some((old, _)) } => {
                write!(f, "a difference from {old} that matches `{pattern}`")
            }
        }
    }
}
