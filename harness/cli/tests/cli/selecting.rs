//! Which tests run, and in which order.

use crate::Suite;

fn suite() -> Suite {
    Suite::new(&[("a.ll", "RUN: true"), ("b.ll", "RUN: false"), ("c.ll", "RUN: true"), ("d.ll", "RUN: false")])
}

#[test]
fn filters_choose_by_name() {
    let suite = suite();
    assert_eq!(
        suite.test(&["--filter", "[AB]\\.ll", "--filter-out", "b"]).expect(0, &["Excluded: 3"]).names(),
        ["a.ll"]
    );
    suite.test(&["--filter", "zzz"]).expect(2, &["--allow-empty-runs"]);
    suite.test(&["--filter", "zzz", "--allow-empty-runs"]).expect(0, &[]);
    suite.test(&["--xfail", "b.ll;suite :: d.ll"]).expect(0, &["Expectedly Failed: 2"]);
    suite
        .test(&["--xfail", "b.ll;d.ll", "--xfail-not", "d.ll", "--exclude-xfail"])
        .expect(1, &["EXCLUDED: suite :: b.ll", "FAIL: suite :: d.ll"]);
    suite.test(&["--show-tests"]).expect(0, &["  suite :: c.ll"]);
    suite.write("flags", "--filter\nc.ll\n");
    assert_eq!(suite.test(&["@flags"]).names(), ["c.ll"]);
}

#[test]
fn failed_tests_run_first_next_time() {
    let suite = suite();
    assert_eq!(suite.test(&["-j1"]).names(), ["a.ll", "b.ll", "c.ll", "d.ll"]);
    for flags in [&["--max-tests", "2"][..], &["--filter-failed"]] {
        let done = suite.test(flags);
        assert!(matches!(done.names()[..], ["b.ll", "d.ll"] | ["d.ll", "b.ll"]), "{}", done.text);
    }
}

#[test]
fn shards_do_not_depend_on_earlier_runs() {
    let suite = suite();
    suite.test(&["--ignore-fail"]).expect(0, &[]);
    let shard = |number| suite.test(&["--num-shards", "3", "--run-shard", number, "-j1"]);
    assert_eq!(
        [shard("1").names(), shard("2").names(), shard("3").names()],
        [vec!["d.ll", "a.ll"], vec!["b.ll"], vec!["c.ll"]]
    );
    shard("4").expect(2, &["--run-shard"]);
}

#[test]
fn max_failures_skips_the_rest() {
    let done = suite().test(&["-j1", "--max-failures", "1"]).expect(1, &["Skipped: 2", "reached --max-failures"]);
    assert_eq!(done.names(), ["a.ll", "b.ll"]);
}
