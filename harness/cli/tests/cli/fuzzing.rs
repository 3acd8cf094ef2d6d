//! `litdiff fuzz`, with a damaged copy of the engine.

use super::with_bad_compiler;

#[test]
fn a_fault_is_found_reduced_and_merged() {
    let suite = with_bad_compiler(&[], "s/sqrt.rn/abs/");
    let done = suite.litdiff("fuzz --llc ./bad --count 1000 --max-failures 2 -o found -- -mtriple=nvptx64");
    done.expect(1, &["Found a mismatch in @f", "@llvm.sqrt", "distinct findings: 1\n"]);
    suite.test(&["--verify", "--llc", "./bad", "found"]).expect(1, &["mismatch"]);
}

#[test]
fn the_seed_decides_the_functions() {
    let suite = with_bad_compiler(&[], "");
    let [first, again, other] =
        [1, 1, 2].map(|seed| suite.litdiff(&format!("fuzz --print --count 5 --seed {seed}")).text);
    assert_eq!(first.matches("define ").count() - first.matches("define internal").count(), 5);
    assert_eq!(first, again);
    assert_ne!(first, other);
}
