//! `litdiff fuzz`: random IR through `verify`.

mod flow;
mod operations;
mod types;
mod writer;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use litdiff_ir::{InstKind, Module};
use litdiff_machines::Skip;
use litdiff_oracle::{Options, Verdict};
use rayon::prelude::*;
use writer::Profile;

use crate::flags::LlcFlags;
use crate::reduce::{Reduced, Subject, Symptom, shrink};
use crate::verify::{Job, Tally, Verified};
use crate::{Llc, files, output};

/// The functions in one module.
const BATCH: u64 = 50;

const AFTER_HELP: &str = "\
Exit status: 0 if all that ran agrees, 1 on a mismatch or a crash, 2 on an error or if nothing was executed.

Examples:
  litdiff fuzz -- -mtriple=aarch64                               The engine
  litdiff fuzz --llc llc-14 --count 5000 -o found -- -mtriple=x86_64 -mattr=+avx2";

/// Executes a compiler's code for random IR, and reduces what it gets wrong
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// The compiler under test
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin")]
    llc: Llc,
    /// Decides the functions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many functions to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// How many inputs to try for each
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=128))]
    trials: u32,
    /// Stop after so many failing functions; each takes some seconds to reduce
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    max_failures: u32,
    /// Also write each finding into this folder, as a test
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Print the random module, and do nothing else
    #[arg(long)]
    print: bool,
    /// llc's flags; by default those for this machine
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
}

struct Fuzzer<'a> {
    subject: Subject<'a>,
    profile: Profile,
    seed: u64,
    trials: usize,
}

/// What became of some functions.
#[derive(Default)]
struct Results {
    verified: Verified,
    /// The number of each function that fails, and how.
    failures: Vec<(u64, Symptom)>,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let flags: Flags = output::parse("fuzz", args);
    match fuzz(&flags) {
        Ok((text, code)) => output::finish(text.as_bytes(), b"", code),
        Err(message) => output::finish(b"", output::as_error(&message).as_bytes(), 2),
    }
}

fn fuzz(flags: &Flags) -> Result<(String, u8), String> {
    let mut llc_flags = flags.llc.for_current_ir(LlcFlags::parse(&flags.llc_flags));
    let target = llc_flags.target(&Module::default());
    if !llc_flags.words.iter().any(|word| word.contains("mtriple") || word.contains("march")) {
        llc_flags.words.insert(0, format!("-mtriple={}", target.triple));
    }
    let (subject, profile) =
        (Subject { llc: &flags.llc, flags: llc_flags, seed: 0 }, Profile::new(&target, flags.llc.llvm_version()));
    let fuzzer = Fuzzer { subject, profile, seed: flags.seed, trials: flags.trials as usize };
    if flags.print {
        return Ok((fuzzer.module(0..flags.count), 0));
    }
    if let Err(rejection) = flags.llc.compile(&fuzzer.subject.flags, b"") {
        return Err(format!("{} fails on an empty module: {}", flags.llc, rejection.headline()));
    }
    if let Some(folder) = &flags.output {
        std::fs::create_dir_all(folder).map_err(|cause| format!("cannot create '{}': {cause}", folder.display()))?;
    }
    let (tally, mut failures) = fuzzer.search(flags.count, flags.max_failures as usize)?;
    let crashes = failures.iter().filter(|(_, symptom)| matches!(symptom, Symptom::Crash(_))).count();
    failures.truncate(flags.max_failures as usize);

    let (mut text, findings) = (String::new(), fuzzer.findings(&failures)?);
    for Finding { numbers, symptom, reduced } in &findings {
        let names: Vec<_> = numbers.iter().map(|number| format!("@f{number}")).collect();
        text += &format!("Found {symptom} in {}:\n{}\n", names.join(", "), reduced.test);
        if let Some(folder) = &flags.output {
            files::write(&folder.join(format!("fuzz-{}-{}.ll", flags.seed, numbers[0])), reduced.test.as_bytes())?;
        }
    }
    text += &format!("{tally}\n{}", tally.reasons());
    if !failures.is_empty() {
        text += &format!("crashes: {crashes}; distinct findings: {}\n", findings.len());
    }
    Ok((text, if failures.is_empty() { 2 * u8::from(tally.executed_nothing()) } else { 1 }))
}

impl Fuzzer<'_> {
    fn module(&self, numbers: Range<u64>) -> String {
        writer::module(&self.profile, self.seed, numbers)
    }

    /// Takes the batches in order, up to the one that brings the failures to `enough`, so the result is the same for any
    /// number of threads.
    fn search(&self, count: u64, enough: usize) -> Result<(Tally, Vec<(u64, Symptom)>), String> {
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
        let (Subject { llc, flags, .. }, text) = (&self.subject, self.module(numbers.clone()));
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
    fn findings<'a>(&self, failures: &'a [(u64, Symptom)]) -> Result<Vec<Finding<'a>>, String> {
        let reduce = |(number, symptom): &(u64, Symptom)| {
            output::note(format_args!("reducing {symptom} in @f{number}"));
            let module = files::module("the random module", self.module(*number..number + 1).as_bytes())?;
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
struct Finding<'a> {
    numbers: Vec<u64>,
    symptom: &'a Symptom,
    reduced: Reduced,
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
