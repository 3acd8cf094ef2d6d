//! The walk that every phase shares: the live nodes of one arena, rebuilt in a new one.

use smallvec::SmallVec;

use super::{Builder, Dag, Edge, Expr, NodeId, Op, Rules, Value, with_mapped};
use crate::legalize::Legality;
use crate::{Ty, Unsupported};

pub(crate) trait Phase: Rules {
    /// What the node `old` becomes; `expr` is the same operation on the new operands.
    fn rebuild<'b>(&self, _old: NodeId, expr: Expr<'_, 'b>) -> Value<'b> {
        expr.redo(expr.ty, expr.args)
    }

    /// Adds the parameters that carry a `ty` into the current block.
    fn receive<'b>(&self, b: &'b Builder<'b>, _old: NodeId, ty: Ty) -> Value<'b> {
        b.param(ty)
    }

    /// The arguments that match [`Phase::receive`].
    fn pass(&self, value: Value<'_>, args: &mut SmallVec<[NodeId; 2]>) {
        args.push(value.id());
    }
}

/// `uses` is [`Dag::use_counts`] of `old`.
pub(crate) fn rewrite(
    old: &Dag,
    uses: &[u32],
    legality: &dyn Legality,
    phase: &impl Phase,
) -> Result<Dag, Unsupported> {
    let b = &Builder::new(legality, phase, old.node_count() + old.node_count() / 4);
    b.annex().clone_from(&old.annex);
    b.reserve_blocks(old.blocks.len());
    let is_live = |id: NodeId| uses[id.index()] > 0;
    let mut new = vec![NodeId::default(); old.node_count()];
    let rebuild = |id: NodeId, new: &[NodeId]| {
        let node = &old[id];
        if node.op == Op::Param {
            return phase.receive(b, id, node.ty).id();
        }
        // A phase keeps each node's type.
        let renewed = |arg: NodeId| Value::new(b, new[arg.index()], old[arg].ty);
        with_mapped(old.args(id), renewed, |args| {
            phase.rebuild(id, Expr { builder: b, op: node.op, ty: node.ty, args, imm: node.imm }).id()
        })
    };
    for &id in &old.order {
        let block = &old.blocks[id];
        b.start_block(id);
        // What the edges need is computed before the node that leaves along them.
        let exit = block.nodes().rfind(|&id| old[id].op.is_terminator());
        for old_id in block.nodes().filter(|&id| is_live(id) && Some(id) != exit) {
            new[old_id.index()] = rebuild(old_id, &new);
        }
        let mut edges = SmallVec::new();
        for edge in &block.successors {
            let mut args = SmallVec::new();
            for (_, arg) in old.blocks[edge.target].params.iter().zip(&edge.args).filter(|&(&param, _)| is_live(param))
            {
                phase.pass(b.value(new[arg.index()]), &mut args);
            }
            edges.push(Edge { target: edge.target, args });
        }
        exit.map(|exit| rebuild(exit, &new));
        b.end_block_with(edges);
    }
    b.finish()
}
