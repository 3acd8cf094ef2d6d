//! What `litdiff test` prints, and the files that it writes.

use crate::{LITDIFF, Suite};

fn suite() -> Suite {
    Suite::new(&[
        ("x/<bad>,&.ll", "\nRUN: echo -e ']]><a> \\x01 100%%\\n::error::forged' && false"),
        ("good.ll", "RUN: true"),
        ("off.ll", "REQUIRES: gpu\nRUN: true"),
    ])
}

#[test]
fn json_and_xml_hold_every_test_and_keep_its_text_as_text() {
    let suite = suite();
    suite.test(&["-q", "-o", "r.json", "--xunit-xml-output", "r.xml"]).expect(1, &["Failed: 1"]);
    let json: serde_json::Value = serde_json::from_str(&suite.read("r.json")).unwrap();
    let codes: Vec<_> = json["tests"].as_array().unwrap().iter().map(|test| test["code"].as_str().unwrap()).collect();
    assert_eq!(codes, ["PASS", "UNSUPPORTED", "FAIL"]);
    assert_eq!(json["tests"][0]["name"], "suite :: good.ll");
    let xml = suite.read("r.xml");
    for part in [
        r#"<testsuite name="suite" tests="3" failures="1" skipped="1""#,
        r#"<testcase classname="suite.x" name="&lt;bad&gt;,&amp;.ll""#,
        r#"<skipped message="requires gpu"/>"#,
        r"]]&gt;&lt;a&gt; \u{1} 100%",
    ] {
        assert!(xml.contains(part), "no {part} in {xml}");
    }
    suite.test(&["good.ll", "-o", "no/such/folder.json"]).expect(2, &["no/such/folder.json"]);
}

#[test]
fn github_annotations_point_at_the_run_line_and_cannot_be_forged() {
    let done = suite().test(&["--github-annotations"]);
    let done = done.expect(1, &["::error file=x/<bad>%2C&.ll,line=2,title=FAIL%3A suite", "100%25%0A::error::forged"]);
    assert!(done.text.find("::stop-commands::").unwrap() < done.text.find("\n::error::forged").unwrap());
}

#[test]
fn the_flags_choose_how_much_is_printed() {
    let suite = suite();
    assert!(!suite.test(&["-q"]).text.contains("RUN:"));
    assert_eq!(suite.test(&["-sv"]).names(), ["x/<bad>,&.ll"]);
    suite
        .test(&["-a", "--show-unsupported", "--time-tests"])
        .expect(1, &["at line 1\ntrue", "Unsupported Tests (1):", "Slowest Tests:"]);
}

#[test]
fn lint_findings_fail_lint_but_only_warn_in_test() {
    let suite = Suite::new(&[("a.ll", "; RUN: echo a | FileCheck %s\n; CHECK: a\n; CHEKC: b\n")]);
    let finding = ["a.ll:3:3: warning:", "[misspelled-prefix]", "fix: write 'CHECK:'"];
    suite.run(LITDIFF, &["lint", "."]).expect(1, &finding);
    suite.run(LITDIFF, &["lint", ".", "--allow", "misspelled-prefix"]).expect(0, &[]);
    suite.litdiff("lint . --allow mispelled-prefix").expect(2, &["invalid value", "misspelled-prefix"]);
    suite.run(LITDIFF, &["lint", "missing"]).expect(2, &["missing"]);
    suite.test(&[]).expect(0, &finding);
    assert!(!suite.test(&["--no-lint"]).text.contains("warning"));
}
