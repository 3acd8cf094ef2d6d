//! Looks for inputs on which a function is defined.

use litdiff_ir::Attr;

use crate::case::{Expected, attempt};
use crate::contract::{Kind, Skip, Trial};
use crate::inputs::{CORNERS, Random, Recipe, Source};
use crate::scene::Scene;
use crate::value::Bits;
use crate::{Options, Stop};

/// The step limit of one run, in lanes computed, and that of a last try for a function that always needs more.
const WORK_LIMIT: u64 = 10_000;
pub(crate) const LONG_WORK_LIMIT: u64 = 2_000_000;
/// A costly function gets fewer trials: the work is capped at this much for each trial asked for.
const WORK_PER_TRIAL: u64 = 500;
const MIN_TRIALS: usize = 8;
/// Arguments of this many bits in all take every value.
const EXHAUSTIVE_BITS: u64 = 8;
const TAMENESS: [u64; 8] = [0, 30, 0, 100, 0, 70, 0, 10];

struct Search<'a> {
    scene: &'a Scene<'a>,
    cases: Vec<(Trial, Expected)>,
    work: u64,
    attempts: usize,
    races: usize,
    /// Why attempts failed, with counts.
    stops: Vec<(Stop, usize)>,
}

/// The trials for a function, or why there are none.
pub(crate) fn search(scene: &Scene<'_>, options: &Options) -> Result<Vec<(Trial, Expected)>, Skip> {
    let mut search = Search { scene, cases: Vec::new(), work: 0, attempts: 0, races: 0, stops: Vec::new() };
    let name = &scene.context.module.globals[scene.id].name;
    let seeds = &mut Random::new((options.seed, name));
    let budget = WORK_PER_TRIAL * options.trials as u64;
    for fixed in small_domain(scene) {
        if search.work < 4 * budget {
            let recipe = search.recipe(seeds);
            search.attempt(Recipe { fixed: fixed.into_iter().collect(), whole_group: false, ..recipe }, WORK_LIMIT);
        }
    }
    let wanted = search.cases.len() + options.trials;
    while search.cases.len() < wanted && search.attempts < 4 * wanted {
        if search.work > budget && (search.cases.len() >= MIN_TRIALS || search.work > 8 * budget) {
            break;
        }
        let recipe = search.recipe(seeds);
        search.attempt(recipe, WORK_LIMIT);
    }
    if search.cases.is_empty() && search.stops.iter().any(|(stop, _)| *stop == Stop::TooLong) {
        let recipe = search.recipe(seeds);
        search.attempt(Recipe { tameness: 100, initialized: true, corner: None, ..recipe }, LONG_WORK_LIMIT);
    }
    // The first mismatch is the one reported, and one item makes the plainer report.
    search.cases.sort_by_key(|(trial, _)| trial.items.len());
    match search.stops.iter().max_by_key(|(stop, count)| (matches!(stop, Stop::Unsupported(_)), *count)) {
        _ if !search.cases.is_empty() => Ok(search.cases),
        Some((Stop::Vacuous, _)) if let Some(id) = scene.unplaced.get() => {
            let name = &scene.context.module.globals[id].name;
            let variable = if name.is_empty() { "an unnamed variable".into() } else { format!("@{name}") };
            Err(Skip(format!("nothing to compare, as the machine cannot tell where {variable} lies")))
        }
        Some((stop, _)) => Err(Skip(stop.to_string())),
        None => Err(Skip::new("no trials were asked for")),
    }
}

impl Search<'_> {
    fn recipe(&self, seeds: &mut Random) -> Recipe {
        let scene = self.scene;
        // Where tame inputs are the only defined ones, try them more.
        let struggling = self.attempts >= 16 && self.cases.len() * 4 < self.attempts && self.attempts.is_multiple_of(2);
        let tameness =
            if struggling { seeds.one_of([60, 90, 100, 100]) } else { TAMENESS[self.attempts % TAMENESS.len()] };
        // One item is far cheaper, and for a kernel whose items all do the same it shows as much.
        let divergent = !scene.setup.kernel || scene.context.facts(scene.id, scene.function).reads_ids;
        let worthwhile = self.attempts % if divergent { 5 } else { 31 } == 1 && self.races < 3;
        let whole_group = scene.setup.launch.items() > 1 && (worthwhile || requires_group(scene));
        Recipe {
            seed: seeds.word(),
            tameness,
            initialized: self.attempts.is_multiple_of(3),
            whole_group,
            corner: Some(self.attempts / 4).filter(|&corner| self.attempts % 4 == 2 && corner < CORNERS * CORNERS),
            ..Recipe::default()
        }
    }

    fn attempt(&mut self, recipe: Recipe, limit: u64) {
        self.attempts += 1;
        // A group's work counts for less, so that it does not crowd out the other trials.
        let (mut work, share) = (0, if recipe.whole_group { 2 } else { 1 });
        let outcome = attempt(self.scene, recipe, limit, &mut work);
        self.work += work / share;
        let stop = match outcome {
            Ok((_, expected)) if expected.vacuous => Stop::Vacuous,
            Ok(case) => return self.cases.push(case),
            Err(Stop::Misaligned { .. }) => Stop::Undefined("a misaligned access"),
            Err(stop) => stop,
        };
        self.races += usize::from(stop == Stop::Race);
        match self.stops.iter_mut().find(|(known, _)| *known == stop) {
            Some((_, count)) => *count += 1,
            None => self.stops.push((stop, 1)),
        }
    }
}

/// Whether the function states the size of its work group.
fn requires_group(scene: &Scene<'_>) -> bool {
    let module = scene.context.module;
    let required =
        module.metadata_kind("reqd_work_group_size").and_then(|kind| module.globals[scene.id].metadata.get(kind));
    required.is_some() || module.attributes[scene.function.attrs.function].string("nvvm.reqntid").is_some()
}

/// Every assignment of the arguments that are no pointers, if there are few.
fn small_domain(scene: &Scene<'_>) -> Vec<Vec<(Source, Vec<Bits>)>> {
    let slots = scene.signature.params.iter().enumerate().filter(|(_, slot)| !slot.attrs.has(Attr::ImmArg));
    let leaves: Vec<_> = slots
        .flat_map(|(index, slot)| {
            (0..).zip(&slot.leaves).map(move |(leaf, ty)| (Source::Argument { item: 0, index, leaf }, ty))
        })
        .filter(|(_, ty)| !matches!(ty.kind, Kind::Pointer(_)))
        .collect();
    let bits @ 1..=EXHAUSTIVE_BITS = leaves.iter().map(|(_, ty)| ty.bits()).sum() else { return Vec::new() };
    let assignment = |mut number: u128| {
        let mut lane = |width| (Bits::new(width, number), number >>= width).0;
        leaves.iter().map(|&(source, ty)| (source, (0..ty.lanes).map(|_| lane(ty.lane_bits)).collect())).collect()
    };
    if requires_group(scene) { Vec::new() } else { (0..1 << bits).map(assignment).collect() }
}
