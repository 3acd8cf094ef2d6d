//! Runs code for CPUs in a child process, on the host or under QEMU.
//!
//! The child holds only the code under test and a tiny driver. This side plays the caller, the declared functions and
//! the runtime library, so no target needs a C library, and nothing of the ABI comes from the compiler under test.

mod abi;
mod arch;
mod avx512;
mod link;
mod memory;
mod process;
mod runtime;
mod stop;
mod trial;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use litdiff_ir::{GlobalId, GlobalKind, Linkage};
use litdiff_oracle::contract::{Outcome, Setup, Signature, Space, Symbol, Trial, is_library_function};
use rustc_hash::FxHashMap;

use self::abi::{Convention, Layout};
use self::arch::Arch;
use self::avx512::Emulator;
use self::link::{Executable, INDIRECT_STUB, declared_size};
use self::memory::Memory;
use self::stop::Stop;
use crate::features::Features;
use crate::{Compiled, MissingTool, Program, Skip, symbols};

pub(crate) fn missing_tools(compiled: Compiled<'_>) -> Vec<MissingTool> {
    let tools = Arch::new(compiled).map(|arch| [Some(link::ASSEMBLER), Some(arch.linker), arch.emulator]);
    let missing = tools.into_iter().flatten().flatten().filter(|&tool| link::find(tool).is_err());
    missing.map(|tool| MissingTool { program: tool.names[0], package: tool.package }).collect()
}

pub(crate) fn load(compiled: Compiled<'_>) -> Result<Box<dyn Program + '_>, Skip> {
    let arch = Arch::new(compiled)?;
    if ["apple", "darwin", "windows", "win32", "mingw", "cygwin", "zos"]
        .iter()
        .any(|name| compiled.target.triple.contains(name))
    {
        return Err(Skip(format!("{} is not an ELF triple", compiled.target.triple)));
    }
    if link::data_bytes(compiled) > link::MAX_DATA_BYTES {
        return Err(Skip::new("the variables take over 1 GiB"));
    }
    arch.emulator.map(link::find).transpose()?;
    let (avx512, rewritten) = arch.emulates_avx512.then(|| Emulator::new(compiled.assembly, &arch)).unzip();
    let rewritten = rewritten.or_else(|| (arch.repair)(compiled.assembly));
    let executable =
        Executable::build(Compiled { assembly: rewritten.as_deref().unwrap_or(compiled.assembly), ..compiled }, &arch)?;
    let names: FxHashMap<_, _> = symbols::names(compiled.module).collect();
    let symbol = |(&id, name): (&GlobalId, &Cow<'_, str>)| {
        let global = &compiled.module.globals[id];
        let size = match &global.kind {
            _ if global.thread_local.is_some() => return None,
            GlobalKind::Variable(_) if global.is_declaration() => declared_size(compiled, global)?,
            GlobalKind::Variable(variable) => compiled.layouts.alloc_size(variable.ty),
            _ => 0,
        };
        Some((id, Symbol { address: executable.address(name)?, size }))
    };
    let symbols = Arc::new(names.iter().filter_map(symbol).collect());
    Ok(Box::new(Cpu {
        compiled,
        kept: arch.kept().collect(),
        arch,
        avx512: avx512.unwrap_or_default(),
        executable,
        names,
        symbols,
    }))
}

struct Cpu<'a> {
    compiled: Compiled<'a>,
    arch: Arch,
    /// [`Arch::kept`].
    kept: Vec<(String, Range<usize>)>,
    avx512: Emulator,
    executable: Executable,
    names: FxHashMap<GlobalId, Cow<'a, str>>,
    symbols: Arc<FxHashMap<GlobalId, Symbol>>,
}

impl Program for Cpu<'_> {
    fn setup(&self, function: GlobalId) -> Result<Setup, Skip> {
        let Compiled { module, layouts, .. } = self.compiled;
        let global = &module.globals[function];
        let is_emitted = self.address(function).is_some() && global.linkage != Linkage::AvailableExternally;
        let body = global.as_function().filter(|_| is_emitted).ok_or_else(|| symbols::not_found(global))?;
        let signature = Signature::of_function(module, layouts, body)?;
        self.layout(&(self.arch.convention)(&self.features(function))?, &signature)?;
        Ok(Setup {
            symbols: self.symbols.clone(),
            spaces: vec![Space { buffers: memory::buffers(&self.arch), ..Space::default() }],
            spare_stub: Some(self.executable.stub_address(INDIRECT_STUB)),
            ..Setup::default()
        })
    }

    fn run(&self, trials: &[Trial]) -> Vec<Outcome> {
        let (mut child, mut outcomes) = (None, Vec::with_capacity(trials.len()));
        for trials in trials.chunk_by(|a, b| a.function == b.function) {
            let end = outcomes.len() + trials.len();
            let Err(stop) = self.run_function(&mut child, trials, &mut outcomes) else { continue };
            child = None;
            let outcome = stop.explain(&self.arch, &self.features(trials[0].function));
            let rest =
                if let Outcome::Skipped(skip) = &outcome { skip.clone() } else { Skip::new("an earlier trial failed") };
            outcomes.push(outcome);
            outcomes.resize(end, Outcome::Skipped(rest));
        }
        outcomes
    }
}

impl Cpu<'_> {
    fn run_function<'a>(
        &'a self,
        child: &mut Option<Memory<'a>>,
        trials: &[Trial],
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Stop> {
        let convention = (self.arch.convention)(&self.features(trials[0].function))?;
        let layout = self.layout(&convention, &trials[0].signature)?;
        let memory = match child {
            Some(memory) => memory,
            None => child.insert(Memory::start(&self.arch, &self.executable)?),
        };
        for trial in trials {
            let run =
                trial::Run { cpu: self, memory, convention, trial, garbage: fastrand::Rng::with_seed(trial.seed) };
            outcomes.push(Outcome::Finished(run.run(&layout)?));
        }
        Ok(())
    }

    fn address(&self, global: GlobalId) -> Option<u64> {
        self.symbols.get(&global).map(|symbol| symbol.address)
    }

    fn features(&self, function: GlobalId) -> Features {
        let module = self.compiled.module;
        let attributes =
            module.globals[function].as_function().map(|function| function.attrs.function).unwrap_or_default();
        Features::new(self.compiled.target, &module.attributes[attributes])
    }

    fn layout(&self, convention: &Convention, signature: &Signature) -> Result<Layout, Skip> {
        abi::layout(self.compiled, &self.arch, convention, signature)
    }

    /// Whether the module declares a function of this name whose calls the oracle foresees.
    fn is_declared_stub(&self, name: &str) -> bool {
        let globals = &self.compiled.module.globals;
        !is_library_function(name) && self.names.iter().any(|(&id, own)| own == name && globals[id].is_declaration())
    }
}
