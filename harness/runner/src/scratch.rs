//! The place for temporary files that do not go beside the tests.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use tempfile::TempDir;

/// A temporary folder, made when first needed, and kept if a failure's command refers to it.
#[derive(Default)]
pub(crate) struct Scratch {
    root: OnceLock<io::Result<TempDir>>,
    next: AtomicUsize,
    keep: AtomicBool,
}

impl Scratch {
    /// A path that no other test has. The folder is not made.
    pub(crate) fn new_folder(&self) -> io::Result<PathBuf> {
        let root = self.root.get_or_init(|| tempfile::Builder::new().prefix("litdiff-").tempdir());
        let root = root.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(root.path().join(self.next.fetch_add(1, Ordering::Relaxed).to_string()))
    }

    pub(crate) fn keep(&self) {
        self.keep.store(true, Ordering::Relaxed);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(Ok(root)) = self.root.get_mut() {
            root.disable_cleanup(*self.keep.get_mut());
        }
    }
}
