//! Turns a target's description into the tables of litdiff's instruction selector.
//!
//! A description includes `litdiff/Target.td`, which [`with_prelude`] supplies. Its patterns are typed and checked on
//! the way, so a faulty one stops the build.

mod expr;
mod infer;
mod machine;
mod model;
mod operations;
mod pattern;
mod result;
mod selector;
mod source;
mod types;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::{Error, Loader, Records};

type Result<T, E = Error> = std::result::Result<T, E>;

const PRELUDE: [(&str, &str); 5] = [
    ("litdiff/Target.td", include_str!("../../td/litdiff/Target.td")),
    ("litdiff/Types.td", include_str!("../../td/litdiff/Types.td")),
    ("litdiff/Operations.td", include_str!("../../td/litdiff/Operations.td")),
    ("litdiff/Control.td", include_str!("../../td/litdiff/Control.td")),
    ("litdiff/Common.td", include_str!("../../td/litdiff/Common.td")),
];

/// Lets descriptions include the files under `litdiff/`.
pub fn with_prelude(loader: Loader) -> Loader {
    PRELUDE.iter().fold(loader, |loader, &(name, text)| loader.memory_file(name, text))
}

/// The Rust source of a target's registers, instructions and selector.
pub fn target_tables(records: &Records) -> Result<String> {
    let model = model::Model::new(records)?;
    let patterns = pattern::Patterns::new(&model)?;
    machine::write(&model, &selector::write(&model, &patterns)?)
}

/// For a target's build script: writes [`target_tables`] of the file at `path` to `tables.rs` in `OUT_DIR`.
pub fn build_target(path: &str) -> Result<()> {
    let folder = Path::new(path).parent().unwrap_or(Path::new("."));
    println!("cargo::rerun-if-changed={}", folder.display());
    write_output("tables.rs", &target_tables(&with_prelude(Loader::new().include_dir(folder)).load(path)?)?)
}

/// For the engine's build script: writes the table of operations to `operations.rs` in `OUT_DIR`.
pub fn build_operations() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let (name, text) = PRELUDE[0];
    write_output("operations.rs", &operations::write(&with_prelude(Loader::new()).load_text(name, text)?)?)
}

fn write_output(name: &str, text: &str) -> Result<()> {
    let path = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(|| Error::new("OUT_DIR is not set"))?).join(name);
    std::fs::write(&path, text).map_err(|error| Error::new(format!("cannot write '{}': {error}", path.display())))
}

/// Gives equal texts one number.
#[derive(Default)]
struct Numbering<'a>(Vec<&'a str>);

impl<'a> Numbering<'a> {
    fn of(&mut self, text: &'a str) -> usize {
        self.0.iter().position(|&known| known == text).unwrap_or_else(|| {
            self.0.push(text);
            self.0.len() - 1
        })
    }
}

/// A slice, one item on each line.
fn rust_list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("&[\n{}]", items.into_iter().map(|item| format!("{item},\n")).collect::<String>())
}
