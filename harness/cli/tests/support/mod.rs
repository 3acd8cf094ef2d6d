//! What the test targets share: a folder to run the program in, and the search for outside tools.
#![allow(dead_code, reason = "each test target uses a part")]

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

pub(crate) const LITDIFF: &str = env!("CARGO_BIN_EXE_litdiff");

/// A folder `suite` of tests, with a cache and a temporary folder of its own.
pub(crate) struct Suite(pub(crate) tempfile::TempDir);

pub(crate) struct Done {
    pub(crate) code: i32,
    /// Standard output, then standard error.
    pub(crate) text: String,
}

impl Suite {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let suite = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(suite.path("")).unwrap();
        files.iter().for_each(|(name, text)| suite.write(name, text));
        suite
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("suite").join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).current_dir(self.path("")).env_remove("GITHUB_ACTIONS").env_remove("GITHUB_WORKSPACE");
        command.env("XDG_CACHE_HOME", self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    pub(crate) fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Done {
        let output = self.command(program, args).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Done { code: output.status.code().unwrap(), text }
    }

    pub(crate) fn litdiff(&self, args: &str) -> Done {
        self.run(LITDIFF, &args.split(' ').collect::<Vec<_>>())
    }

    /// A shell writes the script: a file that this process has had open for writing may be busy when it is run.
    pub(crate) fn script(&self, name: &str, body: &str) {
        self.run("sh", &["-c", r#"printf '%s\n' '#!/bin/sh' "$1" > "$0" && chmod +x "$0""#, name, body]).expect(0, &[]);
    }

    /// A compiler `./NAME` whose output is that of `llc`, put through a `sed` script.
    pub(crate) fn damaged(&self, name: &str, llc: &str, damage: &str) {
        self.write(&format!("{name}.sed"), damage);
        self.script(name, &format!(r#"code=$({llc} "$@") && printf '%s\n' "$code" | sed -f "$0.sed""#));
    }

    pub(crate) fn test(&self, flags: &[&str]) -> Done {
        self.run(LITDIFF, &[&["test"], flags].concat())
    }
}

impl Done {
    #[track_caller]
    pub(crate) fn expect(self, code: i32, texts: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        texts.iter().for_each(|text| assert!(self.text.contains(text), "no {text:?} in:\n{}", self.text));
        self
    }

    /// The tests that ran, in order.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.text.lines().filter_map(|line| Some(line.split_once(": suite :: ")?.1.split_once(" (")?.0)).collect()
    }
}

/// Ignores the test, and says why, if one of these programs or files is missing, unless `LITDIFF_REQUIRE_TOOLS` is 1.
pub(crate) fn needing(needs: &[&str], trial: Trial) -> Trial {
    let search = std::env::var_os("PATH").unwrap_or_default();
    let is_missing = |need: &&&str| !std::env::split_paths(&search).any(|folder| folder.join(need).exists());
    let are_required = std::env::var_os("LITDIFF_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    match needs.iter().find(is_missing).filter(|_| !are_required) {
        Some(need) => trial.with_ignored_flag(true).with_kind(format!("needs {need}")),
        None => trial,
    }
}
