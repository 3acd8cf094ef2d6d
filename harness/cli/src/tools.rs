//! The in-process tools of `litdiff test` and of the project's own `cargo test`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use litdiff_runner::{Call, Tools};

use crate::SUBCOMMANDS;

/// The value of `--llc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Llc {
    /// The engine.
    Builtin,
    /// An outside program, by its absolute path.
    Program(PathBuf),
}

impl FromStr for Llc {
    type Err = String;

    /// A name without a slash is looked up on `PATH`.
    fn from_str(text: &str) -> Result<Self, String> {
        if text == "builtin" {
            return Ok(Self::Builtin);
        }
        let search = if text.contains('/') { ".".into() } else { std::env::var_os("PATH").unwrap_or_default() };
        let found = std::env::split_paths(&search).map(|folder| folder.join(text)).find(|path| path.is_file());
        let path = found.ok_or("there is no such program")?;
        std::path::absolute(path).map(Self::Program).map_err(|error| error.to_string())
    }
}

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
