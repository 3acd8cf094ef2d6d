//! The JSON reports: lit's results file, and a trace for Chrome's viewer.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::Entry;

/// The lit release whose format this is.
const LIT_VERSION: [u32; 3] = [22, 1, 0];

#[derive(Serialize)]
struct Results<'a> {
    __version__: [u32; 3],
    elapsed: f64,
    tests: Vec<TestResult<'a>>,
}

#[derive(Serialize)]
struct TestResult<'a> {
    code: &'static str,
    elapsed: f64,
    name: String,
    output: &'a str,
}

pub(super) fn results(entries: &[Entry], elapsed: Duration, out: &mut BufWriter<&File>) -> io::Result<()> {
    let tests = entries.iter().filter(|(_, outcome)| outcome.status.was_run()).map(|(test, outcome)| TestResult {
        code: outcome.status.code(),
        elapsed: outcome.elapsed.as_secs_f64(),
        name: test.name(),
        output: &outcome.output,
    });
    let results = Results { __version__: LIT_VERSION, elapsed: elapsed.as_secs_f64(), tests: tests.collect() };
    serde_json::to_writer_pretty(&mut *out, &results)?;
    writeln!(out)
}

pub(super) fn trace(entries: &[Entry], _: Duration, out: &mut BufWriter<&File>) -> io::Result<()> {
    let events = entries.iter().filter(|(_, outcome)| outcome.status.was_run()).map(|(test, outcome)| {
        let (start, duration) = (outcome.started.as_micros() as u64, outcome.elapsed.as_micros() as u64);
        json!({ "name": test.name(), "ph": "X", "pid": outcome.worker, "tid": 1, "ts": start, "dur": duration })
    });
    writeln!(out, "{:#}", json!({ "traceEvents": events.collect::<Vec<_>>() }))
}
