//! A suite's settings, whichever kind of file they come from.

mod python;
mod toml;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::script::Substitution;

pub(crate) use python::Python;
pub(crate) use toml::{FILE_NAME as TOML_FILE_NAME, load as load_toml};

pub(crate) type Environment = BTreeMap<OsString, OsString>;

pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) source_root: PathBuf,
    /// A build folder that mirrors the source root, if the config names one.
    pub(crate) exec_root: Option<PathBuf>,
    pub(crate) config: Arc<Config>,
}

/// The settings for one folder.
#[derive(Clone)]
pub(crate) struct Config {
    pub(crate) suffixes: Vec<String>,
    pub(crate) excludes: Vec<String>,
    pub(crate) features: BTreeSet<String>,
    /// If not empty, only tests that require one of these run.
    pub(crate) limit_to_features: BTreeSet<String>,
    pub(crate) substitutions: Vec<Arc<Substitution>>,
    pub(crate) recursion_limit: Option<u32>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) preamble: Vec<String>,
    /// The shell that runs the script, if not the internal one.
    pub(crate) external_shell: Option<PathBuf>,
    pub(crate) pipefail: bool,
    pub(crate) unsupported: bool,
    /// Whether tests run only when named.
    pub(crate) standalone: bool,
    pub(crate) retries: u32,
    pub(crate) timeout: Option<Duration>,
    /// A group's name, and how many of its tests may run at once.
    pub(crate) parallelism_group: Option<(String, usize)>,
    /// The name of a test format other than `ShTest`.
    pub(crate) foreign_format: Option<String>,
    /// In-process tools that are to come from `PATH` instead.
    pub(crate) external_tools: Vec<String>,
    /// For a Python config, its number in the interpreter.
    pub(crate) python_id: Option<usize>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            suffixes: vec![".ll".to_owned(), ".test".to_owned()],
            excludes: vec!["Inputs".to_owned()],
            features: BTreeSet::from([format!("system-{}", std::env::consts::OS.replace("macos", "darwin"))]),
            limit_to_features: BTreeSet::new(),
            substitutions: Vec::new(),
            recursion_limit: None,
            environment: Arc::new(std::env::vars_os().collect()),
            preamble: Vec::new(),
            external_shell: None,
            pipefail: true,
            unsupported: false,
            standalone: false,
            retries: 0,
            timeout: None,
            parallelism_group: None,
            foreign_format: None,
            external_tools: Vec::new(),
            python_id: None,
        }
    }
}

impl Config {
    pub(crate) fn is_python(&self) -> bool {
        self.python_id.is_some()
    }

    pub(crate) fn refuse_foreign_format(&self) -> Result<(), String> {
        let refusal = |format| Err(format!("the test format {format} is not supported; only ShTest is"));
        self.foreign_format.as_ref().map_or(Ok(()), refusal)
    }

    pub(crate) fn prepend_path(&mut self, folders: &[PathBuf]) {
        let path = Arc::make_mut(&mut self.environment).entry("PATH".into()).or_default();
        for folder in folders.iter().rev() {
            *path = [folder.as_os_str(), path].join(":".as_ref());
        }
    }
}

impl Suite {
    /// A suite named after its folder.
    pub(crate) fn new(root: &Path, config: Config) -> Self {
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned();
        Self { name, source_root: root.to_owned(), exec_root: None, config: Arc::new(config) }
    }
}
