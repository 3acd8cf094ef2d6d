//! Runs one pipeline. Neighbouring outside programs run together over real pipes; in-process ones pass buffers.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builtins::{self, Builtin};
use super::syntax::{Command, Pipeline, Redirect, Stream, Word, base_name};
use super::{Log, Shell, Stop};
use crate::process::{self, Process, Sink, which};
use crate::tool::run_guarded;
use crate::{Call, Output, Tool, files};

enum Action {
    Builtin(Builtin),
    Tool(Arc<dyn Tool>),
    Program(PathBuf),
}

#[derive(Clone, Copy)]
enum Negation {
    /// `!`
    Any,
    /// `not`, for which a crash is no success.
    Exit,
    /// `not --crash`
    Crash,
}

impl Negation {
    fn apply(self, code: i32) -> i32 {
        let wanted = match self {
            Self::Any => code != 0,
            Self::Exit if code < 0 => return code,
            Self::Exit => code > 0,
            Self::Crash => code < 0,
        };
        i32::from(!wanted)
    }
}

struct Stage {
    action: Action,
    call: Call,
    /// Outermost first.
    negations: Vec<Negation>,
    stdin: Option<PathBuf>,
    stdout: Sink,
    stderr: Sink,
}

impl Stage {
    fn is_program(&self) -> bool {
        matches!(self.action, Action::Program(_))
    }
}

impl Shell<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, log: &mut Log) -> Result<i32, Stop> {
        self.limits.check()?;
        let alone = pipeline.commands.len() == 1;
        let stages: Vec<_> =
            pipeline.commands.iter().map(|command| self.stage(command, alone)).collect::<Result<_, _>>()?;
        let (mut data, mut code) = (Vec::new(), 0);
        for group in stages.chunk_by(|a, b| a.is_program() && b.is_program()) {
            let outputs = match group {
                [stage] if !stage.is_program() => vec![self.in_process(stage, std::mem::take(&mut data))?],
                _ => self.programs(group, &data)?,
            };
            for (stage, output) in group.iter().zip(outputs) {
                let own = stage.negations.iter().rev().fold(output.exit_code, |code, negation| negation.apply(code));
                log.stream(&stage.call.program, "stderr", &output.stderr);
                if own != 0 {
                    log.text +=
                        &format!("# {} {}\n", base_name(&stage.call.program), describe(output.exit_code, stage));
                }
                log.needs_pipefail = own == 0 && code != 0;
                code = if own != 0 || !self.test.config.pipefail { own } else { code };
                data = output.stdout;
            }
        }
        log.stream(stages.last().map_or("", |stage| &stage.call.program), "stdout", &data);
        Ok(code)
    }

    fn stage(&self, command: &Command, alone: bool) -> Result<Stage, Stop> {
        let mut words = VecDeque::new();
        for word in &command.words {
            self.expand(word, &mut words)?;
        }
        let (mut environment, mut negations) = (self.environment.clone(), Vec::new());
        let program = loop {
            let word = words.pop_front().ok_or_else(|| Stop::Error("'not' and '!' need a command".to_owned()))?;
            if word == "!" {
                negations.push(Negation::Any);
            } else if word == "not" || base_name(&word) == "not" && self.tools.provides(&word, &self.test.config) {
                let crash = words.pop_front_if(|word| word == "--crash").is_some();
                negations.push(if crash { Negation::Crash } else { Negation::Exit });
                if crash {
                    Arc::make_mut(&mut environment).insert("LLVM_DISABLE_SYMBOLIZATION".into(), "1".into());
                }
            } else if word == "env" {
                builtins::assign(Arc::make_mut(&mut environment), &mut words);
                if words.is_empty() {
                    break word;
                }
            } else {
                break word;
            }
        };
        let (cwd, test, limits) = (self.cwd.clone(), Some(self.file.clone()), self.limits.clone());
        let call = Call { program, args: words.into(), cwd, environment, stdin: Arc::default(), test, limits };
        let action = self.action(&call, alone)?;
        let mut stage = Stage { action, call, negations, stdin: None, stdout: Sink::Out, stderr: Sink::Err };
        command.redirects.iter().try_for_each(|redirect| self.redirect(redirect, &mut stage))?;
        Ok(stage)
    }

    fn action(&self, call: &Call, alone: bool) -> Result<Action, Stop> {
        let program = call.program.as_str();
        if let Some(builtin) = builtins::find(program) {
            // As in lit, the commands that act on the shell or on files alone stay out of pipelines and `env`.
            let is_filter = matches!(program, "cat" | "diff" | "env") || program == "echo" && !alone;
            if !is_filter && (!alone || !Arc::ptr_eq(&call.environment, &self.environment)) {
                return Err(Stop::Error(format!(
                    "'{program}' cannot be part of a pipeline or follow 'env' or 'not --crash'"
                )));
            }
            return Ok(Action::Builtin(builtin));
        }
        match self.tools.resolve(program, &self.test.config) {
            Some(tool) => Ok(Action::Tool(tool)),
            None => which(program, &self.cwd, &call.environment)
                .map(Action::Program)
                .ok_or_else(|| Stop::Error(format!("'{program}': command not found"))),
        }
    }

    /// Expands globs and `%{readfile:...}`.
    fn expand(&self, word: &Word, words: &mut VecDeque<String>) -> Result<(), Stop> {
        let before = words.len();
        if let Some(pattern) = &word.glob {
            let base = PathBuf::from(glob::Pattern::escape(&self.cwd.to_string_lossy()));
            let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
            let paths = glob::glob_with(&base.join(pattern).to_string_lossy(), options).into_iter().flatten().flatten();
            words.extend(paths.map(|path| path.to_string_lossy().into_owned()));
        }
        if words.len() > before {
            return Ok(());
        }
        let (mut text, mut rest) = (String::new(), word.text.as_str());
        while let Some((start, tail)) = rest.split_once("%{readfile:")
            && let Some((path, end)) = tail.split_once('}')
        {
            let (file, length) = (self.cwd.join(path), text.len());
            let contents = self.limits.in_time(move || Ok(files::read_text(file)))?;
            let contents = contents.and_then(|contents| files::check_size(length + contents.len()).map(|()| contents));
            text += start;
            text += &contents.map_err(|error| Stop::Error(format!("%{{readfile:{path}}}: {error}")))?;
            rest = end;
        }
        words.push_back(text + rest);
        Ok(())
    }

    fn redirect_path(&self, file: &Word) -> Result<PathBuf, Stop> {
        let mut matches = VecDeque::new();
        self.expand(file, &mut matches)?;
        match &*matches.make_contiguous() {
            [path] => Ok(self.cwd.join(path)),
            _ => Err(Stop::Error(format!("the redirection to '{}' matches several files", file.text))),
        }
    }

    fn redirect(&self, redirect: &Redirect, stage: &mut Stage) -> Result<(), Stop> {
        match redirect {
            Redirect::Input(file) => stage.stdin = Some(self.redirect_path(file)?),
            Redirect::ErrToOut => stage.stderr = stage.stdout.clone(),
            Redirect::OutToErr => stage.stdout = stage.stderr.clone(),
            Redirect::Unsupported(text) => {
                return Err(Stop::Error(format!("the internal shell does not support the redirection '{text}'")));
            }
            &Redirect::Output { stream, append, ref file } => {
                let open = move |path: &Path| {
                    File::options().create(true).write(true).append(append).truncate(!append).open(path)
                };
                let sink = Sink::File(Arc::new(self.open(self.redirect_path(file)?, open)?));
                if stream != Stream::Err {
                    stage.stdout = sink.clone();
                }
                if stream != Stream::Out {
                    stage.stderr = sink;
                }
            }
        }
        Ok(())
    }

    /// A named pipe keeps `open` waiting until someone opens its other end.
    fn open<T: Send + 'static>(
        &self,
        path: PathBuf,
        open: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Stop> {
        self.limits.in_time(move || {
            open(&path).map_err(|error| Stop::Invalid(format!("cannot open {}: {error}", path.display())))
        })
    }

    fn in_process(&mut self, stage: &Stage, piped: Vec<u8>) -> Result<Output, Stop> {
        let stdin = match &stage.stdin {
            None => Arc::new(piped),
            Some(path) if path.as_os_str() == self.file.path.as_os_str() => self.file.source.clone(),
            Some(path) => Arc::new(self.open(path.clone(), |path| files::read(path))?),
        };
        let call = Call { stdin, ..stage.call.clone() };
        let raw = match &stage.action {
            Action::Builtin(builtin) => builtin(self, &call)?,
            Action::Tool(tool) => run_guarded(tool.clone(), call)?,
            Action::Program(path) => call.spawn(&path.to_string_lossy()),
        };
        let mut routed = Output { exit_code: raw.exit_code, ..Output::default() };
        // A process's messages come before its buffered output.
        for (bytes, sink) in [(raw.stderr, &stage.stderr), (raw.stdout, &stage.stdout)] {
            match sink {
                Sink::Out if routed.stdout.is_empty() => routed.stdout = bytes,
                Sink::Out => routed.stdout.extend(bytes),
                Sink::Err => routed.stderr.extend(bytes),
                Sink::File(_) if bytes.is_empty() => {}
                Sink::File(file) => {
                    let file = file.clone();
                    self.limits.in_time(move || (&*file).write_all(&bytes).map_err(Stop::from_output))?;
                }
            }
        }
        Ok(routed)
    }

    fn programs(&self, stages: &[Stage], input: &[u8]) -> Result<Vec<Output>, Stop> {
        let mut processes = Vec::new();
        for stage in stages {
            let Action::Program(path) = &stage.action else { continue };
            let mut command = if self.process_setup.is_empty() {
                stage.call.command(path, &[])
            } else {
                let script = format!("{}exec \"$@\"", self.process_setup);
                stage.call.command("/bin/sh".as_ref(), &["-c".as_ref(), script.as_ref(), "sh".as_ref(), path.as_ref()])
            };
            command.arg0(&stage.call.program).env("LIT_CURRENT_TESTCASE", self.test.name());
            let stdin = stage.stdin.clone().map(|path| self.open(path, |path| File::open(path))).transpose()?;
            processes.push(Process { command, stdin, stdout: stage.stdout.clone(), stderr: stage.stderr.clone() });
        }
        process::run(processes, input, &self.limits)
    }
}

/// How a command that counts as failed has ended.
fn describe(code: i32, stage: &Stage) -> String {
    let ending = if code < 0 { format!("was killed by signal {}", -code) } else { format!("exited with {code}") };
    match stage.negations.last() {
        None => ending,
        Some(Negation::Crash) => ending + " under 'not --crash'",
        Some(_) => ending + " under 'not'",
    }
}
