//! Random cases. Tiny alphabets make matches, overlaps and near misses all common.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::Case;

fn words(choices: &'static [&'static str], count: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(select(choices), count).prop_map(|words| words.concat())
}

fn flags(choices: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    subsequence(choices, 0..3).prop_map(|flags| flags.into_iter().map(String::from).collect())
}

pub(crate) fn directives() -> impl Strategy<Value = Case> {
    let suffix =
        select(&["", "", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-DAG", "-LABEL", "-COUNT-2", "-EMPTY"][..]);
    let pattern = words(&["a", "b", "a", "b", " ", "{{a*}}", "{{^}}", "{{$}}", "{{.}}", "[[X:[ab]]]", "[[X]]"], 1..3);
    let line = (suffix, pattern)
        .prop_map(|(suffix, text)| format!("CHECK{suffix}:{}\n", if suffix == "-EMPTY" { "" } else { &text }));
    let flags = flags(&[
        "--strict-whitespace",
        "--match-full-lines",
        "--ignore-case",
        "--enable-var-scope",
        "--allow-deprecated-dag-overlap",
        "--implicit-check-not=c",
        "-DX=a",
    ]);
    let input = words(&["a", "b", "a", "b", "a\n", "b\n", "\n", "\r\n", " ", "\t", "A", "c"], 1..24);
    (vec(line, 1..6), input, flags).prop_map(|(lines, input, flags)| Case {
        checks: format!("CHECK:{{{{.*}}}}\n{}", lines.concat()),
        input,
        flags,
    })
}

fn regex() -> impl Strategy<Value = String> {
    let atom = select(&["a", "b", "ab", ".", "[ab]", "[^a]", "[[:space:]]"][..]).prop_map(String::from);
    atom.prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a + &b),
            // Where a first alternative can be empty, FileCheck may miss the leftmost match.
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("(a{a}|{b})")),
            (inner, select(&["*", "+", "?"][..])).prop_map(|(a, repeat)| format!("({a}){repeat}")),
        ]
    })
}

/// The later lines show where the first matched and how it divided the text between its variables.
pub(crate) fn captures() -> impl Strategy<Value = Case> {
    let tail = select(&["", "", "[[X]]", "b[[Y]]", "{{$}}"][..]);
    (regex(), regex(), tail, words(&["a", "b", "ab", "\n"], 1..10)).prop_map(|(x, y, tail, text)| {
        let lengths = |name| (0..6).map(move |n| format!("CHECK-NOT: {name}{n}[[{name}]]{{{{$}}}}\n"));
        let rows = |name| (0..6).map(move |n| format!("{name}{n}{}\n", &"ababa"[..n]));
        Case {
            checks: format!(
                "CHECK: [[X:{x}]][[Y:{y}]]{tail}\n{}",
                lengths("X").chain(lengths("Y")).collect::<String>()
            ) + "CHECK-NOT: {{^}}a\nCHECK-NOT: {{^}}b\n",
            input: format!("{text}\n{}", rows("X").chain(rows("Y")).collect::<String>()),
            flags: Vec::new(),
        }
    })
}

pub(crate) fn regex_syntax() -> impl Strategy<Value = Case> {
    const PIECES: &[&str] = &[
        "a",
        "b",
        "a",
        "1",
        "(",
        ")",
        "(a)",
        "|",
        "*",
        "+",
        "?",
        "[",
        "]",
        "[a",
        "b]",
        "^",
        "$",
        "-",
        "\\",
        ".",
        "{",
        "}",
        "{1}",
        "{1,2}",
        "{2,",
        ",",
        "[:alpha:]",
        "[.a.]",
        "[=b=]",
    ];
    let input = words(&["a", "b", "1", "-", "]", "\\", "{", "\n", "^"], 1..12);
    (words(PIECES, 1..6), input).prop_map(|(regex, input)| Case {
        checks: format!("CHECK: {{{{{regex}}}}}\n"),
        input,
        flags: Vec::new(),
    })
}

pub(crate) fn numeric() -> impl Strategy<Value = Case> {
    const FORMATS: &[&str] =
        &["", "", "", "%u,", "%d,", "%x,", "%X,", "%#x,", "%.2u,", "%.3,", "%#d,", "%,", " %d ,", "%y,"];
    const PIECES: &[&str] = &[
        "N", "N", "H", "1", "2", "0x10", "010", "+", "+1", "-", "-3", "(", ")", " ", "@LINE", "min(N,", "mul(H,2)",
        "div(N,0)", "==", "V:", "U", ",",
    ];
    let input = words(&["1", "2", "3", "4", "0", "-", "a", "A", "0x", " "], 1..12);
    (select(FORMATS), words(PIECES, 0..4), input).prop_map(|(format, expression, input)| Case {
        checks: format!("CHECK: [[#{format}{expression}]]\n"),
        input,
        flags: vec!["-D#N=2".to_owned(), "-D#%x,H=9".to_owned()],
    })
}
