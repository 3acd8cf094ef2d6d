//! Hands a whole script to an outside shell, for configs that ask for one.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Log, Shell, Stop};
use crate::process::{self, Process, Sink, which};
use crate::script::RunLine;

/// How a script ended.
pub(crate) struct Finished {
    /// The index of the last RUN line that began.
    pub(crate) line: usize,
    pub(crate) result: Result<i32, Stop>,
    pub(crate) log: Log,
    pub(crate) reproduction: String,
}

/// `folder` is this test's own, for the script and for links to the in-process tools.
pub(crate) fn run_script(mut shell: Shell, program: &Path, lines: &[&RunLine], folder: &Path) -> Finished {
    let (script, progress) = (folder.join("script.sh"), folder.join("line"));
    let mut log = Log::default();
    let result = shell.prepare(lines, folder, &script, &progress).map_err(Stop::from_io).and_then(|()| {
        let name = program.to_string_lossy();
        let path = which(&name, &shell.cwd, &shell.environment)
            .ok_or_else(|| Stop::Error(format!("'{name}': shell not found")))?;
        let mut command = std::process::Command::new(path);
        command.arg(&script).current_dir(&shell.cwd).env_clear().envs(shell.environment.iter());
        command.env("LIT_CURRENT_TESTCASE", shell.test.name());
        let process = Process { command, stdin: None, stdout: Sink::Out, stderr: Sink::Err };
        let output = process::run(vec![process], &[], &shell.limits)?.pop().unwrap_or_default();
        log.stream(&name, "stdout", &output.stdout);
        log.stream(&name, "stderr", &output.stderr);
        Ok(output.exit_code)
    });
    let line = std::fs::read_to_string(progress).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(0);
    let command = format!("{} {}", quote_path(program), quote_path(&script));
    Finished {
        line: lines.len().saturating_sub(1).min(line),
        result,
        log,
        reproduction: shell.in_context(&command, false),
    }
}

fn quote_path(path: &Path) -> String {
    super::quote(&path.to_string_lossy()).into_owned()
}

impl Shell<'_> {
    fn prepare(&mut self, lines: &[&RunLine], folder: &Path, script: &Path, progress: &Path) -> io::Result<()> {
        let links = self.link_tools(folder)?;
        let mut config = (*self.test.config).clone();
        config.prepend_path(&[links]);
        self.environment = Arc::clone(&config.environment);

        let progress = quote_path(progress);
        let steps = lines
            .iter()
            .enumerate()
            .map(|(index, line)| format!("{{ echo {index} > {progress}; {}\n}}", read_files_in_shell(&line.text)));
        let options = if config.pipefail { "set -o pipefail\n" } else { "" };
        std::fs::write(script, format!("{options}{}\n", steps.collect::<Vec<_>>().join(" &&\n")))
    }

    fn link_tools(&self, folder: &Path) -> io::Result<PathBuf> {
        let links = folder.join("bin");
        std::fs::create_dir_all(&links)?;
        for (name, words) in
            self.tools.commands().iter().filter(|(name, _)| self.tools.provides(name, &self.test.config))
        {
            // A retry finds the links of the first attempt.
            if let Some(program) = words.first().filter(|_| !links.join(name).is_symlink()) {
                std::os::unix::fs::symlink(program, links.join(name))?;
            }
        }
        Ok(links)
    }
}

/// Turns `%{readfile:PATH}` into `$(cat PATH)`.
fn read_files_in_shell(line: &str) -> String {
    let mut parts = line.split("%{readfile:");
    let first = parts.next().unwrap_or("").to_owned();
    parts.fold(first, |out, part| format!("{out}$(cat {}", part.replacen('}', ")", 1)))
}
