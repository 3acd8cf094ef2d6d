//! Decides what becomes of one test.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use litdiff_ir::Module;
use litdiff_oracle::{Options, Verdict};
use litdiff_runner::Test;
use rayon::prelude::*;

use super::patterns::{self, Style};
use super::prefixes::{self, Body};
use super::text::{Checks, Text, directive};
use crate::assembly::{Assembly, Dialect};
use crate::run_lines::{self, Compilation, RunLines};
use crate::verify::{self, Job};
use crate::{Llc, files, ir};

pub(super) enum Plan {
    /// It has no checks that could be generated, for this reason.
    Leave(String),
    /// The new text, which may equal the old, and what the user should know.
    Write { old: Vec<u8>, new: Vec<u8>, notes: Vec<String> },
}

pub(super) enum Failure {
    Refused(String),
    Error(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Error(message)
    }
}

pub(super) struct Updater<'a> {
    pub(super) llc: &'a Llc,
    pub(super) replaces_free_form: bool,
}

/// A RUN line whose assembly goes into FileCheck.
struct Run<'a> {
    compilation: &'a Compilation,
    assembly: String,
}

struct Function<'a> {
    name: &'a str,
    lines: Range<usize>,
    /// What marks its start, and its patterns, for each run.
    headings: Vec<Option<String>>,
    bodies: Vec<Body>,
    /// The same with more wildcards, for runs that differ only in those.
    loose_bodies: Vec<Body>,
}

fn prefix_lists(run_lines: &RunLines) -> Vec<Vec<String>> {
    run_lines.checked().map(|(_, options)| options.active_prefixes().into_iter().map(String::from).collect()).collect()
}

impl Updater<'_> {
    pub(super) fn plan(&self, test: &Test) -> Result<Plan, Failure> {
        let (ref path, source) = files::read_test(test)?;
        let (run_lines, mut text) = (RunLines::read(test, &source)?, Text::new(&source));
        let prefixes = prefix_lists(&run_lines).concat();
        if prefixes.is_empty() {
            return Ok(Plan::Leave("no RUN line pipes llc's assembly straight into FileCheck".into()));
        }
        let module = &ir::read(path, &source)?;
        let runs = self.compile(path, &source, &run_lines)?;
        let has_checks = text
            .lines
            .iter()
            .filter_map(|line| directive(line))
            .any(|[prefix, ..]| prefixes.iter().any(|own| own == prefix));
        if has_checks && text.note().is_none() && !self.replaces_free_form {
            return keep_free_form(path, &source, module, &run_lines, &runs);
        }
        if let Some(shared) = run_lines.other_prefixes.iter().find(|other| prefixes.contains(other)) {
            return Err(Failure::Refused(format!(
                "the prefix {shared} also checks something that is not llc's assembly"
            )));
        }
        let style = match text.note().map_or(Ok(Style::DEFAULT), Style::parse) {
            Err(flag) if !self.replaces_free_form => {
                return Err(Failure::Refused(format!(
                    "its first line asks for {flag}, which is not supported; --replace drops that"
                )));
            }
            style => style.unwrap_or(Style::DEFAULT),
        };
        let functions = functions(module, &text, &runs, style);
        if functions.iter().flat_map(|function| &function.bodies).all(Option::is_none) {
            return Ok(Plan::Leave("its assembly has no function with a name".into()));
        }
        let mut notes = self.verify(path, &source, &runs)?;
        let absent = functions.iter().filter(|function| function.bodies.contains(&None));
        notes.extend(absent.map(|function| match function.name {
            "" => "not checked: a function that has a number and no name".into(),
            name => format!("not checked, as the assembly lacks it: @{name}"),
        }));
        notes.extend(split_prefixes(test, &mut text, &functions)?);

        let run_lines = RunLines::read(test, &text.bytes())?;
        // A label is plain text unless that would match too early.
        let attempt = |anchor| {
            let new = generate(&text, &run_lines, &functions, anchor, self.replaces_free_form).bytes();
            check_all(path, &new, &run_lines, &runs).map(|()| new)
        };
        let new = attempt("").or_else(|first| attempt("{{^}}").map_err(|_| first));
        let new = new.map_err(|error| Failure::Refused(format!("the new checks would fail:\n{error}")))?;
        Ok(Plan::Write { old: source, new, notes })
    }

    fn compile<'a>(&self, path: &str, source: &[u8], run_lines: &'a RunLines) -> Result<Vec<Run<'a>>, String> {
        let compile = |compilation: &'a Compilation| match self.llc.compile(&compilation.flags, source) {
            Ok(assembly) => Ok(Run { compilation, assembly }),
            Err(rejection) => Err(format!("{} fails: {}", compilation.title(path), rejection.headline())),
        };
        run_lines
            .checked()
            .map(|(compilation, _)| compilation)
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(compile)
            .collect()
    }

    /// Refuses wrong code, and names the functions that were not executed.
    fn verify(&self, path: &str, source: &[u8], runs: &[Run<'_>]) -> Result<Vec<String>, Failure> {
        let options = &Options::default();
        let execute = |Run { compilation, assembly }: &Run<'_>| {
            let job = Job { path, source, llc: self.llc, flags: &compilation.flags, options, assembly: Some(assembly) };
            job.run().map(|verified| (verify::mismatches(&job, &verified), verified.functions))
        };
        let (mut wrong, mut skipped) = (String::new(), BTreeMap::<String, BTreeSet<String>>::new());
        for (mismatches, functions) in runs.par_iter().map(execute).collect::<Result<Vec<_>, _>>()? {
            wrong += &mismatches;
            for (name, verdict) in functions {
                if let Verdict::Skipped(skip) = verdict {
                    skipped.entry(skip.to_string()).or_default().insert(format!("@{name}"));
                }
            }
        }
        if !wrong.is_empty() {
            return Err(Failure::Refused(format!("the code is wrong\n{}", wrong.trim_end())));
        }
        Ok(skipped
            .into_iter()
            .map(|(reason, names)| format!("not executed ({reason}): {}", Vec::from_iter(names).join(", ")))
            .collect())
    }
}

fn check_all(path: &str, source: &[u8], run_lines: &RunLines, runs: &[Run<'_>]) -> Result<(), String> {
    run_lines
        .checked()
        .zip(runs)
        .try_for_each(|((_, options), run)| run_lines::check(path, source, options, &run.assembly))
}

fn keep_free_form(
    path: &str,
    source: &[u8],
    module: &Module,
    run_lines: &RunLines,
    runs: &[Run<'_>],
) -> Result<Plan, Failure> {
    const HINT: &str = "--replace puts generated ones in their place";
    check_all(path, source, run_lines, runs)
        .map_err(|error| Failure::Refused(format!("its free-form checks fail; {HINT}\n{error}")))?;
    let patterns: Vec<_> =
        source.split(|&byte| byte == b'\n').filter_map(directive).map(|[.., pattern]| pattern).collect();
    let defined = ir::definitions(module).map(|(_, global, _)| &global.name);
    let unnamed: Vec<_> = defined
        .filter(|&name| !patterns.iter().any(|pattern| pattern.contains(name)))
        .map(|name| format!("@{name}"))
        .collect();
    let unnamed =
        if unnamed.is_empty() { String::new() } else { format!(", none of which names {}", unnamed.join(", ")) };
    Ok(Plan::Leave(format!("it has free-form checks{unnamed}; {HINT}")))
}

fn functions<'a>(module: &'a Module, text: &Text, runs: &[Run<'_>], style: Style) -> Vec<Function<'a>> {
    let lines: Vec<_> = text.lines.iter().map(Vec::as_slice).collect();
    let dialect = |run: &Run<'_>| Dialect::of(run.compilation.flags.target(module).arch());
    let assemblies: Vec<_> = runs.iter().map(|run| (Assembly::new(&run.assembly), dialect(run))).collect();
    let defined = ir::definitions(module);
    let bodies = |name, style: Style| {
        assemblies.iter().map(|(assembly, dialect)| style.body(assembly, name, *dialect)).collect()
    };
    let describe = |(_, global, function): (_, &'a litdiff_ir::Global, _)| Function {
        name: &global.name,
        lines: ir::lines_of(global, function, &lines),
        headings: assemblies.iter().map(|(assembly, _)| assembly.heading(&global.name)).collect(),
        bodies: bodies(&global.name, style),
        loose_bodies: bodies(&global.name, style.with_any_return()),
    };
    defined.map(describe).collect()
}

/// Adds prefixes to RUN lines until each function can be checked for each. Says what it added.
fn split_prefixes(test: &Test, text: &mut Text, functions: &[Function<'_>]) -> Result<Vec<String>, Failure> {
    let mut notes = Vec::new();
    loop {
        let run_lines = RunLines::read(test, &text.bytes())?;
        let (lists, compilations) =
            (prefix_lists(&run_lines), run_lines.checked().map(|(own, _)| own).collect::<Vec<_>>());
        let uncovered = functions
            .iter()
            .find_map(|function| Some((function.name, prefixes::cover(&lists, &function.loose_bodies).err()?)));
        let Some((function, group)) = uncovered else { return Ok(notes) };

        let base = &lists[group[0]][0];
        let flags = |is_in: bool| {
            (0..lists.len())
                .filter(|run| group.contains(run) == is_in && lists[*run].contains(base))
                .map(|run| &compilations[run].flags.words[..])
                .collect::<Vec<_>>()
        };
        let is_taken = |name: &str| {
            lists.iter().flatten().chain(&run_lines.other_prefixes).any(|known| known == name)
                || text.lines.iter().any(|line| directive(line).is_some_and(|[prefix, ..]| prefix == name))
        };
        let name = prefixes::new_name(base, &flags(true), &flags(false), is_taken);
        let lines: Vec<_> = group.iter().filter_map(|&run| compilations[run].line).collect();
        let edited = lines.iter().try_for_each(|line| prefixes::add_to_run_line(&mut text.lines, line - 1, &name));
        let new_lists = prefix_lists(&RunLines::read(test, &text.bytes())?);
        let numbers = lines.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        if edited.is_none() || !group.iter().all(|&run| new_lists.get(run).is_some_and(|list| list.contains(&name))) {
            return Err(Failure::Refused(format!(
                "the RUN line at {numbers} needs a prefix of its own for @{function}"
            )));
        }
        notes.push(format!("added the prefix {name} at line {numbers}, for @{function}"));
    }
}

fn generate(text: &Text, run_lines: &RunLines, functions: &[Function<'_>], anchor: &str, replaces_all: bool) -> Text {
    let (lists, mut used) = (prefix_lists(run_lines), BTreeSet::new());
    let checks_of = |function: &Function<'_>| {
        let block = |(prefix, run): (_, usize)| {
            used.insert(prefix);
            let label = format!("{anchor}{}", patterns::literal(function.headings[run].as_deref().unwrap_or_default()));
            let mut users = lists.iter().zip(&function.bodies).filter(|(list, _)| list.iter().any(|own| own == prefix));
            let is_exact = users.all(|(_, body)| *body == function.bodies[run]);
            let bodies = if is_exact { &function.bodies } else { &function.loose_bodies };
            patterns::directives(prefix, &label, bodies[run].as_deref().unwrap_or_default())
        };
        let blocks: Vec<_> = prefixes::cover(&lists, &function.loose_bodies).into_iter().flatten().map(block).collect();
        (function.lines.clone(), blocks.join(&";".to_owned()))
    };
    let functions = functions.iter().map(checks_of).collect();
    let needed = run_lines
        .checked()
        .zip(&lists)
        .filter(|((_, options), _)| !options.allow_unused_prefixes)
        .flat_map(|(_, list)| list);
    let unused: BTreeSet<_> = needed.map(String::as_str).filter(|prefix| !used.contains(prefix)).collect();
    text.with(&Checks { prefixes: &lists.concat(), functions, unused: unused.into_iter().collect(), replaces_all })
}
