//! `litdiff reduce`, with damaged copies of the engine.

use super::{LITDIFF, Suite, with_bad_compiler};

const MODULE: &str = "; RUN: llc -mtriple=nvptx64 < %s
@unused = global i32 7
define i32 @other(i32 %a) {
  %x = mul i32 %a, %a
  ret i32 %x
}
define i32 @guilty(<4 x i32> %v, i32 %a, i1 %c) {
entry:
  %w = xor <4 x i32> %v, <i32 1, i32 2, i32 3, i32 4>
  br i1 %c, label %then, label %join
then:
  %s = lshr <4 x i32> %w, <i32 3, i32 3, i32 3, i32 3>
  %e = extractelement <4 x i32> %s, i32 2
  %o = call i32 @other(i32 %e)
  br label %join
join:
  %p = phi i32 [ %a, %entry ], [ %o, %then ]
  %r = sub i32 %p, %a
  ret i32 %r
}
";

fn suite() -> Suite {
    with_bad_compiler(&[("a.ll", MODULE)], "s/shr.u32/shr.s32/")
}

/// The opcodes that are left.
fn opcodes(suite: &Suite) -> Vec<String> {
    let text = suite.read("out.ll");
    assert!(text.starts_with("; RUN: llc -mtriple=nvptx64 < %s\n") && !text.contains("@unused"), "{text}");
    let instructions = text.lines().filter_map(|line| line.strip_prefix("  ")?.rsplit("= ").next());
    instructions.filter_map(|line| Some(line.split(' ').next()?.into())).collect()
}

#[test]
fn a_mismatch_stays_and_the_result_is_a_test_of_it() {
    let suite = suite();
    suite.litdiff("reduce --llc ./bad a.ll -o out.ll").expect(0, &["reduced a mismatch from 11 instructions to 2"]);
    assert_eq!(opcodes(&suite), ["lshr", "ret"]);
    assert!(!suite.read("out.ll").contains("4 x"));
    suite.test(&["--verify", "--llc", "./bad", "out.ll"]).expect(1, &["mismatch"]);
    suite.test(&["--verify", "out.ll"]).expect(0, &[]);
}

#[test]
fn a_crash_stays() {
    let suite = suite();
    suite.script("bad", &format!(r#"'{LITDIFF}' llc "$@" | grep -q sub.s32 && kill -SEGV $$; exit 0"#));
    suite.litdiff("reduce --llc ./bad a.ll -o out.ll").expect(0, &["reduced a crash"]);
    assert_eq!(opcodes(&suite), ["sub", "ret"]);
}

#[test]
fn a_regex_pins_code_or_a_difference() {
    let suite = suite();
    suite.litdiff("reduce --match sub.s32 a.ll -o out.ll").expect(0, &[]);
    assert_eq!(opcodes(&suite), ["sub", "ret"]);
    suite.litdiff(r"reduce --llc ./bad --old builtin --match ^\+.*shr a.ll -o out.ll").expect(0, &[]);
    assert_eq!(opcodes(&suite), ["lshr", "ret"]);
}

#[test]
fn without_a_symptom_nothing_is_written() {
    let suite = suite();
    suite.litdiff("reduce a.ll -o out.ll").expect(1, &["nothing to reduce"]);
    assert!(!suite.path("out.ll").exists());
    suite.litdiff("reduce --llc ./bad a.ll -o ./a.ll").expect(2, &["would replace the input"]);
    assert_eq!(suite.read("a.ll"), MODULE);
}

#[test]
fn a_numbered_function_is_reduced_too() {
    let suite = with_bad_compiler(&[("a.ll", &MODULE.replace("@guilty", "@0"))], "s/shr.u32/shr.s32/");
    suite.litdiff("reduce --llc ./bad a.ll -o out.ll").expect(0, &["reduced a mismatch"]);
    assert_eq!(opcodes(&suite), ["lshr", "ret"]);
}
