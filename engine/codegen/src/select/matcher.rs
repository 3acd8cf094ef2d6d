//! Matches one pattern against one node.

use super::facts::Matched;
use super::tables::{Pattern, Piece, Selector, Step};
use crate::dag::Op;

/// Appends the pieces of a match to `pieces`, or leaves it as it was.
pub(super) fn try_pattern(selector: &Selector, pattern: &Pattern, root: Matched<'_>, pieces: &mut Vec<Piece>) -> bool {
    let base = pieces.len();
    pieces.push(root.into());
    root.facts.root.set(root.id);
    let matched = selector.steps(pattern).iter().all(|&step| try_step(selector, step, root, base, pieces).is_some());
    if !matched {
        pieces.truncate(base);
    }
    matched
}

fn try_step(selector: &Selector, step: Step, root: Matched<'_>, base: usize, pieces: &mut Vec<Piece>) -> Option<()> {
    let node = |index: u8| match pieces[base + usize::from(index)] {
        Piece::Node(id) => Some(root.facts.node(id)),
        Piece::Operand(_) => None,
    };
    let holds = match step {
        Step::Operand(at, index) => {
            pieces.push(Piece::Node(*root.facts.dag.args(node(at)?.id).get(usize::from(index))?));
            true
        }
        Step::Immediate(at) => {
            pieces.push(Piece::imm(node(at)?.imm() as i64));
            true
        }
        Step::Complex { node: at, user, pattern } => {
            pieces.extend_from_slice(&selector.complex_patterns[usize::from(pattern)](node(at)?, node(user)?)?);
            true
        }
        Step::Op(at, Op::VectorConstant) => node(at)?.is_constant_vector(),
        Step::Op(at, op) => node(at)?.op() == op,
        Step::Type(at, ty) => node(at)?.ty() == ty,
        Step::Constant(at, value) => node(at)?.constant() == Some(value),
        Step::ImmediateIs(at, imm) => node(at)?.imm() == imm,
        Step::Same(first, second) => node(first)?.id == node(second)?.id,
        Step::Test(at, test) => selector.tests[usize::from(test)](node(at)?),
        Step::Repeatable(at) => node(at)?.is_repeatable_in(root.id),
        Step::Movable(at) => node(at)?.can_fold(),
    };
    holds.then_some(())
}
