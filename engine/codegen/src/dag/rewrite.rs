//! The walk that every phase shares: the live nodes of one arena, rebuilt in a new one.

use smallvec::SmallVec;

use super::{Builder, Dag, Edge, Expr, Node, NodeId, Op, Rules, Value};
use crate::legalize::Legality;
use crate::{Ty, Unsupported};

pub(crate) trait Phase: Rules {
    /// What the node `old` becomes. `expr` is the same operation on the new operands, and `remake` makes that.
    fn rebuild<'b>(&self, old: NodeId, expr: Expr<'_, 'b>, remake: impl FnOnce() -> Value<'b>) -> Value<'b>;

    /// Adds the parameters that carry a `ty` into the current block.
    fn receive<'b>(&self, b: &'b Builder<'b>, _old: NodeId, ty: Ty) -> Value<'b> {
        b.param(ty)
    }

    /// The arguments that match [`Phase::receive`].
    fn pass(&self, value: Value<'_>, args: &mut SmallVec<[NodeId; 2]>) {
        args.push(value.id());
    }
}

/// What a node has become. A phase keeps each node's type.
#[derive(Clone, Copy)]
struct Renewed {
    id: NodeId,
    ty: Ty,
    /// Neither it nor anything that it is computed from has changed, so no identity applies to its users now that did
    /// not before.
    is_copy: bool,
}

/// `uses` is [`Dag::use_counts`] of `old`.
pub(crate) fn rewrite(
    old: &Dag,
    uses: &[u32],
    legality: &dyn Legality,
    phase: &impl Phase,
) -> Result<Dag, Unsupported> {
    let b = &Builder::new(legality, phase, old.node_count() + old.node_count() / 2);
    b.annex().clone_from(&old.annex);
    b.new_blocks(old.blocks.len());
    let is_live = |id: NodeId| uses[id.index()] > 0;
    let mut new = vec![Renewed { id: NodeId(0), ty: Ty::VOID, is_copy: false }; old.node_count()];
    for &id in &old.order {
        let block = &old.blocks[id];
        b.start_block(id);
        // What the edges need is computed before the node that leaves along them.
        let mut exit = None;
        for id in block.nodes().filter(|&id| is_live(id)) {
            if let Some(id) = if old[id].op.is_terminator() { exit.replace(id) } else { Some(id) } {
                new[id.index()] = renew(old, id, &new, b, phase);
            }
        }
        let mut edges = SmallVec::new();
        for edge in &block.successors {
            let mut args = SmallVec::new();
            for (&param, arg) in old.blocks[edge.target].params.iter().zip(&edge.args) {
                if is_live(param) {
                    phase.pass(b.value(new[arg.index()].id), &mut args);
                }
            }
            edges.push(Edge { target: edge.target, args });
        }
        exit.map(|exit| renew(old, exit, &new, b, phase));
        b.end_block_with(edges);
    }
    b.finish()
}

fn renew<'b>(old: &Dag, id: NodeId, new: &[Renewed], b: &'b Builder<'b>, phase: &impl Phase) -> Renewed {
    let node @ &Node { op, ty, imm, .. } = &old[id];
    if op == Op::Param {
        let value = phase.receive(b, id, ty);
        return Renewed { id: value.id(), ty, is_copy: value.op() == Op::Param };
    }
    let (mut has_copies, mut copy, mut result) = (true, *node, None);
    let mut renewed = |arg: NodeId| {
        let Renewed { id, ty, is_copy } = new[arg.index()];
        has_copies &= is_copy;
        Value::new(b, id, ty)
    };
    let (mut short, long): (_, Vec<_>);
    let args = if node.is_long() {
        long = old.args_of(node).iter().copied().map(renewed).collect();
        has_copies = false;
        &long[..]
    } else {
        short = [Value::new(b, NodeId(0), ty); super::INLINE_ARGS];
        for (value, arg) in short.iter_mut().zip(&mut copy.args).take(node.arity.into()) {
            *value = renewed(*arg);
            *arg = value.id();
        }
        &short[..node.arity.into()]
    };
    let expr = Expr { builder: b, op, ty, args, imm };
    let value = phase.rebuild(id, expr, || match has_copies {
        true => phase.apply(expr).unwrap_or_else(|| Value::new(b, *result.insert(b.copy(&copy)), ty)),
        false => expr.redo(ty, args),
    });
    let is_copy = result == Some(value.id()) || op == Op::Call;
    Renewed { id: value.id(), ty, is_copy }
}
