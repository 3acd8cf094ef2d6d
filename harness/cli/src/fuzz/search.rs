//! Tries random functions in batches, and sorts those that fail into findings.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use litdiff_ir::InstKind;
use litdiff_machines::Skip;
use litdiff_oracle::{Options, Verdict};
use rayon::prelude::*;

use super::writer::{self, Profile};
use crate::reduce::{Reduced, Subject, Symptom, shrink};
use crate::verify::{Job, Tally, Verified};
use crate::{ir, output};

/// The functions in one module.
const BATCH: u64 = 50;

pub(super) struct Fuzzer<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) profile: Profile,
    pub(super) seed: u64,
    pub(super) trials: usize,
}

/// What became of some functions.
#[derive(Default)]
struct Results {
    verified: Verified,
    /// The number of each function that fails, and how.
    failures: Vec<(u64, Symptom)>,
}

impl Fuzzer<'_> {
    pub(super) fn module(&self, numbers: Range<u64>) -> String {
        writer::module(&self.profile, self.seed, numbers)
    }

    /// Takes the batches in order, up to the one that brings the failures to `enough`, so the result is the same for any
    /// number of threads.
    pub(super) fn search(&self, count: u64, enough: usize) -> Result<(Tally, Vec<(u64, Symptom)>), String> {
        let (bar, failed) = (output::progress(count as usize), AtomicUsize::new(0));
        let starts = (0..count).step_by(BATCH as usize).take_while(|_| failed.load(Ordering::Relaxed) < enough);
        let try_batch = |start: u64| {
            let results = self.try_functions(start..count.min(start + BATCH))?;
            bar.set_message(format!(
                "{} failed",
                failed.fetch_add(results.failures.len(), Ordering::Relaxed) + results.failures.len()
            ));
            bar.inc(BATCH);
            Ok((start, results))
        };
        let batches: Result<BTreeMap<_, _>, String> = starts.par_bridge().map(try_batch).collect();
        bar.finish_and_clear();
        let (mut tally, mut failures) = (Tally::default(), Vec::new());
        for results in batches?.into_values() {
            if failures.len() < enough {
                tally.add(&results.verified);
                failures.extend(results.failures);
            }
        }
        Ok((tally, failures))
    }

    /// What the compiler rejects is halved until the function that it minds stands alone.
    fn try_functions(&self, numbers: Range<u64>) -> Result<Results, String> {
        let (Subject { llc, flags }, text) = (&self.subject, self.module(numbers.clone()));
        let mut results = Results::default();
        match llc.compile(flags, text.as_bytes()) {
            Ok(assembly) => {
                let mut options = Options::default();
                (options.trials, options.minimized) = (self.trials, 0);
                options.functions = numbers.clone().map(|number| format!("f{number}")).collect();
                let job = Job {
                    path: "the random module",
                    source: text.as_bytes(),
                    llc,
                    flags,
                    options: &options,
                    assembly: Some(&assembly),
                };
                results.verified.functions = job.run()?.functions;
                let wrong = numbers
                    .zip(&results.verified.functions)
                    .filter(|(_, (_, verdict))| matches!(verdict, Verdict::Mismatch(_)));
                results.failures.extend(wrong.map(|(number, _)| (number, Symptom::Mismatch)));
            }
            Err(_) if numbers.end - numbers.start > 1 => {
                let middle = numbers.start.midpoint(numbers.end);
                for half in [numbers.start..middle, middle..numbers.end] {
                    let half = self.try_functions(half)?;
                    results.verified.functions.extend(half.verified.functions);
                    results.failures.extend(half.failures);
                }
            }
            Err(rejection) if rejection.is_crash => results.failures.push((numbers.start, Symptom::crash(&rejection))),
            Err(rejection) => {
                let reason = rejection
                    .headline()
                    .rsplit_once(&format!("@f{}: ", numbers.start))
                    .map_or(rejection.headline(), |(_, what)| what);
                results
                    .verified
                    .functions
                    .push((String::new(), Verdict::Skipped(Skip(format!("the compiler refuses {reason}")))));
            }
        }
        Ok(results)
    }

    /// Reduces each failure. Those that end with the same crash or the same operations count as one.
    pub(super) fn findings<'a>(&self, failures: &'a [(u64, Symptom)]) -> Result<Vec<Finding<'a>>, String> {
        let reduce = |(number, symptom): &(u64, Symptom)| {
            output::note(format_args!("reducing {symptom} in @f{number}"));
            let module = ir::read("the random module", self.module(*number..number + 1).as_bytes())?;
            let reduced = shrink(module.clone(), &self.subject, symptom, |_| Ok(()))?;
            Ok(reduced.unwrap_or_else(|| {
                Reduced::new(module, &self.subject, "it fails only beside the other functions of its run")
            }))
        };
        let mut findings: Vec<Finding> = Vec::new();
        for ((number, symptom), reduced) in
            failures.iter().zip(failures.par_iter().map(reduce).collect::<Result<Vec<_>, String>>()?)
        {
            let own = signature(symptom, &reduced);
            match findings.iter_mut().find(|known| signature(known.symptom, &known.reduced) == own) {
                Some(known) => known.numbers.push(*number),
                None => findings.push(Finding { numbers: vec![*number], symptom, reduced }),
            }
        }
        Ok(findings)
    }
}

/// One kind of fault, with the numbers of the functions that show it.
pub(super) struct Finding<'a> {
    pub(super) numbers: Vec<u64>,
    pub(super) symptom: &'a Symptom,
    pub(super) reduced: Reduced,
}

fn signature(symptom: &Symptom, Reduced { module, .. }: &Reduced) -> Vec<String> {
    if let Symptom::Crash(message) = symptom {
        return vec![message.clone()];
    }
    let name = |kind: &InstKind| match kind.as_call().and_then(|call| module.intrinsic(call)) {
        Some(intrinsic) => format!("{intrinsic:?}"),
        None => kind.opcode().into(),
    };
    let mut names: Vec<_> =
        module.functions().flat_map(|(.., function)| function.insts.values()).map(|inst| name(&inst.kind)).collect();
    names.sort();
    names.dedup();
    names
}
