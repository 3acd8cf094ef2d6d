//! Finds files and evaluates them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Result, fail};
use crate::source::Sources;
use crate::store::Store;
use crate::{Error, Records, lex, limits, parse};

/// The options for reading a description: where to find includes, and which macros are defined.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    include_dirs: Vec<PathBuf>,
    pub(crate) macros: Vec<String>,
    memory_files: Vec<(String, String)>,
}

impl Loader {
    /// No include directories, macros or files in memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a directory to search. An `include` tries files in memory, the working directory, and then these in order.
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(dir.into());
        self
    }

    /// Defines a macro for `#ifdef`.
    pub fn define(mut self, name: impl Into<String>) -> Self {
        self.macros.push(name.into());
        self
    }

    /// Makes `include "name"` read `text`.
    pub fn memory_file(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.memory_files.push((name.into(), text.into()));
        self
    }

    /// Evaluates the file at `path`.
    pub fn load(&self, path: impl AsRef<Path>) -> std::result::Result<Records, Error> {
        let path = path.as_ref();
        self.evaluate(|sources| read(sources, path))
    }

    /// Evaluates `text`. Errors call it `name`.
    pub fn load_text(&self, name: &str, text: impl AsRef<[u8]>) -> std::result::Result<Records, Error> {
        let text = text.as_ref();
        self.evaluate(|sources| decode(sources, name, text))
    }

    /// Descriptions may recurse deeply, so this has its own thread with a stack of known size.
    fn evaluate(&self, open: impl FnOnce(&mut Sources) -> Result<u32> + Send) -> std::result::Result<Records, Error> {
        let run = || {
            let (mut sources, mut store) = (Sources::default(), Store::default());
            let result = open(&mut sources)
                .and_then(|file| lex::tokenize(self, file, &mut sources, &mut store.symbols))
                .and_then(|tokens| parse::parse(&tokens, &mut store));
            match result {
                Ok(()) => Ok(Records { store, sources }),
                Err(failure) => Err(failure.into_error(&sources)),
            }
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, run);
            let thread = thread.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    pub(crate) fn open_include(&self, name: &str, sources: &mut Sources) -> Result<u32> {
        if let Some((_, text)) = self.memory_files.iter().find(|(known, _)| known == name) {
            return Ok(sources.add(name, text));
        }
        let mut candidates =
            [PathBuf::from(name)].into_iter().chain(self.include_dirs.iter().map(|dir| dir.join(name)));
        match candidates.find(|path| path.is_file()) {
            Some(path) => read(sources, &path),
            None => fail(format!("cannot find '{name}' in the working directory or an include directory")),
        }
    }
}

fn read(sources: &mut Sources, path: &Path) -> Result<u32> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .or_else(|error| fail(format!("cannot read '{}': {error}", path.display())))?;
    if !sources.paths.iter().any(|known| known == path) {
        sources.paths.push(path.to_owned());
    }
    decode(sources, &path.to_string_lossy(), &bytes)
}

fn decode(sources: &mut Sources, name: &str, bytes: &[u8]) -> Result<u32> {
    match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => fail(format!("'{name}' is in UTF-16; save it as UTF-8")),
        _ if bytes.len() > limits::FILE_BYTES => fail(format!("'{name}' is larger than the limit of 256 MiB")),
        _ => Ok(sources.add(name, &String::from_utf8_lossy(bytes))),
    }
}
