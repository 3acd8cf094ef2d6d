//! The `litdiff` command line, and its tools for another project's `cargo test`.
//!
//! A test target with `harness = false` gets one test for each RUN line, with the engine as `llc`, and the code that
//! it compiles is also executed:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     litdiff::libtest("litdiff".as_ref(), None, &["tests/ll"])
//! }
//! ```
//!
//! The `litdiff-runner` crate does the same for your own tools, without the engine.

#[macro_use]
mod lazy_regex;

mod assembly;
mod cargo_test;
mod check;
mod compiler;
mod completions;
mod diff;
mod doctor;
mod files;
mod flags;
mod fuzz;
mod ir;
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

use clap::CommandFactory;

pub use cargo_test::libtest;
pub use compiler::Llc;
pub use tools::tools;
pub use verify::{Tally, Verifier};

struct Subcommand {
    name: &'static str,
    /// The program that `litdiff` acts as when it is called through a link of this name.
    link: Option<&'static str>,
    about: &'static str,
    run: Run,
    /// For completions.
    flags: fn() -> clap::Command,
}

/// Takes the arguments after the subcommand's name.
type Run = fn(Vec<OsString>) -> ExitCode;

const fn command(name: &'static str, about: &'static str, run: Run, flags: fn() -> clap::Command) -> Subcommand {
    Subcommand { name, link: None, about, run, flags }
}

impl Subcommand {
    const fn linked(self, link: &'static str) -> Self {
        Self { link: Some(link), ..self }
    }
}

#[rustfmt::skip]
const SUBCOMMANDS: &[Subcommand] = &[
    command("test", "Run tests, as lit does", test::run, test::Flags::command).linked("lit"),
    command("check", "Match CHECK lines, as FileCheck does", check::run, check::flags).linked("FileCheck"),
    command("verify", "Execute compiled code, and compare it with the IR", verify::run, verify::Flags::command),
    command("diff", "Compare two compilers, function by function", diff::run, diff::Flags::command),
    command("update", "Rewrite CHECK lines from code that has been executed", update::run, update::Flags::command),
    command("reduce", "Shrink a mismatch, a crash or a difference", reduce::run, reduce::Flags::command),
    command("fuzz", "Verify a compiler on random IR", fuzz::run, fuzz::Flags::command),
    command("lint", "Find checks that check nothing", lint::run, lint::Flags::command),
    command("llc", "Compile IR with the built-in engine, as llc does", llc::run, llc::flags).linked("llc"),
    command("tblgen", "Evaluate TableGen, as llvm-tblgen does", tblgen::run, tblgen::Flags::command),
    command("doctor", "Say which targets can be executed here", doctor::run, doctor::Flags::command),
    command("completions", "Print a shell's completion script", completions::run, completions::Flags::command),
    command("not", "Succeed if a command fails", utilities::not, completions::files).linked("not"),
    command("count", "Check the number of lines of the input", utilities::count, completions::files).linked("count"),
    command("split-file", "Write out the parts of a file", utilities::split_file, utilities::split_file_flags)
        .linked("split-file"),
];

const EXAMPLES: &str = "\
Examples:
  litdiff test tests/                              Run a folder of tests with the built-in engine
  litdiff test --llc llc-22 --verify tests/        The same with LLVM's llc, and execute its code
  litdiff verify add.ll -- -mtriple=aarch64        Compare one file's code with its IR
  litdiff diff --old llc-21 --new llc-22 tests/    See what changed, and whether it is still right";

/// Runs a command line, whose first word is the program's own name.
pub fn main(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let program = args.next().unwrap_or_default();
    if let Some(linked) = SUBCOMMANDS.iter().find(|command| command.link.is_some_and(|link| is_called(&program, link)))
    {
        return (linked.run)(args.collect());
    }
    let (mut name, mut args) = (args.next().unwrap_or_default(), args.collect::<Vec<_>>());
    if name == "help" && !args.is_empty() {
        name = std::mem::replace(&mut args[0], "--help".into());
    }
    match (SUBCOMMANDS.iter().find(|command| name == command.name), &*name.to_string_lossy()) {
        (Some(command), _) => (command.run)(args),
        (_, "-h" | "--help" | "help") => output::finish(help().as_bytes(), b"", 0),
        (_, "-V" | "--version") => {
            output::finish(concat!("litdiff ", env!("CARGO_PKG_VERSION"), "\n").as_bytes(), b"", 0)
        }
        (_, "") => output::finish(b"", help().as_bytes(), 2),
        (_, name) => output::error(format!("there is no command '{name}'; try 'litdiff --help'"), 2),
    }
}

/// Also accepts the spellings `llvm-lit` and `FileCheck-22`.
fn is_called(program: impl AsRef<Path>, link: &str) -> bool {
    let name = program.as_ref().file_name().unwrap_or_default().to_string_lossy();
    let version = name.trim_start_matches("llvm-").strip_prefix(link);
    version.is_some_and(|version| version.chars().all(|c| c == '-' || c.is_ascii_digit()))
}

fn help() -> String {
    let rows: String = SUBCOMMANDS.iter().map(|command| format!("  {:13}{}\n", command.name, command.about)).collect();
    let about = env!("CARGO_PKG_DESCRIPTION");
    format!(
        "{about}\n\nUsage: litdiff COMMAND [ARGUMENTS]\n\nCommands:\n{rows}\n{EXAMPLES}\n\n\
         'litdiff COMMAND --help' describes a command.\n"
    )
}
