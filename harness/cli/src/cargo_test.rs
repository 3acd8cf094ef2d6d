//! The project's tools under `cargo test`.

use std::path::Path;
use std::process::ExitCode;

use litdiff_runner::Runner;

use crate::{Llc, Verifier, tools, update};

/// The `main` of a test target with `harness = false`: one test for each RUN line, which also executes its code.
///
/// With `LITDIFF_UPDATE=1` in the environment, generated checks are first brought up to date, as by `litdiff update`.
/// `litdiff` and `llc` are as for [`tools`].
pub fn libtest(litdiff: &Path, llc: Option<&Llc>, paths: &[impl AsRef<Path>]) -> ExitCode {
    let is_listing = std::env::args_os().any(|arg| arg == "--list");
    let mut is_updated = true;
    if std::env::var_os("LITDIFF_UPDATE").is_some_and(|value| value == "1") && !is_listing {
        let report = update::update(llc.unwrap_or(&Llc::Builtin), paths);
        eprint!("{}{}", report.text, report.errors);
        is_updated = report.code == 0;
    }
    let mut tools = tools(litdiff, llc);
    let verifier = Verifier::install(&mut tools, llc);
    let code = Runner::new(tools).libtest(paths);
    eprint!("Verified {}\n{}", verifier.tally(), verifier.tally().reasons());
    if is_updated { code } else { ExitCode::FAILURE }
}
