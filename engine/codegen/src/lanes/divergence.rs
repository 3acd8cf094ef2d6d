//! Which values differ between lanes, and which need a vector register for another reason.

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::order::{self, Stop};
use super::plan::Plan;
use crate::dag::rewrite::{Phase, rewrite};
use crate::dag::{BlockId, Builder, Cond, Dag, Effect, Expr, NodeId, Op, Rules, Value, Values};
use crate::select::Facts;
use crate::{Target, Ty, Unsupported};

pub(crate) struct Divergence {
    pub(crate) plan: Plan,
    /// For each node. A branch is marked only if lanes may disagree on it.
    pub(crate) in_vector: Vec<bool>,
    /// The position of each node's block, unless it has the same value everywhere.
    places: Vec<Option<usize>>,
}

/// Nodes for which `is_source` holds differ between lanes, besides those that the target names.
pub(crate) fn analyze(dag: &Dag, target: &dyn Target, is_source: impl Fn(NodeId) -> bool) -> Divergence {
    let (facts, stops) = (Facts::new(dag, target), order::stops(dag));
    let (mut plan, mut places) = (Plan::new(dag, &stops, |_| false), vec![None; dag.node_count()]);
    let mut branches = SecondaryMap::<BlockId, Option<NodeId>>::new();
    for &block in &dag.order {
        for id in dag.blocks[block].nodes().filter(|&id| dag[id].effect != Effect::Floating) {
            places[id.index()] = Some(plan.positions[block]);
            branches[block] = branches[block].or((dag[id].op == Op::BranchIf).then_some(id));
        }
    }
    let mut divergent: Vec<bool> =
        dag.ids().map(|id| is_source(id) || target.is_divergence_source(facts.node(id))).collect();
    let is_uniform = &|id| target.is_always_uniform(facts.node(id));
    spread(dag, &plan, &places, is_uniform, &mut divergent);
    loop {
        plan = Plan::new(dag, &stops, |block| branches[block].is_some_and(|branch| divergent[branch.index()]));
        if !spread(dag, &plan, &places, is_uniform, &mut divergent) {
            break;
        }
    }
    let needs_vector =
        |id: NodeId| divergent[id.index()] || dag[id].op == Op::PerLane || target.needs_vector_unit(facts.node(id));
    let mut in_vector: Vec<bool> = dag.ids().map(needs_vector).collect();
    spread(dag, &plan, &places, is_uniform, &mut in_vector);
    branches.values().flatten().for_each(|branch| in_vector[branch.index()] = divergent[branch.index()]);
    Divergence { plan, in_vector, places }
}

fn escapes(plan: &Plan, places: &[Option<usize>], value: NodeId, to: usize) -> bool {
    places[value.index()].is_some_and(|from| plan.leaves_divergent_loop(from, to))
}

/// Marks all that depends on a marked node, or on the way that a lane took. Gives whether there was any.
fn spread(
    dag: &Dag,
    plan: &Plan,
    places: &[Option<usize>],
    is_uniform: &dyn Fn(NodeId) -> bool,
    marks: &mut [bool],
) -> bool {
    let count = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count();
    let (before, mut changed) = (count(marks), true);
    while std::mem::take(&mut changed) {
        for &id in &dag.order {
            let (block, here) = (&dag.blocks[id], plan.positions[id]);
            for node in block.nodes().filter(|&node| !is_uniform(node)) {
                marks[node.index()] |=
                    dag.args(node).iter().any(|&arg| marks[arg.index()] || escapes(plan, places, arg, here));
            }
            for edge in &block.successors {
                let (merges, there) = (plan.merges_lanes(edge.target), plan.positions[edge.target]);
                for (param, &arg) in dag.blocks[edge.target].params.iter().zip(&edge.args) {
                    let differs =
                        merges || marks[arg.index()] || [here, there].iter().any(|&to| escapes(plan, places, arg, to));
                    changed |= differs && !marks[param.index()];
                    marks[param.index()] |= differs;
                }
            }
        }
    }
    count(marks) > before
}

/// Readies a function with divergent branches for selection. Such a branch gets the block that runs first as its first
/// successor, and a value that is used after a divergent loop gets a `PerLane` within it.
pub(crate) fn prepare(mut dag: Dag, target: &dyn Target) -> Result<Dag, Unsupported> {
    let Divergence { plan, places, .. } = analyze(&dag, target, |_| false);
    if !plan.diverges() {
        return Ok(dag);
    }
    let (mut is_flipped, mut is_kept) = (SecondaryMap::new(), vec![false; dag.node_count()]);
    for (here, step) in plan.steps.iter().enumerate() {
        let Stop::Block(id) = step.stop else { continue };
        let block = &dag.blocks[id];
        let passed = block.successors.iter().flat_map(|edge| &edge.args);
        for &value in block.nodes().flat_map(|node| dag.args(node)).chain(passed) {
            is_kept[value.index()] |= escapes(&plan, &places, value, here);
        }
        if step.is_divergent && step.targets[1] < step.targets[0] {
            is_flipped[id] = true;
            dag.blocks[id].successors.swap(0, 1);
        }
    }
    let uses = &dag.use_counts();
    rewrite(&dag, uses, target, &Preparation { dag: &dag, plan, places, is_flipped, is_kept, kept: RefCell::default() })
}

struct Preparation<'a> {
    dag: &'a Dag,
    plan: Plan,
    places: Vec<Option<usize>>,
    is_flipped: SecondaryMap<BlockId, bool>,
    is_kept: Vec<bool>,
    /// For a new node, the position of its block and its `PerLane`.
    kept: RefCell<FxHashMap<NodeId, (usize, NodeId)>>,
}

impl Preparation<'_> {
    fn keep<'b>(&self, old: NodeId, value: Value<'b>) -> Value<'b> {
        if let Some(place) = self.places[old.index()].filter(|_| self.is_kept[old.index()]) {
            let per_lane = value.builder().exactly(Op::PerLane, value.ty(), &[value], 0);
            self.kept.borrow_mut().insert(value.id(), (place, per_lane.id()));
        }
        value
    }

    fn read<'b>(&self, value: Value<'b>) -> Value<'b> {
        let here = self.plan.positions[value.builder().current_block()];
        match self.kept.borrow().get(&value.id()) {
            Some(&(place, per_lane)) if self.plan.leaves_divergent_loop(place, here) => value.builder().value(per_lane),
            _ => value,
        }
    }
}

impl Rules for Preparation<'_> {
    fn apply<'b>(&self, _: Expr<'_, 'b>) -> Option<Value<'b>> {
        None
    }
}

impl Phase for Preparation<'_> {
    fn rebuild<'b>(&self, old: NodeId, e: Expr<'_, 'b>, _: impl FnOnce() -> Value<'b>) -> Value<'b> {
        let (b, mut args): (_, Values) = (e.builder, e.args.iter().map(|&arg| self.read(arg)).collect());
        if e.op == Op::BranchIf && self.is_flipped[b.current_block()] {
            let is_near = self.dag.blocks[b.current_block()].contains(self.dag.args(old)[0]);
            args[0] = match args[0] {
                test if is_near && matches!(test.op(), Op::SetCC | Op::FSetCC) => b.exactly(
                    test.op(),
                    test.ty(),
                    &[test.arg(0), test.arg(1)],
                    Cond::decode(test.imm()).inverse() as u64,
                ),
                test => match test.with_constant(Op::Xor).filter(|&(_, mask)| is_near && mask != 0) {
                    Some((inverse, _)) => inverse,
                    None => b.exactly(Op::Xor, test.ty(), &[test, test.like(-1)], 0),
                },
            };
        }
        self.keep(old, b.exactly(e.op, e.ty, &args, e.imm))
    }

    fn receive<'b>(&self, b: &'b Builder<'b>, old: NodeId, ty: Ty) -> Value<'b> {
        self.keep(old, b.param(ty))
    }

    fn pass(&self, value: Value<'_>, args: &mut smallvec::SmallVec<[NodeId; 2]>) {
        args.push(self.read(value).id());
    }
}
