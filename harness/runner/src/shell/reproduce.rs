//! Spells a RUN line as a command to paste into a POSIX shell.

use std::borrow::Cow;

use super::syntax::{Command, Line, Redirect, Stream, Word, base_name, is_plain, quote};
use super::{Log, Shell};

impl Shell<'_> {
    /// The command for `line`, given that this is the state before it ran and `log` is what it left.
    pub(crate) fn reproduction(&self, line: &Line, log: &Log) -> String {
        let mut text = String::new();
        for (index, pipeline) in line.pipelines.iter().enumerate() {
            let commands: Vec<_> = pipeline.commands.iter().map(|command| self.spell(command)).collect();
            text += &if index == 0 { String::new() } else { format!(" {} ", pipeline.joiner) };
            text += &commands.join(" | ");
        }
        self.in_context(&text, log.needs_pipefail)
    }

    /// Wraps a command in a subshell with this shell's folder and environment.
    pub(super) fn in_context(&self, command: &str, pipefail: bool) -> String {
        let mut text = format!("(cd {}; ", quote(&self.cwd.to_string_lossy()));
        for (name, value) in self.environment.iter() {
            let own = std::env::var_os(name).unwrap_or_default();
            let (name, value, own) = (name.to_string_lossy(), value.to_string_lossy(), own.to_string_lossy());
            // lit sets this one for every test, and it only matters on macOS.
            if value == own || name == "LLVM_DISABLE_CRASH_REPORT" {
                continue;
            }
            text += &match value.strip_suffix(&*own).filter(|_| name == "PATH") {
                Some(added) => format!("export PATH={}\"$PATH\"; ", quote(added)),
                None => format!("export {}; ", quote(&format!("{name}={value}"))),
            };
        }
        format!("{text}{}{}{command})", self.process_setup, if pipefail { "set -o pipefail; " } else { "" })
    }

    fn spell(&self, command: &Command) -> String {
        let program = command.program_index();
        let words = command.words.iter().enumerate().map(|(index, word)| {
            let names_program = index == program || index < program && base_name(&word.text) == "not";
            match self.tools.commands().get(base_name(&word.text)) {
                Some(words) if names_program && self.tools.provides(&word.text, &self.test.config) => {
                    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
                }
                _ if index < program && word.text == "!" => word.text.clone(),
                _ => spell_word(word).into_owned(),
            }
        });
        words.chain(command.redirects.iter().map(spell_redirect)).collect::<Vec<_>>().join(" ")
    }
}

fn spell_word(word: &Word) -> Cow<'_, str> {
    if word.glob.is_none() {
        return quote(&word.text);
    }
    let escaped =
        word.text.chars().flat_map(|c| (!is_plain(c) && !"*?[]".contains(c)).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}

fn spell_redirect(redirect: &Redirect) -> String {
    match redirect {
        Redirect::Input(file) => format!("< {}", spell_word(file)),
        Redirect::ErrToOut => "2>&1".to_owned(),
        Redirect::OutToErr => ">&2".to_owned(),
        Redirect::Unsupported(text) => text.clone(),
        Redirect::Output { stream, append, file } => {
            let (operator, file) = (if *append { ">>" } else { ">" }, spell_word(file));
            match stream {
                Stream::Out => format!("{operator} {file}"),
                Stream::Err => format!("2{operator} {file}"),
                Stream::Both => format!("{operator} {file} 2>&1"),
            }
        }
    }
}
