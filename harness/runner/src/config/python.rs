//! Evaluates lit's Python configs in one `python3` process, against our own `lit` package.
//!
//! The process gets the package's source and then one request per config file, each as a line of JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Config, Suite};
use crate::Error;
use crate::discover::Discovery;
use crate::script::Substitution;

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../python/", $path)))),*] };
}

const BOOTSTRAP: &str = include_str!("../../python/bootstrap.py");
const PACKAGE: &[(&str, &str)] = &sources!(
    "lit/__init__.py",
    "lit/LitConfig.py",
    "lit/Test.py",
    "lit/TestRunner.py",
    "lit/TestingConfig.py",
    "lit/formats.py",
    "lit/llvm/__init__.py",
    "lit/llvm/config.py",
    "lit/llvm/subst.py",
    "lit/serve.py",
    "lit/util.py"
);

/// A pattern, its replacement, and whether the replacement refers to groups.
type Rule = (String, String, bool);

#[derive(Deserialize)]
struct Reply {
    id: usize,
    name: String,
    source_root: Option<PathBuf>,
    exec_root: Option<PathBuf>,
    suffixes: Vec<String>,
    excludes: Vec<String>,
    features: BTreeSet<String>,
    limit_to_features: BTreeSet<String>,
    substitutions: Vec<Rule>,
    recursion_limit: Option<u32>,
    environment: BTreeMap<String, String>,
    preamble: Vec<String>,
    external_shell: Option<PathBuf>,
    pipefail: bool,
    unsupported: bool,
    standalone: bool,
    retries: u32,
    timeout: u64,
    parallelism_group: Option<(String, usize)>,
    foreign_format: Option<String>,
}

pub(crate) struct Python {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Local configs repeat their parent's rules, which are then compiled only once.
    rules: FxHashMap<Rule, Arc<Substitution>>,
}

impl Python {
    pub(crate) fn start(discovery: &Discovery) -> io::Result<Self> {
        let program = std::env::var_os("LITDIFF_PYTHON").unwrap_or_else(|| "python3".into());
        let mut command = Command::new(program);
        let mut child = command.args(["-B", "-c", BOOTSTRAP]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let mut python = Self { child, replies, rules: FxHashMap::default() };
        let path: Vec<_> = discovery.path.iter().map(|folder| folder.to_string_lossy()).collect();
        python.send(&json!(PACKAGE))?;
        python.send(
            &json!({ "params": discovery.params, "path": path, "quiet": discovery.quiet, "debug": discovery.debug }),
        )?;
        Ok(python)
    }

    /// Evaluates the config at the root of a suite.
    pub(crate) fn suite(&mut self, file: &Path, folder: &Path) -> Result<Suite, Error> {
        let mut reply = self.evaluate(file, None)?;
        let real =
            |root: PathBuf| root.canonicalize().or_else(|_| std::path::absolute(&root)).map_err(Error::io(&root));
        let source_root = reply.source_root.take().map_or_else(|| Ok(folder.to_owned()), real)?;
        let exec_root = reply.exec_root.take().map_or_else(|| Ok(folder.to_owned()), real)?;
        Ok(Suite {
            name: std::mem::take(&mut reply.name),
            exec_root: Some(exec_root).filter(|exec_root| *exec_root != source_root),
            source_root,
            config: Arc::new(self.config(file, reply)?),
        })
    }

    /// Evaluates a `lit.local.cfg` on a copy of its parent.
    pub(crate) fn local(&mut self, file: &Path, parent: &Config) -> Result<Config, Error> {
        let reply = self.evaluate(file, parent.python_id)?;
        self.config(file, reply)
    }

    fn send(&mut self, message: &Value) -> io::Result<()> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{message}\n").as_bytes())
    }

    fn evaluate(&mut self, file: &Path, parent: Option<usize>) -> Result<Reply, Error> {
        let path = file.to_str().ok_or_else(|| Error::config(file, "the path of a Python config must be UTF-8"))?;
        let mut line = String::new();
        let sent = self.send(&json!({ "path": path, "parent": parent }));
        if !matches!(sent.and_then(|()| self.replies.read_line(&mut line)), Ok(1..)) {
            return Err(Error::config(file, "Python ended while it evaluated this config"));
        }
        let reply: Result<Reply, String> = serde_json::from_str(&line)
            .map_err(|error| Error::config(file, format!("a setting has a value of the wrong type: {error}")))?;
        reply.map_err(|message| Error::config(file, message))
    }

    fn substitution(&mut self, rule: Rule) -> Result<Arc<Substitution>, String> {
        if let Some(known) = self.rules.get(&rule) {
            return Ok(known.clone());
        }
        let substitution = Substitution::regex(&rule.0, &rule.1, rule.2)?;
        self.rules.insert(rule, substitution.clone());
        Ok(substitution)
    }

    fn config(&mut self, file: &Path, reply: Reply) -> Result<Config, Error> {
        let substitutions: Result<_, _> = reply.substitutions.into_iter().map(|rule| self.substitution(rule)).collect();
        Ok(Config {
            suffixes: reply.suffixes,
            excludes: reply.excludes,
            features: reply.features,
            limit_to_features: reply.limit_to_features,
            substitutions: substitutions.map_err(|message| Error::config(file, message))?,
            recursion_limit: reply.recursion_limit,
            environment: Arc::new(reply.environment.into_iter().map(|(k, v)| (k.into(), v.into())).collect()),
            preamble: reply.preamble,
            external_shell: reply.external_shell,
            pipefail: reply.pipefail,
            unsupported: reply.unsupported,
            standalone: reply.standalone,
            retries: reply.retries,
            timeout: (reply.timeout > 0).then(|| Duration::from_secs(reply.timeout)),
            parallelism_group: reply.parallelism_group,
            foreign_format: reply.foreign_format,
            external_tools: Vec::new(),
            python_id: Some(reply.id),
        })
    }
}

impl Drop for Python {
    /// Waiting closes the requests, and lets the configs' `atexit` handlers finish.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
