//! Comparisons as text and as JSON.

use litdiff_oracle::Verdict;
use serde_json::json;

use super::Class;
use super::compare::{Change, Comparison, Outcome, SIDES};
use crate::output::hunks;
use crate::verify::verdict_json;

/// What executing one side showed.
pub(super) fn verdict(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Agree { .. } => "correct".into(),
        Verdict::Mismatch(_) => "WRONG".into(),
        Verdict::Skipped(skip) => format!("not executed ({skip})"),
    }
}

/// The input on which a side is wrong, for each that is.
pub(super) fn evidence(change: &Change) -> Vec<String> {
    let describe = |(side, verdict): (&str, &Verdict)| {
        let Verdict::Mismatch(found) = verdict else { return None };
        let inputs: Vec<_> =
            found.input.iter().take(8).map(|input| format!("{} = {}", input.name, input.value)).collect();
        let inputs = if inputs.is_empty() { String::new() } else { format!(" for {}", inputs.join(", ")) };
        Some(format!("{side}: {} is {}, not {}{inputs}", found.place, found.observed, found.expected))
    };
    SIDES.into_iter().zip(change.verdicts.iter().flatten()).filter_map(describe).collect()
}

fn headline(change: &Change) -> String {
    let [old, new] = change.code.each_ref().map(|code| code.instructions);
    let executed = match change.verdicts.as_ref().map(|verdicts| verdicts.each_ref().map(verdict)) {
        Some([old, new]) if old == new => format!("; both are {old}"),
        Some([old, new]) => format!("; old is {old}, new is {new}"),
        None => String::new(),
    };
    format!("@{}: {}, {old} -> {new} instructions{executed}\n", change.function, change.class.name())
}

/// Each test that a side rejects, with what that side said.
pub(super) fn rejections(comparisons: &[Comparison]) -> Vec<(String, String)> {
    let describe = |comparison: &Comparison| {
        let said = match &comparison.outcome {
            Outcome::Rejected([Some(old), None]) => format!("only old rejects it: {}", old.headline()),
            Outcome::Rejected([None, Some(new)]) => format!("only new rejects it: {}", new.headline()),
            Outcome::Rejected([_, Some(new)]) => format!("both reject it: {}", new.headline()),
            _ => return None,
        };
        Some((comparison.compilation.title(&comparison.path), said))
    };
    comparisons.iter().filter_map(describe).collect()
}

pub(super) fn text(comparisons: &[Comparison], least: Class, with_code: bool) -> String {
    let mut text = String::new();
    for comparison in comparisons {
        let mut shown = comparison.changes().iter().filter(|change| change.class >= least).peekable();
        if shown.peek().is_some() {
            text += &format!("{}\n", comparison.compilation.title(&comparison.path));
        }
        for change in shown {
            text += &headline(change);
            if with_code {
                text.extend(evidence(change).iter().map(|line| format!("{line}\n")));
                text += &format!("{}\n", hunks(change.shown()[0], change.shown()[1]));
            }
        }
    }
    let rejected: String = rejections(comparisons).iter().map(|(title, said)| format!("{title}\n  {said}\n")).collect();
    if rejected.is_empty() { text } else { format!("{text}Not compared:\n{rejected}\n") }
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) functions: usize,
    /// In the order of [`Class::CHANGES`].
    pub(super) classes: [usize; 4],
    pub(super) instructions: [usize; 2],
    pub(super) wrong: [usize; 2],
}

impl Totals {
    pub(super) fn of<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> Totals {
        let mut totals = Totals::default();
        for change in comparisons.into_iter().flat_map(Comparison::changes) {
            totals.functions += 1;
            totals
                .classes
                .iter_mut()
                .zip(Class::CHANGES)
                .for_each(|(count, class)| *count += usize::from(class == change.class));
            for side in 0..2 {
                totals.instructions[side] += change.code[side].instructions;
                totals.wrong[side] += usize::from(change.is_wrong()[side]);
            }
        }
        totals
    }
}

pub(super) fn summary(comparisons: &[Comparison], without_llc: usize) -> String {
    let Totals { functions, classes, instructions: [old, new], wrong } = Totals::of(comparisons);
    let counts: String =
        Class::CHANGES.iter().zip(classes).map(|(class, count)| format!("{count} {}, ", class.name())).collect();
    let mut text = format!(
        "functions: {counts}{} same; instructions: {old} -> {new}\n",
        functions - classes.iter().sum::<usize>()
    );
    if wrong != [0, 0] {
        text += &format!("wrong code: {} in old, {} in new\n", wrong[0], wrong[1]);
    }
    match (rejections(comparisons).len(), without_llc) {
        (0, 0) => text,
        (rejected, _) => format!("{text}not compared: {rejected} rejected, {without_llc} without an llc command\n"),
    }
}

pub(super) fn json(comparisons: &[Comparison]) -> String {
    let mut text = String::new();
    for Comparison { path, compilation, target, outcome } in comparisons {
        let mut add = |mut record: serde_json::Value| {
            (record["file"], record["line"]) = (json!(path), json!(compilation.line));
            (record["flags"], record["target"]) = (json!(compilation.flags.words), json!(target));
            text += &format!("{record}\n");
        };
        match outcome {
            Outcome::Rejected(sides) => {
                let [old, new] =
                    sides.each_ref().map(|side| json!({ "error": side.as_ref().map(|side| &side.message) }));
                add(json!({ "class": "rejected", "old": old, "new": new }));
            }
            Outcome::Compared(changes) => changes.iter().for_each(|change| add(change_json(change))),
        }
    }
    text
}

fn change_json(change: &Change) -> serde_json::Value {
    let [old, new] = [0, 1].map(|side| {
        let mut record = change.verdicts.as_ref().map_or(json!({}), |verdicts| verdict_json(&verdicts[side]));
        record["instructions"] = json!(change.code[side].instructions);
        record
    });
    let diff = hunks(change.shown()[0], change.shown()[1]);
    json!({ "function": change.function, "class": change.class.name(), "old": old, "new": new, "diff": diff })
}
