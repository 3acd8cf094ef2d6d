//! Byte order marks, UTF-16 and odd file names.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::Suite;

#[test]
fn a_byte_order_mark_hides_nothing() {
    let function = "\u{feff}define i8 @f() {\n ret i8 1\n}\n";
    let suite = Suite::new(&[
        ("parts", "\u{feff}//--- a\nx\n//--- b\ny\n"),
        ("checks", "CHECK: a\n"),
        ("input", "\u{feff}a\n"),
        ("f.ll", function),
    ]);
    suite.litdiff("split-file parts out").expect(0, &[]);
    assert_eq!(suite.read("out/a"), "x\n");
    suite.litdiff("check --match-full-lines checks --input-file input").expect(0, &[]);
    suite.script("strict", &format!("cat > seen; exec '{}' llc \"$@\" < seen", crate::LITDIFF));
    suite.litdiff("verify --llc ./strict f.ll -- -mtriple=nvptx64").expect(0, &["1 agree"]);
    assert!(suite.read("seen").starts_with("define"));
}

#[test]
fn utf16_is_named() {
    let suite = Suite::new(&[]);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    suite.write("a.ll", utf16("RUN: true"));
    suite.write("marked", utf16("\u{feff}//--- a\n"));
    suite.test(&["a.ll"]).expect(1, &["UTF-16"]);
    suite.test(&["@marked"]).expect(2, &["UTF-16"]);
    suite.litdiff("split-file marked out").expect(1, &["UTF-16"]);
}

#[test]
fn a_path_that_is_not_utf8_works_unless_a_run_line_needs_it() {
    let suite = Suite::new(&[]);
    let write = |name: &[u8], text: &str| {
        let path = suite.path("").join(OsStr::from_bytes(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    // These two have the same name in reports.
    write(b"\xfe/a.ll", "RUN: ls a.ll");
    write(b"\xff/a.ll", "RUN: ls a.ll");
    suite.test(&[]).expect(0, &["Passed: 2"]);
    write(b"caf\xe9.ll", "; RUN: llc < %s | FileCheck %s");
    let cause = r#"caf\xE9.ll" is not UTF-8"#;
    suite.test(&[]).expect(1, &[cause, "Unresolved: 1"]);
    suite.litdiff("update .").expect(2, &[cause]);
    suite.litdiff("lint .").expect(0, &[]);
}
