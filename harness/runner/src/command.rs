//! A whole run from the command line: discover, select, run, report.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::args::{Level, Which};
use crate::discover::normalize;
use crate::history::History;
use crate::limits::TICK;
use crate::report::{self, Console, Results};
use crate::schedule::{Queue, pool};
use crate::status::{Outcome, Status};
use crate::{Args, Error, Runner, Test};

/// How long a cancelled run waits for its threads. An in-process tool may never return.
const GRACE: Duration = Duration::from_millis(500);
const INTERRUPTED: u8 = 130;
/// Each has a large stack.
const MAX_WORKERS: usize = 1024;

impl Runner {
    /// Does what `lit` does with these flags, and returns its exit code. This takes over Ctrl-C for the process.
    pub fn run(self, args: &Args) -> ExitCode {
        self.configured(args).and_then(|runner| runner.try_run(args)).unwrap_or_else(|error| {
            report::message("error", &error);
            ExitCode::from(2)
        })
    }

    fn configured(mut self, args: &Args) -> Result<Self, Error> {
        let Args { execution, selection, display, .. } = args;
        for param in &args.param {
            let (name, value) = param.split_once('=').unwrap_or((param, ""));
            self = self.param(name, value);
        }
        self.discovery.config_prefix.clone_from(&args.config_prefix);
        self.discovery.path = execution.path.iter().map(|folder| normalize(folder)).collect::<Result<_, _>>()?;
        self.discovery.quiet = display.level() < Level::Note;
        self.discovery.debug = execution.debug;
        self.tools.prefer_external = execution.external_tools;
        self.settings = crate::execute::Settings {
            timeout: execution.timeout.map(Duration::from_secs).or(self.settings.timeout),
            retries: execution.max_retries_per_test,
            skip_unsupported: execution.skip_unsupported,
            no_execute: execution.no_execute,
            xfail: selection.xfail.clone(),
            xfail_not: selection.xfail_not.clone(),
            exclude_xfail: selection.exclude_xfail,
            log_passes: display.logs_passes(),
            hides_logs: display.test_output() == Which::Off,
            lint: display.level() >= Level::Warning && !display.no_lint,
            cancelled: None,
        };
        Ok(self)
    }

    fn try_run(self, args: &Args) -> Result<ExitCode, Error> {
        let warn = |warning: &dyn std::fmt::Display| {
            if args.display.level() >= Level::Warning {
                report::message("warning", warning);
            }
        };
        let mut discovered = self.discovery.run(&args.paths)?;
        discovered.warnings.iter().for_each(|warning| warn(warning));
        let tests: Arc<[Test]> = std::mem::take(&mut discovered.tests).into();
        if report::list(&args.selection, &tests)? {
            return Ok(ExitCode::SUCCESS);
        }
        let history = History::load(&tests);
        let filtered = args.selection.filtered(&tests, &history)?;
        if filtered.is_empty() && !args.execution.allow_empty_runs {
            let count = tests.len();
            return Err(Error::Usage(format!(
                "the filters leave none of {count} tests; --allow-empty-runs accepts that"
            )));
        }
        let order = args.selection.arrange(filtered, &tests, &history)?;
        if order.is_empty() {
            warn(&"no test is selected");
        }

        let (results, interrupted) = self.run_tests(args, &tests, order)?;
        report::write_files(&args.reports, &results)?;
        if !args.execution.skip_test_time_recording && !args.execution.no_execute {
            history
                .save(&tests, &results.outcomes)
                .unwrap_or_else(|error| warn(&format!("test times not saved: {error}")));
        }
        let failed = results.outcomes.iter().any(|outcome| outcome.status.is_failure());
        Ok(ExitCode::from(if interrupted { INTERRUPTED } else { u8::from(failed && !args.execution.ignore_fail) }))
    }

    /// Also says whether a signal ended the run.
    fn run_tests(mut self, args: &Args, tests: &Arc<[Test]>, order: Vec<usize>) -> Result<(Results, bool), Error> {
        let (cancelled, interrupted) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
        for (signal, flag) in [SIGINT, SIGTERM, SIGHUP].into_iter().flat_map(|s| [(s, &interrupted), (s, &cancelled)]) {
            signal_hook::flag::register(signal, flag.clone()).map_err(|error| Error::Usage(error.to_string()))?;
        }
        self.settings.cancelled = Some(cancelled.clone());
        let workers = args.workers.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let workers = workers.min(MAX_WORKERS);

        let mut outcomes = vec![Outcome::new(Status::Excluded, ""); tests.len()];
        order.iter().for_each(|&index| outcomes[index].status = Status::Skipped);
        let mut console = Console::start(args, order.len(), tests.len(), workers);
        let mut results = Results { tests: tests.clone(), outcomes, elapsed: Duration::ZERO };
        let pool = pool(workers)?;
        let finished = Queue::start(&pool, self, tests.clone(), order);
        let reason = collect(args, &finished, &cancelled, &mut console, &mut results);
        let interrupted = interrupted.load(Ordering::Relaxed);
        console.finish(&results, reason.or(interrupted.then_some("interrupted")))?;
        Ok((results, interrupted))
    }
}

/// Records outcomes as they come. Returns the limit that stopped the run, if one did.
fn collect(
    args: &Args,
    finished: &Receiver<(usize, Outcome)>,
    cancelled: &AtomicBool,
    console: &mut Console,
    results: &mut Results,
) -> Option<&'static str> {
    let start = Instant::now();
    let (mut failures, mut reason, mut cancelled_at) = (0, None, None);
    while cancelled_at.is_none_or(|at: Instant| at.elapsed() < GRACE) {
        let next = finished.try_recv().or_else(|_| {
            console.flush();
            finished.recv_timeout(TICK)
        });
        match next {
            Err(RecvTimeoutError::Disconnected) => break,
            Ok((index, outcome)) if reason.is_none() && outcome.status != Status::Skipped => {
                failures += usize::from(outcome.status.is_failure());
                console.test_finished(&results.tests[index], &outcome);
                results.outcomes[index] = outcome;
            }
            _ => {}
        }
        if args.execution.max_failures.is_some_and(|most| failures >= most.get()) {
            reason = Some("reached --max-failures");
        } else if args.selection.max_time.is_some_and(|most| start.elapsed().as_secs() >= most) {
            reason = Some("reached --max-time");
        }
        if cancelled.fetch_or(reason.is_some(), Ordering::Relaxed) {
            cancelled_at.get_or_insert_with(Instant::now);
        }
    }
    results.elapsed = start.elapsed();
    reason
}
