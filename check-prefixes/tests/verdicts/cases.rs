//! Checks, input, flags, and the verdict: the exit code and the places of the errors.

use crate::Case;

#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str)] = &[
    // Order and lines.
    ("CHECK: push\nCHECK: pop", "push\nnop\npop", "", "0"),
    ("CHECK: pop\nCHECK: push", "push\npop", "", "1 2:8"),
    ("CHECK: push\nCHECK-NEXT: pop", "push\nnop\npop", "", "1 2:13"),
    ("CHECK: push\nCHECK-NEXT: pop", "push pop", "", "1 2:13"),
    ("CHECK: push\nCHECK-SAME: r1", "push r0, r1", "", "0"),
    ("CHECK: push\nCHECK-SAME: r1", "push\nr1", "", "1 2:13"),
    ("CHECK: ret\nCHECK-EMPTY:\nCHECK-NEXT: g:", "ret\n\ng:", "", "0"),
    ("CHECK: ret\nCHECK-EMPTY:\n", "ret\n \n\n", "", "1 2:13"),
    ("CHECK-COUNT-3: nop", "nop nop\nnop", "", "0"),
    ("CHECK-COUNT-3: nop", "nop nop", "", "1 1:16"),
    ("CHECK-NOT: mul\nCHECK-NOT: div\nCHECK: ret", "div\nmul\nret", "", "1 1:12 2:12"),
    ("CHECK: ret\nCHECK-NOT: mul", "mul\nret", "", "0"),
    ("CHECK-DAG: st\nCHECK-DAG: ld", "ld\nst", "", "0"),
    ("CHECK-DAG: ld\nCHECK-DAG: ld", "ld", "", "1 2:12"),
    ("CHECK-DAG: ld\nCHECK-DAG: ld", "ld", "--allow-deprecated-dag-overlap", "0"),
    ("CHECK-DAG: st\nCHECK-NOT: x\nCHECK-DAG: ld", "ld\nst", "", "1 3:12"),
    ("CHECK-LABEL: f:\nCHECK: mul\nCHECK-LABEL: g:\nCHECK: div", "f: div\ng: mul", "", "1 2:8 4:8"),
    ("CHECK: ld", "ld\nspill", "--implicit-check-not=spill", "1 1:22"),
    ("CHECK-LABEL: f:", "f:\nspill", "--implicit-check-not=spill", "1 1:22"),
    // Finding directives.
    ("A: ld\nB: st\nCHECK: none", "ld st", "--check-prefixes=A,B", "0"),
    ("A: ld", "ld", "--check-prefixes=A,B", "2"),
    ("A: ld", "ld", "--check-prefixes=A,B --allow-unused-prefixes", "0"),
    ("A: ld", "ld", "-check-prefix A -check-prefix=A", "2"),
    ("XCHECK: no\nMY-CHECK: no\nCHECK: ld", "ld", "", "0"),
    ("COM: CHECK: no\nRUN: CHECK: no\nCHECK: ld", "ld", "", "0"),
    ("OFF: CHECK: no\nCOM: CHECK: st", "ld", "--comment-prefixes=OFF", "1 2:13"),
    ("CHECK{LITERAL}: [[1]] {{", "[[1]] {{", "", "0"),
    ("; CHECK-NEXT: ld", "ld", "", "2 1:3"),
    ("CHECK: ld\n; CHECK_NEXT: st", "ld", "", "2 2:3"),
    ("CHECK-DAG-NOT: ld", "ld", "", "2 1:7"),
    ("CHECK-COUNT-0: ld", "ld", "", "2 1:14"),
    ("CHECK: \t", "ld", "", "2 1:8"),
    ("CHECK: ld", "", "", "2"),
    ("CHECK-NOT: ld", "", "--allow-empty", "0"),
    ("CHECK: ld", "ld", "--no-such-flag", "1"),
    // Whitespace, case and line ends.
    ("\t;   CHECK:\tld   r1", "ld\tr2", "", "1 1:11"),
    ("CHECK: ld r1", "ld\tr1", "--strict-whitespace", "1 1:8"),
    ("CHECK: ld", " ld r1", "--match-full-lines", "1 1:8"),
    ("CHECK: ld", " ld\n", "--match-full-lines --strict-whitespace", "0"),
    ("CHECK: LD {{[A-Z]1}}", "ld r1", "--ignore-case", "0"),
    ("\u{feff}CHECK: ld{{$}}\r\nCHECK-NEXT: st\r\n", "ld\r\nst\r\n", "", "0"),
    // POSIX regexes.
    ("CHECK: [[R:r|r1]]\nCHECK: <[[R]]>", "r1 <r1>", "", "0"),
    ("CHECK: [[A:a|ab]][[B:c|bc]]\nCHECK: <[[A]]>", "abc <ab>", "", "0"),
    ("CHECK: {{[[]}}sp{{[\\.]}}", "[sp\\", "", "0"),
    ("CHECK: r{{\\d}}", "r1", "", "1 1:8"),
    ("CHECK: r{{\\d}}", "rd", "", "0"),
    ("CHECK: ld{{[^x]}}st", "ld\nst", "", "1 1:8"),
    ("CHECK: ld{{[[:space:]]}}st", "ld\nst", "", "0"),
    ("CHECK: {{[[:<:]]}}r1{{[[:>:]]}}\nCHECK-SAME: !", "xr1 r10\nr1 !", "", "0"),
    ("CHECK: {{[[.comma.][.tilde.]]+}}z", ",~z", "", "0"),
    ("CHECK: xor [[R:r[0-9]+]], [[R]]{{$}}", "xor r1, r12\nxor r3, r3", "", "0"),
    ("CHECK: xor [[R:r[0-9]+]], [[R]]{{$}}", "xor r1, r12", "", "1 1:8"),
    ("CHECK: {{(a|b)\\1}}", "ab ba", "", "1 1:8"),
    ("CHECK: {{a**}}", "a", "", "2 1:10"),
    ("CHECK: {{a|}}", "a", "", "2 1:10"),
    ("CHECK: {{a", "a", "", "2 1:8"),
    ("CHECK: [[A:a]b]]", "a", "", "1 1:13"),
    // Variables.
    ("CHECK: [[R]]", "r1", "", "1 1:10"),
    ("CHECK: [[R]]", "a.b", "-DR=a.b", "0"),
    ("CHECK: [[R]]", "axb", "-DR=a.b", "1 1:8"),
    ("CHECK: [[[R]]]", "[sp]", "-DR=sp", "0"),
    ("CHECK: a", "a", "-D1R=sp", "2 1:19"),
    ("CHECK: [[R:r.]] [[$G:g.]]\nCHECK-LABEL: f:\nCHECK: [[$G]] [[R]]", "r1 g1 f: g1 r1", "--enable-var-scope", "1 3:17"),
    ("CHECK-LABEL: [[R:f]]", "f", "", "2 1:1"),
    ("CHECK: r[[#N:]]\nCHECK: r[[#N+1]]", "r9 r10", "", "0"),
    ("CHECK: [[#%#.4x,A:]]\nCHECK: [[#A+1]]", "0x00ff 0x0100", "", "0"),
    ("CHECK: [[#%d,min(-2,3)]] [[#mul(0x100000000,0x100000000)]]", "-2 18446744073709551616", "", "0"),
    ("CHECK: [[#1-2]]", "-1", "", "1 1:11"),
    ("CHECK: [[#N:]] [[#N]]", "1 1", "", "2 1:19"),
    ("CHECK: [[#A+B]]", "3", "-D#A=1 -D#%x,B=2", "2 1:11"),
    ("\nCHECK: [[@LINE+1]] [[#@LINE-1]]", "3 1", "", "0"),
    ("CHECK: [[@LINE+1+1]]", "3", "", "2 1:17"),
];

pub(crate) fn all() -> impl Iterator<Item = (Case, &'static str)> {
    CASES.iter().map(|&(checks, input, flags, verdict)| {
        let flags = flags.split_whitespace().map(String::from).collect();
        (Case { checks: checks.to_owned(), input: input.to_owned(), flags }, verdict)
    })
}
