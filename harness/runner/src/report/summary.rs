//! The text after the last test, laid out as lit's for the scripts that read it.

use std::collections::BTreeMap;

use super::{Entry, Results};
use crate::Test;
use crate::args::Display;

pub(super) const RULE: &str = "********************";
const SLOWEST_SHOWN: usize = 20;
const HISTOGRAM_ROWS: usize = 10;
const HISTOGRAM_WIDTH: usize = 40;

pub(super) fn summary(display: &Display, results: &Results, name: &dyn Fn(&Test) -> String) -> String {
    let mut out = if display.time_tests { times(results, name) } else { String::new() };
    let mut groups = BTreeMap::<_, Vec<&Test>>::new();
    results.entries().for_each(|(test, outcome)| groups.entry(outcome.status).or_default().push(test));
    for (status, tests) in groups.iter().filter(|(status, _)| display.lists(**status)) {
        out += &format!("{RULE}\n{} Tests ({}):\n", status.label(), tests.len());
        out.extend(tests.iter().map(|test| format!("  {}\n", name(test))));
        out.push('\n');
    }
    if display.is_terse() {
        groups.retain(|status, _| status.is_failure());
    } else {
        out += &format!("\nTesting Time: {:.2}s\n", results.elapsed.as_secs_f64());
    }
    let total = results.tests.len();
    out += &format!("\nTotal Discovered Tests: {total}\n");
    let label_width = groups.keys().map(|status| status.label().len()).max().unwrap_or(0);
    let count_width = groups.values().map(|tests| tests.len().to_string().len()).max().unwrap_or(0);
    for (status, tests) in &groups {
        let share = 100.0 * tests.len() as f64 / total as f64;
        out += &format!("  {:label_width$}: {:count_width$} ({share:.2}%)\n", status.label(), tests.len());
    }
    out
}

fn times(results: &Results, name: &dyn Fn(&Test) -> String) -> String {
    let mut timed: Vec<Entry> = results.entries().filter(|(_, outcome)| outcome.status.was_run()).collect();
    timed.sort_by_key(|(_, outcome)| std::cmp::Reverse(outcome.elapsed));
    let Some((_, slowest)) = timed.first() else { return String::new() };
    let rule = "-".repeat(74);
    let mut out = format!("Slowest Tests:\n{rule}\n");
    for (test, outcome) in timed.iter().take(SLOWEST_SHOWN) {
        out += &format!("{:.2}s: {}\n", outcome.elapsed.as_secs_f64(), name(test));
    }
    let step = slowest.elapsed.as_secs_f64().max(1e-3) / HISTOGRAM_ROWS as f64;
    let mut counts = [0; HISTOGRAM_ROWS];
    for (_, outcome) in &timed {
        counts[((outcome.elapsed.as_secs_f64() / step) as usize).min(HISTOGRAM_ROWS - 1)] += 1;
    }
    out += &format!("\nTests Times:\n{rule}\n");
    for (row, count) in counts.into_iter().enumerate().rev() {
        let (low, bar) = (row as f64 * step, "*".repeat((count * HISTOGRAM_WIDTH).div_ceil(timed.len())));
        out += &format!("[{low:.4}s,{:.4}s) :: [{bar:HISTOGRAM_WIDTH$}] :: [{count}/{}]\n", low + step, timed.len());
    }
    out + &rule + "\n"
}
