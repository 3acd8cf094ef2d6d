//! Turns the paths on the command line into tests.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use crate::config::{Config, Python, Suite, TOML_FILE_NAME, load_toml};
use crate::{Error, Test, files};

const IGNORED_FOLDERS: [&str; 3] = ["Output", ".git", ".svn"];

/// The flags that bear on configs.
#[derive(Clone, Default)]
pub(crate) struct Discovery {
    pub(crate) params: BTreeMap<String, String>,
    pub(crate) config_prefix: Option<String>,
    pub(crate) path: Vec<PathBuf>,
    pub(crate) quiet: bool,
    pub(crate) debug: bool,
}

pub(crate) struct Discovered {
    pub(crate) tests: Vec<Test>,
    pub(crate) warnings: Vec<Error>,
    /// Kept through the run, because a config may have made files that go when Python does.
    _python: Option<Python>,
}

impl Discovery {
    pub(crate) fn run(&self, paths: &[impl AsRef<Path>]) -> Result<Discovered, Error> {
        let mut finder = Finder {
            discovery: self,
            python: None,
            suites: FxHashMap::default(),
            locals: FxHashMap::default(),
            unconfigured: None,
            tests: Vec::new(),
            warnings: Vec::new(),
        };
        let paths: Vec<_> = paths.iter().map(|path| normalize(path.as_ref())).collect::<Result<_, _>>()?;
        for path in &paths {
            finder.add(path, &paths)?;
        }
        let Finder { mut tests, mut warnings, python, .. } = finder;
        if tests.is_empty() {
            return Err(warnings.pop().unwrap_or_else(|| Error::Usage("no test paths were given".to_owned())));
        }
        tests.sort_by(|a, b| (&a.suite.name, &a.relative, &a.path).cmp(&(&b.suite.name, &b.relative, &b.path)));
        // Two runs of one test would share its temporary files.
        tests.dedup_by(|a, b| Arc::ptr_eq(&a.suite, &b.suite) && a.path == b.path);
        Ok(Discovered { tests, warnings, _python: python })
    }
}

/// Makes a path absolute and drops its `..`, without resolving links.
pub(crate) fn normalize(path: &Path) -> Result<PathBuf, Error> {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).map_err(Error::io(path))?.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            component => normal.push(component),
        }
    }
    Ok(normal)
}

struct Finder<'a> {
    discovery: &'a Discovery,
    python: Option<Python>,
    /// For each folder looked at, the suite whose config lies there.
    suites: FxHashMap<PathBuf, Option<Arc<Suite>>>,
    /// By the config that it refines and its folder.
    locals: FxHashMap<(usize, PathBuf), Arc<Config>>,
    /// The one suite of all tests that have no config.
    unconfigured: Option<Arc<Suite>>,
    tests: Vec<Test>,
    warnings: Vec<Error>,
}

impl Finder<'_> {
    fn add(&mut self, path: &Path, all: &[PathBuf]) -> Result<(), Error> {
        let (suite, relative) = self.suite_of(path, all)?;
        let source: PathBuf = suite.source_root.join(relative).components().collect();
        let mut config = suite.config.clone();
        let mut folder = suite.source_root.clone();
        for component in relative.components() {
            config = self.local_config(&config, &folder)?;
            folder.push(component);
        }
        self.local_config(&config, &source)?.refuse_foreign_format().map_err(|refusal| Error::config(path, refusal))?;
        let before = self.tests.len();
        let problem = match source.metadata() {
            Err(error) => Error::io(path)(error),
            Ok(metadata) if !metadata.is_dir() => {
                self.add_test(&suite, &config, source);
                return Ok(());
            }
            Ok(_) => {
                self.walk(&suite, &config, &source)?;
                Error::NoTests(path.to_owned(), self.local_config(&config, &source)?.suffixes.join(" or "))
            }
        };
        if self.tests.len() == before {
            if !config.is_python() {
                return Err(problem);
            }
            // lit goes on with its other inputs.
            self.warnings.push(problem);
        }
        Ok(())
    }

    fn suite_of<'p>(&mut self, path: &'p Path, all: &[PathBuf]) -> Result<(Arc<Suite>, &'p Path), Error> {
        for folder in path.ancestors() {
            if let Some(suite) = self.suite_at(folder)? {
                return Ok((suite, path.strip_prefix(folder).unwrap_or(path)));
            }
        }
        let suite = self.unconfigured.get_or_insert_with(|| {
            let holds_all = |folder: &&Path| folder.is_dir() && all.iter().all(|path| path.starts_with(folder));
            let mut config = Config::default();
            config.prepend_path(&self.discovery.path);
            Arc::new(Suite::new(path.ancestors().find(holds_all).unwrap_or(path), config))
        });
        Ok((suite.clone(), path.strip_prefix(&suite.source_root).unwrap_or(path)))
    }

    fn python_file(&self, folder: &Path, kind: &str) -> Option<PathBuf> {
        let prefix = self.discovery.config_prefix.as_deref().unwrap_or("lit");
        [".py", ""].into_iter().map(|end| folder.join(format!("{prefix}.{kind}{end}"))).find(|file| file.is_file())
    }

    fn python(&mut self, file: &Path) -> Result<&mut Python, Error> {
        let python = self.python.take().map_or_else(|| Python::start(self.discovery), Ok);
        let failed = |error| Error::config(file, format!("this config needs python3, which did not start: {error}"));
        Ok(self.python.insert(python.map_err(failed)?))
    }

    fn suite_at(&mut self, folder: &Path) -> Result<Option<Arc<Suite>>, Error> {
        if let Some(known) = self.suites.get(folder) {
            return Ok(known.clone());
        }
        let suite = if folder.join(TOML_FILE_NAME).is_file() {
            Some(Arc::new(load_toml(folder, &self.discovery.path)?))
        } else if let Some(file) = self.python_file(folder, "site.cfg").or_else(|| self.python_file(folder, "cfg")) {
            Some(Arc::new(self.python(&file)?.suite(&file, folder)?))
        } else {
            None
        };
        self.suites.insert(folder.to_owned(), suite.clone());
        Ok(suite)
    }

    fn local_config(&mut self, parent: &Arc<Config>, folder: &Path) -> Result<Arc<Config>, Error> {
        let Some(id) = parent.python_id else { return Ok(parent.clone()) };
        let key = (id, folder.to_owned());
        if let Some(known) = self.locals.get(&key) {
            return Ok(known.clone());
        }
        let config = match self.python_file(folder, "local.cfg") {
            Some(file) => Arc::new(self.python(&file)?.local(&file, parent)?),
            None => parent.clone(),
        };
        self.locals.insert(key, config.clone());
        Ok(config)
    }

    /// The suite that starts at `folder`, or at its twin in the build tree.
    fn nested_suite(&mut self, outer: &Arc<Suite>, folder: &Path) -> Result<Option<Arc<Suite>>, Error> {
        let twin = outer.exec_root.as_ref().zip(folder.strip_prefix(&outer.source_root).ok());
        match twin.map(|(root, relative)| self.suite_at(&root.join(relative))).transpose()?.flatten() {
            None => self.suite_at(folder),
            found => Ok(found),
        }
    }

    fn walk(&mut self, suite: &Arc<Suite>, parent: &Arc<Config>, root: &Path) -> Result<(), Error> {
        let Some(config) = self.enter(suite, parent, root)? else { return Ok(()) };
        // The config of each folder on the way to the current entry.
        let mut configs = vec![config];
        let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.unreadable(error)?;
                    continue;
                }
            };
            configs.truncate(entry.depth());
            let config = &configs[entry.depth() - 1];
            let name = entry.file_name().to_string_lossy();
            let excluded = config.standalone || config.excludes.iter().any(|excluded| *excluded == name);
            if !entry.file_type().is_dir() {
                if !excluded && !name.starts_with('.') && config.suffixes.iter().any(|suffix| name.ends_with(suffix)) {
                    match entry.file_type().is_file() {
                        true => self.add_test(suite, config, entry.into_path()),
                        false => self.warnings.push(Error::io(entry.path())(files::not_regular())),
                    }
                }
            } else if excluded || IGNORED_FOLDERS.contains(&&*name) {
                entries.skip_current_dir();
            } else if let Some(nested) = self.nested_suite(suite, entry.path())? {
                entries.skip_current_dir();
                // A build folder inside the sources leads back to a suite that covers this walk.
                if !root.starts_with(&nested.source_root) && !Arc::ptr_eq(&nested, suite) {
                    self.walk(&nested, &nested.config, &nested.source_root)?;
                }
            } else if let Some(config) = self.enter(suite, config, entry.path())? {
                configs.push(config);
            } else {
                entries.skip_current_dir();
            }
        }
        Ok(())
    }

    /// The config for searching a folder. One in a foreign format becomes a single test that says so, and fails.
    fn enter(&mut self, suite: &Arc<Suite>, parent: &Arc<Config>, folder: &Path) -> Result<Option<Arc<Config>>, Error> {
        let config = self.local_config(parent, folder)?;
        if config.foreign_format.is_none() {
            return Ok(Some(config));
        }
        self.add_test(suite, &config, folder.to_owned());
        Ok(None)
    }

    /// A loop or a dangling link hides no test. An unreadable folder may.
    fn unreadable(&mut self, error: walkdir::Error) -> Result<(), Error> {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        let harmless = error.loop_ancestor().is_some() || path.is_symlink() && !path.exists();
        let error =
            Error::io(&path)(error.into_io_error().unwrap_or_else(|| std::io::Error::other("this link forms a loop")));
        if !harmless {
            return Err(error);
        }
        self.warnings.push(error);
        Ok(())
    }

    fn add_test(&mut self, suite: &Arc<Suite>, config: &Arc<Config>, path: PathBuf) {
        let relative = path.strip_prefix(&suite.source_root).unwrap_or(&path).to_string_lossy().into_owned();
        self.tests.push(Test { suite: suite.clone(), config: config.clone(), relative, path });
    }
}
