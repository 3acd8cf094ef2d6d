//! The xUnit report, with the elements and names that lit's has.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::time::Duration;

use super::Entry;
use crate::status::Status;

pub(super) fn results(entries: &[Entry], elapsed: Duration, out: &mut BufWriter<&File>) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites time="{:.2}">"#, elapsed.as_secs_f64())?;
    for entries in entries.chunk_by(|a, b| Arc::ptr_eq(&a.0.suite, &b.0.suite)) {
        let suite = escape(&entries[0].0.suite.name.replace('.', "-"));
        let count = |wanted: fn(Status) -> bool| entries.iter().filter(|(_, outcome)| wanted(outcome.status)).count();
        let (tests, failures, skipped) = (entries.len(), count(Status::is_failure), count(is_skipped));
        let time = entries.iter().map(|(_, outcome)| outcome.elapsed).sum::<Duration>().as_secs_f64();
        writeln!(
            out,
            r#"<testsuite name="{suite}" tests="{tests}" failures="{failures}" skipped="{skipped}" time="{time:.2}">"#
        )?;
        entries.iter().try_for_each(|&entry| out.write_all(test_case(&suite, entry).as_bytes()))?;
        writeln!(out, "</testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn is_skipped(status: Status) -> bool {
    status <= Status::Unsupported
}

fn test_case(suite: &str, (test, outcome): Entry) -> String {
    let (class, name) = match test.relative.rsplit_once('/') {
        Some((folder, name)) => (escape(&folder.replace('.', "_")), name),
        None => (suite.to_owned(), test.relative.as_str()),
    };
    let time = outcome.elapsed.as_secs_f64();
    let start = format!("<testcase classname=\"{suite}.{class}\" name=\"{}\" time=\"{time:.2}\"", escape(name));
    let child = match outcome.status {
        status if status.is_failure() => format!("<failure>{}</failure>", escape(&outcome.output)),
        status if is_skipped(status) => {
            let reason = Some(outcome.output.trim()).filter(|reason| !reason.is_empty()).unwrap_or(status.label());
            format!("<skipped message=\"{}\"/>", escape(reason))
        }
        _ => return start + "/>\n",
    };
    format!("{start}>\n  {child}\n</testcase>\n")
}

/// XML cannot hold most control characters even as references, so those are spelled out.
fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '"' => out += "&quot;",
            '\r' => out += "&#13;",
            '\t' | '\n' => out.push(c),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.extend(c.escape_unicode()),
            _ => out.push(c),
        }
    }
    out
}
