//! In-process tools that panic, hang, refuse, or need each other to be running.

use std::process::ExitCode;
use std::sync::{Arc, Barrier};

use clap::Parser;
use litdiff_runner::{Args, Call, Output, Runner, Tools, Unsupported};

/// Runs one test and gives its status and log.
fn run(test: &str, flags: &[&str]) -> (String, String) {
    let mut tools = Tools::standard();
    let barrier = Arc::new(Barrier::new(2));
    tools.add("cc", move |call: &Call| match call.args()[0].as_str() {
        "panic" => panic!("out of registers"),
        "hang" => loop {
            std::thread::park();
        },
        "meet" => Ok(Output::success(barrier.wait().is_leader().to_string())),
        "source" => Ok(Output::success(call.test().unwrap().1)),
        "fail" => Ok(Output::failure("no")),
        other => Err(Unsupported(other.to_owned())),
    });
    let folder = tempfile::tempdir().unwrap();
    let [file, report] = ["a.ll", "report.json"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&file, test).unwrap();
    let args = ["lit", "--print-result-after=off", "--skip-test-time-recording", "-o", &report, &file];
    assert_ne!(Runner::new(tools).run(&Args::parse_from(args.iter().chain(flags))), ExitCode::from(2));
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap();
    ["code", "output"].map(|key| report["tests"][0][key].as_str().unwrap().to_owned()).into()
}

#[test]
fn a_panic_fails_its_line_alone_even_under_not() {
    let (status, log) = run("RUN: not cc panic < %s\nRUN: cc source | count 3\nRUN: cc fail < %s\n", &[]);
    assert_eq!(status, "FAIL");
    assert!(log.contains("out of registers") && !log.contains("line 2") && log.contains("line 3 failed"), "{log}");
}

#[test]
fn what_a_tool_does_not_support_never_passes() {
    for test in
        ["RUN: cc -mcpu=z80", "RUN: not cc -mcpu=z80", "RUN: cc -mcpu=z80 || true", "XFAIL: *\nRUN: cc -mcpu=z80"]
    {
        let (status, log) = run(test, &[]);
        assert!(status == "FAIL" && log.contains("unsupported: -mcpu=z80"), "{test}: {status}");
        assert_eq!(run(test, &["--skip-unsupported"]).0, "UNSUPPORTED");
    }
    assert_eq!(run("RUN: cc -mcpu=z80 < %s\nRUN: cc fail < %s", &["--skip-unsupported"]).0, "FAIL");
}

#[test]
fn a_tool_that_never_returns_times_out() {
    assert_eq!(run("RUN: cc hang", &["--timeout", "1"]).0, "TIMEOUT");
}

#[test]
fn independent_lines_of_one_file_run_at_the_same_time() {
    assert_eq!(run("RUN: cc meet < %s\nRUN: cc meet < %s", &["-j2", "--timeout", "60"]).0, "PASS");
}
