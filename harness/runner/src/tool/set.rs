//! Which programs run in-process, and what surrounds their calls.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Call, Output, Tool, Unsupported, standard};
use crate::config::Config;
use crate::process::which;
use crate::shell::base_name;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precedence {
    /// Any program of this name, in any folder.
    Always,
    /// The same, unless the user asks for the external one.
    Standard,
    /// Only the bare name, and only if the config does not provide the program.
    Fallback,
}

type Auditor = dyn Fn(&Call, Option<&Path>) -> Result<(), String> + Send + Sync;

/// The in-process tools, by the name that RUN lines call them.
#[derive(Clone)]
pub struct Tools {
    tools: BTreeMap<String, (Arc<dyn Tool>, Precedence)>,
    commands: BTreeMap<String, Vec<String>>,
    auditors: BTreeMap<String, Arc<Auditor>>,
    /// Whether `--external-tools` was given.
    pub(crate) prefer_external: bool,
}

impl Tools {
    /// `FileCheck`, `count` and `split-file`. The shell itself provides `not`.
    pub fn standard() -> Self {
        let mut tools = Self {
            tools: BTreeMap::new(),
            commands: BTreeMap::new(),
            auditors: BTreeMap::new(),
            prefer_external: false,
        };
        tools.insert("FileCheck", standard::file_check, Precedence::Standard);
        tools.insert("count", standard::count, Precedence::Standard);
        tools.insert("split-file", standard::split_file, Precedence::Standard);
        tools
    }

    /// Runs `tool` for every program called `name`, even one that a config spells as a full path.
    pub fn add(&mut self, name: &str, tool: impl Tool) {
        self.insert(name, tool, Precedence::Always);
    }

    /// Runs `tool` for the bare `name`, unless a Python config's `PATH` has such a program or a TOML config lists it
    /// under `external-tools`.
    pub fn add_fallback(&mut self, name: &str, tool: impl Tool) {
        self.insert(name, tool, Precedence::Fallback);
    }

    /// The tool called `name`, so that another can wrap it.
    pub fn get(&self, name: &str) -> Option<Arc<dyn Tool>> {
        self.tools.get(name).map(|(tool, _)| tool.clone())
    }

    /// Sends each in-process call of the tool `name` through `wrapper`, which is given that tool.
    pub fn wrap(
        &mut self,
        name: &str,
        wrapper: impl Fn(&dyn Tool, &Call) -> Result<Output, Unsupported> + Send + Sync + 'static,
    ) {
        if let Some((tool, _)) = self.tools.get_mut(name) {
            let inner = tool.clone();
            *tool = Arc::new(move |call: &Call| wrapper(&*inner, call));
        }
    }

    /// Calls `auditor` after each successful run of a program called `name`, with the program's path unless it ran
    /// in-process. An error fails the command, with that message.
    pub fn audit(
        &mut self,
        name: &str,
        auditor: impl Fn(&Call, Option<&Path>) -> Result<(), String> + Send + Sync + 'static,
    ) {
        self.auditors.insert(name.to_owned(), Arc::new(auditor));
    }

    /// What runs `program` in-process under this config, if anything does.
    pub(crate) fn resolve(&self, program: &str, config: &Config) -> Option<Arc<dyn Tool>> {
        let tool = self.get(base_name(program)).filter(|_| self.provides(program, config));
        let Some(auditor) = self.auditors.get(base_name(program)).cloned() else { return tool };
        Some(Arc::new(move |call: &Call| {
            let (mut output, outside) = match &tool {
                Some(tool) => (tool.run(call)?, None),
                None => (call.spawn(&call.program), which(&call.program, &call.cwd, &call.environment)),
            };
            if output.exit_code == 0
                && let Err(message) = auditor(call, outside.as_deref())
            {
                output.stderr.extend(message.bytes());
                output.exit_code = 1;
            }
            Ok(output)
        }))
    }

    /// Says how to run the tool `name` outside this process, for the commands that reproduce a failure.
    ///
    /// An external shell reaches the tool through a link called `name` to the first word, an absolute path.
    pub fn set_command(&mut self, name: &str, words: &[&str]) {
        self.commands.insert(name.to_owned(), words.iter().map(|&word| word.to_owned()).collect());
    }

    fn insert(&mut self, name: &str, tool: impl Tool, precedence: Precedence) {
        self.tools.insert(name.to_owned(), (Arc::new(tool), precedence));
    }

    pub(crate) fn commands(&self) -> &BTreeMap<String, Vec<String>> {
        &self.commands
    }

    /// Whether `program` runs in-process under this config.
    pub(crate) fn provides(&self, program: &str, config: &Config) -> bool {
        let name = base_name(program);
        let external = || self.prefer_external || config.external_tools.iter().any(|tool| tool == name);
        let configured = || config.is_python() && which(name, Path::new("."), &config.environment).is_some();
        match self.tools.get(name) {
            Some((_, Precedence::Always)) => true,
            Some((_, Precedence::Standard)) => !external(),
            Some((_, Precedence::Fallback)) => name == program && !external() && !configured(),
            None => name == "not" && !external(),
        }
    }
}
