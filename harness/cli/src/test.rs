//! `litdiff test`: lit.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use litdiff_llc::Coverage;
use litdiff_runner::{Args, Call, Runner};

use crate::{Llc, Verifier, output, tools};

const EXAMPLES: &str = "\
Examples:
  litdiff test tests-ll                        Run a folder with the built-in llc
  litdiff test --llc llc-22 -j4 a.ll b.ll      Run two files with LLVM's llc
  litdiff test -s --xunit-xml-output r.xml build/test";

/// Runs the RUN lines of test files, with the verdicts of lit
#[derive(clap::Parser)]
#[command(name = "litdiff", version, after_help = EXAMPLES, args_override_self = true, infer_long_args = true)]
pub(crate) struct Flags {
    /// What `llc` means in RUN lines [default: builtin, unless a config provides one]
    #[arg(long, value_name = "builtin|PATH")]
    llc: Option<Llc>,
    /// Also execute what each llc command compiles, and fail on a mismatch with the IR
    #[arg(long)]
    verify: bool,
    /// End with a list of the engine's patterns that no RUN line selected
    #[arg(long)]
    unused_patterns: bool,
    #[command(flatten)]
    lit: Args,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let test: Flags = match Args::expand(args) {
        Ok(args) => output::parse("test", args),
        Err(error) => return output::error(error, 2),
    };
    let program = std::env::current_exe().unwrap_or_else(|_| "litdiff".into());
    let mut tools = tools(&program, test.llc.as_ref());
    let coverage = test.unused_patterns.then(Arc::<Coverage>::default);
    if let Some(coverage) = coverage.clone() {
        if matches!(test.llc, Some(Llc::Program(_))) {
            return output::error("--unused-patterns needs the built-in llc", 2);
        }
        tools.add("llc", move |call: &Call| crate::llc::recording(call, Some(&coverage)));
    }
    let verifier = test.verify.then(|| Verifier::install(&mut tools, test.llc.as_ref()));
    let code = Runner::new(tools).run(&test.lit);
    let code = match coverage.map(|coverage| output::finish(coverage.report().as_bytes(), b"", 0)) {
        Some(printed) if code == ExitCode::SUCCESS => printed,
        _ => code,
    };
    let Some(tally) = verifier.map(|verifier| verifier.tally()) else { return code };
    let printed = output::finish(
        b"",
        format!("Verified {tally}\n{}", tally.reasons()).as_bytes(),
        2 * u8::from(tally.executed_nothing()),
    );
    if code == ExitCode::SUCCESS { printed } else { code }
}
