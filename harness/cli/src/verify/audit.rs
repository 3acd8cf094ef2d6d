//! `litdiff test --verify`: executes what each llc command of a RUN line compiles.

use std::sync::{Arc, Mutex, PoisonError};

use litdiff_oracle::{Options, Verdict};
use litdiff_runner::{Call, Tools};

use super::execute::{Job, Verified};
use super::report::{self, Tally};
use crate::Llc;
use crate::flags::LlcFlags;

/// Counts what was verified while tests run.
#[derive(Clone, Default)]
pub struct Verifier {
    tally: Arc<Mutex<Tally>>,
}

impl Verifier {
    /// Makes each llc command fail whose code mismatches. `llc` is what [`tools`](crate::tools) was given.
    ///
    /// A missing tool is a skip, or a failure if the variable `LITDIFF_REQUIRE_TOOLS` is 1.
    pub fn install(tools: &mut Tools, llc: Option<&Llc>) -> Self {
        let (verifier, chosen) = (Self::default(), llc.cloned().unwrap_or(Llc::Builtin));
        let auditor = verifier.clone();
        tools.audit("llc", move |call, outside| {
            auditor.audit(call, &outside.map_or(chosen.clone(), |path| Llc::Program(path.into())))
        });
        verifier
    }

    /// The verdicts so far.
    pub fn tally(&self) -> Tally {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn audit(&self, call: &Call, llc: &Llc) -> Result<(), String> {
        let (flags, options) = (&LlcFlags::parse(call.args()), &Options::default());
        let input = flags.input.as_deref().unwrap_or("-");
        let source = &call.read(input).map_err(|cause| format!("error: cannot read '{input}': {cause}"))?;
        let path = &match call.test() {
            Some((path, test)) if test == &**source => path.to_string_lossy(),
            _ => input.into(),
        };
        let job = Job { path, source, llc, flags, options, assembly: None };
        // llc has accepted the input, so it is bitcode, machine IR, or text that only it can read.
        let verified = job.run().unwrap_or_else(|message| {
            let skip = litdiff_machines::Skip(format!("a whole file: {}", message.lines().next().unwrap_or_default()));
            Verified { functions: vec![(String::new(), Verdict::Skipped(skip))], ..Verified::default() }
        });
        self.tally.lock().unwrap_or_else(PoisonError::into_inner).add(&verified);
        let required = std::env::var_os("LITDIFF_REQUIRE_TOOLS").is_some_and(|value| value == "1");
        let missing = verified.functions.iter().find_map(|(_, verdict)| match verdict {
            Verdict::Skipped(skip) if required && skip.is_missing_tool() => Some(format!("error: {skip}")),
            _ => None,
        });
        missing.or(Some(report::mismatches(&job, &verified)).filter(|text| !text.is_empty())).map_or(Ok(()), Err)
    }
}
