//! How a test's RUN lines compile it, and how they check the result.

use std::path::Path;

use check_prefixes::{CheckFile, Command, Options};
use litdiff_runner::{Invocation, Runner, Test, Tools};

use crate::flags::LlcFlags;

const HINT: &str = "llc's flags can be given after '--'";

/// An llc command that compiles the test itself and is meant to succeed.
#[derive(Clone)]
pub(crate) struct Compilation {
    /// Where its RUN line starts, unless the command line gave it.
    pub(crate) line: Option<usize>,
    pub(crate) flags: LlcFlags,
    /// Those of the FileCheck that reads the assembly straight from llc, if one does.
    pub(crate) checks: Option<Options>,
}

#[derive(Default)]
pub(crate) struct RunLines {
    pub(crate) compilations: Vec<Compilation>,
    /// The prefixes of every other FileCheck.
    pub(crate) other_prefixes: Vec<String>,
}

impl RunLines {
    pub(crate) fn read(test: &Test, source: &[u8]) -> Result<RunLines, String> {
        let is_test = |path: &Option<String>| path.as_ref().is_some_and(|path| Path::new(path) == test.path());
        let (mut found, mut follows_llc) = (RunLines::default(), false);
        for Invocation { line, program, args, stdin, negated, piped, .. } in
            test.invocations(source).map_err(|error| error.to_string())?
        {
            let reads_assembly = std::mem::take(&mut follows_llc) && piped && !negated;
            if crate::is_called(&program, "llc") {
                let flags = LlcFlags::parse(&args);
                if !negated && is_test(&flags.input.clone().filter(|input| input != "-").or(stdin)) {
                    follows_llc = flags.prints_assembly();
                    found.compilations.push(Compilation { line: Some(line), flags, checks: None });
                }
            } else if program.rsplit('/').next().is_some_and(|name| name.contains("FileCheck")) {
                let command =
                    Command::parse(&args, None).map_err(|error| format!("line {line}: FileCheck: {error}"))?;
                match found.compilations.last_mut() {
                    Some(llc) if reads_assembly && is_test(&command.check_file) && command.input_file.is_none() => {
                        llc.checks = Some(command.options);
                    }
                    _ => found.other_prefixes.extend(command.options.active_prefixes().into_iter().map(String::from)),
                }
            }
        }
        Ok(found)
    }

    /// Those that go into FileCheck.
    pub(crate) fn checked(&self) -> impl Iterator<Item = (&Compilation, &Options)> {
        self.compilations.iter().filter_map(|compilation| Some((compilation, compilation.checks.as_ref()?)))
    }
}

impl Compilation {
    /// Such as `a.ll:3: llc -mtriple=aarch64`.
    pub(crate) fn title(&self, path: &str) -> String {
        format!(
            "{path}{}: llc {}",
            self.line.map_or(String::new(), |line| format!(":{line}")),
            self.flags.words.join(" ")
        )
    }
}

/// The first error of the checks in `source` on this assembly.
pub(crate) fn check(path: &str, source: &[u8], options: &Options, assembly: &str) -> Result<(), String> {
    let file = CheckFile::parse(path, source, options).map_err(|error| error.to_string())?;
    file.check("the assembly", assembly.as_bytes()).errors().first().map_or(Ok(()), |error| Err(error.to_string()))
}

pub(crate) fn discover(paths: &[impl AsRef<Path>]) -> Result<Vec<Test>, String> {
    Runner::new(Tools::standard()).discover(paths).map_err(|error| error.to_string())
}

/// The different ways to compile a test: the one that `given` has, or else those of its RUN lines.
pub(crate) fn distinct(test: &Test, source: &[u8], given: Option<&[String]>) -> Result<Vec<Compilation>, String> {
    let mut found: Vec<Compilation> = Vec::new();
    let all = match given {
        Some(flags) => vec![from_flags(flags)],
        None => RunLines::read(test, source).map_err(|error| format!("{error}; {HINT}"))?.compilations,
    };
    for compilation in all {
        if found.iter().all(|known| known.flags.words != compilation.flags.words) {
            found.push(compilation);
        }
    }
    Ok(found)
}

/// The same for a file that the user names, which must have one.
pub(crate) fn of_file(path: &Path, source: &[u8], given: Option<&[String]>) -> Result<Vec<Compilation>, String> {
    if let Some(flags) = given {
        return Ok(vec![from_flags(flags)]);
    }
    let found = discover(&[path])?.first().map(|test| distinct(test, source, None)).transpose()?;
    let found = found.filter(|found| !found.is_empty());
    found.ok_or_else(|| format!("no RUN line of '{}' gives the file to llc; {HINT}", path.display()))
}

fn from_flags(flags: &[String]) -> Compilation {
    Compilation { line: None, flags: LlcFlags::parse(flags), checks: None }
}
