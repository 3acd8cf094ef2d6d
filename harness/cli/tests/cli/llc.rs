//! The engine as a program, and in RUN lines.

use crate::{LITDIFF, Suite};

const KERNEL: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %p, i8 %x) {
  %m = call i8 @llvm.smin.i8(i8 %x, i8 3)
  store i8 %m, ptr addrspace(1) %p
  ret void
}
";

fn llc(text: &str, flags: &[&str]) -> crate::Done {
    Suite::new(&[("in.ll", text)]).run(LITDIFF, &[&["llc", "in.ll", "-o", "-"], flags].concat())
}

#[test]
fn flags_take_one_dash_or_two_and_a_value_either_way() {
    let first = llc(KERNEL, &["-mtriple=amdgcn", "-mcpu=verde"]).expect(0, &["s_min_i32"]);
    assert_eq!(llc(KERNEL, &["--march", "amdgcn", "--mcpu=verde", "-O2"]).text, first.text);
    assert_eq!(llc(&format!("target triple = \"amdgcn--\"\n{KERNEL}"), &[]).text, first.text);
}

#[test]
fn the_output_goes_beside_the_input_by_default() {
    let suite = Suite::new(&[("in.ll", KERNEL)]);
    suite.run(LITDIFF, &["llc", "-mtriple=amdgcn", "in.ll"]).expect(0, &[]);
    assert!(suite.read("in.s").contains("s_endpgm"));
}

#[test]
fn each_phase_can_be_dumped() {
    let phases =
        ["build", "combine", "legalize types", "legalize operations", "select", "schedule", "allocate", "finish"];
    let done =
        llc(KERNEL, &["-mtriple=amdgcn", "--print-after-all"]).expect(0, &["i8 = smin", "i32 = smin", "S_MIN_I32"]);
    phases.iter().for_each(|phase| assert!(done.text.contains(&format!("*** @k after {phase} ***")), "{phase}"));
}

/// A function of `count` dependent instructions, whose code depends on `seed`.
fn chain(seed: usize, count: usize) -> String {
    let step = |n| format!("  %v{} = {} i32 %v{n}, %k\n", n + 1, ["add", "mul", "xor"][(n + seed) % 3]);
    let body: String = (0..count).map(step).collect();
    format!("define i32 @f{seed}(i32 %v0, i32 %k) {{\n{body}  ret i32 %v{count}\n}}\n")
}

#[test]
fn the_level_chooses_which_functions_take_the_quick_way() {
    let module = chain(0, 2) + &chain(1, 100);
    let in_stages = |level| {
        let done = llc(&module, &["-mtriple=x86_64", "-print-after-all", level]).expect(0, &[]);
        ["@f0", "@f1"].map(|name| done.text.contains(&format!("{name} after legalize operations")))
    };
    assert_eq!(["-O1", "-O2", "-O3"].map(in_stages), [[false, false], [true, false], [true, true]]);
}

#[test]
fn a_large_module_gives_the_code_that_its_halves_get_on_one_thread() {
    let compile = |seeds: std::ops::Range<usize>| {
        let module: String = seeds.map(|seed| chain(seed, 110 + seed * 37 % 200)).collect();
        let text = llc(&module, &["-mtriple=x86_64"]).expect(0, &["imull"]).text;
        let is_code = |line: &&str| line.trim_start().starts_with(char::is_alphabetic);
        text.lines().filter(is_code).map(String::from).collect::<Vec<_>>()
    };
    assert!(compile(0..100) == [compile(0..50), compile(50..100)].concat());
}

#[test]
fn bad_input_is_named() {
    llc(&KERNEL.replace("%m, ptr", "%n, ptr"), &["-mtriple=amdgcn"]).expect(1, &["in.ll:3:12: error:", "%n"]);
    llc(KERNEL, &["-mtriple=amdgcn", "-frobnicate"]).expect(1, &["the flag '-frobnicate'"]);
    llc(KERNEL, &["-mtriple=vax-dec-ultrix"]).expect(1, &["the triple 'vax-dec-ultrix'"]);
    llc(KERNEL, &["-mtriple=amdgcn", "-mcpu=gfx9999"]).expect(1, &["the processor 'gfx9999'"]);
    llc(KERNEL, &["-mtriple"]).expect(1, &["'-mtriple' needs a value"]);
    Suite::new(&[("in.ll", "")]).run(LITDIFF, &["llc", "gone.ll"]).expect(1, &["cannot read 'gone.ll'"]);
}

#[test]
fn what_the_engine_lacks_fails_a_test_unless_it_may_be_skipped() {
    let test = "; RUN: llc -mtriple=amdgcn < %s\ndefine amdgpu_kernel void @k() {\n  call void asm \"\", \"\"()\n  ret void\n}\n";
    let suite = Suite::new(&[("asm.ll", test)]);
    suite.test(&[]).expect(1, &["inline assembly, in @k at line 3"]);
    suite.test(&["--skip-unsupported"]).expect(0, &["Unsupported: 1"]);
}

#[test]
fn symbols_stay_text_in_assembly() {
    let named = KERNEL.replace("@k(", "@\"a b\\22;\\0As_nop\"(");
    let done = llc(&named, &["-mtriple=amdgcn"]).expect(0, &["\"a b\\\";\\ns_nop\":"]);
    assert!(!done.text.lines().any(|line| line.starts_with("s_nop")));
}

#[test]
fn names_are_not_taken_for_registers_or_labels() {
    let call = |name: &str| format!("declare void @{name}()\ndefine void @f() {{\n call void @{name}()\n ret void\n}}");
    for (target, name, code, text) in [
        ("aarch64", "lr", 0, "bl\t\"lr\""),
        ("aarch64", "X0", 0, "bl\t\"X0\""),
        ("aarch64", "x", 0, "bl\tx\n"),
        ("nvptx64", "WARP_SZ", 0, "_$_WARP_SZ"),
        ("x86_64", ".Lfunc_end0", 1, "the engine's own labels"),
    ] {
        Suite::new(&[("a.ll", &call(name))]).litdiff(&format!("llc -mtriple={target} a.ll -o -")).expect(code, &[text]);
    }
}

#[test]
fn tblgen_checks_the_patterns_of_a_target() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../engine/targets/amdgpu/td");
    let suite = Suite::new(&[
        ("good.td", "include \"AMDGPU.td\"\n"),
        ("open.td", "include \"AMDGPU.td\"\ndef : Pat<(ctlz i64:$x), (S_BCNT1_I32_B64 $x)>;\n"),
    ]);
    suite.run(LITDIFF, &["tblgen", "--gen-selector", "-I", folder, "good.td"]).expect(0, &["static MACHINE"]);
    suite.run(LITDIFF, &["tblgen", "--gen-selector", "-I", folder, "open.td"]).expect(1, &["open.td:2:", "ambiguous"]);
}

#[test]
fn patterns_that_no_test_selects_are_listed() {
    let suite = Suite::new(&[("min.ll", &format!("; RUN: llc -mtriple=amdgcn < %s\n{KERNEL}"))]);
    let done =
        suite.test(&["--unused-patterns"]).expect(0, &["never selected", "td/Scalar.td:", "(smax i32:$x, i32:$y)"]);
    assert_eq!(done.text.matches("(smin i32:$x, i32:$y)").count(), 1, "only the vector one is left");
}

#[test]
fn x86_has_all_the_names_that_llc_gives_it() {
    let first = llc(&chain(0, 2), &["-mtriple=x86_64"]).expect(0, &["imull"]);
    for flag in ["-march=x86-64", "-mtriple=amd64-unknown-freebsd"] {
        assert_eq!(llc(&chain(0, 2), &[flag]).text, first.text, "{flag}");
    }
}

#[test]
fn what_the_output_would_leave_out_is_refused() {
    let with = |attribute: &str, bytes: u32| {
        let body = format!("%room = alloca [{bytes} x i8]\n store ptr %room, ptr %p\n ret void");
        llc(&format!("define void @f(ptr %p) {attribute} {{\n{body}\n}}"), &["-mtriple=x86_64"])
    };
    with("\"split-stack\"", 8).expect(1, &["unsupported in @f: the attribute `split-stack`"]);
    with("\"zero-call-used-regs\"=\"all\"", 8).expect(1, &["`zero-call-used-regs`"]);
    with("\"zero-call-used-regs\"=\"skip\" \"patchable-function-entry\"=\"0\"", 8).expect(0, &["retq"]);
    with("\"stackrealign\"", 8).expect(1, &["`stackrealign`"]);
    with("alignstack(64)", 8).expect(1, &["a realigned stack"]);
    with("fn_ret_thunk_extern", 8).expect(1, &["a return thunk"]);
    with("\"probe-stack\"=\"inline-asm\"", 4000).expect(0, &["retq"]);
    with("\"probe-stack\"=\"inline-asm\"", 5000).expect(1, &["`probe-stack`"]);
    llc("\nmodule asm \"nop\"", &["-mtriple=x86_64"]).expect(1, &["in.ll:2:8: error: unsupported: module assembly"]);
}

#[test]
fn nested_inlining_does_not_multiply() {
    let level = |n: u32| {
        let calls = format!("call void @f{}(ptr %p)\n", n + 1).repeat(150);
        format!("define void @f{n}(ptr %p) alwaysinline {{\n{calls}ret void\n}}\n")
    };
    let last = "define void @f4(ptr %p) alwaysinline {\n store volatile i32 0, ptr %p\n ret void\n}";
    let module = (0..4).map(level).collect::<String>() + last;
    let text = llc(&module, &["-mtriple=amdgcn", "-mcpu=gfx900"]).expect(0, &[]).text;
    assert_eq!(text.matches("s_swappc_b64").count(), 2 * 150, "only the two outer functions call");
}

#[test]
fn a_variable_cannot_take_the_name_of_a_block() {
    let module = |name: &str| {
        format!("@{name} = private global ptr blockaddress(@f, %b)\ndefine void @f() {{\n br label %b\nb: ret void\n}}")
    };
    let text = llc(&module("tmp99"), &["-mtriple=x86_64"]).expect(0, &[]).text;
    let label = text.split_whitespace().skip_while(|&word| word != ".quad").nth(1).unwrap();
    llc(&module(&label[2..]), &["-mtriple=x86_64"]).expect(1, &["the engine's own labels"]);
}
