//! Instruction selection: patterns are chosen from the last node to the first, and emitted from the first to the last.

mod emit;
mod emitter;
mod facts;
mod matched;
mod matcher;
pub mod tables;

pub use emitter::Emitter;
pub(crate) use facts::Facts;
pub use matched::Matched;
use matcher::Matcher;
use tables::{Emit, Pattern, Piece, Selector};

use crate::dag::{Dag, NodeId, Op};
use crate::lanes::divergence;
use crate::mir::{Function, Unit};
use crate::{Target, Unsupported};

/// `on_select` is told the source of each pattern that is used.
/// `in_vector` is that of a GPU's [`Divergence`](divergence::Divergence).
pub(crate) fn select(
    dag: &Dag,
    target: &dyn Target,
    in_vector: Vec<bool>,
    on_select: Option<crate::OnSelect<'_>>,
) -> Result<Function, Unsupported> {
    let mut facts = Facts::new(dag, target);
    facts.divergent = in_vector;
    let cover = choose_patterns(&facts, target)?;
    for choice in on_select.map_or(&[][..], |_| &cover.choices) {
        if let (Choice::Pattern(pattern, _), Some(on_select)) = (choice, on_select) {
            on_select(target.machine(), pattern.source);
        }
    }
    Ok(emit::emit(&facts, target, &cover))
}

/// Whether the engine selects `op` itself, with no pattern.
pub(crate) fn is_built_in(op: Op) -> bool {
    use Op::*;
    matches!(op, Param | Argument | Undef | Freeze | PerLane | AssertZExt | AssertSExt | InRegister | CallResult)
}

#[derive(Clone, Copy)]
enum Choice {
    /// Dead, or folded into all its users.
    Unneeded,
    BuiltIn,
    /// With the start of its pieces.
    Pattern(&'static Pattern, u32),
}

struct Cover {
    choices: Vec<Choice>,
    pieces: Vec<Piece>,
}

fn choose_patterns(facts: &Facts<'_>, target: &dyn Target) -> Result<Cover, Unsupported> {
    let (dag, selector, predicates) = (facts.dag, &target.machine().selector, target.predicates());
    let need = |id: NodeId| facts.needed[id.index()].set(true);
    for edge in dag.order.iter().flat_map(|&block| &dag.blocks[block].successors) {
        facts.passed_along(edge).for_each(|(_, arg)| need(arg));
    }
    let mut choices = vec![Choice::Unneeded; dag.node_count()];
    let mut matcher = Matcher::new(selector, predicates, 3 * dag.node_count());
    for id in dag.ids().rev() {
        if !facts.needed[id.index()].get() {
            continue;
        }
        if is_built_in(dag[id].op) {
            dag.args(id).iter().copied().for_each(need);
            choices[id.index()] = Choice::BuiltIn;
            continue;
        }
        let base = matcher.pieces.len();
        let pattern = matcher.best(facts.node(id)).ok_or_else(|| {
            Unsupported(format!("`{}`, which no pattern selects", dag.display_node(id, target.target_ops())))
        })?;
        inputs(selector, pattern, &matcher.pieces[base..]).for_each(need);
        passed_registers(dag, id).for_each(|(value, _)| need(value));
        if let Some(flags) = flags_read(selector, pattern, &matcher.pieces[base..]) {
            facts.read_flags_at(flags, id);
        }
        choices[id.index()] = Choice::Pattern(pattern, base as u32);
    }
    Ok(Cover { choices, pieces: matcher.pieces })
}

/// Whether a pattern matches the node, with the block's parameters `divergent` or not.
pub(crate) fn has_pattern(dag: &Dag, id: NodeId, target: &dyn Target, divergent: bool) -> bool {
    let mut facts = Facts::new(dag, target);
    if target.lane_masks().is_some() {
        facts.divergent = divergence::analyze(dag, target, |id| divergent && dag[id].op == Op::Param).in_vector;
    }
    Matcher::new(&target.machine().selector, target.predicates(), 0).best(facts.node(id)).is_some()
}

/// The values that a call or a return needs in fixed registers.
#[inline]
fn passed_registers(dag: &Dag, id: NodeId) -> impl Iterator<Item = (NodeId, Unit)> {
    let takes_registers = matches!(dag[id].op, Op::Call | Op::TailCall | Op::Return);
    let wrappers =
        if takes_registers { dag.args(id) } else { &[] }.iter().filter(|&&arg| dag[arg].op == Op::InRegister);
    wrappers.map(|&arg| (dag.args(arg)[0], Unit(dag[arg].imm as u16))).filter(|&(value, _)| dag[value].op != Op::Undef)
}

/// The node that a match needs in the flags.
fn flags_read(selector: &Selector, pattern: &Pattern, pieces: &[Piece]) -> Option<NodeId> {
    match *selector.emits(pattern).first()? {
        Emit::NeedsFlags(index) if let Piece::Node(id) = pieces[usize::from(index)] => Some(id),
        _ => None,
    }
}

/// The nodes that a match needs in registers.
fn inputs<'a>(selector: &Selector, pattern: &Pattern, pieces: &'a [Piece]) -> impl Iterator<Item = NodeId> + use<'a> {
    selector.emits(pattern).iter().filter_map(|emit| match *emit {
        Emit::Piece(index) => match pieces[usize::from(index)] {
            Piece::Node(id) => Some(id),
            Piece::Operand(_) => None,
        },
        _ => None,
    })
}
