//! Compiles a test twice, and pairs the functions.

use std::collections::HashSet;

use litdiff_ir::{Function, Global, Module};
use litdiff_oracle::{Options, Verdict};
use litdiff_runner::Test;
use rayon::prelude::*;

use super::{Class, Code};
use crate::assembly::{Assembly, Dialect};
use crate::compiler::Rejection;
use crate::flags::LlcFlags;
use crate::run_lines::{self, Compilation};
use crate::verify::Job;
use crate::{Llc, files, ir};

/// The two sides, in the order of every pair here.
pub(super) const SIDES: [&str; 2] = ["old", "new"];

/// One way to compile one test.
pub(super) struct Comparison {
    pub(super) path: String,
    pub(super) compilation: Compilation,
    pub(super) target: String,
    pub(super) outcome: Outcome,
}

pub(super) enum Outcome {
    Compared(Vec<Change>),
    Rejected([Option<Rejection>; 2]),
}

pub(super) struct Change {
    pub(super) function: String,
    pub(super) class: Class,
    pub(super) ir: String,
    pub(super) code: [Code; 2],
    /// Only for more than noise.
    pub(super) verdicts: Option<[Verdict; 2]>,
}

impl Comparison {
    pub(super) fn changes(&self) -> &[Change] {
        if let Outcome::Compared(changes) = &self.outcome { changes } else { &[] }
    }

    pub(super) fn differs(&self, least: Class) -> bool {
        matches!(&self.outcome, Outcome::Rejected(sides) if sides.contains(&None))
            || self.changes().iter().any(|change| change.class >= least)
    }
}

impl Change {
    pub(super) fn is_wrong(&self) -> [bool; 2] {
        [0, 1].map(|side| self.verdicts.as_ref().is_some_and(|verdicts| matches!(verdicts[side], Verdict::Mismatch(_))))
    }

    /// The lines to show of each side.
    pub(super) fn shown(&self) -> [&[String]; 2] {
        self.code.each_ref().map(|code| if self.class <= Class::Noise { &code.written[..] } else { &code.lines[..] })
    }
}

/// A test, ready for any number of compilations.
struct Input<'a> {
    path: &'a str,
    module: &'a Module,
    /// As the file has them.
    lines: Vec<&'a [u8]>,
    /// What the compilers get.
    source: &'a [u8],
}

/// Each compiler, with the flags that it needs for today's IR.
pub(super) struct Sides<'a>([(&'a Llc, LlcFlags); 2]);

impl<'a> Sides<'a> {
    pub(super) fn new(old: &'a Llc, new: &'a Llc) -> Self {
        Sides([old, new].map(|llc| (llc, llc.for_current_ir(LlcFlags::default()))))
    }

    pub(super) fn compare_test(&self, test: &Test, given: Option<&[String]>) -> Result<Vec<Comparison>, String> {
        let (path, source) = files::read_test(test)?;
        let mut compilations = run_lines::distinct(test, &source, given)?;
        compilations.retain(|compilation| compilation.flags.obstacle().is_none());
        if compilations.is_empty() {
            return Ok(Vec::new());
        }
        let mut module = ir::read(&path, &source)?;
        let renamed = ir::name_numbered_functions(&mut module).then(|| module.to_string());
        let input = Input {
            path: &path,
            module: &module,
            lines: source.split(|&byte| byte == b'\n').collect(),
            source: renamed.as_ref().map_or(&source, |text| text.as_bytes()),
        };
        compilations.into_par_iter().map(|compilation| self.compare(&input, compilation)).collect()
    }

    fn compare(&self, input: &Input<'_>, compilation: Compilation) -> Result<Comparison, String> {
        let Input { path, module, ref lines, source } = *input;
        let target = compilation.flags.target(module).arch().to_owned();
        let flags = self.0.each_ref().map(|(_, needed)| compilation.flags.with(needed));
        let texts = match [0, 1].map(|side| self.0[side].0.compile(&flags[side], source)) {
            [Ok(old), Ok(new)] => [old, new],
            results => {
                let outcome = Outcome::Rejected(results.map(Result::err));
                return Ok(Comparison { path: path.into(), compilation, target, outcome });
            }
        };
        let (assemblies, dialect) = (texts.each_ref().map(|text| Assembly::new(text)), Dialect::of(&target));
        let symbols: HashSet<&str> = module.globals.values().map(|global| &*global.name).collect();
        let pair = |(_, global, function): (_, &Global, &Function)| {
            let code = assemblies.each_ref().map(|assembly| Code::new(assembly, &global.name, dialect, &symbols));
            let class = code[0].change_to(&code[1]);
            Change { function: global.name.clone(), class, ir: text_of(global, function, lines), code, verdicts: None }
        };
        let mut changes: Vec<_> = ir::definitions(module).map(pair).collect();

        let mut changed: Vec<_> = changes.iter_mut().filter(|change| change.class > Class::Noise).collect();
        let mut options = Options::default();
        options.functions = changed.iter().map(|change| change.function.clone()).collect();
        if !changed.is_empty() {
            let execute = |side: usize| {
                let (llc, flags, assembly) = (self.0[side].0, &flags[side], Some(&*texts[side]));
                Job { path, source, llc, flags, options: &options, assembly }.run().map(|verified| verified.functions)
            };
            for (change, (old, new)) in changed.iter_mut().zip(execute(0)?.into_iter().zip(execute(1)?)) {
                change.verdicts = Some([old.1, new.1]);
                // Swapped operands look like renamed registers.
                if matches!(change.is_wrong(), [true, false] | [false, true]) {
                    change.class = Class::Real;
                }
            }
        }
        Ok(Comparison { path: path.into(), compilation, target, outcome: Outcome::Compared(changes) })
    }
}

/// A function as the file has it, without lines of comments.
fn text_of(global: &Global, function: &Function, lines: &[&[u8]]) -> String {
    let own = lines[ir::lines_of(global, function, lines)].iter().map(|line| String::from_utf8_lossy(line));
    own.filter(|line| !line.trim_start().starts_with(';')).map(|line| format!("{}\n", line.trim_end())).collect()
}
