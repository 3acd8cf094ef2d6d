//! lit's internal shell.

mod builtins;
mod diff;
mod effects;
mod external;
mod files;
mod pipeline;
mod reproduce;
mod syntax;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::config::Environment;
use crate::limits::Limits;
use crate::tool::TestFile;
use crate::{Test, Tools, Unsupported};

pub(crate) use effects::Effects;
pub(crate) use external::run_script;
pub use syntax::quote;
pub(crate) use syntax::{Line, Redirect, base_name, is_plain};

/// Ends a RUN line at once, whatever `not` or `||` say.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    /// The test fails.
    #[error("{0}")]
    Error(String),
    /// The test is unresolved.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Unsupported(Unsupported),
    #[error("the time limit was reached")]
    Timeout,
    #[error("the run was cancelled")]
    Cancelled,
}

impl Stop {
    pub(crate) fn from_io(error: io::Error) -> Self {
        Self::Error(error.to_string())
    }

    pub(crate) fn from_output(error: io::Error) -> Self {
        Self::Error(format!("cannot keep a command's output: {error}"))
    }
}

/// What the commands of a RUN line printed.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) text: String,
    /// Whether a failure came from before the end of a pipeline, which a plain shell would not notice.
    needs_pipefail: bool,
}

impl Log {
    /// Of a longer stream, the middle is left out.
    const MAX_STREAM: usize = 64 << 10;

    fn stream(&mut self, program: &str, name: &str, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.text += &format!("# {name} of {}:\n", base_name(program));
        let kept = Self::MAX_STREAM / 2;
        self.text.reserve(bytes.len().min(Self::MAX_STREAM) + 256);
        if bytes.len() > Self::MAX_STREAM {
            self.text += &bytes[..kept].to_str_lossy();
            self.text += &format!("\n# ... {} bytes left out ...\n", bytes.len() - Self::MAX_STREAM);
            self.text += &bytes[bytes.len() - kept..].to_str_lossy();
        } else {
            self.text += &bytes.to_str_lossy();
        }
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}

/// The state that RUN lines pass on to later ones. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Shell<'a> {
    tools: &'a Tools,
    test: &'a Test,
    file: Arc<TestFile>,
    limits: Limits,
    cwd: Arc<Path>,
    environment: Arc<Environment>,
    folder_stack: Vec<PathBuf>,
    /// The `umask` and `ulimit` commands so far, which each outside program is started under.
    process_setup: String,
}

impl<'a> Shell<'a> {
    pub(crate) fn new(tools: &'a Tools, test: &'a Test, file: Arc<TestFile>, limits: Limits) -> Self {
        Self {
            tools,
            test,
            file,
            limits,
            cwd: test.exec_dir().into(),
            environment: test.config.environment.clone(),
            folder_stack: Vec::new(),
            process_setup: String::new(),
        }
    }

    /// Returns the exit code of the last pipeline that ran.
    pub(crate) fn run(&mut self, line: &Line, log: &mut Log) -> Result<i32, Stop> {
        let mut code = 0;
        for pipeline in &line.pipelines {
            match pipeline.joiner {
                "&" => return Err(Stop::Invalid("the internal shell does not support '&'".to_owned())),
                "&&" if code != 0 => {}
                "||" if code == 0 => {}
                _ => code = self.pipeline(pipeline, log)?,
            }
        }
        Ok(code)
    }
}
