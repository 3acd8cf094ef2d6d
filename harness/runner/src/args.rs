//! lit's command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgAction, ValueEnum};

use crate::Error;
use crate::shell::Line;
use crate::status::Status;

const MAX_RESPONSE_FILE_DEPTH: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Which {
    Off,
    Failed,
    All,
}

impl Which {
    pub(crate) fn includes(self, status: Status) -> bool {
        self == Self::All || self == Self::Failed && status.is_failure()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Order {
    Lexical,
    Random,
    Smart,
}

/// lit's flags. Parse them with clap, alone or flattened into your own, and pass them to [`Runner::run`](crate::Runner::run).
#[derive(Clone, Debug, clap::Parser)]
#[command(about = None, long_about = None, args_override_self = true, infer_long_args = true)]
pub struct Args {
    /// Test files, and folders to search
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,
    /// Run N RUN lines at a time [default: one per core]
    #[arg(short = 'j', long, visible_alias = "threads", value_name = "N", env = "LIT_MAX_WORKERS")]
    pub(crate) workers: Option<NonZeroUsize>,
    /// Set a parameter for Python configs
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    pub(crate) param: Vec<String>,
    /// Look for NAME.cfg in place of lit.cfg
    #[arg(long, value_name = "NAME")]
    pub(crate) config_prefix: Option<String>,
    #[command(flatten, next_help_heading = "Execution")]
    pub(crate) execution: Execution,
    #[command(flatten, next_help_heading = "Selection")]
    pub(crate) selection: Selection,
    #[command(flatten, next_help_heading = "Output")]
    pub(crate) display: Display,
    #[command(flatten, next_help_heading = "Reports")]
    pub(crate) reports: Reports,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Execution {
    /// Search FOLDER for programs before PATH
    #[arg(long, value_name = "FOLDER")]
    pub(crate) path: Vec<PathBuf>,
    /// End a test, and all that it started, after this time; 0 for never
    #[arg(long, value_name = "SECONDS")]
    pub(crate) timeout: Option<u64>,
    /// Stop after N tests have failed
    #[arg(long, value_name = "N")]
    pub(crate) max_failures: Option<NonZeroUsize>,
    /// Retry a failing test up to N times
    #[arg(long, value_name = "N")]
    pub(crate) max_retries_per_test: Option<u32>,
    /// Count a test that an in-process tool does not support as UNSUPPORTED, not as failed
    #[arg(long)]
    pub(crate) skip_unsupported: bool,
    /// Run FileCheck and the other built-in tools as outside programs
    #[arg(long)]
    pub(crate) external_tools: bool,
    /// Run nothing, and count every supported test as passed
    #[arg(long)]
    pub(crate) no_execute: bool,
    /// Exit with 0 even if tests fail
    #[arg(long)]
    pub(crate) ignore_fail: bool,
    /// Exit with 0 if the filters leave no test
    #[arg(long)]
    pub(crate) allow_empty_runs: bool,
    /// Leave the record of times and failures as it is
    #[arg(long)]
    pub(crate) skip_test_time_recording: bool,
    #[arg(long, hide = true)]
    pub(crate) debug: bool,
    /// These concern only a test format that is refused anyway.
    #[arg(long, alias = "no-gtest-sharding", hide = true)]
    gtest_sharding: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Selection {
    /// Run only the tests whose names match, ignoring case
    #[arg(long, value_name = "REGEX", env = "LIT_FILTER")]
    pub(crate) filter: Option<String>,
    /// Leave out the tests whose names match
    #[arg(long, value_name = "REGEX", env = "LIT_FILTER_OUT")]
    pub(crate) filter_out: Option<String>,
    /// Run only the tests that failed last time
    #[arg(long)]
    pub(crate) filter_failed: bool,
    /// Expect these tests to fail
    #[arg(long, value_name = "A;B", value_delimiter = ';', env = "LIT_XFAIL")]
    pub(crate) xfail: Vec<String>,
    /// Expect these tests to pass, whatever else says so
    #[arg(long, value_name = "A;B", value_delimiter = ';', env = "LIT_XFAIL_NOT")]
    pub(crate) xfail_not: Vec<String>,
    /// Leave out the tests that are expected to fail
    #[arg(long)]
    pub(crate) exclude_xfail: bool,
    /// Split the tests into M shards
    #[arg(long, value_name = "M", env = "LIT_NUM_SHARDS", requires = "run_shard")]
    pub(crate) num_shards: Option<NonZeroUsize>,
    /// Run shard N, from 1 to M
    #[arg(long, value_name = "N", env = "LIT_RUN_SHARD", requires = "num_shards")]
    pub(crate) run_shard: Option<NonZeroUsize>,
    /// Run at most N tests
    #[arg(long, value_name = "N")]
    pub(crate) max_tests: Option<NonZeroUsize>,
    /// Stop the whole run after this time
    #[arg(long, value_name = "SECONDS")]
    pub(crate) max_time: Option<u64>,
    /// Smart is last time's failures first, then the slowest
    #[arg(long, default_value = "smart")]
    pub(crate) order: Order,
    #[arg(long, hide = true)]
    pub(crate) shuffle: bool,
    #[arg(short, long, hide = true)]
    incremental: bool,
    /// List the suites and exit
    #[arg(long)]
    pub(crate) show_suites: bool,
    /// List the tests and exit
    #[arg(long)]
    pub(crate) show_tests: bool,
    /// List the features that tests name and exit
    #[arg(long)]
    pub(crate) show_used_features: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Display {
    /// Print only the names of failed tests
    #[arg(short, long)]
    quiet: bool,
    /// Print failures only, under a progress bar
    #[arg(short, long)]
    succinct: bool,
    /// For a failed test, also show the RUN lines that passed
    #[arg(short, long, alias = "echo-all-commands", action = ArgAction::Count)]
    verbose: u8,
    /// Show the RUN lines and output of every test
    #[arg(short = 'a', long)]
    show_all: bool,
    /// Whose output to show [default: failed]
    #[arg(long, value_name = "TESTS")]
    test_output: Option<Which>,
    /// Whose status to show [default: all]
    #[arg(long, value_name = "TESTS")]
    print_result_after: Option<Which>,
    /// The least severe messages to show [default: note]
    #[arg(long, value_name = "LEVEL")]
    diagnostic_level: Option<Level>,
    /// Leave the time and the passed tests out of the summary
    #[arg(long, overrides_with = "no_terse_summary")]
    terse_summary: bool,
    #[arg(long, hide = true)]
    no_terse_summary: bool,
    #[arg(long, hide = true, overrides_with = "no_progress_bar")]
    progress_bar: bool,
    /// Show no progress bar, even on a terminal
    #[arg(long)]
    pub(crate) no_progress_bar: bool,
    /// Do not warn about checks that check nothing
    #[arg(long)]
    pub(crate) no_lint: bool,
    /// Name tests by their paths from the current folder
    #[arg(short, long)]
    pub(crate) relative_paths: bool,
    /// List the slowest tests and a histogram of times
    #[arg(long)]
    pub(crate) time_tests: bool,
    /// List these tests in the summary; also --show-excluded, -skipped, -pass, -flakypass and -xfail
    #[arg(long)]
    show_unsupported: bool,
    #[arg(long, hide = true)]
    show_excluded: bool,
    #[arg(long, hide = true)]
    show_skipped: bool,
    #[arg(long, hide = true)]
    show_pass: bool,
    #[arg(long, hide = true)]
    show_flakypass: bool,
    #[arg(long, hide = true)]
    show_xfail: bool,
    #[arg(long, hide = true)]
    show_xpass: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Reports {
    /// Write the results as lit's JSON
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Write the results as xUnit XML
    #[arg(long, value_name = "FILE")]
    pub(crate) xunit_xml_output: Option<PathBuf>,
    /// Write a trace of the run for Chrome's viewer
    #[arg(long, value_name = "FILE")]
    pub(crate) time_trace_output: Option<PathBuf>,
    /// Put only failures in these files
    #[arg(long)]
    pub(crate) report_failures_only: bool,
    /// Print GitHub annotations for failures and warnings
    #[arg(long, env = "GITHUB_ACTIONS", value_parser = clap::builder::FalseyValueParser::new())]
    pub(crate) github_annotations: bool,
}

impl Display {
    pub(crate) fn test_output(&self) -> Which {
        let default = if self.quiet && self.verbose == 0 { Which::Off } else { Which::Failed };
        let wanted = self.test_output.unwrap_or(if self.show_all { Which::All } else { default });
        wanted.min(self.print_result_after.unwrap_or(Which::All))
    }

    pub(crate) fn results(&self) -> Which {
        let default = if self.quiet || self.succinct { Which::Failed } else { Which::All };
        self.print_result_after.unwrap_or(default).max(self.test_output())
    }

    pub(crate) fn logs_passes(&self) -> bool {
        self.verbose > 0 || self.test_output() == Which::All
    }

    pub(crate) fn level(&self) -> Level {
        self.diagnostic_level.unwrap_or(if self.quiet { Level::Error } else { Level::Note })
    }

    pub(crate) fn is_terse(&self) -> bool {
        self.terse_summary || self.quiet && !self.no_terse_summary
    }

    /// Whether the summary names the tests with this status.
    pub(crate) fn lists(&self, status: Status) -> bool {
        match status {
            Status::Excluded => self.show_excluded,
            Status::Skipped => self.show_skipped,
            Status::Unsupported => self.show_unsupported,
            Status::Pass => self.show_pass,
            Status::FlakyPass => self.show_flakypass,
            Status::Xfail => self.show_xfail,
            Status::Unresolved | Status::Timeout | Status::Fail | Status::Xpass => true,
        }
    }
}

impl Args {
    /// Adds `LIT_OPTS` to a command line and replaces each `@FILE` by its lines, as lit does before parsing.
    pub fn expand(args: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
        let opts = Line::parse(&std::env::var("LIT_OPTS").unwrap_or_default());
        let opts = opts.map_err(|error| Error::Usage(format!("LIT_OPTS: {error}")))?;
        let opts = opts.commands().flat_map(|command| &command.words).map(|word| word.text.clone().into());
        let mut expanded = Vec::new();
        args.into_iter().chain(opts).try_for_each(|arg| expand_response_file(arg, 0, &mut expanded))?;
        Ok(expanded)
    }
}

fn expand_response_file(arg: OsString, depth: usize, out: &mut Vec<OsString>) -> Result<(), Error> {
    let Some(path) = arg.to_str().and_then(|arg| arg.strip_prefix('@')) else {
        out.push(arg);
        return Ok(());
    };
    if depth == MAX_RESPONSE_FILE_DEPTH {
        return Err(Error::Usage(format!("the response file {path} includes itself")));
    }
    let text = crate::files::read_text(path).map_err(Error::io(Path::new(path)))?;
    let mut lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty());
    lines.try_for_each(|line| expand_response_file(line.into(), depth + 1, out))
}
