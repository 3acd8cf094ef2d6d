//! How `litdiff test` runs RUN lines, and how it ends them.

use std::time::Duration;

use crate::{LITDIFF, Suite};

#[test]
fn every_failing_run_line_is_reported_with_a_command_that_reproduces_it() {
    let test = "; RUN: echo one | FileCheck %s\n; RUN: echo yes | FileCheck %s\n; RUN: echo two | FileCheck %s\n\
                ; RUN: touch ran\n; CHECK: yes\n";
    let suite = Suite::new(&[("it's here/a b.ll", test)]);
    let done = suite.test(&[]).expect(1, &["at line 1 failed", "at line 3 failed", "not run after the failure: 1"]);
    assert!(!done.text.contains("at line 2") && !suite.path("it's here/ran").exists());
    let commands: Vec<_> = done.text.lines().filter(|line| line.starts_with("(cd ")).collect();
    assert_eq!(commands.len(), 2);
    suite.run("sh", &["-c", commands[1]]).expect(1, &["a b.ll:5:10: error", "two"]);
}

#[test]
fn a_quiet_run_starts_no_program_after_a_failure() {
    let test = "; RUN: count 1 < %s\n; RUN: grep absen[t] < %s\n; RUN: count 2 < %s\n";
    let suite = Suite::new(&[("a.ll", test)]);
    let failures = |flags: &[&str]| {
        suite.test(&[&["-j1", "-o", "report.json"], flags].concat()).expect(1, &[]);
        [1, 2, 3].map(|line| suite.read("report.json").contains(&format!("at line {line} failed")))
    };
    assert_eq!((failures(&[]), failures(&["-q"])), ([true; 3], [true, false, true]));
}

#[test]
fn nothing_is_written_beside_the_tests_and_temporaries_outlive_only_failures() {
    let suite = Suite::new(&[("a.ll", "; RUN: echo x > %t\n; RUN: count 1 < %t")]);
    let scratch_folders = || {
        suite
            .0
            .path()
            .read_dir()
            .unwrap()
            .flatten()
            .filter(|e| e.file_name().to_string_lossy().starts_with("litdiff-"))
            .count()
    };
    suite.test(&[]).expect(0, &["PASS"]);
    assert_eq!((suite.path("").read_dir().unwrap().count(), scratch_folders()), (1, 0));
    suite.write("a.ll", "; RUN: echo x > %t\n; RUN: count 2 < %t");
    suite.test(&[]).expect(1, &["Expected 2 lines, got 1."]);
    assert_eq!(scratch_folders(), 1);
}

#[test]
fn files_as_people_save_them_pass() {
    let test = "RUN: cat %s \"%s\" '%s' \\\nRUN: | FileCheck %s\nCHECK-COUNT-3: {{^}}end";
    let text = format!("\u{feff}{test}\nend\n").replace('\n', "\r\n");
    let suite = Suite::new(&[("a \"b\" $c *d&'e' %s/é.ll", &text), ("open.ll", "; RUN: true")]);
    suite.test(&[]).expect(0, &["Passed: 2"]);
    suite.write("litdiff.toml", "\u{feff}shell = 'bash'\r\n");
    suite.test(&[]).expect(0, &["Passed: 2"]);
}

#[test]
fn bad_input_gets_a_clear_error() {
    let suite = Suite::new(&[("none.ll", "define void @f()"), ("empty/notes.txt", "")]);
    suite.write("wide.ll", b"\xff\xfeR\0U\0N\0");
    suite.test(&["none.ll", "wide.ll"]).expect(1, &["Test has no 'RUN:' line", "is UTF-16", "Unresolved: 2"]);
    suite.test(&["empty"]).expect(2, &["no tests found in", ".ll or .test"]);
    suite.test(&["none.ll", "missing.ll"]).expect(2, &["missing.ll: No such file"]);
    suite.test(&["--llc", "no-such-llc"]).expect(2, &["no such program"]);
    suite.write("litdiff.toml", "sufixes = []");
    suite.test(&[]).expect(2, &["litdiff.toml", "line 1", "sufixes"]);
}

#[test]
fn a_toml_config_sets_up_the_suite() {
    let config = "name = 'mine'\nsuffixes = ['.s']\nfeatures = ['fast']\nprogram-features = ['sh', 'no-such']\n\
                  path = ['bin']\npreamble = ['echo > %t']\n[environment]\nCOLOR = 'teal'\n\
                  [substitutions]\n'%cc' = 'hello %cc1'\n'%cc1' = '%{suite-root}'\n";
    let test = "REQUIRES: fast && sh && !no-such\nRUN: %cc %t | FileCheck %s\nCHECK: /suite {{.*}}a.s.tmp";
    let suite = Suite::new(&[("litdiff.toml", config), ("x/a.s", test), ("b.ll", ""), ("bin/.keep", "")]);
    suite.write("x/b.s", "RUN: env | grep COLOR=teal\nRUN: count 1 < %t");
    std::os::unix::fs::symlink("/bin/echo", suite.path("bin/hello")).unwrap();
    suite.test(&[]).expect(0, &["PASS: mine :: x/a.s", "Passed: 2"]);
}

#[test]
fn llc_and_filecheck_are_replaced_even_as_full_paths() {
    let suite = Suite::new(&[("a.ll", "RUN: /nowhere/llc hello | /nowhere/FileCheck %s\nCHECK: hello")]);
    suite.test(&["--llc", "/bin/echo"]).expect(0, &["PASS"]);
    suite.test(&["--llc", "/bin/echo", "--external-tools"]).expect(1, &["'/nowhere/FileCheck': command not found"]);
    suite.test(&[]).expect(1, &["'/nowhere/llc': command not found"]);
}

/// The test's grandchild holds a pipe open, so a write to that ends only when the grandchild does.
const HANG: &str = "RUN: sh -c '(touch started; sleep 600) < pipe & wait'";

fn hanging_suite() -> (Suite, std::thread::JoinHandle<()>) {
    let suite = Suite::new(&[("a.ll", HANG), ("b.ll", "RUN: true")]);
    suite.run("mkfifo", &["pipe"]).expect(0, &[]);
    let pipe = suite.path("pipe");
    let writer = std::thread::spawn(move || drop(std::fs::write(pipe, vec![0; 8 << 20]).unwrap_err()));
    (suite, writer)
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let (suite, writer) = hanging_suite();
    suite.test(&["--timeout", "2"]).expect(1, &["TIMEOUT: suite :: a.ll", "PASS: suite :: b.ll"]);
    writer.join().unwrap();
}

#[test]
fn ctrl_c_ends_the_programs_and_still_reports() {
    let (suite, writer) = hanging_suite();
    let mut command = suite.command(LITDIFF, &["test", "-j1", "-o", "report.json"]);
    let child = command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::null()).spawn().unwrap();
    while !suite.path("started").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    suite.run("sh", &["-c", &format!("kill -INT {}", child.id())]).expect(0, &[]);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8(output.stdout).unwrap().contains("Skipped: 2") && suite.path("report.json").exists());
    writer.join().unwrap();
}
