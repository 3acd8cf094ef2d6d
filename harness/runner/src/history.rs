//! Each test's last time, negative if it failed, in the format of lit's `.lit_test_times.txt`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Suite;
use crate::status::Outcome;
use crate::{Error, Test, files};

const FILE_NAME: &str = ".lit_test_times.txt";

type Times = BTreeMap<String, f64>;

pub(crate) struct History {
    suites: Vec<(Arc<Suite>, Times)>,
}

/// In the build folder if there is one, and otherwise in the user's cache: never beside the tests.
fn file(suite: &Suite) -> Option<PathBuf> {
    if let Some(root) = &suite.exec_root {
        return Some(root.join(FILE_NAME));
    }
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(&suite.source_root);
    Some(cache.join(format!("litdiff/times-{key:016x}.txt")))
}

fn read(suite: &Suite) -> Times {
    let mut files = file(suite).into_iter().chain([suite.source_root.join(FILE_NAME)]);
    let text = files.find_map(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    let entries = text.lines().filter_map(|line| line.split_once(' '));
    entries.filter_map(|(time, name)| Some((name.to_owned(), time.parse().ok()?))).collect()
}

impl History {
    pub(crate) fn load(tests: &[Test]) -> Self {
        let mut history = Self { suites: Vec::new() };
        for test in tests {
            if history.position(test).is_none() {
                history.suites.push((test.suite.clone(), read(&test.suite)));
            }
        }
        history
    }

    fn position(&self, test: &Test) -> Option<usize> {
        self.suites.iter().position(|(suite, _)| Arc::ptr_eq(suite, &test.suite))
    }

    pub(crate) fn time(&self, test: &Test) -> Option<f64> {
        self.suites[self.position(test)?].1.get(&test.relative).copied()
    }

    pub(crate) fn save(mut self, tests: &[Test], outcomes: &[Outcome]) -> Result<(), Error> {
        for (test, outcome) in tests.iter().zip(outcomes).filter(|(_, outcome)| outcome.status.was_run()) {
            let time = outcome.elapsed.as_secs_f64().max(1e-6) * if outcome.status.is_failure() { -1.0 } else { 1.0 };
            if let Some(index) = self.position(test) {
                self.suites[index].1.insert(test.relative.clone(), time);
            }
        }
        for (suite, times) in &self.suites {
            let Some(path) = file(suite) else { continue };
            let text: String = times.iter().map(|(name, time)| format!("{time:.6} {name}\n")).collect();
            // Replaced in one step, since shards may finish together.
            let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| files::replace(&path, |file| file.write_all(text.as_bytes())))
                .map_err(Error::io(&path))?;
        }
        Ok(())
    }
}
