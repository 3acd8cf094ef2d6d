//! `litdiff tblgen`.

use crate::{LITDIFF, Suite};

#[test]
fn flags_are_spelled_as_llvm_spells_them() {
    let suite = Suite::new(&[
        ("my includes/reg.td", "class Reg<int n> { int Number = n; }"),
        ("t.td", "include \"reg.td\"\n#ifdef WIDE\ndef X : Reg<7>;\n#endif\n"),
    ]);
    let tblgen = |flags: &[&str]| suite.run(LITDIFF, &[&["tblgen"], flags, &["t.td"]].concat()).expect(0, &[]).text;
    for flags in [&["-I", "my includes", "-DWIDE", "--dump-json"][..], &["-I=my includes", "-D", "WIDE", "-dump-json"]]
    {
        let json: serde_json::Value = serde_json::from_str(&tblgen(flags)).unwrap();
        assert_eq!(json["X"]["Number"], 7);
    }
    assert_eq!(tblgen(&["-Imy includes", "--null-backend"]), "");
    tblgen(&["-Imy includes", "-o", "out"]);
    assert!(suite.read("out").contains("class Reg<int Reg:n = ?> {"));
}

#[test]
fn an_error_exits_1_and_leaves_the_output_file_alone() {
    let suite = Suite::new(&[("t.td", "def a : Missing;"), ("out", "kept")]);
    for (file, message) in
        [("t.td", "t.td:1:9: error: no class is named 'Missing'"), ("no.td", "error: cannot read 'no.td'")]
    {
        let output = suite.command(LITDIFF, &["tblgen", file, "-o", "out"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).starts_with(message));
    }
    assert_eq!(suite.read("out"), "kept");
}
