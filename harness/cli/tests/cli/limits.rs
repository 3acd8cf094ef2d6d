//! Input past the limits, runaway RUN lines, and disks that refuse.

use std::os::unix::fs::symlink;

use crate::{Done, LITDIFF, Suite};

const FUNCTION: &str = "define i32 @f(i32 %x) {\n ret i32 %x\n}\n";

/// With 2 GiB of data and a minute of CPU time. `$0` is the program.
fn capped(suite: &Suite, command: &str) -> Done {
    suite
        .run("sh", &["-c", &format!("ulimit -d 2097152; ulimit -t 60; export RAYON_NUM_THREADS=2; {command}"), LITDIFF])
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn long_calls_and_results_compile() {
    let call = format!("define void @f(ptr %p) {{\n call void %p({}i8 0)\n ret void\n}}", "i8 0, ".repeat(70_000));
    let result = "define [60000 x i8] @f() {\n ret [60000 x i8] zeroinitializer\n}\n
        define void @g(ptr %p) {\n call [60000 x i8] %p()\n ret void\n}";
    let suite = Suite::new(&[("call.ll", &call), ("result.ll", result)]);
    capped(&suite, "\"$0\" llc -mtriple=nvptx64 < call.ll | tail").expect(0, &["param70000)"]);
    capped(&suite, "\"$0\" llc -mtriple=x86_64 < result.ll | tail -n 20").expect(0, &["callq"]);
}

#[test]
fn huge_variables_are_not_assembled() {
    let suite = Suite::new(&[("a.ll", &format!("@g = constant [4000000000 x i8] zeroinitializer\n{FUNCTION}"))]);
    capped(&suite, "\"$0\" verify a.ll -- -mtriple=aarch64").expect(2, &["the variables take over 1 GiB"]);
}

#[test]
fn ptx_takes_a_long_chain_of_variables() {
    let chain = lines(200_000, |n| format!("@g{n} = global ptr @g{}", n + 1)) + "\n@g200000 = global ptr null";
    let suite = Suite::new(&[("a.ll", &chain)]);
    capped(&suite, "\"$0\" llc -mtriple=nvptx64 < a.ll | tail -n 3").expect(0, &["g0 = generic(g1);"]);
}

#[test]
fn huge_and_endless_files_are_refused() {
    let suite = Suite::new(&[("a.txt", "CHECK: a")]);
    std::fs::File::create(suite.path("huge.ll")).unwrap().set_len(1 << 34).unwrap();
    for (args, code) in [
        ("llc huge.ll", 1),
        ("llc < /dev/zero", 1),
        ("check a.txt < /dev/zero", 2),
        ("check huge.ll", 2),
        ("tblgen /dev/zero", 1),
        ("test -j1 huge.ll", 1),
        ("lint huge.ll", 2),
        ("verify huge.ll -- -mtriple=sparc", 2),
        ("update huge.ll", 2),
    ] {
        capped(&suite, &format!("\"$0\" {args}")).expect(code, &["larger than the limit of 256 MiB"]);
    }
}

#[test]
fn ir_past_a_limit_is_refused() {
    let sum = |ty: &str| {
        format!(
            "define void @f(ptr %p) {{\n %x = load {ty}, ptr %p\n %y = mul {ty} %x, %x\n store {ty} %y, ptr %p\n ret void\n}}"
        )
    };
    let nested = format!("@g = global {}i8{} zeroinitializer", "{".repeat(100_000), "}".repeat(100_000));
    let function = |body: &str| format!("define void @f(ptr %p) {{\n{body}\nret void\n}}");
    let mask = "<1048576 x i32> zeroinitializer";
    for (text, limit) in [
        (nested, "128"),
        (sum("i8388609"), "8388608"),
        (sum("<1048577 x i8>"), "1048576"),
        (sum("i16385"), "16384"),
        (sum("<4097 x i8>"), "4096"),
        ("@g = global <1048576 x i8388608> splat (i8388608 1)".into(), "64 MiB"),
        (lines(5000, |n| format!("@g{n} = global <1048576 x i64> splat (i64 {n})")), "64 MiB"),
        (lines(5000, |n| format!("@g{n} = global i8388608 -{n}")), "64 MiB"),
        (function(&lines(5000, |_| format!("shufflevector <1 x i8> undef, <1 x i8> undef, {mask}"))), "64 MiB"),
        (function(&format!("store [70000 x i8] c\"{}\", ptr %p", "a".repeat(70_000))), "65536"),
        (function(&lines(5000, |n| format!("insertvalue [60000 x i8] undef, i8 1, {n}"))), "16777216"),
    ] {
        capped(&Suite::new(&[("a.ll", &text)]), "\"$0\" llc -mtriple=nvptx64 a.ll").expect(1, &["a.ll:", limit]);
    }
}

#[test]
fn a_line_that_wants_all_memory_fails_alone() {
    let doubling = format!("DEFINE: %{{a}} = {}\nRUN: echo {}", "x".repeat(1 << 17), "%{a}".repeat(1 << 17));
    let pattern = "RUN: FileCheck %s < %s\nCHECK: [[A:.*]][[B:.*]][[C:.*]][[D:.*]][[A]][[B]][[C]][[D]]{{[!]}}\n";
    let pattern = format!("{}\n{pattern}", "a".repeat(400));
    let suite = Suite::new(&[
        ("cat.ll", "RUN: cat /dev/zero"),
        ("doubling.ll", &doubling),
        ("good.ll", "RUN: true"),
        ("pattern.ll", &pattern),
        ("redirect.ll", "RUN: count 0 < /dev/zero"),
        ("yes.ll", "RUN: yes | count 1"),
    ]);
    let causes =
        ["cat: /dev/zero: it is larger", "longer than 16 MiB", "needs more than 256 MiB", "cannot keep a command's"];
    capped(&suite, "\"$0\" test -j1").expect(1, &causes).expect(1, &["PASS: suite :: good.ll", "(6 of 6)"]);
}

#[test]
fn a_line_that_waits_for_ever_times_out() {
    let lines = ["cat in", "diff in in", "count 0 < in", "wc < in", "echo %{readfile:in}", "echo > out", "llc in"];
    let suite = Suite::new(&[("spin.ll", "RUN: FileCheck %s < %s\nCHECK-COUNT-2000000000: {{a*}}")]);
    lines.iter().enumerate().for_each(|(index, line)| suite.write(&format!("{index}.ll"), format!("RUN: {line}")));
    suite.run("mkfifo", &["in", "out"]).expect(0, &[]);
    suite.test(&["--timeout", "1", "-j8"]).expect(1, &["Timed Out: 8"]);
}

#[test]
fn a_fifo_is_no_test() {
    let suite = Suite::new(&[("a.ll", "RUN: true")]);
    suite.run("mkfifo", &["fifo.ll"]).expect(0, &[]);
    suite
        .test(&["fifo.ll", "a.ll"])
        .expect(1, &["fifo.ll: not a regular file", "Unresolved: 1", "PASS: suite :: a.ll"]);
    suite.test(&["--show-used-features", "fifo.ll"]).expect(0, &[]);
    for command in ["lint", "lint --mutate", "update", "diff --old builtin --new builtin"] {
        suite.litdiff(&format!("{command} fifo.ll")).expect(2, &["fifo.ll", "not a regular file"]);
    }
}

#[test]
fn a_pipe_is_a_good_input() {
    let test = format!("; RUN: llc -mtriple=nvptx64 < %s\n; CHECK: ret\n;--- part\n{FUNCTION}");
    let suite = Suite::new(&[("a.ll", &test)]);
    for (args, text) in [
        ("check /dev/stdin --input-file a.ll", ""),
        ("llc -mtriple=nvptx64 /dev/stdin -o -", "ret;"),
        ("split-file /dev/stdin . && cat part", "define"),
        ("verify /dev/stdin", "1 agree"),
        ("reduce --match ret /dev/stdin -o new.ll", "reduced a match"),
    ] {
        capped(&suite, &format!("cat a.ll | \"$0\" {args}")).expect(0, &[text]);
    }
}

#[test]
fn workers_and_retries_may_be_asked_for_without_bound() {
    let suite = Suite::new(&[("a.ll", "RUN: echo >> %t\nRUN: count 2 < %t")]);
    suite.test(&["-j100000", "--no-execute"]).expect(0, &["1 tests, 1024 workers"]);
    suite.test(&["--max-retries-per-test=4294967295"]).expect(0, &["2 of 4294967295 attempts"]);
}

#[test]
fn the_engine_and_filecheck_stop_at_their_deadline() {
    let mut flags = litdiff_llc::Flags::parse(&["-mtriple=sparc".into()]).unwrap();
    let mut options = check_prefixes::Options::default();
    let now = Some(std::time::Instant::now());
    (flags.deadline, options.deadline) = (now, now);
    let error = litdiff_llc::compile(&flags, FUNCTION.as_bytes(), &mut String::new()).unwrap_err();
    let checks = check_prefixes::CheckFile::parse("a", b"CHECK-NOT: b\n", &options).unwrap();
    for said in [error.to_string(), checks.check("", b"a").to_string()] {
        assert!(said.contains("the time limit was reached"), "{said}");
    }
}

#[test]
fn loops_of_links_are_reported() {
    let suite = Suite::new(&[("tests/a.ll", "RUN: true"), ("diff.ll", "RUN: diff -r tests tests")]);
    symlink(".", suite.path("tests/up")).unwrap();
    suite.test(&["tests"]).expect(0, &["tests/up: this link forms a loop", "Passed: 1"]);
    suite.run("mkfifo", &["tests/fifo.ll"]).expect(0, &[]);
    suite.test(&["tests"]).expect(0, &["fifo.ll: not a regular file", "Passed: 1"]);
    std::fs::remove_file(suite.path("tests/fifo.ll")).unwrap();
    suite.litdiff("lint tests").expect(0, &["tests/up: this link forms a loop"]);
    symlink("self.ll", suite.path("self.ll")).unwrap();
    suite.test(&["self.ll"]).expect(2, &["self.ll: Too many levels of symbolic links"]);
    suite.test(&["diff.ll"]).expect(1, &["is a loop of symbolic links"]);
}

/// A limit on the size of files stands for a full disk, also for root.
#[test]
fn a_failed_write_is_reported_and_keeps_the_old_file() {
    let test = format!("; RUN: llc -mtriple=nvptx64 < %s | FileCheck %s\n{FUNCTION}");
    let suite = Suite::new(&[("a.ll", &test), ("a.td", "def a;"), ("out", "old")]);
    for (args, code) in [
        ("llc -mtriple=sparc a.ll -o out", 1),
        ("tblgen a.td -o out", 1),
        ("test a.ll -o out", 2),
        ("diff --old builtin --new builtin --html out a.ll", 2),
        ("update a.ll", 2),
    ] {
        capped(&suite, &format!("trap '' XFSZ; ulimit -f 0; \"$0\" {args}")).expect(code, &["File too large"]);
        assert_eq!([suite.read("out"), suite.read("a.ll")], ["old", &test], "{args}");
        assert_eq!(suite.path("").read_dir().unwrap().count(), 3, "{args}");
    }
    capped(&suite, "\"$0\" llc -mtriple=sparc a.ll -o - > /dev/full").expect(1, &["No space left"]);
    for args in ["test a.ll", "test --help", "test --show-tests a.ll", "verify --json a.ll"] {
        capped(&suite, &format!("\"$0\" {args} > /dev/full")).expect(2, &["No space left"]);
    }
}
