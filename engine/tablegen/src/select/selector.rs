//! Writes patterns as the engine's matcher tables.

use std::collections::HashMap;

use super::expr::Fields;
use super::infer::has_type;
use super::model::Model;
use super::pattern::{Patterns, Variant, is_register, typed_by};
use super::result::Item;
use super::source::{Kind, Tree};
use super::{Numbering, Result, rust_list};
use crate::Error;

/// A `Selector`, as Rust.
pub(super) fn write<'a>(model: &Model<'a>, patterns: &Patterns<'a>) -> Result<String> {
    let mut tables = Tables {
        model,
        shapes: Vec::new(),
        steps: Vec::new(),
        emits: Vec::new(),
        tests: Numbering::default(),
        transforms: Numbering::default(),
    };
    let rows = patterns.variants.iter().map(|variant| tables.add(variant)).collect::<Result<Vec<_>>>()?;
    let types = |root| typed_by(model, root).map(|tree| tree.map_or("Ty::VOID".into(), |tree| tables.type_of(tree)));
    let roots: Vec<_> = patterns.variants.iter().map(|it| (it.operation, types(&it.tree).join(", "))).collect();
    let (mut groups, mut end) = (Vec::new(), 0);
    for run in roots.chunk_by(|a, b| a == b) {
        groups.push((run[0].0, format!("([{}], {end}..{})", run[0].1, end + run.len())));
        end += run.len();
    }
    let starts = (0..=model.operations.len()).map(|index| groups.partition_point(|group| group.0 < index));
    let complex =
        model.records.derived_from("ComplexPattern").map(|def| def.string("SelectFunc")).collect::<Result<Vec<_>>>()?;
    let describe =
        |definition: &super::pattern::Definition| format!("{}: {}\n", definition.def.location(), definition.source);
    Ok(format!(
        "Selector {{\npatterns: {},\nshapes: {},\ngroups: {},\nstarts: {},\nsteps: {},\nemits: {},\ntests: {},\ntransforms: {},\ncomplex_patterns: {},\nsources: {:?},\n}}",
        rust_list(rows),
        rust_list(tables.shapes),
        rust_list(groups.iter().map(|group| &group.1)),
        rust_list(starts),
        rust_list(tables.steps),
        rust_list(tables.emits),
        rust_list(tables.tests.0.iter().map(|code| format!("|n| {{ let imm = n.imm() as i64; {code} }}"))),
        rust_list(tables.transforms.0.iter().map(|code| format!("|n, imm| {{ {code} }}"))),
        rust_list(complex),
        patterns.definitions.iter().map(describe).collect::<String>(),
    ))
}

struct Tables<'m, 'a> {
    model: &'m Model<'a>,
    shapes: Vec<String>,
    steps: Vec<String>,
    emits: Vec<String>,
    tests: Numbering<'a>,
    transforms: Numbering<'a>,
}

/// What one variant's steps have found so far.
#[derive(Default)]
struct Found<'t, 'a> {
    pieces: usize,
    /// The piece of each named node.
    nodes: HashMap<&'t str, (usize, &'t Tree<'a>)>,
    /// The pieces that complex patterns have made.
    made: HashMap<&'t str, std::ops::Range<usize>>,
    /// Complex patterns cost the most, so they run when all else has matched: each with its node and that one's user.
    complex: Vec<(usize, usize, &'t Tree<'a>)>,
    /// The piece that is a leaf of the type `flags`.
    flags: Option<usize>,
}

impl<'a> Tables<'_, 'a> {
    /// Gives the variant's row.
    fn add(&mut self, variant: &Variant<'a>) -> Result<String> {
        let (first_step, first_emit) = (self.steps.len(), self.emits.len());
        let mut found = Found { pieces: 1, ..Found::default() };
        self.check(&variant.tree, 0, 0, &mut found);
        for (node, user, tree) in std::mem::take(&mut found.complex) {
            let Kind::Complex(def, names) = &tree.kind else { continue };
            self.steps
                .push(format!("Step::Complex {{ node: {node}, user: {user}, pattern: {} }}", self.model.index(*def)));
            let made = found.pieces..found.pieces + def.index("NumOperands")?;
            found.made.extend(names.iter().zip(made.clone()).map(|(&name, piece)| (name, piece..piece + 1)));
            found.made.extend(tree.names.iter().map(|name| (&name[..], made.clone())));
            found.pieces = made.end;
        }
        if found.pieces > u8::MAX.into() {
            return Err(Error::new(format!("a pattern has more than {} nodes", u8::MAX)));
        }
        self.emits.extend(found.flags.map(|piece| format!("Emit::NeedsFlags({piece})")));
        variant.program.items.iter().for_each(|item| self.emit(item, &found));
        let (mut shape, mut mask) = (0, 0u32);
        for (child, shift) in variant.tree.children.iter().zip([0, 16]) {
            if let Some(operation) = self.operation_of(child) {
                (shape, mask) = (shape | operation << shift, mask | 0xffff << shift);
            }
        }
        self.shapes.push(format!("Shape {{ operations: {shape}, mask: {mask} }}"));
        Ok(format!(
            "Pattern {{ requires: {}, steps: {first_step}..{}, emits: {first_emit}..{}, source: {} }}",
            variant.requires,
            self.steps.len(),
            self.emits.len(),
            variant.definition
        ))
    }

    fn type_of(&self, tree: &Tree<'a>) -> String {
        let ty = self.model.types.members(tree.types).next().filter(|_| has_type(self.model, tree));
        ty.map_or_else(|| "Ty::VOID".into(), |ty| ty.rust())
    }

    /// The one operation that a node which matches `tree` can have.
    fn operation_of(&self, tree: &Tree<'a>) -> Option<usize> {
        let operations = &self.model.operations;
        match tree.kind {
            Kind::Operation(index) => Some(index).filter(|_| operations[index].variant != "Op::VectorConstant"),
            Kind::Constant(_) if self.model.types.members(tree.types).all(|ty| ty.lanes == 0) => {
                operations.iter().position(|operation| operation.variant == "Op::Constant")
            }
            _ => None,
        }
    }

    fn reads_memory(&self, tree: &Tree<'a>) -> bool {
        tree.nodes()
            .iter()
            .any(|node| matches!(node.kind, Kind::Operation(index) if self.model.operations[index].has("SDNPMayLoad")))
    }

    /// Adds the steps that match `tree` against the piece `at`.
    fn check<'t>(&mut self, tree: &'t Tree<'a>, at: usize, user: usize, found: &mut Found<'t, 'a>) {
        let mut is_repeated = false;
        for name in &tree.names {
            let &mut (first, _) = found.nodes.entry(name).or_insert((at, tree));
            if first != at {
                self.steps.push(format!("Step::Same({first}, {at})"));
                is_repeated = true;
            }
        }
        match tree.kind {
            Kind::Operation(index) if at > 0 => {
                self.steps.push(format!("Step::Op({at}, {})", self.model.operations[index].variant));
                if self.reads_memory(tree) {
                    self.steps.push(format!("Step::Movable({at})"));
                } else if !tree.children.is_empty() {
                    self.steps.push(format!("Step::Repeatable({at})"));
                }
            }
            Kind::Constant(number) => self.steps.push(format!("Step::Constant({at}, {number})")),
            Kind::Any if tree.types == self.model.types.flags() => found.flags = Some(at),
            Kind::Complex(..) if !is_repeated => found.complex.push((at, user, tree)),
            _ => {}
        }
        for &test in &tree.tests {
            self.steps.push(format!("Step::Test({at}, {})", self.tests.of(test)));
        }
        for (index, child) in tree.children.iter().enumerate() {
            self.steps.push(match child.kind {
                Kind::Payload(_) => format!("Step::Immediate({at})"),
                _ => format!("Step::Operand({at}, {index}, {})", self.type_of(child)),
            });
            if let Kind::Payload(Some(number)) = child.kind {
                self.steps.push(format!("Step::ImmediateIs({at}, {})", number as u64));
            }
            found.pieces += 1;
            self.check(child, found.pieces - 1, at, found);
        }
    }

    fn emit(&mut self, item: &Item<'a>, found: &Found<'_, 'a>) {
        let (name, transform) = match *item {
            Item::Ready(ref emit) => return self.emits.push(emit.clone()),
            Item::Named(name, transform) => (name, transform),
        };
        let (pieces, tree) = match found.made.get(name) {
            Some(pieces) => (pieces.clone(), None),
            None => (found.nodes[name].0..found.nodes[name].0 + 1, Some(found.nodes[name].1)),
        };
        let transform = transform.or(tree.map(|tree| tree.transform)).filter(|code| !code.is_empty());
        for piece in pieces {
            self.emits.push(match transform {
                Some(code) => format!("Emit::Transformed({piece}, {})", self.transforms.of(code)),
                None if tree.is_none_or(|tree| is_register(self.model, tree)) => format!("Emit::Piece({piece})"),
                None => format!("Emit::Value({piece})"),
            });
        }
    }
}
