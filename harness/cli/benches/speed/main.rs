//! Measures litdiff beside LLVM's tools. `cargo bench --bench speed -- --help` lists the parts.

mod cost;
mod duktape;
mod folder;
mod scaling;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LITDIFF: &str = env!("CARGO_BIN_EXE_litdiff");

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The engine beside llc on Duktape, and the programs that they make of it
    Compile,
    /// `litdiff test` beside lit, llc and FileCheck, on the folder
    Suite,
    /// `litdiff check` beside FileCheck
    Check,
    /// Functions per second of `litdiff verify`, on the folder
    Verify,
    /// How time and memory grow with ten times the input
    Scaling,
}

/// Measures litdiff beside LLVM's tools
#[derive(Parser)]
#[command(name = "cargo bench --bench speed --", bin_name = "cargo bench --bench speed --")]
struct Flags {
    /// What to measure [default: all]
    parts: Vec<Part>,
    /// The folder with clang, llc, lit and FileCheck
    #[arg(long, default_value = "/usr/lib/llvm-22/bin")]
    llvm: PathBuf,
    /// The folder with duktape.c
    #[arg(long, default_value = "/usr/share/duktape")]
    duktape: PathBuf,
    /// A folder of .ll tests, by its absolute path. They are copied, and any config is left behind
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests-ll"))]
    folder: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    let parts = if flags.parts.is_empty() { Part::value_variants() } else { &flags.parts };
    let measure = |part: &Part| {
        let work = tempfile::tempdir()?;
        match part {
            Part::Compile => duktape::compile(&flags, work.path()),
            Part::Suite => folder::suite(&flags, work.path()),
            Part::Check => scaling::check(&flags, work.path()),
            Part::Verify => folder::verify(&flags, work.path()),
            Part::Scaling => scaling::all(work.path()),
        }
    };
    match parts.iter().try_for_each(measure) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
