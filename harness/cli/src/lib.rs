//! The `litdiff` command line: one module per subcommand, and the table that leads to them.

mod assembly;
mod cargo_test;
mod check;
mod compiler;
mod diff;
mod files;
mod flags;
mod fuzz;
mod lint;
mod llc;
mod output;
mod reduce;
mod run_lines;
mod tblgen;
mod test;
mod tools;
mod update;
mod utilities;
mod verify;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

pub use cargo_test::libtest;
pub use tools::{Llc, tools};
pub use verify::{Tally, Verifier};

struct Subcommand {
    name: &'static str,
    /// The program that `litdiff` acts as when it is called through a link of this name.
    link: Option<&'static str>,
    about: &'static str,
    /// Takes the arguments after the subcommand's name.
    run: fn(Vec<OsString>) -> ExitCode,
}

#[rustfmt::skip]
const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { name: "test", link: Some("lit"), about: "Run tests, as lit does", run: test::run },
    Subcommand { name: "check", link: Some("FileCheck"), about: "Match CHECK lines, as FileCheck does", run: check::run },
    Subcommand { name: "verify", link: None, about: "Execute compiled code, and compare it with the IR", run: verify::run },
    Subcommand { name: "diff", link: None, about: "Compare two compilers, function by function", run: diff::run },
    Subcommand { name: "update", link: None, about: "Rewrite CHECK lines from code that has been executed", run: update::run },
    Subcommand { name: "reduce", link: None, about: "Shrink a mismatch, a crash or a difference", run: reduce::run },
    Subcommand { name: "fuzz", link: None, about: "Verify a compiler on random IR", run: fuzz::run },
    Subcommand { name: "lint", link: None, about: "Find checks that check nothing", run: lint::run },
    Subcommand { name: "llc", link: Some("llc"), about: "Compile IR with the built-in engine, as llc does", run: llc::run },
    Subcommand { name: "tblgen", link: None, about: "Evaluate TableGen, as llvm-tblgen does", run: tblgen::run },
    Subcommand { name: "not", link: Some("not"), about: "Succeed if a command fails", run: utilities::not },
    Subcommand { name: "count", link: Some("count"), about: "Check the number of lines of the input", run: utilities::count },
    Subcommand { name: "split-file", link: Some("split-file"), about: "Write out the parts of a file", run: utilities::split_file },
];

/// Runs a command line, whose first word is the program's own name.
pub fn main(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let program = args.next().unwrap_or_default();
    if let Some(linked) = SUBCOMMANDS.iter().find(|command| command.link.is_some_and(|link| is_called(&program, link)))
    {
        return (linked.run)(args.collect());
    }
    let name = args.next().unwrap_or_default();
    match (SUBCOMMANDS.iter().find(|command| name == command.name), &*name.to_string_lossy()) {
        (Some(command), _) => (command.run)(args.collect()),
        (_, "-h" | "--help" | "help") => output::finish(help().as_bytes(), b"", 0),
        (_, "-V" | "--version") => {
            output::finish(concat!("litdiff ", env!("CARGO_PKG_VERSION"), "\n").as_bytes(), b"", 0)
        }
        (_, "") => output::finish(b"", help().as_bytes(), 2),
        (_, name) => output::error(format!("there is no command '{name}'; try 'litdiff --help'"), 2),
    }
}

/// Also accepts the spellings `llvm-lit` and `FileCheck-22`.
fn is_called(program: &OsString, link: &str) -> bool {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    let version = name.trim_start_matches("llvm-").strip_prefix(link);
    version.is_some_and(|version| version.chars().all(|c| c == '-' || c.is_ascii_digit()))
}

fn help() -> String {
    let rows: String = SUBCOMMANDS.iter().map(|command| format!("  {:12}{}\n", command.name, command.about)).collect();
    let about = env!("CARGO_PKG_DESCRIPTION");
    format!(
        "{about}\n\nUsage: litdiff COMMAND [ARGUMENTS]\n\nCommands:\n{rows}\n'litdiff COMMAND --help' describes one.\n"
    )
}
