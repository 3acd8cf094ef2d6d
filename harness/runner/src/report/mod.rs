//! Everything that a run prints or writes.

mod console;
mod github;
mod json;
mod listing;
mod paint;
mod summary;
mod xunit;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use paint::paint_diffs;

use crate::args::Reports;
use crate::status::Outcome;
use crate::{Error, Test, files};

pub(crate) use console::Console;
pub(crate) use listing::list;

/// An outcome for every discovered test.
pub(crate) struct Results {
    pub(crate) tests: Arc<[Test]>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) elapsed: Duration,
}

type Entry<'a> = (&'a Test, &'a Outcome);

impl Results {
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.tests.iter().zip(&self.outcomes)
    }
}

pub(crate) fn write_files(reports: &Reports, results: &Results) -> Result<(), Error> {
    let wanted = |(_, outcome): &Entry| !reports.report_failures_only || outcome.status.is_failure();
    let entries: Vec<_> = results.entries().filter(wanted).collect();
    let write = |path: &Option<PathBuf>, render: Render| {
        let Some(path) = path else { return Ok(()) };
        let written = files::replace(path, |file| {
            let mut out = BufWriter::with_capacity(1 << 18, &*file);
            render(&entries, results.elapsed, &mut out).and_then(|()| out.flush())
        });
        written.map_err(Error::io(path))
    };
    // One file that cannot be written does not cost the others.
    let json = write(&reports.output, json::results);
    json.and(write(&reports.xunit_xml_output, xunit::results)).and(write(&reports.time_trace_output, json::trace))
}

type Render = fn(&[Entry], Duration, &mut BufWriter<&File>) -> io::Result<()>;

/// A reader that has seen enough may close the pipe. A full disk is an error.
fn print(text: &str) -> Result<(), Error> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Error::io(Path::new("standard output"))),
    }
}

pub(crate) fn message(severity: &str, text: &dyn std::fmt::Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{severity}: {text}");
}

/// The path from `base`, if it lies below.
fn path_from(base: Option<&Path>, path: &Path) -> String {
    base.and_then(|base| path.strip_prefix(base).ok()).unwrap_or(path).display().to_string()
}
