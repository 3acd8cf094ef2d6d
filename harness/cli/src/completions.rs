//! `litdiff completions`: a script that makes a shell complete commands and flags.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, ValueHint};
use clap_complete::Shell;

use crate::{SUBCOMMANDS, output};

const EXAMPLES: &str = "\
Examples:
  litdiff completions bash > ~/.local/share/bash-completion/completions/litdiff
  litdiff completions zsh > ~/.zfunc/_litdiff
  litdiff completions fish > ~/.config/fish/completions/litdiff.fish";

/// Prints a script that makes a shell complete litdiff's commands and flags
#[derive(clap::Parser)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Flags {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let Flags { shell } = output::parse("completions", args);
    let subcommands = SUBCOMMANDS.iter().map(|command| (command.flags)().name(command.name).about(command.about));
    let mut all = Command::new("litdiff").version(env!("CARGO_PKG_VERSION")).subcommands(subcommands);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut all, "litdiff", &mut script);
    output::finish(&script, b"", 0)
}

/// A command that takes files, and has no flags worth completing.
pub(crate) fn files() -> Command {
    Command::new("").arg(Arg::new("files").num_args(..).value_hint(ValueHint::AnyPath))
}

/// The flags of a command that parses them as LLVM's tools do, from the rows of its help: `  -name VALUE  meaning`.
pub(crate) fn from_help(help: &str) -> Command {
    let rows = help.lines().filter_map(|line| line.strip_prefix("  ")?.split_once("  "));
    let flags = rows.flat_map(|(usages, meaning)| usages.split(", ").filter_map(|usage| flag(usage, meaning)));
    files().args(flags)
}

fn flag(usage: &str, meaning: &str) -> Option<Arg> {
    let text = usage.strip_prefix('-').filter(|text| !text.starts_with('D'))?.trim_start_matches('-');
    let (name, value) = text.split_at(text.find([' ', '=', '[']).unwrap_or(text.len()));
    let flag = Arg::new(name.to_owned()).help(meaning.trim().to_owned());
    let flag =
        name.parse().map_or_else(|_| flag.clone().long(name.to_owned()), |letter: char| flag.clone().short(letter));
    Some(flag.action(if value.starts_with([' ', '=']) { ArgAction::Set } else { ArgAction::SetTrue }))
}
