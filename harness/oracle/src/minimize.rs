//! Simplifies an input that shows a mismatch.

use crate::Mismatch;
use crate::case::{Expected, attempt};
use crate::compare::{Comparison, compare};
use crate::contract::{Program, Trial};
use crate::inputs::{Draw, Recipe};
use crate::scene::Scene;
use crate::search::LONG_WORK_LIMIT;
use crate::value::Bits;

/// Each round is one run of the machine.
const MAX_ROUNDS: usize = 16;
const MAX_EDITS: usize = 96;
const MAX_WORK: u64 = 500_000;

/// Keeps only some bits of some lanes, as (draw, lane, bits to keep).
type Edit = Vec<(usize, usize, Bits)>;

/// Clears as many bits of the input as it can while the mismatch stays.
pub(crate) fn minimize(scene: &Scene<'_>, program: &dyn Program, expected: &Expected, mut found: Mismatch) -> Mismatch {
    let (mut recipe, mut draws, mut work) = (expected.recipe.clone(), expected.draws.clone(), 0);
    let mut promising: Vec<Edit> = Vec::new();
    for _ in 0..MAX_ROUNDS {
        // Edits that kept the mismatch one by one often do so together, which saves a round for each.
        let together = (0..4).map(|halvings| promising[..promising.len() >> halvings].concat());
        let changes = |edit: &Edit| {
            edit.iter().any(|(draw, lane, keep)| {
                !bits_at(&draws, *draw, *lane).is_none_or(|bits| bits.and(&keep.resize(bits.width())) == *bits)
            })
        };
        let candidates = together.chain(edits(&draws)).filter(changes).take(MAX_EDITS);
        let (mut trials, mut rest): (Vec<Trial>, Vec<(Edit, Expected)>) = Default::default();
        for edit in candidates {
            if work < MAX_WORK
                && let Ok((trial, expected)) = attempt(scene, apply(&recipe, &draws, &edit), LONG_WORK_LIMIT, &mut work)
            {
                trials.push(trial);
                rest.push((edit, expected));
            }
        }
        let outcomes = if trials.is_empty() { Vec::new() } else { program.run(&trials) };
        let mut failing = trials.iter().zip(rest).zip(&outcomes).filter_map(|((trial, (edit, expected)), outcome)| {
            match compare(scene, trial, &expected, outcome) {
                Comparison::Differs(mismatch) => Some((edit, expected, mismatch)),
                _ => None,
            }
        });
        let Some((_, best, mismatch)) = failing.next() else { break };
        promising = failing.map(|(edit, ..)| edit).collect();
        (recipe, draws, found) = (best.recipe, best.draws, mismatch);
    }
    found
}

fn bits_at(draws: &[Draw], draw: usize, lane: usize) -> Option<&Bits> {
    draws.get(draw).filter(|draw| !draw.address)?.lanes.get(lane)
}

/// The boldest come first: runs of lanes made zero, then parts of single lanes.
fn edits(draws: &[Draw]) -> Vec<Edit> {
    let numbers = draws.iter().enumerate().filter(|(_, draw)| !draw.address);
    let lanes: Vec<_> = numbers
        .flat_map(|(index, draw)| draw.lanes.iter().enumerate().map(move |(lane, bits)| (index, lane, bits)))
        .filter(|(.., bits)| !bits.is_zero())
        .collect();
    let runs = std::iter::successors(Some(lanes.len().max(1)), |&len| (len > 1).then(|| len.div_ceil(2)));
    let zeroed = |run: &[(usize, usize, &Bits)]| {
        run.iter().map(|&(draw, lane, bits)| (draw, lane, Bits::zero(bits.width()))).collect()
    };
    let mut edits: Vec<Edit> = runs.flat_map(|len| lanes.chunks(len).map(zeroed)).take(MAX_EDITS).collect();
    for parts in [2, 4, 8, 16, 32, 64] {
        for &(draw, lane, bits) in lanes.iter().take(MAX_EDITS).filter(|(.., bits)| bits.width() * 2 > parts) {
            let (width, len) = (bits.width(), bits.width().div_ceil(parts));
            let cleared = (0..parts).rev().map(|part| Bits::low_ones(width, len).shl(part * len));
            edits.extend(cleared.map(|cleared| vec![(draw, lane, cleared.not())]));
        }
    }
    edits
}

fn apply(recipe: &Recipe, draws: &[Draw], edit: &Edit) -> Recipe {
    let mut draws = draws.to_vec();
    for (draw, lane, keep) in edit {
        if let Some(bits) = bits_at(&draws, *draw, *lane) {
            draws[*draw].lanes[*lane] = bits.and(&keep.resize(bits.width()));
        }
    }
    Recipe { fixed: draws.into_iter().map(|draw| (draw.source, draw.lanes)).collect(), ..recipe.clone() }
}
