//! `litdiff verify` and `litdiff test --verify`, with the engine or with a compiler that prints prepared PTX.

use super::{Done, LITDIFF, Suite};

const MODULE: &str = "; RUN: llc -mtriple=nvptx64 < %s | FileCheck %s
; RUN: llc -mtriple nvptx64 -O1 %s -o - | FileCheck %s
; RUN: llc -mtriple=nvptx64 < %s | FileCheck %s
; CHECK: min.
define i32 @least(i32 %a, i32 %b) {
  %x = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  ret i32 %x
}
define void @absent() {
  ret void
}
";

/// A suite whose `llc` computes `@least` with this instruction.
fn suite(instruction: &str) -> Suite {
    let assembly = format!(
        ".visible .func (.param .b32 r) least(.param .b32 a, .param .b32 b) {{
	.reg .b32 %r<3>;
	ld.param.b32 %r1, [a];
	ld.param.b32 %r2, [b];
	{instruction} %r0, %r1, %r2;
	st.param.b32 [r], %r0;
	ret;
}}"
    );
    let suite = Suite::new(&[("a.ll", MODULE), ("out.ptx", &assembly)]);
    suite.script("llc", r#"cat "$(dirname "$0")/out.ptx""#);
    suite
}

fn verify(suite: &Suite, args: &[&str]) -> Done {
    suite.run(LITDIFF, &[&["verify", "--llc", "./llc"], args].concat())
}

#[test]
fn right_code_agrees_once_for_each_distinct_run_line() {
    let texts = ["a.ll:2: llc -mtriple=nvptx64 -O1\n", "skipped: @absent: ", "2 agree, 0 mismatch, 2 skipped"];
    verify(&suite("min.u32"), &["a.ll"]).expect(0, &texts);
}

#[test]
fn a_mismatch_is_minimized_and_can_be_repeated() {
    let suite = suite("min.s32");
    let texts =
        ["= i32 0x0\n", "= i32 0x80000000\n", "expected: i32 0x0\n", "observed: i32 0x80000000\n", "min.s32 %r0"];
    let done = verify(&suite, &["--seed", "7", "a.ll", "--", "-mtriple=nvptx64"]).expect(1, &texts);
    let command = done.text.lines().find_map(|line| line.strip_prefix("  repeat with: litdiff")).unwrap();
    suite
        .run("sh", &["-c", &format!("\"$0\"{command}"), LITDIFF])
        .expect(1, &[command, "0 agree, 1 mismatch, 0 skipped"]);
}

#[test]
fn poison_need_not_be_extended() {
    let suite = suite("add.u32");
    let module = |flag| {
        let params = "i8 zeroext %a, i8 zeroext %b";
        format!("define zeroext i8 @least({params}) {{ %x = add {flag} i8 %a, %b ret i8 %x }}")
    };
    suite.write("poison.ll", module("nuw"));
    suite.write("wrapping.ll", module(""));
    verify(&suite, &["poison.ll", "--", "-mtriple=nvptx64"]).expect(0, &["1 agree"]);
    verify(&suite, &["wrapping.ll", "--", "-mtriple=nvptx64"]).expect(1, &["not extended"]);
}

#[test]
fn json_has_a_line_for_each_function() {
    let done = verify(&suite("min.s32"), &["--json", "a.ll", "--", "-mtriple=nvptx64"]).expect(1, &[]);
    let lines: Vec<serde_json::Value> = done.text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let fields = |line: &serde_json::Value, names: [&str; 3]| names.map(|name| line[name].as_str().unwrap().to_owned());
    assert_eq!(lines.len(), 2);
    assert_eq!(fields(&lines[0], ["function", "status", "observed"]), ["least", "mismatch", "i32 0x80000000"]);
    assert_eq!(lines[0]["input"][1]["name"], "%b");
    assert_eq!(
        fields(&lines[1], ["function", "status", "reason"]),
        ["absent", "skipped", "the assembly has no code for it"]
    );
}

#[test]
fn executing_nothing_is_an_error() {
    let suite = suite("frobnicate.u32");
    verify(&suite, &["a.ll"]).expect(2, &["lacks the instruction frobnicate.u32", "nothing was executed"]);
    verify(&suite, &["a.ll", "--", "-mtriple=mips"]).expect(2, &["no machine for the triple 'mips'"]);
    verify(&suite, &["a.ll", "--", "-stop-after=isel"]).expect(2, &["only part of the pipeline"]);
}

#[test]
fn bad_input_is_named() {
    let suite = suite("min.u32");
    suite.write("bad.ll", "define i32 @f() {\n  ret i64 0\n}\n");
    verify(&suite, &["bad.ll", "--"]).expect(2, &["bad.ll:2:"]);
    verify(&suite, &["bad.ll"]).expect(2, &["no 'RUN:' line", "after '--'"]);
    verify(&suite, &["gone.ll"]).expect(2, &["cannot read 'gone.ll'"]);
    verify(&suite, &["--function", "most", "a.ll"]).expect(2, &["defines no function @most"]);
    suite.run(LITDIFF, &["verify", "--llc", "false", "a.ll"]).expect(2, &["false failed on a.ll"]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_verdicts() {
    let suite = suite("min.u32");
    suite.write("a.ll", format!("\u{feff}{}", MODULE.replace('\n', "\r\n")));
    verify(&suite, &["a.ll"]).expect(0, &["2 agree, 0 mismatch, 2 skipped"]);
}

#[test]
fn what_the_engine_refuses_is_skipped_by_name() {
    let module = "define amdgpu_kernel void @f() {\n call void asm sideeffect \"what\", \"\"()\n ret void\n}\n";
    let done =
        Suite::new(&[("a.ll", module)]).run(LITDIFF, &["verify", "a.ll", "--", "-mtriple=amdgcn", "-mcpu=tahiti"]);
    done.expect(2, &["skipped: @f: the engine lacks "]);
}

#[test]
fn the_simulators_find_globals_whatever_their_names() {
    let uses = "define i32 @user(i32 %x) {
          %old = load i32, ptr addrspace(1) @VARIABLE
          store i32 %x, ptr addrspace(1) @VARIABLE
          %y = call i32 @FUNCTION(i32 %old)
          %z = call i32 @STUB(i32 %y)
          ret i32 %z
        }
        define i32 @FUNCTION(i32 %x) { ret i32 %x }
        declare i32 @STUB(i32)
        @VARIABLE = addrspace(1) global i32 7";
    let names = ["a.b", r#""c-d""#, "WARP_SZ", r#""123""#, "0"];
    for (triple, index) in
        ["nvptx64", "amdgcn-amd-amdhsa"].into_iter().flat_map(|triple| (0..5).map(move |i| (triple, i)))
    {
        let name = |offset: usize| names[(index + offset) % names.len()];
        let module = uses.replace("VARIABLE", name(0)).replace("FUNCTION", name(1)).replace("STUB", name(2));
        Suite::new(&[("a.ll", &module)])
            .litdiff(&format!("verify --trials=8 a.ll -- -mtriple={triple}"))
            .expect(0, &["2 agree, 0 mismatch, 0 skipped"]);
    }
}

#[test]
fn names_that_ptx_spells_alike_are_skipped_with_the_reason() {
    let module = r#"@v.w = addrspace(1) global i32 0
        @"v-w" = addrspace(1) global i32 0
        define void @a.b() { ret void }
        define void @"a-b"() { ret void }
        define void @a_$_b() { ret void }
        define i32 @loads() { %x = load i32, ptr addrspace(1) @v.w ret i32 %x }"#;
    let texts = ["@a.b: PTX spells its name like", "cannot tell where @v.w lies", "1 agree, 0 mismatch, 3 skipped"];
    Suite::new(&[("a.ll", module)]).litdiff("verify a.ll -- -mtriple=nvptx64").expect(0, &texts);
}

#[test]
fn test_fails_on_a_mismatch_that_the_checks_miss() {
    let (right, wrong) = (suite("min.u32"), suite("min.s32"));
    wrong.test(&["--llc", "./llc", "a.ll"]).expect(0, &[]);
    wrong.test(&["--llc", "./llc", "--verify", "-v", "a.ll"]).expect(1, &["mismatch: @least: result"]);
    let summary = ["Verified functions: 3 agree, 0 mismatch, 3 skipped", "3 skipped: the assembly has no code"];
    right.test(&["--llc", "./llc", "--verify", "a.ll"]).expect(0, &summary);
    // A compiler that the RUN line names by its path is verified too.
    wrong.write("b.ll", MODULE.replace("RUN: llc", "RUN: %S/llc"));
    wrong.test(&["--verify", "-v", "b.ll"]).expect(1, &["mismatch: @least: result"]);
}

#[test]
fn a_missing_tool_names_its_package_and_fails_only_where_tools_are_required() {
    let suite = suite("min.u32");
    suite.run("sh", &["-c", r"printf '#!/bin/sh\necho nop\n' > llc"]).expect(0, &[]);
    suite.write("a.ll", "; RUN: llc -mtriple=s390x < %s\ndefine void @f() { ret void }\n");
    let test = |required| {
        let env = ["PATH=/nowhere", required, LITDIFF, "test", "--llc", "./llc", "--verify", "-v", "a.ll"];
        suite.run("env", &env)
    };
    test("LITDIFF_REQUIRE_TOOLS=0").expect(2, &["PASS: ", "install the package ", "nothing was executed"]);
    test("LITDIFF_REQUIRE_TOOLS=1").expect(1, &["FAIL: ", "install the package "]);
}

#[test]
fn a_function_without_a_name_goes_by_its_number() {
    let suite =
        Suite::new(&[("a.ll", "@0 = global i8 0\ndefine void @1() { ret void }\ndefine void @2() { ret void }")]);
    let done = suite.litdiff("verify a.ll --function=@2 -- -mtriple=nvptx64");
    assert!(done.text.contains("skipped: @2: ") && !done.text.contains("@1"), "{}", done.text);
}
