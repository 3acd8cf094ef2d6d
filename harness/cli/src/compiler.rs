//! Compiles with the engine or with an outside llc, and outlives its crashes.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use litdiff_runner::{Call, Output};

use crate::flags::LlcFlags;

/// A compiler that takes longer counts as crashed.
const PATIENCE: Duration = Duration::from_secs(120);

/// The value of `--llc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Llc {
    /// The engine.
    Builtin,
    /// An outside program, by its absolute path.
    Program(PathBuf),
}

impl FromStr for Llc {
    type Err = String;

    /// A name without a slash is looked up on `PATH`.
    fn from_str(text: &str) -> Result<Self, String> {
        if text == "builtin" {
            return Ok(Self::Builtin);
        }
        let search = if text.contains('/') { ".".into() } else { std::env::var_os("PATH").unwrap_or_default() };
        let found = std::env::split_paths(&search).map(|folder| folder.join(text)).find(|path| path.is_file());
        let path = found.ok_or("there is no such program")?;
        std::path::absolute(path).map(Self::Program).map_err(|error| error.to_string())
    }
}

/// Why there is no assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rejection {
    /// It died, hung or failed a check of its own. Otherwise it ended with an orderly error.
    pub(crate) is_crash: bool,
    /// All that it said.
    pub(crate) message: String,
}

impl Rejection {
    /// The line that names the cause.
    pub(crate) fn headline(&self) -> &str {
        let is_telling =
            |line: &&str| ["error", "ERROR", "Assertion", "UNREACHABLE"].iter().any(|word| line.contains(word));
        self.message.lines().find(is_telling).or(self.message.lines().next()).unwrap_or("it said nothing")
    }
}

impl Llc {
    pub(crate) fn compile(&self, flags: &LlcFlags, source: &[u8]) -> Result<String, Rejection> {
        let call = Call::new("llc", flags.words.clone(), litdiff_runner::files::without_bom(source).to_vec())
            .with_timeout(PATIENCE);
        let output = match self {
            Llc::Builtin => {
                call.run(|call: &Call| Ok(crate::llc::compile(call, None).0)).unwrap_or_else(Output::failure)
            }
            Llc::Program(path) => call.spawn(&path.to_string_lossy()),
        };
        if output.exit_code == 0 {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let message = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
        let is_crash =
            output.exit_code != 1 || ["LLVM ERROR", "internal fault"].iter().any(|sign| message.contains(sign));
        Err(Rejection { is_crash, message })
    }

    /// The major version of an outside llc that states one.
    pub(crate) fn llvm_version(&self) -> Option<u32> {
        let Llc::Program(path) = self else { return None };
        let call = Call::new("llc", vec!["--version".into()], Vec::new()).with_timeout(PATIENCE);
        let said = String::from_utf8(call.spawn(&path.to_string_lossy()).stdout).ok()?;
        said.split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
    }

    /// The flags with which this compiler reads the IR that litdiff writes.
    pub(crate) fn for_current_ir(&self, mut flags: LlcFlags) -> LlcFlags {
        let is_given = flags.words.iter().any(|word| word.contains("opaque-pointers"));
        flags.words.extend((!is_given && self.llvm_version() == Some(14)).then(|| "-opaque-pointers".into()));
        flags
    }
}

/// As `--llc` takes it.
impl fmt::Display for Llc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Llc::Builtin => f.write_str("builtin"),
            Llc::Program(path) => path.display().fmt(f),
        }
    }
}
