//! Compiles one module one way, and has the oracle judge the result.

use litdiff_ir::{GlobalId, Layouts, Module};
use litdiff_machines::{Compiled, Skip, Target};
use litdiff_oracle::{Options, Verdict};

use crate::flags::LlcFlags;
use crate::{Llc, ir};

/// One compilation to verify.
pub(crate) struct Job<'a> {
    /// The file's name, for messages.
    pub(crate) path: &'a str,
    pub(crate) source: &'a [u8],
    pub(crate) llc: &'a Llc,
    pub(crate) flags: &'a LlcFlags,
    pub(crate) options: &'a Options,
    /// What the compiler has made of the source, if that is at hand.
    pub(crate) assembly: Option<&'a str>,
}

/// What came of a job.
#[derive(Default)]
pub(crate) struct Verified {
    /// Each selected function's name and verdict, in the order of the text.
    pub(crate) functions: Vec<(String, Verdict)>,
    pub(crate) assembly: String,
}

/// Why there is no assembly.
enum Failure {
    Skip(Skip),
    Error(String),
}

impl Job<'_> {
    /// Fails with a whole message if the IR is malformed or the compiler rejects it.
    pub(crate) fn run(&self) -> Result<Verified, String> {
        let mut module = ir::read(self.path, self.source)?;
        let selected: Vec<GlobalId> = self.options.select(&module).collect();
        let (target, mut verdicts, mut assembly) = (self.flags.target(&module), Vec::new(), String::new());
        let rest = match self.execute(&mut module, &target, &mut verdicts, &mut assembly) {
            Ok(()) => Skip::new("it was not compiled"),
            Err(Failure::Skip(skip)) => skip,
            Err(Failure::Error(message)) => return Err(message),
        };
        let mut verdicts: std::collections::HashMap<_, _> = verdicts.into_iter().collect();
        let verdict =
            |id| (module.name_or_number(id), verdicts.remove(&id).unwrap_or_else(|| Verdict::Skipped(rest.clone())));
        Ok(Verified { functions: selected.into_iter().map(verdict).collect(), assembly })
    }

    fn execute(
        &self,
        module: &mut Module,
        target: &Target,
        verdicts: &mut Vec<(GlobalId, Verdict)>,
        assembly: &mut String,
    ) -> Result<(), Failure> {
        self.flags.obstacle().map_or(Ok(()), Err).map_err(Failure::Skip)?;
        *assembly = match (self.assembly.filter(|given| !has_small_data(given)), self.llc) {
            (Some(given), _) => given.into(),
            (None, Llc::Builtin) => self.compile_builtin(module, verdicts)?,
            (None, Llc::Program(_)) => self.compile_outside(target)?,
        };
        if self.options.select(module).next().is_some() {
            let layouts = &Layouts::new(self.flags.data_layout(target).map_err(Failure::Skip)?, &module.types);
            let program =
                litdiff_machines::load(Compiled { module, layouts, target, assembly }).map_err(Failure::Skip)?;
            verdicts.extend(litdiff_oracle::verify(module, layouts, &target.flags, &*program, self.options));
        }
        Ok(())
    }

    fn compile_outside(&self, target: &Target) -> Result<String, Failure> {
        let mut flags = self.flags.clone();
        if target.arch() == "hexagon" {
            flags.words.retain(|word| !word.contains("hexagon-small-data-threshold"));
            flags.words.push("-hexagon-small-data-threshold=0".into());
        }
        let failure = |said: String| Failure::Error(format!("error: {} failed on {}:\n{said}", self.llc, self.path));
        self.llc.compile(&flags, self.source).map_err(|rejection| failure(rejection.message))
    }

    /// A function that the engine refuses is skipped and becomes a declaration, so that the others still run.
    fn compile_builtin(&self, module: &mut Module, verdicts: &mut Vec<(GlobalId, Verdict)>) -> Result<String, Failure> {
        let refusal = |what: &str| Skip(format!("the engine lacks {what}"));
        let failure = |error: litdiff_llc::Error| match error.unsupported() {
            Some(what) => Failure::Skip(refusal(&what)),
            None => Failure::Error(error.to_string()),
        };
        let mut flags = litdiff_llc::Flags::parse(&self.flags.words).map_err(failure)?;
        flags.input = self.path.into();
        let mut text = self.source.to_vec();
        loop {
            let error = match litdiff_llc::compile(&flags, &text, &mut String::new()) {
                Ok(assembly) => return Ok(assembly),
                Err(error) => error,
            };
            let refused =
                error.refused_symbol().and_then(|(name, what)| Some((module.find_global(name)?, refusal(what))));
            let Some((id, skip)) = refused.filter(|&(id, _)| ir::remove_body(module, id)) else {
                return Err(failure(error));
            };
            verdicts.push((id, Verdict::Skipped(skip)));
            text = module.to_string().into_bytes();
            if module.verify().is_err() {
                return Err(failure(error));
            }
        }
    }
}

/// Whether Hexagon code needs a global pointer, which a freestanding program lacks.
fn has_small_data(assembly: &str) -> bool {
    assembly.contains("(gp+#") || assembly.contains("= CONST")
}
