//! `litdiff tblgen` from the command line.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn tblgen(dir: &Path, args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_litdiff")).current_dir(dir).arg("tblgen").args(args).output().unwrap()
}

#[test]
fn flags_are_spelled_as_llvm_spells_them() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("my includes")).unwrap();
    fs::write(dir.path().join("my includes/reg.td"), "class Reg<int n> { int Number = n; }").unwrap();
    fs::write(dir.path().join("t.td"), "include \"reg.td\"\n#ifdef WIDE\ndef X : Reg<7>;\n#endif\n").unwrap();
    for args in [&["-I", "my includes", "-DWIDE", "--dump-json"][..], &["-I=my includes", "-D", "WIDE", "-dump-json"]] {
        let output = tblgen(dir.path(), &[args, &["t.td"]].concat());
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(json["X"]["Number"], 7);
    }
    let checked = tblgen(dir.path(), &["-Imy includes", "--null-backend", "t.td"]);
    assert!(checked.status.success() && checked.stdout.is_empty());
    assert!(tblgen(dir.path(), &["-Imy includes", "t.td", "-o", "out"]).status.success());
    assert!(fs::read_to_string(dir.path().join("out")).unwrap().contains("class Reg<int Reg:n = ?> {"));
}

#[test]
fn an_error_exits_1_and_leaves_the_output_file_alone() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("t.td"), "def a : Missing;").unwrap();
    fs::write(dir.path().join("out"), "kept").unwrap();
    for (file, message) in
        [("t.td", "t.td:1:9: error: no class is named 'Missing'"), ("no.td", "error: cannot read 'no.td'")]
    {
        let output = tblgen(dir.path(), &[file, "-o", "out"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).starts_with(message));
    }
    assert_eq!(fs::read_to_string(dir.path().join("out")).unwrap(), "kept");
}
