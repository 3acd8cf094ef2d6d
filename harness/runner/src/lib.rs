//! Finds and runs lit tests, from a command line or under `cargo test`.
//!
//! The runner knows no compiler. `FileCheck`, `not`, `count` and `split-file` run in-process, and so does any
//! [`Tool`] that you add. A test target with `harness = false` needs only this:
//!
//! ```no_run
//! use litdiff_runner::{Call, Output, Runner, Tools};
//!
//! fn main() -> std::process::ExitCode {
//!     let mut tools = Tools::standard();
//!     tools.add("shout", |call: &Call| Ok(Output::success(call.stdin().to_ascii_uppercase())));
//!     Runner::new(tools).libtest(&["tests/lit"])
//! }
//! ```

mod args;
mod command;
mod config;
mod discover;
mod error;
mod execute;
pub mod files;
mod history;
mod libtest;
mod limits;
mod lint;
mod process;
mod report;
mod schedule;
mod scratch;
mod script;
mod select;
mod shell;
mod status;
mod test;
mod tool;

pub use args::Args;
pub use error::Error;
pub use report::paint_diffs;
pub use shell::quote;
pub use test::{Invocation, Test};
pub use tool::{Call, Output, Tool, Tools, Unsupported};

/// Runs tests with a set of in-process tools.
#[derive(Clone)]
pub struct Runner {
    tools: Tools,
    settings: execute::Settings,
    discovery: discover::Discovery,
}

impl Runner {
    /// A runner with lit's defaults.
    pub fn new(tools: Tools) -> Self {
        Self { tools, settings: execute::Settings::default(), discovery: discover::Discovery::default() }
    }

    /// Sets a parameter for Python configs, as `--param` does.
    pub fn param(mut self, name: &str, value: &str) -> Self {
        self.discovery.params.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Limits each test's time, as `--timeout` does.
    pub fn timeout(mut self, limit: std::time::Duration) -> Self {
        self.settings.timeout = Some(limit);
        self
    }

    /// The tests that these files and folders hold, in order of name. Warns on standard error of what it passes over.
    pub fn discover(&self, paths: &[impl AsRef<std::path::Path>]) -> Result<Vec<Test>, Error> {
        let discovered = self.discovery.run(paths)?;
        discovered.warnings.iter().for_each(|warning| report::message("warning", warning));
        Ok(discovered.tests)
    }
}
