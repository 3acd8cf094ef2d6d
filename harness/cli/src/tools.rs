//! The in-process tools of `litdiff test` and of the project's own `cargo test`.

use std::path::Path;

use litdiff_runner::{Call, Tools};

use crate::{Llc, SUBCOMMANDS};

/// The standard tools and `llc`. `litdiff` is the program to name in commands that reproduce a failure.
pub fn tools(litdiff: &Path, llc: Option<&Llc>) -> Tools {
    let mut tools = Tools::standard();
    let litdiff = litdiff.to_string_lossy();
    for command in SUBCOMMANDS {
        command.link.inspect(|link| tools.set_command(link, &[&litdiff, command.name]));
    }
    tools.wrap("FileCheck", crate::update::with_diffs);
    match llc {
        None => tools.add_fallback("llc", crate::llc::builtin),
        Some(Llc::Builtin) => tools.add("llc", crate::llc::builtin),
        Some(Llc::Program(path)) => {
            let path = path.to_string_lossy().into_owned();
            tools.set_command("llc", &[&path]);
            tools.add("llc", move |call: &Call| Ok(call.spawn(&path)));
        }
    }
    tools
}
