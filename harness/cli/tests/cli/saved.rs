//! Byte order marks, UTF-16 and odd names, in the commands besides `test`.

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
