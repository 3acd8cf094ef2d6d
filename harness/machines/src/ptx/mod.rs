//! A simulator of PTX, for kernels and functions.
//!
//! The threads of one block take turns, each running up to the next barrier. Registers, the stack and shared memory
//! start as garbage, and misaligned or stray accesses are faults.

mod abi;
mod access;
mod compute;
mod control;
mod cuda;
mod float;
mod image;
mod integer;
mod memory;
mod names;
mod parse;
mod syntax;
mod thread;

use std::sync::Arc;

use control::Pause;
use image::{Image, SPARE_STUB, STACK};
use litdiff_ir::GlobalId;
use litdiff_oracle::contract::{Launch, Observation, Outcome, Setup, Space, Symbol, Trial, is_library_function};
use memory::Memory;
use rustc_hash::FxHashMap;
use syntax::Function;
use thread::{Frame, State, Thread};

use crate::simulation::{Stop, run_each};
use crate::{Compiled, Program, Skip, symbols};

/// The instructions that one trial may take. It is well above the interpreter's limit.
const MAX_STEPS: u64 = 30_000_000;
const MAX_THREADS: u64 = 1024;

/// Why an instruction does not complete.
enum Halt {
    /// It is not one that the simulator knows.
    Unknown,
    Stop(Stop),
}

impl Halt {
    fn at(self, instruction: &str) -> Stop {
        match self {
            Self::Unknown => Skip(format!("the PTX simulator lacks the instruction {instruction}")).into(),
            Self::Stop(stop) => stop,
        }
    }
}

impl<T: Into<Stop>> From<T> for Halt {
    fn from(stop: T) -> Self {
        Self::Stop(stop.into())
    }
}

struct Simulator<'a> {
    compiled: Compiled<'a>,
    image: Image<'a>,
    spaces: Vec<Space>,
    /// See [`names::resolve`].
    names: FxHashMap<GlobalId, Option<String>>,
    symbols: Arc<FxHashMap<GlobalId, Symbol>>,
}

pub(crate) fn load(compiled: Compiled<'_>) -> Result<Box<dyn Program + '_>, Skip> {
    let image = Image::new(parse::parse(compiled.assembly), compiled.layouts.data.pointer_bits(0) == 64)?;
    let names = names::resolve(compiled.module, &image);
    let symbol = |(&id, name): (&GlobalId, &Option<String>)| {
        let name = name.as_ref()?;
        let symbol = match image.variable(name) {
            // Each thread has its own copy of a local variable, which a symbol cannot express.
            Some(variable) if variable.space == syntax::Space::Local => return None,
            Some(variable) => Symbol { address: variable.address, size: variable.size },
            None => Symbol { address: Image::function_address(image.function(name)?), size: 0 },
        };
        Some((id, symbol))
    };
    let symbols = Arc::new(names.iter().filter_map(symbol).collect());
    let simulator = Simulator { compiled, spaces: image.spaces(), image, names, symbols };
    let wants_gpu = std::env::var_os("LITDIFF_CUDA").is_some_and(|value| value == "1");
    Ok(if wants_gpu { Box::new(cuda::Gpu::new(simulator)?) } else { Box::new(simulator) })
}

impl<'a> Simulator<'a> {
    fn function(&self, id: GlobalId) -> Result<&Function<'a>, Skip> {
        let index = self.symbols.get(&id).and_then(|symbol| self.image.function_at(symbol.address));
        let function = index.map(|index| &self.image.module.functions[index]).filter(|function| function.defined);
        function.ok_or_else(|| match self.names.get(&id) {
            Some(None) => Skip::new("PTX spells its name like that of another global"),
            _ => symbols::not_found(&self.compiled.module.globals[id]),
        })
    }

    /// The global that a function without a body stands for, if the oracle foresees its calls.
    fn declaration(&self, name: &str) -> Result<GlobalId, Skip> {
        let found = self.names.iter().find(|(_, own)| own.as_deref() == Some(name) && !is_library_function(name));
        found.map(|(&id, _)| id).ok_or_else(|| match name {
            _ if name.contains(names::ESCAPE) => Skip(format!("PTX spells the names of several globals like {name}")),
            _ => Skip(format!("the PTX simulator lacks the library function {name}")),
        })
    }

    fn trial(&self, trial: &Trial) -> Result<Observation, Stop> {
        let (function, mut memory) = (self.function(trial.function)?, Memory::new(&self.image, trial));
        let start = |_| Ok((Frame::new(function, STACK.start, &mut memory)?, State::default(), Pause::Barrier));
        let mut threads = trial.items.iter().map(start).collect::<Result<Vec<_>, Stop>>()?;
        let (mut steps, mut started) = (MAX_STEPS, false);
        while threads.iter().any(|&(.., pause)| pause == Pause::Barrier) {
            for (index, (frame, state, pause)) in
                threads.iter_mut().enumerate().filter(|(_, thread)| thread.2 == Pause::Barrier)
            {
                let mut thread = Thread { simulator: self, trial, memory: &mut memory, index, frame, state };
                if !started {
                    abi::write_arguments(&mut thread)?;
                }
                *pause = thread.resume(&mut steps)?;
                if let (Pause::Finished, Some(&result)) = (*pause, function.results.first()) {
                    thread.state.output.result = abi::read_value(&mut thread, &trial.signature.result, result)?;
                }
            }
            started = true;
        }
        Ok(Observation {
            items: threads.into_iter().map(|(_, state, _)| state.output).collect(),
            regions: memory.finish(),
        })
    }
}

impl Program for Simulator<'_> {
    fn setup(&self, function: GlobalId) -> Result<Setup, Skip> {
        let function = self.function(function)?;
        let size = function.threads.unwrap_or(if function.kernel { [5, 3, 2] } else { [2, 2, 1] });
        if !(1..=MAX_THREADS).contains(&size.iter().fold(1u64, |count, &axis| count.saturating_mul(axis.into()))) {
            return Err(Skip(format!("a block of {size:?} threads")));
        }
        Ok(Setup {
            symbols: self.symbols.clone(),
            spaces: self.spaces.clone(),
            launch: Launch { size, group: [2, 1, 3], groups: [7, 4, 6] },
            kernel: function.kernel,
            spare_stub: Some(SPARE_STUB),
            ..Setup::default()
        })
    }

    fn run(&self, trials: &[Trial]) -> Vec<Outcome> {
        run_each(trials, |trial| self.trial(trial))
    }
}
