//! Gives each node of a pattern's source its one type.

use std::collections::HashMap;

use super::model::Model;
use super::source::{Kind, Tree};
use super::types::{Constraint, SAME_AS, TypeSet};
use crate::Record;

/// `uses` are the types that the result's instructions accept for named leaves. They do not type the root: an
/// instruction's class says nothing about which operation it stands for.
pub(super) fn infer<'a>(model: &Model<'a>, tree: &mut Tree<'a>, uses: &[(&str, TypeSet)]) -> Result<(), String> {
    let mut problem =
        Problem { model, sets: Vec::new(), constraints: Vec::new(), reasons: Vec::new(), named: HashMap::new() };
    problem.add(tree)?;
    for &(name, types) in uses {
        if let Some(&at) = problem.named.get(name) {
            problem.require(Constraint::Within(at, types), format!("the instruction that reads ${name}"));
        }
    }
    let Problem { mut sets, constraints, reasons, .. } = problem;
    let outcome = model.types.solve(&mut sets, &constraints);

    let mut sets = sets.into_iter();
    tree.visit(&mut |node| node.types = sets.next().unwrap_or(0));
    if let Err(broken) = outcome {
        return Err(format!("its types contradict {}\n  types: {}", reasons[broken], tree.show(model)));
    }
    match tree.nodes().into_iter().find(|node| has_type(model, node) && node.types.count_ones() > 1) {
        Some(open) => Err(format!(
            "it is ambiguous: '{}' could be any of {}\n  types: {}",
            open.head(model),
            model.types.show(open.types),
            tree.show(model)
        )),
        None => Ok(()),
    }
}

pub(super) fn has_type(model: &Model<'_>, tree: &Tree<'_>) -> bool {
    match tree.kind {
        Kind::Operation(index) => model.operations[index].has_result,
        Kind::Payload(_) => false,
        _ => true,
    }
}

struct Problem<'m, 'a> {
    model: &'m Model<'a>,
    /// For each node, the root first.
    sets: Vec<TypeSet>,
    constraints: Vec<Constraint>,
    reasons: Vec<String>,
    named: HashMap<String, usize>,
}

impl<'a> Problem<'_, 'a> {
    fn require(&mut self, constraint: Constraint, reason: String) {
        self.constraints.push(constraint);
        self.reasons.push(reason);
    }

    /// Gives the index of the tree's root.
    fn add(&mut self, tree: &Tree<'a>) -> Result<usize, String> {
        let (model, at) = (self.model, self.sets.len());
        if !has_type(model, tree) {
            self.sets.push(tree.types);
        } else if tree.types & model.legal_types == 0 {
            let types = model.types.show(tree.types);
            return Err(if tree.types == 0 {
                "one node is given two types".into()
            } else {
                format!("no register class holds {types}")
            });
        } else {
            self.sets.push(tree.types & model.legal_types);
            for name in &tree.names {
                if let Some(first) = self.named.insert(name.clone(), at) {
                    self.require(Constraint::Between(first, at, SAME_AS), format!("the other use of ${name}"));
                }
            }
        }
        match tree.kind {
            Kind::Constant(_) => {
                let integers = model.types.such_that(|ty| ty.is_int());
                self.require(Constraint::Within(at, integers), "a constant, which is an integer".into());
            }
            Kind::Operation(index) => self.add_operation(tree, index, at)?,
            _ => {}
        }
        Ok(at)
    }

    fn add_operation(&mut self, tree: &Tree<'a>, index: usize, at: usize) -> Result<(), String> {
        let operation = &self.model.operations[index];
        let mut numbered: Vec<usize> = operation.has_result.then_some(at).into_iter().collect();
        let first_operand = numbered.len();
        for child in &tree.children {
            if !has_type(self.model, child) && !matches!(child.kind, Kind::Payload(_)) {
                return Err(format!("an operand of '{}' gives no value", operation.def.name()));
            }
            numbered.push(self.add(child)?);
        }
        // Flags stand only where a profile asks for them.
        let flags = self.model.types.flags();
        for (number, &node) in numbered.iter().enumerate() {
            let asks = |&(_, constraint, _): &(_, Constraint, _)| matches!(constraint, Constraint::Within(n, set) if (n, set) == (number, flags));
            if !operation.constraints.iter().any(asks) && self.sets[node] != flags {
                self.sets[node] &= !flags;
            }
        }
        for &(def, constraint, _) in &operation.constraints {
            let reason = format!("{} of '{}'", describe(def), operation.def.name());
            let node = |number: usize| {
                numbered.get(number).copied().ok_or_else(|| format!("{reason} names an operand that it lacks"))
            };
            let constraint = match constraint {
                Constraint::Within(number, set) => Constraint::Within(node(number)?, set),
                Constraint::Between(left, right, relation) => Constraint::Between(node(left)?, node(right)?, relation),
            };
            self.require(constraint, reason);
        }
        if operation.arity.is_none() {
            for pair in numbered[first_operand..].windows(2) {
                self.require(
                    Constraint::Between(pair[0], pair[1], SAME_AS),
                    format!("the other operands of '{}'", operation.def.name()),
                );
            }
            let counted = self.model.types.such_that(|ty| ty.lanes as usize == tree.children.len());
            if operation.variant == "Op::BuildVector" {
                self.require(Constraint::Within(at, counted), "the number of lanes".into());
            }
        }
        Ok(())
    }
}

/// A constraint as a profile writes it.
fn describe(constraint: Record<'_>) -> String {
    let class = constraint.classes().last().map_or("SDTypeConstraint", Record::name);
    format!("{class} on operand {}", constraint.int("Operand").unwrap_or(0))
}
