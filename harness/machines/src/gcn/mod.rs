//! A simulator of AMD's GCN, from SI to GFX9, that works from assembly text.
//!
//! [`asm`] links the text into an image of instructions that [`isa`] has decoded. For each trial, [`abi`] plays the
//! driver or the caller, and [`group`] runs the waves.

mod abi;
mod asm;
mod counters;
mod group;
mod isa;
mod launch;
mod layout;
mod memory;
mod processor;
mod wave;

use litdiff_ir::{Attr, CallingConv, GlobalId};
use litdiff_oracle::contract::{Fault, ItemOutput, Observation, Outcome, Setup, Signature, Space, Trial};

use self::abi::function::Caller;
use self::abi::kernel::{self, Arguments};
use self::abi::runtime;
use self::abi::stub::Stubs;
use self::asm::{Descriptor, Entry, Image, Linker};
use self::group::Group;
use self::layout::*;
use self::memory::Memory;
use self::wave::Wave;
use crate::simulation::{Stop, run_each};
use crate::{Compiled, Program, Skip, symbols};

/// Room after a kernel's own LDS for arrays whose size is set at the launch.
const DYNAMIC_LDS: u64 = 0x4000;

pub(crate) fn load(compiled: Compiled<'_>) -> Result<Box<dyn Program + '_>, Skip> {
    let mut variables = compiled.module.globals.values().filter(|global| global.address_space == LOCAL);
    let has_dynamic_lds = variables
        .any(|global| global.as_variable().is_some_and(|variable| compiled.layouts.alloc_size(variable.ty) == 0));
    Ok(Box::new(Simulator { compiled, image: Linker::link(compiled)?, has_dynamic_lds }))
}

impl Stop {
    /// Names the instruction that was at fault.
    fn at(self, instruction: &str) -> Self {
        match self {
            Self::Fault(Fault::Crash(cause)) => Fault::Crash(format!("{cause}, in `{instruction}`")).into(),
            Self::Fault(Fault::Rule(clause)) => Fault::Rule(format!("{clause}, in `{instruction}`")).into(),
            other => other,
        }
    }
}

struct Simulator<'a> {
    compiled: Compiled<'a>,
    image: Image<'a>,
    has_dynamic_lds: bool,
}

/// How a function gets its arguments.
enum Abi<'a> {
    Kernel(Arguments, &'a Descriptor),
    Function(Caller<'a>),
}

impl Abi<'_> {
    fn implicit_address(&self) -> u64 {
        match self {
            Self::Kernel(arguments, _) => arguments.implicit_address(),
            Self::Function(_) => KERNEL_ARGUMENTS,
        }
    }
}

impl Simulator<'_> {
    fn prepare(&self, id: GlobalId) -> Result<(&Entry, Abi<'_>, Signature), Skip> {
        let Compiled { module, layouts, .. } = self.compiled;
        let (Some(function), Some(entry)) = (module.globals[id].as_function(), self.image.entries.get(&id)) else {
            return Err(symbols::not_found(&module.globals[id]));
        };
        let entry = entry.as_ref().map_err(Skip::clone)?;
        let signature = Signature::of_function(module, layouts, function)?;
        let is_kernel = matches!(function.calling_conv, CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL);
        let abi = if is_kernel || entry.processor.legacy {
            let descriptor = entry.descriptor.as_ref().filter(|descriptor| descriptor.mode.rounds_to_nearest());
            let descriptor =
                descriptor.ok_or_else(|| Skip::new("a kernel without a descriptor that the simulator can use"))?;
            Abi::Kernel(Arguments::new(&signature, layouts, entry.processor)?, descriptor)
        } else {
            Abi::Function(Caller::new(
                &signature,
                &module.attributes[function.attrs.function],
                layouts,
                entry.processor,
            )?)
        };
        Ok((entry, abi, signature))
    }

    /// How much LDS, from address 0, is the compiler's to lay out.
    fn own_lds(&self, abi: &Abi<'_>) -> u64 {
        match abi {
            Abi::Kernel(_, descriptor) => descriptor.lds_bytes + if self.has_dynamic_lds { DYNAMIC_LDS } else { 0 },
            Abi::Function(_) => DYNAMIC_LDS,
        }
    }

    fn spaces(&self, abi: &Abi<'_>, signature: &Signature) -> Vec<Space> {
        let global = |number, buffers| Space { number, memory: GLOBAL, buffers, ..Space::default() };
        let separate = |number, buffers, generic_base| Space {
            number,
            memory: number,
            buffers,
            generic_base,
            null: u32::MAX.into(),
            per_item: number == PRIVATE,
        };
        // Compilers take an `sret` pointer for an address in the stack.
        let has_sret = signature.params.iter().any(|slot| slot.attrs.has(Attr::SRet));
        vec![
            global(0, GLOBAL_BUFFERS),
            global(1, GLOBAL_BUFFERS),
            global(4, GLOBAL_BUFFERS),
            global(6, LOW_BUFFERS),
            separate(LOCAL, (self.own_lds(abi) + 0x100).min(LDS_END)..LDS_END, SHARED_APERTURE),
            separate(PRIVATE, if has_sret { 0x100..STACK_START - 0x100 } else { PRIVATE_BUFFERS }, PRIVATE_APERTURE),
        ]
    }

    fn attempt(&self, entry: &Entry, abi: &Abi<'_>, trial: &Trial) -> Result<Observation, Stop> {
        let (image, processor, items) = (&self.image, entry.processor, trial.launch.items());
        let Compiled { module, layouts, .. } = self.compiled;
        let mut garbage = fastrand::Rng::with_seed(trial.seed);
        let mut memory = Memory::new(image, &trial.regions, garbage.u64(..));
        memory.lds_bytes = self.own_lds(abi);
        for region in runtime::regions(trial.launch, abi.implicit_address()) {
            memory.provide(region.address, &region.bytes);
        }
        let wave = |index: usize| {
            let lanes = (items - index * LANES).min(LANES);
            Wave { pc: entry.address, ..Wave::new(index, lanes, image.vgprs, &mut garbage) }
        };
        let mut waves: Vec<_> = (0..items.div_ceil(LANES)).map(wave).collect();
        let outputs = vec![ItemOutput::default(); items];
        let stubs = Stubs { trial, module, layouts, processor, garbage: garbage.fork(), outputs };
        let mut group = Group { image, processor, memory, stubs, vgprs: None, steps_left: group::STEPS };
        match abi {
            Abi::Kernel(arguments, descriptor) => {
                arguments.write(trial, &mut group.memory, &mut garbage);
                waves.iter_mut().for_each(|wave| kernel::enter(wave, descriptor, trial));
                group.memory.scratch_bytes = descriptor.scratch_bytes.unwrap_or(STACK_END);
                group.vgprs = Some(descriptor.vgprs as usize).filter(|&count| count < image.vgprs);
                group.run(&mut waves)?;
            }
            Abi::Function(caller) => {
                let enter = |wave| caller.enter(wave, trial, &mut group.memory, &mut garbage);
                let saved: Vec<_> = waves.iter_mut().map(enter).collect();
                group.run(&mut waves)?;
                for ((wave, saved), outputs) in waves.iter().zip(&saved).zip(group.stubs.outputs.chunks_mut(LANES)) {
                    let results = caller.leave(wave, saved, trial, &mut group.memory)?;
                    outputs.iter_mut().zip(results).for_each(|(output, result)| output.result = result);
                }
            }
        }
        let regions = trial.regions.iter().map(|region| group.memory.contents(region)).collect();
        Ok(Observation { items: group.stubs.outputs, regions })
    }
}

impl Program for Simulator<'_> {
    fn setup(&self, function: GlobalId) -> Result<Setup, Skip> {
        let (_, abi, signature) = self.prepare(function)?;
        let kernel = matches!(abi, Abi::Kernel(..));
        let launch = launch::choose(self.compiled.module, function, kernel);
        Ok(Setup {
            symbols: self.image.symbols.clone(),
            spaces: self.spaces(&abi, &signature),
            launch,
            kernel,
            spare_stub: Some(SPARE_STUB),
            intrinsics: vec![
                ("llvm.amdgcn.dispatch.ptr", DISPATCH_PACKET),
                ("llvm.amdgcn.queue.ptr", QUEUE),
                ("llvm.amdgcn.implicitarg.ptr", abi.implicit_address()),
                ("llvm.amdgcn.dispatch.id", 0),
                ("llvm.amdgcn.wavefrontsize", LANES as u64),
            ],
            preset: runtime::regions(launch, abi.implicit_address()),
        })
    }

    fn run(&self, trials: &[Trial]) -> Vec<Outcome> {
        let of_function = |trials: &[Trial]| match self.prepare(trials[0].function) {
            Ok((entry, abi, _)) => run_each(trials, |trial| self.attempt(entry, &abi, trial)),
            Err(skip) => vec![Outcome::Skipped(skip); trials.len()],
        };
        trials.chunk_by(|first, second| first.function == second.function).flat_map(of_function).collect()
    }
}
