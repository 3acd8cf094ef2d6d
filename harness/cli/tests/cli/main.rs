//! The `litdiff` program as a user calls it, on suites that need no outside tools but a POSIX shell.

mod diffing;
mod fuzzing;
mod helping;
mod limits;
mod links;
mod llc;
mod reducing;
mod reports;
mod running;
mod saved;
mod selecting;
#[path = "../support/mod.rs"]
mod support;
mod tblgen;
mod updating;
mod verifying;

use support::{Done, LITDIFF, Suite};

/// A suite with the compiler `./bad`, which is the engine but for this `sed` script.
fn with_bad_compiler(files: &[(&str, &str)], damage: &str) -> Suite {
    let suite = Suite::new(files);
    suite.damaged("bad", &format!("'{LITDIFF}' llc"), damage);
    suite
}
