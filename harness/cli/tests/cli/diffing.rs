//! `litdiff diff`, between the engine and damaged copies of it.

use super::{Suite, with_bad_compiler};

const MODULE: &str = "; RUN: llc -mtriple=nvptx64 < %s | FileCheck %s
define i32 @halve(i32 %a) {
  %x = lshr i32 %a, 1
  ret i32 %x
}
define i32 @sum(i32 %a, i32 %b) {
  %x = add i32 %a, %b
  ret i32 %x
}
";

fn suite(damage: &str) -> Suite {
    with_bad_compiler(&[("a.ll", MODULE)], damage)
}

const DIFF: &str = "diff --old builtin --new ./bad";

#[test]
fn a_real_change_is_shown_and_executed() {
    let texts = [
        "a.ll:1: llc -mtriple=nvptx64\n",
        "@halve: real, 4 -> 4 instructions; old is correct, new is WRONG\n",
        "\n-  shr.u32",
        "\n+  shr.s32",
        "1 real, 0 reordered, 0 renamed, 0 noise, 1 same",
    ];
    let done = suite("s/shr.u32/shr.s32/").litdiff(&format!("{DIFF} ."));
    assert!(!done.expect(1, &texts).text.contains("@sum"));
}

#[test]
fn a_real_change_may_be_correct() {
    suite("s/add.s32/add.u32/").litdiff(&format!("{DIFF} --stat a.ll")).expect(1, &["@sum: real", "both are correct"]);
}

#[test]
fn noise_is_hidden_unless_asked_for() {
    let suite = suite(r"s|ret;|ret; // done|");
    assert!(!suite.litdiff(&format!("{DIFF} a.ll")).expect(0, &["2 noise"]).text.contains("done"));
    suite.litdiff(&format!("{DIFF} --noise a.ll")).expect(1, &["@sum: noise", "// done"]);
}

#[test]
fn other_registers_are_a_renaming_and_swapped_operands_are_not() {
    let renamed = suite("s/%r<[0-9]*>/%r<9>/; s/%r1/%r8/g");
    renamed.litdiff(&format!("{DIFF} --stat a.ll")).expect(1, &["@sum: renamed", "0 real"]);
    let swapped = suite(r"/add.s32/s/%r\([0-9]\), %r[0-9];/%r\1, %r\1;/");
    swapped.litdiff(&format!("{DIFF} --stat a.ll")).expect(1, &["@sum: real", "new is WRONG"]);
}

#[test]
fn what_one_side_rejects_stands_apart() {
    let suite = suite("");
    suite.script("bad", "echo 'error: too new' >&2; exit 1");
    suite.litdiff(&format!("{DIFF} a.ll")).expect(1, &["Not compared:\n", "only new rejects it: error: too new"]);
    suite.litdiff("diff --old ./bad --new ./bad a.ll").expect(2, &["both reject it", "nothing was compared"]);
}

#[test]
fn json_has_a_line_for_each_function() {
    let done = suite("s/shr.u32/shr.s32/").litdiff(&format!("{DIFF} --json a.ll")).expect(1, &[]);
    let lines: Vec<serde_json::Value> = done.text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let [halve, sum] = &lines[..] else { panic!("{}", done.text) };
    assert_eq!([&halve["class"], &halve["old"]["status"], &halve["new"]["status"]], ["real", "agree", "mismatch"]);
    assert_eq!([&sum["function"], &sum["class"], &sum["file"]], ["sum", "same", "a.ll"]);
}

#[test]
fn functions_with_odd_names_or_none_are_compared_too() {
    let function = |name| format!("define i32 @{name}(i32 %a) {{\n %x = lshr i32 %a, 1\n ret i32 %x\n}}\n");
    let module = ["0", "a.b", "1", "__unnamed_function_0"].map(function).concat().replace("i32 @a", "internal i32 @a");
    let suite = with_bad_compiler(&[("a.ll", &module)], "s/shr.u32/shr.s32/");
    let texts = ["@__unnamed_function_1: real", "@a.b: real", "4 real", "0 in old, 4 in new"];
    suite.litdiff(&format!("{DIFF} --stat a.ll -- -mtriple=nvptx64")).expect(1, &texts);
}
