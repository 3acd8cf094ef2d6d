//! Comparisons as one page that needs no other file.

use std::collections::BTreeMap;

use minijinja::{Environment, Value, context};
use similar::{Algorithm, DiffTag};

use super::Class;
use super::compare::{Change, Comparison};
use super::report::{self, Totals};
use crate::Llc;

/// Changes below `least` start out hidden.
pub(super) fn page(comparisons: &[Comparison], old: &Llc, new: &Llc, least: Class) -> Result<String, String> {
    let mut by_target = BTreeMap::<&str, Vec<&Comparison>>::new();
    comparisons.iter().for_each(|comparison| by_target.entry(&comparison.target).or_default().push(comparison));
    let summarize = |(name, comparisons): (&str, Vec<&Comparison>)| {
        let Totals { functions, classes, instructions, wrong } = Totals::of(comparisons);
        context! { name, functions, classes, instructions, wrong }
    };
    let rows = comparisons.iter().flat_map(|comparison| {
        let changed = comparison.changes().iter().filter(|change| change.class > Class::Same);
        changed.map(move |change| row(comparison, change))
    });
    let values = context! {
        old => old.to_string(),
        new => new.to_string(),
        classes => Class::CHANGES.map(|class| context! { name => class.name(), is_shown => class >= least }),
        targets => by_target.into_iter().map(summarize).collect::<Value>(),
        rows => rows.collect::<Value>(),
        rejections => report::rejections(comparisons),
    };
    // The name's extension turns on escaping.
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
    page.map_err(|cause| format!("cannot make the page: {cause}"))
}

fn row(comparison: &Comparison, change: &Change) -> Value {
    let [old, new] = change.shown();
    // Each side has a blank where only the other has a line, so that equal lines stand level.
    let mut sides = [Vec::new(), Vec::new()];
    for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let height = old_range.len().max(new_range.len());
        for (side, lines) in sides.iter_mut().zip([&old[old_range], &new[new_range]]) {
            side.extend((0..height).map(|index| (lines.get(index), tag != DiffTag::Equal && index < lines.len())));
        }
    }
    context! {
        title => comparison.compilation.title(&comparison.path),
        target => comparison.target,
        function => change.function,
        class => change.class.name(),
        instructions => change.code.each_ref().map(|code| code.instructions),
        verdicts => change.verdicts.as_ref().map_or(Default::default(), |verdicts| verdicts.each_ref().map(report::verdict)),
        wrong => change.is_wrong(),
        evidence => report::evidence(change),
        ir => change.ir,
        sides,
    }
}
