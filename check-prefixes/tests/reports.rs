//! What a failure shows, and input that is awkward to match.

use check_prefixes::{CheckFile, Command, Error, Options};

fn stderr(checks: &str, input: &str, flags: &[&str], opts: Option<&str>) -> String {
    let command = Command::parse(flags.iter().copied().chain(["t.ll"]), opts).unwrap();
    command.run(|path| Ok(if path == "-" { input } else { checks })).stderr
}

fn passes(checks: &[u8], input: &[u8]) -> bool {
    CheckFile::parse("t.ll", checks, &Options::default()).unwrap().check("-", input).passed()
}

#[test]
fn a_failure_shows_its_function_with_the_nearest_line_marked() {
    let function = |name: &str, last: &str| format!("{name}:\n{}\t{last}\n", "\tnop\n".repeat(20));
    let input = function("f", "in_f") + &function("g", "add r1, 3") + &function("h", "in_h");
    let checks = "CHECK-LABEL: g:\nCHECK: add [[R]], 2\nCHECK-LABEL: h:";
    let report = stderr(checks, &input, &["-DR=r1"], None);
    assert!(
        report
            .starts_with("t.ll:2:8: error: CHECK: expected string not found in input\nCHECK: add [[R]], 2\n       ^\n")
    );
    assert!(report.contains("note: with \"R\" equal to \"r1\""));
    assert!(report.contains("<stdin>:44:2: note: possible intended match here"));
    assert!((23..=44).all(|line| report.contains(&format!(" {line}: "))), "{report}");
    assert!(!report.contains("in_h") && !report.contains(" 1: f:"));
}

#[test]
fn the_dump_flags_choose_the_lines() {
    let input: String = (1..=40).map(|n| format!("line{n}.\n")).collect();
    let dump = |flags: &[&str]| stderr("CHECK: line10.\nCHECK-NOT: line30.", &input, flags, None);
    assert!(!dump(&["--dump-input=never"]).contains("<<<<<<"));
    assert!(dump(&["--dump-input=never", "--dump-input=always"]).contains("1: line1."));
    let narrow = dump(&["--dump-input-context=1", "-v"]);
    assert!(narrow.contains("29: line29.") && !narrow.contains("line28.") && !narrow.contains("10: line10."));
    assert!(
        dump(&["--dump-input-context=0", "--dump-input-filter=annotation", "-v"]).contains("10: line10. \ncheck:1")
    );
}

#[test]
fn verbose_flags_report_good_matches_and_come_from_the_environment_too() {
    let run = |opts| stderr("CHECK: ld\nCHECK-NOT: st", "ld\n", &["--dump-input=never"], opts);
    assert_eq!(run(None), "");
    assert!(run(Some("-v")).contains("t.ll:1:8: remark: CHECK: expected string found in input"));
    assert!(!run(Some("-v")).contains("CHECK-NOT"));
    assert!(run(Some(" '-vv' ")).contains("remark: CHECK-NOT: excluded string not found"));
    assert!(run(Some("-v --color")).contains("\x1b["));
}

#[test]
fn input_is_bytes_and_utf16_is_named() {
    assert!(passes(b"CHECK: caf\xe9 {{.}}\0z", b"\xff caf\xe9 \xfe\0z"));
    assert!(!passes(b"CHECK: caf\xe9", b"caf\xe8"));
    assert!(matches!(CheckFile::parse("t.ll", b"\xff\xfeC\0", &Options::default()), Err(Error::Utf16(_))));
    let checks = CheckFile::parse("t.ll", b"CHECK: ld", &Options::default()).unwrap();
    assert!(checks.check("out.s", b"\xff\xfel\0d\0").to_string().contains("out.s is UTF-16"));
}

/// A matcher that is exponential, or even quadratic, would not finish these.
#[test]
fn nested_repetition_stays_linear() {
    let input = "a".repeat(200_000) + "cb";
    for regex in ["(a*)*b", "(a|aa)+b", ".*.*.*.*.*ab", "((a+)+)+[bd]"] {
        assert!(!passes(format!("CHECK: a{{{{{regex}}}}}").as_bytes(), input.as_bytes()), "{regex}");
    }
    assert!(!passes(b"CHECK: [[X:(a*)*]]c[[X]]d", &input.as_bytes()[199_900..]));
}

#[test]
fn oversized_patterns_are_refused() {
    let deep = format!("CHECK: {{{{{}a{}}}}}", "(".repeat(50_000), ")".repeat(50_000));
    let sum = format!("CHECK: [[#{}1]]", "(".repeat(50_000));
    for checks in [&deep, &sum, "CHECK: {{(((a{255}){255}){255})}}"] {
        let error = CheckFile::parse("t.ll", checks.as_bytes(), &Options::default()).err().unwrap();
        assert!(error.to_string().contains("nests deeper"));
    }
}
