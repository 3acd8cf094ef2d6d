//! What a newcomer meets first: help, completions and the doctor.

use std::process::Stdio;

use crate::{LITDIFF, Suite};

#[test]
fn the_help_of_each_command_has_an_example() {
    let suite = Suite::new(&[]);
    let help = suite.litdiff("--help").expect(0, &["Examples:"]).text;
    let rows = help.split("Commands:\n").nth(1).unwrap().lines();
    let names: Vec<_> = rows.map_while(|row| row.split_whitespace().next()).collect();
    assert_eq!(names.len(), 15);
    for name in names {
        suite.litdiff(&format!("help {name}")).expect(0, &["Example", &format!("litdiff {name}")]);
    }
    suite.litdiff("not echo --help").expect(1, &[]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let suite = Suite::new(&[]);
    suite.write("script", suite.litdiff("completions bash").expect(0, &[]).text);
    let complete = |words: &str| {
        let call = "COMP_WORDS=(litdiff $0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            . ./script; _litdiff litdiff ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; echo -n ${COMPREPLY[@]}";
        suite.run("bash", &["-c", call, words]).expect(0, &[]).text
    };
    let typed = ["veri", "test --num-sh", "check --match", "llc --mtr", "reduce --mat"];
    assert_eq!(typed.map(complete), ["verify", "--num-shards", "--match-full-lines", "--mtriple", "--match"]);
    suite.litdiff("completions zsh").expect(0, &["#compdef litdiff", "--input-file="]);
    suite.litdiff("completions fish").expect(0, &["-l skip-unsupported"]);
}

#[test]
fn the_doctor_names_every_missing_package_and_a_broken_tool() {
    let suite = Suite::new(&[]);
    let doctor = |flag| suite.run("env", &[&format!("PATH={}", suite.path("").display()), LITDIFF, "doctor", flag]);
    let install = "apt-get install binutils-sparc64-linux-gnu lld-22 llvm-22 qemu-user";
    doctor("--").expect(0, &["AMDGPU    executes", "NVPTX     executes", "qemu-s390x (qemu-user)", install]);
    for tool in ["llvm-mc", "ld.lld", "qemu-s390x"] {
        suite.script(tool, "echo 'error: too old' >&2; exit 1");
    }
    doctor("--require-all").expect(1, &["SystemZ   does not execute: the code does not assemble: error: too old"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let test = "; RUN: llc -mtriple=nvptx64 < %s\ndefine i8 @f() {\n ret i8 1\n}\n";
    let suite = Suite::new(&[("a.ll", test), ("a.td", "def a;")]);
    let commands = [
        "--help",
        "test --help",
        "check --help",
        "test -a",
        "llc -mtriple=sparc a.ll -o -",
        "tblgen a.td",
        "verify a.ll",
    ];
    for args in commands.into_iter().chain(["completions bash", "fuzz --print --count 1 -- -mtriple=nvptx64", "lint ."])
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = suite.command(LITDIFF, &args.split(' ').collect::<Vec<_>>());
        assert_eq!(command.stdout(writer).stderr(Stdio::null()).status().unwrap().code(), Some(0), "{args}");
    }
}
