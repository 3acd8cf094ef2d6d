//! Each lint rule fires on its slip, with the right fix, and on nothing else.

use check_prefixes::{Options, lint};

/// Lints `body` after a RUN line that enables CHECK and X86. Gives `rule: fix` for each finding.
fn findings(body: &str) -> Vec<String> {
    let mut options = Options::default();
    options.prefixes = vec!["CHECK".to_owned(), "X86".to_owned()];
    let source = format!("; RUN: llc < %s | FileCheck %s --check-prefixes=CHECK,X86\n; CHECK: f:\n{body}\n");
    let found = |source: &str| lint("t.ll", source.as_bytes(), &[(1, options.clone())]);
    assert_eq!(found(&source).len(), found(&format!("\u{feff}{}", source.replace('\n', "\r\n"))).len());
    found(&source).iter().map(|finding| format!("{}: {}", finding.rule.name(), finding.fix)).collect()
}

#[test]
fn slips_are_found_with_their_fixes() {
    for (line, expected) in [
        ("; CHECK ret", "missing-colon: write 'CHECK:'"),
        ("; CHECK-NEXT movl %edi, %eax", "missing-colon: write 'CHECK-NEXT:'"),
        ("; CHECK-LABEL; g:", "missing-colon: write 'CHECK-LABEL:'"),
        ("; CHECK-EMPTY", "missing-colon: write 'CHECK-EMPTY:'"),
        ("; X86 addl $1, %eax", "missing-colon: write 'X86:'"),
        ("// CHECK-NOT : call", "space-before-colon: write 'CHECK-NOT:'"),
        ("; CHEKC: ret", "misspelled-prefix: write 'CHECK:'"),
        ("; CHCK-DAG: ret", "misspelled-prefix: write 'CHECK-DAG:'"),
        ("; check: ret", "misspelled-prefix: write 'CHECK:'"),
        ("; check-next: ret", "misspelled-prefix: write 'CHECK-NEXT:'"),
        ("; x86-NEXT: ret", "misspelled-prefix: write 'X86-NEXT:'"),
        ("  ret void ; CHECK-NXET: ret", "misspelled-suffix: write 'CHECK-NEXT:'"),
        ("# CHECK_NEXT: ret", "misspelled-suffix: write 'CHECK-NEXT:'"),
        ("; CHECK-next: ret", "misspelled-suffix: write 'CHECK-NEXT:'"),
        ("; X86-LABLE: g:", "misspelled-suffix: write 'X86-LABEL:'"),
        ("; CHECK-COUNT2: nop", "misspelled-suffix: write 'CHECK-COUNT-2:'"),
        ("; X64: ret\n; X64-NEXT: nop", "unused-prefix: add X64 to"),
        ("; ARM: bx lr", "unused-prefix: add ARM to"),
        ("; RUN llc -O0 < %s | FileCheck %s", "broken-run: write 'RUN:'"),
        ("; RUN : llc -O0 < %s", "broken-run: write 'RUN:'"),
        ("; CHECK: r{{\\d+}}", "perl-escape: write '[0-9]'"),
        ("; CHECK: [[R:[a-z]\\w+]]", "perl-escape: write '[[:alnum:]_]'"),
    ] {
        assert!(matches!(&findings(line)[..], [only] if only.starts_with(expected)), "{line}: {:?}", findings(line));
    }
}

#[test]
fn prose_and_correct_directives_are_left_alone() {
    for line in [
        "; Check that the load is folded.",
        "; CHECK that we don't spill here",
        "; Check: the result is zero",
        "; X86 has no such instruction",
        "; CHECK-NOT is used because the order varies",
        "; TODO: movl %eax, %ebx\n; FIXME-X86: nop\n; NOTE: add r1, r2",
        "; RUN this by hand first",
        "; XUN: llc < %s | FileCheck %s",
        "; COM: CHEKC: ret",
        "check:\n  br label %check",
        "; CHECK: \"a\\d\" {{a\\\\d}}\n; CHECK{LITERAL}: {{\\d}}\n; CHECK-COUNT-2: nop",
    ] {
        assert_eq!(findings(line), [""; 0], "{line}");
    }
}

#[test]
fn checks_without_filecheck_are_reported_once() {
    let found = lint("t.ll", b"; RUN: llc < %s\n; CHECK: add\n; CHECK-NEXT: ret\n; A-NOT: nop\n", &[]);
    assert_eq!(
        found.iter().map(|finding| (finding.rule.name(), finding.location.line)).collect::<Vec<_>>(),
        [("no-filecheck", 2)]
    );
    assert_eq!(lint("t.ll", b"; RUN: %if gpu %{ llc < %s | FileCheck %s %}\n; CHECK: add\n", &[]), []);
}

#[test]
fn a_function_needs_a_label_where_the_others_have_one() {
    let function = |name: &str, inside: &str| format!("define void @{name}() {{\n{inside}\n  ret void\n}}\n");
    let labeled = function("a", "; CHECK-LABEL: {{^}}a:") + "; X86-LABEL: _b:\n" + &function("b", "");
    assert_eq!(findings(&labeled), [""; 0]);
    assert_eq!(
        findings(&(labeled.clone() + &function("c", ""))),
        ["unlabeled-function: add 'CHECK-LABEL: c:' and its checks"]
    );
    assert_eq!(findings(&(labeled + &function("callee", "") + "@table = global ptr @callee")), [""; 0]);
    assert_eq!(findings(&function("unlabeled_file", "")), [""; 0]);
}
