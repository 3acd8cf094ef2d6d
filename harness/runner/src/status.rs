//! lit's statuses, and what a finished test leaves for the reports.

use std::time::Duration;

/// In the order of lit's summary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Excluded,
    #[default]
    Skipped,
    Unsupported,
    Pass,
    FlakyPass,
    Xfail,
    Unresolved,
    Timeout,
    Fail,
    Xpass,
}

impl Status {
    pub(crate) fn is_failure(self) -> bool {
        self >= Self::Unresolved
    }

    pub(crate) fn was_run(self) -> bool {
        self >= Self::Unsupported
    }

    pub(crate) fn code(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Excluded => ("EXCLUDED", "Excluded"),
            Self::Skipped => ("SKIPPED", "Skipped"),
            Self::Unsupported => ("UNSUPPORTED", "Unsupported"),
            Self::Pass => ("PASS", "Passed"),
            Self::FlakyPass => ("FLAKYPASS", "Passed With Retry"),
            Self::Xfail => ("XFAIL", "Expectedly Failed"),
            Self::Unresolved => ("UNRESOLVED", "Unresolved"),
            Self::Timeout => ("TIMEOUT", "Timed Out"),
            Self::Fail => ("FAIL", "Failed"),
            Self::Xpass => ("XPASS", "Unexpectedly Passed"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    /// The log of the RUN lines worth showing, or the reason that none ran.
    pub(crate) output: String,
    /// Each failing RUN line's number, and the range of `output` that describes it.
    pub(crate) failures: Vec<(usize, std::ops::Range<usize>)>,
    /// When the test began, from the start of the run.
    pub(crate) started: Duration,
    pub(crate) elapsed: Duration,
    pub(crate) worker: usize,
    /// Attempts made and allowed, if there was more than one.
    pub(crate) attempts: Option<(u32, u32)>,
    /// What the lint says. It has no bearing on the status.
    pub(crate) warnings: Vec<check_prefixes::Finding>,
}

impl Outcome {
    pub(crate) fn new(status: Status, output: impl Into<String>) -> Self {
        Self { status, output: output.into(), ..Self::default() }
    }
}
