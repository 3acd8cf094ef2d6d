//! The lines on standard output while tests run, and the progress bar below them.

use std::io::{self, IsTerminal};

use check_prefixes::Finding;
use indicatif::{ProgressBar, ProgressStyle};

use super::summary::{RULE, summary};
use super::{Results, github, message, paint_diffs, path_from};
use crate::args::Level;
use crate::status::{Outcome, Status};
use crate::{Args, Test};

/// For each test.
const WARNINGS_SHOWN: usize = 3;

pub(crate) struct Console<'a> {
    args: &'a Args,
    /// Text not yet written. Fast suites finish many tests between two writes.
    pending: String,
    bar: Option<ProgressBar>,
    color: bool,
    selected: usize,
    done: usize,
    failed: usize,
    /// The first write that failed.
    unwritten: Option<crate::Error>,
}

impl<'a> Console<'a> {
    pub(crate) fn start(args: &'a Args, selected: usize, discovered: usize, workers: usize) -> Self {
        let terminal = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let bar = (terminal && !args.display.no_progress_bar && args.display.level() > Level::Error).then(|| {
            let style = ProgressStyle::with_template("[{wide_bar}] {pos}/{len} {msg}ETA {eta}");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
            ProgressBar::new(selected as u64).with_style(style)
        });
        let color = terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let of = if selected == discovered { String::new() } else { format!(" of {discovered}") };
        let pending = format!("-- Testing: {selected}{of} tests, {workers} workers --\n");
        Self { args, pending, bar, color, selected, done: 0, failed: 0, unwritten: None }
    }

    pub(crate) fn test_finished(&mut self, test: &Test, outcome: &Outcome) {
        let (display, status) = (&self.args.display, outcome.status);
        self.done += 1;
        self.failed += usize::from(status.is_failure());
        if let Some(bar) = &self.bar {
            if status.is_failure() {
                bar.set_message(format!("{} failed, ", self.failed));
            }
            bar.inc(1);
        }
        if display.results().includes(status) {
            let attempts = outcome.attempts.map(|(made, allowed)| format!(", {made} of {allowed} attempts"));
            let progress = format!("{} of {}{}", self.done, self.selected, attempts.unwrap_or_default());
            self.pending += &format!("{}: {} ({progress})\n", self.code(status), self.name(test));
        }
        if display.test_output().includes(status) {
            if status.is_failure() {
                self.pending += &format!("{RULE} TEST '{}' FAILED {RULE}\n", self.name(test));
            }
            let log = format!("{}\n", outcome.output.trim_end());
            let log = if self.color { paint_diffs(&log) } else { log };
            self.pending += &if self.args.reports.github_annotations { github::inert(&log) } else { log };
            self.pending += &format!("{RULE}\n");
        }
        if self.args.reports.github_annotations {
            self.pending += &github::annotations(test, outcome);
        }
        self.warn(test, &outcome.warnings);
    }

    fn warn(&mut self, test: &Test, findings: &[Finding]) {
        for finding in findings.iter().take(WARNINGS_SHOWN) {
            let text = format!("{finding}\n");
            self.pending += &if self.args.reports.github_annotations {
                github::inert(&text) + &github::warning(test, finding)
            } else {
                text
            };
        }
        if let more @ 1.. = findings.len().saturating_sub(WARNINGS_SHOWN) {
            self.pending += &format!("{}: {more} more warnings; 'litdiff lint' lists them all\n", test.path.display());
        }
    }

    /// A closed pipe ends the output but not the run, whose exit code and reports still count.
    pub(crate) fn flush(&mut self) {
        let text = std::mem::take(&mut self.pending);
        let written = match &self.bar {
            _ if text.is_empty() => return,
            Some(bar) => bar.suspend(|| super::print(&text)),
            None => super::print(&text),
        };
        self.unwritten = self.unwritten.take().or(written.err());
    }

    pub(crate) fn finish(mut self, results: &Results, stopped: Option<&str>) -> Result<(), crate::Error> {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
        self.flush();
        if let Some(reason) = stopped {
            message("warning", &format!("{reason}, skipping the remaining tests"));
        }
        self.pending = summary(&self.args.display, results, &|test| self.name(test));
        self.flush();
        self.unwritten.map_or(Ok(()), Err)
    }

    fn name(&self, test: &Test) -> String {
        match self.args.display.relative_paths {
            true => path_from(std::env::current_dir().ok().as_deref(), &test.path),
            false => test.name(),
        }
    }

    fn code(&self, status: Status) -> String {
        let color = match status {
            _ if !self.color => return status.code().to_owned(),
            _ if status.is_failure() => "1;31",
            Status::Pass => "32",
            _ => "33",
        };
        format!("\x1b[{color}m{}\x1b[0m", status.code())
    }
}
