//! Runs PTX on a real GPU. Where that agrees with the interpreter as the simulator does, it confirms the simulator.

mod caller;
mod driver;

use std::sync::Arc;

use litdiff_ir::{Attr, GlobalId};
use litdiff_oracle::contract::{
    self, Fault, ItemOutput, Launch, Leaf, LeafType, Observation, Outcome, Setup, Space, Symbol, Trial,
};
use rustc_hash::FxHashMap;

use self::driver::Driver;
use super::syntax::{self, Function, Slot};
use super::{Simulator, abi};
use crate::simulation::{Stop, run_each};
use crate::{Program, Skip};

/// The first part holds the records of calls, and the rest the oracle's buffers.
const MEMORY_BYTES: u64 = 1 << 28;
const RECORD_BYTES: u64 = 1 << 22;

pub(super) struct Gpu<'a> {
    /// For what it has read from the assembly.
    simulator: Simulator<'a>,
    driver: Driver,
    symbols: Arc<FxHashMap<GlobalId, Symbol>>,
}

impl<'a> Gpu<'a> {
    pub(super) fn new(simulator: Simulator<'a>) -> Result<Self, Skip> {
        let compiled = simulator.compiled;
        if compiled.layouts.data.pointer_bits(0) != 64 {
            return Err(Skip::new("the CUDA driver runs only 64-bit code"));
        }
        let callable = simulator.image.module.functions.iter().filter(|function| function.defined && !function.kernel);
        let callers: String = callable.filter_map(|function| caller::kernel(function, compiled.assembly)).collect();
        let driver = Driver::new(&format!("{}\n{callers}", compiled.assembly), MEMORY_BYTES)?;
        let symbol = |(&id, name): (&GlobalId, &Option<String>)| {
            let name = name.as_ref()?;
            simulator.image.variable(name).filter(|variable| variable.space == syntax::Space::Global)?;
            driver.variable(name).ok().map(|(address, size)| (id, Symbol { address, size }))
        };
        let symbols = Arc::new(simulator.names.iter().filter_map(symbol).collect());
        Ok(Gpu { simulator, driver, symbols })
    }

    fn trial(&self, trial: &Trial) -> Result<Observation, Stop> {
        let (function, driver) = (self.simulator.function(trial.function)?, &self.driver);
        if trial.regions.iter().any(|region| region.memory != syntax::Space::Global as u32)
            || trial.items.iter().any(|item| !item.calls.is_empty())
        {
            return Err(Skip::new("only global memory and no stubs can be set up on a GPU").into());
        }
        let records =
            trial.items.iter().map(|item| record(function, trial, &item.args)).collect::<Result<Vec<_>, _>>()?;
        let all = records.concat();
        if all.len() as u64 > RECORD_BYTES {
            return Err(Skip::new("the parameters are too large").into());
        }
        trial.regions.iter().try_for_each(|region| driver.write(region.address, &region.bytes))?;
        if function.kernel {
            let params: Vec<_> = function.params.iter().map(|&slot| records[0][range(slot)].to_vec()).collect();
            driver.launch(function.name, trial.launch.size, &params)?;
        } else {
            driver.write(driver.memory.start, &all)?;
            driver.launch(
                &caller::kernel_name(function),
                trial.launch.size,
                &[driver.memory.start.to_le_bytes().into()],
            )?;
        }
        driver.wait().map_err(|Skip(error)| Fault::Crash(error))?;

        let (all, size) = (driver.read(driver.memory.start, all.len())?, records[0].len());
        let output = |item: usize| {
            let result =
                function.results.first().map(|&slot| unpack(&trial.signature.result, &all[item * size..][range(slot)]));
            ItemOutput { result: result.unwrap_or_default(), calls: Vec::new() }
        };
        let regions = trial
            .regions
            .iter()
            .map(|region| driver.read(region.address, region.bytes.len()))
            .collect::<Result<_, _>>()?;
        Ok(Observation { items: (0..records.len()).map(output).collect(), regions })
    }
}

impl Program for Gpu<'_> {
    fn setup(&self, function: GlobalId) -> Result<Setup, Skip> {
        let simulated = self.simulator.setup(function)?;
        let buffers = self.driver.memory.start + RECORD_BYTES..self.driver.memory.end;
        let place = |space: Space| {
            if space.memory == syntax::Space::Global as u32 {
                Space { buffers: buffers.clone(), ..space }
            } else {
                space
            }
        };
        Ok(Setup {
            symbols: self.symbols.clone(),
            spaces: simulated.spaces.into_iter().map(place).collect(),
            launch: Launch { size: simulated.launch.size, ..Launch::default() },
            kernel: simulated.kernel,
            ..Setup::default()
        })
    }

    /// After a crash the driver refuses all further calls, so what follows is skipped.
    fn run(&self, trials: &[Trial]) -> Vec<Outcome> {
        run_each(trials, |trial| self.trial(trial))
    }
}

fn range(slot: Slot) -> std::ops::Range<usize> {
    slot.offset as usize..(slot.offset + slot.size) as usize
}

/// One thread's parameters, with garbage between them.
fn record(function: &Function<'_>, trial: &Trial, args: &[Vec<Leaf>]) -> Result<Vec<u8>, Stop> {
    let signature = &trial.signature;
    let is_odd = |leaf: &LeafType| abi::has_odd_lanes(leaf) && leaf.lane_bits != 1;
    if signature
        .params
        .iter()
        .chain([&signature.result])
        .any(|value| value.attrs.has(Attr::ByVal) || value.leaves.iter().any(is_odd))
    {
        return Err(Skip::new("a byval or odd-sized parameter on a GPU").into());
    }
    let mut record = vec![0; caller::record_bytes(function) as usize];
    fastrand::Rng::with_seed(trial.seed).fill(&mut record);
    for ((value, slot), leaves) in abi::pair(signature, &function.params)?.into_iter().zip(args) {
        let Some(slot) = slot else { continue };
        for ((offset, leaf), lane) in abi::lanes(value).zip(leaves.iter().flatten()) {
            let bytes: Vec<u8> = match abi::extension(value, slot) {
                Some(signed) => abi::extended(lane, signed).to_le_bytes().into(),
                None => abi::to_bytes(lane, leaf),
            };
            record[range(slot)].iter_mut().skip(offset as usize).zip(bytes).for_each(|(place, byte)| *place = byte);
        }
    }
    Ok(record)
}

fn unpack(value: &contract::Slot, bytes: &[u8]) -> Vec<Leaf> {
    let lane = |(offset, leaf)| abi::from_bytes(bytes.get(offset as usize..).unwrap_or_default(), leaf);
    let mut lanes = abi::lanes(value).map(lane);
    value.leaves.iter().map(|leaf| lanes.by_ref().take(leaf.lanes as usize).collect()).collect()
}
