//! Runs one test: its conditions, its RUN lines in the order that they need, and its retries.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::limits::Limits;
use crate::scratch::Scratch;
use crate::script::{RunLine, Script};
use crate::shell::{Effects, Line, Log, Shell, Stop, run_script};
use crate::status::{Outcome, Status};
use crate::tool::TestFile;
use crate::{Test, Tools};

/// The flags that bear on how a test runs.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) timeout: Option<Duration>,
    pub(crate) retries: Option<u32>,
    pub(crate) skip_unsupported: bool,
    pub(crate) no_execute: bool,
    pub(crate) xfail: Vec<String>,
    pub(crate) xfail_not: Vec<String>,
    pub(crate) exclude_xfail: bool,
    /// Whether the log has the RUN lines that passed.
    pub(crate) log_passes: bool,
    /// The console shows no logs, so a second failure is not worth starting a program for.
    pub(crate) hides_logs: bool,
    pub(crate) lint: bool,
    pub(crate) cancelled: Option<Arc<AtomicBool>>,
}

struct Step {
    run: RunLine,
    line: Line,
    effects: Effects,
}

/// A RUN line that has run.
struct Ran<'a> {
    run: &'a RunLine,
    result: Result<i32, Stop>,
    log: Log,
    /// Empty if it passed.
    reproduction: String,
}

impl Ran<'_> {
    fn passed(&self) -> bool {
        matches!(self.result, Ok(0))
    }
}

pub(crate) struct Execution<'a> {
    pub(crate) tools: &'a Tools,
    pub(crate) settings: &'a Settings,
    pub(crate) scratch: &'a Scratch,
    pub(crate) test: &'a Test,
    /// Runs just the RUN line that starts here, after the earlier ones that it may depend on.
    pub(crate) only_line: Option<usize>,
}

impl Execution<'_> {
    pub(crate) fn run(&self) -> Outcome {
        let test = self.test;
        let unresolved = |message| Outcome::new(Status::Unresolved, format!("{}: {message}\n", test.path.display()));
        if test.config.unsupported {
            return Outcome::new(Status::Unsupported, "the config marks this folder as unsupported\n");
        }
        let source = match test.config.refuse_foreign_format().map(|()| test.read()) {
            Ok(Ok(source)) => source,
            Ok(Err(error)) => return unresolved(error.to_string()),
            Err(refusal) => return unresolved(refusal),
        };
        let warnings = if self.settings.lint { test.lint_source(&source) } else { Vec::new() };
        Outcome { warnings, ..self.run_source(Arc::new(source)).unwrap_or_else(unresolved) }
    }

    fn run_source(&self, source: Arc<Vec<u8>>) -> Result<Outcome, String> {
        let Self { test, settings, .. } = *self;
        let script = Script::parse(&source)?;
        if let Some(reason) = script.unsupported_reason(&test.config)? {
            return Ok(Outcome::new(Status::Unsupported, reason + "\n"));
        }
        let listed = |names: &[String]| names.iter().any(|name| *name == test.relative || *name == test.name());
        let xfail =
            !listed(&settings.xfail_not) && (listed(&settings.xfail) || script.expects_failure(&test.config)?);
        if xfail && settings.exclude_xfail {
            return Ok(Outcome::new(Status::Excluded, "expected to fail\n"));
        }
        if settings.no_execute {
            return Ok(Outcome::new(if xfail { Status::Xpass } else { Status::Pass }, ""));
        }
        let retries = script.retries.or(Some(test.config.retries).filter(|&n| n > 0)).or(settings.retries).unwrap_or(0);
        let lines = script.expand(test, &|| self.output_dir())?;
        let steps = lines.into_iter().map(|run| self.step(run)).collect::<Result<Vec<_>, _>>()?;
        self.prepare_folders(&steps).map_err(|error| format!("cannot make its working folder: {error}"))?;
        let _turn = self.take_turn(&steps);
        let file = Arc::new(TestFile { path: test.path.clone(), source });
        self.attempts(&steps, &file, xfail, retries)
    }

    fn step(&self, run: RunLine) -> Result<Step, String> {
        if self.test.config.external_shell.is_some() {
            return Ok(Step { run, line: Line::default(), effects: Effects::Shell });
        }
        let line = Line::parse(&run.text).map_err(|error| format!("line {}: {error} in: {}", run.number, run.text))?;
        Ok(Step { effects: Effects::of(&line, run.uses_temp, self.tools), run, line })
    }

    /// Whether `%t` lies where lit has it. Otherwise nothing is written beside the tests.
    fn uses_lit_layout(&self) -> bool {
        self.only_line.is_none() && (self.test.config.is_python() || self.test.suite.exec_root.is_some())
    }

    fn output_dir(&self) -> io::Result<PathBuf> {
        let folder =
            if self.uses_lit_layout() { self.test.output_dir() } else { self.scratch.new_folder()?.join("Output") };
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    fn prepare_folders(&self, steps: &[Step]) -> io::Result<()> {
        if self.uses_lit_layout() && steps.iter().any(|step| step.run.text.contains("Output")) {
            std::fs::create_dir_all(self.test.output_dir())?;
        }
        if self.test.suite.exec_root.is_some() { std::fs::create_dir_all(self.test.exec_dir()) } else { Ok(()) }
    }

    /// Lines of one file that run as separate tests, perhaps in separate processes, must not write at the same time.
    fn take_turn(&self, steps: &[Step]) -> Option<File> {
        let shares_files = self.only_line.is_some() && steps.iter().any(|step| step.effects > Effects::None);
        shares_files.then(|| File::open(&self.test.path).ok().filter(|file| file.lock().is_ok())).flatten()
    }

    fn attempts(&self, steps: &[Step], file: &Arc<TestFile>, xfail: bool, retries: u32) -> Result<Outcome, String> {
        let timeout = self.settings.timeout.or(self.test.config.timeout).filter(|limit| !limit.is_zero());
        let mut attempt = 1;
        loop {
            let deadline = timeout.and_then(|limit| Instant::now().checked_add(limit));
            let limits = Limits { deadline, cancelled: self.settings.cancelled.clone() };
            let shell = Shell::new(self.tools, self.test, file.clone(), limits);
            let (ran, left_out) = match &self.test.config.external_shell {
                Some(program) => {
                    (vec![self.run_externally(shell, program, steps).map_err(|error| error.to_string())?], 0)
                }
                None => self.run_steps(shell, steps),
            };
            let status = self.status(&ran, xfail);
            if attempt <= retries && matches!(status, Status::Fail | Status::Xfail) {
                attempt += 1;
                continue;
            }
            let passed_late = attempt > 1 && matches!(status, Status::Pass | Status::Xpass);
            let mut outcome = self.describe(if passed_late { Status::FlakyPass } else { status }, &ran, left_out);
            outcome.attempts = (attempt > 1).then_some((attempt, retries.saturating_add(1)));
            return Ok(outcome);
        }
    }

    fn run_externally<'s>(&self, shell: Shell, program: &Path, steps: &'s [Step]) -> io::Result<Ran<'s>> {
        let lines: Vec<_> = steps.iter().map(|step| &step.run).collect();
        let finished = run_script(shell, program, &lines, &self.scratch.new_folder()?);
        Ok(Ran {
            run: lines[finished.line],
            result: finished.result,
            log: finished.log,
            reproduction: finished.reproduction,
        })
    }

    /// Lines without effects run side by side, and also after a failure. Returns how many others were left out.
    fn run_steps<'s>(&self, mut shell: Shell, steps: &'s [Step]) -> (Vec<Ran<'s>>, usize) {
        let needed = |step: &&Step| {
            let number = step.run.number;
            self.only_line.is_none_or(|only| number == only || number < only && step.effects > Effects::None)
        };
        let steps: Vec<_> = steps.iter().filter(needed).collect();
        let mut ran = Vec::new();
        let mut failed = false;
        let first_failure = AtomicUsize::new(usize::MAX);
        let run = |shell: &mut Shell, step: &'s Step| {
            let is_decided = first_failure.load(Ordering::Relaxed) < step.run.number;
            if is_decided && self.settings.hides_logs && self.starts_programs(&step.line) {
                return None;
            }
            let ran = run_step(shell, step);
            if self.is_failure(&ran) {
                first_failure.fetch_min(step.run.number, Ordering::Relaxed);
            }
            Some(ran)
        };
        for group in steps.chunk_by(|a, b| a.effects == Effects::None && b.effects == Effects::None) {
            let (effects, first) = (group[0].effects, ran.len());
            match group {
                _ if failed && effects > Effects::None => {}
                [step] => ran.extend(run(&mut shell, step)),
                _ => ran.par_extend(group.par_iter().with_max_len(1).filter_map(|step| run(&mut shell.clone(), step))),
            }
            failed |= !ran[first..].iter().all(Ran::passed);
            let out_of_time =
                ran[first..].iter().any(|line| matches!(line.result, Err(Stop::Timeout | Stop::Cancelled)));
            if out_of_time || failed && effects == Effects::Shell {
                break;
            }
        }
        let left_out = steps.len() - ran.len();
        (ran, left_out)
    }

    fn starts_programs(&self, line: &Line) -> bool {
        let mut programs = line.commands().filter_map(|command| command.words.get(command.program_index()));
        programs.any(|program| !self.tools.provides(&program.text, &self.test.config))
    }

    fn is_failure(&self, line: &Ran) -> bool {
        let is_skipped = self.settings.skip_unsupported && matches!(line.result, Err(Stop::Unsupported(_)));
        !line.passed() && !is_skipped
    }

    /// The first failure decides, as in lit, which would have stopped there.
    fn status(&self, ran: &[Ran], xfail: bool) -> Status {
        match ran.iter().find(|line| self.is_failure(line)).map(|line| &line.result) {
            None if !ran.iter().all(Ran::passed) => Status::Unsupported,
            None if xfail => Status::Xpass,
            None => Status::Pass,
            Some(Ok(_) | Err(Stop::Error(_))) if xfail => Status::Xfail,
            Some(Ok(_) | Err(Stop::Error(_) | Stop::Unsupported(_))) => Status::Fail,
            Some(Err(Stop::Invalid(_))) => Status::Unresolved,
            Some(Err(Stop::Timeout)) => Status::Timeout,
            Some(Err(Stop::Cancelled)) => Status::Skipped,
        }
    }

    fn describe(&self, status: Status, ran: &[Ran], left_out: usize) -> Outcome {
        let mut outcome = Outcome::new(status, "");
        let out = &mut outcome.output;
        for line in ran.iter().filter(|line| self.settings.log_passes || !line.passed()) {
            let (start, RunLine { number, text, .. }) = (out.len(), line.run);
            let place = if *number == 0 { "preamble".to_owned() } else { format!("RUN: at line {number}") };
            out.reserve(line.log.text.len() + text.len() + line.reproduction.len() + 64);
            out.extend(["# ", &place, if line.passed() { "\n" } else { " failed\n" }, text, "\n", &line.log.text]);
            if let Err(stop) = &line.result {
                *out += &format!("# {stop}\n");
            }
            if !line.passed() {
                *out += &format!("# To reproduce:\n{}\n\n", line.reproduction);
                outcome.failures.push((*number, start..out.len()));
            }
        }
        if left_out > 0 {
            *out += &format!("# RUN lines not run after the failure: {left_out}\n");
        }
        if status == Status::Xpass {
            *out += "# The test is marked XFAIL, but every RUN line passed.\n";
        }
        let in_scratch = ran.iter().any(|line| line.run.uses_temp) || self.test.config.external_shell.is_some();
        if status.is_failure() && in_scratch {
            self.scratch.keep();
        }
        outcome
    }
}

fn run_step<'s>(shell: &mut Shell, step: &'s Step) -> Ran<'s> {
    let (before, mut log) = (shell.clone(), Log::default());
    let result = shell.run(&step.line, &mut log);
    let reproduction = if matches!(result, Ok(0)) { String::new() } else { before.reproduction(&step.line, &log) };
    Ran { run: &step.run, result, log, reproduction }
}
