//! `litdiff.toml`, the config that needs no Python.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{Config, Suite};
use crate::Error;
use crate::process::which;
use crate::script::Substitution;

pub(crate) const FILE_NAME: &str = "litdiff.toml";
/// A table has no order, so values are expanded until they stop changing.
const RECURSION_LIMIT: u32 = 16;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    name: Option<String>,
    suffixes: Option<Vec<String>>,
    excludes: Option<Vec<String>>,
    features: Vec<String>,
    program_features: Vec<String>,
    path: Vec<PathBuf>,
    external_tools: Vec<String>,
    exec_root: Option<PathBuf>,
    shell: Option<PathBuf>,
    pipefail: Option<bool>,
    timeout: u64,
    retries: u32,
    preamble: Vec<String>,
    environment: BTreeMap<String, String>,
    substitutions: BTreeMap<String, String>,
}

pub(crate) fn load(root: &Path, extra_path: &[PathBuf]) -> Result<Suite, Error> {
    let path = root.join(FILE_NAME);
    let text = crate::files::read_text(&path).map_err(Error::io(&path))?;
    let file: File = toml::from_str(&text).map_err(|error| Error::config(&path, error))?;
    if file.substitutions.contains_key("") {
        return Err(Error::config(&path, "a substitution has an empty name"));
    }
    let default = Config::default();
    let mut config = Config {
        suffixes: file.suffixes.unwrap_or(default.suffixes),
        excludes: file.excludes.unwrap_or(default.excludes),
        // In reverse, so that `%cc1` goes before `%cc`.
        substitutions: file.substitutions.iter().rev().map(|(name, value)| Substitution::text(name, value)).collect(),
        recursion_limit: Some(RECURSION_LIMIT),
        preamble: file.preamble,
        external_shell: file.shell,
        pipefail: file.pipefail.unwrap_or(true),
        retries: file.retries,
        timeout: (file.timeout > 0).then(|| Duration::from_secs(file.timeout)),
        external_tools: file.external_tools,
        ..default
    };
    Arc::make_mut(&mut config.environment).extend(file.environment.into_iter().map(|(k, v)| (k.into(), v.into())));
    config.prepend_path(&file.path.iter().map(|folder| root.join(folder)).collect::<Vec<_>>());
    config.prepend_path(extra_path);
    let found = file.program_features.into_iter().filter(|name| which(name, root, &config.environment).is_some());
    config.features.extend(file.features.into_iter().chain(found));

    let suite = Suite::new(root, config);
    Ok(Suite { name: file.name.unwrap_or(suite.name), exec_root: file.exec_root.map(|dir| root.join(dir)), ..suite })
}
