//! Interprets LLVM IR, and compares compiled code with it.
//!
//! [`verify`] draws inputs for each function, keeps those on which the IR is defined, has a
//! [`Program`] run them, and checks that every bit that the IR specifies came out right. The
//! interpreter shares nothing with the code generator but the IR's data types.
//!
//! `litdiff-machines` has the real machines. On this made-up one, each function returns its argument:
//!
//! ```
//! use litdiff_ir::{DataLayout, GlobalId, Layouts, Module};
//! use litdiff_oracle::Verdict;
//! use litdiff_oracle::contract::{ItemOutput, Observation, Outcome, Program, Setup, Skip, Trial};
//!
//! struct Identity;
//!
//! impl Program for Identity {
//!     fn setup(&self, _: GlobalId) -> Result<Setup, Skip> {
//!         Ok(Setup::default())
//!     }
//!
//!     fn run(&self, trials: &[Trial]) -> Vec<Outcome> {
//!         let output = |trial: &Trial| ItemOutput { result: trial.items[0].args[0].clone(), calls: vec![] };
//!         trials.iter().map(|trial| Outcome::Finished(Observation { items: vec![output(trial)], regions: vec![] })).collect()
//!     }
//! }
//!
//! let module = Module::read(
//!     "define i8 @same(i8 %x) { %y = or i8 %x, %x  ret i8 %y }
//!      define i8 @odd(i8 %x) { %y = or i8 %x, 1  ret i8 %y }",
//! )?;
//! let layouts = Layouts::new(DataLayout::default(), &module.types);
//! let verdicts = litdiff_oracle::verify(&module, &layouts, &[], &Identity, &Default::default());
//! assert!(matches!(verdicts[..], [(_, Verdict::Agree { .. }), (_, Verdict::Mismatch(_))]));
//! # Ok::<(), litdiff_ir::Error>(())
//! ```

mod batch;
mod case;
mod compare;
mod constants;
pub mod contract;
mod facts;
mod inputs;
mod interpret;
mod liberties;
mod memory;
mod minimize;
mod scene;
mod search;
#[cfg(test)]
mod tests;
mod value;

use batch::Batch;
use contract::{Program, Skip};
use litdiff_ir::{GlobalId, Layouts, Module};
use scene::{Context, Scene};

/// How hard to look.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// With a function's name and body, it decides the inputs.
    pub seed: u64,
    /// The inputs to try for each function. Costly functions get fewer, and tiny domains all of theirs besides.
    pub trials: usize,
    /// How many mismatches of a module get their input minimized.
    pub minimized: usize,
    /// The names or numbers of the functions to verify; all of them if it is empty.
    pub functions: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, trials: 128, minimized: 4, functions: Vec::new() }
    }
}

impl Options {
    /// The defined functions that these options select, in the order of the text.
    pub fn select(&self, module: &Module) -> impl Iterator<Item = GlobalId> {
        let wanted = |id| self.functions.is_empty() || self.functions.contains(&module.name_or_number(id));
        module.functions().filter(move |&(id, _, function)| !function.is_declaration() && wanted(id)).map(|(id, ..)| id)
    }
}

/// What became of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The code was right on this many inputs.
    Agree {
        trials: usize,
    },
    Mismatch(Mismatch),
    Skipped(Skip),
}

/// An input on which the code is wrong, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Arguments, the memory that was read, and what stubs returned.
    pub input: Vec<Input>,
    /// What differs: the result, some bytes, a call, or the behaviour.
    pub place: String,
    pub expected: String,
    pub observed: String,
}

/// One part of an input, such as `%x` and `i32 0x1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: String,
    pub value: String,
}

/// Why a run of the interpreter makes no trial. It displays as the reason for a skip.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Stop {
    #[error("no defined input found: {0}")]
    Undefined(&'static str),
    #[error("no defined input found: a misaligned access")]
    Misaligned { address: u64, align: u64 },
    #[error("no defined input found: work items race")]
    Race,
    #[error("no input found that finishes within the step limit")]
    TooLong,
    #[error("no input found for which the IR specifies any bit of the outcome")]
    Vacuous,
    #[error("the interpreter lacks {0}")]
    Unsupported(String),
}

impl From<Skip> for Stop {
    fn from(skip: Skip) -> Self {
        Self::Unsupported(skip.0)
    }
}

/// Compares `program` with the module that it was compiled from, and gives a verdict for each selected function.
///
/// Of `llc_flags`, those count that loosen floating-point rules.
pub fn verify(
    module: &Module,
    layouts: &Layouts,
    llc_flags: &[String],
    program: &dyn Program,
    options: &Options,
) -> Vec<(GlobalId, Verdict)> {
    let context = Context::new(module, layouts, llc_flags);
    let mut batch = Batch::new(program, options.minimized);
    let mut verdicts = Vec::new();
    for id in options.select(module) {
        let scene = program.setup(id).and_then(|setup| Scene::new(&context, id, setup));
        match scene.and_then(|scene| Ok((search::search(&scene, options)?, scene))) {
            Ok((cases, scene)) => batch.add(scene, cases),
            Err(skip) => verdicts.push((id, Verdict::Skipped(skip))),
        }
        if batch.is_full() {
            batch.run(&mut verdicts);
        }
    }
    batch.run(&mut verdicts);
    verdicts.sort_by_key(|&(id, _)| id);
    verdicts
}
