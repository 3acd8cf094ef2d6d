//! Programs that run inside the runner's process.

mod guard;
mod set;
mod standard;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::config::Environment;
use crate::limits::Limits;
use crate::process::{self, Process, Sink, which};
use crate::shell::Stop;

pub(crate) use guard::run_guarded;
pub use set::Tools;

/// A program that RUN lines can call without starting a process. Any `Fn(&Call) -> Result<Output, Unsupported>` is one.
///
/// Calls come from many threads at once. A panic fails only the RUN line that made the call.
pub trait Tool: Send + Sync + 'static {
    /// Runs the program once.
    fn run(&self, call: &Call) -> Result<Output, Unsupported>;
}

impl<F: Fn(&Call) -> Result<Output, Unsupported> + Send + Sync + 'static> Tool for F {
    fn run(&self, call: &Call) -> Result<Output, Unsupported> {
        self(call)
    }
}

/// Names what a tool cannot do. It fails the test, even under `not` or XFAIL, unless `--skip-unsupported` is given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unsupported: {0}")]
pub struct Unsupported(pub String);

/// What a tool wrote and returned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: Vec<u8>,
    /// The exit code. A negative one is a crash by that signal.
    pub exit_code: i32,
}

impl Output {
    /// Exit code 0, with this on standard output.
    pub fn success(stdout: impl Into<Vec<u8>>) -> Self {
        Self { stdout: stdout.into(), ..Self::default() }
    }

    /// Exit code 1, with this line on standard error.
    pub fn failure(message: impl std::fmt::Display) -> Self {
        Self { stderr: format!("{message}\n").into(), exit_code: 1, ..Self::default() }
    }
}

/// A test file, read once for all its RUN lines.
pub(crate) struct TestFile {
    pub(crate) path: PathBuf,
    pub(crate) source: Arc<Vec<u8>>,
}

/// One call of a tool: what a process would get from the system.
#[derive(Clone)]
pub struct Call {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) cwd: Arc<Path>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) stdin: Arc<Vec<u8>>,
    pub(crate) test: Option<Arc<TestFile>>,
    pub(crate) limits: Limits,
}

impl Call {
    /// A call from outside any test, with this process's folder and environment.
    pub fn new(program: &str, args: Vec<String>, stdin: Vec<u8>) -> Self {
        Self {
            program: program.to_owned(),
            args,
            cwd: Path::new(".").into(),
            environment: Arc::new(std::env::vars_os().collect()),
            stdin: Arc::new(stdin),
            test: None,
            limits: Limits::default(),
        }
    }

    /// The same with a limit on its time, from now on.
    pub fn with_timeout(mut self, limit: Duration) -> Self {
        self.limits.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Hands this call to a tool in this process. A panic, or the end of the time limit, looks like an abort.
    pub fn run(self, tool: impl Tool) -> Result<Output, Unsupported> {
        run_guarded(Arc::new(tool), self).or_else(|stop| match stop {
            Stop::Unsupported(what) => Err(what),
            stop => Ok(Output { exit_code: -signal_hook::consts::SIGABRT, ..Output::failure(stop) }),
        })
    }

    /// The program as the RUN line spells it.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The arguments after the program.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    /// The folder that relative paths start from. It is not the process's own.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// An environment variable, as the config and the RUN lines have set it.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.environment.get(OsStr::new(name))?.to_str()
    }

    /// When the test runs out of time. A thread cannot be killed, so a tool that may take long should stop then.
    pub fn deadline(&self) -> Option<Instant> {
        self.limits.deadline
    }

    /// All of standard input.
    pub fn stdin(&self) -> &[u8] {
        &self.stdin
    }

    /// The path and contents of the test that makes the call.
    pub fn test(&self) -> Option<(&Path, &[u8])> {
        self.test.as_ref().map(|test| (&*test.path, &test.source[..]))
    }

    /// Reads the file that an argument names; `-` is standard input.
    pub fn read(&self, path: &str) -> io::Result<Cow<'_, [u8]>> {
        match self.test() {
            _ if path == "-" || path == "/dev/stdin" => Ok(self.stdin().into()),
            Some((test, source)) if test.as_os_str() == path => Ok(source.into()),
            _ => crate::files::read(self.cwd.join(path)).map(Cow::Owned),
        }
    }

    /// Hands this call to an outside program, within the test's time limit. Exit code 127 means it did not run.
    pub fn spawn(&self, program: &str) -> Output {
        let failed = |message| Output { exit_code: 127, ..Output::failure(message) };
        let Some(path) = which(program, &self.cwd, &self.environment) else {
            return failed(format!("'{program}': command not found"));
        };
        let process = Process { command: self.command(&path, &[]), stdin: None, stdout: Sink::Out, stderr: Sink::Err };
        match process::run(vec![process], &self.stdin, &self.limits) {
            Ok(mut outputs) => outputs.pop().unwrap_or_default(),
            Err(stop) => failed(stop.to_string()),
        }
    }

    pub(crate) fn command(&self, path: &Path, first_args: &[&OsStr]) -> Command {
        let mut command = Command::new(path);
        command.args(first_args).args(&self.args).current_dir(&self.cwd).env_clear().envs(self.environment.iter());
        command
    }
}
