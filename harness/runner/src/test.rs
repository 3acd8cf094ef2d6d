//! A discovered test file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Config, Suite};
use crate::script::{RunLine, Script};
use crate::shell::{Line, Redirect, base_name};
use crate::{Error, files};

/// A test file, with the config that applies to it.
#[derive(Clone)]
pub struct Test {
    pub(crate) suite: Arc<Suite>,
    pub(crate) config: Arc<Config>,
    /// The path within the suite, for reports. Bytes that are not UTF-8 are lost in it.
    pub(crate) relative: String,
    pub(crate) path: PathBuf,
}

/// One command of a RUN line, after substitution, and without any `not` or `env` before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// The line on which the RUN line starts.
    pub line: usize,
    /// The program, as spelled.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// The file after `<`.
    pub stdin: Option<String>,
    /// Whether the previous command's output is piped into this one.
    pub piped: bool,
    /// Whether `not` precedes it.
    pub negated: bool,
}

impl Test {
    /// The name in reports: `suite :: folder/file.ll`.
    pub fn name(&self) -> String {
        format!("{} :: {}", self.suite.name, self.relative)
    }

    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's contents. Only a regular file is read, as a FIFO could keep the reader waiting for ever.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        if self.path.metadata()?.is_file() { files::read(&self.path) } else { Err(files::not_regular()) }
    }

    /// Every command of the RUN lines in `source`, this test's contents. Nothing is run or created.
    pub fn invocations(&self, source: &[u8]) -> Result<Vec<Invocation>, Error> {
        let invalid = |message| Error::Script { path: self.path.clone(), message };
        let script = Script::parse(source).map_err(invalid)?;
        let lines = script.expand(self, &|| Ok(self.output_dir())).map_err(invalid)?;
        let mut all = Vec::new();
        for line in lines {
            let parsed = Line::parse(&line.text).map_err(|error| invalid(format!("line {}: {error}", line.number)))?;
            all.extend(invocations(&line, &parsed));
        }
        Ok(all)
    }

    /// Where RUN lines start.
    pub(crate) fn exec_dir(&self) -> PathBuf {
        let twin = self
            .suite
            .exec_root
            .as_ref()
            .and_then(|root| Some(root.join(self.path.strip_prefix(&self.suite.source_root).ok()?)));
        let mut path = twin.unwrap_or_else(|| self.path.clone());
        path.pop();
        path
    }

    /// Where lit keeps `%t`.
    pub(crate) fn output_dir(&self) -> PathBuf {
        self.exec_dir().join("Output")
    }
}

fn invocations<'a>(run: &'a RunLine, line: &'a Line) -> impl Iterator<Item = Invocation> + 'a {
    line.pipelines.iter().flat_map(|pipeline| pipeline.commands.iter().enumerate()).filter_map(|(index, command)| {
        let (wrappers, words) = command.words.split_at(command.program_index());
        Some(Invocation {
            line: run.number,
            program: words.first()?.text.clone(),
            args: words[1..].iter().map(|word| word.text.clone()).collect(),
            stdin: command.redirects.iter().rev().find_map(|redirect| match redirect {
                Redirect::Input(file) => Some(file.text.clone()),
                _ => None,
            }),
            piped: index > 0,
            negated: wrappers.iter().any(|word| matches!(base_name(&word.text), "not" | "!")),
        })
    })
}
