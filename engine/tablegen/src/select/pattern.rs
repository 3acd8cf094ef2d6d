//! Checks a target's patterns, and puts them in the order that the selector tries them.

use std::cmp::Reverse;

use super::Result;
use super::expr::{Dag, Expr, Fields};
use super::infer::{has_type, infer};
use super::model::{Instruction, Model};
use super::result::{self, Program};
use super::source::{self, Kind, Tree};
use crate::eval::fits;
use crate::{Error, Record};

/// A `Pattern`, or an entry in an instruction's list.
pub(super) struct Definition<'a> {
    pub(super) def: Record<'a>,
    pub(super) source: Expr<'a>,
    result: Expr<'a>,
}

/// One shape of a definition, fully typed.
pub(super) struct Variant<'a> {
    pub(super) definition: usize,
    pub(super) operation: usize,
    pub(super) tree: Tree<'a>,
    pub(super) program: Program<'a>,
    /// One bit for each predicate.
    pub(super) requires: u128,
    complexity: i64,
}

pub(super) struct Patterns<'a> {
    pub(super) definitions: Vec<Definition<'a>>,
    /// By root operation, then by root type, then best first.
    pub(super) variants: Vec<Variant<'a>>,
}

impl Definition<'_> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        self.def.error(format!("in the pattern {}: {message}", self.source))
    }
}

impl<'a> Patterns<'a> {
    pub(super) fn new(model: &Model<'a>) -> Result<Self> {
        let mut definitions = Vec::new();
        for instruction in &model.instructions {
            for pattern in instruction.def.exprs("Pattern")? {
                definitions.push(own_pattern(model, instruction, pattern)?);
            }
        }
        for def in model.records.derived_from("Pattern") {
            definitions.push(Definition { def, source: def.expr("Source"), result: def.expr("Result") });
        }
        let mut variants = Vec::new();
        for (index, definition) in definitions.iter().enumerate() {
            let trees = source::variants(model, &definition.source).map_err(|fault| definition.error(fault))?;
            for tree in trees {
                variants.push(variant(model, definition, index, tree)?);
            }
        }
        variants.sort_by_key(|variant| {
            (root_key(model, variant), Reverse(variant.complexity), variant.program.instructions)
        });
        let variants = remove_hidden(model, &definitions, variants)?;
        Ok(Patterns { definitions, variants })
    }
}

/// `(set $dst, SOURCE)` selects the instruction with the inputs that the source names.
fn own_pattern<'a>(model: &Model<'a>, instruction: &Instruction<'a>, pattern: Expr<'a>) -> Result<Definition<'a>> {
    let def = instruction.def;
    let source = match pattern {
        Expr::Dag(Dag { operator, args }) if operator.name() == "set" => match &args[..] {
            [(name, typed), source] if instruction.results.first().is_some_and(|result| result.name == *name) => {
                let types = typed.def().and_then(|typed| model.class_of(typed)).map(|class| model.classes[class].types);
                let only =
                    types.filter(|types| types.count_ones() == 1).and_then(|types| model.types.members(types).next());
                match only.map(|ty| ty.def).or(typed.def().filter(|typed| typed.is_a("ValueType"))) {
                    Some(operator) => Expr::Dag(Dag { operator, args: vec![source.clone()] }),
                    None => source.1.clone(),
                }
            }
            _ => return Err(def.error("'set' takes the instruction's first result and a source")),
        },
        source => source,
    };
    let args =
        instruction.inputs.iter().filter(|input| input.name.is_some()).map(|input| (input.name, Expr::Unset)).collect();
    Ok(Definition { def, source, result: Expr::Dag(Dag { operator: def, args }) })
}

fn variant<'a>(
    model: &Model<'a>,
    definition: &Definition<'a>,
    index: usize,
    mut tree: Tree<'a>,
) -> Result<Variant<'a>> {
    let def = definition.def;
    let Kind::Operation(operation) = tree.kind else { return Err(definition.error("its root must be an operation")) };
    let mut program = result::compile(model, &definition.result, &|name| width(&tree, name))
        .map_err(|fault| definition.error(fault))?;
    let is_register = |name: &str| tree.nodes().iter().any(|node| is_named(node, name) && is_register(model, node));
    if let Some(name) = program.immediates.iter().find(|name| is_register(name)) {
        return Err(definition.error(format!("${name} is used as a number, but matches any value")));
    }
    if let Some(name) = program.names().find(|name| is_named(&tree, name) && is_register(name)) {
        return Err(definition.error(format!("the result needs ${name}, which is the value that it computes")));
    }
    program.uses.retain(|(name, _)| is_register(name));
    infer(model, &mut tree, &program.uses).map_err(|fault| definition.error(fault))?;
    let gives_flags = has_type(model, &tree) && tree.types == model.types.flags();
    if gives_flags && !program.sets_flags {
        return Err(definition.error("it computes flags, but its last instruction has no Defs"));
    }
    if has_type(model, &tree) && !gives_flags && program.types.is_none_or(|types| types & tree.types == 0) {
        let given = program.types.map_or("no value".into(), |types| model.types.show(types));
        return Err(
            definition.error(format!("it computes {}, but its result gives {given}", model.types.show(tree.types)))
        );
    }

    extend_constants(model, &mut tree).map_err(|fault| definition.error(fault))?;

    let complexity =
        tree.nodes().iter().map(|node| complexity(model, node)).fold(def.int("AddedComplexity")?, i64::saturating_add);
    // It costs least, so it goes first.
    tree.tests.splice(0..0, Some(def.string("RootTest")?.trim()).filter(|test| !test.is_empty()));
    let mut requires = 0;
    for predicate in def.defs("Predicates")? {
        requires |= 1u128
            .checked_shl(model.index(predicate) as u32)
            .ok_or_else(|| predicate.error("there are more than 128 predicates"))?;
    }
    Ok(Variant { definition: index, operation, tree, program, requires, complexity })
}

/// The matcher sees constants sign-extended, so `0xffff0000` as an `i32` has to become `-0x10000`.
fn extend_constants<'a>(model: &Model<'a>, tree: &mut Tree<'a>) -> std::result::Result<(), String> {
    if let (Kind::Constant(number), Some(ty)) = (&mut tree.kind, model.types.members(tree.types).next()) {
        let width = ty.bits.clamp(1, 64);
        if !fits(*number, width as usize) {
            return Err(format!("it can never match, because {number} does not fit in {}", ty.def.name()));
        }
        *number = *number << (64 - width) >> (64 - width);
    }
    tree.children.iter_mut().try_for_each(|child| extend_constants(model, child))
}

fn is_named(tree: &Tree<'_>, name: &str) -> bool {
    tree.names.iter().any(|own| own == name)
}

/// Whether its name stands for a register in a result.
pub(super) fn is_register<'a>(model: &Model<'a>, tree: &Tree<'a>) -> bool {
    matches!(tree.kind, Kind::Any | Kind::Operation(_)) && !tree.is_literal(model)
}

/// How many operands a name stands for.
fn width(tree: &Tree<'_>, name: &str) -> Option<usize> {
    tree.nodes().into_iter().find_map(|node| match &node.kind {
        Kind::Complex(_, pieces) if pieces.contains(&name) => Some(1),
        Kind::Complex(def, _) if is_named(node, name) => def.index("NumOperands").ok(),
        _ => is_named(node, name).then_some(1),
    })
}

fn complexity<'a>(model: &Model<'a>, node: &Tree<'a>) -> i64 {
    let own = match &node.kind {
        Kind::Constant(_) => 7,
        Kind::Operation(_) if node.is_literal(model) => 5,
        Kind::Operation(_) => 3,
        Kind::Complex(def, _) => def.int("Complexity").unwrap_or(0),
        Kind::Payload(Some(_)) => 1,
        Kind::Any | Kind::Payload(None) => 0,
    };
    own + node.tests.len() as i64
}

fn root_key<'a>(model: &Model<'a>, variant: &Variant<'a>) -> (usize, [Option<impl Ord + use<>>; 2]) {
    let order = |tree: &Tree<'a>| model.types.members(tree.types).next().filter(|_| has_type(model, tree));
    (variant.operation, typed_by(model, &variant.tree).map(|tree| tree.and_then(order).map(|ty| ty.order())))
}

/// The nodes whose types group the patterns: the root and, if that gives flags or nothing, its first operand.
pub(super) fn typed_by<'t, 'a>(model: &Model<'a>, root: &'t Tree<'a>) -> [Option<&'t Tree<'a>>; 2] {
    let says_little = !has_type(model, root) || root.types == model.types.flags();
    [Some(root), root.children.first().filter(|_| says_little)]
}

/// Drops each variant that an earlier one always beats. A definition that has none left is an error.
fn remove_hidden<'a>(
    model: &Model<'a>,
    definitions: &[Definition<'a>],
    sorted: Vec<Variant<'a>>,
) -> Result<Vec<Variant<'a>>> {
    let mut kept: Vec<Variant> = Vec::new();
    let mut winners = vec![None; definitions.len()];
    for variant in sorted {
        let rivals = kept.iter().rev().take_while(|rival| root_key(model, rival) == root_key(model, &variant));
        match rivals
            .into_iter()
            .find(|rival| rival.requires & !variant.requires == 0 && covers(model, &rival.tree, &variant.tree))
        {
            Some(winner) => winners[variant.definition] = Some(winner.definition),
            None => kept.push(variant),
        }
    }
    let mut is_kept = vec![false; definitions.len()];
    kept.iter().for_each(|variant| is_kept[variant.definition] = true);
    let Some(hidden) = is_kept.iter().position(|&is_kept| !is_kept) else { return Ok(kept) };
    Err(definitions[hidden].error(match winners[hidden].map(|winner| &definitions[winner]) {
        Some(winner) => {
            format!("it can never match, because {} at {} always wins", winner.source, winner.def.location())
        }
        None => "it can never match, because constants are folded before selection".into(),
    }))
}

/// Whether `general` matches all that `special` does.
fn covers<'a>(model: &Model<'a>, general: &Tree<'a>, special: &Tree<'a>) -> bool {
    let mut pairs = Vec::new();
    let share_name = |a: &Tree<'_>, b: &Tree<'_>| a.names.iter().any(|name| is_named(b, name));
    covers_shape(model, general, special, &mut pairs)
        && pairs
            .iter()
            .enumerate()
            .all(|(index, a)| pairs[..index].iter().all(|b| !share_name(a.0, b.0) || share_name(a.1, b.1)))
}

fn covers_shape<'t, 'a>(
    model: &Model<'a>,
    general: &'t Tree<'a>,
    special: &'t Tree<'a>,
    pairs: &mut Vec<(&'t Tree<'a>, &'t Tree<'a>)>,
) -> bool {
    pairs.push((general, special));
    let same_kind = match (&general.kind, &special.kind) {
        (Kind::Any, _) | (Kind::Payload(None), Kind::Payload(_)) => true,
        (Kind::Operation(_), Kind::Constant(_)) => general.is_constant(model),
        (Kind::Complex(first, _), Kind::Complex(second, _)) => first == second,
        (first, second) => first == second && general.children.len() == special.children.len(),
    };
    same_kind
        && (!has_type(model, general) || general.types == special.types)
        && general.tests.iter().all(|test| special.tests.contains(test))
        && general
            .children
            .iter()
            .zip(&special.children)
            .all(|(general, special)| covers_shape(model, general, special, pairs))
}
