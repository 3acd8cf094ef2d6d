//! Whether what a machine saw refines what the IR says, and where it differs if not.

use litdiff_ir::GlobalId;

use crate::case::{Expected, ExpectedItem};
use crate::contract::{Fault, ItemInput, ItemOutput, Leaf, Observation, Outcome, Skip, Slot, Trial};
use crate::inputs::{Draw, Source};
use crate::memory::{Contents, Place, Zone};
use crate::scene::Scene;
use crate::value::show::show;
use crate::value::{Bits, Lane};
use crate::{Input, Mismatch};

/// How many bytes of differing memory are shown.
const SHOWN_BYTES: usize = 16;

pub(crate) enum Comparison {
    Same,
    Differs(Mismatch),
    /// The calls differ in a way that the callees' attributes allow, so the stubs gave other results; or the
    /// machine stopped at a poison value.
    Incomparable,
    Skipped(Skip),
}

pub(crate) fn compare(scene: &Scene<'_>, trial: &Trial, expected: &Expected, outcome: &Outcome) -> Comparison {
    let comparer = Comparer { scene, trial, expected };
    let found = match outcome {
        Outcome::Skipped(skip) => return Comparison::Skipped(skip.clone()),
        Outcome::Fault(Fault::UnexpectedCall(_)) if expected.loose_calls => return Comparison::Incomparable,
        Outcome::Fault(Fault::Unextended(_)) if expected.items.iter().any(passes_poison) => {
            return Comparison::Incomparable;
        }
        Outcome::Fault(fault) => Some(difference("behaviour".into(), "returns".into(), fault.to_string())),
        Outcome::Finished(seen)
            if seen.items.len() != trial.items.len() || seen.regions.len() != trial.regions.len() =>
        {
            return Comparison::Skipped(Skip::new("the machine's answer is incomplete"));
        }
        Outcome::Finished(seen) => match comparer.each_item(seen, Comparer::calls) {
            Some(_) if expected.loose_calls => return Comparison::Incomparable,
            found => found.or_else(|| comparer.each_item(seen, Comparer::result)).or_else(|| comparer.memory(seen)),
        },
    };
    let describe =
        |found| Mismatch { input: expected.draws.iter().map(|draw| comparer.input(draw)).collect(), ..found };
    found.map(describe).map_or(Comparison::Same, Comparison::Differs)
}

fn passes_poison(item: &ExpectedItem) -> bool {
    item.calls.iter().flatten().chain([&item.result]).any(|lanes| lanes.iter().any(Lane::is_poison))
}

fn difference(place: String, expected: String, observed: String) -> Mismatch {
    Mismatch { input: Vec::new(), place, expected, observed }
}

struct Comparer<'a> {
    scene: &'a Scene<'a>,
    trial: &'a Trial,
    expected: &'a Expected,
}

type ItemCheck<'a> = fn(&Comparer<'a>, &ItemInput, &ExpectedItem, &ItemOutput) -> Option<Mismatch>;

impl<'a> Comparer<'a> {
    fn each_item(&self, seen: &Observation, check: ItemCheck<'a>) -> Option<Mismatch> {
        (0..seen.items.len()).find_map(|item| {
            let found = check(self, &self.trial.items[item], &self.expected.items[item], &seen.items[item])?;
            Some(Mismatch { place: found.place + &self.of_item(item), ..found })
        })
    }

    fn of_item(&self, item: usize) -> String {
        if self.trial.items.len() > 1 { format!(" of item {item}") } else { String::new() }
    }

    fn name(&self, callee: Option<GlobalId>) -> String {
        callee.map_or("a function pointer".into(), |id| format!("@{}", self.scene.context.module.globals[id].name))
    }

    fn result(&self, _: &ItemInput, expected: &ExpectedItem, seen: &ItemOutput) -> Option<Mismatch> {
        value(&self.trial.signature.result, &expected.result, &seen.result, || "result".into())
    }

    fn calls(&self, input: &ItemInput, expected: &ExpectedItem, seen: &ItemOutput) -> Option<Mismatch> {
        for (number, ((stub, expected), seen)) in input.calls.iter().zip(&expected.calls).zip(&seen.calls).enumerate() {
            let arguments = stub.signature.params.iter().zip(expected).zip(seen).enumerate();
            for (index, ((slot, expected), seen)) in arguments.filter(|(_, (_, seen))| !seen.is_empty()) {
                let place = || format!("argument {} of call {}, to {}", index + 1, number + 1, self.name(stub.callee));
                if let Some(found) = value(slot, expected, seen, place) {
                    return Some(found);
                }
            }
        }
        let missing = input.calls.get(seen.calls.len())?;
        let place = format!("call {}", seen.calls.len() + 1);
        Some(difference(place, format!("a call to {}", self.name(missing.callee)), "none".into()))
    }

    fn memory(&self, seen: &Observation) -> Option<Mismatch> {
        self.expected.regions.iter().zip(&seen.regions).find_map(|(Contents { start, values, open }, seen)| {
            let wrong = |&index: &usize| seen.get(index).is_none_or(|byte| byte & !open[index] != values[index]);
            let first = (values != seen).then(|| (0..values.len()).find(wrong))??;
            let last = (first..values.len().min(first + SHOWN_BYTES)).rfind(wrong)?;
            let shown = first / 4 * 4..(last + 1).next_multiple_of(4).min(values.len());
            let hex = |byte: &dyn Fn(usize) -> Option<u8>| {
                shown
                    .clone()
                    .map(|at| byte(at).map_or("??".into(), |byte| format!("{byte:02x}")))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let place = format!("bytes at {}", self.place(start.plus(shown.start as u64)));
            Some(difference(place, hex(&|at| (open[at] != 0xff).then(|| values[at])), hex(&|at| seen.get(at).copied())))
        })
    }

    /// A place in terms of the variable or the nearest argument.
    fn place(&self, Place { zone, offset }: Place) -> String {
        let relative = |base: String, offset: i64| if offset == 0 { base } else { format!("{base}{offset:+}") };
        if let Zone::Object(object) = zone {
            return relative(self.name(Some(litdiff_ir::EntityRef::new(object as usize))), offset as i64);
        }
        let arguments = self.expected.draws.iter().filter(|draw| matches!(draw.source, Source::Argument { .. }));
        let distances = arguments
            .filter(|draw| draw.address && !draw.ty.vector)
            .map(|draw| (draw, offset.wrapping_sub(draw.lanes[0].saturated()) as i64));
        match distances.min_by_key(|(_, distance)| distance.unsigned_abs()) {
            Some((draw, distance)) if distance.unsigned_abs() < 1 << 22 => relative(self.source(draw.source), distance),
            _ => format!("{offset:#x}"),
        }
    }

    fn source(&self, source: Source) -> String {
        let part = |slot: &Slot, leaf: usize| if slot.leaves.len() > 1 { format!(".{leaf}") } else { String::new() };
        match source {
            Source::Argument { item, index, leaf } => {
                let params = &self.scene.function.params;
                let number = || params[..index].iter().filter(|param| param.name.is_none()).count().to_string();
                let name = params[index].name.as_deref().map_or_else(number, String::from);
                let item = if self.scene.setup.kernel { String::new() } else { self.of_item(item) };
                format!("%{name}{}{item}", part(&self.trial.signature.params[index], leaf))
            }
            Source::Memory(place) => format!("[{}]", self.place(place)),
            Source::Stub { item, call, leaf } => {
                let stub = &self.trial.items[item].calls[call];
                let (part, item) = (part(&stub.signature.result, leaf), self.of_item(item));
                format!("result{part} of call {}{item}, to {}", call + 1, self.name(stub.callee))
            }
        }
    }

    fn input(&self, draw: &Draw) -> Input {
        let lanes: Vec<Lane> = draw.lanes.iter().cloned().map(Lane::from).collect();
        Input { name: self.source(draw.source), value: show(&[draw.ty], &lanes) }
    }
}

fn value(slot: &Slot, expected: &[Lane], seen: &[Leaf], place: impl Fn() -> String) -> Option<Mismatch> {
    let seen = || seen.iter().flatten().map(Bits::from_int);
    let same = seen().count() == expected.len() && expected.iter().zip(seen()).all(|(lane, bits)| lane.allows(&bits));
    (!same).then(|| {
        difference(
            place(),
            show(&slot.leaves, expected),
            show(&slot.leaves, &seen().map(Lane::from).collect::<Vec<_>>()),
        )
    })
}
