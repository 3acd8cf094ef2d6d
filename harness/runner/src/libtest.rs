//! Shows each RUN line to `cargo test` and nextest as a test of its own.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};

use crate::execute::Execution;
use crate::scratch::Scratch;
use crate::script::Script;
use crate::status::Status;
use crate::{Error, Runner, Test, report, schedule};

struct Shared {
    runner: Runner,
    /// Gives tools the same large stacks as on the command line.
    pool: rayon::ThreadPool,
}

impl Runner {
    /// The `main` of a test target with `harness = false`. Tests are named like `folder/file.ll:3`.
    ///
    /// A file that has one verdict for all its lines (XFAIL, retries, an external shell) is one test.
    pub fn libtest(self, paths: &[impl AsRef<Path>]) -> ExitCode {
        self.try_libtest(paths, &Arguments::from_args()).unwrap_or_else(|error| {
            report::message("error", &error);
            ExitCode::from(2)
        })
    }

    fn try_libtest(self, paths: &[impl AsRef<Path>], arguments: &Arguments) -> Result<ExitCode, Error> {
        let discovered = self.discovery.run(paths)?;
        discovered.warnings.iter().for_each(|warning| report::message("warning", warning));
        let tests = &discovered.tests;
        let several_suites = tests.iter().any(|test| !Arc::ptr_eq(&test.suite, &tests[0].suite));
        let shared = Arc::new(Shared { runner: self, pool: schedule::pool(arguments.test_threads.unwrap_or(0))? });
        // nextest starts a process for each test, which should not read every file.
        let only = arguments.filter.as_ref().filter(|_| arguments.exact);
        let mut trials = Vec::new();
        for test in tests {
            let name =
                if several_suites { format!("{}/{}", test.suite.name, test.relative) } else { test.relative.clone() };
            if only.is_none_or(|only| only.contains(&name)) {
                trials.extend(file_trials(&shared, test, &name));
            }
        }
        Ok(libtest_mimic::run(arguments, trials).exit_code())
    }
}

fn file_trials(shared: &Arc<Shared>, test: &Test, name: &str) -> Vec<Trial> {
    let trial = |only_line: Option<usize>| {
        let name = only_line.map_or_else(|| name.to_owned(), |line| format!("{name}:{line}"));
        let (shared, test) = (shared.clone(), test.clone());
        Trial::test(name, move || shared.run(&test, only_line))
    };
    let config = &test.config;
    let script = test.read().ok().and_then(|source| Script::parse(&source).ok());
    let reason = match &script {
        _ if config.unsupported => Some("unsupported folder".to_owned()),
        script => script.as_ref().and_then(|script| script.unsupported_reason(config).ok().flatten()),
    };
    let splits = |script: &Script| {
        script.expects_failure(config) == Ok(false)
            && script.retries.unwrap_or(config.retries) == 0
            && config.external_shell.is_none()
    };
    let trials = match script.filter(splits) {
        Some(script) => script.run_lines().map(|line| trial(Some(line))).collect(),
        None => vec![trial(None)],
    };
    match reason {
        Some(reason) => trials.into_iter().map(|trial| trial.with_ignored_flag(true).with_kind(&reason)).collect(),
        None => trials,
    }
}

impl Shared {
    fn run(&self, test: &Test, only_line: Option<usize>) -> Result<(), Failed> {
        let (Runner { tools, settings, .. }, scratch) = (&self.runner, &Scratch::default());
        let outcome = self.pool.install(|| Execution { tools, settings, scratch, test, only_line }.run());
        match outcome.status {
            Status::Pass | Status::FlakyPass | Status::Xfail => Ok(()),
            status => Err(format!("{}: {}\n{}", status.code(), test.path.display(), outcome.output).into()),
        }
    }
}
