//! Decides which RUN lines may run out of order.

use super::builtins::STATEFUL;
use super::syntax::{Command, Line, Redirect, base_name};
use crate::Tools;

/// Programs that only read, whatever their arguments.
const READERS: [&str; 8] =
    ["FileCheck", "count", "grep", "echo", "llvm-readelf", "llvm-readobj", "llvm-objdump", "llvm-dwarfdump"];
/// Programs that, like in-process tools, write only where `-o` says or else beside a named input.
const COMPILERS: [&str; 5] = ["llc", "opt", "llvm-mc", "llvm-as", "llvm-dis"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effects {
    /// The line leaves nothing behind, and uses no temporary file.
    None,
    /// It may write files or read those of other lines.
    Files,
    /// It changes the folder or the environment of later lines.
    Shell,
}

impl Effects {
    pub(crate) fn of(line: &Line, uses_temp: bool, tools: &Tools) -> Self {
        let commands = line.pipelines.iter().flat_map(|pipeline| {
            pipeline.commands.iter().map(|command| Self::of_command(command, pipeline.commands.len() > 1, tools))
        });
        commands.chain(uses_temp.then_some(Self::Files)).max().unwrap_or(Self::None)
    }

    fn of_command(command: &Command, piped: bool, tools: &Tools) -> Self {
        let words: Vec<_> = command.words[command.program_index()..].iter().map(|word| word.text.as_str()).collect();
        let name = base_name(words.first().unwrap_or(&""));
        if STATEFUL.contains(&name) {
            return Self::Shell;
        }
        let discards = |file: &str| file == "-" || file == "/dev/null";
        let mut streams = piped;
        for redirect in &command.redirects {
            match redirect {
                Redirect::Input(file) if file.text.starts_with('/') => streams = true,
                Redirect::Output { file, .. } if file.text == "/dev/null" => {}
                Redirect::ErrToOut | Redirect::OutToErr => {}
                _ => return Self::Files,
            }
        }
        for (index, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
            let (flag, value) = word.split_once('=').unwrap_or((word, words.get(index + 1).unwrap_or(&"")));
            match flag.trim_start_matches('-') {
                "o" | "output" if discards(value) => streams = true,
                "o" | "output" | "input-file" => return Self::Files,
                _ => {}
            }
        }
        let is_compiler = || COMPILERS.contains(&name) || name != "split-file" && tools.get(name).is_some();
        if READERS.contains(&name) && (streams || name == "echo") || streams && is_compiler() {
            Self::None
        } else {
            Self::Files
        }
    }
}
