//! What can stop a run before or after its tests.

use std::io;
use std::path::{Path, PathBuf};

/// An error outside any one test's RUN lines. The command line exits with 2 for each.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A config file is invalid or asks for what the runner does not do.
    #[error("{}: {message}", path.display())]
    Config {
        /// The config file.
        path: PathBuf,
        /// What is wrong.
        message: String,
    },
    /// A test's RUN lines cannot be read.
    #[error("{}: {message}", path.display())]
    Script {
        /// The test.
        path: PathBuf,
        /// What is wrong.
        message: String,
    },
    /// A path holds no tests. Says which files count as tests there.
    #[error("no tests found in '{}' (test files there end in {})", .0.display(), .1)]
    NoTests(PathBuf, String),
    /// The flags ask for something impossible.
    #[error("{0}")]
    Usage(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn config(path: &Path, message: impl ToString) -> Self {
        Self::Config { path: path.to_owned(), message: message.to_string() }
    }
}
