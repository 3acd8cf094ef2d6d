//! One input on which a function is defined: the trial for the machine, and what must come of it.

use crate::Stop;
use crate::contract::{ItemInput, Leaf, Slot, Trial};
use crate::inputs::{Draw, Recipe};
use crate::interpret::Run;
use crate::memory::Contents;
use crate::scene::Scene;
use crate::value::{Bits, Lane, Lanes};

/// How often a buffer is moved to suit the alignment of an access.
const MAX_REPAIRS: usize = 6;

/// What the IR says about a trial.
pub(crate) struct Expected {
    pub(crate) items: Vec<ExpectedItem>,
    pub(crate) regions: Vec<Contents>,
    /// Calls may be missing or out of order without the code being wrong.
    pub(crate) loose_calls: bool,
    /// The function gives or stores something, but not one bit of it is specified.
    pub(crate) vacuous: bool,
    pub(crate) recipe: Recipe,
    pub(crate) draws: Vec<Draw>,
}

pub(crate) struct ExpectedItem {
    pub(crate) result: Lanes,
    /// The arguments of each call to a stub.
    pub(crate) calls: Vec<Vec<Lanes>>,
}

/// Interprets the function on an input, adding the effort to `work`.
pub(crate) fn attempt(
    scene: &Scene<'_>,
    mut recipe: Recipe,
    limit: u64,
    work: &mut u64,
) -> Result<(Trial, Expected), Stop> {
    let mut repairs = 0;
    loop {
        let mut run = Run::new(scene, &recipe, limit);
        let done = run.execute();
        *work += run.work.min(limit * 8);
        let stop = match done {
            Ok(()) => return Ok(record(scene, run)),
            Err(stop) => stop,
        };
        match stop {
            Stop::Misaligned { address, align } if repairs < MAX_REPAIRS => {
                let moved = realign(&run.inputs.draws, address, align).ok_or(stop)?;
                recipe.fixed.insert(moved.source, moved.lanes);
                repairs += 1;
            }
            _ => return Err(stop),
        }
    }
}

/// Moves the buffer nearest to a misaligned access.
fn realign(draws: &[Draw], address: u64, align: u64) -> Option<Draw> {
    let pointers =
        draws.iter().filter(|draw| draw.address).flat_map(|draw| (0..draw.lanes.len()).map(move |lane| (draw, lane)));
    let (draw, lane) = pointers.rev().min_by_key(|&(draw, lane)| draw.lanes[lane].saturated().abs_diff(address))?;
    let mut draw = draw.clone();
    draw.lanes[lane] = draw.lanes[lane].sub(&Bits::new(draw.ty.lane_bits, (address % align).into()));
    Some(draw)
}

fn record(scene: &Scene<'_>, run: Run<'_>) -> (Trial, Expected) {
    let results = run.traces.iter().flat_map(|trace| trace.result.iter().flat_map(|lanes| lanes.iter()));
    let specified: Vec<bool> = (results.map(|lane| !lane.open.is_ones()))
        .chain(run.memory.stored().map(|byte| byte.open != 0xff))
        .chain(run.traces.iter().flat_map(|trace| &trace.calls).map(|_| true))
        .collect();
    let vacuous = !specified.is_empty() && !specified.contains(&true);
    let (regions, contents) = run.memory.regions();
    let (mut inputs, mut items) = (Vec::new(), Vec::new());
    for trace in run.traces {
        let args = scene.signature.params.iter().zip(&trace.args).map(|(slot, lanes)| to_leaves(slot, lanes)).collect();
        let (stubs, calls) = trace.calls.into_iter().unzip();
        inputs.push(ItemInput { args, calls: stubs });
        items.push(ExpectedItem { result: trace.result.unwrap_or_default(), calls });
    }
    let (recipe, signature) = (run.inputs.recipe.clone(), scene.signature.clone());
    let trial = Trial { function: scene.id, signature, launch: run.launch, items: inputs, regions, seed: recipe.seed };
    (
        trial,
        Expected { items, regions: contents, loose_calls: run.loose_calls, vacuous, recipe, draws: run.inputs.draws },
    )
}

/// Known lanes, in the form that machines take.
pub(crate) fn to_leaves(slot: &Slot, lanes: &[Lane]) -> Vec<Leaf> {
    let mut lanes = lanes.iter().map(|lane| lane.bits.to_int());
    slot.leaves.iter().map(|leaf| lanes.by_ref().take(leaf.lanes as usize).collect()).collect()
}
